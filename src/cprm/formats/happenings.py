"""A table of events labelled by whether they happened: the columns `text`, `word` and `happened`."""

import re

from cprm.errors import Error, located, unknown
from cprm.formats import table
from cprm.formats.files import PathLike
from cprm.reading.happened.learning import Label

_COLUMNS = ("text", "word", "happened")
_ANSWERS = {"yes": 1.0, "true": 1.0, "y": 1.0, "no": 0.0, "false": 0.0, "n": 0.0, "unknown": 0.5}


def read(path: PathLike) -> list[Label]:
    """A `word` of several words, such as "will *go", tells apart one that occurs twice by its star."""
    found = table.read(path)
    named = {name.lower(): name for name in found.columns}
    for name in _COLUMNS:
        if name not in named:
            raise Error(f"there is no column {name!r}", "Name them text, word and happened.", found.header)
    labels = []
    for row, cells in enumerate(zip(*(found.column(named[name]) for name in _COLUMNS), strict=True)):
        if any(cells):
            with located(found.where(row)):
                labels.append(Label(cells[0], _offset(cells[0], cells[1]), _answer(cells[2])))
    if not labels:
        raise Error("the table has no labels", "Give a row for each event.", found.header)
    return labels


def _offset(text: str, word: str) -> int:
    before, _, rest = word.rpartition("*")
    pattern = rf"(?<!\w){re.escape(before)}({re.escape(rest)})(?!\w)"
    offsets = [each.start(1) for each in re.finditer(pattern, text, re.IGNORECASE)] if rest else []
    if not offsets:
        raise Error(f"the text does not have the word {word!r}", "Give the verb as the text spells it.")
    if len(offsets) > 1:
        raise Error(f"the text has {word!r} twice", "Add the word before it and a star, like `will *go`.")
    return offsets[0]


def _answer(cell: str) -> float:
    if re.fullmatch(r"[01]|0?[.,]\d+|1[.,]0+", cell):
        return float(cell.replace(",", "."))
    if cell.lower() not in _ANSWERS:
        raise unknown("answer", cell, ["yes", "no", "unknown", "a number from 0 to 1"])
    return _ANSWERS[cell.lower()]
