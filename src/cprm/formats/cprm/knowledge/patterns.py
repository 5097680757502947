"""The patterns of plans and acts, such as `give/hand driver [fare]`, and the kinds of thing in them."""

import re
from collections.abc import Collection, Iterable

from cprm import limits
from cprm.errors import Error, unknown
from cprm.formats.cprm.knowledge.fields import lookup
from cprm.formats.cprm.outline import items
from cprm.language.wordnet import WordNet
from cprm.language.words import Word
from cprm.limits.plans import PATTERN_FORMS, PATTERN_PARTS
from cprm.reading.knowledge import FRAME, SENSE
from cprm.reading.plans.library import (
    ANY_VERB,
    MARKERS,
    OBJECT,
    RECIPIENT,
    SUBJECT,
    UNKNOWN_VERB,
    WHOLE_KIND,
    Element,
    Library,
    Pattern,
    Thing,
)
from cprm.reading.plans.markers import key_of

_WORD = r"[^\s\[\](){},]+"
_TOKEN = re.compile(rf"\s*+(\[?)\s*+(?:\{{(\w+)\}}|({_WORD}))(?:\(({_WORD})\))?\s*+(\]?)")
_LIST = re.compile(r"(?<![^\s\[])\w++(?:/\w++)++(?![^\s\]:])(?!:\S)")
_SLASH = re.compile(" ?/ ?| or ")
_ARTICLES = frozenset({"a", "an", "the", "some", "my", "your", "his", "her", "its", "our", "their", "one's"})
_SUBJECT = re.compile(r"(\S+):\s+(.*)")
_REMEDY = "Write a verb and then its particles and nouns, such as `pay [cashier] for goods`."


