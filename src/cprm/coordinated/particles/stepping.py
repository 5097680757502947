"""One tick: the net runs, attributes are drawn, evidence is weighed, and particles are chosen."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cprm.coordinated.evidence import Column
from cprm.coordinated.ground import WATCHED
from cprm.coordinated.particles import drawing
from cprm.coordinated.particles.attributes import Attributes
from cprm.coordinated.particles.dealing import Dealer
from cprm.coordinated.particles.findings import Findings
from cprm.coordinated.particles.layout import Layout
from cprm.coordinated.particles.motion import Motion
from cprm.coordinated.particles.resampling import Chosen
from cprm.coordinated.particles.selection import Selection
from cprm.coordinated.particles.switching import Normals, families
from cprm.errors import Error
from cprm.inference.graph import Floats, Integers
from cprm.inference.markov.chain import Flags
from cprm.inference.temporal.interface import ImpossibleTickError

FILTER, PATHS, FREE = range(3)
"""What a run is for: to filter, to follow ancestors, or to simulate independent runs with no evidence."""
_TRIES = (1, 8, 64, 512)
"""How many times each particle is moved on, until enough of them fit the evidence."""
_CELLS = 1 << 24
"""The most values of a second try."""
_FEW, _NOISY = 0.01, 9.0
_MISSED = 1e-6
"""A stratum as unlikely as this is still worth keeping, since many instances can soon reverse such odds."""


class Cloud(NamedTuple):
    """Particles, as `drawing`, `Crowd` and `Family` lay them out."""

    values: Integers
    chances: Floats
    delays: Floats
    normals: tuple[Normals, ...]


class Swarm(NamedTuple):
    """The filter's belief after so many `ticks`. `priors[region, particle]` are log weights."""

    cloud: Cloud
    priors: Floats
    ticks: int


class Frame(NamedTuple):
    """A tick before resampling. Particle n went on from slot n of the tick before, modulo the slots."""

    cloud: Cloud
    weights: Floats
    parents: Integers
    apart: Flags
    log_evidence: float
    doubtful: bool = False
    """Whether it is worth another try with more copies of the particles."""


Outcome = tuple[Frame, Swarm]


