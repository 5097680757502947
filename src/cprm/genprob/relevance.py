"""Which finished models count: those that need all their guesses, each once."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from cprm.genprob.conditionals import New, is_ground, places
from cprm.genprob.state import State
from cprm.logic.facts import Facts
from cprm.logic.terms import Term

_ROUNDS = 4


def needs_its_guesses(state: State, first: int) -> bool:
    """False if all demands are still met without some posited object, assumption or optional instance.

    There is no guess before the step `first`.
    """
    steps = state.steps[first:]
    guesses = [{at} for at, step in enumerate(steps) if step.guess]
    if not (guesses or state.posited):
        return True
    mentions = defaultdict(set)
    for at, step in enumerate(steps):
        for _, value in places(Term("", step.atoms + (step.instance.key if step.instance else ()))):
            mentions[value].add(at)
    known = state.reasons.keys() - {
        atom for step in steps for atom in step.atoms if state.reasons[atom] is step
    }
    premises = [set(step.premises) - known for step in steps]
    users = defaultdict(list)
    for at, atoms in enumerate(premises):
        for atom in atoms:
            users[atom].append(at)
    demands = [
        (set(each.instance.ground(each.instance.clause.stated)) if each.instance else set(), each.options)
        for each in state.demands
        if any(map(state.holds, each.options))
    ]
    for dropped in (*guesses, *(mentions[each] for each in state.posited)):
        missing = [len(atoms) for atoms in premises]
        ready, true = [at for at, count in enumerate(missing) if not count], set(known)
        for at in ready:
            for atom in () if at in dropped else set(steps[at].atoms) - true:
                true.add(atom)
                for user in users[atom]:
                    missing[user] -= 1
                    ready += [] if missing[user] else [user]
        if all(
            not given <= true or any(_holds(each, true) for each in options) for given, options in demands
        ):
            return False
    return True


def _holds(atoms: tuple[Term, ...], true: set[Term]) -> bool:
    if true.issuperset(atoms):
        return True
    if any(atom not in true and is_ground(atom) for atom in atoms):
        return False
    names = {atom.functor for atom in atoms}
    return next(Facts(atom for atom in true if atom.functor in names).join(atoms), None) is not None


def identity(state: State, first: int) -> Hashable:
    """The same for models that differ only in the names of new objects, from the step `first` on.

    Each new object is known by what is said of it, and of the objects beside it, a few times over.
    """
    told = [
        Term(f"{id(step.instance.clause)} {step.outcome}", step.instance.key + step.atoms)
        if step.instance
        else step.atoms[0]
        for step in state.steps[first:]
        if step.guess or (step.instance and step.instance.clause.source.causal)
    ]
    if not (
        state.posited
        or any(step.guess for step in state.steps[first:] if step.instance and step.instance.clause.fresh)
    ):
        return frozenset(told)
    rows = [
        [each.functor, *(v.functor if isinstance(v, Term) else v for _, v in places(each))]
        for each in set(told)
    ]
    colours: dict[New, int] = defaultdict(int)
    for _ in range(_ROUNDS):
        codes = [
            hash(tuple(colours[each] if isinstance(each, New) else each for each in row)) for row in rows
        ]
        seen: dict[New, list[Any]] = defaultdict(list)
        for code, row in zip(codes, rows, strict=True):
            for position, each in enumerate(row):
                if isinstance(each, New):
                    seen[each].append((code, position))
        colours = {each: hash(tuple(sorted(found))) for each, found in seen.items()}
    return tuple(sorted(codes))