class Patterns:
    """Reads patterns. `meanings` collects the senses and frames that they name, to be checked."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.meanings: set[str] = set()
        self.wordnet: WordNet | None = None
        """If it is set, verbs are checked to be lemmas, and "grand piano" is taken as one noun."""

    def keys(self, words: Iterable[str], identity: str) -> dict[str, str]:
        """A word with a capital names a kind of thing."""
        found: dict[str, str] = {}
        for word in words:
            if word[:1].isupper():
                inner = lookup("thing", word, self._library.things)
                divided = identity == WHOLE_KIND or inner.is_divided
                found |= inner.keys if divided else dict.fromkeys(inner.keys, word)
            else:
                found[self._key(word)] = identity
        return found

    def thing(self, words: list[str]) -> Thing:
        """The kind that a list of words spells out: the named one, if it is one name."""
        text, things = "/".join(words), self._library.things
        if text not in things:
            keys = self.keys(words, WHOLE_KIND)
            name = things[words[0]].name if words[0][:1].isupper() else words[0].replace("_", " ")
            things[text] = Thing(name, keys)
        return things[text]

    def patterns(self, text: str, slots: Collection[str] = ()) -> list[Pattern]:
        """One for each slot that a list of nouns names, and one for the rest of the list."""
        text = _SLASH.sub(
            "/", " ".join(self._joined([each for each in text.split() if each not in _ARTICLES], slots))
        )
        start = text.find(" ", text.find(": ") + 2 if ": " in text else 0)
        lists = list(_LIST.finditer(text))
        # Besides those of its verb and its subject, a part has a list of prepositions and one of nouns.
        limits.check("parts of one pattern", len(lists) / 2 - 1, PATTERN_PARTS, "Write it as several.")
        for found in lists:
            choices = found.group().split("/")
            noun = found.start() > start >= 0 or text[found.end() :].startswith(": ")
            if noun and any(each in slots for each in choices):
                rest = "/".join(each for each in choices if each not in slots)
                parts = [*(each for each in choices if each in slots), *filter(None, [rest])]
                texts = (f"{text[: found.start()]}{each}{text[found.end() :]}" for each in parts)
                expanded = [pattern for each in texts for pattern in self.patterns(each, slots)]
                limits.check("forms of one pattern", len(expanded), PATTERN_FORMS, "Write it as several.")
                return expanded
        return [self.pattern(text, slots)]

    def pattern(self, text: str, slots: Collection[str] = ()) -> Pattern:
        subject, rest = found.groups() if (found := _SUBJECT.fullmatch(text)) else ("", text)
        verbs, _, rest = rest.partition(" ")
        elements = self.elements(rest, slots)
        limits.check("parts of one pattern", len(elements), PATTERN_PARTS, "Write it as several.")
        bare = [at for at, each in enumerate(elements) if each.markers == {OBJECT}]
        if len(bare) > 2:
            raise Error(f"{text!r} has too many nouns", _REMEDY)
        if len(bare) == 2:
            markers = {RECIPIENT} if elements[bare[1]].needs_filler else {RECIPIENT, OBJECT}
            elements[bare[0]] = elements[bare[0]]._replace(markers=frozenset(markers))
        nouns = [each for each in self.elements(subject, slots) if each.has_filler]
        if subject and not nouns:
            raise Error(f"{subject!r} is no subject", _REMEDY)
        said_of = nouns[0]._replace(markers=frozenset({SUBJECT})) if nouns else None
        return Pattern(frozenset(map(self._verb, verbs.split("/"))), said_of, tuple(elements), text)

    def elements(self, text: str, slots: Collection[str]) -> list[Element]:
        elements: list[Element] = []
        position, bracketed, waiting = 0, False, False
        while position < len(text):
            if not (found := _TOKEN.match(text, position)):
                raise Error(f"cannot read {text[position:][:40]!r} in a pattern", _REMEDY)
            opens, becomes, word, narrowed, closes = found.groups("")
            position, bracketed = found.end(), bracketed or bool(opens)
            choices = word.lower().split("/")
            if word not in slots and all(each in MARKERS for each in choices):
                markers = frozenset(MARKERS[each] for each in choices)
                elements.append(Element(markers, needs_marker=not bracketed, needs_filler=False))
                waiting = not closes or bool(opens)
            elif word != "of":
                bare = Element(frozenset({OBJECT}), needs_marker=False)
                before = elements.pop() if waiting else bare
                if waiting and not before.needs_marker and not (bracketed and not opens):  # "pay [for] fare"
                    before = before._replace(markers=before.markers | {OBJECT})
                slot = word if word in slots else None
                if narrowed and not (slot or becomes):
                    raise unknown("slot", word, slots)
                kinds = narrowed if slot or becomes else word
                thing = self.thing(kinds.split("/")) if kinds else None
                role = _case(becomes) if becomes else None
                elements.append(
                    Element(before.markers, slot, thing, before.needs_marker, not bracketed, role)
                )
                waiting = False
            bracketed = bracketed and not closes
        if bracketed:
            raise Error(f"a bracket is not closed in {text!r}", _REMEDY)
        return elements

    def _joined(self, words: list[str], slots: Collection[str]) -> list[str]:
        found = words[:2]
        for word in words[2:]:
            pair = (found[-1], word)
            plain = all(each not in slots and each not in MARKERS and each.isalpha() for each in pair)
            if (
                plain
                and self.wordnet
                and not found[-2].endswith(":")
                and self.wordnet.counts(" ".join(pair), "n")
            ):
                word = f"{found.pop()}_{word}"
            found.append(word)
        return found

    def _verb(self, word: str) -> str:
        if word in (ANY_VERB, UNKNOWN_VERB):
            return word
        if self.wordnet and word.islower() and not self.wordnet.counts(word, "v"):
            forms = Word(word, (0, 0), word, "", "", "").forms
            if lemma := next((each for each in forms if self.wordnet.counts(each, "v")), None):
                raise Error(f"{word!r} is not the plain form of a verb", f"Write {lemma!r}.")
        return lookup("act", word, self._library.acts).name if word[:1].isupper() else self._key(word)

    def _key(self, word: str) -> str:
        if not word:
            raise Error("a word is missing beside a slash", _REMEDY)
        if word.startswith((SENSE, FRAME)):
            self.meanings.add(word)
            return word
        return key_of(word)


def alternatives(text: str) -> list[str]:
    """The words of a list, whether commas, slashes or "or" part them."""
    found = [each.strip() for item in items(text) for each in _SLASH.split(item) if each.strip()]
    if not found:
        raise Error("no word is listed", "List at least one.")
    return found


def _case(name: str) -> str:
    return lookup("case", name, MARKERS | {SUBJECT: SUBJECT, OBJECT: OBJECT})
