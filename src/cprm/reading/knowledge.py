"""What the reader knows, as the `.cprm` files state it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

from cprm.language.vocabulary import Sort
from cprm.language.words import Word
from cprm.logic.expressions import Expression
from cprm.reading.schemas import Schema, Stage
from cprm.reading.sources import Senses, Sources
from cprm.reading.verbs import Verbs
from cprm.relational.classes import Class

TRANSIT = "Transit"
"""The schema of a verb that only takes its theme into or out of a state."""
BASE = "Event"
"""The schema that holds the aspect controller."""
THEME, AGENT = "theme", "agent"
LEVEL = "level"
"""In evidence, whichever attribute the participant measures."""

Marks = Mapping[str, float]
"""A distribution over the marks that grammar can put on the controller."""
FRAME, SENSE = "frame:", "sense:"
"""In a list of verbs, what stands before a FrameNet frame or a WordNet sense."""


class Dictionary(Senses, Protocol):
    """What is known of the words that the knowledge files do not list."""

    @property
    def sorts(self) -> Mapping[str, Sort]: ...

    def has(self, meaning: str) -> bool:
        """Whether there is such a frame or sense, written with `FRAME` or `SENSE`."""

    def meanings(self, verb: Word) -> list[str]:
        """Its sense in its sentence, the one above that, and its frame: those that are more likely than
        not."""


class Pattern(NamedTuple):
    """Words that belong together, such as "hit wall", and the position of the one that heads them."""

    words: tuple[str, ...]
    head: int


@dataclass(eq=False)
class ObjectMap:
    """Makes a kind of participant abstract. `carries` weighs evidence for the actor; None passes all."""

    name: str
    means: str = ""
    carries: dict[str, float] | None = None
    measures: str | None = None


@dataclass(eq=False)
class Kind:
    name: str
    parent: "Kind | None" = None
    sort: Sort = Sort.THING
    flags: frozenset[str] = frozenset()
    belongs_to: tuple[str, ...] = ()
    """The kinds of actor whose course it shares. With none, it has its own."""
    part_of: tuple[str, ...] = ()
    """The kinds of actor that it bears on as well, by `share`."""
    share: float = 0.0
    alone: str | None = None
    """With no actor to belong to: None if it then means nothing, else the actor's name ("" for its own)."""
    own_map: ObjectMap | None = None
    measures: str | None = None
    """The attribute that its level is, if not the one that its map gives."""

    @cached_property
    def map(self) -> ObjectMap | None:
        found = self.own_map or (self.parent.map if self.parent else None)
        return replace(found, measures=self.measures) if found and self.measures else found

    def is_a(self, *names: str) -> bool:
        return self.name in names or (self.parent is not None and self.parent.is_a(*names))


class Trigger(NamedTuple):
    """Words that evoke a schema. `category` is the statement that listed them: "verbs", "nouns" and so on."""

    pattern: Pattern
    category: str
    schema: Schema


@dataclass(eq=False)
class Aspect:
    """Turns one mark into others. If it `decides`, the word that brings it has no meaning beside that."""

    name: str
    decides: bool = False
    copular: bool = False
    """Whether its words also govern adjectives, as "remain" does, but not "escape" in "escape unhurt"."""
    rows: dict[str, Marks] = field(default_factory=dict)
    otherwise: Marks | None = None

    def apply(self, marks: Marks) -> Marks:
        result: dict[str, float] = {}
        for mark, weight in marks.items():
            for after, share in (self.rows.get(mark) or self.otherwise or {mark: 1.0}).items():
                result[after] = result.get(after, 0.0) + weight * share
        return result


@dataclass(eq=False)
class Knowledge:
    """Words are spelled as `language.words.normal` gives them; patterns are filed under their heads."""

    dictionary: Dictionary
    classes: dict[str, Class] = field(default_factory=dict)
    class_of: dict[str, Class] = field(default_factory=dict)
    phrases: dict[tuple[str, str], str] = field(default_factory=dict)
    """How to say that an attribute has a value."""
    background: dict[str, list[tuple[str, Mapping[str, float]]]] = field(default_factory=dict)

    schemas: dict[str, Schema] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)
    """The schemas of a user's files, which win over a bundled pattern of the same words."""
    triggers: dict[str, list[Trigger]] = field(default_factory=dict)
    sources: Sources = field(default_factory=Sources)
    verbs: Verbs = field(default_factory=Verbs)
    modifiers: dict[str, dict[str, float]] = field(default_factory=dict)

    marks: dict[str, Expression] = field(default_factory=dict)
    phases: dict[str, Expression] = field(default_factory=dict)
    happened: Expression = 0.0
    stages: dict[str, Stage] = field(default_factory=dict)
    aspects: dict[tuple[str, str], Aspect] = field(default_factory=dict)
    """By the statement that lists a word ("grammar", "modals", "reports" and the like) and the word."""
    operators: dict[tuple[str, str], list[tuple[Pattern, Aspect]]] = field(default_factory=dict)
    """Likewise for "governs" and "adverbs", whose entries may have several words."""

    kinds: dict[str, Kind] = field(default_factory=dict)
    nouns: dict[str, Kind] = field(default_factory=dict)
    defaults: dict[Sort, Kind] = field(default_factory=dict)
    names: dict[str, tuple[str, Kind]] = field(default_factory=dict)
    tones: dict[str, str] = field(default_factory=dict)
    """The class that a `tone` block gives each word or phrase."""
    genders: dict[str, str] = field(default_factory=dict)
    has_plans: bool = False
    """Whether the files add to the plan library, which is read apart."""

    def word_classes(self) -> dict[str, str]:
        """For the word evidence: `tones`, and the nouns of which more is better or worse."""
        worth = {"Gain": "gain", "Burden": "burden"}
        measures = {
            name: own for name, kind in self.kinds.items() for top, own in worth.items() if kind.is_a(top)
        }
        return {
            noun: measures[kind.name] for noun, kind in self.nouns.items() if kind.name in measures
        } | self.tones
