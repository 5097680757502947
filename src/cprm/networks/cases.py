"""A table of cases, however the user holds it, as an array of observed states."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm import limits
from cprm.errors import Error, Location, unknown, warn
from cprm.inference.graph import Integers
from cprm.limits.networks import RESULT_CELLS
from cprm.networks.variables import Variables, state_index
from cprm.sheets.cells import BLANKS, Spelling, by_fold, fold
from cprm.sheets.columns import Column
from cprm.sheets.sheet import Sheet, is_frame

_TRUTHS = {"true": True, "false": False}


class Cases(NamedTuple):
    variables: list[int]
    states: Integers
    """[case, column] The state of `variables[column]`, or -1."""
    kept: Mapping[str, Sequence[object]]
    """The columns that go into the result as they are."""
    locate: Callable[[int], Location]
    """Where a case was written."""
    labels: Any = None
    """The index of a DataFrame."""


def cases_to_answer(variables: Variables, data: Any, keep: Iterable[str]) -> Cases:
    """Each column is a variable, unless `keep` names it."""
    sheet, names = Sheet.of(data, row="case"), Spelling(variables.names)
    headings, wanted = Spelling(sheet.columns), set()
    for name in keep:
        if (heading := headings.find(name)) is None:
            raise Error(f"there is no column {name!r} to keep", "Spell it as the header does.", sheet.header)
        wanted.add(heading)
    if sheet.file and len(empty := sheet.empty_rows()):
        if wanted:  # A case would have something to keep, such as its id.
            sheet = sheet.picked(np.delete(np.arange(len(sheet)), empty))
        else:
            notice = f"an empty row is answered as a case with no evidence ({len(empty)} in all)."
            warn(notice, sheet.where(empty.item(0)))
    encoded: dict[int, NDArray[np.signedinteger]] = {}
    for heading in sheet.columns:
        if (found := names.find(heading)) is None:
            if heading in wanted:
                continue
            error = unknown("variable", heading, variables.names)
            remedy = f"{error.remedy} A column that is no variable must be named to keep."
            raise Error(error.cause, remedy, sheet.header)
        if (variable := variables.numbers[found]) in encoded:
            raise Error(f"two columns are named {heading!r}", "Remove one.", sheet.header)
        encoded[variable] = states_of(sheet, sheet.coded(heading), variables.states[variable], found)
    states = np.array(list(encoded.values()), np.int64).reshape(len(encoded), len(sheet)).T
    kept = {name: sheet.column(name) for name in sheet.columns if name in wanted}
    return Cases(list(encoded), states, kept, sheet.where, data.index if is_frame(data) else None)


def cases_to_learn(
    sheet: Sheet, states: Mapping[str, tuple[str, ...]], ignore: Iterable[str]
) -> NDArray[np.signedinteger]:
    """[variable, row] A variable with no column is missing in every row."""
    columns = sheet.named(states, ignore, lambda found: len(found) == len(states))
    if not (columns and len(sheet)):
        remedy = "Give a column for each variable, and some rows."
        raise Error("the data have no values to learn from", remedy, sheet.header if sheet.file else None)
    limits.check(
        "cells in a table of cases", len(states) * len(sheet), RESULT_CELLS, "Use fewer rows.", sheet.header
    )
    found = np.empty((len(states), len(sheet)), _narrowest(max(states.values(), key=len)))
    for variable, (name, values) in enumerate(states.items()):
        found[variable] = states_of(sheet, columns[name], values, name) if name in columns else -1
    return found


def states_of(
    sheet: Sheet, column: Column, values: Sequence[str], name: str | Callable[[int], str]
) -> NDArray[np.signedinteger]:
    """[row] The position of its value, or -1. `name`, or `name(row)`, is what a mistake there is called.

    A value may differ in letter case, spaces and the spelling of a number, where that is not ambiguous.
    """
    positions = {value: position for position, value in enumerate(values)}
    found = [positions.get(cell, -1) if isinstance(cell, str) else -1 for cell in column.cells]
    spelled = by_fold(values) if -1 in found else {}
    for at, cell in enumerate(column.cells):
        if found[at] >= 0 or cell is None or ((folded := fold(cell)) in BLANKS and folded not in spelled):
            continue
        meant = str(cell) if str(cell) in positions else spelled.get(folded, _TRUTHS.get(folded, cell))
        try:
            found[at] = state_index("", positions, meant)
        except Error:
            row = column.first_row(at)
            variable = name if isinstance(name, str) else name(row)
            if isinstance(cell, Mapping | list):
                remedy = "Use `query` for soft evidence."
                raise Error(f"a case gives {variable} more than a state", remedy, sheet.where(row)) from None
            error = unknown("state", cell, values)
            raise Error(f"{error.cause} of {variable}", error.remedy, sheet.where(row)) from None
    return np.array(found, _narrowest(values)).take(column.codes)


def _narrowest(values: Sequence[str]) -> np.dtype[np.signedinteger]:
    """On a million rows, fresh memory costs more than counting does."""
    return np.min_scalar_type(-1 - len(values))
