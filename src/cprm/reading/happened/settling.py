"""Whether an event has taken place, and how far it has got.

Grammar marks the controller. The plain clause of a short sentence is taken at its word. Anywhere else the
marks may be wrong, and learned cues are soft evidence on whether the controller has started.
"""

from functools import lru_cache
from math import exp, log
from typing import NamedTuple

from cprm.inference.graph import Floats
from cprm.language.clauses import NOTHING, Clause
from cprm.language.words import SUBJECTS, Word
from cprm.reading.courses.simulation import Numbers, Simulation
from cprm.reading.events.aspect import Construal, is_verbal
from cprm.reading.happened.cues import cues
from cprm.reading.knowledge import BASE, Knowledge, Marks

_MISREAD = 0.15
"""P(the marks are wrong about the start), outside a plain clause and before any cue."""
_LEEWAY = 0.25
"""How far cues can move P(happened) where a word such as "may" or "tried", or a tense, has set it."""
_SHORT, _PER_WORD = 10, 0.05
"""The longer a sentence, the likelier a wrong parse, so each word past the first few adds to the leeway."""
_MOST, _DENIED = 0.45, 0.3
"""Cues never raise it by more, so they cannot overturn such a word. The second is for a past negation."""
_MISSED = 0.1
"""The most that cues make of what "almost" or "avoided" says did not happen."""
_SHOWN, _STEPS = 3, 3
_CONTRASTS = frozenset({"but", "yet", "however"})
_SPEAKERS = frozenset({"i", "we", "you"})


class Happening(NamedTuple):
    happened: float
    phase: dict[str, float]
    grounds: tuple[str, ...]
    """What weighed on it beside its grammar, as sentences."""


def settle(knowledge: Knowledge, clause: Clause, construal: Construal, figures: Floats) -> Happening:
    """`figures` are P(happened) and then P of each phase, by the schema's net and its actor's course."""
    marks, grounds = own_marks(knowledge, clause, construal)
    if grounds:
        figures = controller(knowledge, marks)
    construal, told = construal._replace(marks=marks), float(figures[0])
    wordnet = knowledge.dictionary.wordnet
    if is_verbal(clause.predicate, wordnet) and (bounds := doubt(knowledge, clause, construal)):
        weights = knowledge.verbs.weights()
        found = {each: weights[each] for each in cues(clause, construal, wordnet) if each in weights}
        evidence = max(-30.0, min(sum(found.values()), 30.0))
        happened = min(max(1 / (1 + exp(-prior_odds(told) - evidence)), bounds[0]), bounds[1])
        if found and abs(happened - told) > 1e-9:
            begun = "done" if clause.form in ("past", "perfect", "resultative") else "ongoing"
            other = controller(knowledge, {begun if happened > told else "unstarted": 1.0})
            figures = figures + (happened - told) / (other[0] - told) * (other - figures)
            chief = sorted(found, key=lambda each: -found[each] * evidence)[:_SHOWN]
            listed = ", ".join(f"`{each}` {exp(found[each]):.2f}" for each in chief)
            grounds += (
                f"By its grammar, P(happened) is {told:.2f}. Learned cues have a likelihood ratio of "
                f"{exp(evidence):.2g} ({listed}), which makes it {happened:.2f}.",
            )
    happened, *phases = figures.tolist()
    return Happening(happened, dict(zip(knowledge.phases, phases, strict=True)), grounds)


def prior_odds(told: float) -> float:
    """The log odds of having happened, given what the grammar says and that it may be misread."""
    share = _MISREAD + (1 - 2 * _MISREAD) * told
    return log(share / (1 - share))


def controller(knowledge: Knowledge, marks: Marks) -> Floats:
    """P(happened) and then P of each phase, for the bare controller."""
    return _figures(knowledge, tuple(sorted(marks.items())))


@lru_cache(maxsize=1024)
def _figures(knowledge: Knowledge, marks: Numbers) -> Floats:
    simulation = Simulation(knowledge, knowledge.schemas[BASE], (), marks)
    figures: Floats = simulation.summary @ simulation.start
    return figures


