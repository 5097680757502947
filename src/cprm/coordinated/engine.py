"""What every way of answering a coordinated model offers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cprm.coordinated.evidence import Evidence, Shape
from cprm.inference.approximate import Approximation
from cprm.inference.graph import Floats

Belief = Any
"""All that an engine keeps of the ticks so far. None is the belief before the first. It is never changed."""
Value = str | int | float
Runs = dict[str, NDArray[Any]]
"""For each variable, [run, tick]: the number of an attribute's value, or a count."""


class Marginal(NamedTuple):
    values: Sequence[Value]
    probabilities: Floats
    """[tick, value]"""


class Estimates(Protocol):
    """Marginals for some ticks in a row, and the log probability of all the evidence that was given."""

    @property
    def names(self) -> Sequence[str]: ...
    @property
    def ticks(self) -> int: ...
    @property
    def log_evidence(self) -> float: ...
    @property
    def how(self) -> Approximation | None: ...
    def marginal(self, name: str, ticks: slice) -> Marginal: ...


class Engine(Protocol):
    """Evidence has one tick or more, and fits the engine's shape. If it cannot be, `ImpossibleTickError`
    is raised."""

    def filter(self, evidence: Evidence, belief: Belief = None, skip: int = 0) -> tuple[Estimates, Belief]:
        """The estimates leave out the first `skip` ticks."""

    def smooth(self, evidence: Evidence, belief: Belief = None) -> Estimates: ...

    def lagged(self, evidence: Evidence, lag: int) -> Estimates:
        """Each tick given the evidence up to `lag` ticks after it. There are more ticks than that."""

    def sample(self, evidence: Evidence, runs: int, random: np.random.Generator) -> Runs: ...

    def widened(self, shape: Shape) -> "Engine":
        """One for a larger shape, which takes this one's beliefs."""
