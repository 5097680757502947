"""Fluents that change together: the states that they start in, and where some effects take them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cprm import limits
from cprm.coordinated.actions.formulas import (
    Clause,
    Formula,
    Vocabulary,
    among,
    bits,
    both,
    either,
    holds,
    reach,
    union,
)
from cprm.coordinated.actions.laws import Constraint, Law, Proposition, cited
from cprm.coordinated.actions.search import REMEDY, Search, Watchers
from cprm.errors import Error
from cprm.inference.conflict import conflict
from cprm.limits.actions import STATES

Outcomes = dict[int, float]
"""State -> its probability."""


class Change(NamedTuple):
    """What one effect asks of one group."""

    formula: Formula
    released: int = 0


class Parents(NamedTuple):
    """Some fluents that another depends on where `condition` holds."""

    fluents: int
    condition: Formula
    otherwise: Formula


@dataclass(eq=False)
class Group:
    """Its states have only the bits of `mask`. Fluents are given by their masks."""

    vocabulary: Vocabulary
    mask: int
    forward: bool
    constraints: list[tuple[Constraint, Formula]] = field(default_factory=list)
    rules: list[tuple[Formula, Formula]] = field(default_factory=list)
    """The two sides of each implication between inertial fluents."""
    initially: list[tuple[Proposition, Formula]] = field(default_factory=list)
    parents: dict[int, list[Parents]] = field(default_factory=dict)
    """By dependent fluent."""
    priors: dict[int, list[tuple[Formula, dict[int, float]]]] = field(default_factory=dict)
    changes: dict[Change, int] = field(default_factory=dict)
    """Each has a bit of its own, so that a set of them is a number."""
    _results: dict[tuple[int, int], Outcomes] = field(default_factory=dict)

    def number(self, change: Change) -> int:
        return self.changes.setdefault(change, 1 << len(self.changes))

    def start(self) -> Outcomes:
        """The prior, given the constraints and what is stated of the group's initial state."""
        if self._alone and (states := self._values(formula for _, formula in self.initially)):
            return _normalised({state: self._weight(self.priors, state) for state in states})
        search, dependent = Search(self.vocabulary), union(self.parents)
        legal, stated = (both(formula for _, formula in each) for each in (self.constraints, self.initially))
        states = _listed(search.states(stated + legal, self.mask, self.mask))
        if not states:
            blamed = self.clash([*self.constraints, *self.initially])
            raise Error(
                f"the theory is inconsistent: no state satisfies {cited(blamed)}",
                "Correct or remove one of these." if blamed[1:] else "Correct or remove it.",
                blamed[-1].where,
            )
        inertial = [each for each in self.priors if not each & dependent]
        loose: dict[int, Formula] = dict.fromkeys(self.parents, ())
        drawn: Outcomes = {}
        for core in dict.fromkeys(state & ~dependent for state in states):
            drawn |= self._completed(search, legal, core, loose)
        weights = {state: drawn[state] * self._weight(inertial, state) for state in states}
        return _normalised(weights)

    def clash(self, laws: Sequence[tuple[Law, Formula]]) -> list[Law]:
        """Some of the laws that no state satisfies together; none if one satisfies them all."""

        def impossible(some: Sequence[tuple[Law, Formula]]) -> bool:
            formula = both(formula for _, formula in some)
            return not any(Search(self.vocabulary).states(formula, self.mask, self.mask))

        return [law for law, _ in conflict(laws, impossible)] if impossible(laws) else []

    def results(self, state: int, changes: int) -> Outcomes:
        """Where a set of changes leads from a state. There is no outcome if they cannot be made."""
        if not changes:
            return {state: 1.0}
        if (known := self._results.get((state, changes))) is None:
            known = self._results[state, changes] = self._find(state, changes)
        return known

    def _find(self, state: int, changes: int) -> Outcomes:
        asked = [change for change, bit in self.changes.items() if bit & changes]
        if self._alone and not any(each.released for each in asked):
            ends = self._values(each.formula for each in asked)
            return _normalised(dict.fromkeys([state] if state in ends else ends, 1.0))
        search, dependent = Search(self.vocabulary), union(self.parents)
        effects, released = both(each.formula for each in asked), union(each.released for each in asked)
        named = released | reach(effects)
        loose = {each: () if each & named else self._stirred(each, state) for each in self.parents}
        wanted = effects + both(either([among(state & each), when]) for each, when in loose.items())
        released &= ~dependent
        cores: list[int] = []
        for start in _listed(search.states((), state | released, released)) if released else [state]:
            allowed = self.mask & ~released | start
            if self.forward:
                ends = search.nearest(effects, start, allowed, ~dependent, {})
                cores += self._fired(search, ends, start, allowed)
            else:
                upset = both(self._watchers.get(bit, ()) for bit in bits(state & ~start))
                cores += search.nearest(wanted + upset, start, allowed, ~dependent, self._watchers)
        if not self.forward and not dependent:
            return _normalised(dict.fromkeys(cores, 1.0))
        legal = wanted + both(formula for _, formula in self.constraints)
        found = [self._completed(search, legal, core & ~dependent, loose) for core in cores]
        return _normalised({end: share for each in found for end, share in each.items()})

    @property
    def _alone(self) -> bool:
        """Whether it is one fluent that nothing constrains, as most are. Then there is nothing to search."""
        return not self.constraints and not self.parents and self.vocabulary.owner(self.mask) == self.mask

    def _values(self, formulas: Iterable[Formula]) -> list[int]:
        """Those of a fluent that is alone, with which these hold."""
        wanted = both(formulas)
        return [bit for bit in bits(self.mask) if holds(wanted, bit)]

    @cached_property
    def _watchers(self) -> Watchers:
        found: dict[int, list[Clause]] = {}
        for clause in both(formula for _, formula in self.constraints):
            for bit in bits(clause.reach):
                found.setdefault(bit, []).append(clause)
        return {bit: tuple(clauses) for bit, clauses in found.items()}

    def _stirred(self, fluent: int, state: int) -> Formula:
        """What holds in a next state where something that the fluent depends on has changed."""
        return either(
            [
                either([among(each.fluents & ~state), each.otherwise])
                if holds(each.condition, state)
                else each.condition
                for each in self.parents[fluent]
            ]
        )

    def _fired(self, search: Search, states: list[int], start: int, allowed: int) -> Iterator[int]:
        """Where violated implications lead when they fire in any order. No fluent changes twice."""
        seen, (settable, contested) = set(states), self._rivalry
        for state in states:
            search.spend(len(self.rules))
            violated = [rule for rule in self.rules if holds(rule[0], state) and not holds(rule[1], state)]
            if not violated:
                yield state
            free = allowed & ~union(self.vocabulary.owners(state & ~start)) | state
            # A rule that nothing can disable, and that disturbs no other, may as well fire first.
            lasting = state & ~union(self.vocabulary.owners(settable & free & ~state))
            sure = (rule for rule in violated if holds(rule[0], lasting) and not reach(rule[1]) & contested)
            for _, then in list(islice(sure, 1)) or violated:
                fresh = [each for each in search.nearest(then, state, free, -1, {}) if each not in seen]
                seen.update(fresh)
                states += fresh

    @cached_property
    def _rivalry(self) -> tuple[int, int]:
        """The values that rules may set, and those whose setting may take a choice from another rule."""
        clauses = both(then for _, then in self.rules)
        used = (settable := reach(clauses)) | union(reach(given) for given, _ in self.rules)
        shared = (each for each in self.vocabulary.owners(settable) if (each & used).bit_count() > 1)
        return settable, union(shared) | union(each.reach for each in clauses if each.reach.bit_count() > 1)

    def _completed(self, search: Search, legal: Formula, core: int, loose: dict[int, Formula]) -> Outcomes:
        """The states with these inertial values, in which `loose` dependent fluents follow their priors."""
        if not loose:
            return {core: 1.0} if holds(legal, core) else {}
        dependent = union(loose)
        return _normalised(
            {
                state: self._weight((each for each, when in loose.items() if holds(when, state)), state)
                for state in _listed(search.states(legal, core | dependent, dependent))
            }
        )

    def _weight(self, fluents: Iterable[int], state: int) -> float:
        return math.prod(
            next(
                (
                    row[state & each]
                    for condition, row in self.priors.get(each, ())
                    if holds(condition, state)
                ),
                1 / each.bit_count(),
            )
            for each in fluents
        )


def _listed(states: Iterator[int]) -> list[int]:
    found = list(islice(states, STATES + 1))
    limits.check("states of linked fluents", len(found), STATES, REMEDY)
    return found


def _normalised(weights: Outcomes) -> Outcomes:
    """A state that is possible stays so, however small the product of its priors."""
    if len(weights) == 1:
        return dict.fromkeys(weights, 1.0)
    kept = {state: max(weight, 1e-300) for state, weight in weights.items()}
    total = sum(kept.values())
    return {state: weight / total for state, weight in kept.items()}
