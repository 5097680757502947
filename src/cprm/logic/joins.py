"""Joins in bulk, over relations whose constants are small integers.

This and `facts` are the two ways in which rules are grounded. Here all facts are known beforehand and are
millions, as in Markov logic, so a join is a few array operations. It cannot hold a nested term or a new
object, nor take a fact back, and it costs tens of microseconds however small it is.

>>> x, y, z = Var("x"), Var("y"), Var("z")
>>> parent = np.array([[0, 1], [1, 2], [1, 3]])
>>> (both,) = Table.matching((x, y), parent).join(Table.matching((y, z), parent))
>>> both.columns[z].tolist(), both.project([x]).counts.tolist()
([2, 3], [2.0])
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm.logic.terms import Var

Column = NDArray[np.int64]
_BATCH = 1 << 18


class Table(NamedTuple):
    """Bindings of some variables, a row for each."""

    columns: dict[Var, Column]
    counts: NDArray[np.float64]
    """[row] How many bindings it stands for, with the variables that were projected away."""

    @classmethod
    def matching(cls, pattern: Sequence[Var | int], rows: Column) -> "Table":
        """The bindings under which the pattern is one of `rows`."""
        columns: dict[Var, Column] = {}
        fits = np.ones(len(rows), np.bool_)
        for argument, column in zip(pattern, rows.T, strict=True):
            fits &= column == (
                columns.setdefault(argument, column) if isinstance(argument, Var) else argument
            )
        return cls(columns, np.ones(len(rows))).take(np.flatnonzero(fits))

    def take(self, rows: NDArray[Any]) -> "Table":
        return Table({name: column[rows] for name, column in self.columns.items()}, self.counts[rows])

    def project(self, kept: Iterable[Var]) -> "Table":
        """Only these variables, with equal rows made one."""
        columns = {name: self.columns[name] for name in kept}
        keys = row_keys(columns.values(), len(self.counts))
        _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
        counts = np.bincount(groups, self.counts).astype(np.float64)
        return Table({name: column[first] for name, column in columns.items()}, counts)

    def join(self, other: "Table") -> Iterator["Table"]:
        """The pairs of rows that agree on the shared variables, in batches of bounded size."""
        size = len(self.counts)
        shared = (np.append(self.columns[v], other.columns[v]) for v in other.columns if v in self.columns)
        keys = row_keys(shared, size + len(other.counts))
        order = np.argsort(keys[size:], kind="stable")
        ranked = keys[size:][order]
        firsts = np.searchsorted(ranked, keys[:size])
        matches = np.searchsorted(ranked, keys[:size], "right") - firsts
        before = np.append(0, np.cumsum(matches))
        added = {name: column[order] for name, column in other.columns.items() if name not in self.columns}
        counts, start = other.counts[order], 0
        while before[start] < before[-1]:
            end = max(start + 1, int(np.searchsorted(before, before[start] + _BATCH, "right")) - 1)
            repeats = matches[start:end]
            theirs = np.arange(before[start], before[end])
            theirs += np.repeat(firsts[start:end] - before[start:end], repeats)
            columns = {name: np.repeat(column[start:end], repeats) for name, column in self.columns.items()}
            columns |= {name: column[theirs] for name, column in added.items()}
            yield Table(columns, np.repeat(self.counts[start:end], repeats) * counts[theirs])
            start = end


def row_keys(columns: Iterable[Column], size: int) -> Column:
    """A number for each row, which is the same only for equal rows."""
    keys = np.zeros(size, np.int64)
    for column in columns:
        low = int(column.min(initial=0))
        radix = int(column.max(initial=0)) - low + 1
        if (int(keys.max(initial=0)) + 1) * radix >= 1 << 62:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * radix + (column - low)
    return keys
