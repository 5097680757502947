"""The names by which one text calls one thing: "Acme Steel Corp.", "Acme Steel", "Acme", "ASC"."""

from collections.abc import Sequence

from cprm.language.referents import Referent
from cprm.language.vocabulary import Sort
from cprm.language.words import Word

LEGAL_FORMS = frozenset(
    {
        *("inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited", "plc"),
        *("llc", "llp", "lp", "group", "holding", "holdings", "ag", "sa", "se", "nv", "ab", "asa"),
        *("oy", "oyj", "spa", "gmbh", "pvt"),
    }
)
_LONGEST_ASIDE = 12
Key = tuple[str, ...]


class Aliases:
    def __init__(self) -> None:
        self._whole: dict[Key, Referent] = {}
        self._short: dict[Key, Referent] = {}
        """Where two names shorten alike, the one mentioned last has the short form."""
        self._longest: dict[Referent, Key] = {}

    def __contains__(self, word: Word) -> bool:
        return (word.lower,) in self._whole or (word.lower,) in self._short

    def find(self, parts: Sequence[Word], usual: str = "") -> Referent | None:
        """`usual` is the name that the knowledge has for it, if any, which is never short for another."""
        key = (usual,) if usual else _key(parts)
        if usual or key in self._whole:
            return self._whole.get(key)
        if key in self._short and (len(key) > 1 or parts[0].text.isupper() or len(key[0]) > 2):
            return self._short[key]
        # A headline's "Acme" comes before the full name.
        earlier = self._whole.get(key[:1]) or self._whole.get(key[:2])
        if (
            earlier
            and earlier.sort is not Sort.PERSON
            and key[: len(self._longest[earlier])] == self._longest[earlier]
        ):
            return earlier
        initials = next((self._whole[each] for each in _initials(parts) if each in self._whole), None)
        if initials and initials.name.isupper():
            return initials
        return next(
            (found for each in self._before_bracket(parts[0]) if (found := self._whole.get(each))), None
        )

    def add(self, parts: Sequence[Word], referent: Referent, usual: str = "") -> None:
        key = (usual,) if usual else _key(parts)
        if self._short.get(key) is not referent or usual:
            self._whole.setdefault(key, referent)
        self._longest[referent] = longest = max(self._longest.get(referent, ()), key, key=len)
        if referent.sort is Sort.PERSON:
            self._short[key[-1:]] = referent
        elif not usual:
            shorter = [longest[:length] for length in range(1, len(longest))]
            self._short |= dict.fromkeys([*shorter, *_initials(parts)], referent)

    def _before_bracket(self, first: Word) -> list[Key]:
        """What may be named before a bracket that only gives it another name: "Acme Steel (NYSE: ACM)"."""
        words, at = first.sentence, first.index
        opening = next((each for each in range(at - 1, max(0, at - 5), -1) if words[each].text == "("), 0)
        inside = []
        for word in words[opening + 1 : opening + _LONGEST_ASIDE] if opening else ():
            if word.text == ")":
                break
            inside.append(word)
        if first not in inside or any(
            each.text.islower() and each.lower not in ("the", "or") for each in inside
        ):
            return []
        return [_key(words[start:opening]) for start in range(max(0, opening - 6), opening)]


def _key(parts: Sequence[Word]) -> Key:
    words = [each.lower.replace("&", "") for each in parts if each.text[0].isalnum()]
    while len(words) > 1 and words[-1] in LEGAL_FORMS:
        words.pop()
    return tuple(words)


def _initials(parts: Sequence[Word]) -> list[Key]:
    """With the legal form, and without."""
    letters = "".join(each.lower[0] for each in parts if each.text[0].isupper())
    return [(each,) for each in dict.fromkeys((letters, letters[: len(_key(parts))])) if len(each) > 1]
