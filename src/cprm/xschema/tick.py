"""One tick of the step clock, as a graph of its choices that merges those with the same outcome.

A node is a row: the marking, the phase, and two sets of transitions as bits. In the phase `CHOOSING` the
marking stays that from which the step started, and the sets hold the transitions still undecided and those
chosen. Only transitions that can affect each other are drawn among, so independent ones add no orderings.
"""

from typing import NamedTuple

import numpy as np

from cprm.inference.compiled import borrowing, borrowing_kernel, inlined
from cprm.xschema.firing import amounts, contenders, fire_wide, report, value
from cprm.xschema.formulas import Floats, Ints
from cprm.xschema.program import BAD_STRENGTH, EXPONENTIAL, WORD_BITS, Program
from cprm.xschema.table import Slots, copy, hashed, intern

BEFORE, CHOOSING, AFTER = range(3)
FULL, CYCLIC = -1, -2
_UNDECIDED, _CHOSEN = range(2)
_OUT, _LIVE, _IN = range(3)


class Graph(NamedTuple):
    """Node 0 is given. The edges of node n start at `starts[n]`; `sizes` counts the nodes and the edges.

    An edge has a target, a probability, and the instantaneous transition that it fires or else -1. `mass` is
    the probability of reaching each node, and `order` ends up with the final nodes at its start.
    """

    rows: Ints
    slots: Slots
    starts: Ints
    targets: Ints
    labels: Ints
    chances: Floats
    mass: Floats
    order: Ints
    sizes: Ints


class Scratch(NamedTuple):
    """`row` is a node in the making; `strengths` and `status` are by transition.

    The others are by resource: each place's tokens, and then its free room.
    """

    row: Ints
    strengths: Floats
    status: Ints
    left: Ints
    wanted: Ints
    marks: Ints


