"""Which edges are too long to lay out. Graphviz adds a node for each layer that an edge crosses."""

from collections.abc import Sequence

_CROSSED = 3000
"""The layers that all the edges which it is given may cross. It needs about a second for so many."""


def longest(nodes: int, edges: Sequence[tuple[int, int]]) -> set[int]:
    """The numbers of as few edges as must be left out. In most graphs there are none."""
    layers = _layers(nodes, edges)
    crossed = [max(abs(layers[source] - layers[target]) - 1, 0) for source, target in edges]
    total, left_out = 0, set()
    for number in sorted(range(len(edges)), key=crossed.__getitem__):
        if (total := total + crossed[number]) > _CROSSED:
            left_out.add(number)
    return left_out


def _layers(nodes: int, edges: Sequence[tuple[int, int]]) -> list[int]:
    """Roughly as Graphviz will choose them: an edge that closes a cycle is turned round."""
    order = _depth_first(nodes, edges)
    position = {node: at for at, node in enumerate(order)}
    below: list[list[int]] = [[] for _ in range(nodes)]
    for edge in edges:
        upper, lower = sorted(edge, key=position.__getitem__)
        below[upper] += [lower] * (upper != lower)
    layers = [0] * nodes
    for node in order:
        for each in below[node]:
            layers[each] = max(layers[each], layers[node] + 1)
    for node in reversed(order):
        layers[node] = min((layers[each] - 1 for each in below[node]), default=layers[node])
    return layers


def _depth_first(nodes: int, edges: Sequence[tuple[int, int]]) -> list[int]:
    """Each node before its targets, but for cycles."""
    targets: list[list[int]] = [[] for _ in range(nodes)]
    for source, target in edges:
        targets[source].append(target)
    seen, done, path = set[int](), [], [(-1, iter(range(nodes)))]
    while path:
        if (following := next((each for each in path[-1][1] if each not in seen), None)) is None:
            done.append(path.pop()[0])
        else:
            seen.add(following)
            path.append((following, iter(targets[following])))
    return done[-2::-1]
