"""The short-term memory: concepts, composed with the turn before them into mentions of values and intents.

"Yes" says nothing alone. After a confirmation it makes a mention of each value that was read back, and after
an offer it accepts what was offered. A mention's confidence is that of the concepts it is made of.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from cprm.reading.dialogue.schema import ANY, INTENT, OTHER, Service, SlotWords, Sort, sorts_of
from cprm.reading.dialogue.turns import SYSTEM, Concept, Turn

_KEPT = 8
"""Mentions of one slot. Earlier ones have been overridden many times."""
_PLAIN = 0.9
"""The confidence from which a named intent ends the earlier ones. In the training data, a user seems to leave
a booking only when misheard, so the weights cannot be trusted to let go of it."""
_UNPROMPTED = 0.3
"""The chance that a misheard value was meant to replace the user's own, when nothing led up to a change."""


class Mention(NamedTuple):
    kind: str
    value: str | None
    turn: int
    confidence: float = 1.0
    """Given that no later mention of the same turn is right."""


@dataclass
class Frame:
    """What has been said about one service."""

    mentions: dict[str, list[Mention]] = field(default_factory=dict)
    offer: dict[str, Mention] = field(default_factory=dict)
    """The latest one, while it stands."""
    asked: dict[str, int] = field(default_factory=dict)
    """The last turn at which the system asked for each slot."""
    system: dict[Concept, float] = field(default_factory=dict)
    """Its concepts in the turn that the user is answering."""
    latest: frozenset[str] = frozenset()
    """The user's acts in the last turn, or the system's with a `system` before them."""
    history: set[str] = field(default_factory=set)
    """Acts of all turns so far, spelled likewise."""
    progress: set[str] = field(default_factory=set)
    """The same, since the user last named an intent."""
    done: str | None = None
    """The intent that has just been carried out."""
    disputed: tuple[str, ...] = ()
    """Slots that were read back together and got a bare no, so that one of them is wrong."""
    turn: int = -1
    """The last that was about it."""

    @property
    def intent(self) -> str | None:
        """The latest, to all appearances."""
        mentions = reversed(self.mentions.get(INTENT, ()))
        return next((m.value for m in mentions if m.confidence >= 0.5 and m.kind != "proposed"), None)

    def add(self, slot: str, mention: Mention) -> None:
        earlier = self.mentions.get(slot, [])
        if (
            mention.confidence == 1
            and earlier
            and earlier[-1][:2] == mention[:2]
            and mention.kind != "stated"
        ):
            return
        if mention.confidence > 0:
            self.mentions[slot] = [*earlier, mention][-_KEPT:]


