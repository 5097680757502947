"""An event log as cases: for each, the instants at which something happened or was seen, in order."""

import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple, TypedDict

import numpy as np

from cprm import limits
from cprm.errors import Error, Location, unknown
from cprm.limits.logs import STEPS
from cprm.prose import some
from cprm.sheets import timestamps
from cprm.sheets.cells import is_blank, natural, squeezed, text
from cprm.sheets.sheet import Sheet
from cprm.sheets.timestamps import Calendar
from cprm.xschema.learning.sheets import changed, find

_HEADINGS = {
    "case": "caseconceptname case caseid casekey casename casenumber trace traceid processinstanceid run",
    "activity": "conceptname activity activityname activityen event eventname eventtype task taskname "
    "transition",
    "timestamp": "timetimestamp timestamp completetimestamp endtimestamp eventtime eventtimestamp "
    "completetime endtime enddate datetime time date",
}
"""Squeezed, as ProM, PM4Py, Disco, Celonis and bupaR write them. Of several, the first counts."""
_LIFECYCLE = ("lifecycletransition", "lifecycle", "lifecycleid")


class LogOptions(TypedDict, total=False):
    """How to read a log. The manual describes each."""

    columns: Mapping[str, str]
    unit: str | None
    day_first: bool | None
    start: Any
    until: Any
    cases: int | None
    silent: Iterable[str] | None
    activities: Mapping[str, Iterable[str] | str]
    ignore: Iterable[str]
    skip_misfits: bool


class Variable(NamedTuple):
    """The sum of some columns of a state: an attribute with its `values`, or else a place."""

    columns: tuple[int, ...]
    values: tuple[str, ...] = ()


Seen = tuple[tuple[tuple[int, ...], int], ...]
"""Some variables' columns, each with its sum."""


class Instant(NamedTuple):
    time: float
    activities: tuple[str, ...]
    """Sorted, since rows with one timestamp may stand in any order."""
    seen: Seen
    row: int


class Case(NamedTuple):
    """It was watched from `start` to `until`. With no `start`, it was first heard of at its first instant."""

    name: str
    start: float | None
    until: float
    instants: Sequence[Instant]


@dataclass
class Log:
    cases: list[Case]
    where: Callable[[int], Location]
    calendar: Calendar = field(default_factory=Calendar)
    resolution: float = 1.0
    """The shortest time between two timestamps."""
    activities: dict[str, int] = field(default_factory=dict)
    """The first row of each."""
    notes: list[str] = field(default_factory=list)


def is_log(table: Any, variables: Collection[str] = ()) -> bool:
    """Whether a table has the columns of an event log, which are an activity and a case or a timestamp.

    Columns that are named like `variables` do not count.
    """
    try:
        headings = table.columns if hasattr(table, "columns") else Sheet.of(table).columns
    except Error:
        return False
    headings = [each for each in headings if each not in variables]
    found = {role for role, names in _HEADINGS.items() if set(map(squeezed, headings)) & set(names.split())}
    return "activity" in found and len(found) > 1


def listed(names: Iterable[str] | str | None) -> list[str]:
    if not isinstance(names, Iterable | None):
        raise Error(f"{names!r} is no list of names", "Give a name, or a list of them.")
    return [names] if isinstance(names, str) else list(map(str, () if names is None else names))


def read(sheet: Sheet, variables: Mapping[str, Variable], options: LogOptions) -> Log:
    """A further column that is named like a variable tells its value just after the row's event."""
    for name in options.keys() - LogOptions.__annotations__:
        raise unknown("option", name, LogOptions.__annotations__)
    for name in (
        each for each in ("columns", "activities") if not isinstance(options.get(each, {}), Mapping)
    ):
        raise Error(f"`{name}` cannot be {options.get(name)!r}", "Give a dict.")
    if not len(sheet):
        raise _no_events(sheet)
    limits.check("rows in a log", len(sheet), STEPS, "Split it by case.", sheet.header)
    roles, ignored = (
        _roles(sheet, options.get("columns") or {}),
        set(map(squeezed, listed(options.get("ignore")))),
    )
    notes: list[str] = []
    sheet = _events(sheet, roles, ignored, notes)
    stamps = sheet.column(roles["timestamp"])
    times, calendar = timestamps.read(stamps, sheet.where, options.get("unit"), options.get("day_first"))
    if options.get("unit") and calendar.seconds is None and not isinstance(stamps[0], timedelta):
        notes.append(f"The timestamps are numbers, and are taken to count {options.get('unit')} already.")
    others = [name for name in sheet.columns if name not in roles.values() and squeezed(name) not in ignored]
    seen, unused = sightings(sheet, others, variables)
    if unused := [name for name in unused if squeezed(name) not in _LIFECYCLE]:
        notes.append(f"Columns that name no variable are not read: {some(unused, 6)}.")
    activities = changed(
        sheet, roles["activity"], lambda cell: "" if _is_empty(cell) else text(cell)
    ).tolist()
    names = changed(sheet, roles["case"], text).tolist()
    by_case: dict[str, list[Instant]] = {name: [] for name in sorted(set(names), key=natural)}
    order = np.argsort(times, kind="stable")
    for row, time in zip(order.tolist(), times[order].tolist(), strict=True):
        own, done = by_case[names[row]], (activities[row],) if activities[row] else ()
        if own and (last := own[-1]).time == time:
            both = tuple(sorted({*last.seen, *seen[row]}))
            own[-1] = Instant(time, tuple(sorted(last.activities + done)), both, last.row)
        else:
            own.append(Instant(time, done, seen[row], row))
    if not any(activities) and options.get("silent") is None:
        cause = f"the column {roles['activity']} is empty"
        raise Error(cause, "Fill it in, or name every transition in `silent`.", sheet.header)
    gaps = np.diff(np.unique(times))
    first = dict(zip(activities[::-1], range(len(activities) - 1, -1, -1), strict=True))
    first.pop("", None)
    log = Log([], sheet.where, calendar, float(gaps.min()) if len(gaps) else 1.0, first, notes)
    _watch(log, by_case, options)
    return log


