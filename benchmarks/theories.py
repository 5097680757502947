"""Random action theories, written both in the model language and as an answer set program for clingo."""

from typing import NamedTuple

import clingo

import cprm

PATIENCE = 10
"""Seconds after which clingo is stopped. The time that it has used by then is counted."""
UNFINISHED = "unfinished"

# holds(F, V, T): the fluent F has the value V after T actions. The plan stops before an impossible action.
COMMON = """
#defined ban/2. #defined needs/3. #defined initially/2. #defined member/3. #defined constraint/1.
time(T) :- does(_, T).
{ holds(F, V, 0) : value(F, V) } = 1 :- fluent(F).
:- initially(F, V), not holds(F, V, 0).
reached(0).
met(L, T) :- law(L, A), does(A, T), reached(T - 1), holds(F, V, T - 1) : needs(L, F, V).
wanted(F, V, T) :- met(L, T), effect(L, F, V).
stuck(T) :- met(L, T), ban(L, _).
reached(T) :- time(T), reached(T - 1), not stuck(T).
finished :- last(T), reached(T).
final(F, V) :- last(T), holds(F, V, T).
#show final/2.
"""
# With no constraints, inertia is the usual default rule.
INERTIA = """
stuck(T) :- wanted(F, V, T), wanted(F, W, T), V < W.
touched(F, T) :- wanted(F, _, T).
holds(F, V, T) :- wanted(F, V, T), reached(T).
holds(F, V, T) :- holds(F, V, T - 1), reached(T), not touched(F, T).
"""
# Minimal change by saturation: every rival state breaks a law, makes a change that ours does not, or is ours.
# The plan may be declared `dead` only if every state breaks a law.
MINIMAL_CHANGE = """
{ dead(T) } :- time(T), reached(T - 1).
stuck(T) :- dead(T).
{ holds(F, V, T) : value(F, V) } = 1 :- fluent(F), time(T), reached(T).
:- wanted(F, V, T), reached(T), not holds(F, V, T).
:- constraint(C), reached(T), not holds(F, V, T) : member(C, F, V).
rival(F, V, T) : value(F, V) :- fluent(F), time(T).
beaten(T) :- rival(F, V, T), wanted(F, W, T), V != W.
other(F, V, T) :- rival(F, W, T), value(F, V), V != W.
beaten(T) :- constraint(C), time(T), other(F, V, T) : member(C, F, V).
beaten(T) :- reached(T), rival(F, V, T), not holds(F, V, T), not holds(F, V, T - 1).
same(F, T) :- rival(F, V, T), holds(F, V, T).
beaten(T) :- time(T), reached(T), same(F, T) : fluent(F).
beaten(T) :- time(T), not reached(T), not dead(T).
rival(F, V, T) :- beaten(T), value(F, V).
:- time(T), not beaten(T).
% Implied by the above, and only there to make the search fast: no change can be undone on its own.
spare(C, F, T) :- member(C, F, V), holds(F, V, T - 1), time(T).
spare(C, F, T) :- member(C, F, _), member(C, G, V), G != F, holds(G, V, T).
needed(F, T) :- member(C, F, _), time(T), not spare(C, F, T).
needed(F, T) :- wanted(F, _, T).
:- holds(F, V, T), time(T), not holds(F, V, T - 1), not needed(F, T).
"""


class Family(NamedTuple):
    fluents: int
    constraints: int
    unknown: int
    """Fluents with no initial value."""
    steps: int


