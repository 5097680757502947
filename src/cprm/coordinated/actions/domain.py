"""A description with its names checked, its fluents in groups, and its laws shared out among them."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from cprm.coordinated.actions.formulas import Formula, Vocabulary, bits, reach, union
from cprm.coordinated.actions.groups import Change, Group, Parents
from cprm.coordinated.actions.laws import (
    Constraint,
    Dependency,
    Description,
    Effect,
    Fluent,
    Law,
    Precondition,
    Proposition,
    Release,
)
from cprm.coordinated.actions.syntax import parse
from cprm.errors import Error, located, unknown
from cprm.logic.expressions import Apply, Expression
from cprm.logic.graphs import groups


class Cause(NamedTuple):
    law: Effect | Release
    condition: Formula
    outcomes: list[tuple[float, dict[int, int]]]
    """Probabilities that sum to 1, each with the change that it asks of some groups. Both are by number."""


class Action(NamedTuple):
    bans: list[tuple[Precondition, Formula]]
    """Each with where it forbids the action."""
    causes: list[Cause]


class Domain:
    """Fluents are in one group if a constraint, a dependency or a disjunctive effect links them."""

    def __init__(self, description: Description) -> None:
        self.vocabulary = vocabulary = Vocabulary(description.fluents)
        self.actions = {name: Action([], []) for name in description.actions}
        self._formulas: dict[tuple[str, bool], Formula] = {}
        links = [[name] for name in vocabulary.states]
        for law in description.laws:
            with located(law.where):
                links += map(self._names, self._linked(law))
        members, forward = groups(links), description.ramification == "forward"
        self.groups = [Group(vocabulary, union(map(vocabulary.mask, each)), forward) for each in members]
        self.homes = {name: number for number, each in enumerate(members) for name in each}
        """The number of each fluent's group."""
        self.propositions: list[tuple[Proposition, Formula]] = []
        """What the value propositions say beyond each group's `initially`."""
        self._add_dependencies([law for law in description.laws if isinstance(law, Dependency)])
        for law in description.laws:
            with located(law.where):
                self._add(law)
        for fluent in description.fluents:
            self._add_priors(fluent)
        self.starts = [group.start() for group in self.groups]

    def formula(self, text: str, truth: bool = True) -> Formula:
        """An empty text is true."""
        if (text, truth) not in self._formulas:
            self._formulas[text, truth] = self.vocabulary.formula(parse(text) if text else 1.0, truth)
        return self._formulas[text, truth]

    def action(self, name: str) -> Action:
        if not isinstance(name, str) or name not in self.actions:
            raise unknown("action", name, self.actions)
        return self.actions[name]

    def home(self, mask: int) -> int:
        """The group of the highest of some bits. With none, any group will do."""
        return self.homes[self.vocabulary.atom(mask)[0]]

    def _names(self, mask: int) -> list[str]:
        return [self.vocabulary.atom(each)[0] for each in self.vocabulary.owners(mask)]

    def _linked(self, law: Law) -> list[int]:
        match law:
            case Effect():
                return [clause.reach for text, _ in law.outcomes for clause in self.formula(text)]
            case Constraint():
                return [reach(self.vocabulary.formula(each)) for each in _conjuncts(_tree(law))]
            case Dependency():
                return [union(map(self.vocabulary.mask, (law.fluent, *law.on))) | self._read(law.condition)]
        return []

    def _read(self, text: str) -> int:
        return union(self.vocabulary.owners(reach(self.formula(text)) | reach(self.formula(text, False))))

    def _shared_out(self, formula: Formula) -> dict[int, Formula]:
        found: dict[int, Formula] = {}
        for clause in formula:
            home = self.home(clause.reach)
            found[home] = (*found.get(home, ()), clause)
        return found

    def _add(self, law: Law) -> None:
        match law:
            case Effect():
                outcomes = [
                    (share, {at: Change(own) for at, own in self._shared_out(self.formula(text)).items()})
                    for text, share in law.outcomes
                ]
                self._add_cause(law, outcomes)
            case Release():
                masks: dict[int, int] = {}
                for mask in map(self.vocabulary.mask, law.fluents):
                    masks[self.home(mask)] = masks.get(self.home(mask), 0) | mask
                self._add_cause(law, [(1.0, {at: Change((), mask) for at, mask in masks.items()})])
            case Precondition():
                self.action(law.action).bans.append((law, self.formula(law.condition, not law.wanted)))
            case Constraint():
                for tree in _conjuncts(_tree(law)):
                    self._add_constraint(law, tree)
            case Proposition():
                self._add_proposition(law)

    def _add_cause(self, law: Effect | Release, outcomes: list[tuple[float, dict[int, Change]]]) -> None:
        if (rest := 1 - sum(share for share, _ in outcomes)) > 1e-15:
            outcomes.append((rest, {}))
        numbered = [
            (share, {at: self.groups[at].number(change) for at, change in changes.items()})
            for share, changes in outcomes
            if share
        ]
        self.action(law.action).causes.append(Cause(law, self.formula(law.condition), numbered))

    def _add_constraint(self, law: Constraint, tree: Expression) -> None:
        if not (formula := self.vocabulary.formula(tree)):
            return
        group = self.groups[self.home(reach(formula))]
        group.constraints.append((law, formula))
        if isinstance(tree, Apply) and tree.operator in ("->", "<->") and group.forward:
            sides = [self.vocabulary.formula(each) for each in tree.arguments]
            if not reach(formula) & union(group.parents):
                group.rules += [(sides[0], sides[1]), (sides[1], sides[0])][: 1 + (tree.operator == "<->")]

    def _add_proposition(self, law: Proposition) -> None:
        for name in law.actions:
            self.action(name)
        rest = []
        for clause in self.formula(law.formula):
            group = self.groups[self.home(clause.reach)]
            if law.actions or clause.reach & ~group.mask:
                rest.append(clause)
            elif group.initially and group.initially[-1][0] is law:
                group.initially[-1] = (law, (*group.initially[-1][1], clause))
            else:
                group.initially.append((law, (clause,)))
        if rest or law.actions:
            self.propositions.append((law, tuple(rest)))

    def _add_dependencies(self, laws: Iterable[Dependency]) -> None:
        order, written = TopologicalSorter[str](), {}
        for law in laws:
            mask, on = self.vocabulary.mask(law.fluent), union(map(self.vocabulary.mask, law.on))
            parents = Parents(on, self.formula(law.condition), self.formula(law.condition, False))
            self.groups[self.home(mask)].parents.setdefault(mask, []).append(parents)
            order.add(law.fluent, *self._names(on | self._read(law.condition)))
            written[law.fluent] = law.where
        try:
            order.prepare()
        except CycleError as error:
            cycle = error.args[1]
            cause = f"fluents depend on each other: {' -> '.join(cycle)}"
            raise Error(cause, "Remove one `depends_on`.", written[cycle[0]]) from None

    def _add_priors(self, fluent: Fluent) -> None:
        mask = self.vocabulary.mask(fluent.name)
        group = self.groups[self.home(mask)]
        known = union(
            each.fluents | reach(each.condition) | reach(each.otherwise)
            for each in group.parents.get(mask, ())
        )
        for row, condition, where in fluent.priors:
            with located(where):
                for name in self._names(self._read(condition) & ~union(self.vocabulary.owners(known))):
                    raise Error(
                        f"the prior of {fluent.name} reads {name}", f"Add `{fluent.name} depends_on {name}`."
                    )
                shares = dict(zip(bits(mask), row, strict=True))
                group.priors.setdefault(mask, []).append((self.formula(condition), shares))


def _tree(law: Constraint) -> Expression:
    return Apply("->", (parse(law.condition), parse(law.formula))) if law.condition else parse(law.formula)


def _conjuncts(tree: Expression) -> Iterator[Expression]:
    if isinstance(tree, Apply) and tree.operator == "and":
        for each in tree.arguments:
            yield from _conjuncts(each)
    else:
        yield tree
