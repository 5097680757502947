"""From rows and interventions, however the user holds them, to `Evidence`."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from cprm import limits
from cprm.coordinated import dates
from cprm.coordinated.evidence import MISSING, Column, Evidence, Finding, Shape
from cprm.coordinated.ground import Ground
from cprm.coordinated.specification import visible
from cprm.errors import Error, Location, located, unknown, warn
from cprm.inference.graph import Floats, Integers
from cprm.limits.coordinated import FIRINGS
from cprm.networks.variables import Variables
from cprm.sheets import columns as coded
from cprm.sheets import timestamps
from cprm.sheets.cells import BLANKS, by_fold, fold, is_blank, true_position
from cprm.sheets.sheet import Sheet, is_frame

TICK = "tick"
"""A column of this name, unless it is a variable's, gives each row's tick."""
_YES, _NO = ("true", "yes"), ("false", "no")

Interventions = Mapping[int, Mapping[str, Any]] | None
"""Tick -> attribute -> the value that it is given."""
_Where = Callable[[int], Location]


class Encoder:
    """Names and values may differ in letter case and in the spaces around them, where that is not
    ambiguous."""

    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self._attributes = Variables({name: ground.states[name] for name in visible(ground.states)})
        self._transitions = {each.name for each in ground.wiring.declared.transitions}
        self._transitions -= {*ground.states, *ground.gaussians}
        self.names = dict.fromkeys(
            [*visible(ground.states), *ground.gaussians, *ground.wiring.places, *sorted(self._transitions)]
        )
        self._known = lru_cache(maxsize=1 << 16)(self._finding)
        self._folded = by_fold(list(self.names))

    def encode(
        self, observations: Any, do: Interventions = None, ignore: Iterable[str] = (), more: int = 0
    ) -> Evidence:
        """`more` ticks with no observations follow the last."""
        if is_frame(observations):
            observations = _with_times(observations)
        sheet, ignored = Sheet.of(observations), folded(ignore)
        columns: dict[str, Column] = {}
        readings: dict[str, Floats] = {}
        ticks, spacing, locate, rows = None, None, sheet.where, len(sheet)
        headings = [each for each in sheet.columns if not ignored or fold(each) not in ignored]
        numbered = any(map(self._numbers_ticks, headings))
        for heading in headings:
            name = heading if heading in self.names else self._folded.get(fold(heading))
            if self._numbers_ticks(heading):
                ticks = _ticks(sheet.coded(heading), locate)
            elif (
                name is None
                and fold(heading) in dates.HEADINGS
                and (numbered or len(sheet.coded(heading).cells) > 1)
            ):
                if spacing:
                    remedy = "Join them in one, or name one in `ignore` (--ignore)."
                    raise Error("two columns tell the time", remedy, sheet.header)
                if not numbered:
                    ticks, spacing = _dated(sheet.coded(heading), locate)
            elif name is None or name not in self.names:
                error = unknown("column", heading, self.names)
                remedy = f"{error.remedy} Name it in `ignore` (--ignore) if it is no variable."
                filled = (row for row, cell in enumerate(sheet.column(heading)) if cell is not None)
                raise Error(error.cause, remedy, sheet.header or locate(next(filled, 0)))
            elif name in columns or name in readings:
                raise Error(f"two columns are named {name!r}", "Remove one.", sheet.header)
            elif name not in self._ground.gaussians:
                columns[name] = self._column(name, sheet.coded(heading), locate)
            elif is_frame(observations) and (floats := _floats(observations.get(heading))) is not None:
                readings[name] = floats
            else:
                readings[name] = _readings(name, sheet.coded(heading), locate)
        evidence = Evidence(
            rows, columns, locate=lambda tick: locate(tick) if tick < rows else None, readings=readings
        )
        if ticks is None:
            _check_gaps(sheet)
        else:
            evidence = _spread(evidence, ticks)
        evidence = evidence.part(0, evidence.ticks + more) if more else evidence
        forced = self._forced(do or {}, evidence.ticks)
        counts = {
            name: [key for each in columns[name].findings for key in each.weights]
            for name in self._transitions & columns.keys()
        }
        caps = {
            name: max(1, *(count + (count > 0) for count in listed))
            for name, listed in counts.items()
            if listed
        }
        shape = Shape(tuple(sorted(caps.items())), tuple(sorted(forced)))
        return replace(evidence, forced=forced, shape=shape, spacing=spacing)

    def dated(self, row: Any, ignore: Iterable[str]) -> tuple[int | None, dict[str, Any]]:
        """One row's tick, if it gives it, and a copy of its other cells."""
        if row is not None and not _is_row(type(row)):
            raise Error(f"{row!r} is not a row", "Give a dict from variables to what is observed of them.")
        tick, cells = None, {}
        for heading, cell in () if row is None else row.items():
            if self._numbers_ticks(heading) and TICK not in folded(ignore):
                tick = _tick(cell)
            else:
                cells[heading] = dict(cell) if isinstance(cell, Mapping) else cell
        return tick, cells

    def _numbers_ticks(self, heading: str) -> bool:
        return heading not in self.names and TICK not in self._folded and fold(heading) == TICK

    def _column(self, name: str, raw: coded.Column, locate: _Where) -> Column:
        findings: list[Finding] = []
        numbers = np.full(len(raw.cells), MISSING)
        for at, cell in enumerate(raw.cells):
            try:
                finding = (self._known if type(cell) in (str, int) else self._finding)(name, cell)
            except Error as error:
                raise Error(
                    f"in the column {name}, {error.cause}",
                    error.remedy,
                    locate(raw.first_row(at)),
                ) from None
            if finding:
                numbers[at] = len(findings)
                findings.append(finding)
        return Column(numbers.take(raw.codes), findings)

    def _finding(self, name: str, cell: Any) -> Finding | None:
        if name in self._ground.states:
            return self._of_attribute(name, cell)
        if isinstance(cell, Mapping):
            weights = {_count(key): weight for key, weight in cell.items()}
            if not weights or not all(
                isinstance(each, int | float | np.number) and 0 <= each < math.inf
                for each in weights.values()
            ):
                raise Error(f"{cell!r} is no likelihood", "Give each number a weight of zero or more.")
            finding = Finding(weights)
        elif cell is None or (text := fold(cell)) in BLANKS:
            return None
        elif text in _YES:
            finding = Finding({0: 0.0}, 1.0)
        else:
            finding = Finding({0 if text in _NO else _count(cell): 1.0})
        if name in self._transitions:
            limits.check("firings in a tick", max(finding.weights), FIRINGS, "Use shorter ticks.")
        return finding

    def _of_attribute(self, name: str, cell: Any) -> Finding | None:
        number = self._attributes.numbers[name]
        if not isinstance(cell, Mapping | str) or (
            isinstance(cell, str) and cell not in self._attributes.indexes[number]
        ):
            spelled, text = by_fold(self._ground.states[name]), fold(cell)
            if cell is None or (text in BLANKS and text not in spelled):
                return None
            cell = spelled.get(text) or _truths(self._ground.states[name]).get(text, str(cell))
        observed, likelihoods = self._attributes.findings({name: cell})
        return Finding({observed[number]: 1.0} if observed else dict(enumerate(likelihoods[number].tolist())))

    def _forced(self, do: Mapping[int, Mapping[str, Any]], ticks: int) -> dict[str, Integers]:
        forced: dict[str, Integers] = {}
        for tick, settings in do.items() if isinstance(do, Mapping) else [(None, do)]:
            if not isinstance(tick, int | np.integer) or not isinstance(settings, Mapping):
                raise Error("an intervention needs its tick", 'Write it like {3: {"m1.wear": "low"}}.')
            if not 0 <= tick < ticks:
                raise Error(f"there is no tick {tick} to intervene at", f"Choose one from 0 to {ticks - 1}.")
            for name, value in settings.items():
                with located(Location(f"the intervention at tick {tick}")):
                    if name in self.names and name not in self._ground.states:
                        raise Error(f"{name} cannot be set", "Intervene on a discrete attribute.")
                    state = self._attributes.state(self._attributes.number(name), value)
                forced.setdefault(name, np.full(ticks, MISSING))[tick] = state
        return forced


