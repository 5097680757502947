"""The `net` and `colour` blocks of the model language."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from cprm import limits
from cprm.errors import Error, Location, located, unknown
from cprm.formats.cprm.outline import Statement, dispatch
from cprm.limits.nets import NODES
from cprm.logic import expressions
from cprm.logic.expressions import parse, quote
from cprm.xschema import notation
from cprm.xschema.checking import Scope, check_delay
from cprm.xschema.net import Net
from cprm.xschema.parts import Call, Colour, Delay, Parameter, Place, Transition

KEYWORDS = ("parameter", "place", "transition", "include")
"""The statements that `read_net` takes."""

_ATTRIBUTES = ("attribute", "dynamic", "continuous")
_CAPACITY = re.compile(r'((?:[^"]|"(?:[^"\\]|\\.)*+")+?)(?<=[\w)"])\s++capacity\s++(.+)', re.IGNORECASE)

Part = Colour | Parameter | Place | Transition


def read(statements: Sequence[Statement]) -> Net:
    """The last net of a file. Those before it are there for it to extend, include or run."""
    nets = read_all(statements)
    if not nets:
        raise Error("the file declares no net", "Start one with `net NAME`.", statements[0].where)
    return list(nets.values())[-1]


def read_all(statements: Iterable[Statement]) -> dict[str, Net]:
    """The nets of `net` and `colour` statements, by name. Each can use only what comes before it."""
    nets: dict[str, Net] = {}
    colours: dict[str, Colour] = {}

    def colour(statement: Statement) -> None:
        name, values = statement.fields("colour NAME = VALUES")
        _declare(colours, notation.read_colour(name, values))

    def net(statement: Statement) -> None:
        name, base = statement.fields("net NAME [extends NAME]", block=True)
        for line in (each for each in statement.block if each.keyword in _ATTRIBUTES):
            remedy = f"Write `class {name}` for `net {name}`, and declare an instance of it."
            raise Error("a plain net has no attributes", remedy, line.where)
        parent = _named(base, nets) if base else None
        _declare(nets, read_net(name, statement.block, parent, nets, colours.values()))

    statements = list(statements)
    for line in (each for each in statements if each.keyword in KEYWORDS):
        raise Error(f"this {line.keyword} is outside any net", "Indent it under `net NAME`.", line.where)
    dispatch(statements, {"net": net, "colour": colour})
    return nets


def read_net(
    name: str,
    statements: Iterable[Statement],
    base: Net | None = None,
    nets: Mapping[str, Net] | None = None,
    colours: Iterable[Colour] = (),
) -> Net:
    """`base`, extended by the statements of a block. `nets` are those that it may include or run."""
    block = _Block([base] if base else [], nets or {})
    statements = list(statements)
    check_indents(statements)
    dispatch(statements, {keyword: getattr(block, keyword) for keyword in KEYWORDS})
    used = {colour for place in block.places.values() for colour in place.colours}
    used |= {colour for each in block.transitions.values() for _, colour in each.variables}
    own = Net(
        name,
        tuple(block.places.values()),
        tuple(block.transitions.values()),
        tuple(block.parameters.values()),
        tuple(colour for colour in colours if colour.name in used),
    )
    net = Net(name).extend(*block.bases, own)
    scope = Scope(net)
    for part, where in block.written:
        with located(where):
            scope.check(part)
    for colour in own.colours:
        scope.check(colour)
    net.values()
    return net


def check_indents(statements: Sequence[Statement]) -> None:
    """Refuse a transition's option that stands beside it."""
    for before, line in pairwise(statements):
        if before.keyword == "transition" and line.keyword in (*_Options.KEYWORDS, "sets"):
            cause = f"`{line.keyword}` belongs under a transition"
            raise Error(cause, "Indent it further than the transition.", line.where)


def _named(name: str, nets: Mapping[str, Net]) -> Net:
    if name not in nets:
        raise unknown("net", name, nets)
    return nets[name]


def _declare(declared: dict[str, Any], part: Part | Net) -> None:
    if part.name in declared:
        raise Error(
            f"the {type(part).__name__.lower()} {part.name!r} is declared twice", "Rename or remove one."
        )
    declared[part.name] = part


