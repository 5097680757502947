"""Subnets and staged delays spelled out as plain places and transitions, for the firing rule."""

from collections.abc import Mapping
from math import inf

from cprm import limits
from cprm.errors import Error
from cprm.limits.nets import NODES
from cprm.logic.expressions import Apply, Expression, Name, apply, fold, join, names
from cprm.xschema.checking import check_distinct
from cprm.xschema.net import Net
from cprm.xschema.parts import Arc, Call, Delay, Parameter, Place, Transition, totals
from cprm.xschema.unfolding import unfold

HIDDEN = ":"
"""It starts the names of the places and transitions that count a delay's stages."""


def flatten(net: Net) -> Net:
    """The same net with neither colours nor hierarchical transitions. Its parameters are still open."""
    net = unfold(net)
    if not any(transition.call for transition in net.transitions):
        return net
    limits.check("places and transitions in subnets", _size(net, {}), NODES, "Use fewer levels of subnets.")
    values = net.values()
    places, transitions = list(net.places), []
    parameters: dict[str, Parameter] = {}
    for transition in net.transitions:
        if transition.call is None:
            transitions.append(transition)
            continue
        inner = _spelled_out(transition, transition.call, values)
        places += inner.places
        transitions += inner.transitions
        parameters |= {each.name: each for each in inner.parameters}
    parameters |= {each.name: each for each in net.parameters}
    flat = Net(net.name, tuple(places), tuple(transitions), tuple(parameters.values()), notes=net.notes)
    check_distinct(flat)
    return flat


def bind(net: Net) -> Net:
    """The flat net with each parameter replaced by its value."""
    for name, default in net.parameters:
        if default != default:
            raise Error(f"the parameter {name} has no value", f"Use with_parameters, or --set {name}=VALUE.")
    net = flatten(net)
    if not (values := net.values()):
        return net

    def change(expression: Expression) -> Expression:
        return fold(expression, values)

    places = tuple(place.rewritten("", change) for place in net.places)
    transitions = tuple(transition.rewritten("", change) for transition in net.transitions)
    return Net(net.name, places, transitions, net.parameters, notes=net.notes)


def _size(net: Net, seen: dict[int, int]) -> int:
    if id(net) not in seen:
        inner = sum(_size(each.call.net, seen) for each in net.transitions if each.call)
        seen[id(net)] = len(net.places) + len(net.transitions) + inner
    return seen[id(net)]


def _spelled_out(caller: Transition, call: Call, values: Mapping[str, float]) -> Net:
    """A subnet, empty until `begin` marks it, and emptied again when the caller fires or times out."""
    given = {
        name: values[key] for name, _ in call.net.parameters if (key := f"{caller.name}.{name}") in values
    }
    inner = flatten(call.net.with_parameters(given)).prefixed(caller.name)
    taken = {name for name, *_ in (*inner.places, *inner.transitions, *inner.parameters)}
    running, begin, timer, expired, timeout = (
        _unused(f"{caller.name}.{word}", taken)
        for word in ("running", "begin", "timer", "expired", "timeout")
    )
    until = f"{caller.name}.{call.until}"
    returned = join("+", [Name(each.name) for each in inner.places if until in (each.name, each.family)], 0.0)
    places = [place._replace(tokens=0.0) for place in inner.places]
    places += [Place(expired)] if call.timeout is not None else []
    flush = (Arc(running), *(Arc(place.name, Name(place.name)) for place in places))
    start = (Arc(running), *(Arc(each.name, each.tokens) for each in inner.places if each.tokens != 0))
    top = max(each.priority for each in (caller, *inner.transitions))
    transitions = [
        caller._replace(
            name=begin, outputs=start, unless=(*caller.unless, Arc(running)), call=None, family=""
        ),
        *(each._replace(needs=(*each.needs, Arc(running))) for each in inner.transitions),
        Transition(
            caller.name,
            flush,
            caller.outputs,
            guard=returned,
            priority=top + 1,
            family=caller.family,
            silent=caller.silent,
        ),
    ]
    if call.timeout is not None:
        # The timeout comes last among instantaneous firings, so that a return at that very moment counts.
        bottom = min(each.priority for each in (caller, *inner.transitions)) - 1
        wait = Delay("fixed", (call.timeout,))
        transitions += [
            Transition(
                timer, (), (Arc(expired),), (Arc(running),), (Arc(expired),), delay=wait, priority=bottom
            ),
            Transition(timeout, flush, call.otherwise, (Arc(expired),), priority=bottom),
        ]
    return Net(inner.name, (*places, Place(running)), tuple(transitions), inner.parameters)


def _unused(name: str, taken: set[str]) -> str:
    return _unused(f"{name}_", taken) if name in taken else name


