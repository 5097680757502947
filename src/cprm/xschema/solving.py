"""The numbers of a net (equations 3-7): exact where its process allows, and otherwise simulated."""

from dataclasses import dataclass, field
from math import inf, isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from cprm.errors import Error
from cprm.inference.markov.chain import Floats
from cprm.inference.markov.long_run import absorption, long_run
from cprm.inference.markov.transient import Uniformised
from cprm.logic.expressions import apply
from cprm.tabular import Tabular
from cprm.xschema.checking import moment, whole
from cprm.xschema.embedding import NotMarkovError
from cprm.xschema.layout import Markings
from cprm.xschema.model import Model, Named, totalled
from cprm.xschema.process import Process

if TYPE_CHECKING:
    from cprm.xschema.simulation.results import Simulation

TOLERANCE = 1e-10


@dataclass(frozen=True)
class Distribution(Tabular):
    """Where a net is at `time`, which is None for the long run.

    `throughput` is in firings per unit of time. `next_firing` is the probability that a transition is the
    next to fire for an observer who looks at random; it is None unless all delays are exponential.
    """

    time: float | None
    mean_tokens: Named[float]
    throughput: Named[float]
    next_firing: Named[float] | None = field(repr=False)
    states: int
    closed_classes: int | None
    method: str
    residual: float
    _model: Model = field(repr=False, compare=False)
    _markings: Markings = field(repr=False, compare=False)
    _probabilities: Floats = field(repr=False, compare=False)
    exact: bool = True

    def probability(self, condition: str) -> float:
        return min(1.0, self._expect(self._markings.values(self._model.condition(condition))))

    def mean(self, quantity: str) -> float:
        """The expected value of an expression."""
        return self._expect(self._markings.values(self._model.expression(quantity)))

    def tokens(self, place: str) -> dict[int, float]:
        """The probability of each number of tokens in a place."""
        counts, which = np.unique(self._markings.values(self._model.expression(place)), return_inverse=True)
        chances = np.bincount(which, self._probabilities).tolist()
        return {
            whole(count, f"the tokens of {place}"): chance
            for count, chance in zip(counts.tolist(), chances, strict=True)
            if chance
        }

    @np.errstate(invalid="ignore", over="ignore")
    def _expect(self, values: Floats) -> float:
        return float((np.where(self._probabilities > 0, values, 0) * self._probabilities).sum())

    def to_rows(self) -> list[tuple[object, ...]]:
        """A header, and a row for each place's mean tokens and each transition's throughput."""
        measures = ("mean_tokens", "throughput")
        rows = [(measure, *each) for measure in measures for each in getattr(self, measure).items()]
        return [("measure", "name", "value"), *rows]

    def to_dict(self) -> dict[str, Any]:
        plain = ("exact", "method", "residual", "time", "states", "closed_classes")
        tables = {name: getattr(self, name) for name in ("mean_tokens", "throughput", "next_firing")}
        return {name: getattr(self, name) for name in plain} | {
            name: None if table is None else dict(table) for name, table in tables.items()
        }


@dataclass(frozen=True)
class Reach:
    """The probability of reaching a condition, and the mean time to it: infinite unless it is sure to come.

    A question with a deadline has no mean time. A simulated answer has 95% `intervals`, and no residual.
    """

    probability: float
    mean_time: float | None
    exact: bool
    method: str
    residual: float | None = None
    intervals: Named[tuple[float, float]] | None = None

    def to_dict(self) -> dict[str, Any]:
        """JSON has no infinity, so an infinite mean time is None here."""
        time = self.mean_time if self.mean_time is not None and isfinite(self.mean_time) else None
        intervals = self.intervals and {name: list(ends) for name, ends in self.intervals.items()}
        return {**vars(self), "mean_time": time, "intervals": intervals}


def steady_state(
    model: Model, tolerance: float, max_states: int | None, seed: int
) -> "Distribution | Simulation":
    if not (isinstance(tolerance, float) and 1e-14 <= tolerance <= 1e-3):
        raise Error(f"the tolerance cannot be {tolerance!r}", "Give one from 1e-14 to 1e-3.")
    try:
        process = Process(model.net, max_states)
    except NotMarkovError as reason:
        from cprm.xschema.simulation import fallback

        return fallback.steady_state(model, str(reason), seed)
    solution, classes = long_run(process.chain, process.start, tolerance)
    method = solution.method if process.exponential else f"embedded chain, {solution.method}"
    return _distribution(model, process, solution.probabilities, None, classes, method, solution.residual)


def transient(model: Model, time: float, max_states: int | None, seed: int) -> "Distribution | Simulation":
    time = moment(time, "the time")
    try:
        process = Process(model.net, max_states, timed=True)
    except NotMarkovError as reason:
        from cprm.xschema.simulation import fallback

        return fallback.transient(model, time, str(reason), seed)
    shares, residual = _at(process, time)
    return _distribution(model, process, shares, time, None, "uniformisation", residual)


def reach(
    model: Model,
    condition: str,
    within: float | None,
    avoiding: str | None,
    max_states: int | None,
    seed: int,
) -> Reach:
    within = None if within is None else moment(within, "the deadline")
    goal = model.condition(condition)
    stop = goal if avoiding is None else apply("or", goal, model.condition(avoiding))
    try:
        process = Process(model.net, max_states, stop, timed=within is not None)
    except NotMarkovError as reason:
        from cprm.xschema.simulation import fallback

        return fallback.reach(model, goal, stop, within, str(reason), seed)
    arrived = process.stopped if avoiding is None else process.markings.values(goal) != 0
    arrived = arrived[process.states]
    if within is not None:
        shares, residual = _at(process, within)
        return Reach(min(1.0, float(shares[arrived].sum())), None, True, "uniformisation", residual)
    if not arrived.any():
        return Reach(0.0, inf, True, "search", 0.0)
    classes, probabilities, time, solution = absorption(process.chain, process.start, TOLERANCE)
    sure = np.count_nonzero(classes.closed) == np.count_nonzero(arrived)
    probability = 1.0 if sure else float(probabilities[classes.of[arrived]].sum())
    method, residual = (solution.method, solution.residual) if solution else ("search", 0.0)
    return Reach(probability, time if sure else inf, True, method, residual)


def _at(process: Process, time: float) -> tuple[Floats, float]:
    return Uniformised(process.chain).at(
        process.start, time, lambda: long_run(process.chain, process.start, 1e-13)[0].probabilities
    )


def _distribution(
    model: Model,
    process: Process,
    shares: Floats,
    time: float | None,
    classes: int | None,
    method: str,
    residual: float,
) -> Distribution:
    probabilities, throughput = process.measure(shares)
    following = process.next_firing(probabilities)
    return Distribution(
        time,
        totalled(model.places, process.markings.means(probabilities)),
        totalled(model.transitions, throughput),
        None if following is None else totalled(model.transitions, following),
        len(shares),
        classes,
        method,
        residual,
        model,
        process.markings,
        probabilities,
    )
