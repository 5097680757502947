"""One tick of the step clock, drawn at random in about the time of looking at each transition once.

`tick` lists all the outcomes, and has to weigh every rival at every choice. Here the rivals wait in an urn.
One that has lost its tokens meanwhile is only found out when it is drawn, and is then put aside.
"""

from typing import NamedTuple

import numpy as np

from cprm.inference.compiled import borrowing, borrowing_kernel
from cprm.limits.nets import INSTANT_FIRINGS, TOKENS
from cprm.xschema.firing import fire_wide, report, strength, value
from cprm.xschema.formulas import Floats, Ints
from cprm.xschema.loops import endless
from cprm.xschema.program import BAD_STRENGTH, COMPUTED, EXPONENTIAL, Lowered, Program
from cprm.xschema.simulation.draws import Stream, uniform
from cprm.xschema.tick import claim

_RECENT = 256


class Urn(NamedTuple):
    """A tree with a leaf for each transition, from the middle on. Node n has the children 2n and 2n + 1.

    A node has the highest priority below it, and the sum of the weights that have that priority.
    """

    priorities: Ints
    weights: Floats


class Ticker(NamedTuple):
    """One thread's state. `marking` is the net's, and `before` what it was when the latest firing began.

    `claimed` is what a step has used of each place's tokens, and then of its room. The instantaneous
    `readers` of place p start at `starts[p]`. A rise from `enough[p]` or more enables none of them, and nor
    does a fall from `few[p]` or fewer. `recent` has the last instantaneous firings.
    """

    marking: Ints
    stream: Stream
    before: Ints
    claimed: Ints
    urn: Urn
    starts: Ints
    readers: Ints
    enough: Ints
    few: Ints
    recent: Ints


def new_ticker(lowered: Lowered) -> Ticker:
    places, arcs = len(lowered.places), lowered.arcs
    arcs = arcs[(arcs["reads"] > 0) & (lowered.rules["rank"][arcs["rule"]] > 0)]
    arcs = arcs[np.argsort(arcs["place"], kind="stable")]
    enough, few = np.zeros(places, np.int64), np.full(places, TOKENS)
    np.maximum.at(enough, arcs["place"], np.where(arcs["reads"] == COMPUTED, TOKENS, arcs["need"]))
    np.minimum.at(few, arcs["place"], np.where(arcs["reads"] == COMPUTED, 0, arcs["most"]))
    nodes = 2 << len(lowered.rules).bit_length()
    return Ticker(
        np.zeros(places, np.int64),
        np.zeros(1, np.uint64),
        np.zeros(places, np.int64),
        np.zeros(2 * places, np.int64),
        Urn(np.zeros(nodes, np.int64), np.zeros(nodes)),
        arcs["place"].searchsorted(np.arange(places + 1)),
        arcs["rule"].copy(),
        enough,
        few,
        np.zeros(_RECENT, np.int64),
    )


def check(lowered: Lowered, program: Program, ticker: Ticker, ended: bool) -> None:
    """Raise the error that `draw` has met, if it has. The ticker is of no use after one."""
    lowered.check(program)
    if not ended:
        raise endless(lowered.net, ticker.recent)


@borrowing_kernel
def draw(program: Program, ticker: Ticker, step: bool) -> bool:
    """Change the marking by a tick or, with no `step`, by instantaneous firings. False if they never end."""
    for place in range(len(ticker.marking)):
        ticker.before[place] = ticker.marking[place]
    if not _settle(program, ticker):
        return False
    if step:
        _step(program, ticker)
    return not step or _settle(program, ticker)


@borrowing
def _settle(program: Program, ticker: Ticker) -> bool:
    marking, before, urn, firings = ticker.marking, ticker.before, ticker.urn, 0
    for transition in range(len(program.rules)):
        if program.rules[transition].rank > 0:
            _put(program, urn, transition, strength(program, transition, marking))
    while urn.weights[1] > 0 and not program.fault[0]:
        transition = _pick(urn, ticker.stream)
        if strength(program, transition, marking) == 0:
            _put(program, urn, transition, 0.0)
            continue
        if firings == INSTANT_FIRINGS:
            return False
        fire_wide(program, transition, before, marking)
        ticker.recent[firings % _RECENT] = transition
        firings += 1
        for at in range(program.arc_starts[transition], program.arc_starts[transition + 1]):
            place = program.arcs[at].place
            was, before[place] = before[place], marking[place]
            risen = was < marking[place] and was < ticker.enough[place]
            if risen or (was > marking[place] and was > ticker.few[place]):
                for reader in ticker.readers[ticker.starts[place] : ticker.starts[place + 1]]:
                    _put(program, urn, reader, strength(program, reader, marking))
    return True


@borrowing
def _step(program: Program, ticker: Ticker) -> None:
    """Draw among the eligible, and fire each for which those before it leave enough."""
    before, claimed, urn, places = ticker.before, ticker.claimed, ticker.urn, len(ticker.before)
    for transition in range(len(program.rules)):
        rule = program.rules[transition]
        rate = strength(program, transition, before) if rule.rank == 0 else 0.0
        if rate > 0 and (rule.law != EXPONENTIAL or uniform(ticker.stream) < -np.expm1(-rate)):
            weight = value(program, rule.weight, before)
            if not 0 < weight < np.inf:
                report(program, BAD_STRENGTH, transition)
            _put(program, urn, transition, weight)
    while urn.weights[1] > 0 and not program.fault[0]:
        transition, fits = _pick(urn, ticker.stream), True
        _put(program, urn, transition, 0.0)
        first, last = program.arc_starts[transition], program.arc_starts[transition + 1]
        for at in range(first, last):
            place, (take, room) = program.arcs[at].place, claim(program, at, before)
            fits &= claimed[place] + take <= before[place]
            if room:
                capacity = value(program, program.fields[place].capacity, before)
                fits &= claimed[places + place] + room <= capacity - before[place]
        if fits:
            for at in range(first, last):
                place, (take, room) = program.arcs[at].place, claim(program, at, before)
                claimed[place] += take
                claimed[places + place] += room
            fire_wide(program, transition, before, ticker.marking)
    for place in range(places):
        before[place], claimed[place], claimed[places + place] = ticker.marking[place], 0, 0


@borrowing
def _put(program: Program, urn: Urn, transition: int, weight: float) -> None:
    """A weight of 0 takes it out."""
    node, priority = len(urn.weights) // 2 + transition, program.rules[transition].priority
    if urn.weights[node] == weight:
        return
    while node:
        urn.priorities[node], urn.weights[node] = priority, weight
        rival, theirs = urn.priorities[node ^ 1], urn.weights[node ^ 1]
        if theirs > 0 and (weight == 0 or rival > priority):
            priority, weight = rival, theirs
        elif rival == priority:
            weight += theirs
        node >>= 1


@borrowing
def _pick(urn: Urn, stream: Stream) -> int:
    """A transition of the highest priority, in proportion to its weight."""
    node, top, leaves = 1, urn.priorities[1], len(urn.weights) // 2
    rest = uniform(stream) * urn.weights[1]
    while node < leaves:
        node += node
        left = urn.weights[node] if urn.priorities[node] == top else 0.0
        if left == 0 or (rest >= left and urn.priorities[node + 1] == top and urn.weights[node + 1] > 0):
            node, rest = node + 1, rest - left
    return node - leaves
