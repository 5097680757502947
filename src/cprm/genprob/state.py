"""A model in the making: what is true and why, what is still to be decided, and the way back."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from cprm.genprob.clauses import Atoms, Clause
from cprm.genprob.conditionals import Conditional, New, places
from cprm.genprob.program import Program
from cprm.limits import genprob as limits
from cprm.logic.facts import Facts
from cprm.logic.rules import Matcher
from cprm.logic.terms import Term, Var, substitute

Chain = tuple[Any, Any] | None
"""A list that shares its tail: the first item and the rest."""


class Instance(NamedTuple):
    clause: Clause
    key: tuple[Any, ...]
    """The values of the clause's keys."""

    @property
    def bindings(self) -> dict[Var, Any]:
        return dict(zip(self.clause.keys, self.key, strict=True))

    def ground(self, atoms: Iterable[Term]) -> Atoms:
        bindings = self.bindings
        return tuple([substitute(atom, bindings) for atom in atoms])


class Step(NamedTuple):
    """Why some atoms are true: an instance and its outcome, or with no instance a statement or a guess."""

    instance: Instance | None
    outcome: int
    atoms: Atoms
    guess: bool = False
    """A model has it only if something needs it."""

    @property
    def premises(self) -> Atoms:
        return self.instance.ground(self.instance.clause.stated) if self.instance else ()


class Demand(NamedTuple):
    """One of some conjunctions has to be true. Their variables stand for some object."""

    options: tuple[Atoms, ...]
    instance: Instance | None
    source: Conditional | None


class Conflict(NamedTuple):
    """Why a branch has no model."""

    kind: str
    atoms: Atoms
    source: Conditional | None


class OutOfStepsError(Exception):
    """The search has reached its limit."""


class Agenda:
    """The part of a state that is copied to go back to it."""

    __slots__ = ("awaited", "choices", "cost", "goals", "least", "negated", "plan", "postponed", "wave")

    def __init__(self) -> None:
        self.cost = 0.0
        self.least = 0.0
        """The sum of the cheapest outcomes of the choices that are undecided."""
        self.choices: Chain = None
        """Instances with their waves, as are `negated` (with negated premises) and `postponed`."""
        self.negated: Chain = None
        self.postponed: Chain = None
        """Certain instances that make objects."""
        self.goals: Chain = None
        """Demands that the search has not looked at."""
        self.awaited: Chain = None
        """Demands that are only checked once all is decided."""
        self.wave = 0
        """How many times objects were made to get to the latest decision."""
        self.plan: Any = None
        """The landmarks of the goals, and which of them are met."""

    def copy(self) -> "Agenda":
        other = Agenda.__new__(Agenda)
        other.cost, other.least, other.wave, other.plan = self.cost, self.least, self.wave, self.plan
        other.choices, other.negated, other.postponed = self.choices, self.negated, self.postponed
        other.goals, other.awaited = self.goals, self.awaited
        return other


class Mark(NamedTuple):
    agenda: Agenda
    sizes: tuple[int, ...]


