"""Blank out what is no English prose, so that nothing is made of it. Every character keeps its offset."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

from cprm.language.casing import is_ordinary, is_titled
from cprm.language.parsing import PARAGRAPH, checked
from cprm.language.vocabulary import Vocabulary
from cprm.language.words import UNSEEN, Skipped, normal
from cprm.limits.reading import SENTENCE_CHARACTERS

_TABLE, _DATA = "a table", "code or data"
_EMOJI = r"[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]"
_MARKUP = re.compile(
    r"(?P<block><(script|style)\b[^<>]*>(?:[^<]|<(?!/?(?:script|style)))*+</\2>"
    r"|</?(?:p|div|h[1-6]|li|br|title|blockquote)\b[^<>]*+>|^[-=_]{3,}+(?=\r?$)"
    rf"|(?-i:^[ \t]*+[-*+\u2022\u25e6\u25aa][ \t]++(?=[^a-z\d])|(?<=[a-z] ){_EMOJI}++ (?=[A-Z])))"
    r"|</?[a-z][^<>\s]*+(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>|<[!?][^<>]*+>|(?P<entity>&#?\w{2,6};)"
    r"|\[(?=[^\[\]]{1,300}\]\()|\]\((?:[^()\n]|\([^()\n]*+\)){0,500}+\)|\[\^?\d{1,3}\]"
    r"|(?:https?://|\bwww\.)[^\s<>]*[^\s<>.,;)]|~~[^~\n]++~~|^>[> ]*+|(?<!\S)[#@](?=[a-z])"
    r"|(?P<apostrophe>(?<=[a-z])[`\u00b4\u02bc\u2032](?=[a-z]))"
    rf"|[*`\u00ae\u2122]++|(?<!\w)_++|(?<=[^\W_])_++(?!\w)|{_EMOJI}",
    re.IGNORECASE | re.MULTILINE,
)
"""Of HTML, Markdown, mail and posts. A `block` ends a paragraph."""
_HEADING = re.compile(r"^(#{1,6} )([^\n]*)\n?", re.MULTILINE)
_NUMBERED = re.compile(r"^[ \t]*+(\d{1,2})[.)] (?=[^a-z])", re.MULTILINE)
_SPACED_OUT = re.compile(r"(?<=[a-z,])(?:[^\S\n]*+\n){2}(?=[a-z]++[ ,.'\u2019])")
"""A blank line within a sentence, as between pages, or where every line end has been doubled."""
_DATELINE = re.compile(
    r"^[A-Z][A-Z ./]{2,30}(?:, [\w .,]{3,30}\d ?(?:\([\w ]{2,20}\))?|\([\w ]{2,20}\)) ?[-\u2013\u2014]+ ",
    re.MULTILINE,
)
_SET_OFF = re.compile(
    r"(?P<table><table\b(?:[^<]|<(?!/?table))*+</table>|(?:^\|[^\n]*\|[^\S\n]*+(?:\n|\Z)){2,})"
    r"|^```[^`]*+```",
    re.IGNORECASE | re.MULTILINE,
)
"""Tables and code that their own marks set off from the prose around them."""
_ROW = re.compile(
    r"^(?:(?:[^|\n]*+\|){2}|(?:[^\t\n]++\t++){2}|(?:[^,;\n]*+[,;](?=[^\s\d]|\d++[,;\n])){2})", re.MULTILINE
)
_CODE = re.compile(r"""[{}=<>\\]|": |\w\(""")
_STOP = re.compile(r"""[.!?]["'\u2019\u201d)]*\s""")
_WORD = re.compile(r"[^\W\d_]{2,}")
_FOREIGN = frozenset(
    re.findall(
        r"\w+",
        """de la le les des du et un une est dans pour sur au aux que qui pas el los las del en por con una
        para se der die das und ist im von den dem mit nicht ein eine zu auf het een van op zijn niet il di
        che della nel da dos em os uma och att av som har og af er til ja ei na nie się dan yang bir ve""",
    )
)
"""Little words of other languages in Latin letters."""


class Legible(NamedTuple):
    text: str
    skipped: tuple[Skipped, ...] = ()
    """Markup and datelines are not listed, since they say nothing."""


def screened(text: str, vocabulary: Vocabulary) -> Legible:
    # A listener's text starts with a blank for each character that it has left behind.
    blanks = len(checked(text)) - len(text.lstrip(" "))
    legible, skipped = _screened(text[blanks:], vocabulary)
    shifted = (Skipped((blanks + start, blanks + end), reason) for (start, end), reason in skipped)
    return Legible(" " * blanks + legible, tuple(shifted))


