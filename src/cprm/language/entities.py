"""Mentions of things, with pronouns and definite descriptions tied to earlier ones."""

from collections import deque
from itertools import pairwise

from cprm.language.aliases import Aliases
from cprm.language.clauses import DEFINITE, PARTITIVES, Clauses
from cprm.language.pronouns import IT, PERSONS, THEY, THIRD, antecedents, salience
from cprm.language.referents import Mention, Referent
from cprm.language.vocabulary import ACTORS, Sort, Vocabulary
from cprm.language.words import SUBJECTS, Word, quoted

_CONTRASTS = frozenset({"rival", "other", "another", "meanwhile", "contrast", "competitor", "neighbouring"})
_ORDINALS = {"former": 0, "latter": 1, "first": 0, "second": 1}
_LESSER = frozenset({"smaller", "weaker", "other", "junior"})
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "sir"})
_BEFORE_DATES = frozenset({"on", "in", "by", "last", "next", "since", "until"})
_SORT_OF_LABEL = {"GPE": Sort.COUNTRY, "LOC": Sort.THING, "FAC": Sort.THING, "DATE": Sort.TIME}
_PHRASE = ("det", "poss", "amod", "compound", "nummod", "nmod", "case", "advmod")
_QUANTIFIERS = ("DT", "CD", "WP$", "WDT", "WP", "EX")
_REACH = 40
"""How many mentions back a pronoun or a description can look."""


