"""Services, with their slots and intents, from the JSON of the Schema-Guided Dialogue format."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cprm import limits
from cprm.errors import Error, unknown
from cprm.json_fields import Fields
from cprm.limits.dialogues import INTENT_SLOTS, INTENTS, SLOTS

ANY = "dontcare"
NONE, OTHER = "(none)", "(other)"
"""The value of a slot that is left out, and one that has not been heard."""
INTENT = "(intent)"
"""The intent's mentions are kept like a slot's."""
_SPLIT = "Split it into several services."
_Patterns = tuple[tuple[str, str], ...]


class SlotWords(NamedTuple):
    """Labels, each with the pattern of the words that show it."""

    sorts: _Patterns
    directions: _Patterns
    stays: _Patterns
    """The directions of dates in a service that is asked for an arrival date: a stay starts with that."""
    alike: _Patterns
    """A sort, and the wider one that it is a case of."""


class Slot(NamedTuple):
    name: str
    description: str
    values: tuple[str, ...]
    """All that it may take; none if it is free."""

    @property
    def is_flag(self) -> bool:
        return {each.lower() for each in self.values} == {"true", "false"}

    def spelled(self, given: object) -> str | None:
        """A value in the letter case that the schema has for it."""
        if (value := value_of(given)) is None:
            return None
        return next((each for each in (*self.values, ANY) if each.lower() == value.lower()), value)


class Sort(NamedTuple):
    """What a slot holds. A value may be carried over between slots of one family."""

    name: str
    family: str
    direction: str


class Intent(NamedTuple):
    name: str
    description: str
    transactional: bool
    required: tuple[str, ...]
    optional: Mapping[str, str]
    """Each with its default."""
    results: tuple[str, ...]

    @property
    def slots(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)


class Service(NamedTuple):
    name: str
    slots: Mapping[str, Slot]
    intents: Mapping[str, Intent]

    def to_dict(self) -> dict[str, Any]:
        slots = [
            {"name": name, "description": about, "is_categorical": bool(values), "possible_values": [*values]}
            for name, about, values in self.slots.values()
        ]
        intents = [
            {"name": name, "description": about, "is_transactional": transactional}
            | {"required_slots": [*required], "optional_slots": {**optional}, "result_slots": [*results]}
            for name, about, transactional, required, optional, results in self.intents.values()
        ]
        return {"service_name": self.name, "slots": slots, "intents": intents}


def services_of(schema: object) -> dict[str, Service]:
    """From a list of services, or one."""
    listed = [schema] if isinstance(schema, Mapping) else schema
    if not isinstance(listed, list | tuple) or not listed:
        raise Error("a schema is a list of one or more services", "Give the parsed JSON of a schema file.")
    return _by_name(map(_service, listed), "service")


def _service(entry: object) -> Service:
    fields = Fields(entry, "a service", "service_name slots intents")
    name = _name(fields, "service_name")
    listed_slots, listed_intents = fields.get("slots", list), fields.get("intents", list)
    limits.check(f"slots in {name}", len(listed_slots), SLOTS, _SPLIT)
    limits.check(f"intents in {name}", len(listed_intents), INTENTS, _SPLIT)
    slots = _by_name((_slot(each, name) for each in listed_slots), f"slot of {name}")
    intents = _by_name((_intent(each, name, slots) for each in listed_intents), f"intent of {name}")
    if not intents:
        raise Error(f"{name} has no intents", "List at least one.")
    taken = sum(len(each.slots) for each in intents.values())
    limits.check(f"slots in all the intents of {name}", taken, INTENT_SLOTS, _SPLIT)
    return Service(name, slots, intents)


def _slot(entry: object, service: str) -> Slot:
    fields = Fields(entry, f"a slot of {service}", "name description is_categorical possible_values")
    name, values = _name(fields, "name"), map(value_of, fields.get("possible_values", list, []))
    listed = tuple(filter(None, values))
    closed = fields.get("is_categorical", bool, bool(listed))
    return Slot(name, fields.get("description", str, ""), listed if closed else ())


def _intent(entry: object, service: str, slots: Mapping[str, Slot]) -> Intent:
    names = "name description is_transactional required_slots optional_slots result_slots"
    fields = Fields(entry, f"an intent of {service}", names)
    name, optional = _name(fields, "name"), fields.get("optional_slots", dict, {})
    required, results = fields.get("required_slots", list, []), fields.get("result_slots", list, [])
    for slot in (*required, *optional, *results):
        if not isinstance(slot, str) or slot not in slots:
            raise unknown(f"slot of {service}'s intent {name}", slot, slots)
    return Intent(
        name,
        fields.get("description", str, ""),
        fields.get("is_transactional", bool, False),
        tuple(dict.fromkeys(required)),
        {slot: slots[slot].spelled(value) or ANY for slot, value in optional.items() if slot not in required},
        tuple(results),
    )


def _name(fields: Fields, key: str) -> str:
    name: str = fields.get(key, str).strip()
    if name in ("", "intent", ANY, NONE, OTHER, INTENT):
        raise Error(f"{name!r} cannot be a name in a schema", "Choose another.")
    return name


def _by_name(things: Any, what: str) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for thing in things:
        if named.setdefault(thing.name, thing) != thing:
            raise Error(f"{thing.name} is defined twice as a {what}", "Rename or remove one.")
    return named


def value_of(given: object) -> str | None:
    """A value as text: the same for 2, 2.0 and "2". None if it is null or blank."""
    if isinstance(given, list | tuple | dict):
        raise Error(f"{given!r:.40} is no value for a slot", "Give one text or number.")
    whole = int(given) if isinstance(given, float) and given.is_integer() else given
    return None if given is None else unicodedata.normalize("NFC", str(whole)).strip() or None


def plain(name: str) -> str:
    """The words of a name such as `check_in_date` or `ReserveHotel`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def sorts_of(service: Service, words: SlotWords) -> dict[str, Sort]:
    """That of each slot."""
    sorts = {name: _sort(slot, words) for name, slot in service.slots.items()}
    needed = {each for intent in service.intents.values() for each in intent.required}
    if any(_label(words.stays, plain(each)) == "start" for each in needed):
        for name, sort in sorts.items():
            if sort.name == "date" and (direction := _label(words.stays, plain(name))):
                sorts[name] = sort._replace(direction=direction)
    return sorts


@lru_cache(maxsize=4096)
def _sort(slot: Slot, words: SlotWords) -> Sort:
    """A slot whose words tell nothing is of a family with those of the same name."""
    name, about = plain(slot.name), plain(slot.description)
    sort = "flag" if slot.is_flag else _label(words.sorts, name) or _label(words.sorts, about) or "thing"
    if sort in ("place", "station") and (finer := _label(words.sorts, about)) in ("city", "address"):
        sort = finer
    family = dict(words.alike).get(sort, sort) if sort not in ("flag", "thing", "name") else name
    return Sort(sort, family, _label(words.directions, name) or _label(words.directions, about) or "plain")


def _label(patterns: Sequence[tuple[str, str]], text: str) -> str | None:
    return next((label for label, words in patterns if re.search(rf"\b(?:{words})\b", text)), None)
