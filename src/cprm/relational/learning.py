"""The tables of classes, and their parents, learned from instances."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cprm.errors import Error, Location, unknown
from cprm.inference.graph import Floats
from cprm.inference.learning.counting import Block, ContradictionError, States, blocks_of
from cprm.inference.learning.fitting import Fit, LearningOptions, Problem, Settings, report
from cprm.networks import definitions
from cprm.networks.cases import cases_to_learn
from cprm.relational.aggregates import Statistic
from cprm.relational.assembly import Assembly
from cprm.relational.classes import Classes, learnable
from cprm.relational.drafts import with_tables
from cprm.relational.grounding import Grounding
from cprm.relational.helpers import Family
from cprm.relational.population import Population
from cprm.relational.records import Records, is_by_class
from cprm.relational.skeleton import Skeleton
from cprm.sheets.cells import Spelling
from cprm.sheets.sheet import Sheet

_ROUNDS = 20
"""Longer chains of definitions are left to inference."""


def learn(skeleton: Skeleton, data: Any, options: LearningOptions) -> tuple[Classes, Fit]:
    settings, classes = Settings.of(options), skeleton.classes
    names = {
        f"{of.name}.{name}": f"{each.owner}.{name}"
        for of in classes.values()
        for name, each in of.attributes.items()
    }
    for name in (each for each in settings.fixed if each not in names):
        raise unknown("attribute", name, names)
    learner = _Learner(skeleton, data, settings._replace(fixed=[names[each] for each in settings.fixed]))
    if settings.structure:
        from cprm.inference.learning.search import structural_em

        classes, fit = structural_em(classes, learner.fitted, learner.restructured, complete=learner.complete)
    else:
        classes, fit = learner.fitted(classes)
    report(fit)
    return classes, fit


class _Learner:
    def __init__(self, skeleton: Skeleton, data: Any, settings: Settings) -> None:
        self._settings = settings
        self._locate: Callable[[int], Location] | None = None
        if (
            data is not None
            and not is_by_class(data)
            and _names_variables(sheet := Sheet.of(data, "the data"), skeleton)
        ):
            self._states = cases_to_learn(sheet, skeleton.states, settings.ignore)
            _check_references(skeleton, self._states, sheet)
            self._states = np.where(self._states < 0, skeleton.observed[:, None], self._states)
            self._locate = sheet.where
        else:
            if data is not None:
                records = Records(skeleton.classes, settings.ignore)
                records.add(data)
                population = skeleton.population.copy() if records.need(skeleton.population) else Population()
                records.declare(population)()
                skeleton = Skeleton(skeleton.classes, population)
            self._states = skeleton.observed[:, None]
        self._skeleton = skeleton
        self._values = int((self._states >= 0).sum())
        if not self._values:
            raise Error("the data have no values to learn from", "Give a table for each class.")

    @property
    def complete(self) -> bool:
        """Whether every attribute that is no aggregate has a value."""
        skeleton = self._skeleton
        return all(
            self._states[skeleton.variables(members, name)].min() >= 0
            for of, members in skeleton.members.items()
            for name, each in of.attributes.items()
            if not (each.initial and each.initial.defined)
        )

    def fitted(self, classes: Classes) -> tuple[Classes, Fit]:
        problem = self._problem(classes)
        try:
            tables, fit = problem.fit(self._settings)
        except ContradictionError as error:
            raise self._contradiction(error.variable, error.case) from None
        changed = [
            each._replace(initial=each.initial._replace(values=table))
            for each, table in zip(learnable(classes).values(), tables, strict=True)
            if each.initial
        ]
        return with_tables(classes, changed), fit._replace(values=self._values)

    def restructured(self, classes: Classes) -> tuple[Classes, object]:
        from cprm.relational.parents import ParentSearch

        states = self._states if self.complete else self._problem(classes).completed(self._settings)
        free = {name: each for name, each in learnable(classes).items() if name not in self._settings.fixed}
        search = ParentSearch(self._skeleton.with_classes(classes), free, self._settings)
        grounding = Grounding(search.skeleton, extra=search.wanted)
        given = np.full_like(self._states, -1)
        for family in (each for each in grounding.families if each.attribute):
            given[family.children] = states[family.children]
        return search.run(grounding.extra, self._settled(grounding, given)[0])

    def _problem(self, classes: Classes) -> Problem:
        grounding = Grounding(self._skeleton.with_classes(classes))
        grounding.check_acyclic()
        states, unsettled = self._settled(grounding, self._states)
        attributes = learnable(classes)
        positions = {name: position for position, name in enumerate(attributes)}
        tables: list[Floats] = [each.initial.values for each in attributes.values() if each.initial]
        blocks = [
            Block(
                np.column_stack([parents, children]),
                positions[f"{attribute.owner}.{attribute.name}"],
                entries,
            )
            for children, parents, _, attribute, entries in grounding.families
            if attribute and entries is not None
        ]
        if unsettled:
            assembly = Assembly(grounding.sizes)
            for children, parents, definition, *_ in unsettled:
                assembly.family(children, parents, definition)
            blocks += blocks_of(assembly.graph(), tables)
            states = _padded(states, assembly.count)
        return Problem(tables, list(attributes), blocks, states)

    def _settled(self, grounding: Grounding, given: States) -> tuple[States, list[Family]]:
        """The states, with each variable that its known parents determine; and the rest of those."""
        states = _padded(given, len(grounding.sizes))
        pending = [each for each in grounding.families if not each.attribute]
        for _ in range(_ROUNDS):
            left, progress = [], False
            for family in pending:
                parents = states[family.parents].transpose(0, 2, 1)
                ready = np.asarray((parents >= 0).all(2))
                rows, cases = np.nonzero(ready)
                children, results = family.children[rows], _results(family, parents[ready])
                stated = states[children, cases]
                for at in np.flatnonzero((stated >= 0) & (stated != results))[:1]:
                    raise self._contradiction(children.item(at), cases.item(at))
                states[children, cases] = results
                progress |= bool((stated < 0).any())
                if (open_rows := ~ready.all(1)).any():
                    left.append(
                        family._replace(
                            children=family.children[open_rows], parents=family.parents[open_rows]
                        )
                    )
            pending = left
            if not (progress and pending):
                break
        return states, pending

    def _contradiction(self, variable: int, case: int) -> Error:
        skeleton = self._skeleton
        declared = variable < len(skeleton.observed)
        where = skeleton.population.where(int(skeleton.owners(np.array(variable)))) if declared else None
        name = skeleton.name(variable) if declared else "an aggregate"
        cause = f"the value of {name} contradicts its definition"
        return Error(cause, "Correct it, or leave it out.", self._locate(case) if self._locate else where)


def _names_variables(sheet: Sheet, skeleton: Skeleton) -> bool:
    """Whether a table's columns are `instance.attribute`, so that each row is a case of the whole model."""
    dotted = [each for each in sheet.columns if "." in each]
    return bool(dotted) and any(map(Spelling(skeleton.states).find, dotted))


