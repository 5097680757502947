"""Exact inference on a factor graph: plan once, then answer any evidence."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from cprm.inference.decoding import Collected, best_first, collect_exactly, decode, states_of
from cprm.inference.domains import restrict
from cprm.inference.graph import FactorGraph, Floats, Integers
from cprm.inference.ordering import search_order
from cprm.inference.plan import Plan, build_plan, measure
from cprm.inference.propagation import propagate
from cprm.inference.refusals import ImpossibleError, TooLargeError, in_bytes
from cprm.limits.networks import MEMORY_BYTES

Evidence = Mapping[int, int] | None
"""Variable -> its observed state. Soft evidence is one more factor: see `JunctionTree.times`."""

_HARD = 4e6
"""Multiplications from which it pays to plan anew for each evidence."""
_PRUNING_PAYS = 6
"""Multiplications for each entry of the factors from which it pays to look for impossible states."""
_DRAWS = 1 << 20
_NO_COUNTS = np.empty(0)


class Cost(NamedTuple):
    """What a query will take. Both are infinite if no workable plan was found."""

    multiplications: float
    """In the pass up. All marginals take three times as many."""
    bytes: float


class Marginals:
    """`marginals[variable]` is its posterior: a view of `values` from `starts[variable]` on."""

    __slots__ = ("log_evidence", "starts", "values")

    def __init__(self, values: Floats, starts: Integers, log_evidence: float) -> None:
        self.values = values
        self.starts = starts
        self.log_evidence = log_evidence
        """The log of the product of the factors, summed over the assignments that fit the evidence."""

    def __getitem__(self, variable: int) -> Floats:
        return self.values[self.starts[variable] : self.starts[variable + 1]]

    def __len__(self) -> int:
        return len(self.starts) - 1


class Explanation(NamedTuple):
    states: Integers
    """[variable] Its state. One that was summed out has -1, unless its state is certain."""
    log_probability: float
    """The log of the product of the factors, evidence included."""


class _Schedule(NamedTuple):
    order: Integers | None
    plan: Plan | None
    cost: Cost


class JunctionTree:
    """A graph with a plan for it. Its queries may run in several threads at once.

    `order` is an elimination order to use as it is; without one, a good one is searched for. `maximised`
    names the variables that `most_probable` assigns, while it sums out the rest; they come last in the
    order. A query raises `ImpossibleError` for evidence of probability zero, and `TooLargeError` if its
    tables would take more than `memory` bytes.
    """

    def __init__(
        self,
        graph: FactorGraph,
        order: Sequence[int] | Integers | None = None,
        *,
        maximised: Sequence[int] | None = None,
        memory: float = MEMORY_BYTES,
    ) -> None:
        self.memory = memory
        self._last = np.zeros_like(graph.sizes)
        self._last[slice(None) if maximised is None else list(maximised)] = 1
        self._searches = order is None
        if order is None:
            self._adopt(graph, search_order(graph, graph.sizes, self._last, runs=8))
            return
        given = np.array(order, np.int64)
        if not np.array_equal(np.sort(given), np.arange(len(graph.sizes))):
            raise ValueError("an order lists every variable once")
        self._adopt(graph, given[np.argsort(self._last[given], kind="stable")])

    def _adopt(self, graph: FactorGraph, order: Integers | None) -> None:
        self.graph = graph
        self._general = self._schedule(order, graph.sizes)
        self.general_cost = self._general.cost
        """What a query takes with no evidence, which only ever makes it cheaper."""
        work, size = self.general_cost
        self.cheap = size <= self.memory and work < _HARD
        """Whether a query costs too little for a smaller graph or a new plan to be worth making."""
        table_sizes = graph.table_sizes()
        self._largest_table = int(table_sizes.max(initial=1))
        self._easy = self.cheap or (size <= self.memory and not self._searches)
        self._prunes = not self._easy or bool(work > _PRUNING_PAYS * table_sizes.sum())
        self._width = int(graph.state_starts[-1]) + 1

    def times(self, likelihoods: Mapping[int, Floats]) -> "JunctionTree":
        """The tree with soft evidence: a weight for each state of some variables."""
        tree = copy(self)
        tree._adopt(
            self.graph.times([[each] for each in likelihoods], [*likelihoods.values()]), self._general.order
        )
        return tree

    def cost(self, evidence: Evidence = None) -> Cost:
        """What a query with this evidence will take at most."""
        return self._schedule_for(case_of(self.graph, evidence)[0]).cost

    def marginals(self, evidence: Evidence = None, counts: Floats = _NO_COUNTS) -> Marginals:
        """The posterior of every variable.

        Each factor's posterior is added into `counts`, if given, which is laid out like `graph.values`. Tied
        factors add into one table, as the expected counts of EM do.
        """
        row = self.batch(case_of(self.graph, evidence), counts)[0]
        log_evidence = row.item(-1)
        if log_evidence == -np.inf:
            raise ImpossibleError
        return Marginals(row[:-1], self.graph.state_starts, log_evidence)

    def batch(self, cases: Integers, counts: Floats = _NO_COUNTS) -> Floats:
        """A row for each row of `cases`: every marginal, then the log evidence.

        `cases[row, variable]` is a state or -1. An impossible case gets zeros, and minus infinity.
        """
        if not self._easy and len(cases) > 1:
            return np.concatenate([self.batch(case[None], counts) for case in cases])
        results = np.empty((len(cases), self._width))
        if len(cases):
            plan, room = self._prepare(cases[0])
            propagate(self.graph, plan, cases, self._largest_table, self._prunes, room, results, counts)
        return results

    def log_evidence(self, evidence: Evidence = None) -> float:
        """`marginals(evidence).log_evidence` from one pass; minus infinity if it is impossible."""
        return self._collect(evidence, maximise=False)[0].log_total

    def rules_out(self, evidence: Evidence) -> bool:
        """Whether the evidence is shown to be impossible. That may be missed if it is too large to sum."""
        observed = case_of(self.graph, evidence)[0]
        if not restrict(self.graph, observed, self._largest_table, True).sizes.all():
            return True
        try:
            return self.log_evidence(evidence) == -np.inf
        except TooLargeError:
            return False

    def most_probable(self, evidence: Evidence = None) -> Explanation:
        return self.k_best(1, evidence)[0]

    def k_best(self, k: int, evidence: Evidence = None) -> list[Explanation]:
        """The k most probable assignments, best first; fewer if no more are possible."""
        up, first = self._collect(evidence, maximise=True)
        if up.log_total == -np.inf:
            raise ImpossibleError
        return [Explanation(*found) for found in best_first(self.graph, up, first, k)]

    def sample(self, count: int, evidence: Evidence = None, seed: int = 0) -> Integers:
        """[sample, variable] Independent draws from the posterior."""
        up, _ = self._collect(evidence, maximise=False)
        if up.log_total == -np.inf:
            raise ImpossibleError
        samples = np.full((count, len(self.graph.sizes)), -1)
        generator, scratch = np.random.default_rng(seed), np.empty(self._width)
        for part in _parts(samples):
            decode(
                self.graph, up, len(self.graph.table_starts) + 1, generator.random(part.shape), part, scratch
            )
            part[:] = states_of(self.graph, up.domains, part)
        return samples

    def _collect(self, evidence: Evidence, *, maximise: bool) -> tuple[Collected, int]:
        """The pass up, and the first node that takes a maximum."""
        observed = case_of(self.graph, evidence)[0]
        plan, room = self._prepare(observed)
        first = len(plan.operands)
        if maximise:
            buckets = plan.axes[plan.axis_starts[len(self.graph.table_starts) + 1 : -1], 0]
            first -= int(self._last[buckets].sum())
        domains = restrict(self.graph, observed, self._largest_table, self._prunes)
        return collect_exactly(self.graph, plan, domains, room, first), first

    def _prepare(self, observed: Integers) -> tuple[Plan, Floats]:
        """The plan for some evidence, and room for its tables."""
        _, plan, cost = self._schedule_for(observed)
        if plan is None or cost.bytes > self.memory:
            need = "far more" if plan is None else f"{in_bytes(cost.bytes)}, which is more"
            raise TooLargeError(
                f"exact inference needs {need} than the memory limit of {in_bytes(self.memory)}",
                "Raise the limit, ask about fewer variables, or accept an approximation.",
            )
        try:
            return plan, np.empty(int(cost.bytes) // 8)
        except MemoryError:
            cause = f"exact inference needs {in_bytes(cost.bytes)}, which this machine does not have"
            raise TooLargeError(cause, "Ask about fewer variables, or accept an approximation.") from None

    def _schedule_for(self, observed: Integers) -> _Schedule:
        if self._easy:
            return self._general
        sizes = restrict(self.graph, observed, self._largest_table, True).sizes
        if not sizes.all():
            return self._schedule(np.arange(len(sizes)), np.ones_like(sizes))
        known = self._schedule(self._general.order, sizes)
        if not self._searches or (known.cost.multiplications < _HARD and known.cost.bytes <= self.memory):
            return known
        found = self._schedule(search_order(self.graph, sizes, self._last, runs=0.7), sizes)
        return min(known, found, key=lambda each: (each.cost.bytes > self.memory, _effort(each.cost)))

    def _schedule(self, order: Integers | None, sizes: Integers) -> _Schedule:
        if order is None:
            return _Schedule(None, None, Cost(np.inf, np.inf))
        plan = build_plan(self.graph, sizes, order)
        work, held = measure(plan, sizes, len(self.graph.table_starts), np.empty(len(plan.operands)))
        return _Schedule(order, plan, Cost(work, 8 * held))


def case_of(graph: FactorGraph, evidence: Evidence) -> Integers:
    """[1, variable] The observed state, or -1."""
    sizes = graph.sizes
    case = np.empty((1, len(sizes)), np.int64)
    case.fill(-1)
    if evidence:
        for variable, state in evidence.items():
            if not 0 <= state < sizes.item(variable):
                raise ValueError(f"variable {variable} has no state {state}")
            case[0, variable] = state
    return case


def _effort(cost: Cost) -> float:
    """Filling and rescaling an entry takes about as long as four multiplications."""
    return cost.multiplications + cost.bytes / 2


def _parts(samples: Integers) -> Iterator[Integers]:
    rows = _DRAWS // (samples.shape[1] + 1) + 1
    return (samples[start : start + rows] for start in range(0, len(samples), rows))
