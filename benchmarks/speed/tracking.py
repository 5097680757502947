"""Tracking and learning over time."""

import math
import statistics
import sys
from collections import deque
from functools import partial

import numpy as np
import pandas as pd
import pyagrum
from hmmlearn.hmm import CategoricalHMM, GaussianHMM
from pyagrum import ktbn

import cprm
from benchmarks.accuracy.particles import SEEDS, simulated, workshop
from benchmarks.measuring import DATA, EXAMPLES, ROOT, best, race, timed
from benchmarks.rows import at_least, at_most, duration, faster, figure
from cprm.coordinated.learning import learn

sys.path.insert(0, str(ROOT / "tests"))
from coordinated import references

pyagrum.setNumberOfThreads(1)


def peer_network(content):
    network = ktbn.KTBN(2)
    for each in content["variables"]:
        network.addTemporal(pyagrum.LabelizedVariable(each["name"], "", each["states"]))
    for each in content["variables"]:
        first = [f"{name}[0]" for name in each["initial"]["parents"]]
        later = [f"{name}[{1 + lag}]" for name, lag in each["transition"]["parents"]]
        for tick, parents, table in ((0, first, each["initial"]), (1, later, each["transition"])):
            child = f"{each['name']}[{tick}]"
            for parent in reversed(parents):
                network.addArc(parent, child)
            assert list(network.cpt(child).names) == [child, *reversed(parents)]
            network.cpt(child).fillWith(np.ravel(table["table"]).tolist())
    return network


def beside_pyagrum(path):
    model, content = references.load(path)
    network = peer_network(content)
    for case in content["cases"][: 1 if path.name.startswith("water") else None]:
        rows, hidden = references.rows(content, case), list(case["smoothed"])

        def ours(rows=rows, hidden=hidden):
            track = model.smooth(rows)
            return track.log_evidence, [track.series(name) for name in hidden]

        def theirs(case=case, hidden=hidden):
            engine = ktbn.KTBNInference(network)
            for name, seen in case["observations"].items():
                for tick, state in enumerate(seen):
                    engine.addObservation(name, tick, state)
            for name in hidden:
                engine.addTarget(name)
            engine.makeInference(case["T"])
            return engine, [engine.posteriors(name) for name in hidden]

        if case is content["cases"][0]:
            _engine, posteriors = theirs()  # They live only as long as their engine.
            assert abs(next(iter(ours()[1][0].values()))[1] - posteriors[0][1][0]) < 1e-6
        ours()
        yield f"{path.name.partition('.')[0]}, {case['T']:,} ticks", *race(ours, theirs, rounds=30, seconds=2)


def networks():
    """Dynamic networks, with the model built. Both tools take the observations and give every hidden
    variable's posterior at every tick. pyAgrum's time on water varies twofold between runs."""
    rows = [row for path in sorted(DATA.glob("networks/dbn/*.dbn.json.gz")) for row in beside_pyagrum(path)]
    for name, ours, theirs in rows:
        yield faster(f"Smoothing {name}", ours, "pyAgrum's `ktbn`", theirs)
    ours, theirs = (statistics.geometric_mean(row[at] for row in rows) for at in (1, 2))
    yield faster("Geometric mean", ours, "pyAgrum's `ktbn`", theirs, 20)


def beside_hmmlearn(states, symbols, ticks):
    """With no symbols, the observations are Gaussian."""
    random = np.random.default_rng(states)
    start, moves = random.dirichlet(np.ones(states)), random.dirichlet(np.ones(states), states)
    builder = cprm.CoordinatedBuilder().dynamic("h", range(states), moves, "previous.h", initial=start)
    peers = [
        (CategoricalHMM if symbols else GaussianHMM)(states, implementation=each)
        for each in ("log", "scaling")
    ]
    if symbols:
        emissions, seen = random.dirichlet(np.ones(symbols), states), random.integers(symbols, size=ticks)
        builder.dynamic("o", range(symbols), emissions, "h")
        settings = {"emissionprob_": emissions}
    else:
        seen = random.normal(states / 2, states / 4, ticks)
        builder.continuous("o", {f"h == {each}": (each, 2) for each in range(states)})
        settings = {"means_": np.arange(states)[:, None], "covars_": np.full((states, 1), 4.0)}
    for peer in peers:
        for name, value in {"startprob_": start, "transmat_": moves, **settings}.items():
            setattr(peer, name, value)
    model, frame = builder.build(), pd.DataFrame({"o": seen})
    assert math.isclose(model.smooth(frame).log_evidence, peers[1].score(seen[:, None]))
    jobs = [lambda peer=peer: peer.score_samples(seen[:, None]) for peer in peers]
    ours, logs, scaling = race(lambda: model.smooth(frame).series("h"), *jobs, rounds=30, seconds=2)
    name = f"An HMM of {states} states, {f'{symbols} symbols' if symbols else 'Gaussian'}, {ticks:,} ticks"
    yield faster(name, ours, "hmmlearn", logs)
    yield faster(name, ours, "hmmlearn, `scaling`", scaling)


