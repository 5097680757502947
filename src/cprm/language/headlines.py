"""Clauses for what headlines leave out: "Profit up 38%", "Acme to cut jobs", "Sales fall: Report"."""

from itertools import pairwise

from cprm.language.vocabulary import Sort, Vocabulary
from cprm.language.words import AUXILIARIES, SUBJECTS, Word

_LONGEST_SOURCE = 8
_AFTER_PASSIVES = ("by", "over", "for")
_DIRECTIONS = ("up", "down")


def mend(sentence: list[Word], vocabulary: Vocabulary) -> None:
    _part_source(sentence)
    for word in sentence:
        before, after = word.neighbour(-1), word.neighbour(1)
        if word.lower in _DIRECTIONS and before and _is_measure(before, vocabulary):
            if after is None or after.tag in ("CD", "IN", "RB", "$", ",", ":"):
                _predicate(word, before)
        elif word.lower == "to" and before and after and after.tag == "VB":
            _after_to(before, word, after, vocabulary)
        elif word.is_verb and word.head is None:
            _around_verb(word, vocabulary)
        elif word.dep == "pobj" and before and before.tag == "NNP" and before.head is word:
            _after_name(before, word, vocabulary)


def _part_source(sentence: list[Word]) -> None:
    """Free a clause from the name of its speaker, after a colon."""
    colon = next((each for each in reversed(sentence[-_LONGEST_SOURCE:]) if each.text == ":"), None)
    for word in sentence[: colon.index] if colon else ():
        if colon and word.is_verb and word.head and word.head.index > colon.index:
            word.attach(None, "ROOT")


def _is_measure(word: Word, vocabulary: Vocabulary) -> bool:
    """A noun, even if the parser says otherwise: "profit", "net"."""
    listed = any(map(vocabulary.is_verb, word.forms))
    abstract = vocabulary.sort_of(*word.forms) is Sort.ABSTRACTION
    return (word.is_noun and (word.text[0].isupper() or not listed)) or (abstract and not listed)


def _predicate(word: Word, subject: Word) -> None:
    """Make "up" an adjective that is said of the noun before it."""
    word.attach(None, "ROOT")
    word.tag = "JJ"
    subject.attach(word, "nsubj")
    subject.tag = subject.tag if subject.is_noun else "NN"
    for child in list(subject.children):
        if child.index > word.index:
            child.attach(word, child.dep)
        elif child.dep in SUBJECTS:
            child.dep = "compound"
    before = subject.neighbour(-1)
    if before and before.is_noun and before.head is not subject:
        before.attach(subject, "compound")


def _after_to(before: Word, to: Word, word: Word, vocabulary: Vocabulary) -> None:
    verbal = any(map(vocabulary.is_verb, before.forms))
    if (
        verbal
        and not vocabulary.is_verb(word.lemma)
        and vocabulary.sort_of(word.lower)
        and not word.child("dobj")
    ):
        to.attach(before, "prep")  # "swings to loss"
        word.attach(to, "pobj")
        to.tag, word.tag = "IN", "NN"
        return
    leads = before.head is None and not before.child(*SUBJECTS) and (before.is_noun or before.index == 0)
    if not verbal and (leads or (word.head is None and before.head is word)):  # "Acme to cut jobs"
        word.attach(None, "ROOT")
        before.attach(word, "nsubj")
        before.tag = before.tag if before.is_noun else "NNP"
        to.attach(word, "aux")
        to.tag, to.lemma, to.lower = "MD", "will", "will"


def _after_name(name: Word, word: Word, vocabulary: Vocabulary) -> None:
    """Free the verb of "Costs at Acme jump", where the parser finds none. After "about" it may be a noun."""
    preposition = word.head
    subject = preposition.head if preposition and preposition.lower == "at" else None
    if not (subject and subject.head is None and subject.tag == "NNS" and word.tag == "NN"):
        return
    thing = word.child("det", "poss") or vocabulary.sort_of(word.lower) not in (None, Sort.ABSTRACTION)
    if thing or not vocabulary.is_verb(word.lower) or any(each.is_verb for each in word.sentence):
        return
    for child in [each for each in word.children if each.index < name.index]:
        child.attach(name, child.dep)
    name.attach(preposition, "pobj")
    word.attach(None, "ROOT")
    subject.attach(word, "nsubj")
    word.tag = "VBP"


def _around_verb(verb: Word, vocabulary: Vocabulary) -> None:
    """Mend what the parser hangs on a verb as if it were a noun ("Moody's downgrades Acme"), and a passive
    with no auxiliary ("Acme fined over emissions"): a headline tells of the past in the present tense."""
    if not verb.child(*SUBJECTS, *AUXILIARIES) and (nouns := verb.dependents("poss", "compound")):
        nouns[-1].dep = "nsubj"
        for each in nouns[:-1]:
            each.attach(nouns[-1], each.dep)
    for first, second in pairwise(verb.dependents("nsubj")):  # "Brazil inflation slows"
        if first.is_noun and second.is_noun and first.neighbour(1) is second:
            first.attach(second, "compound")
    if not verb.child("dobj") and (name := verb.child("appos")) and name.index > verb.index:
        name.dep = "dobj"
    bare = verb.tag == "VBD" and verb.lower.endswith("ed") and not verb.child("dobj", "ccomp", "xcomp")
    if (
        bare
        and (subject := verb.child("nsubj"))
        and vocabulary.is_verb(verb.lemma)
        and (after := verb.neighbour(1))
        and after.lower in _AFTER_PASSIVES
    ):
        verb.tag, subject.dep = "VBN", "nsubjpass"
