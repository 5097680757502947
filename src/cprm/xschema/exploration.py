"""The reachable markings of a net (Definitions 5-7), found in stretches between which the store can grow."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from cprm import limits
from cprm.errors import Error, whole
from cprm.inference.markov.chain import Chain, grown
from cprm.limits.nets import STATE_BYTES, STATES, SUCCESSOR_WORDS, UNBOUNDED_STATES
from cprm.logic.expressions import Expression, names
from cprm.prose import some
from cprm.xschema import frontier, layout, table
from cprm.xschema.execution import Player
from cprm.xschema.flat import HIDDEN
from cprm.xschema.formulas import Ints
from cprm.xschema.growth import pumped
from cprm.xschema.net import Net
from cprm.xschema.program import Lowered, Program

_STRETCH = 1 << 23
_ANCESTORS = 2000
"""How far back to look for a sequence of firings that can be repeated for ever."""


class UnboundedError(Error):
    """Some order of firings puts ever more tokens in a place."""


class Exploration:
    """A search from the declared marking of a flat, bound net. It goes no further where `stop` holds."""

    def __init__(
        self, net: Net, *, stop: Expression | None = None, edges: bool = False, max_states: int | None = None
    ) -> None:
        if max_states is not None and whole("max_states", max_states) >= 1 << 30:
            raise Error(f"max_states cannot be {max_states}", "Give a number from 1 to a billion.")
        self.net = net
        self._limit, self._chosen = max_states or STATES, max_states is not None
        self._lowered = lowered = Lowered(net, [] if stop is None else [stop])
        self._stop = -1 if stop is None else lowered.conditions[0]
        self._watched = [] if stop is None else names(stop)
        initial = lowered.initial()
        # A field has to hold each constant that is added to it or compared with it.
        self._least = np.array(initial, np.int64)
        np.maximum.at(
            self._least, lowered.arcs["place"], np.maximum(lowered.arcs["need"], lowered.arcs["give"])
        )
        self._program = lowered.program(layout.widths(self._least.tolist()))
        first = layout.pack(self._program.fields, initial)
        self._batch = _new_batch(self._program, len(first))
        self._store = _new_store(first, len(net.transitions), edges)
        self.tally = self._store.tally[0]
        self._census = layout.Census(len(initial))
        self._growing: str | None = None

    def run(self, enough: Callable[[], bool] | None = None) -> "Exploration":
        """Find every marking; or, given a test, go on until it is met, even if the net is unbounded."""
        tally = self.tally
        if enough:  # Growth that meets the test ends the search, and any other is growth all the same.
            self._watched = []
        while tally["done"] < tally["found"] and not (enough and enough()):
            work = min(_STRETCH, 1024 + 16 * int(tally["found"])) if enough else _STRETCH
            outcome = frontier.expand(self._program, self._store, self._batch, self._stop, work)
            self._lowered.check(self._program)
            if enough and enough():
                break
            if outcome == frontier.CRAMPED:
                self._growing = self._growing or self._proof_of_growth()
                if self._growing and not enough:
                    raise UnboundedError(self._growing, "Give that place a capacity, or simulate the net.")
                if self._growing and not self._chosen:
                    self._limit = UNBOUNDED_STATES
                self._make_room()
            elif outcome == frontier.SPILLED:
                self._widen()
            if tally["found"] > self._limit or self._bytes() > STATE_BYTES:
                raise self._too_large()
        return self

    def forget_index(self) -> None:
        """Free what only a search that goes on needs."""
        self._store = self._store._replace(slots=self._store.slots[:0].copy())

    @property
    def markings(self) -> layout.Markings:
        return layout.Markings(
            self._lowered.places, self._program.fields, self._store.rows[: self.tally["found"]]
        )

    @property
    def census(self) -> layout.Census:
        self._census.add(self._program.fields, self.markings.rows)
        return self._census

    @property
    def fired(self) -> Ints:
        """The number of edges of each transition."""
        return self._store.fired

    def graph(self) -> tuple[Chain, np.ndarray, np.ndarray]:
        """The edges at their strengths, the transition of each, and the kind of each marking."""
        store, states, edges = self._store, self.tally["found"], self.tally["edges"]
        chain = Chain(store.starts[: states + 1], store.targets[:edges], store.rates[:edges])
        return chain, store.labels[:edges], store.kinds[:states]

    def witness(self, state: int) -> list[str]:
        """A shortest sequence of firings that leads to a marking."""
        return [self.net.transitions[number].name for number in self._firings(self._ancestry(state))]

    @cached_property
    def _player(self) -> Player:
        return Player(self._lowered)

    def _ancestry(self, state: int, most: float = np.inf) -> Iterator[Ints]:
        path = [state]
        while path[-1] and len(path) < most:
            path.append(int(self._store.parents[path[-1]]))
        for rows in np.array_split(path[::-1], 1 + len(path) // 64):
            yield from layout.unpack(self._program.fields, self._store.rows[rows])

    def _firings(self, path: Iterable[Ints]) -> list[int]:
        player, arcs, found = self._player, self._lowered.arcs, []
        for here, there in pairwise(path):
            changed = here != there
            touches = np.bincount(arcs["rule"], changed[arcs["place"]], len(self.net.transitions))
            able = (touches == np.count_nonzero(changed)).tolist()
            likely = (each for each in player.enabled(here) if able[each])
            found.append(next(each for each in likely if (player.after(here, each) == there).all()))
        return found

    def _proof_of_growth(self) -> str | None:
        """Look behind the fullest and the latest marking for one that it covers."""
        most = min(_ANCESTORS, 2 + _STRETCH // (1 + len(self._least)))
        for state in {self.census.fullest, int(self.tally["found"]) - 1}:
            path = np.array(list(self._ancestry(state, most)))
            for first in np.flatnonzero((path[:-1] <= path[-1]).all(axis=1))[-1:]:
                firings = self._firings(path[first:])
                if (place := pumped(self._lowered, path[first:], firings, self._watched)) is not None:
                    names = [self.net.transitions[number].name for number in firings]
                    shown = [name for name in names if not name.startswith(HIDDEN)]
                    return f"the net is unbounded: {place} grows for ever by repeating {some(shown)}"
        return None

    def _make_room(self) -> None:
        store = self._store
        found, edges, wanted = (int(self.tally[field]) for field in ("found", "edges", "wanted"))
        rows = grown(store.rows, found, found + wanted + 1)
        changes = {"rows": rows, "parents": _sized(store.parents, found, len(rows))}
        if len(store.starts):
            changes["starts"] = _sized(store.starts, found + 1, len(rows) + 1)
            changes["kinds"] = _sized(store.kinds, found, len(rows))
            changes["rates"] = rates = grown(store.rates, edges, edges + wanted)
            changes["targets"] = _sized(store.targets, edges, len(rates))
            changes["labels"] = _sized(store.labels, edges, len(rates))
        slots = len(store.slots)
        self._store = store = store._replace(**changes)
        while 4 * (found + wanted) > 3 * slots:
            slots *= 4 if slots < 1 << 20 else 2
        if slots > len(store.slots):
            del store
            self._index(slots)

    def _index(self, size: int) -> None:
        self._store = store = self._store._replace(slots=np.zeros(size, np.uint32))
        found, step = int(self.tally["found"]), _STRETCH // store.rows.shape[1] + 1
        for first in range(0, found, step):
            table.refill(store.slots, store.rows, first, min(first + step, found))

    def _widen(self) -> None:
        old = self._program.fields
        source = layout.unpack(old, self._store.rows[self.tally["source"]])
        reached = self._player.after(source, int(self.tally["transition"]))
        # A place that has outgrown one field is likely to outgrow the next, and so are others that hold many.
        most = np.maximum(self.census.most, reached)
        self._least = np.maximum(self._least, np.where(most > 1, 2 * most, most))
        self._program = self._lowered.program(layout.widths(self._least.tolist()))
        rows = layout.repack(old, self._program.fields, self._store.rows, int(self.tally["found"]))
        self._store = self._store._replace(rows=rows)
        self._batch = _new_batch(self._program, rows.shape[1])
        self._index(len(self._store.slots))

    def _bytes(self) -> int:
        store = self._store
        size = int(self.tally["found"]) * (store.rows.strides[0] + 4) + store.slots.nbytes
        return size + (16 * int(self.tally["edges"]) if len(store.starts) else 0)

    def _too_large(self) -> Error:
        found, edges = int(self.tally["found"]), int(self.tally["edges"])
        limit = f"{self._limit:,} markings" if found > self._limit else f"{STATE_BYTES >> 30} GB"
        cause = (
            f"the state space is past the limit of {limit}: stopped at {found:,} markings and {edges:,} edges"
        )
        place = int(self.census.most.argmax())
        if growing := self._growing or self._proof_of_growth():
            cause += f"; {growing}"
        elif self.census.most[place] > max(1, *self._lowered.initial()):
            cause += f", when {self.net.places[place].name} had grown to {self.census.most[place]:,} tokens"
        raising = ", or raise max_states" if found > self._limit else ""
        return Error(cause, f"Simulate the net, start it with fewer tokens, give places a capacity{raising}.")


def _new_batch(program: Program, words: int) -> frontier.Batch:
    """It has room for every transition's successor of one marking."""
    what = "transitions, multiplied by the words of a marking"
    limits.check(what, len(program.rules) * words, SUCCESSOR_WORDS, "Simulate the net.")
    return frontier.batch(program, words)


def _new_store(first: Ints, transitions: int, edges: bool) -> frontier.Store:
    states, kept = 2048, 8192 if edges else 0
    store = frontier.Store(
        np.empty((states, len(first)), np.int64),
        np.zeros(2 * states, np.uint32),
        np.empty(states, np.int32),
        np.zeros(transitions, np.int64),
        np.zeros(1, frontier.TALLY),
        np.zeros(states + 1 if edges else 0, np.int64),
        np.empty(states if edges else 0, np.int8),
        np.empty(kept, np.int32),
        np.empty(kept, np.int32),
        np.empty(kept),
    )
    store.rows[0] = first
    table.refill(store.slots, store.rows, 0, 1)
    store.tally["found"], store.tally["first_stop"], store.tally["first_deadlock"] = 1, -1, -1
    return store


def _sized(array: np.ndarray, used: int, size: int) -> np.ndarray:
    if len(array) == size:
        return array
    longer = np.empty(size, array.dtype)
    longer[:used] = array[:used]
    return longer
