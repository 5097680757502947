"""Linear Gaussian state: x = transition @ (x a tick before) + offset + noise, with some entries seen exactly.

A belief is `mean + root @ u`, where u is standard normal. The root is only ever rotated, and entries are
observed one at a time. So no matrix is inverted, a covariance may be singular, and a vague prior does not
swallow the digits of a sharp sensor.

A tick's `centre` and `loading` have a row for each entry, in which they are its mean and its root. For
smoothing, rows for the u of the tick before follow. The columns are u, and then as many other normals.
"""

import math
from typing import NamedTuple

import numpy as np

from cprm.inference.compiled import borrowing, kernel
from cprm.inference.graph import Floats

_KEPT = 1 << 22
"""Numbers that a stretch of ticks keeps for its way back."""


class Dynamics(NamedTuple):
    transition: Floats
    offset: Floats
    noise: Floats
    """A matrix whose product with its own transpose is the covariance of the noise."""


def sweep(
    first: Dynamics, later: Dynamics, seen: Floats, mean: Floats, root: Floats, smooth: bool, moments: Floats
) -> tuple[float, int]:
    """Advance a belief through `seen[tick, entry]`, which is NaN where nothing is. `first` leads into tick 0.

    `moments[tick, entry]` gets a mean and a deviation. Give the log density, and the impossible tick or -1.
    """
    size = len(mean)
    length, total, starts = max(1, _KEPT // (4 * size * size)), 0.0, []
    hindsight = np.zeros(size), np.eye(size)

    def run(start: int, belief: tuple[Floats, Floats], back: bool) -> tuple[float, int]:
        ticks = slice(start, start + length)
        return _stretch(
            later if start else first, later, seen[ticks], *belief, back, *hindsight, moments[ticks]
        )

    for start in range(0, len(seen), length):
        last = start + length >= len(seen)
        if smooth and not last:
            starts.append((start, (mean.copy(), root.copy())))
        log, impossible = run(start, (mean, root), smooth and last)
        if impossible >= 0:
            return log, start + impossible
        total += log
    for start, belief in reversed(starts):
        run(start, belief, True)
    return total, -1


@kernel
def _stretch(
    first: Dynamics,
    later: Dynamics,
    seen: Floats,
    mean: Floats,
    root: Floats,
    smooth: bool,
    later_mean: Floats,
    later_root: Floats,
    moments: Floats,
) -> tuple[float, int]:
    """As `sweep`. Smoothing takes what later ticks say of the last u back to the u before the first."""
    size = len(mean)
    rows, kept = (2 * size, len(seen)) if smooth else (size, 1)
    loadings, centres, total = np.empty((kept, rows, 2 * size)), np.empty((kept, rows)), 0.0
    for tick in range(len(seen)):
        loading, centre = loadings[tick if smooth else 0], centres[tick if smooth else 0]
        total += advance(later if tick else first, seen[tick], mean, root, centre, loading)
        if total == -np.inf:
            return total, tick
        _keep(centre, loading, mean, root)
        _note(centre, loading, moments[tick])
    for tick in range(len(seen) - 1 if smooth else -1, -1, -1):
        revise(centres[tick], loadings[tick], later_mean, later_root)
        _note(centres[tick], loadings[tick], moments[tick])
    return total, -1


@borrowing
def advance(
    dynamics: Dynamics, seen: Floats, mean: Floats, root: Floats, centre: Floats, loading: Floats
) -> float:
    """Fill in the tick after a belief, and give the log density of what is `seen` then."""
    (transition, offset, noise), size, total = dynamics, len(seen), 0.0
    for row in range(size):
        centre[row] = offset[row]
        for column in range(size):
            centre[row] += transition[row, column] * mean[column]
            loading[row, column] = _product(transition, root, row, column, size)
            loading[row, size + column] = noise[row, column]
    for row in range(size, len(centre)):
        centre[row] = 0.0
        for column in range(2 * size):
            loading[row, column] = column == row - size
    for entry in range(size):
        if not math.isnan(seen[entry]):
            total += _condition(entry, seen[entry], centre, loading)
    for row in range(size):
        _gather(loading, row, row)
    return total


@borrowing
def revise(centre: Floats, loading: Floats, mean: Floats, root: Floats) -> None:
    """Give a tick the belief about its u that later ticks leave, and make that the one about the u before."""
    size = len(mean)
    for row in range(2 * size):
        for column in range(size):  # The root is a triangle, so no column is read once it has been written.
            centre[row] += loading[row, column] * mean[column]
            loading[row, column] = _product(loading, root, row, column, size)
    for row in range(size):
        _gather(loading[size:], row, row)
    _keep(centre[size:], loading[size:], mean, root)


@borrowing
def _keep(centre: Floats, loading: Floats, mean: Floats, root: Floats) -> None:
    for row in range(len(mean)):
        mean[row] = centre[row]
        for column in range(len(mean)):
            root[row, column] = loading[row, column]


@borrowing
def _note(centre: Floats, loading: Floats, moments: Floats) -> None:
    for row in range(len(moments)):
        variance = 0.0
        for column in range(len(moments)):
            variance += loading[row, column] ** 2
        moments[row, 0], moments[row, 1] = centre[row], math.sqrt(variance)


@borrowing
def _condition(entry: int, value: float, centre: Floats, loading: Floats) -> float:
    """The log density of an entry's value. Once it rests on a single standard normal, it tells that one.

    An entry that was already certain gives 0 if the value is the one expected, and else minus infinity.
    """
    _gather(loading, entry, 0)
    deviation, surprise = float(loading[entry, 0]), value - float(centre[entry])
    if deviation == 0:
        return 0.0 if abs(surprise) <= 1e-9 * (1 + abs(value)) else -np.inf
    score = surprise / deviation
    for row in range(len(centre)):
        centre[row] += loading[row, 0] * score
        loading[row, 0] = 0.0
    centre[entry] = value
    return -0.5 * (math.log(2 * math.pi) + score * score) - math.log(abs(deviation))


@borrowing
def _gather(loading: Floats, entry: int, into: int) -> None:
    """Rotate columns until a row has only zeros after the column `into`. No covariance changes."""
    for column in range(into + 1, loading.shape[1]):
        if loading[entry, column]:
            length = math.hypot(loading[entry, into], loading[entry, column])
            cosine, sine = loading[entry, into] / length, loading[entry, column] / length
            for row in range(len(loading)):
                one, other = loading[row, into], loading[row, column]
                loading[row, into] = cosine * one + sine * other
                loading[row, column] = _clean(cosine * other - sine * one, abs(sine * one))
            loading[entry, column] = 0.0


@borrowing
def _product(left: Floats, right: Floats, row: int, column: int, size: int) -> float:
    total = scale = 0.0
    for inner in range(size):
        term = left[row, inner] * right[inner, column]
        total, scale = total + term, scale + abs(term)
    return _clean(total, scale)


@borrowing
def _clean(left: float, scale: float) -> float:
    """What is left of a number after taking nearly all of it away is rounding."""
    return 0.0 if abs(left) < 1e-14 * scale else left
