"""One turn of a dialogue, checked against the schema: who spoke, and each concept with its confidence."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from cprm import limits
from cprm.errors import Error, unknown
from cprm.json_fields import Fields
from cprm.limits.dialogues import TURN_ACTS
from cprm.reading.dialogue.schema import Service, value_of

USER, SYSTEM = "user", "system"
_ACTS = {
    USER: "INFORM INFORM_INTENT REQUEST AFFIRM NEGATE AFFIRM_INTENT NEGATE_INTENT SELECT REQUEST_ALTS "
    "THANK_YOU GOODBYE",
    SYSTEM: "INFORM REQUEST CONFIRM OFFER OFFER_INTENT INFORM_COUNT NOTIFY_SUCCESS NOTIFY_FAILURE REQ_MORE "
    "GOODBYE",
}
_VALUED = ("INFORM", "CONFIRM", "OFFER")
_SHAPE = 'Write it like ["Hotels", "INFORM", "city", "Paris"].'


class Concept(NamedTuple):
    service: str
    act: str
    slot: str | None = None
    value: str | None = None


class Turn(NamedTuple):
    speaker: str
    concepts: Mapping[Concept, float]

    def to_dict(self) -> dict[str, Any]:
        acts = [list(each) for each in self.concepts]
        return {"speaker": self.speaker, "acts": acts, "confidences": list(self.concepts.values())}


def fields_of(turn: object) -> Fields:
    """A string is a user's plain text."""
    given = {"text": turn} if isinstance(turn, str) else turn
    return Fields(given, "a turn", "speaker acts confidences hypotheses text")


def speaker_of(turn: Fields) -> str:
    speaker: str = turn.get("speaker", str, USER).strip().lower()
    if speaker not in _ACTS:
        raise unknown("speaker", speaker, _ACTS)
    return speaker


def turn_of(turn: Fields, services: Mapping[str, Service]) -> Turn:
    """Hypotheses exclude one another, so a concept's confidence is the sum over those that hold it."""
    speaker = speaker_of(turn)
    if "hypotheses" not in turn:
        return Turn(speaker, _concepts(turn, speaker, services))
    if turn.get("acts", list, []) or turn.get("confidences", list, []):
        raise Error("the turn has both acts and hypotheses", "Give one of them.")
    listed = turn.get("hypotheses", list)
    limits.check("hypotheses in a turn", len(listed), TURN_ACTS, "Give the best few.")
    hypotheses = [Fields(each, "a hypothesis", "acts confidence confidences") for each in listed]
    count = sum(len(each.get("acts", list)) for each in hypotheses)
    limits.check("acts in a turn", count, TURN_ACTS, "Give the best few hypotheses.")
    shares = [_confidence(each.get("confidence")) for each in hypotheses]
    total = max(1.0, sum(shares))
    concepts: dict[Concept, float] = {}
    for hypothesis, share in zip(hypotheses, shares, strict=True):
        for concept, confidence in _concepts(hypothesis, speaker, services).items():
            concepts[concept] = min(1.0, concepts.get(concept, 0) + confidence * share / total)
    return Turn(speaker, concepts)


def _concepts(entry: Fields, speaker: str, services: Mapping[str, Service]) -> dict[Concept, float]:
    acts = entry.get("acts", list)
    limits.check("acts in a turn", len(acts), TURN_ACTS, "Split the turn.")
    confidences = entry.get("confidences", list, [1.0] * len(acts))
    if len(confidences) != len(acts):
        raise Error(f"the turn has {len(acts)} acts but {len(confidences)} confidences", "Give one for each.")
    concepts: dict[Concept, float] = {}
    for act, confidence in zip(acts, confidences, strict=True):
        concept = concept_of(act, speaker, services)
        concepts[concept] = max(concepts.get(concept, 0), _confidence(confidence))
    return concepts


def _confidence(value: Any) -> float:
    if not (isinstance(value, Real) and 0 <= value <= 1):  # type: ignore[operator]
        raise Error(f"{value!r:.40} is no confidence", "Give a number from 0 to 1.")
    return float(value)


def concept_of(act: Any, speaker: str, services: Mapping[str, Service]) -> Concept:
    if not (isinstance(act, list | tuple) and 2 <= len(act) <= 5):
        raise Error(f"{str(act)[:80]} is not an act", _SHAPE)
    padded: list[Any] = [*act, None, None]
    name, kind, slot, value = padded[:4]
    if not all(isinstance(each, str) for each in (name, kind, slot or "")):
        raise Error(f"{str(act)[:80]} is not an act", _SHAPE)
    if name not in services:
        raise unknown("service", name, services)
    service, kind, value = services[name], kind.upper(), value_of(value)
    if kind not in _ACTS[speaker].split():
        raise unknown(f"act of the {speaker}", kind, _ACTS[speaker].split())
    if kind in ("INFORM_INTENT", "OFFER_INTENT"):
        if value not in service.intents:
            raise unknown(f"intent of {name}", value, service.intents)
        return Concept(name, kind, "intent", value)
    if kind == "INFORM_COUNT":
        return Concept(name, kind, "count", value)
    if (kind in _VALUED and not (slot and value)) or (kind == "REQUEST" and not slot):
        raise Error(f"{kind} needs a slot{' and a value' * (kind in _VALUED)}", _SHAPE)
    if slot and slot not in service.slots:
        raise unknown(f"slot of {name}", slot, service.slots)
    return Concept(name, kind, slot or None, service.slots[slot].spelled(value) if slot else value)
