"""Terms and atoms worked out for a whole table of bindings at once."""

import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from cprm.errors import Error
from cprm.inference.graph import Floats, Integers
from cprm.logic.joins import Table
from cprm.logic.terms import Term, Var
from cprm.markov_logic.clausal import DEFINED
from cprm.markov_logic.formulas import ARITHMETIC, EQUALS, write
from cprm.markov_logic.world import FALSE, TRUE, Relation, World

_NUMERIC: dict[str, Callable[[Any, Any], Any]] = {
    "plus": operator.add,
    "minus": operator.sub,
    "times": operator.mul,
    "dividedBy": lambda a, b: np.trunc(a / b),
    "mod": np.fmod,
    EQUALS: operator.eq,
    "lessThan": operator.lt,
    "lessThanEq": operator.le,
    "greaterThan": operator.gt,
    "greaterThanEq": operator.ge,
}
_NONE = -1
"""The code of a term that has no value."""


class Evaluator:
    """Each answer is a column, or one value for all rows."""

    def __init__(self, world: World, types: Mapping[Var, str]) -> None:
        self._world, self._universe, self._types = world, world.universe, dict(types)
        self._signature = world.universe.signature
        self._values, self._texts = cache(self._as_numbers), cache(self._as_texts)
        self._sorted = cache(self._in_order)

    def atom(self, atom: Term, table: Table) -> Integers:
        """Its number, TRUE or FALSE. An atom is false if one of its terms has no value."""
        name, arguments = atom
        if name in self._world.relations:
            types = self._signature.predicates[name].types
            return self._look_up(self._world.relations[name], types, arguments, table)
        if name.startswith(DEFINED):
            holds = self._code(arguments[0], name.removeprefix(DEFINED), table) != _NONE
        elif name == "substr":
            part, whole = (self._text(each, table) for each in arguments)
            holds = np.char.find(whole, part) >= 0
        elif name != EQUALS or any(map(self._is_arithmetic, arguments)):
            holds = _NUMERIC[name](*(self._number(each, table) for each in arguments))
        elif kind := next(filter(None, (self._signature.type_of(a, self._types) for a in arguments)), None):
            first, second = (self._code(each, kind, table) for each in arguments)
            holds = (first == second) & (first != _NONE)
        else:
            holds = self._text(arguments[0], table) == self._text(arguments[1], table)
        return np.where(holds, TRUE, FALSE)

    def _look_up(self, relation: Relation, types: tuple[str, ...], terms: Any, table: Table) -> Integers:
        keys: Any = np.int64(0)
        missing: Any = False
        for term, kind, size in zip(terms, types, relation.shape, strict=True):
            codes = self._code(term, kind, table)
            keys = keys * size + codes
            if isinstance(term, Term):
                missing = missing | (codes == _NONE)
        if missing is False:
            return relation[keys]
        return np.where(missing, _NONE, relation[np.where(missing, 0, keys)] if relation.size else _NONE)

    def _code(self, term: Any, kind: str, table: Table) -> Any:
        if isinstance(term, Var):
            return table.columns[term]
        if isinstance(term, str):
            return self._universe.codes[kind].get(term, _NONE)
        if term.functor in self._universe.functions:
            types = self._signature.functions[term.functor].types
            return self._look_up(self._universe.functions[term.functor], types, term.args, table)
        numeric = self._is_arithmetic(term)
        known, codes = self._sorted(kind, numeric)
        wanted = self._number(term, table) if numeric else self._text(term, table)
        found = np.searchsorted(known[:-1], wanted)
        return np.where(known[found] == wanted, codes[found], _NONE)

    def _is_arithmetic(self, term: Any) -> bool:
        built_in = isinstance(term, Term) and term.functor not in self._universe.functions
        return built_in and term.functor in ARITHMETIC.values()

    def _number(self, term: Any, table: Table) -> Any:
        if self._is_arithmetic(term):
            with np.errstate(all="ignore"):
                return _NUMERIC[term.functor](*(self._number(each, table) for each in term.args))
        if kind := self._signature.type_of(term, self._types):
            return self._values(kind)[self._code(term, kind, table)]
        return np.float64(_as_number(write(term)))

    def _text(self, term: Any, table: Table) -> Any:
        if isinstance(term, str):
            return np.str_(term.strip('"'))
        if kind := self._signature.type_of(term, self._types):
            return self._texts(kind)[self._code(term, kind, table)]
        if self._is_arithmetic(term):
            return np.char.mod("%.0f", self._number(term, table))
        return np.char.add(*(self._text(each, table) for each in term.args))

    def _as_numbers(self, kind: str) -> Floats:
        """The number that each constant is, and last a NaN for terms with no value."""
        return np.array([*map(_as_number, self._universe.domains[kind]), np.nan])

    def _as_texts(self, kind: str) -> Any:
        return np.array([*(each.strip('"') for each in self._universe.domains[kind]), ""])

    def _in_order(self, kind: str, numeric: bool) -> tuple[Any, Integers]:
        """A type's numbers or texts, sorted, and their codes. That of no value stays last."""
        known = self._values(kind) if numeric else self._texts(kind)
        codes = np.append(np.argsort(known[:-1]), _NONE)
        return known[codes], codes


def _as_number(constant: str) -> float:
    try:
        return float(constant if constant.lstrip("-")[0].isdigit() else "")
    except ValueError:
        raise Error(f"{constant} is used as a number", "Add and compare only types of numbers.") from None
