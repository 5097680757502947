"""The cues around a predicate that bear on whether it happened. Their weights are learned."""

from itertools import pairwise

from cprm.language.clauses import Clause
from cprm.language.wordnet import WordNet
from cprm.language.words import SUBJECTS, Word
from cprm.reading.events.aspect import Construal

_LEVELS = 2
"""How many of the predicates above a word are looked at."""
_WINDOW = 10
_MOST_CHILDREN = 12
_SIGNS = frozenset({"neg", "mark", "aux", "auxpass", "advmod", "intj", "cc", "prep", "prt", "preconj"})
_OPENERS = ("MD", "WRB", "WP", "WDT", "TO", "UH")


def cues(clause: Clause, construal: Construal, wordnet: WordNet) -> list[str]:
    """Each names what it is: "governor want", "with advmod never"."""
    told = max(construal.marks, key=construal.marks.__getitem__)
    word, first, sentence = clause.predicate, clause.first, clause.predicate.sentence
    shape, subject = _shape(clause), _subject(clause)
    place = f"{first.dep} {shape}"
    ending, opening = sentence[-1].lower if sentence[-1].tag == "." else "nothing", sentence[0].lower
    before = [each.lower if (each := word.neighbour(-step)) else "^" for step in (1, 2)]
    after = each.lower if (each := word.neighbour(1)) else "$"
    found = [f"mark {told}", f"verb {word.lemma}", f"word {word.lower}", f"form {shape}", f"place {place}"]
    found += [
        f"verb {word.lemma} as {first.dep}",
        f"verb {word.lemma} if {told}",
        f"place {first.dep} if {told}",
    ]
    found += [f"subject {subject}", f"subject {subject} of {shape}", f"subject {subject} as {first.dep}"]
    found += [f"after {before[0]}", f"after {before[1]} {before[0]}", f"before {after}"]
    found += [
        f"after {before[0]} as {word.tag}",
        f"words {word.lower} {after}",
        f"words {before[0]} {word.lower}",
    ]
    found += [f"ending {ending} if {told}", f"ending {ending} as {first.dep}", f"opening {opening}"]
    found += [f"conjunction {clause.connective} of {shape}"]
    found += [f"marks {' '.join(sorted(construal.marks))}", f"trust {construal.trust:.1f} if {told}"]
    found += [f"aspect {construal.aspect.name if construal.aspect else 'none'} if {told}"]
    kind = _class(word, wordnet)
    found += [f"class {kind} if {told}", f"class {kind} of {shape}"]
    if first.head:
        found += [f"governor {_class(first.head, wordnet)} over {first.dep} {word.tag}"]
    near = sentence[max(0, word.index - _WINDOW // 2) : word.index + 3]
    found += [f"near {one.lower} {other.lower}" for one, other in pairwise(near)]
    for sign in _signs(word):
        found += [f"with {sign}", f"with {sign} if {told}"]
    if first is not word:
        other = clause.of(first)
        found += [f"joined to {_shape(other)}", f"{word.tag} joined to {first.tag}"]
        found += [f"joined with {sign}" for sign in _signs(first)]
    found += _above(clause, place)
    for below in word.dependents("advcl", "ccomp", "xcomp", "conj")[:_MOST_CHILDREN]:
        found += [
            f"over {below.dep} {clause.of(below).connective}",
            f"over {below.dep} {_shape(clause.of(below))}",
        ]
    left = sentence[max(0, word.index - _WINDOW) : word.index]
    found += [f"earlier {each.lower}" for each in left]
    found += [
        f"earlier {each.lower} for {word.tag}"
        for each in left
        if each.tag in _OPENERS or each.dep in ("neg", "mark")
    ]
    found += [f"later {each.lower}" for each in sentence[word.index + 1 : word.index + 1 + _WINDOW // 2]]
    around = sentence[max(0, word.index - 3 * _WINDOW) : word.index + 3 * _WINDOW]
    found += [
        f"beside {each.tag} for {word.tag}"
        for each in around
        if each is not word and (each.is_verb or each.tag == "MD")
    ]
    return list(dict.fromkeys(found))


def _shape(clause: Clause) -> str:
    """Its auxiliaries, negation and tag: "will not VB"."""
    words = [clause.modal if each.tag == "MD" else each.lower for each in clause.auxiliaries[:3]]
    return " ".join([*filter(None, words), *["not"] * clause.negated, clause.predicate.tag])


def _class(word: Word, wordnet: WordNet) -> str:
    first = next(iter(wordnet.counts(*wordnet.entry(word))), None)
    return wordnet[first].supersense if first else word.tag


def _subject(clause: Clause) -> str:
    subject = clause.first.child(*SUBJECTS, "expl")
    if subject is None:
        return "none"
    return subject.tag if subject.is_noun else subject.lower


def _signs(word: Word) -> list[str]:
    found = []
    for child in word.children[:_MOST_CHILDREN]:
        if child.dep in _SIGNS:
            found.append(f"{child.dep} {child.lower}")
        elif child.dep != "punct":
            found.append(
                f"{child.dep} {quantifier.lower if (quantifier := child.child('det', 'poss')) else child.tag}"
            )
    return found


def _above(clause: Clause, place: str) -> list[str]:
    found: list[str] = []
    dep, tag = clause.first.dep, clause.predicate.tag
    for level in range(_LEVELS):
        if (head := clause.first.head) is None:
            break
        name = "governor" if level == 0 else "higher"
        through = f"{dep} {head.lower}" if head.tag == "IN" else dep
        clause = clause.of(head.head if head.tag == "IN" and head.head else head)
        governor = clause.predicate
        found += [f"{name} {governor.lemma}", f"{name} {governor.lemma} over {through}"]
        if not governor.is_verb:
            found += [
                f"{name} {sign} over {through}"
                for sign in _signs(governor)
                if sign.startswith(("det", "poss"))
            ]
            found += [f"{name} {governor.tag} as {governor.dep} over {through} {tag}"]
            if (verb := governor.verb) is None:
                break
            clause = clause.of(verb)
            found += [f"higher {verb.lemma}"]
        shape = _shape(clause)
        found += [
            f"{name} {shape}",
            f"{name} {shape} over {through}",
            f"{name} {clause.predicate.tag} over {place}",
        ]
        found += [
            f"{name} under {clause.connective}",
            f"{name} subject {_subject(clause)} {clause.predicate.tag}",
        ]
        found += [
            f"{name} {each.lemma} over {through}" for each in clause.predicate.dependents("acomp", "attr")
        ]
        dep = clause.first.dep
    return found
