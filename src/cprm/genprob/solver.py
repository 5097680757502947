"""A theory with its facts taken in, ready to be asked, and what it finds put into words."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from cprm.errors import Error
from cprm.genprob.best import Found, Solution, best
from cprm.genprob.conditionals import Conditional, New, spelled
from cprm.genprob.program import Program
from cprm.genprob.questions import Question
from cprm.genprob.results import Model, Models, Reason
from cprm.genprob.search import TIE
from cprm.genprob.state import Demand, OutOfStepsError, State, Step
from cprm.genprob.sums import Sums, weigh
from cprm.logic.terms import Term

_AT_LIMIT = (
    "the search reached its limit before it found a model. Raise the limit, or give new objects a cost."
)


class _Names:
    """Numbers new objects in the order in which they are met."""

    def __init__(self) -> None:
        self.given: dict[New, str] = {}
        self._counts: Counter[str] = Counter()

    def __call__(self, new: New) -> str:
        if new not in self.given:
            self._counts[stem := new.name.rstrip("0123456789")] += 1
            self.given[new] = f"_{stem}{self._counts[stem]}"
        return self.given[new]


class Solver:
    def __init__(
        self,
        program: Program,
        facts: Sequence[Conditional],
        bare: frozenset[str],
        steps: int,
        named: Iterable[Term] = (),
    ) -> None:
        """The objects in the atoms `named` are known too. `bare` predicates are spelled with no brackets."""
        self.state, self._bare = State(program, steps), bare
        self.state.name(member for atom in named for member in program.sorts.members(atom))
        try:
            self._consistent = all(map(self._take, facts)) and self.state.begin()
        except OutOfStepsError:
            self._consistent = False
            self.state.left = -1

    def best(self, k: int, more: Iterable[Term] = ()) -> Found:
        """The best solutions if these atoms are stated too. They hold all their steps."""
        state, start = self.state, self.state.mark()
        try:
            if not self._consistent:
                return Found([], 0.0 if state.left < 0 else math.inf)
            state.conflict = None
            if not (all(map(state.state, more)) and state.propagate()):
                return Found([], math.inf)
            found = best(state, k)
            return found._replace(
                solutions=[each._replace(steps=(*state.steps, *each.steps)) for each in found.solutions]
            )
        except OutOfStepsError:
            return Found([], 0.0)
        finally:
            state.restore(start)

    def models(self, found: Found, k: int) -> Models:
        solutions, floor = found
        models = tuple(self.model(each, each.cost <= floor + TIE) for each in solutions)
        exact = all(each.optimal for each in models) and (len(models) == k or floor == math.inf)
        return Models(models, exact, None if models else self.failure() if exact else _AT_LIMIT)

    def sums(self, questions: Sequence[Question] | None, tolerance: float) -> Sums:
        try:
            sums = weigh(self.state, questions, tolerance) if self._consistent else None
        except OutOfStepsError:
            sums, self.state.left = None, -1
        if sums is None:
            cause, _, remedy = (_AT_LIMIT if self.state.left < 0 else self.failure()).rpartition(". ")
            raise Error(cause, remedy)
        return sums

    def model(self, solution: Solution, optimal: bool) -> Model:
        name = _Names()
        reasons, true = [], dict[Term, str]()
        for step in solution.steps:
            causal = step.instance is not None and step.instance.clause.source.causal
            if new := [atom for atom in step.atoms if atom not in true]:
                true |= {atom: self.spell(atom, name) for atom in new}
            if new or causal:
                causes = tuple(true.get(atom) or self.spell(atom, name) for atom in step.premises)
                effects = tuple(true[atom] for atom in (step.atoms if causal else new))
                reasons.append(self._reason(step, causes, effects, name))
        return Model(
            frozenset(true.values()),
            0.0 - solution.cost,
            optimal and not solution.unfinished,
            tuple(name.given.values()),
            tuple(reasons),
            solution.endless,
        )

    def spell(self, atom: Term, new: Callable[[New], str] = repr) -> str:
        return atom.functor if atom.functor in self._bare else spelled(atom, new)

    def failure(self) -> str:
        """Why there is no model, by one of the conflicts that the search met."""
        if self.state.conflict is None:
            return "the theory has no model. Check its negations."
        kind, atoms, source = self.state.conflict
        name = _Names()
        listed = " & ".join(self.spell(atom, name) for atom in atoms[:6]) + " & ..." * (len(atoms) > 6)
        place = f" ({source.where})" if source and source.where else ""
        if kind == "unexplained":
            return (
                f"the theory has no finite model: {listed}{place} cannot be brought about with the rest. "
                "An effect needs a cause: give it a prior, or posit the variables of its cause."
            )
        rule = source.spelled(self.spell) if source else "a negation"
        return f"the theory has no model: {listed or 'it'} goes against {rule}{place}. Change one of them."

    def _take(self, fact: Conditional) -> bool:
        literals = fact.effects[0].literals
        if fact.posited:
            self.state.name(
                member for atom, _ in literals for member in self.state.program.sorts.members(atom)
            )
            self.state.demand(Demand((tuple(atom for atom, _ in literals),), None, fact))
        return bool(fact.posited) or all(self.state.state(atom, true, fact) for atom, true in literals)

    def _reason(self, step: Step, causes: tuple[str, ...], effects: tuple[str, ...], name: _Names) -> Reason:
        if step.instance is None:
            return Reason("assumed" if step.guess else "stated", (), effects)
        clause = step.instance.clause
        causes += tuple(f"NOT {self.spell(atom, name)}" for atom in step.instance.ground(clause.absent))
        line = clause.source.where.line if clause.source.where else None
        if not clause.source.causal:
            return Reason("implied", causes, effects, None, line)
        if not (effects or causes):
            effects = tuple(
                f"NOT {self.spell(atom, name)}"
                for each in clause.outcomes
                for atom in step.instance.ground(each.atoms[:1])
            )
        return Reason("caused", causes, effects, math.exp(-clause.outcomes[step.outcome].cost), line)
