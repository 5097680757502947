"""A simulation from its design to its result."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from cprm import errors, limits
from cprm.errors import Error, unknown
from cprm.limits.nets import LOG_EVENTS, RUNS
from cprm.logic.expressions import Expression
from cprm.parallel import Executor
from cprm.xschema.checking import moment, whole
from cprm.xschema.formulas import Floats
from cprm.xschema.model import Model, Named
from cprm.xschema.program import Lowered
from cprm.xschema.simulation import events
from cprm.xschema.simulation.plan import END, WARMED, planned
from cprm.xschema.simulation.results import Estimate, EventLog, Simulation, Waits, margin
from cprm.xschema.simulation.section import Section, Setting

_SECTIONS = 64
"""Runs are shared out the same way on any number of cores, so that the result is the same."""
_GLANCE, _STRETCH = 1 << 16, 1 << 23
_TRIP = 8
"""The stretches that a section makes each time it is sent to a cluster."""


class Experiment(NamedTuple):
    """If `warm_up` is `until`, the means are those at that moment."""

    until: float
    runs: int
    seed: int
    warm_up: float = 0.0
    arrivals: tuple[tuple[float, str, int], ...] = ()
    level: float = 0.95
    workers: int | None = None
    scheduler: str | None = None
    method: str = "simulation"


class Trial:
    """The runs of an experiment. Each ends early if `stop` holds, or after so many `firings`."""

    def __init__(
        self,
        model: Model,
        design: Experiment,
        observed: Sequence[Expression] = (),
        waiting: Sequence[str] = (),
        log: bool = False,
        stop: Expression | None = None,
        firings: int = -1,
    ) -> None:
        seed = errors.whole("the seed", design.seed, 0)
        self._executor: Executor = Executor(design.workers, scheduler=design.scheduler)
        lowered = Lowered(model.net, [*observed, 0.0 if stop is None else stop])
        watched = np.zeros(len(lowered.places), np.bool_)
        for name in waiting:
            if name not in model.places:
                raise unknown("place", name, model.places)
            watched[model.places[name]] = True
        program, plan = planned(lowered)
        times, targets, amounts = _agenda(design, lowered.places)
        self.plan = plan = plan._replace(
            times=times,
            places=targets,
            amounts=amounts,
            observed=np.array(lowered.conditions[:-1], np.int64),
            watched=watched,
            logged=bool(log),
            stop=-1 if stop is None else lowered.conditions[-1],
            firings=firings,
            seed=np.random.SeedSequence(seed).generate_state(1, np.uint64)[0],
        )
        places = {name: model.places[name] for name in waiting}
        setting = Setting(lowered, program, plan, places, design.warm_up)
        count = min(design.runs, _SECTIONS)
        ends = [design.runs * number // count for number in range(count + 1)]
        self.sections: list[Section] = [
            Section(setting, range(first, last)) for first, last in pairwise(ends)
        ]

    def rows(self) -> Iterator[Floats]:
        """Make the runs, and give their results in batches. Small jobs are done before any thread starts."""
        stretches = [_STRETCH] * (1 if self._executor.scheduler is None else _TRIP)
        executor, works = Executor(1), [_GLANCE]
        if self._executor.scheduler is not None:
            executor, works = self._executor, works + stretches
        while pending := [at for at, section in enumerate(self.sections) if not section.done]:
            jobs, logs = [self.sections[at] for at in pending], [self.sections[at].log for at in pending]
            for section in jobs:
                section.log = []  # What is logged already need not travel.
            made = list(executor.map(partial(_advanced, works), jobs))
            for at, log, (section, _) in zip(pending, logs, made, strict=True):
                log += section.log
                self.sections[at], section.log = section, log
            logged = sum(len(times) for section in self.sections for _, times, _ in section.log)
            limits.check("events in a log", logged, LOG_EVENTS, "Log fewer or shorter runs.")
            # A batch for each stretch, wherever it was made, so that sums are rounded alike.
            for stretch in range(len(works)):
                if finished := [rows for _, taken in made for rows in taken[stretch]]:
                    yield np.concatenate(finished)
            executor, works = self._executor, stretches


def _advanced(works: Sequence[int], section: Section) -> tuple[Section, list[list[Floats]]]:
    """The section after some stretches, and the results of each. A cluster gives back a copy."""
    return section, [section.advance(work) for work in works]


def simulate(
    model: Model,
    design: Experiment,
    observe: Sequence[str] = (),
    waiting: Sequence[str] = (),
    log: bool = False,
) -> Simulation:
    moment(design.until, "until")
    if not moment(design.warm_up, "the warm-up") < design.until:
        raise Error("there is no time to measure", "Make `until` later than the warm-up, and than 0.")
    limits.check("runs", errors.whole("runs", design.runs), RUNS, "Make fewer and longer ones.")
    if not (isinstance(design.level, float) and 0 < design.level < 1):
        raise Error(f"the level cannot be {design.level!r}", "Give a share, such as 0.95.")
    observe, waiting = ([each] if isinstance(each, str) else list(each) for each in (observe, waiting))
    return measure(model, design, {text: model.expression(text) for text in observe}, waiting, log)


def measure(
    model: Model,
    design: Experiment,
    observed: Mapping[str, Expression],
    waiting: Sequence[str] = (),
    log: bool = False,
) -> Simulation:
    trial = Trial(model, design, list(observed.values()), waiting, log)
    places, span = len(model.net.places), design.until - design.warm_up
    final = trial.plan.totals
    formulas = {text: [number] for number, text in enumerate(observed, places)}
    start, scale = (0, 1 / span) if span else (final, 1.0)
    layout = [
        (model.places, start, scale),
        (model.transitions if span else {}, places + len(observed), scale),
        (model.places, final, 1.0),
        (formulas, start, scale),
    ]
    moments = _Moments(
        [[offset + at for at in group] for groups, offset, _ in layout for group in groups.values()]
    )
    firings = 0
    for rows in trial.rows():
        moments.add(rows)
        firings += int(rows[:, events.FIRINGS].sum())
    found = moments.estimates(design.level)
    mean_tokens, throughput, final_tokens, means = (
        Named({name: Estimate(mean * scale, error * scale) for name, (mean, error) in zip(groups, found)})  # noqa: B905
        for groups, _, scale in layout
    )

    def again(text: str, truth: bool) -> Estimate:
        return measure(
            model, design, {text: (model.condition if truth else model.expression)(text)}
        ).observed[text]

    waits = {
        name: Waits([each.histograms[name] for each in trial.sections], design.level) for name in waiting
    }
    names = [each.name for each in model.net.transitions]
    return Simulation(
        design.method,
        float(design.until),
        float(design.warm_up),
        int(design.runs),
        int(design.seed),
        design.level,
        firings,
        mean_tokens,
        throughput,
        final_tokens,
        means,
        Named(waits),
        EventLog(names, [part for section in trial.sections for part in section.log]) if log else None,
        again,
    )


class _Moments:
    """The mean of the sum of each group of columns, and its sum of squared deviations."""

    def __init__(self, groups: Sequence[Sequence[int]]) -> None:
        self._columns = np.array([column for group in groups for column in group], np.int64)
        self._starts = np.cumsum([0, *map(len, groups)])[:-1]
        self._count, self._means, self._squares = 0, np.zeros(len(groups)), np.zeros(len(groups))

    @np.errstate(invalid="ignore", over="ignore")  # An observed formula may be infinite.
    def add(self, rows: Floats) -> None:
        values = np.add.reduceat(rows[:, self._columns], self._starts, axis=1)
        means, count = values.mean(axis=0), self._count + len(rows)
        shift = means - self._means
        self._squares += np.square(values - means).sum(axis=0) + shift**2 * (self._count * len(rows) / count)
        self._means += shift * (len(rows) / count)
        self._count = count

    def estimates(self, level: float) -> Iterator[tuple[float, float]]:
        errors = np.sqrt(self._squares) * margin(self._count, level) if self._count > 1 else self._means + inf
        return zip(self._means.tolist(), errors.tolist(), strict=True)


def _agenda(design: Experiment, places: Mapping[str, int]) -> tuple[Floats, np.ndarray, np.ndarray]:
    entries = [(design.warm_up, WARMED, 0)] if design.warm_up else []
    for arrival in design.arrivals:
        if len(arrival) != 3:
            raise Error(f"cannot read the arrival {arrival!r}", "Give (time, place, tokens).")
        time, place, tokens = arrival
        if place not in places:
            raise unknown("place", place, places)
        entries.append(
            (moment(time, "the time of an arrival"), places[place], whole(tokens, "the tokens that arrive"))
        )
    entries = sorted([*entries, (design.until, END, 0)], key=lambda entry: entry[0])
    times, targets, amounts = zip(*entries, strict=True)
    return np.array(times, np.float64), np.array(targets, np.int64), np.array(amounts, np.int64)
