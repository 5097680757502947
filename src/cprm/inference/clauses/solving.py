"""Answers for a whole network: propagate, split, solve exactly what fits, and sample or search the rest."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm.inference.approximate import Approximation
from cprm.inference.clauses.chains import Estimate, estimate
from cprm.inference.clauses.exact import Tree
from cprm.inference.clauses.network import Clauses, Part, Truths, components, forced, reduced, split
from cprm.inference.clauses.search import annealed, feasible_world, optimum
from cprm.inference.graph import Floats, Integers
from cprm.inference.refusals import TooLargeError, in_bytes
from cprm.parallel import Executor

MEMORY = 5e8
"""Bytes for the tables of one component, by default."""
_SMALL_BITS, _BATCH = 10, 4000
"""Components of so few bits share a junction tree, until it has that many variables."""
_RELAXED = 25_000
"""Literals up to which the linear relaxation is tried unasked."""
_SAMPLING, _ANNEALING = 5e9, 1e8
"""Visits to a clause, over all components."""


class Settings(NamedTuple):
    memory: float = MEMORY
    """With 0, nothing is solved exactly."""
    exact: bool = False
    """Refuse to approximate."""
    samples: int | None = None
    seed: int = 0
    workers: int | None = None
    scheduler: str | None = None

    def executor(self) -> Executor:
        return Executor(self.workers, scheduler=self.scheduler)


def parts(clauses: Clauses, wanted: NDArray[np.bool_] | None = None, *, batch: bool = True) -> Iterator[Part]:
    """Components, with the small ones in batches. Only those with a wanted atom or a hard clause count."""
    groups = components(clauses)
    bits = np.bincount(groups, np.log2(np.maximum(np.diff(clauses.variable_starts), 2)))
    small = (bits <= _SMALL_BITS) & batch
    names = np.where(
        small, np.cumsum(small * np.bincount(groups)) // _BATCH, len(groups) + np.arange(len(bits))
    )
    names = np.unique(names, return_inverse=True)[1]
    if wanted is not None:
        wanted = wanted.copy()
        wanted[clauses.literals[clauses.starts[:-1][clauses.weights == np.inf]] >> 1] = True
        names[np.bincount(groups[clauses.variables()], wanted, len(bits)) == 0] = -1
    return split(clauses, names[groups])


def marginals(
    clauses: Clauses, wanted: NDArray[np.bool_], tags: Callable[[Integers], Integers], settings: Settings
) -> tuple[Floats, Approximation | None]:
    """[atom] The probability of each that is wanted. Raises `ImpossibleError` if no world is possible.

    `tags(atoms)` is [atom, place]: a number for each of its constants, or -1.
    """
    known = forced(clauses)
    rest, found = reduced(clauses, known)[0], np.zeros((known < 0).sum())
    wide: list[Part] = []
    wanted, solved = wanted[known < 0], 0
    for part in parts(rest, wanted):
        if (tree := Tree(part.clauses, settings.memory)).fits:
            found[part.atoms] = tree.solve().marginals
        elif wanted[part.atoms].any():
            wide.append(part)
        else:
            feasible_world(part.clauses, np.random.default_rng(settings.seed))
    estimates: list[Estimate] = []
    for part, share in _shares(wide, settings):
        how = share * _SAMPLING, settings.samples, settings.seed, settings.executor()
        own = partial(tags, np.flatnonzero(known < 0)[part.atoms])
        estimates.append(estimate(part.clauses, wanted[part.atoms], own, *how))
        found[part.atoms] = estimates[-1].marginals
        solved += len(part.atoms)
    result = known.astype(np.float64)
    result[known < 0] = found.clip(0, 1)
    if not estimates:
        return result, None
    return result, Approximation.of(
        "Gibbs sampling with tempering" if any(each.tempered for each in estimates) else "Gibbs sampling",
        converged=all(each.converged for each in estimates),
        standard_error=max(each.standard_error for each in estimates),
        r_hat=max(each.r_hat for each in estimates),
        samples=min(each.sweeps for each in estimates),
        sampled_atoms=solved,
        **({"missed_a_mode": True} if any(each.overlooks for each in estimates) else {}),
    )


def best_world(clauses: Clauses, settings: Settings, seconds: float) -> tuple[Truths, bool]:
    """A world of least cost, and whether that is proved. Branch and bound may take so many seconds."""
    world = forced(clauses)
    rest, found = reduced(clauses, world)[0], np.zeros((world < 0).sum(), np.int8)
    wide: list[Part] = []
    for part in parts(rest):
        if (tree := Tree(part.clauses, settings.memory)).fits:
            found[part.atoms] = tree.best()
        else:
            wide.append(part)
    optimal, deadline = True, time.monotonic() + seconds
    for part, share in _shares(sorted(wide, key=lambda each: len(each.members)), settings):
        left = deadline - time.monotonic()
        best, proved = None, False
        if left > 0:
            best, proved = optimum(part.clauses, left)
        elif settings.memory and len(part.clauses.literals) <= _RELAXED:
            best, proved = optimum(part.clauses, math.inf, branch=False)
        if best is None or not proved:
            searched = annealed(part.clauses, share * _ANNEALING, settings.seed, settings.executor())
            best = searched if best is None else min(searched, best, key=part.clauses.cost)
        found[part.atoms] = best
        optimal &= proved or part.clauses.cost(best) == 0
    world[world < 0] = found
    return world, optimal


def _shares(wide: list[Part], settings: Settings) -> list[tuple[Part, float]]:
    """Each component that does not fit, with its share of the work."""
    if wide and settings.exact:
        raise TooLargeError(
            f"a component of {max(len(each.atoms) for each in wide):,} atoms cannot be solved exactly "
            f"within the memory limit of {in_bytes(settings.memory)}",
            "Raise the limit, give more evidence, or accept an approximation.",
        )
    sizes = [len(each.clauses.literals) + len(each.atoms) for each in wide]
    return [(part, max(size / sum(sizes), 0.02)) for part, size in zip(wide, sizes, strict=True)]
