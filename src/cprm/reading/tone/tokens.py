"""A sentence as tokens that do not depend on letter case, quotes or line breaks, each with its class."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cprm.language.words import UNSEEN, Span, normal, stems

UP, DOWN, GOOD, BAD, GAIN, BURDEN, NOT, HALT = "up", "down", "good", "bad", "gain", "burden", "not", "halt"
"""The classes whose meanings combine. Any other is only something to learn about."""
NUMBER = "0"

_TOKEN = re.compile(
    r"(?P<number>(?:(?<![\w%])[-\u2212])?\d+(?:,\d+| ?\.\d+)*)|(?P<percent>%|\b(?:per\s*cent|pct|pc)\b)"
    rf"|[^\W\d_](?:[^\W\d_]|[{UNSEEN}\u0300-\u036f]){{0,40}}(?:['\u2019]t\b)?"
    r"|[$\u20ac\u00a3;:,?&(]|(?P<dash>(?<=\s)-+(?=\s)|[\u2013\u2014])",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|(?<!s)s|e)$")
_LONGEST_PHRASE = 3
_REMEMBERED = 50_000


class Token(NamedTuple):
    span: Span
    word: str
    stem: str
    kind: str
    """Its class, or ""."""


class Tokenizer:
    """`classes` has the class of each word or phrase, by its lemmas as `normal` spells them."""

    def __init__(self, classes: Mapping[str, str]) -> None:
        self._classes = classes
        self._openers = {phrase.split()[0] for phrase in classes if " " in phrase}
        self._known: dict[str, tuple[str, str, str, str]] = {}

    def __call__(self, text: str, span: Span) -> list[Token]:
        tokens: list[Token] = []
        openers = []
        for found in _TOKEN.finditer(text, *span):
            plain = {"number": NUMBER, "percent": "%", "dash": "-"}.get(found.lastgroup or "")
            word, stem, kind, opener = self._entry(plain or found.group())
            if opener:
                openers.append((len(tokens), opener))
            tokens.append(Token(found.span(), word, stem, kind))
        for at, opener in reversed(openers):
            self._join(tokens, at, opener)
        return tokens

    def _entry(self, spelling: str) -> tuple[str, str, str, str]:
        if (entry := self._known.get(spelling)) is None:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            word = normal(spelling).replace("'", "")
            forms = stems(word)
            listed = next((each for each in forms if each in self._classes), "")
            opener = next((each for each in forms if each in self._openers), "")
            entry = word, listed or _ENDING.sub("", word), self._classes.get(listed, ""), opener
            self._known[spelling] = entry
        return entry

    def _join(self, tokens: list[Token], at: int, opener: str) -> None:
        """Make one token of a listed phrase: "stay away"."""
        for end in range(min(at + _LONGEST_PHRASE, len(tokens)), at + 1, -1):
            middle = [opener, *(each.word for each in tokens[at + 1 : end - 1])]
            for last in stems(tokens[end - 1].word):
                if kind := self._classes.get(phrase := " ".join([*middle, last])):
                    span = tokens[at].span[0], tokens[end - 1].span[1]
                    tokens[at:end] = [Token(span, phrase, phrase, kind)]
                    return
