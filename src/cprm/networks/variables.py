"""Names of variables and states to numbers, and evidence as users give it to what the engines take."""

import math
import sys
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from cprm.errors import Error, unknown
from cprm.inference.graph import Floats
from cprm.sheets.cells import names_of

NamedEvidence = Mapping[str, Any] | None
"""Variable -> a state, or a likelihood as state -> weight."""


class Findings(NamedTuple):
    observed: dict[int, int]
    likelihoods: dict[int, Floats]


class Variables:
    def __init__(self, states: Mapping[str, tuple[str, ...]]) -> None:
        self.names = tuple(states)
        self.states = tuple(states.values())
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.sizes = [len(each) for each in self.states]
        self.starts = list(accumulate(self.sizes, initial=0))
        indexes = {each: {state: index for index, state in enumerate(each)} for each in set(self.states)}
        self.indexes = [indexes[each] for each in self.states]

    def number(self, name: object) -> int:
        if str(name) not in self.numbers:
            raise unknown("variable", name, self.names)
        return self.numbers[str(name)]

    def several(self, names: str | Iterable[str]) -> list[int]:
        """The numbers of some variables, each once."""
        return list(dict.fromkeys(map(self.number, names_of(names))))

    def state(self, variable: int, state: object) -> int:
        return state_index(self.names[variable], self.indexes[variable], state)

    def findings(self, evidence: NamedEvidence) -> Findings:
        if evidence is None:
            return Findings({}, {})
        try:
            numbers, indexes, items = self.numbers, self.indexes, evidence.items()
            return Findings({(number := numbers[name]): indexes[number][state] for name, state in items}, {})
        except (KeyError, TypeError):
            pass
        except AttributeError:
            raise Error("evidence is not a mapping", 'Write it like {"Smoker": "yes"}.') from None
        findings = Findings({}, {})
        for name, value in evidence.items():
            variable = self.number(name)
            if isinstance(value, Mapping):
                findings.likelihoods[variable] = self._likelihood(variable, value)
            elif value is not None and not (isinstance(value, float) and math.isnan(value)):
                findings.observed[variable] = self.state(variable, value)
        return findings

    def _likelihood(self, variable: int, weights: Mapping[Any, Any]) -> Floats:
        likelihood, name = np.zeros(self.sizes[variable]), self.names[variable]
        for state, weight in weights.items():
            finite = isinstance(weight, int | float | np.number) and 0 <= weight < math.inf
            if not finite or int(weight) > sys.float_info.max:  # A float32 cannot hold that bound.
                raise Error(f"{weight!r} is no weight for {name}={state}", "Give a number, zero or more.")
            likelihood[self.state(variable, state)] = weight
        if not likelihood.any():
            raise Error(f"the soft evidence on {name} rules out every state", "Give one a positive weight.")
        if len(weights) == 1 < len(likelihood) and likelihood.max() != 1:
            raise Error(
                f"the soft evidence on {name} weighs only one state, which would make it certain",
                "Give a weight to each state.",
            )
        return likelihood

    def describe(self, findings: Findings, variable: int) -> str:
        """One finding, as in `Smoker=yes`."""
        states = self.states[variable]
        if variable in findings.observed:
            return f"{self.names[variable]}={states[findings.observed[variable]]}"
        allowed = np.flatnonzero(findings.likelihoods[variable]).tolist()
        return f"{self.names[variable]}={'|'.join(states[each] for each in allowed)}"


def state_index(variable: str, indexes: Mapping[str, int], state: object) -> int:
    """A state's position. A number or truth value stands for the state spelled like it, or for yes or no."""
    spellings = [str(state)]
    if isinstance(state, bool | np.bool_):
        spellings += [str(state).lower(), str(state).upper(), *(("yes", "Yes") if state else ("no", "No"))]
    for spelling in spellings:
        if spelling in indexes:
            return indexes[spelling]
    error = unknown("state", state, indexes)
    raise Error(f"{error.cause} of {variable}", error.remedy)
