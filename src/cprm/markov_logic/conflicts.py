"""Which hard formulas and which evidence leave no possible world."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from cprm.errors import Error
from cprm.inference.clauses.network import forced, reduced
from cprm.inference.clauses.search import feasible_world
from cprm.inference.conflict import conflict
from cprm.inference.refusals import ImpossibleError
from cprm.markov_logic.clausal import Clause
from cprm.markov_logic.database import Database, Fact
from cprm.markov_logic.formulas import Formula
from cprm.markov_logic.grounding import ViolationError, ground
from cprm.markov_logic.world import Universe, World, cited
from cprm.prose import some

_SECONDS = 10.0
_SHOWN = 10


def explained(world: World, formulas: Sequence[Formula], clauses: list[Clause]) -> ImpossibleError:
    """The error that names a least set of formulas, and then a least set of facts, that conflict."""
    universe, deadline = world.universe, math.inf

    def impossible(sources: list[int], stated: World) -> bool:
        nonlocal deadline
        if time.monotonic() > deadline:
            raise TimeoutError
        chosen = set(sources)
        try:
            hard = ground(stated, formulas, [each for each in clauses if each.source in chosen]).clauses
            rest = reduced(hard, forced(hard))[0]
            if (rest.weights == np.inf).any():
                feasible_world(rest, np.random.default_rng(0))
        except (ImpossibleError, ViolationError):
            return True
        finally:
            deadline = min(deadline, time.monotonic() + _SECONDS)
        return False

    def given(kept: list[Fact]) -> World:
        """The world in which the other suspects are unknown."""
        loose = {each[:2] for each in suspects} - {each[:2] for each in kept}
        facts = (
            each._replace(value=math.nan) if each[:2] in loose else each for each in universe.database.facts
        )
        return World(Universe(universe.signature, universe.domains, Database(facts)), world.opened)

    sources = [at for at, each in enumerate(formulas) if each.hard]
    blamed: list[Fact] | None = None
    with suppress(TimeoutError, Error):
        sources = conflict(sources, lambda kept: impossible(kept, world))
        names = {atom.functor for each in clauses if each.source in sources for atom, _ in each.literals}
        suspects = [each for each in universe.database.facts if each.name in names and each.value in (0, 1)]
        suspects = list({each[:2]: each for each in suspects}.values())
        blamed = conflict(suspects, lambda kept: impossible(sources, given(kept)))
    parts = [_listed([f"{formulas[at]}{f' ({w})' if (w := formulas[at].where) else ''}" for at in sources])]
    used = dict.fromkeys(a.functor for each in clauses if each.source in sources for a, _ in each.literals)
    declared = {name: universe.signature.predicates[name] for name in used if name in world.relations}
    if blamed != []:
        parts.append(
            "the evidence" if blamed is None else f"the evidence {_listed(list(map(cited, blamed)))}"
        )
    if blocks := [name for name, each in declared.items() if each.exclusive]:
        parts.append(f"the ! in the declaration of {_listed(blocks)}")
    remedy = "Correct one of them, or give a formula a weight."
    if closed := [name for name, each in declared.items() if name not in world.opened and not each.exclusive]:
        remedy += f" Atoms of {_listed(closed)} that the evidence does not list are false."
    error = ImpossibleError(f"no world satisfies the hard formulas {' together with '.join(parts)}", remedy)
    error.where = formulas[sources[-1]].where if sources else None
    return error


def _listed(items: list[str]) -> str:
    return some(items, _SHOWN, " and ")
