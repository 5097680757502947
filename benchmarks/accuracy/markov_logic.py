"""Markov logic."""

from pathlib import Path

import numpy as np

import cprm
from benchmarks.measuring import DATA
from benchmarks.rows import at_least, at_most

FOLDER = DATA / "markov-logic"
AREAS = ("ai", "graphics", "language", "systems", "theory")


def load(name):
    return cprm.load(FOLDER / name)


def average_precision(chances, true):
    order = np.argsort(-chances, kind="stable")
    ends = np.flatnonzero(np.diff(chances[order], append=-1))
    hits = np.cumsum(true[order])[ends]
    return float(np.diff(hits, prepend=0) @ (hits / (ends + 1)) / true.sum())


def folds():
    """The mean average precision of `advisedBy` on UW-CSE, learning on four areas and predicting the fifth.
    The default prior was chosen with these folds in view. With a standard deviation of 0.5, 2 or 4 in place
    of 1, pseudo-likelihood moves by at most 0.013."""
    theory = load("uw-cse/uw.mln")
    evidence, truth = ({a: load(f"uw-cse/{a}.{kind}.db") for a in AREAS} for kind in ("evidence", "truth"))
    for method in "pseudo-likelihood", "discriminative":
        precisions = []
        for area in AREAS:
            worlds = [evidence[each] | truth[each] for each in AREAS if each != area]
            found = theory.learn(worlds, "advisedBy", method=method).query(evidence[area], "advisedBy")
            true = np.array([atom in truth[area] for atom in found])
            precisions.append(average_precision(np.array(list(found.values())), true))
        areas = {"By area": ", ".join(f"{each:.2f}" for each in precisions)}
        yield at_least(f"Learning, {method}", np.mean(precisions), 0.35, **areas)


def sampling():
    """The largest error of sampled marginals. By default each of these public theories is solved exactly;
    here sampling is forced, with otherwise default settings."""
    for title, name, evidence, asked in (
        (
            "Smokers",
            "alchemy-tutorial/smoking/reference/alchemy-generative.learned.mln",
            "../smoking-test.db",
            "Smokes,Cancer",
        ),
        ("ALARM, as clauses over blocks", "alchemy-tutorial/alarm/alarm.mln", "alarm-test.db", None),
        (
            "Yale shooting, with hard inertia",
            "dialects/lomrf/yale_shooting/theory_cnf.mln",
            "narrative.db",
            "HoldsAt",
        ),
        (
            "Burglary, with a hard noisy-or",
            "dialects/probcog/alarm/alarm-noisyor.mln",
            "query1.db",
            "alarm,burglary,tornado",
        ),
        ("Tweety, with a hard noisy-or", "dialects/probcog/tweety/tweety-noisyor.mln", "query1.db", None),
    ):
        network = load(name).ground(load(Path(name).parent / evidence), asked)
        exact, found = network.query(exact=True), network.query(method="sampling")
        reported = {"Reported as converged": "yes" if found.diagnostics["converged"] else "no"}
        yield at_most(title, max(abs(exact[atom] - found[atom]) for atom in exact), 0.02, **reported)


PARTS = (folds, sampling)
