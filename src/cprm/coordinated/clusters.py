"""Boyen and Koller's method: where to cut an interface, and a sign of what the cut loses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cprm.coordinated.engine import Belief, Engine, Estimates, Marginal, Runs
from cprm.coordinated.evidence import Evidence, Shape
from cprm.coordinated.lowering import Component
from cprm.errors import Error
from cprm.inference.approximate import Approximation
from cprm.inference.graph import Floats
from cprm.inference.temporal.interface import ImpossibleTickError
from cprm.logic.expressions import names
from cprm.relational.classes import PREVIOUS

_CHECKED = 20
"""The ticks over which clusters are compared with particles."""


def cut(component: Component, size: float) -> list[list[str]]:
    """Clusters of at most `size` joint states, which keep an instance's variables together where they can.

    Each begins with the hubs that there is room for, so that the rest are independent only given those.
    """

    def fits(cluster: Sequence[str]) -> bool:
        return math.prod(component.sizes[name] for name in cluster) <= size

    if fits(component.interface):
        return [component.interface]
    homes = _homes(component)
    groups: dict[str, list[str]] = {}
    for name in component.interface:
        groups.setdefault(homes[name], []).append(name)
    shared: list[str] = []
    for hub in _hubs(component, homes):
        if all(fits([*{*shared, hub, *own}]) for own in groups.values()):
            shared.append(hub)
    clusters = [shared]
    for group in groups.values():
        own = [name for name in group if name not in shared]
        for piece in [own] if fits([*shared, *own]) else [[name] for name in own]:
            if clusters[-1] and not fits([*clusters[-1], *piece]):
                clusters.append(shared)
            clusters[-1] = [*clusters[-1], *piece]
    return clusters


def _homes(component: Component) -> dict[str, str]:
    """The instance of each attribute and part. Where there is only one, each variable stands for itself."""
    owners = component.ground.owners
    homes = {name: owners[name] for name in component.attributes}
    for name, part in component.parts.items():
        found = {owners[place] for place in part.places if place in owners}
        homes[name] = found.pop() if len(found) == 1 else name
    return homes if len({homes[name] for name in component.interface}) > 1 else {name: name for name in homes}


def _hubs(component: Component, homes: dict[str, str]) -> list[str]:
    """What bears on most instances, such as a common cause or a shared net, the most linked first."""
    ground, linked = component.ground, {name: set[str]() for name in homes}
    for name, part in component.parts.items():
        for read in part.reads:
            linked[read].add(homes[name])
            linked[name].add(homes[read])
    for name in component.attributes:
        nodes, seen = [ground.later[name]], set[str]()
        for node in nodes:
            for read in {*(node.parents if node.condition is None else names(node.condition))} - seen:
                seen.add(read)
                source = read.removeprefix(PREVIOUS)
                if (source := component.part_of.get(source, source)) in linked:
                    linked[source].add(homes[name])
                else:
                    nodes.append(ground.later[source])
    carried = {homes[name] for name in component.interface}
    counts = {name: len(linked[name] & carried - {homes[name]}) for name in component.interface}
    hubs = [name for name, count in counts.items() if count >= max(2, len(carried) / 2)]
    return sorted(hubs, key=lambda name: -counts[name])


class _Check(NamedTuple):
    """The comparison with particles so far."""

    particles: Belief = None
    ticks: int = 0
    gaps: int = 0
    total: float = 0.0
    largest: float = 0.0
    lost: bool = False
    """Whether the particles could not follow the evidence."""

    @property
    def how(self) -> Approximation:
        gaps = {
            "mean_gap_to_particles": self.total / max(self.gaps, 1),
            "largest_gap_to_particles": self.largest,
        }
        return Approximation.of(
            "Boyen-Koller clusters", **(gaps if self.ticks else {}), ticks_compared=self.ticks
        )


@dataclass(frozen=True)
class Clustered:
    """The method gives no sign of its own error, so its first ticks are compared with particles, on those of
    `variables` that are not observed."""

    clusters: Engine
    particles: Engine
    variables: list[str]

    def filter(self, evidence: Evidence, belief: Belief = None, skip: int = 0) -> tuple[Estimates, Belief]:
        messages, check = belief or (None, _Check())
        estimates, after = self.clusters.filter(evidence, messages, skip)
        check = self._compare(evidence, messages, check)
        return _labelled(estimates, check), (after, check)

    def smooth(self, evidence: Evidence, belief: Belief = None) -> Estimates:
        messages, check = belief or (None, _Check())
        return _labelled(self.clusters.smooth(evidence, messages), self._compare(evidence, messages, check))

    def lagged(self, evidence: Evidence, lag: int) -> Estimates:
        return _labelled(self.clusters.lagged(evidence, lag), self._compare(evidence, None, _Check()))

    def sample(self, evidence: Evidence, runs: int, random: np.random.Generator) -> Runs:
        return self.particles.sample(evidence, runs, random)

    def widened(self, shape: Shape) -> Engine:
        return Clustered(self.clusters.widened(shape), self.particles.widened(shape), self.variables)

    def _compare(self, evidence: Evidence, messages: Belief, check: _Check) -> _Check:
        if check.lost or check.ticks == _CHECKED:
            return check._replace(particles=None)
        evidence = evidence.part(0, min(evidence.ticks, _CHECKED - check.ticks))
        try:
            theirs, particles = self.particles.filter(evidence, check.particles)
        except ImpossibleTickError:
            raise
        except Error:
            return check._replace(particles=None, lost=True)
        ours, observed = self.clusters.filter(evidence, messages)[0], evidence.observed
        gaps = np.array([_gap(ours, theirs, name) for name in self.variables if name not in observed])
        return _Check(
            particles,
            check.ticks + evidence.ticks,
            check.gaps + gaps.size,
            check.total + float(gaps.sum()),
            float(gaps.max(initial=check.largest)),
        )


def _gap(ours: Estimates, theirs: Estimates, name: str) -> Floats:
    """[tick] The largest difference in the probability of a value."""
    one, other = (
        dict(zip(values, probabilities.T, strict=True))
        for values, probabilities in (each.marginal(name, slice(None)) for each in (ours, theirs))
    )
    gaps: Floats = np.max([abs(one.get(value, 0) - other.get(value, 0)) for value in one | other], axis=0)
    return gaps


class _Labelled(NamedTuple):
    names: Sequence[str]
    ticks: int
    log_evidence: float
    how: Approximation
    unlabelled: Estimates

    def marginal(self, name: str, ticks: slice) -> Marginal:
        return self.unlabelled.marginal(name, ticks)


def _labelled(estimates: Estimates, check: _Check) -> _Labelled:
    return _Labelled(estimates.names, estimates.ticks, estimates.log_evidence, check.how, estimates)
