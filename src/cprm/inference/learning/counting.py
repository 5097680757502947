"""How often each entry of some tied tables is used: counted where all is known, and otherwise expected."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm.errors import Error
from cprm.inference.ancestry import Arcs
from cprm.inference.domains import restrict
from cprm.inference.graph import FactorGraph, Floats, Integers
from cprm.inference.junction import Cost, JunctionTree
from cprm.inference.loopy import Beliefs, propagate_beliefs
from cprm.inference.ordering import search_order
from cprm.inference.refusals import ImpossibleError
from cprm.limits.networks import MEMORY_BYTES

States = NDArray[np.signedinteger]
"""[variable, case] Its state, or -1 if that is missing."""
_AFFORDABLE = 2e8
"""Multiplications of one exact pass, beyond those that are in proportion to the data."""


class Block(NamedTuple):
    """Variables that share a table."""

    scopes: Integers
    """[variable, axis] Its parents, and then itself."""
    table: int
    """The position of the table."""
    entries: Integers
    """An axis for each of the scope: the position of the entry in that table, counted in C order."""

    @classmethod
    def whole(cls, scopes: Integers, table: int, shape: Sequence[int]) -> "Block":
        return cls(scopes, table, np.arange(math.prod(shape)).reshape(shape))


def blocks_of(graph: FactorGraph, tables: list[Floats]) -> Iterator[Block]:
    """The factors of a graph, each of which is the table of its last variable. They add to `tables`."""
    order = graph.table_starts.argsort(kind="stable")
    for factors in (
        np.split(order, np.flatnonzero(np.diff(graph.table_starts[order])) + 1) if len(order) else ()
    ):
        tables.append(graph.table(factors[0]))
        scopes = graph.scope_variables[graph.scope_starts[factors, None] + np.arange(tables[-1].ndim)]
        yield Block.whole(scopes, len(tables) - 1, tables[-1].shape)


class ContradictionError(Error):
    """A variable's state cannot go with those of its parents, by a table that is not learned."""

    def __init__(self, variable: int, case: int) -> None:
        super().__init__("the data contradict a table that is not learned", "Correct them.")
        self.variable, self.case = variable, case


class _Gaps(NamedTuple):
    """The uses of one block in which something is missing."""

    states: States
    """[use, axis]"""
    unknowns: Integers
    """[use, axis] The number of the missing value, or -1."""
    entries: Integers


