"""Hundreds of transitions that wait for one resource, turned on and off together.

Looking at each of them whenever the resource comes or goes would make a run quadratic in their number. So
those that ask the same of the busy places leave those tests to a *gate*, a further rule that races for them.
"""

from typing import NamedTuple

import numpy as np

from cprm.xschema.formulas import ONE
from cprm.xschema.program import COMPUTED, EXPONENTIAL, Lowered, Program

_MANY = 8


class Gated(NamedTuple):
    """The rules of `program` are the transitions, and then a gate for each list of `members`.

    `readers` lists the rules that each place bears on.
    """

    program: Program
    members: list[list[int]]
    readers: list[list[int]]


def gated(lowered: Lowered) -> Gated:
    program, arcs = lowered.program(), lowered.arcs
    rules, tests = program.rules, program.tests
    # With a word for each place, each arc has a test of its own.
    owners = np.repeat(np.arange(len(rules)), rules["tests_end"] - rules["tests"])
    test_of, reading = np.lexsort((tests["word"], owners)), arcs["reads"] > 0
    groups = _groups(lowered)
    gates, own_tests = rules[[next(iter(group)) for group in groups]], [tests]
    readers: list[list[int]] = [[] for _ in lowered.places]
    first = len(tests)
    for number, (gate, group) in enumerate(zip(gates, groups, strict=True), len(rules)):
        asked = np.array(list(group.values()))
        own_tests.append(tests[test_of[asked[0]]])
        gate["tests"], gate["checks"], gate["constant"] = first, asked.shape[1], ONE
        first += asked.shape[1]
        tests["need"][test_of[asked]] = tests["room"][test_of[asked]] = reading[asked] = 0
        for place in arcs["place"][asked[0]].tolist():
            readers[place].append(number)
    for rule, place in arcs[["rule", "place"]][reading].tolist():
        readers[place].append(rule)
    if groups:
        program = program._replace(
            rules=np.concatenate([rules, gates], dtype=rules.dtype),
            tests=np.concatenate(own_tests, dtype=tests.dtype),
        )
    return Gated(program, list(map(list, groups)), readers)


def _groups(lowered: Lowered) -> list[dict[int, list[int]]]:
    """Racing transitions of one rank that set the same bounds on busy places, each with those arcs."""
    arcs, places = lowered.arcs, len(lowered.places)
    changing = (arcs["take"] != arcs["give"]) | (arcs["taken"] >= 0)
    waiting = (arcs["reads"] > 0) & (arcs["reads"] != COMPUTED)
    waiting &= lowered.rules["law"][arcs["rule"]] <= EXPONENTIAL
    busy = np.bincount(arcs["place"][waiting], minlength=places) >= _MANY
    busy &= np.bincount(arcs["place"][changing], minlength=places) > 0
    asked: dict[int, list[int]] = {}
    for at in np.flatnonzero(waiting & busy[arcs["place"]]).tolist():
        asked.setdefault(arcs["rule"].item(at), []).append(at)
    groups: dict[tuple[object, ...], dict[int, list[int]]] = {}
    bounds = arcs[["place", "need", "most"]]
    for rule, own in asked.items():
        groups.setdefault((lowered.rules["rank"].item(rule), *bounds[own].tolist()), {})[rule] = own
    return [group for group in groups.values() if len(group) >= _MANY]
