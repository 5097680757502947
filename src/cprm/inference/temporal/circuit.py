"""One tick's sums of products, spelled out entry by entry so that zeros cost nothing.

The tick is a product of constant factors, of inputs that change with the evidence, of the message from the
past and of the message from the future. The derivative of its total by the message from the future is the
next message forward; by the one from the past, the next message backward; and by any other table, that
table's posterior.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm.inference.graph import FactorGraph, Floats, Integers
from cprm.inference.ordering import search_order
from cprm.inference.refusals import TooLargeError
from cprm.limits.coordinated import PRODUCTS

Scope = tuple[int, ...]
Slots = NDArray[np.uint32]


class Factor(NamedTuple):
    """The entries of a table that are not zero."""

    scope: Scope
    states: Integers
    """[entry, variable of the scope]"""
    values: Floats

    @classmethod
    def dense(cls, scope: Sequence[int], table: Floats) -> "Factor":
        return cls(tuple(scope), np.argwhere(table), table[table != 0])


class Slice(NamedTuple):
    """One tick. Inputs and messages are dense, in C order. A variable may be in both messages."""

    sizes: Sequence[int]
    factors: Sequence[Factor]
    inputs: Sequence[Scope]
    incoming: Sequence[Scope]
    """The clusters whose product is the message from the past. With more than one, it is Boyen and
    Koller's. They may all begin with the same variables, on which all but the first are then conditional."""
    outgoing: Sequence[Scope]
    summed: Scope = ()
    """Variables that are summed out even where a maximum is taken over the others."""
    counted: Sequence[int] = ()
    """The factors whose posteriors are added up over the ticks, as EM needs them."""


class Circuit(NamedTuple):
    """Slot s from `computed` on holds the sum of `values[left] * values[right]` over its terms.

    The slots before it hold a one, the factors, the inputs, and the two messages. Computed slots come in
    stages, which end at `stages`: those for the forward message that do not read the future, those that do,
    those for the inputs' posteriors, and those for the backward message and the counts.
    """

    constants: Floats
    computed: int
    stages: Integers
    term_starts: Slots
    """[slot - computed + 1] Where its terms begin."""
    left: Slots
    right: Slots
    sums: NDArray[np.bool_]
    """[slot - computed] Whether it stays a sum where others take a maximum."""
    inputs: Integers
    """[table, 3] Its first slot, its size, and the first slot of the derivative by it. So are the next
    three."""
    past: Integers
    future: Integers
    counted: Integers
    kept: Slots
    """What the later stages read of the first, and of the message from the past."""
    faintest: float
    """The log of the product of each factor's smallest entry."""
    shared: int
    """The joint states of the variables that all clusters begin with."""


@dataclass(eq=False)
class _Node:
    scope: Scope
    states: Integers
    operands: "tuple[_Node, _Node] | None" = None
    terms: tuple[Integers, ...] = ()
    """[term] The entry that it adds to, in rising order, and the entry of each operand."""
    sums: bool = False
    reads_future: bool = False
    parent: "_Node | None" = None
    derivative: "_Node | None" = None
    first: int = 0


