"""Run a tick's circuit over a stretch of ticks, forward or backward.

Plain numbers are fastest. A sweep in them stops as soon as a product might underflow, so that its caller can
make it again in logarithms. Messages come in and go out as logarithms, each cluster's summing to 1.
"""

import math
from typing import NamedTuple

import numpy as np

from cprm.inference.compiled import borrowing_kernel, hot, kernel, lean
from cprm.inference.graph import Floats, Integers
from cprm.inference.temporal.circuit import Circuit, Slots

PLAIN, LOGS, MAXIMUM = range(3)
"""How terms are combined: as numbers, as logarithms, or as logarithms of which only the largest counts."""
DONE, FAINT = -1, -2
"""A forward sweep gives one of these, or else the tick whose evidence is impossible."""

_FAINTEST = math.log(1e-280)


class Inputs(NamedTuple):
    """The table of input i at a tick begins at `rows[starts[tick, i]]`. Its largest entry is at most 1."""

    starts: Integers
    rows: Floats
    faintest: float
    """A bound on the log of the product of one tick's smallest entries above zero."""


@borrowing_kernel
def forward(
    circuit: Circuit,
    inputs: Inputs,
    mode: int,
    values: Floats,
    message: Floats,
    slots: Slots,
    kept: Floats,
    posteriors: Floats,
    logs: Floats,
) -> int:
    """Advance `message`, and put each tick's log evidence in `logs`.

    If they have rows, `kept[tick]` gets the values of `slots`, and `posteriors[tick]` the inputs' posteriors.
    """
    least = _least(circuit, inputs, len(circuit.past))
    if not _receive(circuit.past, message, mode, values, least):
        return FAINT
    for cluster in circuit.future:
        _fill(values, cluster[0], cluster[1], 1.0 if mode == PLAIN else 0.0)
    for tick in range(len(logs)):
        _load(circuit, inputs, tick, values)
        _evaluate(circuit, circuit.computed, circuit.stages[2 if len(posteriors) else 1], mode, values)
        if len(kept):
            for at in range(len(slots)):
                kept[tick, at] = values[slots[at]]
        if len(posteriors):
            _posteriors(circuit.inputs, mode, values, posteriors[tick], False)
        logs[tick], smallest = _normalise(circuit.future, mode, values)
        if logs[tick] == -np.inf:
            return tick
        _given_shared(circuit.future, circuit.shared, mode, values)
        if tick + 1 < len(logs):
            if smallest < least:
                return FAINT
            _pass_on(circuit.future, circuit.past, values)
    _send(circuit.future, mode, values, message)
    return DONE


@borrowing_kernel
def backward(
    circuit: Circuit,
    inputs: Inputs,
    mode: int,
    values: Floats,
    message: Floats,
    kept: Floats,
    posteriors: Floats,
    counts: Floats,
) -> bool:
    """Take `message` back through the ticks whose `circuit.kept` slots a forward sweep has kept, unless it
    gets too faint."""
    least = _least(circuit, inputs, len(circuit.future))
    if not _receive(circuit.future, message, mode, values, least):
        return False
    for tick in range(len(posteriors) - 1, -1, -1):
        _load(circuit, inputs, tick, values)
        for at in range(len(circuit.kept)):
            values[circuit.kept[at]] = kept[tick, at]
        _evaluate(circuit, circuit.stages[0], circuit.stages[3], mode, values)
        total = _posteriors(circuit.inputs, mode, values, posteriors[tick], False)
        _posteriors(circuit.counted, mode, values, counts, True)
        _given_shared(circuit.past, circuit.shared, mode, values)
        _, smallest = _normalise(circuit.past, mode, values)
        if mode == PLAIN and (total < 1e-250 or smallest < least):
            return False
        if tick:
            _pass_on(circuit.past, circuit.future, values)
    _send(circuit.past, mode, values, message)
    return True


@borrowing_kernel
def windows(
    circuit: Circuit,
    inputs: Inputs,
    mode: int,
    values: Floats,
    message: Floats,
    kept: Floats,
    posteriors: Floats,
    counts: Floats,
    lag: int,
) -> bool:
    """`backward` to each tick from `lag` ticks after it."""
    for first in range(len(posteriors) - lag):
        _fill(message, 0, len(message), 0.0)
        own, into = Inputs(inputs.starts[first:], inputs.rows, inputs.faintest), posteriors[first:]
        if not backward(circuit, own, mode, values, message, kept[first:], into[: lag + 1], counts):
            return False
    return True


