"""A theory's clauses, with what can be told of them before any search."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from cprm.genprob.clauses import Atoms, Clause, Outcome, lowered
from cprm.genprob.conditionals import IMPOSSIBLE, Conditional, is_ground, variables_of
from cprm.genprob.sorts import GUARD, Sorts
from cprm.logic.facts import Facts
from cprm.logic.graphs import reached
from cprm.logic.rules import Rules
from cprm.logic.terms import Term, Var, match, substitute, unify

_REMEMBERED = 1 << 16


class Way(NamedTuple):
    """How an atom of some pattern can come true. A pattern is an atom with `blurred` arguments."""

    clause: Clause
    outcome: int
    position: int
    """Of the atom, among those of the outcome."""
    values: tuple[Any, ...]
    """What the pattern fixes of the clause's keys and fresh variables: None for the rest."""
    needs: Atoms
    """The patterns of the premises."""


class Program:
    def __init__(self, rules: Sequence[Conditional], closed: frozenset[str]) -> None:
        """No atom of a `closed` predicate is ever assumed."""
        self.closed, self.sorts = closed, Sorts(rules)
        self._effects = _Patterns(
            (atom, None)
            for rule in rules
            if rule.causal
            for each in rule.effects
            for atom, true in each.literals
            if true
        )
        self.soles: dict[Var, Hashable] = {}
        """Variables of patterns. Two of one group stand for different objects."""
        self._sole_names: dict[Hashable, Var] = {}
        self.caused = lru_cache(_REMEMBERED)(self._caused)
        self.ways = lru_cache(_REMEMBERED)(self._ways)
        self.premises = cache(self._premises)
        self.causes = lru_cache(_REMEMBERED >> 8)(self._causes)
        self._extent = cache(lambda predicate: len(self._causes(frozenset([predicate]))))
        self.reach = cache(self._reach)
        self.clauses = [
            each for rule in rules for each in lowered(rule, self.sorts, self.causable, self.assumable)
        ]
        self.rules = Rules((each, each.premises) for each in self.clauses if not each.optional)
        self.invents = any(each.creates or each.source.posited for each in self.clauses)
        self.guards = {name for name in self.rules.watching if name.startswith(GUARD)}
        self.named = list(
            dict.fromkeys(
                each for rule in rules for atom, _ in rule.literals() for each in self.sorts.members(atom)
            )
        )
        """The objects that the rules name, with their sorts."""
        makers = [
            (atom, (clause, number, position))
            for clause in self.clauses
            if not clause.demands
            for number, outcome in enumerate(clause.outcomes)
            for position, atom in enumerate(outcome.atoms)
            if clause.source.causal or atom.functor in closed
        ]
        self._makers = _Patterns(makers)
        self._making: dict[str, dict[Clause, None]] = {}
        for atom, (clause, _, _) in makers:
            self._making.setdefault(atom.functor, {})[clause] = None
        self._below = {
            name: {atom.functor: None for clause in clauses for atom in clause.stated}
            for name, clauses in self._making.items()
        }
        self._users: dict[str, list[Clause]] = defaultdict(list)
        for clause in self.clauses:
            for name in dict.fromkeys(atom.functor for atom in (*clause.premises, *clause.absent)):
                self._users[name].append(clause)

    def causable(self, atom: Term) -> bool:
        """Whether some instance of the atom matches an effect."""
        pattern = blurred(atom)
        return any(unify(effect, pattern) is not None for effect, _ in self._effects.like(pattern))

    def assumable(self, atom: Term) -> bool:
        """Whether some instance of the atom may be assumed."""
        return atom.functor not in self.closed and not self.caused(blurred(atom))

    def outputs(self, clause: Clause) -> set[str]:
        """The predicates that a clause can make true or call for."""
        names = {atom.functor for each in clause.outcomes for atom in each.atoms}
        return names | self.guards if clause.creates else names

    def wants(self, clause: Clause) -> list[Term]:
        """The atoms that a clause can call for without making them true."""
        atoms = (atom for each in clause.outcomes for atom in each.atoms if not clause.source.causal)
        return [atom for atom in atoms if clause.demands or self.causable(atom)]

    def constrains(self, clause: Clause) -> bool:
        """Whether it can rule a model out."""
        if not clause.outcomes or any(each.literals == IMPOSSIBLE for each in clause.source.effects):
            return True
        return any(each.denied for each in clause.outcomes) or bool(self.wants(clause))

    def endless(self, clause: Clause) -> bool:
        """Whether the objects that it makes can lead to more instances of it."""
        return clause.creates and any(atom.functor in self.reach(clause) for atom in clause.premises)

    @cached_property
    def inventing(self) -> frozenset[str]:
        """The predicates whose explanation may take an unknown object, or make a new one a known one."""
        return self._resting_on(lambda each: bool(each.source.posited) or each.fresh)

    @cached_property
    def guessing(self) -> frozenset[str]:
        """Those that invent, or may assume an atom. For others, all that is needed comes about by itself."""
        return self.inventing | self._resting_on(lambda each: any(map(self.assumable, each.stated)))

    @cached_property
    def recursive(self) -> frozenset[str]:
        """Those that rest on a cycle of causes."""
        sorter, done = TopologicalSorter(self._below), set[str]()
        with suppress(CycleError):
            sorter.prepare()
        while ready := sorter.get_ready():
            done.update(ready)
            sorter.done(*ready)
        return frozenset(self._below.keys() - done)

    @cached_property
    def loose(self) -> frozenset[str]:
        """Those whose recursion makes objects or leaves variables open: a search back may not end."""
        suspects = self.causes(self.recursive)
        return self.recursive & self._resting_on(lambda each: each in suspects and self._loose(each))

    @cached_property
    def claimable(self) -> frozenset[Clause]:
        """The clauses that make objects, and that may explain what another clause calls for."""
        wanted = frozenset(atom.functor for each in self.clauses for atom in self.wants(each))
        return frozenset(each for each in self.causes(wanted) if each.fresh)

    @cached_property
    def late(self) -> frozenset[str]:
        """The predicates that can come true by a guess after choices have been made."""
        wanted = {atom.functor for each in self.clauses if each.premises for atom in self.wants(each)}
        guessed = self.behind(wanted & self.guessing)
        return self.following([*guessed, *self.guards] if wanted & self.inventing else guessed)

    def behind(self, predicates: Iterable[str]) -> list[str]:
        """These predicates, and all that can go into making one of them true."""
        return reached(predicates, lambda name: self._below.get(name, ()))

    def following(self, predicates: Iterable[str]) -> frozenset[str]:
        """These predicates, and all that depend on them."""
        return frozenset(
            reached(
                predicates, lambda name: (out for each in self._users[name] for out in self.outputs(each))
            )
        )

    def _reach(self, clause: Clause) -> frozenset[str]:
        return self.following(self.outputs(clause))

    def _caused(self, atom: Term) -> bool:
        """Whether an atom, or every instance of a pattern, needs a cause."""
        return any(match(effect, atom) is not None for effect, _ in self._effects.like(atom))

    def _ways(self, pattern: Term) -> list[Way]:
        found = []
        for atom, (clause, number, position) in self._makers.like(pattern):
            if (bindings := unify(pattern, atom)) is None or (
                not clause.source.causal and self.caused(pattern)
            ):
                continue
            values = [substitute(each, bindings) for each in varying(clause, clause.outcomes[number])]
            if sole := self._sole(clause, number, values):
                bindings |= sole
                values = [substitute(each, sole) for each in values]
            needs = tuple(blurred(substitute(each, bindings), self.soles) for each in self.premises(clause))
            fixed = tuple(value if is_ground(value) or value in self.soles else None for value in values)
            found.append(Way(clause, number, position, fixed, needs))
        return found

    def _sole(self, clause: Clause, number: int, values: list[Any]) -> dict[Var, Var]:
        """An instance has one outcome, so the plane behind one blip is not the plane behind another.

        Where all is fixed of an outcome but one key, that key becomes a variable that stands for its object.
        """
        keys, fresh = values[: len(clause.keys)], values[len(clause.keys) :]
        unknown = [each for each in keys if not is_ground(each)]
        if not (fresh and all(map(is_ground, fresh)) and len(unknown) == 1 and isinstance(unknown[0], Var)):
            return {}
        if unknown[0] in self.soles:
            return {}
        group = (clause, *(each if is_ground(each) else None for each in keys))
        sole = self._sole_names.setdefault((group, number, *fresh), Var(f" sole {len(self._sole_names)}"))
        self.soles[sole] = group
        return {unknown[0]: sole}

    def _premises(self, clause: Clause) -> list[Term]:
        """In the order in which to explain them: first those with the fewest ways to come true."""
        return sorted(clause.stated, key=self._breadth) if clause.stated[1:] else list(clause.stated)

    def _breadth(self, atom: Term) -> tuple[bool, int, int]:
        """Less for an atom with fewer ways to come true. To explain those first shows costs early."""
        pattern = blurred(atom)
        ways = sum(unify(pattern, made) is not None for made, _ in self._makers.like(pattern))
        return self.assumable(atom), self._extent(atom.functor), ways

    def _causes(self, predicates: frozenset[str]) -> frozenset[Clause]:
        """The clauses that can go into making one of these true."""
        return frozenset(clause for name in self.behind(predicates) for clause in self._making.get(name, ()))

    def _resting_on(self, test: Callable[[Clause], bool]) -> frozenset[str]:
        """The predicates with such a clause among their causes."""
        above = defaultdict(list)
        for name, premises in self._below.items():
            for each in premises:
                above[each].append(name)
        starts = (name for name, clauses in self._making.items() if any(map(test, clauses)))
        return frozenset(reached(starts, above.__getitem__))

    def _loose(self, clause: Clause) -> bool:
        again = [atom for atom in clause.stated if atom.functor in self.reach(clause)]
        others = (
            *(atom for atom in clause.stated if atom not in again),
            *(a for each in clause.outcomes for a in each.atoms),
        )
        nested = any(isinstance(each, Term) for atom in again for each in atom.args)
        return clause.creates or nested or not set(variables_of(again)) <= set(variables_of(others))


