"""Markov logic."""

import os
import re
import tempfile
from functools import partial

import cprm
from benchmarks.accuracy.markov_logic import FOLDER, load
from benchmarks.measuring import CPRM, apart, best, peak_megabytes, run, run_measured, timed
from benchmarks.rows import at_most, duration, faster, figure, megabytes


def uw_cse():
    """UW-CSE's weighted theory on the AI area, with `advisedBy` asked about: 4,624 atoms in one component,
    and some 162,000 ground clauses. cprm's times include reading the files. The peer is Alchemy 2, built with
    g++ `-O2` and run with its defaults; it is left out unless `ALCHEMY` names its `infer`. cprm scores both
    worlds."""
    theory, evidence = "uw-cse/uw-weighted.mln", "uw-cse/ai.evidence.db"
    flags = "-i", FOLDER / theory, "-e", FOLDER / evidence, "-q", "advisedBy", "-m"
    network = load(theory).ground(load(evidence), "advisedBy")
    costs = [network.most_probable(seed=seed).cost for seed in range(10)]
    ours = {
        "Grounding UW-CSE": best(lambda: load(theory).ground(load(evidence), "advisedBy")),
        "Grounding, and the best world": best(
            lambda: load(theory).most_probable(load(evidence), "advisedBy")
        ),
        "The same as a command, with start-up": best(partial(run, *CPRM, "query", *flags)),
    }
    if alchemy := os.environ.get("ALCHEMY"):
        with tempfile.TemporaryDirectory() as folder:
            output, total, _ = run_measured(alchemy, *flags, "-seed", 1, "-r", result := f"{folder}/out.db")
            cost = network.cost(cprm.load(result))
        theirs = float(re.search(r"construct MRF = ([\d.]+) secs", output)[1]), total, total
        for (job, own), other, target in zip(ours.items(), theirs, (30, 10, 2), strict=True):
            yield faster(job, own, "Alchemy", other, target)
        yield at_most(f"The best world's cost, where Alchemy has {cost:,.1f}", costs[0], 11_430, "{:,.1f}")
    else:
        yield from (figure(job, duration(own)) for job, own in ours.items())
    yield at_most("The worst cost of ten seeds", max(costs), 11_430, "{:,.1f}")
    yield marginals("UW-CSE", network)


def marginals(name, network):
    seconds, found = timed(network.query)
    return figure(
        f"Marginals of {name}, {'' if found.diagnostics['converged'] else 'not '}converged", duration(seconds)
    )


def resolution():
    theory, evidence = load("cora-er/transitive.mln"), load("cora-er/S1.evidence.db.gz")
    grounding, network = timed(lambda: theory.ground(evidence, "SameBib"))
    search, world = timed(network.most_probable)
    return [
        figure("Grounding the entity resolution", duration(grounding)),
        figure(f"Its best world by annealing, of cost {world.cost:.0f}", duration(search)),
        marginals("the entity resolution", network),
        figure("Memory for those three", megabytes(peak_megabytes())),
    ]


def cora():
    """Cora, timed once: the classification of papers, whose best world must be proved optimal at a cost of
    4,713.02; and entity resolution with soft transitivity, which has 14.1 million ground clauses."""
    folder = FOLDER / "cora-class"
    flags = folder / "prog.mln", "-e", folder / "evidence.db.gz", "-f", folder / "query.db", "--prove"
    output, seconds, peak = run_measured(*CPRM, "query", *flags)
    assert re.search(r"4,?713\.02", output.splitlines()[-1])
    yield figure("`cprm query --prove` of the classification", duration(seconds))
    yield at_most("Its memory", peak, 1000, megabytes)
    network = load("cora-class/prog.mln").ground(load("cora-class/evidence.db.gz"), "category")
    yield marginals("the classification", network)
    yield from apart(resolution)


PARTS = (uw_cse, cora)
