"""From the probabilities of the choices to a goal: its best guess, and the premise to ask about."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from cprm.reading.dialogue.choices import Candidate, Choice, Choices, chances
from cprm.reading.dialogue.memory import Frame
from cprm.reading.dialogue.model import GoalModel
from cprm.reading.dialogue.results import Estimate, Goal, Outcome, Question, SlotBelief
from cprm.reading.dialogue.schema import NONE, OTHER, Intent, Service, plain

_SURE = 0.85
"""The probability from which a premise is not worth a question."""
_WORTH = 0.4
"""The probability from which a value belongs in the guess: about half of the F1 that is usual."""
_FORESEEN = 0.65
"""The probability from which the guess runs ahead of the request."""
_HALTS = ("NEGATE_INTENT", "GOODBYE")
_Shares = dict[str, float]


class _Beliefs(NamedTuple):
    intents: _Shares
    slots: dict[tuple[str, str], _Shares]
    """For an intent and a slot, supposing that intent."""

    def best(self, intent: str, slot: str) -> tuple[str | None, float]:
        """The most probable value that has been heard."""
        heard = ((value, p) for value, p in self.slots[intent, slot].items() if value not in (NONE, OTHER))
        return max(heard, key=lambda pair: pair[1], default=(None, 0.0))


def goal_of(
    service: Service, frame: Frame | None, choices: Choices, model: GoalModel, outcome: Outcome | None
) -> Goal:
    slots = {
        (name, slot): choices.slot(each, slot)
        for name, each in service.intents.items()
        for slot in each.slots
    }
    now, finally_ = (
        _Beliefs(
            _shares(choices.intent, weights), {key: _shares(each, weights) for key, each in slots.items()}
        )
        for weights in (model.request, model.goal)
    )
    asked, foreseen = (
        service.intents[max(each.intents, key=each.intents.__getitem__)] for each in (now, finally_)
    )
    request = _estimate(now, slots, asked.name if frame else None, _guess(now, asked, 0.5) if frame else {})
    question = _question(service, asked, now, frame.disputed) if frame else _which(service)
    speaking = frame is None or frame.latest & {"INFORM", "INFORM_INTENT"}
    if frame and not frame.latest and frame.history and "system OFFER" not in frame.history:
        speaking = True  # A turn that is too faint to count leaves the user where they were.
    waiting = frame is None or any(each.startswith("system") or each in _HALTS for each in frame.latest)
    if finally_.intents[foreseen.name] < _FORESEEN or speaking or waiting or asked.transactional:
        foreseen = asked
    if not frame or (not asked.transactional and (waiting or (speaking and question is None))):
        guess = dict(request.slots)
    else:
        guess = _guess(finally_, foreseen, _WORTH)
    final = _estimate(finally_, slots, foreseen.name if frame else None, guess)
    unknown = (now.slots[asked.name, slot] for slot in asked.required)
    readiness = now.intents[asked.name] * math.prod(1 - each[NONE] - each[OTHER] for each in unknown)
    parts = final.intent, final.slots, final.intents, final.distributions
    return Goal(*parts, service.name, request, max(readiness, 0.0), question, outcome)


def _shares(choice: Choice, weights: Mapping[str, float]) -> _Shares:
    shares: _Shares = defaultdict(float)
    for candidate, chance in zip(choice, chances(choice, weights), strict=True):
        shares[candidate.mention.value or NONE] += chance
    return dict(shares)


def _guess(beliefs: _Beliefs, intent: Intent, least: float) -> dict[str, str]:
    best = {slot: beliefs.best(intent.name, slot) for slot in intent.slots}
    return {
        slot: value
        for slot, (value, p) in best.items()
        if value and (p >= least or p >= max(beliefs.slots[intent.name, slot].values()))
    }


def _estimate(
    beliefs: _Beliefs, choices: Mapping[tuple[str, str], Choice], intent: str | None, guess: dict[str, str]
) -> Estimate:
    mixed: dict[str, _Shares] = {slot: defaultdict(float) for _, slot in choices}
    candidates: dict[str, Choice] = {}
    for slot, shares in mixed.items():
        for name, weight in beliefs.intents.items():
            for value, p in beliefs.slots.get((name, slot), {NONE: 1.0}).items():
                shares[value] += weight * p
            candidates[slot] = max(candidates.get(slot, ()), choices.get((name, slot), ()), key=len)
    distributions = {}
    for slot, shares in mixed.items():
        ranked = {value: min(p, 1.0) for value, p in sorted(shares.items(), key=lambda pair: -pair[1])}
        best = guess.get(slot) or next((each for each in ranked if each not in (NONE, OTHER)), None)
        distributions[slot] = SlotBelief(best, ranked, *_origin(candidates[slot], best))
    return Estimate(intent, guess, beliefs.intents, distributions)


def _origin(choice: Choice, value: str | None) -> tuple[int | None, str | None]:
    """The mention that brought a value in, since the user last said another. The user's own comes first."""
    run: list[Candidate] = []
    for each in reversed(choice if value else ()):
        if each.mention.value == value:
            run.insert(0, each)
        elif run and each.mention.kind == "stated" and each.mention.confidence >= 0.5:
            break
    if not run:
        return None, None
    first = min(run, key=lambda each: {"stated": 0, "accepted": 1}.get(each.mention.kind, 2))
    source = "carried from {}.{}".format(*first.origin) if first.origin else first.mention.kind
    return None if first.mention.turn < 0 else first.mention.turn, source


def _question(
    service: Service, intent: Intent, beliefs: _Beliefs, disputed: tuple[str, ...]
) -> Question | None:
    """The answer that would raise most the probability that the whole request is right.

    Answering multiplies that probability by the inverse of the premise's own, so the weakest one wins.
    """
    if beliefs.intents[intent.name] < _SURE:
        if beliefs.intents[intent.name] < 0.6:
            return _which(service)
        return Question("intent", "doubtful", intent.name, f"Do you want to {plain(intent.name)}?")
    premises = []
    for slot in intent.slots:
        value, p = beliefs.best(intent.name, slot)
        settled = p if slot in intent.required else max(p, beliefs.slots[intent.name, slot][NONE])
        if settled < _SURE or (slot in disputed and value):
            premises.append((round(settled, 1), slot, value if p >= 0.15 else None))
    if not premises:
        return None
    _, slot, value = min(premises, key=lambda each: each[0])
    if value is None:
        return Question(slot, "missing", None, f"What is the {plain(slot)}?")
    return Question(slot, "doubtful", value, f"Is the {plain(slot)} {value}?")


def _which(service: Service) -> Question:
    return Question("intent", "missing", None, f"Do you want to {' or '.join(map(plain, service.intents))}?")
