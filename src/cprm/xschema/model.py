"""A net made ready for questions: flat, with its parameters bound, and with its users' names at hand."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NoReturn, TypeVar

import numpy as np

from cprm.errors import Error, unknown, unknown_key
from cprm.logic.expressions import Expression, Name, apply, fold, join, names, parse
from cprm.xschema import flat
from cprm.xschema.checking import value_names
from cprm.xschema.formulas import Floats
from cprm.xschema.net import Net
from cprm.xschema.parts import Place, Transition

DEADLOCK = "deadlock"
"""In a condition, it holds where no transition is enabled."""

Value = TypeVar("Value")


class Named(dict[str, Value]):
    """A read-only table by name."""

    def __missing__(self, name: str) -> NoReturn:
        raise unknown_key("name", name, self)

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("a result cannot be changed; copy it with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Named, (dict(self),)


class Model:
    """`net` is the flat, bound form of `source`."""

    def __init__(self, source: Net) -> None:
        self.source = source
        self.net = flat.bind(source)
        self.places = _groups(self.net.places)
        self.transitions = _groups(self.net.transitions)

    def expression(self, text: str) -> Expression:
        """A condition or a quantity over places and parameters."""
        if not isinstance(text, str):
            raise Error(f"a condition cannot be {text!r}", 'Write it as text, like "done >= 1".')
        expression = Name(text) if text in self.places else parse(text.strip())
        known: dict[str, Expression] = {}
        for name in names(expression):
            if name in self.places:
                known[name] = join("+", [Name(self.net.places[each].name) for each in self.places[name]], 0.0)
            elif name in self._constants:
                known[name] = self._constants[name]
            elif name == DEADLOCK:
                bounds = flat.capacities(self.net)
                live = join("or", [flat.enabling(each, bounds) for each in self.net.transitions], 0.0)
                known[name] = apply("not", live)
            else:
                raise unknown("place or parameter", name, [*self.places, *self.net.values(), DEADLOCK])
        return fold(expression, known)

    def condition(self, text: str) -> Expression:
        """An expression that is 1 or 0."""
        return apply("!=", self.expression(text), 0.0)

    @cached_property
    def _constants(self) -> dict[str, float]:
        return value_names(self.source.colours) | self.net.values()


def totalled(groups: dict[str, list[int]], values: Floats) -> Named[float]:
    """The value of each place or transition, and the sum for each that has typed tokens."""
    numbers = values.tolist()
    return Named({name: sum([numbers[each] for each in members]) for name, members in groups.items()})


def summed(groups: Iterable[list[int]], values: Floats) -> Floats:
    """A column for each group, from a column for each of their members."""
    columns = [values[:, members].sum(axis=1) for members in groups]
    return np.stack(columns, axis=1) if columns else values[:, :0]


def _groups(parts: Sequence[Place | Transition]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for number, part in enumerate(parts):
        if part.family:
            groups.setdefault(part.family, []).append(number)
        groups[part.name] = [number]
    return groups
