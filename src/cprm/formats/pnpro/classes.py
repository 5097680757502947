"""GreatSPN's colour classes: `circular p{1..N}`, `{a,b} is High + s{1..3} is Low`, and products `A * B`."""

import re
from math import isnan
from typing import NamedTuple

from cprm import limits
from cprm.errors import Error, unknown
from cprm.limits.nets import NODES
from cprm.logic.expressions import Expression, Name, fold, names, parse
from cprm.logic.graphs import reached
from cprm.xschema.checking import whole
from cprm.xschema.net import resolve
from cprm.xschema.parts import Colour, Parameter

_ORDERING = re.compile(r"\s*((?:(?:ordered|unordered|circular|enum|agent)\b\s*)*)(.*)", re.DOTALL)
_SUBCLASS = re.compile(r"\s*(\w*)\s*\{([^{}]*)\}\s*(?:is\s+(\w+))?\s*")


class Class(NamedTuple):
    """A class of one interval is a colour of numbers, written after `prefix`; any other is one of names.

    `subclasses` gives the values of each, or None for one that is the whole class.
    """

    colour: Colour
    prefix: str
    subclasses: dict[str, list[Expression] | None]

    def value(self, name: str) -> Expression | None:
        if name in self.colour.values:
            return Name(f"{self.colour.name}.{name}")
        numbered = self.colour.bounds and re.fullmatch(rf"{self.prefix}(\d+)", name)
        return float(numbered[1]) if numbered else None


class Classes:
    """`frozen` holds the parameters whose values had to be used to list the names of a class."""

    def __init__(self) -> None:
        self.simple: dict[str, Class] = {}
        self.frozen: dict[str, float] = {}
        self._domains: dict[str, tuple[Class, ...]] = {}

    def domain(self, name: str) -> tuple[Class, ...]:
        if name not in self._domains:
            raise unknown("colour class", name, self._domains)
        return self._domains[name]

    def single(self, name: str) -> Class:
        if name not in self.simple:
            raise unknown("simple colour class", name, self.simple)
        return self.simple[name]

    def define(self, name: str, definition: str, parameters: list[Parameter]) -> None:
        if "*" in definition:
            self._domains[name] = tuple(self.single(part.strip()) for part in definition.split("*"))
            return
        ordering, rest = _ORDERING.findall(definition)[0]
        parts = [found.groups("") for part in rest.split("+") if (found := _SUBCLASS.fullmatch(part))]
        if len(parts) != rest.count("+") + 1:
            raise Error(f"cannot read the colour class {definition[:80]!r}", "Write it like `c{1..N}`.")
        cyclic = bool({"ordered", "circular"} & set(ordering.split()))
        if len(parts) == 1 and ".." in parts[0][1]:
            prefix, interval, subclass = parts[0]
            bounds = tuple(fold(each, self.frozen) for each in _bounds(interval))
            made = Class(Colour(name, (), bounds, cyclic), prefix, {subclass: None})
        else:
            lists = [(subclass, self._values(prefix, body, parameters)) for prefix, body, subclass in parts]
            colour = Colour(name, tuple(value for _, values in lists for value in values), (), cyclic)
            made = Class(
                colour, "", {title: [Name(f"{name}.{v}") for v in values] for title, values in lists}
            )
        made.subclasses[name] = None
        self.simple[name], self._domains[name] = made, (made,)

    def freeze(self, parameters: list[Parameter]) -> list[Parameter]:
        return [
            Parameter(name, fold(value, self.frozen)) for name, value in parameters if name not in self.frozen
        ]

    def _values(self, prefix: str, body: str, parameters: list[Parameter]) -> list[str]:
        if ".." not in body:
            return [value.strip() for value in body.split(",")]
        defaults = dict(parameters)
        values, read = resolve(defaults), (name for each in _bounds(body) for name in names(each))
        for name in reached(read, lambda name: names(defaults.get(name, 0.0))):
            if isnan(values.get(name, float("nan"))):
                raise Error(f"{name} sizes a colour class but has no value", "Give it one in GreatSPN.")
            self.frozen[name] = values[name]
        low, high = (whole(fold(bound, values), "the bound of a class") for bound in _bounds(body))
        limits.check("values of a colour class", high - low, NODES, "Make it smaller.")
        return [f"{prefix}{number}" for number in range(low, high + 1)]


def _bounds(interval: str) -> tuple[Expression, ...]:
    return tuple(parse(end.strip()) for end in interval.split("..", 1))
