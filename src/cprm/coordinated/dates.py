"""Rows that have a date in place of a tick."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from cprm.errors import Error, Location, warn
from cprm.inference.graph import Integers
from cprm.sheets import timestamps

HEADINGS = frozenset({"date", "datetime", "time", "timestamp"})
_REMEDY = "Number the rows in a column `tick`, or name this one in `ignore` (--ignore) if each row is a tick."


def ticks_of(cells: Sequence[Any], where: Callable[[int], Location]) -> tuple[Integers, timedelta]:
    """Each of these different dates' tick, and a tick's length: the shortest time between two of them."""
    try:
        seconds, calendar = timestamps.read(cells, where, "seconds", None)
    except Error as error:
        raise Error(error.cause, f"Write dates like 2024-03-31. {_REMEDY}", error.where) from None
    if calendar.seconds is None:
        raise Error("these times are no dates, and may or may not be ticks", _REMEDY, where(0))
    times = np.rint(seconds * 1000).astype(np.int64)
    gaps = np.diff(np.unique(times))
    step = int(gaps.min()) if len(gaps) else 1
    length = timedelta(milliseconds=step)
    told = str(length).removesuffix(", 0:00:00")
    for at in np.flatnonzero(times % step)[:1].tolist():
        cause = f"{cells[at]} is no whole number of ticks from the first date, if a tick is {told}"
        raise Error(cause, _REMEDY, where(at))
    if skipped := int(times.max()) // step - len(gaps):
        warn(
            f"a tick is taken to be {told}, so ticks with no row pass unobserved ({skipped} in all).",
            where(0),
        )
    return times // step, length
