"""GenSAT: conditionals as weighted clauses, which keep their variables until the search needs an instance.

A clause says that where its premises hold, one of its outcomes does, at that outcome's cost: the negative
log of its probability. A hard clause has one outcome at no cost, or none at all.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cprm.genprob.conditionals import (
    IMPOSSIBLE,
    SAME,
    Conditional,
    Conjunction,
    Literal,
    is_ground,
    places,
    variables_of,
)
from cprm.genprob.sorts import GUARD, Sorts
from cprm.logic.terms import Term, Var, substitute, unify

Atoms = tuple[Term, ...]
_NO_CHANCE = 1e-15
"""What the rounding of floats can leave of probabilities that add up to 1."""


class Outcome(NamedTuple):
    cost: float
    atoms: Atoms = ()
    denied: Atoms = ()
    fresh: tuple[Var, ...] = ()
    """The variables that stand for objects which it brings into being."""


@dataclass(eq=False, slots=True)
class Clause:
    source: Conditional
    premises: Atoms
    absent: Atoms
    """Negated premises."""
    different: tuple[tuple[Any, Any], ...]
    outcomes: tuple[Outcome, ...]
    """Cheapest first."""
    demands: bool
    """Its outcomes are not made true but have to be: one of them must hold for a reason of its own."""
    optional: bool
    """It is a prior of posited objects, so a model has only those instances that it needs."""
    keys: tuple[Var, ...]
    """The variables whose values tell its instances apart."""
    sorts: dict[Var, str]
    fresh: bool = field(init=False)
    """Some outcome has a fresh variable."""
    creates: bool = field(init=False)
    """It can bring in objects, by fresh variables or by functions."""
    certain: bool = field(init=False)

    def __post_init__(self) -> None:
        made = (value for each in self.outcomes for atom in each.atoms for _, value in places(atom))
        self.fresh = any(each.fresh for each in self.outcomes)
        self.creates = self.fresh or any(isinstance(value, Term) and not is_ground(value) for value in made)
        self.certain = len(self.outcomes) == 1 and self.outcomes[0].cost == 0

    @property
    def stated(self) -> Atoms:
        """The premises that the conditional spells out."""
        return tuple(atom for atom in self.premises if not atom.functor.startswith(GUARD))


def lowered(
    rule: Conditional, sorts: Sorts, causable: Callable[[Term], bool], assumable: Callable[[Term], bool]
) -> Iterator[Clause]:
    """The clauses of a conditional. The two tests say whether an instance of an atom can be such."""
    if rule.causal:
        outcomes = [
            (-math.log(chance), literals)
            for chance, literals in rule.effects
            if chance > 0 and literals != IMPOSSIBLE
        ]
        if (rest := 1 - math.fsum(chance for chance, _ in rule.effects)) > _NO_CHANCE:
            outcomes.append((-math.log(rest), ()))
        yield from _clause(rule, sorts, rule.antecedent, sorted(outcomes, key=lambda each: each[0]))
        return
    # A negated atom says the same on the other side of the arrow, unnegated.
    consequent = [literal for effect in rule.effects for literal in effect.literals]
    held = tuple(each for each in rule.antecedent if each.true or each.atom.functor == SAME)
    excuses = [(0.0, (Literal(each.atom),)) for each in rule.antecedent if each not in held]
    demands = len(excuses) > 1 or any(causable(atom) or not assumable(atom) for _, ((atom, _),) in excuses)
    wanted = tuple(each for each in consequent if each.true and each.atom.functor != SAME)
    for atom, true in consequent:
        if (atom, true) not in wanted:
            yield from _clause(rule, sorts, (*held, Literal(atom, not true)), excuses, demands)
    if not rule.effects:
        yield from _clause(rule, sorts, held, excuses, demands)
    elif wanted:
        caused = any(causable(atom) for atom, _ in wanted)
        if (
            (rule.posited and (caused or not rule.antecedent))
            or (excuses and caused)
            or any(assumable(excuse.atom) for _, (excuse,) in excuses)
        ):
            yield from _clause(rule, sorts, held, [(0.0, wanted), *excuses], demands=True)
        else:
            yield from _clause(rule, sorts, rule.antecedent, [(0.0, wanted)])


def _clause(
    rule: Conditional,
    sorts: Sorts,
    antecedent: Conjunction,
    outcomes: list[tuple[float, Any]],
    demands: bool = False,
) -> Iterator[Clause]:
    """One clause, or none if what `Same` asks of its terms cannot be."""
    same: dict[Var, Any] | None = {}
    for atom, true in antecedent:
        if atom.functor == SAME and true and (same := unify(atom.args[0], atom.args[1], same)) is None:
            return

    def atoms(literals: Conjunction, wanted: bool) -> Atoms:
        return tuple(substitute(atom, same or {}) for atom, true in literals if true == wanted)

    premises = tuple(atom for atom in atoms(antecedent, True) if atom.functor != SAME)
    negated = atoms(antecedent, False)
    after = variables_of(atom for _, each in outcomes for atom in (*atoms(each, True), *atoms(each, False)))
    before = variables_of(substitute(atom, same or {}) for atom, _ in rule.antecedent)
    prior = rule.causal and not rule.antecedent
    new = [
        each for each in after if each not in before and not prior and (rule.causal or each in rule.posited)
    ]
    keys = tuple(
        each for each in dict.fromkeys((*variables_of((*premises, *negated)), *after)) if each not in new
    )
    kinds = {each: sorts.of(rule, each) for each in (*keys, *new)}
    bound, optional = variables_of(premises), prior and bool(rule.posited)
    guards = (Term(kinds[each], (each,)) for each in keys if each not in bound and not optional)
    built = []
    for cost, literals in outcomes:
        made, denied = atoms(literals, True), atoms(literals, False)
        built.append(Outcome(cost, made, denied, tuple(v for v in variables_of(made + denied) if v in new)))
    yield Clause(
        rule,
        (*premises, *guards),
        tuple(atom for atom in negated if atom.functor != SAME),
        tuple((atom.args[0], atom.args[1]) for atom in negated if atom.functor == SAME),
        tuple(built),
        demands,
        optional,
        keys,
        kinds,
    )
