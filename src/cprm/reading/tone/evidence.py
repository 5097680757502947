"""What the words of a whole text suggest for one actor, as soft evidence on its outlook."""

import re
from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cprm.inference.graph import Floats
from cprm.language.words import Span, quoted
from cprm.reading.tone.cues import TARGET, Scene
from cprm.reading.tone.model import LABELS, Model, Register, Weighing
from cprm.reading.tone.tokens import Tokenizer

Places = tuple[tuple[int, tuple[Span, ...]], ...]
"""The sentences that concern an actor, by number, each with the spans that stand for it, if any do."""

OUTLOOKS = LABELS[:3]
_ENDED = re.compile(r"""[.!?][\s"'\u2019\u201d)\]]*$""")
_FIGURE = re.compile(r"\b(?!(?:19|20)\d\d\b)\d")
_CLUTTER = re.compile(r"[\d:;]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\u2029")
_FADING = 0.8
"""How much a sentence counts beside the next one about the same actor."""
_FAINT = 0.01
_DOUBT = 0.005
"""The least that words leave to any outlook, so that the schemas can always overrule them."""
_SHOWN = 4
_PLAIN = 7


@dataclass(frozen=True)
class Hint:
    """What the words of one sentence suggest, by the learned evidence."""

    span: Span
    """Of the sentence."""
    outlook: Mapping[str, float]
    words: tuple[tuple[str, float], ...]
    """Those that spoke most for the likeliest outlook, each with what it added to the log-odds."""

    def why(self) -> str:
        value = max(self.outlook, key=self.outlook.__getitem__)
        words = ", ".join(f'"{word}" {weight:+.1f}' for word, weight in self.words) or "no word stands out"
        return f"Learned word evidence favours {value} ({self.outlook[value]:.0%}): {words}."

    def to_dict(self) -> dict[str, Any]:
        words = [{"word": word, "weight": weight} for word, weight in self.words]
        return {"span": list(self.span), "outlook": dict(self.outlook), "words": words}


class Tone(NamedTuple):
    tokenizer: Tokenizer
    model: Callable[[], Model]
    """Called only when a view needs it."""


class Prose:
    """A text's sentences. `starts` are where the parser begins one, which in a headline is often wrong."""

    def __init__(self, tone: Tone, text: str, starts: Iterable[int], *, bodily: bool) -> None:
        self.tone, self._text = tone, text
        self.literal = bodily and self.is_narrative
        """Whether its rises and falls are those of bodies, so that words alone say nothing of any actor."""
        self._starts = [0]
        for start in starts:
            before = text[max(self._starts[-1], start - 80) : start]
            gap = before[len(before.rstrip()) :]
            if before.strip() and gap and (_ENDED.search(before) or _BLANK_LINE.search(gap)):
                self._starts.append(start)

    def __len__(self) -> int:
        return len(self._starts)

    def sentence_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def places(self, spans: Iterable[Span]) -> Places:
        found: dict[int, list[Span]] = {}
        for span in (each for each in spans if self._text[slice(*each)].strip()):  # Not in a skipped part.
            found.setdefault(self.sentence_at(span[0]), []).append(span)
        return tuple((number, tuple(each)) for number, each in sorted(found.items()))

    @cached_property
    def is_narrative(self) -> bool:
        """Whether it is in full sentences, and has no figures."""
        return bool(_ENDED.search(self._text[-80:])) and not _FIGURE.search(self._text)

    def register(self, metaphors: Sequence[str | None]) -> Register:
        """`metaphors` has the main map, or None, of each of the actor's events."""
        if not metaphors:
            return Register.WORDS_ALONE
        if any(metaphors) and self.is_narrative:
            return Register.FIGURATIVE
        if len(self) > 1:
            return Register.STORY
        if len(self._text.split(maxsplit=_PLAIN)) <= _PLAIN and not _CLUTTER.search(self._text):
            return Register.PLAIN
        return Register.SENTENCE if _ENDED.search(self._text[-80:]) else Register.HEADLINE

    def scenes(self, places: Places, spent: Container[int] = ()) -> Iterator[tuple[Span, Scene]]:
        for number, mentions in places:
            end = self._starts[number + 1] if number + 1 < len(self) else len(self._text)
            span = self._starts[number], end
            tokens = [each for each in self.tone.tokenizer(self._text, span) if each.span[0] not in spent]
            yield span, Scene(self._text, tokens, mentions)

    def weigh(self, places: Places, spent: Container[int]) -> tuple[Floats, tuple[Hint, ...]]:
        """The probability of each label by the words alone, and what each sentence gave."""
        model, rows, hints = self.tone.model(), [], []
        for span, scene in self.scenes(places, spent):
            weighing = model.weigh(scene)
            rows.append(weighing.probabilities)
            hints.append(self._hint(span, scene, weighing))
        return pooled(rows), tuple(hints)

    def _hint(self, span: Span, scene: Scene, weighing: Weighing) -> Hint:
        outlook = outlook_of(weighing.probabilities)
        _, second, best = outlook.argsort()
        margins = (weighing.shares[:, best] - weighing.shares[:, second]).tolist()
        ranked = sorted(zip(margins, scene.tokens, strict=True), reverse=True)[:_SHOWN]
        words = tuple(
            (quoted(self._text[slice(*token.span)]), margin)
            for margin, token in ranked
            if margin > 0.1 and token.word != TARGET
        )
        return Hint(span, dict(zip(OUTLOOKS, outlook.tolist(), strict=True)), words)


def pooled(sentences: Sequence[Any]) -> Floats:
    """One distribution for several sentences' own. Late ones count most, and those that tell of no change
    hardly at all: a profit warning is not undone by a line on where the firm is based."""
    rows = np.array(sentences, float)
    weights = (_telling(rows) ** 2 + _FAINT) * _FADING ** np.arange(len(rows))[::-1]
    result: Floats = weights @ rows / weights.sum()
    return result


def outlook_of(labels: Any) -> Floats:
    """Over the three outlooks, given that the text is news."""
    kept = np.maximum(labels[..., :3], 1e-9)
    result: Floats = (1 - 3 * _DOUBT) * kept / kept.sum(axis=-1, keepdims=True) + _DOUBT
    return result


def speaks(labels: Floats) -> Any:
    """Whether the words alone are reason to say anything."""
    return np.maximum(labels[..., 0], labels[..., 2]) > labels[..., 1] + labels[..., 3]


def _telling(labels: Floats) -> Floats:
    return labels[..., 0] + labels[..., 2]
