"""Follow the cases of a log through a net, instant by instant."""

import math
from collections.abc import Callable, Iterable, Iterator

from cprm import limits
from cprm.errors import Error
from cprm.limits.logs import STEPS
from cprm.prose import some
from cprm.xschema.learning.activities import Attempt, MisfitError, Names
from cprm.xschema.learning.logs import Case, Instant, Log, LogOptions, Seen
from cprm.xschema.learning.replay import (
    DENSITY,
    FIRST_TICK,
    LATER_TICK,
    NO_TICK,
    NONE,
    TIED,
    UNTIMED,
    Happening,
    Replay,
)
from cprm.xschema.learning.space import Space

_TIMED = ((DENSITY, NONE), (DENSITY, TIED), (TIED, TIED))
_OPENING = ((NONE, NONE), (UNTIMED, NONE), (UNTIMED, TIED))
"""The readings of an instant. The first that is possible counts: the fewer timed firings the better."""

Visit = Callable[[Replay, Case, Instant | None], None]
"""Called after each instant of a case that fits so far, and with None at the end of its watch."""


def follow(
    space: Space, log: Log, options: LogOptions, stated: Seen = (), visit: Visit | None = None
) -> Attempt[Replay]:
    """`stated` holds at the start of every case. A log is visited in tracking, and not in learning."""
    names = Names(space.net.transitions, learning=visit is None)
    logged = names.logged(log, options.get("activities") or {})

    def attempt(silent: set[int]) -> Attempt[Replay]:
        visible = {
            number: logged.get(number, [each.name])
            for number, each in names.shown.items()
            if number not in silent
        }
        replay, notes = Replay(space, visible, log.resolution), list[str]()
        cases, misfits = _replayed(
            replay, log, stated, visit, notes, go_on=options.get("skip_misfits", False)
        )
        return Attempt(replay, cases, misfits, notes=tuple(notes))

    return names.explained(log, logged, options, attempt)


def _replayed(
    replay: Replay, log: Log, stated: Seen, visit: Visit | None, notes: list[str], *, go_on: bool
) -> tuple[list[Case], dict[str, Error]]:
    tick = replay.space.draws.tick if replay.space.draws else math.inf
    spans = sum(
        each.until - (each.instants[0].time if each.start is None else each.start) for each in log.cases
    )
    limits.check(
        "ticks in all the cases", spans / tick, STEPS, "Check the unit of time, or use longer ticks."
    )
    cases, misfits, tied = [], dict[str, Error](), 0
    for number, case in enumerate(log.cases, 1):
        replay.allow(number / len(log.cases))
        opened = len(replay.starts)
        last = case.instants[-1] if case.instants else None
        for wait, kind, instant in _moments(case, tick):
            replay.wait(wait)
            if (rest := _take(replay, case, kind, instant, stated)) is None:
                misfits[case.name] = _misfit(replay, log, case, kind, instant)
                if len(replay.starts) > opened:
                    replay.drop()
                break
            tied += rest == TIED
            if visit and instant:
                visit(replay, case, instant)
            elif not visit and instant is last and tick < math.inf and replay.finished():
                break  # Its further ticks would tell nothing.
        if case.name not in misfits:
            cases.append(case)
            if visit:
                visit(replay, case, None)
        if misfits and not go_on:
            break
    if tied:
        notes.append(
            f"Timed firings that share a timestamp count as too quick for it to show ({tied:,} such)."
        )
    return cases, misfits


def _moments(case: Case, tick: float) -> Iterator[tuple[float, int, Instant | None]]:
    """Each instant or tick, with the wait before it; and last, the wait until the end of the watch."""
    start = now = case.instants[0].time if case.start is None else case.start
    opening = bool(case.instants) and case.instants[0].time == start
    yield 0.0, FIRST_TICK, case.instants[0] if opening else None
    ticks, slack = 1, 1e-9 * tick if tick < math.inf else 0.0
    for instant in (*case.instants[opening:], None):
        time, kind = instant.time if instant else case.until, NO_TICK
        while (due := start + ticks * tick) <= time + slack:
            ticks += 1
            if due >= time - slack:
                kind = LATER_TICK
            else:
                yield due - now, LATER_TICK, None
                now = due
        yield time - now, kind, instant
        now = time


def _take(replay: Replay, case: Case, tick: int, instant: Instant | None, stated: Seen) -> int | None:
    """Take a step by the first reading that is possible, and tell how its later firings count."""
    activities, seen = (instant.activities, instant.seen) if instant else ((), ())
    if tick == NO_TICK and not activities and not seen:
        return NONE
    if not activities:
        readings: Iterable[tuple[int, int]] = _OPENING[:1]
    elif tick == FIRST_TICK:
        readings = _OPENING[case.start is None :]
    else:
        readings = _TIMED if tick == NO_TICK else (_OPENING[0], *_TIMED)
    for first, rest in readings:
        if tick == FIRST_TICK:
            if replay.begin(replay.space.declared, Happening(tick, activities, seen + stated, first, rest)):
                return rest
        elif replay.happen(Happening(tick, activities, seen, first, rest)):
            return rest
    return None


def _misfit(replay: Replay, log: Log, case: Case, tick: int, instant: Instant | None) -> Error:
    space = replay.space
    states = [space.number(space.declared)] if tick == FIRST_TICK else replay.supports[replay.now].states
    possible = replay.expected(states)
    expected = f"The model expects {some(possible)}." if possible else "In the model it has finished."
    if instant is None:
        cause = f"the case {case.name} lacks an instantaneous activity at its start or at a tick"
        return Error(
            cause,
            "Name that transition in `silent`.",
            log.where(case.instants[0].row if case.instants else 0),
        )
    when = log.calendar.shown(instant.time)
    if not instant.activities:
        cause = f"in the case {case.name}, what is seen at {when} is impossible after what came before"
        return _at(instant, MisfitError(cause, "Check the row.", log.where(instant.row)))
    what = " and ".join(
        [*instant.activities[:6], *["what its row tells of the variables"] * bool(instant.seen)]
    )
    if len(instant.activities) == 1 and instant.activities[0] in possible and not instant.seen:
        expected = "In the model an instantaneous activity follows it, which the log lacks."
    cause = f"in the case {case.name}, {what} at {when} is impossible after what came before"
    remedy = f"{expected} Correct the row, name unlogged transitions in `silent`, or use `skip_misfits`."
    return _at(instant, MisfitError(cause, remedy, log.where(instant.row)))


def _at(instant: Instant, error: MisfitError) -> MisfitError:
    error.time = instant.time
    return error
