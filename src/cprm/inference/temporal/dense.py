"""A small interface on which all evidence falls: its ticks multiply out to one matrix, a hidden Markov
model's."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cprm.inference.compiled import borrowing_kernel, hot, index
from cprm.inference.graph import Floats, Integers
from cprm.inference.temporal.circuit import Slice
from cprm.inference.temporal.interface import Interface, Likelihoods, Sweep

_STATES = 256
_BLOCK = 4
"""Rows of the matrix that are multiplied at once. The states are padded to whole blocks."""
_SMALL = 1e-20
"""The total of a message below which it is scaled up."""
_LOST = 1e-200
"""The total below which it may have lost entries that matter."""
_WORK = 1 << 26
_NO_PAIRS = np.empty((0, 0))


class _Weights(NamedTuple):
    """A tick's likelihood of each state is the product of `table[seen[tick]]`, but for a common scale."""

    table: Floats
    seen: Integers
    log_scale: float
    least: float
    """The smallest share of a message that is safe from underflow."""


def joint_entries(interface: Interface, first: Slice, later: Slice) -> Integers | None:
    """[input, joint state] The input's entry. None unless the model is of this kind, and the matrix is the
    quicker way."""
    scope = later.outgoing[0]
    shape = [later.sizes[each] for each in scope]
    states, read = math.prod(shape), {each for inputs in later.inputs for each in inputs}
    fits = len(later.outgoing) == 1 and list(first.inputs) == list(later.inputs) and read <= set(scope)
    if not fits or states > _STATES or states**2 > 3 * interface.products:
        return None
    values = dict(zip(scope, np.indices(shape).reshape(len(shape), states), strict=True))
    entries = np.zeros((len(later.inputs), states), np.int64)
    for entry, inputs in zip(entries, later.inputs, strict=True):
        for variable in inputs:
            entry[:] = entry * later.sizes[variable] + values[variable]
    return entries


class Dense:
    """Its posteriors are over the interface's joint states. Evidence too extreme for plain numbers gives
    None."""

    def __init__(self, interface: Interface, entries: Integers) -> None:
        self._interface, self._entries, self._states = interface, entries, entries.shape[1]
        self._moves, self._sizes = interface.moves(), np.diff(interface.starts)
        logs = np.array([each.end + each.log for each in self._moves])
        self._faintest = float(logs.min(initial=0, where=logs > -np.inf))
        self._mixes = logs[1:].min() > math.log(_SMALL)
        size = self._states + -self._states % _BLOCK
        rows = np.zeros((size + 1, size))
        rows[: len(logs), : self._states] = np.exp(logs)
        self._initial, self._back, self._ahead = rows[0], rows[1:], rows[1:].T.copy()

    def read(self, posteriors: Floats, number: int) -> Floats:
        """[row, entry] The posterior of one input."""
        entries, every = self._entries[number], np.arange(self._sizes[number])
        return posteriors if np.array_equal(entries, every) else posteriors @ np.equal.outer(entries, every)

    def sweep(
        self, likelihoods: Sequence[Likelihoods], message: Floats | None, *, smooth: bool
    ) -> Sweep | None:
        if (weights := self._weights(likelihoods)) is None:
            return None
        if message is not None and (np.exp(message[message > -np.inf]) < weights.least).any():
            return None
        prior = self._initial if message is None else np.exp(message) @ self._back[: self._states]
        posteriors = np.empty((len(weights.seen), len(prior)))
        if math.isnan(log := self._run(weights, posteriors, 0, len(posteriors), prior)):
            return None
        with np.errstate(divide="ignore"):
            message = np.log(posteriors[-1, : self._states])
        if smooth and math.isnan(self._run(weights, posteriors, 0, len(posteriors), None)):
            return None
        return Sweep(posteriors[:, : self._states], log + weights.log_scale, message, joint=True)

    def count(self, likelihoods: Sequence[Likelihoods], bounds: Sequence[int]) -> Sweep | None:
        """Smooth the sequences that lie between `bounds`, with the `counts` that `Interface` would give."""
        if (weights := self._weights(likelihoods)) is None:
            return None
        posteriors, pairs = np.empty((len(weights.seen), len(self._back))), np.zeros_like(self._back)
        log = math.fsum(self._run(weights, posteriors, *each, self._initial) for each in pairwise(bounds))
        if math.isnan(log) or any(
            math.isnan(self._run(weights, posteriors, *each, None, pairs)) for each in pairwise(bounds)
        ):
            return None
        opened = posteriors[bounds[:-1]].sum(axis=0)
        slopes = np.vstack([np.divide(opened, self._initial, out=0 * opened, where=opened > 0), pairs])
        uses = np.append(opened.sum(), (pairs * self._back).sum(axis=1))
        with np.errstate(divide="ignore"):
            counts = self._interface.shared_out(self._moves, np.log(slopes[:, : self._states]), uses)
        return Sweep(posteriors[:, : self._states], log + weights.log_scale, np.empty(0), counts, True)

    def _weights(self, likelihoods: Sequence[Likelihoods]) -> _Weights | None:
        heard = [at for at, each in enumerate(likelihoods) if each.logs.any()] or [0]
        table = np.zeros((sum(len(likelihoods[at].logs) for at in heard), len(self._back)))
        seen = np.empty((len(likelihoods[0].codes), len(heard)), np.int64)
        log, faintest, first = 0.0, self._faintest, 0
        for column, at in enumerate(heard):
            logs, codes = likelihoods[at]
            scaled = logs.T[self._entries[at]]  # With a row for each state, NumPy's inner loops are long.
            if (tops := scaled.max(axis=0)).min() == -np.inf:
                return None
            scaled -= tops
            log += float(tops.take(codes).sum())
            faintest += 0 if self._mixes else scaled.min(initial=0, where=scaled > -np.inf)
            table[first : first + len(logs), : self._states] = np.exp(scaled, out=scaled).T
            np.add(codes, first, out=seen[:, column])
            first += len(logs)
        # Where any state can follow any other, an entry that underflows is soon outweighed, and is no loss.
        least = 0.0 if self._mixes else math.exp(min(math.log(1e-250) - faintest, 0))
        return _Weights(table, seen, log, least) if least < _SMALL else None

    def _run(
        self,
        weights: _Weights,
        posteriors: Floats,
        first: int,
        last: int,
        prior: Floats | None,
        pairs: Floats = _NO_PAIRS,
    ) -> float:
        """Forward from a prior or, with none, back: in stretches, so that Ctrl-C is heard."""
        table, seen, _, least = weights
        back, length, log = prior is None, _WORK // self._back.size, 0.0
        matrix, (state, spare) = self._back if back else self._ahead, np.zeros((2, len(self._back)))
        state[:] = 1 if prior is None else prior
        for start in range(first, last, length)[:: -1 if back else 1]:
            ticks = slice(start, min(start + length, last))
            log += _sweep(matrix, table, seen[ticks], least, state, spare, posteriors[ticks], pairs, back)
        return log