class _Block:
    """The parts of one net. `written` lists what to check once all the names are known, with its line."""

    def __init__(self, bases: list[Net], nets: Mapping[str, Net]) -> None:
        self.bases, self._size = bases, sum(map(_size, bases))
        self._nets = nets
        self.parameters: dict[str, Parameter] = {}
        self.places: dict[str, Place] = {}
        self.transitions: dict[str, Transition] = {}
        self.written: list[tuple[Part, Location]] = []

    def include(self, statement: Statement) -> None:
        name, prefix = statement.fields("include NAME as NAME")
        self._size += _size(net := _named(name, self._nets))
        limits.check("parts of a net", self._size, NODES, "Include fewer copies.")
        self.bases.append(net.prefixed(prefix))

    def parameter(self, statement: Statement) -> None:
        for item in _listed(statement, "parameter ITEMS"):
            name, default = statement._replace(text=f"parameter {item}").fields("parameter NAME = VALUE")
            self._add(self.parameters, Parameter(name, parse(default)), statement)

    def place(self, statement: Statement) -> None:
        for item in _listed(statement, "place ITEMS"):
            declared, *capacity = _split_capacity(item)
            head, *start = notation.split(declared, "=")
            if len(start) > 1:
                raise Error(f"cannot read {item[:80]!r}", "Write it as `NAME = TOKENS capacity LIMIT`.")
            written, colours = notation.bracketed(head)
            place = Place(notation.read_name(written), colours=tuple(map(notation.read_name, colours)))
            if start and colours:
                place = place._replace(contents=notation.read_contents(place.name, start[0]))
            elif start:
                place = place._replace(tokens=parse(start[0]))
            self._add(
                self.places, place._replace(capacity=parse(capacity[0]) if capacity else None), statement
            )

    def transition(self, statement: Statement) -> None:
        name, arcs = statement.fields("transition NAME: ARCS", block=True)
        sides = notation.split(arcs, "->")
        if len(sides) != 2:
            raise Error(f"cannot read {arcs[:80]!r}", "Write it as `transition NAME: INPUTS -> OUTPUTS`.")
        transition = Transition(name, notation.read_arcs(sides[0]), notation.read_arcs(sides[1]))
        options = _Options(name, self._nets)
        for line in statement.block:
            if line.keyword in _Options.KEYWORDS and line.text[len(line.keyword) :].lstrip()[:1] in (
                ":",
                "=",
            ):
                cause = f"no sign may follow `{line.keyword}`"
                raise Error(cause, "Leave it out, as in `rate 0.5`.", line.where)
        dispatch(statement.block, dict.fromkeys(_Options.KEYWORDS, options.read))
        transition = transition._replace(variables=options.fields.get("variables", ()))
        self.written.append((transition, statement.where))
        for fields, where in options.lines:
            self.written.append((Transition(name, **{"variables": transition.variables, **fields}), where))
        self._add(self.transitions, transition._replace(**options.fields), statement)

    def _add(self, declared: dict[str, Any], part: Part, statement: Statement) -> None:
        _declare(declared, part)
        self.written.append((part, statement.where))


def _size(net: Net) -> int:
    return len(net.places) + len(net.transitions) + len(net.parameters)


def _split_capacity(item: str) -> list[str]:
    """A place and its capacity. Where a name is due, `capacity` is a name like any other."""
    found = _CAPACITY.fullmatch(item)
    return list(found.groups()) if found else [item]


def _listed(statement: Statement, usage: str) -> list[str]:
    return [item for item in notation.split(statement.fields(usage)[0], ",") if item]


