"""Structured variable elimination (Pfeffer 2000): one question, answered object by object.

Only the ancestors of what is asked or observed take part. Each instance's inside is summed out down to its
interface, once for all that have the same build and evidence. Instances with the same interface then merge
into one factor, and so does a crowd that only aggregates read. One junction tree answers what is left.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm.inference.graph import FactorGraph, Floats, Integers
from cprm.inference.junction import JunctionTree
from cprm.inference.refusals import ImpossibleError
from cprm.relational.aggregates import Statistic
from cprm.relational.assembly import Assembly
from cprm.relational.crowds import Tally
from cprm.relational.objects import Build, Objects
from cprm.relational.rows import alike, groups, spans, take

_CASES_EACH = 8
"""Passes over a class's inside that one instance of it is worth."""
_FEW = 16
"""Odd instances of a large class cost less in the last junction tree than in one of their own."""
_INTERFACE = 256
"""The most combinations of values that an interface may have."""
_CROWD = 32
"""Instances from which squaring beats listing them."""
_SQUARING = 1 << 18
"""The most entries of one step of squaring."""

Flags = NDArray[np.bool_]


class _Inside(NamedTuple):
    """Instances whose insides were summed out, with what it takes to get their marginals back."""

    variables: Integers
    """[instance, variable inside]"""
    kinds: Integers
    """[instance] Which evidence it has."""
    marginals: Floats
    """[evidence, values of the interface, state of a variable inside]"""
    starts: Integers
    """[instance] Where the table over its interface begins."""


