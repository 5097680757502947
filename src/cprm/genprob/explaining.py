"""Mandatory causation: the search back from goals to causes, which posits objects as it needs them.

Variables stay unbound for as long as they can, so that goals may come to share a cause. Only when nothing is
left to explain does each become an object: a new one if it is posited, or one that is known.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cprm.genprob.bounds import Bounds
from cprm.genprob.clauses import Atoms, Clause
from cprm.genprob.conditionals import SAME, New, is_ground, places, variables_of
from cprm.genprob.landmarks import Landmarks
from cprm.genprob.program import Program, blurred, varying
from cprm.genprob.state import (
    Chain,
    Conflict,
    Demand,
    Instance,
    State,
    Step,
    chained,
    distinct,
    items,
)
from cprm.logic.terms import Term, Var, substitute, unify, variables

_KNOWN, _POSITED, _FRESH = range(3)
"""What a variable can be: a known object, also a posited one, or also one that an effect makes."""
_LOOKS = 16
"""Atoms or keys that take as long to compare as a step takes."""
_SHALLOW = 4
"""Goals no deeper than this have not had time to grow."""


class _Use(NamedTuple):
    """A clause with one outcome, under variables of its own. With no clause, an assumption."""

    clause: Clause | None
    outcome: int
    atoms: Atoms
    premises: Atoms = ()
    key: Term = Term("")
    names: tuple[tuple[Var, Var], ...] = ()
    """Each of the clause's variables, and its own."""


class _Node(NamedTuple):
    bound: float
    spent: float
    met: int
    """A bit for each landmark."""
    todo: Chain
    """A goal, with those that it serves, their number and its pattern; or a use whose premises are done."""
    bindings: dict[Var, Any]
    done: dict[str, Atoms]
    """The atoms explained so far, by predicate. A goal may share only these, so no atom supports itself."""
    alike: dict[Clause | None, Atoms]
    """The keys of the finished uses of each clause."""
    uses: Chain
    size: int


