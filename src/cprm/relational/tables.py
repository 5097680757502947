"""Conditional probability tables, what their parents are, and the rules that spell one out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm import limits
from cprm.errors import Error, Location, located, unknown
from cprm.limits.networks import TABLE_ENTRIES
from cprm.logic.expressions import Apply, Expression, Name, fold, names

Domains = Mapping[str, Sequence[str]]
"""The values of each attribute that may be read."""
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class Type(NamedTuple):
    """The values of an attribute. Each value of a subtype stands for one of its base."""

    values: tuple[str, ...]
    name: str = ""
    base: "Type | None" = None
    up: tuple[int, ...] = ()
    """[value] Its position among those of `base`."""

    @property
    def depth(self) -> int:
        """How many types it extends."""
        return self.base.depth + 1 if self.base else 0

    def cast(self, to: "Type") -> tuple[int, ...] | None:
        """[value] Its position among those of this type or a supertype; None if `to` is neither."""
        if self == to or (self.values == to.values and not (self.name and to.name)):
            return tuple(range(len(self.values)))
        further = self.base.cast(to) if self.base else None
        return further and tuple(further[each] for each in self.up)


BOOLEAN = Type(("false", "true"), "boolean")


class Read(NamedTuple):
    """An attribute at the end of a slot chain, taken as a value of `type`."""

    slots: tuple[str, ...]
    attribute: str
    type: Type
    previous: bool = False


class External(NamedTuple):
    """A condition on names that are no attributes, as the class writes it. It is false or true."""

    condition: Expression

    @property
    def type(self) -> Type:
        return BOOLEAN


class Term(NamedTuple):
    source: Read | External
    """It may reach any number of instances. An `External` here reads one name."""
    numbers: tuple[int, ...]
    """[value of the source] What it counts for."""


class Aggregate(NamedTuple):
    """One number made of those of all that the terms reach."""

    kind: str
    terms: tuple[Term, ...]
    type: Type
    outcomes: tuple[int, ...]
    """[number] The value that it gives. The last also stands for every larger number."""
    lowest: int = 0
    """For a sum: the total that the first outcome is for, with every smaller one."""


Parent = Read | Aggregate | External


class Table(NamedTuple):
    parents: tuple[str, ...]
    """As they are written: `wear`, `previous.wear`, `shop.climate`, `exists(machines.wear == high)`."""
    values: NDArray[np.float64]
    """An axis for each parent, then one for the attribute."""
    reads: tuple[Parent, ...] = ()
    """What each parent is."""
    defined: bool = False
    """Whether the attribute just is its one parent, an aggregate, so that there is nothing to learn."""


class Rule(NamedTuple):
    """The first rule that holds gives a row. Every `scales` rule that holds then multiplies its odds."""

    condition: Expression
    row: tuple[float, ...]
    scales: bool = False
    where: Location | None = None


def tabulate(rules: Sequence[Rule], domains: Domains) -> Table:
    conditions = []
    for rule in rules:
        with located(rule.where):
            conditions.append(numbered(rule.condition, domains))
    parents = tuple(dict.fromkeys(name for condition in conditions for name in names(condition)))
    shape = _shape(parents, domains)
    axes = np.ix_(*(value_numbers(tuple(domains[name])) for name in parents))
    numbers = dict(zip(parents, axes, strict=True))
    limits.check(
        "entries in a table",
        math.prod(shape) * len(rules[0].row if rules else ()),
        TABLE_ENTRIES,
        "Use fewer values.",
    )
    first, odds = np.full(shape, -1), np.ones((*shape, len(rules[0].row) if rules else 1))
    for position, (rule, condition) in enumerate(zip(rules, conditions, strict=True)):
        holds = np.broadcast_to(_holds(condition, numbers, domains), shape)
        if not rule.scales:
            holds = holds & (first < 0)
            first[holds] = position
        odds[holds] *= rule.row
    totals = odds.sum(axis=-1, keepdims=True)
    for states in np.argwhere((first < 0) | (totals[..., 0] == 0))[:1]:
        shown = " and ".join(
            f"{name} == {domains[name][at]}" for name, at in zip(parents, states, strict=True)
        )
        raise Error(f"no probabilities are given for {shown or 'this attribute'}", "Add `otherwise: ...`.")
    return Table(parents, odds / totals)


def _holds(condition: Expression, numbers: Mapping[str, NDArray[Any]], domains: Domains) -> Any:
    """Where a condition is true. `numbers[parent]` has those of its values along its own axis.

    It is taken apart as far as it can be, as what is left is worked out for each combination in turn.
    """
    match condition:
        case Apply("and" | "or" as sign, parts):
            join = np.logical_and if sign == "and" else np.logical_or
            return reduce(join, (_holds(each, numbers, domains) for each in parts))
        case Apply("==", (Name(name), float(number))):
            return numbers[name] == number
    read = sorted(names(condition), key=list(numbers).index)
    holds = np.array([bool(fold(condition, case)) for case in cases(read, domains)])
    return holds.reshape([axis.size if name in read else 1 for name, axis in numbers.items()])


def _shape(parents: Sequence[str], domains: Domains) -> list[int]:
    sizes = [len(domains[name]) for name in parents]
    rows = math.prod(max(size, 2) for size in sizes)
    limits.check("rows in a table", rows, limits.RULE_ROWS, "Give the attribute fewer parents.")
    return sizes


def cases(parents: Sequence[str], domains: Domains) -> Iterator[dict[str, float]]:
    """Every assignment of value numbers to the parents, in the order of a table's rows."""
    _shape(parents, domains)
    numbers = [value_numbers(tuple(domains[name])) for name in parents]
    return (dict(zip(parents, states, strict=True)) for states in product(*numbers))


@lru_cache(maxsize=1024)
def numerals(values: tuple[str, ...]) -> tuple[float, ...] | None:
    """The numbers that the values spell, if they all do."""
    try:
        numbers = tuple(map(float, values))
    except ValueError:
        return None
    return numbers if all(map(math.isfinite, numbers)) and len(set(numbers)) == len(numbers) else None


def value_numbers(values: tuple[str, ...]) -> tuple[float, ...]:
    """What each value is in arithmetic: the number that it spells, or else its position."""
    return numerals(values) or tuple(map(float, range(len(values))))


def numbered(expression: Expression, domains: Domains) -> Expression:
    """The expression with each value that an attribute is compared with replaced by its number."""
    match expression:
        case Apply(sign, (Name(attribute), other)) if sign in COMPARISONS and attribute in domains:
            values = tuple(domains[attribute])
            if isinstance(other, Name) and (other.text in values or other.text not in domains):
                return Apply(sign, (Name(attribute), _number(attribute, other.text, values)))
            if isinstance(other, float) and not numerals(values):
                return Apply(sign, (Name(attribute), _number(attribute, f"{other:g}", values)))
            if isinstance(other, Name):
                theirs = tuple(domains[other.text])
                if theirs != values and not (numerals(theirs) and numerals(values)):
                    cause = f"{attribute} and {other.text} do not have the same values"
                    raise Error(cause, "Compare each with a value.")
            return Apply(sign, (Name(attribute), numbered(other, domains)))
        case Apply(sign, arguments):
            return Apply(sign, tuple(numbered(each, domains) for each in arguments))
        case Name(attribute) if attribute not in domains:
            raise unknown("attribute", attribute, domains)
    return expression


def _number(attribute: str, value: str, values: tuple[str, ...]) -> float:
    if value not in values:
        raise unknown(f"value of {attribute},", value, values)
    return value_numbers(values)[values.index(value)]
