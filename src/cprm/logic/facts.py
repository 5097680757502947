"""A store of ground atoms, indexed by each argument, that answers conjunctive queries.

It serves searches that add an atom at a time, make up objects and take both back: GenProb's and the plan
recogniser's. `joins` is for many facts that are all known beforehand.

>>> x, y = Var("x"), Var("y")
>>> facts = Facts([Term("parent", ("ann", "bob")), Term("parent", ("bob", "cy"))])
>>> [found[y] for found in facts.join([Term("parent", ("ann", x)), Term("parent", (x, y))])]
['cy']
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence, Set
from typing import Any

from cprm.logic.terms import Bindings, Term, Var, match, substitute, variables

TICK = 16


class Facts:
    """Atoms, in the order in which they were added. Do not change it while a query is being iterated."""

    def __init__(self, atoms: Iterable[Term] = (), tick: Callable[[], None] = lambda: None) -> None:
        """Joins call `tick` once for every `TICK` atoms that they try. It can stop one by raising."""
        self._tick, self._tried = tick, 0
        self._atoms: dict[Term, None] = {}
        self._index: dict[Hashable, dict[Term, None]] = {}
        for atom in atoms:
            self.add(atom)

    def __contains__(self, atom: object) -> bool:
        return atom in self._atoms

    def __iter__(self) -> Iterator[Term]:
        return iter(self._atoms)

    def __len__(self) -> int:
        return len(self._atoms)

    def add(self, atom: Term) -> bool:
        """Whether the atom is new."""
        if atom in self._atoms:
            return False
        self._atoms[atom] = None
        for key in _keys(atom):
            self._index.setdefault(key, {})[atom] = None
        return True

    def discard(self, atom: Term) -> None:
        if atom in self._atoms:
            del self._atoms[atom]
            for key in _keys(atom):
                del self._index[key][atom]
                if not self._index[key]:
                    del self._index[key]

    def join(self, patterns: Sequence[Term], bindings: Bindings | None = None) -> Iterator[dict[Var, Any]]:
        """Each extension of the (ground) bindings under which every pattern is a fact.

        The pattern with the fewest candidates goes first, so the order of the patterns does not matter.
        """
        if not patterns:
            yield dict(bindings or ())
            return
        best, fewest = 0, None
        for at, pattern in enumerate(patterns):
            if not (candidates := self._candidates(pattern, bindings or {})):
                return
            if fewest is None or len(candidates) < len(fewest):
                best, fewest = at, candidates
        rest = [*patterns[:best], *patterns[best + 1 :]]
        for atom in fewest or ():
            self._tried += 1
            if not self._tried % TICK:
                self._tick()
            if (found := match(patterns[best], atom, bindings)) is not None:
                yield from self.join(rest, found) if rest else (found,)

    def has_all(self, keys: Set[Hashable]) -> bool:
        """Whether each of these `keys_of` some patterns is a key of some fact. If not, they have no join."""
        return self._index.keys() >= keys

    def _candidates(self, pattern: Term, bindings: Bindings) -> Collection[Term]:
        functor, index = pattern.functor, self._index
        fewest: Collection[Term] = index.get(functor, ())
        for position, value in enumerate(pattern.args):
            if type(value) is Var:
                if value not in bindings:
                    continue
                value = bindings[value]
            elif type(value) is Term and any(variables(value := substitute(value, bindings))):
                continue
            if len(found := index.get((functor, position, value), ())) < len(fewest):
                fewest = found
        return fewest


def keys_of(pattern: Term) -> list[Hashable]:
    """What an atom must be filed under to match a pattern: its predicate and its constants."""
    fixed = [(at, value) for at, value in enumerate(pattern.args) if not any(variables(value))]
    return [pattern.functor, *[(pattern.functor, at, value) for at, value in fixed]]


def _keys(atom: Term) -> list[Hashable]:
    return [atom.functor, *[(atom.functor, position, value) for position, value in enumerate(atom.args)]]
