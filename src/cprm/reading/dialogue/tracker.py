"""One dialogue, followed turn by turn."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

from cprm import limits
from cprm.errors import Error, unknown, whole
from cprm.json_fields import Fields
from cprm.limits.dialogues import TURN_CHARACTERS, TURNS
from cprm.logic.terms import Term
from cprm.reading.dialogue.choices import Choices
from cprm.reading.dialogue.goals import goal_of
from cprm.reading.dialogue.lookup import looked_up, reported
from cprm.reading.dialogue.memory import Frame, Memory
from cprm.reading.dialogue.model import GoalModel
from cprm.reading.dialogue.results import Estimate, Goal, Outcome, Question
from cprm.reading.dialogue.schema import Service, SlotWords, services_of
from cprm.reading.dialogue.spotting import Phrases, Spotter
from cprm.reading.dialogue.turns import SYSTEM, USER, Turn, fields_of, speaker_of, turn_of

if TYPE_CHECKING:
    from cprm.markov_logic import Database, MarkovLogic

_NO_ONE = Estimate(None, {}, {}, {})
_OPENING = Question("intent", "missing", None, "What can I do for you?")
_REPORTS = frozenset({"NOTIFY_SUCCESS", "NOTIFY_FAILURE", "OFFER", "INFORM_COUNT"})
_TOLD = ("facts", "blocking")
_CHANGES = frozenset({"INFORM", "INFORM_INTENT", "AFFIRM_INTENT"})


class Knowledge(NamedTuple):
    model: GoalModel
    words: SlotWords
    phrases: Phrases


class Tracker:
    """Every change is checked before it is made, so a turn that raises an error changes nothing."""

    def __init__(
        self, schema: Any, service: str | None, knowledge: Knowledge, *, calibrated: bool, today: date
    ) -> None:
        self.services = services_of(schema)
        if service is not None and (not isinstance(service, str) or service not in self.services):
            raise unknown("service", service, self.services)
        self.service, self.calibrated, self.today, self.knowledge = service, calibrated, today, knowledge
        self._memory = Memory(
            self.services, knowledge.words, (1.0, 0.0) if calibrated else knowledge.model.calibration
        )
        self._events: list[str] = []
        """Turns and outcomes as JSON, which is quick to copy however long the dialogue is."""
        self._outcomes: dict[str, Outcome] = {}

    def observe(self, turn: Mapping[str, Any] | str) -> Goal:
        """Take a turn, or the plain text of a user's turn, and give the goal after it."""
        given = fields_of(turn)
        if speaker_of(given) == USER and "text" in given and not ("acts" in given or "hypotheses" in given):
            checked = self.understand(given.get("text", str))
        else:
            checked = turn_of(given, self.services)
        self._hear(checked)
        for name in dict.fromkeys(each.service for each in checked.concepts if each.act in _REPORTS):
            self._report(name, checked)
        return self.goal

    def understand(self, text: str) -> Turn:
        """The concepts in a user's words about a place to stay, read in the light of the last system turn."""
        if not isinstance(text, str):
            raise Error(f"the text is a {type(text).__name__}", "Give a string.")
        limits.check("characters in a turn", len(text), TURN_CHARACTERS, "Split it.")
        if (name := self._focus()) is None:
            raise Error("plain text needs to know its service", "Name it with service=.")
        frame, (model, _, phrases) = self._memory.frames.get(name) or Frame(), self.knowledge
        spotter = Spotter(text, self.services[name], frame, self._memory.sorts(name), phrases)
        return Turn(USER, spotter.concepts(model.places, self.today))

    @property
    def goal(self) -> Goal:
        """For the tracker's service, or else the one that the user has turned to last."""
        if (name := self._focus()) is None:
            return Goal(None, {}, {}, {}, None, _NO_ONE, 0.0, _OPENING, None)
        return self._goal(name)

    @property
    def goals(self) -> dict[str, Goal]:
        """For each service that has been spoken of."""
        return {name: self._goal(name) for name in self._memory.frames}

    @property
    def memory(self) -> list[tuple[Term, float]]:
        """Ground atoms with their confidences: the concepts of every turn, and what lookups have asserted."""
        atoms, number = [], 0
        for event in self.events():
            if "acts" in event:
                for (name, act, *rest), confidence in zip(event["acts"], event["confidences"], strict=True):
                    atoms.append(
                        (Term(act, (number, event["speaker"], name, *filter(None, rest))), confidence)
                    )
                number += 1
                continue
            own = event["turn"], event["service"], event["intent"]
            atoms.append((Term("SUCCEEDED" if event["succeeded"] else "FAILED", own), 1.0))
            atoms += ((Term("HOLDS", (*own, *pair)), 1.0) for pair in event["facts"].items())
            atoms += ((Term("BLOCKS", (*own, *pair)), 1.0) for pair in event["blocking"].items())
        return atoms

    def lookup(
        self, rows: Iterable[Mapping[str, Any]], service: str | None = None, *, skip: int = 0
    ) -> Outcome:
        """Put the request to a table whose columns are slots, and remember what came of it.

        The first row that meets every constraint, after `skip` of them, gives the post-conditions.
        """
        chosen, skip = self._chosen(service), whole("skip", skip, 0)
        if (goal := self._goal(chosen.name)).request.intent is None:
            raise Error("the user has asked for nothing yet", "Observe a turn first.")
        self._keep(outcome := looked_up(chosen, goal.request, rows, self._memory.turns - 1, skip))
        return outcome

    def theory(self, service: str | None = None, *, request: bool = False) -> "MarkovLogic":
        """The Markov logic theory of the goal, or of the request, made from the service's schema."""
        from cprm.reading.dialogue.theory import theory_of

        model = self.knowledge.model
        return theory_of(self._chosen(service), model.request if request else model.goal)

    def evidence(self, service: str | None = None) -> "Database":
        """The composed memory, as evidence for `theory`."""
        from cprm.reading.dialogue.theory import evidence_of

        chosen = self._chosen(service)
        return evidence_of(chosen, Choices(self._memory, chosen))

    def events(self) -> list[dict[str, Any]]:
        return list(map(json.loads, self._events))

    def replay(self, events: Iterable[Any]) -> None:
        """Go through what `events` gave."""
        for event in events:
            if not (isinstance(event, Mapping) and "succeeded" in event):
                self._hear(turn_of(fields_of(event), self.services))
                continue
            saved = Fields(event, "an outcome", "service intent succeeded facts blocking")
            call = self._chosen(saved.get("service", str)).name, saved.get("intent", str)
            facts, blocking = ({k: str(v) for k, v in saved.get(key, dict).items()} for key in _TOLD)
            self._keep(Outcome(*call, saved.get("succeeded", bool), facts, blocking, self._memory.turns - 1))

    def _hear(self, turn: Turn) -> None:
        limits.check("turns in a dialogue", self._memory.turns + 1, TURNS, "Start a new tracker.")
        self._memory.observe(turn)
        self._events.append(json.dumps(turn.to_dict()))
        for concept in turn.concepts if turn.speaker != SYSTEM else ():
            if concept.act in _CHANGES:
                self._outcomes.pop(concept.service, None)

    def _report(self, name: str, turn: Turn) -> None:
        """The system's word on a call, unless a lookup since the user's turn has said more."""
        number, known = self._memory.turns - 1, self._outcomes.get(name)
        if known is None or known.turn != number - 1:
            outcome = reported(self.services[name], self._goal(name).request, turn, number)
            if outcome is not None:
                self._keep(outcome)

    def _keep(self, outcome: Outcome) -> None:
        self._events.append(json.dumps(outcome.to_dict()))
        self._outcomes[outcome.service] = outcome

    def _focus(self) -> str | None:
        return (
            self.service
            or self._memory.focus
            or (next(iter(self.services)) if len(self.services) == 1 else None)
        )

    def _chosen(self, service: str | None) -> Service:
        if (name := service or self._focus()) not in self.services:
            raise unknown("service", name, self.services)
        return self.services[name or ""]

    def _goal(self, name: str) -> Goal:
        service, frame = self.services[name], self._memory.frames.get(name)
        choices = Choices(self._memory, service)
        return goal_of(service, frame, choices, self.knowledge.model, self._outcomes.get(name))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} after {self._memory.turns} turns: {self.goal}>"