class Elimination:
    """`observed[variable]` is a state or -1. Variables in `cut` lose their tables."""

    def __init__(
        self,
        objects: Objects,
        observed: Integers,
        likelihoods: Mapping[int, Floats],
        cut: Sequence[int],
        asked: Integers,
        memory: float,
    ) -> None:
        self._objects, self._observed, self._memory = objects, observed, memory
        grounding = objects.grounding
        self._sizes = grounding.sizes
        self._assembly = Assembly(self._sizes)
        self._insides: list[_Inside] = []
        self._joined: dict[int, list[int]] = {}
        """Aggregate -> the helpers that stand for crowds among its sources."""
        self._asked, self._pending, self._exported, self._in_crowd = np.zeros((4, len(self._sizes)), bool)
        self._asked[asked] = True
        self._certain = asked[observed[asked] >= 0]
        soft = np.fromiter(likelihoods, np.int64)
        needed, _ = grounding.arcs.ancestry(np.concatenate([asked, np.flatnonzero(observed >= 0), soft]), cut)
        self._pending[needed] = True
        self._pending[list(cut)] = False
        live = self._pending[objects.crossings.children]
        self._crossings = objects.crossings.where(live)
        self._exported[self._crossings.parents] = True
        self._pinned = np.zeros_like(self._exported)
        """Variables that something other than an aggregate needs outside their instance."""
        self._pinned[self._crossings.parents[self._crossings.marks == 0]] = True
        for variables in (soft, list(cut)):
            self._exported[variables] = self._pinned[variables] = True
        for variable, likelihood in likelihoods.items():
            self._assembly.tied(np.array([[variable]]), likelihood)
        self._readers = np.zeros(len(self._sizes), np.uint64)
        np.add.at(self._readers, self._crossings.parents, self._crossings.marks)
        for build in objects.builds:
            self._eliminate_build(build)
        self._add_pending()

    def marginals(self) -> tuple[Floats, float]:
        """Those asked for, laid out by `Objects.state_starts`, and the log of the evidence's probability."""
        graph, kept = self._assembly.compact()
        count, starts = len(self._sizes), self._objects.state_starts
        case = np.full((1, len(kept)), -1)
        own = kept[: np.searchsorted(kept, count)]
        case[0, : len(own)] = self._observed[own]
        graph, case = _parted(graph, case)
        posteriors = np.zeros_like(graph.values) if self._insides else np.empty(0)
        row = (
            JunctionTree(graph, memory=self._memory).batch(case, posteriors)[0] if len(kept) else np.zeros(1)
        )
        log_evidence = row.item(-1) + self._assembly.log_scale
        if log_evidence == -np.inf:
            raise ImpossibleError
        values = np.zeros(starts[-1])
        _, positions = spans(starts[own], self._sizes[own])
        values[positions] = row[: len(positions)]
        for inside in self._insides:
            examples, pairs = alike(np.column_stack([inside.starts, inside.kinds]))
            weights = np.ones((len(examples), inside.marginals.shape[1]))
            if weights.shape[1] > 1:
                weights = posteriors[inside.starts[examples, None] + np.arange(weights.shape[1])]
            weights /= weights.sum(1, keepdims=True)
            found = np.zeros((len(examples), inside.marginals.shape[2]))
            for values_of_interface, weight in enumerate(weights.T):
                found += weight[:, None] * inside.marginals[inside.kinds[examples], values_of_interface]
            columns, states = spans(np.zeros_like(inside.variables[0]), self._sizes[inside.variables[0]])
            values[starts[inside.variables][:, columns] + states] = found[pairs]
        values[starts[self._certain] + self._observed[self._certain]] = 1
        return values, log_evidence

    def _eliminate_build(self, build: Build) -> None:
        """Instances go together if the same inputs and attributes form their interface."""
        count = len(build.parents)
        pending = self._pending.take(build.variables.T[:count]).T
        rows = np.flatnonzero(pending.any(1))
        if len(rows) < 2:
            return
        variables, pending = take(build.variables, rows), take(pending, rows)
        outside = np.zeros(variables.shape, bool, order="F")
        outside[:, :count] = self._exported.take(variables.T[:count]).T
        for attribute, columns in enumerate(build.parents):
            for column in columns[columns >= count]:
                outside[:, column] |= pending[:, attribute]
        held = outside[:, :count] & ~pending
        for group in groups(np.hstack([outside, held])):
            if len(group) > max(1, min(_FEW, len(rows) // 100)):
                # An attribute that only some of them need sums to 1 in the others.
                tabled = np.flatnonzero(take(pending, group).any(0))
                self._eliminate(build, take(variables, group), tabled, np.flatnonzero(outside[group[0]]))

    def _eliminate(self, build: Build, variables: Integers, tabled: Integers, interface: Integers) -> None:
        sizes = self._sizes[variables[0]]
        shape = sizes[interface].tolist()
        if (width := math.prod(shape)) > _INTERFACE:
            return
        inner = np.array(sorted({*tabled.tolist()} - {*interface.tolist()}), np.int64)
        if not len(inner) and self._pinned.take(variables.T[tabled]).any(0).all():
            return  # Nothing would be summed out, and no two would merge.
        evidence = self._observed.take(variables.T[inner]).T
        examples, kinds = alike(evidence)
        if len(examples) * width > _CASES_EACH * len(variables):
            return
        local = Assembly(sizes)
        for column in tabled.tolist():
            local.family(np.array([column]), build.parents[column][None], build.definitions[column])
        local.tied(interface[:, None], np.ones(max(shape, default=0)))
        graph, kept = local.compact()
        cases = np.full((len(examples), width, len(kept)), -1)
        cases[:, :, np.searchsorted(kept, inner)] = evidence[examples, None]
        cases[:, :, np.searchsorted(kept, interface)] = np.indices(shape).reshape(len(shape), width).T
        results = JunctionTree(graph, memory=self._memory).batch(cases.reshape(-1, len(kept)))
        results = results.reshape(len(examples), width, -1)
        self._pending[variables.T[tabled].ravel()] = False
        logs, scopes = results[:, :, -1], variables[:, interface]
        asked = np.asarray(self._asked.take(variables.T[: len(build.parents)]).any(0))
        rest = self._merge_crowds(scopes, int((interface < len(build.parents)).sum()), logs, kinds, ~asked)
        starts = self._merge(take(scopes, rest), logs, kinds[rest])
        if len(inner) and len(wanted := np.flatnonzero(asked[rest])):
            _, states = spans(graph.state_starts[np.searchsorted(kept, inner)], sizes[inner])
            rows = rest[wanted]
            self._insides.append(
                _Inside(variables[rows[:, None], inner], kinds[rows], results[:, :, states], starts[wanted])
            )

    def _merge(self, scopes: Integers, logs: Floats, kinds: Integers) -> Integers:
        """One factor for all instances with the same interface. Give where each one's table begins."""
        if not len(scopes):
            return kinds
        examples, places = alike(scopes)
        pairs, counts = np.unique(places * len(logs) + kinds, return_counts=True)
        firsts = np.searchsorted(pairs, np.arange(len(examples)) * len(logs))
        totals = np.add.reduceat(counts[:, None] * logs[pairs % len(logs)], firsts)
        if not scopes.shape[1]:
            self._assembly.log_scale += totals.item()
            return np.full(len(scopes), -1)
        return self._assembly.logarithmic(scopes[examples], totals)[places]

    def _merge_crowds(
        self, scopes: Integers, outputs: int, logs: Floats, kinds: Integers, free: Flags
    ) -> Integers:
        """Merge instances with the same inputs, whose first `outputs` variables the same aggregates read.

        Give the positions of the others.
        """
        rest = np.ones(len(scopes), bool)
        own = scopes[:, :outputs]
        rows = np.flatnonzero(free & ~self._pinned.take(own.T).any(0))
        if outputs and len(rows) >= _CROWD:
            candidates = take(scopes, rows).T
            readers = self._readers.take(candidates[:outputs]).view(np.int64)
            _, crowds = alike(np.vstack([readers >> 32, readers & 0xFFFFFFFF, candidates[outputs:]]).T)
            sizes = np.bincount(crowds)
            large = sizes[crowds] >= max(_CROWD, len(self._crossings.parents) // 1000)
            for members in groups(crowds[large, None]):
                crowd = rows[large][members]
                rest[crowd] = not self._merge_crowd(take(scopes, crowd), outputs, logs, kinds[crowd])
        return np.flatnonzero(rest)

    def _merge_crowd(self, scopes: Integers, outputs: int, logs: Floats, kinds: Integers) -> bool:
        """Add a factor over the crowd's inputs and its part of each aggregate, unless that is too large."""
        own, inputs = scopes[:, :outputs], scopes[0, outputs:]
        shape = self._sizes[own[0]].tolist()
        states = np.indices(shape).reshape(outputs, -1)
        numbers: dict[int, list[Integers]] = {}
        for column, variable in enumerate(own[0]):
            for arc in np.flatnonzero(self._crossings.parents == variable):
                child = self._crossings.children.item(arc)
                numbering = self._statistic(child).numbers[self._crossings.places[arc]]
                numbers.setdefault(child, []).append(numbering[states[column]])
        aggregates = [self._statistic(child) for child in numbers]
        evidence = np.vstack([kinds, self._observed.take(own.T)]).T
        examples, kinds = alike(evidence)
        size = math.prod(len(each.outcomes) for each in aggregates)
        if len(examples) * logs.shape[1] // states.shape[1] * size**2 > _SQUARING:
            return False
        evidence = evidence[examples]
        fits = ((evidence[:, 1:, None] < 0) | (evidence[:, 1:, None] == states)).all(1)
        tables = logs[evidence[:, 0]].reshape(len(examples), states.shape[1], -1).transpose(0, 2, 1)
        tally = Tally(aggregates)
        shares = tally.share(np.where(fits[:, None], tables, -np.inf), tally.state(list(numbers.values())))
        helpers = self._assembly.variables(np.array(tally.sizes))
        total = tally.total(shares, np.bincount(kinds))
        self._assembly.logarithmic(np.append(inputs, helpers)[None], total.reshape(1, -1))
        self._in_crowd[own] = True
        for child, helper in zip(numbers, helpers.tolist(), strict=True):
            self._joined.setdefault(child, []).append(helper)
        return True

    def _statistic(self, variable: int) -> Statistic:
        definition = self._objects.grounding.families[self._objects.families[variable]].definition
        assert isinstance(definition, Statistic)
        return definition

    def _add_pending(self) -> None:
        """Add the tables that are not summed out yet, with crowds in place of their members."""
        grounding = self._objects.grounding
        for child, helpers in self._joined.items():
            whole, parents = self._statistic(child), grounding.arcs.parents[grounding.arcs.starts[child] :]
            places = np.flatnonzero(~self._in_crowd[parents[: len(whole.numbers)]])
            numbers = [
                *(whole.numbers[each] for each in places),
                *[np.arange(len(whole.outcomes))] * len(helpers),
            ]
            statistic = Statistic.of(whole.kind, numbers, whole.outcomes, whole.shape[-1])
            self._assembly.family(np.array([child]), np.append(parents[places], helpers)[None], statistic)
            self._pending[child] = False
        for position in np.flatnonzero(np.bincount(self._objects.families[self._pending])).tolist():
            children, parents, definition, *_ = grounding.families[position]
            rows = self._pending[children]
            self._assembly.family(children[rows], parents[rows], definition)


def _parted(graph: FactorGraph, case: Integers) -> tuple[FactorGraph, Integers]:
    """Each factor gets its own copy of an observed variable, so the plan sees what evidence separates."""
    slots = np.flatnonzero(case[0].take(graph.scope_variables) >= 0)
    keeps = np.empty_like(graph.sizes)
    keeps[graph.scope_variables[slots]] = slots
    slots = slots[keeps[graph.scope_variables[slots]] != slots]
    copied, variables = graph.scope_variables[slots], graph.scope_variables.copy()
    variables[slots] = len(graph.sizes) + np.arange(len(slots))
    sizes = np.append(graph.sizes, graph.sizes[copied])
    parted = graph._replace(sizes=sizes, state_starts=np.append(0, sizes.cumsum()), scope_variables=variables)
    return parted, np.hstack([case, case[:, copied]])
