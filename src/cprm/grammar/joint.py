"""Joint parsing: the parse and the model of a theory that are most probable together.

More atoms can only add to a theory's cost, so the cost of a few atoms bounds that of every parse that has
them. The search watches only the atoms that have led to some cost, takes the best parse for each set of
those from the chart, and watches more when a parse turns out dearer than its bound. Atoms whose presence
could help, by meeting a demand or a negation, are watched from the start.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cprm.errors import Error
from cprm.genprob.best import Solution
from cprm.genprob.checks import check_arity
from cprm.genprob.clauses import Clause
from cprm.genprob.conditionals import fact, places
from cprm.genprob.search import TIE
from cprm.genprob.state import OutOfStepsError
from cprm.genprob.theory import Theory
from cprm.grammar.chart import Chart, Edge
from cprm.grammar.meanings import OF_PARSES, OF_WORDS, Labels, Watched, atoms_of, meanings
from cprm.grammar.results import JointParse, Parses
from cprm.grammar.translation import word_name
from cprm.grammar.trees import Tree
from cprm.logic.facts import Facts
from cprm.logic.terms import Term, Var, substitute

_AT_LIMIT = "no parse that the theory allows was found within the limit. Raise it."


class _Knowledge(NamedTuple):
    theory: Theory
    relaxed: Theory | None
    """Without the statements that a parse can help with, if there are any."""
    helping: list[tuple[Clause, Term]]
    """The patterns by which it can, each in its clause."""
    forms: frozenset[str]
    """The constants of the theory."""
    plain: Callable[[Term], Term]
    """Gives the atom that stands for all that cost the same."""


class _Reading(NamedTuple):
    log_probability: float
    syntax: float
    solution: Solution


class JointSearch:
    def __init__(self, chart: Chart, words: Sequence[str], theory: Theory, k: int, limit: int) -> None:
        if not isinstance(theory, Theory):
            raise Error(f"a {type(theory).__name__} is not a GenProb theory", "Load a .genprob file.")
        self._chart, self._words, self._k = chart, words, k
        knowledge = _prepared(theory)
        names = [word_name(at) for at in range(len(words))]
        forms = [
            word if word in knowledge.forms or word.lower() not in knowledge.forms else word.lower()
            for word in words
        ]
        atoms = [Term("Word", pair) for pair in zip(names, forms, strict=True)]
        atoms += [Term("Next", pair) for pair in pairwise(names)]
        self._used = knowledge.theory.arities.keys() & OF_PARSES.keys()
        stated = [fact(*(atom for atom in atoms if atom.functor in theory.arities))]
        named = [
            Term(each, (name, name, Var("x"), Var("x")))
            for each in self._used & {"Depends"}
            for name in names
        ]
        named += [Term("Tag", (name, Var("x"))) for name in names if "Tag" in self._used]
        self._solver = knowledge.theory.extended(stated).solver(limit, named)
        self._monotone = knowledge.relaxed is None and not self._solver.state.program.guards
        self._cores: list[tuple[float, frozenset[Term]]] = []
        """Dearest first: the least cost for any parse that has some atoms."""
        self._watched = Watched(_sensitive(knowledge.helping, Facts(atoms)), knowledge.plain)
        self._bounds: dict[frozenset[Term], float] = {}
        if knowledge.relaxed:
            relaxed = knowledge.relaxed.extended(stated).solver(limit, named).best(1)
            self._least = min([relaxed.floor, *(each.cost for each in relaxed.solutions)])
        else:
            self._least = self._bound(frozenset())
        self._readings: dict[Tree, _Reading | None] = {}
        self._beaten = -math.inf
        self._proved = True
        self._refusal = self._solver.failure() if self._least == math.inf and not knowledge.relaxed else ""

    def parses(self, unknown: tuple[str, ...]) -> Parses:
        finished = False
        with suppress(OutOfStepsError):
            self._search()
            finished = self._proved
        found = [(tree, each) for tree, each in self._readings.items() if each]
        found.sort(key=lambda each: -each[1].log_probability)
        parses = tuple(
            JointParse(
                tree,
                score,
                syntax,
                self._solver.model(solution, self._proved),
                unknown=unknown,
                optimal=finished,
            )
            for tree, (score, syntax, solution) in found[: self._k]
        )
        refusal = (
            f"the theory allows no parse. For the most probable one, {self._refusal}"
            if finished
            else _AT_LIMIT
        )
        return Parses(tuple(self._words), parses, None if parses else refusal, complete=finished)

    def _search(self) -> None:
        chart = self._chart
        self._read(*next(chart.derivations()), self._least)
        learning = True
        while learning:
            learning = False
            for meaning in meanings(chart, self._watched, self._k, self._floor, self._monotone):
                score = chart.log_probability - meaning.regret
                bound = self._bound(meaning.atoms)
                if score - bound > self._beaten and (learning := self._read(score, meaning.edges(), bound)):
                    break

    def _floor(self, atoms: frozenset[Term]) -> float:
        self._solver.state.spend()
        least = next((cost for cost, core in self._cores if core <= atoms), 0.0) if atoms else 0.0
        return math.inf if (least := max(least, self._least)) == math.inf else self._beaten + least

    def _bound(self, atoms: frozenset[Term]) -> float:
        """The least cost of the theory for a parse with just these of the watched atoms."""
        if atoms not in self._bounds:
            solutions, floor, _ = self._solve(sorted(atoms))
            self._bounds[atoms] = min([floor, *(each.cost for each in solutions)])
        return self._bounds[atoms]

    def _solve(self, atoms: list[Term]) -> tuple[list[Solution], float, frozenset[Term]]:
        """The best model if there is one, the floor of the search, and the atoms that led to its cost."""
        blamed = self._solver.state.blamed = set()
        solutions, floor = self._solver.best(1, atoms)
        core = frozenset(map(self._watched.plain, blamed.intersection(atoms)))
        if core and self._monotone:
            self._cores.append((min([floor, *(each.cost for each in solutions)]), core))
            self._cores.sort(key=lambda each: -each[0])
        return solutions, floor, core

    def _read(self, score: float, edges: list[Edge], bound: float) -> bool:
        """Solve the theory for one parse. True if that has shown more atoms to matter."""
        tree = self._chart.tree(edges, self._words)
        atoms = [atom for atom in atoms_of(self._chart, edges) if atom.functor in self._used]
        plain = frozenset(map(self._watched.plain, atoms))
        if tree in self._readings:
            reading = self._readings[tree]
            cost, blamed = reading.solution.cost if reading else math.inf, plain
        else:
            solutions, floor, blamed = self._solve(atoms)
            cost = solutions[0].cost if solutions else math.inf
            self._proved &= cost <= floor + TIE and not (solutions and solutions[0].unfinished)
            self._refusal = self._refusal or ("" if solutions else self._solver.failure())
            self._readings[tree] = _Reading(score - cost, score, solutions[0]) if solutions else None
            scores = sorted(each.log_probability for each in self._readings.values() if each)
            self._beaten = scores[-self._k] + TIE if len(scores) >= self._k else -math.inf
        if cost <= bound + TIE or not (new := [atom for atom in blamed if atom not in self._watched]):
            return cost > bound + TIE and any(atom not in self._watched for atom in plain)
        self._watched.add(new)
        return True


@lru_cache(maxsize=8)
def _prepared(theory: Theory) -> _Knowledge:
    given = OF_WORDS | OF_PARSES
    for rule in theory.conditionals:
        for atom, _ in rule.literals():
            check_arity(atom, dict(given), rule.where)
        for name in {
            atom.functor for each in rule.effects for atom, true in each.literals if true
        } & given.keys():
            remedy = f"To require it, write ... & NOT {name}(...) => FALSE."
            raise Error(f"{name} comes from the sentence, so a theory cannot conclude it", remedy, rule.where)
    if not theory.arities.keys() & given.keys():
        raise Error("the theory says nothing of the sentence", f"Use some of {', '.join(given)} in it.")
    theory = theory.extended((), closed=given)
    program = theory.program()
    parsed = program.following(OF_PARSES)

    def helps(atom: Term) -> bool:
        return not OF_PARSES.keys().isdisjoint(program.behind([atom.functor]))

    helped = {
        each.source
        for each in program.clauses
        if any(map(helps, program.wants(each))) or any(atom.functor in parsed for atom in each.absent)
    }
    goals = [atom for each in program.clauses for atom in program.wants(each)]
    for each in theory.facts:
        stated = [atom for atom, true in each.literals() if true and (each.posited or program.causable(atom))]
        goals += stated
        helped |= {each} if any(map(helps, stated)) else set()
    helping = set(program.causes(frozenset(atom.functor for atom in goals)))
    negated = {atom.functor for each in program.clauses for atom in each.absent}
    helping |= {each for each in program.clauses if not negated.isdisjoint(program.reach(each))}
    kept = (each for each in theory.conditionals if each not in helped)
    return _Knowledge(
        theory,
        Theory(kept, program.closed) if helped else None,
        [
            (each, atom)
            for each in program.clauses
            for atom in (*(each.premises if each in helping else ()), *each.absent, *program.wants(each))
            if atom.functor in OF_PARSES
        ],
        frozenset(
            value for rule in theory.conditionals for atom, _ in rule.literals() for _, value in places(atom)
        ),
        # Where variables range over sorts, each label is an object that can cost something.
        (lambda atom: atom) if program.guards else Labels(theory.conditionals),
    )


def _sensitive(helping: list[tuple[Clause, Term]], sentence: Facts) -> Iterator[Term]:
    """The patterns, with what the words of the sentence fix of them."""
    for clause, pattern in helping:
        found = sentence.join([atom for atom in clause.premises if atom.functor in OF_WORDS])
        yield from {substitute(pattern, each) for each in found}
