"""Cases as steps from one set of possible states to the next. Each different step is worked out only once."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cprm import limits
from cprm.limits.logs import EDGES, HIDDEN_STATES
from cprm.logic import graphs
from cprm.xschema.learning.logs import Seen
from cprm.xschema.learning.space import CERTAIN, Row, Space
from cprm.xschema.learning.sweeps import INSTANT

NONE, DENSITY, UNTIMED, TIED = range(4)
"""How the next timed firing of an instant counts: as impossible; by its rate; by its chance to come first,
whenever that is; or by its chance to come before the clock moves on."""
NO_TICK, FIRST_TICK, LATER_TICK = range(3)
_ROOT = -1
_REMEDY = (
    "Give fewer cases, let fewer transitions be silent, bound the places, or give the model fewer instances."
)

Edges = Iterable[tuple[Any, int]]


class Happening(NamedTuple):
    """One instant: a tick, and then some activities in any order, after which `seen` holds."""

    tick: int = NO_TICK
    activities: tuple[str, ...] = ()
    seen: Seen = ()
    first: int = NONE
    rest: int = NONE
    """How timed firings count until the first activity, and after it."""


class Support(NamedTuple):
    """Tangible states, closed under silent moves. Looking `ahead`, visible transition t leads to -1 - t."""

    states: tuple[int, ...]
    ahead: bool
    block: int


class Replay:
    """`activities` are those that each visible transition may be logged as. Cases are added step by step."""

    def __init__(
        self, space: Space, activities: Mapping[int, Sequence[str]], resolution: float = 1.0
    ) -> None:
        self.space, self.activities = space, activities
        self._haste = 2 / resolution
        self.weights: dict[tuple[int, int, float], int] = {(CERTAIN, -1, 0.0): 0}
        """A strength and, if it is a share of a menu's total, that menu and what is added to the total."""
        self.blocks: list[int] = []
        self.edges: list[int] = []
        self.menus: list[int] = []
        """That of each state of each wait."""
        self.supports: list[Support] = []
        self.starts: list[int] = []
        self.steps: list[int] = []
        self.times: list[float] = []
        self.kept: list[tuple[int, int]] = []
        """The steps whose beliefs are wanted, each with its support."""
        self.now = _ROOT
        self._room = EDGES
        self._finished: dict[int, bool] = {}
        self._supports: dict[tuple[tuple[int, ...], bool], int] = {}
        self._instants: dict[Hashable, tuple[int, int] | None] = {}

    def allow(self, share: float) -> None:
        """Give room for a share of the log, so that one which will not fit is refused before its end."""
        self._room = round(EDGES * max(share, 0.25))

    def begin(self, row: Row, happening: Happening = Happening(), *, ahead: bool = False) -> bool:  # noqa: B008
        """Start a case in a row, unless that is impossible."""
        self.starts.append(len(self.steps))
        self.now = _ROOT
        return self.happen(happening, ahead=ahead, root=self.space.number(row)) or self.drop()

    def drop(self) -> bool:
        """Forget the latest case."""
        first = self.starts.pop()
        del self.steps[first:], self.times[first:]
        while self.kept and self.kept[-1][0] >= first:
            self.kept.pop()
        return False

    def wait(self, time: float) -> None:
        if time > 0:
            self.steps.append(self.supports[self.now].block)
            self.times.append(time)

    def happen(self, happening: Happening, *, ahead: bool = False, root: int = _ROOT) -> bool:
        """Take the step, unless it is impossible."""
        key = (self.now, happening, ahead, root)
        if key not in self._instants:
            self._instants[key] = self._instant(
                [root] if root >= 0 else self.supports[self.now].states, happening, ahead
            )
        if (found := self._instants[key]) is None:
            return False
        self.steps.append(found[0])
        self.times.append(INSTANT)
        self.now = found[1]
        return True

    def keep(self) -> int:
        """Ask for the belief after the latest step, and give its number."""
        if not self.kept or self.kept[-1][0] != len(self.steps) - 1:
            self.kept.append((len(self.steps) - 1, self.now))
        return len(self.kept) - 1

    def finished(self) -> bool:
        """Whether nothing can fire again, whatever becomes of the attributes."""
        if self.now not in self._finished:
            self._finished[self.now] = all(map(self.space.is_spent, self.supports[self.now].states))
        return self._finished[self.now]

    def expected(self, states: Iterable[int]) -> list[str]:
        """The activities that may come next, before any tick."""
        reached = self._closure(states, ahead=True)
        return sorted({name for state in reached if state < 0 for name in self.activities[-1 - state]})

    def _instant(self, states: Sequence[int], happening: Happening, ahead: bool) -> tuple[int, int] | None:
        space, (tick, activities, seen, first, rest) = self.space, happening
        draws, later = space.draws, tick == LATER_TICK
        stages = draws.stages(later) if draws and tick != NO_TICK else 0

        def edges(node: Any) -> Iterator[tuple[Any, int]]:
            if len(node) == 2:
                assert draws
                for row, entry in draws.draw(later, *node):
                    done = node[0] + 1 == stages
                    yield (
                        (space.number(row), activities, first) if done else (node[0] + 1, row),
                        self._weight(entry),
                    )
                return
            state, left, phase = node
            vanishing, menu, transitions, strengths = space.moves(state)
            if not vanishing and not left and not (ahead and phase == UNTIMED and state >= 0):
                if all(sum([space.rows[state][at] for at in columns]) == total for columns, total in seen):
                    yield state, 0
                return
            for transition, strength in (
                zip(transitions, strengths, strict=True) if vanishing or phase else ()
            ):
                if ahead or (names := self.activities.get(transition)) is None:
                    ways = [(left, NONE if phase == DENSITY and not vanishing else phase)]
                else:
                    ways = [(_without(left, name), rest) for name in names if name in left]
                if not ways:
                    continue
                if phase == DENSITY and not vanishing:
                    weight = self._weight(strength)
                else:
                    haste = self._haste if phase == TIED and not vanishing else 0.0
                    weight = self._weight(strength, menu, haste) if haste or len(transitions) > 1 else 0
                for way in ways:
                    yield (self._after(state, transition, ahead), *way), weight

        nodes = [
            (0, space.rows[each]) if stages and each >= 0 else (each, activities, first) for each in states
        ]
        graph = _explore(nodes, edges, space.room // 4)
        if not graph.ends:
            return None
        support = self._support(graph.ends, ahead)
        return self._block(graph, len(states), self.supports[support].states), support

    def _after(self, state: int, transition: int, ahead: bool) -> int:
        return (
            -1 - transition
            if ahead and transition in self.activities
            else self.space.after(state, transition)
        )

    def _silent(self, state: int, ahead: bool) -> Iterator[tuple[int, int]]:
        _, _, transitions, strengths = self.space.moves(state)
        for transition, strength in zip(transitions, strengths, strict=True):
            if ahead or transition not in self.activities:
                yield self._after(state, transition, ahead), strength

    def _closure(self, states: Iterable[int], *, ahead: bool) -> list[int]:
        known = set(reached := list(states))
        for state in reached:
            for target, _ in self._silent(state, ahead):
                if target not in known:
                    known.add(target)
                    reached.append(target)
            if len(reached) > HIDDEN_STATES:
                limits.check("states that a case may be in", len(reached), HIDDEN_STATES, _REMEDY)
        return reached

    def _support(self, ends: Collection[int], ahead: bool) -> int:
        moves, key = self.space.moves, (tuple(sorted(ends)), ahead)
        if key in self._supports:
            return self._supports[key]
        states = tuple(sorted(each for each in self._closure(ends, ahead=ahead) if not moves(each).vanishing))

        def edges(node: tuple[int]) -> Iterator[tuple[Any, int]]:
            vanishing, menu, transitions, _ = moves(node[0])
            for target, strength in self._silent(node[0], ahead):
                share = (strength, menu) if len(transitions) > 1 else (CERTAIN, -1)
                weight = self._weight(*share) if vanishing else self._weight(strength)
                yield (target,) if moves(target).vanishing else target, weight

        if (states, ahead) not in self._supports:
            block = self._block(
                _explore([(each,) for each in states], edges, self._room), len(states), states
            )
            self.menus += [moves(each).menu for each in states]
            self._supports[states, ahead] = len(self.supports)
            self.supports.append(Support(states, ahead, block))
        return self._supports.setdefault(key, self._supports[states, ahead])

    def _weight(self, strength: int, menu: int = -1, haste: float = 0.0) -> int:
        return self.weights.setdefault((strength, menu, haste), len(self.weights))

    def _block(self, graph: "_Graph", before: int, after: Sequence[int]) -> int:
        numbers: dict[Any, int] = {state: before + at for at, state in enumerate(after)}
        numbers |= {node: at for at, node in enumerate(graph.order[:before])}
        for node in graph.order[before:]:
            numbers[node] = len(numbers)
        first = len(self.edges) // 3
        for node in graph.order:
            for target, weight in graph.edges[node]:
                self.edges += (numbers[node], numbers[target], weight)
        limits.check(
            "moves that a log leaves open", len(self.edges) // 3 - 8 * len(self.steps), self._room, _REMEDY
        )
        self.blocks += (
            first,
            len(self.edges) // 3,
            before,
            len(after),
            len(numbers),
            graph.cyclic,
            len(self.menus),
        )
        return len(self.blocks) // 7 - 1


class _Graph(NamedTuple):
    """Its ends are states, and all other nodes are tuples. `order` starts with the starts."""

    order: list[Any]
    edges: dict[Any, list[tuple[Any, int]]]
    ends: set[int]
    cyclic: bool


def _explore(starts: list[Any], edges: Callable[[Any], Edges], most: int) -> _Graph:
    """Depth first, less the nodes that lead to no end. A start that is met again gets a node before it."""
    found: dict[Any, list[tuple[Any, int]]] = {}
    sources: dict[Any, list[Any]] = {}
    finished: dict[Any, None] = {}
    cyclic = False
    for start in starts:
        stack = [(None, iter([(start, 0)]))]
        while stack:
            for target, _ in stack[-1][1]:
                sources.setdefault(target, []).append(stack[-1][0])
                if type(target) is tuple and target not in found:
                    found[target] = own = list(edges(target))
                    stack.append((target, iter(own)))  # type: ignore[arg-type]
                    break
                cyclic |= type(target) is tuple and target not in finished
            else:
                finished[stack.pop()[0]] = None
            if len(found) > most:
                limits.check("ways through one instant", len(found), most, _REMEDY)
    ends = {node for node in sources if type(node) is not tuple}
    useful = set(graphs.reached(ends, lambda node: sources.get(node, ())))
    entries = [(start,) if len(sources[start]) > 1 else start for start in starts]
    found |= {entry: [(start, 0)] for entry, start in zip(entries, starts, strict=True) if entry is not start}
    placed = {None, *entries}
    order = entries + [node for node in reversed(finished) if node in useful and node not in placed]
    return _Graph(
        order, {node: [each for each in found[node] if each[0] in useful] for node in order}, ends, cyclic
    )


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    at = names.index(name)
    return names[:at] + names[at + 1 :]