def doubt(knowledge: Knowledge, clause: Clause, construal: Construal) -> tuple[float, float] | None:
    """The bounds within which cues may move P(happened); None for the plain clause of a short sentence."""
    main = _main(clause, construal) if construal.aspect else clause
    subject, told = main.first.child(*SUBJECTS), float(controller(knowledge, construal.marks)[0])
    asserted = main.finite and main.first.head is None and subject is not None and not main.mood
    plain = asserted and len(construal.marks) == 1 and construal.trust == 1
    worded = construal.words or construal.reported or clause.negated or clause.modal or clause.mood
    present = main is clause and main.tense == "present"
    # "I am flying to Rome" may well be about next week.
    futurate = present and main.form == "progressive" and subject is not None and subject.lower in _SPEAKERS
    if (futurate and told > 0.5) or not (plain or worded or clause.tense == "past"):
        return 0.0, 1.0
    timeless = present and main.form == "present"
    length = _PER_WORD * max(len(clause.predicate.sentence) - _SHORT, 0)
    if not (leeway := length + (0.0 if plain and not timeless else _LEEWAY)):
        return None
    if construal.share("cancelled") == construal.trust == 1 and construal.words:
        return 0.0, _MISSED
    if leeway < _MOST:
        highest = 1 - (1 - construal.trust) / 2  # What is only claimed stays in doubt.
        return min(max(told - leeway, 0.0), highest), min(told + leeway, highest)
    return 0.0, min(told + (_DENIED if clause.negated and main.tense == "past" else _MOST), 1.0)


def _main(clause: Clause, construal: Construal) -> Clause:
    """The finite clause whose aspect a word takes: that of "was" in "was about to go"."""
    for _ in range(_STEPS if construal.governor else 0):
        if clause.finite or not clause.link:
            break
        clause = clause.of(clause.link.governor)
    return clause


def own_marks(knowledge: Knowledge, clause: Clause, construal: Construal) -> tuple[Marks, tuple[str, ...]]:
    """The marks of the event itself, where they differ from those that its evidence goes by, and why."""
    marks, word = construal.marks, clause.predicate
    if not word.is_verb:
        return marks, ()
    negation, classes = knowledge.aspects["grammar", "negation"], knowledge.verbs.classes
    if marks.get("denied", 0.0) > 0.5:
        narrow = next((each for each in construal.words if each.lower in classes["narrowly"]), None)
        if narrow and not clause.negated and clause.modal is None:
            return negation.apply(marks), (f'"{narrow.text}" says that it only just happened.',)
        return marks, ()
    if empty := empty_object(clause):
        return negation.apply(marks), (f'"{empty.text}" denies it.',)
    if "done" not in marks and (contrast := _interruption(knowledge, clause, construal)):
        after = knowledge.aspects["grammar", "interruption"].apply(marks)
        return after, (f'What follows "{contrast.text}" interrupts it.',) if after != marks else ()
    return marks, ()


def empty_object(clause: Clause) -> Word | None:
    """The word that denies a clause from within its object: "bought nothing", "saw no one"."""
    found = clause.predicate.child("dobj")
    words = (found, *found.dependents("det")) if found else ()
    return next((each for each in words if each.lower in NOTHING), None)


def _interruption(knowledge: Knowledge, clause: Clause, construal: Construal) -> Word | None:
    """The "but" after something that was under way or intended, unless what follows lets it go on."""
    main = _main(clause, construal)
    if main.tense != "past" or main.first.dep in ("advcl", "relcl") or (main is clause and clause.modal):
        return None
    later = clause.predicate.sentence[clause.predicate.index + 1 :]
    at = next((at for at, each in enumerate(later) if each.lower in _CONTRASTS), None)
    if at is None or not (verbs := [each for each in later[at + 1 :] if each.is_verb or each.tag == "MD"]):
        return None
    for word in later[at + 1 :]:
        host = word if word.is_verb else word.verb if word.tag == "RB" else None
        if word.lemma in knowledge.verbs.classes["regardless"] and host and _is_fact(clause.of(host)):
            return None
    first = clause.of(verbs[0])
    remark = first.predicate.lemma == "be" and first.predicate.child("acomp", "attr") and not first.negated
    about_itself = any(each.tag == "PRP" for each in first.holders)
    excess = any(each.lower == "too" for each in later[at:])
    return None if remark and about_itself and not excess else later[at]


def _is_fact(clause: Clause) -> bool:
    unreached = clause.connective == "before" or clause.form == "infinitive" or clause.modal is not None
    return not (clause.negated or unreached)
