"""The interface algorithm on a model whose markings can be listed: exactly, or with Boyen and Koller's
clusters."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np

from cprm import limits
from cprm.coordinated.clusters import cut
from cprm.coordinated.engine import Belief, Marginal, Runs, Value
from cprm.coordinated.evidence import MISSING, Evidence, Shape
from cprm.coordinated.ground import Ground
from cprm.coordinated.inputs import Inputs
from cprm.coordinated.lowering import FIRINGS, Component
from cprm.inference.approximate import Approximation
from cprm.inference.graph import Floats, Integers
from cprm.inference.refusals import TooLargeError
from cprm.inference.temporal.dense import Dense, joint_entries
from cprm.inference.temporal.interface import ImpossibleTickError, Interface, Likelihoods, Sweep
from cprm.limits.coordinated import CELLS

EXACT = math.inf
"""The size of cluster that holds any interface whole."""


class Tabular(Inputs):
    """Each component's interface is cut into clusters of at most the first of `sizes` with which a tick
    fits, unless its `clusters` are given."""

    def __init__(
        self,
        ground: Ground,
        shape: Shape,
        sizes: Sequence[float],
        dropped: Collection[str] = (),
        clusters: Sequence[list[list[str]]] = (),
    ) -> None:
        super().__init__(ground, shape, dropped)
        fitted = [
            (Interface(*each.slices(clusters[at])), clusters[at]) if clusters else _fit(each, sizes)
            for at, each in enumerate(self.components)
        ]
        self.interfaces, self._clusters = [each[0] for each in fitted], [each[1] for each in fitted]
        self._dense: dict[int, Dense | None] = {}
        self._dropped, self._width = dropped, max(1, sum(int(each.starts[-1]) for each in self.interfaces))

    @property
    def exact(self) -> bool:
        return all(len(each) == 1 for each in self._clusters)

    def widened(self, shape: Shape) -> "Tabular":
        try:
            return Tabular(self.ground, shape, (), self._dropped, self._clusters)
        except TooLargeError as error:
            remedy = 'Start the tracker with method="particles".'
            raise TooLargeError(f"with this new kind of evidence, {error.cause}", remedy) from None

    def filter(self, evidence: Evidence, belief: Belief = None, skip: int = 0) -> tuple["Tables", Belief]:
        def sweep(at: int, own: list[Likelihoods], message: Floats | None) -> Sweep:
            dense = None if skip else self._matrix(at)
            found = dense and dense.sweep(own, message, smooth=False)
            return found or self.interfaces[at].filter(own, message, skip)

        sweeps = self._sweeps(evidence, belief, sweep, skip)
        return Tables(self, evidence, sweeps, skip), [each.message for each in sweeps]

    def smooth(self, evidence: Evidence, belief: Belief = None) -> "Tables":
        def sweep(at: int, own: list[Likelihoods], message: Floats | None) -> Sweep:
            dense = self._matrix(at)
            found = dense and dense.sweep(own, message, smooth=True)
            return found or self.interfaces[at].smooth(own, message)

        return Tables(self, evidence, self._sweeps(evidence, belief, sweep), 0)

    def lagged(self, evidence: Evidence, lag: int) -> "Tables":
        sweeps = self._sweeps(evidence, None, lambda at, own, _: self.interfaces[at].lagged(own, lag))
        return Tables(self, evidence, sweeps, 0)

    def viterbi(self, evidence: Evidence) -> tuple[Runs, float]:
        """One run. An attribute that was summed out has `MISSING`, unless it was observed."""
        found = [
            each.viterbi(own) for each, own in zip(self.interfaces, self.likelihoods(evidence), strict=True)
        ]
        runs: Runs = {}
        for name, (component, number, values) in self.readings.items():
            chosen, kind = (
                found[component][0][None, :, number],
                self.components[component].inputs[number].kind,
            )
            if name in self.components[component].unread:
                runs[name] = _observed(evidence, name, len(values))[None]
            elif kind != FIRINGS:
                runs[name] = values[chosen]
        return runs, math.fsum(log for _, log in found)

    def sample(self, evidence: Evidence, runs: int, random: np.random.Generator) -> Runs:
        found = [
            each.sample(own, runs, random)
            for each, own in zip(self.interfaces, self.likelihoods(evidence), strict=True)
        ]
        drawn: Runs = {}
        for name, (component, number, values) in self.readings.items():
            chosen, table = found[component][:, :, number], self.components[component].inputs[number].table
            if table is not None:
                sums = (table[chosen] * _weights(evidence, name, len(values), slice(None))).cumsum(axis=-1)
                chosen = (sums <= random.random((*chosen.shape, 1)) * sums[..., -1:]).sum(axis=-1)
            drawn[name] = values[chosen]
        return drawn

    def posterior(self, component: int, number: int, sweep: Sweep, ticks: slice) -> Floats:
        """[tick, entry] That of one input."""
        source = (sweep.joint and self._dense[component]) or self.interfaces[component]
        return source.read(sweep.posteriors[ticks], number)

    def _matrix(self, at: int) -> Dense | None:
        if at not in self._dense:
            interface = self.interfaces[at]
            entries = joint_entries(interface, *self.components[at].slices(self._clusters[at]))
            self._dense[at] = None if entries is None else Dense(interface, entries)
        return self._dense[at]

    def _sweeps(
        self,
        evidence: Evidence,
        belief: Belief,
        sweep: Callable[[int, list[Likelihoods], Floats | None], Sweep],
        skip: int = 0,
    ) -> list[Sweep]:
        """One for each component. If the evidence is impossible, the earliest such tick is named."""
        remedy = "Use a tracker, which keeps only the latest."
        limits.check("ticks for this model", evidence.ticks - skip, CELLS // self._width, remedy)
        sweeps, impossible = [], []
        for at, likelihoods in enumerate(self.likelihoods(evidence)):
            try:
                sweeps.append(sweep(at, likelihoods, belief[at] if belief else None))
            except ImpossibleTickError as error:
                impossible.append(error.tick)
        if impossible:
            raise ImpossibleTickError(min(impossible))
        return sweeps


class Tables:
    """The `Estimates` of a `Tabular`."""

    def __init__(self, engine: Tabular, evidence: Evidence, sweeps: list[Sweep], skip: int) -> None:
        self._engine, self._evidence, self._skip = engine, evidence, skip
        self._sweeps = sweeps
        self.ticks = evidence.ticks - skip
        self.log_evidence = math.fsum(each.log_evidence for each in sweeps)
        self.how: Approximation | None = None

    @cached_property
    def names(self) -> Sequence[str]:
        return list(self._engine.readings)

    def marginal(self, name: str, ticks: slice) -> Marginal:
        engine = self._engine
        component, number, values = engine.readings[name]
        posterior = engine.posterior(component, number, self._sweeps[component], ticks)
        table = engine.components[component].inputs[number].table
        if table is not None:
            start, stop, _ = ticks.indices(self.ticks)
            weights = _weights(
                self._evidence, name, len(values), slice(self._skip + start, self._skip + stop)
            )
            fit = weights @ table.T
            posterior = (
                np.divide(posterior, fit, out=np.zeros_like(posterior), where=fit > 0) @ table * weights
            )
        if name in engine.ground.states:
            return Marginal(engine.ground.states[name], posterior)
        counts: list[Value] = np.unique(values).tolist()
        return Marginal(counts, posterior @ np.equal.outer(values, np.array(counts)))


def _fit(component: Component, sizes: Sequence[float]) -> tuple[Interface, list[list[str]]]:
    clusters = cut(component, sizes[0])
    try:
        return Interface(*component.slices(clusters)), clusters
    except TooLargeError:
        if len(sizes) == 1:
            raise
    return _fit(component, sizes[1:])


def _weights(evidence: Evidence, name: str, size: int, ticks: slice) -> Floats:
    """[tick, value] An attribute's likelihood."""
    if name not in evidence.columns:
        return np.ones((len(range(evidence.ticks)[ticks]), size))
    column = evidence.columns[name]
    logs = column.logs(np.arange(size))[column.codes[ticks]]
    weights: Floats = np.exp(logs - logs.max(axis=1, keepdims=True))
    return weights


def _observed(evidence: Evidence, name: str, size: int) -> Integers:
    """[tick] The one value that the evidence allows, or `MISSING`."""
    allowed = _weights(evidence, name, size, slice(None)) > 0
    return np.where(allowed.sum(axis=1) == 1, allowed.argmax(axis=1), evidence.forced.get(name, MISSING))
