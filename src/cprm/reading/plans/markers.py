"""Marker passing. A word marks its synonyms, its hypernyms and its frames, and from those the kinds of thing
and the cues that list them. A plan is considered only where the marks of a verb meet those of its nouns."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from cprm.language.framenet import FrameNet
from cprm.language.referents import Referent
from cprm.language.vocabulary import Sort
from cprm.language.wordnet import WordNet
from cprm.language.words import Word, normal
from cprm.reading.knowledge import FRAME, SENSE
from cprm.reading.plans.library import (
    ANY_VERB,
    OWN_WORD,
    PERSON,
    UNKNOWN_VERB,
    VAGUE,
    WHOLE_KIND,
    ActKind,
    Library,
    Pattern,
    PlanKind,
    Thing,
)

_SYNONYM = 0.6
"""How much of a mark passes from a word to another word for the same, or for something more general."""
_FAINT = 0.15
_LEVELS = {"n": 3, "v": 1}
"""How many hypernyms up a mark passes to words. It passes to senses all the way."""
_LISTED, _ANY, _UNKNOWN = 0.2, 0.08, 0.25
"""What is left of the marks of a word that the library lists for other uses; the mark of any verb; and
that of an unknown one."""
_MODIFIERS = ("compound", "amod", "nmod", "conj")
_CACHED = 65536


class Fit(NamedTuple):
    """How well a word fits a kind of thing, and what tells it from other fillers (see `Thing.keys`)."""

    degree: float
    telling: bool
    """False if it fits only by being some person."""
    identity: str


class Noun(NamedTuple):
    fits: Mapping[Thing, Fit]
    senses: Mapping[str, float]
    """P(sense), out of context. A word with no senses and no fits is unknown."""


@lru_cache(_CACHED)
def key_of(phrase: str) -> str:
    return normal(phrase.replace("_", "").replace(" ", "")).replace("'", "")


class Markers:
    def __init__(
        self, library: Library, wordnet: WordNet, framenet: FrameNet, stems: Callable[[str], list[str]]
    ) -> None:
        """`stems` gives the lemmas of an irregular verb."""
        self._stems = stems
        self.library, self.wordnet, self._framenet = library, wordnet, framenet
        self.person = library.things[PERSON]
        self.verb = lru_cache(_CACHED)(self._verb)
        self.senses = lru_cache(_CACHED)(self._senses)
        self._noun = lru_cache(_CACHED)(self._marked)
        self._things: dict[str, list[Thing]] = {}
        for thing in library.things.values():
            for key in thing.keys:
                self._things.setdefault(key, []).append(thing)
        self.acts: dict[str, list[tuple[ActKind, Pattern]]] = {}
        for act in library.acts.values():
            for pattern in act.patterns:
                for verb in pattern.verbs:
                    self.acts.setdefault(verb, []).append((act, pattern))
        self._evoking: dict[str, dict[Thing | None, dict[PlanKind, None]]] = {}
        self.families: dict[str, dict[PlanKind, None]] = {}
        """The families that a plan's name covers: "trip" covers every way to travel."""
        self._topics: dict[str, list[PlanKind]] = {}
        for plan in (each for each in library.plans.values() if not each.abstract):
            self._index(plan)
        places = (plan.kind_of(plan.place) for plan in library.plans.values() if plan.place)
        self.places = set(filter(None, places))
        telling = [
            *self._evoking.get(ANY_VERB, {}),
            *(e.thing for _, p in self.acts.get(ANY_VERB, ()) for e in p.elements),
        ]
        self._hinting = {key for thing in telling if thing and not thing.takes_people for key in thing.keys}
        self._listed = {*self.acts, *(verb for plan in library.plans.values() for verb in plan.by_verb)}

    def _index(self, plan: PlanKind) -> None:
        for key in plan.topics:
            self._topics.setdefault(key, []).append(plan)
        for general in plan.lineage():
            self.families.setdefault(general.name, {})[plan.family] = None
        for verb, cues in plan.by_verb.items():
            for _, cue, needed, _ in cues:
                if cue.strength or (plan.place and verb != ANY_VERB):
                    awaited = needed if cue.strength else plan.place and plan.kind_of(plan.place)
                    self._evoking.setdefault(verb, {}).setdefault(awaited, {})[plan] = None

    def lemma(self, verb: Word) -> str:
        """The parser's is wrong where its tag is: "drank" as an infinitive."""
        known = (each for each in verb.forms if self.wordnet.counts(each, "v"))
        return next(known, None) or next(iter(self._stems(verb.lower)), verb.lemma)

    def topics(self, sentence: Iterable[Word]) -> list[PlanKind]:
        """The plans whose topic a sentence brings up."""
        keys = (key for word in sentence if not word.is_verb for key in (word.lemma, word.lower))
        return [plan for key in keys for plan in self._topics.get(key, ())]

    def hints(self, sentence: Iterable[Word]) -> bool:
        """Whether it has a noun with which any verb can call up a plan: "at gunpoint", "by bus"."""
        return any(word.lemma in self._hinting for word in sentence)

    def evokes(self, verbs: Iterable[str]) -> bool:
        return any(each in self._evoking for each in verbs)

    def meeting(self, verbs: Iterable[str], things: Collection[Thing]) -> list[PlanKind]:
        """The plans in which the marks of a verb and of its nouns meet."""
        found: dict[PlanKind, None] = {}
        for verb in verbs:
            for thing, plans in self._evoking.get(verb, {}).items():
                if thing is None or thing in things:
                    found |= plans
        return list(found)

    def noun(self, word: Word, referent: Referent | None = None) -> Noun:
        """What a word can be, or what its referent can if the word is a name or a pronoun."""
        human = referent is not None and referent.is_likely_person
        if referent and ((referent.proper and not word.text.islower()) or word.tag.startswith("PRP")):
            parts = referent.name.split()
            place = referent.sort is Sort.COUNTRY or word.label in ("GPE", "LOC", "FAC")
            common = place or (referent.sort is not Sort.PERSON and word.label != "PERSON")
            names = (referent.name, parts[0], *(["place"] if place else []))
            return self._noun(names, parts[-1] if common else "", human)
        if word.child("case") and word.dep != "poss":  # "the chemist's"
            return self._noun((f"{word.lower}'s", *_spellings(word)), None, False)
        noun = self._noun(_spellings(word), None, human and not (referent and referent.proper))
        return _particular(noun, word) if word.child("compound") else noun

    def _marked(self, spellings: tuple[str, ...], last: str | None, human: bool) -> Noun:
        """`last` is given for a name, which has no senses, but may end in a common noun: "Central Park"."""
        spelled = spellings if last is None else (last,)
        entry = next((each for each in spelled if each and self.wordnet.counts(each, "n")), "")
        keys = self._keys(entry, "n")
        keys = _damped(keys) if key_of(entry) in self._things else keys
        keys |= dict.fromkeys(map(key_of, filter(None, (*spellings, last))), 1.0)
        keys |= {PERSON.lower(): 1.0} if human else {}
        own = key_of(entry or spellings[0])
        fits: dict[Thing, Fit] = {}
        for key, degree in keys.items():
            for thing in self._things.get(key, ()):
                fit = Fit(
                    degree,
                    key not in self.person.keys,
                    own if thing.keys[key] == OWN_WORD else thing.keys[key],
                )
                fits[thing] = max(fit, fits.get(thing, fit), key=_closeness)
        weights = {name: share**0.5 for name, share in self.wordnet.types_of(entry, "n").items()}
        total = sum(weights.values())
        return Noun(fits, {name: weight / total for name, weight in weights.items() if last is None})

    def _senses(self, thing: Thing, senses: tuple[str, ...]) -> tuple[int, ...]:
        """The positions of those senses that are of a kind."""
        lineages = enumerate(map(self.wordnet.lineage, senses))
        return tuple(at for at, above in lineages if any(SENSE + each in thing.keys for each in above))

    def _verb(self, lemma: str, phrase: str) -> dict[str, float]:
        """The keys of a verb, which may be listed with its particle as `phrase`."""
        entry = phrase if self.wordnet.counts(phrase, "v") else lemma
        keys: dict[str, float] = {}
        if len(self.wordnet.counts(entry, "v")) <= VAGUE:
            frames = self._framenet.types_of(entry, "v")
            keys = {FRAME + name: _SYNONYM * share**0.5 for name, share in frames.items()}
            keys |= self._keys(entry, "v")
        if not self.wordnet.counts(entry, "v") and lemma not in self._listed:
            keys = {UNKNOWN_VERB: _UNKNOWN}
        if lemma in self._listed:
            keys = _damped(keys)
        return keys | {key_of(lemma): 1.0} | ({} if lemma in ("be", "have") else {ANY_VERB: _ANY})

    def _keys(self, entry: str, pos: str) -> dict[str, float]:
        shares: dict[str, float] = {}
        listed = self._things if pos == "n" else self._listed
        for sense, share in self.wordnet.types_of(entry, pos).items():
            if share < _FAINT**2:
                break
            reached = {SENSE + each for each in self.wordnet.lineage(sense)}
            level = [sense]
            for _ in range(_LEVELS[pos] + 1 if share > _FAINT else 0):
                words = (word for each in level for word in self._named_by(each, pos, listed))
                reached.update(map(key_of, words))
                level = [parent for each in level for parent in self.wordnet.parents(each)]
            for key in sorted(reached):
                shares[key] = shares.get(key, 0.0) + share
        degrees = ((key, share**0.5 * (1 if ":" in key else _SYNONYM)) for key, share in shares.items())
        return {key: degree for key, degree in degrees if degree > _FAINT and key in listed}

    def _named_by(self, sense: str, pos: str, listed: Collection[str]) -> list[str]:
        """Those of a sense's words that the library lists, and that have it as their first."""
        words = [word for word in self.wordnet[sense].words if key_of(word) in listed]
        return [word for word in words if next(iter(self.wordnet.counts(word, pos)), None) == sense]


