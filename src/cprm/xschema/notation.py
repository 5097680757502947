"""Arcs, delays and colours as text, the same in `.cprm` files and in `NetBuilder`."""

import re
from collections.abc import Iterable
from math import inf

from cprm.errors import Error, unknown
from cprm.logic.expressions import Expression, parse, quote, unquote, write
from cprm.xschema.parts import LAWS, Arc, Colour, Delay, Transition

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_NAME = re.compile(rf"{_QUOTED}|[^\W\d][\w.]*+")
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PIECE = re.compile(rf"{_QUOTED}|{_NUMBER}|[\w.]+|->|[<>=!]=|\S")
_ATOM = 9
"""A binding tighter than any operator's."""


def split(text: str, separator: str) -> list[str]:
    """The parts of a text between the separators that are outside quotes and brackets."""
    parts, start, depth = [], 0, 0
    for piece in _PIECE.finditer(text):
        depth += (piece[0] == "(") - (piece[0] == ")")
        if depth == 0 and piece[0].lower() == separator:
            parts.append(text[start : piece.start()].strip())
            start = piece.end()
    return [*parts, text[start:].strip()]


def read_name(text: str) -> str:
    if not _NAME.fullmatch(text):
        raise Error(f"cannot read the name {text[:80]!r}", "Use letters, digits and _, or put it in quotes.")
    return unquote(text)


def bracketed(text: str) -> tuple[str, list[str]]:
    """What comes before the brackets that end a text, and the items in them: `fork(x, y)`."""
    opened, depth = -1, 0
    for piece in _PIECE.finditer(text):
        if piece[0] == "(" and depth == 0:
            opened = piece.start()
        depth += (piece[0] == "(") - (piece[0] == ")")
    if opened < 0 or depth or not text.endswith(")"):
        return text, []
    return text[:opened].strip(), split(text[opened + 1 : -1], ",")


def read_arcs(text: str) -> tuple[Arc, ...]:
    """The arcs of `ready + 2 energy + fork(x)`. Commas may stand for the plus signs."""
    if not text.strip():
        return ()
    return tuple(_read_arc(term, text) for item in split(text, ",") for term in split(item, "+"))


def _read_arc(term: str, whole: str) -> Arc:
    head, token = bracketed(term)
    pieces = list(_PIECE.finditer(head))
    if not pieces or not _NAME.fullmatch(pieces[-1][0]):
        raise Error(f"cannot read the arcs {whole[:80]!r}", "Write them like `ready + 2 energy`.")
    weight = head[: pieces[-1].start()].strip().removesuffix("*")
    return Arc(unquote(pieces[-1][0]), parse(weight) if weight else 1.0, tuple(map(parse, token)))


def read_contents(place: str, text: str) -> tuple[Arc, ...]:
    """The tokens of a typed place: `(all)`, or `2 (red, 1) + (blue, 3)`."""
    terms = [bracketed(term) for term in split(text, "+")]
    if not all(token for _, token in terms):
        raise Error(f"cannot read the typed tokens {text[:80]!r}", "Write them like `2 (red) + (all)`.")
    return tuple(Arc(place, parse(weight or "1"), tuple(map(parse, token))) for weight, token in terms)


def write_arcs(arcs: Iterable[Arc], separator: str = " + ", *, places: bool = True) -> str:
    return separator.join(
        ("" if arc.weight == 1 else f"{write(arc.weight, _ATOM)} ")
        + (quote(arc.place) if places else "")
        + (f"({', '.join(map(write, arc.token))})" if arc.token else "")
        for arc in arcs
    )


def read_delay(text: str) -> Delay:
    """A fixed time, or a law such as `uniform(1, 2)`."""
    head, arguments = bracketed(text)
    law = head.lower()
    if law in LAWS:
        if len(arguments) != len(LAWS[law]):
            raise Error(f"cannot read the delay {text!r}", f"Write it as `{law}({', '.join(LAWS[law])})`.")
        return Delay(law, tuple(map(parse, arguments)))
    try:
        return Delay("fixed", (parse(text),))
    except Error:
        if arguments and law.isidentifier():
            raise unknown("kind of delay", head, LAWS) from None
        raise


def write_delay(delay: Delay) -> str:
    arguments = ", ".join(map(write, delay.arguments))
    return arguments if delay.law == "fixed" else f"{delay.law}({arguments})"


def read_servers(text: str) -> Expression:
    return inf if text.lower() == "infinite" else parse(text)


def write_options(transition: Transition) -> dict[str, str]:
    """The text of each option that is not at its default, arcs and subnets aside."""
    options = {"delay": write_delay(transition.delay)} if transition.delay else {}
    for option in ("guard", "weight", "priority", "servers"):
        if (value := getattr(transition, option)) != Transition._field_defaults[option]:
            options[option] = "infinite" if (option, value) == ("servers", inf) else write(value)
    return options | {flag: "" for flag in ("resumes", "silent") if getattr(transition, flag)}


def read_colour(name: str, text: str) -> Colour:
    """`red, green` or `1..N`, after `cyclic` if the first value follows the last."""
    rest = re.sub(r"^cyclic\s+(?=[^,\s])", "", text.strip(), flags=re.IGNORECASE)
    cyclic = rest != text.strip()
    if ".." in re.sub(_QUOTED, "", rest):
        bounds: tuple[Expression, ...] = tuple(parse(end.strip()) for end in rest.split("..", 1))
        return Colour(name, bounds=bounds, cyclic=cyclic)
    return Colour(name, tuple(read_name(value) for value in split(rest, ",")), cyclic=cyclic)


def write_colour(colour: Colour) -> str:
    values = "..".join(map(write, colour.bounds)) or ", ".join(map(quote, colour.values))
    return f"cyclic {values}" if colour.cyclic else values
