"""Action theories."""

import random
import tempfile
from collections import defaultdict
from pathlib import Path

import cprm
from benchmarks.rows import count
from benchmarks.theories import (
    Family,
    Theory,
    clingo_entails,
    clingo_possible,
    our_entails,
    our_possible,
    solve,
)

TARGETS = {
    "`entails`": 1,
    "`project`: the values that are possible, or that the plan is not": 1,
    "Theorem 4, where the plan is sure to be possible and to end in one state": 1,
    "Theorem 4 on the other possible plans": None,
    "`project` with `ramification forward`, on possible plans with constraints": None,
}
ENTAILS, PROJECT, ONE_STATE, OTHERS, FORWARD = TARGETS


def verdicts(theory, path):
    """Whether each way of answering agrees with clingo."""
    path.write_text(theory.text())
    entailed, possible = clingo_entails(theory), clingo_possible(theory)
    yield ENTAILS, our_entails(theory, path) == entailed
    yield PROJECT, our_possible(theory, path) == possible
    if possible is None:
        return
    last, (fluent, value) = cprm.load(path).most_probable(theory.names).states[-1], theory.claim
    single = len(possible) == len(theory.sizes) and solve(theory.program() + ":- finished.") is None
    yield ONE_STATE if single else OTHERS, (last[f"f{fluent}"] == f"v{value}") == entailed
    if theory.constraints:
        path.write_text(theory.text() + "ramification forward\n")
        yield FORWARD, our_possible(theory, path) == possible


def agreement():
    """Agreement with clingo on 2,000 random theories, with 4 to 8 inertial fluents of two or three values, up
    to 4 constraints and up to 6 actions to do. Its program shares no code with cprm. Dependent fluents and
    probabilities are checked against brute force in the tests instead.

    Theorem 4 of the CPRM proposal says that `C after A` is entailed exactly if `C` holds in the most probable
    state. The last two rows are not errors. They show that the theorem needs a single outcome, and that
    firing constraints forward is [another semantics](actions.md#ramification) than minimal change."""
    marks, rng = defaultdict(list), random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2000):
            family = Family(rng.randint(4, 8), rng.randint(0, 4), rng.choice((0, 0, 1, 3)), rng.randint(1, 6))
            theory = Theory(rng, family, hazards=rng.random() < 0.3)
            for name, agrees in verdicts(theory, Path(folder) / "theory.cprm"):
                marks[name].append(agrees)
    for name, target in TARGETS.items():
        yield count(name, marks[name], target)


PARTS = (agreement,)
