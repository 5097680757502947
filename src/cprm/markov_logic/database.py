"""Evidence: ground atoms that are true, false, unknown or probable, and the values of functions."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cprm.errors import Error, Location, UnknownNameError
from cprm.markov_logic.formulas import spelled
from cprm.markov_logic.syntax import CONSTANT, NAME

ATOM = rf"({NAME})[ \t]*+(?:\(\s*+((?:{CONSTANT})(?:\s*+,\s*+(?:{CONSTANT}))*+)?\s*+\))?"
_SIGNED = re.compile(rf"\s*+([!?]?)\s*+{ATOM}\s*+")
arguments_of = re.compile(CONSTANT).findall


class Fact(NamedTuple):
    name: str
    arguments: tuple[str, ...]
    value: float | str
    """An atom's probability, which is NaN if it is unknown; or the constant that a function gives."""
    file: str = ""
    line: int = 0

    @property
    def where(self) -> Location | None:
        return Location(self.file, self.line) if self.file else None

    @property
    def atom(self) -> str:
        return spelled(self.name, self.arguments)

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return f"{self.value} = {self.atom}"
        sign = "?" if math.isnan(self.value) else {1.0: "", 0.0: "!"}.get(self.value, f"{self.value!r} ")
        return sign + self.atom


class Database(Mapping[str, bool | float | None]):
    """`database[atom]` is True, False, a probability, or None for unknown. `a | b` holds both."""

    def __init__(self, facts: Iterable[Fact] = (), domains: Iterable[tuple[str, list[str]]] = ()) -> None:
        self.facts = tuple(facts)
        self.domains = tuple(domains)

    @classmethod
    def of(cls, evidence: "Evidence") -> "Database":
        """From a dict of atoms, or from atoms and databases together, as in `["Smokes(Anna)", db]`."""
        if isinstance(evidence, Database):
            return evidence
        if isinstance(evidence, Mapping):
            return cls(_fact(atom, value) for atom, value in evidence.items())
        if isinstance(evidence, str):
            if "(" not in evidence and "." in evidence:
                raise Error(f"{evidence} is not evidence", "Open a file with cprm.load first.")
            return cls([_fact(evidence, True)])
        if evidence is not None and not isinstance(evidence, Iterable):
            raise Error(f"{evidence!r} is not evidence", "Give a loaded .db file, or a dict of atoms.")
        parts = [cls.of(each) for each in evidence or ()]
        return cls((f for each in parts for f in each.facts), (d for each in parts for d in each.domains))

    def __or__(self, other: "Evidence") -> "Database":
        return Database.of([self, other])

    @cached_property
    def _values(self) -> dict[str, bool | float | None]:
        return {
            each.atom: None if math.isnan(value) else {1.0: True, 0.0: False}.get(value, value)
            for each in self.facts
            if not isinstance(value := each.value, str)
        }

    def __getitem__(self, atom: str) -> bool | float | None:
        if (name := respelled(atom)) not in self._values:
            raise UnknownNameError(
                f"the evidence does not list {atom}", "Use `get` for one that it may lack."
            )
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def to_dict(self) -> dict[str, bool | float | None]:
        return dict(self._values)

    def __repr__(self) -> str:
        return f"<Database: {len(self):,} atoms of {len({each.name for each in self.facts}):,} predicates>"


Evidence: TypeAlias = Mapping[str, Any] | Iterable[Any] | None


def split_atom(text: object) -> tuple[str, str, tuple[str, ...]]:
    """The sign, predicate and arguments of an atom such as `!Friends(Anna, Bob)`."""
    found = _SIGNED.fullmatch(text) if isinstance(text, str) else None
    if not found:
        raise Error(f"{text!r} is not an atom", "Write it like Friends(Anna,Bob).")
    return found[1], found[2], tuple(arguments_of(found[3] or ""))


def respelled(atom: str) -> str:
    """Without the spaces that a person may type."""
    found = _SIGNED.fullmatch(atom) if isinstance(atom, str) else None
    return found[1] + spelled(found[2], tuple(arguments_of(found[3] or ""))) if found else atom


def _fact(atom: str, value: Any) -> Fact:
    sign, name, arguments = split_atom(atom)
    if value is None or sign == "?":
        return Fact(name, arguments, math.nan)
    if not (isinstance(value, Real | np.bool_) and 0 <= value <= 1):  # type: ignore[operator]
        raise Error(f"{value!r} is no value for {atom}", "Give True, False, None or a probability.")
    return Fact(name, arguments, 1 - float(value) if sign else float(value))
