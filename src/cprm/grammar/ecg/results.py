"""What an analysis gives back. Spans are character offsets into the text as given, with the end left out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from cprm.errors import unknown
from cprm.genprob.results import Ranked

Span = tuple[int, int]


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """A schema in a specification. A role holds another instance, a text, or an ontology type such as "@box".

    Roles that are identified hold the same instance, and those that nothing fills are left out.
    """

    id: int
    schema: str
    lineage: tuple[str, ...]
    """The schema, and all that it is a subcase of."""
    roles: Mapping[str, "Instance | str"]
    stages: Mapping[str, Mapping[str, "Instance | str"]]
    """What paths hold only at some stage, by the constraints with `::`."""
    words: str | None
    """The largest phrase that it is the meaning of."""
    span: Span | None
    head: Span | None
    """Of the last single word that it is the meaning of."""

    def __repr__(self) -> str:
        return f"<{self.title}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"roles": dict(self.roles), "stages": dict(self.stages)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, **{name: MappingProxyType(state[name]) for name in ("roles", "stages")})

    def __getitem__(self, path: str) -> "Instance | str":
        """The filler of a role, or of a chain of them: `event["mover.gender"]`."""
        role, _, rest = path.partition(".")
        if role not in self.roles:
            raise unknown(f"filled role of {self.schema},", role, self.roles)
        found = self.roles[role]
        if rest and isinstance(found, str):
            raise unknown(f"role of {found},", rest, ())
        return found[rest] if rest and isinstance(found, Instance) else found

    def get(self, path: str) -> "Instance | str | None":
        found: Instance | str | None = self
        for role in path.split("."):
            found = found.roles.get(role) if isinstance(found, Instance) else None
        return found

    def is_a(self, schema: str) -> bool:
        return schema in self.lineage

    @property
    def title(self) -> str:
        return f"{self.schema} #{self.id}" + (f' "{self.words}"' if self.words else "")

    def to_dict(self) -> dict[str, Any]:
        """Instances may hold each other in a cycle, so each is given by its `id`, with its schema and
        words."""
        return {
            **_brief(self),
            "span": self.span and list(self.span),
            "roles": {name: _brief(each) for name, each in self.roles.items()},
            "stages": {
                stage: {path: _brief(each) for path, each in held.items()}
                for stage, held in self.stages.items()
            },
        }


@dataclass(frozen=True, repr=False)
class Phrase:
    """A construction over some words. `role` names it in the phrase above, and a word has a `lemma`."""

    construction: str
    role: str | None
    words: str
    span: Span
    meaning: Instance | str | None
    constituents: tuple["Phrase", ...] = ()
    lemma: str | None = None
    guessed: bool = False

    def __repr__(self) -> str:
        return f'<{self.construction} "{self.words}">'

    def __str__(self) -> str:
        inner = " ".join(map(str, self.constituents)) or self.words
        return f"({self.construction}{'?' * self.guessed} {inner})".replace(" )", ")")

    def walk(self) -> Iterator["Phrase"]:
        yield self
        for each in self.constituents:
            yield from each.walk()

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "span": list(self.span),
            "meaning": _brief(self.meaning),
            "constituents": [each.to_dict() for each in self.constituents],
        }


@dataclass(frozen=True, repr=False)
class Specification:
    """A semantic specification: the constructions of one analysis, and the schemas that they bind together.

    `score` ranks the analyses of a sentence, and is higher for a better fit. It is no probability.
    `liberties` tell where it departs from the grammar as written.
    """

    tree: Phrase
    schemas: tuple[Instance, ...]
    score: float
    liberties: tuple[str, ...]

    def __repr__(self) -> str:
        liberties = ", with liberties" * bool(self.liberties)
        return f"<Specification {self.tree.construction}: score {self.score:.2f}{liberties}>"

    @property
    def exact(self) -> bool:
        """Whether the grammar as written gives it."""
        return not self.liberties

    @property
    def meaning(self) -> Instance | str | None:
        return self.tree.meaning

    @property
    def span(self) -> Span:
        return self.tree.span

    @property
    def guessed(self) -> tuple[str, ...]:
        """The words that the grammar lacks."""
        return tuple(each.words for each in self.tree.walk() if each.guessed)

    def find(self, schema: str) -> list[Instance]:
        """The instances of a schema and of its subcases."""
        return [each for each in self.schemas if each.is_a(schema)]

    def __str__(self) -> str:
        lines = [str(self.tree), *(f"Liberty: {each}" for each in self.liberties)]
        for each in self.schemas:
            staged = {
                f"{stage} :: {path}": v for stage, held in each.stages.items() for path, v in held.items()
            }
            if roles := {**each.roles, **staged}:
                lines.append(each.title)
                lines += [f"  {name}: {v if isinstance(v, str) else v.title}" for name, v in roles.items()]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "exact": self.exact,
            "span": list(self.span),
            "guessed": list(self.guessed),
            "liberties": list(self.liberties),
            "meaning": _brief(self.meaning),
            "tree": self.tree.to_dict(),
            "schemas": [each.to_dict() for each in self.schemas],
        }


@dataclass(frozen=True, repr=False)
class Analyses(Ranked[Specification]):
    """The specifications of a sentence, best first. If there are none, `pieces` are the largest phrases
    found."""

    _listed = "specifications"
    text: str
    specifications: tuple[Specification, ...]
    pieces: tuple[Specification, ...]
    unknown: tuple[str, ...]
    """The words that the grammar lacks."""
    pruned: bool
    """Whether the beam was full somewhere, so that a better analysis may have been missed."""
    clash: str | None = None
    """With no analysis: the widest unification that failed, and the file and line of its construction."""

    @property
    def exact(self) -> bool:
        """False if the search was pruned, or the best analysis takes a liberty."""
        return not self.pruned and all(each.exact for each in self[:1])

    def __repr__(self) -> str:
        found = (
            repr(list(self.specifications)) if self else f"none; pieces {[each.tree for each in self.pieces]}"
        )
        return f"<Analyses of {self.text!r}: {found}>"

    def __str__(self) -> str:
        if self:
            lines = [
                f"Analysis {rank}, score {each.score:.2f}{'' if each.exact else ', with liberties'}\n{each}"
                for rank, each in enumerate(self, 1)
            ]
        else:
            lines = [f"No analysis spans {self.text!r}." + " The largest pieces:" * bool(self.pieces)]
            lines += [f'  {each.tree.construction} "{each.tree.words}"' for each in self.pieces]
            lines += [f"Not in the grammar: {', '.join(self.unknown)}"] if self.unknown else []
            lines += [f"Failed to unify: {self.clash}"] if self.clash else []
        return "\n".join([*lines, *["The beam was full: an analysis may be missing."] * self.pruned])

    def to_dict(self) -> dict[str, Any]:
        parts = {
            name: [each.to_dict() for each in getattr(self, name)] for name in ("specifications", "pieces")
        }
        return {
            "text": self.text,
            "exact": self.exact,
            "pruned": self.pruned,
            **parts,
            "unknown": list(self.unknown),
            "clash": self.clash,
        }


@dataclass(frozen=True)
class Summary:
    name: str
    constructions: int
    schemas: int
    types: int
    words: int
    notes: tuple[str, ...]

    def __str__(self) -> str:
        counts = (
            f"{self.constructions:,} constructions, {self.schemas:,} schemas, {self.types:,} ontology types"
        )
        head = f"Construction grammar {self.name}: {counts}, {self.words:,} words"
        return "\n".join([head, *(f"Note: {note}" for note in self.notes)])

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "construction grammar", **vars(self), "notes": list(self.notes)}


def _brief(filler: Instance | str | None) -> Any:
    if isinstance(filler, Instance):
        return {"id": filler.id, "schema": filler.schema, "words": filler.words}
    return filler
