"""Each independent part of the net as one variable over its markings, with a sparse table for one tick."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from cprm.coordinated.chain import walk
from cprm.coordinated.ground import Ground
from cprm.coordinated.wiring import clash, fired
from cprm.errors import Error
from cprm.inference.graph import Floats, Integers
from cprm.inference.markov.chain import from_edges, sources
from cprm.inference.markov.transient import Uniformised
from cprm.inference.refusals import TooLargeError
from cprm.limits.coordinated import PART_STATES, PRODUCTS, TICK_WORK
from cprm.logic.expressions import Apply, Name, names
from cprm.logic.graphs import groups
from cprm.xschema import flat, layout
from cprm.xschema.embedding import NotMarkovError
from cprm.xschema.exploration import Exploration, UnboundedError
from cprm.xschema.flat import HIDDEN
from cprm.xschema.net import Net
from cprm.xschema.parts import Arc, Delay, Place, Transition
from cprm.xschema.process import Process, erlang_stages
from cprm.xschema.step import StepClock

_PAUSE = f"{HIDDEN}between ticks"
_STIFF = 1000
_ANY_RATE = Delay("exponential", (1.0,))


class Moves(NamedTuple):
    """Where a tick can lead, one entry for each start, setting and end."""

    starts: Integers
    settings: Integers
    """The values of the attributes that are read, as one number in C order."""
    markings: Integers
    firings: Integers
    probabilities: Floats


class Part(NamedTuple):
    net: Net
    places: tuple[str, ...]
    markings: Integers
    """[marking, place] The tangible markings, with the tick's writes. They are the same whatever is
    recorded."""
    declared: Mapping[str, int]
    reads: tuple[str, ...]
    recorded: tuple[str, ...]
    firings: Integers
    """[pattern, recorded transition] How often each fired in the tick."""
    first: Moves
    """From the declared marking, by instantaneous firings alone."""
    later: Moves


class _Found(NamedTuple):
    """`rows` hold whole markings, with their settings. An entry leads from a row, or from -1 at the first
    tick."""

    places: Sequence[str]
    rows: Integers
    starts: Integers
    ends: Integers
    probabilities: Floats


def touched(transition: Transition) -> list[str]:
    """The places that a transition reads or changes."""
    return [
        *(arc.place for arc in transition.arcs),
        *(name for each in transition.expressions() for name in names(each)),
    ]


def split(net: Net, reads: Mapping[str, int]) -> Iterator[Net]:
    """Nets that share no place, but for those of attributes."""
    places = {each.name: each for each in net.places}
    transitions = {f"{HIDDEN}does {each.name}": each for each in net.transitions}
    alone = ([each.family or name, name] for name, each in places.items() if name not in reads)
    linked = (
        [key, *(name for name in touched(each) if name not in reads)] for key, each in transitions.items()
    )
    for members in groups([*alone, *linked]):
        own = [transitions[name] for name in members if name in transitions]
        read = dict.fromkeys(name for each in own for name in touched(each) if name in reads)
        yield Net(net.name, tuple(places[name] for name in (*members, *read) if name in places), tuple(own))


def tabulate(ground: Ground, net: Net, recorded: Mapping[str, int]) -> Part:
    """Raises `TooLargeError` if the markings cannot be listed, or are not all that the future depends on."""
    own = {each.name for each in net.places}
    reads = {name: size for name, size in ground.wiring.reads.items() if name in own}
    records = [name for name in ground.wiring.records(recorded) if name in own]
    _check(math.prod(reads.values()))
    counted = tuple(name for name in recorded if fired(name) in own)
    found = (
        _run_timed(net, reads, records, ground.clock.tick, sum(recorded[name] for name in counted))
        if ground.clock.timed
        else _run_steps(net, reads, records)
    )
    column = {name: at for at, name in enumerate(found.places)}
    ends = found.rows[np.unique(found.ends)]
    for attribute in ground.wiring.writes:
        if clash(attribute) in own and ends[:, column[clash(attribute)]].any():
            raise Error(
                f"one step can give {attribute} two different values",
                "Let the transitions that set it conflict.",
            )

    others = {*reads, *map(fired, counted), _PAUSE}
    places = tuple(sorted(name for name in found.places if name not in others))
    markings, marking_of = _distinct(found.rows[:, [column[name] for name in places]], found.ends)
    firings, firing_of = _distinct(found.rows[:, [column[fired(name)] for name in counted]], found.ends)
    settings = found.rows[:, [column[name] for name in reads]] @ _strides(list(reads.values()))

    def moves(entries: Integers, starts: Integers) -> Moves:
        ends = found.ends[entries]
        return Moves(starts, settings[ends], marking_of[ends], firing_of[ends], found.probabilities[entries])

    # A marking goes on as the row that it becomes once its records are emptied.
    kept = [at for at, name in enumerate(places) if name not in records]
    origins = {row.tobytes(): at for at, row in enumerate(np.unique(markings[:, kept], axis=0))}
    origin_of = np.array(
        [origins.get(row.tobytes(), -1) for row in found.rows[:, [column[places[at]] for at in kept]]]
    )
    entry_origins = np.where(found.starts < 0, -1, origin_of[found.starts])
    order = np.argsort(entry_origins, kind="stable")
    bounds = np.searchsorted(entry_origins[order], np.arange(len(origins) + 1))
    spans = [
        order[bounds[at] : bounds[at + 1]] for at in (origins[row.tobytes()] for row in markings[:, kept])
    ]
    later = moves(np.concatenate(spans), np.repeat(np.arange(len(markings)), list(map(len, spans))))
    opening = np.flatnonzero(found.starts < 0)
    declared = {each.name: int(each.tokens) for each in net.places if isinstance(each.tokens, int | float)}
    return Part(
        net, places, markings, declared, tuple(reads), counted, firings, moves(opening, opening * 0), later
    )


def _distinct(rows: Integers, used: Integers) -> tuple[Integers, Integers]:
    """The different rows among those used, sorted, and for each row its position among them."""
    used, positions = np.unique(used), np.full(len(rows), -1)
    different, positions[used] = np.unique(rows[used], axis=0, return_inverse=True)
    return different, positions


def _strides(sizes: list[int]) -> Integers:
    return np.array([math.prod(sizes[at + 1 :]) for at in range(len(sizes))], np.int64)


def _check(states: float, entries: float = 0) -> None:
    if states > PART_STATES or entries > PRODUCTS:
        raise TooLargeError("the net has too many markings to list", "Allow an approximate method.")


def _run_steps(net: Net, reads: Mapping[str, int], records: list[str]) -> _Found:
    clock = StepClock(net)
    column = {name: at for at, name in enumerate(clock.places)}
    read = [column[name] for name in reads]
    settings = [dict(zip(read, each, strict=True)) for each in product(*map(range, reads.values()))]

    def check(markings: int, entries: int) -> None:
        _check(markings * len(settings) * 10, entries * 10)  # These are found in Python, ten times slower.

    found = walk(clock, check, None, settings, {*read, *(column[name] for name in records)})
    return _Found(clock.places, np.array(found.markings, np.int64), *found[1:])


def _run_timed(net: Net, reads: Mapping[str, int], records: list[str], time: float, firings: int) -> _Found:
    try:
        net = _with_pauses(flat.staged(net, erlang_stages(net, True)), reads, records)
        search = Exploration(net)
        _check(search.run(lambda: search.tally["found"] > 4 * PART_STATES).tally["found"] / 4)
        process = Process(net, None, timed=True)
    except (NotMarkovError, UnboundedError) as error:
        raise TooLargeError(getattr(error, "cause", str(error)), "Allow an approximate method.") from None
    column = process.markings.places
    rows = layout.unpack(process.markings.fields, process.markings.rows[process.states])
    chain, paused = process.chain, rows[:, column[_PAUSE]] > 0
    edges = slice(chain.starts[0], chain.starts[-1])
    froms, tos, rates = sources(chain), chain.targets[edges].astype(np.int64), chain.rates[edges]
    running, resuming = ~paused[froms] & ~paused[tos], paused[froms] & ~paused[tos]
    passage = Uniformised(from_edges(chain.size, froms[running], tos[running], rates[running]))
    froms, tos, shares = froms[resuming], tos[resuming], rates[resuming]
    own = [at for name, at in column.items() if name not in reads]
    _, origins = np.unique(rows[froms][:, own], axis=0, return_inverse=True)
    _check(0, (origins.max() + 1) * np.count_nonzero(~paused) / 2)  # Few ends are out of reach.

    declared = process.start.argmax()
    opening = (rows[froms][:, own] == rows[declared, own]).all(axis=1)
    entries = [(np.full(np.count_nonzero(opening), -1), tos[opening], shares[opening])]
    jumps, sweep = passage.rate * time, (origins.max() + 1) * (chain.size + np.count_nonzero(running))
    if jumps > _STIFF and jumps * max(sweep, _STIFF) > TICK_WORK:
        raise TooLargeError("the fastest rate is too fast for a tick this long", "Use shorter ticks.")
    pieces = _pieces(jumps, firings)
    # No firing changes a setting, so one passage serves all the settings of a marking.
    for origin in range(origins.max() + 1):
        mine = origins == origin
        end = np.bincount(tos[mine], shares[mine], chain.size).astype(float)
        for _ in range(pieces):
            end = passage.run(end, time / pieces).probabilities
        ends = np.flatnonzero(end)
        entries.append((np.full(len(ends), froms[mine][0]), ends, end[ends]))
    starts, ends, probabilities = map(np.concatenate, zip(*entries, strict=True))
    _check(0, len(starts))
    return _Found(list(column), rows, starts, ends, probabilities)


def _pieces(jumps: float, firings: int) -> int:
    """How many passages make a tick that has so many jumps on average, and in which so many firings count.

    One passage leaves out very few and very many jumps. Evidence of a lull or a burst rests on just those,
    for as long as a float can hold their probability.
    """
    lull = jumps / 90 if jumps < 750 else 1
    return math.ceil(max(1, lull, min((firings - jumps) / 4, 50)))


def _with_pauses(net: Net, reads: Mapping[str, int], records: list[str]) -> Net:
    """The net with a pause in which nothing fires, records are empty, and attributes take any values.

    One search of it finds the markings of every tick, and the ways out of a pause show how a tick begins.
    """
    pause = (Arc(_PAUSE),)
    flush = tuple(Arc(name, Name(name)) for name in records)
    added = [
        Transition(f"{_PAUSE} begins", flush, pause, unless=pause, delay=_ANY_RATE),
        Transition(f"{_PAUSE} ends", pause, delay=_ANY_RATE),
    ]
    for name, size in reads.items():
        below = Apply("<", (Name(name), size - 1.0))
        added.append(Transition(f"{HIDDEN}{name} up", (), (Arc(name),), pause, guard=below, delay=_ANY_RATE))
        added.append(Transition(f"{HIDDEN}{name} down", (Arc(name),), (), pause, delay=_ANY_RATE))
    waiting = [each._replace(unless=(*each.unless, *pause)) for each in net.transitions]
    return replace(net, places=(*net.places, Place(_PAUSE, 1.0)), transitions=(*waiting, *added))
