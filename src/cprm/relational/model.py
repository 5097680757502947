"""Probabilistic relational models: classes and their instances, queried like any network."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from cprm.errors import Error, unknown
from cprm.inference.ancestry import Arcs
from cprm.inference.graph import Floats
from cprm.inference.refusals import ImpossibleError, TooLargeError
from cprm.networks import BayesianNetwork
from cprm.networks.lowering import Lowered
from cprm.networks.network import Names, Network
from cprm.networks.question import Options, Question, Settings
from cprm.networks.results import Posterior
from cprm.networks.variables import NamedEvidence, Variables
from cprm.relational.assembly import Assembly
from cprm.relational.classes import Class
from cprm.relational.costs import Summary, class_costs
from cprm.relational.grounding import Grounding
from cprm.relational.objects import Objects
from cprm.relational.rows import spans
from cprm.relational.skeleton import Skeleton
from cprm.relational.structured import Elimination
from cprm.relational.tables import Table
from cprm.sheets.cells import names_of

if TYPE_CHECKING:
    from cprm.inference.learning.fitting import Fit, LearningOptions

_SMALL = 1000
"""Variables up to which one flat plan, kept for all queries, is faster than looking for like instances."""


class RelationalModel(Network):
    """Made by `RelationalBuilder` or `cprm.load`. Its variables are named `instance.attribute`.

    What the model or its data state about instances is part of the evidence of every query.
    """

    kind = "Relational model"
    _directed = True

    def __init__(self, skeleton: Skeleton, name: str = "unnamed", fit: "Fit | None" = None) -> None:
        self.name = name
        self.skeleton = skeleton
        self.fit = fit
        """How it fitted its data, if it was learned."""
        for of in skeleton.classes.values():
            if of.externals or any(each.later for each in of.attributes.values()):
                raise Error(f"{of.name} changes over time", "Put it in a coordinated model.", of.where)
        self._grounding = Grounding(skeleton)
        self._grounding.check_acyclic()
        self._objects = Objects(self._grounding)

    @cached_property
    def _variables(self) -> Variables:  # type: ignore[override]
        return Variables(self.skeleton.states)

    @property
    def classes(self) -> Mapping[str, Class]:
        return MappingProxyType(self.skeleton.classes)

    @property
    def instances(self) -> Mapping[str, Class]:
        return MappingProxyType(self.skeleton.instances)

    @cached_property
    def evidence(self) -> Mapping[str, str]:
        """The values that the model and its data state."""
        observed, variables = self.skeleton.observed, self._variables
        stated = np.flatnonzero(observed >= 0)
        pairs = zip(stated.tolist(), observed[stated].tolist(), strict=True)
        return MappingProxyType(
            {variables.names[each]: variables.states[each][state] for each, state in pairs}
        )

    def parents(self, attribute: str) -> tuple[str, ...]:
        """What the table of `Class.attribute` reads."""
        return self._table(attribute).parents

    def table(self, attribute: str) -> Floats:
        """[each parent's value, the value of `Class.attribute`] Its probability."""
        values = self._table(attribute).values.view()
        values.flags.writeable = False
        return values

    def query(
        self,
        evidence: NamedEvidence = None,
        do: NamedEvidence = None,
        *,
        variables: Names = None,
        structured: bool | None = None,
        **options: Unpack[Options],
    ) -> Posterior:
        """The marginal of every variable, or only of `variables`, which can be far cheaper.

        `structured` chooses between structured and flat inference, which give the same answer.
        """
        settings = Settings.of(options)
        variables = None if variables is None else names_of(variables)
        if structured is None:
            structured = len(self._grounding.sizes) > _SMALL
        if structured and settings.method == "auto":
            # Flat inference names the evidence that conflicts, and approximates what is too large.
            with suppress(ImpossibleError, TooLargeError):
                return self._structured(evidence, do, variables, settings.memory)
        return super().query(evidence, do, variables=variables, **options)

    def with_data(self, data: Any, *, ignore: Iterable[str] = ()) -> "RelationalModel":
        """The model with the instances and evidence of some tables, one for each class.

        A row whose `id` names an instance of the model adds to that instance. `ignore` names columns and
        tables to leave out.
        """
        from cprm.relational.records import Records

        records = Records(self.skeleton.classes, ignore)
        records.add(data)
        population = self.skeleton.population.copy()
        records.declare(population)()
        population.check_names()
        return RelationalModel(Skeleton(self.skeleton.classes, population), self.name)

    def learn(self, data: Any = None, **options: "Unpack[LearningOptions]") -> "RelationalModel":
        """A model with the same instances, and with tables, or also parents, that fit the data.

        The data are tables by class, or one table with a column for each `instance.attribute` and a row
        for each case. Without data it learns from its own evidence.
        """
        from cprm.relational.learning import learn

        classes, fit = learn(self.skeleton, data, options)
        return RelationalModel(self.skeleton.with_classes(classes), self.name, fit)

    def ground(self) -> BayesianNetwork:
        """The same distribution as a Bayesian network, without the evidence. Helpers are named `(1)`..."""
        nodes = self._grounding.nodes()
        definitions = {
            name: replace(node.definition, parents=node.parents)
            for name, node in nodes.items()
            if node.definition
        }
        return BayesianNetwork(self.name, {name: node.values for name, node in nodes.items()}, definitions)

    def summary(self) -> Summary:  # type: ignore[override]
        return Summary(self.kind, self.name, self._counts(), tuple(class_costs(self.skeleton)), self.cost())

    def __repr__(self) -> str:
        counts = ", ".join(f"{what} {count:,}" for what, count in self._counts().items())
        return f"<RelationalModel {self.name}: {counts}>"

    def _table(self, attribute: str) -> Table:
        tables = {
            f"{of.name}.{name}": each.initial
            for of in self.classes.values()
            for name, each in of.attributes.items()
            if each.initial
        }
        if attribute not in tables:
            raise unknown("attribute", attribute, tables)
        return tables[attribute]

    def _structured(
        self, evidence: NamedEvidence, do: NamedEvidence, variables: Names, memory: float
    ) -> Posterior:
        findings, forced = self._variables.findings(evidence), self._variables.findings(do)
        declared = self._grounding.declared
        observed = np.full(len(self._grounding.sizes), -1)
        observed[:declared] = self.skeleton.observed
        for given in (findings.observed, forced.observed):
            numbers, states = (np.fromiter(each, np.int64, len(given)) for each in (given, given.values()))
            if forced.likelihoods or (((stated := observed[numbers]) >= 0) & (stated != states)).any():
                raise ImpossibleError
            observed[numbers] = states
        asked = None if variables is None else self._variables.several(variables)
        wanted = np.arange(declared) if asked is None else np.array(asked, np.int64)
        cut = list(forced.observed)
        values, log_evidence = Elimination(
            self._objects, observed, findings.likelihoods, cut, wanted, memory
        ).marginals()
        return Posterior(self._variables, self._numbers(asked), values, log_evidence, None)

    def _question(self, evidence: NamedEvidence, *rest: Any, **keywords: Any) -> Question:
        if self.evidence:
            given = self._variables.findings(evidence)
            for variable, state in given.observed.items():
                if self.skeleton.observed[variable] not in (-1, state):
                    name = self.variables[variable]
                    cause = f"the evidence is impossible: the model states that {name}={self.evidence[name]}"
                    raise ImpossibleError(cause, "Remove one of the two.")
            question = super()._question({**(evidence or {}), **self.evidence}, *rest, **keywords)
            return question._replace(findings=question.findings._replace(likelihoods=given.likelihoods))
        return super()._question(evidence, *rest, **keywords)

    def _lower(self, cut: frozenset[int]) -> Lowered:
        grounding = self._grounding
        assembly, tabled = Assembly(grounding.sizes), np.ones(len(grounding.sizes), bool)
        tabled[list(cut)] = False
        needed, _ = grounding.arcs.ancestry(np.arange(grounding.declared), list(cut))
        tabled[np.setdiff1d(np.arange(len(tabled)), needed, assume_unique=True)] = False
        for children, parents, definition, *_ in grounding.families:
            assembly.family(children[tabled[children]], parents[tabled[children]], definition)
        for size in np.unique(grounding.sizes[~tabled]).tolist():
            idle = np.flatnonzero(~tabled & (grounding.sizes == size))
            assembly.tied(idle[idle < grounding.declared, None], np.ones(size))
            assembly.tied(idle[idle >= grounding.declared, None], np.eye(1, size)[0])
        graph = assembly.graph()
        factors = np.empty(assembly.count, np.int64)
        factors[graph.scope_variables[graph.scope_starts[1:] - 1]] = np.arange(assembly.count)
        counts = np.diff(graph.scope_starts)[factors] - 1
        parents = graph.scope_variables[spans(graph.scope_starts[factors], counts)[1]]
        order, _ = Arcs(np.append(0, counts.cumsum()), parents).ancestry(np.arange(assembly.count))
        return Lowered(graph, order, [])

    def _irrelevant(self, needed: list[int], cut: frozenset[int]) -> frozenset[int]:
        idle = np.ones(len(self._grounding.sizes), bool)
        idle[self._grounding.arcs.ancestry(np.array(needed, np.int64), list(cut))[0]] = False
        return frozenset(np.flatnonzero(idle[: self._grounding.declared]).tolist())

    def _counts(self) -> dict[str, int]:
        skeleton = self.skeleton
        return {
            "classes": len(skeleton.classes),
            "instances": len(skeleton),
            "variables": self._grounding.declared,
        }

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "evidence"}
