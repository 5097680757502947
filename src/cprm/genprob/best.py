"""The best models of a state."""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from heapq import nsmallest
from typing import NamedTuple

from cprm.genprob.parts import Part, Trials, guessless, split, splits, within
from cprm.genprob.relevance import identity
from cprm.genprob.search import TIE, Search
from cprm.genprob.state import Instance, OutOfStepsError, State, Step

UNSPLIT = 2000
"""Steps after which a search looks for independent parts, and a part for its junction tree."""
_READABLE = 100
"""Steps of a model that is cut off in an endless chain."""


class Solution(NamedTuple):
    cost: float
    steps: tuple[Step, ...]
    """Those after the state that the search began in."""
    endless: bool = False
    """A chain of objects goes on from here."""
    unfinished: bool = False
    """What follows in that chain may cost more, or be impossible."""


class Found(NamedTuple):
    solutions: list[Solution]
    floor: float
    """No model that is not among them costs less."""


def best(state: State, k: int) -> Found:
    """The state is left as it was."""
    start, search = state.mark(), _Best(state, k)
    if state.left <= UNSPLIT or not splits(state):
        return search.run()
    with within(state, UNSPLIT):
        found, done = search.attempt(), state.left >= 0
    if done:
        return found
    if (parts := split(state)) is None:
        return search.run()
    solutions, floor, gap = [Solution(start.agenda.cost, ())], start.agenda.cost, math.inf
    trials = Trials(state, UNSPLIT)
    for part in parts[0]:
        # Half of the steps are kept for the parts to come, so that each gets some model.
        with within(state, state.left if part is parts[0][-1] else state.left // 2):
            state.agenda = part.agenda.copy()
            own = _of_part(state, part, k, trials)
        state.restore(start)
        if not own.solutions:
            return Found([], math.inf) if own.floor == math.inf else found
        least = min(own.floor, own.solutions[0].cost)
        floor, gap = floor + least, min(gap, own.floor - least)
        pairs = (
            (one.cost + other.cost, at, rank)
            for at, one in enumerate(solutions)
            for rank, other in enumerate(own.solutions[: k // (at + 1)])
        )
        solutions = [
            Solution(cost, solutions[at].steps + own.solutions[rank].steps)
            for cost, at, rank in nsmallest(k, pairs)
        ]
    return Found(solutions, floor + gap)


def _of_part(state: State, part: Part, k: int, trials: Trials) -> Found:
    search = _Best(state, k)
    if guessless(state, part):
        found, done = trials.run(search.attempt)
        if done:
            return found
        from cprm.genprob.tabled import best_choices  # It loads the compiled engines.

        with suppress(OutOfStepsError):
            if state.left > 0 and (choices := best_choices(state, part, k)) is not None:
                solutions = [_replayed(state, each) for each in choices]
                return Found(solutions, solutions[-1].cost if len(solutions) == k else math.inf)
    return search.run()


def _replayed(state: State, outcomes: dict[Instance, int]) -> Solution:
    """The steps of a model, causes first."""
    start, first = state.mark(), len(state.steps)
    try:
        while outcomes := {each: number for each, number in outcomes.items() if each not in state.decided}:
            for instance, number in outcomes.items():
                if instance not in state.decided and state.holds(instance.ground(instance.clause.stated)):
                    state.decide(instance, number)
                    state.propagate()
        return Solution(state.agenda.cost, tuple(state.steps[first:]))
    finally:
        state.restore(start)


class _Best:
    def __init__(self, state: State, k: int) -> None:
        self._state, self._k = state, k
        self._search = Search(state, self._reached)
        self._found: dict[Hashable, Solution] = {}
        self._unfinished: list[Solution] = []
        self._floor = 0.0

    def run(self) -> Found:
        """If the steps run out before any model is met, a quarter as many go into getting one at any cost."""
        state, steps = self._state, self._state.left
        found = self.attempt()
        if state.left < 0 and not self._found:
            state.left = steps // 4
            found, state.left = self.attempt(math.inf), -1
        return found

    def attempt(self, slack: float = 1.0) -> Found:
        """Until it is done or out of steps. The models of earlier attempts are kept."""
        start = self._state.mark()
        with suppress(OutOfStepsError):
            for bounds in self._search.rounds(slack):
                self._floor = max(self._floor, min(bounds.lowest, bounds.beaten + TIE))
        self._state.restore(start)
        solutions = sorted(self._found.values(), key=lambda each: each.cost)
        return Found(solutions or (self._unfinished if self._floor < math.inf else []), self._floor)

    def _reached(self, steps: Sequence[Step], finished: bool) -> None:
        state, found = self._state, self._found
        solution = Solution(state.agenda.cost, tuple(steps), bool(state.agenda.postponed), not finished)
        if not finished:
            if not self._unfinished or len(solution.steps) <= _READABLE:
                self._unfinished = [solution]
            return
        if self._k == 1:
            found.clear()
        found.setdefault(identity(state, steps) if self._k > 1 else None, solution)
        if len(found) > self._k:
            del found[max(found, key=lambda each: found[each].cost)]
        if len(found) == self._k:
            self._search.bounds.beaten = max(each.cost for each in found.values()) - TIE
