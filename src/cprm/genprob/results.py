"""What a GenProb theory gives back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, TypeVar, overload

from cprm.errors import unknown_key
from cprm.tabular import Tabular

Item = TypeVar("Item")
_SHOWN = 8


class Ranked(Sequence[Item]):
    """A result that is a sequence of answers, best first, which are its field `_listed`."""

    _listed: ClassVar[str]

    @overload
    def __getitem__(self, at: int) -> Item: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Item]: ...
    def __getitem__(self, at: int | slice) -> Any:
        return getattr(self, self._listed)[at]

    def __len__(self) -> int:
        return len(getattr(self, self._listed))


@dataclass(frozen=True)
class Reason:
    """One step of an explanation."""

    kind: str
    """`stated`, `assumed`, `caused` or `implied`."""
    causes: tuple[str, ...]
    effects: tuple[str, ...]
    """Empty where a causal conditional had no effect."""
    probability: float | None = None
    """Of that outcome, if it is caused."""
    line: int | None = None
    """Of the conditional."""


@dataclass(frozen=True, repr=False)
class Model:
    true_atoms: frozenset[str]
    log_probability: float
    """Of the outcomes of its causal conditionals together, not divided by that of the facts."""
    optimal: bool
    """It is proved that no model but those before it is more probable."""
    objects: tuple[str, ...]
    """Those that no statement names."""
    steps: tuple[Reason, ...]
    endless: bool = False
    """A chain of objects goes on for ever, and only its beginning is listed."""

    @property
    def exact(self) -> bool:
        return self.optimal

    def to_dict(self) -> dict[str, Any]:
        return {
            "true_atoms": sorted(self.true_atoms),
            "log_probability": self.log_probability,
            "optimal": self.optimal,
            "exact": self.exact,
            "objects": list(self.objects),
            "endless": self.endless,
            "steps": [
                asdict(each) | {"causes": list(each.causes), "effects": list(each.effects)}
                for each in self.steps
            ],
        }

    def __repr__(self) -> str:
        atoms = [*sorted(self.true_atoms)[:_SHOWN], *["..."] * (len(self.true_atoms) > _SHOWN)]
        proved = "" if self.optimal else ", unproved"
        return f"<Model of log probability {self.log_probability:.6g}{proved}: {', '.join(atoms)}>"


@dataclass(frozen=True)
class Models(Ranked[Model]):
    """The best models, best first; or none, and the reason."""

    _listed = "models"
    models: tuple[Model, ...]
    exact: bool
    """It is proved that they are the best, and if they are fewer than were asked for, that they are all."""
    failure: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"models": [each.to_dict() for each in self], "exact": self.exact, "failure": self.failure}


@dataclass(frozen=True, repr=False, eq=False)
class Probabilities(Mapping[str, float], Tabular):
    """Question -> its probability given the facts. If not `exact`, among the models that were seen."""

    _values: Mapping[str, float]
    bounds: Mapping[str, tuple[float, float]]
    """Between these lies the true probability."""
    exact: bool
    assumed: tuple[str, ...] = ()
    """The predicates of atoms that some model assumes. Having no probability, each counts in full."""

    @property
    def method(self) -> str:
        return "exact" if self.exact else "a sum over the most probable models"

    def __getitem__(self, question: str) -> float:
        if question not in self._values:
            raise unknown_key("question", question, self._values)
        return self._values[question]

    def __contains__(self, question: object) -> bool:
        return question in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def to_rows(self) -> list[Sequence[object]]:
        return [
            ("question", "probability", "low", "high"),
            *((each, self[each], *self.bounds[each]) for each in self),
        ]

    def to_dict(self) -> dict[str, Any]:
        bounds = {question: list(pair) for question, pair in self.bounds.items()}
        how = {"assumed": list(self.assumed), "exact": self.exact, "method": self.method}
        return {"probabilities": dict(self), "bounds": bounds, **how}

    def __repr__(self) -> str:
        shown = [f"{each} {self[each]:.6g}" for each in list(self)[:_SHOWN]] + ["..."] * (len(self) > _SHOWN)
        return f"<Probabilities{'' if self.exact else ', cut short'}: {'; '.join(shown)}>"


@dataclass(frozen=True)
class Summary:
    kind: ClassVar[str] = "GenProb theory"
    facts: int
    causal: int
    logical: int
    closed: tuple[str, ...]
    """The predicates whose atoms are never assumed, though they need no cause."""
    assumable: tuple[str, ...]
    """Those whose atoms may be assumed at no cost."""

    def __str__(self) -> str:
        sizes = f"{self.facts:,} facts, {self.causal:,} causal and {self.logical:,} logical conditionals"
        lines = [f"A {self.kind}: {sizes}."]
        for what, names in ("Closed", self.closed), ("Assumed where needed", self.assumable):
            lines += [f"{what}: {', '.join(names)}"] if names else []
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}
