"""Dialogue goals, with the knowledge that is bundled for them."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from os import PathLike
from typing import Any

from cprm.api import BUNDLED
from cprm.errors import Error, Location, located, whole
from cprm.formats import json_values
from cprm.json_fields import Fields
from cprm.reading.dialogue.model import GoalModel
from cprm.reading.dialogue.schema import SlotWords, services_of
from cprm.reading.dialogue.spotting import Phrases
from cprm.reading.dialogue.tracker import Knowledge, Tracker

_VERSION = 1


class GoalTracker(Tracker):
    """Follows what a user wants of the services in `schema`, the parsed JSON of a schema file.

    With no schema, it is for a small hotel service. With no `service`, it follows all of them. `calibrated`
    takes confidences as the probabilities that they claim to be. `today` is for dates in plain text, and
    `model` comes from `learn_goals`.

    >>> str(GoalTracker().observe("Find me a 4 star hotel in Lyon"))
    'FindHotel(city=Lyon, stars=4)'
    """

    def __init__(
        self,
        schema: Any = None,
        service: str | None = None,
        *,
        calibrated: bool = False,
        today: date | str | None = None,
        model: GoalModel | Mapping[str, Any] | None = None,
    ) -> None:
        self._own_model = model is not None
        knowledge = _knowledge(model if isinstance(model, GoalModel | None) else GoalModel.of(model))
        try:
            day = date.today() if today is None else date.fromisoformat(str(today)[:10])
        except ValueError:
            raise Error(f"{today!r} is not a date", "Write it like 2025-03-01.") from None
        schema = _bundled("hotels") if schema is None else schema
        super().__init__(schema, service, knowledge, calibrated=bool(calibrated), today=day)

    def to_dict(self) -> dict[str, Any]:
        """Everything that `from_dict` needs, as JSON can hold it."""
        return {
            "version": _VERSION,
            "schema": [each.to_dict() for each in self.services.values()],
            "service": self.service,
            "calibrated": self.calibrated,
            "today": self.today.isoformat(),
            "model": self.knowledge.model.to_dict() if self._own_model else None,
            "events": self.events(),
        }

    @classmethod
    def from_dict(cls, saved: Any) -> "GoalTracker":
        if not isinstance(saved, Mapping) or saved.get("version") != _VERSION:
            raise Error(f"this is not a saved tracker of version {_VERSION}", "Give what to_dict() gave.")
        fields = Fields(saved, "a saved tracker", "schema events")
        options = {key: saved.get(key) for key in ("service", "calibrated", "today", "model")}
        tracker = cls(fields.get("schema", list), **options)  # type: ignore[arg-type]
        tracker.replay(fields.get("events", list))
        return tracker

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text: str) -> "GoalTracker":
        return cls.from_dict(json_values.parsed(text))

    def __getstate__(self) -> dict[str, Any]:
        """A copy does not carry the bundled knowledge along."""
        return vars(self) | {"knowledge": self.knowledge.model if self._own_model else None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, knowledge=_knowledge(state["knowledge"]))


def learn_goals(schema: Any, dialogues: Iterable[Any] | str | PathLike[str], seed: int = 0) -> GoalModel:
    """Weights from dialogues, or a file of them, whose user turns have a `state`, and which have a `goal`."""
    from cprm.reading.dialogue.labelled import labelled
    from cprm.reading.dialogue.learning import learn

    services, seed, checked = services_of(schema), whole("seed", seed, 0), []
    if isinstance(dialogues, str | PathLike):
        file, entries = Location(str(dialogues)), json_values.entries(dialogues)
    else:
        file, entries = None, ((Location(f"dialogue {at}"), each) for at, each in enumerate(dialogues, 1))
    for where, entry in entries:
        with located(where):
            checked.append(labelled(entry, services))
    with located(file):
        return learn(services, checked, _slot_words(), seed)


def _bundled(name: str) -> Any:
    return json.loads((BUNDLED / "dialogue" / f"{name}.json").read_text("utf-8"))


def _slot_words() -> SlotWords:
    words = _bundled("slots")
    sorts, directions = (tuple(map(tuple, words[key])) for key in ("sorts", "directions"))
    return SlotWords(sorts, directions, *(tuple(words[key].items()) for key in ("stays", "alike")))


def _knowledge(model: GoalModel | None) -> Knowledge:
    return _bundled_knowledge() if model is None else _bundled_knowledge()._replace(model=model)


@cache
def _bundled_knowledge() -> Knowledge:
    said = _bundled("phrases")
    phrases = Phrases(
        said["acts"], said["units"], said["asks"], said["synonyms"], frozenset(said["fillers"].split())
    )
    return Knowledge(GoalModel.of(_bundled("weights")), _slot_words(), phrases)
