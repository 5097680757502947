"""What a theory sees of a parse, and the best parses that differ in what it sees."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import count, product
from typing import Any, NamedTuple

from cprm.genprob.conditionals import Conditional
from cprm.grammar.chart import Chart, Edge, Node, fold
from cprm.grammar.heads import head_child
from cprm.grammar.kernels import WORD
from cprm.grammar.productions import Word
from cprm.grammar.translation import word_name
from cprm.logic.terms import Term, Var, match, variables

OF_WORDS = {"Word": 2, "Next": 2}
"""The predicates that hold of a sentence, with their numbers of arguments."""
OF_PARSES = {"Tag": 2, "Depends": 4, "Phrase": 4}
"""Those that hold of one of its parses."""
_HEADS = {"Tag": (0,), "Depends": (0, 1), "Phrase": (3,)}
"""Their arguments that are the head words of phrases."""
_LABELS = {"Tag": 1, "Depends": 2}
"""Where the labels begin among their arguments."""
_EMPTY, _OTHER = "", "some word"
"""In place of the head of a phrase that has no word, and of a head that no watched atom mentions."""
_Heads = tuple[str, ...]
_NO_ATOMS = frozenset[Term]()


def atoms_of(chart: Chart, edges: list[Edge]) -> list[Term]:
    atoms: list[Term] = []

    def build(edge: Edge, heads: _Heads) -> _Heads:
        heads, found = _built(chart, edge, heads)
        atoms.extend(found)
        return heads

    fold(edges, build)
    return atoms


def _built(chart: Chart, edge: Edge, heads: _Heads) -> tuple[_Heads, list[Term]]:
    """Given the heads of an edge's parts: that of its phrase, and the atoms that it makes true."""
    symbol, start, end = edge.node
    label, atoms = chart.tables.labels[symbol], []
    if edge.number == WORD:
        heads = (word_name(start),)
    if label is None:
        return heads, []
    if start == end:
        return (_EMPTY,), []
    if edge.source is None:
        head, atoms = heads[0], [Term("Tag", (heads[0], label))]
    else:
        parts = [(part, word) for part, word in zip(edge.source.right, heads, strict=True) if word != _EMPTY]
        at = head_child(label, tuple([None if isinstance(part, Word) else part for part, _ in parts]))
        head = parts[at][1]
        for number, (part, word) in enumerate(parts):
            if isinstance(part, Word):
                atoms.append(Term("Tag", (word, label)))
            if number != at:
                atoms.append(
                    Term("Depends", (word, head, part.text if isinstance(part, Word) else part, label))
                )
    return (head,), [*atoms, Term("Phrase", (label, word_name(start), word_name(end - 1), head))]


class Labels:
    """Takes labels that a theory cannot tell apart for one, so that what is learned of one holds of all.

    A word has one tag and depends on one head, so no parse has two atoms that are made one.
    """

    def __init__(self, rules: Iterable[Conditional]) -> None:
        self._patterns: dict[Term, list[Var]] = {}
        """The labels of each atom of the theory, with those of its variables that occur again."""
        for rule in rules:
            times = Counter(each for atom, _ in rule.literals() for each in variables(atom))
            for atom, _ in rule.literals():
                if atom.functor in _LABELS:
                    pattern = Term(atom.functor, atom.args[_LABELS[atom.functor] :])
                    self._patterns.setdefault(pattern, []).extend(
                        v for v in variables(pattern) if times[v] > 1
                    )
        self._firsts: dict[Hashable, tuple[str, ...]] = {}
        self._first = cache(self._first_like)

    def __call__(self, atom: Term) -> Term:
        if (at := _LABELS.get(atom.functor)) is None:
            return atom
        return Term(atom.functor, atom.args[:at] + self._first(atom.functor, atom.args[at:]))

    def _first_like(self, predicate: str, labels: tuple[str, ...]) -> tuple[str, ...]:
        seen = (
            (pattern, *(found[each] for each in read))
            for pattern, read in self._patterns.items()
            if (found := match(pattern, Term(predicate, labels))) is not None
        )
        return self._firsts.setdefault((predicate, *seen), labels)