def hidden_markov():
    """Smoothing beside hmmlearn's `score_samples`, by default and with its optional, faster `scaling`."""
    for shape in (
        (16, 32, 1000),
        (4, 6, 1000),
        (16, 32, 100_000),
        (4, 6, 100_000),
        (64, 32, 100_000),
        (16, 0, 100_000),
    ):
        yield from beside_hmmlearn(*shape)


def fit_beside_hmmlearn(states, symbols, ticks):
    generator = np.random.default_rng(1)
    moves = 0.7 * np.eye(states) + 0.3 * generator.dirichlet(np.ones(states), states)
    emits = 0.6 * np.eye(states, symbols) + 0.4 * generator.dirichlet(np.ones(symbols), states)

    def peer(moves, emits):
        made = CategoricalHMM(states, n_iter=5000, tol=1e-4, init_params="", implementation="scaling")
        made.startprob_prior = made.transmat_prior = made.emissionprob_prior = 1.5
        made.startprob_, made.transmat_, made.emissionprob_ = np.full(states, 1 / states), moves, emits
        return made

    seen = peer(moves, emits).sample(ticks, random_state=1)[0]
    moves, emits = 0.5 * moves + 0.5 / states, 0.5 * emits + 0.5 / symbols
    builder = cprm.CoordinatedBuilder()
    builder.dynamic("h", range(states), moves, "previous.h", initial=np.full(states, 1 / states))
    model = builder.dynamic("o", range(symbols), emits, "h").build()
    jobs = partial(learn, model, pd.DataFrame({"o": seen[:, 0]})), lambda: peer(moves, emits).fit(seen)
    assert abs(jobs[0]().fit.log_likelihood - jobs[1]().score(seen)) < 0.1
    ours, theirs = race(*jobs)
    return faster(f"Fitting {states} states to {ticks:,} ticks", ours, "hmmlearn, `scaling`", theirs)


def fitting():
    """Fitting an HMM. Both start from the same tables, with the same prior, and reach the same likelihood.
    Only cprm also finds intervals, each of which takes a pass over the data."""
    for shape in (3, 4, 1000), (8, 10, 5000), (4, 6, 50_000):
        yield fit_beside_hmmlearn(*shape)


def long_sequences():
    """Exact smoothing of `examples/workshop.cprm` with every noise observed, timed once. Beyond about 10,000
    ticks one climate is too unlikely for a float, and the two are followed apart."""
    model = cprm.load(EXAMPLES / "workshop.cprm")
    noises = model.sample(10_000).to_pandas().filter(like="noise")
    model.smooth(noises)
    for copies in (1, 10, 100):
        rows = pd.concat([noises] * copies)
        yield figure(f"Smoothing {len(rows):,} ticks", duration(timed(partial(model.smooth, rows))[0]))


def crowds():
    """The particle filter on the workshop with more machines, a crew for every five, and every noise
    observed. It takes 64 particles, and resamples each machine apart. The machines go from 200 to 2,000 over
    50 ticks, or on the step clock from 40 to 400 over 10. A tick that no particle fits is tried again with
    more, which is likelier with many machines."""
    model = workshop(200, 40)
    rows = simulated(model, 100, SEEDS[0])[1]
    jobs = partial(model.filter, rows), lambda: deque(map(model.tracker().observe, rows), 0)
    for name, seconds in zip(("`filter`", "`observe`"), race(*jobs, rounds=3), strict=True):
        yield at_least(f"200 machines, ticks a second by {name}", 100 / seconds, 100, "{:.0f}")
    for label, changes, sizes in (
        ("the machines", (), [(200, 50), (2000, 50)]),
        ("the ticks", (), [(200, 50), (200, 500)]),
        (
            "the machines, with Weibull repairs",
            [("rate 0.8", "delay weibull(2, 1.4)")],
            [(200, 50), (2000, 50)],
        ),
        ("the machines, on the step clock", [("timed, tick 1", "step")], [(40, 10), (400, 10)]),
    ):
        costs = []
        for machines, ticks in sizes:
            model = workshop(machines, machines // 5, *changes)
            job = partial(model.filter, simulated(model, ticks, SEEDS[0])[1], particles=64)
            costs.append(best(job, rounds=2, seconds=60))  # The first run sets the model up.
        yield at_most(f"The cost of ten times {label}", costs[1] / costs[0], 15, "{:.1f}x")


PARTS = (networks, hidden_markov, fitting, long_sequences, crowds)
