"""One tick of the net for every particle, on either clock."""

import math

import numpy as np

from cprm import limits
from cprm.coordinated.particles import running
from cprm.coordinated.particles.layout import Layout
from cprm.coordinated.particles.running import Crowd
from cprm.coordinated.wiring import clash, wrote
from cprm.errors import Error
from cprm.limits.coordinated import PARTICLE_DELAYS, TICK_FIRINGS
from cprm.limits.nets import CLOCKS
from cprm.xschema.formulas import Floats, Ints
from cprm.xschema.loops import endless
from cprm.xschema.program import EXPONENTIAL
from cprm.xschema.simulation import events, ticks
from cprm.xschema.simulation.clocks import new_clocks
from cprm.xschema.simulation.plan import planned
from cprm.xschema.simulation.section import new_runner

_ROUNDING = 1 + 1e-9
"""A delay of three ticks of 0.1 ends in the third."""


class Motion:
    def __init__(self, layout: Layout) -> None:
        self._layout, lowered = layout, layout.lowered
        self.declared = np.zeros(len(layout.rows), np.int64)
        """[row] The declared marking."""
        self.declared[layout.rows_of(lowered.places)] = lowered.initial()
        self._timed = np.flatnonzero((lowered.rules["law"] > EXPONENTIAL) & layout.ground.clock.timed)
        self.delay_blocks = np.array(
            [layout.block(lowered.net.transitions[at].name) for at in self._timed], np.int64
        )
        self._clashes = layout.rows_of(map(clash, layout.ground.wiring.writes))
        self._rows = layout.rows_of(lowered.places)
        self._net = (
            (_Timed if layout.ground.clock.timed else _Stepped)(layout) if len(lowered.rules) else None
        )

    def run(self, values: Ints, delays: Floats, seed: np.uint64, *, opening: bool) -> Floats:
        """Change the markings in place, and give the clocks. In the opening no time passes."""
        layout, writes = self._layout, self._layout.ground.wiring.writes
        if self._net:
            delays = self._net.run(Crowd(values, self._rows, delays, self._timed, seed), opening)
        for at in np.flatnonzero(values[self._clashes].any(axis=1)).tolist():
            raise Error(
                f"one step can give {list(writes)[at]} two different values",
                "Let the transitions that set it conflict.",
            )
        for name, written in writes.items() if opening else ():
            if values[layout.rows_of(wrote(name, value) for value in written)].any():
                raise Error(f"a transition sets {name} before the first tick", "Give it a rate or a delay.")
        return delays


class _Timed:
    def __init__(self, layout: Layout) -> None:
        self._lowered, self._length = layout.lowered, layout.ground.clock.tick
        (self._program, self._plan), self._clocks = planned(self._lowered), 16

    def run(self, crowd: Crowd, opening: bool) -> Floats:
        length = 0.0 if opening else self._length
        program, plan = self._program.private(), self._plan._replace(times=np.array([length * _ROUNDING]))
        runner, done = new_runner(plan, 1, False), 0
        while done < crowd.values.shape[1]:
            clocks = new_clocks(len(program.rules), self._clocks)
            outcome, done = running.run_timed(program, plan, runner, clocks, crowd, done, length)
            self._lowered.check(program)
            if outcome == events.TIMELESS:
                raise endless(self._lowered.net, runner.recent)
            if outcome == running.RESTLESS:
                limits.check("firings in one tick", math.inf, TICK_FIRINGS, "Use shorter ticks.")
            if outcome == events.NO_CLOCKS:
                limits.check("delays running at once", 2 * self._clocks, CLOCKS, "Use fewer servers.")
                self._clocks *= 2
            if outcome == running.NO_SLOTS:
                remedy = "Use fewer servers or fewer particles."
                limits.check("delays running in all particles", crowd.delays.size, PARTICLE_DELAYS, remedy)
                crowd = crowd._replace(delays=np.concatenate([crowd.delays, 0 * crowd.delays], axis=1))
        return crowd.delays


class _Stepped:
    def __init__(self, layout: Layout) -> None:
        self._lowered, self._program = layout.lowered, layout.lowered.program()

    def run(self, crowd: Crowd, opening: bool) -> Floats:
        program, ticker, done = self._program.private(), ticks.new_ticker(self._lowered), 0
        while done < crowd.values.shape[1]:
            ended, done = running.run_steps(program, ticker, crowd, done, not opening)
            ticks.check(self._lowered, program, ticker, ended)
        return crowd.delays
