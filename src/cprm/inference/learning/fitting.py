"""Dirichlet posteriors for tied tables, and EM around them where values are missing."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np

from cprm.errors import Error, unknown, warn
from cprm.inference.graph import Floats
from cprm.inference.learning.counting import Block, Counter, States
from cprm.inference.refusals import ImpossibleError
from cprm.sheets.cells import names_of

_FLOOR = 1e-3
"""What is added to each starting probability, as EM never leaves a zero."""
_MOST = 1e100
"""Of any option, so that sums of prior counts stay finite."""


class LearningOptions(TypedDict, total=False):
    prior: float
    """The Dirichlet prior's count for every entry. 0 gives maximum likelihood."""
    confidence: float
    """How many rows of data each row of the model's own tables is worth. It adds to the prior."""
    fixed: Iterable[str]
    """Attributes whose tables and parents stay as they are."""
    ignore: Iterable[str]
    """Columns and tables of the data to leave out."""
    iterations: int
    tolerance: float
    """EM stops when an iteration gains less than this share of the log likelihood."""
    structure: bool
    """Whether to search for parents too."""
    max_parents: int
    max_slots: int
    """The length of the longest slot chain to try."""
    seed: int


class Settings(NamedTuple):
    """`LearningOptions`, checked and with their defaults."""

    prior: float = 1.0
    confidence: float = 0.0
    fixed: Iterable[str] = ()
    ignore: Iterable[str] = ()
    iterations: int = 500
    tolerance: float = 1e-8
    structure: bool = False
    max_parents: int = 4
    max_slots: int = 2
    seed: int = 0

    @classmethod
    def of(cls, options: LearningOptions) -> "Settings":
        for option, value in options.items():
            if option not in cls._fields:
                raise unknown("option", option, cls._fields)
            default = cls._field_defaults[option]
            kinds = (int, np.integer, *([float, np.floating] if isinstance(default, float) else []))
            fits = isinstance(value, kinds) and 0 <= value < math.inf and int(value) <= _MOST  # type: ignore[operator, call-overload]
            if not isinstance(default, tuple) and not fits:
                what = "a number" if isinstance(default, float) else "a whole number"
                raise Error(f"{option} cannot be {value!r}", f"Give {what}, 0 or more, up to {_MOST:.0e}.")
        settings = cls(**options)
        return settings._replace(fixed=names_of(settings.fixed), ignore=names_of(settings.ignore))


class Fit(NamedTuple):
    """How learned tables fit their data."""

    log_likelihood: float
    values: int
    """How many the data gave."""
    iterations: int
    """Of EM; 0 if none was needed."""
    converged: bool
    exact: bool
    """False if the missing values hang together too much for exact inference, so that loopy belief
    propagation gave the expected counts and the log likelihood."""
    kept: tuple[str, ...] = ()
    """Tables that stay as they were: fixed ones, and those that no data bear on."""

    def to_dict(self) -> dict[str, Any]:
        method = {} if self.exact else {"method": "loopy belief propagation"}
        return self._asdict() | {"kept": list(self.kept)} | method

    def __str__(self) -> str:
        text = f"Learned from {self.values:,} values; log likelihood {self.log_likelihood:,.3f}."
        if self.iterations:
            ending = "converged in" if self.converged else "had not converged after"
            text += f" EM {ending} {self.iterations} iterations."
        if not self.exact:
            text += " Approximate, by loopy belief propagation."
        return text + f" Kept as they were: {', '.join(self.kept)}." * bool(self.kept)


def posterior_mean(counts: Floats, table: Floats, prior: float = 1.0, confidence: float = 0.0) -> Floats:
    """The table after these counts, plain or expected. With no count at all it stays as it is, and so
    does any row that has neither counts nor prior."""
    if not counts.any():
        return table
    weights = counts + prior + confidence * table
    totals = weights.sum(-1, keepdims=True)
    mean: Floats = np.divide(weights, totals, out=np.array(table), where=totals > 0)
    return mean


class Problem(NamedTuple):
    """Tables, where they are used, and data."""

    tables: list[Floats]
    names: Sequence[str]
    """Of the first tables, which are learned unless the settings fix them. The others never are."""
    blocks: list[Block]
    states: States

    def _fixed(self, settings: Settings) -> list[bool]:
        return [name in settings.fixed for name in self.names] + [True] * (len(self.tables) - len(self.names))

    def fit(self, settings: Settings) -> tuple[list[Floats], Fit]:
        """The named tables as they are learned."""
        fixed = self._fixed(settings)
        counter = Counter(self.blocks, self.tables, fixed, self.states)

        def parts(counts: Floats) -> list[Floats]:
            split = np.split(counts, counter.starts[1:-1])
            return [each.reshape(table.shape) for each, table in zip(split, self.tables, strict=False)]

        def each_learned(make: Callable[[Floats, Floats], Floats], counts: Floats) -> Floats:
            triples = zip(parts(counts), self.tables, fixed, strict=True)
            return _in_a_row([table if stays else make(own, table) for own, table, stays in triples])

        def maximise(counts: Floats) -> Floats:
            return each_learned(
                lambda own, table: posterior_mean(own, table, settings.prior, settings.confidence), counts
            )

        counts, iterations, converged = counter.known, 0, counter.complete
        generator, before = np.random.default_rng(settings.seed), -math.inf
        values = (
            maximise(counts)
            if converged
            else each_learned(lambda own, table: _start(own, table, generator), counts)
        )
        try:
            counts, log_likelihood = counter.expected(values)
            while not converged and iterations < max(settings.iterations, 1):
                values, before, iterations = maximise(counts), log_likelihood, iterations + 1
                counts, log_likelihood = counter.expected(values)
                converged = abs(log_likelihood - before) <= settings.tolerance * abs(log_likelihood)
        except ImpossibleError:
            raise Error(
                "the data contradict tables that are not learned", "Check them against the definitions."
            ) from None
        kept = tuple(
            name
            for name, own, stays in zip(self.names, parts(counts), fixed, strict=False)
            if stays or not own.any()
        )
        fit = Fit(log_likelihood, int((self.states >= 0).sum()), iterations, converged, counter.exact, kept)
        return parts(values)[: len(self.names)], fit

    def completed(self, settings: Settings) -> States:
        """The states, with the missing ones drawn from their posterior under the tables as they are."""
        counter = Counter(self.blocks, self.tables, self._fixed(settings), self.states, everything=True)
        # Data that were sampled with the same seed must not meet the same random numbers again.
        seed = int(np.random.default_rng(settings.seed).integers(1 << 62))
        return counter.completed(_in_a_row(self.tables), seed)


def report(fit: Fit) -> None:
    """Warn of a fit that is not what was asked for."""
    if not (fit.converged and fit.exact):
        warn(fit)


def _in_a_row(tables: Sequence[Floats]) -> Floats:
    return np.concatenate([np.empty(0), *tables], axis=None)


def _start(counts: Floats, table: Floats, generator: np.random.Generator) -> Floats:
    """The complete counts, or else the model's own row. Like rows are parted, as EM cannot part them."""
    rows = table.reshape(-1, table.shape[-1])
    if (rows == rows[0]).all() and len(rows) > 1:
        table = table * generator.uniform(0.5, 1.5, table.shape)
    weights = counts + table + _FLOOR
    start: Floats = weights / weights.sum(-1, keepdims=True)
    return start