def sightings(
    sheet: Sheet, headings: Iterable[str], variables: Mapping[str, Variable]
) -> tuple[list[Seen], list[str]]:
    """What each row tells of the variables, and the headings that name none."""
    aliases: dict[str, list[str]] = {}
    for name in variables:
        for alias in {squeezed(name), squeezed(name.rpartition(".")[2])}:
            aliases.setdefault(alias, []).append(name)
    seen: list[Seen] = [()] * len(sheet)
    unused = []
    for heading in headings:
        named = (
            [heading] if heading in variables else aliases.get(squeezed(heading.removeprefix("case:")), [])
        )
        if len(named) > 1:
            raise Error(f"the column {heading} may be {some(named)}", "Give it the full name.", sheet.header)
        if not named:
            unused.append(heading)
            continue
        variable, column = variables[named[0]], sheet.coded(heading)
        known: dict[int, Seen] = {}
        for row, code in enumerate(column.codes.tolist()):
            if code not in known:
                number = _value(variable, heading, column.cells[code], sheet.where(row))
                known[code] = () if number is None else ((variable.columns, number),)
            seen[row] += known[code]
    return seen, unused


def _value(variable: Variable, heading: str, cell: Any, where: Location) -> int | None:
    word = text(cell)
    for spelled in (variable.values, [each.casefold() for each in variable.values]):
        if cell is not None and spelled.count(word) == 1:
            return spelled.index(word)
        word = word.casefold()
    if is_blank(cell):
        return None
    if re.fullmatch(r"\d{1,15}[.,]0+", word):
        return _value(variable, heading, re.split("[.,]", word)[0], where)
    if variable.values:
        raise unknown(f"value of {heading},", cell, variable.values, where)
    if not re.fullmatch(r"\d{1,15}", word):
        raise Error(f"in the column {heading}, {cell!r} is not a count", "Give a whole number.", where)
    return int(word)


def _roles(sheet: Sheet, given: Mapping[str, str]) -> dict[str, str]:
    for role in given.keys() - _HEADINGS:
        raise unknown("kind of column", role, _HEADINGS)
    roles = {}
    for role, usual in _HEADINGS.items():
        heading = find(sheet, [squeezed(given[role])] if role in given else usual.split())
        if heading is None and role in given:
            raise unknown("column", given[role], sheet.columns, sheet.header)
        if heading is None:
            known = " ".join((*_HEADINGS.values(), *_LIFECYCLE, *map(squeezed, given.values()))).split()
            spare = [each for each in sheet.columns if squeezed(each) not in known]
            likely = shlex.quote(f"{role}={spare[0] if len(spare) == 1 else 'NAME'}")
            remedy = f"Call one `{role}`, or name it in `columns` (--column {likely})."
            if not find(sheet, _HEADINGS["activity"].split()) and not given:
                remedy += " If each row is a tick, leave out the options for logs, such as `unit`."
            raise Error(
                f"the log has no column for the {role}, among {some(sheet.columns, 6)}", remedy, sheet.header
            )
        roles[role] = heading
    if squeezed(roles["timestamp"]) == "time" and (day := find(sheet, ["date"])) and "timestamp" not in given:
        cause = f"the timestamp may be in the column {day} or in {roles['timestamp']}"
        raise Error(cause, "Join them in one, or name it in `columns`.", sheet.header)
    return roles


