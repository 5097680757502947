"""GenDPLL: depth-first branch and bound over a model that grows as objects are posited.

A round cuts every branch past a ceiling of cost, and the next round raises it. If each new object costs at
least some fixed amount, every round is finite, so the best finite model is found and proved best.
"""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from cprm.genprob.bounds import Bounds
from cprm.genprob.chains import harmless
from cprm.genprob.claims import claims
from cprm.genprob.clauses import Clause
from cprm.genprob.conditionals import New, is_ground
from cprm.genprob.explaining import Explanations
from cprm.genprob.landmarks import Landmarks
from cprm.genprob.relevance import relevant
from cprm.genprob.state import Conflict, Demand, Instance, State, Step, chained, items
from cprm.logic.terms import Term

TIE = 1e-9
"""Costs this close are equal."""
_WAVES = 4
"""Allowed for each unit of a round's depth."""
_LOOKS = 4
"""Waiting instances that take as long to look at as a step takes."""
_SHOWN_WAVES = 2
"""An endless chain is followed at least this far, so that a model shows how it goes."""


class Search:
    """From the state on. `reached(steps, finished)` is told of each model, and may lower `bounds.beaten`.

    An unfinished model has an endless chain that could not be shown to be harmless.
    """

    def __init__(
        self,
        state: State,
        reached: Callable[[Sequence[Step], bool], None],
        *,
        asked: Callable[[], Sequence[Term]] = tuple,
        ignored: frozenset[Clause] = frozenset(),
        needless: Container[Instance] = (),
        weighs: bool = False,
    ) -> None:
        """Chains are followed as far as `asked` needs. What is `ignored` or `needless` is left undecided."""
        self._state, self._reached, self._program = state, reached, state.program
        self._asked, self._ignored, self._needless = asked, ignored, needless
        self._weighs = weighs and not self._program.late
        self._summing, self._first = weighs, len(state.steps)
        self.bounds = Bounds(math.inf, 0, self._weighs)
        self._aliasings: list[dict[New, Any]] = [{}]
        """A round goes over the search once with each. See `claims`."""
        self._claimed: set[frozenset[tuple[New, Any]]] = set()

    def rounds(self, slack: float = 1.0) -> Iterator[Bounds]:
        """The bounds of each round, until one cuts nothing of use. Raises `OutOfStepsError` at the limit.

        The first ceiling is `slack` above the least possible cost. Rounds are kept growing about threefold.
        """
        state, agenda = self._state, self._state.agenda
        if goals := self._single(self._urgent()):
            agenda.plan = (self._landmarks(goals), 0)
        start, depth, last = state.mark(), 2 if slack < math.inf else 1, 0
        ceiling = agenda.cost + max(agenda.least, agenda.plan[0].total if agenda.plan else 0.0) + slack
        try:
            for number in count(1):
                before = state.left
                self.bounds = bounds = Bounds(ceiling, depth, self._weighs, self.bounds.beaten)
                for state.aliases in self._aliasings:
                    self._round()
                    state.restore(start)
                yield bounds
                if bounds.lowest >= bounds.beaten:
                    return
                if bounds.beaten < math.inf:
                    ceiling = math.inf
                elif bounds.too_dear < math.inf:
                    slack *= 2 if before - state.left < 3 * last else 1
                    ceiling, last = bounds.too_dear + slack, before - state.left
                # Shallow rounds are cheap and give a model to beat, so depth mostly waits for one.
                waits = bounds.beaten == math.inf > bounds.too_dear and number % 3
                if bounds.too_deep < bounds.beaten and not waits:
                    depth += max(1, depth // 2)
        finally:
            state.aliases = {}
            state.restore(start)

    def _round(self) -> None:
        state = self._state
        stack = [(self._branches(), state.mark())]
        while stack:
            branches, mark = stack[-1]
            state.restore(mark)
            state.spend()
            if (consistent := next(branches, None)) is None:
                stack.pop()
            elif consistent and self._admits(0.0):
                stack.append((self._branches(), state.mark()))

    def _admits(self, more: float, deep: bool = False, sure: float = 0.0) -> bool:
        """Whether to go on if the cost rises by at least `more`, of which `sure` is that of one outcome."""
        agenda, bounds = self._state.agenda, self.bounds
        bound = agenda.cost + more + (0.0 if self._summing else agenda.least)
        if bound >= bounds.beaten:
            return False
        if deep or bound > bounds.ceiling:
            told = bounds.weighs and not self._guessing(items(agenda.goals))
            bounds.cut(bound, agenda.cost + sure if told else None)
            return False
        return True

    def _branches(self) -> Iterator[bool]:
        """Take each branch in turn, and say whether it is consistent. The caller goes back in between."""
        state, agenda = self._state, self._state.agenda
        if goals := self._urgent():
            return self._choose(goals) if len(goals[0].options) > 1 else self._explain(goals)
        agenda.plan = None
        # What a demand could claim waits until the other choices have raised theirs.
        last: list[tuple[Instance, int]] = []
        while agenda.choices:
            entry, agenda.choices = agenda.choices
            if not self._matters(entry[0]):
                continue
            if entry[0].clause not in self._program.claimable:
                agenda.choices = chained(last, agenda.choices)
                return self._outcomes(*entry)
            last.append(entry)
        if last:
            agenda.choices = chained(last[1:])
            return self._outcomes(*last[0])
        postponed = [
            each for each in items(agenda.postponed) if self._matters(each[0]) and not self._met(each[0])
        ]
        agenda.postponed = chained(postponed)
        if near := [
            each for each in postponed if each[1] < _SHOWN_WAVES or not self._program.endless(each[0].clause)
        ]:
            return self._release(near)
        negated = [
            each
            for each in items(agenda.negated)
            if self._matters(each[0])
            and not any(atom in state.facts for atom in each[0].ground(each[0].clause.absent))
        ]
        state.spend(len(negated) // _LOOKS)
        if negated:
            # The clause that can lead to the most goes first: what it denies is the least likely to follow.
            first = max(negated, key=lambda each: len(self._program.reach(each[0].clause)))
            agenda.negated = chained(each for each in negated if each is not first)
            return self._negation(*first)
        agenda.negated = None
        return self._finish(postponed)

    def _matters(self, instance: Instance) -> bool:
        return not (
            instance in self._state.decided or instance.clause in self._ignored or instance in self._needless
        )

    def _met(self, instance: Instance) -> bool:
        """Whether known objects already do what a logical conditional would posit one for."""
        clause = instance.clause
        return not clause.source.causal and self._state.holds(instance.ground(clause.outcomes[0].atoms))

    def _outcomes(self, instance: Instance, wave: int) -> Iterator[bool]:
        state, clause = self._state, instance.clause
        state.agenda.wave = wave + clause.creates
        if state.agenda.wave > _WAVES * self.bounds.depth and not self._admits(0.0, deep=True):
            return
        counted = clause.outcomes[0].cost if instance in state.queued else 0.0
        agenda = state.agenda.copy()
        for number, outcome in enumerate(clause.outcomes):
            state.agenda = agenda.copy()
            if self._admits(outcome.cost - counted, sure=outcome.cost):
                yield state.decide(instance, number) and state.propagate()

    def _negation(self, instance: Instance, wave: int) -> Iterator[bool]:
        """Either all that the instance negates stays false, or some first one of them comes true."""
        state, agenda = self._state, self._state.agenda.copy()
        yield from self._outcomes(instance, wave)
        others = {each.clause for each, _ in (*items(agenda.negated), *items(agenda.postponed))}
        coming = self._program.late.union(*map(self._program.reach, others))
        absent = instance.ground(instance.clause.absent)
        for at, atom in enumerate(absent):
            if atom.functor in coming and atom not in state.denied:
                state.agenda = agenda.copy()
                state.pass_over(instance)
                state.agenda.awaited = (Demand(((atom,),), instance, instance.clause.source), agenda.awaited)
                yield all(state.deny(each, instance.clause.source) for each in absent[:at])

    def _release(self, postponed: list[tuple[Instance, int]]) -> Iterator[bool]:
        state = self._state
        state.agenda.wave = 1 + max(wave for _, wave in postponed)
        if self._admits(0.0, deep=state.agenda.wave > _WAVES * self.bounds.depth):
            yield all(
                each in state.decided or self._met(each) or (state.decide(each, 0) and state.propagate())
                for each, _ in reversed(postponed)
            )

    def _finish(self, postponed: list[tuple[Instance, int]]) -> Iterator[bool]:
        state = self._state
        unmet = next(
            (each for each in items(state.agenda.awaited) if not any(map(state.holds, each.options))), None
        )
        if unmet:
            state.conflict = state.conflict or Conflict("unexplained", unmet.options[0], unmet.source)
        finished = not postponed or (
            not unmet and harmless(state, (each for each, _ in postponed), self._asked(), self._ignored)
        )
        if not unmet and (steps := relevant(state, self._first)) is not None:
            self._reached(steps, finished)
        if not finished:
            yield from self._release(postponed)

    def _urgent(self) -> list[Demand]:
        """The unmet demands to explain now, any with a choice of conjunctions last.

        What comes about by itself, through a loose recursion, is cheaper to wait for than to look for.
        """
        agenda, urgent = self._state.agenda, []
        for demand in reversed(list(items(agenda.goals))):
            if any(map(self._state.holds, demand.options)):
                continue
            if self._guessing([demand]) or not any(
                a.functor in self._program.loose for each in demand.options for a in each
            ):
                urgent.append(demand)
            else:
                agenda.awaited = (demand, agenda.awaited)
        agenda.goals = chained(reversed(urgent))
        return sorted(urgent, key=lambda each: len(each.options) > 1)

    def _guessing(self, demands: Iterable[Demand]) -> bool:
        atoms = (atom for demand in demands for each in demand.options for atom in each)
        return any(
            atom.functor in self._program.guessing or self._program.assumable(atom) or not is_ground(atom)
            for atom in atoms
        )

    def _single(self, demands: list[Demand]) -> list[Demand]:
        return [each for each in demands if len(each.options) == 1]

    def _landmarks(self, demands: list[Demand]) -> Landmarks:
        return Landmarks(self._state, (atom for each in demands for atom in each.options[0]))

    def _choose(self, goals: list[Demand]) -> Iterator[bool]:
        state, agenda = self._state, self._state.agenda.copy()
        for option in goals[0].options:
            state.agenda = agenda.copy()
            state.agenda.goals = chained([*goals[1:], goals[0]._replace(options=(option,))])
            yield True

    def _explain(self, goals: list[Demand]) -> Iterator[bool]:
        state, agenda, program = self._state, self._state.agenda, self._program
        goals = self._single(goals)
        wanted = [atom for each in goals for atom in each.options[0]]
        for own, other in claims(state, wanted) if program.claimable else ():
            aliases = {new: other if each is own else each for new, each in state.aliases.items()} | {
                own: other
            }
            if (key := frozenset(aliases.items())) not in self._claimed:
                state.spend()
                self._claimed.add(key)
                self._aliasings.append(aliases)
        landmarks, met = agenda.plan or (self._landmarks(goals), 0)
        if landmarks.impossible:
            source = next(
                (each.source for each in state.demands if landmarks.impossible in each.options[0]), None
            )
            state.conflict = Conflict("unexplained", (landmarks.impossible,), source)
            return
        names = frozenset(atom.functor for atom in wanted)
        # A cost that a landmark may have counted is not counted again.
        counted = program.causes(names)
        apart = (
            each.clause
            for each, _ in items(agenda.choices)
            if each.clause not in counted and self._matters(each)
        )
        base = agenda.cost + sum(clause.outcomes[0].cost for clause in apart)
        # Goals that invent nothing are met one by one, so that a conflict shows before the next is tried.
        together = not (names.isdisjoint(program.inventing) and all(map(is_ground, wanted)))
        weighs = self.bounds.weighs and not self._guessing(goals)
        yield from Explanations(state, self.bounds, goals if together else goals[:1], landmarks, met)(
            base, weighs
        )
