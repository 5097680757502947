"""What questions to a Markov logic theory give back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from cprm.errors import UnknownNameError, unknown
from cprm.inference.approximate import Approximation
from cprm.markov_logic.database import respelled
from cprm.networks.results import Result
from cprm.prose import counted
from cprm.tabular import Tabular

Rows = Callable[[], Iterator[tuple[str, float, bool]]]
"""Each atom, its probability, and whether the evidence left it open. Names are spelled only on demand."""


class AtomPosterior(Result, Tabular, Mapping[str, float]):
    """`posterior["Smokes(Anna)"]` is its probability. Atoms that the evidence decides are 1 or 0."""

    def __init__(self, rows: Rows, how: Approximation | None) -> None:
        super().__init__(how)
        self._rows = rows

    @cached_property
    def _all(self) -> dict[str, float]:
        return {atom: probability for atom, probability, _ in self._rows()}

    @property
    def inferred(self) -> dict[str, float]:
        """Only the atoms that the evidence leaves open."""
        return {atom: probability for atom, probability, is_open in self._rows() if is_open}

    def of_formula(self, atom: str, formula: str, given: str | None) -> "Probability":
        """The probability of an atom that stands for a formula."""
        return Probability(formula, given, self[atom], self._how)

    def __getitem__(self, atom: str) -> float:
        found = self._all.get(atom)
        if found is None and (found := self._all.get(respelled(atom))) is None:
            raise UnknownNameError(f"{atom} was not asked about", self._remedy(str(atom)))
        return found

    def _remedy(self, atom: str) -> str:
        near = unknown("atom", atom, self._all).remedy if len(self._all) < 200 else ""
        return near if near.startswith("Did") else "Check its constants, and add it to `predicates`."

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def to_rows(self) -> Iterator[Sequence[object]]:
        yield ["atom", "probability", "exact"]
        yield from ([*pair, self.exact] for pair in self._all.items())

    def to_dict(self) -> dict[str, Any]:
        return {"marginals": dict(self._all), **super().to_dict()}

    def __repr__(self) -> str:
        return self._describe((f"{atom} {p:.4g}" for atom, p in self._all.items()), len(self))


@dataclass(frozen=True, repr=False)
class Probability(Result):
    """P(formula | given, evidence)."""

    formula: str
    given: str | None
    probability: float
    _how: Approximation | None

    def __float__(self) -> float:
        return self.probability

    def __str__(self) -> str:
        return f"P({self.formula}{f' | {self.given}' if self.given else ''}) = {self.probability:.6g}"

    def to_dict(self) -> dict[str, Any]:
        found = {"formula": self.formula, "given": self.given, "probability": self.probability}
        return found | super().to_dict()

    def __repr__(self) -> str:
        return self._describe(iter([str(self)]), 1)


@dataclass(frozen=True, repr=False)
class BestWorld(Result, Tabular):
    """The most probable world that was found."""

    true_atoms: frozenset[str]
    """Of the predicates asked about, without those that the evidence gives."""
    hidden_atoms: frozenset[str]
    """The true atoms of the other open predicates."""
    cost: float
    """Over the ground clauses left open by the evidence: w for a false one; if w < 0, -w for a true one."""
    _how: Approximation | None
    _rows: Rows = field(compare=False)

    @property
    def optimal(self) -> bool:
        """Whether it is proved that no world costs less."""
        return self.exact

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A header, and then each atom that was asked about and left open, with 1 or 0."""
        yield ["atom", "true"]
        yield from ([atom, int(value)] for atom, value, is_open in self._rows() if is_open)

    def to_dict(self) -> dict[str, Any]:
        atoms = {"true_atoms": sorted(self.true_atoms), "hidden_atoms": sorted(self.hidden_atoms)}
        return atoms | {"cost": self.cost, "optimal": self.optimal} | super().to_dict()

    def __repr__(self) -> str:
        return self._describe(
            iter([f"cost {self.cost:.6g}", *sorted(self.true_atoms)]), len(self.true_atoms) + 1
        )


@dataclass(frozen=True, repr=False)
class Fit(Result):
    """How a theory's weights were learned."""

    objective: str
    log_likelihood: float | None
    """Of that kind, at the weights; None if it was climbed by sampling."""
    iterations: int
    converged: bool
    _how: Approximation | None

    def to_dict(self) -> dict[str, Any]:
        found = {"objective": self.objective, "log_likelihood": self.log_likelihood}
        return found | {"iterations": self.iterations, "converged": self.converged} | super().to_dict()

    def __str__(self) -> str:
        value = f"by {self.method}" if self.log_likelihood is None else f"{self.log_likelihood:.6g}"
        outcome = "converged" if self.converged else "not converged"
        return f"log {self.objective} {value}; {outcome} after {self.iterations} iterations"

    def __repr__(self) -> str:
        return self._describe(iter([str(self)]), 1)


class Summary(NamedTuple):
    kind: str
    counts: Mapping[str, int]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **{name.replace(" ", "_"): count for name, count in self.counts.items()}}

    def __str__(self) -> str:
        counts = (counted(count, what.removesuffix("s")) for what, count in self.counts.items())
        return f"{self.kind}: {', '.join(counts)}"
