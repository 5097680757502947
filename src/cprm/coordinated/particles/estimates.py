"""Marginals read off weighted particles, and how far they can be trusted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cprm.coordinated.engine import Marginal
from cprm.coordinated.gaussians import MOMENTS
from cprm.coordinated.particles.stepping import Cloud, Stepper
from cprm.inference.approximate import Approximation
from cprm.inference.compiled import borrowing_kernel, index
from cprm.inference.graph import Floats, Integers
from cprm.inference.markov.chain import Flags

_WORTH_APART = 150
"""Resampling by block has a bias that more particles do not lessen. It measures like the noise of so many."""


class Tally(NamedTuple):
    """One tick. Count c takes the `values` from `starts[c]`, with their `shares`."""

    chances: Floats
    starts: Integers
    values: Integers
    shares: Floats
    moments: Floats
    """[switched attribute] Its mean and standard deviation."""
    error: float
    effective: float

    @classmethod
    def of(
        cls, stepper: Stepper, cloud: Cloud, weights: Floats, apart: Flags, ancestors: Integers | None = None
    ) -> "Tally":
        """Particles that have one of the `ancestors[block]` in common are worth no more than one draw."""
        merged = weights
        if ancestors is not None:
            merged = np.zeros((len(weights), ancestors.max() + 1))
            np.add.at(merged, (np.arange(len(weights))[:, None], ancestors), weights)
        effective = 1 / np.square(merged).sum(axis=1)
        layout, counts = stepper.layout, stepper.counts(cloud.values)
        chances = np.einsum("vn,vn->v", cloud.chances, weights[stepper.chance_blocks]).clip(0, 1)
        starts, values, shares = (
            np.zeros(len(counts) + 1, np.int64),
            np.empty(counts.size, np.int64),
            np.empty(counts.size),
        )
        _histograms(counts, layout.variable_blocks[len(layout.sizes) :], weights, starts, values, shares)
        values, shares = values[: starts[-1]].copy(), shares[: starts[-1]].clip(0, 1)
        moments = [np.empty((0, 2))]
        for family, normals in zip(stepper.families, cloud.normals, strict=True):
            own, means = weights[family.blocks, :, None], normals.means
            mean = (own * means).sum(axis=1, keepdims=True)
            variance = (own * (normals.variances + (means - mean) ** 2)).sum(axis=1)
            moments.append(np.stack([mean.ravel(), np.sqrt(variance.clip(0)).ravel()], axis=1))
        every = np.append(chances, shares)
        spreads = np.maximum.reduceat(
            every * (1 - every), np.append(layout.offsets[:-1], len(chances) + starts[:-1])
        )
        worth = np.where(apart[layout.region_of], np.minimum(effective, _WORTH_APART), effective)
        error = np.sqrt(spreads / worth[layout.variable_blocks]).mean()
        return cls(
            chances, starts, values, shares, np.concatenate(moments), float(error), float(effective.mean())
        )

    def checked(self, other: "Tally", offsets: Integers, ratio: float) -> "Tally":
        """With the error that the gap to an independent filter shows, if that is larger.

        The other has `ratio` times the variance. Its gap also holds the error that builds up over the ticks.
        """
        owners = [np.repeat(np.arange(len(each.starts) - 1), np.diff(each.starts)) for each in (self, other)]
        owner, values = np.concatenate(owners), np.append(self.values, other.values)
        order = np.lexsort((values, owner))
        firsts = np.flatnonzero(np.diff(owner[order], prepend=-1) | np.diff(values[order], prepend=-1))
        gaps = np.zeros(len(self.starts) - 1)
        np.maximum.at(
            gaps,
            owner[order[firsts]],
            abs(np.add.reduceat(np.append(self.shares, -other.shares)[order], firsts)),
        )
        gaps = np.append(gaps, np.maximum.reduceat(abs(self.chances - other.chances), offsets[:-1]))
        return self._replace(error=max(self.error, gaps.mean() * math.sqrt(math.pi / 2 / (1 + ratio))))


class Tallies:
    """The `Estimates` of a particle filter."""

    def __init__(
        self,
        stepper: Stepper,
        tallies: Sequence[Tally],
        log_evidence: float,
        method: str,
        **diagnostics: float,
    ) -> None:
        self._layout, self._switched = (
            stepper.layout,
            {name: at for at, name in enumerate(stepper.continuous)},
        )
        self.names: Sequence[str] = [*self._layout.variables, *self._switched]
        self.ticks, self.log_evidence = len(tallies), log_evidence
        chances, starts, values, shares, moments, errors, effective = zip(*tallies, strict=True)
        self._chances, self._moments = np.stack(chances), np.stack(moments)
        self._values, self._shares = np.concatenate(values), np.concatenate(shares)
        self._starts = np.stack(starts) + np.cumsum([0, *map(len, values)])[:-1, None]
        self.how: Approximation | None = Approximation.of(
            method,
            **diagnostics,
            standard_error=math.fsum(errors) / len(errors),
            effective_samples=math.fsum(effective) / len(effective),
            fewest_effective_samples=min(effective),
        )

    def marginal(self, name: str, ticks: slice) -> Marginal:
        if name in self._switched:
            return Marginal(MOMENTS, self._moments[ticks, self._switched[name]])
        layout = self._layout
        at = layout.variables[name]
        if at < len(layout.sizes):
            return Marginal(
                layout.ground.states[name], self._chances[ticks, layout.offsets[at] : layout.offsets[at + 1]]
            )
        firsts, lasts = self._starts[ticks, at - len(layout.sizes) :][:, :2].T
        rows = np.repeat(np.arange(len(firsts)), lasts - firsts)
        entries = np.arange(len(rows)) + (lasts - (lasts - firsts).cumsum())[rows]
        counts, columns = np.unique(self._values[entries], return_inverse=True)
        probabilities = np.zeros((len(firsts), len(counts)))
        probabilities[rows, columns] = self._shares[entries]
        return Marginal(counts.tolist(), probabilities)


@borrowing_kernel
def _histograms(
    counts: Integers, blocks: Integers, weights: Floats, starts: Integers, values: Integers, shares: Floats
) -> None:
    for row in range(len(counts)):
        first = last = starts[row]
        for particle in range(counts.shape[1]):
            weight, at = weights[index(blocks[row]), particle], first
            if weight > 0:
                while at < last and values[index(at)] != counts[row, particle]:
                    at += 1
                if at == last:
                    values[at], shares[at], last = counts[row, particle], 0.0, last + 1
                shares[index(at)] += weight
        starts[row + 1] = last