class Memory:
    def __init__(
        self, services: Mapping[str, Service], words: SlotWords, calibration: tuple[float, float]
    ) -> None:
        """`calibration` is the line that takes a confidence's log odds to those of being right."""
        self.services, self._words, self._calibration = services, words, calibration
        self._sorts: dict[str, dict[str, Sort]] = {}
        self.frames: dict[str, Frame] = {}
        self.turns = 0
        self.focus: str | None = None
        """The service that the user has turned to last."""

    def sorts(self, service: str) -> Mapping[str, Sort]:
        """That of each of its slots."""
        if service not in self._sorts:
            self._sorts[service] = sorts_of(self.services[service], self._words)
        return self._sorts[service]

    def observe(self, turn: Turn) -> None:
        by_service: dict[str, dict[Concept, float]] = defaultdict(dict)
        for concept, confidence in turn.concepts.items():
            if self._trust(confidence) > 0:
                by_service[concept.service][concept] = confidence
        for name in by_service:
            self.frames.setdefault(name, Frame()).turn = self.turns
        for name, frame in self.frames.items():
            concepts = by_service.get(name, {})
            acts = {each.act for each, confidence in concepts.items() if self._trust(confidence) >= 0.5}
            if turn.speaker == SYSTEM:
                self._hear_system(self.services[name], frame, concepts)
                acts = {f"system {each}" for each in acts}
            else:
                self._hear_user(self.services[name], frame, concepts)
            frame.latest = frozenset(acts)
            frame.history |= acts
            frame.progress = acts if "INFORM_INTENT" in acts else frame.progress | acts
        if by_service and (turn.speaker != SYSTEM or self.focus is None):
            self.focus = max(
                turn.concepts, key=lambda each: turn.concepts[each] * _PULL.get(each.act, 1)
            ).service
        self.turns += 1

    def _hear_system(self, service: Service, frame: Frame, concepts: dict[Concept, float]) -> None:
        frame.system = concepts
        acts = {each.act for each in concepts}
        if "OFFER" in acts:
            frame.offer = {}
        if "NOTIFY_SUCCESS" in acts:
            frame.done = frame.intent
        for act, kind in ("OFFER", "offered"), ("CONFIRM", "read back"), ("OFFER_INTENT", "proposed"):
            for slot, mention in self._mentions(service, concepts, (act,), kind):
                # What is offered in place of a failed request is no part of it until it is accepted.
                if act != "OFFER" or "NOTIFY_FAILURE" not in acts:
                    frame.add(slot, mention)
                if act == "OFFER":
                    frame.offer[slot] = mention
        asked = {each.slot: self.turns for each in concepts if each.act == "REQUEST" and each.slot}
        frame.asked |= asked
        # What the system does shows which intent it has understood.
        intents = service.intents.values()
        if "CONFIRM" in acts:
            slots = {each.slot for each in concepts if each.act == "CONFIRM"}
            fitting = [each.name for each in intents if slots <= set(each.slots)]
        elif asked:
            fitting = [each.name for each in intents if asked.keys() <= set(each.required)]
            current = service.intents.get(frame.intent or "")
            if current and current.name not in fitting and asked.keys() <= set(current.slots):
                fitting = []
        else:
            searched = acts & {"OFFER", "INFORM_COUNT"} and "NOTIFY_FAILURE" not in acts
            fitting = [each.name for each in intents if searched and not each.transactional]
        if len(fitting) == 1:
            frame.add(INTENT, Mention("shown", fitting[0], self.turns))

    def _hear_user(self, service: Service, frame: Frame, concepts: dict[Concept, float]) -> None:
        sure = defaultdict(float, {each.act: self._trust(value) for each, value in concepts.items()})
        wanted = list(self._mentions(service, concepts, ("INFORM_INTENT",), "wanted"))
        stated = list(self._mentions(service, concepts, ("INFORM", "SELECT"), "stated"))
        corrected = {slot for slot, _ in stated}
        answered = {each.act for each in frame.system}
        if any(m.value == frame.done and m.confidence >= 0.5 for _, m in wanted):
            _start_again(service, frame)
        _dispute(frame, sure, corrected=bool(corrected))
        for (_, act, slot, value), confidence in frame.system.items():
            if act == "OFFER_INTENT":
                frame.add(
                    INTENT, Mention("agreed", value, self.turns, max(sure["AFFIRM_INTENT"], sure["AFFIRM"]))
                )
                refusal = max(sure["NEGATE_INTENT"], sure["NEGATE"])
                for other in [each for each in service.intents if each != value][:1]:
                    before = (
                        m.value for m in reversed(frame.mentions[INTENT]) if m.value not in (value, OTHER)
                    )
                    frame.add(INTENT, Mention("resumed", next(before, other), self.turns, refusal))
            elif slot and value and (act == "CONFIRM" or (act == "REQUEST" and len(frame.system) == 1)):
                frame.add(slot, Mention("confirmed", value, self.turns, confidence * sure["AFFIRM"]))
                if not corrected and len(frame.system) == 1:
                    frame.add(slot, Mention("denied", None, self.turns, sure["NEGATE"]))
                    if sure["NEGATE"] == 1:
                        frame.mentions[slot] = [each for each in frame.mentions[slot] if each.value != value]
        booking = (
            m.confidence
            for _, m in wanted
            if m.value != OTHER and service.intents[m.value or ""].transactional
        )
        accepts = max(sure["SELECT"], sure["AFFIRM_INTENT"], sure["AFFIRM"] * ("OFFER" in answered), *booking)
        refuses = max(sure["REQUEST_ALTS"], sure["NEGATE"] * ("OFFER" in answered))
        searches = {
            slot for each in service.intents.values() if not each.transactional for slot in each.optional
        }
        for slot, offered in frame.offer.items():
            # An accepted result's star rating is a fact about it, and no wish of the user's.
            kind = "confirmed" if "NOTIFY_FAILURE" in answered else "seen" if slot in searches else "accepted"
            frame.add(slot, offered._replace(kind=kind, confidence=offered.confidence * accepts))
        if max(accepts, refuses) >= 0.5:
            for slot, offered in frame.offer.items() if refuses > accepts else ():
                frame.mentions[slot] = [m for m in frame.mentions.get(slot, ()) if m[1:3] != offered[1:3]]
            frame.offer = {}
        changing = max(sure["NEGATE"], sure["REQUEST_ALTS"], sure["INFORM_INTENT"]) >= 0.5
        prompted = {each.slot for each in frame.system}
        for slot, mention in stated:
            own = any(each.kind in ("stated", "confirmed") for each in frame.mentions.get(slot, ()))
            stray = mention.kind == "garbled" and own and not changing and slot not in prompted
            frame.add(slot, mention._replace(confidence=_UNPROMPTED) if stray else mention)
            takers = [each.name for each in service.intents.values() if slot in each.slots]
            if len(takers) == 1 and mention.kind == "stated" and not frame.mentions.get(INTENT):
                frame.add(INTENT, Mention("hinted", takers[0], self.turns, mention.confidence))
        if len(wanted) == 1 and (named := wanted[0][1]).confidence >= _PLAIN:
            frame.mentions[INTENT] = [m for m in frame.mentions.get(INTENT, ()) if m.value == named.value]
        for slot, mention in wanted:
            frame.add(slot, mention)
        frame.system = {}

    def _mentions(
        self, service: Service, concepts: dict[Concept, float], acts: tuple[str, ...], kind: str
    ) -> Iterable[tuple[str, Mention]]:
        """Rival values of a slot come weakest first, so that the strongest overrides the others."""
        rivals: dict[str, dict[str, float]] = defaultdict(dict)
        for (_, act, slot, value), confidence in concepts.items():
            if act in acts and slot and value:
                rivals[INTENT if act.endswith("INTENT") else slot][value] = confidence
        for slot, values in rivals.items():
            total = sum(values.values())
            mass = self._trust(min(total, 1.0))
            if mass < 1 and kind == "stated":
                yield slot, Mention("garbled", OTHER, self.turns)
            left, allowed = 1 - mass, service.slots[slot].values if slot != INTENT else ()
            for value in sorted(values, key=values.__getitem__):
                left += (share := mass * values[value] / total)
                known = None if value == ANY else value if not allowed or value in allowed else OTHER
                yield slot, Mention(kind, known, self.turns, share / left if share else 0.0)

    def _trust(self, confidence: float) -> float:
        if not 1e-9 < confidence < 1 - 1e-9:
            return round(confidence)
        slope, intercept = self._calibration
        return 1 / (1 + math.exp(-slope * math.log(confidence / (1 - confidence)) - intercept))


