"""The particle filter as an `Engine`: filtering, and smoothing and sampling by following ancestors back."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

import numpy as np

from cprm import limits
from cprm.coordinated.continuous import Continuous, Mixed, linked
from cprm.coordinated.engine import Belief, Engine, Estimates, Runs
from cprm.coordinated.evidence import Evidence, Shape
from cprm.coordinated.gaussians import Gaussian
from cprm.coordinated.ground import Ground
from cprm.coordinated.particles import ancestry
from cprm.coordinated.particles.estimates import Tallies, Tally
from cprm.coordinated.particles.findings import Findings
from cprm.coordinated.particles.layout import Layout
from cprm.coordinated.particles.stepping import (
    FILTER,
    FREE,
    PATHS,
    Frame,
    NoParticlesError,
    Outcome,
    Stepper,
    Swarm,
)
from cprm.inference.graph import Floats
from cprm.inference.temporal.interface import ImpossibleTickError
from cprm.limits.coordinated import DRAWN_VALUES, PARTICLE_VALUES

_METHOD = "a Rao-Blackwellised particle filter"
_CONTROL, _SMALLEST_CONTROL = 8, 64
"""The filter has so many times the particles of its control, if that leaves enough."""
_SHORTEST_LAG, _LONGEST_LAG, _PER_LAG = 3, 8, 32


@dataclass(frozen=True)
class ParticleFilter:
    """By default it takes as many `particles` as the model's size allows. Nothing is built before use."""

    ground: Ground
    shape: Shape
    particles: int | None
    seed: int

    def filter(self, evidence: Evidence, belief: Belief = None, skip: int = 0) -> tuple[Estimates, Belief]:
        return self._engine.filter(evidence, belief, skip)

    def smooth(self, evidence: Evidence, belief: Belief = None) -> Estimates:
        return self._engine.smooth(evidence, belief)

    def lagged(self, evidence: Evidence, lag: int) -> Estimates:
        return self._engine.lagged(evidence, lag)

    def sample(self, evidence: Evidence, runs: int, random: np.random.Generator) -> Runs:
        return self._engine.sample(evidence, runs, random)

    def widened(self, shape: Shape) -> Engine:
        return self._engine.widened(shape)

    @cached_property
    def _engine(self) -> Engine:
        """Sensors, and linear systems that nothing switches, need no Kalman filter in each particle."""
        systems, others = [], dict[str, Gaussian]()
        for _, own in linked(self.ground.gaussians):
            if any(each.switched for each in own.values()) and any(each.parents for each in own.values()):
                systems.append(own)
            else:
                others |= own
        engine = _Particles(self.ground, self.shape, systems, self.particles, int(self.seed))
        return Mixed(engine, Continuous(others)) if others else engine


