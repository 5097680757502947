"""The step clock: where a net may be one tick later, and with what probability."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from cprm.errors import Error, unknown
from cprm.limits.nets import STEP_BYTES, TOKENS
from cprm.logic.expressions import Expression
from cprm.xschema import flat, tick
from cprm.xschema.net import Net, resolve
from cprm.xschema.parts import Delay
from cprm.xschema.program import Lowered, Program
from cprm.xschema.unfolding import structural

if TYPE_CHECKING:
    from cprm.xschema.simulation.ticks import Ticker

Marking = tuple[int, ...]
Parameters = Mapping[str, float] | None

_ONE_TICK = Delay("fixed", (1.0,))


class StepClock:
    """In a tick, instantaneous transitions fire, then one maximal step, then instantaneous ones again.

    A step judges guards, enable arcs and inhibitor arcs on the marking that it starts from, so transitions
    conflict only over the tokens that they take and the capacity that they fill. Each fires at most once.

    A marking has a column for each of `places`. After the net's own come its subnets' (`walk.landed`,
    `walk.running`), and last the ticks that each delay longer than one has run for (`:rest elapsed`).
    `parameters` override the defaults for one call.
    """

    def __init__(self, net: Net) -> None:
        plain = flat.flatten(net)
        self.lowered = Lowered(flat.staged(plain, _ticks(plain)))
        self._program = self.lowered.program()
        self.places = tuple(self.lowered.places)
        self.parameters = self.lowered.values
        fixed = structural(net) if net.colours else ()
        self._registers = {name: at for at, name in enumerate(self.parameters, 1) if name not in fixed}
        derived = any(isinstance(default, tuple) for _, default in plain.parameters)
        self._defaults = dict(plain.parameters) if derived else None
        self._width = tick.row_width(self._program)
        self._spare: list[tuple[Program, tick.Graph, tick.Scratch]] = []
        self._tickers: list[Ticker] = []

    def declared(self, parameters: Parameters = None) -> Marking:
        """The declared marking, before anything has fired."""
        return tuple(self.lowered.initial({**self.parameters, **self._values(parameters)}))

    def start(self, parameters: Parameters = None) -> dict[Marking, float]:
        """Where instantaneous firings lead from the declared marking."""
        return self.settle(self.declared(parameters), parameters)

    def settle(self, marking: Sequence[int], parameters: Parameters = None) -> dict[Marking, float]:
        """Where instantaneous firings lead from a marking, such as one that was given tokens from outside."""
        return self._run(marking, tick.AFTER, parameters)

    def step(self, marking: Sequence[int], parameters: Parameters = None) -> dict[Marking, float]:
        """The tangible markings one tick later."""
        return self._run(marking, tick.BEFORE, parameters)

    def draw(
        self,
        marking: Sequence[int],
        random: np.random.Generator,
        parameters: Parameters = None,
        *,
        step: bool = True,
    ) -> Marking:
        """One outcome of `step`, or else of `settle`, drawn without listing the others."""
        from cprm.xschema.simulation import ticks

        self._check(marking)
        program = self._program.private()
        self._set(program, parameters)
        try:
            ticker = self._tickers.pop()
        except IndexError:
            ticker = ticks.new_ticker(self.lowered)
        ticker.marking[:], ticker.stream[0] = marking, random.integers(1 << 63)
        ticks.check(self.lowered, program, ticker, ticks.draw(program, ticker, bool(step)))
        outcome = tuple(ticker.marking.tolist())
        self._tickers.append(ticker)
        return outcome

    def _values(self, parameters: Parameters) -> Mapping[str, float]:
        if not parameters:
            return {}
        if not parameters.keys() <= self._registers.keys():
            name = next(name for name in parameters if name not in self._registers)
            if name in self.parameters:
                raise Error(f"{name} decides the net's colours", "Set it with `with_parameters` instead.")
            raise unknown("parameter", name, self._registers)
        return parameters if self._defaults is None else resolve({**self._defaults, **parameters})

    def _check(self, marking: Sequence[int]) -> None:
        places = len(self.places)
        if len(marking) != places or (places and not 0 <= min(marking) <= max(marking) <= TOKENS):
            raise Error(
                f"a marking of this net is {places} counts of tokens", "Follow the order of `places`."
            )

    def _set(self, program: Program, parameters: Parameters) -> None:
        registers = program.formulas.registers
        registers[:] = self._program.formulas.registers
        for name, value in self._values(parameters).items():
            if name in self._registers:
                registers[self._registers[name]] = value

    def _run(self, marking: Sequence[int], phase: int, parameters: Parameters) -> dict[Marking, float]:
        self._check(marking)
        places = len(self.places)
        # Each call takes a workspace for itself, so that threads can share a clock.
        try:
            program, graph, scratch = self._spare.pop()
        except IndexError:
            program, graph, scratch = self._workspace(256)
        while True:
            self._set(program, parameters)
            graph.rows[0, :places], graph.rows[0, places] = marking, phase
            graph.slots.fill(0)
            finals = tick.tick(program, graph, scratch)
            self.lowered.check(program)
            if finals != tick.FULL:
                break
            if graph.rows.nbytes * 4 > STEP_BYTES:
                raise self._too_long(graph)
            program, graph, scratch = self._workspace(4 * len(graph.rows))
        if finals == tick.CYCLIC:
            from cprm.xschema.loops import leave_loops

            finals = leave_loops(self.lowered.net, graph)
        nodes = graph.order[:finals]
        rows = map(tuple, graph.rows[nodes, :places].tolist())
        outcomes = dict(zip(rows, graph.mass[nodes].tolist(), strict=True))
        self._spare.append((program, graph, scratch))
        return outcomes

    def _workspace(self, nodes: int) -> tuple[Program, tick.Graph, tick.Scratch]:
        shared = self._program
        transitions, resources = len(shared.rules), 2 * len(self.places)
        nodes = max(nodes, 1 << (4 * transitions).bit_length())
        rows = np.empty((nodes, self._width), np.int64)
        rows[0] = 0
        starts, order = np.empty((2, nodes), np.int64)
        targets, labels = np.empty((2, 4 * nodes), np.int64)
        slots, sizes = np.empty(2 * nodes, np.uint32), np.zeros(3, np.int64)
        graph = tick.Graph(
            rows, slots, starts, targets, labels, np.empty(4 * nodes), np.empty(nodes), order, sizes
        )
        row, status = np.empty(self._width, np.int64), np.empty(transitions, np.int64)
        scratch = tick.Scratch(row, np.empty(transitions), status, *np.empty((3, resources), np.int64))
        return shared.private(), graph, scratch

    def _too_long(self, graph: tick.Graph) -> Error:
        recent = np.unique(graph.labels[max(graph.sizes[1] - 1000, 0) : graph.sizes[1]])
        names = [self.lowered.net.transitions[number].name for number in recent[recent >= 0][:8]]
        cause = f"one tick passes through more than {graph.sizes[0]:,} markings"
        if names:
            return Error(
                f"{cause}, by firing {', '.join(names)}", "If that never ends, give one of them a delay."
            )
        return Error(cause, "Let fewer transitions be enabled at once, or draw outcomes at random.")


def _ticks(net: Net) -> dict[str, tuple[Expression, Delay]]:
    """The transitions that have to count ticks. A delay that depends on something is rounded up."""
    stages = {}
    for transition in net.transitions:
        if transition.delay is None or transition.delay.law == "exponential":
            continue
        law, (ticks, *_) = transition.delay
        if (
            law != "fixed"
            or transition.servers != 1
            or not (isinstance(ticks, tuple) or ticks % 1 == 0 < ticks)
        ):
            raise Error(
                f"the step clock cannot time {transition.name}",
                "Give it a rate, or one server and a delay of one or more whole ticks.",
            )
        if ticks != 1:
            stages[transition.name] = (ticks, _ONE_TICK)
    return stages
