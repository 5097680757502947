"""What all the runs of a simulation share."""

from typing import NamedTuple

import numpy as np

from cprm.inference.markov.chain import Flags
from cprm.xschema.formulas import Floats, Ints, Records, record, records
from cprm.xschema.program import EXPONENTIAL, Lowered, Program
from cprm.xschema.simulation.gates import Gated, gated

WARMED, END = -1, -2
"""In the agenda, they stand where a place would."""

_SEAT = record("first last tree leaf roots inner leaves")
_TREE = record("start leaves roots")
_ROOTS = 16
"""So many sums are searched sooner in a row than through the top of a tree."""
_LISTED = 20_000_000
"""Dependents listed in all. Past this, a transition that has many is given every transition."""


class Plan(NamedTuple):
    """Transitions that race (instantaneous or exponential) have their strengths in trees of sums.

    There is a tree for each rank, the highest first, and last one for the exponential. Its node n is at
    `start + n` and has the children 2n and 2n + 1. The `racers` are at its leaves, and sums are kept up to
    the level that has `roots` nodes. `seats[t]` gives the start of t's tree, its leaf or else 0, and the
    range of `dependents` to look at again when it fires. A gate's members have a tree of their own, which
    starts at its `inner` and has so many `leaves`. After the rules' seats comes one with every rule as a
    dependent, and then one for each place.

    The agenda lists in order the `times` at which `amounts` of tokens are added to `places`. `observed` are
    formulas to average, and a run ends early when `stop`, unless -1, holds or `firings` have been made.
    """

    initial: Ints
    seats: Records
    dependents: Ints
    trees: Records
    racers: Ints
    times: Floats
    places: Ints
    amounts: Ints
    observed: Ints
    watched: Flags
    logged: bool
    stop: int
    firings: int
    seed: np.uint64

    @property
    def totals(self) -> int:
        """How many a run keeps: one for each place, observed formula and rule."""
        return len(self.seats) - 1 + len(self.observed)


def planned(lowered: Lowered) -> tuple[Program, Plan]:
    """The net with its gates, and the plan of a run that ends at time 0 and measures nothing."""
    found = gated(lowered)
    nothing, watched = np.empty(0, np.int64), np.zeros(len(lowered.places), np.bool_)
    agenda = np.zeros(1), np.array([END]), np.zeros(1, np.int64)
    initial = np.array(lowered.initial(), np.int64)
    plan = Plan(initial, *_seating(found), *agenda, nothing, watched, False, -1, -1, np.uint64(0))
    return found.program, plan


def _seating(found: Gated) -> tuple[Records, Ints, Records, Ints]:
    """`seats`, `dependents`, `trees` and `racers`."""
    rules, racers = found.program.rules, list[int]()
    gate_of = {
        member: gate
        for gate, members in enumerate(found.members, len(rules) - len(found.members))
        for member in members
    }
    dependents, spans = _dependents(found, gate_of)
    seats = [[*span, 0, 0, 0, 0, 0] for span in spans]

    def tree(members: list[int], most_roots: int) -> tuple[int, int, int]:
        start, leaves = len(racers), 1 << max(len(members) - 1, 0).bit_length()
        racers.extend([0] * leaves + members + [0] * (leaves - len(members)))
        for leaf, number in enumerate(members, leaves):
            seats[number][2:5] = start, leaf, min(leaves, most_roots)
        return start, leaves, min(leaves, most_roots)

    by_rank: list[list[int]] = [[] for _ in range(rules["rank"].max(initial=0) + 1)]
    for number, (law, rank) in enumerate(rules[["law", "rank"]].tolist()):
        if law <= EXPONENTIAL and number not in gate_of:
            by_rank[rank].append(number)
    trees = [tree(members, _ROOTS if members is by_rank[0] else 1) for members in reversed(by_rank)]
    for members in found.members:
        seats[gate_of[members[0]]][5:] = tree(members, 1)[:2]
    return (
        records(seats, _SEAT),
        np.array(dependents, np.int64),
        records(trees, _TREE),
        np.array(racers, np.int64),
    )


def _dependents(found: Gated, gate_of: dict[int, int]) -> tuple[list[int], list[tuple[int, int]]]:
    """In order, so that a gate comes after its members."""
    (program, _, readers), count = found, len(found.program.rules)
    changed: list[list[int]] = [[] for _ in range(count)]
    for rule, place, take, give, taken in program.arcs[["rule", "place", "take", "give", "taken"]].tolist():
        if take != give or taken >= 0:
            changed[rule].append(place)
    dependents = list(range(count))

    def span(places: list[int], own: set[int]) -> tuple[int, int]:
        if len(dependents) > _LISTED and sum(len(readers[place]) for place in places) > 64:
            return 0, count
        first, stirred = len(dependents), own.union(*(readers[place] for place in places))
        dependents.extend(sorted(stirred | {gate_of[each] for each in stirred if each in gate_of}))
        return first, len(dependents)

    laws = program.rules["law"].tolist()
    spans = [span(changed[at], {at} if law > EXPONENTIAL else set()) for at, law in enumerate(laws)]
    return dependents, [*spans, (0, count), *(span([place], set()) for place in range(len(readers)))]
