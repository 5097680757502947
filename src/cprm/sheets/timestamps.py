"""A column of timestamps as numbers. Dates may be spelled in any usual way that has only one reading."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm.errors import Error, Location, unknown

Floats = NDArray[np.float64]

SECONDS = {
    "milliseconds": 1e-3,
    "seconds": 1.0,
    "minutes": 60.0,
    "hours": 3600.0,
    "days": 86400.0,
    "weeks": 604800.0,
    "years": 31557600.0,
}
_SHORT = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_LATEST = 1e30
_EPOCH = datetime(1970, 1, 1)
_NUMBER = re.compile(r"[-+\u2212]?(?:\d[\d.,' \u00a0\u202f]*|[.,]\d+)(?:[eE][-+]?\d+)?")
_COMPACT = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?")
_MARKS = {
    point: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group}' \u00a0\u202f]\d{{3}})+|\d*)(?:[{point}]\d*)?(?:[eE].+)?"
    )
    for point, group in (".,", ",.")
}
"""The numbers that each decimal mark allows."""
_CLOCK = re.compile(
    r"(?:T|\s+at\s+|[\s,]{1,3})(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?"
    r"\s*(z|utc|gmt)?\s*(?:([-+])(\d\d?):?(\d\d)?)?\Z",
    re.IGNORECASE,
)
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_FILLER = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b")


class Calendar(NamedTuple):
    """How a column's cells become numbers. With dates, the model's unit of time is so many `seconds`."""

    seconds: float | None = None
    order: str = "dmy"
    zoned: bool = False
    origin: float = 0.0
    """The instant that counts as 0, in seconds from 1970."""

    def number(self, what: str, cell: Any) -> float:
        """An option's time, which is written like the column's."""
        with suppress(ValueError, TypeError, OverflowError):
            if self.seconds is None and abs(value := float(cell)) < _LATEST:
                return value
            if self.seconds and not isinstance(cell, int | float):
                return (_seconds(instant(cell, self.order)) - self.origin) / self.seconds
        kind = "a date" if self.seconds else "a number"
        raise Error(f"{what} cannot be {cell!r}", f"Give {kind}, as the log does.")

    def shown(self, time: float) -> float | str:
        if self.seconds is None:
            return time
        instant = _EPOCH + timedelta(milliseconds=round((self.origin + time * self.seconds) * 1000))
        return instant.isoformat(" ") + "Z" * self.zoned


def read(
    cells: Sequence[Any], where: Callable[[int], Location], unit: str | None, day_first: bool | None
) -> tuple[Floats, Calendar]:
    """Numbers are in the model's unit already. Dates need `unit`, and count from the earliest."""
    seconds = None if unit is None else _unit(unit)
    if set(map(type, cells)) <= {int, float} and not _COMPACT.fullmatch(str(cells[0])):
        return _finite(np.array(cells, np.float64), cells, where), Calendar()
    if all(isinstance(each, timedelta) for each in cells):
        spans = np.array([each.total_seconds() for each in cells])
        return spans / _stated(seconds, cells[0], where), Calendar()
    texts = [cell if isinstance(cell, date) else str(cell).strip() for cell in cells]
    numeric = isinstance(first := texts[0], str) and _NUMBER.fullmatch(first) and not _is_date(first)
    if numeric and not all(_COMPACT.fullmatch(str(each)) for each in texts):
        return _finite(numbers(list(map(str, texts)), where), cells, where), Calendar()
    orders = ["dmy", "mdy"] if day_first is None else ["dmy" if day_first else "mdy"]
    order, instants = _instants(texts, orders, where)
    seconds = _stated(seconds, texts[0], where)
    zoned = [each.tzinfo is not None for each in instants]
    if len(set(zoned)) > 1:
        row = zoned.index(not zoned[0])
        cause = f"{str(texts[row])!r} has {'a' if zoned[row] else 'no'} time zone, unlike {str(texts[0])!r}"
        raise Error(cause, "Give every timestamp its zone, or none.", where(row))
    times = np.array(list(map(_seconds, instants)))
    return (times - times.min()) / seconds, Calendar(seconds, order, zoned[0], float(times.min()))


def _stated(seconds: float | None, example: object, where: Callable[[int], Location]) -> float:
    if seconds is None:
        cause = f"the log has times such as {str(example)!r}, but the model's unit of time is not stated"
        raise Error(cause, "Give `unit`, such as hours or days: what a rate of 1 is once in.", where(0))
    return seconds


def _unit(unit: str) -> float:
    word = str(unit).strip().lower()
    if (name := _SHORT.get(word, word.removesuffix("s") + "s")) not in SECONDS:
        raise unknown("unit of time", unit, SECONDS)
    return SECONDS[name]


