"""The search for parents: over orders of the nodes, each taking its best parents from those before it.

The score is BDeu, the log marginal likelihood under a Dirichlet prior, less a penalty for each parent.
Sets of candidates and of nodes are bit masks.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, reduce
from graphlib import TopologicalSorter
from itertools import combinations
from operator import or_
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import gammaln

from cprm.inference.graph import Floats
from cprm.inference.learning.counting import States
from cprm.inference.learning.fitting import Fit, Settings

Model = TypeVar("Model")
_SAMPLE_SIZE = 1.0
"""The prior's count for a whole table."""
_SHORTLIST = 16
_ENTRIES = 1 << 20
_PATIENCE = 20
"""Shakes of the best order that may fail in a row."""
_GAIN = 1e-7
_ROUNDS = 8


class Candidate(NamedTuple):
    states: States
    """[row] Of 32 bits or more, like a target's."""
    size: int
    sources: int
    """The nodes that must come before a child of it."""
    penalty: float = 0.0
    """Beyond that of any parent."""


class Target(NamedTuple):
    """A table whose parents are to be found. Several may belong to one node."""

    node: int
    states: States
    size: int
    candidates: Sequence[Candidate]


def bdeu(counts: Floats) -> float:
    """The log marginal likelihood of `counts[parents' states, state]`."""
    row, entry = _SAMPLE_SIZE / len(counts), _SAMPLE_SIZE / counts.size
    totals, seen = counts.sum(1), counts[counts > 0]
    totals = totals[totals > 0]
    of_rows = len(totals) * math.lgamma(row) - gammaln(totals + row).sum()
    return float(of_rows + gammaln(seen + entry).sum() - len(seen) * math.lgamma(entry))


def _members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


class _Chooser:
    """The best parents of one target, among a shortlist of its candidates."""

    def __init__(self, target: Target, most: int) -> None:
        self._target, self._most = target, most
        self._score, self.choose = cache(self._count), cache(self._choose)
        every = range(len(target.candidates) if most else 0)
        alone = sorted(every, key=lambda each: -self._score(1 << each))[:_SHORTLIST]
        self._listed = [*{*alone, *_members(self._climb((1 << len(every)) - 1))}]
        self.sources = 0
        """The nodes whose place makes a difference."""
        for each in self._listed:
            self.sources |= target.candidates[each].sources

    def _choose(self, earlier: int) -> tuple[float, int]:
        allowed = sum(
            1 << each for each in self._listed if not self._target.candidates[each].sources & ~earlier
        )
        chosen = self._climb(allowed)
        return self._score(chosen), chosen

    def _climb(self, allowed: int) -> int:
        """Add, drop or exchange one parent while that pays. If none pays alone, two may together."""
        chosen = 0
        while True:
            others = [1 << each for each in _members(allowed & ~chosen)]
            fewer = [chosen ^ 1 << each for each in _members(chosen)]
            near = [chosen | each for each in others] if len(fewer) < self._most else []
            pairs = (
                [] if chosen or self._most < 2 or len(others) > 2 * _SHORTLIST else combinations(others, 2)
            )
            for moves in (near + fewer, (one | other for one in fewer for other in others), map(sum, pairs)):
                best = max(moves, key=self._score, default=chosen)
                if self._score(best) > self._score(chosen) + _GAIN:
                    chosen = best
                    break
            else:
                return chosen

    def _count(self, chosen: int) -> float:
        target = self._target
        parents = [target.candidates[each] for each in _members(chosen)]
        if target.size * math.prod(each.size for each in parents) > _ENTRIES:
            return -math.inf
        index, size = target.states, target.size
        for parent in parents:
            index, size = index + size * parent.states, size * parent.size
        penalty = sum(math.log(len(target.candidates)) / 2 + each.penalty for each in parents)
        return bdeu(np.bincount(index, minlength=size).reshape(-1, target.size).astype(np.float64)) - penalty


def find_parents(
    count: int, targets: Sequence[Target], required: Mapping[int, int], settings: Settings
) -> list[list[int]]:
    """For each target, the positions of its best candidates. `required[node]` must come before a node."""
    choosers = [_Chooser(each, settings.max_parents) for each in targets]
    by_node: list[list[_Chooser]] = [[] for _ in range(count)]
    for target, chooser in zip(targets, choosers, strict=True):
        by_node[target.node].append(chooser)

    sources = [reduce(or_, (each.sources for each in own), 0) for own in by_node]

    @cache
    def best_score(node: int, earlier: int) -> float:
        return sum(each.choose(earlier & each.sources)[0] for each in by_node[node])

    def score(node: int, earlier: int) -> float:
        return best_score(node, earlier & sources[node])

    def slide(order: list[int], start: int, step: int) -> Iterator[tuple[float, int]]:
        """The gain from moving one node to each place on one side."""
        node, gain, earlier = order[start], 0.0, sum(1 << each for each in order[:start])
        for place in range(start + step, count if step > 0 else -1, step):
            first, second = (node, order[place])[::step]
            if required.get(second, 0) >> first & 1:
                return
            before = earlier & ~(1 << order[place])
            if sources[first] >> second & 1:
                gain += score(first, before | 1 << second) - score(first, before)
            if sources[second] >> first & 1:
                gain += score(second, before) - score(second, before | 1 << first)
            earlier ^= 1 << order[place]
            yield gain, place

    def moves(order: list[int], start: int) -> list[tuple[float, int]]:
        return [(0.0, start), *slide(order, start, 1), *slide(order, start, -1)]

    def climb(order: list[int]) -> float:
        moved = True
        while moved:
            moved = False
            for node in generator.permutation(count).tolist():
                gain, place = max(moves(order, order.index(node)))
                if gain > _GAIN:
                    order.insert(place, order.pop(order.index(node)))
                    moved = True
        return sum(score(node, sum(1 << each for each in order[:place])) for place, node in enumerate(order))

    generator = np.random.default_rng(settings.seed)
    best = list(
        TopologicalSorter(
            {node: list(_members(required.get(node, 0))) for node in range(count)}
        ).static_order()
    )
    highest, failures = climb(best), 0
    while count and failures < _PATIENCE:
        order = best.copy()
        for start in generator.integers(count, size=2 + count // 5).tolist():
            open_moves = moves(order, start)
            order.insert(open_moves[generator.integers(len(open_moves))][1], order.pop(start))
        total = climb(order)
        failures = 0 if total > highest + _GAIN else failures + 1
        if total > highest - _GAIN:
            best, highest = order, max(total, highest)
    earlier = {node: sum(1 << each for each in best[:place]) for place, node in enumerate(best)}
    return [
        list(_members(chooser.choose(earlier[target.node] & chooser.sources)[1]))
        for target, chooser in zip(targets, choosers, strict=True)
    ]


def structural_em(
    model: Model,
    fitted: Callable[[Model], tuple[Model, Fit]],
    restructured: Callable[[Model], tuple[Model, object]],
    *,
    complete: bool,
) -> tuple[Model, Fit]:
    """Take turns to fill the gaps in the data from the fitted model, and to search on the filled data.

    `restructured` gives a model with new parents, and something that is equal for equally good ones.
    """
    if complete:
        return fitted(restructured(model)[0])
    (model, fit), seen = fitted(model), []
    for _ in range(_ROUNDS):
        changed, structure = restructured(model)
        model, fit = fitted(changed)
        if structure in seen:
            break
        seen.append(structure)
    return model, fit