@borrowing_kernel
def _sweep(
    matrix: Floats,
    table: Floats,
    seen: Integers,
    least: float,
    state: Floats,
    spare: Floats,
    posteriors: Floats,
    pairs: Floats,
    back: bool,
) -> float:
    """The log evidence, or NaN for an underflow. `state` is always the matrix times `spare`.

    Forward, `state` is the prior of the next tick. Going `back`, it is the likelihood of all that comes after
    the tick, and `pairs`, if it has rows, gains the slope of the log evidence by the matrix.
    """
    if len(matrix) == _BLOCK:  # With a constant size, no inner loop is left.
        return _ticks(matrix, table, seen, least, state, spare, posteriors, pairs, back, _BLOCK)
    return _ticks(matrix, table, seen, least, state, spare, posteriors, pairs, back, len(matrix))


@hot
def _ticks(
    matrix: Floats,
    table: Floats,
    seen: Integers,
    least: float,
    state: Floats,
    spare: Floats,
    posteriors: Floats,
    pairs: Floats,
    back: bool,
    size: int,
) -> float:
    log = 0.0
    for step in range(len(posteriors)):
        tick = index(len(posteriors) - 1 - step if back else step)
        if back and not _revise(posteriors, tick, state, spare, pairs, size):
            return np.nan
        total = _weigh(table, seen, tick, least, state, spare, size)
        if not total > _LOST:
            return np.nan
        if not back:
            inverse = 1 / total
            for at in range(size):
                posteriors[tick, at] = spare[at] * inverse
        # Scaling only now and then keeps a division off the path from one tick to the next.
        if not _SMALL < total < 1 / _SMALL or step + 1 == len(posteriors):
            log += math.log(total)
            for at in range(size):
                spare[at] /= total
        _multiply(matrix, spare, state, size)
    return log


@hot
def _revise(posteriors: Floats, tick: int, state: Floats, spare: Floats, pairs: Floats, size: int) -> bool:
    """Give a filtered tick what comes after it, and tell whether enough was left."""
    whole = 0.0
    for at in range(size):
        whole += posteriors[tick, at] * state[at]
    inverse = 1 / whole
    if len(pairs):
        for row in range(size):
            share = posteriors[tick, row] * inverse
            for at in range(size):
                pairs[row, at] += share * spare[at]
    for at in range(size):
        posteriors[tick, at] *= state[at] * inverse
    return whole > _LOST


@hot
def _weigh(
    table: Floats, seen: Integers, tick: int, least: float, state: Floats, into: Floats, size: int
) -> float:
    """Multiply by a tick's evidence, and give the total; or 0, if an entry has become too small a share of
    it."""
    for column in range(1, seen.shape[1]):
        row = index(seen[tick, column])
        for at in range(size):
            state[at] *= table[row, at]
    row, total, faint = index(seen[tick, 0]), 0.0, False
    for at in range(size):
        into[at] = value = state[at] * table[row, at]
        total += value
    if least:
        for at in range(size):
            faint |= (into[at] > 0) & (into[at] < least * total)
    return 0.0 if faint else total


@hot
def _multiply(matrix: Floats, vector: Floats, into: Floats, size: int) -> None:
    for block in range(size // _BLOCK):
        row = index(_BLOCK * block)
        second, third, fourth = row + index(1), row + index(2), row + index(3)
        a = b = c = d = 0.0
        for at in range(size):
            value = vector[at]
            a += matrix[row, at] * value
            b += matrix[second, at] * value
            c += matrix[third, at] * value
            d += matrix[fourth, at] * value
        into[row], into[second], into[third], into[fourth] = a, b, c, d
