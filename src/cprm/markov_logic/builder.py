"""A theory from its declarations and formulas, one at a time. Files are read through it too."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import product
from numbers import Real
from typing import Self

from cprm import limits
from cprm.errors import Error, Location, located
from cprm.limits.markov_logic import CONSTANTS, FORMULAS
from cprm.logic.terms import Bindings, Term, Var, substitute, variables
from cprm.markov_logic import formulas as f
from cprm.markov_logic.database import Fact, split_atom
from cprm.markov_logic.formulas import Formula
from cprm.markov_logic.signature import Function, Predicate, Signature, constant
from cprm.markov_logic.syntax import NAME, Parsed, parse
from cprm.markov_logic.theory import MarkovLogic

_TYPES = rf"(?:\(\s*((?:{NAME}\s*!?\s*,\s*)*{NAME}\s*!?)?\s*\))"
PREDICATE = re.compile(rf"(\*?)\s*({NAME})\s*{_TYPES}?")
FUNCTION = re.compile(rf"({NAME})\s+({NAME})\s*{_TYPES}")
_HEAVIEST = 1e9


class MarkovLogicBuilder:
    """Each method gives the builder back. Predicates and functions come before the formulas that use them.

    >>> builder = MarkovLogicBuilder().domain("hotel", ["H"]).predicate("Sea(hotel)", "Beach(hotel)")
    >>> theory = builder.formula("Sea(h) => Beach(h)", 2).build()
    >>> round(theory.probability("Sea(H) ^ !Beach(H)").probability, 4)
    0.0432
    """

    def __init__(self) -> None:
        self.signature = Signature()
        self._lines: list[tuple[Parsed, float | None, bool, Location | None]] = []
        self._values: list[Fact] = []

    def domain(self, kind: str, constants: Iterable[str | int]) -> Self:
        """List constants of a type. A `range` gives integers."""
        if not re.fullmatch(NAME, kind) or isinstance(constants, str):
            raise Error(f"cannot declare the type {kind!r}", "Give a name and a list of constants.")
        if isinstance(constants, range):
            limits.check("constants of one type", len(constants), CONSTANTS, "Use a shorter range.")
        self.signature.declare(kind, [constant(str(each)) for each in constants])
        return self

    def predicate(self, *declarations: str) -> Self:
        """Declare predicates, as in `Friends(person, person)`, `Face(throw, face!)` or `*Knows(person)`."""
        for text in declarations:
            if not (found := PREDICATE.fullmatch(text.strip())):
                raise Error(f"{text!r} declares no predicate", "Write it like Friends(person, person).")
            types = [each.strip() for each in found[3].split(",")] if found[3] else []
            exclusive = tuple(at for at, each in enumerate(types) if each.endswith("!"))
            new = Predicate(tuple(each.rstrip("! ") for each in types), exclusive, bool(found[1]))
            if (
                found[2] in self.signature.functions
                or self.signature.predicates.setdefault(found[2], new) != new
            ):
                raise Error(f"{found[2]} is declared twice, differently", "Keep one declaration.")
        return self

    def function(self, declaration: str) -> Self:
        """Declare a function, as in `person motherOf(person)`."""
        if not (found := FUNCTION.fullmatch(declaration.strip())) or "!" in declaration:
            raise Error(f"{declaration!r} declares no function", "Write it like person motherOf(person).")
        new = Function(tuple(re.findall(NAME, found[3] or "")), found[1])
        if found[2] in self.signature.predicates or self.signature.functions.setdefault(found[2], new) != new:
            raise Error(f"{found[2]} is declared twice, differently", "Keep one declaration.")
        return self

    def value(self, term: str, result: str | int, where: Location | None = None) -> Self:
        """Give a function's value, as in `value("motherOf(Bob)", "Anna")`."""
        _, name, arguments = split_atom(term)
        self.signature.argument_types(name, len(arguments), function=True)
        file, line = where or ("", 0)
        self._values.append(Fact(name, arguments, constant(str(result)), file, line or 0))
        return self

    def formula(
        self, text: str, weight: float | None = None, *, fixed: bool = False, where: Location | None = None
    ) -> Self:
        """Add a formula. One with no weight is to be learned, or is hard if it ends in a full stop."""
        if weight is not None and not (isinstance(weight, Real) and abs(weight) <= _HEAVIEST):
            raise Error(f"{weight!r} is no weight", "Give a number within 1e9, or make the formula hard.")
        stop = text.rstrip().endswith(".")
        parsed = parse(text.rstrip().removesuffix("."), self.signature.predicates, self.signature.functions)
        if weight is None:
            self._lines.append((parsed, math.inf if stop else None, False, where))
        else:
            self._lines.append((parsed, float(weight), fixed or stop, where))
        return self

    def hard(self, text: str) -> Self:
        """Add a formula that every world satisfies."""
        return self.formula(f"{text.rstrip().removesuffix('.')}.")

    def build(self) -> MarkovLogic:
        signature = self.signature.copy()
        mentioned: dict[str, dict[str, None]] = {}
        formulas: list[Formula] = []
        definitions: dict[str, list[Formula]] = {}
        for (body, templates, whole, head), weight, fixed, where in self._lines:
            with located(where):
                if head is not None and head.functor not in signature.predicates:
                    raise Error("the head of a definite clause must be one atom", "Write it with =>.")
                for each in _polarities(body if head is None else Term(f.IMPLIES, (body, head))):
                    types = signature.check(each, mentioned)
                    if templates and not set(templates) <= f.free_variables(each).keys():
                        raise Error("+ stands before a quantified variable", "Remove the +.")
                    formulas.append(Formula(each, weight, types, templates, whole, fixed, where))
                    limits.check("formulas", len(formulas), FORMULAS, "Use fewer, or fewer * atoms.")
                if head is not None:
                    definitions.setdefault(head.functor, []).append(formulas[-1])
        for clauses in definitions.values():
            body = _completion(clauses)
            formulas.append(Formula(body, math.inf, signature.check(body, {}), where=clauses[0].where))
        return MarkovLogic(signature, formulas, mentioned, self._values)


