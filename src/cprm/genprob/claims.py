"""Objects that a later demand needs to have been others.

An effect such as `Rain -> (0.9) Blip(?b)` makes a new object, unless it is chosen to explain `Blip(b1)`. If
that demand comes up only after the choice, the search goes over it again with `b1` in the new one's place.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from cprm.genprob.conditionals import New, is_ground, places
from cprm.genprob.program import blurred
from cprm.genprob.state import State, check_size
from cprm.logic.graphs import reached
from cprm.logic.terms import Term


def claims(state: State, goals: Iterable[Term]) -> Iterator[tuple[New, Any]]:
    """Each object that an effect has made, with one that could let that effect explain a goal."""
    program = state.program
    made = [
        (step.instance, step.outcome)
        for step in state.steps
        if step.instance and step.instance.clause in program.claimable
    ]
    if not made:
        return

    def needs(pattern: Term) -> Iterator[Term]:
        state.spend()
        check_size(pattern)
        return (need for way in program.ways(pattern) for need in way.needs)

    for way in (each for pattern in reached(map(blurred, goals), needs) for each in program.ways(pattern)):
        clause = way.clause
        for instance in (each for each, number in made if each.clause is clause and number == way.outcome):
            fixed = [None if each is None or not is_ground(each) else each for each in way.values]
            if any(each not in (None, own) for each, own in zip(fixed, instance.key, strict=False)):
                continue
            for name, value in zip(
                clause.outcomes[way.outcome].fresh, fixed[len(instance.key) :], strict=True
            ):
                if (own := state.object((instance, name), name)) not in state.aliases:
                    others = state.members(clause.sorts[name]) if value is None else [value]
                    yield from ((own, each) for each in others if own not in _within(each))


def _within(value: Any) -> Iterator[Any]:
    return (each for _, each in places(Term("", (value,))))
