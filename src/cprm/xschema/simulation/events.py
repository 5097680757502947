"""The event loop: one run after another, in stretches between which Python can step in."""

from typing import Any, NamedTuple

import numpy as np

from cprm.inference.compiled import borrowing, borrowing_kernel, index, inlined
from cprm.limits.nets import INSTANT_FIRINGS, TOKENS
from cprm.xschema.firing import amounts, fire, report, strength, value
from cprm.xschema.formulas import Floats, Ints, Records
from cprm.xschema.program import OVERFLOW, Program
from cprm.xschema.simulation import clocks as timers
from cprm.xschema.simulation.clocks import Clocks
from cprm.xschema.simulation.draws import Stream, exponential, mixed, uniform
from cprm.xschema.simulation.plan import END, WARMED, Plan

PAUSED, NO_CLOCKS, TIMELESS, NO_ROOM = range(4)
ENDED, STOPPED, CUT_SHORT = range(3)
LAST_TIME, OUTCOME, FIRINGS = -3, -2, -1
"""The last columns of a row of results."""
RECENT = 256
_ONE = np.uint64(1)

PROGRESS = np.dtype(
    [
        (name, np.int64)
        for name in ("run", "last", "begun", "agenda", "firings", "streak", "finished", "traced")
    ]
    + [("now", np.float64)],
    align=True,
)


class Runner(NamedTuple):
    """One thread's state. It does the runs from `run` to before `last`.

    `settled` is the marking as of `since` for each place. `sums` holds the trees of `Plan`. `totals` has the
    integral of each place and of each observed formula, and then the firings of each rule. A row of
    `results` has those totals, the places and formulas at the end, and the three last columns. A row of
    `trace` is a time and a transition, or a time, ~place, and the tokens taken and given. `recent` has the
    last firings that took no time.
    """

    progress: Records
    stream: Stream
    marking: Ints
    settled: Ints
    since: Floats
    sums: Floats
    running: Floats
    totals: Floats
    results: Floats
    trace: Floats
    recent: Ints


@borrowing_kernel
def advance(program: Program, plan: Plan, runner: Runner, clocks: Clocks, work: int) -> int:
    """Go on for about `work` steps, or until `results` or `trace` is full."""
    progress = runner.progress[0]
    everything, counts = len(program.rules), runner.totals[len(runner.marking) + len(plan.observed) :]
    spare = len(runner.trace) - len(runner.marking) - 2
    while progress.run < progress.last and work > 0 and progress.traced <= spare and not program.fault[0]:
        if not progress.begun:
            if progress.finished == len(runner.results):
                break
            _begin(plan, runner, clocks)
            cause = everything
        elif plan.stop >= 0 and value(program, plan.stop, runner.marking) != 0:
            _finish(program, plan, runner, STOPPED)
            continue
        elif progress.firings == plan.firings:
            _finish(program, plan, runner, CUT_SHORT)
            continue
        else:
            cause = _instantaneous(plan, runner)
            if cause < 0:
                if clocks.pool[0].waiting and not timers.start_waiting(
                    program, clocks, runner.stream, runner.marking, progress.now
                ):
                    return NO_CLOCKS
                cause = _timed(program, plan, runner, clocks)
            if cause < 0:
                place = plan.places[progress.agenda]
                if not _attend(program, plan, runner):
                    return NO_ROOM
                cause = everything + 1 + place if place >= 0 else everything
            else:
                _fire(program, plan, runner, cause)
                counts[index(cause)] += 1
                runner.recent[progress.streak & (RECENT - 1)] = cause
                progress.firings, progress.streak = progress.firings + 1, progress.streak + 1
                if progress.streak > INSTANT_FIRINGS:
                    return TIMELESS
        seat = plan.seats[index(cause)]
        work -= 4 + seat.last - seat.first + len(program.formulas.code) // 8
        for at in range(index(seat.first), index(seat.last)):
            update(program, plan, runner, clocks, plan.dependents[at])
    return PAUSED


@borrowing
def _begin(plan: Plan, runner: Runner, clocks: Clocks) -> None:
    progress = runner.progress[0]
    progress.begun, progress.agenda, progress.firings, progress.streak, progress.now = 1, 0, 0, 0, 0.0
    runner.stream[0] = mixed(plan.seed + np.uint64(progress.run))
    for place in range(len(plan.initial)):
        runner.marking[place] = runner.settled[place] = plan.initial[place]
    _forget(runner)
    timers.reset(clocks)


@borrowing
def _forget(runner: Runner) -> None:
    for place in range(len(runner.since)):
        runner.since[place] = runner.progress[0].now
    for at in range(len(runner.totals)):
        runner.totals[at] = 0


@borrowing
def _finish(program: Program, plan: Plan, runner: Runner, outcome: int) -> None:
    progress, places, totals = runner.progress[0], len(runner.marking), len(runner.totals)
    row = runner.results[progress.finished]
    for place in range(places):
        _settle(runner, place)
        row[totals + place] = runner.marking[place]
    for at in range(len(plan.observed)):
        row[totals + places + at] = value(program, plan.observed[at], runner.marking)
    for at in range(totals):
        row[at] = runner.totals[at]
    row[LAST_TIME], row[OUTCOME], row[FIRINGS] = progress.now, outcome, progress.firings
    progress.run, progress.finished, progress.begun = progress.run + 1, progress.finished + 1, 0


@inlined
def _settle(runner: Runner, place: int) -> None:
    now = runner.progress[0].now
    at = index(place)
    runner.totals[at] += runner.settled[at] * (now - runner.since[at])
    runner.settled[at], runner.since[at] = runner.marking[at], now


