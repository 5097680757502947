"""A dialogue to learn from, with its labels checked against the schema."""

from collections.abc import Mapping
from typing import NamedTuple

from cprm import limits
from cprm.errors import unknown, whole
from cprm.json_fields import Fields
from cprm.limits.dialogues import TURNS
from cprm.reading.dialogue.schema import ANY, Intent, Service
from cprm.reading.dialogue.turns import USER, Concept, Turn, concept_of, fields_of, turn_of

_NO_INTENT = "NONE"
"""In the Schema-Guided corpus, the state of a user who has finished."""


class Call(NamedTuple):
    intent: Intent
    values: Mapping[str, str]
    """With the defaults, and without the slots that are left open."""


class Labelled(NamedTuple):
    service: str
    goal: Call
    end: int
    """How many turns come before the goal's call."""
    turns: list[Turn]
    states: list[Call | None]
    """For each turn that has one, the user's request of the service after it."""
    spellings: list[tuple[Concept, str]]
    """Each value that the user gives, with their words for it in lower case."""


def labelled(entry: object, services: Mapping[str, Service]) -> Labelled:
    dialogue = Fields(entry, "a dialogue", "goal turns")
    goal, listed = (
        Fields(dialogue.get("goal"), "a goal", "service intent slots turn"),
        dialogue.get("turns", list),
    )
    limits.check("turns in a dialogue", len(listed), TURNS, "Split it.")
    if (name := goal.get("service", str)) not in services:
        raise unknown("service", name, services)
    end = min(whole("the goal's turn", goal.get("turn", default=len(listed)), 0), len(listed))
    given = list(map(fields_of, listed))
    turns = [turn_of(each, services) for each in given]
    spellings = [
        (concept, str(act[-1]).lower())
        for fields, turn in zip(given, turns, strict=True)
        for act in (fields.get("acts", list, []) if turn.speaker == USER else ())
        if (concept := concept_of(act, USER, services)).act == "INFORM"
    ]
    states = [_state(each, services[name], services) for each in listed]
    return Labelled(name, _call(goal, services[name]), end, turns, states, spellings)


def _state(turn: object, service: Service, services: Mapping[str, Service]) -> Call | None:
    """That of another service is passed over."""
    if not (given := Fields(turn, "a turn", "state").get("state", default={})):
        return None
    state = Fields(given, "a state", "intent slots")
    intent = state.get("intent", str)
    elsewhere = intent == _NO_INTENT or any(intent in each.intents for each in services.values())
    return None if intent not in service.intents and elsewhere else _call(state, service)


def _call(label: Fields, service: Service) -> Call:
    if (name := label.get("intent", str)) not in service.intents:
        raise unknown(f"intent of {service.name}", name, service.intents)
    values = dict(service.intents[name].optional)
    for slot, value in label.get("slots", dict).items():
        if slot not in service.slots:
            raise unknown(f"slot of {service.name}", slot, service.slots)
        values[slot] = service.slots[slot].spelled(value) or ANY
    return Call(service.intents[name], {slot: value for slot, value in values.items() if value != ANY})
