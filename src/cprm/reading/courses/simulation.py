"""Run a schema from the marking that grammar gives it."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from cprm.coordinated.chain import Chain, step_table
from cprm.errors import Error, located
from cprm.inference.graph import Floats
from cprm.logic.expressions import Expression, fold, names
from cprm.reading.knowledge import Knowledge
from cprm.reading.schemas import Schema
from cprm.relational.classes import Class
from cprm.relational.tables import Table, cases
from cprm.xschema.net import Net
from cprm.xschema.step import Marking, StepClock

Numbers = tuple[tuple[str, float], ...]
"""A mapping in a form that can be a key."""


class Simulation:
    """A schema with its links: the markings that it may have as it is told, and one tick later."""

    def __init__(self, knowledge: Knowledge, schema: Schema, parameters: Numbers, marks: Numbers) -> None:
        self.schema = schema
        self._parameters = dict(parameters)
        with located(schema.where):
            self._clock = _linked_clock(schema)
            told: dict[Marking, float] = {}
            for mark, weight in marks:
                if not (alone := _marked(schema.net, parameters, knowledge.marks[mark])):
                    raise Error(
                        f"the schema {schema.name} can never be {mark}", "Let its net reach that mark."
                    )
                for marking, share in alone.items():
                    for settled, rest in self._clock.settle(
                        self._embedded(marking), self._parameters
                    ).items():
                        told[settled] = told.get(settled, 0.0) + weight * share * rest
        self.markings = list(told)
        self.start = np.array(list(told.values()))
        conditions = (knowledge.happened, *knowledge.phases.values())
        self.summary = np.array([self.values(each, self.markings) != 0 for each in conditions], float)
        """[happened, then each phase; marking] Whether it holds."""

    def values(self, expression: Expression, markings: Sequence[Marking], part: str = "") -> Floats:
        """An expression's value in each marking, for the schema itself or the linked one called `part`."""
        read = [f"{part}.{name}" if part else name for name in _names(expression)]
        columns, settings = self._columns, self._clock.parameters | self._parameters
        rows = (
            tuple(row[columns[name]] if name in columns else settings[name] for name in read)
            for row in markings
        )
        return np.array([_value(expression, row) for row in rows])

    def step(self, of: Class | None) -> tuple[list[Marking], Table]:
        """The markings one tick later, and their table: given the attributes that the net reads of an
        instance of this class, and then the marking as told."""
        binds = {name: value for name, (owner, value) in self.schema.binds.items() if owner is of}
        parents = tuple(dict.fromkeys(name for value in binds.values() for name in names(value)))
        domains = {name: of.attributes[name].values for name in parents} if of else {}
        settings = [
            self._parameters
            | {
                name: _value(value, tuple(case[each] for each in _names(value)))
                for name, value in binds.items()
            }
            for case in cases(parents, domains)
        ]
        with located(self.schema.where):
            later, table = step_table(self._clock, self.markings, settings)
        return later, Table(parents, table.reshape(*map(len, domains.values()), *table.shape[1:]))

    @cached_property
    def _columns(self) -> Mapping[str, int]:
        return {name: column for column, name in enumerate(self._clock.places)}

    def _embedded(self, marking: Marking) -> list[int]:
        """A marking of the schema's own net, with the linked schemas as they are declared."""
        whole = list(self._clock.declared(self._parameters))
        for name, tokens in zip(_clock(self.schema.net).places, marking, strict=True):
            whole[self._columns[name]] = tokens
        return whole


@lru_cache(maxsize=4096)
def _linked_clock(schema: Schema) -> StepClock:
    net = schema.net
    for link in schema.links.values():
        net = link.join(net)
    return _clock(net)


_clock = lru_cache(maxsize=4096)(StepClock)


@lru_cache(maxsize=1024)
def _chain(net: Net, parameters: Numbers) -> Chain:
    return Chain(_clock(net), dict(parameters))


@lru_cache(maxsize=4096)
def _marked(net: Net, parameters: Numbers, condition: Expression) -> dict[Marking, float]:
    clock = _clock(net)
    settings = clock.parameters | dict(parameters)
    return _chain(net, parameters).first_passage(
        lambda marking: fold(condition, settings | dict(zip(clock.places, marking, strict=True)))
    )


_names = lru_cache(maxsize=4096)(names)


@lru_cache(maxsize=65536)
def _value(expression: Expression, values: tuple[float, ...]) -> float:
    value = fold(expression, dict(zip(_names(expression), values, strict=True)))
    assert not isinstance(value, tuple)
    return float(value)
