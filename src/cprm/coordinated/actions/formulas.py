"""States and formulas as bits: each value of each fluent has one, as it has one place in the net.

A state has one bit of each fluent. A mask with several stands for all the states that it allows.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from cprm import limits
from cprm.coordinated.actions.laws import Fluent
from cprm.errors import Error, unknown
from cprm.limits.actions import ATOMS, VALUES
from cprm.logic.expressions import Apply, Expression, Name
from cprm.sheets.cells import true_position


class Clause(NamedTuple):
    """It holds if the state has one of `values`, or if one of `parts` holds."""

    values: int
    parts: "tuple[Formula, ...]"
    reach: int
    """The bits in it, at any depth. Only gaining one of them can make it true."""


Formula = tuple[Clause, ...]
"""A conjunction. Nothing in it is negated: `not F is V` lists the other values of F."""


def holds(formula: Formula, state: int) -> bool:
    """For a mask that allows several states, False means that it holds in none."""
    for values, parts, _ in formula:
        if not (values & state or (parts and any(holds(part, state) for part in parts))):
            return False
    return True


def among(values: int) -> Formula:
    return (Clause(values, (), values),)


def either(formulas: Sequence[Formula]) -> Formula:
    if not all(formulas):
        return ()
    single = [formula[0] for formula in formulas if len(formula) == 1]
    parts = (*(part for each in single for part in each.parts), *(each for each in formulas if len(each) > 1))
    return (Clause(union(each.values for each in single), parts, union(map(reach, formulas))),)


def both(formulas: Iterable[Formula]) -> Formula:
    return tuple(clause for formula in formulas for clause in formula)


def reach(formula: Formula) -> int:
    return formula[0].reach if len(formula) == 1 else union(clause.reach for clause in formula)


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def bits(mask: int) -> Iterator[int]:
    while mask:
        yield (lowest := mask & -mask)
        mask ^= lowest


class Vocabulary:
    """The fluents, and which bit is whose."""

    def __init__(self, fluents: Sequence[Fluent]) -> None:
        self.states = {each.name: each.values for each in fluents}
        self.atoms = [(each.name, value) for each in fluents for value in each.values]
        """[bit's position] Its fluent and value."""
        limits.check("values of fluents", len(self.atoms), VALUES, "Split the theory.")
        self.bit = {atom: 1 << position for position, atom in enumerate(self.atoms)}
        self._masks = {name: union(self.bit[name, each] for each in own) for name, own in self.states.items()}
        self._spent = 0

    def mask(self, fluent: str) -> int:
        if fluent not in self._masks:
            raise unknown("fluent", fluent, self._masks)
        return self._masks[fluent]

    def atom(self, bit: int) -> tuple[str, str]:
        return self.atoms[bit.bit_length() - 1]

    def owner(self, mask: int) -> int:
        """All the bits of the fluent that has the highest of these."""
        return self._masks[self.atoms[mask.bit_length() - 1][0]]

    def owners(self, mask: int) -> Iterator[int]:
        while mask:
            yield (owner := self.owner(mask))
            mask &= ~owner

    def formula(self, tree: Expression, truth: bool = True) -> Formula:
        """What holds where a parsed formula has this truth value."""
        self._spent = 0
        return self._lower(tree, truth)

    def _lower(self, tree: Expression, truth: bool) -> Formula:
        self._spent += 1
        if self._spent > ATOMS:
            limits.check("atoms in a formula", self._spent, ATOMS, "Name its parts with dependent fluents.")
        match tree:
            case Name(fluent):
                mask, values = self.mask(fluent), self.states[fluent]
                if (true := true_position(values)) is None:
                    raise Error(f"{fluent} is not true or false", f"Write `{fluent} is {values[0]}`.")
                bit = self.bit[fluent, values[true]]
                return among(bit if truth else mask ^ bit)
            case Apply("==", (Name(fluent), Name(value))):
                return self._comparison(fluent, value, truth)
            case Apply("not", (inner,)):
                return self._lower(inner, not truth)
            case Apply("->", (left, right)):
                return self._lower(Apply("or", (Apply("not", (left,)), right)), truth)
            case Apply("<->", (left, right)):
                return both(
                    either([self._lower(left, not side), self._lower(right, side == truth)])
                    for side in (True, False)
                )
            case Apply(sign, arguments):
                parts = [self._lower(each, truth) for each in arguments]
                return both(parts) if (sign == "and") == truth else either(parts)
        return () if bool(tree) == truth else among(0)

    def _comparison(self, fluent: str, value: str, truth: bool) -> Formula:
        mask, values = self.mask(fluent), self.states[fluent]
        if value.lower() in ("true", "false") and value not in values and value.lower() in values:
            value = value.lower()
        if value in values:
            return among(self.bit[fluent, value] if truth else mask ^ self.bit[fluent, value])
        if not set(values).intersection(self.states.get(value, ())):
            raise unknown(f"value of {fluent},", value, values)
        other = self.mask(value)
        pairs = [(self.bit[fluent, each], self.bit.get((value, each), 0)) for each in values]
        return both(among(mask ^ mine | (theirs if truth else other ^ theirs)) for mine, theirs in pairs)