class _Options:
    """The lines under a transition, as the fields of `Transition` that they set."""

    KEYWORDS = (
        *("for", "needs", "unless", "guard", "rate", "delay", "weight"),
        *("priority", "servers", "resumes", "silent", "runs", "timeout"),
    )

    def __init__(self, name: str, nets: Mapping[str, Net]) -> None:
        self._name = name
        self._nets = nets
        self.fields: dict[str, Any] = {}
        self.lines: list[tuple[dict[str, Any], Location]] = []

    def read(self, statement: Statement) -> None:
        field, value = self._field(statement)
        self.lines.append(({field: value}, statement.where))
        if field in self.fields and field in ("needs", "unless", "variables"):
            value = self.fields[field] + value
        elif field in self.fields and field == "guard":
            value = expressions.shallow(expressions.Apply("and", (self.fields[field], value)))
        elif field in self.fields and statement.keyword != "timeout":
            raise Error(f"{self._name} already has a {field.replace('delay', 'rate or delay')}", "Keep one.")
        self.fields[field] = value

    def _field(self, statement: Statement) -> tuple[str, Any]:
        keyword = statement.keyword
        match keyword:
            case "for":
                items = [
                    statement._replace(text=f"for {item}") for item in _listed(statement, "for VARIABLES")
                ]
                return "variables", tuple(item.fields("for NAME in NAME") for item in items)
            case "resumes" | "silent":
                statement.fields(keyword)
                return keyword, True
            case "runs":
                name, until = statement.fields("runs NAME until NAME")
                return "call", Call(_named(name, self._nets), until)
            case "timeout":
                return "call", self._timeout(statement)
        (text,) = statement.fields(f"{keyword} VALUE")
        match keyword:
            case "needs" | "unless":
                return keyword, notation.read_arcs(text)
            case "rate":
                return "delay", Delay("exponential", (parse(text),))
            case "delay":
                return keyword, notation.read_delay(text)
            case "priority":
                if not text.removeprefix("-").isdecimal() or len(text) > 9:
                    raise Error(f"the priority cannot be {text[:40]!r}", "Give a whole number.")
                return keyword, int(text)
            case "servers":
                return keyword, notation.read_servers(text)
        return keyword, parse(text)

    def _timeout(self, statement: Statement) -> Call:
        call: Call | None = self.fields.get("call")
        if call is None or call.timeout is not None:
            raise Error("a timeout needs a subnet to wait for", "Put one after `runs NET until PLACE`.")
        time, *rest = notation.split(statement.fields("timeout TIME")[0], "->")
        check_delay(self._name, Delay("fixed", (parse(time),)))
        return call._replace(timeout=parse(time), otherwise=notation.read_arcs(" -> ".join(rest)))


def write(thing: object) -> list[str]:
    if not isinstance(thing, Net):
        raise Error(f"a {type(thing).__name__} cannot be saved as .cprm", "Save the net itself.")
    titles: dict[Net, str] = {}
    collect(thing, titles)
    colours: dict[str, Colour] = {}
    for colour in (colour for net in titles for colour in net.colours):
        if colours.setdefault(colour.name, colour) != colour:
            raise Error(f"two different colours are called {colour.name!r}", "Rename one.")
    lines = [f"colour {quote(name)} = {notation.write_colour(colour)}" for name, colour in colours.items()]
    for net, title in titles.items():
        lines += [""] if lines else []
        lines += write_net(replace(net, name=title), titles)
    return lines


def collect(net: Net, titles: dict[Net, str]) -> None:
    """Give a net a title of its own, after the subnets that it runs."""
    if net in titles:
        return
    for transition in net.transitions:
        if transition.call:
            collect(transition.call.net, titles)
    titles[net] = f"{net.name}_{len(titles)}" if net.name in titles.values() else net.name


def write_net(net: Net, titles: Mapping[Net, str]) -> Iterator[str]:
    yield from (f"# {' '.join(note.split())}" for note in net.notes)
    yield f"net {quote(net.name)}"
    for name, default in net.parameters:
        yield f"  parameter {quote(name)} = {expressions.write(default)}"
    for place in net.places:
        colours = f"({', '.join(map(quote, place.colours))})" if place.colours else ""
        tokens = notation.write_arcs(place.contents, places=False) or expressions.write(place.tokens)
        capacity = "" if place.capacity is None else f" capacity {expressions.write(place.capacity)}"
        yield f"  place {quote(place.name)}{colours}{'' if tokens == '0' else f' = {tokens}'}{capacity}"
    for each in net.transitions:
        arcs = f"{notation.write_arcs(each.inputs)} -> {notation.write_arcs(each.outputs)}"
        yield f"  transition {quote(each.name)}: {arcs.strip()}"
        yield from (f"    {line}" for line in _write_options(each, titles))


def _write_options(transition: Transition, titles: Mapping[Net, str]) -> Iterator[str]:
    if transition.variables:
        yield "for " + ", ".join(f"{quote(name)} in {quote(colour)}" for name, colour in transition.variables)
    for keyword, arcs in (("needs", transition.needs), ("unless", transition.unless)):
        if arcs:
            yield f"{keyword} {notation.write_arcs(arcs, ', ')}"
    options = notation.write_options(transition)
    if transition.delay and transition.delay.law == "exponential":
        del options["delay"]
        yield f"rate {expressions.write(transition.delay.arguments[0])}"
    yield from (f"{keyword} {text}".rstrip() for keyword, text in options.items())
    if call := transition.call:
        yield f"runs {quote(titles[call.net])} until {quote(call.until)}"
        if call.timeout is not None:
            otherwise = notation.write_arcs(call.otherwise)
            yield f"timeout {expressions.write(call.timeout)} -> {otherwise}".rstrip()
