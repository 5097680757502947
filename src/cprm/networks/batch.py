"""Many cases answered at once, spread over the cores."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from cprm import limits
from cprm.errors import Error, located, warn
from cprm.extras import extra
from cprm.inference.graph import Floats, Integers
from cprm.inference.refusals import ImpossibleError, TooLargeError
from cprm.limits.networks import RESULT_CELLS
from cprm.networks.cases import Cases
from cprm.networks.question import Question
from cprm.networks.results import Posterior, Result, finite
from cprm.networks.variables import Findings, Variables
from cprm.parallel import Executor
from cprm.tabular import Tabular

if TYPE_CHECKING:
    from pandas import DataFrame

    from cprm.inference.approximate import Approximation

_JOB = 2e7
"""Multiplications in a job: enough to outweigh handing it to a thread."""
_PER_VARIABLE = 500
"""What a variable costs, in multiplications, however small its tables are."""


@dataclass(frozen=True, repr=False, eq=False)
class Batch(Result, Tabular, Sequence[Posterior]):
    """A posterior for each case, in order. It is `exact` if every one of them is."""

    _variables: Variables
    probabilities: Floats
    """[case, state] The marginals, variable after variable."""
    log_evidence: Floats
    """[case]"""
    kept: Mapping[str, Sequence[object]]
    _hows: Mapping[int, "Approximation"]
    _how: "Approximation | None"
    _labels: Any = None

    def __post_init__(self) -> None:
        self.probabilities.flags.writeable = self.log_evidence.flags.writeable = False

    @overload
    def __getitem__(self, case: int) -> Posterior: ...
    @overload
    def __getitem__(self, case: slice) -> list[Posterior]: ...
    def __getitem__(self, case: int | slice) -> Posterior | list[Posterior]:
        if isinstance(case, slice):
            return [self[each] for each in range(len(self))[case]]
        values, how = self.probabilities[case], self._hows.get(case % len(self))
        return Posterior(self._variables, self._variables.numbers, values, self.log_evidence.item(case), how)

    def __len__(self) -> int:
        return len(self.log_evidence)

    def _header(self) -> list[str]:
        pairs = zip(self._variables.names, self._variables.states, strict=True)
        return [f"{name}={state}" for name, states in pairs for state in states]

    def to_rows(self) -> Iterator[Sequence[object]]:
        """A header, and then a row for each case."""
        yield [*self.kept, *self._header(), "log_evidence", "exact"]
        for case, values in enumerate(self.probabilities):
            kept = [column[case] for column in self.kept.values()]
            yield [*kept, *values.tolist(), self.log_evidence.item(case), case not in self._hows]

    def to_pandas(self) -> "DataFrame":
        """A row for each case, under the index that the cases had, so that the two frames align."""
        extra("pandas", "pandas")
        from pandas import DataFrame, concat

        exact = ~np.isin(np.arange(len(self)), list(self._hows))
        parts = [
            DataFrame(dict(self.kept)),
            DataFrame(self.probabilities, columns=self._header()),
            DataFrame({"log_evidence": self.log_evidence, "exact": exact}),
        ]
        frame = concat(parts, axis=1)
        return frame if self._labels is None else frame.set_axis(self._labels)

    def to_dict(self) -> dict[str, Any]:
        cases = [posterior.to_dict() for posterior in self]
        for case, found in enumerate(cases):
            if self.log_evidence[case] == -np.inf:
                found |= {"marginals": None, "log_evidence": finite(-np.inf)}
            if self.kept:
                found["kept"] = {name: column[case] for name, column in self.kept.items()}
        return {"cases": cases, **super().to_dict()}

    def __repr__(self) -> str:
        return self._describe(iter([f"{len(self):,} cases of {len(self._variables.names):,} variables"]), 1)


def answer_cases(
    question: Question,
    cases: Cases,
    asked: Mapping[str, int],
    normalised: Callable[[float, Question, bool], float],
    allow_impossible: bool,
) -> Batch:
    """Each case adds its evidence to that of `question`."""
    variables, count = question.variables, len(cases.states)
    columns = [state for each in asked.values() for state in range(*variables.starts[each : each + 2])]
    limits.check(
        "probabilities in a result", count * len(columns), RESULT_CELLS, "Ask about fewer variables."
    )
    run = _Run(question, cases, np.array(columns, np.int64))
    work, size = question.plain.general_cost
    step = int(_JOB / (work + _PER_VARIABLE * len(question.lowered.order))) + 1
    cores = Executor(question.settings.workers).workers
    # The memory limit holds for the batch as a whole.
    executor = Executor(max(1, min(cores, int(question.settings.memory / size))))
    for _ in executor.map(run.answer, (slice(start, start + step) for start in range(0, count, step))):
        pass
    for case in np.flatnonzero(run.log_weights == -np.inf).tolist():
        if not allow_impossible:
            with located(cases.locate(case)):
                raise run.question_of(case).blame()
        run.probabilities[case] = np.nan
    how = run.hows[min(run.hows)] if run.hows else None
    if how is not None and question.settings.method == "auto":
        share = f"{len(run.hows)} of {count} cases"
        warn(f"exact inference does not fit for {share}; approximating by {how.method}.")
    log_evidence = run.log_weights + normalised(0.0, question, how is None)
    if not any(question.findings):
        log_evidence[(cases.states < 0).all(1)] = 0
    shown = Variables({name: variables.states[each] for name, each in asked.items()})
    return Batch(shown, run.probabilities, log_evidence, cases.kept, run.hows, how, cases.labels)


class _Run:
    """The arrays that the jobs of one batch fill, each in its own rows."""

    def __init__(self, question: Question, cases: Cases, columns: Integers) -> None:
        self._question, self._cases, self._columns = question, cases, columns
        self.probabilities = np.empty((len(cases.states), len(columns)))
        self.log_weights = np.empty(len(cases.states))
        self.hows: dict[int, Approximation] = {}
        self._tree, self._common = question.tree, question.observed
        for variable, states in zip(cases.variables, cases.states.T, strict=True):
            if (
                variable in self._common
                and (clashes := (states >= 0) & (states != self._common[variable])).any()
            ):
                raise Error(
                    f"{question.variables.names[variable]} has another state than in the common evidence",
                    "Remove one of the two.",
                    cases.locate(int(clashes.argmax())),
                )

    def question_of(self, case: int) -> Question:
        observed, likelihoods = self._question.findings
        pairs = zip(self._cases.variables, self._cases.states[case].tolist(), strict=True)
        observed = observed | {variable: state for variable, state in pairs if state >= 0}
        alone = self._question.settings._replace(workers=1)
        return self._question._replace(findings=Findings(observed, likelihoods), settings=alone)

    def answer(self, rows: slice) -> None:
        question, states = self._question, self._cases.states[rows]
        if question.settings.method == "auto":
            observed = np.full((len(states), len(question.lowered.order)), -1)
            observed[:, self._cases.variables] = states
            observed[:, list(self._common)] = list(self._common.values())
            try:
                results = self._tree.batch(observed)
            except TooLargeError:
                pass
            else:
                np.take(results, self._columns, axis=1, out=self.probabilities[rows], mode="clip")
                self.log_weights[rows] = results[:, -1]
                return
        for case in range(rows.start, rows.start + len(states)):
            try:
                with located(self._cases.locate(case)):
                    marginals, how = self.question_of(case)._replace(quiet=True).marginals()
            except ImpossibleError:
                self.log_weights[case] = -np.inf
                continue
            self.probabilities[case], self.log_weights[case] = (
                marginals.values[self._columns],
                marginals.log_evidence,
            )
            if how is not None:
                self.hows[case] = how
