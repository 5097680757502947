"""The chart of one sentence: its scores, the ways to build each phrase, and the derivations in order."""

import math
from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from cprm import limits
from cprm.grammar.kernels import WORD, cell, fill, next_edge
from cprm.grammar.productions import Production
from cprm.grammar.tables import NOTHING, Tables
from cprm.grammar.trees import Tree
from cprm.limits import grammars

Node = tuple[int, int, int]
"""A symbol, and the start and the end of its words."""
Made = TypeVar("Made")


class Edge(NamedTuple):
    """One way to build a node."""

    node: Node
    parts: tuple[Node, ...]
    regret: float
    """How far the best log probability by this edge is below the node's best."""
    score: float
    number: int
    source: Production | None
    """None for a lexical rule, and for the first parts of a long one."""


class Chart:
    def __init__(self, tables: Tables, words: Sequence[str], summed: bool = False) -> None:
        """A `summed` chart holds inside probabilities, and has no edges."""
        length, symbols, rules = len(words), len(tables.labels), len(tables.pairs.lefts)
        spans = cell(length, length) + 1
        longest = min(
            grammars.WORDS,
            math.isqrt(2 * grammars.CELLS // symbols),
            int((6 * grammars.WORK / (rules + 1)) ** (1 / 3)),
            math.isqrt(int(2 * grammars.WORK / len(tables.best.tops))),
        )
        limits.check("words for this grammar", length, longest, "Parse one sentence at a time.")
        self.tables, self.root = tables, (0, 0, length)
        self._lexical = np.full((length, symbols), -np.inf)
        for position, word in enumerate(words):
            entries = tables.lexicon.get(word, {})
            self._lexical[position, list(entries)] = list(entries.values())
        self._scores = np.empty((spans, symbols))
        chains = tables.total if summed else tables.best
        fill(self._scores, self._lexical, tables.pairs, chains, summed, np.empty((3, max(rules, symbols))))
        self.log_probability = float(self._scores[cell(0, length), 0])
        self._edges: dict[Node, list[Edge | None]] = {}

    def edge(self, node: Node, rank: int) -> Edge | None:
        """The best way to build a node (rank 0), the next best and so on. Ask for them in turn."""
        known = self._edges.setdefault(node, [])
        if rank == len(known):
            known.append(self._next_edge(node, known[-1] if known else None))
        return known[rank]

    def derivations(self) -> Iterator[tuple[float, list[Edge]]]:
        """Every derivation with its log probability, best first. Its edges are listed parts first.

        Each one, once given, offers those that differ from it first at one node, by that node's next edge.
        """
        order, given = count(), 0
        offers: list[Any] = [(0.0, 0, None, (self.root, None), 0)] if self.log_probability > -math.inf else []
        while offers:
            regret, _, done, todo, rank = heappop(offers)
            passed = []
            while todo:
                edge = self.edge(todo[0], rank)
                assert edge is not None
                passed.append((done, todo, rank + 1, edge))
                done, todo, rank = (edge, done), todo[1], 0
                for part in reversed(edge.parts):
                    todo = (part, todo)
            edges = []
            while done:
                edge, done = done
                edges.append(edge)
            limits.check(
                "phrases in these parses", given := given + len(edges), grammars.PHRASES, "Ask for fewer."
            )
            yield self.log_probability - regret, edges
            for done, todo, rank, edge in passed:
                if other := self.edge(todo[0], rank):
                    heappush(offers, (regret + (other.regret - edge.regret), next(order), done, todo, rank))

    def tree(self, edges: list[Edge], words: Sequence[str]) -> Tree:
        def build(edge: Edge, parts: tuple[Tree | str, ...]) -> tuple[Tree | str, ...]:
            symbol, start, _ = edge.node
            children, label = (words[start],) if edge.number == WORD else parts, self.tables.labels[symbol]
            return children if label is None else (Tree(label, children),)

        (tree,) = fold(edges, build)
        assert isinstance(tree, Tree)
        return tree

    def expectations(self) -> tuple[int, NDArray[np.bool_]]:
        """How many of the words begin some sentence, and which symbols can come after those."""
        tables, length = self.tables, self.root[2]
        paired = tables.rights != NOTHING
        expected = np.zeros((length + 1, len(tables.labels) + 1), bool)  # The last is for NOTHING.
        expected[0, 0] = True
        for end in range(length + 1):
            here = expected[end]
            for start in range(end):
                begun = expected[start, tables.parents] & paired
                begun &= self._scores[cell(start, end), tables.lefts] > -np.inf
                here[tables.rights[begun]] = True
            skipped, size = paired & (tables.best.empty[tables.lefts] > -np.inf), -1
            while size < (size := int(here.sum())):
                here[tables.lefts[here[tables.parents]]] = True
                here[tables.rights[here[tables.parents] & skipped]] = True
            if end == length or not (here[:-1] & (self._lexical[end] > -np.inf)).any():
                break
        return end, here[:-1]

    def _next_edge(self, node: Node, last: Edge | None) -> Edge | None:
        (symbol, start, end), tables = node, self.tables
        score, number = next_edge(
            self._scores,
            tables.lefts,
            tables.rights,
            tables.weights,
            (tables.starts[symbol], tables.starts[symbol + 1], start, end),
            self._lexical.item(start, symbol) if end == start + 1 else -math.inf,
            (last.score, last.number) if last else (math.inf, WORD),
        )
        if score == -math.inf:
            return None
        regret = last.regret + (last.score - score) if last else 0.0
        if number == WORD:
            return Edge(node, (), regret, score, number, None)
        split, rule = divmod(number, len(tables.lefts))
        parts = (tables.lefts.item(rule), start, split), (tables.rights.item(rule), split, end)
        real = tuple(part for part in parts if part[0] != NOTHING)
        return Edge(node, real, regret, score, number, tables.sources[rule])


def fold(edges: list[Edge], build: Callable[[Edge, tuple[Made, ...]], tuple[Made, ...]]) -> tuple[Made, ...]:
    """What `build` makes of a derivation's last edge, given for each edge what it made of the parts."""
    made: list[tuple[Made, ...]] = []
    for edge in edges:
        made.append(build(edge, tuple(each for _ in edge.parts for each in made.pop())))
    return made[0]
