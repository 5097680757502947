"""The net's own kernels, run from each particle's marking for one tick."""

from typing import NamedTuple

import numpy as np

from cprm.inference.compiled import borrowing, borrowing_kernel
from cprm.limits.coordinated import TICK_FIRINGS
from cprm.xschema.formulas import Floats, Ints
from cprm.xschema.program import Program
from cprm.xschema.simulation import clocks as timers
from cprm.xschema.simulation import events, ticks
from cprm.xschema.simulation.clocks import NONE, Clocks
from cprm.xschema.simulation.draws import mixed
from cprm.xschema.simulation.events import NO_CLOCKS, PAUSED, Runner
from cprm.xschema.simulation.plan import Plan

NO_SLOTS, RESTLESS = -1, -2
"""Outcomes beside those of `events`: the clocks of a particle do not fit, or it fires too often."""
_WORK = 1 << 22
"""Firings of one call, so that Ctrl-C is heard."""


class Crowd(NamedTuple):
    """The particles. Place p is `values[rows[p]]`.

    `delays[k, slot, :, particle]` is the time left and the luck of a clock of the transition `timed[k]`, the
    newest first. The luck of a paused clock is -1, and that of an empty slot 0.
    """

    values: Ints
    rows: Ints
    delays: Floats
    timed: Ints
    seed: np.uint64


@borrowing_kernel
def run_timed(
    program: Program,
    plan: Plan,
    runner: Runner,
    clocks: Clocks,
    crowd: Crowd,
    first: int,
    length: float,
) -> tuple[int, int]:
    """An outcome, and the particle to go on from. That one is as it was, and draws the same numbers when
    it is tried again with more room."""
    progress, work = runner.progress[0], 0
    for particle in range(first, crowd.values.shape[1]):
        if work > _WORK:
            return PAUSED, particle
        progress.run = progress.agenda = progress.firings = progress.streak = progress.finished = 0
        progress.last, progress.begun, progress.now = 1, 1, 0.0
        runner.stream[0] = mixed(crowd.seed + np.uint64(particle))
        for place in range(len(crowd.rows)):
            runner.marking[place] = runner.settled[place] = crowd.values[crowd.rows[place], particle]
        if len(crowd.timed) and not _wind(program, clocks, crowd, particle):
            return NO_CLOCKS, particle
        for rule in range(len(program.rules)):
            events.update(program, plan, runner, clocks, rule)
        while progress.begun:
            outcome = events.advance(program, plan, runner, clocks, _WORK)
            if outcome != PAUSED or program.fault[0]:
                return outcome, particle
            if progress.firings > TICK_FIRINGS:
                return RESTLESS, particle
        if not _note(clocks, crowd, particle, length):
            return NO_SLOTS, particle
        for place in range(len(crowd.rows)):
            crowd.values[crowd.rows[place], particle] = runner.marking[place]
        work += progress.firings
    return PAUSED, crowd.values.shape[1]


@borrowing
def _wind(program: Program, clocks: Clocks, crowd: Crowd, particle: int) -> bool:
    """Set the clocks as a particle left them. False if there is no room."""
    timers.reset(clocks)
    pool = clocks.pool[0]
    for at in range(len(crowd.timed)):
        transition = crowd.timed[at]
        owner = clocks.owners[transition]
        for slot in range(crowd.delays.shape[1] - 1, -1, -1):
            left, luck = crowd.delays[at, slot, 0, particle], crowd.delays[at, slot, 1, particle]
            if luck == 0:
                continue
            if pool.used + 1 == len(clocks.all):
                return False
            pool.used = number = pool.used + 1
            clock = clocks.all[number]
            clock.left, clock.luck, clock.owner = left, luck, transition
            if luck < 0:
                clock.older, owner.paused = owner.paused, number
            else:
                clock.priority, clock.older, clock.newer = (
                    program.rules[transition].priority,
                    owner.newest,
                    NONE,
                )
                clocks.all[owner.newest].newer = number
                owner.newest, owner.running = number, owner.running + 1
                timers.set_due(clocks, number, left)
    return True


@borrowing
def _note(clocks: Clocks, crowd: Crowd, particle: int, length: float) -> bool:
    """Keep the clocks in a particle. False, with nothing changed, if they need more slots."""
    slots = crowd.delays.shape[1]
    for transition in crowd.timed:
        number, count = clocks.owners[transition].paused, clocks.owners[transition].running
        while number:
            number, count = clocks.all[number].older, count + 1
        if count > slots:
            return False
    for at in range(len(crowd.timed)):
        owner = clocks.owners[crowd.timed[at]]
        number = owner.newest
        for slot in range(slots):
            number = owner.paused if slot == owner.running else number
            left = luck = 0.0
            if number:
                clock = clocks.all[number]
                left, luck = (clock.due - length, clock.luck) if slot < owner.running else (clock.left, -1.0)
                number = clock.older
            crowd.delays[at, slot, 0, particle], crowd.delays[at, slot, 1, particle] = left, luck
    return True


@borrowing_kernel
def run_steps(
    program: Program, ticker: ticks.Ticker, crowd: Crowd, first: int, step: bool
) -> tuple[bool, int]:
    """Whether each tick came to an end, and the particle to go on from."""
    last = min(crowd.values.shape[1], first + 1 + _WORK // (len(program.arcs) + 1))
    for particle in range(first, last):
        ticker.stream[0] = mixed(crowd.seed + np.uint64(particle))
        for place in range(len(crowd.rows)):
            ticker.marking[place] = crowd.values[crowd.rows[place], particle]
        if not ticks.draw(program, ticker, step):
            return False, particle
        for place in range(len(crowd.rows)):
            crowd.values[crowd.rows[place], particle] = ticker.marking[place]
    return True, last
