"""Formulas to weighted clauses, with the meaning that Alchemy gives a weight.

EXIST is spelled out over its type, the formula is put in conjunctive normal form, and the weight is divided
among the clauses. Unit clauses count as one conjunction, which is kept as its negation with the opposite
weight. A hard formula whose form would be large gets hidden predicates that are defined to equal its parts,
which leaves the distribution as it is.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from cprm import limits
from cprm.errors import Error, located
from cprm.limits.markov_logic import CLAUSAL_LITERALS
from cprm.logic.terms import Term, Var, substitute, variables
from cprm.markov_logic import formulas as f
from cprm.markov_logic.formulas import Formula
from cprm.markov_logic.signature import Predicate, Signature

DEFINED = "defined "
"""With a type's name: the test that a term has a value of that type."""
HIDDEN = "#"
_SMALL = 16
"""Clauses of a disjunction past which a hard formula names its parts."""
_SHORT = 500
"""Literals past which a formula in brackets is named."""

Literal = tuple[Term, bool]
_Form = list[tuple[Literal, ...]]
_Part = tuple[Term, bool, dict[Var, Any]]
"""A subformula, whether it is asserted or denied, and the values of the quantified variables."""


class Clause(NamedTuple):
    literals: tuple[Literal, ...]
    types: tuple[tuple[Var, str], ...]
    """It is grounded once for each choice of these variables."""
    source: int
    """The formula's number."""
    share: float
    """What the formula's weight is multiplied by; infinite if the clause is hard."""