def compile_slice(tick: Slice) -> Circuit:
    """Raises `TooLargeError` before it has spelled out more than `PRODUCTS` multiplications."""
    builder = _Builder(tick.sizes)
    factors = [_Node(each.scope, each.states) for each in tick.factors]
    inputs, past, future = (
        list(map(builder.dense, each)) for each in (tick.inputs, tick.incoming, tick.outgoing)
    )
    for node in future:
        node.reads_future = True
    # With one cluster, the forward message is the table that is left when all else has been summed out.
    held = future if len(future) == 1 else []
    leaves = [builder.one, *factors, *inputs, *past, *future]
    builder.contract([each for each in leaves[1:] if each not in held], held, tick.summed)

    counted = [factors[each] for each in tick.counted]
    seen = set(leaves)
    forward = _needed(map(builder.derivative, future), seen)
    stages = [
        [each for each in forward if not each.reads_future],
        [each for each in forward if each.reads_future],
        _needed(map(builder.derivative, inputs), seen),
        _needed(map(builder.derivative, [*past, *counted]), seen),
    ]
    nodes = [node for stage in stages for node in stage]
    slot = 0
    for node in (*leaves, *nodes):
        node.first, slot = slot, slot + len(node.states)
    computed = sum(len(each.states) for each in leaves)
    read = {operand for stage in stages[1:] for node in stage for operand in node.operands or ()}
    read.update(past[1:])  # To find the posterior of what they share.

    def table(listed: list[_Node]) -> Integers:
        rows = [(each.first, len(each.states), builder.derivative(each).first) for each in listed]
        return np.array(rows, np.int64).reshape(-1, 3)

    def operand(side: int) -> Slots:
        return _joined(node.operands[side].first + node.terms[side + 1] for node in nodes if node.operands)

    widths = _joined(
        [np.zeros(1), *(np.bincount(each.terms[0], minlength=len(each.states)) for each in nodes)]
    )
    return Circuit(
        np.concatenate([np.ones(1), *(each.values for each in tick.factors)]),
        computed,
        computed + np.cumsum([sum(len(node.states) for node in stage) for stage in stages]),
        widths.cumsum(dtype=np.uint32),
        operand(0),
        operand(1),
        np.repeat([each.sums for each in nodes], [len(each.states) for each in nodes]).astype(np.bool_),
        table(inputs),
        table(past),
        table(future),
        table(counted),
        _joined(each.first + np.arange(len(each.states)) for each in (*past, *stages[0]) if each in read),
        sum(math.log(each.values.min(initial=1)) for each in tick.factors),
        math.prod(tick.sizes[each] for each in tick.outgoing[0] if each in tick.outgoing[-1]),
    )


def _joined(parts: Iterable[NDArray[np.generic]]) -> Slots:
    return np.concatenate([np.empty(0, np.uint32), *(each.astype(np.uint32) for each in parts)])


def _needed(wanted: Iterable[_Node], seen: set[_Node]) -> list[_Node]:
    """The nodes that these are made from and that are not yet `seen`, each after its operands."""
    found, stack = [], [(node, False) for node in wanted]
    while stack:
        node, ready = stack.pop()
        if ready:
            found.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((each, False) for each in node.operands or ())]
    return found


