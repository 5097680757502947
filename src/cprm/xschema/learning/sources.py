"""Learning from cases that are replayed in a space of states, whatever model that space is of."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from cprm.errors import Error, unknown
from cprm.prose import counted, some
from cprm.sheets.sheet import Sheet
from cprm.xschema.formulas import Floats
from cprm.xschema.learning.activities import Attempt
from cprm.xschema.learning.estimates import Fit
from cprm.xschema.learning.fitting import Counts, Entries, FitOptions, Search, settings_of
from cprm.xschema.learning.intervals import estimate
from cprm.xschema.learning.logs import Log, LogOptions, is_log
from cprm.xschema.learning.passage import Passage
from cprm.xschema.learning.replay import Replay
from cprm.xschema.learning.space import Space
from cprm.xschema.learning.unknowns import Unknown


class Options(FitOptions, LogOptions, total=False):
    pass


def split(
    options: Mapping[str, Any], tables: Sequence[Sheet], variables: Collection[str] = ()
) -> tuple[FitOptions, LogOptions, bool]:
    """The options of the search and those of the data, and whether the data are an event log."""
    own: Any = {name: value for name, value in options.items() if name in FitOptions.__annotations__}
    rest: Any = {name: value for name, value in options.items() if name not in own}
    for name in rest.keys() - LogOptions.__annotations__:
        raise unknown("option", name, Options.__annotations__)
    logged = bool(rest.keys() - {"ignore"}) or any(is_log(each, variables) for each in tables)
    if logged and len(tables) > 1:
        raise Error("there are several tables, and one is an event log", "Join the logs in one table.")
    return own, rest, logged


def approximation(space: Space) -> str | None:
    if not space.approximated:
        return None
    return f"the delays of {some(space.approximated)} count as exponential ones of the same mean"


def improbable(case: str) -> Error:
    return Error(
        f"the case {case} is too improbable to weigh at the model's rates", "Check the unit of time."
    )


class _Cases:
    def __init__(self, replay: Replay, unknowns: Sequence[Unknown], names: Sequence[str]) -> None:
        self.passage, self._names = Passage(replay, unknowns), names

    def counts(self, values: Mapping[str, float], entries: Floats) -> Counts:
        if not math.isfinite((counts := self.passage.counts(values, entries)).log_likelihood):
            step = np.isfinite(self.passage.run(values, entries).logs).argmin()
            raise improbable(self._names[int(self.passage.starts.searchsorted(step, "right")) - 1])
        return counts

    def design(self, values: Mapping[str, float]) -> csr_array:
        return self.passage.design(values)


def from_cases(
    followed: Attempt[Replay], log: Log, unknowns: Sequence[Unknown], entries: Entries, options: FitOptions
) -> tuple[dict[str, float], Floats, Fit]:
    settings, level = settings_of(options)
    cases = _Cases(followed.outcome, unknowns, [each.name for each in followed.cases])
    search = Search(cases, unknowns, entries, settings)
    events = sum(len(instant.activities) for each in followed.cases for instant in each.instants)
    # An imported net's rates are often all 1, whatever the unit of time. Start at the pace of the log.
    expected, slopes = cases.passage.pace(*search.values(search.centre))
    if settings.iterations and events and expected and slopes.nnz and not 0.1 < events / expected < 10:
        from scipy.sparse.linalg import lsqr

        search.centre[: search.size] += lsqr(slopes, np.full(slopes.shape[0], math.log(events / expected)))[0]
    values, table, fit = estimate(search, level, followed.notes)
    if log.activities:
        data = f"{counted(events, 'event')} of {counted(len(followed.cases), 'case')}"
    else:
        data = ticks_of([round(each.until) + 1 for each in followed.cases])
    simplified = "; ".join(filter(None, [approximation(followed.outcome.space), fit.approximation]))
    return values, table, replace(fit, data=data, approximation=simplified or None)


def ticks_of(lengths: Sequence[int]) -> str:
    return f"{sum(lengths):,} ticks" + f" of {len(lengths):,} sequences" * (len(lengths) > 1)
