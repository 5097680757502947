"""What questions to an action theory give back."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cprm.coordinated.actions.domain import Domain
from cprm.coordinated.actions.histories import Situation
from cprm.coordinated.actions.views import View
from cprm.coordinated.engine import Marginal
from cprm.coordinated.results import Beliefs, Track
from cprm.inference.junction import Marginals
from cprm.networks.results import Assignment, Result
from cprm.tabular import Tabular


class Fluents:
    """The `Estimates` of every fluent along a string of actions."""

    how = None

    def __init__(
        self, domain: Domain, path: Sequence[Situation], marginals: Marginals, log_evidence: float
    ) -> None:
        self._domain, self._path, self._marginals = domain, path, marginals
        self.ticks, self.log_evidence = len(path), log_evidence
        self.names = list(domain.vocabulary.states)

    def marginal(self, name: str, ticks: slice) -> Marginal:
        vocabulary, home = self._domain.vocabulary, self._domain.homes[name]
        values, mask = vocabulary.states[name], vocabulary.mask(name)
        before = mask.bit_length() - len(values) + 1
        views = [situation.states[home] for situation in self._path[ticks]]
        rows: dict[View, list[float]] = {
            each: [] for each in views
        }  # Most actions leave most fluents as they are.
        for view in rows:
            variable, states = view
            row, shares = [0.0] * len(values), self._marginals[variable].tolist() if variable else [1.0]
            for state, share in zip(states, shares, strict=True):
                row[(state & mask).bit_length() - before] += share
            total = sum(row)
            rows[view] = [each / total for each in row]
        return Marginal(values, np.array([rows[each] for each in views]).reshape(-1, len(values)))


class Projection(Beliefs):
    """`projection[fluent][value]` is its probability after the actions, given that they could be done."""

    def __init__(self, fluents: Fluents, actions: Sequence[str], executable: float) -> None:
        super().__init__(fluents, len(actions), len(actions), fluents.log_evidence)
        self._actions, self._executable = tuple(actions), executable

    @property
    def actions(self) -> tuple[str, ...]:
        return self._actions

    @property
    def executable(self) -> float:
        """P(all the actions can be done | the evidence)."""
        return self._executable

    @property
    def history(self) -> Track:
        """The beliefs at the start and after each action, each given all the evidence."""
        return Track(self._estimates)

    def to_dict(self) -> dict[str, Any]:
        return {"actions": list(self.actions), "executable": self.executable, **super().to_dict()}

    def to_rows(self) -> list[tuple[Any, ...]]:
        return [("fluent", "value", "probability"), *super().to_rows()[1:]]


class Course(Result, Tabular):
    """One way that things may go: the initial state, and the state after each action."""

    def __init__(self, actions: Sequence[str], states: Sequence[Mapping[str, str]]) -> None:
        super().__init__(None)
        self._actions, self._states = tuple(actions), tuple(map(Assignment, states))

    @property
    def actions(self) -> tuple[str, ...]:
        return self._actions

    @property
    def states(self) -> tuple[Assignment, ...]:
        return self._states

    def to_dict(self) -> dict[str, Any]:
        return {"actions": list(self.actions), "states": list(map(dict, self.states)), **super().to_dict()}

    def to_rows(self) -> list[tuple[Any, ...]]:
        steps = enumerate(zip(("", *self.actions), self.states, strict=True))
        return [
            ("step", "after", *self.states[0]),
            *((at, name, *state.values()) for at, (name, state) in steps),
        ]

    def __repr__(self) -> str:
        last = self.states[-1]
        return self._describe((f"{name} ends {value}" for name, value in last.items()), len(last))


class BestCourse(Course):
    """The most probable trajectory."""

    def __init__(self, course: Course, log_probability: float) -> None:
        super().__init__(course.actions, course.states)
        self._log_probability = log_probability

    @property
    def log_probability(self) -> float:
        """log P(these states, the given evidence | the theory)."""
        return self._log_probability

    def to_dict(self) -> dict[str, Any]:
        return {"log_probability": self.log_probability, **super().to_dict()}


class Entailment(Result):
    """It is true if a value proposition holds in every outcome from every consistent initial state."""

    def __init__(
        self, proposition: str, probability: float, counterexample: Course | None = None, reason: str = ""
    ) -> None:
        super().__init__(None)
        self._fields = (proposition, probability, counterexample, reason)

    @property
    def proposition(self) -> str:
        return self._fields[0]

    @property
    def entailed(self) -> bool:
        return self.counterexample is None

    @property
    def probability(self) -> float:
        """P(the actions can be done, and the formula holds after them | the evidence)."""
        return self._fields[1]

    @property
    def counterexample(self) -> Course | None:
        """It ends where the formula is false, or before an action that is impossible."""
        return self._fields[2]

    @property
    def reason(self) -> str:
        """What goes wrong in the counterexample."""
        return self._fields[3]

    def __bool__(self) -> bool:
        return self.entailed

    def to_dict(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("proposition", "entailed", "probability", "reason")}
        return {
            **plain,
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            **super().to_dict(),
        }

    def __repr__(self) -> str:
        verdict = "entailed" if self else f"not entailed: {self.reason}"
        return self._describe(iter([self.proposition, verdict]), 2)


class Summary(NamedTuple):
    name: str
    fluents: int
    dependent: int
    actions: int
    laws: int
    ramification: str
    largest_group: int
    """Of fluents that change together."""
    uncertain: int
    """The fluents whose initial value the constraints and `initially` leave open, group by group."""

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "action theory", **self._asdict()}

    def __str__(self) -> str:
        return (
            f"Action theory {self.name}: {self.fluents:,} fluents ({self.dependent:,} dependent), "
            f"{self.actions:,} actions, {self.laws:,} laws; {self.ramification} ramification.\n"
            f"It is consistent. Fluents open at the start: {self.uncertain:,}. "
            f"Most that change together: {self.largest_group:,}."
        )