@kernel
def trace(
    circuit: Circuit,
    inputs: Inputs,
    mode: int,
    values: Floats,
    messages: Floats,
    draws: Floats,
    states: Integers,
    chosen: Integers,
) -> None:
    """Follow runs back from the `states` of the one cluster, by their best terms or, in `LOGS`, by lot.

    `messages[tick]` came into that tick. `chosen[run, tick, input]` gets the entry that the run goes through,
    and `draws[run, tick]` is a uniform number.
    """
    stack = np.empty(2 * len(circuit.term_starts) + 2, np.int64)
    owners = np.full(circuit.computed, -1, np.int64)
    for number in range(len(circuit.inputs)):
        for slot in range(circuit.inputs[number, 0], circuit.inputs[number, 0] + circuit.inputs[number, 1]):
            owners[slot] = number
    past = circuit.past[0, 0] if len(circuit.past) else circuit.future[0, 0]
    for tick in range(len(messages) - 1, -1, -1):
        _receive(circuit.past, messages[tick], mode, values, 0.0)
        _load(circuit, inputs, tick, values)
        _evaluate(circuit, circuit.computed, circuit.stages[0], mode, values)
        for run in range(len(states)):
            if mode == LOGS:
                np.random.seed(int(draws[run, tick] * 2.0**32))
            stack[0], height = circuit.future[0, 2] + states[run], 1
            while height:
                height -= 1
                slot = stack[height]
                if slot < circuit.computed:
                    if owners[slot] >= 0:
                        chosen[run, tick, owners[slot]] = slot - circuit.inputs[owners[slot], 0]
                    elif slot >= past:
                        states[run] = slot - past
                elif mode == LOGS or not circuit.sums[slot - circuit.computed]:
                    term = _pick(circuit, slot, values, np.random.random() if mode == LOGS else -1.0)
                    stack[height], stack[height + 1] = circuit.left[term], circuit.right[term]
                    height += 2


@lean
def _pick(circuit: Circuit, slot: int, values: Floats, draw: float) -> int:
    """A slot's largest term or, given a draw, one in proportion to its share."""
    best, largest = -1, -np.inf
    entry = slot - circuit.computed
    for term in range(np.int64(circuit.term_starts[entry]), np.int64(circuit.term_starts[entry + 1])):
        value = values[circuit.left[term]] + values[circuit.right[term]]
        if value > largest:
            best, largest = int(term), value
        if draw >= 0:
            draw -= math.exp(value - values[slot])
            if draw < 0:
                return int(term)
    return best


@hot
def _evaluate(circuit: Circuit, first: int, last: int, mode: int, values: Floats) -> None:
    starts, left, right = circuit.term_starts, circuit.left, circuit.right
    one = np.uint64(1)
    base, term = np.uint64(circuit.computed), np.uint64(starts[first - circuit.computed])
    for entry in range(np.uint64(first) - base, np.uint64(last) - base):
        begin, end = term, np.uint64(starts[entry + one])
        if mode == PLAIN:
            total = other = 0.0
            while term + one < end:
                total += values[left[term]] * values[right[term]]
                other += values[left[term + one]] * values[right[term + one]]
                term += one + one
            if term < end:
                total += values[left[term]] * values[right[term]]
            total += other
        else:
            total = -np.inf
            for at in range(begin, end):
                total = max(total, values[left[at]] + values[right[at]])
            if end - begin > one and total > -np.inf and (mode == LOGS or circuit.sums[entry]):
                other = 0.0
                for at in range(begin, end):
                    other += math.exp(values[left[at]] + values[right[at]] - total)
                total += math.log(other)
        values[base + entry], term = total, end


@lean
def _least(circuit: Circuit, inputs: Inputs, clusters: int) -> float:
    """The smallest entry of a message with which no product of a tick can underflow."""
    return math.exp(min((_FAINTEST - circuit.faintest - inputs.faintest) / max(clusters, 1), 1.0))


@hot
def _fill(values: Floats, first: int, size: int, value: float) -> None:
    for slot in range(first, first + size):
        values[slot] = value


@hot
def _load(circuit: Circuit, inputs: Inputs, tick: int, values: Floats) -> None:
    for number in range(len(circuit.inputs)):
        first, start = np.uint64(circuit.inputs[number, 0]), np.uint64(inputs.starts[tick, number])
        for entry in range(np.uint64(circuit.inputs[number, 1])):
            values[first + entry] = inputs.rows[start + entry]


