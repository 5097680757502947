"""Nets written in Python, in the notation of `.cprm` files."""

from collections.abc import Iterable, Mapping
from typing import Self

from cprm.errors import Error
from cprm.logic.expressions import Expression, parse
from cprm.xschema import notation
from cprm.xschema.checking import check, check_distinct
from cprm.xschema.net import Net
from cprm.xschema.parts import Arc, Call, Colour, Delay, Parameter, Place, Transition

Amount = float | str
"""A number, or an expression as text."""
Arcs = str | Mapping[str, Amount] | Iterable[str]
"""`"ready + 2 energy"`, `{"ready": 1, "energy": 2}` or `["ready", "lifted"]`."""


class NetBuilder:
    """Collects the parts of a net. Each method returns the builder; `build` checks and returns the net."""

    def __init__(self, name: str = "net", base: Net | None = None) -> None:
        self._base = Net(name).extend(base) if base else Net(name)
        self._included: list[Net] = []
        self._places: list[Place] = []
        self._transitions: list[Transition] = []
        self._parameters: list[Parameter] = []
        self._colours: list[Colour] = []

    def parameter(self, name: str, default: Amount) -> Self:
        self._parameters.append(Parameter(name, _amount(default)))
        return self

    def colour(self, name: str, values: str | Iterable[str], *, cyclic: bool = False) -> Self:
        """A type of token: a list of names, or text such as `"1..N"`."""
        colour = (
            notation.read_colour(name, values) if isinstance(values, str) else Colour(name, tuple(values))
        )
        self._colours.append(colour._replace(cyclic=cyclic or colour.cyclic))
        return self

    def place(
        self, name: str, tokens: Amount = 0, *, capacity: Amount | None = None, colours: Iterable[str] = ()
    ) -> Self:
        """The `tokens` of a place with `colours` are written like `"2 (red) + (all)"`."""
        types = (colours,) if isinstance(colours, str) else tuple(colours)
        contents = notation.read_contents(name, str(tokens)) if types and tokens else ()
        bound = None if capacity is None else _amount(capacity)
        self._places.append(Place(name, 0.0 if types else _amount(tokens), bound, types, contents))
        return self

    def transition(
        self,
        name: str,
        inputs: Arcs = "",
        outputs: Arcs = "",
        *,
        needs: Arcs = "",
        unless: Arcs = "",
        guard: Amount = 1,
        rate: Amount | None = None,
        delay: Amount | None = None,
        weight: Amount = 1,
        priority: int = 0,
        servers: Amount = 1,
        resumes: bool = False,
        silent: bool = False,
        variables: Mapping[str, str] | None = None,
        runs: Net | None = None,
        until: str = "",
        timeout: Amount | None = None,
        otherwise: Arcs = "",
    ) -> Self:
        """Each option is the statement of the same name; `variables` gives each variable its colour."""
        if rate is not None and delay is not None:
            raise Error(f"{name} has both a rate and a delay", "Keep one.")
        if (runs is None and (until or timeout is not None)) or (otherwise and timeout is None):
            raise Error(
                f"{name} waits for nothing", "`until` and `timeout` need `runs`; `otherwise`, `timeout`."
            )
        timing = None if rate is None else Delay("exponential", (_amount(rate),))
        patience = None if timeout is None else _amount(timeout)
        call = None if runs is None else Call(runs, until, patience, _arcs(otherwise))
        self._transitions.append(
            Transition(
                name,
                _arcs(inputs),
                _arcs(outputs),
                _arcs(needs),
                _arcs(unless),
                _amount(guard),
                timing if delay is None else notation.read_delay(str(delay)),
                _amount(weight),
                priority,
                notation.read_servers(servers) if isinstance(servers, str) else float(servers),
                resumes,
                call,
                tuple((variables or {}).items()),
                silent=bool(silent),
            )
        )
        return self

    def include(self, other: Net, prefix: str) -> Self:
        """Add a copy of another net, whose `ready` is then called `PREFIX.ready`."""
        self._included.append(other.prefixed(prefix))
        return self

    def build(self) -> Net:
        parts = (tuple(self._places), tuple(self._transitions), tuple(self._parameters), tuple(self._colours))
        own = Net(self._base.name, *parts)
        check_distinct(own)
        return check(self._base.extend(*self._included, own))


def _amount(amount: Amount) -> Expression:
    if isinstance(amount, str):
        return parse(amount.strip())
    try:
        return float(amount)
    except TypeError:
        remedy = 'Give a number, or an expression as text, like "2 * waiting".'
        raise Error(f"a {type(amount).__name__} is no amount", remedy) from None


def _arcs(arcs: Arcs) -> tuple[Arc, ...]:
    if isinstance(arcs, str):
        return notation.read_arcs(arcs)
    if isinstance(arcs, Mapping):
        return tuple(Arc(place, _amount(weight)) for place, weight in arcs.items())
    return tuple(map(Arc, arcs))
