"""The attributes and parts that depend on each other, as two slices of numbered variables and factors."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from cprm.coordinated import parts
from cprm.coordinated.evidence import Shape
from cprm.coordinated.ground import Ground
from cprm.coordinated.parts import Moves, Part
from cprm.coordinated.wiring import wrote
from cprm.errors import Error
from cprm.inference.graph import Floats, Integers
from cprm.inference.temporal.circuit import Factor, Scope, Slice
from cprm.logic.expressions import Expression, fold, names, write
from cprm.logic.graphs import groups
from cprm.networks.lowering import Lowering
from cprm.relational.classes import PREVIOUS
from cprm.relational.grounding import Node

VALUE, LEAF, MARKING, FIRINGS, FORCED = range(5)


class Input(NamedTuple):
    """Where evidence comes in, and where a posterior is read.

    That is the variable of an attribute's `VALUE`, of a part's `MARKING` or `FIRINGS`, or of the value that
    is `FORCED` on an attribute (0 for none). A `LEAF`, an attribute that nothing reads, is summed out
    beforehand, and its input is over its parents.
    """

    kind: int
    name: str
    size: int
    part: Part | None = None
    table: Floats | None = None
    """For a leaf, [parents' joint state, value]."""


class Component:
    """Independent of the rest of a model. `interface` names the variables that the next tick reads."""

    def __init__(
        self, ground: Ground, shape: Shape, attributes: list[str], nodes: list[set[str]], own: list[Part]
    ) -> None:
        self.ground, self.shape, self.attributes = ground, shape, attributes
        self.parts = {f"(part {number})": part for number, part in enumerate(own)}
        self.part_of = {place: name for name, part in self.parts.items() for place in part.places}
        self.sizes = {name: len(ground.states[name]) for name in attributes}
        self.sizes |= {name: len(part.markings) for name, part in self.parts.items()}
        altered = {*shape.forced, *ground.wiring.writes}
        self.constant = {name for name in attributes if ground.is_static(name) and name not in altered}
        first, later = (
            {name: each[name] for name in each if name in own}
            for each, own in zip((ground.first, ground.later), nodes, strict=True)
        )
        read = {parent for each in (first, later) for node in each.values() for parent in node.parents}
        carried = {name for part in own for name in part.reads} | set(filter(ground.is_static, attributes))
        self.interface = [
            *(name for name in attributes if name in carried or PREVIOUS + name in read),
            *self.parts,
        ]
        self.unread = [name for name in attributes if name not in read and name not in self.interface]
        self.first, self.later = _Slice(self, first, later=False), _Slice(self, later, later=True)
        # A leaf's input is over its parents, so it has to have one table for all ticks.
        tables = {name: [each.tables[name][1] for each in (self.first, self.later)] for name in self.unread}
        leaves = {name: one for name, (one, other) in tables.items() if np.array_equal(one, other)}
        self.inputs = [
            Input(LEAF, name, table.size // size, table=table.reshape(-1, size))
            if (table := leaves.get(name)) is not None
            else Input(VALUE, name, size)
            for name in attributes
            for size in [self.sizes[name]]
        ]
        self.inputs += [Input(MARKING, name, len(part.markings), part) for name, part in self.parts.items()]
        self.inputs += [
            Input(FIRINGS, name, len(part.firings), part)
            for name, part in self.parts.items()
            if part.recorded
        ]
        self.inputs += [
            Input(FORCED, name, self.sizes[name] + 1) for name in shape.forced if name in self.sizes
        ]

    def slices(self, clusters: Sequence[Sequence[str]]) -> tuple[Slice, Slice]:
        """With the interface cut into these clusters."""
        return self.first.cut(clusters), self.later.cut(clusters)


def components(ground: Ground, shape: Shape, dropped: Collection[str] = ()) -> Iterator[Component]:
    """Raises `TooLargeError` for a net whose markings cannot be listed. Nothing may read what is
    `dropped`."""
    recorded = dict(shape.recorded)
    found = [
        parts.tabulate(ground, net, recorded)
        for net in parts.split(ground.wiring.net(recorded), ground.wiring.reads)
    ]
    keys = [f"(part {number})" for number in range(len(found))]
    links = [[name] for name in ground.states if name not in dropped]
    links += [[key, *part.places, *part.reads] for key, part in zip(keys, found, strict=True)]
    links += [[name, wrote(name, value)] for name, values in ground.wiring.writes.items() for value in values]

    def key(name: str, tick: int) -> str:
        """Each slice has helpers of its own."""
        name = name.removeprefix(PREVIOUS)
        return f"{tick}{name}" if name.startswith("(") and name not in ground.states else name

    for tick, nodes in enumerate((ground.first, ground.later)):
        for name, node in nodes.items():
            read = node.parents if node.condition is None else names(node.condition)
            links += [[key(each, tick) for each in (name, *read)]] * (name not in dropped)
    by_key = dict(zip(keys, found, strict=True))
    for members in groups(links):
        attributes = [name for name in members if name in ground.states]
        helpers = [
            {*attributes, *(name[1:] for name in members if name.startswith(f"{tick}("))} for tick in range(2)
        ]
        if (own := [by_key[name] for name in members if name in by_key]) or attributes:
            yield Component(ground, shape, attributes, helpers, own)


class _Slice(Lowering):
    """`origins` tells, for each of `factors`, the node or the part whose table it is, if any."""

    def __init__(self, component: Component, nodes: dict[str, Node], *, later: bool) -> None:
        super().__init__(component.sizes.values())
        self._component, self._later = component, later
        self.variables = {name: number for number, name in enumerate(component.sizes)}
        for name in component.interface if later else ():
            same = name in component.constant
            self.variables[PREVIOUS + name] = (
                self.variables[name] if same else self._new(component.sizes[name])
            )
        self.factors: list[Factor] = []
        self.origins: list[Node | Part | None] = []
        self.tables: dict[str, tuple[Scope, Floats, Node]] = {}
        """Those of the attributes that nothing reads, which `cut` may sum out."""
        self._handles: dict[tuple[int, str], int] = {}
        for name, part in component.parts.items():
            self._add_part(name, part, part.later if later else part.first)
        for name, node in nodes.items():
            if name not in self.variables:
                self.variables[name] = self._new(len(node.values))
            if node.condition is not None:
                self._add_condition(self.variables[name], node.condition)
            elif not (later and name in component.constant):
                self._add_node(name, node)

    def factor(self, scope: Sequence[int], table: Floats) -> None:
        # A static attribute and its previous value are one variable.
        columns = [scope.index(each) for each in scope]
        states, own = np.argwhere(table), sorted(set(columns))
        states = states[(states == states[:, columns]).all(axis=1)]
        self._add(Factor(tuple(scope[at] for at in own), states[:, own], table[tuple(states.T)]))

    def cut(self, clusters: Sequence[Sequence[str]]) -> Slice:
        component, factors, inputs = self._component, list(self.factors), []
        summed = [variable for (kind, _), variable in self._handles.items() if kind == FIRINGS]
        for each in component.inputs:
            if each.kind == LEAF:
                inputs.append(self.tables[each.name][0][:-1])
                continue
            inputs.append((self._handles.get((each.kind, each.name), self.variables[each.name]),))
            if each.kind == VALUE and each.name in self.tables:
                factors.append(Factor.dense(*self.tables[each.name][:2]))
                summed.append(self.variables[each.name])
        incoming = [
            tuple(self.variables[PREVIOUS + name] for name in each) for each in clusters if self._later
        ]
        outgoing = [tuple(self.variables[name] for name in each) for each in clusters]
        return Slice(self.sizes, factors, inputs, incoming, outgoing, tuple(summed))

    def _new(self, size: int) -> int:
        self.sizes.append(size)
        return len(self.sizes) - 1

    def _add(self, factor: Factor, origin: Node | Part | None = None) -> None:
        self.factors.append(factor)
        self.origins.append(origin)

    def _derived(self, source: int, states: Integers, size: int) -> int:
        """A helper that is `states[the state of source]`."""
        entries = np.stack([np.arange(len(states)), states], axis=1)
        self._add(Factor((source, self._new(size)), entries, np.ones(len(states))))
        return len(self.sizes) - 1

    def _add_part(self, name: str, part: Part, moves: Moves) -> None:
        when = PREVIOUS * self._later
        sizes = [self._component.sizes[each] for each in part.reads]
        scope = [*(self.variables[when + each] for each in part.reads), self.variables[name]]
        columns = [*(np.unravel_index(moves.settings, sizes) if sizes else ()), moves.markings]
        if self._later:
            scope.append(self.variables[PREVIOUS + name])
            columns.append(moves.starts)
        if part.recorded:
            scope.append(self._handles.setdefault((FIRINGS, name), self._new(len(part.firings))))
            columns.append(moves.firings)
        self._add(Factor(tuple(scope), np.stack(columns, axis=1), moves.probabilities), part)

    def _add_condition(self, variable: int, condition: Expression) -> None:
        component, by_part = self._component, dict[str, list[str]]()
        for name in names(condition):
            when = PREVIOUS * name.startswith(PREVIOUS)
            by_part.setdefault(when + component.part_of[name.removeprefix(when)], []).append(name)
        seen = []
        for key, read in by_part.items():
            part = component.parts[key.removeprefix(PREVIOUS)]
            tokens = part.markings[:, [part.places.index(name.removeprefix(PREVIOUS)) for name in read]]
            if not self._later:
                tokens = np.vstack([[part.declared[name] for name in read], tokens[part.first.markings]])
            different, states = np.unique(tokens, axis=0, return_inverse=True)
            seen.append(
                (key, [dict(zip(read, row, strict=True)) for row in different.astype(float).tolist()], states)
            )
        combined = (
            {name: tokens for each in case for name, tokens in each.items()}
            for case in product(*(each[1] for each in seen))
        )
        holds = np.array([bool(fold(condition, case)) for case in combined]).reshape(
            [len(each[1]) for each in seen]
        )
        if self._later:
            parents = [self._derived(self.variables[key], states, len(cases)) for key, cases, states in seen]
            self.factor([*parents, variable], np.eye(2)[holds.astype(int)])
        elif holds.min() == holds.max():
            self.factor([variable], np.eye(2)[int(holds.max())])
        else:
            cause = f"a first-tick table reads {write(condition)}, which instantaneous transitions can change"
            raise Error(cause, "Give the attribute an `initially` table that does not.")

    def _add_node(self, name: str, node: Node) -> None:
        component, child = self._component, self.variables[name]
        parents = (
            [self.variables[each] for each in node.parents]
            if node.definition
            else [self.variables[PREVIOUS + name]]
        )
        switches = self._switches(name)
        before = len(self.factors)
        if node.definition and not switches:
            node.definition.lower(self, child, parents)
        else:
            size = component.sizes[name]
            table = node.definition.table() if node.definition else np.eye(size)
            for switch in switches:
                # State 0 of a switch leaves the table alone, and state v + 1 replaces it by the value v.
                table = np.stack([table, *(np.broadcast_to(row, table.shape) for row in np.eye(size))])
                parents = [switch, *parents]
            self.factor([*parents, child], table)
        if len(self.factors) == before + 1:
            self.origins[-1] = node
        if name in component.unread:
            scope, states, values = self.factors.pop()
            self.origins.pop()
            table = np.zeros([self.sizes[each] for each in scope])
            table[tuple(states.T)] = values
            self.tables[name] = (scope, table, node)

    def _switches(self, name: str) -> list[int]:
        """A firing's write replaces the table, and an intervention replaces that."""
        component, switches = self._component, []
        if written := component.ground.wiring.writes.get(name):
            key = component.part_of[wrote(name, next(iter(written)))]
            part = component.parts[key]
            states = sum(
                (value + 1) * part.markings[:, part.places.index(wrote(name, value))] for value in written
            )
            if self._later:
                switches.append(
                    self._derived(self.variables[key], np.asarray(states), component.sizes[name] + 1)
                )
            elif np.asarray(states)[part.first.markings].any():
                raise Error(f"a transition sets {name} before the first tick", "Give it a rate or a delay.")
        if name in component.shape.forced:
            switches.append(self._handles.setdefault((FORCED, name), self._new(component.sizes[name] + 1)))
        return switches
