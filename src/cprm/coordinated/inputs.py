"""Where each variable's evidence enters a model's components, and where its posterior is read."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from cprm.coordinated.evidence import MISSING, Column, Evidence, Shape
from cprm.coordinated.ground import Ground
from cprm.coordinated.lowering import FIRINGS, FORCED, LEAF, MARKING, VALUE, Input, components
from cprm.inference.graph import Integers
from cprm.inference.temporal.interface import Likelihoods


class Reading(NamedTuple):
    """How a variable is read off an input: `values[entry]`, or through `Input.table` for a leaf."""

    component: int
    input: int
    values: Integers


class Inputs:
    def __init__(self, ground: Ground, shape: Shape, dropped: Collection[str] = ()) -> None:
        self.ground = ground
        self.components = list(components(ground, shape, dropped))
        self.readings = dict(self._readings())

    def likelihoods(self, evidence: Evidence) -> list[list[Likelihoods]]:
        """For each component, what the evidence makes of each input."""
        found: dict[tuple[int, int], list[Likelihoods]] = {}
        for name, column in evidence.columns.items():
            if column.findings or column.densities is not None:
                component, number, values = self.readings[name]
                found.setdefault((component, number), []).append(
                    _through(self.components[component].inputs[number], column, values)
                )
        blank = np.zeros(evidence.ticks, np.int64)
        return [
            [
                _forcing(each, evidence, blank)
                if each.kind == FORCED
                else _together(found.get((at, number), []), each.size, blank)
                for number, each in enumerate(component.inputs)
            ]
            for at, component in enumerate(self.components)
        ]

    def _readings(self) -> Iterator[tuple[str, Reading]]:
        inputs = [
            (at, number, each)
            for at, component in enumerate(self.components)
            for number, each in enumerate(component.inputs)
        ]
        attributes = {each.name: (at, number) for at, number, each in inputs if each.kind in (VALUE, LEAF)}
        for name, values in self.ground.states.items():
            if name in attributes:
                yield name, Reading(*attributes[name], np.arange(len(values)))
        homes = {
            place: (at, number, each.part)
            for at, number, each in inputs
            if each.kind == MARKING and each.part
            for place in each.part.places
        }
        for name, members in self.ground.wiring.places.items():
            at, number, part = homes[members[0]]
            yield (
                name,
                Reading(
                    at, number, part.markings[:, [part.places.index(each) for each in members]].sum(axis=1)
                ),
            )
        for at, number, each in inputs:
            if each.kind == FIRINGS and each.part:
                yield from (
                    (name, Reading(at, number, each.part.firings[:, column]))
                    for column, name in enumerate(each.part.recorded)
                )


def _through(entry: Input, column: Column, values: Integers) -> Likelihoods:
    if entry.table is None:
        logs = column.logs(values)
    elif column.densities is not None:
        logs = column.logs(entry.table.argmax(axis=1))  # The parents decide the regime.
    else:
        with np.errstate(divide="ignore"):
            logs = np.log(np.exp(column.logs(values)) @ entry.table.T)
    return Likelihoods(logs, np.where(column.codes == MISSING, len(logs) - 1, column.codes))


def _together(columns: list[Likelihoods], size: int, blank: Integers) -> Likelihoods:
    """The product of the likelihoods of several columns, with a row for each combination that occurs."""
    logs, codes = columns[0] if columns else Likelihoods(np.zeros((1, size)), blank)
    for other in columns[1:]:
        pairs, codes = np.unique(codes * len(other.logs) + other.codes, return_inverse=True)
        logs = logs[pairs // len(other.logs)] + other.logs[pairs % len(other.logs)]
    return Likelihoods(logs, codes)


def _forcing(entry: Input, evidence: Evidence, blank: Integers) -> Likelihoods:
    codes = evidence.forced[entry.name] + 1 if entry.name in evidence.forced else blank
    return Likelihoods(np.where(np.eye(entry.size), 0, -np.inf), codes)
