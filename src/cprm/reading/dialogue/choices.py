"""The ground Markov network of a service's goal, which falls into small components that are summed at once.

A choice is a `!` block: the candidate from which the intent, or one slot of one intent, takes its value.
Three kinds of formula bear on it (`theory.py` writes them out):

    Takes(b,m) => Heard(m).                                the confidence is soft evidence for Heard(m)
    w  Takes(b,m) ^ Cue(m,+c)                              what speaks for a candidate
    w  Takes(b,m) ^ Clash(m,later,+c) ^ Heard(later)       a later mention overrides an earlier one

No formula joins two `Heard` atoms, so each sums out alone.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from cprm.reading.dialogue.memory import Frame, Memory, Mention
from cprm.reading.dialogue.schema import ANY, INTENT, OTHER, Intent, Service, Sort

_CARRIED = 6
_UNSPOKEN = ("none", "other", "default", "unspoken")
_ASSERTED = ("stated", "confirmed", "accepted", "read back")
_CHOSEN = ("wanted", "agreed", "shown", "resumed", "hinted")
_MILESTONES = ("system OFFER", "system CONFIRM", "system NOTIFY_SUCCESS", "SELECT", "NEGATE_INTENT", "NEGATE")


class Candidate(NamedTuple):
    mention: Mention
    label: str
    """Its kind, more finely."""
    cues: tuple[str, ...]
    origin: tuple[str, str] | None = None
    """The service and slot that it is carried over from."""


Choice = tuple[Candidate, ...]
"""In order of precedence: any candidate may override those before it."""


def clashes(choice: Choice, at: int) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The later candidates that may override one, each with the cues of that clash."""
    own = choice[at]
    for later in range(at + 1, len(choice)):
        other = choice[later]
        if other.mention.kind not in _UNSPOKEN:
            same, revises = other.mention.value == own.mention.value, other.origin == own.origin
            yield later, _clash(other.mention.kind, other.label, own.mention.kind, own.label, same, revises)


@lru_cache(maxsize=1 << 14)
def _clash(
    kind: str, label: str, old_kind: str, old_label: str, same: bool, revises: bool
) -> tuple[str, ...]:
    how = "repeats" if same else "revises" if revises and kind == "carried" else "overrides"
    cues = f"{kind} {how}", f"{kind} {how} {old_kind}", f"{label}: {how} {old_label}"
    # Hotels have one intent of each style, so no learned cue tells two searches or two acts apart.
    rival = kind in _CHOSEN and not same and label.split()[-1] == old_label.split()[-1]
    return (*cues, "intent overrides its like") if rival else cues


def chances(choice: Choice, weights: Mapping[str, float]) -> list[float]:
    """The probability of each candidate."""
    scores = []
    for at, own in enumerate(choice):
        score = math.log(own.mention.confidence) + sum([weights.get(each, 0.0) for each in own.cues])
        for later, cues in clashes(choice, at):
            heard, weight = choice[later].mention.confidence, sum([weights.get(each, 0.0) for each in cues])
            score += weight if heard == 1 else math.log(1 - heard + heard * math.exp(weight))
        scores.append(score)
    top = max(scores)
    shares = [math.exp(each - top) for each in scores]
    total = sum(shares)
    return [each / total for each in shares]


class _Told(NamedTuple):
    """A value that another service has for a slot."""

    mention: Mention
    sort: Sort
    said: str
    origin: tuple[str, str]


def _told_elsewhere(memory: Memory, service: str) -> dict[str, list[_Told]]:
    """By the family of the slot, those of the latest service last."""
    found: dict[str, list[_Told]] = {}
    for _, name in sorted((frame.turn, name) for name, frame in memory.frames.items() if name != service):
        for slot, mentions in memory.frames[name].mentions.items():
            usable = [m for m in mentions if m.kind in _ASSERTED and m.value not in (None, OTHER)]
            if usable:
                sort = memory.sorts(name)[slot]
                said = "said" if any(each.kind == "stated" for each in usable) else "taken"
                standing = usable[-1:] if usable[-1].confidence == 1 else usable[-2:]
                found.setdefault(sort.family, []).extend(_Told(m, sort, said, (name, slot)) for m in standing)
    return found