class _Particles:
    def __init__(
        self,
        ground: Ground,
        shape: Shape,
        systems: Sequence[Mapping[str, Gaussian]],
        particles: int | None,
        seed: int,
    ) -> None:
        self._layout = layout = Layout(ground, shape, systems, particles)
        limits.check("particles", layout.particles, PARTICLE_VALUES // len(layout.rows), "Ask for fewer.")
        self._stepper, self._seed, self._control_seed = Stepper(layout), seed, seed + (1 << 64)
        self._lag = min(max(layout.particles // _PER_LAG, _SHORTEST_LAG), _LONGEST_LAG)

    def widened(self, shape: Shape) -> Engine:
        layout = self._layout
        return _Particles(layout.ground, shape, layout.systems, layout.particles, self._seed)

    def filter(self, evidence: Evidence, belief: Belief = None, skip: int = 0) -> tuple[Estimates, Belief]:
        stepper, findings, (swarm, control) = (
            self._stepper,
            self._findings(evidence),
            belief or self._opening(),
        )
        tallies, logs, apart = [], np.empty(evidence.ticks), 0
        for tick, (frame, following) in enumerate(self._run(findings, swarm, self._seed, FILTER)):
            logs[tick], apart = frame.log_evidence, apart + bool(frame.apart.any())
            swarm, check = following, None
            try:
                if control:
                    check, control = stepper.step(control, findings, tick, self._control_seed, FILTER)
            except (NoParticlesError, ImpossibleTickError):
                control = stepper.thinned(swarm, _CONTROL)
            if tick >= skip:
                tallies.append(Tally.of(stepper, frame.cloud, frame.weights, frame.apart))
                if check:
                    other = Tally.of(stepper, check.cloud, check.weights, check.apart)
                    tallies[-1] = tallies[-1].checked(other, self._layout.offsets, _CONTROL)
        return self._estimates(tallies, logs, apart, ""), (swarm, control)

    def smooth(self, evidence: Evidence, belief: Belief = None) -> Estimates:
        layout, findings, (swarm, control) = self._layout, self._findings(evidence), belief or self._opening()
        constants = self._constants(evidence)
        tallies, logs, apart = self._smooth(findings, swarm, self._seed, constants)
        with suppress(NoParticlesError, ImpossibleTickError):
            if control:
                checks = self._smooth(findings, control, self._control_seed, constants)[0]
                tallies = [
                    one.checked(other, layout.offsets, _CONTROL)
                    for one, other in zip(tallies, checks, strict=True)
                ]
        return self._estimates(
            tallies, logs, apart, f", looking at least {self._lag} ticks ahead", lag=self._lag
        )

    def lagged(self, evidence: Evidence, lag: int) -> Estimates:
        """Each window is smoothed from the filter's swarm before it, as a tracker does."""
        swarm, constants = self._opening()[0], self._constants(evidence)
        tallies, logs, apart = list[Tally](), np.empty(evidence.ticks), 0
        for tick, (frame, following) in enumerate(
            self._run(self._findings(evidence), swarm, self._seed, FILTER)
        ):
            logs[tick], apart = frame.log_evidence, apart + bool(frame.apart.any())
            if tick + lag < evidence.ticks:
                window = self._findings(evidence.part(tick, tick + lag + 1))
                tallies[tick:] = self._smooth(window, swarm, self._seed, constants)[0]
            swarm = following
        return self._estimates(tallies, logs, apart, "")

    def sample(self, evidence: Evidence, runs: int, random: np.random.Generator) -> Runs:
        """Every tick is kept, so a long run has fewer particles."""
        layout, stepper, findings = self._layout, self._stepper, self._findings(evidence)
        each_run, purpose = evidence.ticks * len(layout.rows), FREE if findings.empty else PATHS
        size = runs if purpose == FREE else max(runs, min(layout.particles, DRAWN_VALUES // 4 // each_run))
        frames, swarm = [], stepper.opening(size)
        for frame, following in self._run(findings, swarm, int(random.integers(1 << 63)), purpose):
            frames.append(frame)
            swarm = following
        slots = np.broadcast_to(np.arange(runs), (len(layout.crowded), runs))
        if purpose == PATHS:
            slots = np.stack(
                [random.choice(size, runs, p=each / each.sum()) for each in np.exp(swarm.priors)]
            )
        last = np.take_along_axis(frames[-1].parents, slots[layout.region_of], axis=1)
        clouds = [cloud for cloud, _ in ancestry.ancestors(stepper, frames, last, random)][::-1]
        values = [
            np.vstack([each.values[: len(layout.sizes)], stepper.counts(each.values)]) for each in clouds
        ]
        drawn: Runs = dict(zip(layout.variables, np.stack(values, axis=-1), strict=True))
        for at, family in enumerate(stepper.families):
            means = np.stack([each.normals[at].means.mT for each in clouds], axis=-1)
            for name, own in zip(family.names, means.reshape(-1, runs, evidence.ticks), strict=True):
                seen = evidence.readings.get(name, np.nan)
                drawn[name] = np.where(np.isnan(seen), own, seen)
        return drawn

    def _opening(self) -> tuple[Swarm, Swarm | None]:
        """A belief is a swarm, and a smaller one that runs beside it to show its error."""
        size, opening = self._layout.particles, self._stepper.opening
        return opening(size), opening(size // _CONTROL) if size // _CONTROL >= _SMALLEST_CONTROL else None

    def _smooth(
        self, findings: Findings, swarm: Swarm, seed: int, constants: set[str]
    ) -> tuple[list[Tally], Floats, int]:
        """Far back all particles have one ancestor, so each tick is judged between one and two lags later.

        Only constants are informed by every tick. A first pass finds them, and the second repeats its draws.
        """
        layout, lag, ticks = self._layout, self._lag, len(findings.scales)
        run, hubs = partial(self._run, findings, swarm, seed, PATHS), constants & layout.hubs.keys()
        last = deque(run(), maxlen=1)[0][0] if hubs and ticks > 2 * lag else None
        tallies, logs, apart, window = list[Tally](), np.empty(ticks), 0, list[Frame]()
        for tick, (frame, _) in enumerate(run()):
            logs[tick], apart = frame.log_evidence, apart + bool(frame.apart.any())
            window.append(frame)
            if (ended := tick + 1 == ticks) or len(window) == 2 * lag:
                done, every = len(window) if ended else lag, np.indices(frame.weights.shape)[1]
                weights = ancestry.with_hindsight(layout, frame, last, hubs) if last else frame.weights
                past = islice(ancestry.ancestors(self._stepper, window, every), len(window) - done, None)
                found = [Tally.of(self._stepper, cloud, weights, frame.apart, which) for cloud, which in past]
                tallies += reversed(found)
                del window[:done]
        settled = np.array([name in constants for name in layout.ground.states], np.bool_).repeat(
            layout.sizes
        )
        for each in tallies:
            each.chances[settled] = tallies[-1].chances[settled]
        return tallies, logs, apart

    def _constants(self, evidence: Evidence) -> set[str]:
        ground = self._layout.ground
        return set(filter(ground.is_static, ground.states)) - {*evidence.forced, *ground.wiring.writes}

    def _findings(self, evidence: Evidence) -> Findings:
        return Findings(self._layout, evidence, self._stepper.continuous)

    def _run(self, findings: Findings, swarm: Swarm, seed: int, purpose: int) -> Iterator[Outcome]:
        for tick in range(len(findings.scales)):
            frame, swarm = self._stepper.step(swarm, findings, tick, seed, purpose)
            yield frame, swarm

    def _estimates(self, tallies: list[Tally], logs: Floats, apart: int, how: str, **more: float) -> Tallies:
        method = _METHOD + " that resamples each instance apart" * bool(apart) + how
        diagnostics = {"particles": self._layout.particles, "ticks_resampled_apart": apart, **more}
        return Tallies(self._stepper, tallies, math.fsum(logs), method, **diagnostics)