class Discourse:
    """The referents of a text, in order of first mention, and the mention that each noun or pronoun heads."""

    def __init__(
        self, text: str, sentences: list[list[Word]], clauses: Clauses, vocabulary: Vocabulary
    ) -> None:
        self.referents: list[Referent] = []
        self.mentions: dict[Word, Mention] = {}
        self.antecedents: dict[Word, dict[Referent, float]] = {}
        """For each pronoun of the third person, P(referent) by grammar alone. It is tied to the first."""
        self._speakers: dict[str, Referent] = {}
        self._text, self._clauses, self._vocabulary = text, clauses, vocabulary
        self._recent: deque[Mention] = deque(maxlen=_REACH)
        self._aliases = Aliases()
        for self._sentence, sentence in enumerate(sentences):
            heads = [word for word in sentence if self._heads_mention(word)]
            pronouns = [word for word in heads if word.tag.startswith("PRP")]
            # "After its slump, Peru recovered": an opening pronoun waits for the subject.
            waiting = [word for word in pronouns if _points_ahead(word)]
            for word in [*(each for each in heads if each not in waiting), *waiting]:
                self._add(word)
            for word in heads:
                if referent := self.referent(word):
                    referent.owner = referent.owner or self._owner(word, referent)

    def referent(self, word: Word) -> Referent | None:
        return self.mentions[word].referent if word in self.mentions else None

    def retie(self, pronoun: Word, referent: Referent) -> None:
        """Give a pronoun another of its `antecedents`."""
        mention = self.mentions[pronoun]
        if mention.referent is not referent:
            mention.referent.mentions.remove(mention)
            mention.referent = referent
            referent.mentions.append(mention)

    def _heads_mention(self, word: Word) -> bool:
        if _is_ordinal(word):
            return True
        if word.tag.startswith("PRP") or word.lower in PARTITIVES:
            return word.tag.startswith("PRP")
        if word.dep in ("compound", "nmod", "amod") and word.head:
            named = word.tag.startswith("NNP") or word.label == "NORP" or word.text[0].isupper()
            if not named or (word.head.tag.startswith("NNP") and not self._is_common(word.head)):
                return False
            strange = word.tag.startswith("NNP") and not self._vocabulary.is_word(word.lower)
            name = (word.label or strange or word in self._aliases) and not self._is_common(word)
            return bool(self._vocabulary.named(word.lower) or name)
        return word.is_noun or (
            word.dep in (*SUBJECTS, "poss") and word.text[0].isupper() and word.tag not in _QUANTIFIERS
        )

    def _is_common(self, word: Word) -> bool:
        """Whether a word is an ordinary noun, even if it has a capital: "the Indian Government"."""
        if self._vocabulary.named(word.lower) or not word.text[0].isupper():
            return word.text.islower() or not word.text[0].isalnum()
        if self._is_given(word):
            return False
        names = [each for each in word.dependents("compound") if each.tag.startswith("NNP")]
        sort = self._noun_sort(word)
        if not word.tag.startswith("NNP"):
            return sort is not None or word.is_plural
        if any(not self._vocabulary.named(each.lower) for each in names):
            return False
        opens = word.index == 0 and not word.label
        return sort in ACTORS or (sort is not None and (opens or word.child("det", "poss") is not None))

    def _is_given(self, word: Word) -> bool:
        """Whether a word with a capital is someone's given name, though it may be a noun too: "Bill"."""
        alone = not word.child("det", "poss", "compound", "amod")
        return alone and word.text.istitle() and self._vocabulary.gender(word.lower) is not None

    def _noun_sort(self, word: Word) -> Sort | None:
        return self._vocabulary.sort_of(*word.spellings)

    def _add(self, word: Word) -> None:
        if word.tag.startswith("PRP"):
            referent, span = self._antecedent(word), (word.start, word.end)
        else:
            span = (_leftmost(word, _PHRASE).start, word.end)
            referent = self._described(word) if self._is_common(word) else self._named(word)
        mention = Mention(word, span, referent, self._sentence)
        referent.mentions.append(mention)
        self.mentions[word] = mention
        self._recent.append(mention)

    def _new(self, name: str, sort: Sort, head: Word, *, proper: bool = False) -> Referent:
        self.referents.append(Referent(quoted(name), sort, head, proper))
        return self.referents[-1]

    def _apposed(self, word: Word) -> Referent | None:
        """What "a carmaker" stands beside in "Acme, a carmaker"."""
        other = self.referent(word.head) if word.dep == "appos" and word.head else None
        return other if other and (other.sort in ACTORS or other.sort is Sort.PERSON) else None

    def _named(self, word: Word) -> Referent:
        parts = [each for each in word.dependents("compound", "amod", "nmod") if each.text[0].isupper()]
        parts += [inner for each in parts for inner in each.dependents("compound")]
        # Any word has a capital at the start of a sentence: "Meanwhile Peru", "Struggling Acme".
        parts = [each for each in parts if each.index or (each.is_noun and (each.label or not word.label))]
        parts = [each for each in parts if not self._is_date(each)]
        parts = sorted(
            (*(each for each in parts if each.index < word.index), word), key=lambda each: each.index
        )
        name, key = self._text[parts[0].start : word.end], _key(parts)
        usual, sort = (known := self._vocabulary.named(key)) or ("", self._name_sort(parts))
        name = usual if known and not word.is_noun else name
        referent = self._aliases.find(parts, usual) or self._apposed(word)
        if referent is None:
            referent = self._new(name, sort, word, proper=True)
            referent.listed = bool(known)
        elif not referent.proper:
            referent.name, referent.proper = name, True
            referent.sort = referent.sort if sort is Sort.NAME and word.label != "ORG" else sort
        elif referent.sort is Sort.NAME and sort is Sort.FIRM:
            referent.sort = sort
        self._aliases.add(parts, referent, usual)
        return referent

    def _is_date(self, word: Word) -> bool:
        """As "Monday" is in "On Monday Ada left", but not "Time" in "shares in Time Warner"."""
        before = word.neighbour(-1)
        if before is None or before.lower not in _BEFORE_DATES:
            return False
        governed = before.index > 0 and word.head is not None and word.head.dep == "pobj"
        dated = not governed or word.lower.endswith("day")
        return dated and self._vocabulary.sort_of(word.lower) is Sort.TIME

    def _name_sort(self, parts: list[Word]) -> Sort:
        first, last = parts[0], parts[-1]
        if self._is_given(last):
            return Sort.PERSON
        if (sort := self._noun_sort(last)) in ACTORS and sort:
            return Sort.FIRM if sort is Sort.INSTITUTION and last.lower.endswith(("s", "ing")) else sort
        given = self._vocabulary.named(first.lower)
        titled = self._vocabulary.sort_of(first.lower) is Sort.PERSON and sort in (None, Sort.PERSON)
        titled = titled and not last.lower.endswith(("s", "ing", "al", "ic"))
        if (
            first.lower in _TITLES
            or (given and given[1] is Sort.PERSON)
            or (titled and last.label == "PERSON")
        ):
            return Sort.PERSON
        # The parser often takes a firm's name of several words for a place's.
        return _SORT_OF_LABEL.get(last.label, Sort.NAME) if len(parts) == 1 else Sort.NAME

    def _described(self, word: Word) -> Referent:
        sort = self._noun_sort(word) or Sort.THING
        if word.label in ("DATE", "TIME"):
            sort = Sort.TIME
        elif sort is Sort.PERSON and _is_stuff(word):
            sort = Sort.THING
        if other := self._apposed(word) or self._pointed_at(word) or self._earlier(word, sort):
            if other.sort is Sort.NAME and (
                sort in ACTORS or (sort is Sort.PERSON and other.head.label == "PERSON")
            ):
                other.sort = sort
            return other
        first = _leftmost(word, ("amod", "compound"))
        return self._new(self._text[first.start : word.end], sort, word)

    def _pointed_at(self, word: Word) -> Referent | None:
        """The one meant by "the latter", or by "its rival" in "its rival, Peru"."""
        if (name := word.child("appos")) and not self._is_common(name) and not name.child("conj"):
            known = self._vocabulary.named(name.lower) or name in self._aliases
            return self._named(name) if known else None
        if not _is_ordinal(word):
            return None
        names = [
            each for each in self._recent if each.referent.proper and each.referent.sort is not Sort.TIME
        ]
        pairs = [(one, two) for one, two in pairwise(names) if two.head.head is one.head] or [
            *pairwise(names)
        ]
        return pairs[-1][_ORDINALS[word.lower]].referent if pairs else None

    def _earlier(self, word: Word, sort: Sort) -> Referent | None:
        """The referent of an earlier mention with the same noun or, failing that, one that the noun fits."""
        article = word.child("det")
        if word.child("poss") or (article and article.lower not in DEFINITE):
            return None
        own = _qualifiers(word)
        for mention in reversed(self._recent):
            if mention.head.lemma == word.lemma and mention.head.is_plural == word.is_plural:
                if own <= _qualifiers(mention.head) and not word.child("prep"):
                    return mention.referent
                return None
        fitting = {Sort.COUNTRY: (Sort.COUNTRY, Sort.NAME), Sort.FIRM: (Sort.FIRM, Sort.NAME)}.get(sort, ())
        if (
            not article
            or word.is_plural
            or any(each.lower in _CONTRASTS for each in word.sentence[: word.index])
        ):
            return None
        candidates = [
            mention
            for mention in self._recent
            if mention.referent.sort in fitting
            and mention.referent.head.tag != "NNS"
            and not (mention.referent.may_be_person and _is_visited(word))
            and (mention.sentence < self._sentence or self._can_redescribe(mention, word))
        ]
        ranked = [
            *dict.fromkeys(each.referent for each in sorted(candidates, key=self._salience, reverse=True))
        ]
        return ranked[len(ranked) > 1 and not own.isdisjoint(_LESSER)] if ranked else None

    def _can_redescribe(self, mention: Mention, word: Word) -> bool:
        """Within a sentence only a name is described again, and not by a fellow participant of its verb."""
        apart = mention.head.head is not word.head and word.dep != "conj"
        return mention.referent.proper and apart

    def _antecedent(self, pronoun: Word) -> Referent:
        person = PERSONS.get(pronoun.lower, pronoun.lower)
        if person not in THIRD:
            return self._quoted(pronoun) or self._speaker(person, pronoun)
        options = antecedents(pronoun, self._recent, self._sentence, self._clauses, self._vocabulary)
        if not options:
            return self._new(pronoun.text, Sort.THING if person == IT else Sort.PERSON, pronoun)
        self.antecedents[pronoun] = options
        referent = next(iter(options))
        if referent.sort is Sort.NAME and person == IT:
            referent.sort = Sort.FIRM
        elif person not in (IT, THEY) and (referent.sort is Sort.NAME or referent.may_be_person):
            referent.sort, referent.proper = Sort.PERSON, True
        return referent

    def _quoted(self, pronoun: Word) -> Referent | None:
        """Whoever says "we", or says "I" between quotation marks."""
        quotes = any(each.tag in ("``", "''") for each in pronoun.sentence)
        if PERSONS.get(pronoun.lower) not in (("we", "i") if quotes else ("we",)):
            return None
        said = next((each.head for each in pronoun.ancestors() if each.dep == "ccomp"), None)
        subject = said.child(*SUBJECTS) if said else None
        speaker = self.referent(subject) if subject and not subject.tag.startswith("PRP") else None
        return speaker and (speaker.owner or speaker)

    def _speaker(self, person: str, pronoun: Word) -> Referent:
        if person not in self._speakers:
            self._speakers[person] = self._new("I" if person == "i" else person, Sort.PERSON, pronoun)
        return self._speakers[person]

    def _salience(self, mention: Mention) -> float:
        return salience(mention, self._sentence)

    def _owner(self, word: Word, referent: Referent) -> Referent | None:
        phrases = [
            path.ground for path in self._clauses[word].paths if path.preposition in ("of", "in", "at")
        ]
        possessors = word.dependents("poss")
        if any(each.tag == "WP$" for each in possessors):  # "Peru, whose economy"
            clause = next((each for each in word.ancestors() if each.dep == "relcl"), None)
            possessors = [clause.head] if clause and clause.head else []
        for other in (*possessors, *word.dependents("compound", "amod", "nmod"), *phrases):
            owner = self.referent(other)
            if owner and (other in possessors or owner.sort in ACTORS) and not _owns(referent, owner):
                return owner
        return None


