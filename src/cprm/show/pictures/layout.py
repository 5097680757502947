"""Where the nodes and edges of a graph go. Graphviz is given only sizes, and never a user's words."""

import math
import threading
from functools import lru_cache
from typing import NamedTuple

from cprm.extras import extra
from cprm.show.pictures import spans

Point = tuple[float, float]
_TURN = threading.Lock()
_LARGE = 150
"""Edges past which the search for a good layout is cut short."""


class Room(NamedTuple):
    width: float
    height: float
    round: bool = False


class Link(NamedTuple):
    source: int
    target: int
    label: float = 0.0
    """The width to leave for it."""


class Route(NamedTuple):
    curve: list[Point]
    """A start, and then three points for each cubic piece."""
    tip: Point
    """Where an arrowhead after the curve ends."""
    label: Point | None


class Layout(NamedTuple):
    """The origin is at the top left."""

    width: float
    height: float
    centres: list[Point]
    routes: list[Route]


@lru_cache(maxsize=256)
def lay_out(rooms: tuple[Room, ...], links: tuple[Link, ...], direction: str, ordered: bool) -> Layout:
    """`direction` is TB, BT or LR. If `ordered`, a node's edges leave in their order."""
    effort = "nslimit=1; nslimit1=1; mclimit=0.1; splines=line;" if len(links) > _LARGE else ""
    lines = [f"digraph {{ rankdir={direction}; nodesep=0.25; ranksep=0.4; {effort}"]
    lines += ["ordering=out;"] * ordered
    lines.append('node [label="", fixedsize=true]; edge [arrowsize=0.7];')
    for number, (width, height, round_) in enumerate(rooms):
        shape = "ellipse" if round_ else "box"
        lines.append(f"{number} [width={width / 72:.3f}, height={height / 72:.3f}, shape={shape}];")
    bowed = spans.longest(len(rooms), [(each.source, each.target) for each in links])
    for number, (source, target, label) in enumerate(links):
        if number in bowed:
            continue
        cell = f'<td fixedsize="true" width="{label:.0f}" height="14"></td>'
        table = f', label=<<table border="0" cellpadding="0"><tr>{cell}</tr></table>>' if label else ""
        lines.append(f"{source} -> {target} [id={number}{table}];")
    with _TURN:
        graph = extra("pygraphviz", "draw").AGraph(string="\n".join([*lines, "}"]))
        graph.layout("dot")
        left, bottom, right, top = map(float, (graph.graph_attr["bb"] or "0,0,0,0").split(","))

        def point(written: str) -> Point:
            *_, x, y = written.split(",")
            return float(x) - left, top - float(y)

        routes: dict[int, Route] = {}
        for edge in graph.edges():
            tip, *curve = map(point, edge.attr["pos"].split())
            routes[int(edge.attr["id"])] = Route(curve, tip, point(at) if (at := edge.attr["lp"]) else None)
        centres = [point(graph.get_node(number).attr["pos"]) for number in range(len(rooms))]
        graph.close()
    size = [right - left, top - bottom]
    side = int(direction == "LR")
    for number in bowed:
        routes[number] = route = _bow(links[number], rooms, centres, side)
        size[side] = max(size[side], *(each[side] + links[number].label for each in route.curve))
    return Layout(size[0], size[1], centres, [routes[number] for number in range(len(links))])


def _bow(link: Link, rooms: tuple[Room, ...], centres: list[Point], side: int) -> Route:
    """An edge that leaves and comes back on the right or, if `side` is 1, underneath."""

    def beyond(node: int, distance: float) -> Point:
        x, y = centres[node]
        return (
            (x, y + rooms[node].height / 2 + distance) if side else (x + rooms[node].width / 2 + distance, y)
        )

    reach = 5 * math.sqrt(math.dist(centres[link.source], centres[link.target]))
    ends = ((link.source, 0), (link.source, reach), (link.target, reach), (link.target, 7))
    curve = [beyond(*each) for each in ends]
    x, y = ((a + 3 * b + 3 * c + d) / 8 for a, b, c, d in zip(*curve, strict=True))
    return Route(curve, beyond(link.target, 0), (x, y) if link.label else None)
