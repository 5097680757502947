"""A theory as a coordinated model: a place for each value of a fluent, and a tick for each action.

In the step, each law of the tick's action whose condition holds marks the changes that it asks for. Then an
instantaneous transition makes each group's changes, together with their ramifications.
"""

from collections.abc import Iterator
from itertools import islice

from cprm import limits
from cprm.coordinated.actions.domain import Action, Cause, Domain
from cprm.coordinated.actions.formulas import Formula, bits
from cprm.coordinated.actions.laws import cited
from cprm.coordinated.model import CoordinatedModel
from cprm.coordinated.specification import UNNAMED, Behaviour, Clock, Specification
from cprm.errors import warn
from cprm.limits.actions import TRANSITIONS
from cprm.logic.expressions import Apply, Expression, Name, apply, join
from cprm.relational.drafts import Declared, Draft, resolve
from cprm.relational.population import Batch, Population
from cprm.relational.skeleton import Skeleton
from cprm.relational.tables import Rule, Type
from cprm.xschema.net import Arc, Delay, Net, Place, Transition

ACTION = "action"
"""The attribute that names what is done next."""
BLOCKED = "blocked"
"""The place that is marked once an action was impossible, or if the initial state is not as stated."""

_TICK = Delay("fixed", (1.0,))
_REMEDY = "Ask the theory itself, which needs no net."


def coordinated(name: str, domain: Domain) -> CoordinatedModel:
    net = _Compiler(domain).net(name)
    if later := [law for law, _ in domain.propositions if law.actions]:
        warn(f"the compiled model leaves out the evidence {cited(later)}.")
    draft = Draft(UNNAMED, externals={each.name for each in net.places})
    uniform = [Rule(1.0, (1.0,) * len(domain.actions))]
    draft.add(Declared(ACTION, Type(tuple(domain.actions)), later=lambda scope: scope.rules(uniform)))
    population = Population()
    population.add(Batch(UNNAMED, 1, [UNNAMED], lambda _: None))
    owners = dict.fromkeys([*draft.externals, *(each.name for each in net.transitions)], UNNAMED)
    behaviours = {UNNAMED: Behaviour(net, owners, {}, {})}
    skeleton = Skeleton(resolve([draft]), population)
    return CoordinatedModel(Specification(name, skeleton, behaviours, clock=Clock(timed=False)))


class _Compiler:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._places = {self._place(bit): 0.0 for bit in domain.vocabulary.bit.values()} | {BLOCKED: 0.0}
        self._block = (Arc(BLOCKED, Apply("-", (1.0, Name(BLOCKED)))),)
        self._causes: dict[int, dict[str, list[Cause]]] = {}
        """For each group and action, the laws that may change the group."""
        for name, action in domain.actions.items():
            for cause in action.causes:
                for at in {at for _, changes in cause.outcomes for at in changes}:
                    self._causes.setdefault(at, {}).setdefault(name, []).append(cause)

    def net(self, name: str) -> Net:
        transitions = tuple(islice(self._transitions(), TRANSITIONS + 1))
        limits.check("transitions in the compiled net", len(transitions), TRANSITIONS, _REMEDY)
        return Net(name, tuple(Place(*each) for each in self._places.items()), transitions)

    def _transitions(self) -> Iterator[Transition]:
        yield from self._start()
        for name, action in self._domain.actions.items():
            yield from self._laws(name, action)
        for at in range(len(self._domain.groups)):
            yield from self._changes(at)

    def _start(self) -> Iterator[Transition]:
        for at, states in enumerate(self._domain.starts):
            if len(states) == 1:
                self._places |= dict.fromkeys(map(self._place, bits(*states)), 1.0)
                continue
            waiting = self._token(f"undrawn{at}")
            for number, (state, share) in enumerate(states.items()):
                yield Transition(f"start{at}_{number}", waiting, self._arcs(state), weight=share, priority=1)
        stated = [self._guard(formula) for law, formula in self._domain.propositions if not law.actions]
        if stated:
            unchecked, fine = self._token("unchecked"), join("and", stated, 1.0)
            yield Transition("as_stated", unchecked, guard=fine)
            yield Transition("not_as_stated", unchecked, self._block, guard=apply("not", fine))

    def _laws(self, name: str, action: Action) -> Iterator[Transition]:
        chosen = Apply("==", (Name(ACTION), Name(name)))
        if action.bans:
            guard = apply("and", chosen, join("or", [self._guard(where) for _, where in action.bans], 0.0))
            yield Transition(f"{name}.is_impossible", (), self._block, guard=guard, delay=_TICK)
        for number, (_, condition, outcomes) in enumerate(action.causes, 1):
            guard, law = join("and", [chosen, self._guard(condition)], 1.0), f"{name}.law{number}"
            # Outcomes exclude each other by competing for one token.
            turn = self._token(f"{law}_turn") if len(outcomes) > 1 else ()
            for which, (share, changes) in enumerate(outcomes, 1):
                asked = tuple(Arc(self._asked(at, bit)) for at, bit in changes.items())
                title = f"{law}_{which}" if turn else law
                yield Transition(title, turn, turn + asked, guard=guard, delay=_TICK, weight=share)

    def _changes(self, at: int) -> Iterator[Transition]:
        """One for each state that the group can reach, each set of changes, and each outcome."""
        group, sets = self._domain.groups[at], self._sets(at)
        states = list(self._domain.starts[at])
        seen, count = set(states), 0
        for state in states:
            for changes in sets:
                asked = [self._asked(at, bit) for bit in bits(changes)]
                taken = tuple(Arc(place, Name(place)) for place in asked)
                unless = tuple(
                    Arc(self._asked(at, bit)) for bit in group.changes.values() if not bit & changes
                )
                ends = group.results(state, changes)
                for end, share in (ends or {state: 1.0}).items():
                    count += 1
                    yield Transition(
                        f"change{at}_{count}",
                        self._arcs(state & ~end) + taken,
                        self._arcs(end & ~state) if ends else self._block,
                        (*self._arcs(state & end), *map(Arc, asked)),
                        unless,
                        weight=share,
                    )
                states += [end for end in ends if end not in seen]
                seen.update(ends)

    def _sets(self, at: int) -> list[int]:
        """The sets of changes that one action may ask of a group."""
        found: set[int] = set()
        for causes in self._causes.get(at, {}).values():
            sets = {0}
            for cause in causes:
                options = {changes.get(at, 0) for _, changes in cause.outcomes}
                options |= {0} if cause.condition else set()
                sets = {earlier | each for earlier in sets for each in options}
                limits.check("transitions in the compiled net", len(sets), TRANSITIONS, _REMEDY)
            found |= sets
        return sorted(found - {0})

    def _place(self, bit: int) -> str:
        return ".".join(self._domain.vocabulary.atom(bit))

    def _arcs(self, values: int) -> tuple[Arc, ...]:
        return tuple(Arc(self._place(bit)) for bit in bits(values))

    def _asked(self, group: int, change: int) -> str:
        self._places.setdefault(name := f"asked{group}_{change.bit_length()}", 0.0)
        return name

    def _token(self, place: str) -> tuple[Arc, ...]:
        self._places[place] = 1.0
        return (Arc(place),)

    def _guard(self, formula: Formula) -> Expression:
        clauses = [
            join("or", [*(Name(self._place(bit)) for bit in bits(values)), *map(self._guard, parts)], 0.0)
            for values, parts, _ in formula
        ]
        return join("and", clauses, 1.0)