def folded(ignore: Iterable[str] | None) -> set[str]:
    return set(map(fold, [ignore] if isinstance(ignore, str) else () if ignore is None else ignore))


def _truths(values: Sequence[str]) -> dict[str, str]:
    """If one of two values means yes, the value that each way to say yes or no stands for."""
    if (true := true_position(values)) is None or (values[true] == "1" and "0" not in values):
        return {}
    return dict.fromkeys((*_YES, fold(1)), values[true]) | dict.fromkeys((*_NO, fold(0)), values[1 - true])


def _is_row(kind: type) -> bool:
    """A dict, or a row of a DataFrame."""
    return issubclass(kind, Mapping) or (hasattr(kind, "iloc") and not hasattr(kind, "columns"))


def _count(cell: Any) -> int:
    try:
        number = float(cell)
    except (TypeError, ValueError):
        number = math.nan
    if not (0 <= number < 1 << 62 and number.is_integer()):
        raise Error(f"{cell!r} is not a count", "Give a whole number, or true for one or more.")
    return int(number)


def _with_times(frame: Any) -> Any:
    """An index that tells the ticks or the dates becomes a column."""
    named = [each for each in frame.index.names if each is not None and fold(each) in {TICK, *dates.HEADINGS}]
    levels = [each for each in named if fold(each) not in folded(frame.columns)]
    return frame.reset_index(levels) if levels else frame


