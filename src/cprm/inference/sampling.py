"""Approximate inference by drawing assignments: importance sampling, and Gibbs sweeps that improve them."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from cprm.inference.compiled import kernel, lean
from cprm.inference.domains import Domains
from cprm.inference.graph import FactorGraph, Floats, Integers
from cprm.inference.loopy import Messages
from cprm.parallel import Executor

_CELLS = 1 << 18
"""In the batch of one thread."""
_FLATTEST = math.log(1e-2)
"""No message may put a state further than this below its best, as it may be wrong."""


class _Links(NamedTuple):
    """Each variable's factors."""

    starts: Integers
    """[variable + 1] Where its rows begin."""
    rows: Integers
    """[link, 3] A factor, the variable's stride in it, and 1 if it is the factor's last to be drawn."""
    guide: Floats
    """For each state left, the log of what the variable's other factors are expected to make of it."""
    logs: Floats
    """Of `graph.values`."""


class Sampler:
    """Draws the variables in `order`, each by the factors that it completes and messages from the others.

    For a Bayesian network in topological order, `silence` for messages makes this likelihood weighting.
    """

    def __init__(
        self,
        graph: FactorGraph,
        domains: Domains,
        order: Integers,
        messages: Messages,
        seed: int,
        executor: Executor,
    ) -> None:
        self._graph, self._domains, self._order, self._executor = graph, domains, order, executor
        self._links = _link(graph, domains, order, messages)
        self._rows = _CELLS // len(order) + 1
        self.generator = np.random.default_rng(seed)

    def draw(self, count: int) -> Iterator[tuple[Integers, Floats]]:
        """Batches of assignments with their log weights, whose mean estimates the evidence."""
        sizes = (min(self._rows, count - done) for done in range(0, count, self._rows))
        return self._passes((np.zeros((size, len(self._order)), np.int64) for size in sizes), 1.0, fresh=True)

    def sweep(self, states: Integers, temperature: float = 1.0) -> Floats:
        """Draw each variable of each row anew, given all the others. Give each row's log product."""
        batches = (states[start : start + self._rows] for start in range(0, len(states), self._rows))
        return np.concatenate([scores for _, scores in self._passes(batches, temperature, fresh=False)])

    def _passes(
        self, batches: Iterable[Integers], temperature: float, *, fresh: bool
    ) -> Iterator[tuple[Integers, Floats]]:
        """The random numbers are drawn here, in order, so that any number of threads gives one answer."""
        graph = self._graph
        visit = partial(_visit, graph, self._domains, self._links, self._order, fresh, temperature)

        def work(job: tuple[Floats, Integers]) -> tuple[Integers, Floats]:
            draws, states = job
            scores, scratch = np.empty(len(states)), np.empty((2, graph.sizes.max()))
            visit(draws, states, scores, np.empty_like(graph.table_starts), scratch)
            return states, scores

        return self._executor.map(work, ((self.generator.random(each.shape), each) for each in batches))


def _link(graph: FactorGraph, domains: Domains, order: Integers, messages: Messages) -> _Links:
    variables, widths = graph.scope_variables, np.diff(graph.scope_starts)
    factors = np.repeat(np.arange(len(widths)), widths)
    later = graph.scope_starts[factors + 1] - 1 - np.arange(len(variables))
    strides = np.ones_like(variables)
    for distance in range(1, widths.max()):
        slots = np.flatnonzero(later == distance)
        strides[slots] = strides[slots + 1] * graph.sizes[variables[slots + 1]]
    turns = np.argsort(order)[variables]
    last_turns = np.zeros_like(widths)
    np.maximum.at(last_turns, factors, turns)
    completes = turns == last_turns[factors]

    slots = np.repeat(np.arange(len(variables)), graph.sizes[variables])
    kept = np.arange(len(slots)) - messages.starts[slots]
    heard = ~completes[slots] & (kept < domains.sizes[variables[slots]])
    places = graph.state_starts[variables[slots]] + kept
    guide = np.full(graph.state_starts[-1], -np.inf)
    guide[places[kept < domains.sizes[variables[slots]]]] = 0
    np.add.at(guide, places[heard], messages.logs[heard])
    guide -= np.repeat(np.maximum.reduceat(guide, graph.state_starts[:-1]), graph.sizes)

    rows = np.stack([factors, strides, completes], axis=1)[np.argsort(variables, kind="stable")]
    with np.errstate(divide="ignore"):
        logs = np.log(graph.values)
    starts = np.append(0, np.cumsum(np.bincount(variables, minlength=len(order))))
    return _Links(starts, rows, np.maximum(guide, _FLATTEST), logs)


@kernel
def _visit(
    graph: FactorGraph,
    domains: Domains,
    links: _Links,
    order: Integers,
    fresh: bool,
    temperature: float,
    draws: Floats,
    states: Integers,
    scores: Floats,
    entries: Integers,
    scratch: Floats,
) -> None:
    """Draw each variable of each row once. `entries[factor]` follows the row's place in that table."""
    for row in range(len(states)):
        for factor in range(len(entries)):
            entries[factor] = graph.table_starts[factor]
        for variable in order:
            for link in range(links.starts[variable], links.starts[variable + 1]):
                entries[links.rows[link, 0]] += links.rows[link, 1] * states[row, variable]
        score = 0.0
        for variable in order:
            first, now = graph.state_starts[variable], states[row, variable]
            logs = scratch[0, : domains.sizes[variable]]
            for kept in range(len(logs)):
                step = domains.states[first + kept] - now
                logs[kept] = links.guide[first + kept] if fresh else 0.0
                for link in range(links.starts[variable], links.starts[variable + 1]):
                    if links.rows[link, 2] or not fresh:
                        logs[kept] += links.logs[entries[links.rows[link, 0]] + links.rows[link, 1] * step]
            choice, log_chance = _choose(logs, scratch[1], temperature, draws[row, variable])
            states[row, variable] = domains.states[first + choice]
            for link in range(links.starts[variable], links.starts[variable + 1]):
                entries[links.rows[link, 0]] += links.rows[link, 1] * (states[row, variable] - now)
            score -= log_chance if fresh else 0.0
        for factor in range(len(entries)):
            score += links.logs[entries[factor]]
        scores[row] = score


@lean
def _choose(logs: Floats, sums: Floats, temperature: float, uniform: float) -> tuple[int, float]:
    """An index drawn by its log weight, and the log of its chance. If none is possible, any will do."""
    top, total = -np.inf, 0.0
    for log in logs:
        top = max(top, log)
    if top == -np.inf or len(logs) == 1:
        return int(uniform * len(logs)), 0.0
    for index in range(len(logs)):
        if logs[index] > -np.inf:  # Most states of a helper are ruled out.
            total += math.exp((logs[index] - top) / temperature)
        sums[index] = total
    index = 0
    while sums[index] <= uniform * total and sums[index] < total:
        index += 1
    return index, (logs[index] - top) / temperature - math.log(total)
