"""Which finished models count: those that need all their guesses, each once."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from cprm.genprob.conditionals import New, is_ground, places
from cprm.genprob.state import State, Step
from cprm.logic.facts import Facts
from cprm.logic.terms import Term

_ROUNDS = 4


def relevant(state: State, first: int) -> Sequence[Step] | None:
    """The steps from `first` on, before which there is no guess. None if the model has a needless guess.

    That is a posited object, assumption or optional instance without which all demands are still met. An
    assumption that the rest has come to imply is no guess any more, and is left out.
    """
    steps = state.steps[first:]
    guesses = [at for at, step in enumerate(steps) if step.guess]
    if not (guesses or state.posited):
        return steps
    derivation, implied = _Derivation(state, steps), set[int]()
    demands = [
        (set(each.instance.ground(each.instance.clause.stated)) if each.instance else set(), each.options)
        for each in state.demands
        if any(map(state.holds, each.options))
    ]
    times = Counter(atom for step in steps for atom in step.atoms)
    for at in (each for each in guesses if steps[each].instance is None and times[steps[each].atoms[0]] > 1):
        if steps[at].atoms[0] in derivation.without({at, *implied})[1]:
            implied.add(at)
    mentions = defaultdict(set)
    for at, step in enumerate(steps):
        for _, value in places(Term("", step.atoms + (step.instance.key if step.instance else ()))):
            mentions[value].add(at)
    for dropped in (
        *({at} for at in guesses if at not in implied),
        *(mentions[each] for each in state.posited),
    ):
        true = derivation.without(dropped | implied)[1]
        if all(
            not given <= true or any(_holds(each, true) for each in options) for given, options in demands
        ):
            return None
    return [steps[at] for at in derivation.without(implied)[0] if at not in implied] if implied else steps


class _Derivation:
    """The latest steps of a state, to be taken again."""

    def __init__(self, state: State, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._known = state.reasons.keys() - {
            atom for step in steps for atom in step.atoms if state.reasons[atom] is step
        }
        premises = [set(step.premises) - self._known for step in steps]
        self._counts = [len(atoms) for atoms in premises]
        self._users = defaultdict(list)
        for at, atoms in enumerate(premises):
            for atom in atoms:
                self._users[atom].append(at)

    def without(self, dropped: set[int]) -> tuple[list[int], set[Term]]:
        """The steps whose premises still come true, causes first, and the atoms that do."""
        missing = list(self._counts)
        ready, true = [at for at, count in enumerate(missing) if not count], set(self._known)
        for at in ready:
            for atom in () if at in dropped else self._steps[at].atoms:
                for user in () if atom in true else self._users[atom]:
                    missing[user] -= 1
                    ready += [] if missing[user] else [user]
                true.add(atom)
        return ready, true


def _holds(atoms: tuple[Term, ...], true: set[Term]) -> bool:
    if true.issuperset(atoms):
        return True
    if any(atom not in true and is_ground(atom) for atom in atoms):
        return False
    names = {atom.functor for atom in atoms}
    return next(Facts(atom for atom in true if atom.functor in names).join(atoms), None) is not None


def identity(state: State, steps: Sequence[Step]) -> Hashable:
    """The same for models that differ only in the names of new objects.

    Each new object is known by what is said of it, and of the objects beside it, a few times over.
    """
    told = [
        Term(f"{id(step.instance.clause)} {step.outcome}", step.instance.key + step.atoms)
        if step.instance
        else step.atoms[0]
        for step in steps
        if step.guess or (step.instance and step.instance.clause.source.causal)
    ]
    if not (
        state.posited or any(step.guess and step.instance and step.instance.clause.fresh for step in steps)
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
