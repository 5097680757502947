"""Rule matching as facts arrive: each instance of a rule is found once, when its last premise comes.

>>> x, y, z = Var("x"), Var("y"), Var("z")
>>> matcher = Matcher(Rules([("grandparent", [Term("parent", (x, y)), Term("parent", (y, z))])]))
>>> matcher.add(Term("parent", ("bob", "cy")))
[]
>>> [(rule, found[x], found[z]) for rule, found in matcher.add(Term("parent", ("ann", "bob")))]
[('grandparent', 'ann', 'cy')]
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from cprm.logic.facts import Facts, keys_of
from cprm.logic.terms import Term, Var, match, substitute

Rule = TypeVar("Rule")
_Watch = tuple[Rule, frozenset[Hashable], Term, Sequence[Term], Sequence[Term]]
"""A rule, the keys of all its premises, one premise, the like ones before it, and all the others."""


class Rules(Generic[Rule]):
    """Rules of any type, each with its premises, filed under the predicates that can complete them."""

    def __init__(self, rules: Iterable[tuple[Rule, Sequence[Term]]]) -> None:
        self.watching: dict[str, list[_Watch[Rule]]] = {}
        for rule, premises in rules:
            keys = frozenset(key for premise in premises for key in keys_of(premise))
            for at, premise in enumerate(premises):
                earlier = [each for each in premises[:at] if each.functor == premise.functor]
                entry = (rule, keys, premise, earlier, [*premises[:at], *premises[at + 1 :]])
                self.watching.setdefault(premise.functor, []).append(entry)


class Matcher(Generic[Rule]):
    def __init__(self, rules: Rules[Rule], facts: Facts | None = None) -> None:
        """The instances that the `facts` have already are not given."""
        self.facts = Facts() if facts is None else facts
        self._rules = rules

    def add(self, atom: Term) -> list[tuple[Rule, dict[Var, Any]]]:
        """Store a ground atom, and give the rule instances that it completes: none if it was known."""
        if not self.facts.add(atom):
            return []
        return [
            (rule, found)
            for rule, keys, premise, earlier, others in self._rules.watching.get(atom.functor, ())
            if self.facts.has_all(keys) and (bindings := match(premise, atom)) is not None
            for found in self.facts.join(others, bindings)
            # An atom that meets two premises counts for the first of them.
            if not earlier or all(substitute(each, found) != atom for each in earlier)
        ]