def _is_ordinal(word: Word) -> bool:
    return (
        word.lower in _ORDINALS and word.dep in SUBJECTS and [each.lower for each in word.children] == ["the"]
    )


def _is_stuff(word: Word) -> bool:
    """People are counted, so "some bourbon" is not the person that the word's first sense names."""
    article = word.child("det", "poss")
    uncounted = article.lower == "some" if article else word.head is not None and word.head.lower != "as"
    return word.tag == "NN" and word.dep in ("dobj", "pobj") and uncounted and word.text.islower()


def _is_visited(word: Word) -> bool:
    """In "Zed went to the shop", the shop is not Zed."""
    above = word.head if word.dep == "pobj" else None
    return above is not None and above.lower not in ("of", "for", "by", "with", "on")


def _owns(referent: Referent, other: Referent | None) -> bool:
    while other and other is not referent:
        other = other.owner
    return other is referent


def _points_ahead(pronoun: Word) -> bool:
    """Whether the pronoun is in a phrase that comes before a main subject that is a name or a noun."""
    root = [pronoun, *pronoun.ancestors()][-1]
    subject = root.child(*SUBJECTS)
    fronted = pronoun.head is not None and pronoun.head.dep == "advcl" and pronoun.dep in SUBJECTS
    return (
        (pronoun.tag == "PRP$" or fronted or PERSONS.get(pronoun.lower) in ("we", "i"))
        and subject is not None
        and subject.is_noun
        and (pronoun.index < subject.index and subject not in pronoun.ancestors())
    )


def _qualifiers(word: Word) -> set[str]:
    """The words that tell one referent of a noun from another: "northern", but not "struggling"."""
    found = word.dependents("amod", "compound", "poss")
    return {each.lower for each in found if not each.lower.endswith(("ing", "ed"))}


def _leftmost(word: Word, deps: tuple[str, ...]) -> Word:
    while (first := word.child(*deps)) and first.index < word.index:
        word = first
    return word


def _key(parts: list[Word]) -> str:
    return " ".join(part.lower for part in parts)
