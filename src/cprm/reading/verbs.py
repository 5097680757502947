"""What the knowledge files say of verbs' own structure, of what follows from them, and of questions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

CLASSES = (
    *("punctual", "changing", "stative", "activity", "journey", "route", "goal", "exhausting", "light"),
    *("narrowly", "regardless", "again", "earlier", "idle", "vague", "privative"),
    *("forestalling", "causative", "parting", "rivals"),
)
"""What a `words` statement can list."""
MEANS, NEEDS, BEFORE, AFTER, EXCLUDES = "means", "needs", "before", "after", "excludes"
USUALLY = "usually"
RELATIONS = (MEANS, NEEDS, USUALLY, BEFORE, AFTER, EXCLUDES)
SAME = "same"
"""The relation between the wordings that head one `deed`."""
SUBJECT, OBJECT, RESULT = "subject", "object", "as"
"""The roles that no preposition names."""


class Trust(NamedTuple):
    """P(the text vouches for what an aspect marks)."""

    plain: float = 1.0
    denied: float | None = None
    """Under a negated report. If None, the negation passes to what is reported."""


class Sketch(NamedTuple):
    """A clause with variables, such as "X buy Y from Z". A filler is a capital letter or a word."""

    predicate: str
    roles: tuple[tuple[str, str], ...]
    negated: bool
    text: str

    @property
    def key(self) -> tuple[str, str]:
        """Its verb, and its object if it has one."""
        return self.predicate, dict(self.roles).get(OBJECT, "")


class Rule(NamedTuple):
    premise: Sketch
    relation: str
    conclusions: Sequence[Sketch]


class Standing(NamedTuple):
    """How something stands when the text ends: four probabilities, each one half if it is left open."""

    begun: float = 0.5
    done: float = 0.5
    going: float = 0.5
    coming: float = 0.5


class Claim(NamedTuple):
    """A way to say that an attribute of the target domain has one of some values."""

    sketch: Sketch
    attribute: str
    values: tuple[str, ...]
    asked: str | None
    """The only question, such as "done", for which it says so, if there is one."""


@dataclass(eq=False)
class Verbs:
    """Words are spelled as `language.words.normal` gives them. Rules are filed under their premises."""

    classes: dict[str, set[str]] = field(default_factory=lambda: {name: set() for name in CLASSES})
    trust: dict[str, Trust] = field(default_factory=dict)
    """By the aspect's name."""
    weights: Callable[[], Mapping[str, float]] = dict
    """Loads the log likelihood ratio of each cue."""
    rules: dict[str, list[Rule]] = field(default_factory=dict)
    idioms: set[tuple[str, str]] = field(default_factory=set)
    """Each verb with the object, or else "", that takes it out of its usual rules: "keep" and "promise"."""
    opposites: dict[str, set[str]] = field(default_factory=dict)
    alike: dict[str, set[str]] = field(default_factory=dict)
    """Words that a statement may use for each other."""
    standings: dict[tuple[str, str, bool], Standing] = field(default_factory=dict)
    """By tense, mark and whether the event has an end of its own."""
    asks: dict[str, str] = field(default_factory=dict)
    """What a verb such as "finish" asks of the one that it governs."""
    claims: list[Claim] = field(default_factory=list)
