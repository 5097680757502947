"""What questions to a coordinated model give back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np

from cprm.coordinated.engine import Estimates, Marginal, Runs, Value
from cprm.coordinated.evidence import MISSING
from cprm.coordinated.specification import visible
from cprm.errors import Error, UnknownNameError, unknown_key
from cprm.inference.approximate import Approximation
from cprm.networks.results import Result
from cprm.tabular import Tabular


class Counts(dict[Value, float]):
    """A count that cannot occur has probability 0."""

    def __missing__(self, count: Value) -> float:
        if not isinstance(count, int | np.integer):
            raise UnknownNameError(f"{count!r} is not a count", "Give a whole number.")
        return 0.0


class Beliefs(Result, Tabular, Mapping[str, Mapping[Value, float]]):
    """One tick: `beliefs[attribute][value]`, `beliefs[place][tokens]` or `beliefs[transition][firings]`."""

    def __init__(self, estimates: Estimates, row: int, tick: int, log_evidence: float) -> None:
        super().__init__(estimates.how)
        self._estimates, self._row, self._tick, self._log_evidence = estimates, row, tick, log_evidence

    @property
    def tick(self) -> int:
        return self._tick

    @property
    def log_evidence(self) -> float:
        """log P(all the evidence that it rests on)."""
        return self._log_evidence

    def __getitem__(self, name: str) -> dict[Value, float]:
        values, probabilities = _marginal(self._estimates, name, slice(self._row, self._row + 1))
        return (dict if isinstance(values[0], str) else Counts)(
            zip(values, probabilities[0].tolist(), strict=True)
        )

    def __iter__(self) -> Iterator[str]:
        return iter(visible(self._estimates.names))

    def __len__(self) -> int:
        return len(visible(self._estimates.names))

    def to_rows(self) -> list[tuple[Any, ...]]:
        rows = [(name, *pair) for name, marginal in self.items() for pair in marginal.items()]
        return [("variable", "value", "probability"), *rows]

    def to_dict(self) -> dict[str, Any]:
        return {
            "tick": self.tick,
            "marginals": _plain(self),
            "log_evidence": self.log_evidence,
            **super().to_dict(),
        }

    def __repr__(self) -> str:
        return self._describe_marginals(self)


class Track(Result, Tabular, Sequence[Beliefs]):
    """The beliefs at each tick."""

    def __init__(self, estimates: Estimates) -> None:
        super().__init__(estimates.how)
        self._estimates = estimates

    @property
    def log_evidence(self) -> float:
        """log P(observations)."""
        return self._estimates.log_evidence

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(visible(self._estimates.names))

    def series(self, name: str, ticks: slice = slice(None)) -> dict[Value, np.ndarray]:
        """For each value of a variable, its probability at every tick, or at some."""
        values, probabilities = _marginal(self._estimates, name, ticks)
        columns = probabilities.T
        columns.flags.writeable = False
        return dict(zip(values, columns, strict=True))

    @overload
    def __getitem__(self, tick: int) -> Beliefs: ...
    @overload
    def __getitem__(self, tick: slice) -> list[Beliefs]: ...
    def __getitem__(self, tick: int | slice) -> Beliefs | list[Beliefs]:
        if isinstance(tick, str):
            raise Error(
                f"{tick!r} is not a tick", f"Ask for track[TICK][{tick!r}] or track.series({tick!r})."
            )
        found = range(len(self))[tick]
        return (
            [self[each] for each in found]
            if isinstance(found, range)
            else Beliefs(self._estimates, found, found, self.log_evidence)
        )

    def __len__(self) -> int:
        return self._estimates.ticks

    def to_dict(self) -> dict[str, Any]:
        series = {
            name: {str(value): each.tolist() for value, each in self.series(name).items()}
            for name in self.names
        }
        ticks = [
            {name: {value: each[tick] for value, each in own.items()} for name, own in series.items()}
            for tick in range(len(self))
        ]
        return {"ticks": ticks, "log_evidence": self.log_evidence, **super().to_dict()}

    def to_rows(self) -> list[tuple[Any, ...]]:
        """A header, and a row for each tick with a column `name=value` for each probability."""
        columns = {
            f"{name}={value}": each.tolist()
            for name in self.names
            for value, each in self.series(name).items()
        }
        return [("tick", *columns), *zip(range(len(self)), *columns.values(), strict=True)]

    def __repr__(self) -> str:
        return self._describe(iter([f"{len(self):,} ticks", f"log evidence {self.log_evidence:.6g}"]), 2)


class Trajectories(Result, Tabular, Sequence[list[dict[str, Value]]]):
    """`runs[run][tick][name]` is an attribute's value, a place's tokens or a transition's firings."""

    def __init__(self, runs: Runs, states: Mapping[str, Sequence[str]], how: Approximation | None) -> None:
        super().__init__(how)
        self._runs, self._states = {name: runs[name] for name in visible(runs)}, states
        self._count, self._ticks = next(iter(runs.values())).shape

    @overload
    def __getitem__(self, run: int) -> list[dict[str, Value]]: ...
    @overload
    def __getitem__(self, run: slice) -> list[list[dict[str, Value]]]: ...
    def __getitem__(self, run: int | slice) -> Any:
        if isinstance(found := range(len(self))[run], range):
            return [self[each] for each in found]
        ticks: list[dict[str, Value]] = [{} for _ in range(self._ticks)]
        for name, values in self._runs.items():
            labels = self._states.get(name)
            for tick, value in zip(ticks, values[found].tolist(), strict=True):
                if not (labels and value == MISSING):
                    tick[name] = labels[value] if labels else value
        return ticks

    def __len__(self) -> int:
        return int(self._count)

    def to_dict(self) -> dict[str, Any]:
        return {"runs": list(self), **super().to_dict()}

    def to_rows(self) -> list[tuple[Any, ...]]:
        numbered = len(self) > 1
        rows = [
            (*[run] * numbered, tick, *(state.get(name, "") for name in self._runs))
            for run, states in enumerate(self)
            for tick, state in enumerate(states)
        ]
        return [(*["run"] * numbered, "tick", *self._runs), *rows]

    def __repr__(self) -> str:
        return self._describe(iter([f"{self._count:,} of {self._ticks:,} ticks"]), 1)