class _Builder:
    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = sizes
        self._products = 0
        self.one = _Node((), np.zeros((1, 0), np.int64))

    def dense(self, scope: Scope) -> _Node:
        shape = [self._sizes[each] for each in scope]
        self._spend(size := math.prod(shape))
        return _Node(scope, self._states(scope, np.arange(size)))

    def contract(self, nodes: list[_Node], held: list[_Node], summed: Scope) -> None:
        """Multiply everything into one number by bucket elimination, with `held` last of all."""
        kept = {variable for node in held for variable in node.scope}
        order = [*summed, *(each for each in self._order([*nodes, *held], kept) if each not in summed)]
        rank = {variable: position for position, variable in enumerate(order)}
        buckets: dict[int, list[_Node]] = {}

        def file(node: _Node) -> None:
            buckets.setdefault(
                min((rank[each] for each in node.scope if each not in kept), default=-1), []
            ).append(node)

        for node in nodes:
            file(node)
        for position, variable in enumerate(order):
            if position in buckets:
                file(self._bucket(buckets.pop(position), (variable,), sums=variable in summed))
        root = self._bucket(buckets.get(-1, []), ())
        root = self._multiply(root, held[0], tuple(kept)) if held else root
        root.derivative = self.one

    def derivative(self, node: _Node) -> _Node:
        path = [node]
        while path[-1].derivative is None and (parent := path[-1].parent):
            path.append(parent)
        for child, parent in zip(path[-2::-1], path[::-1], strict=False):
            assert parent.operands and parent.derivative
            side = parent.operands.index(child)
            other, above = parent.operands[1 - side], parent.derivative
            order = np.argsort(parent.terms[1 + side], kind="stable")
            terms = tuple(parent.terms[each][order] for each in (1 + side, 0, 2 - side))
            reads_future = above.reads_future or other.reads_future
            child.derivative = _Node(
                child.scope, child.states, (above, other), terms, reads_future=reads_future
            )
        assert node.derivative
        return node.derivative

    def _order(self, nodes: list[_Node], last: set[int]) -> list[int]:
        """Only the shape of a graph decides its order, so this one has no numbers."""
        scopes = [node.scope for node in nodes]
        used = {variable for scope in scopes for variable in scope}
        sizes = np.array(
            [size if variable in used else 1 for variable, size in enumerate(self._sizes)], np.int64
        )
        shape = FactorGraph(
            sizes,
            np.cumsum([0, *sizes]),
            np.cumsum([0, *map(len, scopes)]),
            np.array([variable for scope in scopes for variable in scope], np.int64),
            np.zeros(len(scopes), np.int64),
            np.empty(0),
        )
        order = search_order(
            shape, sizes, np.isin(np.arange(len(sizes)), list(last)).astype(np.int64), runs=200
        )
        if order is None:
            raise _too_large()
        return list(map(int, order))

    def _bucket(self, nodes: list[_Node], gone: Scope, *, sums: bool = False) -> _Node:
        """Multiply tables in pairs, the pair with the smallest product first, and sum out at the last."""
        nodes = sorted(nodes, key=lambda each: -len(each.states))
        while len(nodes) > 2:
            smallest = nodes.pop()
            partner = min(nodes[-8:], key=lambda each: self._size({*each.scope, *smallest.scope}))
            nodes[nodes.index(partner)] = self._multiply(smallest, partner, ())
            nodes.sort(key=lambda each: -len(each.states))
        if len(nodes) == 1 and not gone:
            return nodes[0]
        left, right = [*nodes, self.one, self.one][:2]
        return self._multiply(left, right, gone, sums=sums)

    def _multiply(self, left: _Node, right: _Node, gone: Scope, *, sums: bool = False) -> _Node:
        shared = tuple(each for each in left.scope if each in right.scope)
        mine, theirs = self._codes(left, shared, shared), self._codes(right, shared, shared)
        order = np.argsort(theirs, kind="stable")
        first, last = (np.searchsorted(theirs[order], mine, side) for side in ("left", "right"))
        counts = last - first
        self._spend(int(counts.sum()))
        lefts = np.repeat(np.arange(len(counts)), counts)
        rights = order[np.arange(len(lefts)) + np.repeat(first - (counts.cumsum() - counts), counts)]

        scope = tuple(sorted({*left.scope, *right.scope}.difference(gone)))
        if self._size(scope) >= 1 << 62:
            raise _too_large()
        rest = tuple(each for each in right.scope if each not in shared)
        codes = self._codes(left, left.scope, scope)[lefts] + self._codes(right, rest, scope)[rights]
        by_entry = np.argsort(codes, kind="stable")
        codes = codes[by_entry]
        opens = np.diff(codes, prepend=-1) != 0
        terms = (opens.cumsum() - 1, lefts[by_entry], rights[by_entry])
        node = _Node(scope, self._states(scope, codes[opens]), (left, right), terms, sums)
        node.reads_future = left.reads_future or right.reads_future
        left.parent = right.parent = node
        return node

    def _codes(self, node: _Node, variables: Scope, scope: Scope) -> Integers:
        """What some of a node's variables add to the position of each entry in a table over `scope`."""
        codes, stride = np.zeros(len(node.states), np.int64), 1
        for variable in reversed(scope):
            if variable in variables:
                codes += node.states[:, node.scope.index(variable)].astype(np.int64) * stride
            stride *= self._sizes[variable]
        return codes

    def _states(self, scope: Scope, codes: Integers) -> Integers:
        narrow = np.min_scalar_type(max((self._sizes[each] for each in scope), default=0))
        states = np.empty((len(codes), len(scope)), narrow, order="F")
        for column, variable in reversed(list(enumerate(scope))):
            codes, states[:, column] = np.divmod(codes, self._sizes[variable])
        return states

    def _size(self, scope: Iterable[int]) -> int:
        return math.prod(self._sizes[each] for each in scope)

    def _spend(self, products: int) -> None:
        self._products += products
        if self._products > PRODUCTS:
            raise _too_large()


def _too_large() -> TooLargeError:
    return TooLargeError(
        f"a tick would take more than {PRODUCTS:,} multiplications", "Allow an approximate method."
    )
