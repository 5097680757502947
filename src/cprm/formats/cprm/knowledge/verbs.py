"""The statements about verbs and questions."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import permutations
from pathlib import Path

from cprm.errors import Error, unknown
from cprm.formats import cue_weights
from cprm.formats.cprm import rows
from cprm.formats.cprm.knowledge.fields import listed, lookup
from cprm.formats.cprm.knowledge.grammar import share
from cprm.formats.cprm.outline import Statement, dispatch, items
from cprm.language.words import normal, spelled
from cprm.reading.knowledge import Knowledge
from cprm.reading.verbs import (
    AFTER,
    BEFORE,
    MEANS,
    OBJECT,
    RELATIONS,
    SAME,
    SUBJECT,
    USUALLY,
    Claim,
    Rule,
    Sketch,
    Standing,
)

_TENSES = ("past", "state", "present", "timeless", "future")
_ASKED = ("begun", "done", "going", "stopped", "undone", "coming")
_PREPOSITIONS = (
    *("about", "across", "against", "as", "at", "by", "for", "from", "in", "into", "of", "off", "on", "onto"),
    *("out", "outside", "over", "through", "to", "under", "with"),
)
_VARIABLE = re.compile("[A-Z]")


def _read_words(knowledge: Knowledge, statement: Statement) -> None:
    name, words = statement.fields("words NAME: WORDS")
    lookup("class of words", name, knowledge.verbs.classes).update(map(spelled, items(words)))


def _read_cues(knowledge: Knowledge, statement: Statement) -> None:
    (name,) = statement.fields("cues NAME")
    if not (path := Path(statement.where.file).parent / name).is_file():
        raise Error(f"there is no file {name!r}", "Name what `cprm learn happened` wrote, from this file.")
    knowledge.verbs.weights = partial(cue_weights.load, path.resolve())


@lru_cache(maxsize=4096)
def sketch(text: str) -> Sketch:
    """A clause such as "X go to Y" or "X pick +up Y", where the plus marks a particle."""
    words = text.split()
    negated = words[0] == "not"
    if len(words := words[negated:]) < 2 or _VARIABLE.fullmatch(words[1]):
        raise Error(f"cannot read {text!r}", "Write a subject, a verb and the rest, like `X buy Y from Z`.")
    subject, verb, *rest = (each if _VARIABLE.fullmatch(each) else normal(each) for each in words)
    roles: list[tuple[str, str]] = [(SUBJECT, subject)]
    prepositions: list[str] = []
    for word in rest:
        if word.startswith("+"):
            verb = f"{verb} {word[1:]}"
        elif word in _PREPOSITIONS:
            prepositions.append(word)
        else:
            roles.append((" ".join(prepositions) or OBJECT, word))
            prepositions = []
    if prepositions and verb == "be":  # "is on"
        roles.append((OBJECT, prepositions.pop()))
    if prepositions:
        raise Error(f"{text!r} ends in a preposition", "Put a variable after it, or + before a particle.")
    return Sketch(verb, tuple(roles), negated, text.replace("+", ""))


def _add(knowledge: Knowledge, premises: list[Sketch], relation: str, conclusions: list[Sketch]) -> None:
    for premise in premises:
        if premise.negated:
            raise Error(f"{premise.text!r} is negated", "Put `not` only in what follows from a deed.")
        knowledge.verbs.rules.setdefault(premise.predicate, []).append(Rule(premise, relation, conclusions))


def _read_stages(knowledge: Knowledge, statement: Statement) -> None:
    earlier: list[Sketch] = []
    for stage in listed(statement):
        usual, others = ([each.strip() for each in part.split("/")] for part in stage.partition("|")[::2])
        telling = [each for each in usual + others if each and not each.startswith("(")]
        _add(knowledge, [sketch(f"X {each} Y") for each in telling], USUALLY, earlier)
        earlier = earlier + [sketch(f"X {each.strip('()')} Y") for each in usual if each]


def _read_deed(knowledge: Knowledge, statement: Statement) -> None:
    wordings = [
        sketch(each) for each in items(statement.fields(f"{statement.keyword} CLAUSES", block=True)[0])
    ]
    if statement.keyword == "deed":
        _add(knowledge, wordings, SAME, wordings)
    elif statement.keyword == "idiom":
        for each in wordings:
            if each.key[1].isupper() or not (each.key[1] or " " in each.predicate):
                raise Error(f"{each.text!r} is no idiom", "Name its object or particle: `X keep promise`.")
            knowledge.verbs.idioms.add(each.key)

    def follows(line: Statement) -> None:
        _add(knowledge, wordings, line.keyword, [sketch(each) for each in listed(line)])

    dispatch(statement.block, dict.fromkeys(RELATIONS, follows))


def _read_change(knowledge: Knowledge, statement: Statement) -> None:
    """A verb that puts its object into a state, or else its subject."""
    verbs, before, after = statement.fields("change VERBS: [NAME] -> NAME")
    for verb in items(verbs):
        caused, undergone = sketch(f"X {verb} Y"), sketch(f"Y {verb}")
        _add(knowledge, [caused], MEANS, [undergone])
        _add(knowledge, [caused, undergone], AFTER, [sketch(f"Y be {after}")])
        _add(
            knowledge,
            [caused, undergone],
            BEFORE,
            [sketch(f"Y be {before}" if before else f"not Y be {after}")],
        )


def _read_pairs(which: str, knowledge: Knowledge, statement: Statement) -> None:
    pairs: dict[str, set[str]] = getattr(knowledge.verbs, which)
    for group in listed(statement):
        if len(words := [spelled(each) for each in group.split("/")]) < 2:
            raise Error(f"{group!r} is one word", "Put / between the words of a group, like open/closed.")
        for one, other in permutations(words, 2):
            pairs.setdefault(one, set()).add(other)


def _read_standing(knowledge: Knowledge, statement: Statement) -> None:
    (tense,) = statement.fields("standing NAME", block=True)
    if tense not in _TENSES:
        raise unknown("tense", tense, _TENSES)

    def row(line: Statement) -> None:
        marks, shares = line.fields(f"{line.keyword} MARKS: SHARES")
        found = rows.weights(shares, Standing._fields, "question")
        standing = Standing(**{name: share(str(value)) for name, value in found.items()})
        for mark in rows.weights(marks, knowledge.marks, "mark"):
            for telic in (True, False) if line.keyword == "when" else (True,):
                knowledge.verbs.standings[tense, mark, telic] = standing

    dispatch(statement.block, {"when": row, "telic": row})


def _read_asks(knowledge: Knowledge, statement: Statement) -> None:
    asked, verbs = statement.fields("asks NAME: VERBS")
    if asked not in _ASKED:
        raise unknown("question", asked, _ASKED)
    knowledge.verbs.asks |= dict.fromkeys(map(spelled, items(verbs)), asked)


def _read_claim(knowledge: Knowledge, statement: Statement) -> None:
    attribute, values, asked, clauses = statement.fields("claim NAME = VALUES [if NAME]: CLAUSES")
    known = lookup("attribute", attribute, knowledge.class_of).attributes[attribute].values
    if asked and asked not in _ASKED:
        raise unknown("question", asked, _ASKED)
    chosen = tuple(rows.weights(values, known))
    knowledge.verbs.claims += [
        Claim(sketch(each), attribute, chosen, asked or None) for each in items(clauses)
    ]


READERS: dict[str, Callable[[Knowledge, Statement], None]] = {
    "words": _read_words,
    "cues": _read_cues,
    "deed": _read_deed,
    "each": _read_deed,
    "idiom": _read_deed,
    "stages": _read_stages,
    "change": _read_change,
    "opposites": partial(_read_pairs, "opposites"),
    "alike": partial(_read_pairs, "alike"),
    "standing": _read_standing,
    "asks": _read_asks,
    "claim": _read_claim,
}
