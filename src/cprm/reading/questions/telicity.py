"""Whether an event has an end of its own, so that to be doing it is not yet to have done it."""

from cprm.language.clauses import Clause
from cprm.language.wordnet import WordNet
from cprm.language.words import Word
from cprm.reading.verbs import Verbs

_ENDLESS = frozenset({"verb.emotion", "verb.perception", "verb.stative", "verb.weather"})
_DEPTH = 3
"""How far above a sense its hypernyms are looked at."""


def is_telic(clause: Clause, lemma: str, verbs: Verbs, wordnet: WordNet) -> bool:
    """True of "ran a mile", "ran to the shop" and "built a house"; false of "ran" and "built houses"."""
    classes, particles = verbs.classes, [each.lower for each in clause.particles]
    phrases = {lemma, *(f"{lemma} {each}" for each in particles)}
    bounded = [each for each in clause.objects if _is_bounded(each)]
    if lemma in classes["stative"] and not particles:
        return False
    if phrases & classes["punctual"]:
        return bool(bounded) or not clause.objects
    if lemma in classes["journey"]:
        adverbs = (each.lower for each in clause.predicate.dependents("advmod", "npadvmod", "dobj"))
        goals = [*(path.preposition for path in clause.paths if _is_goal(path.ground, wordnet)), *adverbs]
        distances = [each for each in clause.predicate.dependents("npadvmod") if _is_bounded(each)]
        if not classes["goal"].isdisjoint(goals) or any(each.lemma in classes["route"] for each in distances):
            return True
    if not clause.objects:
        return bool(phrases & classes["changing"])
    if not bounded:
        return False
    if not classes["exhausting"].isdisjoint(particles) or clause.predicate.child("oprd"):
        return True
    if lemma in classes["activity"] or lemma in classes["journey"]:
        return lemma in classes["journey"] | {"do"} and any(
            each.lemma in classes["route"] for each in bounded
        )
    return _endless_share(lemma, verbs, wordnet) < 0.5


def _is_bounded(noun: Word) -> bool:
    """Whether a noun names a set amount, unlike "water" and "houses"."""
    if noun.child("det", "poss", "nummod", "predet"):
        return True
    return noun.tag not in ("NN", "NNS", "VBG") or not noun.text.islower() or noun.lower.endswith("thing")


def _is_goal(ground: Word, wordnet: WordNet) -> bool:
    """One can march to the shop, but also to the music."""
    senses = wordnet.senses_of(ground)
    return not (senses and ground.text.islower() and senses[0].supersense == "noun.communication")


def _endless_share(lemma: str, verbs: Verbs, wordnet: WordNet) -> float:
    """P(the verb's sense is a state or an activity), by its class or by the listed verbs above it."""
    share = 0.0
    for name, weight in wordnet.types_of(lemma, "v").items():
        above = (each.rsplit(".", 2)[0] for each in wordnet.lineage(name)[:_DEPTH] if each.endswith(".01"))
        listed = any(
            each in verbs.classes["activity"] and each not in verbs.classes["light"] for each in above
        )
        share += weight * (listed or wordnet[name].supersense in _ENDLESS)
    return share