class Counter:
    """Works on one vector that holds all the tables in a row. `fixed` tells which of them stay as they are.

    A missing value that nothing known descends from tells nothing, and is left out unless `everything`.
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        tables: Sequence[Floats],
        fixed: Sequence[bool],
        states: States,
        *,
        everything: bool = False,
    ) -> None:
        self.starts = np.cumsum([0, *(each.size for each in tables)])
        self.known = np.zeros(self.starts[-1])
        """The counts from uses in which nothing is missing."""
        self._states = states
        gaps = []
        for block in blocks:
            columns = [states[variables] for variables in block.scopes.T]
            entries = block.entries + self.starts[block.table]
            index, least = columns[0].astype(np.int64), columns[0]
            for column, size in zip(columns[1:], entries.shape[1:], strict=True):
                index *= size
                index += column
                least = np.minimum(least, column)
            if least.min(initial=0) < 0:
                rows, cases = np.nonzero(least < 0)
                unknowns = self._numbers[block.scopes[rows], cases[:, None]]
                gaps.append(
                    _Gaps(np.stack([each[rows, cases] for each in columns], axis=1), unknowns, entries)
                )
                index[rows, cases] = entries.size
            counts = np.bincount(index.ravel(), minlength=entries.size)[: entries.size]
            if fixed[block.table]:
                for entry in np.flatnonzero(
                    counts * (tables[block.table].ravel()[block.entries.ravel()] == 0)
                )[:1]:
                    row, case = np.argwhere(index == entry)[0].tolist()
                    raise ContradictionError(block.scopes.item(row, -1), case)
            np.add.at(self.known, entries.ravel(), counts)
        self._gather(gaps, everything)

    @cached_property
    def _numbers(self) -> Integers:
        """[variable, case] The number of the value if it is missing, or -1."""
        missing = self._states < 0
        return np.where(missing, missing.cumsum().reshape(missing.shape) - 1, -1)

    def _gather(self, gaps: list[_Gaps], everything: bool) -> None:
        """The graph over the missing values, each of whose tables is a slice of one that is learned."""
        self._shapes: list[tuple[int, tuple[int, ...]]] = []
        """For each run of like factors, their number and shape."""
        self.exact, self.complete = True, True
        if not gaps:
            return
        kept = np.append(self._needed(gaps, everything), True)
        numbers = kept.cumsum() - 1
        sizes, scopes, starts, positions, stored = np.ones(numbers[-1], np.int64), [], [], [], 0
        for states, unknowns, entries in gaps:
            rows = kept[unknowns[:, -1]]
            states, unknowns = states[rows], unknowns[rows]
            patterns = (states < 0) @ (1 << np.arange(entries.ndim))
            order = patterns.argsort(kind="stable")
            for uses in np.split(order, np.flatnonzero(np.diff(patterns[order])) + 1) if len(order) else ():
                open_axes = states[uses[0]] < 0
                shape = tuple(np.array(entries.shape)[open_axes].tolist())
                corners = np.ravel_multi_index(tuple(np.maximum(states[uses], 0).T), entries.shape)
                corners, kinds = np.unique(corners, return_inverse=True)
                grid = np.zeros((entries.ndim, math.prod(shape)), np.int64)
                grid[open_axes] = np.indices(shape).reshape(len(shape), -1)
                positions.append(
                    entries.ravel()[corners[:, None] + np.ravel_multi_index(tuple(grid), entries.shape)]
                )
                scopes.append(numbers[unknowns[uses][:, open_axes]])
                starts.append(stored + kinds * grid.shape[1])
                sizes[scopes[-1]] = shape
                stored += positions[-1].size
                self._shapes.append((len(uses), shape))
        self.complete = not scopes
        if self.complete:
            return
        self._kept, self._positions = kept[:-1], np.concatenate(positions, axis=None)
        widths = np.repeat([len(shape) for _, shape in self._shapes], [count for count, _ in self._shapes])
        self._graph = FactorGraph(
            sizes,
            np.append(0, sizes.cumsum()),
            np.append(0, widths.cumsum()),
            np.concatenate(scopes, axis=None),
            np.concatenate(starts),
            np.ones(stored),
        )
        order = search_order(self._graph, sizes, np.ones_like(sizes), runs=1)
        self._tree = None if order is None else JunctionTree(self._graph, order)
        cost = self._tree.general_cost if self._tree else Cost(math.inf, math.inf)
        self.exact = (
            cost.multiplications < _AFFORDABLE + 20 * self._graph.table_sizes().sum()
            and cost.bytes <= MEMORY_BYTES
        )

    def _needed(self, gaps: list[_Gaps], everything: bool) -> NDArray[np.bool_]:
        needed = np.zeros(self._numbers.max() + 1, bool)
        families, wanted = [], []
        for _, unknowns, _ in gaps:
            own = unknowns[:, -1] >= 0
            families.append((unknowns[own, -1], unknowns[own, :-1]))
            wanted.append(unknowns if everything else unknowns[~own])
        roots = np.concatenate(wanted, axis=None)
        needed[Arcs.of(len(needed), families).ancestry(roots[roots >= 0])[0]] = True
        return needed

    def expected(self, values: Floats) -> tuple[Floats, float]:
        """The counts to be expected under these tables, and the log likelihood of the data."""
        used = self.known > 0
        with np.errstate(divide="ignore"):
            log_likelihood = float(self.known[used] @ np.log(values[used]))
        if self.complete:
            return self.known, log_likelihood
        self._graph.values[:] = values[self._positions]
        counts = np.zeros_like(self._graph.values)
        if self.exact and self._tree:
            log_likelihood += self._tree.marginals(None, counts).log_evidence
        else:
            log_likelihood += self._add_beliefs(counts)
        return self.known + np.bincount(self._positions, counts, len(values)), log_likelihood

    def completed(self, values: Floats, seed: int) -> States:
        """The states, with the missing ones drawn from their posterior under these tables."""
        if self.complete:
            return self._states
        graph = self._graph
        graph.values[:] = values[self._positions]
        if self.exact and self._tree:
            drawn = self._tree.sample(1, seed=seed)[0]
        else:
            totals = np.append(0, self._beliefs().values.cumsum())
            points = totals[graph.state_starts[:-1]] + np.random.default_rng(seed).random(len(graph.sizes))
            drawn = np.clip(np.searchsorted(totals, points) - 1 - graph.state_starts[:-1], 0, graph.sizes - 1)
        states = self._states.copy()
        states.ravel()[np.flatnonzero(states < 0)[self._kept]] = drawn
        return states

    def _beliefs(self) -> Beliefs:
        graph = self._graph
        beliefs = propagate_beliefs(
            graph, restrict(graph, -graph.sizes, int(graph.table_sizes().max()), False)
        )
        if beliefs.log_evidence == -np.inf:
            raise ImpossibleError
        return beliefs

    def _add_beliefs(self, counts: Floats) -> float:
        """Add each factor's belief by loopy propagation, and give the estimate of the log evidence."""
        graph, beliefs, first = self._graph, self._beliefs(), 0
        starts, logs, totals = beliefs.messages
        for count, shape in self._shapes:
            factors = np.arange(first, first := first + count)
            positions = graph.table_starts[factors, None] + np.arange(math.prod(shape))
            weights = graph.values[positions]
            for axis, states in enumerate(np.indices(shape).reshape(len(shape), -1)):
                slots = graph.scope_starts[factors, None] + axis
                inward = (
                    totals[graph.state_starts[graph.scope_variables[slots]] + states]
                    - logs[starts[slots] + states]
                )
                weights *= np.exp(np.maximum(inward - inward.max(1, keepdims=True), -230))
                weights /= weights.sum(1, keepdims=True)
            counts += np.bincount(positions.ravel(), weights.ravel(), len(counts))
        return beliefs.log_evidence
