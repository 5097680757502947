"""The least costly world of clauses too wide for the junction tree: by annealing, or with a proof."""

from typing import NamedTuple

import numpy as np

from cprm.errors import Error
from cprm.inference.clauses.moves import NEVER, Chain, Terrain
from cprm.inference.clauses.network import Clauses, Truths, owners
from cprm.inference.refusals import ImpossibleError
from cprm.parallel import Executor

_RESTARTS = 4
_PILOT = 16
_PATIENCE = 60.0
"""Seconds to look for any world that satisfies the hard clauses."""


class _Job(NamedTuple):
    terrain: Terrain
    budget: float
    seed: np.random.SeedSequence


def annealed(clauses: Clauses, budget: float, seed: int, executor: Executor) -> Truths:
    """The best world of a few runs that share `budget`, in visits to a clause. It is a possible one."""
    terrain, seeds = Terrain.of(clauses), np.random.SeedSequence(seed).spawn(_RESTARTS)
    return min(
        executor.map(_anneal, [_Job(terrain, budget / _RESTARTS, each) for each in seeds]), key=clauses.cost
    )


def _anneal(job: _Job) -> Truths:
    clauses, generator = job.terrain.every.clauses, np.random.default_rng(job.seed)
    soft = np.abs(clauses.weights[(clauses.weights < np.inf) & (clauses.weights != 0)])
    low, high = np.quantile(soft, [0.2, 0.6]) if len(soft) else (1.0, 1.0)
    chain, ladder = Chain(job.terrain, 1, 0.0, generator), np.ones((1, 2))
    sweeps = _PILOT
    for _ in range(2):
        before, coolness = chain.work, np.geomspace(0.7 / high, 20 / low, sweeps)
        hardness = np.maximum(np.geomspace(2, 200, sweeps), 4 * high * coolness)
        found = chain.run(ladder, np.stack([coolness, hardness], axis=1))
        sweeps = int(np.clip(sweeps * job.budget / (chain.work - before), _PILOT, 20_000))
    chain.restart(found.best if found.best_costs[1] == 0 else feasible_world(clauses, generator))
    steep = np.geomspace(coolness[-1] / (1 if found.best_costs[1] == 0 else 30), 1e4 / low, _PILOT)
    return chain.run(ladder, np.stack([steep, steep * NEVER], axis=1)).best


def feasible_world(clauses: Clauses, generator: np.random.Generator) -> Truths:
    """A world in which every hard clause holds. Raises `ImpossibleError` if it is proved that none does."""
    hard = clauses.hard()
    chain = Chain(Terrain.of(hard), 1, 0.0, generator)
    for sweeps in 10, 100, 1000:
        found = chain.run(np.ones((1, 2)), np.repeat(np.geomspace(2, 20, sweeps)[:, None], 2, axis=1))
        if found.best_costs[1] == 0:
            return found.best
        if chain.work > 1e8:
            break
    world, _ = optimum(hard, _PATIENCE)
    if world is None:
        raise Error("no world was found that satisfies the hard formulas", "Give some of them a weight.")
    return world


def optimum(clauses: Clauses, seconds: float, *, branch: bool = True) -> tuple[Truths | None, bool]:
    """By branch and bound: the best world found in the time, and whether none is better.

    Without `branch`, only the linear relaxation is solved, which gives a world if its answer is whole.
    Each soft clause that is not a unit gets a variable that is 1 where its weight is paid.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import coo_array

    atoms, weights, of = clauses.atoms, clauses.weights, owners(clauses.starts)
    members, signs = clauses.literals >> 1, 1.0 - 2 * (clauses.literals & 1)
    soft = weights < np.inf
    unit = soft & (np.diff(clauses.starts) == 1)
    paid = soft & ~unit
    slack = atoms + np.cumsum(paid) - 1
    linear = np.bincount(members[unit[of]], -weights[unit] * signs[unit[of]], atoms)
    # A wanted clause has one row: its literals and its slack sum to 1 or more. An unwanted one has a row for
    # each literal: its slack is at least that literal.
    wanted, unwanted = ~unit & (weights >= 0), (paid & (weights < 0))[of]
    row, count = np.cumsum(wanted) - 1, int(wanted.sum())
    own = count + np.arange(unwanted.sum())
    variables = clauses.variables()
    blocked = np.flatnonzero(np.diff(clauses.variable_starts)[variables] > 1)
    blocks, block = np.unique(variables[blocked], return_inverse=True)
    rows, columns, values = zip(
        (row[of][wanted[of]], members[wanted[of]], signs[wanted[of]]),
        (row[wanted & paid], slack[wanted & paid], np.ones((wanted & paid).sum())),
        (own, members[unwanted], -signs[unwanted]),
        (own, slack[of][unwanted], np.ones(len(own))),
        (count + len(own) + block, blocked, np.ones(len(block))),
        strict=True,
    )
    denied = np.bincount(of, signs < 0, len(weights))
    lower = np.concatenate([1 - denied[wanted], signs[unwanted] < 0, np.ones(len(blocks))])
    upper = np.append(np.full(count + len(own), np.inf), np.ones(len(blocks)))
    costs = np.append(linear, np.abs(weights[paid]))
    places = np.concatenate(rows), np.concatenate(columns)
    matrix = coo_array((np.concatenate(values), places), (len(lower), len(costs)))
    found = milp(
        costs,
        integrality=(np.arange(len(costs)) < atoms * branch).astype(np.int64),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(matrix, lower, upper),
        options={"time_limit": max(seconds, 0.01), "mip_rel_gap": 0},
    )
    if found.status == 2:
        raise ImpossibleError
    if found.x is None or abs(found.x[:atoms] - found.x[:atoms].round()).max() > 1e-5:
        return None, False
    return found.x[:atoms].round().astype(np.int8), found.status == 0