def _finite(times: Floats, cells: Sequence[Any], where: Callable[[int], Location]) -> Floats:
    for row in np.flatnonzero(~(np.abs(times) < _LATEST))[:1].tolist():
        fault = "too large" if np.isfinite(times[row]) else "not a number, as others are"
        cause = f"the timestamp {str(cells[row])[:80]!r} is {fault}"
        raise Error(cause, "Write it like 1234.5.", where(row))
    return times


def numbers(texts: list[str], where: Callable[[int], Location]) -> Floats:
    """NaN for what is no number. The whole column tells whether its commas are decimal marks."""
    with suppress(ValueError):
        return np.array(list(map(float, texts)))
    texts = [each.replace("\N{MINUS SIGN}", "-") for each in texts]
    fits = {point: [bool(each.fullmatch(text)) for text in texts] for point, each in _MARKS.items()}
    commas = [row for row, text in enumerate(texts) if "," in text]
    if commas and all(fits["."]) and all(fits[","]):
        cause = f"the comma of {texts[commas[0]]!r} may part thousands or mark decimals"
        raise Error(cause, "Write it like 1234.5.", where(commas[0]))
    point = max(fits, key=lambda each: sum(fits[each]))
    found = np.full(len(texts), np.nan)
    for row in np.flatnonzero(fits[point]).tolist():
        with suppress(ValueError):
            found[row] = float(re.sub(rf"[^-+\deE{point}]", "", texts[row]).replace(",", "."))
    return found


def _instants(
    cells: Sequence[str | date], orders: list[str], where: Callable[[int], Location]
) -> tuple[str, list[datetime]]:
    """One order of day and month has to fit every cell."""
    readings: dict[str, list[datetime]] = {}
    for order in orders:
        readings[order] = found = []
        with suppress(ValueError, OverflowError):
            for cell in cells:
                found.append(instant(cell, order))
    order, best = max(readings.items(), key=lambda each: len(each[1]))
    if len(best) < len(cells):
        remedy = "Write every timestamp like 2024-03-31 14:05:00, or as a number."
        raise Error(f"cannot read the timestamp {str(cells[len(best)])!r}", remedy, where(len(best)))
    for other in readings.values():
        if len(other) == len(best) and other != best:
            row = next(row for row, each in enumerate(best) if each != other[row])
            cause = f"the date {cells[row]!r} may be {best[row].date()} or {other[row].date()}"
            raise Error(cause, "Say which with `day_first` (--day-first or --month-first).", where(row))
    return order, best


def _is_date(text: str) -> bool:
    return re.fullmatch(r"\d{1,4}\.\s?\d\d?\.\s?\d{1,4}\.?", text) is not None


def _seconds(instant: datetime) -> float:
    return (instant - (_EPOCH if instant.tzinfo is None else _EPOCH.replace(tzinfo=UTC))).total_seconds()


def instant(cell: str | date, order: str) -> datetime:
    if isinstance(cell, date):
        return cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
    with suppress(ValueError):
        return datetime.fromisoformat(f"{cell[:8]}T{cell[8:]}" if cell.isdigit() and len(cell) > 8 else cell)
    if not (clock := _CLOCK.search(cell := " ".join(cell.split()))):
        return _day(cell, order)
    hour, minute, second, half, named, sign, hours, minutes = clock.groups("")
    seconds = float(second.replace(",", ".") or 0)
    if int(hour) > (12 if half else 24) or int(minute) > 59 or seconds >= 61:
        raise ValueError(cell)
    day = _day(cell[: clock.start()], order)
    if named or sign:
        ahead = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        day = day.replace(tzinfo=timezone(-ahead if sign == "-" else ahead))
    hours_in = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    return day + timedelta(hours=hours_in, minutes=int(minute), seconds=seconds)


@lru_cache(maxsize=1 << 14)
def _day(text: str, order: str) -> datetime:
    parts = re.findall(r"\d+|[^\W\d_]+", _FILLER.sub(" ", text.lower()))
    if len(parts) != 3:
        raise ValueError(text)
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "ymd"
    elif not parts[0].isdigit():
        order = "mdy"
    elif not parts[1].isdigit() or "." in text:  # No country parts a month and then a day with dots.
        order = "dmy"
    year, month, day = (parts[order.index(each)] for each in "ymd")
    if len(year) not in (2, 4):
        raise ValueError(text)
    named = [at for at, name in enumerate(_MONTHS, 1) if len(month) >= 3 and name.startswith(month)]
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    return datetime(century + int(year), named[0] if named else int(month), int(day))
