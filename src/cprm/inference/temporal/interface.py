"""Filtering, smoothing, Viterbi and sampling over any number of ticks, in stretches of bounded size."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from cprm.inference.graph import Floats, Integers
from cprm.inference.refusals import ImpossibleError
from cprm.inference.temporal import bands, sweeps
from cprm.inference.temporal.bands import Run
from cprm.inference.temporal.circuit import Circuit, Slice, Slots, compile_slice
from cprm.inference.temporal.sweeps import DONE, FAINT, LOGS, MAXIMUM, PLAIN, Inputs

_KEPT = 1 << 23
"""Numbers that a stretch keeps for its way back."""
_WORK = 1 << 26
"""Multiplications of a stretch, so that Ctrl-C is heard between two."""
_SHORT_WORK, _SHORT = 1 << 20, 32
"""A stretch of fewer multiplications or ticks goes to logarithms at once, rather than being split."""
_NO_ROWS, _NO_SLOTS = np.empty((0, 0)), np.empty(0, np.uint32)


class ImpossibleTickError(ImpossibleError):
    def __init__(self, tick: int) -> None:
        super().__init__(f"the evidence of tick {tick} is impossible")
        self.tick = tick


class Likelihoods(NamedTuple):
    """One input's table at each tick is `logs[codes[tick]]`."""

    logs: Floats
    codes: Integers

    def part(self, first: int, last: int) -> "Likelihoods":
        logs, codes = self.logs, self.codes[first:last]
        few = len(codes) < len(logs)
        return Likelihoods(logs[codes], np.arange(len(codes))) if few else Likelihoods(logs, codes)


class Sweep(NamedTuple):
    posteriors: Floats
    """[tick] The posterior of each input, one after another."""
    log_evidence: float
    message: Floats
    """The belief after the last tick, in logarithms, from which a later sweep can go on."""
    counts: Floats = np.empty(0)
    """The summed posteriors of the counted factors: the first tick's, and then those of all later ones."""
    joint: bool = False
    """Whether a row of `posteriors` is instead over the interface's joint states, as `Dense` gives it."""


class _Stretch(NamedTuple):
    tick: "_Tick"
    first: int
    last: int


class _Leg(NamedTuple):
    """A stretch as it was crossed: in one `run`, which may be the sum of several `parts`."""

    stretch: _Stretch
    run: Run
    parts: Sequence[Run] = ()


class _Tick:
    def __init__(self, tick: Slice) -> None:
        self.circuit: Circuit = compile_slice(tick)
        self.counted = int(self.circuit.counted[:, 1].sum())
        self._starts = np.cumsum([0, 1, *(len(each.values) for each in tick.factors)])[:-1]
        self._logs: Floats | None = None

    def reweigh(self, numbers: Floats) -> None:
        constants = np.append(1.0, numbers)
        faintest = float(np.log(np.minimum.reduceat(constants, self._starts)).sum())
        self.circuit, self._logs = self.circuit._replace(constants=constants, faintest=faintest), None

    def values(self, mode: int) -> Floats:
        constants, values = self.circuit.constants, np.empty(self.circuit.stages[-1])
        if mode != PLAIN and self._logs is None:
            self._logs = np.log(constants)
        values[: len(constants)] = constants if mode == PLAIN else self._logs
        return values


class _Evidence:
    """The inputs' tables in one array, each scaled to a largest entry of 1."""

    def __init__(self, likelihoods: Sequence[Likelihoods]) -> None:
        self.likelihoods = likelihoods
        self.ticks = len(likelihoods[0].codes)
        self._tops = [np.maximum(each.logs.max(axis=1), -1e300) for each in likelihoods]
        scaled = [each.logs - top[:, None] for each, top in zip(likelihoods, self._tops, strict=True)]
        self._faintest = sum(float(each.min(initial=0, where=each > -np.inf)) for each in scaled)
        self._offsets = np.cumsum([0, *(each.size for each in scaled)])
        self._logs = np.concatenate(scaled, axis=None)
        self._plain = np.exp(self._logs)

    def inputs(self, stretch: _Stretch, mode: int) -> Inputs:
        starts = np.empty((stretch.last - stretch.first, len(self.likelihoods)), np.int64)
        for number, (logs, codes) in enumerate(self.likelihoods):
            starts[:, number] = codes[stretch.first : stretch.last] * logs.shape[1] + self._offsets[number]
        return Inputs(starts, self._plain if mode == PLAIN else self._logs, self._faintest)

    def log_scale(self) -> float:
        tops = zip(self.likelihoods, self._tops, strict=True)
        return math.fsum(float(top.take(each.codes).sum()) for each, top in tops if top.any())


