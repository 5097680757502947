"""One question to a lowered network: answered exactly if that fits, and otherwise approximately."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict, TypeVar

import numpy as np

from cprm.errors import Error, unknown, warn, whole
from cprm.inference.conflict import conflict
from cprm.inference.graph import Floats, Integers
from cprm.inference.refusals import ImpossibleError, TooLargeError
from cprm.limits.networks import MEMORY_BYTES
from cprm.networks.lowering import Lowered
from cprm.networks.variables import Findings, Variables

if TYPE_CHECKING:
    from cprm.inference.approximate import Approximation, Approximator
    from cprm.inference.junction import Explanation, JunctionTree, Marginals

Answer = TypeVar("Answer")
METHODS = ("auto", "propagation", "sampling")
_NAMED = 20


class Options(TypedDict, total=False):
    exact: bool
    """True refuses to approximate."""
    memory: float
    """The most bytes that exact inference may take."""
    method: str
    """`propagation` or `sampling` approximates that way, even where exact inference would fit."""
    samples: int
    seed: int
    workers: int | None
    """Threads for cases and for sampling; all cores by default. The answer does not depend on them."""


class Settings(NamedTuple):
    """`Options`, checked and with their defaults."""

    exact: bool = False
    memory: float = MEMORY_BYTES
    method: str = "auto"
    samples: int = 20_000
    seed: int = 0
    workers: int | None = None

    @classmethod
    def of(cls, options: Options) -> "Settings":
        for option in options.keys() - cls._fields:
            raise unknown("option", option, cls._fields)
        settings = cls(**options)
        if settings.method not in METHODS:
            raise unknown("method", settings.method, METHODS)
        if settings.exact and settings.method != "auto":
            raise Error(f"{settings.method} is not exact", "Ask for one or the other.")
        if not isinstance(settings.memory, int | float) or not settings.memory > 0:
            raise Error(
                f"cannot work in {settings.memory!r} bytes", "Give the memory limit as a positive number."
            )
        whole("samples", settings.samples)
        whole("seed", settings.seed, least=0)
        if settings.workers is not None:
            whole("workers", settings.workers)
        return settings


class Question(NamedTuple):
    variables: Variables
    lowered: Lowered
    plain: "JunctionTree"
    """Without the soft evidence."""
    findings: Findings
    forced: dict[int, int]
    """Variables that have lost their tables and are held in one state: interventions, and the irrelevant."""
    settings: Settings
    quiet: bool = False
    """Whether the caller will give the notice of an approximation."""

    @property
    def tree(self) -> "JunctionTree":
        return self.plain.times(self.findings.likelihoods) if self.findings.likelihoods else self.plain

    @property
    def observed(self) -> dict[int, int]:
        return self.findings.observed | self.forced if self.forced else self.findings.observed

    def marginals(self) -> "tuple[Marginals, Approximation | None]":
        return self._answer(lambda: self.tree.marginals(self.observed), self._estimate)

    def log_weight(self) -> "tuple[float, Approximation | None]":
        """The log of the product of the tables, summed over the assignments that fit the evidence."""

        def estimate(approximator: "Approximator") -> "tuple[float, Approximation]":
            marginals, how = self._estimate(approximator)
            return marginals.log_evidence, how

        try:
            return self._answer(lambda: self.tree.log_evidence(self.observed), estimate)
        except ImpossibleError:
            return -math.inf, None

    def joint(self, scope: Sequence[int]) -> "tuple[tuple[Floats, float], Approximation | None]":
        """The posterior over `scope`, which is that of the plain tree's last factor, and the log weight."""

        def exactly() -> tuple[Floats, float]:
            tree = self.tree
            counts = np.zeros_like(tree.graph.values)
            log_weight = tree.marginals(self.observed, counts).log_evidence
            table = tree.graph.table(len(self.plain.graph.table_starts) - 1, counts)
            return table / table.sum(), log_weight

        return self._answer(exactly, lambda approximator: approximator.joint(scope, self.settings.samples))

    def best(self, k: int, asked: Sequence[int]) -> "tuple[list[Explanation], Approximation | None]":
        return self._answer(
            lambda: self.tree.k_best(k, self.observed), lambda each: self._search(each, k, asked)
        )

    def sample(self, count: int, *, directed: bool) -> "tuple[Integers, Approximation | None]":
        if directed and not any(self.findings):
            return self._approximator().forward(count), None
        return self._answer(
            lambda: self.tree.sample(count, self.observed, self.settings.seed),
            lambda approximator: approximator.sample(count, max(self.settings.samples, count)),
        )

    def _answer(
        self,
        exactly: Callable[[], Answer],
        roughly: "Callable[[Approximator], tuple[Answer, Approximation]]",
    ) -> "tuple[Answer, Approximation | None]":
        try:
            if self.settings.method != "auto":
                return roughly(self._approximator())
            try:
                return exactly(), None
            except TooLargeError as error:
                if self.settings.exact:
                    raise
                answer, how = roughly(self._approximator())
                if not self.quiet:
                    warn(f"{error.cause}; approximating by {how.method}.")
                return answer, how
        except ImpossibleError:
            raise self.blame() from None

    def _approximator(self) -> "Approximator":
        from cprm.inference.approximate import Approximator

        likelihoods = self.findings.likelihoods
        graph = self.lowered.graph.times([[each] for each in likelihoods], list(likelihoods.values()))
        return Approximator(
            graph, self.observed, self.lowered.order, self.settings.seed, self.settings.workers
        )

    def _estimate(self, approximator: "Approximator") -> "tuple[Marginals, Approximation]":
        if self.settings.method == "sampling":
            return approximator.by_sampling(self.settings.samples)
        if self.settings.method == "propagation":
            return approximator.by_propagation()
        return approximator.marginals(self.settings.samples)

    def _search(
        self, approximator: "Approximator", k: int, asked: Sequence[int]
    ) -> "tuple[list[Explanation], Approximation]":
        """Good assignments to the variables asked about, each scored with the others summed out."""
        from cprm.inference.approximate import Approximation
        from cprm.inference.junction import Explanation, JunctionTree

        summing = JunctionTree(self.tree.graph, memory=self.settings.memory)
        candidates = []
        if summing.cost(self.observed).bytes <= summing.memory:
            candidates += [each.states for each in summing.k_best(k, self.observed)]
        try:
            candidates += list(approximator.search(k, self.settings.samples))
        except Error:
            if not candidates:
                raise
        found, estimated = [], False
        for states in {each[asked].tobytes(): each for each in candidates}.values():
            observed = self.observed | dict(zip(asked, states[asked].tolist(), strict=True))
            try:
                score = summing.log_evidence(observed)
            except TooLargeError:
                fixed = self._replace(findings=self.findings._replace(observed=observed))
                score, estimated = fixed._approximator().by_propagation()[0].log_evidence, True
            found.append(Explanation(states, score))
        found.sort(key=lambda each: -each.log_probability)
        agreeing = sum(np.array_equal(each[asked], found[0].states[asked]) for each in candidates)
        how = Approximation.of(
            "simulated annealing", runs=len(candidates), runs_agreeing=agreeing, scores_exact=not estimated
        )
        return found[:k], how

    def blame(self) -> ImpossibleError:
        """The error for impossible evidence, with observations that conflict though no fewer of them do."""

        def impossible(variables: list[int]) -> bool:
            observed, likelihoods = self.findings
            hard = {each: observed[each] for each in variables if each in observed}
            soft = {each: likelihoods[each] for each in variables if each in likelihoods}
            part = self._replace(findings=Findings(hard, soft))
            return part.tree.rules_out(part.observed)

        guilty = conflict([*self.findings.observed, *self.findings.likelihoods], impossible, _NAMED + 1)
        if not guilty:
            return ImpossibleError("every assignment has weight zero", "Check the tables.")
        named = [self.variables.describe(self.findings, each) for each in guilty[-_NAMED:]]
        if len(guilty) > _NAMED:
            named.append(f"up to {len(guilty) - _NAMED:,} more")
        if len(named) == 1:
            return ImpossibleError(f"the evidence is impossible: {named[0]} cannot happen", "Remove it.")
        return ImpossibleError(
            f"the evidence is impossible: {', '.join(named[:-1])} and {named[-1]} cannot happen together",
            "Remove or correct one of them.",
        )
