"""What a reading gives back. Spans are character offsets into the text as given, with the end left out."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cprm.errors import Error
from cprm.inference.graph import Floats
from cprm.language.words import Skipped, Span
from cprm.reading.courses.course import OUTLOOK, Course
from cprm.reading.plans.queries import Match, query
from cprm.reading.plans.results import Category, Choice, Plan, category
from cprm.reading.questions.answer import Answer
from cprm.reading.tone.evidence import Hint
from cprm.tabular import Tabular
from cprm.xschema.net import Net

if TYPE_CHECKING:
    from cprm.reading.views.directory import Directory

DIFFICULTY, FAILURE, FORECAST = ("difficulty", "yes"), ("outcome", "failure"), "forecast"
"""Where the target domain keeps what every view reports."""
Ask = Callable[["Reading", str], Answer]


@dataclass(frozen=True)
class Entity:
    """Something that the text speaks of. One that it only implies has no mentions."""

    name: str
    kind: str
    mentions: tuple[Span, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "kind": self.kind, "mentions": [list(span) for span in self.mentions]}


@dataclass(frozen=True, repr=False)
class Event:
    span: Span
    """Of the word that heads it."""
    lemma: str
    words: str
    """The stretch of text that evoked it and gave it its aspect."""
    schema: str
    roles: Mapping[str, Entity]
    metaphor: str | None
    """The name of its main map; None if it is literal."""
    happened: float
    """P(it has taken place, wholly or in part)."""
    phase: Mapping[str, float]
    grounds: tuple[str, ...]
    """What weighed on `happened` and `phase` beside its grammar, as sentences."""
    parameters: Mapping[str, float]
    """Those that its modifiers set."""
    maps: Mapping[str, str]
    """Each map that applied, with what it means."""
    sequels: Mapping[str, float]
    """The linked schemas that it may set off, with the probabilities that its net gives them."""
    idiom: tuple[Span, ...]
    """Of the other words of its idiom: "hurdle" in "cleared a hurdle"."""
    net: Net = field(compare=False)
    """Its schema's."""
    _tokens: Floats = field(compare=False)
    exact = True

    def __repr__(self) -> str:
        phase = max(self.phase, key=self.phase.__getitem__)
        return f"<Event {self.lemma!r}: {phase}, happened {self.happened:.2f}, {self.metaphor or 'literal'}>"

    @property
    def marking(self) -> dict[str, float]:
        """The mean tokens in each marked place of its net."""
        means = zip(self.net.places, self._tokens.tolist(), strict=True)
        return {place.name: mean for place, mean in means if mean > 1e-6}

    def why(self) -> str:
        """The words, schema and maps behind it."""
        phases = ", ".join(f"{name} ({share:.0%})" for name, share in self.phase.items() if share >= 0.005)
        settings = "".join(f", {name} {value:g}" for name, value in self.parameters.items())
        lines = [f'"{self.words}" evokes the schema {self.schema}{settings}; its phase is {phases}.']
        lines += self.grounds
        lines += [
            f"Its net leads next to {name} with probability {share:.2f}."
            for name, share in self.sequels.items()
        ]
        lines += [
            f"{name}: {meaning}." if meaning else f"{name} applies." for name, meaning in self.maps.items()
        ]
        return "\n  ".join(lines if self.maps else [*lines, "It is taken literally."])

    def to_dict(self) -> dict[str, Any]:
        plain = {
            name: dict(value) if isinstance(value, Mapping) else value
            for name, value in vars(self).items()
            if name not in ("net", "_tokens")
        }
        roles = {role: entity.name for role, entity in self.roles.items()}
        lists = {"span": list(self.span), "idiom": list(map(list, self.idiom)), "grounds": list(self.grounds)}
        return plain | lists | {"roles": roles}


