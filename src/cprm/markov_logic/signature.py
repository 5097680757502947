"""What a theory declares: types with their constants, predicates and functions."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cprm import limits
from cprm.errors import Error, unknown
from cprm.limits.markov_logic import CONSTANTS
from cprm.logic.terms import Term, Var, variables
from cprm.markov_logic import formulas as f
from cprm.markov_logic.syntax import CONSTANT, is_variable
from cprm.prose import counted

INTEGER = re.compile(r"-?\d{1,15}")
_MEMBER = re.compile(rf"\.\.\.|{CONSTANT}|[^\s,]")


class Predicate(NamedTuple):
    types: tuple[str, ...]
    exclusive: tuple[int, ...] = ()
    """The arguments marked `!`: for each choice of the others, exactly one choice of these is true."""
    closed: bool = False
    """Marked `*`: what the evidence does not give is false."""


class Function(NamedTuple):
    types: tuple[str, ...]
    result: str


@dataclass
class Signature:
    declared: dict[str, dict[str, None]] = field(default_factory=dict)
    """The constants listed for a type. Those that formulas and evidence mention are added to them."""
    predicates: dict[str, Predicate] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    _integral: dict[str, bool] = field(default_factory=dict)

    def copy(self) -> "Signature":
        declared = {kind: dict(constants) for kind, constants in self.declared.items()}
        return Signature(declared, dict(self.predicates), dict(self.functions), dict(self._integral))

    def declare(self, kind: str, constants: list[str]) -> None:
        self.declared.setdefault(kind, {}).update(dict.fromkeys(constants))
        self._integral[kind] = bool(constants) and all(map(INTEGER.fullmatch, self.declared[kind]))

    def argument_types(self, name: str, count: int, *, function: bool = False) -> tuple[str, ...]:
        known = self.functions if function else self.predicates
        if name not in known:
            raise unknown("function" if function else "predicate", name, known)
        types = known[name].types
        if len(types) != count:
            cause = f"{name} takes {counted(len(types), 'argument')}, not {count}"
            raise Error(cause, f"It is declared as {f.spelled(name, types)}.")
        return types

    def admit(self, constant: str, kind: str) -> None:
        """Refuse a constant that cannot be of this type."""
        if is_variable(constant):
            raise Error(
                f"{constant} is a variable, where a constant is needed",
                "Begin a constant with a capital or a digit, or put it in double quotes.",
            )
        if constant in self.declared.get(kind, ()) or (
            kind not in self.declared and INTEGER.fullmatch(constant)
        ):
            return
        if self._integral.get(kind):
            if not INTEGER.fullmatch(constant):
                raise Error(f"{constant} is no {kind}, which is a type of integers", "Check the arguments.")
            return
        for other in (other for other, members in self.declared.items() if constant in members):
            raise Error(
                f"{constant} is declared as a {other}, but stands where a {kind} is needed",
                f"Check the order of the arguments, or list it under {kind} too.",
            )

    def check(self, formula: Term, mentioned: dict[str, dict[str, None]]) -> dict[Var, str]:
        """The type of each variable. The formula's constants are added to `mentioned`."""
        types: dict[Var, str] = {}
        tests: list[Term] = []
        for atom in f.atoms(formula):
            if self.is_test(atom):
                tests.append(atom)
            else:
                self._arguments(atom, types, mentioned, function=False)
        # A variable may take its type from one that it is compared with, in either order.
        for test in tests * 2:
            if len(test.args) != 2:
                raise Error(f"{test.functor} takes 2 arguments, not {len(test.args)}", "Compare two terms.")
            kinds = (self.type_of(each, types) for each in test.args)
            kind = next(filter(None, kinds), None) if test.functor == f.EQUALS else None
            for side in test.args:
                if not isinstance(side, str):
                    self._term(side, kind, types, mentioned)
        for variable in variables(formula):
            if variable not in types:
                raise Error(f"the variable {variable.name} has no type", "Use it as a predicate's argument.")
        return types

    def is_test(self, atom: Term) -> bool:
        return atom.functor in f.TESTS and atom.functor not in self.predicates

    def type_of(self, term: Any, types: dict[Var, str]) -> str | None:
        """None for a constant or arithmetic, which take the type of the place they stand in."""
        if isinstance(term, Term):
            return self.functions[term.functor].result if term.functor in self.functions else None
        return types.get(term)

    def _arguments(
        self, term: Term, types: dict[Var, str], mentioned: dict[str, dict[str, None]], *, function: bool
    ) -> None:
        kinds = self.argument_types(term.functor, len(term.args), function=function)
        for argument, kind in zip(term.args, kinds, strict=True):
            self._term(argument, kind, types, mentioned)

    def _term(
        self, term: Any, kind: str | None, types: dict[Var, str], mentioned: dict[str, dict[str, None]]
    ) -> None:
        if isinstance(term, str):
            if kind:
                self.admit(term, kind)
                mentioned.setdefault(kind, {})[term] = None
        elif isinstance(term, Var):
            if kind and types.setdefault(term, kind) != kind:
                cause = f"the variable {term.name} is used both as a {types[term]} and as a {kind}"
                raise Error(cause, "Check the order of the arguments, or use two variables.")
        elif term.functor in f.OPERATIONS and term.functor not in self.functions:
            if len(term.args) != 2:
                raise Error(f"{term.functor} takes 2 arguments, not {len(term.args)}", "Give it two terms.")
            for each in term.args:
                if not isinstance(each, str):
                    plain = isinstance(each, Var) and each not in types
                    self._term(each, kind if plain or each[0] in f.OPERATIONS else None, types, mentioned)
        else:
            self._arguments(term, types, mentioned, function=True)
            if kind and (result := self.functions[term.functor].result) != kind:
                raise Error(f"{f.write(term)} is a {result}, not a {kind}", "Check the arguments.")


def members(text: str) -> list[str]:
    """The constants between the braces of a declaration, with `1,...,20` spelled out."""
    found: list[str] = []
    words = _MEMBER.findall(text)
    for at, word in enumerate(words):
        if word == "...":
            ends = words[max(at - 1, 0) : at + 2 : 2]
            if len(ends) < 2 or not all(map(INTEGER.fullmatch, ends)) or int(ends[0]) > int(ends[1]):
                raise Error("a range runs from one integer up to another", "Write it like {1,...,20}.")
            low, high = map(int, ends)
            limits.check("constants of one type", len(found) + high - low, CONSTANTS, "Use a shorter range.")
            found += map(str, range(low + 1, high))
        else:
            found.append(constant(word))
    return found


def constant(word: str) -> str:
    if not re.fullmatch(CONSTANT, word) or is_variable(word):
        remedy = "Begin a constant with a capital or a digit, or put it in double quotes."
        raise Error(f"{word!r} is not a constant", remedy)
    return word
