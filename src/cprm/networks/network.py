"""The queries that every network answers."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Unpack

import numpy as np

from cprm import limits
from cprm.errors import Error, whole
from cprm.limits.networks import EXPLANATIONS, RESULT_CELLS
from cprm.networks.batch import Batch, answer_cases
from cprm.networks.cases import cases_to_answer
from cprm.networks.definitions import check_shape
from cprm.networks.lowering import Lowered
from cprm.networks.question import Options, Question, Settings
from cprm.networks.results import (
    Assignment,
    Cost,
    Explanation,
    Explanations,
    Joint,
    Likelihood,
    Posterior,
    Samples,
    Summary,
)
from cprm.networks.variables import NamedEvidence, Variables
from cprm.sheets.cells import names_of

if TYPE_CHECKING:
    from cprm.inference.junction import JunctionTree

Names = str | Iterable[str] | None
_DEFAULTS = Settings()
_PLANS_KEPT = 16


class _Shape(NamedTuple):
    """What a question needs a plan of its own for."""

    memory: float = _DEFAULTS.memory
    cut: frozenset[int] = frozenset()
    """Variables whose tables are left out."""
    together: tuple[int, ...] = ()
    maximised: tuple[int, ...] | None = None


_WHOLE = _Shape()


class Network:
    """Named variables with a joint distribution. It never changes, and threads may share it.

    Every query takes `evidence` (a state, or a dict of weights, for each of some variables), `do` (states
    to force), and the `Options` that say what to do when exact inference does not fit.
    """

    kind: ClassVar[str]
    _directed: ClassVar[bool]

    def __init__(self, name: str, states: Mapping[str, tuple[str, ...]]) -> None:
        self.name = name
        self._variables = Variables(states)

    @property
    def variables(self) -> tuple[str, ...]:
        return self._variables.names

    @cached_property
    def states(self) -> Mapping[str, tuple[str, ...]]:
        return MappingProxyType(dict(zip(self.variables, self._variables.states, strict=True)))

    def query(
        self,
        evidence: NamedEvidence = None,
        do: NamedEvidence = None,
        *,
        variables: Names = None,
        **options: Unpack[Options],
    ) -> Posterior:
        """The marginal of every variable, or only of `variables`, which can be far cheaper."""
        asked = None if variables is None else self._variables.several(variables)
        question = self._question(evidence, do, options, asked)
        marginals, how = question.marginals()
        log_evidence = 0.0
        if any(question.findings):
            log_evidence = self._normalised(marginals.log_evidence, question, how is None)
        return Posterior(self._variables, self._numbers(asked), marginals.values, log_evidence, how)

    def query_many(
        self,
        cases: Any,
        evidence: NamedEvidence = None,
        do: NamedEvidence = None,
        *,
        variables: Names = None,
        keep: Iterable[str] = (),
        allow_impossible: bool = False,
        **options: Unpack[Options],
    ) -> Batch:
        """`query` for each row of a loaded CSV file, a DataFrame or a list of dicts, on all cores.

        `evidence` holds in every case, and an empty cell is not observed.
        `keep` names columns, such as an identifier, that are no variables and
        go into the result as they are. With `allow_impossible`, an impossible row gets NaN and is no error.
        """
        encoded = cases_to_answer(self._variables, cases, names_of(keep))
        asked = None if variables is None else self._variables.several(variables)
        question = self._question(
            evidence, do, options, None if asked is None else [*{*asked, *encoded.variables}]
        )
        return answer_cases(question, encoded, self._numbers(asked), self._normalised, allow_impossible)

    def joint(
        self,
        variables: Iterable[str],
        evidence: NamedEvidence = None,
        do: NamedEvidence = None,
        **options: Unpack[Options],
    ) -> Joint:
        """The posterior of some variables together."""
        scope = self._some(variables)
        states = tuple(self._variables.states[each] for each in scope)
        check_shape([len(each) for each in states], "Ask about fewer variables together.")
        question = self._question(evidence, do, options, scope, together=tuple(scope))
        (table, log_weight), how = question.joint(scope)
        log_evidence = self._normalised(log_weight, question, how is None)
        return Joint(tuple(self._numbers(scope)), states, table, log_evidence, how)

    def probability(
        self, evidence: NamedEvidence, do: NamedEvidence = None, **options: Unpack[Options]
    ) -> Likelihood:
        """The probability of the evidence, which is zero if it is impossible."""
        question = self._question(evidence, do, options, [])
        log_weight, how = question.log_weight()
        if log_weight > -math.inf and any(question.findings):
            log_total, how_total = self._log_total(question, question.settings.exact)
            return Likelihood(log_weight - log_total, how or how_total)
        return Likelihood(0.0 if log_weight > -math.inf else log_weight, None)

    def most_probable(
        self,
        evidence: NamedEvidence = None,
        do: NamedEvidence = None,
        *,
        variables: Names = None,
        **options: Unpack[Options],
    ) -> Explanation:
        """The best assignment to all variables, or to `variables` with the rest summed out (marginal MAP)."""
        (best,) = self.k_best(1, evidence, do, variables=variables, **options)
        return best

    def k_best(
        self,
        k: int,
        evidence: NamedEvidence = None,
        do: NamedEvidence = None,
        *,
        variables: Names = None,
        **options: Unpack[Options],
    ) -> Explanations:
        """Like `most_probable`, the k best in order; fewer if no more are possible."""
        whole("k", k)
        limits.check("explanations", k, EXPLANATIONS, "Ask for fewer.")
        limits.check("states in a result", k * len(self.variables), RESULT_CELLS, "Ask for fewer.")
        asked = self._all_or(variables)
        question = self._question(evidence, do, options, asked, maximised=tuple(sorted(asked)))
        found, how = question.best(k, asked)
        names, states = self._variables.names, self._variables.states
        explanations = tuple(
            Explanation(
                Assignment(
                    {names[v]: states[v][s] for v, s in zip(asked, each.states[asked].tolist(), strict=True)}
                ),
                self._normalised(each.log_probability, question, how is None),
                how,
            )
            for each in found
        )
        return Explanations(explanations, how)

    def sample(
        self,
        count: int,
        evidence: NamedEvidence = None,
        do: NamedEvidence = None,
        *,
        variables: Names = None,
        **options: Unpack[Options],
    ) -> Samples:
        """Independent draws of all variables, or of `variables`, given the evidence."""
        asked = self._all_or(variables)
        whole("the number of samples", count)
        question = self._question(evidence, do, options, asked)
        cells = count * len(question.lowered.order)
        limits.check("states in a result", cells, RESULT_CELLS, "Draw fewer at a time, with other seeds.")
        indices, how = question.sample(count, directed=self._directed)
        states = tuple(self._variables.states[each] for each in asked)
        return Samples(tuple(self._numbers(asked)), states, indices[:, asked], how)

    def cost(
        self,
        evidence: NamedEvidence = None,
        do: NamedEvidence = None,
        *,
        variables: Names = None,
        **options: Unpack[Options],
    ) -> Cost:
        """What the same call of `query` will take, without running it."""
        asked = None if variables is None else self._variables.several(variables)
        question = self._question(evidence, do, options, asked)
        work, size = question.tree.cost(question.observed)
        return Cost(3 * work, size, size <= question.settings.memory)

    def summary(self) -> Summary:
        return Summary(self.kind, self.name, self._counts(), self.cost())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {len(self.variables):,} variables>"

    def __getstate__(self) -> dict[str, Any]:
        """What another process needs. It makes its own plans."""
        return {key: value for key, value in vars(self).items() if key not in ("_planned", "states")}

    def _some(self, variables: str | Iterable[str]) -> list[int]:
        if numbers := self._variables.several(variables):
            return numbers
        raise Error("no variable is asked about", "Name one or more.")

    def _all_or(self, variables: Names) -> list[int]:
        return list(range(len(self.variables))) if variables is None else self._some(variables)

    def _numbers(self, asked: list[int] | None) -> Mapping[str, int]:
        return self._variables.numbers if asked is None else {self.variables[each]: each for each in asked}

    def _question(
        self,
        evidence: NamedEvidence,
        do: NamedEvidence,
        options: Options,
        asked: list[int] | None = None,
        together: tuple[int, ...] = (),
        maximised: tuple[int, ...] | None = None,
    ) -> Question:
        findings = self._variables.findings(evidence)
        if not (do or options or asked is not None):
            return Question(self._variables, *self._planned(_WHOLE), findings, {}, _DEFAULTS)
        settings = Settings.of(options)
        forced, soft = self._variables.findings(do)
        if soft or (forced and not self._directed):
            raise Error("`do` sets a variable of a Bayesian network to one state", "Use evidence instead.")
        for variable in forced.keys() & findings.observed.keys():
            if forced[variable] != findings.observed[variable]:
                raise Error(
                    f"the evidence is impossible: {self._variables.describe(findings, variable)} "
                    f"is observed, but it is set to {self._variables.states[variable][forced[variable]]}",
                    "Remove one of the two.",
                )
        shape = _Shape(settings.memory, frozenset(forced))
        if asked is not None and len(asked) < len(self.variables) and not self._planned(shape)[1].cheap:
            idle = self._irrelevant([*asked, *findings.observed, *findings.likelihoods], shape.cut)
            forced |= dict.fromkeys(idle - shape.cut, 0)
            shape = shape._replace(cut=shape.cut | idle)
        planned = self._planned(shape._replace(together=together, maximised=maximised))
        return Question(self._variables, *planned, findings, forced, settings)

    @cached_property
    def _planned(self) -> Callable[[_Shape], tuple[Lowered, "JunctionTree"]]:
        return lru_cache(_PLANS_KEPT)(self._plan)

    def _plan(self, shape: _Shape) -> tuple[Lowered, "JunctionTree"]:
        from cprm.inference.junction import JunctionTree  # Loading, saving and drawing need no Numba.

        lowered = self._lower(shape.cut)
        graph, maximised = lowered.graph, None
        if shape.together:
            graph = graph.times([shape.together], [np.ones(graph.sizes[list(shape.together)])])
        if shape.maximised is not None:
            maximised = list(shape.maximised)
            if len(maximised) == len(self.variables):
                # A helper that the assignment determines may be maximised too, which frees the order.
                maximised = sorted(set(range(len(graph.sizes))).difference(lowered.random_helpers))
        return lowered, JunctionTree(graph, maximised=maximised, memory=shape.memory)

    def _normalised(self, log_weight: float, question: Question, exact: bool) -> float:
        """The log probability for a log weight. An exact answer gets NaN sooner than an estimate."""
        return log_weight

    def _log_total(self, question: Question, exact: bool) -> tuple[float, Any]:
        """The log weight of all assignments, and how it was approximated, if it was."""
        return 0.0, None

    def _irrelevant(self, needed: list[int], cut: frozenset[int]) -> frozenset[int]:
        """The variables whose tables make no difference to those needed."""
        return frozenset()

    def _lower(self, cut: frozenset[int]) -> Lowered:
        raise NotImplementedError

    def _counts(self) -> dict[str, int]:
        raise NotImplementedError
