"""Continuous attributes where they can be answered exactly: as sensors of discrete state, or as a linear
system."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cprm.coordinated.engine import Belief, Engine, Estimates, Marginal, Runs
from cprm.coordinated.evidence import MISSING, Column, Evidence, Shape
from cprm.coordinated.gaussians import MOMENTS, Gaussian, dynamics
from cprm.errors import Error
from cprm.inference import kalman
from cprm.inference.approximate import Approximation
from cprm.inference.graph import Floats
from cprm.inference.refusals import TooLargeError
from cprm.inference.temporal.interface import ImpossibleTickError
from cprm.logic.graphs import groups
from cprm.relational.classes import PREVIOUS


class _Solved(NamedTuple):
    moments: Floats
    """[tick, attribute] Its mean and standard deviation."""
    log_evidence: float
    belief: tuple[Floats, Floats]


class _System:
    """Attributes that read each other, and that no discrete variable switches."""

    def __init__(self, gaussians: Mapping[str, Gaussian]) -> None:
        self.names = list(gaussians)
        self._first = dynamics(gaussians, [each.opening[0] for each in gaussians.values()])
        self._later = dynamics(gaussians, [each.later[0] for each in gaussians.values()])

    def seen(self, evidence: Evidence) -> Floats:
        return np.stack(
            [evidence.readings.get(name, np.full(evidence.ticks, np.nan)) for name in self.names], axis=1
        )

    def solve(self, seen: Floats, belief: Belief, *, smooth: bool) -> _Solved:
        size = len(self.names)
        mean, root = (each.copy() for each in belief or (np.zeros(size), np.zeros((size, size))))
        moments, first = np.empty((*seen.shape, 2)), self._later if belief else self._first
        log, impossible = kalman.sweep(first, self._later, seen, mean, root, smooth, moments)
        if impossible >= 0:
            raise ImpossibleTickError(impossible)
        if not np.isfinite(moments).all():
            name = self.names[np.argwhere(~np.isfinite(moments))[0, 1]]
            raise Error(f"{name} grows beyond any number", "Check the weights in its mean, or look less far.")
        return _Solved(moments, log, (mean, root))

    def lagged(self, seen: Floats, lag: int) -> _Solved:
        whole, belief = self.solve(seen, None, smooth=False), None
        for tick in range(len(seen) - lag):
            window = slice(tick, tick + lag + 1)
            whole.moments[window] = self.solve(seen[window], belief, smooth=True).moments
            belief = self.solve(seen[tick : tick + 1], belief, smooth=False).belief
        return whole

    def sample(self, seen: Floats, runs: int, random: np.random.Generator) -> Floats:
        """[run, tick, attribute] Free runs, each moved by what the gap to the observations implies."""
        drawn, state = random.standard_normal((runs, *seen.shape)), np.zeros((runs, len(self.names)))
        for tick in range(len(seen)):
            transition, offset, noise = self._later if tick else self._first
            drawn[:, tick] = state = state @ transition.T + offset + drawn[:, tick] @ noise.T
        if not np.isnan(seen).all():
            means = self.solve(seen, None, smooth=True).moments[..., 0]
            for run in drawn:
                run += (
                    means
                    - self.solve(np.where(np.isnan(seen), np.nan, run), None, smooth=True).moments[..., 0]
                )
        return drawn


def linked(gaussians: Mapping[str, Gaussian]) -> Iterator[tuple[str, dict[str, Gaussian]]]:
    """Each group of attributes that read one another, in the order given, with a name for messages."""
    rank = {name: at for at, name in enumerate(gaussians)}
    for members in groups(
        [name, *(one.removeprefix(PREVIOUS) for one in each.parents)] for name, each in gaussians.items()
    ):
        yield members[0], {name: gaussians[name] for name in sorted(members, key=rank.__getitem__)}


class Continuous:
    """The continuous attributes of a model. Raises `TooLargeError` if a discrete variable switches hidden
    state."""

    def __init__(self, gaussians: Mapping[str, Gaussian]) -> None:
        self.sensors: dict[str, Gaussian] = {}
        self.systems: list[_System] = []
        for first, own in linked(gaussians):
            if not any(each.switched for each in own.values()):
                self.systems.append(_System(own))
            elif any(each.parents for each in own.values()):
                raise TooLargeError(
                    f"a discrete variable switches how {first} moves", "Allow an approximate method."
                )
            else:
                self.sensors |= own

    def on_regimes(self, evidence: Evidence) -> Evidence:
        """With each sensor's readings as soft evidence on its regime."""
        columns = dict(evidence.columns)
        for name in self.sensors.keys() & evidence.readings.keys():
            sensor, values = self.sensors[name], evidence.readings[name]
            given = ~np.isnan(values)
            codes = np.where(given, given.cumsum() - 1, MISSING)
            columns[sensor.regime] = Column(codes, [], _densities(name, sensor, values[given]))
        return replace(evidence, columns=columns)

    def log_evidence(self, evidence: Evidence) -> float:
        """That of the linear systems, which no discrete variable bears on."""
        return math.fsum(
            each.solve(each.seen(evidence), None, smooth=False).log_evidence for each in self.systems
        )


