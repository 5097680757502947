"""A finite part of a theory as a factor graph, for the junction tree to answer where the search is slow.

Each instance gets a variable for its outcome, and each atom is true just if some outcome makes it so. Atoms
on a cycle are eliminated one by one, as unknowns are, so that they cannot support one another out of nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cprm.genprob.parts import Part
from cprm.genprob.questions import Question
from cprm.genprob.state import Instance, OutOfStepsError, State, items
from cprm.inference.graph import FactorGraph, Floats
from cprm.inference.junction import JunctionTree
from cprm.inference.refusals import ImpossibleError, TooLargeError
from cprm.limits import genprob as limits
from cprm.logic.terms import Bindings, Term, substitute

_Test = tuple[int, tuple[bool, ...]] | bool
"""A variable and the states in which the test passes, or a constant."""
_Support = tuple[_Test, tuple[Term, ...]]
"""That an instance has an outcome, and its premises."""


def best_choices(state: State, part: Part, k: int) -> list[dict[Instance, int]] | None:
    """The outcomes of the instances in each of the best models. None if the tables would be too large."""
    with suppress(TooLargeError):
        graph = _Graph(state, part)
        try:
            found = graph.tree().k_best(k)
        except ImpossibleError:
            return []
        outcomes = ({each: int(one.states[at]) - 1 for each, at in graph.choices.items()} for one in found)
        return [{instance: number for instance, number in each.items() if number >= 0} for each in outcomes]
    return None


def probabilities(state: State, part: Part, questions: Sequence[Question]) -> list[float] | None:
    """None if the tables would be too large, or there is no model."""
    with suppress(TooLargeError, ImpossibleError, OutOfStepsError):
        graph = _Graph(state, part)
        tests = [graph.question(each) for each in questions]
        marginals = graph.tree().marginals()
        return [float(each if isinstance(each, bool) else marginals[each[0]] @ each[1]) for each in tests]
    return None


class _Graph:
    def __init__(self, state: State, part: Part) -> None:
        self._state, self._part = state, part
        self._sizes: list[int] = [1]
        self._factors: list[tuple[list[int], Floats]] = []
        self._atoms: dict[Term, _Test] = {}
        self.choices: dict[Instance, int] = {}
        """Each one's variable: 0 if its premises fail, else its outcome from 1 on."""
        self._supports: dict[Term, list[_Support]] = defaultdict(list)
        for instance in part.instances:
            self._add(instance)
        for demand in items(part.agenda.goals):
            self._forbid(_not(self._any(self._all(map(self._atom, each)) for each in demand.options)))
        for cycle in self._cycles():
            self._found(cycle)

    def tree(self) -> JunctionTree:
        scopes, tables = [scope for scope, _ in self._factors], [table for _, table in self._factors]
        return JunctionTree(FactorGraph.of(self._sizes, scopes, tables), memory=limits.TABLE_BYTES)

    def question(self, question: Question) -> _Test:
        possible = self._part.possible

        def tests(found: Bindings) -> Iterator[_Test]:
            yield from (self._supported(substitute(atom, found)) for atom in question.atoms)
            for atom in question.absent:
                yield from (
                    _not(self._supported(substitute(atom, each))) for each in possible.join([atom], found)
                )

        return self._any(self._all(tests(found)) for found in question.instances(possible))

    def _add(self, instance: Instance) -> None:
        clause, program = instance.clause, self._state.program
        premises, absent = instance.ground(clause.stated), instance.ground(clause.absent)
        active = self._all([*map(self._atom, premises), *(_not(self._atom(atom)) for atom in absent)])
        if clause.demands or not clause.outcomes:
            met = self._any(
                self._all(map(self._atom, instance.ground(each.atoms))) for each in clause.outcomes
            )
            self._forbid(self._all([active, _not(met)]))
            return
        states = range(len(clause.outcomes) + 1)
        choice = self.choices[instance] = self._variable(len(states))
        self._factors.append(([choice], np.exp([0.0, *(-each.cost for each in clause.outcomes)])))
        self._equal((choice, tuple(each > 0 for each in states)), active)
        for number, outcome in enumerate(clause.outcomes, 1):
            chosen = (choice, tuple(each == number for each in states))
            for atom in instance.ground(outcome.denied):
                self._forbid(self._all([chosen, self._atom(atom)]))
            for atom in instance.ground(outcome.atoms):
                if not clause.source.causal and program.caused(atom):
                    self._forbid(self._all([chosen, _not(self._atom(atom))]))
                elif self._atom(atom) is not True:
                    self._supports[atom].append((chosen, premises))

    def _atom(self, atom: Term) -> _Test:
        if atom in self._state.facts:
            return True
        if atom not in self._atoms:
            self._atoms[atom] = (self._variable(2), (False, True))
            if atom in self._state.denied:
                self._forbid(self._atoms[atom])
        return self._atoms[atom]

    def _supported(self, atom: Term) -> _Test:
        return atom in self._state.facts or self._atoms.get(atom, False)

    def _cycles(self) -> Iterable[list[Term]]:
        """The atoms, in groups that all depend on one another."""
        numbers = {atom: at for at, atom in enumerate(self._atoms)}
        pairs = [
            (numbers[atom], numbers[each])
            for atom, supports in self._supports.items()
            for _, premises in supports
            for each in premises
            if each in numbers
        ]
        ends = np.array(pairs, int).reshape(-1, 2).T
        links = coo_array((np.ones(len(pairs)), (ends[0], ends[1])), (len(numbers),) * 2)
        groups = defaultdict(list)
        for atom, group in zip(numbers, connected_components(links, connection="strong")[1], strict=True):
            groups[group].append(atom)
        return groups.values()

    def _found(self, cycle: list[Term]) -> None:
        """Tie each atom to the least solution of the cycle's equations.

        An equation says which sets of the cycle's atoms would make one true, and under what test. A set that
        holds the atom itself is of no use to it. Without those, its equation can replace it in the others.
        """
        numbers = {atom: at for at, atom in enumerate(cycle)}
        equations: list[dict[frozenset[int], _Test]] = [{} for _ in cycle]
        users: list[set[int]] = [set() for _ in cycle]

        def support(atom: int, needs: frozenset[int], *tests: _Test) -> None:
            if atom not in needs:
                equations[atom][needs] = self._any([equations[atom].get(needs, False), self._all(tests)])
                for each in needs:
                    users[each].add(atom)

        for at, atom in enumerate(cycle):
            for chosen, premises in self._supports[atom]:
                support(at, frozenset(numbers[each] for each in premises if each in numbers), chosen)
        left = dict.fromkeys(range(len(cycle)))
        while left:
            del left[at := min(left, key=lambda each: len(equations[each]) * len(users[each]))]
            for each in frozenset().union(*equations[at]):
                users[each].remove(at)
            for user in sorted(users[at]):
                for needs in [each for each in equations[user] if at in each]:
                    test = equations[user].pop(needs)
                    for more, other in equations[at].items():
                        support(user, needs - {at} | more, test, other)
            ways = (
                [test, *(self._atoms[cycle[each]] for each in needs)] for needs, test in equations[at].items()
            )
            self._equal(self._atoms[cycle[at]], self._any(map(self._all, ways)))

    def _all(self, tests: Iterable[_Test]) -> _Test:
        both: _Test = True
        for test in tests:
            if test is False:
                return False
            if isinstance(both, bool):
                both = test
            elif not isinstance(test, bool) and test[0] == both[0]:
                both = (test[0], tuple(map(min, test[1], both[1])))
            elif not isinstance(test, bool):
                self._factors.append(
                    ([both[0], test[0], (gate := self._variable(2))], _gate(both[1], test[1]))
                )
                both = (gate, (False, True))
        return both

    def _any(self, tests: Iterable[_Test]) -> _Test:
        return _not(self._all(map(_not, tests)))

    def _equal(self, one: _Test, other: _Test) -> None:
        if isinstance(one, bool) or isinstance(other, bool) or one[0] == other[0]:
            self._forbid(self._all([one, _not(other)]))
            self._forbid(self._all([other, _not(one)]))
        else:
            self._factors.append(([one[0], other[0]], np.equal.outer(one[1], other[1]).astype(float)))

    def _forbid(self, test: _Test) -> None:
        variable, states = (0, (test,)) if isinstance(test, bool) else test
        self._factors.append(([variable], 1.0 - np.array(states)))

    def _variable(self, size: int) -> int:
        if len(self._sizes) > limits.TABLED:
            raise TooLargeError("too many variables")
        self._sizes.append(size)
        return len(self._sizes) - 1


def _not(test: _Test) -> _Test:
    return not test if isinstance(test, bool) else (test[0], tuple(not each for each in test[1]))


@cache
def _gate(first: tuple[bool, ...], second: tuple[bool, ...]) -> Floats:
    both = np.logical_and.outer(first, second)
    return np.stack([~both, both], axis=-1).astype(float)