@inlined
def update(program: Program, plan: Plan, runner: Runner, clocks: Clocks, transition: int) -> None:
    seat = plan.seats[index(transition)]
    if seat.leaf == 0:
        timers.review(program, clocks, transition, runner.marking, runner.progress[0].now)
        return
    # Sums are added afresh up the tree, never corrected, so no rounding error builds up.
    tree, node, total = index(seat.tree), index(seat.leaf), strength(program, transition, runner.marking)
    if seat.inner:
        total *= runner.sums[index(seat.inner + 1)]
    runner.sums[tree + node] = total
    while node >= index(2 * seat.roots):
        total += runner.sums[tree + (node ^ _ONE)]
        node >>= _ONE
        runner.sums[tree + node] = total


@inlined
def _add_roots(plan: Plan, runner: Runner, number: int) -> float:
    """The whole strength in a tree. `running` is left with the sum of the roots before each."""
    tree, total = plan.trees[index(number)], 0.0
    for at in range(index(tree.roots)):
        runner.running[at] = total
        total += runner.sums[index(tree.start + tree.roots) + at]
    return total


@inlined
def _draw(plan: Plan, runner: Runner, number: int, total: float) -> int:
    """A transition of the tree whose roots have just been added, in proportion to its strength."""
    tree, rest, passed = plan.trees[index(number)], uniform(runner.stream) * total, -1
    for at in range(index(tree.roots)):
        passed += runner.running[at] <= rest
    rest -= runner.running[index(passed)]
    rule = _descend(plan, runner, index(tree.start), index(tree.roots + passed), tree.leaves, rest)
    seat = plan.seats[index(rule)]
    if not seat.inner:
        return rule
    rest = uniform(runner.stream) * runner.sums[index(seat.inner + 1)]
    return _descend(plan, runner, index(seat.inner), _ONE, seat.leaves, rest)


@inlined
def _descend(plan: Plan, runner: Runner, start: int, node: Any, leaves: int, rest: float) -> int:
    """The racer below a node at which the strengths from the left pass `rest`."""
    while node < index(leaves):
        node += node
        left = runner.sums[start + node]
        right = (rest >= left) & (runner.sums[start + node + _ONE] > 0)
        rest -= left * right
        node += index(right)
    transition: int = plan.racers[start + node]
    return transition


@inlined
def _instantaneous(plan: Plan, runner: Runner) -> int:
    for number in range(len(plan.trees) - 1):
        total = _add_roots(plan, runner, number)
        if total > 0:
            return _draw(plan, runner, number, total)
    return -1


@inlined
def _timed(program: Program, plan: Plan, runner: Runner, clocks: Clocks) -> int:
    """Let time pass until the next firing and return its transition, or -1 if the agenda comes first."""
    progress, last = runner.progress[0], len(plan.trees) - 1
    total = _add_roots(plan, runner, last)
    raced = progress.now + exponential(runner.stream) / total
    clock, planned = clocks.all[clocks.winners[1]], plan.times[progress.agenda]
    then = raced if raced < clock.due else clock.due
    idle = then > planned or then == np.inf
    if idle:
        then = planned if planned < np.inf else progress.now
    if then > progress.now:
        for at in range(len(plan.observed)):
            level = value(program, plan.observed[at], runner.marking)
            runner.totals[len(runner.marking) + at] += level * (then - progress.now)
        progress.now, progress.streak = then, 0
    if idle:
        return -1
    if raced < clock.due:
        return _draw(plan, runner, last, total)
    timers.stop(clocks, clocks.winners[1], then, False)
    transition: int = clock.owner
    return transition


@borrowing
def _attend(program: Program, plan: Plan, runner: Runner) -> bool:
    """Do the next thing on the agenda. False if a place cannot hold the tokens that it is given."""
    progress = runner.progress[0]
    place, amount = plan.places[progress.agenda], plan.amounts[progress.agenda]
    progress.agenda += 1
    if place == END:
        _finish(program, plan, runner, ENDED)
    elif place == WARMED:
        _forget(runner)
    else:
        capacity = program.fields[place].capacity
        runner.marking[place] += amount
        _settle(runner, place)
        if plan.watched[place]:
            _record(runner, ~place, 0, amount)
        return bool(
            runner.marking[place] <= (value(program, capacity, runner.marking) if capacity >= 0 else TOKENS)
        )
    return True


@inlined
def _fire(program: Program, plan: Plan, runner: Runner, transition: int) -> None:
    if len(runner.trace) > len(runner.marking) + 2:
        _trace(program, plan, runner, transition)
    if not fire(program, transition, runner.settled, runner.marking):
        report(program, OVERFLOW, transition)
    rule = program.rules[index(transition)]
    for at in range(index(rule.tests), index(rule.tests_end)):
        _settle(runner, program.tests[at].word)


@borrowing
def _trace(program: Program, plan: Plan, runner: Runner, transition: int) -> None:
    if plan.logged:
        _record(runner, transition, 0, 0)
    for arc in program.arcs[program.arc_starts[transition] : program.arc_starts[transition + 1]]:
        if plan.watched[arc.place]:
            take, give = amounts(program, arc, runner.marking)
            _record(runner, ~arc.place, take, give)


@borrowing
def _record(runner: Runner, what: int, taken: int, given: int) -> None:
    progress = runner.progress[0]
    row = runner.trace[progress.traced]
    row[0], row[1], row[2], row[3] = progress.now, what, taken, given
    progress.traced += 1
