"""An OWL or RDFS ontology: a source for the ontology interface, and the classes of a relational model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from cprm.errors import unknown
from cprm.logic.ontology import Ontology
from cprm.sheets.cells import squeezed

if TYPE_CHECKING:
    from cprm.relational.builder import RelationalBuilder
    from cprm.relational.model import RelationalModel

Union = tuple[str, ...]
"""Classes, of which a thing is at least one."""


class Restriction(NamedTuple):
    """What the class `of` says of a property: the class of `only` values, and bounds on their number."""

    of: str
    only: Union = ()
    least: int = 0
    most: int | None = None


@dataclass
class Property:
    """All `domains` hold at once, and so do all `ranges`. `values` are all that it can have, if few."""

    name: str
    literal: bool = False
    domains: list[Union] = field(default_factory=list)
    ranges: list[Union] = field(default_factory=list)
    values: tuple[str, ...] = ()
    functional: bool = False
    inverse: str | None = None
    restrictions: list[Restriction] = field(default_factory=list)


class Individual(NamedTuple):
    classes: Sequence[str]
    facts: Mapping[str, Sequence[str]]
    """For each property, the names of individuals or the texts of literals."""


@dataclass(frozen=True)
class Summary:
    name: str
    classes: int
    properties: int
    individuals: int
    notes: tuple[str, ...]

    def __str__(self) -> str:
        counts = f"{self.classes:,} classes, {self.properties:,} properties, {self.individuals:,} individuals"
        return "\n".join([f"Ontology {self.name}: {counts}", *(f"Note: {note}" for note in self.notes)])

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "ontology", **vars(self), "notes": list(self.notes)}


class OwlOntology(Ontology):
    """Made by `cprm.load`. Its types are its classes. Those that are each other's parents are equivalent."""

    def __init__(
        self,
        name: str,
        parents: Mapping[str, Sequence[str]],
        labels: Mapping[str, Sequence[str]],
        properties: Mapping[str, Property],
        individuals: Mapping[str, Individual],
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.name, self.properties, self.individuals, self.notes = name, properties, individuals, tuple(notes)
        self._parents, self._labels = parents, labels

    def __repr__(self) -> str:
        return f"<Ontology {self.name}: {len(self):,} classes, {len(self.properties):,} properties>"

    def __contains__(self, kind: object) -> bool:
        return kind in self._parents

    def __iter__(self) -> Iterator[str]:
        return iter(self._parents)

    def __len__(self) -> int:
        return len(self._parents)

    def parents(self, kind: str) -> Sequence[str]:
        if kind not in self:
            raise unknown("class", kind, self)
        return tuple(self._parents[kind])

    def types_of(self, word: str, pos: str = "n") -> Mapping[str, float]:
        """The classes with this name or label, all equally likely. The part of speech plays no part."""
        found = self._named.get(squeezed(word), {})
        return dict.fromkeys(found, 1 / max(len(found), 1))

    def summary(self) -> Summary:
        from cprm.relational.owl_classes import Import

        notes = (*self.notes, *Import(self).notes)
        return Summary(self.name, len(self), len(self.properties), len(self.individuals), notes)

    def to_builder(
        self, tables: Mapping[str, Any] | None = None, *, individuals: bool = True
    ) -> "RelationalBuilder":
        """Its classes, slots and instances, to add more to.

        An ontology has no probabilities: an attribute is uniform unless `tables` has one for
        `Class.attribute`.
        """
        from cprm.relational.owl_classes import Import

        return Import(self, individuals=individuals).builder(tables or {})

    def to_model(self) -> "RelationalModel":
        return self.to_builder().build()

    @cached_property
    def _named(self) -> dict[str, dict[str, None]]:
        found: dict[str, dict[str, None]] = {}
        for kind in self:
            for label in (kind, *self._labels.get(kind, ())):
                found.setdefault(squeezed(label), {})[kind] = None
        return found
