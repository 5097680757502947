"""English words to Universal Words: a headword, and a restriction that says which of its senses is meant."""

import re
from collections.abc import Collection, Mapping

from cprm.language.pronouns import PERSONS
from cprm.language.senses import SenseChooser
from cprm.language.unl.graph import Node
from cprm.language.unl.sentence import Sentence
from cprm.language.wordnet import WordNet, part_of_speech
from cprm.language.words import Word

_INSTANCES = {
    **dict.fromkeys(("GPE", "LOC", "FAC"), "iof>place"),
    **dict.fromkeys(("DATE", "TIME"), "icl>time"),
    "PERSON": "iof>person",
    "ORG": "iof>organization",
    "EVENT": "iof>event",
    "LANGUAGE": "iof>language",
}
_INDEFINITE = re.compile(r"(?:no|some|any|every)(?:body|one|thing)")
_PRONOUNS = {form: "I" if person == "i" else person for form, person in PERSONS.items()}


def universal_words(
    labels: Mapping[Word, Collection[str]],
    sentence: Sentence,
    text: str,
    wordnet: WordNet,
    chooser: SenseChooser,
) -> dict[Word, Node]:
    """A node for each word of `labels`, which gives the relations that start from it."""
    nouns = [word for word in labels if word.tag in ("NN", "NNS")]
    kinds = {noun: _kind(senses, wordnet) for noun, senses in zip(nouns, chooser.senses(nouns), strict=True)}
    nodes = {}
    for word, own in labels.items():
        written = " ".join(text[slice(*sentence.concepts.get(word, (word.start, word.end)))].split())
        nodes[word] = _node(word, written, kinds.get(word) or _class(word, own, sentence), wordnet)
    return nodes


def _node(word: Word, written: str, restriction: str, wordnet: WordNet) -> Node:
    if word.tag.startswith("PRP"):
        return Node(_PRONOUNS.get(word.lower, word.lower))
    if _INDEFINITE.fullmatch(word.lower) and not word.child("det"):  # Not WordNet's "a nobody".
        return Node(word.lower, "icl>thing" if word.lower.endswith("thing") else "icl>person")
    if word.tag == "CD":
        sign = next((each for each in word.children if each.tag == "$"), None)
        if sign:
            return Node(sign.text + written.lower(), "icl>money")
        return Node(written.lower(), "icl>time" if word.label in ("DATE", "TIME") else "")
    if word.tag.startswith("NNP"):
        return Node(written, _INSTANCES.get(word.label, "iof>thing"))
    lemma, _ = wordnet.entry(word)
    # Lemmas have lost their hyphens and their British spelling, which a word that needs no stemming can keep.
    return Node(written.lower() if lemma == word.lower else lemma, restriction)


def _kind(senses: Mapping[str, float], wordnet: WordNet) -> str:
    """The hypernym of a noun's likeliest sense."""
    parents = wordnet.parents(next(iter(senses))) if senses else ()
    return f"icl>{wordnet[parents[0]].words[0] if parents else 'thing'}"


def _class(word: Word, labels: Collection[str], sentence: Sentence) -> str:
    match part_of_speech(word):
        case "v":
            return f"icl>{_verb_class(word, labels, sentence)}"
        case "a":
            return "aoj>thing" if "aoj" in labels else "mod<thing"
        case "r":
            return "icl>how"
    return ""


def _verb_class(verb: Word, labels: Collection[str], sentence: Sentence) -> str:
    """UNL's verbs are done by an agent, are states of a thing, or just occur."""
    if "aoj" in labels and "agt" not in labels:
        return "be"
    clause = sentence.clauses[verb]
    occurs = "agt" not in labels and "obj" in labels and not clause.passive and not clause.objects
    return "occur" if occurs and not verb.child("ccomp", "xcomp") and clause.holders else "do"
