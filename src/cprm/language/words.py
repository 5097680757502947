"""A parsed text as a forest of plain words, whose offsets point into the text as it was given."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]

SUBJECTS = ("nsubj", "nsubjpass", "csubj")
AUXILIARIES = ("aux", "auxpass")

UNACCENTED = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}
"""For `str.translate`: each accented Latin letter's plain one."""

UNSEEN = "\u200b\u00ad\u200c\u200d\u200e\u200f\u2060\ufeff"
"""Characters that take up no room."""
LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}

_NO_VECTOR = np.zeros(0, np.float32)
_ENDINGS = (
    ("ies", "y"),
    ("ied", "y"),
    ("s", ""),
    ("es", ""),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
)
_VISIBLE = dict.fromkeys(map(ord, UNSEEN), "")
_FOLDED = UNACCENTED | LIGATURES | _VISIBLE | {0x2019: "'"}
_FOLDED |= dict.fromkeys([*map(ord, "-.\r\n"), *range(0x300, 0x370)], "")
_BRITISH = re.compile(r"(?<=\w[^aeiou])is(?=e[sd]?$|ing$|ations?$)")


class Skipped(NamedTuple):
    """A part of a text that was not read."""

    span: Span
    reason: str

    def to_dict(self) -> dict[str, object]:
        return {"span": list(self.span), "reason": self.reason}


class Word:
    """A token with its Penn tag, and its relation (`dep`) to its `head`, which is None for a root."""

    __slots__ = (
        *("children", "dep", "end", "head", "index", "label", "lemma", "lower", "sentence", "start", "tag"),
        "text",
        "vector",
    )

    def __init__(self, text: str, span: Span, lemma: str, tag: str, dep: str, label: str) -> None:
        self.text = text
        self.start, self.end = span
        self.lower = normal(text)
        self.lemma = normal(lemma)
        self.tag = tag
        self.dep = dep
        self.label = label
        """The type of the named entity that the word is part of, or ""."""
        self.vector: NDArray[np.float32] = _NO_VECTOR
        """What the parser's encoder made of the word in its context."""
        self.head: Word | None = None
        self.children: list[Word] = []
        self.sentence: list[Word] = []
        self.index = 0
        """Its position in `sentence`."""

    def __repr__(self) -> str:
        return f"{self.text}/{self.tag}/{self.dep}"

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("VB")

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith("NN")

    @property
    def is_plural(self) -> bool:
        return self.tag in ("NNS", "NNPS") or self.lower in ("they", "them", "their", "we", "us")

    @property
    def forms(self) -> tuple[str, ...]:
        """Every lemma that the word may have, whatever its tag, the parser's choice first."""
        return _forms(self.lemma, self.lower)

    @property
    def spellings(self) -> tuple[str, ...]:
        """How a noun might be listed: with the word that modifies it ("interest rate"), or alone."""
        before = self.neighbour(-1)
        alone = (self.lemma, self.lower, self.lower.removesuffix("s") if self.is_plural else self.lower)
        return (f"{before.lower} {self.lemma}", *alone) if before and before.head is self else alone

    @property
    def verb(self) -> "Word | None":
        """The nearest verb above it."""
        return next((each for each in self.ancestors() if each.is_verb), None)

    def child(self, *deps: str) -> "Word | None":
        for child in self.children:
            if child.dep in deps:
                return child
        return None

    def dependents(self, *deps: str) -> list["Word"]:
        return [child for child in self.children if child.dep in deps]

    def neighbour(self, offset: int) -> "Word | None":
        position = self.index + offset
        return self.sentence[position] if 0 <= position < len(self.sentence) else None

    def ancestors(self) -> Iterator["Word"]:
        word = self.head
        while word:
            yield word
            word = word.head

    def attach(self, head: "Word | None", dep: str) -> None:
        """A head that is now below the word takes its place, so that a tree never gets a cycle."""
        if head is self:
            return
        if head and self.children and self in head.ancestors():
            head.attach(self.head, self.dep)
        if self.head:
            self.head.children.remove(self)
        self.head, self.dep = head, dep
        if head:
            head.children.append(self)
            head.children.sort(key=lambda child: child.index)


@lru_cache(maxsize=65536)
def normal(word: str) -> str:
    """One spelling for the variants of a word: lower case, no hyphen, stop or accent, and -ize for -ise."""
    return _BRITISH.sub("iz", word.lower().translate(_FOLDED)) or word


def spelled(phrase: str) -> str:
    """Each word as `normal` spells it."""
    return " ".join(map(normal, phrase.split()))


def quoted(text: str) -> str:
    """On one line, with single spaces."""
    return " ".join(text.translate(_VISIBLE).split())


def stems(lower: str) -> tuple[str, ...]:
    """A word as `normal` spells it, and every lemma that a regular ending would give it."""
    return _forms(lower, lower)


@lru_cache(maxsize=65536)
def _forms(lemma: str, lower: str) -> tuple[str, ...]:
    stems = [lower[: -len(end)] + rest for end, rest in _ENDINGS if lower.endswith(end) and len(lower) > 4]
    undoubled = [stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]]
    return tuple(dict.fromkeys([lemma, lower, *map(normal, stems + undoubled)]))
