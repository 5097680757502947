"""The rows of a corpus, summed up for each company by day or week."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from cprm.errors import Error, Location, unknown
from cprm.sheets.timestamps import instant
from cprm.tabular import Tabular

PERIODS = ("day", "week")
_SERIAL = re.compile(r"[2-5]\d{4}(?:[.,]\d+)?")
"""A spreadsheet's count of days."""


class Sum(NamedTuple):
    """One company in one period. The figures are means over the documents that were `informed`."""

    about: str
    start: date
    """The day, or the week's Monday."""
    documents: int
    informed: int
    score: float | None
    better: float | None
    worse: float | None
    difficulty: float | None
    failure: float | None


_MEANS = Sum._fields[4:]


@dataclass(frozen=True, repr=False)
class Sums(Tabular):
    period: str
    subject: str
    """The heading of the first column."""
    rows: tuple[Sum, ...]
    undated: int
    """The rows that are left out, as they have no date that can be read."""
    exact = True

    def __repr__(self) -> str:
        return (
            f"<Sums by {self.period}: {len(self.rows):,} rows of {len({e.about for e in self.rows}):,} names>"
        )

    def to_rows(self) -> Iterator[Sequence[object]]:
        yield self.subject, self.period, *Sum._fields[2:]
        yield from ((row.about, row.start.isoformat(), *row[2:]) for row in self.rows)

    def to_dict(self) -> dict[str, Any]:
        header, *rows = self.to_rows()
        listed = [dict(zip(header, row, strict=True)) for row in rows]
        return {"period": self.period, "sums": listed, "undated": self.undated, "exact": self.exact}


class Tally:
    """Whether 01/02/2024 is in January shows only from all the dates, so both readings are summed."""

    def __init__(self, period: str, subject: str, day_first: bool | None) -> None:
        if period not in PERIODS:
            raise unknown("period", period, PERIODS)
        self._period, self._subject = period, subject
        orders = ["dmy", "mdy"] if day_first is None else ["dmy" if day_first else "mdy"]
        self._totals: dict[str, dict[tuple[str, date], list[float]]] = {order: {} for order in orders}
        self._undated = Counter[str]()
        self._doubt: Error | None = None

    def add(self, row: Mapping[str, Any], written: object, where: Location) -> bool:
        """False if the date cannot be read."""
        days = {order: _day(written, order) for order in self._totals}
        if len(found := set(filter(None, days.values()))) > 1 and not self._doubt:
            cause = f"the date {written!r} may be {min(found)} or {max(found)}"
            self._doubt = Error(cause, "Say which with `day_first` (--day-first or --month-first).", where)
        figures = [1, 1, *(row[name] for name in _MEANS)] if row["informed"] else [1]
        for order, day in days.items():
            if day is None:
                self._undated[order] += 1
                continue
            start = day - timedelta(day.weekday() if self._period == "week" else 0)
            totals = self._totals[order].setdefault((row[self._subject], start), [0] * (2 + len(_MEANS)))
            for at, figure in enumerate(figures):
                totals[at] += figure
        return bool(found)

    def sums(self) -> Sums:
        fewest = min(self._undated[order] for order in self._totals)
        order, *rivals = (order for order in self._totals if self._undated[order] == fewest)
        if rivals and self._doubt:
            raise self._doubt
        rows = []
        for (about, start), (documents, informed, *totals) in sorted(self._totals[order].items()):
            means = [round(total / informed, 4) if informed else None for total in totals]
            rows.append(Sum(about, start, int(documents), int(informed), *means))
        return Sums(self._period, self._subject, tuple(rows), fewest)


def _day(written: object, order: str) -> date | None:
    """The day as it is written, in its own time zone. Seconds or milliseconds since 1970 count in UTC."""
    text = str(written).strip()
    with suppress(ValueError, OverflowError):
        if text.isdigit() and len(text) in (9, 10, 13):
            return datetime.fromtimestamp(int(text[:10]), UTC).date()
        if _SERIAL.fullmatch(text):
            return date(1899, 12, 30) + timedelta(int(text[:5]))
        return instant(text, order).date()
    return None
