"""The weights of the cues, by the conditional likelihood of labelled dialogues, heard cleanly and badly.

Labels are only ever the answers to be explained: `state` for the request, and `goal` for the final call.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from cprm.errors import Error
from cprm.inference.graph import Floats
from cprm.reading.dialogue.choices import Choice, Choices, clashes
from cprm.reading.dialogue.labelled import Labelled
from cprm.reading.dialogue.memory import Memory
from cprm.reading.dialogue.model import GoalModel
from cprm.reading.dialogue.noise import RECOGNISERS, Recogniser
from cprm.reading.dialogue.schema import OTHER, Service, SlotWords, sorts_of
from cprm.reading.dialogue.turns import USER, Turn

_RATE = 0.2
_DEVIATION = 1.0
_SCORED = (1, 2, 4, 6)
_LAST, _BETWEEN = 6.0, 0.3
"""A goal is scored after those user turns, and after the last one. Other turns count for less."""
_BELIEFS = {
    **{f"{kind} overrides": -6.0 for kind in ("stated", "confirmed", "wanted", "agreed", "resumed")},
    **{f"{kind} overrides": -4.0 for kind in ("accepted", "read back", "shown")},
    **{f"{kind} repeats": -3.0 for kind in ("stated", "confirmed", "wanted")},
    "intent overrides its like": -8.0,
    "hinted overrides": -2.0,
    "denied overrides": -12.0,
    "carried revises": -6.0,
    "carried": -2.0,
    "other": -2.0,
    "proposed": -3.0,
}
"""The means of the prior, which stand where the data have no case."""
_Cases = dict[tuple[Choice, tuple[bool, ...]], float]


def learn(
    services: Mapping[str, Service], labelled: Sequence[Labelled], words: SlotWords, seed: int
) -> GoalModel:
    clean = [each.turns for each in labelled]
    recogniser = Recogniser((turn for turns in clean for turn in turns), seed)
    noisy = [[[recogniser.hear(t, _RATE, betas) for t in turns] for turns in clean] for betas in RECOGNISERS]
    if not recogniser.record:
        raise Error("there is nothing to learn from", "Give dialogues with their acts and goals.")
    calibration = _calibration(recogniser.record)
    cases: dict[str, _Cases] = {"request": defaultdict(float), "goal": defaultdict(float)}
    for version in clean, *noisy:
        share = 1 if version is clean else 1 / len(noisy)
        for dialogue, turns in zip(labelled, version, strict=True):
            memory = Memory(services, words, calibration)
            for which, choice, value, count in _answers(memory, dialogue, turns):
                right = _right(choice, value)
                timeless = tuple(each._replace(mention=each.mention._replace(turn=0)) for each in choice)
                if any(right):
                    cases[which][timeless, right] += share * count
    if not cases["request"]:
        raise Error("no turn has a state", "Label the user's turns with their intent and slots.")
    if not cases["goal"]:
        raise Error("no turn comes before its dialogue's goal", "Correct the goals' `turn`, or leave it out.")
    return GoalModel(
        _fitted(cases["request"]), _fitted(cases["goal"]), calibration, _places(services, labelled, words)
    )


def _answers(
    memory: Memory, dialogue: Labelled, turns: Sequence[Turn]
) -> Iterator[tuple[str, Choice, str | None, float]]:
    name, end = dialogue.service, dialogue.end
    service = memory.services[name]
    own = [at for at, turn in enumerate(turns[:end]) if any(each.service == name for each in turn.concepts)]
    users = [at for at in range(min(own, default=end), end) if turns[at].speaker == USER] or [end]
    counts = Counter(users[min(k, len(users)) - 1] for k in _SCORED)
    state = None
    for at, (turn, given) in enumerate(zip(turns, dialogue.states, strict=True)):
        memory.observe(turn)
        state = given or state
        if not (frame := memory.frames.get(name)) or (turn.speaker != USER and frame.turn < at):
            continue
        labels = [("request", state, 1.0 if turn.speaker == USER else _BETWEEN)] if state else []
        if (
            at < end
            or frame.history & {"GOODBYE", "system NOTIFY_SUCCESS"}
            or "NEGATE_INTENT" in frame.latest
        ):
            labels.append(("goal", dialogue.goal, _BETWEEN + counts[at] + _LAST * (at == users[-1])))
        choices = Choices(memory, service)
        for which, (intent, values), count in labels:
            yield which, choices.intent, intent.name, count
            for slot in intent.slots:
                yield which, choices.slot(intent, slot), values.get(slot), count


def _right(choice: Choice, value: str | None) -> tuple[bool, ...]:
    values = [each.mention.value for each in choice]
    return tuple(each == (value if value in values else OTHER) for each in values)


def _fitted(cases: _Cases) -> dict[str, float]:
    """The batched form of `choices.chances`, with its gradient."""
    numbers = {cue: at for at, cue in enumerate(_BELIEFS)}
    candidates = [each for choice, _ in cases for each in choice]
    starts = np.cumsum([0, *(len(choice) for choice, _ in cases)])
    pairs = [
        (start + at, start + later, cues)
        for start, (choice, _) in zip(starts.tolist(), cases, strict=False)
        for at in range(len(choice))
        for later, cues in clashes(choice, at)
    ]
    lists = [each.cues for each in candidates] + [cues for _, _, cues in pairs]
    columns = [numbers.setdefault(cue, len(numbers)) for cues in lists for cue in cues]
    rows: Any = csr_array(
        (np.ones(len(columns)), columns, np.cumsum([0, *map(len, lists)])), (len(lists), len(numbers))
    )
    own, against = rows[: len(candidates)], rows[len(candidates) :]
    confidences = np.array([each.mention.confidence for each in candidates])
    earlier, heard = np.array([p[0] for p in pairs], np.int64), confidences[[p[1] for p in pairs]]
    right, block = (
        np.concatenate([each for _, each in cases]),
        np.repeat(np.arange(len(cases)), np.diff(starts)),
    )
    counts, means = np.array(list(cases.values())), np.array([_BELIEFS.get(cue, 0.0) for cue in numbers])
    scales = 1 / np.sqrt(1 + 0.01 * np.bincount(columns, minlength=len(numbers)))

    def loss(steps: Floats) -> tuple[float, Floats]:
        weights = means + steps * scales
        lifted = heard * np.exp((against @ weights).clip(-200, 200))
        factors = 1 - heard + lifted
        scores = own @ weights + np.log(confidences) + np.bincount(earlier, np.log(factors), len(candidates))
        shares = np.exp((scores - np.maximum.reduceat(scores, starts[:-1])[block]).clip(-600))
        total, wanted = np.bincount(block, shares), np.bincount(block, shares * right)
        slopes = counts[block] * shares * (1 / total[block] - right / wanted[block])
        gaps = (weights - means) / _DEVIATION
        gradient = slopes @ own + (slopes[earlier] * lifted / factors) @ against + gaps / _DEVIATION
        return counts @ np.log(total / wanted) + gaps @ gaps / 2, gradient * scales

    found = minimize(loss, np.zeros(len(means)), method="L-BFGS-B", jac=True, options={"maxiter": 400})
    weights = dict(zip(numbers, (means + found.x * scales).round(3).tolist(), strict=True))
    return {cue: weight for cue, weight in sorted(weights.items()) if abs(weight) >= 0.01}


def _calibration(record: list[tuple[float, bool]]) -> tuple[float, float]:
    confidences, right = np.array(record).T
    odds, signs = np.log(confidences / (1 - confidences)), 2 * right - 1

    def loss(line: Floats) -> float:
        return float(
            np.logaddexp(0, -signs * (line[0] * odds + line[1])).sum() + (line[0] - 1) ** 2 + line[1] ** 2
        )

    slope, intercept = minimize(loss, np.array([1.0, 0.0])).x.round(2).tolist()
    return slope, intercept


def _places(
    services: Mapping[str, Service], dialogues: Sequence[Labelled], words: SlotWords
) -> dict[str, str]:
    """The spellings of places that users have used more than once."""
    sorts = {name: sorts_of(each, words) for name, each in services.items()}
    seen = Counter(
        (spelling, concept.value or "")
        for dialogue in dialogues
        for concept, spelling in dialogue.spellings
        if sorts[concept.service][concept.slot or ""].family == "place"
    )
    return dict(
        sorted({name: value for (name, value), count in seen.most_common()[::-1] if count > 1}.items())
    )
