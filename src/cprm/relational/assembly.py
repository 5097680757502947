"""A factor graph put together from whole families at a time."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cprm.inference.graph import FactorGraph, Floats, Integers
from cprm.networks import definitions
from cprm.networks.definitions import Definition
from cprm.networks.lowering import Lowering
from cprm.relational.aggregates import SMALL_TOTAL, Statistic, combiner
from cprm.relational.rows import groups, spans

_PART = 64
"""Sources of each part of a long aggregate."""
_RANGE = 600
"""The log of the largest ratio between two entries of a table that floats hold with room to spare."""


class Assembly:
    """Variables keep their numbers. Those that wide tables need as helpers come after them."""

    def __init__(self, sizes: Integers) -> None:
        self.count = len(sizes)
        self.log_scale = 0.0
        """The log of a number that the product of the factors has been divided by."""
        self._sizes = [sizes]
        self._widths: list[Integers] = []
        self._scopes: list[Integers] = []
        self._starts: list[Integers] = []
        self._values: list[Floats] = []
        self._stored = 0

    def variables(self, sizes: Integers) -> Integers:
        self._sizes.append(sizes.ravel())
        self.count += sizes.size
        return np.arange(self.count - sizes.size, self.count).reshape(sizes.shape)

    def tied(self, scopes: Integers, table: Floats) -> None:
        """A factor for each row of `scopes`, all with one table."""
        self._add(np.full(len(scopes), scopes.shape[1]), scopes, np.zeros(len(scopes), np.int64), table)

    def logarithmic(self, scopes: Integers, logs: Floats) -> Integers:
        """A factor for each row of `scopes`, with a row of logs. Give where in `values` each table begins.

        One whose entries are too far apart for floats is entered as the product of several equal roots.
        """
        largest = logs.max(1, keepdims=True)
        largest[largest == -np.inf] = 0
        logs = logs - largest
        roots = (np.where(logs == -np.inf, 0, logs).min(1) // -_RANGE).astype(np.int64) + 1
        rows, _ = spans(roots, roots)
        starts: Integers = np.arange(len(scopes)) * logs.shape[1]
        self.log_scale += float(largest.sum())
        self._add(
            np.full(len(rows), scopes.shape[1]), scopes[rows], starts[rows], np.exp(logs / roots[:, None])
        )
        return np.asarray(starts + self._stored - logs.size)

    def family(self, children: Integers, parents: Integers, definition: Definition) -> None:
        """The definition is lowered once, and its factors are then copied for every child."""
        if not len(children):
            return
        scopes = np.column_stack([parents, children])
        if isinstance(definition, definitions.Table):
            self.tied(scopes, definition.probabilities)
        elif isinstance(definition, Statistic) and _is_long(definition):
            self.family(children, *self._in_parts(parents, definition))
        else:
            into = Lowering(definition.shape)
            definition.lower(into, parents.shape[1], list(range(parents.shape[1])))
            one = into.finish().graph
            helpers = self.variables(np.tile(one.sizes[scopes.shape[1] :], (len(scopes), 1)))
            self._add(
                np.tile(np.diff(one.scope_starts), len(scopes)),
                np.hstack([scopes, helpers])[:, one.scope_variables],
                np.tile(one.table_starts, len(scopes)),
                one.values,
            )

    def graph(self) -> FactorGraph:
        return self._graph(np.concatenate(self._sizes), _joined(self._scopes))

    def compact(self) -> tuple[FactorGraph, Integers]:
        """The graph over only the variables that some factor has, and which those are."""
        variables, used = _joined(self._scopes), np.zeros(self.count, bool)
        used[variables] = True
        kept = np.flatnonzero(used)
        numbers = np.empty(self.count, np.int64)
        numbers[kept] = np.arange(len(kept))
        return self._graph(np.concatenate(self._sizes)[kept], numbers[variables]), kept

    def _graph(self, sizes: Integers, variables: Integers) -> FactorGraph:
        return FactorGraph(
            sizes,
            _joined([[0], sizes]).cumsum(),
            _joined([[0], *self._widths]).cumsum(),
            variables,
            _joined(self._starts),
            np.concatenate([np.empty(0), *self._values], axis=None),
        )

    def _add(self, widths: Integers, scopes: Integers, starts: Integers, values: Floats) -> None:
        self._widths.append(widths)
        self._scopes.append(scopes)
        self._starts.append(starts + self._stored)
        self._values.append(values)
        self._stored += values.size

    def _in_parts(self, parents: Integers, whole: Statistic) -> tuple[Integers, Statistic]:
        """Add a helper for each run of sources, so that like runs are lowered once. Give what is left."""
        every, runs = np.arange(len(whole.outcomes)), parents.shape[1] // _PART
        helpers = self.variables(np.full((len(parents), runs), len(every)))
        sources = parents[:, : runs * _PART].reshape(len(parents), runs, _PART)
        numberings = np.fromiter(map(id, whole.numbers), np.int64, runs * _PART).reshape(runs, _PART)
        for alike in groups(numberings):
            numbers = whole.numbers[alike[0] * _PART :][:_PART]
            part = Statistic.of(whole.kind, numbers, every, len(every))
            self.family(helpers[:, alike].ravel(), sources[:, alike].reshape(-1, _PART), part)
        rest = [*[every] * runs, *whole.numbers[runs * _PART :]]
        left = np.hstack([helpers, parents[:, runs * _PART :]])
        return left, Statistic.of(whole.kind, rest, whole.outcomes, whole.shape[-1])


def _joined(parts: Sequence[ArrayLike]) -> Integers:
    return np.concatenate([np.empty(0, np.int64), *parts], axis=None)


def _is_long(statistic: Statistic) -> bool:
    small = len(statistic.outcomes) <= math.isqrt(SMALL_TOTAL)
    return small and len(statistic.numbers) > 2 * _PART and combiner(statistic.kind) is not None