def _densities(name: str, sensor: Gaussian, readings: Floats) -> Floats:
    """As `Column.densities`."""
    if not sensor.deviations.all():
        raise Error(f"{name} has no density where its deviation is 0", "Give it some noise.")
    with np.errstate(over="ignore", invalid="ignore"):
        logs: Floats = np.subtract.outer(sensor.offsets, np.append(readings, 0))
        logs *= (math.sqrt(0.5) / sensor.deviations)[:, None]
        logs *= logs
    np.subtract(-np.log(sensor.deviations[:, None]) - math.log(2 * math.pi) / 2, logs, out=logs)
    logs[:, -1] = 0
    if not logs.min() > -1e200:
        cause = f"the reading {readings[logs.argmin() % logs.shape[1]]:g} of {name} is too far out to weigh"
        raise Error(cause, "Check it, and the deviations of the model.")
    return logs.T


@dataclass(frozen=True)
class Mixed:
    """An engine for the discrete variables, with the continuous ones beside it."""

    discrete: Engine
    continuous: Continuous

    def filter(self, evidence: Evidence, belief: Belief = None, skip: int = 0) -> tuple[Estimates, Belief]:
        estimates, after = self.discrete.filter(
            self.continuous.on_regimes(evidence), belief and belief[0], skip
        )
        solved = self._solve(evidence, belief, smooth=False)
        return _Estimates(self.continuous, estimates, evidence, solved, skip), (
            after,
            [each.belief for each in solved],
        )

    def smooth(self, evidence: Evidence, belief: Belief = None) -> Estimates:
        estimates = self.discrete.smooth(self.continuous.on_regimes(evidence), belief and belief[0])
        return _Estimates(self.continuous, estimates, evidence, self._solve(evidence, belief, smooth=True), 0)

    def lagged(self, evidence: Evidence, lag: int) -> Estimates:
        estimates = self.discrete.lagged(self.continuous.on_regimes(evidence), lag)
        solved = [each.lagged(each.seen(evidence), lag) for each in self.continuous.systems]
        return _Estimates(self.continuous, estimates, evidence, solved, 0)

    def sample(self, evidence: Evidence, runs: int, random: np.random.Generator) -> Runs:
        drawn = self.discrete.sample(self.continuous.on_regimes(evidence), runs, random)
        for name, sensor in self.continuous.sensors.items():
            regimes, seen = drawn[sensor.regime], evidence.readings.get(name, np.nan)
            drawn[name] = np.where(
                np.isnan(seen), random.normal(sensor.offsets[regimes], sensor.deviations[regimes]), seen
            )
        for system in self.continuous.systems:
            drawn |= zip(
                system.names,
                system.sample(system.seen(evidence), runs, random).transpose(2, 0, 1),
                strict=True,
            )
        return drawn

    def widened(self, shape: Shape) -> Engine:
        return Mixed(self.discrete.widened(shape), self.continuous)

    def _solve(self, evidence: Evidence, belief: Belief, *, smooth: bool) -> list[_Solved]:
        systems = self.continuous.systems
        before = belief[1] if belief else [None] * len(systems)
        return [
            each.solve(each.seen(evidence), own, smooth=smooth)
            for each, own in zip(systems, before, strict=True)
        ]


class _Estimates:
    def __init__(
        self,
        continuous: Continuous,
        discrete: Estimates,
        evidence: Evidence,
        solved: list[_Solved],
        skip: int,
    ) -> None:
        self._sensors, self._discrete = continuous.sensors, discrete
        self._readings = {name: values[skip:] for name, values in evidence.readings.items()}
        self._moments = {
            name: each.moments[skip:, at]
            for system, each in zip(continuous.systems, solved, strict=True)
            for at, name in enumerate(system.names)
        }
        self.names: Sequence[str] = [*discrete.names, *self._sensors, *self._moments]
        self.ticks = discrete.ticks
        self.log_evidence = discrete.log_evidence + math.fsum(each.log_evidence for each in solved)
        self.how: Approximation | None = discrete.how

    def marginal(self, name: str, ticks: slice) -> Marginal:
        if name in self._moments:
            mean, deviation = self._moments[name][ticks].T
        elif name in self._sensors:
            sensor = self._sensors[name]
            shares = self._discrete.marginal(sensor.regime, ticks).probabilities
            mean = shares @ sensor.offsets
            variance = (shares * (sensor.deviations**2 + (sensor.offsets - mean[:, None]) ** 2)).sum(axis=1)
            deviation = np.sqrt(variance)
        else:
            return self._discrete.marginal(name, ticks)
        seen = self._readings[name][ticks] if name in self._readings else np.full(len(mean), np.nan)
        unseen = np.isnan(seen)
        return Marginal(MOMENTS, np.stack([np.where(unseen, mean, seen), deviation * unseen], axis=1))