class Stepper:
    def __init__(self, layout: Layout) -> None:
        self.layout, self._attributes, self._motion = layout, Attributes(layout), Motion(layout)
        self._declared = self._motion.declared
        self._selection = Selection(layout, self._attributes.carried, self._declared)
        self._dealer = Dealer(layout) if layout.crowded.any() else None
        self.families = families(layout)
        self.continuous = [name for each in self.families for name in each.names]
        self._ends = np.cumsum([0, *(len(each.names) for each in self.families)])
        self._members = layout.rows_of(name for each in layout.counts.values() for name in each)
        self._firsts = np.cumsum([0, *map(len, layout.counts.values())])[:-1]
        self.chance_blocks = layout.row_blocks[: len(layout.sizes)].repeat(layout.sizes)
        starts, rows = self._attributes.audiences
        self._regions, self._overheard = layout.region_of[rows[starts[:-1]]], np.diff(starts) > 1

    def opening(self, particles: int) -> Swarm:
        cloud = Cloud(
            self._declared[:, None].repeat(particles, axis=1),
            np.zeros((len(self.chance_blocks), particles)),
            np.zeros((len(self._motion.delay_blocks), 1, 2, particles)),
            tuple(each.opening(particles) for each in self.families),
        )
        return Swarm(cloud, np.zeros((len(self.layout.crowded), particles)), 0)

    def counts(self, values: Integers) -> Integers:
        """[place or recorded transition, particle]"""
        rows = values[self._members]
        return rows if len(rows) == len(self._firsts) else np.add.reduceat(rows, self._firsts)

    def gathered(self, cloud: Cloud, particles: Integers) -> Cloud:
        """Each block taken from `particles[block]`."""

        def taken(array: np.ndarray, blocks: Integers) -> np.ndarray:
            size = array.shape[-1]
            starts = np.arange(0, array.size, size).reshape(*array.shape[:-1], 1)
            return array.take(
                starts + particles[blocks].reshape(len(blocks), *[1] * (array.ndim - 2), particles.shape[1])
            )

        return Cloud(
            taken(cloud.values, self.layout.row_blocks),
            taken(cloud.chances, self.chance_blocks),
            taken(cloud.delays, self._motion.delay_blocks),
            tuple(
                own.of(particles[each.blocks]) for each, own in zip(self.families, cloud.normals, strict=True)
            ),
        )

    def thinned(self, swarm: Swarm, step: int) -> Swarm:
        """One in so many of the particles."""
        kept = np.arange(swarm.priors.shape[1] // step) * step
        cloud = self.gathered(swarm.cloud, np.tile(kept, (self.layout.blocks, 1)))
        return Swarm(cloud, swarm.priors.take(kept, axis=1), swarm.ticks)

    def step(self, swarm: Swarm, findings: Findings, tick: int, seed: int, purpose: int) -> Outcome:
        """`tick` counts within the findings."""
        slots, best = swarm.priors.shape[1], None
        for times in _TRIES:
            if times > 1 and times * slots * self._attributes.height > _CELLS:
                break
            seeds = np.random.SeedSequence([seed, swarm.ticks, times]).generate_state(4, np.uint64)
            best = self._try(swarm, findings, tick, seeds, purpose, times) or best
            if best and not best[0].doubtful:
                break
        if best:
            return self._watch(best, findings.watched, tick) if findings.watched else best
        if findings.impossible(tick, self._attributes.attainable):
            raise ImpossibleTickError(tick)
        raise NoParticlesError(swarm.ticks, slots)

    def _watch(self, outcome: Outcome, watched: Column, tick: int) -> Outcome:
        """Weigh by the watched condition, on the particles that were chosen.

        Its probability is the ratio of two filters' evidence, so it must not change how the rest is drawn.
        """
        (frame, swarm), layout = outcome, self.layout
        region, priors = layout.region_of[layout.block(WATCHED)], swarm.priors.copy()
        holds = self._attributes.watched(swarm.cloud.values)
        priors[region] += watched.logs(np.arange(2))[watched.codes[tick], holds]
        log = np.logaddexp.reduce(priors[region]) - np.logaddexp.reduce(swarm.priors[region])
        if log == -np.inf:
            raise ImpossibleTickError(tick)
        return frame._replace(log_evidence=frame.log_evidence + log), swarm._replace(priors=priors)

    def _try(
        self, swarm: Swarm, findings: Findings, tick: int, seeds: np.ndarray, purpose: int, times: int
    ) -> Outcome | None:
        layout, attributes, given = self.layout, self._attributes, findings.at(tick)
        slots, later = swarm.priors.shape[1], swarm.ticks > 0
        readings = [findings.readings[tick, first:last] for first, last in pairwise(self._ends)]
        seen = self._seen(given, readings)
        narrow, overheard = (
            np.bincount(self._regions[seen & each], minlength=len(layout.crowded)) > 0
            for each in (~attributes.broad, self._overheard)
        )
        apart = narrow & layout.crowded
        values, cloud, logs = self._begin(swarm, times)
        now, before = cloud.values, values[len(layout.rows) : 2 * len(layout.rows)]

        if later:
            delays = self._motion.run(now, cloud.delays, seeds[0], opening=False)
            if self._dealer and times <= _TRIES[1] and (dealt := apart & ~overheard).any():
                self._dealer.deal(before, now, layout.strata(before), dealt, seeds[1])
        temper = purpose != FREE and (not later or bool(seen.any()))
        manner = drawing.Manner(purpose == FILTER, purpose != FREE, temper)
        attributes.draw(given, values, cloud.chances, logs, seeds[2], manner, later=later)
        if not later:
            delays = self._motion.run(now, cloud.delays, seeds[0], opening=True)
            attributes.check_opening(values)
        if seen[len(layout.sizes) : len(given.found)].any():
            drawing.weigh_counts(attributes.audiences, given, self.counts(now), logs)
        normals = tuple(
            family.advance(old, now, own, attributes.audiences, logs, purpose != FILTER)
            for family, old, own in zip(self.families, cloud.normals, readings, strict=True)
        )

        # Frames are kept for following ancestors, and a view would keep the helpers too.
        cloud = cloud._replace(
            values=now if purpose == FILTER else now.copy(), delays=delays, normals=normals
        )
        if purpose == FREE:
            same = np.broadcast_to(np.arange(slots), (layout.blocks, slots))
            frame = Frame(cloud, np.broadcast_to(1 / slots, same.shape), same, apart, 0.0)
            return frame, Swarm(cloud, swarm.priors, swarm.ticks + 1)
        chosen, shared = self._selection.choose(now, logs, given, apart, slots, seeds[3])
        if not np.isfinite(chosen.evidence).all():
            return None
        following = self.gathered(cloud, chosen.parents)
        if shared is not None:
            following.values[self._selection.shared] = shared
        log = chosen.evidence.sum() + findings.scales[tick]
        frame = Frame(cloud, chosen.weights, chosen.parents, apart, log, _doubtful(chosen, times))
        return frame, Swarm(following, chosen.priors, swarm.ticks + 1)

    def _seen(self, given: drawing.Given, readings: list[Floats]) -> Flags:
        """For each variable, and then for each switched system."""
        seen = np.zeros(len(self._regions), np.bool_)
        seen[: len(given.found)] = given.found >= 0
        for family, own in zip(self.families, readings, strict=True):
            seen[family.evidence] = ~np.isnan(own).reshape(family.regimes.shape).all(axis=1)
        return seen

    def _begin(self, swarm: Swarm, times: int) -> tuple[Integers, Cloud, Floats]:
        """So many copies of each particle: all their values, the cloud that has the first, and the logs."""
        layout, (regions, slots), old = self.layout, swarm.priors.shape, swarm.cloud
        values = np.empty((self._attributes.height, slots * times), np.int64)
        now, before = values[: len(layout.rows)], values[len(layout.rows) : 2 * len(layout.rows)]
        before[: layout.lasting].reshape(-1, times, slots)[:] = old.values[: layout.lasting, None]
        before[layout.records] = 0
        now[:] = before
        logs = np.zeros((2 * layout.blocks + regions, slots * times))
        priors = swarm.priors - swarm.priors.max(axis=1, keepdims=True)
        priors -= np.log(times * np.exp(priors).sum(axis=1, keepdims=True))
        logs[2 * layout.blocks :] = np.tile(priors, times)
        return values, Cloud(now, np.tile(old.chances, times), np.tile(old.delays, times), old.normals), logs


def _doubtful(chosen: Chosen, times: int) -> bool:
    """Whether very few particles fit, or chance may have decided between strata."""
    if times > 1:
        return bool(chosen.lost.max() > 0.5)
    effective = 1 / np.square(chosen.weights).sum(axis=1).max()
    return bool(
        effective < _FEW * chosen.parents.shape[1]
        or chosen.lost.max() > _MISSED
        or chosen.noise.max() > _NOISY
    )


class NoParticlesError(Error):
    def __init__(self, tick: int, particles: int) -> None:
        super().__init__(
            f"none of the {particles:,} particles fits what is observed at tick {tick}, "
            "which is either very unlikely or impossible",
            f"Check the row, or ask for more particles, such as {10 * particles:,}.",
        )