def _check_references(skeleton: Skeleton, states: States, sheet: Sheet) -> None:
    """An uncertain reference that the model states leads nowhere else, whatever a case says."""
    for of, members in skeleton.members.items():
        for name in (name for name, slot in of.slots.items() if slot.uncertain):
            variables = skeleton.variables(members, name)
            variables = variables[skeleton.observed[variables] >= 0]
            given = states[variables]
            for at, case in np.argwhere((given >= 0) & (given != skeleton.observed[variables, None]))[:1]:
                stated = of.attributes[name].values[skeleton.observed[variables[at]]]
                cause = f"the model states that {skeleton.name(variables[at])}={stated}, but this row differs"
                raise Error(cause, "Leave it open in the model, or correct the row.", sheet.where(int(case)))


def _padded(states: States, count: int) -> States:
    return np.vstack([states, np.full((count - len(states), states.shape[1]), -1, np.int32)])


def _results(family: Family, parents: States) -> Any:
    """[row] The state that a definition gives for `parents[row, parent]`."""
    definition = family.definition
    if isinstance(definition, Statistic):
        return definition.evaluate(parents.astype(np.int64))
    results = (
        definition.results
        if isinstance(definition, definitions.Deterministic)
        else definition.table().argmax(-1)
    )
    return results[tuple(parents.T)]
