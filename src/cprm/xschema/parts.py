"""The parts of a net: immutable, hashable and cheap."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from cprm.logic.expressions import Expression, Name, join

if TYPE_CHECKING:
    from cprm.xschema.net import Net

ALL = Name("all")
"""In a typed token, it stands for one token of each value."""

LAWS = {
    "exponential": ("rate",),
    "fixed": ("time",),
    "erlang": ("stages", "rate"),
    "uniform": ("low", "high"),
    "weibull": ("shape", "scale"),
    "lognormal": ("mu", "sigma"),
}
"""The arguments of each kind of delay."""

Change = Callable[[Expression], Expression]


class Parameter(NamedTuple):
    """A number that can be set at run time. Its default may read other parameters."""

    name: str
    default: Expression = 0.0


class Colour(NamedTuple):
    """A type of token: named `values`, which count from 0, or else the whole numbers of `bounds`.

    In a `cyclic` colour the first value follows the last.
    """

    name: str
    values: tuple[str, ...] = ()
    bounds: tuple[Expression, ...] = ()
    cyclic: bool = False


class Arc(NamedTuple):
    """`weight` tokens of a place; 0 is no arc. For a typed place, `token` has a value for each colour."""

    place: str
    weight: Expression = 1.0
    token: tuple[Expression, ...] = ()

    def rewritten(self, prefix: str, change: Change) -> "Arc":
        return Arc(prefix + self.place, change(self.weight), tuple(map(change, self.token)))


def totals(arcs: Iterable[Arc]) -> dict[str, Expression]:
    """The whole weight on each place."""
    weights: dict[str, list[Expression]] = {}
    for place, weight, _ in arcs:
        weights.setdefault(place, []).append(weight)
    return {place: own[0] if len(own) == 1 else join("+", own, 0.0) for place, own in weights.items()}


class Place(NamedTuple):
    """A place starts with `tokens`, or with `contents` if it has `colours`.

    `capacity` bounds its tokens of each value. `family` names the typed place that it was unfolded from.
    """

    name: str
    tokens: Expression = 0.0
    capacity: Expression | None = None
    colours: tuple[str, ...] = ()
    contents: tuple[Arc, ...] = ()
    family: str = ""

    def rewritten(self, prefix: str, change: Change) -> "Place":
        return Place(
            prefix + self.name,
            change(self.tokens),
            None if self.capacity is None else change(self.capacity),
            self.colours,
            tuple(arc.rewritten(prefix, change) for arc in self.contents),
            self.family and prefix + self.family,
        )


class Delay(NamedTuple):
    """How long a transition takes: one of `LAWS`, with its arguments."""

    law: str
    arguments: tuple[Expression, ...]


class Call(NamedTuple):
    """What a hierarchical transition waits for: a token in the place `until` of its own copy of `net`.

    If `timeout` passes first, the tokens go to `otherwise` instead of the outputs.
    """

    net: "Net"
    until: str
    timeout: Expression | None = None
    otherwise: tuple[Arc, ...] = ()


class Transition(NamedTuple):
    """`inputs` are resource arcs, `needs` enable arcs and `unless` inhibitor arcs.

    With no `delay` it is instantaneous. A weight or a rate of 0 disables it. `servers` may be infinite. If it
    `resumes`, it keeps its elapsed time while disabled. `variables` pairs each variable with its colour, and
    `family` names the transition that it was unfolded from. Event logs leave out one that is `silent`.
    """

    name: str
    inputs: tuple[Arc, ...] = ()
    outputs: tuple[Arc, ...] = ()
    needs: tuple[Arc, ...] = ()
    unless: tuple[Arc, ...] = ()
    guard: Expression = 1.0
    delay: Delay | None = None
    weight: Expression = 1.0
    priority: int = 0
    servers: Expression = 1.0
    resumes: bool = False
    call: Call | None = None
    variables: tuple[tuple[str, str], ...] = ()
    family: str = ""
    silent: bool = False

    @property
    def arcs(self) -> tuple[Arc, ...]:
        return (
            self.inputs + self.outputs + self.needs + self.unless + (self.call.otherwise if self.call else ())
        )

    def expressions(self) -> Iterator[Expression]:
        yield from (self.guard, self.weight, self.servers, *(self.delay.arguments if self.delay else ()))
        if self.call and self.call.timeout is not None:
            yield self.call.timeout
        for arc in self.arcs:
            yield from (arc.weight, *arc.token)

    def rewritten(self, prefix: str, change: Change) -> "Transition":
        """A copy with `prefix` before its name and its arcs' places, and each expression changed."""
        return self.rebuilt(
            prefix + self.name,
            self.family and prefix + self.family,
            lambda arcs: tuple([arc.rewritten(prefix, change) for arc in arcs]),
            change,
        )

    def rebuilt(
        self, name: str, family: str, move: Callable[[tuple[Arc, ...]], tuple[Arc, ...]], change: Change
    ) -> "Transition":
        """A copy with each list of arcs moved, and each expression outside them changed."""
        delay, call = self.delay, self.call
        if call and call.timeout is not None:
            call = Call(call.net, call.until, change(call.timeout), move(call.otherwise))
        return Transition(
            name,
            move(self.inputs),
            move(self.outputs),
            move(self.needs),
            move(self.unless),
            change(self.guard),
            delay and Delay(delay.law, tuple(map(change, delay.arguments))),
            change(self.weight),
            self.priority,
            change(self.servers),
            self.resumes,
            call,
            self.variables,
            family,
            self.silent,
        )
