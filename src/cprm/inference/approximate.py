"""The queries of `JunctionTree`, for graphs that are too wide for it. Each answer says how good it is."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cprm.errors import Error
from cprm.inference.domains import restrict
from cprm.inference.graph import FactorGraph, Floats, Integers
from cprm.inference.junction import Evidence, Marginals, case_of
from cprm.inference.loopy import TOLERANCE, Beliefs, propagate_beliefs, silence
from cprm.inference.refusals import ImpossibleError
from cprm.inference.sampling import Sampler
from cprm.parallel import Executor

_MOVES = 20
"""Gibbs sweeps that part the copies which resampling makes."""
_ENOUGH, _PLENTY = 100, 2000
"""Effective samples."""
_TRIAL = 40
"""A trial takes one in this many of the samples."""
_AFFORDABLE = 5e7
"""Draws of one variable: a few seconds."""
_HEAVIEST = 1e300
"""The sum of a table must stay finite."""
_SEARCHERS, _MOST_SEARCHERS = 16, 256
_TEMPERATURES = (*np.geomspace(1, 0.05, 200), 1e-9, 1e-9, 1e-9)


class Approximation(NamedTuple):
    method: str
    diagnostics: Mapping[str, float]

    @classmethod
    def of(cls, method: str, **diagnostics: float) -> "Approximation":
        return cls(method, diagnostics)


class Approximator:
    """One graph with its evidence. `order` is the one to draw in: parents first, where there are any."""

    def __init__(
        self, graph: FactorGraph, evidence: Evidence, order: Integers, seed: int = 0, workers: int | None = 1
    ) -> None:
        if not len(order):
            raise Error("the model has no variables", "Declare some instances.")
        if graph.values.max() > _HEAVIEST:
            raise Error(f"weights above {_HEAVIEST:g} cannot be approximated", "Scale their tables down.")
        self._graph, self._order, self._seed = graph, order, seed
        self._executor = Executor(workers)
        self._domains = restrict(graph, case_of(graph, evidence)[0], int(graph.table_sizes().max()), True)
        if not self._domains.sizes.all():
            raise ImpossibleError

    @cached_property
    def _beliefs(self) -> Beliefs:
        beliefs = propagate_beliefs(self._graph, self._domains)
        if beliefs.log_evidence == -np.inf:
            raise ImpossibleError
        return beliefs

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(
            self._graph, self._domains, self._order, self._beliefs.messages, self._seed, self._executor
        )

    def by_propagation(self) -> tuple[Marginals, Approximation]:
        beliefs = self._beliefs
        how = Approximation.of(
            "loopy belief propagation",
            converged=beliefs.residual <= TOLERANCE,
            residual=beliefs.residual,
            sweeps=beliefs.sweeps,
        )
        return Marginals(beliefs.values, self._graph.state_starts, beliefs.log_evidence), how

    def by_sampling(self, samples: int) -> tuple[Marginals, Approximation]:
        starts = self._graph.state_starts
        sums, log_evidence, how = self._tally(samples, starts[-1], lambda states: states + starts[:-1])
        return Marginals(sums, starts, log_evidence), how

    def marginals(self, samples: int) -> tuple[Marginals, Approximation]:
        """By sampling if a trial shows that enough samples would count, and otherwise by propagation.

        Sampling is preferred because it knows its own error. Less is enough if propagation does not settle.
        """
        propagated = self.by_propagation()
        settled = propagated[1].diagnostics["converged"]
        if settled and samples * len(self._order) > _AFFORDABLE:
            return propagated
        with suppress(Error):
            for count in samples // _TRIAL + 1, samples:
                sampled = self.by_sampling(count)
                effective = sampled[1].diagnostics["effective_samples"]
                if effective * samples / count < (_PLENTY if settled else _ENOUGH):
                    return propagated
            return sampled
        return propagated

    def joint(self, scope: Sequence[int], samples: int) -> tuple[tuple[Floats, float], Approximation]:
        """The posterior of some variables together, and the log evidence."""
        shape = self._graph.sizes[list(scope)].tolist()
        sums, log_evidence, how = self._tally(
            samples,
            math.prod(shape),
            lambda states: np.ravel_multi_index(tuple(states.T[scope]), shape)[:, None],
        )
        return (sums.reshape(shape), log_evidence), how

    def _tally(
        self, samples: int, size: int, cells: Callable[[Integers], Integers]
    ) -> tuple[Floats, float, Approximation]:
        """The share of the weight in each of `size` cells. A row is in `cells(states)[row]`."""
        sums, log_total, log_squares = np.zeros(size), -np.inf, -np.inf
        for states, logs in self._sampler.draw(samples):
            before, log_total = log_total, float(np.logaddexp.reduce(logs, initial=log_total))
            log_squares = float(np.logaddexp.reduce(2 * logs, initial=log_squares))
            if log_total > -np.inf:
                hit = cells(states)
                sums *= math.exp(before - log_total)
                sums += np.bincount(hit.ravel(), np.repeat(np.exp(logs - log_total), hit.shape[1]), size)
        how = _weighed("importance sampling", samples, log_total, log_squares)
        return sums, log_total - math.log(samples), how

    def forward(self, count: int) -> Integers:
        """Exact samples, if each factor is a variable's table given earlier ones and nothing is observed."""
        sampler = Sampler(
            self._graph, self._domains, self._order, silence(self._graph), self._seed, self._executor
        )
        return np.concatenate([states for states, _ in sampler.draw(count)])

    def sample(self, count: int, samples: int) -> tuple[Integers, Approximation]:
        """`count` assignments, resampled by weight from `samples` and then moved by Gibbs sweeps."""
        chosen = np.zeros((count, len(self._order)), np.int64)
        (generator,) = self._sampler.generator.spawn(1)  # Its own, as the sampler draws ahead.
        log_total = log_squares = -np.inf
        for states, logs in self._sampler.draw(samples):
            log_batch = float(np.logaddexp.reduce(logs))
            if log_batch > -np.inf:
                log_total = float(np.logaddexp(log_total, log_batch))
                log_squares = float(np.logaddexp.reduce(2 * logs, initial=log_squares))
                rows = np.flatnonzero(generator.random(count) < math.exp(log_batch - log_total))
                chances = np.exp(logs - logs.max())
                chosen[rows] = states[generator.choice(len(states), len(rows), p=chances / chances.sum())]
        how = _weighed("importance resampling with Gibbs sweeps", samples, log_total, log_squares)
        for _ in range(_MOVES):
            self._sampler.sweep(chosen)
        return chosen, how

    def search(self, count: int, samples: int) -> Integers:
        """About `count` assignments, annealed from the best of `samples`, best first. Some may repeat."""
        states, _ = self.sample(min(max(count, _SEARCHERS), _MOST_SEARCHERS), samples)
        best, best_scores = states.copy(), np.full(len(states), -np.inf)
        for temperature in _TEMPERATURES:
            scores: Floats = self._sampler.sweep(states, temperature)
            better = scores > best_scores
            best[better], best_scores[better] = states[better], scores[better]
        return best[np.argsort(-best_scores, kind="stable")]


def _weighed(method: str, samples: int, log_total: float, log_squares: float) -> Approximation:
    if log_total == -np.inf:
        raise Error(
            f"none of {samples:,} samples fits the evidence, which may be impossible",
            "Check the evidence, take more samples, or raise the memory limit.",
        )
    effective = math.exp(2 * log_total - log_squares)
    return Approximation.of(
        method, samples=samples, effective_samples=effective, standard_error=0.5 / math.sqrt(effective)
    )
