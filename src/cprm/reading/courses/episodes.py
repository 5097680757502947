"""Each actor's share of a text's events, in order: the reports, and then the forecasts."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from cprm.language.chronology import Moment
from cprm.language.vocabulary import ACTORS
from cprm.language.words import Word
from cprm.reading.courses.course import OUTLOOK, Step
from cprm.reading.courses.metaphor import Bearings, Projection, project
from cprm.reading.courses.simulation import Numbers, Simulation
from cprm.reading.events.cast import Actor, Cast, Participant
from cprm.reading.events.interpreter import Told
from cprm.reading.knowledge import AGENT, THEME, Knowledge
from cprm.reading.results import FORECAST
from cprm.reading.schemas import DECISIVE, RIVAL

_FORETELLING = "maybe"
"""The class of the words that make a forecast of what they govern."""
_BESIDE_REPORTS = 0.4
"""How much a forecast counts in the course of an actor of whom something is also reported."""
_SHOWN = 8.0
"""The likelihood ratio of what the grammar shows directly."""


class Episode(NamedTuple):
    """An event in one actor's course, and the participant through which it concerns the actor."""

    event: Told
    moment: Moment
    order: tuple[int, ...]
    participant: Participant
    projections: Sequence[Projection]
    reversed: bool
    """Whether its word tells of a fortune that is the reverse of the actor's: "crushed inflation",
    "stopped losing"."""
    decisive: bool
    step: Step
    """Its projections hold only numbers, so that a course can be sent to another process."""


def simulate(knowledge: Knowledge, event: Told, marks: Numbers = ()) -> Simulation:
    marks = marks or tuple(sorted(event.construal.marks.items()))
    return _simulation(knowledge, event.schema.name, tuple(sorted(event.parameters.items())), marks)


def episodes(
    knowledge: Knowledge, events: Mapping[Told, Simulation], cast: Cast, moments: Mapping[Word, Moment]
) -> dict[Actor, list[Episode]]:
    orders = {}
    for event in (each for each in events if each.themes and not each.silent):
        moment = moments[event.clause.predicate]
        foretold = _is_forecast(knowledge, event, moment)
        orders[event] = ("background" not in event.schema.flags, foretold, moment.era, moment.position)
    found: dict[Actor, list[Episode]] = {}
    for event, order in sorted(orders.items(), key=lambda each: each[1]):
        for actor, (participant, key) in _bearings(event).items():
            reported = order[1] and actor in found and not found[actor][0].step.forecast
            ways = (
                tuple((role, through, share * _BESIDE_REPORTS) for role, through, share in key)
                if reported
                else key
            )
            if projections := project(knowledge, events[event], ways):
                facts = [
                    *_perspective(event, participant, cast),
                    *(_forecast(knowledge, event, key) if order[1] else ()),
                ]
                bare = [each._replace(headline=None, maps=()) for each in projections]
                step = Step(0, events[event].start, bare, facts, order[1])
                decisive = _is_decisive(event, participant)
                turned, moment = _is_reversed(event, key, decisive), moments[event.clause.predicate]
                episode = Episode(event, moment, order, participant, projections, turned, decisive, step)
                earlier = found.setdefault(actor, [])
                earlier.append(_placed(episode, earlier))
    return found


@lru_cache(maxsize=8192)
def _simulation(knowledge: Knowledge, schema: str, parameters: Numbers, marks: Numbers) -> Simulation:
    return Simulation(knowledge, knowledge.schemas[schema], parameters, marks)


def _is_forecast(knowledge: Knowledge, event: Told, moment: Moment) -> bool:
    """What was expected in the past is part of the story, and no forecast."""
    governor = event.construal.governor
    foretells = governor is not None and knowledge.tones.get(governor.lemma) == _FORETELLING
    if (
        foretells
        and governor
        and (governor.lemma != "see" or "next" in (each.lower for each in governor.sentence))
    ):
        return moment.tense != "past" or governor.lemma in ("forecast", "predict")
    return moment.tense == "future"


def _forecast(knowledge: Knowledge, event: Told, key: Bearings) -> Iterator[tuple[str, dict[str, float]]]:
    """What the event would do to the outlook if it came about or, if it is denied, if it did not."""
    denied = event.construal.share("denied") > 0.5
    simulation = simulate(knowledge, event, (("denied" if denied else "done", 1.0),))
    for each in project(knowledge, simulation, key):
        if OUTLOOK in each.now:
            likelihoods = (simulation.start @ each.now[OUTLOOK]).tolist()
            yield FORECAST, dict(zip(each.of.attributes[OUTLOOK].values, likelihoods, strict=True))


def _is_decisive(event: Told, participant: Participant) -> bool:
    """What is only sought or feared settles nothing: "cuts jobs to avoid bankruptcy"."""
    flagged = DECISIVE in event.schema.flags | participant.kind.flags
    return flagged and event.construal.share("unstarted", "ready") < 0.5


def _is_reversed(event: Told, bearings: Bearings, decisive: bool) -> bool:
    """A burden's mere rise or fall seldom counts, since the word evidence knows of that."""
    if event.construal.aspect and event.construal.share("stopped", "cancelled", "denied") > 0.5:
        return True
    role, through, _ = bearings[0]
    adverse = (through.carries or {}).get(OUTLOOK, 1.0) < 0
    fought = decisive or (AGENT in event.roles and "scalar" not in event.schema.flags)
    return role == RIVAL or (adverse and fought and "absolute" not in event.schema.flags)


def _perspective(event: Told, participant: Participant, cast: Cast) -> Iterator[tuple[str, dict[str, float]]]:
    agent = cast[event.roles[AGENT]] if AGENT in event.roles else None
    if agent and agent.actor is participant.actor and agent.kind.sort in ACTORS:
        yield "perspective", {"acting": _SHOWN}
    elif AGENT in event.roles or event.clause.passive:
        yield "perspective", {"undergoing": _SHOWN}


def _bearings(event: Told) -> dict[Actor, tuple[Participant, Bearings]]:
    """For each actor, the first participant through which an event bears on it, and all the ways."""
    found: dict[Actor, tuple[Participant, Bearings]] = {}
    for role, participant in (*((THEME, each) for each in event.themes), *event.parties):
        for actor, share in ((participant.actor, 1.0), (participant.whole, participant.kind.share)):
            if actor and participant.kind.map:
                first, ways = found.get(actor, (participant, ()))
                found[actor] = first, tuple(dict.fromkeys((*ways, (role, participant.kind.map, share))))
    return found


def _placed(episode: Episode, earlier: list[Episode]) -> Episode:
    """An event shares the latest tick if it is of the same clause and speaks of other attributes."""
    tick = earlier[-1].step.tick if earlier else 0
    alongside = [each for each in earlier[-3:] if each.step.tick == tick]
    spoken = {name for each in alongside for projection in each.projections for name in projection.now}
    clashes = any(name in spoken for projection in episode.projections for name in projection.now)
    shares = 0 < len(alongside) < 3 and alongside[0].moment.clause is episode.moment.clause and not clashes
    shares = shares and alongside[0].step.forecast == episode.step.forecast
    return episode._replace(step=episode.step._replace(tick=tick if shares else tick + 1))
