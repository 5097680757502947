"""Text to sentences of words: tidy it for the parser, parse it, and carry the offsets back."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from spacy.tokens import Span as SpacySpan

from cprm import limits
from cprm.errors import Error
from cprm.language import casing, pipeline
from cprm.language.repairs import repair
from cprm.language.vocabulary import Vocabulary
from cprm.language.words import LIGATURES, UNACCENTED, UNSEEN, Word, stems

PARAGRAPH = re.compile(r"\S(?:\S|[^\S\n\u2029]++\n?+[^\S\n\u2029]*+(?=\S)|\n[^\S\n]*+(?=\S))*+")
_SURPLUS = re.compile(
    r"(?P<gap>(?:\s*(?<!\S)\S{200,}\s*)+|\s{2,})|\x1b\[[0-9;]*m|[\ufb00-\ufb06]"
    rf"|[\u0300-\u036f{UNSEEN}]+|(?<=[a-z])(?P<hyphen>-)\r?\n[ \t]*(?=[a-z])"
)
"""Runs too long to be words, which take the tokenizer quadratic time; long gaps; ligatures; unseen marks;
and line ends after a hyphen."""
_FIRST_LINE = re.compile(r"([^\n]{5,200}[^\s.,;:-])[^\S\n]*\n\s*(\S[^\n]{0,200})")
_OPENING = re.compile(r"(?:The|A|An|It|In|On|By|Shares)\s+\w|[A-Z]{3,}[^\n]{0,30}(?:\)|\s)\s?[-\u2013\u2014]")
"""How an article's first sentence or dateline may start."""
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011", "''\"\"--") | UNACCENTED
_SPACE = re.compile(r"[^\S ]")
_SENTENCE_END = re.compile(r"""[a-z]{3}[.!?]["']? (?=["']?[A-Z])""")
_PIECE, _BATCH = 5000, 30_000
"""Characters that the parser gets as one document, and in one go: its memory grows with them."""
_MOST_WORDS = 40_000
_DEEPEST = 40
"""A tree deeper than any real sentence's is cut, so that nothing above has to guard its recursion."""


def parse(text: str, vocabulary: Vocabulary | None = None) -> list[list[Word]]:
    """The sentences of a text. A vocabulary lets headlines' case be restored, and wrong tags be mended."""
    return parse_all([text], vocabulary)[0]


def parse_all(texts: Sequence[str], vocabulary: Vocabulary | None = None) -> list[list[list[Word]]]:
    """The sentences of each text. Short texts parse faster together."""
    pieces = []
    for number, text in enumerate(texts):
        for start, paragraph in _paragraphs(checked(text)):
            tidy = _Tidy(paragraph, start, vocabulary)
            pieces += [(number, tidy, offset, piece) for offset, piece in _pieces(tidy.text) if piece]
    parsed: list[list[list[Word]]] = [[] for _ in texts]
    batch = _BATCH // max((len(piece) for *_, piece in pieces), default=1)
    if len(pipeline.load().vocab) > _MOST_WORDS:  # spaCy forgets no word, so a long stream starts afresh.
        pipeline.load.cache_clear()
    docs = pipeline.load().pipe((piece for *_, piece in pieces), batch_size=batch)
    for (number, tidy, offset, _), doc in zip(pieces, docs, strict=True):
        for span in doc.sents:
            parsed[number].append(_words(span, texts[number], tidy, offset))
            if vocabulary:
                repair(parsed[number][-1], vocabulary)
    return parsed


def checked(text: str) -> str:
    if not isinstance(text, str):
        raise Error(f"cannot read a {type(text).__name__}", "Give the text as a string.")
    limits.check("characters in a text", len(text), limits.TEXT_CHARACTERS, "Read it in parts.")
    return text


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """With their offsets. A headline is one, even with no blank line after it."""
    for found in PARAGRAPH.finditer(text):
        start, paragraph = found.start(), found.group()
        if (lines := _FIRST_LINE.match(paragraph)) and _is_headline(lines[1], lines[2]):
            yield start, lines[1]
            start, paragraph = start + lines.start(2), paragraph[lines.start(2) :]
        yield start, paragraph


def _is_headline(line: str, following: str) -> bool:
    first, *rest = line.split()
    if len(rest) < 2 or not rest[-1][-1].isalnum() or casing.is_titled(following) or following[0].islower():
        return False
    return casing.is_titled(line) or following.startswith(first) or bool(_OPENING.match(following))


class _Tidy:
    """A paragraph with single spaces, straight quotes, no accents and ordinary case."""

    def __init__(self, paragraph: str, start: int, vocabulary: Vocabulary | None) -> None:
        self._breaks: list[int] = []
        self._shifts = [start]

        def shortened(found: re.Match[str]) -> str:
            kept = " " if found["gap"] and found.start() > 0 else LIGATURES.get(ord(found[0][0]), "")
            if found["hyphen"] and not (vocabulary and _is_broken_word(found, vocabulary)):
                kept = "-"
            self._breaks.append(start + found.start() + len(kept) - self._shifts[-1])
            self._shifts.append(self._shifts[-1] + len(found.group()) - len(kept))
            return kept

        plain = _SPACE.sub(" ", _SURPLUS.sub(shortened, paragraph))
        plain = plain.translate(_PLAIN).encode(errors="replace").decode()
        self.text = casing.restored(plain, vocabulary) if vocabulary else plain

    def original(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._breaks, offset)]


def _is_broken_word(hyphen: re.Match[str], vocabulary: Vocabulary) -> bool:
    """Whether a hyphen at a line's end is only the printer's: "re-covered", but not "cash-strapped"."""
    text, (start, end) = hyphen.string, hyphen.span()
    before, after = text[max(0, start - 30) : start], text[end : end + 30]
    whole = re.split(r"\W", before)[-1] + re.split(r"\W", after)[0]
    return any(map(vocabulary.is_word, stems(whole.lower())))


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Parts of a long paragraph with their offsets, cut between sentences wherever there are any."""
    start = 0
    while len(text) - start > _PIECE:
        ends = [found.end() for found in _SENTENCE_END.finditer(text, start, start + _PIECE)]
        end = ends[-1] if ends else text.rfind(" ", start + 1, start + _PIECE) + 1 or start + _PIECE
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _words(span: SpacySpan, text: str, tidy: _Tidy, offset: int) -> list[Word]:
    tokens, vectors = list(span), np.asarray(span.doc.tensor, np.float32)
    words = []
    for token in tokens:
        start = tidy.original(offset + token.idx)
        end = tidy.original(offset + token.idx + len(token))
        written = text[start:end]
        if written != token.text and written.strip(UNSEEN).lower() == token.text.lower():
            written = token.text  # Its case has been restored, or an unseen mark dropped.
        words.append(Word(written, (start, end), token.lemma_, token.tag_, token.dep_, token.ent_type_))
    for index, (word, token) in enumerate(zip(words, tokens, strict=True)):
        word.index, word.sentence, word.vector = index, words, vectors[token.i]
        if (head := token.head.i - span.start) != index and 0 <= head < len(words):
            word.head = words[head]
            word.head.children.append(word)
    level = [word for word in words if word.head is None]
    for depth in count(1):
        if not (level := [child for word in level for child in word.children]):
            break
        for word in level if depth % _DEEPEST == 0 else ():
            word.attach(None, "ROOT")
    return words
