"""Whether a sentence says that what a word names takes place. Only then does anything follow from it."""

from cprm.language.clauses import (
    COMPLEMENT,
    DEFINITE,
    IFS,
    NOTHING,
    OBJECT,
    PATH,
    REPORT,
    STATE,
    SUBJECT,
    Clause,
    Clauses,
    Link,
)
from cprm.language.words import SUBJECTS, Word

ASSERTED, NEGATED, CONDITIONAL, QUESTIONED, POSSIBLE = (
    "asserted",
    "negated",
    "conditional",
    "questioned",
    "possible",
)


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_MISSES = _words("almost nearly")
_DOUBTS = _words("perhaps maybe possibly probably allegedly supposedly hopefully alleged possible potential")
_CONDITIONS = IFS - {"whether", "lest"} | {"providing"}
"""What follows "whether" is questioned, and what follows "lest" is no condition of its main clause."""
_ACHIEVING = _words("manage begin start continue proceed happen get force make help keep finish stop")
_ACHIEVING |= _words("resume go come end succeed able use see watch hear admit regret enjoy remember cause")
"""What these govern takes place if they do: "managed to sell"."""
_PREVENTING = _words("fail refuse decline neglect forget unable avoid prevent escape evade refrain cancel")
_PREVENTING |= _words("failure refusal abandon block")
"""What these govern does not take place if they do."""
_SUPPOSING = _words("deny doubt hope wish fear suppose imagine pretend dream ask wonder demand request urge")
_SUPPOSING |= _words("suggest propose recommend expect predict plan consider want seek order threaten risk")
_SUPPOSING |= _words("face await attempt try call postpone delay think believe suspect allege claim accuse")
_SUPPOSING |= _words("possible likely unlikely false untrue rumor rumour warrant chance threat")
"""These leave open what they govern."""
_SAYING = _words("say tell report confirm show prove mean find hear announce state admit feel seem be")
"""These take a clause even without "that"."""
_KNOWING = _words("know realize regret notice forget remember discover learn aware glad sorry surprise")
"""A clause after these is taken for granted, even if they are denied."""


def factuality(word: Word, clauses: Clauses) -> str:
    """One of the five above. What is reported, foretold or taken for granted counts as asserted."""
    clause = clauses[word]
    if _is_denied(clause):
        return NEGATED if not _is_condition(clause) and not _is_question(clause) else _mood(clause)
    if (mood := _mood(clause)) != ASSERTED:
        return mood
    shares_auxiliary = any(each.head is not word for each in clause.auxiliaries)
    contrasted = any(each.lower in ("but", "yet") for each in clause.first.dependents("cc"))
    if shares_auxiliary and not contrasted and clauses[clause.first].negated:  # "was not caught and tried"
        return NEGATED
    if link := clause.link:
        return _governed(clause, link, clauses)
    place = clause.first
    if word.is_verb and not clause.finite and place.head and place.dep == "advcl":
        return POSSIBLE if _has_to(clause) else factuality(place.head, clauses)
    if place.head and place.dep in ("advmod", "prep", "prt", "aux", "auxpass"):
        return factuality(place.head, clauses)
    return ASSERTED


def _is_denied(clause: Clause) -> bool:
    word, adverbs = clause.predicate, {each.lower for each in clause.modifiers}
    path = clause.link.path if clause.link else None
    replaced = path is not None and any(each.lower == "instead" for each in path.words[0].children)
    if clause.negated or replaced or clause.connective == "without":
        return True
    if not word.is_verb:
        return False
    # "Almost" before the verb says that it did not happen; "almost all" hangs from another word.
    missed = any(each.lower in _MISSES and each.index < word.index for each in word.dependents("advmod"))
    nouns = [*word.dependents("dobj", "dative"), *clause.subjects, *clause.objects]
    empty = any(
        each.lower in NOTHING for noun in nouns for each in (noun, *noun.dependents("det", "preconj"))
    )
    counts = [each for noun in clause.holders for each in noun.dependents("nummod", "det")]
    empty = empty or any(_follows_not(each) for each in counts if each.lower in ("one", "a"))
    ended = any(each.lower == "longer" and each.child("neg") for each in word.dependents("advmod"))
    joiners = word.head.dependents("cc") if word.head and word.dep == "conj" else []
    excluded = any(each.lower in ("nor", "than") for each in joiners) or "neither" in adverbs
    return missed or empty or ended or excluded


