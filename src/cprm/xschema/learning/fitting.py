"""EM for rates, weights and tables together, sped up by the curvature that its own steps reveal.

Every number is searched for by its logarithm. The slope of the log likelihood by that is a gain minus a loss:
the firings or draws that the data imply, minus those that the number would predict. EM multiplies the number
by their ratio. For a table, that gives the mean of its Dirichlet posterior.
"""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypedDict

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from cprm.errors import Error, warn
from cprm.inference.learning.fitting import Settings
from cprm.prose import counted
from cprm.xschema.formulas import Floats, Ints
from cprm.xschema.learning.unknowns import Unknown

_PLAIN_STEPS = 4
_MEMORY = 30
_LONGEST_STEP = 2.0
_LEAST_PRIOR = 1e-9
_NO_COUNT = 1e-9


class FitOptions(TypedDict, total=False):
    """The manual describes each."""

    fixed: Iterable[str]
    prior: float
    confidence: float
    level: float
    iterations: int
    tolerance: float
    seed: int


def settings_of(options: FitOptions) -> tuple[Settings, float]:
    """Those that tables of static models have too, and the level of the intervals."""
    shared = {name: value for name, value in options.items() if name != "level"}
    if not (isinstance(level := options.get("level", 0.95), float) and 0 < level < 1):
        raise Error(f"level cannot be {level!r}", "Give a share between 0 and 1, such as 0.95.")
    return Settings.of({"prior": 0.5, "tolerance": 1e-11, **shared}), level  # type: ignore[typeddict-item]


class Counts(NamedTuple):
    log_likelihood: float
    gains: Floats
    losses: Floats
    """Both by unknown."""
    overlap: Floats
    """Their sum, with each firing weighed by how strongly all the unknowns together move its rate."""
    entries: Floats
    """The expected draws from each entry of the tables."""

    @classmethod
    def of(cls, log: float, slopes: csr_array, passes: Floats, chances: Floats, entries: Floats) -> "Counts":
        """From each strength's slopes, and from how often its moves were made and could have been."""
        sizes = abs(slopes)
        both, apart = (passes + chances) @ sizes, (passes - chances) @ slopes
        overlap = ((passes + chances) * (sizes @ np.ones(sizes.shape[1]))) @ sizes
        return cls(log, (both + apart) / 2, (both - apart) / 2, overlap, entries)

    def plus(self, other: "Counts") -> "Counts":
        return Counts._make(one + another for one, another in zip(self, other, strict=True))  # type: ignore[operator]


class Likelihood(Protocol):
    """`values` are by symbol. It raises an `Error` for those with which the data cannot be weighed."""

    def counts(self, values: Mapping[str, float], entries: Floats) -> Counts: ...

    def design(self, values: Mapping[str, float]) -> csr_array:
        """The slopes, by the unknowns, of some quantities that are all that the likelihood depends on."""


class Entries(NamedTuple):
    """The entries of all tables that are not zero. Those that are not `free` keep their values."""

    values: Floats = np.empty(0)
    rows: Ints = np.empty(0, np.int64)
    free: np.ndarray = np.empty(0, np.bool_)
    names: Sequence[str] = ()
    tables: Sequence[str] = ()
    """The name of each entry's table."""

    def totals(self, numbers: Floats) -> Floats:
        """For each entry, the sum over its row."""
        return np.bincount(self.rows, numbers).astype(np.float64)[self.rows]


class Point(NamedTuple):
    """The arrays have an element for each unknown and then each entry."""

    position: Floats
    counts: Counts
    log_posterior: float
    gains: Floats
    losses: Floats
    slope: Floats
    stride: Floats
    """What EM multiplies the slope by."""


