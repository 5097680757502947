"""Whether the parts of a net fit together."""

from collections import Counter
from collections.abc import Collection, Iterable
from math import inf
from numbers import Integral, Real

from cprm import limits
from cprm.errors import Error, unknown
from cprm.limits.nets import PRIORITY, TOKENS
from cprm.logic.expressions import Expression, names, write
from cprm.xschema.net import Net
from cprm.xschema.parts import ALL, LAWS, Arc, Colour, Delay, Parameter, Place, Transition

_SIGNED = {("lognormal", "mu")}


def value_names(colours: Iterable[Colour]) -> dict[str, float]:
    """The number of each named value: as `Colour.value`, and bare unless colours disagree about it."""
    numbers: dict[str, float] = {}
    ambiguous = set()
    for colour in colours:
        for number, value in enumerate(colour.values):
            numbers[f"{colour.name}.{value}"] = float(number)
            if numbers.setdefault(value, float(number)) != number:
                ambiguous.add(value)
    return {name: number for name, number in numbers.items() if name not in ambiguous}


class Scope:
    """The names that a net declares, against which each of its parts is checked."""

    def __init__(self, net: Net) -> None:
        self._places = {place.name: place for place in net.places}
        self._parameters = {parameter.name for parameter in net.parameters}
        self._colours = {colour.name: colour for colour in net.colours}
        self._constants = self._parameters | value_names(net.colours).keys()
        self._readable = self._constants | self._places.keys()

    def check(self, part: Colour | Parameter | Place | Transition) -> None:
        if isinstance(part, Transition):
            self._transition(part)
        elif isinstance(part, Place):
            self._place(part)
        elif isinstance(part, Parameter):
            _reads([part.default], self._parameters, "parameter")
        else:
            _reads(part.bounds, self._parameters, "parameter")
            _distinct("value", part.values)

    def _place(self, place: Place) -> None:
        if place.name in self._parameters:
            raise Error(f"{place.name!r} is both a place and a parameter", "Rename one.")
        self._known(place.colours)
        amounts = [place.tokens, *(arc.weight for arc in place.contents)]
        _reads([*amounts, place.capacity or 0.0], self._parameters, "parameter")
        for amount in (place.tokens, place.capacity or 0.0):
            if not isinstance(amount, tuple):
                whole(amount, f"the tokens of {place.name}")
        for arc in place.contents:
            self._arc(arc, ())

    def _transition(self, transition: Transition) -> None:
        variables = [name for name, _ in transition.variables]
        _distinct("variable", variables)
        limits.check("variables", len(variables), limits.NESTING, "Split the transition.")
        self._known(colour for _, colour in transition.variables)
        for name in variables:
            if name in self._readable:
                raise Error(
                    f"the variable {name!r} has the name of a place, parameter or value", "Rename it."
                )
        for arc in transition.arcs:
            self._arc(arc, variables)
        tokenless = transition.rebuilt(
            "", "", lambda arcs: tuple(Arc("", a.weight) for a in arcs), lambda e: e
        )
        _reads(tokenless.expressions(), self._readable, "place or parameter", variables)
        if not isinstance(transition.priority, Integral) or abs(transition.priority) > PRIORITY:
            cause = f"the priority of {transition.name} cannot be {str(transition.priority)[:40]}"
            raise Error(cause, f"Give a whole number, at most {PRIORITY:,} either way.")
        if transition.delay:
            check_delay(transition.name, transition.delay)
        if call := transition.call:
            limits.check("levels of subnets", call.net.depth + 1, limits.NESTING, "Use fewer.")
            if transition.delay:
                raise Error(
                    f"{transition.name} has both a subnet and a delay", "Put the delay in the subnet."
                )
            if call.until not in (places := [place.name for place in call.net.places]):
                raise unknown(f"place of {call.net.name}", call.until, places)

    def _arc(self, arc: Arc, variables: Collection[str]) -> None:
        if arc.place not in self._places:
            raise unknown("place", arc.place, self._places)
        colours = self._places[arc.place].colours
        if len(arc.token) != len(colours):
            usage = f"{arc.place}({', '.join(colours)})" if colours else arc.place
            raise Error(f"a token of {arc.place} has {len(colours)} value(s)", f"The place is `{usage}`.")
        if not isinstance(arc.weight, tuple):
            whole(abs(arc.weight) if colours else arc.weight, f"the weight of an arc of {arc.place}")
        for value, colour in zip(arc.token, colours, strict=True):
            if value != ALL:
                self._known([colour])
                _reads(
                    [value], self._constants, "variable or value", [*variables, *self._colours[colour].values]
                )

    def _known(self, colours: Iterable[str]) -> None:
        for colour in colours:
            if colour not in self._colours:
                raise unknown("colour", colour, self._colours)


def check(net: Net) -> Net:
    """The net itself, once every part of it has been checked."""
    check_distinct(net)
    scope = Scope(net)
    for parts in (net.colours, net.parameters, net.places, net.transitions):
        for part in parts:
            scope.check(part)
    net.values()
    return net


def check_distinct(net: Net) -> None:
    _distinct("place", [place.name for place in net.places])
    _distinct("transition", [transition.name for transition in net.transitions])
    _distinct("parameter", [parameter.name for parameter in net.parameters])
    _distinct("colour", [colour.name for colour in net.colours])


def check_delay(name: str, delay: Delay) -> None:
    """Refuse the numbers that a delay cannot have. Those that depend on the marking are checked later."""
    given = dict(zip(LAWS[delay.law], delay.arguments, strict=True))
    known = {what: value for what, value in given.items() if not isinstance(value, tuple)}
    for what, value in known.items():
        least = (
            -float("inf") if (delay.law, what) in _SIGNED else known.get("low", 0) if what == "high" else 0
        )
        if not least <= value < float("inf") or (value == 0 and what in ("shape", "stages")):
            raise Error(f"the {what} of {name} cannot be {value:g}", f"Make it more than {least:g}.")
    if "stages" in known:
        whole(known["stages"], f"the stages of {name}")


def whole(amount: Expression, what: str) -> int:
    """A count of tokens as an integer."""
    if isinstance(amount, tuple) or not (0 <= amount <= TOKENS and amount % 1 == 0):
        raise Error(f"{what} cannot be {write(amount)}", f"Give a whole number from 0 to {TOKENS:.1e}.")
    return int(amount)


def moment(time: object, what: str) -> float:
    if not isinstance(time, Real) or not 0 <= float(time) < inf:
        raise Error(f"{what} cannot be {time!r}", "Give a finite number, 0 or more.")
    return float(time)


def _reads(
    expressions: Iterable[Expression], known: Collection[str], what: str, local: Collection[str] = ()
) -> None:
    for expression in expressions:
        for name in names(expression) if isinstance(expression, tuple) else ():
            if name not in known and name not in local:
                raise unknown(what, name, [*local, *sorted(known)])


def _distinct(what: str, declared: Iterable[str]) -> None:
    for name, count in Counter(declared).items():
        if count > 1:
            raise Error(f"the {what} {name!r} is declared twice", "Rename or remove one.")
