"""What a reading keeps of each actor, with no parse tree, and the view that follows when one is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cprm.inference.graph import Floats
from cprm.reading import wording
from cprm.reading.courses.course import OUTLOOK, Course, Step, Verdict
from cprm.reading.results import DIFFICULTY, FAILURE, Entity, Event, Inference, View
from cprm.reading.tone.evidence import Hint, Places, Prose, outlook_of, speaks
from cprm.reading.tone.model import Register
from cprm.reading.wording import Subject

Phrases = Mapping[tuple[str, str], str]
UNNAMED = Subject("the undertaking")
_STATUS = "status"
_NOTABLE = ("goal", "aim", "resources", "standing", "autonomy", "stance", "sympathy", "surprise", "forecast")
"""Attributes that get a conclusion only if the text has moved them."""


class Claim(NamedTuple):
    """What an event's chief map says: the attribute and its favoured values, some ticks after its own."""

    attribute: str
    favoured: Sequence[int]
    delay: int
    phrase: str
    """The map's own wording, if it has any."""
    who: Subject
    past: bool


class Entry(NamedTuple):
    """An event in a course. Entries sort by `order` as they took place."""

    order: tuple[int, ...]
    event: Event
    step: Step
    claim: Claim | None
    reversed: bool
    decisive: bool


@dataclass(frozen=True, eq=False)
class Dossier:
    entity: Entity
    who: Subject
    what: Subject
    """Its undertaking."""
    entries: Sequence[Entry]
    course: Course
    """By the schemas alone."""
    places: Places

    @property
    def spent(self) -> set[int]:
        """Where the words start that the schemas have turned round, and that must not count at face value."""
        return {each.event.span[0] for each in self.entries if each.reversed}

    def joined(self, others: Sequence["Dossier"]) -> "Dossier":
        """One course for several actors that a user knows to be the same."""
        ticks: dict[tuple[Dossier, int], int] = {}
        entries = []
        every = [(entry, each) for each in (self, *others) for entry in each.entries]
        for entry, owner in sorted(every, key=lambda each: each[0].order):
            tick = ticks.setdefault((owner, entry.step.tick), len(ticks) + 1)
            entries.append(entry._replace(step=entry.step._replace(tick=tick)))
        places = {number: spans for each in (*others, self) for number, spans in each.places if spans}
        places = {number: () for each in (self, *others) for number, _ in each.places} | places
        course = self.course.retold([each.step for each in entries])
        return replace(self, entries=entries, course=course, places=tuple(sorted(places.items())))

    def view(self, prose: Prose, phrases: Phrases) -> View:
        model = prose.tone.model()
        # Every word of "avoids bankruptcy" or "inflation hits a record high" points the wrong way.
        misleading = len(prose) == 1 and any(each.decisive and each.reversed for each in self.entries[-1:])
        labels, hints = prose.weigh(self.places, self.spent) if self.places and not misleading else (None, ())
        if not self.entries and (labels is None or prose.literal or not speaks(labels)):
            course = self.course.judged(Verdict(0.0, model.quiet.astype(float), np.ones(len(model.quiet))))
            return View(self.entity, (), (), 0, course, _nothing)
        register = self.register(prose)
        course = self.course if self.entries else self.course.retold([Step(0, np.ones(1), ())])
        prior = course.prior()
        words = np.ones(len(prior)) if labels is None else outlook_of(labels) ** float(model.power[register])
        course = course.judged(Verdict(float(model.trust[register]), prior, words / prior))
        now = max((each.step.tick for each in self.entries if not each.step.forecast), default=1)
        events = tuple(each.event for each in self.entries)
        return View(self.entity, events, hints, now, course, partial(self._told, course, now, hints, phrases))

    def register(self, prose: Prose) -> Register:
        if len(prose) == 1 and any(each.decisive for each in self.entries):
            return Register.FIGURATIVE
        return prose.register([each.event.metaphor for each in self.entries])

    def lift(self) -> Floats:
        """[outlook] Its posterior by the schemas alone, over its prior."""
        posterior = self.course.belief(OUTLOOK, self.course.ticks - 1)
        lift: Floats = np.array(list(posterior.values())) / self.course.prior()
        return lift

    def _told(
        self, course: Course, now: int, hints: tuple[Hint, ...], phrases: Phrases
    ) -> tuple[tuple[Inference, ...], tuple[Inference, ...]]:
        inferences = (
            self._inference(each, each.claim, course, phrases) for each in self.entries if each.claim
        )
        return tuple(inferences), tuple(self._conclusions(course, now, hints, phrases))

    def _inference(self, entry: Entry, claim: Claim, course: Course, phrases: Phrases) -> Inference:
        tick = entry.step.tick + claim.delay
        belief = list(course.belief(claim.attribute, tick).items())
        value, probability = max((belief[at] for at in claim.favoured), key=lambda each: each[1])
        phrase = claim.phrase or _phrase(phrases, claim.attribute, value)
        ahead = claim.delay > 0 or entry.step.forecast
        statement = wording.sentence(phrase, claim.who, self.what, past=claim.past, ahead=ahead)
        return Inference(
            statement, probability, claim.attribute, value, tick, (entry.event,), entry.step.forecast
        )

    def _conclusions(
        self, course: Course, now: int, hints: tuple[Hint, ...], phrases: Phrases
    ) -> Iterator[Inference]:
        last = course.ticks - 1
        wanted = [(_STATUS, now)] * (self.what != UNNAMED) + [(DIFFICULTY[0], now), (FAILURE[0], last)]
        wanted += [(each, last if each == "forecast" else now) for each in _NOTABLE]
        for attribute, tick in (*wanted, (OUTLOOK, last)):
            events = tuple(each.event for each in self.entries if attribute in each.step.attributes)
            own = hints if attribute == OUTLOOK else ()
            if not events and not own:
                continue
            belief = course.belief(attribute, tick)
            value = max(belief, key=belief.__getitem__)
            if attribute in _NOTABLE and (belief[value] <= 0.6 or value == course.usual(attribute)):
                continue
            statement = wording.sentence(_phrase(phrases, attribute, value), self.who, self.what, past=False)
            yield Inference(
                statement, belief[value], attribute, value, tick, events, attribute == "forecast", own
            )


def _phrase(phrases: Phrases, attribute: str, value: str) -> str:
    return phrases.get((attribute, value), f"{attribute} [was|is] {value}")


def _nothing() -> tuple[tuple[Inference, ...], tuple[Inference, ...]]:
    return (), ()
