"""GenProb theories."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from numbers import Real
from types import MappingProxyType

from cprm import limits
from cprm.errors import Error, unknown, whole
from cprm.genprob import notation
from cprm.genprob.checks import check, check_arity
from cprm.genprob.conditionals import SAME, Conditional, Effect, Literal, variables_of
from cprm.genprob.program import Program
from cprm.genprob.questions import Question
from cprm.genprob.results import Models, Probabilities, Summary
from cprm.genprob.solver import Solver
from cprm.genprob.sums import Sums
from cprm.limits import genprob
from cprm.logic.terms import Term

Texts = str | Iterable[str]


class Theory:
    def __init__(
        self, conditionals: Iterable[Conditional], closed: Iterable[str] = (), bare: Iterable[str] = ()
    ) -> None:
        """No atom of a `closed` predicate is assumed. `bare` predicates are spelled with no brackets."""
        self.conditionals, self.closed, self.bare = tuple(conditionals), frozenset(closed), frozenset(bare)
        self.arities: dict[str, int] = {}
        check(self.conditionals, self.arities)
        self.facts = tuple(filter(_is_fact, self.conditionals))
        self.rules = tuple(each for each in self.conditionals if not _is_fact(each))
        self._concluded = _concluded(self.rules)
        self._programs: dict[frozenset[str], Program] = {}

    @classmethod
    def parse(cls, text: str, file: str | None = None) -> "Theory":
        conditionals, closed, bare = notation.statements(text, file or "the theory")
        theory = cls(conditionals, closed, bare)
        for name in closed.keys() - theory.arities.keys():
            raise unknown("predicate", name, theory.arities, closed[name])
        return theory

    def given(self, statements: Texts) -> "Theory":
        """The theory with more facts, or any other statements."""
        parsed = [notation.statements(text) for text in _texts(statements)]
        more = [rule for each in parsed for rule in each.conditionals]
        closed = [name for each in parsed for name in each.closed]
        # A predicate that only a further fact has is a slip: it could change nothing.
        known = self.arities.keys() | {
            a.functor for rule in more if not _is_fact(rule) for a, _ in rule.literals()
        }
        for name in (*closed, *(atom.functor for rule in more for atom, _ in rule.literals())):
            if name not in known:
                raise unknown("predicate", name, known)
        return self.extended(
            more, closed, {name for each in parsed for name in each.bare} - self.arities.keys()
        )

    def extended(
        self, conditionals: Iterable[Conditional], closed: Iterable[str] = (), bare: Iterable[str] = ()
    ) -> "Theory":
        """As `given`. If they are all facts, the two theories share their clauses."""
        more, other = tuple(conditionals), copy(self)
        other.conditionals, other.closed, other.bare = (
            self.conditionals + more,
            self.closed.union(closed),
            self.bare.union(bare),
        )
        if not all(map(_is_fact, more)):
            return Theory(other.conditionals, other.closed, other.bare)
        other.facts, other.arities = self.facts + more, dict(self.arities)
        check(more, other.arities)
        return other

    def solve(self, k: int = 1, *, given: Texts = (), limit: int | None = None) -> Models:
        """The `k` most probable models, or as many as there are, within a `limit` of steps."""
        limits.check("models", k := whole("k", k), genprob.MODELS, "Ask for fewer.")
        solver = self.given(given).solver(limit)
        return solver.models(solver.best(k), k)

    def query(
        self,
        questions: Texts | None = None,
        *,
        given: Texts = (),
        limit: int | None = None,
        tolerance: float = 1e-12,
    ) -> Probabilities:
        """The probability of each conjunction, whose variables mean some object. By default, of each atom.

        A sum is cut short after `limit` steps, or once the rest is known to be below `tolerance` of it.
        """
        if not (isinstance(tolerance, Real) and 0 <= tolerance < 1):
            raise Error(f"the tolerance cannot be {tolerance!r}", "Give a number from 0 up to 1.")
        theory = self.given(given)
        if questions is None:
            solver = theory.solver(limit)
            parts = [solver.sums(None, tolerance)]
            found = dict(sorted((solver.spell(each.atoms[0]), it) for each, it in parts[0].estimates.items()))
        else:
            asked = {text: theory._question(text) for text in _texts(questions)}
            parts = list(theory._sums(asked.values(), limit, tolerance))
            estimates = {each: estimate for part in parts for each, estimate in part.estimates.items()}
            found = {text: estimates[each] for text, each in asked.items()}
        return Probabilities(
            {text: each.probability for text, each in found.items()},
            MappingProxyType({text: (each.low, each.high) for text, each in found.items()}),
            all(part.exact for part in parts),
            tuple(sorted({name for part in parts for name in part.assumed})),
        )

    def program(self) -> Program:
        """The clauses. A predicate is also closed if facts state it and nothing concludes it."""
        stated = _concluded(each for each in self.facts if not each.posited)
        stated -= self._concluded | _concluded(each for each in self.facts if each.posited)
        if (closed := self.closed | stated) not in self._programs:
            self._programs[closed] = Program(self.rules, closed)
        return self._programs[closed]

    def solver(self, limit: int | None = None, named: Iterable[Term] = ()) -> Solver:
        if limit is None:
            limit = genprob.STEPS + genprob.STEPS_PER_STATEMENT * len(self.conditionals)
        return Solver(self.program(), self.facts, self.bare, whole("the limit", limit), named)

    def summary(self) -> Summary:
        program, causal = self.program(), sum(each.causal for each in self.rules)
        causes = (atom for each in program.clauses if each.source.causal for atom in each.stated)
        wanted = [atom for each in program.clauses for atom in program.wants(each)]
        wanted += (atom for each in self.facts if each.posited for atom, _ in each.literals())
        assumable = sorted({atom.functor for atom in (*causes, *wanted) if program.assumable(atom)})
        return Summary(
            len(self.facts), causal, len(self.rules) - causal, tuple(sorted(program.closed)), tuple(assumable)
        )

    def __repr__(self) -> str:
        return f"<Theory: {len(self.facts):,} facts, {len(self.rules):,} conditionals>"

    def _question(self, text: str) -> Question:
        literals = notation.conjunction(text)
        for atom, _ in literals:
            if atom.functor not in self.arities and atom.functor != SAME:
                raise unknown("predicate", atom.functor, self.arities)
            check_arity(atom, self.arities, None)
        return Question.of(literals)

    def _sums(self, questions: Iterable[Question], limit: int | None, tolerance: float) -> Iterator[Sums]:
        """Objects that only a question names, and sorts that only it links, exist for that question alone."""
        program = self.program()
        stated = (atom for each in self.facts for atom, _ in each.literals())
        known = {*program.named, *(member for atom in stated for member in program.sorts.members(atom))}
        alike: dict[tuple[object, Question | None], list[Question]] = defaultdict(list)
        for question in dict.fromkeys(questions):
            atoms = question.atoms + question.absent
            new = frozenset(each for atom in atoms for each in program.sorts.members(atom)) - known
            alike[new, question if program.sorts.links(atoms) else None].append(question)
        for (_, links), asked in alike.items():
            atoms = tuple(atom for each in asked for atom in each.atoms + each.absent)
            # A conditional that concludes nothing links the sorts, and has no clause.
            linking = [Conditional(tuple(map(Literal, atoms)), (Effect(1.0, ()),))] if links else []
            yield self.extended(linking).solver(limit, atoms).sums(asked, tolerance)


def _is_fact(rule: Conditional) -> bool:
    """Whether it states atoms about named objects, or that there are objects of which some are true."""
    if rule.causal or rule.antecedent or not rule.effects:
        return False
    literals = rule.effects[0].literals
    plain = all(atom.functor != SAME and (true or not rule.posited) for atom, true in literals)
    return plain and set(variables_of(atom for atom, _ in literals)) == set(rule.posited)


def _concluded(rules: Iterable[Conditional]) -> set[str]:
    return {atom.functor for rule in rules for each in rule.effects for atom, true in each.literals if true}


def _texts(texts: Texts) -> list[str]:
    listed = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    if isinstance(texts, dict) or not all(isinstance(each, str) for each in listed):
        raise Error(
            "statements and questions are given as text", 'Write them like ["Blip(b1)", "NOT Far(p1)"].'
        )
    return listed