def _follows_not(word: Word) -> bool:
    """As in "not one officer"; in "did not a man come" the verb is negated anyway."""
    before = word.neighbour(-1)
    return before is not None and before.lower == "not"


def _mood(clause: Clause) -> str:
    """What the clause's own grammar makes of it, negation aside."""
    if _is_condition(clause):
        return CONDITIONAL
    if _is_question(clause):
        return QUESTIONED
    hosts = (clause.predicate, clause.first)
    if any(each.is_verb and _opens_condition(each) for host in hosts for each in host.dependents("advcl")):
        return CONDITIONAL
    doubted = any(each.lower in _DOUBTS for each in clause.modifiers)
    commanded = clause.form == "imperative" and not clause.finite
    return POSSIBLE if doubted or commanded or clause.modal not in (None, "will", "will have") else ASSERTED


def _is_condition(clause: Clause) -> bool:
    word = clause.first
    while word.dep == "conj" and word.head:
        word = word.head
    return any(each.dep != "ccomp" and _opens_condition(each) for each in (clause.first, word))


def _opens_condition(verb: Word) -> bool:
    """As "if they sell" does, and "had they sold"."""
    auxiliary, subject = verb.child("aux"), verb.child(*SUBJECTS)
    if auxiliary and subject and auxiliary.index < subject.index and verb.dep == "advcl":
        return auxiliary.lower in ("had", "should", "were")
    return any(each.lower in _CONDITIONS for each in verb.dependents("mark"))


def _is_question(clause: Clause) -> bool:
    """ "Who sold it?" and "Why did they sell it?" take the sale for granted."""
    word = clause.first
    if clause.finite and clause.supposes:
        return True  # What is left of them is "asked if" and "asked whether".
    ending = next((each.text for each in reversed(word.sentence) if each.tag not in ("''", "-RRB-")), "")
    main = word.head is None or (word.dep == "conj" and word.head.head is None)
    return main and "?" in ending and not any(each.tag.startswith("W") for each in word.sentence[:2])


def _has_to(clause: Clause) -> bool:
    return any(each.lower == "to" for each in clause.auxiliaries)


def _governed(clause: Clause, link: Link, clauses: Clauses) -> str:
    word, governor = clause.predicate, link.governor
    above, lemma = factuality(governor, clauses), governor.lemma
    if link.relation == STATE:
        return above
    if link.relation == REPORT:
        if lemma in _KNOWING or any(each.lemma in _KNOWING for each in governor.dependents("acomp")):
            return ASSERTED
        doubted = any(each.lemma in _SUPPOSING for each in (governor, *governor.dependents("acomp", "attr")))
        # The parser also makes a report of a clause that only stands beside another.
        beside = word.index < governor.index or not (clause.connective or lemma in _SAYING)
        return POSSIBLE if doubted or (above != ASSERTED and not beside) else ASSERTED
    hindered = link.path is not None and link.path.preposition == "from" and word.is_verb
    acted_on = link.relation in (COMPLEMENT, OBJECT) or hindered
    if acted_on and (lemma in _PREVENTING or (hindered and lemma in ("stop", "keep", "bar", "ban"))):
        return NEGATED if above == ASSERTED else POSSIBLE
    wanted = link.path is not None and link.path.preposition in ("for", "of", "about", "on")
    if (acted_on or wanted) and lemma in _SUPPOSING:
        return POSSIBLE
    if link.relation == COMPLEMENT and any(each.lower == "yet" for each in governor.children):
        return NEGATED
    if link.relation == COMPLEMENT:
        purpose = clause.first.dep == "advcl" or (lemma in ("go", "come", "stop") and _has_to(clause))
        went_on = lemma == "go" and any(each.lower == "on" for each in governor.dependents("prt"))
        return above if went_on or (lemma in _ACHIEVING and not purpose) else POSSIBLE
    if link.relation == PATH and word.is_verb:
        return ASSERTED if clause.connective in ("after", "since", "for") else above
    definite = word.child("poss") or any(each.lower in DEFINITE for each in word.dependents("det"))
    if definite and not (link.relation == SUBJECT and lemma in ("happen", "occur", "take")):
        return ASSERTED
    return above