class Interface:
    """Both slices have the same inputs, at least one, and the same outgoing clusters.

    Each query starts at the first tick or else from the `message` of an earlier sweep, which it leaves as it
    is.
    """

    def __init__(self, first: Slice, later: Slice) -> None:
        self._later, self._first = _Tick(later), _Tick(first)
        circuit = self._later.circuit
        self.products = len(circuit.left)
        """The multiplications of one tick of smoothing."""
        self._states = int(circuit.future[:, 1].sum())
        self._whole = len(circuit.future) == 1
        """Whether there is one cluster, so that a sweep is linear in its message."""
        self.starts = np.cumsum([0, *circuit.inputs[:, 1]])
        """[input + 1] Where its posterior begins in a row of `Sweep.posteriors`."""

    def reweigh(self, numbers: Floats) -> None:
        """Put other numbers above zero in the factors: the first slice's entries, then the later one's."""
        opening = len(self._first.circuit.constants) - 1
        self._first.reweigh(numbers[:opening])
        self._later.reweigh(numbers[opening:])

    def read(self, posteriors: Floats, number: int) -> Floats:
        """[row, entry] The posterior of one input."""
        return posteriors[:, self.starts[number] : self.starts[number + 1]]

    def no_counts(self) -> Floats:
        return np.zeros(self._first.counted + self._later.counted)

    def filter(
        self, likelihoods: Sequence[Likelihoods], message: Floats | None = None, skip: int = 0
    ) -> Sweep:
        """Each tick given the evidence up to it. The first `skip` ticks get no posteriors."""
        evidence = _Evidence(likelihoods)
        posteriors, logs = np.empty((evidence.ticks - skip, self.starts[-1])), [evidence.log_scale()]
        for stretch in self._stretches(evidence.ticks, message, cut=skip):
            into = (
                posteriors[stretch.first - skip : stretch.last - skip] if stretch.first >= skip else _NO_ROWS
            )
            for leg in self._cross(stretch, evidence, message, into):
                message = leg.run.end
                logs.append(leg.run.log)
        assert message is not None
        return Sweep(posteriors, math.fsum(logs), message)

    def smooth(self, likelihoods: Sequence[Likelihoods], message: Floats | None = None) -> Sweep:
        """Each tick given all the evidence.

        Only the start of each stretch is remembered on the way forward.
        """
        evidence = _Evidence(likelihoods)
        legs: list[_Leg] = []
        for stretch in self._stretches(evidence.ticks, message):
            legs += self._cross(stretch, evidence, message, keep=True)
            message = legs[-1].run.end
        logs = [evidence.log_scale(), *(leg.run.log for leg in legs)]
        posteriors, counts = np.empty((evidence.ticks, self.starts[-1])), self.no_counts()
        back = np.zeros(self._states)
        for stretch, run, parts in reversed(legs):
            if self._whole:
                back = bands.pruned(back, run.end)
                run = bands.only(parts, back) or run
            self._backward(stretch, evidence, run, back, posteriors[stretch.first : stretch.last], counts)
        assert message is not None
        return Sweep(posteriors, math.fsum(logs), message, counts)

    def moves(self) -> list[Run]:
        """The first tick, and then a later one from each state of the one cluster, with no evidence."""
        starts = [None, *np.where(np.eye(self._states), 0, -np.inf)]
        return [
            self._forward(stretch, self._blank, start, slots=stretch.tick.circuit.kept)
            for stretch, start in zip(self._single_ticks(), starts, strict=False)
        ]

    def shared_out(self, moves: Sequence[Run], slopes: Floats, uses: Floats) -> Floats:
        """The counts that `moves` stand for, given how often each is made and [move, state] the log of the
        likelihood's slope by where it ends."""
        counts, spare = self.no_counts(), np.empty((1, self.starts[-1]))
        for stretch, run, slope, used in zip(self._single_ticks(), moves, slopes, uses, strict=False):
            if used:
                self._backward(stretch, self._blank, run, slope - slope.max(), spare, counts, used)
        return counts

    def lagged(self, likelihoods: Sequence[Likelihoods], lag: int) -> Sweep:
        """Each tick given the evidence up to `lag` ticks after it. There are more ticks than that."""
        evidence, message = _Evidence(likelihoods), None
        posteriors, logs = np.empty((evidence.ticks, self.starts[-1])), [evidence.log_scale()]
        for stretch in self._stretches(evidence.ticks, None, evidence.ticks - lag, lag + 1):
            last = stretch.last + lag
            if last <= evidence.ticks:
                into = posteriors[stretch.first : last]
                self._windows(stretch._replace(last=last), evidence, message, lag, into)
            for leg in self._cross(stretch, evidence, message):
                message = leg.run.end
                logs.append(leg.run.log)
        assert message is not None
        return Sweep(posteriors, math.fsum(logs), message)

    def viterbi(self, likelihoods: Sequence[Likelihoods]) -> tuple[Integers, float]:
        """[tick, input] The entry on the most probable run, or -1 if it is summed; and that run's log
        weight."""
        chosen, log = self._runs(likelihoods, MAXIMUM, 1, np.random.default_rng(0))
        return chosen[0], log

    def sample(self, likelihoods: Sequence[Likelihoods], runs: int, random: np.random.Generator) -> Integers:
        """[run, tick, input] The entries of runs that are drawn from the posterior."""
        return self._runs(likelihoods, LOGS, runs, random)[0]

    def _runs(
        self, likelihoods: Sequence[Likelihoods], mode: int, runs: int, random: np.random.Generator
    ) -> tuple[Integers, float]:
        evidence = _Evidence(likelihoods)
        stretches = list(self._stretches(evidence.ticks, None))
        starts, logs = [np.zeros(self._states)], [evidence.log_scale()]
        for stretch in stretches:
            run = self._forward(stretch, evidence, starts[-1], mode)
            starts.append(message := run.end)
            logs.append(run.log)
        states = (
            random.choice(self._states, runs, p=np.exp(message))
            if mode == LOGS
            else np.array([message.argmax()])
        )
        chosen = np.full((runs, evidence.ticks, len(likelihoods)), -1)
        for stretch, start in zip(stretches[::-1], starts[-2::-1], strict=True):
            circuit, part = stretch.tick.circuit, chosen[:, stretch.first : stretch.last].copy()
            slots = np.arange(circuit.past[:, 1].sum(), dtype=np.uint32) + np.uint32(circuit.past[:, 0].sum())
            messages = self._forward(stretch, evidence, start, mode, slots=slots).kept
            inputs, values = evidence.inputs(stretch, mode), stretch.tick.values(mode)
            sweeps.trace(circuit, inputs, mode, values, messages, random.random(part.shape[:2]), states, part)
            chosen[:, stretch.first : stretch.last] = part
        return chosen, math.fsum(logs)

    @cached_property
    def _blank(self) -> _Evidence:
        return _Evidence(
            [Likelihoods(np.zeros((1, each)), np.zeros(1, np.int64)) for each in np.diff(self.starts)]
        )

    def _single_ticks(self) -> Iterator[_Stretch]:
        return chain([_Stretch(self._first, 0, 1)], repeat(_Stretch(self._later, 0, 1)))

    def _backward(
        self,
        stretch: _Stretch,
        evidence: _Evidence,
        run: Run,
        back: Floats,
        into: Floats,
        counts: Floats,
        times: float = 1.0,
    ) -> None:
        """Take the message `back` through a stretch that a run has crossed, and add to the counts."""
        tick, opening = stretch.tick, self._first.counted
        if not len(run.kept):
            run = self._forward(stretch, evidence, run.start, slots=tick.circuit.kept)
        while True:
            added, inputs = np.zeros(tick.counted), evidence.inputs(stretch, run.mode)
            if sweeps.backward(
                tick.circuit, inputs, run.mode, tick.values(run.mode), back, run.kept, into, added
            ):
                break
            run = self._forward(stretch, evidence, run.start, LOGS, slots=tick.circuit.kept)
        counts[slice(opening) if tick is self._first else slice(opening, None)] += times * added

    def _windows(
        self, stretch: _Stretch, evidence: _Evidence, start: Floats | None, lag: int, into: Floats
    ) -> None:
        """Smooth each window of `lag` + 1 ticks within a stretch, a later one over an earlier one."""
        if len(into) == lag + 1:  # This one may begin with the first tick, or be too long to keep.
            own = [each.part(stretch.first, stretch.last) for each in evidence.likelihoods]
            try:
                into[:] = self.smooth(own, start).posteriors
            except ImpossibleTickError as found:
                raise ImpossibleTickError(stretch.first + found.tick) from None
            return
        tick, back = stretch.tick, np.empty(self._states)
        for mode in (PLAIN, LOGS):
            *_, kept, mode = self._forward(stretch, evidence, start, mode, slots=tick.circuit.kept)
            inputs, counts = evidence.inputs(stretch, mode), np.zeros(tick.counted)
            if sweeps.windows(tick.circuit, inputs, mode, tick.values(mode), back, kept, into, counts, lag):
                return

    def _stretches(
        self, ticks: int, message: Floats | None, cut: int = 0, passes: int = 1
    ) -> Iterator[_Stretch]:
        """One of them ends at `cut`. They are shorter if each tick takes several `passes`."""
        circuit = self._later.circuit
        length = min(_KEPT // (len(circuit.kept) + self._states), _WORK // len(circuit.left))
        length = max(1, length // passes)
        first = int(message is None)
        if first:
            yield _Stretch(self._first, 0, 1)
        while first < ticks:
            last = min(first + length, cut if first < cut else ticks)
            yield _Stretch(self._later, first, last)
            first = last

    def _cross(
        self,
        stretch: _Stretch,
        evidence: _Evidence,
        start: Floats | None,
        into: Floats = _NO_ROWS,
        *,
        keep: bool = False,
    ) -> Iterator[_Leg]:
        """Logarithms are slow, so where plain numbers would underflow, first try bands, and then halves.

        With `keep`, a leg that ends the sequence has what the way back needs.
        """
        length = stretch.last - stretch.first
        slots = stretch.tick.circuit.kept if keep and stretch.last == evidence.ticks else None
        if start is None or not self._whole or length < max(_SHORT, _SHORT_WORK / self.products):
            yield _Leg(stretch, self._forward(stretch, evidence, start, slots=slots, posteriors=into))
        elif swept := self._sweep(stretch, evidence, start, PLAIN, slots, into):
            yield _Leg(stretch, swept[0])
        elif leg := self._in_bands(stretch, evidence, start, into):
            yield leg
        else:
            half, middle = length // 2, stretch.first + length // 2
            *legs, last = self._cross(stretch._replace(last=middle), evidence, start, into[:half])
            yield from (*legs, last)
            yield from self._cross(
                stretch._replace(first=middle), evidence, last.run.end, into[half:], keep=keep
            )

    def _in_bands(self, stretch: _Stretch, evidence: _Evidence, start: Floats, into: Floats) -> _Leg | None:
        parts, logs, posteriors = [], [], []
        with suppress(ImpossibleTickError):  # For one band, which says nothing of the others.
            for band, scale in bands.split(start):
                posteriors.append(np.empty_like(into))
                if not (swept := self._sweep(stretch, evidence, band, PLAIN, None, posteriors[-1])):
                    return None
                parts.append(swept[0]._replace(log=swept[0].log + scale))
                logs.append(swept[1].cumsum() + scale)
            if parts:
                bands.mix(posteriors, logs, into)
                return _Leg(stretch, bands.joined(start, parts), parts)
        return None

    def _forward(
        self,
        stretch: _Stretch,
        evidence: _Evidence,
        start: Floats | None,
        mode: int = PLAIN,
        *,
        slots: Slots | None = None,
        posteriors: Floats = _NO_ROWS,
    ) -> Run:
        """A sweep in logarithms, if plain numbers will not do."""
        start = np.zeros(self._states) if start is None else start
        swept = self._sweep(stretch, evidence, start, mode, slots, posteriors)
        return (
            swept[0]
            if swept
            else self._forward(stretch, evidence, start, LOGS, slots=slots, posteriors=posteriors)
        )

    def _sweep(
        self,
        stretch: _Stretch,
        evidence: _Evidence,
        start: Floats,
        mode: int,
        slots: Slots | None,
        posteriors: Floats,
    ) -> tuple[Run, Floats] | None:
        """A run with the log evidence of each tick, or None if it would underflow."""
        tick, logs, message = stretch.tick, np.empty(stretch.last - stretch.first), start.copy()
        kept = _NO_ROWS if slots is None else np.empty((len(logs), len(slots)))
        inputs, wanted = evidence.inputs(stretch, mode), _NO_SLOTS if slots is None else slots
        outcome = sweeps.forward(
            tick.circuit, inputs, mode, tick.values(mode), message, wanted, kept, posteriors, logs
        )
        if outcome not in (DONE, FAINT):
            raise ImpossibleTickError(stretch.first + outcome)
        return (Run(start, message, float(logs.sum()), kept, mode), logs) if outcome == DONE else None
