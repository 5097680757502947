"""Phrase structure trees."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

Made = TypeVar("Made")
BRACKETS = {"(": "-LRB-", ")": "-RRB-"}
"""How treebanks spell the brackets that are part of a word."""
_ESCAPES = str.maketrans(BRACKETS)


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Tree:
    """A leaf is a string. The phrase of an empty rule has no children."""

    label: str
    children: tuple["Tree | str", ...] = ()

    def walk(self) -> Iterator["Tree | str"]:
        """The phrases and words from left to right, a phrase before its parts."""
        pending: list[Tree | str] = [self]
        while pending:
            yield (part := pending.pop())
            if isinstance(part, Tree):
                pending += reversed(part.children)

    def leaves(self) -> list[str]:
        return [part for part in self.walk() if isinstance(part, str)]

    def fold(self, word: Callable[[int, str], Made], phrase: Callable[["Tree", list[Made]], Made]) -> Made:
        """Make a value of each word with its position, then of each phrase from those of its children."""
        parts = list(self.walk())
        position = sum(isinstance(part, str) for part in parts)
        made: list[Made] = []
        for part in reversed(parts):
            if isinstance(part, str):
                made.append(word(position := position - 1, part))
            else:
                made.append(phrase(part, [made.pop() for _ in part.children]))
        return made[0]

    def to_dict(self) -> dict[str, Any]:
        made: Any = self.fold(
            lambda _, word: word, lambda tree, children: {"label": tree.label, "children": children}
        )
        return dict(made)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._flat() == other._flat()

    def __hash__(self) -> int:
        return hash(self._flat())

    def _flat(self) -> tuple[object, ...]:
        """Without nesting, as a tree may be deeper than Python's stack."""
        return tuple(
            [each if isinstance(each, str) else (each.label, len(each.children)) for each in self.walk()]
        )

    def __str__(self) -> str:
        return self.fold(
            lambda _, word: word.translate(_ESCAPES),
            lambda tree, parts: f"({' '.join([tree.label, *parts])})",
        )

    def __repr__(self) -> str:
        return f"<Tree {self}>"


class Treebank(tuple[Tree, ...]):
    """The trees of a file."""

    def __repr__(self) -> str:
        return f"<Treebank: {len(self):,} trees, {sum(len(tree.leaves()) for tree in self):,} words>"


def stripped(tree: Tree) -> Tree | None:
    """The tree without the Penn Treebank's function tags, indices and traces; None if no word is left."""

    def strip(phrase: Tree, parts: list[Tree | str | None]) -> Tree | str | None:
        children = tuple(part for part in parts if part is not None)
        if phrase.label == "-NONE-" or not children:
            return None
        return Tree(re.sub(r"^([^-=]+)[-=].*", r"\1", phrase.label), children)

    left = tree.fold(lambda _, word: word, strip)
    return left if isinstance(left, Tree) else None