def below(place: str, weight: Expression) -> Expression:
    """The condition that an inhibitor arc sets."""
    return join("or", [Apply("<", (Name(place), weight)), apply("==", weight, 0.0)], 0.0)


def within(place: str, taken: Expression, given: Expression, capacity: Expression) -> Expression:
    """The condition that a firing leaves a place within its capacity."""
    return Apply("<=", (Apply("+", (Name(place), apply("-", given, taken))), capacity))


def enabling(transition: Transition, capacities: Mapping[str, Expression]) -> Expression:
    """The condition under which a transition is enabled, priorities aside.

    It says as an expression what `firing.strength` finds from packed words, for guards and questions that
    have to speak of enabling: a stage that goes on or is forgotten, and `deadlock`.
    """
    taken = totals(transition.inputs)
    wanted = [*taken.items(), *(arc[:2] for arc in transition.needs)]
    parts: list[Expression] = [Apply(">=", (Name(place), weight)) for place, weight in wanted]
    parts += [below(place, weight) for place, weight, _ in transition.unless]
    for place, given in totals(transition.outputs).items() if capacities else ():
        if place in capacities:
            parts.append(within(place, taken.get(place, 0.0), given, capacities[place]))
    parts += [transition.guard, *provisos(transition), apply("!=", strength(transition), 0.0)]
    return join("and", parts, 1.0)


def strength(transition: Transition) -> Expression:
    """The rate of an exponential transition with all its busy servers, and the weight of any other."""
    delay = transition.delay
    if delay is None or delay.law != "exponential":
        return transition.weight
    rate = delay.arguments[0]
    return rate if transition.servers == 1 else join("*", [rate, degree(transition)], 1.0)


def provisos(transition: Transition) -> list[Expression]:
    """That none of a timed transition's numbers is a 0 which disables it, beside its `strength`."""
    if (delay := transition.delay) is None:
        return []
    number = {"exponential": transition.weight, "erlang": delay.arguments[-1]}.get(delay.law, 1.0)
    return [apply("!=", each, 0.0) for each in (transition.servers, number) if each != 1]


def degree(transition: Transition) -> Expression:
    """How many of its servers an enabled transition keeps busy: one for each full set of input tokens."""
    if transition.servers == 1:
        return 1.0
    sets = [
        Name(place)
        if weight == 1
        else apply("if", weight, apply("floor", apply("/", Name(place), weight)), inf)
        for place, weight in totals(transition.inputs).items()
    ]
    most = join("min", sets, inf)
    if all(isinstance(arc.weight, tuple) or arc.weight == 0 for arc in transition.inputs):
        most = apply("if", apply("<", most, inf), most, 1.0)
    return join("min", [most, transition.servers], inf)


def capacities(net: Net) -> dict[str, Expression]:
    return {place.name: place.capacity for place in net.places if place.capacity is not None}


def erlang_stages(transition: Transition) -> tuple[Expression, Delay] | None:
    """What `staged` takes for an Erlang delay with one server and a fixed number of stages."""
    delay = transition.delay
    if delay is None or delay.law != "erlang" or transition.servers != 1 or names(delay.arguments[0]):
        return None
    return delay.arguments[0], Delay("exponential", delay.arguments[1:])


def staged(net: Net, stages: Mapping[str, tuple[Expression, Delay]]) -> Net:
    """The net in which each transition named in `stages` takes so many stages, each of that delay."""
    if not stages:
        return net
    bounds = capacities(net)
    top = max(each.priority for each in net.transitions) + 1
    places, transitions, added = list(net.places), [], []
    for each in net.transitions:
        if each.name not in stages:
            transitions.append(each)
            continue
        count, delay = stages[each.name]
        counter = f"{HIDDEN}{each.name} elapsed"
        elapsed, enabled = Name(counter), enabling(each, bounds)
        last = Apply(">=", (elapsed, apply("-", count, 1.0)))
        flush = Arc(counter, elapsed)
        places.append(Place(counter))
        guard = join("and", [each.guard, last], 1.0)
        transitions.append(each._replace(inputs=(*each.inputs, flush), guard=guard, delay=delay))
        early = Apply("and", (enabled, Apply("not", (last,))))
        added.append(
            Transition(f"{HIDDEN}{each.name} goes on", (), (Arc(counter),), guard=early, delay=delay)
        )
        if not each.resumes:
            name, disabled = f"{HIDDEN}{each.name} forgets", apply("not", enabled)
            added.append(Transition(name, (flush,), (), (Arc(counter),), guard=disabled, priority=top))
    return Net(net.name, tuple(places), (*transitions, *added), net.parameters, notes=net.notes)
