"""The parts that several kinds of knowledge statement share."""

import re
from collections.abc import Collection, Mapping
from typing import TypeVar

from cprm.errors import Error, unknown
from cprm.formats.cprm.outline import Statement, items
from cprm.language.words import normal
from cprm.logic.expressions import Expression, names, parse
from cprm.reading.knowledge import Pattern
from cprm.reading.wording import SLOTS
from cprm.xschema.net import Net

Declared = TypeVar("Declared")


def listed(statement: Statement, keyword: str | None = None) -> list[str]:
    """The items after a statement's keyword."""
    found = [] if keyword or statement.block else items(statement.text[len(statement.keyword) :])
    # A usage takes time to compile, and dozens of keywords list things.
    return found or items(statement.fields(f"{keyword or statement.keyword} ITEMS")[0])


def pattern(phrase: str, head: int) -> Pattern:
    """A pattern headed by its starred word, or else by the one at `head`."""
    words = phrase.split()
    starred = [at for at, word in enumerate(words) if word.endswith("*")]
    return Pattern(
        tuple(normal(word.rstrip("*")) for word in words), starred[0] if starred else head % len(words)
    )


def lookup(what: str, name: str, declared: Mapping[str, Declared]) -> Declared:
    if name not in declared:
        raise unknown(what, name, declared)
    return declared[name]


def check_new(what: str, name: str, declared: Collection[str]) -> None:
    if name in declared:
        raise Error(f"the {what} {name!r} is declared twice", "Rename one, or extend the first.")


def expression(text: str, net: Net) -> Expression:
    """An expression over the places and parameters of a net."""
    found = parse(text)
    known = [name for name, *_ in (*net.places, *net.parameters)]
    for name in names(found):
        if name not in known:
            raise unknown("place or parameter", name, known)
    return found


def phrase(text: str) -> str:
    for slot in re.findall(r"\{(.*?)\}", text):
        if slot not in SLOTS:
            raise unknown("slot", slot, SLOTS)
    return text
