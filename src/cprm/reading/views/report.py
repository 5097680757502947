"""Turn the reader's findings into results that hold no parse tree."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cprm.inference.graph import Floats
from cprm.language.entities import Discourse
from cprm.language.referents import Referent
from cprm.language.vocabulary import ACTORS, Sort
from cprm.language.words import AUXILIARIES, Skipped, quoted
from cprm.logic.expressions import Name
from cprm.reading import wording
from cprm.reading.courses.course import Course
from cprm.reading.courses.episodes import Episode
from cprm.reading.courses.simulation import Simulation
from cprm.reading.events.cast import Actor, Cast
from cprm.reading.events.interpreter import Told
from cprm.reading.happened.settling import settle
from cprm.reading.knowledge import Knowledge
from cprm.reading.results import Ask, Entity, Event, Reading
from cprm.reading.tone.evidence import Places, Prose
from cprm.reading.views.billing import Billing
from cprm.reading.views.directory import Directory, Mentioned
from cprm.reading.views.dossiers import UNNAMED, Claim, Dossier, Entry
from cprm.reading.wording import Subject


class Story(NamedTuple):
    episodes: list[Episode]
    course: Course


class Report:
    def __init__(
        self,
        knowledge: Knowledge,
        text: str,
        discourse: Discourse,
        cast: Cast,
        events: Mapping[Told, Simulation],
        stories: Mapping[Actor, Story],
    ) -> None:
        self._knowledge, self._text, self._discourse, self._cast = knowledge, text, discourse, cast
        self._stories = stories
        self.entities = {
            each: Entity(each.name, cast.of(each).kind.name, tuple(sorted(one.span for one in each.mentions)))
            for each in discourse.referents
        }
        self._undertakings: dict[Actor | None, Referent] = {}
        for referent in sorted(
            discourse.referents, key=lambda each: "topical" not in cast.of(each).kind.flags
        ):
            if cast.of(referent).kind.sort is Sort.UNDERTAKING:
                self._undertakings.setdefault(cast.of(referent).actor, referent)
        self._first: dict[Told, tuple[Episode, Floats]] = {}
        for episodes, course in stories.values():
            for number, episode in enumerate(episodes):
                if episode.event not in self._first or episode.participant is episode.event.themes[0]:
                    self._first[episode.event] = (episode, course.marking(number))
        self._events = {told: self._event(told, simulation) for told, simulation in events.items()}

    def reading(
        self, given: str, skipped: tuple[Skipped, ...], priors: Course, prose: Prose, ask: Ask
    ) -> Reading:
        mentions = sorted(self._discourse.mentions.values(), key=lambda each: each.head.start)
        told = {actor: len(each.episodes) for actor, each in self._stories.items()}
        asides = dict.fromkeys(filter(self._cast.is_aside, mentions))
        billing = Billing(self._cast, [each for each in mentions if each not in asides], prose, told)
        dossiers: dict[Actor | None, Dossier] = {
            actor: self._dossier(actor, places, priors) for actor, places in billing.places.items()
        }
        owned = {actor.referent.owner: dossiers[actor] for actor in self._stories if actor.referent}
        mentioned = []
        for each in mentions:
            own = dossiers.get(self._cast.actor_of(each))
            dossier = own if (own and own.entries) or each in asides else owned.get(each.referent, own)
            span = each.head.start, each.head.end
            mentioned.append(
                Mentioned(span, each.span, self.entities[each.referent], dossier, each in asides)
            )
        implied = [dossiers[actor].entity for actor in self._stories if actor.referent is None]
        entities = (*self.entities.values(), *implied)
        ranked = list(dossiers.values())
        if not ranked and entities:
            ranked = [Dossier(entities[0], Subject(entities[0].name), UNNAMED, (), priors, ())]
        directory = Directory(given, prose, ranked, mentioned, priors, self._knowledge.phrases)
        return Reading(given, tuple(self._events.values()), entities, directory, ask, skipped=skipped)

    def _event(self, told: Told, simulation: Simulation) -> Event:
        word = told.clause.predicate
        posterior = self._first[told][1] if told in self._first else simulation.start
        found = settle(self._knowledge, told.clause, told.construal, simulation.summary @ posterior)
        maps: dict[str, str] = {}
        sequels: Mapping[str, float] = {}
        meant = told.carrier_of or told
        figurative = (
            next((each for each in meant.schema.maps() if not each.literal), None) if meant.themes else None
        )
        for projection in self._first[meant][0].projections if meant in self._first else ():
            maps |= {each.name: each.means or "said plainly" for each in projection.maps}
            sequels = sequels or (projection.sequels if meant is told else {})
        for each in (figurative, meant.themes[0].kind.map) if figurative else ():
            maps |= {each.name: each.means} if each else {}
        general = None if figurative else told.figure
        maps |= {general.name: general.reason} if general else {}
        referents = ((role, self._discourse.referent(each)) for role, each in told.roles.items())
        return Event(
            span=(word.start, word.end),
            lemma=word.lemma,
            words=self._words(told),
            schema=told.schema.name,
            roles={role: self.entities[referent] for role, referent in referents if referent},
            metaphor=figurative.name if figurative else general.name if general else None,
            happened=found.happened,
            phase=found.phase,
            grounds=found.grounds,
            parameters=told.parameters,
            maps=maps,
            sequels=dict(sequels),
            idiom=tuple((each.start, each.end) for each in told.fixed if each is not word),
            net=told.schema.net,
            _tokens=posterior @ _tokens(simulation),
        )

    def _words(self, told: Told) -> str:
        """The text from the first to the last word that shaped an event, with its theme if that is near."""
        predicate, governor = told.clause.predicate, told.construal.governor
        words = [
            *told.words,
            *told.construal.words,
            *told.clause.particles,
            *predicate.dependents("compound", "det"),
        ]
        for each in (predicate, *told.construal.words, *([governor] if governor else [])):
            words += [each, *each.dependents(*AUXILIARIES, "neg", "prt")]
        first, last = min(each.index for each in words), max(each.index for each in words)
        start, end = predicate.sentence[first].start, predicate.sentence[last].end
        for filler in told.roles.values():
            mention = self._discourse.mentions.get(filler)
            if mention and first - 2 <= filler.index <= last + 4:
                start, end = min(start, mention.span[0]), max(end, mention.span[1])
        return quoted(self._text[start:end])

    def _dossier(self, actor: Actor, places: Places, priors: Course) -> Dossier:
        episodes, course = self._stories.get(actor, ([], priors))
        who = wording.subject(actor.referent) if actor.referent else Subject(actor.name)
        undertaking = self._undertakings.get(actor)
        entity = self.entities[actor.referent] if actor.referent else Entity(actor.name, actor.kind.name, ())
        entries = [_entry(each, self._events[each.event], who) for each in episodes]
        what = wording.subject(undertaking) if undertaking else UNNAMED
        return Dossier(entity, who, what, entries, course, places)


def _entry(episode: Episode, event: Event, who: Subject) -> Entry:
    return Entry(episode.order, event, episode.step, _claim(episode, who), episode.reversed, episode.decisive)


def _claim(episode: Episode, who: Subject) -> Claim | None:
    headlines = [each.headline for each in episode.projections if each.headline]
    if not headlines:
        return None
    headline, event = min(headlines, key=lambda each: each.rank), episode.event
    delay = (event.construal.share("ready") > 0.5) - ("background" in event.schema.flags)
    referent = episode.participant.referent
    if referent and episode.participant.kind.sort in ACTORS and referent.sort in ACTORS:
        who = wording.subject(referent)
    phrase = headline.map.tells if headline.upright else ""
    return Claim(headline.attribute, headline.favoured, delay, phrase, who, episode.moment.tense == "past")


@lru_cache(maxsize=8192)
def _tokens(simulation: Simulation) -> Floats:
    """[marking as told, place of the schema's own net]"""
    places = simulation.schema.net.places
    return np.array([simulation.values(Name(each.name), simulation.markings) for each in places]).T
