"""Aggregates over given sources: their values, and their lowering in small pieces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cprm import limits
from cprm.inference.graph import Floats, Integers
from cprm.limits.relational import MODE_VALUES
from cprm.networks import definitions
from cprm.networks.definitions import COMBINE, Definition, Deterministic
from cprm.networks.lowering import Lowering, certain

ABSENT = -(1 << 40)
"""The number of a source that an uncertain slot does not lead to."""
SMALL_TOTAL = 64
"""Outcomes up to which an aggregate is worth making from those of its parts."""
_LISTED = 1 << 16
"""Combinations of sources up to which a mode, median or amplitude is worked out for each."""
_COUNTED = 1 << 18
"""Combinations of counts up to which a mode is worked out for each."""
_NAMES = {"exists": "any"}


def combiner(kind: str) -> np.ufunc | None:
    """What makes the aggregate of two parts from theirs, if that is all it takes."""
    return COMBINE.get(_NAMES.get(kind, kind))


def neutral(kind: str, top: int) -> int:
    """The aggregate of nothing, where `top` stands for every larger number."""
    return {"all": 1, "min": top}.get(kind, 0)


@dataclass(frozen=True, eq=False)
class Statistic(Definition):
    """Each parent's state stands for a number, and their aggregate picks the variable's state.

    A tied mode is the least. The median of an even count is the mean of the middle two, rounded down.
    """

    kind: str
    numbers: tuple[Integers, ...]
    """For each parent, [its state]. Only a mode, a median or an amplitude has any that is `ABSENT`."""
    outcomes: Integers
    """[number] The variable's state. The last also stands for every larger number."""

    @classmethod
    def of(
        cls, kind: str, numbers: Sequence[Integers], outcomes: Integers, size: int, lowest: int = 0
    ) -> "Statistic":
        """A sum's numbers may be negative, and its `outcomes` begin at the total `lowest`."""
        if combiner(kind):
            nothing = neutral(kind, len(outcomes) - 1)
            distinct = {id(each): each for each in numbers}
            distinct = {key: np.where(each == ABSENT, nothing, each) for key, each in distinct.items()}
            least = {key: min(int(each.min()), 0) for key, each in distinct.items()}
            distinct = {key: each - least[key] for key, each in distinct.items()}
            if shift := sum(least[id(each)] for each in numbers) - lowest:
                outcomes = outcomes[np.clip(np.arange(len(outcomes) - shift) + shift, 0, None)]
            numbers = [distinct[id(each)] for each in numbers]
        return cls(("",) * len(numbers), (*map(len, numbers), size), kind, tuple(numbers), outcomes)

    def evaluate(self, states: Integers) -> Integers:
        """[row] The variable's state, given `states[row, parent]`."""
        top = len(self.outcomes) - 1
        if not self.numbers:
            return np.full(len(states), self.outcomes[min(neutral(self.kind, top), top)])
        numbers = np.concatenate(self.numbers)[states + np.cumsum([0, *self.shape[:-2]])]
        if combine := combiner(self.kind):
            totals = combine.reduce(numbers, axis=1)
        elif self.kind == "mode":
            totals = np.argmax([(numbers == each).sum(1) for each in range(top + 1)], axis=0)
        else:
            ranked, absent = np.sort(numbers, axis=1), (numbers == ABSENT).sum(1)
            rows, last = np.arange(len(ranked)), ranked.shape[1] - 1
            least = np.minimum(absent, last)
            if self.kind == "amplitude":
                totals = ranked[:, -1] - ranked[rows, least]
            else:
                totals = (ranked[rows, (least + last) // 2] + ranked[rows, (least + last + 1) // 2]) // 2
        found: Integers = self.outcomes[np.clip(totals, 0, top)]
        return found

    def _results(self) -> Integers:
        sizes = self.shape[:-1]
        return self.evaluate(np.indices(sizes).reshape(len(sizes), math.prod(sizes)).T).reshape(sizes)

    def _expand(self) -> Floats:
        return certain(self._results(), self.shape[-1])

    def _decompose(self, into: Lowering, child: int, parents: list[int]) -> None:
        if combiner(self.kind):
            kind = _NAMES.get(self.kind, self.kind)
            whole = definitions.Aggregate(self.parents, self.shape, kind, self.numbers, self.outcomes)
            whole.lower(into, child, parents)
            return
        if len(parents) <= 16 and math.prod(self.shape[:-1]) <= _LISTED:
            results = self._results()
        else:
            by_parts = {"amplitude": self._amplitude, "median": self._median, "mode": self._mode}[self.kind]
            parents, totals = by_parts(into, parents)
            results = self.outcomes[np.clip(totals, 0, len(self.outcomes) - 1)]
        shape = (*results.shape, self.shape[-1])
        Deterministic(("",) * len(parents), shape, results).lower(into, child, parents)

    @property
    def _largest(self) -> int:
        return max(0, *(int(each.max()) for each in self.numbers))

    def _amplitude(self, into: Lowering, parents: list[int]) -> tuple[list[int], Integers]:
        every = np.arange(self._largest + 1)
        ends = [_part(into, parents, kind, self.numbers, every) for kind in ("max", "min")]
        return ends, np.subtract.outer(every, every)

    def _median(self, into: Lowering, parents: list[int]) -> tuple[list[int], Integers]:
        """A vote on each threshold tells how many of the middle two reach it, and those add up to both."""
        count, levels = len(parents), range(1, self._largest + 1)
        votes = [
            [np.where(each == ABSENT, 1, 2 * (each >= level)) for each in self.numbers] for level in levels
        ]
        reached = [_part(into, parents, "sum", each, np.array([0] * count + [1, 2])) for each in votes]
        halves = np.arange(2 * len(levels) + 1) // 2
        median = _part(into, reached, "sum", [np.arange(3)] * len(levels), halves)
        present = [(each != ABSENT).astype(np.int64) for each in self.numbers]
        if any(each.all() for each in present):
            return [median], np.arange(len(levels) + 1)
        anyone = _part(into, parents, "exists", present, np.arange(2))
        return [median, anyone], np.outer(np.arange(len(levels) + 1), [0, 1])

    def _mode(self, into: Lowering, parents: list[int]) -> tuple[list[int], Integers]:
        """A vote between each two values; the mode wins all of its own."""
        size = len(self.outcomes)
        limits.check("values for a mode over so many instances", size, MODE_VALUES, "Use the median.")
        top = len(parents) // 2 + 1
        if size > 2 and (top + 1) ** (size - 1) <= _COUNTED and all(each.min() >= 0 for each in self.numbers):
            return self._mode_by_counts(into, parents, top)
        pairs, majority = list(combinations(range(size), 2)), np.array([0] * (len(parents) + 1) + [1])
        votes = [
            _part(
                into,
                parents,
                "sum",
                [1 + (each == high) - 1 * (each == low) for each in self.numbers],
                majority,
            )
            for low, high in pairs
        ]
        wins = np.zeros((size, *[2] * len(pairs)), np.int64)
        for (low, high), higher in zip(pairs, np.indices(wins.shape[1:]), strict=True):
            wins[high] += higher
            wins[low] += 1 - higher
        return votes, wins.argmax(0)

    def _mode_by_counts(self, into: Lowering, parents: list[int], top: int) -> tuple[list[int], Integers]:
        """Far fewer sums than the votes take. The last value has the rest; a count of `top` wins anyway."""
        helpers = [
            _part(into, parents, "sum", [1 * (each == value) for each in self.numbers], np.arange(top + 1))
            for value in range(len(self.outcomes) - 1)
        ]
        counts = np.indices([top + 1] * len(helpers), np.int32)
        return helpers, np.concatenate([counts, len(parents) - counts.sum(0, keepdims=True)]).argmax(0)


def _part(
    into: Lowering, parents: list[int], kind: str, numbers: Sequence[Integers], outcomes: Integers
) -> int:
    """A helper that is an aggregate of the parents."""
    helper = len(into.sizes)
    into.sizes.append(int(outcomes.max()) + 1)
    Statistic.of(kind, numbers, outcomes, into.sizes[helper]).lower(into, helper, parents)
    return helper
