"""Graphs of any hashable things: what can be reached, and what is joined.

>>> reached([1], lambda number: [2 * number % 7])
[1, 2, 4]
>>> groups(["ab", "c", "db"])
[['a', 'b', 'd'], ['c']]
"""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reached(starts: Iterable[Node], after: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The starts and all that they lead to, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        for each in after(node):
            if each not in seen:
                seen.add(each)
                found.append(each)
    return found


class Links:
    """Things that are joined into groups."""

    def __init__(self) -> None:
        self._above: dict[Hashable, Hashable] = {}

    def group(self, thing: Hashable) -> Hashable:
        """One member of its group, the same for all until the next `join`."""
        while (above := self._above.get(thing, thing)) != thing:
            self._above[thing] = self._above.get(above, above)
            thing = self._above[thing]
        return thing

    def join(self, one: Hashable, other: Hashable) -> None:
        if (first := self.group(one)) != (second := self.group(other)):
            self._above[first] = second


def groups(links: Iterable[Iterable[Node]]) -> list[list[Node]]:
    """The nodes that the links join, directly or not. Groups and members come as they are first met."""
    joined, met = Links(), dict[Node, None]()
    for nodes in map(list, links):
        for node in nodes:
            met[node] = None
            joined.join(node, nodes[0])
    found: dict[Hashable, list[Node]] = {}
    for node in met:
        found.setdefault(joined.group(node), []).append(node)
    return list(found.values())
