"""Observations and interventions, as a column of codes for each variable."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm import limits
from cprm.errors import Error, Location
from cprm.inference.graph import Floats, Integers
from cprm.limits.coordinated import CELLS, TICKS

MISSING = -1


class Finding(NamedTuple):
    """A likelihood over an attribute's value numbers, a place's tokens or a transition's firings."""

    weights: Mapping[int, float]
    otherwise: float = 0.0


class Column(NamedTuple):
    codes: Integers
    """[tick] The position of its finding, or `MISSING`."""
    findings: Sequence[Finding]
    densities: Floats | None = None
    """In place of findings, [code, value] a continuous reading's log density, and a last row of zeros."""

    def logs(self, values: Integers) -> Floats:
        """[finding, position in `values`] The log likelihood. A last row of zeros serves for `MISSING`."""
        if self.densities is not None:
            same = np.array_equal(values, np.arange(self.densities.shape[1]))
            return self.densities if same else self.densities.T[values].T
        positions = {value: at for at, value in enumerate(dict.fromkeys(values.tolist()))}
        rows = np.empty((len(self.findings) + 1, len(positions)))
        rows.T[:] = [*(each.otherwise for each in self.findings), 1.0]
        for row, (weights, _) in enumerate(self.findings):
            for value in weights.keys() & positions.keys():
                rows[row, positions[value]] = weights[value]
        with np.errstate(divide="ignore"):
            return np.log(rows).take([positions[each] for each in values.tolist()], axis=1)


class Shape(NamedTuple):
    """What a model has to keep track of for some evidence."""

    recorded: tuple[tuple[str, int], ...] = ()
    """Transitions, each with the number of firings from which more are all alike."""
    forced: tuple[str, ...] = ()

    def __or__(self, other: "Shape") -> "Shape":
        caps = dict(sorted([*self.recorded, *other.recorded]))
        return Shape(tuple(caps.items()), tuple(sorted({*self.forced, *other.forced})))


@dataclass(frozen=True)
class Evidence:
    ticks: int
    columns: Mapping[str, Column] = field(default_factory=dict)
    forced: Mapping[str, Integers] = field(default_factory=dict)
    """[tick] The number of the value that an attribute is given, or `MISSING`."""
    shape: Shape = field(default_factory=Shape)
    locate: Callable[[int], Location | None] = lambda _: None
    """Where a tick was written."""
    readings: Mapping[str, Floats] = field(default_factory=dict)
    """[tick] A continuous attribute's value, or NaN."""
    spacing: timedelta | None = None
    """The length of a tick, if dates told it."""

    @property
    def observed(self) -> set[str]:
        """The variables that there is any evidence on."""
        discrete = (name for name, each in self.columns.items() if (each.codes != MISSING).any())
        return {*discrete, *(name for name, values in self.readings.items() if not np.isnan(values).all())}

    def check_length(self, ticks: int, remedy: str) -> None:
        columns = len(self.columns) + len(self.readings) + len(self.forced)
        limits.check("ticks", ticks, min(TICKS, CELLS // max(columns, 1)), remedy)

    def part(self, first: int, last: int) -> "Evidence":
        """The ticks from `first` to before `last`. Those past the end have no evidence."""
        self.check_length(last - first, "Use a tracker.")

        def cut(cells: NDArray[Any], blank: float = MISSING) -> NDArray[Any]:
            return np.append(cells[first:last], np.full(max(last - max(first, len(cells)), 0), blank))

        columns = {name: each._replace(codes=cut(each.codes)) for name, each in self.columns.items()}
        forced = {name: cut(codes) for name, codes in self.forced.items()}
        return replace(
            self,
            ticks=last - first,
            columns=columns,
            forced=forced,
            readings={name: cut(values, np.nan) for name, values in self.readings.items()},
            locate=lambda tick: self.locate(first + tick),
        )

    def observing(self, name: str, ticks: slice, value: int) -> "Evidence":
        """With one more hard finding, which those ticks' own findings on that variable have to allow."""
        codes, findings, _ = self.columns.get(name) or Column(np.full(self.ticks, MISSING), [])
        own, positions = np.unique(codes[ticks], return_inverse=True)
        weights = [
            1.0 if code == MISSING else findings[code].weights.get(value, 0.0) for code in own.tolist()
        ]
        if not all(weights):
            raise Error(
                f"the model states another value for {name}", "Remove one of the two.", self.locate(0)
            )
        codes = codes.copy()
        codes[ticks] = len(findings) + positions
        column = Column(codes, [*findings, *(Finding({value: weight}) for weight in weights)])
        return replace(self, columns={**self.columns, name: column})
