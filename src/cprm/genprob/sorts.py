"""Which objects a variable ranges over. Argument places that a variable links are of one sort."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from cprm.genprob.conditionals import SAME, Conditional, is_ground, places
from cprm.logic.graphs import Links
from cprm.logic.terms import Term, Var

GUARD = " sort"
"""The predicate of a sort's objects is this and its number, which no theory can spell."""


class Sorts:
    def __init__(self, conditionals: Iterable[Conditional]) -> None:
        self._links = Links()
        self._names: dict[Hashable, str] = {}
        for rule in conditionals:
            for atom, _ in rule.literals():
                for place, value in places(atom):
                    if isinstance(value, Var):
                        other = (id(rule), atom.args[0]) if place[0] == SAME else place
                        self._links.join((id(rule), value), other)

    def of(self, rule: Conditional, variable: Var) -> str:
        return self.at((id(rule), variable))

    def members(self, atom: Term) -> Iterator[tuple[str, Any]]:
        """Each object in an atom, with its sort."""
        return ((self.at(place), value) for place, value in places(atom) if is_ground(value))

    def links(self, atoms: Iterable[Term]) -> bool:
        """Whether some variable of these atoms fills places of different sorts."""
        filled = {
            (value, self.at(place))
            for atom in atoms
            for place, value in places(atom)
            if isinstance(value, Var)
        }
        return len(filled) > len(dict(filled))

    def at(self, place: Hashable) -> str:
        if place not in self._names:
            self._names[place] = self._names.setdefault(
                self._links.group(place), f"{GUARD}{len(self._names)}"
            )
        return self._names[place]