class State:
    """Each method that changes it says whether it is still consistent. If not, go back to a mark."""

    def __init__(self, program: Program, steps: int) -> None:
        self.program, self.agenda = program, Agenda()
        self.left = steps
        """Of the steps that the search may take."""
        self._matcher = Matcher(program.rules, Facts(tick=self.tick))
        self.facts = self._matcher.facts
        self.reasons: dict[Term, Step | None] = {}
        """The first step that made each atom true. The atoms of sorts have none."""
        self.steps: list[Step] = []
        self.demands: list[Demand] = []
        self.posited: list[New] = []
        self.denied: dict[Term, Conditional | None] = {}
        self.decided: dict[Instance, None] = {}
        self.queued: dict[Instance, None] = {}
        self.named: dict[tuple[str, Any], None] = {}
        self.conflict: Conflict | None = None
        self.blamed: set[Term] | None = None
        """If it is a set: gathers the stated atoms that lead to any cost or conflict."""
        self.aliases: Mapping[New, Any] = {}
        """What stands in the place of objects that effects would make."""
        self._queue: deque[tuple[Term, Step | None]] = deque()
        self._objects: dict[Any, New] = {}

    def begin(self) -> bool:
        self.name(self.program.named)
        starts = (each for each in self.program.clauses if not (each.premises or each.optional))
        return all(self._arrive(each, {}) for each in starts) and self.propagate()

    def name(self, members: Iterable[tuple[str, Any]]) -> None:
        """Make objects known, each with its sort."""
        for sort, member in members:
            self.named[sort, member] = None
            if sort in self.program.guards:
                self._queue.append((Term(sort, (member,)), None))

    def state(self, atom: Term, true: bool = True, source: Conditional | None = None) -> bool:
        """Take in a ground fact. Call `propagate` afterwards."""
        self.name(self.program.sorts.members(atom))
        if not true:
            return self.deny(atom, source)
        if self.program.caused(atom):
            self.demand(Demand(((atom,),), None, source))
        else:
            self.record(Step(None, 0, (atom,)))
        return True

    def demand(self, demand: Demand) -> None:
        self.demands.append(demand)
        self.agenda.goals = (demand, self.agenda.goals)
        self._blame(demand.instance)

    def deny(self, atom: Term, source: Conditional | None) -> bool:
        self.denied.setdefault(atom, source)
        return atom not in self.facts or self._clash(atom)

    def record(self, step: Step) -> None:
        self.steps.append(step)
        self._queue.extend([(atom, step) for atom in step.atoms])

    def decide(self, instance: Instance, number: int, known: dict[Var, Any] | None = None) -> bool:
        """Give an instance an outcome. Its fresh variables are new objects, but for those in `known`."""
        clause, bindings = instance.clause, instance.bindings
        outcome, source = clause.outcomes[number], clause.source
        self.pass_over(instance)
        self.agenda.cost += outcome.cost
        guess = clause.optional
        for each in outcome.fresh:
            own = self.object((instance, each), each)
            bindings[each] = self.aliases.get(own, own) if known is None else known[each]
            guess |= bindings[each] is not own
        atoms = tuple([substitute(atom, bindings) for atom in outcome.atoms])
        if clause.creates:
            self.check_size(*atoms)
        if not source.causal and (wanted := tuple(filter(self.program.caused, atoms))):
            self.demand(Demand((wanted,), instance, source))
            atoms = tuple(atom for atom in atoms if atom not in wanted)
        self.record(Step(instance, number, atoms, guess))
        return all(
            self.deny(substitute(atom, bindings), source) for atom in (*clause.absent, *outcome.denied)
        )

    def pass_over(self, instance: Instance) -> None:
        """Take an instance off the agenda."""
        self.decided[instance] = None
        if instance in self.queued:
            self.agenda.least -= instance.clause.outcomes[0].cost

    def object(self, origin: Any, variable: Var) -> New:
        """The same new object for the same origin, in every branch."""
        if origin not in self._objects:
            self._objects[origin] = New(variable.name.partition(" ")[0])
        return self._objects[origin]

    def members(self, sort: str) -> list[Any]:
        """The objects of a sort that are named, or are in some true atom."""
        held = (
            each for atom, step in self.reasons.items() if step for each in self.program.sorts.members(atom)
        )
        return list(dict.fromkeys(member for kind, member in (*self.named, *held) if kind == sort))

    def propagate(self) -> bool:
        """Draw all that is certain, and put the instances that come up on the agenda."""
        while self._queue:
            atom, step = self._queue.popleft()
            if atom in self.reasons:
                continue
            self.reasons[atom] = step
            found = self._matcher.add(atom)
            self.spend(1 + len(found))
            if atom in self.denied:
                return self._clash(atom)
            if step and self.program.guards:
                members = self.program.sorts.members(atom)
                self._queue += [
                    (Term(sort, (each,)), None) for sort, each in members if sort in self.program.guards
                ]
            for clause, bindings in found:
                if not self._arrive(clause, bindings):
                    return False
        return True

    def holds(self, atoms: Atoms) -> bool:
        return next(self.facts.join(atoms), None) is not None

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfStepsError

    def check_size(self, *atoms: Term) -> None:
        """An atom past the limit ends the search, as running out of steps does."""
        if any(sum(1 for _ in places(atom)) > limits.ATOM for atom in atoms):
            self.spend(self.left + 1)

    def tick(self) -> None:
        """Joins take steps too: one alone can have more instances than memory holds."""
        self.spend(4)

    def mark(self) -> Mark:
        return Mark(self.agenda.copy(), tuple(map(len, self._trails())))

    def restore(self, mark: Mark) -> None:
        self._queue.clear()
        self.agenda = mark.agenda.copy()
        while len(self.reasons) > mark.sizes[0]:
            self.facts.discard(self.reasons.popitem()[0])
        for trail, size in zip(self._trails(), mark.sizes, strict=True):
            while len(trail) > size:
                trail.pop() if type(trail) is list else trail.popitem()

    def _trails(self) -> tuple[Any, ...]:
        return (
            self.reasons,
            self.steps,
            self.demands,
            self.posited,
            self.denied,
            self.decided,
            self.queued,
            self.named,
        )

    def _arrive(self, clause: Clause, bindings: dict[Var, Any]) -> bool:
        if clause.different and not distinct(clause, bindings):
            return True
        instance, agenda = Instance(clause, tuple([bindings[each] for each in clause.keys])), self.agenda
        if instance in self.decided:
            return True
        if not (clause.outcomes or clause.absent):
            self.conflict = Conflict("forbidden", instance.ground(clause.stated), clause.source)
            self._blame(instance)
            return False
        if clause.demands:
            self.demand(
                Demand(
                    tuple(instance.ground(each.atoms) for each in clause.outcomes), instance, clause.source
                )
            )
            return True
        if clause.absent:
            agenda.negated = ((instance, agenda.wave), agenda.negated)
        elif not clause.certain:
            self.queued[instance] = None
            agenda.least += clause.outcomes[0].cost
            agenda.choices = ((instance, agenda.wave), agenda.choices)
        elif clause.creates and (clause.outcomes[0].fresh or self.program.endless(clause)):
            agenda.postponed = ((instance, agenda.wave), agenda.postponed)
        else:
            if clause.outcomes[0].denied:
                self._blame(instance)
            return self.decide(instance, 0)
        self._blame(instance)
        return True

    def _clash(self, atom: Term) -> bool:
        self.conflict = Conflict("denied", (atom,), self.denied[atom])
        if self.blamed is not None:
            self._trace([atom], self.blamed)
        return False

    def _blame(self, instance: Instance | None) -> None:
        if instance and self.blamed is not None:
            self._trace(list(instance.ground(instance.clause.stated)), self.blamed)

    def _trace(self, atoms: list[Term], blamed: set[Term]) -> None:
        seen = set()
        while atoms:
            if (atom := atoms.pop()) not in seen and (step := self.reasons.get(atom)):
                seen.add(atom)
                atoms += step.premises
                if step.instance is None:
                    blamed.add(atom)


def distinct(clause: Clause, bindings: dict[Var, Any]) -> bool:
    return all(substitute(one, bindings) != substitute(other, bindings) for one, other in clause.different)


def items(chain: Chain) -> Iterator[Any]:
    while chain:
        item, chain = chain
        yield item


def chained(things: Iterable[Any], rest: Chain = None) -> Chain:
    for thing in reversed(list(things)):
        rest = (thing, rest)
    return rest
