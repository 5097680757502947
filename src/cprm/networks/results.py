"""What queries on a network give back."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple, cast, overload

from cprm.errors import Error, UnknownNameError
from cprm.extras import extra
from cprm.inference.graph import Floats, Integers
from cprm.inference.refusals import in_bytes
from cprm.networks.variables import Variables, state_index
from cprm.prose import counted
from cprm.tabular import Tabular

if TYPE_CHECKING:
    from pandas import DataFrame

    from cprm.inference.approximate import Approximation

_SHOWN = 8


class Assignment(Mapping[str, str]):
    """Variable -> state."""

    def __init__(self, states: Mapping[str, str]) -> None:
        self._states = dict(states)

    def __getitem__(self, variable: str) -> str:
        return self._states[variable]

    def __iter__(self) -> Iterator[str]:
        return iter(self._states)

    def __len__(self) -> int:
        return len(self._states)

    def __repr__(self) -> str:
        return repr(self._states)

    def to_dict(self) -> dict[str, str]:
        return dict(self._states)


class Result:
    """An answer, and how it was reached."""

    def __init__(self, how: "Approximation | None") -> None:
        self._how = how

    @property
    def exact(self) -> bool:
        return self._how is None

    @property
    def method(self) -> str:
        return "exact" if self._how is None else self._how.method

    @property
    def diagnostics(self) -> Mapping[str, float]:
        """For an approximate answer: whether it converged, or how large its error may be."""
        return {} if self._how is None else dict(self._how.diagnostics)

    def to_dict(self) -> dict[str, Any]:
        if self._how is None:
            return {"exact": True}
        return {"exact": False, "method": self.method, "diagnostics": dict(self.diagnostics)}

    def _describe(self, parts: Iterator[str], count: int) -> str:
        shown = [*islice(parts, _SHOWN), *([f"... {count - _SHOWN:,} more"] if count > _SHOWN else [])]
        how = "" if self.exact else f", approximate by {self.method}"
        return f"<{type(self).__name__}{how}: {'; '.join(shown)}>"

    def _describe_marginals(self, marginals: Mapping[str, Mapping[Any, float]]) -> str:
        parts = (
            f"{name}: " + ", ".join(f"{state} {p:.4g}" for state, p in marginals[name].items())
            for name in marginals
        )
        return self._describe(parts, len(marginals))


class Posterior(Result, Tabular, Mapping[str, Mapping[str, float]]):
    """`posterior[variable][state]` is its probability given the evidence."""

    def __init__(
        self,
        variables: Variables,
        asked: Mapping[str, int],
        values: Floats,
        log_evidence: float,
        how: "Approximation | None",
    ) -> None:
        """`asked[name]` is a variable's number, and its marginal begins at `variables.starts[number]`."""
        self._how = how
        self._variables = variables
        self._asked = asked
        self._values = values
        self._log_evidence = log_evidence

    @property
    def log_evidence(self) -> float:
        """log P(evidence)."""
        return self._log_evidence

    def __getitem__(self, name: str) -> dict[str, float]:
        number = self._asked.get(name)
        if number is None:
            try:
                number = self._asked[self._variables.names[self._variables.number(name)]]
            except Error as error:
                raise UnknownNameError(error.cause, error.remedy) from None
            except KeyError:
                raise UnknownNameError(f"{name} was not asked about", "Add it to `variables`.") from None
        starts = self._variables.starts
        values = self._values[starts[number] : starts[number + 1]].tolist()
        return dict(zip(self._variables.states[number], values))  # noqa: B905 (it would double the time)

    def __contains__(self, name: object) -> bool:
        return name in self._asked

    def __iter__(self) -> Iterator[str]:
        return iter(self._asked)

    def __len__(self) -> int:
        return len(self._asked)

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A header, and then a row for each state of each variable."""
        yield ["variable", "state", "probability", "exact"]
        yield from ([name, *pair, self.exact] for name, marginal in self.items() for pair in marginal.items())

    def to_dict(self) -> dict[str, Any]:
        return {"marginals": dict(self), "log_evidence": finite(self.log_evidence), **super().to_dict()}

    def __repr__(self) -> str:
        return self._describe_marginals(self)


@dataclass(frozen=True, repr=False, eq=False)
class Joint(Result, Tabular, Mapping[tuple[str, ...], float]):
    """`joint[state, state, ...]` is the posterior probability of one state of each of `variables`."""

    variables: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]
    table: Floats
    """An axis for each variable."""
    log_evidence: float
    _how: "Approximation | None"

    def __post_init__(self) -> None:
        self.table.flags.writeable = False

    @cached_property
    def _indexes(self) -> list[dict[str, int]]:
        return [{state: index for index, state in enumerate(states)} for states in self.states]

    def __getitem__(self, key: tuple[str, ...] | str) -> float:
        key = key if isinstance(key, tuple) else (key,)
        if len(key) != len(self.variables):
            raise UnknownNameError(f"{key} does not fit", f"Give a state for each of {self.variables}.")
        try:
            return self.table.item(*map(state_index, self.variables, self._indexes, key))
        except Error as error:
            raise UnknownNameError(error.cause, error.remedy) from None

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return product(*self.states)

    def __len__(self) -> int:
        return self.table.size

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A header, and then a row for each combination."""
        yield [*self.variables, "probability"]
        yield from ([*key, p] for key, p in zip(self, self.table.ravel().tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        return {
            "variables": list(self.variables),
            "joint": [
                {"states": row[:-1], "probability": row[-1]} for row in islice(self.to_rows(), 1, None)
            ],
            "log_evidence": finite(self.log_evidence),
            **super().to_dict(),
        }

    def __repr__(self) -> str:
        return self._describe((f"{', '.join(key)} {self[key]:.4g}" for key in self), len(self))


@dataclass(frozen=True, repr=False)
class Likelihood(Result):
    """The probability of the evidence."""

    log_evidence: float
    _how: "Approximation | None"

    @property
    def probability(self) -> float:
        return math.exp(self.log_evidence) if self.log_evidence < 700 else math.inf

    def to_dict(self) -> dict[str, Any]:
        found = {"probability": finite(self.probability), "log_evidence": finite(self.log_evidence)}
        return found | super().to_dict()

    def __repr__(self) -> str:
        return self._describe(iter([f"{self.probability:.6g} (log {self.log_evidence:.6g})"]), 1)


@dataclass(frozen=True, repr=False)
class Explanation(Result):
    assignment: Assignment
    log_probability: float
    """log P(assignment, evidence)."""
    _how: "Approximation | None"

    def to_dict(self) -> dict[str, Any]:
        found = {"assignment": dict(self.assignment), "log_probability": finite(self.log_probability)}
        return found | super().to_dict()

    def __repr__(self) -> str:
        parts = [
            f"log probability {self.log_probability:.6g}",
            *(f"{v}={s}" for v, s in self.assignment.items()),
        ]
        return self._describe(iter(parts), len(parts))


@dataclass(frozen=True, repr=False)
class Explanations(Result, Tabular, Sequence[Explanation]):
    """The best assignments, best first."""

    _found: tuple[Explanation, ...]
    _how: "Approximation | None"

    def __getitem__(self, rank: Any) -> Any:
        return self._found[rank]

    def __len__(self) -> int:
        return len(self._found)

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A header, and then a row for each assignment."""
        yield [*(self._found[0].assignment if self._found else ()), "log_probability"]
        yield from ([*each.assignment.values(), each.log_probability] for each in self._found)

    def to_dict(self) -> dict[str, Any]:
        return {"explanations": [each.to_dict() for each in self], **super().to_dict()}

    def __repr__(self) -> str:
        return self._describe(map(repr, self), len(self))


@dataclass(frozen=True, repr=False, eq=False)
class Samples(Result, Tabular, Sequence[Mapping[str, str]]):
    """`samples[row][variable]` is a state."""

    variables: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]
    indices: Integers
    """[row, variable] The position of its state."""
    _how: "Approximation | None"

    def __post_init__(self) -> None:
        self.indices.flags.writeable = False

    @overload
    def __getitem__(self, row: int) -> dict[str, str]: ...
    @overload
    def __getitem__(self, row: slice) -> "Samples": ...
    def __getitem__(self, row: int | slice) -> "dict[str, str] | Samples":
        if isinstance(row, slice):
            return Samples(self.variables, self.states, self.indices[row], self._how)
        return dict(zip(self.variables, self._named(self.indices[row]), strict=True))

    def _named(self, row: Integers) -> list[str]:
        return [states[index] for states, index in zip(self.states, row.tolist(), strict=True)]

    def __len__(self) -> int:
        return len(self.indices)

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A header, and then a row for each sample."""
        yield self.variables
        yield from map(self._named, self.indices)

    def to_pandas(self) -> "DataFrame":
        """Its columns are categorical."""
        pandas = extra("pandas", "pandas")
        columns = zip(self.variables, self.states, self.indices.T, strict=True)
        coded = {name: pandas.Categorical.from_codes(codes, list(states)) for name, states, codes in columns}
        return cast("DataFrame", pandas.DataFrame(coded))

    def to_dict(self) -> dict[str, Any]:
        return {"samples": list(self), **super().to_dict()}

    def __repr__(self) -> str:
        return self._describe(iter([f"{len(self):,} rows of {len(self.variables):,} variables"]), 1)


class Cost(NamedTuple):
    """What exact inference will take at most. Both figures are infinite if no workable plan was found."""

    multiplications: float
    bytes: float
    fits: bool
    """Whether that is within the memory limit, so that the answer will be exact."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "multiplications": finite(self.multiplications),
            "bytes": finite(self.bytes),
            "fits": self.fits,
        }

    def __str__(self) -> str:
        if self.bytes == math.inf:
            return "exact inference is out of reach, so answers will be approximate"
        over = "" if self.fits else "; that is over the memory limit, so answers will be approximate"
        work = f"{self.multiplications:,.0f} multiplications"
        return f"exact inference takes {work} and {in_bytes(self.bytes)}{over}"


class Summary(NamedTuple):
    """What a network is, and what it costs with no evidence."""

    kind: str
    name: str
    counts: Mapping[str, int]
    cost: Cost

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "name": self.name, **self.counts, "cost": self.cost.to_dict()}

    def __str__(self) -> str:
        counts = ", ".join(counted(count, what.removesuffix("s")) for what, count in self.counts.items())
        return f"{self.kind} {self.name}: {counts}\nWith no evidence, {self.cost}."


def finite(number: float) -> float | None:
    """JSON has no infinity and no NaN."""
    return number if math.isfinite(number) else None