class Watched:
    """The atoms that are known to matter, and patterns of those that may."""

    def __init__(self, patterns: Iterable[Term], plain: Callable[[Term], Term]) -> None:
        self.plain = plain
        """Gives the atom that stands for all like it."""
        self.built: dict[Any, tuple[_Heads, list[Term]]] = {}
        """What `_built` gave before, since each new watch goes over the same edges again."""
        self._atoms: set[Term] = set()
        self._tried: set[Term] = set()
        self._patterns = list(patterns)
        self._heads = {atom.args[at] for atom in self._patterns for at in _HEADS[atom.functor]}
        self._all_heads = any(isinstance(each, Var) for each in self._heads)

    def __contains__(self, atom: Term) -> bool:
        return bool(self.among([atom]))

    def among(self, atoms: list[Term]) -> set[Term]:
        if self._patterns:
            new = set(atoms) - self._tried
            self._tried |= new
            self._atoms.update(
                atom for atom in new if any(match(each, atom) is not None for each in self._patterns)
            )
        return self._atoms.intersection(atoms)

    def add(self, atoms: Iterable[Term]) -> None:
        for atom in atoms:
            self._atoms.add(atom)
            self._heads.update(atom.args[at] for at in _HEADS[atom.functor])

    def seen(self, head: str) -> str:
        return head if self._all_heads or head == _EMPTY or head in self._heads else _OTHER


class Meaning(NamedTuple):
    """A derivation of a node, and what is watched of it."""

    regret: float
    heads: _Heads
    atoms: frozenset[Term]
    edge: Edge
    parts: tuple["Meaning", ...]

    def edges(self) -> list[Edge]:
        """As `Chart.derivations` lists them."""
        found, pending = [], [self]
        while pending:
            found.append((meaning := pending.pop()).edge)
            pending += reversed(meaning.parts)
        return found[::-1]


def meanings(
    chart: Chart, watched: Watched, k: int, floor: Callable[[frozenset[Term]], float], monotone: bool
) -> Iterator[Meaning]:
    """The `k` best parses for each set of watched atoms, best first.

    `floor` gives the log probability that a parse with at least some atoms must pass to be of any use.
    If more atoms can only cost more (`monotone`), a parse is also of no use after `k` with some of its atoms.

    This is A* with exact outside scores. Edges are opened from the root down, and derivations built from the
    words up, both in the order of how far below the best parse they leave any parse that uses them.
    """
    order = count()
    agenda: list[tuple[float, int, Any, Any]] = [(0.0, 0, chart.root, 0)]
    outside = {chart.root: 0.0}
    built: dict[Node, list[Meaning]] = defaultdict(list)
    users: dict[Node, list[tuple[Edge, int]]] = defaultdict(list)
    kept: dict[Hashable, list[frozenset[Term]]] = defaultdict(list)

    def offer(edge: Edge, choices: Iterable[tuple[Meaning, ...]]) -> None:
        for parts in choices:
            slack = outside[edge.node] + edge.regret + sum([part.regret for part in parts])
            if slack < room:
                heappush(agenda, (slack, next(order), edge, parts))

    room = chart.log_probability - floor(_NO_ATOMS)
    while agenda and agenda[0][0] < room:
        slack, _, what, which = heappop(agenda)
        if isinstance(which, int):
            edge = chart.edge(what, which)
            assert edge is not None
            for position, part in enumerate(edge.parts):
                users[part].append((edge, position))
                if part not in outside:
                    outside[part] = slack
                    heappush(agenda, (slack, next(order), part, 0))
            offer(edge, product(*[built[part] for part in edge.parts]))
            if other := chart.edge(what, which + 1):
                heappush(agenda, (outside[what] + other.regret, next(order), what, which + 1))
            continue
        node, meaning = what.node, _meaning(chart, watched, slack - outside[what.node], what, which)
        atoms = meaning.atoms
        better = kept[node, meaning.heads, None if monotone else atoms]
        if chart.log_probability - slack <= floor(atoms) or sum(map(atoms.issuperset, better)) >= k:
            continue
        better.append(atoms)
        if node == chart.root:
            yield meaning
            room = chart.log_probability - floor(_NO_ATOMS)
        for edge, position in users[node]:
            options = [[meaning] if at == position else built[part] for at, part in enumerate(edge.parts)]
            # An empty phrase can be both parts of an edge.
            offer(
                edge, [*product(*options), *[(meaning, meaning)] * (position == 1 and edge.parts[0] == node)]
            )
        built[node].append(meaning)


def _meaning(
    chart: Chart, watched: Watched, regret: float, edge: Edge, parts: tuple[Meaning, ...]
) -> Meaning:
    heads: _Heads = ()
    atoms = _NO_ATOMS
    for part in parts:
        heads, atoms = heads + part.heads, atoms | part.atoms if atoms else part.atoms
    if (key := (edge.node, edge.number, heads)) not in watched.built:
        heads, found = _built(chart, edge, heads)
        watched.built[key] = heads, list(map(watched.plain, found))
    heads, found = watched.built[key]
    if new := watched.among(found):
        atoms = atoms.union(new)
    return Meaning(regret, tuple(map(watched.seen, heads)), atoms, edge, parts)
