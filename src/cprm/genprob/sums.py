"""Probabilities as sums over models, with bounds where the sum is cut short."""

import math
from collections.abc import Container, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from cprm.genprob.bounds import log_add
from cprm.genprob.clauses import Clause
from cprm.genprob.conditionals import New, places
from cprm.genprob.parts import Part, Trials, guessless, split, within
from cprm.genprob.questions import Question
from cprm.genprob.relevance import identity
from cprm.genprob.search import Search
from cprm.genprob.state import Instance, OutOfStepsError, State, Step, items
from cprm.logic.terms import Term

UNTABLED = 20_000
"""Steps after which the sum over a finite part is handed to its junction tree."""


class Estimate(NamedTuple):
    probability: float
    low: float
    high: float


class Sums(NamedTuple):
    estimates: dict[Question, Estimate]
    exact: bool
    assumed: frozenset[str] = frozenset()
    """The predicates of which some model assumes an atom."""


def weigh(state: State, questions: Sequence[Question] | None, tolerance: float) -> Sums | None:
    """The probability of each question; with None, of each atom about named objects. None if no model is met.

    A sum stops once the rest is at most `tolerance` of it, or at the limit of steps.
    """
    sure: list[Question] = [
        Question((atom,)) for atom in _named(atom for step in state.steps for atom in step.atoms)
    ]
    if questions is not None:
        sure = [each for each in questions if not each.absent and each.holds(state.facts)]
    sums = _weigh(state, questions, tolerance)
    return sums and sums._replace(estimates=sums.estimates | dict.fromkeys(sure, Estimate(1.0, 1.0, 1.0)))


def _weigh(state: State, questions: Sequence[Question] | None, tolerance: float) -> Sums | None:
    start = state.mark()
    parts = split(state, None if questions is None else [each.atoms + each.absent for each in questions])
    if parts is None:
        ignored = frozenset() if questions is None else _ignored(state, questions)
        return _Sum(state, questions, ignored, ()).run(tolerance)
    estimates = {each: Estimate(*[float(each.holds(state.facts))] * 3) for each in questions or ()}
    exact, assumed, trials = True, frozenset[str](), Trials(state, UNTABLED)
    for part in parts[0]:
        own = questions and [questions[at] for at in part.questions]
        with within(state, state.left if part is parts[0][-1] else state.left // 2):
            state.agenda = part.agenda.copy()
            # A part that no question is about only has to have some model.
            sums = _of_part(state, part, own, parts[1], math.inf if own == [] else tolerance, trials)
            stopped = state.left < 0
        if sums is None:
            state.left = -1 if stopped else state.left
            return None
        state.restore(start)
        estimates |= sums.estimates
        if own != []:
            exact, assumed = exact and sums.exact, assumed | sums.assumed
    return Sums(estimates, exact, assumed)


def _of_part(
    state: State,
    part: Part,
    questions: Sequence[Question] | None,
    needless: set[Instance],
    tolerance: float,
    trials: Trials,
) -> Sums | None:
    search = _Sum(state, questions, frozenset(), needless)
    if state.left > UNTABLED and guessless(state, part):
        sums, done = trials.run(lambda: search.run(0.0 if tolerance < math.inf else tolerance))
        if done:
            return sums
        from cprm.genprob.tabled import probabilities  # It loads the compiled engines.

        asked = [Question((atom,)) for atom in part.atoms] if questions is None else questions
        if (found := probabilities(state, part, asked)) is not None:
            pairs = zip(asked, found, strict=True)
            return Sums({each: Estimate(p, p, p) for each, p in pairs if p or questions}, True)
    return search.run(tolerance)


class _Sum:
    def __init__(
        self,
        state: State,
        questions: Sequence[Question] | None,
        ignored: frozenset[Clause],
        needless: Container[Instance],
    ) -> None:
        self._state, self._questions = state, questions
        self._search = Search(
            state, self._reached, asked=self._open, ignored=ignored, needless=needless, weighs=True
        )
        self._seen: set[Hashable] = set()
        self._assumed: set[str] = set()
        self._total = -math.inf
        self._parts = dict.fromkeys(questions or (), -math.inf)

    def run(self, tolerance: float) -> Sums | None:
        """Sums are kept as logs. `most` bounds the sum over all models, as of the last whole round."""
        most, exact = math.inf, False
        with suppress(OutOfStepsError):
            for bounds in self._search.rounds():
                most, exact = min(most, log_add(self._total, bounds.mass)), bounds.lowest == math.inf
                if self._total > -math.inf and (
                    tolerance == math.inf or math.expm1(min(most - self._total, 1)) < tolerance
                ):
                    break
        if self._total == -math.inf:
            return None
        seen = 1.0 if exact else min(1.0, math.exp(self._total - most))
        shares = {each: min(1.0, math.exp(part - self._total)) for each, part in self._parts.items()}
        return Sums(
            {
                each: Estimate(share, share * seen, share if exact else 1 - (1 - share) * seen)
                for each, share in shares.items()
            },
            exact,
            frozenset(self._assumed),
        )

    def _open(self) -> list[Term]:
        """The atoms of the questions whose answers more atoms could change."""
        unsettled = (
            each for each in self._questions or () if each.absent or not each.holds(self._state.facts)
        )
        return [atom for each in unsettled for atom in each.atoms + each.absent]

    def _reached(self, steps: Sequence[Step], finished: bool) -> None:
        state = self._state
        if not finished or (key := identity(state, steps)) in self._seen:
            return
        true: list[Question]
        if self._questions is None:
            true = [Question((atom,)) for atom in _named(atom for step in steps for atom in step.atoms)]
        else:
            true = [each for each in self._questions if each.holds(state.facts)]
        # Only now, since the steps can run out in a question.
        self._seen.add(key)
        self._assumed.update(step.atoms[0].functor for step in steps if step.guess and not step.instance)
        self._total = log_add(self._total, -state.agenda.cost)
        for each in true:
            self._parts[each] = log_add(self._parts.get(each, -math.inf), -state.agenda.cost)


def _named(atoms: Iterable[Term]) -> list[Term]:
    return [
        atom for atom in dict.fromkeys(atoms) if not any(isinstance(value, New) for _, value in places(atom))
    ]


def _ignored(state: State, questions: Sequence[Question]) -> frozenset[Clause]:
    """The clauses that lead to no question and no constraint. Their outcomes add up to 1."""
    program = state.program
    binding = [
        each
        for each in program.clauses
        if program.constrains(each) or any(a.functor in program.reach(each) for a in each.absent)
    ]
    atoms = [
        *(atom for each in questions for atom in each.atoms + each.absent),
        *(atom for demand in items(state.agenda.goals) for each in demand.options for atom in each),
        *state.denied,
        *(atom for each in binding for atom in (*each.premises, *each.absent)),
        *(
            atom
            for each in binding
            for outcome in each.outcomes
            for atom in (*outcome.atoms, *outcome.denied)
        ),
    ]
    names = {atom.functor for atom in atoms}
    return frozenset(
        each for each in set(program.clauses).difference(binding) if names.isdisjoint(program.reach(each))
    )
