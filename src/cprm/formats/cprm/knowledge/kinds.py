"""`kind` blocks: the kinds of participant, and their nouns and names."""

from dataclasses import replace
from functools import partial

from cprm.formats.cprm.knowledge.fields import check_new, listed, lookup
from cprm.formats.cprm.knowledge.target import measured
from cprm.formats.cprm.outline import Statement, dispatch, items, number
from cprm.language.pronouns import HE, SHE
from cprm.language.vocabulary import Sort
from cprm.language.words import spelled
from cprm.reading.knowledge import Kind, Knowledge

_USAGE = "kind NAME [extends NAME]"
_FLAGS = ("bodily", "decisive", "distinct", "onlooker", "owned", "scenery", "topical", "transparent")


def read_kinds(knowledge: Knowledge, statements: list[Statement]) -> None:
    declared = {each.fields(_USAGE, block=True)[0]: each for each in statements}
    dispatch(statements, {"kind": partial(_read_kind, knowledge, declared)})


def _read_kind(knowledge: Knowledge, declared: dict[str, Statement], statement: Statement) -> None:
    """Declare a kind or, without `extends`, add to one that exists."""
    name, parent_name = statement.fields(_USAGE, block=True)
    if parent_name:
        check_new("kind", name, knowledge.kinds)
        parent = lookup("kind", parent_name, knowledge.kinds)
        knowledge.kinds[name] = replace(parent, name=name, parent=parent, measures=None)
    kind = knowledge.kinds.setdefault(name, Kind(name))

    def known(listing: str) -> tuple[str, ...]:
        return tuple(each for each in items(listing) if lookup("kind", each, declared))

    def sort(line: Statement) -> None:
        kind.sort = lookup("sort", line.fields("sort NAME")[0], {each.value: each for each in Sort})

    def default(line: Statement) -> None:
        line.fields("default")
        knowledge.defaults[kind.sort] = kind

    def flag(line: Statement) -> None:
        line.fields(line.keyword)
        kind.flags |= {line.keyword}

    def belongs(line: Statement) -> None:
        kind.belongs_to = known(line.fields("belongs to KINDS")[0])

    def bears(line: Statement) -> None:
        wholes, share = line.fields("bears on KINDS: SHARE")
        kind.part_of, kind.share = known(wholes), number(share)

    def stands(line: Statement) -> None:
        (kind.alone,) = line.fields("stands alone [as NAME]")

    def measures(line: Statement) -> None:
        kind.measures = measured(knowledge, line)

    def nouns(line: Statement) -> None:
        knowledge.nouns |= dict.fromkeys(map(spelled, listed(line)), kind)

    def names(line: Statement) -> None:
        given = listed(line)
        knowledge.names |= {
            spelled(each): (given[0] if line.keyword == "named" else each, kind) for each in given
        }

    readers = {"sort": sort, "default": default, "belongs": belongs, "bears": bears, "stands": stands}
    words = {"nouns": nouns, "names": names, "named": names, "measures": measures}
    dispatch(statement.block, {**readers, **words, **dict.fromkeys(_FLAGS, flag)})


def read_pronoun(knowledge: Knowledge, statement: Statement) -> None:
    """The given names and the nouns of those whom "he" or "she" stands for."""
    name, words = statement.fields("pronoun NAME: WORDS")
    pronoun = lookup("pronoun", name.lower(), {HE: HE, SHE: SHE})
    knowledge.genders |= dict.fromkeys(map(spelled, items(words)), pronoun)


def read_tone(knowledge: Knowledge, statement: Statement) -> None:
    """A class of words for the word evidence. A later entry takes a word from an earlier one."""
    (name,) = statement.fields("tone NAME", block=True)

    def words(line: Statement) -> None:
        knowledge.tones |= dict.fromkeys(map(spelled, listed(line)), name)

    dispatch(statement.block, {"words": words})
