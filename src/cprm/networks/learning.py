"""A Bayesian network's tables and arcs, learned from a table of cases."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cprm.errors import Error, unknown
from cprm.inference.graph import Floats
from cprm.inference.learning.counting import Block, ContradictionError, blocks_of
from cprm.inference.learning.fitting import Fit, LearningOptions, Problem, Settings, report
from cprm.networks.cases import cases_to_learn
from cprm.networks.definitions import Definition, NoisyMax, Table
from cprm.networks.lowering import Lowering
from cprm.sheets.sheet import Sheet

Definitions = dict[str, Definition]


def learn(
    states: Mapping[str, tuple[str, ...]], definitions: Definitions, data: Any, options: LearningOptions
) -> tuple[Definitions, Fit]:
    """Only plain tables are learned. Other definitions stay as they are."""
    settings, sheet = Settings.of(options), Sheet.of(data, "the data")
    for name in (each for each in settings.fixed if each not in states):
        raise unknown("variable", name, states)
    learner = _Learner(states, sheet, settings)
    try:
        if settings.structure:
            from cprm.inference.learning.search import structural_em

            complete = learner.cases.min() >= 0
            learned, fit = structural_em(definitions, learner.fitted, learner.restructured, complete=complete)
        else:
            learned, fit = learner.fitted(definitions)
    except ContradictionError as error:
        name = list(states)[error.variable] if error.variable < len(states) else "a variable"
        raise Error(
            f"the value of {name} contradicts its definition", error.remedy, sheet.where(error.case)
        ) from None
    report(fit)
    return learned, fit


class _Learner:
    def __init__(self, states: Mapping[str, tuple[str, ...]], sheet: Sheet, settings: Settings) -> None:
        self._settings = settings
        self._sizes = [len(each) for each in states.values()]
        self._numbers = {name: number for number, name in enumerate(states)}
        self.cases = cases_to_learn(sheet, states, settings.ignore)

    def fitted(self, definitions: Definitions) -> tuple[Definitions, Fit]:
        problem = self._problem(definitions)
        tables, fit = problem.fit(self._settings)
        learned = dict(definitions)
        for name, table in zip(problem.names, tables, strict=True):
            table.flags.writeable = False
            learned[name] = Table(definitions[name].parents, table.shape, table)
        gates = [name for name, each in definitions.items() if isinstance(each, NoisyMax)]
        return learned, fit._replace(kept=(*fit.kept, *gates))

    def restructured(self, definitions: Definitions) -> tuple[Definitions, object]:
        from cprm.inference.learning.search import Candidate, Target, find_parents

        settings, numbers, names = self._settings, self._numbers, list(self._numbers)
        cases = self.cases if self.cases.min() >= 0 else self._problem(definitions).completed(settings)
        cases = cases.astype(np.int32)
        free = [
            name
            for name, each in definitions.items()
            if isinstance(each, Table) and name not in settings.fixed
        ]
        required = {
            numbers[name]: sum(1 << numbers[each] for each in definitions[name].parents)
            for name in set(names).difference(free)
        }
        every = [Candidate(cases[number], size, 1 << number) for number, size in enumerate(self._sizes)]
        targets = [
            Target(at, cases[at], self._sizes[at], every[:at] + every[at + 1 :])
            for at in map(numbers.__getitem__, free)
        ]
        changed = dict(definitions)
        for target, found in zip(targets, find_parents(len(names), targets, required, settings), strict=True):
            parents = [each + (each >= target.node) for each in found]
            shape = (*(self._sizes[each] for each in parents), target.size)
            changed[names[target.node]] = Table(
                tuple(names[each] for each in parents), shape, np.full(shape, 1 / target.size)
            )
        return changed, {frozenset((name, parent)) for name in free for parent in changed[name].parents}

    def _problem(self, definitions: Definitions) -> Problem:
        tables: list[Floats] = []
        names, blocks, into = [], [], Lowering(self._sizes)
        for name, definition in definitions.items():
            scope = [self._numbers[each] for each in (*definition.parents, name)]
            if isinstance(definition, Table):
                blocks.append(Block.whole(np.array([scope]), len(tables), definition.shape))
                tables.append(definition.probabilities)
                names.append(name)
            else:
                definition.lower(into, scope[-1], scope[:-1])
        lowered = into.finish()
        if len(names) < len(definitions):
            # The lowering gives each variable that it never met a last factor of ones, which is no table.
            graph = lowered.graph
            blocks += blocks_of(graph._replace(table_starts=graph.table_starts[: len(lowered.order)]), tables)
        helpers = np.full((len(into.sizes) - len(self._sizes), self.cases.shape[1]), -1, np.int32)
        return Problem(
            tables, names, blocks, np.vstack([self.cases, helpers]) if len(helpers) else self.cases
        )
