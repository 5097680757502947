"""The tables that learning is given, and the sequences in them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cprm.errors import Error
from cprm.sheets.cells import is_blank, squeezed, text
from cprm.sheets.sheet import Sheet

_SEQUENCES = ("run", "sequence", "case", "caseid")
"""The headings of a column that tells which sequence a row belongs to."""


def sheets(data: Any) -> list[Sheet]:
    """One table, or each of a list of tables."""
    listed = isinstance(data, Sequence) and not isinstance(data, str | Sheet) and len(data)
    if listed and not isinstance(data[0], Mapping) and not hasattr(data[0], "_asdict"):
        return [Sheet.of(each, f"sequence {at}") for at, each in enumerate(data)]
    return [Sheet.of(data)]


def find(sheet: Sheet, headings: Iterable[str]) -> str | None:
    """The column with the first of these squeezed headings that there is."""
    own = {squeezed(name): name for name in reversed(sheet.columns)}
    return next((own[each] for each in headings if each in own), None)


def changed(sheet: Sheet, heading: str, change: Callable[[Any], Any], kind: type = object) -> np.ndarray:
    """[row] What becomes of the cells of a column. Each different cell is changed once."""
    _, cells, codes = sheet.coded(heading)
    return np.fromiter(map(change, cells), kind, len(cells))[codes]


def filled(sheet: Sheet) -> np.ndarray:
    """[row] Whether any of its cells is not blank."""
    found = np.zeros(len(sheet), np.bool_)
    for heading in sheet.columns:
        found |= ~changed(sheet, heading, is_blank, np.bool_)
    return found


def sequences(tables: Iterable[Sheet], variables: Iterable[str]) -> list[Sheet]:
    """Each table, or each part of one that has a column such as `run`, unless a variable has that name."""
    taken = set(map(squeezed, variables))
    found = []
    for sheet in tables:
        if (heading := find(sheet, (each for each in _SEQUENCES if each not in taken))) is None:
            found.append(sheet)
            continue
        rows: dict[str | None, list[int]] = {}
        for row, name in enumerate(changed(sheet, heading, lambda c: None if is_blank(c) else text(c))):
            rows.setdefault(name, []).append(row)
        if unnamed := rows.pop(None, None):
            for at in np.flatnonzero(filled(sheet)[unnamed]).tolist():
                raise Error(f"this row has no {heading}", "Give it one.", sheet.where(unnamed[at]))
        found += [sheet.picked(each, heading) for each in rows.values()]
    if not (found := [each for each in found if len(each)]):
        raise Error("there are no data to learn from", "Give an event log, or a row for each tick.")
    return found