@lean
def _receive(clusters: Integers, message: Floats, mode: int, values: Floats, least: float) -> bool:
    """Put a message in its slots, and tell whether it is safe there."""
    safe, at = least < 1, 0
    for cluster in clusters:
        for slot in range(cluster[0], cluster[0] + cluster[1]):
            values[slot] = math.exp(message[at]) if mode == PLAIN else message[at]
            safe &= message[at] == -np.inf or values[slot] >= least
            at += 1
    return safe or mode != PLAIN


@lean
def _send(clusters: Integers, mode: int, values: Floats, message: Floats) -> None:
    at = 0
    for cluster in clusters:
        for slot in range(cluster[2], cluster[2] + cluster[1]):
            message[at] = math.log(values[slot]) if mode == PLAIN else values[slot]
            at += 1


@hot
def _pass_on(derived: Integers, into: Integers, values: Floats) -> None:
    for number in range(len(derived)):
        first, start = np.uint64(into[number, 0]), np.uint64(derived[number, 2])
        for entry in range(np.uint64(derived[number, 1])):
            values[first + entry] = values[start + entry]


@hot
def _normalise(clusters: Integers, mode: int, values: Floats) -> tuple[float, float]:
    """Scale the derivative by each cluster. Give the log of the scale, and the smallest plain entry above
    0."""
    scale, smallest = 0.0, np.inf
    for number in range(len(clusters)):
        first, last = np.uint64(clusters[number, 2]), np.uint64(clusters[number, 2] + clusters[number, 1])
        if mode == PLAIN:
            total, least = 0.0, np.inf
            for slot in range(first, last):
                total += values[slot]
                least = min(least, values[slot] if values[slot] else np.inf)
            inverse = 1 / total
            for slot in range(first, last):
                values[slot] *= inverse
            scale, smallest = math.log(total), min(smallest, least * inverse)
            continue
        scale, total = -np.inf, 0.0
        for slot in range(first, last):
            scale = max(scale, values[slot])
        if mode == LOGS and scale > -np.inf:
            for slot in range(first, last):
                total += math.exp(values[slot] - scale)
            scale += math.log(total)
        for slot in range(first, last):
            values[slot] -= scale
    return scale, smallest


@hot
def _given_shared(clusters: Integers, shared: int, mode: int, values: Floats) -> None:
    """Divide the derivative by each cluster but the first by the posterior of the shared variables, so that
    the product of them all counts that once."""
    for number in range(1, len(clusters) if shared > 1 else 0):
        width = clusters[number, 1] // shared
        for state in range(shared):
            _divide(
                clusters[number, 0] + state * width, clusters[number, 2] + state * width, width, mode, values
            )


@lean
def _divide(table: int, slope: int, size: int, mode: int, values: Floats) -> None:
    total = 0.0 if mode == PLAIN else -np.inf
    for at in range(size):
        one, other = values[table + at], values[slope + at]
        total = total + one * other if mode == PLAIN else np.logaddexp(total, one + other)
    for at in range(slope, slope + size):
        if mode == PLAIN:
            values[at] = values[at] / total if total else 0.0
        else:
            values[at] = values[at] - total if total > -np.inf else total


@hot
def _posteriors(tables: Integers, mode: int, values: Floats, into: Floats, add: bool) -> float:
    """Each table times the derivative by it, scaled to sum to 1. Give the last one's sum before that."""
    at, total = np.uint64(0), 1.0
    for number in range(len(tables)):
        first, size, slope = (
            np.uint64(tables[number, 0]),
            np.uint64(tables[number, 1]),
            np.uint64(tables[number, 2]),
        )
        total, top = 0.0, -np.inf
        if mode == PLAIN:
            for entry in range(size):
                total += values[first + entry] * values[slope + entry]
        else:
            for entry in range(size):
                top = max(top, values[first + entry] + values[slope + entry])
            for entry in range(size):
                total += math.exp(values[first + entry] + values[slope + entry] - top)
        inverse = 1 / total
        for entry in range(size):
            one, other = values[first + entry], values[slope + entry]
            share = (one * other if mode == PLAIN else math.exp(one + other - top)) * inverse
            into[at + entry] = into[at + entry] + share if add else share
        at += size
    return total
