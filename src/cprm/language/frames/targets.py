"""Words that may evoke a frame, and the lexical units that they may be."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from cprm.language.framenet import FrameNet, Unit, squeezed
from cprm.language.wordnet import WordNet
from cprm.language.words import Span, Word

_NEAREST_SENSES = 3


class Target(NamedTuple):
    span: Span
    words: tuple[Word, ...]
    """Those that the span touches; of a verb and a particle further on, only the two."""
    head: Word

    @staticmethod
    def of(words: Sequence[Word], span: Span | None = None) -> "Target":
        tops = [word for word in words if word.head not in words]
        head = words[0] if words[0].is_verb and words[0] in tops else tops[-1]
        return Target(span or (words[0].start, words[-1].end), tuple(words), head)

    @staticmethod
    def within(words: Sequence[Word], span: Span) -> "Target | None":
        """The target that a span makes among words in the order of the text, if it touches any."""
        first = bisect_right(words, span[0], key=lambda word: word.end)
        touched = words[first : bisect_left(words, span[1], key=lambda word: word.start)]
        own = [word for word in touched if word.sentence is touched[0].sentence]
        return Target.of(own, span) if own else None


class Choice(NamedTuple):
    """A unit that a target may be."""

    unit: Unit
    how: str
    """By what it was found: "lemma", "form", "phrase", "part", "seen", or how near a guess it is."""
    words: tuple[Word, ...]


class Lexicon:
    def __init__(self, framenet: FrameNet, wordnet: WordNet, seen: Mapping[str, Sequence[Sequence[str]]]):
        """`seen` holds the units of annotated targets whose spelling does not lead to them."""
        self._framenet, self._wordnet, self._seen = framenet, wordnet, seen
        self._of_word = lru_cache(65536)(self._units_of_word)

    def choices(self, target: Target) -> list[Choice]:
        """The units that are spelled like a target, or like a phrase that it begins."""
        words, spelled = target.words, spelling(target)
        first, last = words[0], words[-1]
        if target.span != (first.start, last.end):  # Part of a word: "nuclear" in "nuclear-armed".
            piece = Word(spelled, target.span, spelled, "", "", "")
            found = [Choice(unit, how, words) for unit, how in self._of_word(piece.forms, spelled)]
            return found or self.choices(Target.of(words))
        if len(words) == 1:
            found = [Choice(unit, how, words) for unit, how in self._of_word(first.forms, spelled)]
            return found + self._phrases(first)
        lowers = [word.lower for word in words]
        joined = [form + "".join(lowers[1:]) for form in first.forms]
        joined += ["".join(lowers[:-1]) + form for form in last.forms]
        joined += ["".join(word.lemma for word in words)]
        if found := [Choice(unit, how, words) for unit, how in self._of_word(tuple(joined), spelled)]:
            return found
        if found := [each for each in self._phrases(first) if each.words[-1] is last]:
            return found
        apart = self._of_word(tuple(form + last.lower for form in first.forms), "")
        return [Choice(unit, "part", (first, last)) for unit, _ in apart] or [
            Choice(unit, "part", words) for unit, _ in self._of_word(target.head.forms, "")
        ]

    def guesses(self, target: Target, without: str = "") -> list[Choice]:
        """For a word that FrameNet lacks: the units of its synonyms and hypernyms."""
        lemma, pos = self._wordnet.entry(target.head)
        found: dict[str, Choice] = {}
        votes = Counter[str]()
        for rank, sense in enumerate(self._wordnet.senses(lemma, pos)[:_NEAREST_SENSES]):
            for height, name in enumerate(self._wordnet.lineage(sense.name)[:3]):
                how = f"{'hypernym' if height else 'synonym'} {rank}"
                for word in self._wordnet[name].words:
                    for unit in self._framenet.units(word) if squeezed(word) != without else ():
                        if unit.is_of(pos):
                            found.setdefault(unit.frame, Choice(unit, how, target.words))
                            votes[unit.frame] += 1
        return [each._replace(how=f"{each.how} {min(votes[name], 4)}") for name, each in found.items()]

    def _units_of_word(self, forms: tuple[str, ...], spelled: str) -> list[tuple[Unit, str]]:
        found: dict[Unit, str] = {}
        for form in forms:
            for unit in self._framenet.units(form):
                found.setdefault(unit, "lemma" if form == forms[0] else "form")
        for name, frame in self._seen.get(spelled, ()):
            if frame in self._framenet:
                found.setdefault(Unit(name, frame), "seen")
        return list(found.items())

    def _phrases(self, first: Word) -> list[Choice]:
        found, after = [], first.neighbour(1)
        for form in first.forms[:2]:
            if not (phrases := self._framenet.phrases(form)) or after is None:
                continue
            seconds = {*after.forms, *(each.lower for each in first.dependents("prt", "advmod"))}
            for phrase in phrases:
                if phrase[1] in seconds and (words := _matched(phrase, first)):
                    found += [Choice(unit, "phrase", words) for unit in self._framenet.units("".join(phrase))]
        return found


def spelling(target: Target) -> str:
    (start, end), first = target.span, target.words[0]
    if len(target.words) == 1 and target.span == (first.start, first.end):
        return first.lower
    return squeezed(
        "".join(word.text[max(start - word.start, 0) : end - word.start] for word in target.words)
    )


def _matched(phrase: tuple[str, ...], first: Word) -> tuple[Word, ...]:
    following = first.sentence[first.index + 1 : first.index + len(phrase)]
    if len(following) == len(phrase) - 1 and all(
        listed in word.forms for listed, word in zip(phrase[1:], following, strict=True)
    ):
        return (first, *following)
    if len(phrase) == 2 and first.is_verb:
        for particle in first.dependents("prt", "advmod"):
            if particle.lower == phrase[1] and particle.index > first.index:
                return (first, particle)
    return ()
