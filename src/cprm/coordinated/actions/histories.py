"""A theory unrolled along the strings of actions that a question names, which share their beginnings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import and_, not_, or_
from typing import NamedTuple

from cprm import limits
from cprm.coordinated.actions.domain import Cause, Domain
from cprm.coordinated.actions.formulas import Formula, among, holds, reach, union
from cprm.coordinated.actions.groups import Group, Outcomes
from cprm.coordinated.actions.laws import Law, Precondition, cited
from cprm.coordinated.actions.views import Graph, View, constant, mapped
from cprm.errors import Location
from cprm.inference.graph import Integers
from cprm.limits.actions import CELLS, STEPS

_TRUE, _FALSE, _NOTHING = constant(True), constant(False), constant(0)


class Obstacle(NamedTuple):
    """Something that may stop an action: a precondition, or else changes that a group cannot make."""

    step: int
    action: str
    passed: View
    ban: Precondition | None = None
    group: int = 0
    changes: View = _NOTHING


@dataclass
class Situation:
    """After one string of actions. Where the last is impossible, the states mean nothing."""

    states: list[View]
    """By group."""
    possible: int
    """The values that fluents may have."""
    obstacles: list[Obstacle]
    """To the last action."""
    following: dict[str, "Situation"] = field(default_factory=dict)


class Histories:
    """With `explicit`, each uncertain state is a variable of its own, so that it can be maximised over."""

    def __init__(self, domain: Domain, *, explicit: bool = False) -> None:
        self.domain, self.graph, self._explicit, self._steps = domain, Graph(), explicit, 0
        states = list(map(self.graph.chance, domain.starts))
        self._root = Situation(states, union(state for each in states for state in each.values), [])

    def path(self, actions: Sequence[str]) -> list[Situation]:
        """The initial situation, and the one after each action."""
        self._check(len(actions))
        found = [self._root]
        for step, name in enumerate(actions, 1):
            if name not in found[-1].following:
                self._steps += 1
                if self._steps > len(actions):
                    self._check(self._steps)
                found[-1].following[name] = self._next(found[-1], name, step)
            found.append(found[-1].following[name])
        return found

    def fact(self, formula: Formula, actions: Sequence[str]) -> list[View]:
        """What is all true if the actions can be done and the formula holds after them."""
        path = self.path(actions)
        return [
            *(each.passed for each in obstacles(path)),
            *(self.test((each,), path[-1]) for each in formula),
        ]

    def test(self, formula: Formula, situation: Situation) -> View:
        if not holds(formula, situation.possible):
            return _FALSE
        if not formula:
            return _TRUE
        home = self.domain.home(read := reach(formula))
        if not read & ~self.domain.groups[home].mask:
            return mapped(partial(holds, formula), situation.states[home])
        if len(formula) > 1:
            return self.every(self.test((clause,), situation) for clause in formula)
        values, parts, _ = formula[0]
        atoms = [among(values & each) for each in self.domain.vocabulary.owners(values & situation.possible)]
        return mapped(not_, self.every(mapped(not_, self.test(each, situation)) for each in (*atoms, *parts)))

    def every(self, tests: Iterable[View]) -> View:
        listed = list(tests)
        return _FALSE if _FALSE in listed else reduce(partial(self.graph.combine, and_), listed, _TRUE)

    def explain(self, obstacle: Obstacle, run: Integers) -> tuple[str, Location | None]:
        """Why an action is impossible when the variables have these states, and where that is written."""
        head = f"{obstacle.action} is impossible at step {obstacle.step}"
        if obstacle.ban:
            return f"{head}, because of {cited([obstacle.ban])}", obstacle.ban.where
        group, asked = (
            self.domain.groups[obstacle.group],
            obstacle.changes.values[run[obstacle.changes.variable]],
        )
        formulas = {bit: change.formula for change, bit in group.changes.items() if bit & asked}
        effects: list[tuple[Law, Formula]] = [
            (cause.law, formulas[changes[obstacle.group]])
            for cause in self.domain.actions[obstacle.action].causes
            for _, changes in cause.outcomes
            if changes.get(obstacle.group) in formulas
        ]
        if blamed := group.clash([*group.constraints, *effects]):
            return f"{head}, because no state satisfies {cited(blamed)}", blamed[-1].where
        how = "firing them forward" if group.forward else "any change that the dependencies allow"
        laws = cited(law for law, _ in effects)
        return f"{head}, because the constraints are not restored after {laws} by {how}", effects[0][0].where

    def _check(self, steps: int) -> None:
        limit = min(STEPS, CELLS // len(self.domain.groups))
        limits.check("actions in a question about this theory", steps, limit, "Ask about fewer.")

    def _next(self, before: Situation, name: str, step: int) -> Situation:
        action, graph = self.domain.actions[name], self.graph
        found = [
            Obstacle(step, name, mapped(not_, self.test(where, before)), law) for law, where in action.bans
        ]
        asked: dict[int, View] = {}
        for cause in action.causes:
            if (applies := self.test(cause.condition, before)) != _FALSE:
                for at, changes in self._changes(cause, applies).items():
                    asked[at] = graph.combine(or_, asked[at], changes) if at in asked else changes
        states, possible = before.states.copy(), before.possible
        for at, changes in asked.items():
            group = self.domain.groups[at]
            after = graph.draw(partial(_results, group), states[at], changes)
            if min(after.values) < 0:
                found.append(Obstacle(step, name, mapped(lambda state: state > 0, after), None, at, changes))
                after = mapped(abs, after)
            states[at] = graph.narrow(after) if self._explicit else after
            possible = possible & ~group.mask | union(after.values)
        return Situation(states, possible, [each for each in found if each.passed != _TRUE])

    def _changes(self, cause: Cause, applies: View) -> dict[int, View]:
        """What a law asks of each group."""
        if len(cause.outcomes) == 1:
            return {at: mapped(bit.__mul__, applies) for at, bit in cause.outcomes[0][1].items()}
        shares = {number: share for number, (share, _) in enumerate(cause.outcomes)}
        chosen = self.graph.draw(lambda true, _: shares if true else {-1: 1.0}, applies, _NOTHING)
        asked = [*(changes for _, changes in cause.outcomes), {}]
        return {
            at: mapped([changes.get(at, 0) for changes in asked].__getitem__, chosen)
            for at in dict.fromkeys(at for changes in asked for at in changes)
        }


def obstacles(path: Iterable[Situation]) -> list[Obstacle]:
    return [each for situation in path for each in situation.obstacles]


def _results(group: Group, state: int, changes: int) -> Outcomes:
    """A group that cannot make its changes keeps its state, with a minus sign."""
    return group.results(state, changes) or {-state: 1.0}