def _events(sheet: Sheet, roles: Mapping[str, str], ignored: set[str], notes: list[str]) -> Sheet:
    """Without empty rows, ignored activities, and rows for stages of an activity other than its end."""
    lacking = {role: changed(sheet, name, _is_empty, np.bool_) for role, name in roles.items()}
    kept = ~(lacking["case"] & lacking["activity"] & lacking["timestamp"])
    if ignored:
        kept &= changed(sheet, roles["activity"], lambda each: squeezed(each) not in ignored, np.bool_)
    if heading := find(sheet, [each for each in _LIFECYCLE if each not in ignored]):
        ends = changed(sheet, heading, lambda each: is_blank(each) or squeezed(each) == "complete", np.bool_)
        if dropped := np.count_nonzero(kept & ~ends):
            notes.append(f"Rows whose {heading} is not `complete` are left out: {dropped:,}.")
            kept &= ends
    for role in ("case", "timestamp"):
        for row in np.flatnonzero(kept & lacking[role])[:1].tolist():
            raise Error(f"this row has no {role}", "Give it one, or remove the row.", sheet.where(row))
    if not kept.any():
        raise _no_events(sheet)
    return sheet if kept.all() else sheet.picked(np.flatnonzero(kept))


def _no_events(sheet: Sheet) -> Error:
    return Error("the log has no events", "Give a row for each: case, activity, timestamp.", sheet.header)


def _watch(log: Log, by_case: Mapping[str, list[Instant]], options: LogOptions) -> None:
    """Give each case the time for which it was watched."""
    start, until, calendar = options.get("start"), options.get("until"), log.calendar
    if start is None:
        start = "first" if calendar.seconds else _own_clocks(log, by_case)
    if until is None:
        until = calendar.shown(end := max(own[-1].time for own in by_case.values()))
        log.notes.append(f"Cases count as watched until the log's last timestamp, {until}.")
    else:
        end = None
    if isinstance(until, str) and until == "last":
        log.notes.append(
            "Each watch ends at its last event. If any went on unlogged, rates come out too high."
        )

    def each_case(what: str, given: Any, word: str) -> dict[str, float | None]:
        if not isinstance(given, Mapping):
            return dict.fromkeys(by_case, None if str(given) == word else calendar.number(what, given))
        times = {text(name): calendar.number(what, time) for name, time in given.items()}
        for name in by_case.keys() - times:
            raise Error(f"{what} gives no time for the case {name}", "Give one for each case.")
        return dict(times)

    starts = each_case("`start`", start, "first")
    ends = each_case("`until`", until, "last") if end is None else dict.fromkeys(by_case, end)
    for name, own in by_case.items():
        begin, last = starts[name], own[-1].time if (stop := ends[name]) is None else stop
        if begin is not None and own[0].time < begin:
            cause = f"the case {name} has an event before its start, {calendar.shown(begin)}"
            raise Error(cause, "Give an earlier `start`, or `first`.", log.where(own[0].row))
        if own[-1].time > last + 1e-9 * log.resolution:
            cause = f"the case {name} has an event after `until`, {calendar.shown(last)}"
            raise Error(cause, "Give a later time, or remove the row.", log.where(own[-1].row))
        log.cases.append(Case(name, begin, max(last, own[-1].time), own))
    if (total := options.get("cases")) is not None:
        spans = {(each.start, each.until) for each in log.cases}
        if not isinstance(total, int) or not len(by_case) <= total <= STEPS:
            raise Error(f"`cases` cannot be {total!r}", f"The log alone has {len(by_case):,}.")
        if len(spans) > 1 or log.cases[0].start is None:
            raise Error(
                "cases with no events need the times of the others", "Give one `start` and one `until`."
            )
        log.cases += [log.cases[0]._replace(name="", instants=())] * (total - len(by_case))


def _own_clocks(log: Log, by_case: Mapping[str, list[Instant]]) -> float:
    """Numbers count from each case's own start, unless they look like the readings of one clock."""
    firsts = np.array([own[0].time for own in by_case.values()])
    spans = np.array([own[-1].time for own in by_case.values()]) - firsts
    remedy = "Give `start`: 0 if each case's times count from its own start, or `first` if all share a clock."
    if spans.any() and firsts.min() > max(1000, 100 * spans.max()):
        row = next(iter(by_case.values()))[0].row
        cause = f"no case has an event before {firsts.min():g}, long after 0"
        raise Error(cause, f"{remedy} Numbers have to be in the model's unit of time.", log.where(row))
    if spans.any() and np.median(firsts) > 3 * np.median(spans[spans > 0]):
        log.notes.append(f"Cases count as started at 0, long before most first events. {remedy}")
    return 0.0


def _is_empty(cell: Any) -> bool:
    """`NA` may be a case's name."""
    if isinstance(cell, list | dict | set | np.ndarray):
        raise Error("a cell of the log holds several values", "Give each event a row of its own.")
    return cell is None or cell != cell or not str(cell).strip()
