"""Objects that a later demand needs to have been others.

An effect such as `Rain -> (0.9) Blip(?b)` makes a new object, unless it is chosen to explain `Blip(b1)`. If
that demand comes up only after the choice, the search goes over it again with `b1` in the new one's place.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from cprm.genprob.conditionals import New, is_ground, places
from cprm.genprob.program import Way, blurred, varying
from cprm.genprob.state import State, Step
from cprm.logic.graphs import reached
from cprm.logic.terms import Term, match


def claims(state: State, goals: Iterable[Term]) -> Iterator[tuple[New, Any]]:
    """Each object that an effect has made, with one that could let that effect explain a goal."""
    program = state.program
    made = [step for step in state.steps if step.instance and step.instance.clause in program.claimable]
    if not made:
        return

    def needs(pattern: Term) -> Iterator[Term]:
        state.spend()
        state.check_size(pattern)
        return (need for way in program.ways(pattern) for need in way.needs)

    for pattern in reached(map(blurred, goals), needs):
        for way, step in product(program.ways(pattern), made):
            yield from _claims(state, way, step)


def _claims(state: State, way: Way, step: Step) -> Iterator[tuple[New, Any]]:
    clause, outcome = way.clause, way.clause.outcomes[way.outcome]
    if step.instance is None or (step.instance.clause, step.outcome) != (clause, way.outcome):
        return
    values = match(Term("", outcome.atoms), Term("", step.atoms), step.instance.bindings) or {}
    pairs = zip(varying(clause, outcome), way.values, strict=True)
    fixed = {name: each for name, each in pairs if each is not None and is_ground(each)}
    if any(fixed[name] != values.get(name) for name in clause.keys if name in fixed):
        return
    for name in outcome.fresh:
        if isinstance(own := values.get(name), New) and own not in state.posited:
            for other in [fixed[name]] if name in fixed else state.members(clause.sorts[name]):
                if all(each is not own for _, each in places(Term("", (other,)))):
                    yield own, other
