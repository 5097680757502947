"""The plan library: kinds of thing, acts, cases and plans, as the `.cprm` files state them.

A key is what a word can be matched by: a lemma with no spaces, `sense:NAME` or `frame:NAME`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from cprm.errors import Location

AGENT, PERSON = "agent", "Person"
SUBJECT, OBJECT, RECIPIENT = "subject", "object", "to"
"""The cases that have no preposition of their own. A verb's indirect object shares that of "to"."""
ANY_VERB, UNKNOWN_VERB = "Any", "Unknown"
"""In a pattern, a faint match for every verb, or for one that no dictionary has."""

MARKERS = {
    **{
        each: each
        for each in (
            *("about", "across", "after", "against", "along", "apart", "around", "aside", "at", "away"),
            *("back", "before", "behind", "beside", "by", "down", "for", "from", "in", "near", "off", "on"),
            *("out", "outside", "over", "past", "through", "to", "together", "under", "until", "up", "with"),
        )
    },
    "aboard": "on",
    "onto": "on",
    "upon": "on",
    "inside": "in",
    "into": "in",
    "round": "around",
    "toward": "to",
    "towards": "to",
    "till": "until",
    "underneath": "under",
    "beneath": "under",
    "during": "during",
    "opposite": "near",
    "via": "by",
    "using": "with",
}
"""Prepositions and particles, each with the one that stands for it."""

WHOLE_KIND, OWN_WORD = "", "*"
STRENGTHS = {"sure": 5000.0, "sign": 400.0, "hint": 25.0, "then": None}
"""The names of a cue's usual strengths."""
VAGUE = 12
"""A verb with more senses than this says little: "take" is no synonym of "drive"."""


@dataclass(eq=False)
class Thing:
    """A kind of filler. Two fillers of a slot can be one only if their keys give the same identity."""

    name: str
    """What to call one that a story only implies."""
    keys: Mapping[str, str]
    """Each key's identity: `WHOLE_KIND` for a word that any of them may be called by, `OWN_WORD` if the
    story's word tells one from another, or else the name of the kind that it falls under."""

    @cached_property
    def is_divided(self) -> bool:
        """Whether its words tell some of its kind from others."""
        return any(self.keys.values())

    @property
    def takes_people(self) -> bool:
        return PERSON.lower() in self.keys


class Element(NamedTuple):
    """A part of a pattern: a particle, a noun, or a preposition with a noun."""

    markers: frozenset[str]
    slot: str | None = None
    thing: Thing | None = None
    """With a slot, it narrows the slot's own kind."""
    needs_marker: bool = True
    needs_filler: bool = True
    becomes: str | None = None
    """In an act's pattern, the case that the noun has in the act."""

    @property
    def has_filler(self) -> bool:
        return bool(self.slot or self.thing or self.becomes)


class Pattern(NamedTuple):
    verbs: frozenset[str]
    """Keys, and the names of acts."""
    subject: Element | None
    """None if it is the plan's agent."""
    elements: tuple[Element, ...]
    text: str

    @property
    def parts(self) -> tuple[Element, ...]:
        """Its subject, if it has one, and its elements."""
        return (self.subject, *self.elements) if self.subject else self.elements


@dataclass(eq=False)
class ActKind:
    """Several ways to say one thing."""

    name: str
    patterns: list[Pattern] = field(default_factory=list)
    alongside: bool = False
    """Whether its verb can be a step of one plan while it is a step of another: "took a bus to the park"."""
    denies: bool = False
    """Whether what it governs does not happen: "forgot to pay"."""
    unreal: bool = False
    """Whether its own clause is no step of any plan: "in a dream", "bought shares"."""
    carries: bool = False
    """Whether the subject of its passive does it: to be driven somewhere is to go there."""
    holds: bool = False
    """Whether its subject has its object."""


class Case(NamedTuple):
    """A role that some prepositions can mark."""

    name: str
    markers: frozenset[str]
    filler: Thing | None


class Cue(NamedTuple):
    pattern: Pattern
    strength: float | None
    """How much likelier the words are if the plan is under way. None for a cue that cannot call it up."""


class Entry(NamedTuple):
    """A cue as it is filed under each of its verbs."""

    step: int
    """The position of its step; -1 for the whole plan."""
    cue: Cue
    awaited: Thing | None
    """The kind of a noun that it cannot do without."""
    general: Thing | None
    """If that noun fills a slot, the slot's most general kind."""


class Slot(NamedTuple):
    thing: Thing
    many: bool
    general: Thing
    """Its kind in the plan that first declared it."""


class Subplan(NamedTuple):
    plan: str
    equal: tuple[tuple[str, str], ...]
    """Pairs of a slot of the subplan and one of the plan that it serves."""


@dataclass(eq=False)
class StepKind:
    name: str
    words: str
    optional: bool = False
    after: tuple[str, ...] | None = None
    """The steps that it waits for. None for the one before it; none for a step at any time."""
    cues: list[Cue] = field(default_factory=list)
    subplans: list[Subplan] = field(default_factory=list)


@dataclass(eq=False)
class PlanKind:
    name: str
    where: Location
    parent: "PlanKind | None" = None
    words: str = ""
    abstract: bool = False
    prior: float = 0.02
    """The odds of it, before any of its cues."""
    slots: dict[str, Slot] = field(default_factory=dict)
    patient: str | None = None
    place: Element | None = None
    """The slot where it goes on, as a phrase that any of its steps may have."""
    topics: frozenset[str] = frozenset()
    """The keys of nouns after which its usual steps can call it up, though one step is not enough."""
    cues: list[Cue] = field(default_factory=list)
    """Those that tell of the whole plan."""
    steps: list[StepKind] = field(default_factory=list)

    def lineage(self) -> Iterator["PlanKind"]:
        yield self
        if self.parent:
            yield from self.parent.lineage()

    @cached_property
    def family(self) -> "PlanKind":
        """The most general plan above it that can be carried out. One hypothesis ranges over a family."""
        return [self, *(each for each in self.lineage() if not each.abstract)][-1]

    @cached_property
    def by_verb(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for number, cues in enumerate([self.cues, *(step.cues for step in self.steps)], start=-1):
            for cue in cues:
                needed = next((each for each in reversed(cue.pattern.parts) if each.needs_filler), None)
                general = self.slots[needed.slot].general if needed and needed.slot else None
                entry = Entry(number, cue, needed and self.kind_of(needed), general)
                for verb in cue.pattern.verbs:
                    found.setdefault(verb, []).append(entry)
        return found

    def kind_of(self, element: Element) -> Thing | None:
        return element.thing or (self.slots[element.slot].thing if element.slot else None)


@dataclass(eq=False)
class Library:
    things: dict[str, Thing] = field(default_factory=dict)
    """By name or, for those that patterns spell out, by their text."""
    acts: dict[str, ActKind] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    plans: dict[str, PlanKind] = field(default_factory=dict)
