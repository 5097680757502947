"""From a phrase of a text to the actor that it stands for."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from cprm.language.words import Span, quoted
from cprm.reading.courses.course import Course
from cprm.reading.results import Entity, View
from cprm.reading.tone.evidence import Places, Prose
from cprm.reading.views.dossiers import UNNAMED, Dossier, Phrases
from cprm.reading.wording import Subject


class Mentioned(NamedTuple):
    """A mention: its head word's span, its whole span, and the dossier of the actor that it stands for."""

    head: Span
    span: Span
    entity: Entity
    dossier: Dossier | None
    aside: bool
    """Whether it only says whose rival another is, so that the words around it are not about it."""


class Directory:
    """`dossiers` start with the main subject's. A view is worked out when it is first asked for."""

    def __init__(
        self,
        text: str,
        prose: Prose,
        dossiers: Sequence[Dossier],
        mentions: Sequence[Mentioned],
        priors: Course,
        phrases: Phrases,
    ) -> None:
        self.prose, self._text, self._dossiers, self._mentions = prose, text, dossiers, mentions
        self._priors, self._phrases = priors, phrases
        self._views: dict[tuple[Entity, int, Places], View] = {}

    @cached_property
    def views(self) -> tuple[View, ...]:
        return tuple(view for view in map(self._view, self._dossiers) if view.informed)

    def about(self, aliases: Iterable[str] | None) -> View | None:
        dossier = self.find(aliases)
        return self._view(dossier) if dossier else None

    def find(self, aliases: Iterable[str] | None) -> Dossier | None:
        if aliases is None:
            return next(iter(self._dossiers), None)
        names = [name for each in aliases if (name := " ".join(each.lower().split()))]
        spellings = {normalize(form, name) for name in names for form in ("NFC", "NFD")}
        spans = sorted(span for name in spellings for span in self._occurrences(name))
        mentions = [(span, self._mention(*span)) for span in spans]
        named = [each for each in self._dossiers if each.entity.name.lower() in names]
        if not spans:
            return next(iter(named), None)
        headed = [one.dossier for span, one in mentions if one and one.dossier and one.head[0] < span[1]]
        if len(self.prose) > 1 and (found := list(dict.fromkeys(named + headed))):
            told = [each for each in found if each.entries] or found
            return told[0].joined(told[1:]) if len(names) > 1 and len(told) > 1 else told[0]
        # In a headline the phrase itself is a better guide to the name's extent than the parser is.
        around = [one.dossier for _, one in mentions if one and one.dossier]
        places = self.prose.places([span for span, one in mentions if not (one and one.aside)])
        if dossier := next((each for each in named + around if each.entries), None):
            return replace(dossier, places=places)
        span, mention = mentions[0]
        name = quoted(self._text[slice(*span)])
        entity = mention.entity if mention and mention.head[0] < span[1] else Entity(name, "Thing", (span,))
        return Dossier(entity, Subject(name), UNNAMED, (), self._priors, places)

    def _view(self, dossier: Dossier) -> View:
        key = dossier.entity, len(dossier.entries), dossier.places
        if key not in self._views:
            self._views[key] = dossier.view(self.prose, self._phrases)
        return self._views[key]

    def _occurrences(self, name: str) -> list[Span]:
        """Of the name or, failing that, of the name with an s, as in "Acmes chief quits"."""
        words = [re.escape(word).replace("'", "['\u2019]") for word in name.replace("\u2019", "'").split()]
        pattern = re.compile(r"(?<![^\W_])" + r"\s+".join(words) + r"(s?)(?![^\W_\u02bc])", re.IGNORECASE)
        found = list(pattern.finditer(self._text))
        return [each.span() for each in [each for each in found if not each[1]] or found * (len(name) > 2)]

    def _mention(self, start: int, end: int) -> Mentioned | None:
        """The first and widest mention headed within a span, or else the smallest one around it."""
        first, last = (bisect_right(self._mentions, at, key=lambda each: each.head[1]) for at in (start, end))
        if inside := self._mentions[first:last]:
            return min(inside, key=lambda each: (each.span[0], -each.span[1]))
        return next((each for each in self._mentions[last : last + 3] if each.span[0] <= start), None)
