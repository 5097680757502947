"""What a tracker believes after a turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cprm.reading.dialogue.schema import NONE, OTHER
from cprm.tabular import Tabular


class SlotBelief(NamedTuple):
    value: str | None
    """The most probable of those that have been heard."""
    distribution: Mapping[str, float]
    """Over those values, `(none)` for a slot that is left out, and `(other)` for a value not yet heard."""
    turn: int | None
    """Where the value came from, counting both speakers' turns from 0; None for a default."""
    source: str | None
    """How: `stated`, `accepted`, `default`, `carried from Service.slot` and the like."""

    @property
    def probability(self) -> float:
        return self.distribution.get(self.value, 0.0) if self.value else 0.0

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"distribution": dict(self.distribution), "probability": self.probability}


class Question(NamedTuple):
    """The premise most worth asking about."""

    slot: str
    """Its name, or `intent`."""
    kind: str
    """`missing` or `doubtful`."""
    value: str | None
    """The guess to confirm, if it is doubtful."""
    text: str

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


class Outcome(NamedTuple):
    """What came of a call to the service."""

    service: str
    intent: str
    succeeded: bool
    facts: Mapping[str, str]
    """The post-conditions: the constraints, and the result's slots. Empty after a failure."""
    blocking: Mapping[str, str]
    """After a failure: constraints that cannot be met together."""
    turn: int

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"facts": dict(self.facts), "blocking": dict(self.blocking)}


@dataclass(frozen=True, repr=False)
class Estimate:
    """A call to a service: the best guess, and the probability of each part."""

    intent: str | None
    slots: Mapping[str, str]
    intents: Mapping[str, float]
    distributions: Mapping[str, SlotBelief]
    """For each slot of any intent. A slot is `(none)` in an intent that does not take it."""

    @property
    def probabilities(self) -> dict[str, dict[str, float]]:
        """`probabilities["intent"][name]`, and `probabilities[slot][value]` for each value heard."""
        heard = {
            slot: {value: p for value, p in each.distribution.items() if value not in (NONE, OTHER)}
            for slot, each in self.distributions.items()
        }
        return {slot: values for slot, values in heard.items() if values} | {"intent": dict(self.intents)}

    @property
    def exact(self) -> bool:
        return True

    def to_dict(self) -> dict[str, Any]:
        beliefs = {slot: each.to_dict() for slot, each in self.distributions.items()}
        guess = {"intent": self.intent, "slots": dict(self.slots), "probabilities": self.probabilities}
        return guess | {"distributions": beliefs, "exact": True}

    def __str__(self) -> str:
        return f"{self.intent}({', '.join(f'{slot}={value}' for slot, value in self.slots.items())})"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


@dataclass(frozen=True, repr=False)
class Goal(Estimate, Tabular):
    """The call that will end the user's task, if one is still to come. `request` is what is asked for now."""

    service: str | None
    request: Estimate
    readiness: float
    """The probability that the request's intent is right and all its required slots are known."""
    next_question: Question | None
    """None when the request is ready."""
    outcome: Outcome | None
    """Of the latest call, until the user asks for something else."""

    @property
    def ready(self) -> bool:
        return self.next_question is None

    def to_rows(self) -> Iterator[Sequence[object]]:
        yield ["slot", "value", "probability"]
        yield from ([slot, *pair] for slot, values in self.probabilities.items() for pair in values.items())

    def to_dict(self) -> dict[str, Any]:
        return {
            "service": self.service,
            **super().to_dict(),
            "request": self.request.to_dict(),
            "ready": self.ready,
            "readiness": self.readiness,
            "next_question": self.next_question and self.next_question.to_dict(),
            "outcome": self.outcome and self.outcome.to_dict(),
        }
