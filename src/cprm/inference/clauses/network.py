"""Weighted clauses over numbered atoms: merging equal ones, unit propagation, and components."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm.inference.compiled import borrowing, kernel
from cprm.inference.graph import Floats, Integers
from cprm.inference.refusals import ImpossibleError

Indices = NDArray[np.int32]
Truths = NDArray[np.int8]
"""[atom] 1, 0, or -1 for unknown."""


class Clauses(NamedTuple):
    """A world has a probability in proportion to exp(the weights of its true clauses)."""

    variable_starts: Integers
    """[variable + 1] Where its atoms begin. A variable is one atom, or a block of which just one is true."""
    starts: Integers
    """[clause + 1] Where its literals begin."""
    literals: Indices
    """Twice the atom, plus 1 if it is denied."""
    weights: Floats
    """[clause] Infinite if it is hard."""

    @property
    def atoms(self) -> int:
        return int(self.variable_starts[-1])

    def variables(self) -> Integers:
        """[atom] Its variable."""
        return owners(self.variable_starts)

    def true_literals(self, world: Truths) -> Integers:
        """[clause] How many it has."""
        holds = np.append(world[self.literals >> 1] != (self.literals & 1), False)
        return np.add.reduceat(holds, self.starts[:-1], dtype=np.int64)

    def cost(self, world: Truths) -> float:
        """The weights of the false clauses, and of the true ones whose weight is negative, without sign."""
        return float(np.abs(self.weights[(self.true_literals(world) > 0) == (self.weights < 0)]).sum())

    def take(self, chosen: NDArray[Any]) -> "Clauses":
        starts, places = gathered(self.starts, chosen)
        return Clauses(self.variable_starts, starts, self.literals[places], self.weights[chosen])

    def hard(self) -> "Clauses":
        return self.take(np.flatnonzero(self.weights == np.inf))


class Part(NamedTuple):
    """Some of a network, with its atoms numbered anew."""

    clauses: Clauses
    atoms: Integers
    """[atom] Its number in the whole."""
    members: Integers
    """[clause] Its number in the whole."""


def owners(starts: Integers) -> Integers:
    """For ranges that follow one another, the range of each position."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def gathered(starts: Integers, chosen: NDArray[Any]) -> tuple[Integers, Integers]:
    """Some of the ranges, end to end: their new starts, and the positions that they cover."""
    widths = starts[chosen + 1] - starts[chosen]
    new = np.append(0, np.cumsum(widths))
    return new, np.arange(new[-1]) + np.repeat(starts[chosen] - new[:-1], widths)