class Converter:
    """Converts formulas over fixed domains. Hidden predicates are declared in `signature`."""

    def __init__(self, signature: Signature, domains: Mapping[str, Sequence[str]], *, hide: bool) -> None:
        self._signature, self._domains, self._may_hide = signature, domains, hide

    def clauses(self, formula: Formula, source: int) -> Iterator[Clause]:
        self._formula, self._types = formula, dict(formula.types)
        self._hides = formula.hard and self._may_hide
        self._most = CLAUSAL_LITERALS
        self._names: dict[Term, Term] = {}
        self._definitions: _Form = []
        body = formula.body
        while body.functor == f.FORALL and (self._domains[self._types[body.args[0]]] or formula.hard):
            body = body.args[1]
        with located(formula.where):
            whole = formula.whole and not formula.hard
            form = _tidy(self._whole(body) if whole else self._form(body, True, {}))
        shares = [1.0] * len(form)
        if not whole and not formula.hard:
            units = [(atom, not sign) for each in form if len(each) == 1 for atom, sign in each]
            form = [each for each in form if len(each) > 1 or len(units) == 1]
            shares = [1.0] * len(form)
            if len(units) > 1:
                form, shares = [*form, tuple(units)], [*shares, -1.0]
            shares = [share / len(form) for share in shares]
        shares = [math.inf] * len(form) if formula.hard else shares
        guards = list(self._guards(body))
        outer = f.free_variables(body) if whole or body is not formula.body else {}
        if not all(self._domains[self._types[each]] for each in outer):
            return
        for literals, share in zip(form, shares, strict=True):
            yield self._clause(literals, guards, outer if whole else {}, source, share)
        for literals in _tidy(self._definitions):
            yield self._clause(literals, [], {}, source, math.inf)

    def _whole(self, body: Term) -> _Form:
        """Clauses that each get the whole weight: exclusive ones if they are few, or else one hidden atom."""
        if not self._may_hide:
            return self._exclusive(body, True, {})
        self._most = _SHORT
        try:
            return self._exclusive(body, True, {})
        except Error:
            self._most, self._hides = CLAUSAL_LITERALS, True
            return [((self._name(body), True),)]

    def _clause(
        self, literals: tuple[Literal, ...], guards: list[Term], outer: dict[Var, None], *rest: Any
    ) -> Clause:
        names = dict.fromkeys(each for atom, _ in literals for each in variables(atom)) | outer
        literals += tuple((each, False) for each in guards if names.keys() >= set(variables(each)))
        return Clause(literals, tuple((each, self._types[each]) for each in names), *rest)

    def _guards(self, body: Term) -> Iterator[Term]:
        """A grounding is left out if a function of its free variables has no value."""
        for atom in dict.fromkeys(f.atoms(body)):
            declared = self._signature.predicates.get(atom.functor)
            for at, term in enumerate(atom.args):
                if isinstance(term, Term) and f.free_variables(body).keys() >= set(variables(term)):
                    kind = declared.types[at] if declared else self._signature.type_of(term, self._types)
                    if kind:
                        yield Term(DEFINED + kind, (term,))

    def _parts(self, formula: Term, sign: bool, values: dict[Var, Any]) -> tuple[bool, list[_Part]]:
        """Whether a connective is a conjunction or else a disjunction, and of what."""
        connective, parts = formula
        if connective == f.NOT:
            return True, [(parts[0], not sign, values)]
        if connective == f.IMPLIES:
            return not sign, [(parts[0], not sign, values), (parts[1], sign, values)]
        if connective == f.IFF:
            ways = Term(f.IMPLIES, parts), Term(f.IMPLIES, parts[::-1])
            return sign, [(each, sign, values) for each in ways]
        if connective in f.QUANTIFIERS:
            constants = self._domains[self._types[parts[0]]]
            self._check(len(constants))
            spelled = [(parts[1], sign, values | {parts[0]: each}) for each in constants]
            return (connective == f.FORALL) == sign, spelled
        return (connective == f.AND) == sign, [(each, sign, values) for each in parts]

    def _form(self, formula: Term, sign: bool, values: dict[Var, Any]) -> _Form:
        if formula.functor not in f.CONNECTIVES:
            return [((substitute(formula, values) if values else formula, sign),)]
        if formula.functor == (f.FORALL if sign else f.EXIST):
            variable, body = formula.args
            fresh = Var(f"{variable.name}#{len(self._types)}")
            kind = self._types[fresh] = self._types[variable]
            return self._form(body, sign, values | {variable: fresh}) if self._domains[kind] else []
        conjunction, parts = self._parts(formula, sign, values)
        if conjunction:
            return self._joined([self._form(*part) for part in parts])
        forms: list[_Form] = []
        size, length, named = 1, 1, False
        for part in parts:
            form = None if self._hides and part[0] in self._names else self._form(*part)
            if form is None or (self._hides and size * len(form) > max(size, _SMALL)):
                form, named = self._named(*part), True
            forms.append(form)
            size, length = size * len(form), length + max(map(len, form), default=0)
            self._check(size * length)
        if named:  # Several long clauses over the same atoms would be too wide for the junction tree.
            forms = [
                self._named(*part) if form[1:] else form for part, form in zip(parts, forms, strict=True)
            ]
        return self._distributed(forms)

    def _named(self, formula: Term, sign: bool, values: dict[Var, Any]) -> _Form:
        return [((substitute(self._name(formula), values), sign),)]

    def _name(self, formula: Term) -> Term:
        """A hidden atom that is true exactly when the formula is."""
        if formula not in self._names:
            names = tuple(f.free_variables(formula))
            atom = Term(f"{HIDDEN}{len(self._signature.predicates)}", names)
            self._signature.predicates[atom.functor] = Predicate(tuple(self._types[each] for each in names))
            for sign in True, False:
                form = self._form(formula, sign, {})
                self._definitions += [((atom, not sign), *each) for each in form]
            self._names[formula] = atom
        return self._names[formula]

    def _exclusive(self, formula: Term, sign: bool, values: dict[Var, Any]) -> _Form:
        """A conjunctive form of which at most one clause is false in any world."""
        if formula.functor not in f.CONNECTIVES:
            return self._form(formula, sign, values)
        conjunction, parts = self._parts(formula, sign, values)
        if not conjunction:
            return self._distributed([self._exclusive(*part) for part in parts])
        forms: list[_Form] = []
        earlier_fails: _Form = [()]
        for at, (part, holds, bound) in enumerate(parts, 1):
            forms.append(self._distributed([earlier_fails, self._exclusive(part, holds, bound)]))
            if at < len(parts):
                earlier_fails = self._distributed([earlier_fails, self._exclusive(part, not holds, bound)])
                self._check(at * sum(map(len, earlier_fails)) // 2)
        return self._joined(forms)

    def _joined(self, forms: list[_Form]) -> _Form:
        self._check(sum(len(clause) for form in forms for clause in form))
        return list(chain.from_iterable(forms))

    def _distributed(self, forms: list[_Form]) -> _Form:
        self._check(math.prod(map(len, forms)) * sum(max(map(len, form), default=0) for form in forms))
        return _tidy([tuple(chain.from_iterable(choice)) for choice in product(*forms)])

    def _check(self, size: int) -> None:
        if size > self._most:
            what = f"literals in the clausal form of {self._formula.text} (at least {min(size, 10**18):,})"
            remedy = "Put it in square brackets, or define a predicate for a part of it by a hard formula."
            limits.check(what, size, self._most, remedy)


def _tidy(form: _Form) -> _Form:
    """Without repeated literals, repeated clauses and tautologies."""
    distinct = {frozenset(clause): clause for clause in form}
    return [
        tuple(dict.fromkeys(clause))
        for literals, clause in distinct.items()
        if not any((atom, False) in literals for atom, sign in clause if sign)
    ]
