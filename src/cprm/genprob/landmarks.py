"""A lower bound on the cost of explaining some goals, however many causes they share.

A landmark is a set of ways of which every explanation uses one. Each takes its value out of the costs of its
ways, so that no cost is counted twice and the values of all landmarks not yet met can be added up.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from cprm.genprob.clauses import Clause
from cprm.genprob.program import Way, blurred
from cprm.genprob.state import State
from cprm.logic.terms import Term, Var

_NO_COST = 1e-12
_LOOKS = 32
"""Patterns that take as long to look at as a step of the search."""
_WIDEST = 2000
"""Patterns behind one landmark."""


class _Action:
    """A way, with what the landmarks have left of its cost and a bit for each that it may meet."""

    __slots__ = ("left", "meets", "own", "way")

    def __init__(self, way: Way, left: float, meets: int) -> None:
        self.way, self.left, self.meets = way, left, meets
        self.own = 0
        """The landmarks that it is a member of. It may meet those of any action with which it overlaps."""


class Landmarks:
    def __init__(self, state: State, goals: Iterable[Term]) -> None:
        self._state = state
        self._values: list[float] = []
        self._sums = {0: 0.0}
        self._actions: dict[Term, list[_Action]] = {}
        self._alike: dict[tuple[Clause, int], dict[Any, list[_Action]]] = defaultdict(dict)
        """The actions of each outcome with a cost: by their values if all are objects, or by None."""
        self._free: dict[Term, bool] = {}
        self.impossible: Term | None = None
        """A goal that has no explanation."""
        rising = {blurred(goal): goal for goal in goals}
        while rising and not self.impossible:
            for pattern in list(rising):
                cut = self._cut(pattern)
                if cut is None:
                    del rising[pattern]
                elif cut:
                    self._add(cut)
                else:
                    self.impossible = rising[pattern]
        self.total = math.fsum(self._values)

    def actions(self, pattern: Term) -> list[_Action]:
        if pattern not in self._actions:
            self._actions[pattern] = found = []
            for way in self._state.program.ways(pattern):
                cost, meets = way.clause.outcomes[way.outcome].cost, 0
                for other in self._rivals(way) if cost else ():
                    if other.own and self._overlap(way.values, other.way.values):
                        meets |= other.own
                found.append(_Action(way, cost - self.value(meets), meets))
                if cost:
                    self._alike[way.clause, way.outcome].setdefault(_fixed(way), []).append(found[-1])
        return self._actions[pattern]

    def value(self, bits: int) -> float:
        if bits not in self._sums:
            total, rest = 0.0, bits
            while rest:
                total += self._values[(at := rest.bit_length() - 1)]
                rest ^= 1 << at
            self._sums[bits] = total
        return self._sums[bits]

    def _cut(self, goal: Term) -> list[_Action] | None:
        """The ways that still cost something, behind those that do not. None if the goal costs no more."""
        while not self._is_free(goal):
            zone, cut, freed = [goal], [], False
            seen = {goal}
            for pattern in zone:
                for action in self.actions(pattern):
                    if action.left > _NO_COST:
                        cut.append(action)
                        continue
                    need = next((each for each in action.way.needs if not self._is_free(each)), None)
                    if need is None:
                        self._free[pattern] = freed = True
                    elif need not in seen:
                        seen.add(need)
                        zone.append(need)
                if len(zone) > _WIDEST:
                    return None
                if freed:
                    break
            else:
                self._state.spend(len(zone) // _LOOKS)
                return cut
        return None

    def _is_free(self, pattern: Term) -> bool:
        if pattern not in self._free:
            self._free[pattern] = self._state.holds((pattern,)) or self._state.program.assumable(pattern)
        return self._free[pattern]

    def _add(self, cut: list[_Action]) -> None:
        self._state.spend()
        bit, value = 1 << len(self._values), min(action.left for action in cut)
        self._values.append(value)
        for action in cut:
            action.own |= bit
            for other in self._rivals(action.way):
                if not other.meets & bit and (
                    other is action or self._overlap(action.way.values, other.way.values)
                ):
                    other.meets |= bit
                    other.left -= value

    def _rivals(self, way: Way) -> Iterable[_Action]:
        """At least the actions that overlap with a way."""
        alike, fixed = self._alike[way.clause, way.outcome], _fixed(way)
        return chain(*(alike.values() if fixed is None else (alike.get(fixed, ()), alike.get(None, ()))))

    def _overlap(self, first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
        """Whether one instance can have both these values."""
        for one, other in zip(first, second, strict=True):
            if one is not None and other is not None and one != other:
                soles = self._state.program.soles
                if soles.get(one) == soles.get(other):
                    return False
        return True


def _fixed(way: Way) -> tuple[Any, ...] | None:
    return None if any(each is None or type(each) is Var for each in way.values) else way.values
