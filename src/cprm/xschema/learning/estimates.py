"""What learning found: each number with its interval, and how well the model then fits the data."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cprm import prose
from cprm.tabular import Tabular
from cprm.xschema.model import Named


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    kind: str
    """`rate`, `weight`, `parameter`, `probability`, `mean` or `deviation`."""
    counted: float
    """The firings, draws or readings, seen or expected, that it rests on."""

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return f"{self.value:.4g} ({self.low:.4g} to {self.high:.4g})"

    def to_dict(self) -> dict[str, Any]:
        """An end that the data leave open is None."""
        return {
            name: None if each in (math.inf, -math.inf) else each for name, each in self._asdict().items()
        }


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Tabular, Mapping[str, Estimate]):
    """`fit[name]` is an estimate. Its interval holds the true number with about the probability `level`."""

    estimates: Named[Estimate]
    kept: Named[str]
    """What was not learned, and why."""
    level: float
    log_likelihood: float
    iterations: int
    converged: bool
    data: str = ""
    notes: tuple[str, ...] = ()
    approximation: str | None = None
    """How the likelihood or the intervals were simplified, if they were."""

    @property
    def exact(self) -> bool:
        return self.approximation is None

    def resting_on(self, counts: Mapping[str, float]) -> "Fit":
        """With these in place of some estimates' `counted`."""
        found = {name: each._replace(counted=counts.get(name, each.counted)) for name, each in self.items()}
        return replace(self, estimates=Named(found))

    def __getitem__(self, name: str) -> Estimate:
        return self.estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.estimates)

    def __len__(self) -> int:
        return len(self.estimates)

    def to_dict(self) -> dict[str, Any]:
        plain = ("level", "log_likelihood", "iterations", "converged", "data", "exact")
        return {
            "estimates": {name: each.to_dict() for name, each in self.items()},
            "kept": dict(self.kept),
            **{name: getattr(self, name) for name in plain},
            **({} if self.exact else {"method": self.approximation}),
            "notes": list(self.notes),
        }

    def to_rows(self) -> list[tuple[Any, ...]]:
        return [("name", *Estimate._fields), *((name, *each) for name, each in self.items())]

    def __repr__(self) -> str:
        shown = [f"{name}: {each!r}" for name, each in list(self.items())[:8]]
        more = [f"... {len(self) - 8:,} more"] * (len(self) > 8)
        return f"<Fit{', approximate' * (not self.exact)}: {'; '.join(shown + more)}>"

    def __str__(self) -> str:
        width = max(map(len, self), default=0)
        lines = [
            f"{'':{width}}  {'estimate':>10}  {f'{self.level * 100:g}% interval':^24}  {'counted':>9}"
        ] * bool(self)
        lines += [
            f"{name:{width}}  {value:10.4g}  {low:10.4g} to {high:<10.4g}  {counted:9,.1f}"
            for name, (value, low, high, _, counted) in self.items()
        ]
        ending = "converged in" if self.converged else "had not converged after"
        lines.append(
            f"Learned from {self.data}; log likelihood {self.log_likelihood:,.3f}. "
            f"EM {ending} {prose.counted(self.iterations, 'iteration')}."
        )
        for reason in dict.fromkeys(self.kept.values()):
            lines.append(
                f"Kept, {reason}: {', '.join(name for name, own in self.kept.items() if own == reason)}."
            )
        return "\n".join(
            [*lines, *self.notes, *([] if self.exact else [f"Approximate: {self.approximation}."])]
        )