def row_width(program: Program) -> int:
    return len(program.fields) + 1 + 2 * (len(program.rules) // WORD_BITS + 1)


@borrowing_kernel
def tick(program: Program, graph: Graph, scratch: Scratch) -> int:
    """Build the graph and return its number of final nodes, or `FULL` or `CYCLIC`."""
    sizes, node = graph.sizes, 0
    sizes[0], sizes[1] = 1, 0
    most = 2 * len(program.rules) + 1
    while node < sizes[0]:
        if sizes[0] + most >= len(graph.rows) or sizes[1] + most > len(graph.targets):
            return FULL
        first = graph.starts[node] = sizes[1]
        row = graph.rows[node]
        if row[len(program.fields)] == CHOOSING:
            _choose(program, graph, scratch, row)
        else:
            _settle(program, graph, scratch, row)
        _merge(graph, first)
        node += 1
    graph.starts[node] = sizes[1]
    return _flow(graph)


@borrowing
def _settle(program: Program, graph: Graph, scratch: Scratch, row: Ints) -> None:
    """Fire an instantaneous transition; or, before the step, go on to it if there is none."""
    strengths, status, new = scratch.strengths, scratch.status, scratch.row
    top = contenders(program, row, strengths)
    if top <= 0:
        if row[len(program.fields)] == BEFORE:
            copy(row, new)
            new[len(program.fields)] = CHOOSING
            for transition in range(len(strengths)):
                if strengths[transition] > 0:
                    _flip(program, new, _UNDECIDED, transition)
            _propose(graph, new, 1.0, -1)
        return
    rivals = seed = 0
    for transition in range(len(strengths)):
        status[transition] = _OUT
        if strengths[transition] > 0 and program.rules[transition].rank > 0:
            status[transition] = _LIVE
            if program.rules[transition].rank == top:
                rivals, seed = rivals + 1, transition
    if rivals > 1:
        _spread_life(program, scratch, row)
        _gather_dependent(program, scratch, seed)
    status[seed] = _IN
    for transition in range(len(strengths)):
        if status[transition] == _IN and strengths[transition] > 0 and program.rules[transition].rank == top:
            copy(row, new)
            fire_wide(program, transition, row, new)
            _propose(graph, new, strengths[transition], transition)


@inlined
def _writes(arc: np.void) -> bool:
    changes: bool = arc["take"] != arc["give"] or arc["taken"] >= 0
    return changes


@borrowing
def _spread_life(program: Program, scratch: Scratch, row: Ints) -> None:
    """Make `_LIVE` every instantaneous transition that might fire before time passes."""
    status, changed = scratch.status, scratch.marks
    _clear(changed)
    grown = True
    while grown:
        grown = False
        for transition in range(len(status)):
            if program.rules[transition].rank == 0:
                continue
            arcs = program.arcs[program.arc_starts[transition] : program.arc_starts[transition + 1]]
            stirred, stuck = status[transition] == _LIVE, False
            for arc in arcs:
                if changed[arc.place]:
                    stirred |= arc.reads != 0
                else:
                    stuck |= not arc.need <= row[arc.place] <= arc.most
            if stirred and not stuck:
                status[transition] = _LIVE
                for arc in arcs:
                    if _writes(arc) and not changed[arc.place]:
                        changed[arc.place] = grown = True


@borrowing
def _gather_dependent(program: Program, scratch: Scratch, seed: int) -> None:
    """Take `_IN` the live transitions linked to `seed` by places that one writes and another reads."""
    status, read, written = scratch.status, scratch.marks, scratch.marks[len(program.fields) :]
    _clear(read)
    grown = True
    while grown:
        grown = False
        for transition in range(len(status)):
            if status[transition] != _LIVE:
                continue
            arcs = program.arcs[program.arc_starts[transition] : program.arc_starts[transition + 1]]
            linked = transition == seed
            for arc in arcs:
                linked |= (arc.reads & written[arc.place]) | (_writes(arc) & read[arc.place]) != 0
            if linked:
                status[transition], grown = _IN, True
                for arc in arcs:
                    read[arc.place] |= arc.reads
                    written[arc.place] |= _writes(arc)


@borrowing
def _choose(program: Program, graph: Graph, scratch: Scratch, row: Ints) -> None:
    """Decide on one more timed transition; or, if none is left, fire those chosen."""
    status, new = scratch.status, scratch.row
    copy(row, new)
    seed = _drop_losers(program, scratch, row)
    if seed < 0:
        for transition in range(len(status)):
            if _has(program, row, _CHOSEN, transition):
                fire_wide(program, transition, row, new)
                _flip(program, new, _CHOSEN, transition)
        new[len(program.fields)] = AFTER
        _propose(graph, new, 1.0, -1)
        return
    top = _gather_rivals(program, scratch, row, seed)
    for transition in range(seed, len(status)):
        rule = program.rules[transition]
        if status[transition] != _IN or rule.priority != top:
            continue
        # Drawing among all and then tossing for eligibility is the same as drawing among the eligible.
        weight = value(program, rule.weight, row)
        rate = value(program, rule.strength, row) if rule.law == EXPONENTIAL else np.inf
        if not 0 < weight < np.inf:
            report(program, BAD_STRENGTH, transition)
        _flip(program, new, _UNDECIDED, transition)
        _propose(graph, new, weight * np.exp(-rate), -1)
        _flip(program, new, _CHOSEN, transition)
        _propose(graph, new, weight * -np.expm1(-rate), -1)
        _flip(program, new, _CHOSEN, transition)
        _flip(program, new, _UNDECIDED, transition)


@borrowing
def claim(program: Program, at: int, row: Ints) -> tuple[int, int]:
    """The tokens and the room that arc `at` uses up."""
    take, give = amounts(program, program.arcs[at], row)
    bounded = program.fields[program.arcs[at].place].capacity >= 0
    return take, give - take if bounded and give > take else 0


@borrowing
def _drop_losers(program: Program, scratch: Scratch, row: Ints) -> int:
    """Drop the undecided for which the chosen leave too little. The rest are `_LIVE`: return the first."""
    places, left, wanted = len(program.fields), scratch.left, scratch.wanted
    _clear(wanted)
    for place in range(places):
        capacity = program.fields[place].capacity
        left[place] = row[place]
        left[places + place] = int(value(program, capacity, row)) - row[place] if capacity >= 0 else 0
    for transition in range(len(program.rules)):
        if _has(program, row, _CHOSEN, transition):
            _add_claims(program, transition, row, left, -1)
    seed = -1
    for transition in range(len(program.rules) - 1, -1, -1):
        scratch.status[transition] = _OUT
        if _has(program, row, _UNDECIDED, transition):
            fits = True
            for at in range(program.arc_starts[transition], program.arc_starts[transition + 1]):
                place = program.arcs[at].place
                take, room = claim(program, at, row)
                fits &= take <= left[place] and (room == 0 or room <= left[places + place])
            if fits:
                scratch.status[transition], seed = _LIVE, transition
                _add_claims(program, transition, row, wanted, 1)
            else:
                _flip(program, scratch.row, _UNDECIDED, transition)
    return seed


@inlined
def _add_claims(program: Program, transition: int, row: Ints, resources: Ints, sign: int) -> None:
    for at in range(program.arc_starts[transition], program.arc_starts[transition + 1]):
        take, room = claim(program, at, row)
        resources[program.arcs[at].place] += sign * take
        resources[len(program.fields) + program.arcs[at].place] += sign * room


@borrowing
def _gather_rivals(program: Program, scratch: Scratch, row: Ints, seed: int) -> int:
    """Take `_IN` the transitions linked to `seed` by scarce resources, and return their top priority."""
    places, status, claimed = len(program.fields), scratch.status, scratch.marks
    _clear(claimed)
    top: int = program.rules[seed].priority
    grown = True
    while grown:
        grown = False
        for transition in range(seed, len(status)):
            if status[transition] != _LIVE:
                continue
            linked = transition == seed
            for at in range(program.arc_starts[transition], program.arc_starts[transition + 1]):
                place = program.arcs[at].place
                take, room = claim(program, at, row)
                linked |= take > 0 and _contested(scratch, place)
                linked |= room > 0 and _contested(scratch, places + place)
            if linked:
                status[transition], grown = _IN, True
                _add_claims(program, transition, row, claimed, 1)
                if program.rules[transition].priority > top:
                    top = program.rules[transition].priority
    return top


@inlined
def _contested(scratch: Scratch, resource: int) -> bool:
    scarce: bool = scratch.marks[resource] > 0 and scratch.wanted[resource] > scratch.left[resource]
    return scarce


@inlined
def _has(program: Program, row: Ints, which: int, transition: int) -> bool:
    word = row[len(program.fields) + 1 + 2 * (transition // WORD_BITS) + which]
    return bool((word >> (transition % WORD_BITS)) & 1)


@inlined
def _flip(program: Program, row: Ints, which: int, transition: int) -> None:
    row[len(program.fields) + 1 + 2 * (transition // WORD_BITS) + which] ^= 1 << (transition % WORD_BITS)


@inlined
def _clear(numbers: Ints) -> None:
    for at in range(len(numbers)):
        numbers[at] = 0


@borrowing
def _propose(graph: Graph, row: Ints, weight: float, label: int) -> None:
    """Add an edge, with its target's row stored past the last node until `_merge` has seen it."""
    if weight > 0:
        edge = graph.sizes[1]
        graph.sizes[1] += 1
        graph.chances[edge], graph.labels[edge] = weight, label
        copy(row, graph.rows[graph.sizes[0] + graph.sizes[2]])
        graph.sizes[2] += 1


@borrowing
def _merge(graph: Graph, first: int) -> None:
    """Turn the proposed weights into probabilities and their rows into nodes."""
    sizes, chances = graph.sizes, graph.chances
    base, count, total = sizes[0], sizes[2], 0.0
    sizes[2] = 0
    for edge in range(first, first + count):
        total += chances[edge]
    for at in range(count):
        row = graph.rows[base + at]
        graph.targets[first + at] = target = intern(graph.slots, graph.rows, sizes[0], row, hashed(row))
        sizes[0] += target == sizes[0]
        chances[first + at] /= total


@borrowing
def _flow(graph: Graph) -> int:
    """Pass the probability on from each node once all of it has arrived."""
    nodes, order, mass = graph.sizes[0], graph.order, graph.mass
    waiting = graph.slots  # The table is no longer needed, and has an entry for each node.
    for node in range(nodes):
        waiting[node], mass[node] = 0, 0.0
    for edge in range(graph.sizes[1]):
        waiting[graph.targets[edge]] += 1
    order[0], mass[0] = 0, 1.0
    done, ready, finals = 0, 0 if waiting[0] else 1, 0
    while done < ready:
        node = order[done]
        done += 1
        if graph.starts[node] == graph.starts[node + 1]:
            order[finals] = node
            finals += 1
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            target = graph.targets[edge]
            mass[target] += mass[node] * graph.chances[edge]
            waiting[target] -= 1
            if waiting[target] == 0:
                order[ready] = target
                ready += 1
    return finals if done == nodes else CYCLIC
