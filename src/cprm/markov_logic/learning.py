"""Weights from data: by pseudo-likelihood, or by the likelihood of some predicates given the rest."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
from scipy.optimize import minimize

from cprm import limits
from cprm.errors import Error, unknown, whole
from cprm.inference.approximate import Approximation
from cprm.inference.clauses.solving import MEMORY
from cprm.inference.graph import Floats
from cprm.limits.markov_logic import FORMULAS
from cprm.logic.terms import Term, Var, substitute
from cprm.markov_logic.clausal import Converter
from cprm.markov_logic.database import Database
from cprm.markov_logic.formulas import NOT, Formula
from cprm.markov_logic.grounding import ground
from cprm.markov_logic.likelihoods import Example, Likelihood, PseudoLikelihood
from cprm.markov_logic.network import settings
from cprm.markov_logic.results import Fit
from cprm.markov_logic.theory import MarkovLogic
from cprm.markov_logic.world import Universe, World

METHODS = ("pseudo-likelihood", "discriminative")
_COMPLETIONS = 20
"""Worlds that stand for a database with soft evidence."""
_ROUNDS, _DRAWS = 40, 100


def learn(
    theory: MarkovLogic,
    databases: Any,
    predicates: Sequence[str],
    *,
    method: str = METHODS[0],
    prior: float = 1.0,
    unit_clauses: bool = True,
    iterations: int | None = None,
    memory: float = MEMORY,
    seed: int = 0,
    **others: Any,
) -> MarkovLogic:
    """Each database is a world of its own, in which what is not given is false.

    `prior` is the standard deviation of a Gaussian around each given weight, or around 0. With
    `unit_clauses`, a predicate that has no formula to itself gets one, for how common it is.
    """
    for name in others:
        raise unknown("option", name, learn.__kwdefaults__ or ())
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    memory = settings({"memory": memory}).memory
    if not (isinstance(prior, Real) and prior >= 1e-6):
        raise Error(f"the prior's standard deviation cannot be {prior!r}", "Give a positive number.")
    iterations = None if iterations is None else whole("iterations", iterations)
    generator = np.random.default_rng(whole("the seed", seed, 0))
    worlds = _worlds(databases, predicates)
    mentioned = {kind: dict(constants) for kind, constants in theory.mentioned.items()}
    formulas = list(_spelled_out(theory.formulas, [theory.universe(each) for each in worlds], mentioned))
    formulas += _units(theory, predicates) if unit_clauses else ()
    free = np.array([not (each.hard or each.fixed) for each in formulas], np.bool_)
    if not free.any():
        raise Error("the theory has no weight to learn", "Add a formula without a full stop.")
    start = np.array([0.0 if each.hard else each.weight or 0.0 for each in formulas])
    cases = [
        (theory.universe(each, mentioned), share)
        for world in worlds
        for each, share in _completed(world, generator)
    ]
    examples = (_example(*case, formulas, [name]) for case in cases for name in predicates)
    objective: PseudoLikelihood | Likelihood = PseudoLikelihood(examples)
    weights, fit = _climbed(objective, start, start, free, prior, iterations)
    if method == "discriminative":
        objective = Likelihood((_example(*case, formulas, predicates) for case in cases), memory)
        if objective.exact:
            weights, fit = _climbed(objective, weights, start, free, prior, iterations)
        else:
            weights, fit = _climbed_by_samples(objective, weights, start, free, prior, iterations, generator)
    learned = (
        each._replace(weight=weight) if learns else each
        for each, weight, learns in zip(formulas, weights.tolist(), free, strict=True)
    )
    return MarkovLogic(theory.signature, learned, mentioned, theory.values, fit)


def _worlds(databases: Any, predicates: Sequence[str]) -> list[Database]:
    """A file of nothing but the answers belongs with the one beside it that has none of them."""
    single = isinstance(databases, Mapping | str) or not isinstance(databases, Iterable)
    worlds: list[Database] = []
    last: set[bool] = set()
    for database in map(Database.of, [databases] if single else databases):
        kinds = {each.name in predicates for each in database.facts}
        if len(kinds) == len(last) == 1 and kinds != last:
            worlds[-1], last = worlds[-1] | database, set()
        else:
            worlds, last = [*worlds, database], kinds
    if not any(each.facts for each in worlds):
        raise Error("there is nothing to learn from", "Give one or more databases.")
    return worlds


def _completed(database: Database, generator: np.random.Generator) -> Iterator[tuple[Database, float]]:
    """Worlds with their shares. Each soft atom is true in as many of them as its probability says."""
    for fact in (each for each in database.facts if each.value != each.value):
        raise Error(f"{fact.atom} is unknown", "Learning needs it true, false or probable.", fact.where)
    soft = {
        each[:2]: each.value for each in database.facts if isinstance(each.value, float) and each.value % 1
    }
    count = _COMPLETIONS if soft else 1
    draws = {key: (generator.permutation(count) + generator.random()) / count < p for key, p in soft.items()}
    for at in range(count):
        facts = (f._replace(value=float(draws[f[:2]][at])) if f[:2] in soft else f for f in database.facts)
        yield Database(facts, database.domains) if soft else database, 1 / count


def _spelled_out(
    formulas: Iterable[Formula], universes: list[Universe], mentioned: dict[str, dict[str, None]]
) -> Iterator[Formula]:
    """A formula for each choice of constants for the `+` variables. Every world gets those constants."""
    count = 0
    for formula in formulas:
        if formula.hard or not formula.templates:
            yield formula
            continue
        kinds = [formula.types[each] for each in formula.templates]
        for kind in kinds:
            mentioned.setdefault(kind, {}).update((c, None) for each in universes for c in each.domains[kind])
        count += (size := math.prod(len(mentioned[kind]) for kind in kinds))
        what = f"formulas ({formula.text} stands for {size:,})"
        limits.check(what, count, FORMULAS, "Use fewer + variables.", formula.where)
        for constants in product(*(mentioned[kind] for kind in kinds)):
            body = substitute(formula.body, dict(zip(formula.templates, constants, strict=True)))
            yield formula._replace(body=body, templates=())


def _units(theory: MarkovLogic, predicates: Sequence[str]) -> Iterator[Formula]:
    bodies = (each.body.args[0] if each.body.functor == NOT else each.body for each in theory.formulas)
    general = (b for b in bodies if len({each for each in b.args if isinstance(each, Var)}) == len(b.args))
    covered = {each.functor for each in general}
    for name in predicates:
        predicate = theory.signature.predicates[name]
        if name not in covered and not predicate.exclusive:
            types = {Var(f"a{at}"): kind for at, kind in enumerate(predicate.types, 1)}
            yield Formula(Term(name, tuple(types)), None, types)


def _example(universe: Universe, share: float, formulas: list[Formula], names: Sequence[str]) -> Example:
    """The network over some predicates, given all the others, with the world that the data has."""
    World(universe, ())  # It checks the ! blocks of the data.
    world = World(universe, names, ignored=names)
    converter = Converter(universe.signature, universe.domains, hide=False)
    clauses = [each for at, formula in enumerate(formulas) for each in converter.clauses(formula, at)]
    grounding = ground(world, formulas, clauses)
    truth = np.zeros(world.atoms, np.int8)
    for name in names:
        relation = world.relations[name]
        keys, values = universe.given.get(name, (relation.keys[:0], np.zeros(0)))
        atoms = relation[keys[values == 1]]
        truth[atoms[atoms >= 0]] = 1
    variables = grounding.clauses.variables()
    for variable in np.flatnonzero((np.bincount(variables) > 1) & (np.bincount(variables, truth) == 0)):
        ((atom, _),) = world.named(world.variable_starts[variable : variable + 1])
        raise Error(
            f"no atom of the ! block of {atom} is true in the data", "Learning needs one in each block."
        )
    if (grounding.clauses.hard().true_literals(truth) == 0).any():
        ground(World(universe, ()), formulas, clauses)  # It names the formula that the data breaks.
    return Example(grounding, truth, len(formulas), share)


def _climbed(
    objective: PseudoLikelihood | Likelihood,
    start: Floats,
    means: Floats,
    free: Any,
    prior: float,
    iterations: int | None,
) -> tuple[Floats, Fit]:
    """L-BFGS. Each weight is measured in its own standard error, as their counts differ a millionfold."""
    weights, used = start.copy(), 0
    most = iterations or 1000

    def loss(steps: Floats, origin: Floats, scales: Floats) -> tuple[float, Floats]:
        weights[free] = origin + steps * scales
        value, gradient = objective(weights)
        gaps = (weights - means)[free] / prior
        return gaps @ gaps / 2 - value, (gaps / prior - gradient[free]) * scales

    # The curvature changes much on the way, so it is taken anew a few times.
    for limit in 10, 20, 40, most:
        origin, scales = weights[free], 1 / np.sqrt(objective.curvature(weights)[free] + prior**-2 + 1e-6)
        options: Any = {"maxiter": min(limit, most - used), "ftol": 1e-12, "gtol": 1e-4, "maxcor": 30}
        found = minimize(loss, 0 * origin, (origin, scales), "L-BFGS-B", jac=True, options=options)
        weights[free], used = origin + found.x * scales, used + found.nit
        if ((converged := bool(abs(found.jac).max() < 1e-2)) and found.nit < limit) or used >= most:
            break
    return weights, Fit(objective.name, objective(weights)[0], used, converged, None)


def _climbed_by_samples(
    objective: Likelihood,
    start: Floats,
    means: Floats,
    free: Any,
    prior: float,
    iterations: int | None,
    generator: np.random.Generator,
) -> tuple[Floats, Fit]:
    """Damped Newton steps on the means and covariance of sampled counts. The later steps are averaged."""
    weights, rounds, path, gradients = start.copy(), iterations or _ROUNDS, [], []
    for _ in range(rounds):
        gradient, spread = objective.sampled(weights, _DRAWS, generator)
        gradient, spread = gradient[free] - (weights - means)[free] / prior**2, spread[:, free]
        # A formula that never varied in the sample may still be steep, so its gradient damps it too.
        damping = prior**-2 + 0.05 * (spread**2).sum(axis=0) + 0.5 * np.abs(gradient) + 1e-6
        scaled = spread / damping
        inner = np.linalg.solve(np.eye(len(spread)) + scaled @ spread.T, scaled @ gradient)
        weights[free] += 0.7 * (gradient / damping - scaled.T @ inner)
        path.append(weights.copy())
        gradients.append(gradient / np.sqrt((spread**2).sum(axis=0) + prior**-2 + 1e-6))
    residual = float(abs(np.mean(gradients[rounds // 2 :], axis=0)).max())
    how = Approximation.of("Gibbs sampling", gradient_in_deviations=residual, samples=rounds * _DRAWS)
    return np.mean(path[rounds // 2 :], axis=0), Fit(objective.name, None, rounds, residual < 0.5, how)
