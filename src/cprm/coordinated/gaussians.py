"""Continuous attributes, each a linear Gaussian of others, with its numbers chosen by a discrete regime."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cprm.coordinated.specification import REGIME, Normal, Specification, parents_first, public
from cprm.errors import Error, Location, located, unknown
from cprm.inference.graph import Floats
from cprm.inference.kalman import Dynamics
from cprm.limits.coordinated import MAGNITUDE
from cprm.logic.expressions import Apply, Expression, Name, fold, write
from cprm.relational.classes import PREVIOUS, Class
from cprm.relational.drafts import Declared, Draft, Recipe
from cprm.relational.scope import Scope, condition
from cprm.relational.tables import Rule, Type

MOMENTS = ("mean", "sd")
"""The values of a continuous attribute's marginal."""


class Gaussian(NamedTuple):
    """In regime r its mean is `offsets[r] + weights[r] @ parents`, and its standard deviation
    `deviations[r]`."""

    regime: str
    """A discrete attribute that users do not see: the number of the first rule that holds."""
    parents: tuple[str, ...]
    """Continuous attributes, now or as `previous.NAME`."""
    weights: Floats
    offsets: Floats
    deviations: Floats
    opening: tuple[int, ...]
    """The regimes of the first tick."""
    later: tuple[int, ...]

    @property
    def switched(self) -> bool:
        return len(self.opening) > 1 or len(self.later) > 1


def declare(draft: Draft, name: str, rules: Sequence[Normal], where: Location | None = None) -> None:
    """Give a class the regime of a continuous attribute."""

    def recipe(initially: bool) -> Recipe | None:
        own = [
            Rule(condition(each.condition) if each.condition else 1.0, tuple(row), where=each.where)
            for each, row in zip(rules, np.eye(len(rules)).tolist(), strict=True)
            if each.initially == initially
        ]
        return (lambda scope: scope.rules(own)) if own else None

    if not (later := recipe(False)):
        raise Error(
            f"{name} has no distribution for later ticks", "Add `otherwise: normal(MEAN, SD)`.", where
        )
    if name in draft.attributes or _regime(name, draft.name) in draft.attributes:
        raise Error(f"{draft.name}.{name} is declared twice", "Rename or remove one.", where)
    regimes = Type(tuple(f"rule{at}" for at in range(len(rules))))
    draft.add(Declared(_regime(name, draft.name), regimes, recipe(True), later, where))


def _regime(name: str, declarer: str) -> str:
    """Each class has its own, since one that overrides an attribute may give it other rules."""
    return f"{name}:{declarer}{REGIME}"


def ground_gaussians(specification: Specification) -> dict[str, Gaussian]:
    """Those of every instance, each after its parents of the same tick."""
    found = {}
    for instance, of in specification.skeleton.instances.items():
        for name, declarer in _declarers(specification, of).items():
            rules, regime = specification.continuous[declarer][name], f"{instance}.{_regime(name, declarer)}"
            found[public(f"{instance}.{name}")] = _gaussian(
                specification, instance, of, public(regime), rules
            )
    order = parents_first({name: each.parents for name, each in found.items()}, found)
    return {name: found[name] for name in order}


def dynamics(gaussians: Mapping[str, Gaussian], regimes: Sequence[int]) -> Dynamics:
    """How some attributes, which include all their parents, move together when each is in one regime."""
    position = {name: at for at, name in enumerate(gaussians)}
    now, before = np.zeros((2, len(position), len(position)))
    for row, (each, regime) in enumerate(zip(gaussians.values(), regimes, strict=True)):
        for parent, weight in zip(each.parents, each.weights[regime], strict=True):
            (before if parent.startswith(PREVIOUS) else now)[row, position[parent.removeprefix(PREVIOUS)]] = (
                weight
            )
    spread = np.eye(len(position))
    # Parents come first, so substitution inverts I - now, and zeros stay exact.
    for row in range(len(position)):
        spread[row] += now[row] @ spread
    chosen = np.array(
        [
            (each.offsets[at], each.deviations[at])
            for each, at in zip(gaussians.values(), regimes, strict=True)
        ]
    )
    return Dynamics(spread @ before, spread @ chosen[:, 0], spread * chosen[:, 1])


def _declarers(specification: Specification, of: Class) -> dict[str, str]:
    """For each continuous attribute of a class, the class whose rules it follows."""
    return {name: base for base in of.lineage for name in specification.continuous.get(base, {})}


def _gaussian(
    specification: Specification, instance: str, of: Class, regime: str, rules: Sequence[Normal]
) -> Gaussian:
    skeleton, behaviour = specification.skeleton, specification.behaviours.get(of.name)
    constants = specification.shared.extend(*([behaviour.net] if behaviour else [])).values()
    opening = [at for at, rule in enumerate(rules) if rule.initially]
    later = [at for at, rule in enumerate(rules) if not rule.initially]

    def parent(chain: str, at: int) -> str:
        slots, end, rest, previous = Scope(skeleton.classes, of, later=at not in (opening or later)).follow(
            chain
        )
        if rest not in (known := _declarers(specification, end)):
            raise unknown("continuous attribute or parameter", chain, [*known, *constants])
        reached = skeleton.reach(instance, [slot.name for slot in slots])
        if len(reached) != 1 or any(slot.multiple or slot.uncertain for slot in slots):
            raise Error(
                f"{chain} does not lead to one certain instance", "Use single references that are set."
            )
        return PREVIOUS * previous + public(f"{reached[0]}.{rest}")

    terms: list[dict[str, float]] = []
    deviations = []
    for at, rule in enumerate(rules):
        with located(rule.where):
            terms.append({})
            for chain, weight in _linear(fold(rule.mean, constants)).items():
                key = chain and parent(chain, at)
                terms[-1][key] = terms[-1].get(key, 0.0) + weight
            deviation = fold(rule.deviation, constants)
            sizes = map(abs, terms[-1].values())
            if isinstance(deviation, tuple) or not all(
                0 <= each <= MAGNITUDE for each in (deviation, *sizes)
            ):
                raise Error(
                    f"normal({write(rule.mean)}, {write(rule.deviation)}) is no distribution",
                    f"Give numbers up to {MAGNITUDE:g}, and a deviation from 0.",
                )
            deviations.append(deviation)
    parents = tuple(dict.fromkeys(key for each in terms for key in each if key))
    weights = np.array([[each.get(key, 0.0) for key in ("", *parents)] for each in terms])
    return Gaussian(
        regime,
        parents,
        weights[:, 1:],
        weights[:, 0],
        np.array(deviations),
        tuple(opening or later),
        tuple(later),
    )


def _linear(mean: Expression) -> dict[str, float]:
    """The weight of each name, and under "" the constant."""

    def scaled(part: Expression, factor: float) -> dict[str, float]:
        return {name: weight * factor for name, weight in _linear(part).items()}

    match mean:
        case Name(text):
            return {text: 1.0}
        case Apply("neg", (part,)):
            return scaled(part, -1)
        case Apply("+" | "-" as sign, (left, right)):
            one, other = _linear(left), scaled(right, -1 if sign == "-" else 1)
            return {name: one.get(name, 0.0) + other.get(name, 0.0) for name in one | other}
        case Apply("*", (float(factor), part)) | Apply("*", (part, float(factor))):
            return scaled(part, factor)
        case Apply("/", (part, float(divisor))) if divisor:
            return scaled(part, 1 / divisor)
        case Apply():
            raise Error(f"{write(mean)} is not linear", "Write a mean like `0.9 * previous.level + 2`.")
    return {"": mean}
