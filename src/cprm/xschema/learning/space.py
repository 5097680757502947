"""A net's states, found only as the data lead to them, with each move's strength as a formula."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from cprm import limits
from cprm.limits.logs import CELLS, MARKINGS
from cprm.logic.expressions import Expression, apply, fold, names
from cprm.xschema import flat
from cprm.xschema.execution import Player
from cprm.xschema.formulas import Floats
from cprm.xschema.learning.unknowns import Unknown
from cprm.xschema.net import Net
from cprm.xschema.parts import Delay, Transition
from cprm.xschema.program import Lowered

Row = tuple[int, ...]
CERTAIN = 0
"""The number of the strength that is always 1."""
_NUDGE = 1e-6


class Draws(Protocol):
    """How attributes, which are further places, get their values at a tick: one after another, in stages."""

    tick: float
    """The time between two draws, which is infinite if there is only the first."""

    def stages(self, later: bool) -> int: ...

    def draw(self, later: bool, stage: int, row: Row) -> Iterable[tuple[Row, int]]:
        """Each outcome with the number of its probability. After the last stage, a row is a state's again."""


class Moves(NamedTuple):
    vanishing: bool
    menu: int
    """The number of its list of strengths, which many states share."""
    transitions: list[int]
    strengths: list[int]


class Space:
    """`net` is flat, and its parameters are the symbols of unknowns.

    Strengths are numbered after `CERTAIN` and the `entries` of the attributes' tables. A delay that is
    neither exponential nor made of such stages is taken as an exponential one of the same mean.
    """

    def __init__(self, net: Net, draws: Draws | None = None, entries: int = 0) -> None:
        self.draws, self.first = draws, 1 + entries
        stages = {each.name: own for each in net.transitions if (own := flat.erlang_stages(each))}
        self.approximated = [
            each.name
            for each in net.transitions
            if each.delay and each.delay.law != "exponential" and each.name not in stages
        ]
        inexact = set(self.approximated)
        plain = [_exponential(each) if each.name in inexact else each for each in net.transitions]
        self.net = net = flat.staged(replace(net, transitions=tuple(plain)), stages)
        lowered = Lowered(flat.bind(net))
        self.places, self.declared, self._player = lowered.places, tuple(lowered.initial()), Player(lowered)
        self._written = list(map(flat.strength, net.transitions))
        self._arcs = lowered.arcs
        self._shown = np.array([not each.name.startswith(flat.HIDDEN) for each in net.transitions], np.bool_)
        self._reads = [[name for name in names(each) if name in self.places] for each in self._written]
        self.room = min(MARKINGS, CELLS // max(len(self.places), 1))
        """The most rows that may be held."""
        self.rows: list[Row] = []
        self.formulas: dict[Expression, int] = {}
        self.menus: dict[tuple[bool, tuple[int, ...]], int] = {}
        self._numbers: dict[Row, int] = {}
        self._moves: dict[int, Moves] = {}
        self._after: dict[tuple[int, int], int] = {}
        self._strengths: dict[tuple[int, ...], int] = {}

    def number(self, row: Row) -> int:
        if (number := self._numbers.setdefault(row, len(self.rows))) == len(self.rows):
            self.rows.append(row)
            if number >= self.room:
                limits.check("markings that the data allow", number + 1, self.room, "Give less data at once.")
        return number

    def moves(self, state: int) -> Moves:
        """A state below 0 stands for an outcome, and has none."""
        if (found := self._moves.get(state)) is None:
            row = self.rows[state] if state >= 0 else ()
            enabled = self._player.enabled(np.array(row, np.int64)) if state >= 0 else []
            strengths = [self._strength(each, row) for each in enabled]
            vanishing = bool(enabled) and self.net.transitions[enabled[0]].delay is None
            menu = self.menus.setdefault((vanishing, tuple(strengths)), len(self.menus))
            found = self._moves[state] = Moves(vanishing, menu, enabled, strengths)
        return found

    def after(self, state: int, transition: int) -> int:
        if (found := self._after.get((state, transition))) is None:
            row = self._player.after(np.array(self.rows[state], np.int64), transition)
            found = self._after[state, transition] = self.number(tuple(row.tolist()))
        return found

    def is_spent(self, state: int) -> bool:
        """Whether every transition lacks tokens."""
        arcs, hopeful = self._arcs, self._shown.copy()
        hopeful[arcs["rule"][np.array(self.rows[state], np.int64)[arcs["place"]] < arcs["need"]]] = False
        return not hopeful.any()

    def _strength(self, transition: int, row: Row) -> int:
        read = self._reads[transition]
        key = (transition, *[row[self.places[name]] for name in read]) if read else (transition,)
        if (found := self._strengths.get(key)) is None:
            formula = fold(self._written[transition], dict(zip(read, map(float, key[1:]), strict=True)))
            found = self._strengths[key] = self.formulas.setdefault(formula, self.first + len(self.formulas))
        return found

    def strengths(self, values: Mapping[str, float], entries: Floats) -> Floats:
        return np.concatenate(
            [[1.0], entries, np.array([fold(each, values) for each in self.formulas], np.float64)]
        )

    def elasticities(self, unknowns: Sequence[Unknown], values: Mapping[str, float]) -> csr_array:
        """[strength, unknown] The slope of the log of one by the log of the other, unless that is signed."""
        positions = {each.symbol.text: at for at, each in enumerate(unknowns)}
        rows, columns, slopes = [], [], []
        for formula, number in self.formulas.items():
            own = {name: values[name] for name in names(formula)}
            for name, value in own.items():
                up, down = (
                    fold(formula, own | {name: each}) for each in nudged(unknowns[positions[name]], value)
                )
                rows.append(number)
                columns.append(positions[name])
                slopes.append(round(slope(np.float64(up), np.float64(down)).item(), 8))  # type: ignore[arg-type]
        shape = self.first + len(self.formulas), len(unknowns)
        return csr_array((np.array(slopes), (np.array(rows, np.int64), np.array(columns, np.int64))), shape)


def nudged(unknown: Unknown, value: float) -> tuple[float, float]:
    """A little more, and a little less."""
    if unknown.signed:
        return value + _NUDGE, value - _NUDGE
    return value * math.exp(_NUDGE), value * math.exp(-_NUDGE)


def slope(up: Floats, down: Floats) -> Floats:
    """That of a logarithm, from the results at `nudged` values."""
    with np.errstate(all="ignore"):
        return np.nan_to_num(np.log(up / down) / (2 * _NUDGE), posinf=0, neginf=0)


def _exponential(transition: Transition) -> Transition:
    assert transition.delay
    first, last = transition.delay.arguments[0], transition.delay.arguments[-1]
    mean = {
        "fixed": first,
        "erlang": apply("/", first, last),
        "uniform": apply("/", apply("+", first, last), 2.0),
        "lognormal": apply("exp", apply("+", first, apply("/", apply("*", last, last), 2.0))),
    }.get(transition.delay.law)
    if mean is None:
        mean = apply("*", last, 1.0 if isinstance(first, tuple) else math.gamma(min(1 + 1 / first, 100)))
    return transition._replace(delay=Delay("exponential", (apply("/", 1.0, apply("max", mean, 1e-9)),)))