class Trajectory(Result, Tabular):
    """The most probable markings and attributes. An attribute that was summed out is absent from its tick."""

    def __init__(self, run: Trajectories, log_probability: float) -> None:
        super().__init__(None)
        self._run, self._log_probability, self._states = run, log_probability, list[dict[str, Value]]()

    @property
    def states(self) -> list[dict[str, Value]]:
        """For each tick, the value of each attribute and the tokens in each place."""
        self._states = self._states or self._run[0]
        return self._states

    @property
    def log_probability(self) -> float:
        """log P(these states, observations)."""
        return self._log_probability

    def to_dict(self) -> dict[str, Any]:
        return {"states": self.states, "log_probability": self.log_probability, **super().to_dict()}

    def to_rows(self) -> list[tuple[Any, ...]]:
        return self._run.to_rows()

    def __repr__(self) -> str:
        return self._describe(iter([f"log probability {self.log_probability:.6g}"]), 1)


class Chance(Result):
    """The probability that a condition holds at some tick from the last one observed to `horizon` ticks
    later."""

    def __init__(self, condition: str, horizon: int, probability: float, how: Approximation | None) -> None:
        super().__init__(how)
        self._condition, self._horizon, self._probability = condition, horizon, probability

    @property
    def probability(self) -> float:
        return self._probability

    def __float__(self) -> float:
        return self._probability

    def to_dict(self) -> dict[str, Any]:
        asked = {"condition": self._condition, "horizon": self._horizon}
        return {**asked, "probability": self._probability, **super().to_dict()}

    def __repr__(self) -> str:
        return self._describe(
            iter([f"{self._condition} within {self._horizon} ticks: {self._probability:.6g}"]), 1
        )


def _marginal(estimates: Estimates, name: str, ticks: slice) -> Marginal:
    try:
        return estimates.marginal(name, ticks)
    except KeyError:
        raise unknown_key("variable", name, visible(estimates.names)) from None


def _plain(beliefs: Beliefs) -> dict[str, dict[str, float]]:
    return {name: {str(value): p for value, p in each.items()} for name, each in beliefs.items()}