@dataclass(frozen=True)
class Inference:
    """One thing that follows for an actor: P(attribute = value at a tick | the whole text)."""

    statement: str
    probability: float
    attribute: str
    value: str
    tick: int
    events: tuple[Event, ...]
    forecast: bool = False
    """Whether the text only expects it, and does not report it."""
    hints: tuple[Hint, ...] = ()
    exact = True

    @property
    def words(self) -> str:
        """The latest stretch of text behind it."""
        if self.events:
            return self.events[-1].words
        return ", ".join(word for hint in self.hints[-1:] for word, _ in hint.words)

    def why(self) -> str:
        return "\n".join([f"{self.statement} ({self.probability:.0%}).", *_reasons(self.events, self.hints)])

    def to_dict(self) -> dict[str, Any]:
        events = [{"span": list(each.span), "words": each.words} for each in self.events]
        return vars(self) | {"events": events} | _listed(self, "hints")


@dataclass(frozen=True, repr=False, eq=False)
class View(Tabular):
    """What a text means for one actor."""

    entity: Entity
    events: tuple[Event, ...]
    hints: tuple[Hint, ...]
    """What the learned word evidence made of each sentence about it."""
    now: int
    """The tick at which the text's reports end. Later ones are forecasts."""
    _course: Course
    _tell: Callable[[], tuple[tuple[Inference, ...], tuple[Inference, ...]]]
    exact = True

    def __repr__(self) -> str:
        if not self.informed:
            return f"<View of {self.entity.name}: nothing understood>"
        outlook = max(self.outlook, key=self.outlook.__getitem__)
        figures = f"difficulty {self.difficulty:.2f}, failure {self.failure:.2f}, outlook {outlook}"
        return f"<View of {self.entity.name}: {figures}>"

    @property
    def informed(self) -> bool:
        """False if nothing was understood about it, so that the rest are priors."""
        return bool(self.events or self.hints)

    @property
    def inferences(self) -> tuple[Inference, ...]:
        """What each step of the story says, in the order of events."""
        return self._told[0]

    @property
    def conclusions(self) -> tuple[Inference, ...]:
        """Where the actor stands at the end."""
        return self._told[1]

    @cached_property
    def _told(self) -> tuple[tuple[Inference, ...], tuple[Inference, ...]]:
        return self._tell()

    @property
    def difficulty(self) -> float:
        """P(it is in difficulty at the end of the text)."""
        return self._course.belief(DIFFICULTY[0], self.now)[DIFFICULTY[1]]

    @property
    def failure(self) -> float:
        """P(what it is undertaking will fail)."""
        return self._course.belief(FAILURE[0], self._course.ticks - 1)[FAILURE[1]]

    @property
    def outlook(self) -> dict[str, float]:
        """P(the text means that things are better, the same or worse for it)."""
        return self._course.belief(OUTLOOK, self._course.ticks - 1)

    @property
    def forecast(self) -> dict[str, float]:
        """P(the text expects things to be better, the same or worse for it), whatever it reports."""
        return self._course.belief(FORECAST, self._course.ticks - 1)

    @property
    def timeline(self) -> list[dict[str, dict[str, float]]]:
        """For each tick, the posterior of each attribute of the target domain."""
        return [self._course.beliefs(tick) for tick in range(self._course.ticks)]

    @property
    def trajectory(self) -> list[dict[str, str]]:
        """For each tick, each attribute's value in the most probable story."""
        return self._course.trajectory()

    def series(self, attribute: str) -> dict[str, list[float]]:
        """For each value of one attribute, its posterior at every tick."""
        beliefs = [self._course.belief(attribute, tick) for tick in range(self._course.ticks)]
        return {value: [each[value] for each in beliefs] for value in beliefs[0]}

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A row for each tick."""
        timeline = self.timeline
        yield ["tick", *(f"{name}={value}" for name, belief in timeline[0].items() for value in belief)]
        for tick, beliefs in enumerate(timeline):
            yield [tick, *(share for belief in beliefs.values() for share in belief.values())]

    def why(self) -> str:
        """The words, schemas and maps behind it."""
        nothing = f"Nothing was understood about {self.entity.name}, so these probabilities are priors."
        return "\n".join(_reasons(self.events, self.hints)) or nothing

    def to_dict(self) -> dict[str, Any]:
        figures = ("difficulty", "failure", "outlook", "forecast", "now", "timeline", "trajectory")
        plain = {name: getattr(self, name) for name in ("informed", "exact", *figures)}
        return {"name": self.entity.name, **plain, **_listed(self, "inferences", "conclusions", "hints")}


def _listed(result: object, *names: str) -> dict[str, list[dict[str, Any]]]:
    return {name: [each.to_dict() for each in getattr(result, name)] for name in names}


def _reasons(events: Sequence[Event], hints: Sequence[Hint]) -> list[str]:
    return [*(each.why() for each in events), *(each.why() for each in hints)]


@dataclass(frozen=True, repr=False, eq=False)
class Reading(Tabular):
    text: str
    events: tuple[Event, ...]
    entities: tuple[Entity, ...]
    directory: "Directory"
    _ask: Ask
    plans: tuple[Plan, ...] = ()
    """The most probable first."""
    choices: tuple[Choice, ...] = ()
    """What each pronoun refers to, and the senses, attachments and cases that plans bore on."""
    skipped: tuple[Skipped, ...] = ()
    """The parts that are no English prose, each with the reason."""

    def __repr__(self) -> str:
        actors = ", ".join(view.entity.name for view in self.views) or "nothing known"
        plans = ", ".join(each.type for each in self.plans if each.probability > 0.5)
        about = f"with the plans {plans}" if plans and not self.views else f"about {actors}"
        return f"<Reading: {len(self.events)} events, {about}>"

    @property
    def exact(self) -> bool:
        """False for a long story, some of whose plans and choices were settled before it ended."""
        return all(each.exact for each in self.plans) and all(each.exact for each in self.choices)

    @property
    def category(self) -> tuple[Category, ...]:
        """The type, agent and patient of each believed plan that serves no other."""
        return category(self.plans)

    def query(self, conjunction: str) -> list[Match]:
        """The answers to a query such as `inst(?s, shopping), goods(?s, ?x)`."""
        return query(self, conjunction)

    def choice_at(self, offset: int) -> Choice | None:
        """What was decided about the pronoun, noun or preposition that covers that offset."""
        return next((each for each in self.choices if each.span[0] <= offset < each.span[1]), None)

    @property
    def views(self) -> tuple[View, ...]:
        """One for each actor that something was understood about, the main subject first."""
        return self.directory.views

    def event_at(self, offset: int) -> Event | None:
        """The event whose word, or else a further word of whose idiom, covers that offset."""
        at = bisect_right(self.events, offset, key=lambda event: event.span[0]) - 1
        if at >= 0 and offset < self.events[at].span[1]:
            return self.events[at]
        near = self.events[max(0, at - 2) : at + 3]
        return next((each for each in near for start, end in each.idiom if start <= offset < end), None)

    def about(self, phrase: str | Iterable[str] | None = None) -> View | None:
        """The view of what a phrase of the text, or any of some aliases, stands for; None if it is absent.

        With no argument, the view of the text's main subject.
        """
        if phrase is None:
            return self.directory.about(None)
        aliases = list(phrase) if isinstance(phrase, Iterable) and not isinstance(phrase, str) else [phrase]
        for each in (each for each in aliases if not isinstance(each, str)):
            raise Error(f"cannot look for a {type(each).__name__}", "Give a phrase, or a list of them.")
        return self.directory.about(aliases)

    def ask(self, statement: str) -> Answer:
        """Whether an English statement, or a yes/no question, holds by the text."""
        return self._ask(self, statement)

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A row for each inference and conclusion."""
        columns = ("statement", "probability", "attribute", "value", "tick")
        yield ["about", *columns, "words"]
        for view in self.views:
            for each in (*view.inferences, *view.conclusions):
                yield [view.entity.name, *(getattr(each, name) for name in columns), each.words]

    def to_dict(self) -> dict[str, Any]:
        parts = _listed(self, "views", "plans", "events", "entities", "choices", "skipped")
        return {"text": self.text, "exact": self.exact, **parts}
