"""Mend what the parser most often gets wrong in news, such as the verb in "Economy stumbles"."""

from itertools import pairwise

from cprm.language import headlines
from cprm.language.aliases import LEGAL_FORMS
from cprm.language.vocabulary import Sort, Vocabulary
from cprm.language.words import AUXILIARIES, SUBJECTS, Word

_AFTER_COMMAND = frozenset({"the", "it", "them", "your"})
_BEFORE_ARTICLE = frozenset({"half", "double", "such", "worth", "next", "last", "sure"})
_FINITE = ("VBZ", "VBP", "VBD", "MD")
_CONJUNCTIONS = frozenset({"as", "while", "but", "after", ";", ":"})
_LONGEST_HEADLINE = 25


def repair(sentence: list[Word], vocabulary: Vocabulary) -> None:
    _restore_command(sentence)
    for name, verb in pairwise(sentence):
        if name.text.istitle() and vocabulary.gender(name.lower):
            _restore_subject(name, verb, vocabulary)
    for word in sentence:
        _reattach(word)
        if word.dep == "dobj" and _is_sum(word, vocabulary):
            word.lemma = "money"
        mistagged = word.tag == "JJ" or (word.tag in ("JJR", "JJS", "RB") and "-" in word.text)
        if mistagged and word.dep in ("dobj", "pobj", "nsubj") and word.child("det", "poss"):
            word.tag = "NN"
        elif word.is_noun and word.text[0].isupper() and any(map(_is_name, word.dependents("compound"))):
            word.tag = "NNP"
        subject = word.child("nsubj") if word.tag == "JJ" and not word.child(*AUXILIARIES) else None
        if subject and subject.lower in ("i", "we", "you") and word.head is None:  # "Now you undress."
            word.tag = "VBP"
        if (word.is_noun or word.tag == "JJ") and _acts_as_verb(word) and _verb_lemma(word, vocabulary):
            _make_verb(word, vocabulary)
    _join_names(sentence, vocabulary)
    headline = len(sentence) <= _LONGEST_HEADLINE and sentence[-1].text not in ".!?"
    if headline:
        headlines.mend(sentence, vocabulary)
    if len(sentence) <= _LONGEST_HEADLINE and not any(word.dep in AUXILIARIES for word in sentence[:4]):
        for part in _parts(sentence) if headline else [sentence]:
            if not any(map(_makes_clause, part)):
                _find_verb(part, vocabulary)


def _is_sum(word: Word, vocabulary: Vocabulary) -> bool:
    """As "$5 million" is, and "a $5 note", but not "a $5 million loss"."""
    priced = any(each.tag == "$" for inner in (word, *word.children) for each in inner.children)
    named = word.is_noun and len(word.lower) > 2 and word.lemma != "bill"  # Not the "m" of "$5m".
    sort = vocabulary.sort_of(*word.spellings) if named else None
    return priced and sort not in (Sort.ABSTRACTION, Sort.UNDERTAKING)


def _restore_command(sentence: list[Word]) -> None:
    """An adjective that opens a sentence, before "the" or "it", is a verb: "Lower the tree into the hole"."""
    if len(sentence) < 4 or sentence[0].tag not in ("JJ", "JJR") or sentence[1].lower not in _AFTER_COMMAND:
        return
    verb, noun = sentence[0], sentence[0].head
    if verb.lower not in _BEFORE_ARTICLE and (noun is None or (noun.is_noun and noun.head is None)):
        verb.tag, verb.lemma = "VB", verb.lower
        if noun:
            verb.attach(None, "ROOT")
            noun.attach(verb, "dobj")


def _restore_subject(name: Word, verb: Word, vocabulary: Vocabulary) -> None:
    """A given name before a past verb is its subject: "Polly took the bus", "Anna mixed flour"."""
    if verb.tag in ("JJ", "VBN") and verb.dep == "amod" and (noun := verb.head) and noun.head is None:
        verb.lemma = next((each for each in verb.forms if vocabulary.is_verb(each)), verb.lemma)
        verb.tag = "VBD"
        verb.attach(None, "ROOT")
        noun.attach(verb, "dobj")
        for later in [each for each in noun.children if each.is_verb and each.dep == "conj"]:
            later.attach(verb, "conj")
    elif verb.tag in ("VBN", "VBD") and verb.head is name and name.head is None:  # "Ada alighted from it."
        verb.tag = "VBD"
        verb.attach(None, "ROOT")
    if verb.tag == "VBD" and verb.head is None and verb.child(*SUBJECTS) in (None, name):
        name.attach(verb, "nsubj")
        name.tag, name.lemma = "NNP", name.lower


def _join_names(sentence: list[Word], vocabulary: Vocabulary) -> None:
    """Keep a name whole ("Acme, Inc.", "Bank of Peru", "Hill & Dale"), and a period out of it ("Acme Q2")."""
    for before, word in pairwise(sentence):
        name = before.neighbour(-1) if before.text in (",", "&", "of") else before
        if not word.text[0].isupper() or name is None:
            continue
        if _is_name(name) and (
            (word.lower in LEGAL_FORMS and before.text != "of")
            or before.text == "&"
            or (before.text == "of" and vocabulary.sort_of(*name.spellings) is Sort.FIRM)
        ):
            _extend_name(
                name, word.head if word.dep == "compound" and word.head and _is_name(word.head) else word
            )
        elif _is_name(word) and len(word.text) < 4 and vocabulary.sort_of(word.lower) is Sort.TIME:
            word.tag, word.label = "NN", "DATE"
            for child in word.dependents("compound") if word.dep == "compound" else ():
                child.attach(word.head, "compound")