class Search:
    """The prior of an unknown pulls it towards its value, with a force of at most `prior` firings."""

    def __init__(
        self, likelihood: Likelihood, unknowns: Sequence[Unknown], entries: Entries, settings: Settings
    ) -> None:
        self.likelihood, self.unknowns, self.entries, self._settings = likelihood, unknowns, entries, settings
        self.size = len(unknowns)
        self._prior = max(settings.prior, _LEAST_PRIOR)
        self._pseudo = self._prior + settings.confidence * entries.values
        own = [each.value / each.unit if each.signed else math.log(each.value) for each in unknowns]
        self.written: Floats = np.append(own, np.log(entries.values))
        self.centre = self.written.copy()
        self.free = np.append(np.ones(self.size, np.bool_), entries.free)

    def values(self, position: Floats) -> tuple[dict[str, float], Floats]:
        own = {
            each.symbol.text: each.value if at == was else at * each.unit if each.signed else math.exp(at)
            for each, at, was in zip(self.unknowns, position.tolist(), self.written.tolist(), strict=False)
        }
        odds = np.exp(position[self.size :])
        return own, np.where(self.free[self.size :], odds / self.entries.totals(odds), self.entries.values)

    def at(self, position: Floats, counts: Counts | None = None) -> Point:
        values, entries = self.values(position)
        counts = counts or self.likelihood.counts(values, entries)
        offsets, drawn = (position - self.centre)[: self.size], counts.entries + self._pseudo
        gains = np.append(counts.gains + self._prior * expit(-offsets), drawn)
        losses = np.append(counts.losses + self._prior * expit(offsets), self.entries.totals(drawn) * entries)
        gains, losses = gains.clip(1e-300), losses.clip(1e-300)
        priors = np.append(
            -self._prior * np.logaddexp(offsets, 0) - self._prior * np.logaddexp(-offsets, 0),
            self._pseudo * np.log(entries),
        )
        slope, ratios = (gains - losses) * self.free, np.log(gains / losses)
        stride = np.divide(ratios, gains - losses, out=1 / gains, where=np.abs(ratios) > 1e-6) * self.free
        stride[: self.size] /= np.maximum(counts.overlap / (counts.gains + counts.losses + 1e-300), 1)
        return Point(
            position, counts, counts.log_likelihood + priors[self.free].sum(), gains, losses, slope, stride
        )

    def opening(self) -> tuple[Point, dict[str, str]]:
        """Where to start, and why some unknowns are not searched for after all."""
        counts = self.likelihood.counts(*self.values(self.centre))
        design = self.likelihood.design(self.values(self.centre)[0])
        gram, kept = (design.T @ design).toarray(), {}
        scale = gram.diagonal().copy()
        # Of unknowns that can stand in for each other, the one that the data use most stays as it is.
        for at in sorted(
            range(self.size), key=lambda at: (self.unknowns[at].kind != "parameter", counts.gains[at])
        ):
            if scale[at] < 1e-12 or counts.gains[at] + counts.losses[at] == 0:
                self.free[at] = False
                if scale[at] or self.unknowns[at].kind != "weight":
                    kept[self.unknowns[at].name] = "since the data do not bear on them"
            elif gram[at, at] < 1e-9 * scale[at]:
                self.free[at] = False
                kept[f"{self.unknowns[at].name} = {self.unknowns[at].value:g}"] = (
                    "since only ratios to them count"
                )
            elif np.count_nonzero(gram[at]) > 1:
                gram -= np.outer(gram[at], gram[at] / gram[at, at])
        self.free[self.size :] &= self.entries.totals(counts.entries) > _NO_COUNT
        self.centre = np.where(self.free, self.centre, self.written)
        start = self.centre.copy()
        if self._settings.iterations:  # EM cannot part rows that are alike.
            start[self.size :] += np.random.default_rng(self._settings.seed).normal(
                0, 0.1, len(start) - self.size
            )
        return self.at(start), kept

    def climb(self, point: Point) -> tuple[Point, int, bool]:
        """The summit, the iterations taken, and whether it converged."""
        memory: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
        calm = 0
        for iteration in range(self._settings.iterations):
            enough = self._settings.tolerance * max(abs(point.counts.log_likelihood), 1)
            step = _direction(point, memory if iteration >= _PLAIN_STEPS else ())
            calm = calm + 1 if step @ point.slope <= enough else 0
            if calm > 2 or step @ point.slope <= 1e-4 * enough:
                return point, iteration, True
            if (higher := self._along(point, step)) is None:
                if not memory:
                    return point, iteration, bool(step @ point.slope < 1e-3)
                memory.clear()
                continue
            moved, bent = higher.position - point.position, point.slope - higher.slope
            if moved @ bent > 1e-12 * np.abs(moved * point.slope).sum():
                memory.append((moved, bent))
            point = higher
        if self._settings.iterations:
            warn(f"EM had not converged after {counted(self._settings.iterations, 'iteration')}.")
        return point, self._settings.iterations, False

    def _along(self, point: Point, step: Floats) -> Point | None:
        clipped = step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        step = clipped if clipped @ point.slope > 0 else step * _LONGEST_STEP / np.abs(step).max()
        for _ in range(8):
            try:
                if (other := self.at(point.position + step)).log_posterior > point.log_posterior:
                    return other
            except Error:
                pass  # Too far: a rate is negative there, or the data are all but impossible.
            step = step / 3
        return None


def _direction(point: Point, memory: Sequence[tuple[Floats, Floats]]) -> Floats:
    """L-BFGS, with EM's step where nothing better is known."""
    step, shares = point.slope.copy(), []
    for moved, bent in reversed(memory):
        shares.append(moved @ step / (moved @ bent))
        step -= shares[-1] * bent
    step *= point.stride
    for (moved, bent), share in zip(memory, reversed(shares), strict=True):
        step += moved * (share - bent @ step / (moved @ bent))
    return step