class Theory:
    """An atom is a pair of numbers. A constraint says that its first atoms imply the last."""

    def __init__(self, rng, family, *, hazards):
        self.rng, count = rng, family.fluents
        self.sizes = [rng.choice((2, 2, 2, 3)) for _ in range(count)]
        state = [rng.randrange(size) for size in self.sizes]
        self.constraints = []
        while len(self.constraints) < family.constraints:
            *given, then = atoms = self.atoms(rng.randint(2, 3))
            if state[then[0]] == then[1] or any(state[f] != v for f, v in given):
                self.constraints.append(atoms)
        self.initially = rng.sample(list(enumerate(state)), count - family.unknown)
        self.actions = max(3, count // 2)
        self.effects = [
            (action, effect, self.atoms(rng.randint(0, 2)))
            for action in range(self.actions)
            for effect in ([*self.atoms(2), *self.atoms(1)] if hazards else self.atoms(rng.randint(1, 3)))
        ]
        self.bans = [(rng.randrange(self.actions), self.atoms(2))] * hazards
        self.plan = rng.choices(range(self.actions), k=family.steps)
        (self.claim,) = self.atoms(1)

    def atoms(self, count):
        return [
            (f, self.rng.randrange(self.sizes[f])) for f in self.rng.sample(range(len(self.sizes)), count)
        ]

    def text(self):
        def provided(atoms):
            return f" if {said(atoms)}" if atoms else ""

        lines = [
            f"fluent f{f}: {', '.join(f'v{v}' for v in range(size))}" for f, size in enumerate(self.sizes)
        ]
        lines += [f"action a{action}" for action in range(self.actions)]
        lines += [
            f"a{action} causes {said([effect])}{provided(given)}" for action, effect, given in self.effects
        ]
        lines += [f"impossible a{action}{provided(given)}" for action, given in self.bans]
        lines += [f"always {said(atoms[:-1])} -> {said(atoms[-1:])}" for atoms in self.constraints]
        return "\n".join([*lines, *(f"initially {said([atom])}" for atom in self.initially), ""])

    def program(self):
        facts = [f"fluent({f}). value({f}, 0..{size - 1})." for f, size in enumerate(self.sizes)]
        laws = [*self.effects, *((action, None, given) for action, given in self.bans)]
        for law, (action, effect, given) in enumerate(laws):
            facts += [f"law({law}, {action}).", *(f"needs({law}, {f}, {v})." for f, v in given)]
            facts.append(f"effect({law}, {effect[0]}, {effect[1]})." if effect else f"ban({law}, {action}).")
        for number, (*given, then) in enumerate(self.constraints):
            members = [then, *((f, w) for f, v in given for w in range(self.sizes[f]) if w != v)]
            facts += [f"constraint({number}).", *(f"member({number}, {f}, {v})." for f, v in members)]
        facts += [f"initially({f}, {v})." for f, v in self.initially]
        facts += [f"does({action}, {step})." for step, action in enumerate(self.plan, 1)]
        rules = MINIMAL_CHANGE if self.constraints else INERTIA
        return "\n".join([COMMON, rules, f"last({len(self.plan)}).", *facts])

    @property
    def names(self):
        return [f"a{action}" for action in self.plan]


def said(atoms):
    return " and ".join(f"f{f} is v{v}" for f, v in atoms)


def solve(program, *options):
    """The atoms shown in the last answer set, or None if there is none."""
    control, found = clingo.Control(["--warn=none", *options]), []
    control.add(program)
    control.ground([("base", [])])
    with control.solve(on_model=lambda model: found.append(model.symbols(shown=True)), async_=True) as handle:
        if not handle.wait(PATIENCE):
            handle.cancel()
            return UNFINISHED
    return {tuple(each.number for each in atom.arguments) for atom in found[-1]} if found else None


def clingo_entails(theory):
    counterexample = solve(theory.program() + ":- final({}, {}).".format(*theory.claim))
    return UNFINISHED if counterexample == UNFINISHED else counterexample is None


def clingo_possible(theory):
    return solve(theory.program() + ":- not finished.", "--enum-mode=brave", "0")


def our_entails(theory, path):
    return cprm.load(path).entails(said([theory.claim]), theory.names).entailed


def our_possible(theory, path):
    """The values that fluents may have at the end; None if the plan cannot be done."""
    try:
        posterior = cprm.load(path).project(theory.names)
    except cprm.Error as error:
        if "is impossible" not in error.cause:
            raise
        return None
    return {(int(f[1:]), int(v[1:])) for f, marginal in posterior.items() for v, p in marginal.items() if p}
