"""The mistakes that a conditional can have, apart from its spelling."""

from collections.abc import Iterable

from cprm import limits
from cprm.errors import Error, Location
from cprm.genprob.conditionals import SAME, Conditional, variables_of
from cprm.limits import genprob
from cprm.logic.terms import Term

ROUNDING = 1e-9
"""By which the effects of a conditional may add up to more than 1."""


def check(conditionals: Iterable[Conditional], arities: dict[str, int]) -> None:
    """Also note in `arities` the number of arguments of each predicate."""
    for rule in conditionals:
        joined = (
            rule.antecedent if rule.causal or not (rule.antecedent or rule.posited) else [*rule.literals()]
        )
        remedy = "Conclude a predicate from some of them, and use that."
        limits.check("atoms that have to hold together", len(joined), genprob.JOINED, remedy, rule.where)
        _check_probabilities(rule)
        _check_variables(rule)
        for atom, _ in rule.literals():
            check_arity(atom, arities, rule.where)
        if rule.causal and any(atom.functor == SAME for each in rule.effects for atom, _ in each.literals):
            raise Error(f"{SAME} cannot be an effect", "Use a logical conditional.", rule.where)


def check_arity(atom: Term, arities: dict[str, int], where: Location | None) -> None:
    usual = 2 if atom.functor == SAME else arities.setdefault(atom.functor, len(atom.args))
    if usual != len(atom.args):
        cause = f"{atom.functor} has {len(atom.args)} arguments here and {usual} elsewhere"
        raise Error(cause, "Give it the same number everywhere, or use another name.", where)


def _check_probabilities(rule: Conditional) -> None:
    for chance, _ in rule.effects:
        if not 0 <= chance <= 1:
            raise Error(f"{chance:g} is not a probability, in {rule}", "Give one from 0 to 1.", rule.where)
    if (total := sum(chance for chance, _ in rule.effects)) > 1 + ROUNDING:
        remedy = "They exclude one another: give those that do not a conditional each."
        raise Error(f"the effects of {rule} add up to {total:.10g}, above 1", remedy, rule.where)


def _check_variables(rule: Conditional) -> None:
    before = variables_of(atom for atom, _ in rule.antecedent)
    for each in set(rule.posited).difference(variables_of(atom for atom, _ in rule.literals())):
        raise Error(f"the posited variable {each} is not in {rule}", "Check its spelling.", rule.where)
    if rule.causal:
        return
    for each in set(rule.posited).intersection(before):
        remedy = "Only a causal conditional posits its causes."
        raise Error(f"{each} is posited but is in the antecedent of {rule}", remedy, rule.where)
    after = [literal for effect in rule.effects for literal in effect.literals]
    for each in set(rule.posited).intersection(
        variables_of(atom for atom, true in after if not true or atom.functor == SAME)
    ):
        remedy = "Say that of it in another conditional."
        raise Error(f"the posited variable {each} is negated or compared in {rule}", remedy, rule.where)
    for each in variables_of(atom for atom, true in after if true and rule.antecedent):
        if each not in before and each not in rule.posited:
            remedy = f"End it with `, {each}` to mean some object, or put {each} in the antecedent."
            raise Error(f"{each} is only in the consequent of {rule}", remedy, rule.where)