class Explanations:
    """Iterating puts the state through each way to make some demands true."""

    def __init__(
        self, state: State, bounds: Bounds, demands: Sequence[Demand], landmarks: Landmarks, met: int
    ) -> None:
        self._state, self._bounds, self._landmarks, self._program = state, bounds, landmarks, state.program
        self._variables: dict[Var, tuple[str, int]] = {}
        """Those of the demands: each one's sort, and that it is posited."""
        goals = []
        for number, demand in enumerate(demands):
            own = {each: Var(f"{each.name} -{number}") for each in variables_of(demand.options[0])}
            goals += [substitute(atom, own) for atom in demand.options[0]]
            for place, value in (each for atom in demand.options[0] for each in places(atom)):
                if value in own:
                    self._variables[own[value]] = (state.program.sorts.at(place), _POSITED)
        self._root = _Node(
            0.0, 0.0, met, chained((goal, None, 0, goal) for goal in goals), {}, {}, {}, None, 0
        )
        self._failure = Conflict(
            "unexplained", tuple(a for each in demands for a in each.options[0]), demands[0].source
        )

    def __call__(self, base: float, weighs: bool) -> Iterator[bool]:
        """`base` is the least cost of all that the explanation does not decide.

        `weighs` says whether the mass of a cut branch can be told.
        """
        state, bounds, landmarks = self._state, self._bounds, self._landmarks
        start, base = state.mark(), base + landmarks.total
        state.conflict = state.conflict or self._failure
        stack = [self._root._replace(bound=base - landmarks.value(self._root.met))]
        wary = False  # Once a whole explanation has met a conflict, their beginnings are tried too.
        while stack:
            node = stack.pop()
            if not self._admits(node, weighs):
                continue
            state.spend()
            if node.todo:
                if wary and node.uses and node.todo[0][2] == 0 and self._doomed(node):
                    continue
                stack += self._expand(node, base)
                continue
            for bindings, posited in self._groundings(node):
                state.agenda.plan = (landmarks, node.met)
                if self._commit(node, bindings, posited):
                    yield True
                else:
                    wary = all(not (each.different and each.outcomes) for each in self._program.clauses)
                state.restore(start)
                if node.bound >= bounds.beaten:
                    break

    def _admits(self, node: _Node, weighs: bool) -> bool:
        bounds = self._bounds
        if node.bound >= bounds.beaten:
            return False
        goal, _, depth, _ = node.todo[0] if node.todo else (None, None, 0, None)
        deep = goal and depth > bounds.depth and goal.functor in self._program.recursive
        if deep or node.bound > bounds.ceiling:
            bounds.cut(node.bound, self._sure_cost(node) if weighs else None)
            return False
        return True

    def _doomed(self, node: _Node) -> bool:
        """Whether the uses so far conflict even if all variables are new objects. Merging them is no cure."""
        state, start = self._state, self._state.mark()
        before, state.conflict = state.conflict, None
        doomed = not self._commit(node, *next(self._groundings(node, all_new=True)))
        conflict, state.conflict = state.conflict, before
        state.restore(start)
        compares = (
            conflict and conflict.source and any(a.functor == SAME for a, _ in conflict.source.literals())
        )
        return doomed and not compares

    def _sure_cost(self, node: _Node) -> float:
        """That of the choices which all models below the node have in common."""
        uses = [*items(node.uses), *(each for each in items(node.todo) if isinstance(each, _Use))]
        costs = {
            Instance(use.clause, key.args): use.clause.outcomes[use.outcome].cost
            for use in uses
            if use.clause and is_ground(key := substitute(use.key, node.bindings))
        }
        return self._state.agenda.cost + sum(costs[each] for each in costs if each not in self._state.decided)

    def _expand(self, node: _Node, base: float) -> list[_Node]:
        """The children of a node, the most promising last."""
        bound, spent, met, todo, bindings, done, alike, uses, count = node
        assert todo
        (goal, served, depth, need), rest = todo
        state, landmarks, beaten = self._state, self._landmarks, self._bounds.beaten
        goal = substitute(goal, bindings)
        pattern = blurred(goal)
        ground = pattern == goal
        shared = [
            each for atom in done.get(goal.functor, ()) if (each := unify(goal, atom, bindings)) is not None
        ]
        state.spend(len(done.get(goal.functor, ())) // _LOOKS)
        if goal in state.facts or any(len(each) == len(bindings) for each in shared):
            return self._finish(node, bindings, rest)
        if goal in state.denied or self._circles((goal, served), bindings):
            return []
        if depth > _SHALLOW:
            state.check_size(goal)
        if not ground and state.facts:
            shared += [bindings | each for each in state.facts.join([goal])]
        if len(shared) > _LOOKS and (use := _next_use(rest)):
            # Most would make the use one that there is already, which `_finish` takes long to find.
            taken = {substitute(each, bindings) for each in alike.get(use.clause, ()) if use.clause}
            shared = [each for each in shared if substitute(use.key, each) not in taken]
        children = [child for each in shared for child in self._finish(node, each, rest)]
        if self._program.assumable(goal):
            children += self._finish(node, bindings, (_Use(None, 0, (goal,)), rest))
        if (soles := self._program.soles) and not ground:
            pairs = zip(pattern.args, need.args, strict=True)
            pattern = Term(goal.functor, tuple(b if type(a) is Var and b in soles else a for a, b in pairs))
        served, reached = (goal, served), base + spent
        for action in landmarks.actions(pattern):
            clause, number, position = action.way[:3]
            cost, now = clause.outcomes[number].cost, met | action.meets
            if (least := reached + cost - landmarks.value(now)) >= beaten:
                continue
            use = _renamed(self._program, clause, number, count)
            if (unified := unify(goal, use.atoms[position], bindings)) is None:
                continue
            todo = (use, rest)
            for at in reversed(range(len(use.premises))):
                todo = ((use.premises[at], served, depth + 1, action.way.needs[at]), todo)
            child = _Node(max(least, bound), spent + cost, now, todo, unified, done, alike, uses, count + 1)
            children += [child] if use.premises else self._finish(child, unified, todo)
        children.sort(key=lambda child: child.bound)
        return children[::-1]

    def _circles(self, goals: Chain, bindings: dict[Var, Any]) -> bool:
        """Whether a goal, or one that it serves, has become one of those that it is to explain."""
        recursive = self._program.recursive
        atoms = [substitute(each, bindings) for each in items(goals) if each.functor in recursive]
        self._state.spend(len(atoms) // _LOOKS)
        return len(set(atoms)) < len(atoms)

    def _finish(self, node: _Node, bindings: dict[Var, Any], todo: Chain) -> list[_Node]:
        """The node after a goal is met: none if that has made an instance be decided twice."""
        done, alike, uses = node.done, node.alike, node.uses
        while todo and type(todo[0]) is _Use:
            use, todo = todo
            if self._repeats(use, alike, bindings):
                return []
            done, uses = dict(done), (use, uses)
            alike = alike | {use.clause: (*alike.get(use.clause, ()), use.key)}
            for atom in use.atoms:
                done[atom.functor] = (*done.get(atom.functor, ()), atom)
        if (use := _next_use(todo)) and self._repeats(use, alike, bindings):
            return []
        return [_Node(node.bound, node.spent, node.met, todo, bindings, done, alike, uses, node.size)]

    def _repeats(self, use: _Use, alike: dict[Clause | None, Atoms], bindings: dict[Var, Any]) -> bool:
        if use.clause is None or not (use.clause in alike or self._state.decided):
            return False
        self._state.spend(len(alike.get(use.clause, ())) // _LOOKS)
        key = substitute(use.key, bindings)
        return (use.clause, key.args) in self._state.decided or any(
            substitute(each, bindings) == key for each in alike.get(use.clause, ())
        )

    def _groundings(self, node: _Node, all_new: bool = False) -> Iterator[tuple[dict[Var, Any], list[New]]]:
        """Each way to give objects to the variables that are left. A fresh one may stay, for `_commit`."""
        ranges, assumed = list(self._variables.items()), list[Term]()
        for use in items(node.uses):
            assumed += use.atoms if use.clause is None else ()
            for name, own in use.names:
                kind = _POSITED if name in use.clause.source.posited else _KNOWN
                ranges.append((own, (use.clause.sorts[name], kind if name in use.clause.keys else _FRESH)))
        free: dict[Var, tuple[str, int]] = {}
        for own, (sort, kind) in ranges:
            if isinstance(value := substitute(own, node.bindings), Var):
                free[value] = (sort, max(kind, free.get(value, (sort, kind))[1], _POSITED * all_new))
        # A fresh object of which something is assumed may be a known one, of which that is needed anyway.
        open_ = variables_of(substitute(atom, node.bindings) for atom in assumed)
        order = [each for each in free if free[each][1] != _FRESH or each in open_]
        order.sort(key=lambda each: -free[each][1])
        if not order:
            yield node.bindings, []
            return
        stack = [self._objects(node, order[0], *free[order[0]], node.bindings, ())]
        while stack:
            if (found := next(stack[-1], None)) is None:
                stack.pop()
            elif len(stack) < len(order):
                stack.append(self._objects(node, order[len(stack)], *free[order[len(stack)]], *found))
            else:
                self._state.spend()
                yield found[0], [each for _, each in found[1]]

    def _objects(
        self,
        node: _Node,
        variable: Var,
        sort: str,
        kind: int,
        bindings: dict[Var, Any],
        made: tuple[tuple[str, New], ...],
    ) -> Iterator[tuple[dict[Var, Any], tuple[tuple[str, New], ...]]]:
        """The bindings with an object for one more variable, and the objects `made` so far."""
        state = self._state
        if kind == _FRESH:
            yield bindings, made
        elif kind == _POSITED:
            new = state.object((len(state.posited) + len(made), variable.name.partition(" ")[0]), variable)
            yield bindings | {variable: new}, (*made, (sort, new))
        keys = [(use.clause, substitute(use.key, bindings)) for use in items(node.uses) if use.clause]
        moved = [each for each in keys if variable in variables(each[1])]
        others = {(clause, key.args) for clause, key in keys}
        for member in dict.fromkeys([*state.members(sort), *(each for own, each in made if own == sort)]):
            # Two uses must not become one instance.
            now = {(clause, substitute(key, {variable: member}).args) for clause, key in moved}
            if len(now) == len(moved) and others.isdisjoint(now) and state.decided.keys().isdisjoint(now):
                yield bindings | {variable: member}, made
            else:
                state.spend()

    def _commit(self, node: _Node, bindings: dict[Var, Any], posited: list[New]) -> bool:
        state, bindings = self._state, dict(bindings)
        state.posited += posited
        uses = list(items(node.uses))[::-1]
        # Fresh objects get their names first, since an assumption about one may come before its making.
        for use in uses:
            if use.clause and is_ground(key := substitute(use.key, bindings)):
                for name, own in use.names[len(key.args) :]:
                    if isinstance(value := substitute(own, bindings), Var):
                        new = state.object((Instance(use.clause, key.args), name), name)
                        bindings[value] = state.aliases.get(new, new)
        for use in uses:
            if not all(is_ground(substitute(each, bindings)) for each in (use.key, *use.atoms)):
                return False
            if use.clause is None:
                atom = substitute(use.atoms[0], bindings)
                if self._program.caused(atom):
                    return False
                state.record(Step(None, 0, (atom,), guess=True))
                continue
            instance = Instance(use.clause, substitute(use.key, bindings).args)
            known = {name: substitute(own, bindings) for name, own in use.names}
            if instance in state.decided or not (
                distinct(use.clause, known) and state.decide(instance, use.outcome, known)
            ):
                return False
        return state.propagate()


def _next_use(todo: Chain) -> _Use | None:
    return next((each for each in items(todo) if type(each) is _Use), None)


@lru_cache(maxsize=1 << 14)
def _renamed(program: Program, clause: Clause, number: int, count: int) -> _Use:
    outcome = clause.outcomes[number]
    own = {each: Var(f"{each.name} {count}") for each in varying(clause, outcome)}
    atoms, premises = (
        tuple(substitute(atom, own) for atom in each) for each in (outcome.atoms, program.premises(clause))
    )
    return _Use(
        clause,
        number,
        atoms,
        premises,
        Term("", tuple(own[each] for each in clause.keys)),
        tuple(own.items()),
    )
