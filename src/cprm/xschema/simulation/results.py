"""What a simulation found, with how far off it may be."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf, isfinite, nan
from typing import Any, NamedTuple, Self

from cprm.errors import Error
from cprm.tabular import Tabular
from cprm.xschema.formulas import Floats, Ints
from cprm.xschema.model import Named
from cprm.xschema.simulation.waits import Histogram, merged

QUANTILES = (0.5, 0.9, 0.95, 0.99)


class Estimate(float):
    """A mean, with the half-width of its confidence interval: infinite if there was only one run."""

    __slots__ = ("_error",)
    _error: float

    def __new__(cls, value: float, error: float = inf) -> Self:
        estimate = super().__new__(cls, value)
        estimate._error = error
        return estimate

    @property
    def error(self) -> float:
        return self._error

    @property
    def interval(self) -> tuple[float, float]:
        return self - self._error, self + self._error

    def __repr__(self) -> str:
        return f"{self:.6g} ± {self._error:.2g}"

    def to_dict(self) -> dict[str, float | None]:
        numbers = {"mean": float(self), "low": self.interval[0], "high": self.interval[1]}
        return {name: value if isfinite(value) else None for name, value in numbers.items()}


def margin(count: int, level: float) -> float:
    """What turns the root of the sum of squared deviations of `count` samples into their mean's error."""
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, (1 + level) / 2)) / (count * (count - 1)) ** 0.5 if count > 1 else inf


class Waits:
    """The waits in one place that ended after the warm-up. Quantiles are right to 0.4% of their size."""

    def __init__(self, sections: Iterable[Histogram], level: float) -> None:
        self._sections = [each for each in sections if len(each.bins)]
        self._level = level

    @property
    def count(self) -> int:
        return int(sum(each.counts.sum() for each in self._sections))

    @property
    def mean(self) -> Estimate:
        return self._estimate(lambda each: float(each.sums.sum() / each.counts.sum()))

    def quantile(self, share: float) -> Estimate:
        if not 0 <= share <= 1:
            raise Error(f"there is no quantile {share}", "Give a share from 0 to 1, such as 0.95.")
        return self._estimate(lambda each: each.quantile(share))

    def _estimate(self, statistic: Callable[[Histogram], float]) -> Estimate:
        """The statistic of all the waits. Its error comes from how independent sections differ."""
        if not self._sections:
            return Estimate(nan)
        overall = statistic(merged(self._sections))
        spread = sum((statistic(each) - overall) ** 2 for each in self._sections) ** 0.5
        count = len(self._sections)
        return Estimate(overall, spread * margin(count, self._level) if count > 1 else inf)

    def __repr__(self) -> str:
        return f"<{self.count:,} waits: mean {self.mean!r}, median {self.quantile(0.5)!r}>"

    def to_dict(self) -> dict[str, Any]:
        quantiles = {str(share): self.quantile(share).to_dict() for share in QUANTILES}
        return {"count": self.count, "mean": self.mean.to_dict(), "quantiles": quantiles}


class Event(NamedTuple):
    case: int
    activity: str
    timestamp: float


class EventLog(Tabular):
    """Every firing, warm-up included. Each run is a case, counted from 1."""

    def __init__(self, names: Sequence[str], parts: Sequence[tuple[int, Floats, Ints]]) -> None:
        self._names, self._parts = names, parts

    def __len__(self) -> int:
        return sum(len(times) for _, times, _ in self._parts)

    def __iter__(self) -> Iterator[Event]:
        for run, times, numbers in self._parts:
            for time, number in zip(times.tolist(), numbers.tolist(), strict=True):
                yield Event(run + 1, self._names[number], time)

    def __repr__(self) -> str:
        return f"<EventLog of {len(self):,} firings>"

    def to_dict(self) -> dict[str, list[Any]]:
        """A list for each column, as a DataFrame takes them."""
        columns = list(zip(*self, strict=True)) or [()] * len(Event._fields)
        return {name: list(column) for name, column in zip(Event._fields, columns, strict=True)}

    def to_rows(self) -> Iterator[Sequence[object]]:
        """The header and the events, as `cprm.save` writes them."""
        yield Event._fields
        yield from self


@dataclass(frozen=True)
class Simulation(Tabular):
    """Averages over the time from `warm_up` to `until`; `final_tokens` are the means at `until` itself."""

    method: str
    until: float
    warm_up: float
    runs: int
    seed: int
    level: float
    firings: int
    mean_tokens: Named[Estimate]
    throughput: Named[Estimate]
    final_tokens: Named[Estimate] = field(repr=False)
    observed: Named[Estimate]
    waiting: Named[Waits]
    log: EventLog | None
    _again: Callable[[str, bool], Estimate] = field(repr=False, compare=False)
    exact: bool = False

    def probability(self, condition: str) -> Estimate:
        """The share of the time for which a condition holds. The same runs are made again to find it."""
        return self._again(condition, True)

    def mean(self, quantity: str) -> Estimate:
        """The average of an expression. Unless it was observed, the same runs are made again."""
        known = {**self.mean_tokens, **self.observed}
        return known[quantity] if quantity in known else self._again(quantity, False)

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A header, and a row for each estimate with its interval."""
        yield "measure", "name", "value", "low", "high"
        for measure in ("mean_tokens", "throughput", "final_tokens", "observed"):
            for name, each in getattr(self, measure).items():
                yield measure, name, float(each), *each.interval
        for name, waits in self.waiting.items():
            yield "waiting", name, float(waits.mean), *waits.mean.interval

    def to_dict(self) -> dict[str, Any]:
        plain = ("exact", "method", "until", "warm_up", "runs", "seed", "level", "firings")
        tables = ("mean_tokens", "throughput", "final_tokens", "observed", "waiting")
        return {name: getattr(self, name) for name in plain} | {
            name: {key: each.to_dict() for key, each in getattr(self, name).items()} for name in tables
        }
