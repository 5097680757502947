"""Markov networks: an assignment's probability is in proportion to a product of tables."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Unpack

from cprm.inference.graph import Floats
from cprm.inference.refusals import TooLargeError
from cprm.networks.lowering import Lowered, Lowering
from cprm.networks.network import Network
from cprm.networks.question import Options, Question, Settings
from cprm.networks.results import Likelihood
from cprm.networks.variables import NamedEvidence


class Factor(NamedTuple):
    variables: tuple[str, ...]
    weights: Floats
    """An axis for each variable."""


class MarkovNetwork(Network):
    """Made by `NetworkBuilder` or `cprm.load`."""

    kind = "Markov network"
    _directed = False

    def __init__(self, name: str, states: Mapping[str, tuple[str, ...]], factors: Iterable[Factor]) -> None:
        super().__init__(name, states)
        self.factors = tuple(factors)
        self._totals: dict[Settings, tuple[float, Any]] = {}

    def partition(self, evidence: NamedEvidence = None, **options: Unpack[Options]) -> Likelihood:
        """The partition function: the product of the tables, summed over all that fits the evidence."""
        return Likelihood(*self._question(evidence, None, options).log_weight())

    def _log_total(self, question: Question, exact: bool) -> tuple[float, Any]:
        settings = question.settings._replace(exact=exact)
        if settings not in self._totals:
            unobserved = self._question(None, None, {"memory": settings.memory})
            self._totals[settings] = unobserved._replace(settings=settings, quiet=question.quiet).log_weight()
        return self._totals[settings]

    def _normalised(self, log_weight: float, question: Question, exact: bool) -> float:
        try:
            return log_weight - self._log_total(question._replace(quiet=True), exact)[0]
        except TooLargeError:
            return math.nan

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_totals": {}}

    def _lower(self, cut: frozenset[int]) -> Lowered:
        into = Lowering(self._variables.sizes)
        for variables, weights in self.factors:
            into.factor([self._variables.numbers[each] for each in variables], weights)
        return into.finish()

    def _counts(self) -> dict[str, int]:
        return {
            "variables": len(self.variables),
            "factors": len(self.factors),
            "parameters": sum(factor.weights.size for factor in self.factors),
        }