def _polarities(formula: Term) -> Iterator[Term]:
    if formula.functor == f.EITHER:
        for each in _polarities(formula.args[0]):
            yield from (each, Term(f.NOT, (each,)))
    elif formula.functor in f.CONNECTIVES:
        choices = [list(_polarities(each)) if isinstance(each, Term) else [each] for each in formula.args]
        limits.check("formulas", math.prod(map(len, choices)), FORMULAS, "Use fewer * atoms.")
        yield from (Term(formula.functor, parts) for parts in product(*choices))
    else:
        yield formula


def _completion(clauses: list[Formula]) -> Term:
    """The hard formula that a predicate holds only where the body of one of its definite clauses does."""
    name, arguments = clauses[0].body.args[1]
    general = tuple(Var(f"a{at + 1}") for at in range(len(arguments)))
    reasons = []
    for number, clause in enumerate(clauses, 1):
        apart = {
            each: Var(f"c{number}_{at}") for at, each in enumerate(dict.fromkeys(variables(clause.body)))
        }
        body, head = _renamed(clause.body, apart).args
        same: dict[Var, Var] = {}
        tests = [
            Term(f.EQUALS, (variable, argument))
            for variable, argument in zip(general, head.args, strict=True)
            if not isinstance(argument, Var) or same.setdefault(argument, variable) != variable
        ]
        reason = substitute(f.joined(f.AND, [*tests, body]), same)
        own = {each: None for each in f.free_variables(reason) if each not in general}
        reasons.append(f.quantified(f.EXIST, own, reason))
    return Term(f.IMPLIES, (Term(name, general), f.joined(f.OR, reasons)))


def _renamed(formula: Term, names: dict[Var, Var]) -> Term:
    """In two steps, as a new name may be another variable's old one."""
    there: Bindings = {old: Var(f"#{new.name}") for old, new in names.items()}
    back: Bindings = {Var(f"#{new.name}"): new for new in names.values()}
    renamed: Term = substitute(substitute(formula, there), back)
    return renamed
