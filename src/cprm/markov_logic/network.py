"""A theory grounded on some evidence, and the answers about it in the user's names."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from numbers import Real
from typing import Any, Unpack

import numpy as np

from cprm import limits
from cprm.errors import Error, unknown, whole
from cprm.inference.approximate import Approximation
from cprm.inference.clauses import solving
from cprm.inference.graph import Floats, Integers
from cprm.inference.refusals import ImpossibleError
from cprm.limits.markov_logic import SAMPLES
from cprm.logic.terms import Term, Var
from cprm.markov_logic.clausal import HIDDEN, Clause
from cprm.markov_logic.conflicts import explained
from cprm.markov_logic.database import respelled
from cprm.markov_logic.formulas import Formula
from cprm.markov_logic.grounding import ground
from cprm.markov_logic.results import AtomPosterior, BestWorld, Summary
from cprm.markov_logic.world import FALSE, TRUE, World
from cprm.networks import question

_PROOF_SECONDS = 600.0


class Options(question.Options, total=False):
    """As for a network, but `memory` is for one component, and `method` is `sampling` or `search`."""

    scheduler: str | None


class GroundNetwork:
    """The ground clauses that the evidence leaves open. It can be asked many times."""

    def __init__(
        self, world: World, formulas: Sequence[Formula], clauses: list[Clause], asked: Sequence[Term]
    ) -> None:
        self._world, self._formulas, self._lifted = world, formulas, clauses
        self.clauses = ground(world, formulas, clauses).clauses
        matching: dict[str, list[Integers]] = defaultdict(list)
        for pattern in asked:
            matching[pattern.functor].append(self._matching(pattern))
        self._asked = {
            name: np.unique(np.concatenate(each)) if each[1:] else each[0] for name, each in matching.items()
        }

    def query(self, **options: Unpack[Options]) -> AtomPosterior:
        wanted = np.zeros(self._world.atoms, np.bool_)
        for name, keys in self._asked.items():
            atoms = self._world.relations[name][keys]
            wanted[atoms[atoms >= 0]] = True
        with self._explaining():
            found, how = solving.marginals(self.clauses, wanted, self._world.constants, settings(options))
        return AtomPosterior(partial(_rows, self._world, self._asked, found), how)

    def most_probable(self, *, prove: bool | float = False, **options: Unpack[Options]) -> BestWorld:
        """With `prove`, components too wide for the junction tree go to branch and bound.

        A number gives the seconds that this may take; True gives ten minutes.
        """
        if not (isinstance(prove, Real) and prove >= 0):
            raise Error(f"prove cannot be {prove!r}", "Give True, or a number of seconds.")
        seconds = _PROOF_SECONDS if prove is True else float(prove)
        with self._explaining():
            world, optimal = solving.best_world(self.clauses, settings(options), seconds)
        true = {name for name, _ in self._world.named(np.flatnonzero(world))}
        rows = partial(_rows, self._world, self._asked, world.astype(np.float64))
        asked = frozenset(atom for atom, value, is_open in rows(least=1) if is_open)
        cost = self.clauses.cost(world)
        how = None if optimal else Approximation.of("simulated annealing", proved=False)
        return BestWorld(asked, frozenset(true - asked), cost, how, rows)

    def cost(self, true_atoms: Iterable[str]) -> float:
        """Of the world in which just these of the open atoms are true; infinite if it is impossible."""
        numbers, world = (
            dict(self._world.named(np.arange(self._world.atoms))),
            np.zeros(self._world.atoms, np.int8),
        )
        if any(name.startswith(HIDDEN) for name in self._world.relations):
            raise Error("this theory has formulas with hidden parts", "Give the world as evidence instead.")
        for atom in map(respelled, [true_atoms] if isinstance(true_atoms, str) else true_atoms):
            if atom not in numbers:
                raise Error(f"{atom} is not an open atom", "Leave out what the evidence decides.")
            world[numbers[atom]] = 1
        variables = self.clauses.variables()
        blocks = np.bincount(variables) > 1
        return self.clauses.cost(world) if (np.bincount(variables, world)[blocks] == 1).all() else math.inf

    def summary(self) -> Summary:
        hard = int((self.clauses.weights == np.inf).sum())
        counts = {"open atoms": self._world.atoms, "clauses": len(self.clauses.weights), "hard clauses": hard}
        return Summary("ground network", counts)

    def __repr__(self) -> str:
        return f"<{self.summary()}>"

    def _matching(self, pattern: Term) -> Integers:
        universe, relation = self._world.universe, self._world.relations[pattern.functor]
        types = universe.signature.predicates[pattern.functor].types
        sizes = {v: size for v, size in zip(pattern.args, relation.shape, strict=True) if isinstance(v, Var)}
        grid = dict(zip(sizes, np.indices(tuple(sizes.values()), sparse=True), strict=True))
        keys = np.zeros((), np.int64)
        for each, kind, size in zip(pattern.args, types, relation.shape, strict=True):
            keys = keys * size + (grid[each] if isinstance(each, Var) else universe.codes[kind][each])
        return keys.ravel()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except ImpossibleError:
            raise explained(self._world, self._formulas, self._lifted) from None


def _rows(
    world: World, asked: dict[str, Integers], found: Floats, least: float = 0
) -> Iterator[tuple[str, float, bool]]:
    values = np.append(found, [0, 0])
    values[TRUE], values[FALSE] = 1, 0
    for name, keys in asked.items():
        atoms = world.relations[name][keys]
        keys, atoms = keys[values[atoms] >= least], atoms[values[atoms] >= least]
        given, chances = world.universe.given.get(name, (keys[:0], found[:0]))
        is_open = ~np.isin(keys, given[(chances == 0) | (chances == 1)])
        yield from zip(
            world.universe.names(name, keys), values[atoms].tolist(), is_open.tolist(), strict=True
        )


def settings(options: Options) -> solving.Settings:
    for name in options.keys() - Options.__annotations__.keys():
        raise unknown("option", name, Options.__annotations__)
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if not (isinstance(memory := given.get("memory", 0), Real) and 0 <= float(memory) < 1e18):
        raise Error(f"cannot work in {memory!r} bytes", "Give the memory limit as a number from 0 up.")
    given |= {
        name: whole(name, given[name], least)
        for name, least in (("samples", 1), ("seed", 0), ("workers", 1))
        if name in given
    }
    limits.check("samples", options.get("samples") or 0, SAMPLES, "Ask for fewer.")
    if (method := given.pop("method", None)) is not None:
        if method not in ("sampling", "search"):
            raise unknown("method", method, ("sampling", "search"))
        if options.get("exact"):
            raise Error(f"{method} is not exact", "Ask for one or the other.")
        given["memory"] = 0
    return solving.Settings(**given)