def _spellings(noun: Word) -> tuple[str, ...]:
    """With the words before it, alone, and with its owner: "bus driver" for "the driver of the bus"."""
    found = [noun.lemma, noun.lower, noun.text.replace("-", " ")]
    first = noun
    while (before := first.neighbour(-1)) and before.dep in _MODIFIERS and len(found) < 5:
        first = before
        found.insert(0, f"{before.lower} {found[0]}")
    owners = [each for of in noun.children if of.lower == "of" for each in of.children]
    return (
        *found,
        *(f"{each.lemma} {noun.lemma}" for each in (*noun.dependents("poss"), *owners) if each.is_noun),
    )


def _particular(noun: Noun, word: Word) -> Noun:
    """A flower shop is not just "the shop"."""
    own = key_of(_spellings(word)[0])
    general = [thing for thing, fit in noun.fits.items() if not fit.identity and thing.is_divided]
    return noun._replace(
        fits={**noun.fits, **{each: noun.fits[each]._replace(identity=own) for each in general}}
    )


def _closeness(fit: Fit) -> tuple[bool, float, bool]:
    return fit.telling, fit.degree, fit.identity != WHOLE_KIND


def _damped(keys: Mapping[str, float]) -> dict[str, float]:
    return {key: each if key.startswith(SENSE) else each * _LISTED for key, each in keys.items()}
