"""A coordinated model as one net in which every attribute is a place, with a tick as a series of draws."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cprm.coordinated.logs.numbers import CODE, Numbers
from cprm.coordinated.specification import visible
from cprm.coordinated.wiring import wrote
from cprm.inference.graph import Floats
from cprm.logic.expressions import Expression, Name, fold, names
from cprm.relational.classes import PREVIOUS
from cprm.relational.grounding import Node
from cprm.sheets.sheet import Sheet
from cprm.xschema.flat import HIDDEN
from cprm.xschema.learning import logs
from cprm.xschema.learning.logs import Log, LogOptions, Seen, Variable
from cprm.xschema.learning.space import CERTAIN, Row, Space
from cprm.xschema.net import Net
from cprm.xschema.parts import Arc, Place, Transition

_UNSETTLED = f"{HIDDEN}unsettled"


class _Draw(NamedTuple):
    """Columns below 0 are those that a row has only during a tick: helpers, and values of the tick before."""

    column: int
    parents: dict[str, int]
    table: Floats | None
    condition: Expression | None
    writes: dict[int, int]
    """The value that each column, if it is marked, puts in place of the draw."""
    spent: list[int]
    """Columns that nothing reads any more, which are emptied so that more rows are alike."""


def read_log(numbers: Numbers, sheet: Sheet, options: LogOptions) -> tuple[Log, set[str]]:
    """The log, and the attributes and helpers that its rows depend on."""
    variables = Ticks(numbers, ()).variables
    log = logs.read(sheet, variables, options)
    seen = {columns for case in log.cases for instant in case.instants for columns, _ in instant.seen}
    return log, numbers.relevant(name for name, each in variables.items() if each.columns in seen)


class Ticks:
    """The `Draws` of the `wanted` attributes, which include all that they and the net depend on."""

    def __init__(self, numbers: Numbers, wanted: Collection[str]) -> None:
        ground, wiring = numbers.coded, numbers.coded.wiring
        moving = {name for name in ground.states if not ground.is_static(name) or name in wiring.writes}
        first = {name: node for name, node in ground.first.items() if name in wanted}
        later = {
            name: node
            for name, node in ground.later.items()
            if name in wanted and (name in moving or name not in ground.states)
        }
        remembered = dict.fromkeys(
            name
            for node in later.values()
            for name in names(node.condition or 0.0)
            if name.startswith(PREVIOUS)
        )
        self.net = net = _with_memory(numbers.reopened(wiring.net({})), ground.states, remembered)
        self._columns = columns = {each.name: at for at, each in enumerate(net.places)}
        self._writes = wiring.writes
        self._emptied = [columns[name] for name in (*wiring.records({}), *moving)]
        self._remembered = [(columns[name], columns[name.removeprefix(PREVIOUS)]) for name in remembered]
        passing = [name for name in {**first, **later} if name not in ground.states]
        passing += [PREVIOUS + name for name in moving]
        self._passing = {name: -1 - at for at, name in enumerate(passing)}
        self._before = [(self._passing[PREVIOUS + name], columns[name]) for name in moving if name in wanted]
        self._moving = [columns[name] for name in moving]
        self._plans = self._plan(first, later=False), self._plan(later, later=True)
        self.tick = ground.clock.tick if later or wiring.writes else math.inf
        self.stated: Seen = tuple(((columns[name],), value) for name, value in ground.stated.items())
        self.variables = {
            name: Variable((columns[name],), ground.states[name]) for name in visible(ground.states)
        }
        self.variables |= {
            name: Variable(tuple(map(columns.__getitem__, own))) for name, own in wiring.places.items()
        }

    def space(self, entries: int) -> Space:
        return Space(self.net, self, entries)

    def stages(self, later: bool) -> int:
        return len(self._plans[later]) + 2

    def draw(self, later: bool, stage: int, row: Row) -> Iterator[tuple[Row, int]]:
        plan, new = self._plans[later], list(row)
        if stage == 0:
            new += [0] * len(self._passing)
            for column, source in self._before if later else ():
                new[column] = row[source]
            for column in self._moving:
                new[column] = 0
            yield tuple(new), CERTAIN
        elif stage > len(plan):
            del new[len(new) - len(self._passing) :]
            for column in set(self._emptied).difference(self._moving):
                new[column] = 0
            for column, source in self._remembered if later else ():
                new[column] = row[source]
            yield tuple(new), CERTAIN
        else:
            draw = plan[stage - 1]
            for column in draw.spent:
                new[column] = 0
            for value, entry in _outcomes(draw, row):
                new[draw.column] = value
                yield tuple(new), entry

    def _plan(self, nodes: Mapping[str, Node], *, later: bool) -> list[_Draw]:
        def column(name: str) -> int:
            if name in self._passing:
                return self._passing[name]
            return self._columns[name if name in self._columns else name.removeprefix(PREVIOUS)]

        plan = []
        for name, node in nodes.items():
            read = names(node.condition) if node.condition is not None else node.parents
            table = node.definition.table() if node.definition else None
            if node.condition is None and table is None:
                read, table = [PREVIOUS + name], np.eye(len(node.values))
            written = self._writes.get(name, ()) if later else ()
            writes = {self._columns[wrote(name, value)]: value for value in written}
            plan.append(
                _Draw(column(name), {each: column(each) for each in read}, table, node.condition, writes, [])
            )
        last = dict.fromkeys(self._passing.values(), 0)
        last |= {each: at for at, draw in enumerate(plan) for each in (draw.column, *draw.parents.values())}
        for spent in self._passing.values() if plan else ():
            plan[last[spent]].spent.append(spent)
        return plan


def _outcomes(draw: _Draw, row: Row) -> list[tuple[int, int]]:
    """Each value that is possible, with the number of its probability."""
    for column, value in draw.writes.items():
        if row[column]:
            return [(value, CERTAIN)]
    if draw.condition is not None:
        return [
            (int(bool(fold(draw.condition, {name: row[at] for name, at in draw.parents.items()}))), CERTAIN)
        ]
    assert draw.table is not None
    codes = draw.table[tuple(row[at] for at in draw.parents.values())].tolist()
    return [
        (value, 1 + int(code) - CODE if code >= CODE else CERTAIN) for value, code in enumerate(codes) if code
    ]


def _with_memory(net: Net, attributes: Collection[str], remembered: Collection[str]) -> Net:
    """With a place for each attribute, and one for each place that a table reads as it was a tick before."""
    known = {each.name for each in net.places}
    places = [Place(name) for name in (*attributes, *remembered) if name not in known]
    if not remembered:
        return replace(net, places=(*net.places, *places))
    # The first tick's marking is the one after instantaneous transitions have fired.
    copies = tuple(Arc(name, Name(name.removeprefix(PREVIOUS))) for name in remembered)
    last = min((each.priority for each in net.transitions), default=0) - 1
    settling = Transition(f"{_UNSETTLED}!", (Arc(_UNSETTLED),), copies, priority=last)
    return replace(
        net, places=(*net.places, *places, Place(_UNSETTLED, 1.0)), transitions=(*net.transitions, settling)
    )
