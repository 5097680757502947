"""Which of some companies a text names."""

import re
from collections.abc import Iterable, Mapping
from unicodedata import normalize

from cprm.errors import Error
from cprm.language.aliases import LEGAL_FORMS

_TOKEN = re.compile(r"[\w\u0300-\u036f]+|&")
_ACCENT = re.compile("[\u0300-\u036f]")
_FORMS = sorted(LEGAL_FORMS - {"co", "company", "group", "holding", "holdings"})
LEGAL_FORM = "|".join(r"\.?".join(each) for each in _FORMS)
"""A pattern for what may follow a name and be left out, such as Inc or S.A."""
_LEGAL_END = re.compile(rf",?\s(?:{LEGAL_FORM})\.?\Z", re.IGNORECASE)
_TICKER = 5
"""Up to so many capitals are a ticker or an acronym."""
Key = tuple[str, ...]


class Companies:
    """Aliases match whole words, and the longest wins: "Tata Motors" is not "Tata". Accents do not count.

    Letter case counts only where it tells a name from a word. "target" is not Target and "It" is not IT,
    unless the text has no capitals at all.
    """

    def __init__(self, aliases: Mapping[str, Iterable[str] | str]) -> None:
        self._known: dict[Key, list[tuple[str, str]]] = {}
        for company, others in aliases.items():
            for alias in (company, *([others] if isinstance(others, str) else others or ())):
                if not isinstance(alias, str):
                    raise Error(f"{alias!r} is no name of a company", "Give each as text.")
                self._known.setdefault(_key(alias), []).append((company, alias))
        for company in aliases:
            short = _LEGAL_END.sub("", company).rstrip(", ")
            self._known.setdefault(_key(short), [(company, short)])
        self._known.pop((), None)
        if not self._known:
            raise Error("no company is listed", "Give one or more.")
        self._longest: dict[str, int] = {}
        for key in self._known:
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))

    def named_in(self, text: str) -> dict[str, list[str]]:
        """Each company in order of mention, with the ways in which the text spells it."""
        tokens, caseless = list(_TOKEN.finditer(text)), text.islower()
        words = [_plain(each[0]) for each in tokens]
        found: dict[str, list[str]] = {}
        free = 0
        for at, word in enumerate(words):
            for end in range(min(at + self._longest.get(word, 0), len(words)), at, -1) if at >= free else ():
                written = text[tokens[at].start() : tokens[end - 1].end()]
                for company, alias in self._known.get(tuple(words[at:end]), ()):
                    if caseless or end > at + 1 or _is_name(written, alias):
                        free = end
                        if written not in found.setdefault(company, []):
                            found[company].append(written)
                if free == end:
                    break
        return found


def _key(alias: str) -> Key:
    return tuple(map(_plain, _TOKEN.findall(alias)))


def _plain(word: str) -> str:
    if not word.isascii():
        word = _ACCENT.sub("", normalize("NFKD", word))
    return "and" if word == "&" else word.casefold()


def _is_name(written: str, alias: str) -> bool:
    if alias.isupper() and len(alias) <= _TICKER:
        return written.isupper()
    return alias.islower() or not written.islower()