def _check_gaps(sheet: Sheet) -> None:
    """Where each row of a file is a tick, so is a stray empty one."""
    lines = sheet.lines if len(sheet.columns) == 1 else ()
    for line in (before + 1 for before, after in pairwise(lines[1:]) if after > before + 1):
        cause = "under one column, a blank line may or may not be a tick with nothing observed"
        raise Error(cause, "Write NA for such a tick, or remove the line.", Location(sheet.file, line))
    if sheet.file and len(empty := sheet.empty_rows()):
        told = f"an empty row counts as a tick with nothing observed ({len(empty)} in all)."
        warn(told, sheet.where(int(empty[0])))


def _floats(series: Any) -> Floats | None:
    """A DataFrame's column, if it needs no reading."""
    values = series.to_numpy(copy=True) if getattr(series, "dtype", None) == np.float64 else None
    return None if values is None or np.isinf(values).any() else values


def _readings(name: str, raw: coded.Column, locate: _Where) -> Floats:
    """The point of a float never parts thousands, whatever the texts beside it have."""
    values = np.full(len(raw.cells), np.nan)
    given = [at for at, cell in enumerate(raw.cells) if not is_blank(cell)]
    floats = [at for at in given if isinstance(raw.cells[at], float | np.floating)]
    written = [at for at in given if not isinstance(raw.cells[at], float | np.floating)]
    texts = [str(raw.cells[at]).strip() for at in written]
    values[floats] = [raw.cells[at] for at in floats]
    values[written] = timestamps.numbers(texts, lambda at: locate(raw.first_row(written[at])))
    for at in np.flatnonzero(~np.isfinite(values[given]))[:1].tolist():
        cause = f"in the column {name}, {raw.cells[given[at]]!r} is not a number"
        raise Error(cause, "Write it like 1234.5.", locate(raw.first_row(given[at])))
    return values.take(raw.codes)


def _ticks(raw: coded.Column, locate: _Where) -> Integers:
    """[row] Its tick, or `MISSING`."""
    ticks = np.full(len(raw.cells), MISSING)
    for at, cell in enumerate(raw.cells):
        try:
            ticks[at] = MISSING if (tick := _tick(cell)) is None else tick
        except Error as error:
            error.where = locate(raw.first_row(at))
            raise
    return ticks[raw.codes]


def _dated(raw: coded.Column, locate: _Where) -> tuple[Integers, timedelta | None]:
    """[row] The tick of its date, or `MISSING`; and a tick's length."""
    filled = [at for at, cell in enumerate(raw.cells) if not is_blank(cell)]
    ticks, spacing = np.full(len(raw.cells), MISSING), None
    if filled:
        ticks[filled], spacing = dates.ticks_of(
            [raw.cells[at] for at in filled], lambda at: locate(raw.first_row(filled[at]))
        )
    return ticks[raw.codes], spacing


def _tick(cell: Any) -> int | None:
    try:
        return None if is_blank(cell) else _count(cell)
    except Error:
        raise Error(f"{cell!r} is not a tick", "Count ticks from 0.") from None


def _spread(evidence: Evidence, ticks: Integers) -> Evidence:
    """Put each row at its own tick. A tick with no row has no evidence."""
    length = int(ticks.max(initial=-1)) + 1
    with located(evidence.locate(int(ticks.argmax())) if length else None):
        evidence.check_length(length, "Count them from 0.")
    rows, dated = np.full(length, MISSING), np.flatnonzero(ticks != MISSING)
    rows[ticks[dated]] = dated
    for row in dated[rows[ticks[dated]] != dated][:1]:
        raise Error(f"tick {ticks[row]} has two rows", "Merge them.", evidence.locate(int(rows[ticks[row]])))
    given = [each.codes != MISSING for each in evidence.columns.values()]
    for filled in (*given, *(~np.isnan(values) for values in evidence.readings.values())):
        for row in np.flatnonzero((ticks == MISSING) & filled)[:1]:
            raise Error("this row has no tick", "Give it one.", evidence.locate(int(row)))
    columns = {
        name: each._replace(codes=np.append(each.codes, MISSING)[rows])
        for name, each in evidence.columns.items()
    }
    return Evidence(
        length,
        columns,
        readings={name: np.append(values, np.nan)[rows] for name, values in evidence.readings.items()},
        locate=lambda tick: evidence.locate(int(rows[tick])) if tick < length and rows[tick] >= 0 else None,
    )