class Choices:
    """The choices about one service, given the memory as it is now."""

    def __init__(self, memory: Memory, service: Service) -> None:
        self._service, self._sorts = service, memory.sorts(service.name)
        self._frame = memory.frames.get(service.name) or Frame()
        needed = dict.fromkeys(slot for each in service.intents.values() for slot in each.slots)
        told = _told_elsewhere(memory, service.name)
        self._carried = {slot: self._carry(slot, told.get(self._sorts[slot].family, [])) for slot in needed}
        self._now = "+".join(sorted(self._frame.latest)) or "silence"
        self.intent: Choice = tuple(self._intents())

    def slot(self, intent: Intent, slot: str) -> Choice:
        """Supposing that the intent is this one."""
        default = intent.optional.get(slot)
        role = "required" if default is None else "optional" if default == ANY else "defaulted"
        role += " to act" if intent.transactional else " to search"
        mentions = [Mention("none", None, -1), Mention("other", OTHER, -1)]
        mentions += [Mention("default", default, -1)] * (default not in (None, ANY))
        own = [Candidate(each, f"{each.kind} {role}", ()) for each in mentions]
        own += self._carried[slot]
        own += (Candidate(each, f"{each.kind} {role}", ()) for each in self._frame.mentions.get(slot, ()))
        if not intent.transactional:
            # A search is not narrowed to what it has found.
            own = [each for each in own if each.mention.kind not in ("offered", "seen")]
        asked = self._frame.asked.get(slot, -2)
        active = self._active(intent)
        passed = active is not None and any(turn > active for turn in self._frame.asked.values())
        stage = "idle" if active is None else "passed over" if passed and asked < 0 else "active"
        return tuple(self._cued(each, role, "asked" if asked > each.mention.turn else stage) for each in own)

    def _cued(self, candidate: Candidate, role: str, stage: str) -> Candidate:
        kind = candidate.mention.kind
        cues = [kind, f"{kind} {role}", f"{kind} {role} when {stage}", *candidate.cues]
        cues += (f"{kind} {role} after {act}" for act in sorted(self._frame.latest))
        if candidate.origin:
            cues += f"{candidate.label} {role}", f"{candidate.label} when {stage}"
        elif kind in ("other", "none") and "system CONFIRM" in self._frame.history:
            cues.append(f"{kind} {role} once read back")
        return candidate._replace(cues=tuple(cues))

    def _active(self, intent: Intent) -> int | None:
        """The turn since which it has been the intent, to all appearances."""
        since = None
        for each in self._frame.mentions.get(INTENT, ()):
            if each.confidence >= 0.5 and each.kind != "proposed":
                since = None if each.value != intent.name else each.turn if since is None else since
        return since

    def _carry(self, slot: str, told: list[_Told]) -> list[Candidate]:
        """The latest values that the slot can take, of those told for its family."""
        allowed, sort, found = self._service.slots[slot].values, self._sorts[slot], []
        fitting = (each for each in reversed(told) if not allowed or each.mention.value in allowed)
        for mention, theirs, said, origin in islice(fitting, _CARRIED):
            label = f"carried {theirs.name} {theirs.direction}"
            label += f" to {sort.direction}" if sort.family != "place" else ""
            when = "later" if mention.turn > self._frame.turn >= 0 else "earlier"
            cues = label, f"carried {sort.family} {said}", f"carried {when}"
            found.append(Candidate(mention._replace(kind="carried"), label, cues, origin))
        return found[::-1]

    def _intents(self) -> Iterator[Candidate]:
        frame, intents = self._frame, self._service.intents
        # The intents of one style share its chance, so that a long list of acts does not outweigh a search.
        alike = Counter(each.transactional for each in intents.values())
        unspoken = [
            Mention("unspoken", name, -1, 1 / alike[each.transactional]) for name, each in intents.items()
        ]
        for mention in (*unspoken, *frame.mentions.get(INTENT, ())):
            intent = intents[mention.value or ""]
            style = "act" if intent.transactional else "search"
            label = f"{mention.kind} {style}"
            known = all(frame.mentions.get(each) or self._carried[each] for each in intent.required)
            premises = "complete" if known else "incomplete"
            cues = [mention.kind, label, f"{label} {premises}", f"{style} at {self._now}"]
            cues += (f"{label} after {act}" for act in sorted(frame.latest))
            cues += (f"{style} since {act}" for act in _MILESTONES if act in frame.progress)
            yield Candidate(mention, label, tuple(cues))
