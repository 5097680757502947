"""ECG's type hierarchies as a source for the ontology interface."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from cprm import limits
from cprm.errors import Error, Location, unknown
from cprm.grammar.ecg.definitions import CONSTRUCTION, ONTOLOGY, Statement, bare
from cprm.logic.graphs import reached
from cprm.logic.ontology import Hierarchy


class Lattice(Hierarchy):
    """Types with several parents each. A type stated twice has the parents of both statements. Unless
    `strict`, it loses one that a later statement puts below it: ICSI's ontologies disagree on which of two
    types is the wider.

    `words` gives the types that each lemma and part of speech name; any other word names its namesake.
    """

    def __init__(
        self,
        statements: Iterable[Statement],
        words: Mapping[tuple[str, str], Sequence[str]] | None = None,
        *,
        strict: bool = False,
    ) -> None:
        links: dict[str, dict[str, Location]] = {}
        restated: list[tuple[str, str, Location]] = []
        statements = list(statements)
        counts = Counter(each.name for each in statements if each.parents)
        for name, parents, where in sorted(statements, key=lambda each: bool(each.parents)):
            links[name] = {} if counts[name] > 1 else dict.fromkeys(parents, where)
            restated += [(name, parent, where) for parent in parents if counts[name] > 1]
        self.notes: list[str] = []
        for name, parent, where in reversed(restated):
            if not strict and name in reached([parent], lambda each: links.get(each, ())):
                self.notes.append(
                    f"{where}: {parent} is also put below {name}, and so is not made its parent"
                )
            else:
                links[name][parent] = where
        for above in links.values():
            for parent, where in above.items():
                if parent not in links:
                    raise undefined(parent, links, where)
        try:
            self._order = list(TopologicalSorter(links).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            cause = f"types inherit in a cycle: {' -> '.join(map(bare, cycle))}"
            raise Error(cause, "Remove one of these parents.", links[cycle[0]][cycle[1]]) from None
        depths: dict[str, int] = {}
        for name in self._order:
            depths[name] = 1 + max(map(depths.__getitem__, links[name]), default=0)
            place = next(iter(links[name].values()), None)
            limits.check("levels of inheritance", depths[name], limits.NESTING, "Flatten them.", place)
        super().__init__({name: tuple(above) for name, above in links.items()})
        self.words = words or {}

    def __iter__(self) -> Iterator[str]:
        """Every type, each after its parents."""
        return iter(self._order)

    def __len__(self) -> int:
        return len(self._order)

    def __repr__(self) -> str:
        return f"<ECG ontology of {len(self):,} types>"

    def __str__(self) -> str:
        return "\n".join([repr(self), *(f"Note: {note}" for note in self.notes)])

    def types_of(self, word: str, pos: str = "n") -> Mapping[str, float]:
        if named := self.words.get((word.lower(), pos)):
            return {kind: count / len(named) for kind, count in Counter(named).most_common()}
        return super().types_of(word, pos)


def undefined(name: str, known: Iterable[str], where: Location | None) -> Error:
    """The error for a type that is not defined, with the nearest name of its own kind."""
    sign = name[0] if name[0] in (CONSTRUCTION, ONTOLOGY) else ""
    alike = (bare(each) for each in known if (each[0] == sign if sign else each[0].isalnum()))
    error = unknown("construction" if sign == CONSTRUCTION else "type", bare(name), alike, where)
    return Error(error.cause.replace("unknown", "undefined", 1), error.remedy, where)
