"""Linear Gaussian state that discrete attributes switch: a Kalman filter in each particle."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cprm.coordinated.gaussians import Gaussian, dynamics
from cprm.coordinated.particles.drawing import Audiences, weigh
from cprm.coordinated.particles.layout import Layout
from cprm.inference import kalman
from cprm.inference.compiled import borrowing_kernel
from cprm.inference.graph import Floats, Integers
from cprm.inference.kalman import Dynamics
from cprm.relational.classes import PREVIOUS


class Normals(NamedTuple):
    """[system, particle] A tick, as `kalman` lays it out."""

    centres: Floats
    loadings: Floats

    @property
    def means(self) -> Floats:
        return self.centres[..., : self.loadings.shape[-1] // 2]

    @property
    def variances(self) -> Floats:
        variances: Floats = np.square(self.loadings[..., : self.means.shape[-1], :]).sum(axis=-1)
        return variances

    def of(self, particles: Integers) -> "Normals":
        systems = np.arange(len(particles))[:, None]
        return Normals(self.centres[systems, particles], self.loadings[systems, particles])


class Hindsight:
    """Smooths the ticks of some particles' ancestors, the last first; or with `random` draws them."""

    def __init__(self, last: Normals, random: np.random.Generator | None) -> None:
        self._means, self._random = np.zeros(last.means.shape), random
        self._roots = np.tile(np.eye(last.means.shape[-1]), (*last.means.shape[:-1], 1, 1))

    def revise(self, normals: Normals) -> None:
        if self._random:
            steps = self._random.standard_normal(self._means.shape)
            self._means += np.einsum("...ij,...j->...i", self._roots, steps)
            self._roots[:] = 0
        _revise(normals, self._means, self._roots)


class Family:
    """Systems with the same numbers, such as those of the instances of a class."""

    def __init__(self, layout: Layout, numbers: Sequence[int]) -> None:
        systems = [layout.systems[at] for at in numbers]
        self.names = [name for each in systems for name in each]
        self.regimes = np.stack([layout.rows_of(one.regime for one in each.values()) for each in systems])
        self.blocks = layout.row_blocks[self.regimes[:, 0]]
        self.evidence = np.array(numbers) + len(layout.variables)
        """[system] Its place among the audiences."""
        self._dynamics = lru_cache(maxsize=4096)(lambda regimes: dynamics(systems[0], regimes))

    def opening(self, particles: int) -> Normals:
        systems, size = self.regimes.shape
        return Normals(np.zeros((systems, particles, size)), np.zeros((systems, particles, size, 2 * size)))

    def advance(
        self, before: Normals, values: Integers, seen: Floats, audiences: Audiences, logs: Floats, paths: bool
    ) -> Normals:
        """The next tick, by whose `seen` values of `names` each particle is weighed.

        Particle n goes on from n modulo those `before`. With `paths` the tick can be smoothed later.
        """
        (ways, which), size = self._chosen(values), self.regimes.shape[1]
        shape = (*which.shape, size * (1 + paths))
        after = Normals(np.empty(shape), np.empty((*shape, 2 * size)))
        _advance(ways, which, before, after, seen.reshape(-1, size), audiences, self.evidence, logs)
        return after

    def _chosen(self, values: Integers) -> tuple[Dynamics, Integers]:
        """The dynamics that occur, stacked, and [system, particle] which of them holds."""
        regimes = values[self.regimes.T].reshape(self.regimes.shape[1], -1)
        which = np.zeros(regimes.shape[1], np.int64)
        for row in regimes:
            if (top := row.max()) > row.min():
                which = which * (top + 1) + row
                which = (np.bincount(which) > 0).cumsum()[which] - 1
        examples = np.empty(which.max() + 1, np.int64)
        examples[which] = np.arange(len(which))
        ways = [self._dynamics(tuple(each)) for each in regimes[:, examples].T.tolist()]
        return Dynamics(*map(np.stack, zip(*ways, strict=True))), which.reshape(len(self.regimes), -1)


def families(layout: Layout) -> list[Family]:
    alike: dict[Hashable, list[int]] = {}
    for at, system in enumerate(layout.systems):
        alike.setdefault(_signature(system), []).append(at)
    return [Family(layout, each) for each in alike.values()]


def _signature(system: Mapping[str, Gaussian]) -> Hashable:
    numbers = {when + name: (when, at) for at, name in enumerate(system) for when in ("", PREVIOUS)}
    return tuple(
        (
            *map(numbers.get, each.parents),
            each.weights.tobytes(),
            each.offsets.tobytes(),
            each.deviations.tobytes(),
        )
        for each in system.values()
    )


@borrowing_kernel
def _advance(
    ways: Dynamics,
    which: Integers,
    before: Normals,
    after: Normals,
    seen: Floats,
    audiences: Audiences,
    evidence: Integers,
    logs: Floats,
) -> None:
    for system in range(len(which)):
        for particle in range(which.shape[1]):
            at, slot = which[system, particle], particle % before.centres.shape[1]
            log = kalman.advance(
                Dynamics(ways.transition[at], ways.offset[at], ways.noise[at]),
                seen[system],
                before.centres[system, slot],
                before.loadings[system, slot],
                after.centres[system, particle],
                after.loadings[system, particle],
            )
            weigh(audiences, evidence[system], particle, log, logs)


@borrowing_kernel
def _revise(normals: Normals, means: Floats, roots: Floats) -> None:
    for system in range(len(means)):
        for particle in range(means.shape[1]):
            at = system, particle
            kalman.revise(normals.centres[at], normals.loadings[at], means[at], roots[at])