def _start_again(service: Service, frame: Frame) -> None:
    """A second transfer is not of the first one's amount. What narrows a search, such as a town, stays."""
    searched = {slot for each in service.intents.values() if not each.transactional for slot in each.slots}
    if (intent := service.intents[frame.done or ""]).transactional:
        for slot in set(intent.slots) - searched - set(frame.offer):
            frame.mentions.pop(slot, None)
            frame.asked.pop(slot, None)
    frame.done = None


def _dispute(frame: Frame, sure: Mapping[str, float], *, corrected: bool) -> None:
    """A dispute lasts until the user corrects a value, or has confirmed each."""
    read = tuple(each.slot for each in frame.system if each.act == "CONFIRM" and each.slot)
    if corrected or sure["INFORM_INTENT"] >= 0.5 or (sure["NEGATE"] >= 0.5 and len(read) == 1):
        frame.disputed = ()
    elif sure["NEGATE"] >= 0.5 and read:
        frame.disputed = read
    elif sure["AFFIRM"] >= 0.5:
        frame.disputed = tuple(each for each in frame.disputed if each not in read)


_PULL = {"INFORM_INTENT": 8, "AFFIRM_INTENT": 4, "INFORM": 4, "REQUEST": 2, "REQUEST_ALTS": 2}
"""How strongly an act shows that its service is the one that the user means to go on with."""
