"""A share of a simulation's runs, which any thread or worker can take further for a moment."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from cprm import limits
from cprm.errors import Error
from cprm.limits.nets import CLOCKS
from cprm.xschema.formulas import Floats, Ints
from cprm.xschema.loops import endless
from cprm.xschema.program import EXPONENTIAL, Lowered, Program
from cprm.xschema.simulation import events, waits
from cprm.xschema.simulation.clocks import doubled, new_clocks
from cprm.xschema.simulation.plan import Plan

_TRACE = 1 << 16


class Setting(NamedTuple):
    """`waiting` gives the places behind each name whose waits are measured, from the time `since`."""

    lowered: Lowered
    program: Program
    plan: Plan
    waiting: Mapping[str, list[int]]
    since: float


class Section:
    """`log` holds the firings of its runs in parts, and `histograms` their waits."""

    def __init__(self, setting: Setting, runs: range) -> None:
        self._setting, self._runs = setting, runs
        shared = setting.program
        self._program = shared.private()
        self._tracing = setting.plan.logged or bool(setting.waiting)
        self._runner = new_runner(setting.plan, len(runs), self._tracing)
        self._progress["run"] = runs.start
        self._clocks = new_clocks(
            len(shared.rules), 2 << int((shared.rules["law"] > EXPONENTIAL).sum()).bit_length()
        )
        self._queues: dict[tuple[str, int], waits.Queue] = {}
        self.log: list[tuple[int, Floats, Ints]] = []
        self.histograms = dict.fromkeys(setting.waiting, waits.EMPTY)

    @property
    def _progress(self) -> Any:
        return self._runner.progress[0]

    @property
    def done(self) -> bool:
        return bool(self._progress["run"] == self._runs.stop)

    def advance(self, work: int) -> list[Floats]:
        """The results of the runs that finish meanwhile."""
        rows: list[Floats] = []
        setting, progress, runner = self._setting, self._progress, self._runner
        while not self.done and work > 0:
            run = int(progress["run"])
            progress["last"] = run + 1 if self._tracing else self._runs.stop
            if self._tracing and not progress["begun"]:
                watched = [(name, place) for name, places in setting.waiting.items() for place in places]
                self._queues = {key: waits.Queue(setting.plan.initial[key[1]]) for key in watched}
            outcome = events.advance(self._program, setting.plan, runner, self._clocks, work)
            setting.lowered.check(self._program)
            if outcome != events.PAUSED:
                self._resolve(outcome)
            if progress["finished"]:
                rows.append(runner.results[: progress["finished"]].copy())
            if progress["traced"]:
                self._follow(run, runner.trace[: progress["traced"]])
            # Short traced runs come back one at a time, and several make up one stretch.
            short = self._tracing and not progress["begun"]
            work -= 64 * int(progress["firings"]) + 20_000 if short else work
            progress["finished"] = progress["traced"] = 0
        return rows

    def _resolve(self, outcome: int) -> None:
        net, plan = self._setting.lowered.net, self._setting.plan
        if outcome == events.TIMELESS:
            raise endless(net, self._runner.recent)
        if outcome == events.NO_ROOM:
            at = self._progress["agenda"] - 1
            name = net.places[plan.places[at]].name
            raise Error(
                f"{name} cannot hold the tokens that arrive at {plan.times[at]:g}", "Raise its capacity."
            )
        busiest = net.transitions[self._clocks.owners["running"].argmax()].name
        limits.check(
            "delays running at once", 2 * len(self._clocks.all), CLOCKS, f"Give {busiest} fewer servers."
        )
        self._clocks = doubled(self._clocks)

    def _follow(self, run: int, trace: Floats) -> None:
        times, what, taken, given = trace.T
        if self._setting.plan.logged:
            self.log.append((run, times[what >= 0], what[what >= 0].astype(np.int64)))
        if not self._setting.waiting:
            return
        order = np.argsort(-what, kind="stable")
        touched, firsts = np.unique(-what[order], return_index=True)
        rows = dict(zip((touched - 1).tolist(), np.split(order, firsts[1:]), strict=True))
        for name, places in self._setting.waiting.items():
            found = [
                self._queues[name, place].follow(times[own], taken[own], given[own], self._setting.since)
                for place in places
                if (own := rows.get(place)) is not None
            ]
            self.histograms[name] = waits.merged([self.histograms[name], *found])


def new_runner(plan: Plan, runs: int, tracing: bool) -> events.Runner:
    places, observed, totals = len(plan.initial), len(plan.observed), plan.totals
    width = totals + places + observed + 3
    return events.Runner(
        np.zeros(1, events.PROGRESS),
        np.zeros(1, np.uint64),
        np.empty(places, np.int64),
        np.empty(places, np.int64),
        np.empty(places),
        np.zeros(len(plan.racers)),
        np.empty(plan.trees["roots"].max()),
        np.empty(totals),
        np.empty((min(runs, (1 << 17) // width + 1), width)),
        np.empty((places + 2 + _TRACE * tracing, 4)),
        np.zeros(events.RECENT, np.int64),
    )