def _screened(text: str, vocabulary: Vocabulary) -> Legible:
    text = re.sub(r"\r(?!\n)", "\n", text)
    skipped = [Skipped(each.span(), _TABLE if each["table"] else _DATA) for each in _SET_OFF.finditer(text)]
    if not text.islower():
        text = _SPACED_OUT.sub(lambda found: " " * len(found[0]), text)
    text = _HEADING.sub(_heading, _without(text, skipped))
    if _NUMBERED.findall(text)[:2] == ["1", "2"]:  # A wrapped line may start with a figure too.
        text = _NUMBERED.sub(_break, text)
    text = _MARKUP.sub(_blank, text)
    text = _DATELINE.sub(_break, text)
    text = PARAGRAPH.sub(_parted, text)
    later = [
        each for found in PARAGRAPH.finditer(text) for each in _faults(found[0], found.start(), vocabulary)
    ]
    return Legible(_without(text, later), tuple(sorted(skipped + later)))


def _parted(found: re.Match[str]) -> str:
    """Lines that each start with a capital and end with no stop are headlines, and no wrapped sentence."""
    if "\n" not in found[0]:
        return found[0]
    lines = [words for each in found[0].splitlines() if (words := each.split())]
    alone = [len(each) > 2 and not each[0][0].islower() and each[-1][-1] not in ".,;:" for each in lines]
    titled = is_titled(found[0]) and not all(alone)
    stopped = _STOP.search(f"{lines[-1][-1]} ")
    wrapped = len(lines) < 3 and (stopped or is_titled(found[0]) or lines[0][-1].lower() in STOP_WORDS)
    if wrapped or titled or _ROW.search(found[0][:2000]) or sum(alone) < 0.9 * len(lines):
        return found[0]
    return found[0].replace("\n", "\u2029")


def _blank(found: re.Match[str]) -> str:
    if found["entity"] and len(meant := html.unescape(found[0])) == 1 and not meant.isspace():
        return meant.rjust(len(found[0]), UNSEEN[0])
    return _break(found) if found["block"] else "'" if found["apostrophe"] else " " * len(found[0])


def _break(found: re.Match[str]) -> str:
    return "\n\n".ljust(len(found[0]))


def _heading(found: re.Match[str]) -> str:
    return ("\n\n".ljust(len(found[1])) + found[2]).ljust(len(found[0]), "\u2029")


def _without(text: str, skipped: list[Skipped]) -> str:
    pieces, at = [], 0
    for (start, end), _ in skipped:
        pieces += [text[at:start], "\n\n".ljust(end - start)[: end - start]]
        at = end
    return "".join(pieces) + text[at:]


def _faults(paragraph: str, start: int, vocabulary: Vocabulary) -> Iterator[Skipped]:
    whole = start, start + len(paragraph)
    rows = len(_ROW.findall(paragraph)) if "\n" in paragraph else 0
    if rows > 1 and 2 * rows > paragraph.count("\n"):
        yield Skipped(whole, _TABLE)
    elif (symbols := len(_CODE.findall(paragraph))) > 2 and 4 * symbols > len(paragraph.split()):
        yield Skipped(whole, _DATA)
    elif _is_foreign(_WORD.findall(paragraph, 0, SENTENCE_CHARACTERS), vocabulary):
        yield Skipped(whole, "not English")
    elif len(paragraph) > SENTENCE_CHARACTERS:
        for first, last in pairwise([0, *(each.end() for each in _STOP.finditer(paragraph)), len(paragraph)]):
            if len(" ".join(paragraph[first:last].split())) > SENTENCE_CHARACTERS:
                yield Skipped((start + first, start + last), "too long for a sentence")


def _is_foreign(words: list[str], vocabulary: Vocabulary) -> bool:
    """Words with capitals may be names, and a word counts once however often it comes."""
    different = {each.lower() for each in words}
    english, foreign = len(different & STOP_WORDS), len(different & _FOREIGN)
    if english > foreign and (english > 2 or 4 * english > len(different)):
        return False
    plain = {each for each in words if each.islower() and len(each) > 3}
    strange = sum(not is_ordinary(normal(each), vocabulary) for each in plain)
    unknown = strange > 2 and 3 * strange > 2 * len(plain) and english <= foreign
    return unknown or (foreign > english and foreign + min(strange, 2) > 2)
