"""A factor graph under construction, with the helper variables that keep wide tables small."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cprm import limits
from cprm.inference.graph import FactorGraph, Floats, Integers
from cprm.limits.networks import ALL_ENTRIES, TABLE_ENTRIES

_LARGE = 1 << 16
"""Entries from which a table counts against the limit, as one line of a file may have asked for it."""


class Lowered(NamedTuple):
    """A network's variables keep their numbers, and helpers come after them."""

    graph: FactorGraph
    order: Integers
    """Every variable, after those that it is drawn from."""
    random_helpers: list[int]
    """Those that the network's variables do not determine, so that a maximum over them is not a sum."""


class Number(NamedTuple):
    """A whole number that depends on one variable."""

    variable: int
    values: Integers
    """[state]"""


class Lowering:
    def __init__(self, sizes: Iterable[int]) -> None:
        self.sizes = list(sizes)
        self._scopes: list[Sequence[int]] = []
        self._tables: list[Floats] = []
        self._order: list[int] = []
        self._random: list[int] = []
        self._tied: dict[object, Floats] = {}
        self._large: dict[int, int] = {}

    def factor(self, scope: Sequence[int], table: Floats) -> None:
        if table.size > _LARGE and id(table) not in self._large:
            self._large[id(table)] = table.size
            remedy = "Use smaller tables."
            limits.check("entries in a network's tables", sum(self._large.values()), ALL_ENTRIES, remedy)
        self._scopes.append(scope)
        self._tables.append(table)

    def define(self, child: int, parents: Sequence[int], table: Floats) -> None:
        """Add a variable's table. Its parents have theirs already."""
        self.factor([*parents, child], table)
        self._order.append(child)

    def random_helper(self, parents: Sequence[int], table: Floats) -> int:
        self._random.append(self._helper(parents, table))
        return self._random[-1]

    def computed(self, parents: Sequence[int], results: Integers) -> Number:
        """A helper with a state for each distinct number among `results[parents' states]`."""
        values, states = np.unique(results, return_inverse=True)
        key = (results.shape, states.tobytes())
        if key not in self._tied:
            self._tied[key] = certain(states.reshape(results.shape), len(values))
        return Number(self._helper(parents, self._tied[key]), values)

    def _helper(self, parents: Sequence[int], table: Floats) -> int:
        self.sizes.append(table.shape[-1])
        self.define(len(self.sizes) - 1, parents, table)
        return len(self.sizes) - 1

    def finish(self) -> Lowered:
        order = np.array(self._order or range(len(self.sizes)), np.int64)
        return Lowered(FactorGraph.of(self.sizes, self._scopes, self._tables), order, self._random)


def certain(states: Integers, size: int) -> Floats:
    """The table that gives `states[parents' states]` with probability 1."""
    limits.check("entries in a table", states.size * size, TABLE_ENTRIES, "Use fewer states.")
    return np.equal.outer(states, np.arange(size)).astype(np.float64)