def _extend_name(name: Word, last: Word) -> None:
    """Let a name's last word head it."""
    if name in last.ancestors():
        last.attach(name.head, name.dep)
    if last.head is name.head or name.head is last:
        for child in list(name.children):
            child.attach(last, child.dep)
        name.attach(last, "compound")
        last.tag = "NNP"


def _makes_clause(word: Word) -> bool:
    """A verb that is joined to a noun shows rather that the noun is a verb: "drive ground on and failed"."""
    stray = word.dep == "conj" and word.head is not None and word.head.is_noun
    return (word.tag in _FINITE and not stray) or (
        not word.is_noun and word.child("nsubj", "nsubjpass") is not None
    )


def _reattach(word: Word) -> None:
    head, before = word.head, word.neighbour(-1)
    if head is None:
        return
    if word.dep in SUBJECTS and head.dep in AUXILIARIES and head.head and not head.head.child(*SUBJECTS):
        word.attach(head.head, word.dep)
    elif word.dep == "aux" and word.lower in ("went", "goes") and head.tag == "VBG":  # "went fishing"
        word.attach(head.head, head.dep)
        word.lemma = "go"
        for other in [each for each in head.children if each.index < word.index or each.dep == "punct"]:
            other.attach(word, other.dep)
        head.attach(word, "xcomp")
    elif word.dep == "amod" and word.lower == "like" and head.dep == "dobj":  # "toppling like dominoes"
        word.attach(head.head, "prep")
        head.attach(word, "pobj")
    elif word.lower == "thanks" and word.dep == "dobj":  # "flying high thanks to"
        word.dep = "npadvmod"
        for other in word.dependents("amod"):
            other.attach(head, "advmod")
    elif word.dep == "amod" and head.dep == "attr" and word.tag == "VBG" and before is head.head:
        if not head.child("det") and head.lower.endswith("wards"):  # "is spiralling downwards"
            word.attach(before, "xcomp")
            head.attach(word, "advmod")
            head.tag = "RB"
    elif word.dep == "compound" and _is_name(word) and head.tag == "JJ" and head.dep == "dobj":
        if word.neighbour(1) is head:  # "bled Acme dry"
            word.attach(head.head, "dobj")
            head.attach(head.head, "oprd")
            for other in head.dependents("compound"):
                other.attach(word, "compound")
    elif word.dep == "conj" and head.dep == "relcl" and word.is_verb and not word.child(*SUBJECTS):
        main = head.verb  # "has removed the rules that held it back and is growing"
        if main and _tense(word) == _tense(main) != _tense(head):
            word.attach(main, "conj")
    elif word.dep == "conj" and head.dep == "nmod" and _is_name(word) and _is_name(head):
        _part_names(head, word)


def _tense(verb: Word) -> str:
    return (verb.child(*AUXILIARIES) or verb).tag


def _part_names(first: Word, second: Word) -> None:
    """Two firms in "Acme Oil and Apex Gas", which the parser takes for two kinds of gas."""
    last, before = first.head, first.neighbour(-1)
    if last and before and _is_name(before) and _is_name(last) and second.neighbour(1) is last:
        for word in [each for each in last.children if each.index < first.index]:
            word.attach(first, "compound" if _is_name(word) else word.dep)
        first.attach(last.head, last.dep)
        last.attach(first, "conj")
        second.attach(last, "compound")


def _acts_as_verb(word: Word) -> bool:
    if word.child("nsubj", "nsubjpass", "prt", *AUXILIARIES):
        return True
    return (
        word.lower.endswith("ing")
        and _follows_verb(word)
        and not word.child("det", "poss", "compound", "amod")
    )


def _is_name(word: Word) -> bool:
    return word.tag.startswith("NNP") and word.text[0].isupper()


def _follows_verb(word: Word) -> bool:
    return word.dep in ("attr", "acomp", "dobj") and word.head is not None and word.head.is_verb


def _parts(sentence: list[Word]) -> list[list[Word]]:
    parts: list[list[Word]] = [[]]
    for word in sentence:
        if word.lower in _CONJUNCTIONS:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _verb_lemma(word: Word, vocabulary: Vocabulary) -> str | None:
    return next(filter(vocabulary.is_verb, word.forms), None)


def _make_verb(word: Word, vocabulary: Vocabulary) -> None:
    word.lemma = _verb_lemma(word, vocabulary) or word.lemma
    endings = {"ing": "VBG", "ed": "VBD", "s": "VBZ", "": "VBP"}
    word.tag = next(tag for ending, tag in endings.items() if word.lower.endswith(ending))
    word.tag = "VBN" if word.tag == "VBD" and word.child(*AUXILIARIES) else word.tag
    word.label = ""
    if word.tag == "VBG" and _follows_verb(word):
        word.dep = "xcomp"


def _find_verb(part: list[Word], vocabulary: Vocabulary) -> None:
    """Make a clause of a verbless run of words, around the first known verb that agrees with its noun."""
    for subject, verb in pairwise(part):
        agrees = (
            verb.head is None
            or verb.lower.endswith(("ed", "ing"))
            or verb.lower.endswith("s") != (subject.tag == "NNS")
        )
        if subject.is_noun and agrees and _verb_lemma(verb, vocabulary):
            _make_clause(part, subject, verb, vocabulary)
            return


def _make_clause(part: list[Word], subject: Word, verb: Word, vocabulary: Vocabulary) -> None:
    _make_verb(verb, vocabulary)
    verb.attach(None, "ROOT")
    subject.attach(verb, "nsubj")
    for word in part:
        if word is verb or word is subject:
            continue
        if word.index < subject.index and not (word.head in part and word.head.index <= subject.index):
            word.attach(subject, "compound" if word.head is None else word.dep)
        elif word.index > verb.index and not (word.head in part and word.head.index >= verb.index):
            word.attach(verb, "dobj" if word.is_noun else word.dep)
