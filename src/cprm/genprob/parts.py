"""The independent parts of a theory that invents no object, found by listing all that could come true.

Searched apart, their costs add up where the work would otherwise multiply.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count, product
from typing import Any, NamedTuple, TypeVar

from cprm.genprob.conditionals import is_ground, variables_of
from cprm.genprob.state import Agenda, Instance, OutOfStepsError, State, chained, distinct, items
from cprm.limits import genprob as limits
from cprm.logic.facts import Facts
from cprm.logic.graphs import Links, reached
from cprm.logic.rules import Matcher
from cprm.logic.terms import Term, substitute

Answer = TypeVar("Answer")
_PATIENCE, _QUICK = 25_000, 200
"""Steps that take as long as loading the junction tree does, and as using it on a small part."""


class Part(NamedTuple):
    agenda: Agenda
    atoms: frozenset[Term]
    """Those that it may make true."""
    instances: list[Instance]
    possible: Facts
    """The atoms of all models of all parts."""
    questions: list[int]
    """The positions of those that are about it."""


class _Effects(NamedTuple):
    """The uncertain atoms that an instance or a demand rests on, and those that it bears on."""

    needs: list[Term]
    gives: list[Term]
    constrains: bool


def splits(state: State) -> bool:
    """Whether all objects are known."""
    wanted = (atom for demand in items(state.agenda.goals) for each in demand.options for atom in each)
    return not state.program.invents and all(map(is_ground, wanted))


def guessless(state: State, part: Part) -> bool:
    """Whether no model of a part assumes an atom."""
    program = state.program
    wanted = [atom for demand in items(part.agenda.goals) for each in demand.options for atom in each]
    wanted += [atom for clause in {each.clause for each in part.instances} for atom in program.wants(clause)]
    return not any(atom.functor in program.guessing or program.assumable(atom) for atom in wanted)


@contextmanager
def within(state: State, steps: int) -> Iterator[None]:
    """Inside, at most so many of the steps that are left can be taken."""
    kept = max(state.left - steps, 0)
    state.left -= kept
    yield
    state.left += kept


class Trials:
    """Short searches of parts that could go to the junction tree, which takes half a second to load.

    Once they have taken about as long, they get shorter still. They do not count against the limit of steps.
    """

    def __init__(self, state: State, steps: int) -> None:
        self._state, self._steps, self._patience = state, steps, _PATIENCE

    def run(self, search: Callable[[], Answer]) -> tuple[Answer, bool]:
        """What the search gives, and whether it has finished."""
        state, left = self._state, self._state.left
        state.left = steps = min(self._steps, max(self._patience, _QUICK))
        found, done = search(), state.left >= 0
        self._patience -= steps - state.left
        state.left = left
        return found, done


def split(
    state: State, questions: Sequence[Sequence[Term]] | None = None
) -> tuple[list[Part], set[Instance]] | None:
    """The parts of what is on the agenda, smallest first, or None if they cannot be told.

    With `questions`, each lies in one part, and the instances that bear on no question and no constraint are
    given apart.
    """
    goals = list(items(state.agenda.goals))
    if not splits(state) or (listed := _possible(state)) is None:
        return None
    effects: dict[Hashable, _Effects] = {each: _effects(state, each) for each in listed[0]}
    effects |= {
        id(each): _Effects([atom for one in each.options for atom in one], [], True) for each in goals
    }
    for number, question in enumerate(questions or ()):
        found = [substitute(atom, each) for atom in question for each in listed[1].join([atom])]
        effects[number, "asked"] = _Effects(found, [], True)
    needless: set[Any] = set() if questions is None else effects.keys() - _bearing(state, effects)
    links, atoms = Links(), defaultdict(set)
    for name, (needs, gives, _) in effects.items():
        for atom in () if name in needless else (*needs, *gives):
            if atom not in state.facts:
                links.join(name, atom)
    for atom in listed[1]:
        atoms[links.group(atom)].add(atom)
    agendas: dict[Hashable, Agenda] = defaultdict(Agenda)
    for demand in reversed(goals):
        agenda = agendas[links.group(id(demand))]
        agenda.goals = (demand, agenda.goals)
    for field in ("choices", "negated"):
        for entry in reversed(list(items(getattr(state.agenda, field)))):
            if entry[0] not in needless:
                agenda = agendas[links.group(entry[0])]
                setattr(agenda, field, chained([entry], getattr(agenda, field)))
                agenda.least += entry[0].clause.outcomes[0].cost if field == "choices" else 0.0
    instances = defaultdict(list)
    for instance in listed[0]:
        instances[links.group(instance)].append(instance)
    asked = defaultdict(list)
    for number in range(len(questions or ())):
        asked[links.group((number, "asked"))].append(number)
    parts = [
        Part(agenda, frozenset(atoms[at]), instances[at], listed[1], asked[at])
        for at, agenda in agendas.items()
    ]
    return sorted(parts, key=lambda part: len(part.atoms)), needless


def _possible(state: State) -> tuple[list[Instance], Facts] | None:
    """The instances and the atoms of all models together, and some more."""
    ticks = count()

    def tick() -> None:
        if next(ticks) > limits.GROUNDED // 2:
            raise OutOfStepsError

    matcher = Matcher(state.program.rules, Facts(state.facts, tick))
    found = [each for each, _ in (*items(state.agenda.choices), *items(state.agenda.negated))]

    def atoms() -> Iterator[Term]:
        yield from (atom for demand in state.demands for each in demand.options for atom in each)
        yield from _assumable(state)
        for instance in found:
            yield from instance.ground(atom for each in instance.clause.outcomes for atom in each.atoms)

    with suppress(OutOfStepsError):
        for number, atom in enumerate(atoms()):
            if number + len(found) > limits.GROUNDED:
                return None
            for clause, bindings in matcher.add(atom):
                if distinct(clause, bindings):
                    found.append(Instance(clause, tuple(bindings[each] for each in clause.keys)))
        return found, matcher.facts
    return None


def _assumable(state: State) -> Iterator[Term]:
    program, members = state.program, defaultdict(list)
    for sort, member in state.named:
        members[sort].append(member)
    wanted = {atom.functor for demand in state.demands for each in demand.options for atom in each}
    wanted |= {atom.functor for clause in program.clauses for atom in program.wants(clause)}
    clauses = program.causes(frozenset(wanted))
    for clause in filter(clauses.__contains__, program.clauses):
        for atom in filter(program.assumable, clause.stated):
            names = variables_of([atom])
            for values in product(*(members[clause.sorts[each]] for each in names)):
                yield substitute(atom, dict(zip(names, values, strict=True)))


def _effects(state: State, instance: Instance) -> _Effects:
    clause = instance.clause
    needs = list(instance.ground((*clause.stated, *clause.absent)))
    gives = list(instance.ground(atom for each in clause.outcomes for atom in each.atoms))
    denied = instance.ground(atom for each in clause.outcomes for atom in each.denied)
    if state.program.constrains(clause) or any(atom in state.denied for atom in gives):
        return _Effects([*needs, *gives, *denied], gives, True)
    # Instances that negate one another's effects may leave a choice with no outcome, or with two.
    return _Effects(needs, gives, any(atom.functor in state.program.reach(clause) for atom in clause.absent))


def _bearing(state: State, effects: dict[Hashable, _Effects]) -> list[Hashable]:
    makers = defaultdict(list)
    for name, each in effects.items():
        for atom in each.gives:
            makers[atom].append(name)

    def before(name: Hashable) -> Iterable[Hashable]:
        return (maker for atom in effects[name].needs if atom not in state.facts for maker in makers[atom])

    return reached((name for name, each in effects.items() if each.constrains), before)