def merged(clauses: Clauses, known: Truths | None = None) -> tuple[Clauses, Indices]:
    """With literals sorted, equal clauses made one, and those dropped that are always true or false.

    The second result is what each clause has become, or -1.
    """
    known = np.full(clauses.atoms, -1, np.int8) if known is None else known
    size = len(clauses.weights)
    out = Clauses(clauses.variable_starts, *map(np.zeros_like, clauses[1:]))
    into, table = np.empty(size, np.int32), np.full(1 << (3 * size // 2).bit_length(), -1, np.int32)
    count = _merge(clauses, known, out, into, table)
    starts = out.starts[: count + 1]
    return Clauses(out.variable_starts, starts, out.literals[: starts[-1]], out.weights[:count]), into


def occurrences(clauses: Clauses) -> tuple[Integers, Indices]:
    """Where each literal's clauses begin, and those clauses."""
    starts = np.append(0, np.cumsum(np.bincount(clauses.literals, minlength=2 * clauses.atoms)))
    found = np.empty_like(clauses.literals)
    _list_occurrences(clauses, starts.copy(), found)
    return starts, found


def forced(clauses: Clauses) -> Truths:
    """What follows from the hard clauses by unit propagation."""
    hard, known = clauses.hard(), np.full(clauses.atoms, -1, np.int8)
    if len(hard.weights):
        queue = np.empty(clauses.atoms, np.int64)
        left = np.diff(hard.starts), np.diff(hard.variable_starts)
        if not _propagate(hard, *occurrences(hard), hard.variables(), *left, known, queue):
            raise ImpossibleError
    return known


def reduced(clauses: Clauses, known: Truths) -> tuple[Clauses, Indices]:
    """Without the known atoms; and what each clause has become."""
    if (known < 0).all():
        return clauses, np.arange(len(clauses.weights), dtype=np.int32)
    rest, into = merged(clauses, known)
    before = np.append(0, np.cumsum(known < 0))
    literals = (2 * before).astype(np.int32)[rest.literals >> 1] + (rest.literals & 1)
    return Clauses(np.unique(before[rest.variable_starts]), rest.starts, literals, rest.weights), into


def components(clauses: Clauses) -> Integers:
    """[variable] The number of its component, from 0."""
    roots = np.arange(len(clauses.variable_starts) - 1)
    _unite(clauses, clauses.variables(), roots)
    return np.unique(roots, return_inverse=True)[1]


def split(clauses: Clauses, groups: Integers) -> Iterator[Part]:
    """The part for each group of variables, except group -1. No clause may span two."""
    if len(groups) and not groups.any():
        yield Part(clauses, np.arange(clauses.atoms), np.arange(len(clauses.weights)))
        return
    of_clause = groups[clauses.variables()[clauses.literals[clauses.starts[:-1]] >> 1]]
    variables, members = np.argsort(groups, kind="stable"), np.argsort(of_clause, kind="stable")
    names = np.unique(groups[groups >= 0])
    ranked = groups[variables], of_clause[members]
    bounds = [np.searchsorted(each, names, side) for each in ranked for side in ("left", "right")]
    renumbered = np.empty(clauses.atoms, np.int32)
    for first, last, start, end in zip(*bounds, strict=True):
        variable_starts, atoms = gathered(clauses.variable_starts, variables[first:last])
        renumbered[atoms] = np.arange(0, 2 * len(atoms), 2)
        own = clauses.take(members[start:end])
        literals = renumbered[own.literals >> 1] + (own.literals & 1)
        yield Part(Clauses(variable_starts, own.starts, literals, own.weights), atoms, members[start:end])


@kernel
def _merge(clauses: Clauses, known: Truths, out: Clauses, into: Indices, table: Indices) -> int:
    """`table` is an open-addressed set of the clauses in `out`. Give their number."""
    count = 0
    for clause in range(len(into)):
        start = out.starts[count]
        end = _copy_sorted(clauses, clause, known, out.literals, start)
        into[clause] = -1
        if end == start:
            continue
        code = 0
        for at in range(start, end):
            code = (code + out.literals[at] + 1) * 0x2545F4914F6CDD1D
            code ^= code >> 32
        slot = code & (len(table) - 1)
        while table[slot] >= 0 and not _same(out, table[slot], start, end):
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot] = count
            count += 1
            out.starts[count] = end
        into[clause] = table[slot]
        out.weights[table[slot]] += clauses.weights[clause]
    return count


@borrowing
def _copy_sorted(clauses: Clauses, clause: int, known: Truths, out: Indices, start: int) -> int:
    """Insert its unknown literals from `start` on, and give their end. A true clause has none."""
    end = start
    for place in range(clauses.starts[clause], clauses.starts[clause + 1]):
        literal = clauses.literals[place]
        if known[literal >> 1] >= 0:
            if known[literal >> 1] != literal & 1:
                return start
            continue
        at = end
        while at > start and out[at - 1] >> 1 > literal >> 1:
            at -= 1
        if at > start and out[at - 1] >> 1 == literal >> 1:
            if out[at - 1] != literal:
                return start
            continue
        for later in range(end, at, -1):
            out[later] = out[later - 1]
        out[at] = literal
        end += 1
    return end


@borrowing
def _same(out: Clauses, clause: int, start: int, end: int) -> bool:
    first = out.starts[clause]
    same = out.starts[clause + 1] - first == end - start
    for at in range(end - start):
        same = same and out.literals[first + at] == out.literals[start + at]
    return bool(same)


@kernel
def _list_occurrences(clauses: Clauses, ends: Integers, found: Indices) -> None:
    for clause in range(len(clauses.weights)):
        for at in range(clauses.starts[clause], clauses.starts[clause + 1]):
            found[ends[clauses.literals[at]]] = clause
            ends[clauses.literals[at]] += 1


@kernel
def _propagate(
    hard: Clauses,
    starts: Integers,
    found: Indices,
    variables: Integers,
    clause_left: Integers,
    block_left: Integers,
    known: Truths,
    queue: Integers,
) -> bool:
    """False at a contradiction. `queue` holds true literals; the `left` arrays count those not yet false."""
    end = done = 0
    for clause in range(len(clause_left)):
        if clause_left[clause] == 1 and end >= 0:
            end = _assert_last(hard, clause, known, queue, end)
    while done < end:
        literal = queue[done]
        done += 1
        for at in range(starts[literal ^ 1], starts[(literal ^ 1) + 1]):
            clause_left[found[at]] -= 1
            if clause_left[found[at]] == 1 and end >= 0:
                end = _assert_last(hard, found[at], known, queue, end)
        block = variables[literal >> 1]
        first, last = hard.variable_starts[block], hard.variable_starts[block + 1]
        block_left[block] -= literal & 1
        if last - first > 1 and (literal & 1 == 0 or block_left[block] == 1):
            true = literal >> 1
            if literal & 1:
                for atom in range(first, last):
                    true = atom if known[atom] != 0 else true
            for atom in range(first, last):
                if end >= 0:
                    end = _assert(2 * atom + (atom != true), known, queue, end)
    return end >= 0


@borrowing
def _assert_last(hard: Clauses, clause: int, known: Truths, queue: Integers, end: int) -> int:
    for at in range(hard.starts[clause], hard.starts[clause + 1]):
        if known[hard.literals[at] >> 1] != hard.literals[at] & 1:
            return _assert(np.int64(hard.literals[at]), known, queue, end)
    return -1


@borrowing
def _assert(literal: Any, known: Truths, queue: Integers, end: int) -> int:
    """The new end of the queue, or -1 if the literal is false."""
    if known[literal >> 1] >= 0:
        return -1 if known[literal >> 1] == literal & 1 else end
    known[literal >> 1] = 1 - (literal & 1)
    queue[end] = literal
    return end + 1


@kernel
def _unite(clauses: Clauses, variables: Integers, roots: Integers) -> None:
    for clause in range(len(clauses.weights)):
        for at in range(clauses.starts[clause] + 1, clauses.starts[clause + 1]):
            one = _root(roots, variables[clauses.literals[at - 1] >> 1])
            other = _root(roots, variables[clauses.literals[at] >> 1])
            roots[max(one, other)] = min(one, other)
    for variable in range(len(roots)):
        roots[variable] = roots[roots[variable]]


@borrowing
def _root(roots: Integers, variable: int) -> int:
    while roots[variable] != variable:
        roots[variable] = roots[roots[variable]]
        variable = roots[variable]
    return variable
