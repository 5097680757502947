"""Tracking online, in memory that does not grow, and the fixed-lag smoothing that comes of it."""

import copy
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from cprm import limits
from cprm.coordinated.engine import Belief, Engine
from cprm.coordinated.evidence import Evidence, Shape
from cprm.coordinated.results import Beliefs
from cprm.errors import Error, whole
from cprm.limits.coordinated import TICKS

if TYPE_CHECKING:
    from cprm.coordinated.model import CoordinatedModel

Row = Mapping[str, Any]


class Tracker:
    """A row that is refused, as impossible or as a mistake, changes nothing."""

    def __init__(
        self, model: "CoordinatedModel", engine: Callable[[Shape], Engine], lag: int, ignore: Iterable[str]
    ) -> None:
        self._model, self._choose, self._ignore = model, engine, ignore
        self._engine: Engine | None = None
        self._shape = Shape()
        self._belief: Belief = None
        self._window: deque[tuple[Belief, Row, Row]] = deque(maxlen=lag + 1)
        """The latest rows with their interventions, each with the belief before it."""
        self._ticks, self._log_evidence = 0, 0.0

    @property
    def ticks(self) -> int:
        """How many ticks it has taken."""
        return self._ticks

    @property
    def log_evidence(self) -> float:
        """log P(the rows so far)."""
        return self._log_evidence

    def is_numbered(self, row: Row | None) -> bool:
        """Whether a row gives its own tick."""
        return self._model.encoder.dated(row, self._ignore)[0] is not None

    def tick_of(self, row: Row | None) -> int:
        """The tick that a row would be taken for: the next, unless its `tick` names a later one."""
        tick, _ = self._model.encoder.dated(row, self._ignore)
        if tick is not None and tick < self._ticks:
            raise Error(f"this row is of tick {tick}, which has passed", "Give the ticks in order.")
        limits.check("ticks between two rows", (tick or 0) - self._ticks, TICKS, "Count them from 0.")
        return self._ticks if tick is None else tick

    def observe(self, row: Row | None = None, do: Row | None = None) -> Beliefs:
        """Take a tick's observations and interventions, and give the beliefs at that tick.

        Ticks that the row's `tick` leaves out pass unobserved.
        """
        if not isinstance(do, Mapping | None):
            raise Error(f"{do!r} is no intervention", 'Write it like {"m1.wear": "low"}.')
        gap, (_, cells) = self.tick_of(row) - self._ticks, self._model.encoder.dated(row, self._ignore)
        if not gap:
            return self._take((cells, dict(do or {})))
        trial = copy.copy(self)
        trial._window = self._window.copy()
        trial._pass(gap)
        beliefs = trial._take((cells, dict(do or {})))
        vars(self).update(vars(trial))
        return beliefs

    def _pass(self, ticks: int) -> None:
        """Only the ticks that stay in the window are taken one by one."""
        if (leap := ticks - (self._window.maxlen or 0)) > 0:
            evidence, self._engine = self._prepare([], self._ticks, leap)
            with self._model.naming_ticks(evidence, self._ticks):
                estimates, self._belief = self._engine.filter(evidence, self._belief, leap - 1)
            self._ticks, self._log_evidence = self._ticks + leap, self._log_evidence + estimates.log_evidence
        for _ in range(ticks - max(leap, 0)):
            self._take(({}, {}))

    def _take(self, given: tuple[Row, Row]) -> Beliefs:
        evidence, engine = self._prepare([given], self._ticks)
        with self._model.naming_ticks(evidence, self._ticks):
            estimates, belief = engine.filter(evidence, self._belief)
        self._window.append((self._belief, *given))
        self._engine, self._shape, self._belief = engine, self._shape | evidence.shape, belief
        self._ticks, self._log_evidence = self._ticks + 1, self._log_evidence + estimates.log_evidence
        return Beliefs(estimates, 0, self._ticks - 1, self._log_evidence)

    def smoothed(self) -> Beliefs:
        """The beliefs at `lag` ticks before the latest, or at the first, given every row so far."""
        if not self._window:
            raise Error("the tracker has seen no tick yet", "Call `observe` first.")
        first = self._ticks - len(self._window)
        evidence, engine = self._prepare([each[1:] for each in self._window], first)
        return Beliefs(engine.smooth(evidence, self._window[0][0]), 0, first, self._log_evidence)

    def predict(self, horizon: int = 1) -> Beliefs:
        """The beliefs at that many ticks after the latest."""
        evidence, engine = self._prepare([], self._ticks, whole("the horizon", horizon))
        with self._model.naming_ticks(evidence, self._ticks):
            estimates, _ = engine.filter(evidence, self._belief, horizon - 1)
        return Beliefs(estimates, 0, self._ticks + horizon - 1, self._log_evidence)

    def _prepare(self, rows: Sequence[tuple[Row, Row]], first: int, more: int = 0) -> tuple[Evidence, Engine]:
        do = {tick: settings for tick, (_, settings) in enumerate(rows) if settings}
        evidence = self._model.encode([row for row, _ in rows], do, self._ignore, more, first)
        shape = self._shape | evidence.shape
        if self._engine is None:
            return evidence, self._choose(shape)
        return evidence, self._engine if shape == self._shape else self._engine.widened(shape)

    def __repr__(self) -> str:
        return f"<Tracker: {self._ticks:,} ticks, log evidence {self._log_evidence:.6g}>"
