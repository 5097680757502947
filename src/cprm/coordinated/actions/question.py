"""One question to a theory: its evidence and actions as a factor graph for the junction tree."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import not_

import numpy as np

from cprm.coordinated.actions.domain import Domain
from cprm.coordinated.actions.formulas import Formula, bits, union
from cprm.coordinated.actions.histories import Histories, Situation, obstacles
from cprm.coordinated.actions.laws import Proposition, cited
from cprm.coordinated.actions.results import BestCourse, Course, Entailment, Fluents, Projection
from cprm.coordinated.actions.views import View, mapped
from cprm.errors import located
from cprm.inference.conflict import conflict
from cprm.inference.graph import Integers
from cprm.inference.junction import JunctionTree
from cprm.inference.refusals import ImpossibleError

Facts = Sequence[tuple[Proposition, Formula]]
_LOG_TINY = -600


class Question:
    """Raises `ImpossibleError` if the value propositions of the theory and those `given` cannot hold."""

    def __init__(self, domain: Domain, given: Facts = (), *, explicit: bool = False) -> None:
        self._domain, self._histories = domain, Histories(domain, explicit=explicit)
        facts = []
        for law, formula in (*domain.propositions, *given):
            with located(law.where):
                facts.append((law, self._histories.fact(formula, law.actions)))
        self._evidence = _all(facts)
        self._log_known = self._log(self._evidence)
        if self._log_known == -math.inf:
            raise self._contradiction(facts, [law for law, _ in given])
        self._log_theory = self._log(_all(facts[: len(domain.propositions)])) if given else self._log_known

    def project(self, actions: Sequence[str]) -> Projection:
        path = self._histories.path(actions)
        passed = [each.passed for each in obstacles(path)]
        try:
            marginals = self._tree([*self._evidence, *passed]).marginals()
        except ImpossibleError:
            raise self._impossible(path) from None
        log = marginals.log_evidence if passed else self._log_known
        fluents = Fluents(self._domain, path, marginals, min(log - self._log_theory, 0.0))
        return Projection(fluents, actions, self._share(log))

    def most_probable(self, actions: Sequence[str]) -> BestCourse:
        """The question has to be `explicit`. What shows in no state along these actions is summed out."""
        path = self._histories.path(actions)
        shown = self._histories.graph.determined(
            each.variable for situation in path for each in situation.states
        )
        try:
            best = self._tree(
                [*self._evidence, *(each.passed for each in obstacles(path))], shown
            ).most_probable()
        except ImpossibleError:
            raise self._impossible(path) from None
        return BestCourse(
            self._course(actions, path, best.states), min(best.log_probability - self._log_theory, 0.0)
        )

    def entails(self, claim: Proposition, formula: Formula) -> Entailment:
        path, true = self._histories.path(claim.actions), self._histories.fact(formula, claim.actions)
        if (run := self._counterexample(true)) is None:
            return Entailment(str(claim), 1.0)
        steps, reason = len(claim.actions), f"`{claim.formula}` is false in the last state"
        for obstacle in obstacles(path):
            if not obstacle.passed.values[run[obstacle.passed.variable]]:
                steps, (reason, _) = obstacle.step - 1, self._histories.explain(obstacle, run)
                break
        course = self._course(claim.actions[:steps], path[: steps + 1], run)
        return Entailment(str(claim), self._share(self._log([*self._evidence, *true])), course, reason)

    def _counterexample(self, tests: Sequence[View]) -> Integers | None:
        """A run that fits the evidence, and fails one of the tests.

        Their conjunction ties all steps together, which can make the tree much wider. So the marginals
        pick one test instead, wherever they can be trusted not to have rounded a faint run down to zero.
        """
        doubtful = [each for each in dict.fromkeys(tests) if not all(each.values)]
        if len(doubtful) > 1:
            marginals = self._tree(self._evidence).marginals()
            failing = [each for each in doubtful if marginals[each.variable] @ np.logical_not(each.values)]
            if failing or self._histories.graph.faintest() > _LOG_TINY:
                doubtful = failing[:1]
        try:
            return self._run([*self._evidence, mapped(not_, self._histories.every(doubtful))])
        except ImpossibleError:
            return None

    def _share(self, log: float) -> float:
        return math.exp(min(log - self._log_known, 0.0))

    def _tree(self, tests: Iterable[View], maximised: Sequence[int] | None = None) -> JunctionTree:
        return JunctionTree(self._histories.graph.given(tests), maximised=maximised)

    def _run(self, tests: Sequence[View]) -> Integers:
        if not all(any(each.values) for each in tests):
            raise ImpossibleError
        return self._tree(tests).most_probable().states

    def _log(self, tests: Sequence[View]) -> float:
        if all(all(each.values) for each in tests):
            return 0.0
        return self._tree(tests).log_evidence() if all(any(each.values) for each in tests) else -math.inf

    def _course(self, actions: Sequence[str], path: Sequence[Situation], run: Integers) -> Course:
        chosen, atom = run.tolist(), self._domain.vocabulary.atom
        states = (union(values[chosen[variable]] for variable, values in each.states) for each in path)
        return Course(actions, [dict(map(atom, bits(state))) for state in states])

    def _contradiction(
        self, facts: list[tuple[Proposition, list[View]]], given: list[Proposition]
    ) -> ImpossibleError:
        blamed = conflict(facts, lambda some: self._log(_all(some)) == -math.inf)
        last = blamed[-1][0]
        head = (
            "the evidence is impossible"
            if any(last is each for each in given)
            else "the theory is inconsistent"
        )
        cause = f"{head}: no course of events satisfies {cited(law for law, _ in blamed)}"
        if stop := self._stop(self._histories.path(last.actions), _all(blamed[:-1])):
            cause += f", since {stop.cause}"
        error = ImpossibleError(cause, "Correct or remove one, or allow for it in the laws.")
        error.where = last.where
        return error

    def _impossible(self, path: Sequence[Situation]) -> ImpossibleError:
        error = self._stop(path, self._evidence)
        assert error
        return error

    def _stop(self, path: Sequence[Situation], known: list[View]) -> ImpossibleError | None:
        """The error for the first obstacle that no course of events gets past."""
        met = obstacles(path)
        passed = [each.passed for each in met]
        at = bisect_left(
            range(len(met)), True, key=lambda at: self._log([*known, *passed[: at + 1]]) == -math.inf
        )
        if at == len(met):
            return None
        cause, where = self._histories.explain(met[at], self._run([*known, *passed[:at]]))
        error = ImpossibleError(cause, "Change the actions before it, or the laws.")
        error.where = where
        return error


def _all(facts: Iterable[tuple[Proposition, list[View]]]) -> list[View]:
    return [test for _, tests in facts for test in tests]
