"""A coordinated model's numbers, tied across instances: its nets' unknowns and its tables' entries."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from cprm.coordinated.ground import Ground
from cprm.coordinated.specification import REGIME, Specification, public
from cprm.coordinated.wiring import Wiring
from cprm.inference.graph import Floats
from cprm.logic.expressions import Expression, Name, names
from cprm.logic.graphs import reached
from cprm.relational.classes import PREVIOUS, Attribute, Class
from cprm.relational.drafts import with_tables
from cprm.relational.tables import Table
from cprm.xschema.learning.fitting import Entries
from cprm.xschema.learning.unknowns import Choose, Opening, free_parameters, meanings, rewritten
from cprm.xschema.net import Net
from cprm.xschema.parts import Transition

CODE = 2
"""In `Numbers.coded`, entry e of the tables is `CODE + e`, which no probability can be mistaken for."""


class Numbers:
    """`coded` is the model with a code for each entry, by which a factor tells which entries it holds."""

    def __init__(self, specification: Specification, fixed: Iterable[str] = ()) -> None:
        self.specification, self.opening = specification, Opening(fixed)
        nets = [specification.shared, *(each.net for each in specification.behaviours.values())]
        rules = [rule for own in specification.continuous.values() for each in own.values() for rule in each]
        shared = {name for rule in rules for each in (rule.mean, rule.deviation) for name in names(each)}
        free = free_parameters(nets, steps=not specification.clock.timed)
        self._free = {name: signed for name, signed in free.items() if name not in shared}
        self._opened = _OpenWiring(specification, self._with_nets(self.opening)).declared
        self._attributes = {
            public(f"{each.owner}.{name}"): each
            for of in specification.skeleton.members
            for name, each in of.attributes.items()
        }
        self._tables = [
            (name, later, table) for name, each in self._attributes.items() for later, table in _tables(each)
        ]
        self._starts = np.cumsum([0, *(np.count_nonzero(table.values) for *_, table in self._tables)])
        self.coded = Ground(
            self._with_entries(specification, CODE + np.arange(self._starts[-1], dtype=float))
        )

    def reopened(self, bound: Net) -> Net:
        """A flat net of the model, or a part of one, with symbols in its rates and weights."""
        return self.opening.reopened(bound, self._opened)

    def relevant(self, observed: Iterable[str]) -> set[str]:
        """The attributes and helpers that the net or an observed attribute depends on."""
        ground = self.coded

        def parents(name: str) -> Iterator[str]:
            nodes = (each[name] for each in (ground.first, ground.later) if name in each)
            return (each.removeprefix(PREVIOUS) for node in nodes for each in node.parents)

        return set(reached([*ground.wiring.reads, *ground.stated, *observed], parents))

    def entries(self, relevant: Collection[str]) -> Entries:
        """The tables of attributes that are not `relevant` are not free, as no data can bear on them."""
        used = {
            public(f"{node.attribute.owner}.{node.attribute.name}")
            for nodes in (self.coded.first, self.coded.later)
            for name, node in nodes.items()
            if node.attribute and name in relevant
        }
        values: list[float] = []
        rows, free, labels, tables = [], [], [], []
        for name, later, table in self._tables:
            attribute = self._attributes[name]
            opening = not later and attribute.later is not None and attribute.later is not table
            title = f"{name} initially" if opening else name
            held = self.opening.holds(title, name, "tables")
            if not held and name not in used:
                self.opening.kept[title] = "since the data do not bear on them"
            parents = [
                [
                    f"{text}={value}" if text.replace(".", "").isidentifier() else f"({text})={value}"
                    for value in read.type.values
                ]
                for text, read in zip(table.parents, table.reads, strict=True)
            ]
            for case, row in zip(
                product(*parents), table.values.reshape(-1, len(attribute.values)), strict=True
            ):
                given, kept = ", ".join(["initially"] * opening + list(case)), np.flatnonzero(row).tolist()
                labels += [f"{name}={attribute.values[at]}{' | ' * bool(given)}{given}" for at in kept]
                rows += [len(values)] * len(kept)
                values += row[kept].tolist()
                free += [len(kept) > 1 and not held and name in used] * len(kept)
                tables += [title] * len(kept)
        row_numbers = np.unique(np.array(rows, np.int64), return_inverse=True)[1]
        return Entries(np.array(values), row_numbers, np.array(free, np.bool_), labels, tables)

    def check(self) -> None:
        """That every name to keep fixed is one of the model's."""
        behaviours = self.specification.behaviours
        parts = [(of, name) for of, each in behaviours.items() for name in each.owners]
        own = [text for of, name in parts for text in (name, f"{of}.{name}")]
        self.opening.check([*own, *self.specification.parameters, *self._attributes])

    def learned(self, values: Mapping[str, float], entries: Floats) -> Specification:
        return self._with_entries(self._with_nets(lambda each: values.get(each.name, each.value)), entries)

    def _with_nets(self, choose: Choose) -> Specification:
        specification = self.specification

        def changed(net: Net, owner: Callable[[str], str]) -> Net:
            return rewritten(net, self._free, owner, choose, steps=not specification.clock.timed)

        def full_names(owners: Mapping[str, str]) -> Callable[[str], str]:
            return lambda name: public(f"{owners[name]}.{name}")

        behaviours = {
            of: each._replace(net=changed(each.net, full_names(each.owners)))
            for of, each in specification.behaviours.items()
        }
        return replace(specification, behaviours=behaviours, shared=changed(specification.shared, str))

    def _with_entries(self, specification: Specification, entries: Floats) -> Specification:
        changed = dict(self._attributes)
        for (name, later, table), first in zip(self._tables, self._starts.tolist(), strict=False):
            values, old = np.zeros(table.values.shape), self._attributes[name]
            values[table.values != 0] = entries[first : first + np.count_nonzero(table.values)]
            new = table._replace(values=values)
            changed[name] = changed[name]._replace(
                initial=changed[name].initial if later else new,
                later=new if old.later is table else changed[name].later,
            )
        skeleton = specification.skeleton
        return replace(
            specification, skeleton=skeleton.with_classes(with_tables(skeleton.classes, changed.values()))
        )


def _tables(attribute: Attribute) -> Iterator[tuple[bool, Table]]:
    """Those that hold probabilities, each with whether it is for later ticks alone."""
    for later, table in ((False, attribute.initial), (True, attribute.later)):
        if table and not (
            (later and table is attribute.initial) or table.defined or attribute.name.endswith(REGIME)
        ):
            yield later, table


class _OpenWiring(Wiring):
    """Its transitions are those of `opened`, and keep their symbols."""

    def __init__(self, specification: Specification, opened: Specification) -> None:
        self._open: dict[str, tuple[dict[str, Transition], dict[str, Expression]]] = {}
        for of, behaviour in opened.behaviours.items():
            net = opened.shared.extend(behaviour.net)
            symbols: dict[str, Expression] = {each.name: Name(each.name) for each in net.parameters}
            self._open[of] = {each.name: each for each in net.transitions}, symbols | meanings(net.parameters)
        super().__init__(specification)

    def grounded(
        self, instance: str, of: Class, transition: Transition, values: Mapping[str, float]
    ) -> Transition:
        transitions, symbols = self._open[of.name]
        return super().grounded(instance, of, transitions[transition.name], symbols)  # type: ignore[arg-type]
