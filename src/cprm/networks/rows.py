"""Numbers as users give them, checked and made into tables."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cprm.errors import Error
from cprm.inference.graph import Floats
from cprm.limits.networks import rounding


class RowError(Error):
    """A mistake at one `entry` of a table, counted in C order."""

    def __init__(self, cause: str, remedy: str, entry: int) -> None:
        super().__init__(cause, remedy)
        self.entry = entry


def as_numbers(values: Any, shape: tuple[int, ...], what: str) -> Floats:
    """A new array of this shape, from one of the same shape, from its rows, or from a flat list."""
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise Error(f"the table of {what} is not made of equal rows of numbers", "Check each row.") from None
    size = math.prod(shape)
    if array.size != size:
        raise Error(f"the table of {what} has {array.size:,} numbers", f"Give {size:,}.")
    if array.ndim > 1 and array.shape not in (shape, (size // shape[-1], shape[-1]) if shape else ()):
        raise Error(f"the table of {what} has the shape {array.shape}", f"Give it the shape {shape}.")
    return array.reshape(shape)


def check_weights(table: Floats, what: str) -> Floats:
    """The table, read-only, if all its entries are finite and none is negative."""
    if not (table.min() >= 0 and table.max() < math.inf):
        entry = int(np.argmin(np.isfinite(table) & (table >= 0)))
        raise RowError(f"{what} has the entry {table.flat[entry]:g}", "Give a number, zero or more.", entry)
    table.flags.writeable = False
    return table


def row_errors(table: Floats) -> Floats:
    """How much further each row's sum is from 1 than rounding can explain. Above zero is wrong."""
    with np.errstate(all="ignore"):
        errors: Floats = np.abs(table.sum(-1) - 1) - rounding(table.shape[-1])
    return errors


def normalised(table: Floats, describe: Callable[[int], str]) -> Floats:
    """The table, read-only, with rows that were off by rounding made to sum to 1."""
    size = table.shape[-1]
    rows = table.reshape(-1, size)
    if not (rows.min() >= 0 and rows.max() < 2):
        entry = int(np.argmin((rows >= 0) & (rows < 2)))
        cause = f"the probabilities of {describe(entry // size)} include {rows.flat[entry]:g}"
        raise RowError(cause, "Give numbers from 0 to 1.", entry)
    sums = rows.sum(1)
    worst = np.abs(sums - 1).max()
    if worst > 1e-3 and (wrong := row_errors(rows) > 0).any():
        row = int(wrong.argmax())
        raise RowError(
            f"the probabilities of {describe(row)} sum to {sums[row]:g}", "Make them sum to 1.", row * size
        )
    # Rows that are as right as floats can be stay as they are, so that saving and loading changes nothing.
    if worst > 2e-15:
        rows /= sums[:, None]
    table.flags.writeable = False
    return table
