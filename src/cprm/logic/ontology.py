"""One interface to a hierarchy of types, for plans, maps and grammars to share.

A source says which types it has (`in`), what lies directly above each (`parents`), and which of them a word
can name (`types_of`). Is-a and type constraints follow from those. WordNet's types are senses ("dog.n.01"),
FrameNet's are frames and semantic types, and `Hierarchy` holds types of one's own on top of other sources.

>>> animals = Hierarchy({"animal": [], "dog": ["animal"], "puppy": ["dog"]})
>>> animals.is_a("puppy", "animal"), animals.fit("dog", "puppy"), animals.narrower("animal", "dog")
(True, 0.0, 'dog')
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from cprm.errors import Error, unknown
from cprm.logic.graphs import reached


class Ontology(ABC):
    def __init__(self) -> None:
        self._lineages: dict[str, tuple[str, ...]] = {}

    @abstractmethod
    def __contains__(self, kind: object) -> bool: ...

    @abstractmethod
    def parents(self, kind: str) -> Sequence[str]:
        """The types directly above one. An unknown type is an `Error`."""

    @abstractmethod
    def types_of(self, word: str, pos: str = "n") -> Mapping[str, float]:
        """P(type | lemma and part of speech), the likeliest first. Empty for an unknown word."""

    def lineage(self, kind: str) -> tuple[str, ...]:
        """The type itself and every type above it, the nearest first."""
        if kind not in self._lineages:
            self._lineages[kind] = tuple(reached([kind], self.parents))
        return self._lineages[kind]

    def is_a(self, kind: str, general: str) -> bool:
        if general in self.lineage(kind):
            return True
        self.lineage(general)  # A misspelt type is an error, not a "no".
        return False

    def narrower(self, first: str, second: str) -> str | None:
        """What two type constraints come to together, or None unless one of them implies the other."""
        return first if self.is_a(first, second) else second if self.is_a(second, first) else None

    def fit(self, word: str, constraint: str, pos: str = "n") -> float:
        """The probability that a word, out of context, names something of the type `constraint`."""
        self.lineage(constraint)
        shares = self.types_of(word, pos).items()
        return min(1.0, sum((share for kind, share in shares if constraint in self.lineage(kind)), 0.0))


class Hierarchy(Ontology):
    """Types listed with their parents, which may be types of the `sources`. A word names its namesake."""

    def __init__(self, parents: Mapping[str, Sequence[str]], *sources: Ontology) -> None:
        super().__init__()
        self._parents, self._sources = dict(parents), sources
        try:
            for kind in TopologicalSorter(parents).static_order():
                self.parents(kind)
        except CycleError as error:
            raise Error(f"types inherit in a cycle ({', '.join(error.args[1])})", "Cut one link.") from None

    def __contains__(self, kind: object) -> bool:
        return kind in self._parents or any(kind in source for source in self._sources)

    def parents(self, kind: str) -> Sequence[str]:
        if kind not in self:
            raise unknown("type", kind, self._parents)
        inherited = [parent for source in self._sources if kind in source for parent in source.parents(kind)]
        return (*self._parents.get(kind, ()), *inherited)

    def types_of(self, word: str, pos: str = "n") -> Mapping[str, float]:
        if word in self._parents:
            return {word: 1.0}
        return next(filter(None, (source.types_of(word, pos) for source in self._sources)), {})
