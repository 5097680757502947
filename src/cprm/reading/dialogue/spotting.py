"""Concepts in what a user types about a place to stay. Slots are found by their sort, not their name."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from cprm.reading.dialogue.dates import dates, is_month
from cprm.reading.dialogue.memory import Frame
from cprm.reading.dialogue.schema import ANY, INTENT, Service, Sort, plain
from cprm.reading.dialogue.turns import Concept

_NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_DIGITS = r"(?<!\d[.,/:])\d{1,3}(?![.,/:]\d)"
"""Not the 5 of 4.5, nor a part of a date."""
_NUMBER = rf"{_DIGITS}|(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_NUMBERS[1:10])}))?|{'|'.join(_NUMBERS)}"
_WORD = re.compile(r"\b(?:st|ste|ft|mt)\.|[^\W_][\w'&-]*(?:\.\w\.?)*|&")
_DENIED, _NEAR = re.compile(r"\b(?:not|instead of|rather than) (?:\w+ )?$"), 60
_GUESSED = 0.9
"""The confidence of a value that is told only by where it stands."""


class Phrases(NamedTuple):
    """Patterns by name."""

    acts: Mapping[str, str]
    units: Mapping[str, str]
    asks: Mapping[str, str]
    synonyms: Mapping[str, str]
    fillers: frozenset[str]
    """Words that are no part of a name typed in lower case."""


class Spotter:
    """Each value that is found is blanked in `_rest`, so that no word counts twice."""

    def __init__(
        self, text: str, service: Service, frame: Frame, sorts: Mapping[str, Sort], phrases: Phrases
    ) -> None:
        self._text = " ".join(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())
        self._rest = self._lower = "".join(each.lower()[0] for each in self._text)
        if self._text.isupper() and " " in self._text:
            self._text = self._lower
        self._service, self._frame, self._phrases = service, frame, phrases
        self._sorts = sorts
        taken = {slot for each in service.intents.values() for slot in each.slots}
        self._inputs = [slot for slot in service.slots if slot in taken]
        self._asked = [each.slot for each in frame.system if each.act == "REQUEST" and each.slot]
        self._values: dict[str, tuple[str, float]] = {}
        self._requests: list[str] = []
        self._arrival: date | None = None

    def concepts(self, places: Mapping[str, str], today: date) -> dict[Concept, float]:
        self._dates(today)
        self._amounts()
        self._flags()
        self._names(places)
        self._answers()
        name = self._service.name
        found = {Concept(name, "INFORM", slot, value): sure for slot, (value, sure) in self._values.items()}
        acts = [*self._acts(), *(("REQUEST", slot) for slot in self._requests)]
        return found | {Concept(name, *each): 1.0 for each in acts}

    def _says(self, what: str, text: str | None = None) -> bool:
        return bool(re.search(self._phrases.acts[what], self._rest if text is None else text))

    def _slot(self, *sorts: str, direction: str | None = None) -> str | None:
        fitting = [each for each in self._inputs if self._sorts[each].name in sorts]
        if direction:
            fitting = [
                each for each in fitting if (self._sorts[each].direction == "end") == (direction == "end")
            ]
        return next(iter(fitting), None)

    def _take(self, slot: str | None, value: object, start: int, end: int, sure: float = 1.0) -> None:
        """A later value wins, as in "Paris, no, London", unless it is denied, as in "London, not Paris"."""
        if slot and not _DENIED.search(self._lower, max(0, start - _NEAR), start):
            self._values[slot] = str(value), sure
        self._rest = self._rest[:start] + "#" * (end - start) + self._rest[end:]

    def _dates(self, today: date) -> None:
        first, last = self._slot("date", direction="start"), self._slot("date", direction="end")
        arrival, previous = None, 0
        for start, end, day in dates(self._lower, today):
            before, previous = self._lower[previous:start], end
            cues = {
                cue: [m.end() for m in re.finditer(self._phrases.acts[cue], before)]
                for cue in ("leaving", "arriving")
            }
            cues["leaving"] = [
                at for at in cues["leaving"] if not before[:at].endswith(" to") or arrival or "from" in before
            ]
            if any(cues.values()):
                leaves = max(cues["leaving"], default=0) > max(cues["arriving"], default=0)
            else:
                leaves = first in self._values or (last in self._asked and first not in self._asked)
            if leaves and not last and arrival and day > arrival:
                self._take(self._slot("nights"), (day - arrival).days, start, end)
            else:
                self._take(last if leaves and last else first, day.isoformat(), start, end)
                arrival = arrival if leaves and last else day
        self._arrival = arrival

    def _amounts(self) -> None:
        for sort, unit in self._phrases.units.items():
            one = "|a single|single" + ("|a" if sort == "nights" else "")
            pattern = rf"\b({_NUMBER}{one})[ -](?:{unit})\b"
            pattern += rf"|\b(?:{unit})(?: rating)? (?:is|of|to|should be|will be) ({_NUMBER})\b"
            for found in re.finditer(pattern, self._rest):
                self._count(sort, _number(found[1] or found[2]), *found.span())
        for found in re.finditer(rf"\b({_NUMBER}|a) weeks?\b", self._rest):
            self._count("nights", 7 * _number(found[1]), *found.span())
        if (slot := self._slot("rating")) and (found_rating := re.search(r"\b\d\.\d\d?\b", self._rest)):
            self._take(slot, f"{float(found_rating[0]):.2f}", *found_rating.span())

    def _count(self, sort: str, number: int, start: int, end: int) -> None:
        if sort == "nights" and not self._slot(sort) and self._arrival:
            departure = self._arrival + min(timedelta(number), date.max - self._arrival)
            self._take(self._slot("date", direction="end"), departure, start, end)
        else:
            self._take(self._slot(sort), number, start, end)

    def _flags(self) -> None:
        """Once something is on offer, a question about a facility is no wish for it."""
        told = bool(self._frame.history & {"system OFFER", "system CONFIRM"}) and not self._says("others")
        for name, slot in self._service.slots.items():
            sort = self._sorts[name].name
            words = [
                w for w in plain(name).split() if w not in ("has", "is", "allowed", "welcome", "service")
            ]
            pattern = "|".join(self._phrases.synonyms.get(word, re.escape(word)) for word in words)
            pattern = pattern if slot.is_flag else self._phrases.asks.get(sort, "")
            if not pattern or not (found := re.search(rf"\b(?:{pattern})", self._rest)):
                continue
            sentence = next(
                s[0] for s in re.finditer(r"[^.!?]*[.!?]?", self._rest) if s.end() > found.start()
            )
            if told and (self._says("question", sentence) or not slot.is_flag):
                self._requests += [name] * (name not in self._values)
            elif slot.is_flag and name in self._inputs:
                clause = re.split(r"[,.;]|\band\b|\bbut\b", self._rest[: found.start()])[-1]
                wish = str(not self._says("denial", clause)).lower()
                value = next(each for each in slot.values if each.lower() == wish)
                self._take(name, ANY if self._says("any", sentence) else value, *found.span())

    def _names(self, places: Mapping[str, str]) -> None:
        place, name = self._slot("city", "place"), self._slot("name")
        for found in re.finditer(r"\b(?:at|called|named|is|book|reserve|try|prefer) (?:the )?", self._rest):
            end = self._name_end(found.end(), lower=found[0].startswith(("at", "called", "named")))
            value = self._text[found.end() : end]
            known = value.lower() in places or value.lower().partition(",")[0] in places
            if value and name and not known and (found[0].split()[0] != "is" or name in self._asked):
                self._take(name, _titled(value), found.end(), end, 1.0 if value[0].isupper() else _GUESSED)
        tokens = list(_WORD.finditer(self._rest))
        for at, token in enumerate(tokens):
            for last in reversed(tokens[at : at + 4]):
                spelling = self._rest[token.start() : last.end()]
                if spelling in places and (name not in self._asked or place in self._asked or at):
                    self._take(place, places[spelling], token.start(), last.end())
        for found in re.finditer(r"\b(?:in|near|around|to|visit|visiting) ", self._rest):
            if place in self._values:
                break
            end = self._name_end(found.end(), lower=found[0] in ("in ", "near "))
            if (value := self._text[found.end() : end]) and not is_month(value):
                self._take(place, _titled(value), found.end(), end, 1.0 if value[0].isupper() else _GUESSED)

    def _name_end(self, start: int, *, lower: bool) -> int:
        """A name is a run of capitalised words or, in a text with no capitals, of any but fillers."""
        end, uncased = start, lower and self._text[1:] == self._lower[1:]
        for word in _WORD.finditer(self._rest, start):
            typed, filler = self._text[word.start()], word[0] in self._phrases.fillers
            joins = (
                end > start
                and word[0] in ("&", "by", "of", "de")
                and self._text[word.end() + 1 :][:1].isupper()
            )
            named = (typed.isupper() and word[0].partition("'")[0] != "i") or (
                typed.isdigit() and end > start
            )
            if self._rest[end : word.start()].strip() or not (
                named or joins or (uncased and not filler and typed.isalpha())
            ):
                break
            end = word.end()
        return end

    def _answers(self) -> None:
        """A bare number or name answers what the system has asked for."""
        for slot in (each for each in self._asked if each not in self._values):
            sort = self._sorts[slot].name
            if self._says("any"):
                self._take(slot, ANY, 0, 0)
            elif sort in self._phrases.units:
                if found := re.search(rf"\b(?:{_NUMBER})\b", self._rest):
                    self._take(slot, _number(found[0]), *found.span())
            elif sort in ("city", "place", "name"):
                start = next(
                    (w.start() for w in _WORD.finditer(self._rest) if w[0] not in self._phrases.fillers), None
                )
                if start is not None and (end := self._name_end(start, lower=True)) > start:
                    if sort == "name" and self._text[:start].endswith("Hotel "):
                        start -= len("Hotel ")
                    whole = not _WORD.search(self._rest, end)
                    self._take(slot, _titled(self._text[start:end]), start, end, 1.0 if whole else _GUESSED)

    def _acts(self) -> Iterator[tuple[str, ...]]:
        system = {each.act for each in self._frame.system if each.act != "REQUEST" or each.value}
        no, closing = self._says("no"), self._says("bye")
        yes = not no and (self._says("yes") or self._says("praise"))
        others = self._says("others") and not closing and "system OFFER" in self._frame.history
        wants = next(
            (each for each in ("act", "search") if (self._values or not no) and self._says(each)), None
        )
        if "OFFER_INTENT" in system and (no or yes or wants == "act" or self._values):
            yield ("NEGATE_INTENT" if no else "AFFIRM_INTENT",)
        elif system & {"CONFIRM", "REQUEST"} or {"NOTIFY_FAILURE", "OFFER"} <= system:
            if no or (self._values and not yes):
                yield ("NEGATE",)
            elif yes or wants == "act":
                yield ("AFFIRM",)
        elif "REQ_MORE" in system and no:
            yield ("NEGATE",)
        elif others or (no and "OFFER" in system and not closing):
            yield ("REQUEST_ALTS",)
        else:
            if self._frame.offer and not self._requests and (yes or wants == "act" or closing):
                yield ("SELECT",)
            fitting = [
                n for n, each in self._service.intents.items() if each.transactional == (wants == "act")
            ]
            current = [each.value for each in self._frame.mentions.get(INTENT, ())][-1:]
            searching_again = wants == "search" and (current and (self._asked or self._frame.offer))
            if wants and fitting and not searching_again and not (self._asked and fitting[:1] == current):
                yield "INFORM_INTENT", "intent", fitting[0]
        if self._says("thanks") and not self._frame.offer:
            yield ("THANK_YOU",)
        if closing and not no:
            yield ("GOODBYE",)


def _number(word: str) -> int:
    tens, *units = re.split("[ -]", word)
    if tens in _TENS:
        return 20 + 10 * _TENS.index(tens) + sum(map(_NUMBERS.index, units))
    return int(word) if word.isdigit() else _NUMBERS.index(word) if word in _NUMBERS else 1


def _titled(name: str) -> str:
    return name.title() if name.islower() else name
