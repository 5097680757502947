"""What a conjunction asks of a model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cprm.errors import Error
from cprm.genprob.conditionals import SAME, Conjunction, variables_of
from cprm.logic.facts import Facts
from cprm.logic.terms import Term, Var, substitute, unify


class Question(NamedTuple):
    """For some objects, atoms are true, the `absent` ones are true of nothing, and pairs are different."""

    atoms: tuple[Term, ...]
    absent: tuple[Term, ...] = ()
    different: tuple[Term, ...] = ()

    @classmethod
    def of(cls, literals: Conjunction) -> "Question":
        """With the terms that `Same` joins made one."""
        same: dict[Var, Any] | None = {}
        for atom, true in literals:
            if true and atom.functor == SAME and (same := unify(atom.args[0], atom.args[1], same)) is None:
                return cls((), (), (Term(SAME, ("", "")),))
        found = [(substitute(atom, same or {}), true) for atom, true in literals]
        question = cls(
            tuple(atom for atom, true in found if true and atom.functor != SAME),
            tuple(atom for atom, true in found if not true and atom.functor != SAME),
            tuple(atom for atom, true in found if not true and atom.functor == SAME),
        )
        for each in variables_of(question.different):
            if each not in variables_of(question.atoms):
                raise Error(
                    f"{each} is only negated or compared", "Put it in a plain atom of the question too."
                )
        return question

    def instances(self, facts: Facts) -> Iterator[dict[Var, Any]]:
        """The bindings under which the atoms are among the facts, and the pairs differ."""
        for found in facts.join(self.atoms):
            if all(len(set(substitute(pair, found).args)) == 2 for pair in self.different):
                yield found

    def holds(self, facts: Facts) -> bool:
        return any(
            all(next(facts.join([atom], found), None) is None for atom in self.absent)
            for found in self.instances(facts)
        )
