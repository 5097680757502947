"""Sentences annotated with frames, as JSON lines.

    {"doc": "news", "text": "Ann paid.", "anns": [{"frame": "Commerce_pay", "lu": "pay.v",
     "target": [[4, 8]], "fes": [["Buyer", 0, 3]], "null": [["Money", "INI"]]}]}

Offsets count characters, end exclusive. `doc`, `lu`, `fes` and `null` may be left out. A role may go on
with its grammatical function, phrase type and rank; those of a rank above 1 lie over others and are not
used. Without `fes`, or with `"status": "UNANN"`, only the frame counts as annotated.
"""

from typing import Any

from cprm.errors import Error, located, unknown
from cprm.formats import json_values
from cprm.formats.files import PathLike
from cprm.json_fields import Fields
from cprm.language.framenet import FrameNet
from cprm.language.frames.annotations import AnnotatedSentence, Annotation
from cprm.language.words import Span

_SHAPES = {"target": (2, "[[start, end]]"), "fes": (3, "[[role, start, end]]"), "null": (1, "[[role, kind]]")}
"""Each list of lists: the least length of its members, and how it is written."""


def read(path: PathLike, framenet: FrameNet) -> list[AnnotatedSentence]:
    sentences = []
    for where, entry in json_values.entries(path):
        with located(where):
            sentences.append(sentence_of(entry, framenet, f"line {where.line}"))
    return sentences


def sentence_of(entry: object, framenet: FrameNet, document: str = "") -> AnnotatedSentence:
    fields = Fields(entry, "a sentence", "text anns doc")
    text = fields.get("text", str)
    annotations = tuple(_annotation(each, text, framenet) for each in fields.get("anns", list))
    return AnnotatedSentence(str(fields.get("doc", default=document)), text, annotations)


def _annotation(entry: object, text: str, framenet: FrameNet) -> Annotation:
    fields = Fields(entry, "an annotation", "frame target lu fes null status")
    frame = framenet[fields.get("frame", str)]
    target = tuple(sorted(_span(each[0], each[1], text) for each in _rows(fields, "target")))
    roles = [(each[0], _span(each[1], each[2], text)) for each in _rows(fields, "fes") if _is_first(each)]
    understood = tuple(each[0] for each in _rows(fields, "null"))
    for name in (*(name for name, _ in roles), *understood):
        if not isinstance(name, str) or name not in frame.roles:
            raise unknown(f"role of {frame.name},", name, frame.roles)
    whole = "fes" in fields and fields.get("status", str, "").upper() != "UNANN"
    unit = fields.get("lu", str, f"{text[target[0][0] : target[-1][1]].lower()}.x")
    return Annotation(frame.name, unit, target, tuple(roles) if whole else None, understood)


def _rows(fields: Fields, name: str) -> list[list[Any]]:
    rows: list[Any] = fields.get(name, list, [])
    least, shape = _SHAPES[name]
    fitting = all(isinstance(each, list) and len(each) >= least for each in rows)
    if not fitting or (name == "target" and set(map(len, rows)) != {least}):
        raise Error(f"the field {name!r} has the wrong shape", f"Write it as {shape}.")
    return rows


def _is_first(role: list[Any]) -> bool:
    """Whether it has the first rank, as it does unless it gives one."""
    rank = role[5] if role[5:] and role[5] is not None else 1
    if not isinstance(rank, int | float):
        raise Error(f"the rank {rank!r:.40} is not a number", "Write it as 1, or leave it out.")
    return rank <= 1


def _span(start: Any, end: Any, text: str) -> Span:
    if not all(isinstance(each, int | float) and each % 1 == 0 for each in (start, end)):
        raise Error(f"the offsets {[start, end]!r:.40} are not whole numbers", "Write them as [4, 10].")
    if not 0 <= start < end <= len(text):
        cause = f"the span [{start}, {end}] is not a part of the text, which has {len(text)} characters"
        raise Error(cause, "Give character offsets, the end exclusive.")
    phrase = text[int(start) : int(end)]
    if phrase.isspace():
        raise Error(f"the span [{start}, {end}] holds no word", "Give character offsets, the end exclusive.")
    return int(end) - len(phrase.lstrip()), int(start) + len(phrase.rstrip())