class _Patterns:
    """Atoms with something attached. Those with no variable, of which there may be many, are indexed."""

    def __init__(self, entries: Iterable[tuple[Term, Any]]) -> None:
        self._general: dict[str, list[tuple[Term, Any]]] = defaultdict(list)
        self._ground: dict[Term, list[tuple[Term, Any]]] = defaultdict(list)
        for entry in entries:
            (self._ground[entry[0]] if is_ground(entry[0]) else self._general[entry[0].functor]).append(entry)
        self._index = Facts(self._ground)

    def like(self, pattern: Term) -> list[tuple[Term, Any]]:
        """At least those that unify with a pattern."""
        ground = (self._ground[substitute(pattern, found)] for found in self._index.join([pattern]))
        return [*self._general.get(pattern.functor, ()), *(entry for each in ground for entry in each)]


def varying(clause: Clause, outcome: Outcome) -> tuple[Var, ...]:
    return clause.keys + outcome.fresh


def blurred(atom: Term, kept: Container[Var] = ()) -> Term:
    """The atom with a variable of its own for each argument that is not ground."""
    return Term(
        atom.functor,
        tuple(
            [
                each if type(each) is str or is_ground(each) or each in kept else _blank(at)
                for at, each in enumerate(atom.args)
            ]
        ),
    )


@cache
def _blank(position: int) -> Var:
    return Var(f" {position}")
