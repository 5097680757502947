"""A factor graph that is built by computing with uncertain values.

Only chance, and a meeting of two sources of it, add a variable. What is certain costs the engine nothing.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import product, repeat, starmap
from typing import Any, NamedTuple

import numpy as np

from cprm import limits
from cprm.inference.graph import FactorGraph, Floats
from cprm.limits.actions import ENTRIES

REMEDY = "State more of the initial state, or ask about fewer actions."
_ROW = 16
"""The entries that a row counts for at least, since each is worked out in Python."""


class View(NamedTuple):
    """A function of one variable: `values[state]`. Variable 0 has one state, and serves for constants."""

    variable: int
    values: tuple[Any, ...]


def constant(value: Hashable) -> View:
    return View(0, (value,))


def mapped(function: Callable[[Any], Hashable], view: View) -> View:
    return _view(view.variable, tuple(map(function, view.values)))


def _view(variable: int, values: tuple[Any, ...]) -> View:
    return View(0, values[:1]) if values.count(values[0]) == len(values) else View(variable, values)


def _apart(one: View, other: View) -> bool:
    return 0 != one.variable != other.variable != 0


class Graph:
    """Variable k has table k, given variables before it."""

    def __init__(self) -> None:
        self._scopes: list[list[int]] = [[0]]
        self._tables: list[Floats] = [np.ones(1)]
        self._narrowed: dict[tuple[int, tuple[int, ...]], int] = {}
        self._entries = 0

    def combine(self, function: Callable[[Any, Any], Hashable], one: View, other: View) -> View:
        if _apart(one, other):
            return self.draw(lambda *case: {function(*case): 1.0}, one, other)
        if not one.variable and not other.variable:
            return constant(function(one.values[0], other.values[0]))
        columns = (each.values if each.variable else repeat(each.values[0]) for each in (one, other))
        return _view(one.variable or other.variable, tuple(map(function, *columns)))

    def draw(self, function: Callable[[Any, Any], Mapping[Any, float]], one: View, other: View) -> View:
        """`function` gives the probability of each outcome."""
        if _apart(one, other):
            one, other = self.narrow(one), self.narrow(other)
            cases = product(one.values, other.values)
            return self._add([one.variable, other.variable], starmap(function, cases))
        if not one.variable and not other.variable:
            return self.chance(function(one.values[0], other.values[0]))
        pairs = self.combine(lambda *pair: pair, one, other)
        rows = {pair: function(*pair) for pair in dict.fromkeys(pairs.values)}
        if all(len(row) == 1 for row in rows.values()):
            return mapped(lambda pair: next(iter(rows[pair])), pairs)
        return self._add([self.narrow(pairs).variable], rows.values())

    def chance(self, outcomes: Mapping[Any, float]) -> View:
        return constant(*outcomes) if len(outcomes) == 1 else self._add([], [outcomes])

    def narrow(self, view: View) -> View:
        """The same function, of a variable with just one state for each of its values."""
        numbers = {value: number for number, value in enumerate(dict.fromkeys(view.values))}
        if len(numbers) == len(view.values):
            return view
        key = (view.variable, tuple(map(numbers.__getitem__, view.values)))
        if key not in self._narrowed:
            self._narrowed[key] = self._add([view.variable], [{each: 1.0} for each in key[1]]).variable
        return View(self._narrowed[key], tuple(numbers))

    def given(self, tests: Iterable[View]) -> FactorGraph:
        """The graph in which each of these is true."""
        needed = [each for each in dict.fromkeys(tests) if not all(each.values)]
        return FactorGraph.of(
            [table.shape[-1] for table in self._tables],
            [*self._scopes, *([each.variable] for each in needed)],
            [*self._tables, *(np.array(each.values, np.float64) for each in needed)],
        )

    def determined(self, variables: Iterable[int]) -> list[int]:
        """These, and all that are functions of them."""
        found = {0, *variables}
        for (*parents, variable), table in zip(self._scopes, self._tables, strict=True):
            if found.issuperset(parents) and np.count_nonzero(table) * table.shape[-1] == table.size:
                found.add(variable)
        return list(found)

    def faintest(self) -> float:
        """A bound from below on the log probability of any run."""
        entries = np.concatenate(self._tables, axis=None)
        starts = np.cumsum([0, *(table.size for table in self._tables[:-1])])
        return float(np.log(np.minimum.reduceat(np.where(entries > 0, entries, 1), starts)).sum())

    def _add(self, parents: list[int], outcomes: Iterable[Mapping[Any, float]]) -> View:
        """The rows are worked out one by one, so that a table is refused as soon as it is too large."""
        parents = [each for each in parents if each]
        shape = [self._tables[each].shape[-1] for each in parents]
        numbers: dict[Any, int] = {}
        rows, cases = [], math.prod(shape)
        for row in outcomes:
            rows.append(row)
            for outcome in row:
                numbers.setdefault(outcome, len(numbers))
            if (entries := self._entries + cases * max(len(numbers), _ROW)) > ENTRIES:
                limits.check("entries in the tables of a question", entries, ENTRIES, REMEDY)
        if len(numbers) == 1:
            return constant(next(iter(numbers)))
        self._entries = entries
        table = np.zeros((len(rows), len(numbers)))
        for at, row in enumerate(rows):
            for outcome, probability in row.items():
                table[at, numbers[outcome]] = probability
        self._scopes.append([*parents, len(self._tables)])
        self._tables.append(table.reshape(*shape, -1))
        return View(len(self._tables) - 1, tuple(numbers))
