"""Approximate tracking.

The model is `examples/workshop.cprm` with more machines, and the observations are every noise of simulated
runs, on which no setting was chosen. Settings are the defaults unless a row names a number of particles.
"""

import tempfile
from pathlib import Path

import numpy as np

import cprm
from benchmarks.measuring import EXAMPLES
from benchmarks.rows import at_most, figure

PLACES = ("working", "broken", "repairing")
SEEDS = range(100, 106)
FLOOR = 1e-6


def workshop(machines, crews, *changes):
    text = (EXAMPLES / "workshop.cprm").read_text().replace("crew = 1", f"crew = {crews}")
    for old, new in [("m1, m2, m3", ", ".join(f"m{at + 1}" for at in range(machines))), *changes]:
        text = text.replace(old, new)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "workshop.cprm").write_text(text)
        return cprm.load(path)


def simulated(model, ticks, seed):
    run = model.sample(ticks, method="particles", seed=seed)[0]
    return run, [{name: value for name, value in state.items() if name.endswith(".noise")} for state in run]


def errors(right, found, names):
    """[variable, tick] The largest error in the probability of a value."""
    pairs = [(right.series(name), found.series(name)) for name in names]
    return np.array([np.max([abs(a.get(v, 0) - b.get(v, 0)) for v in {*a, *b}], axis=0) for a, b in pairs])


def compare(label, references, tracks, target=None):
    names = references[0].names
    every = np.array([errors(*pair, names) for pair in zip(references, tracks, strict=True)])
    hidden = every[:, ["noise" not in name for name in names]]
    key = next(key for key in ("standard_error", "mean_gap_to_particles") if key in tracks[0].diagnostics)
    beside = {
        "Largest": f"{hidden.max():.3f}",
        "Mean over all": f"{every.mean():.4f}",
        "Reported": f"{np.mean([each.diagnostics[key] for each in tracks]):.4f}",
    }
    yield at_most(label, hidden.mean(), target, "{:.4f}", **beside)
    if key == "standard_error":
        times = every.mean() / np.mean([each.diagnostics[key] for each in tracks])
        yield at_most(f"{label}: error over reported", times, 1.5, "{:.2f}x", **dict.fromkeys(beside, ""))


def error():
    """An error is the largest difference in the probability of any value of one variable at one tick, and
    cprm's figure is its mean over the hidden variables. Six machines share one crew for 50 ticks, in six
    runs, and are compared with exact inference. Sixteen share three crews for 20 ticks, in three runs, and
    are compared with 100,000 whole particles. "Reported" is the result's own `standard_error`, or for
    Boyen-Koller its `mean_gap_to_particles`, which here is nearly all the particles' own noise. If a standard
    error is exactly right, the mean over all variables is 0.8 of it. It is an average: single probabilities
    are off by far more."""
    model = workshop(6, 1)
    data = [simulated(model, 50, seed)[1] for seed in SEEDS]
    exact = [model.filter(rows, exact=True) for rows in data]
    for label, options, target in (
        ("particles", {"method": "particles"}, 0.02),
        ("Boyen-Koller", {"method": "clusters"}, 0.02),
        ("1,000 particles", {"particles": 1000}, None),
    ):
        yield from compare(
            f"6 machines, {label}", exact, [model.filter(rows, **options) for rows in data], target
        )
    exact = [model.smooth(rows, exact=True) for rows in data]
    tracks = [model.smooth(rows, method="particles") for rows in data]
    yield from compare("6 machines, smoothed by particles", exact, tracks)
    model = workshop(16, 3)
    data = [simulated(model, 20, seed)[1] for seed in SEEDS[:3]]
    whole = [model.filter(rows, particles=100_000) for rows in data]
    assert not any(each.diagnostics["ticks_resampled_apart"] for each in whole)
    for label, particles in (("particles", None), ("64 particles", 64)):
        tracks = [model.filter(rows, method="particles", particles=particles) for rows in data]
        yield from compare(f"16 machines, {label}", whole, tracks)


def losses(track, run, ours, theirs):
    """The log loss on one machine's wear and on each of its places."""
    found = []
    for name in ("wear", *PLACES):
        series, truths = track.series(f"{ours}.{name}"), [state[f"{theirs}.{name}"] for state in run]
        chances = [series[truth][tick] if truth in series else 0 for tick, truth in enumerate(truths)]
        found.append(-np.log(np.maximum(chances, FLOOR)).mean())
    return found


def crowd(ticks=200):
    """200 machines and 40 crews: the log loss against the simulated truth, as a mean over the machines and
    200 ticks. Each cell has the filter's, and then that of an exact model of one machine with a crew of its
    own. Probabilities count as at least 1e-6, since a machine alone never waits for a crew. In a dry shop
    machines seldom wait, so there is little to gain on `wear`."""
    model, single, machines = workshop(200, 40), workshop(1, 1), [f"m{at + 1}" for at in range(200)]
    for seed in SEEDS:
        run, rows = simulated(model, ticks, seed)
        track = model.filter(rows)
        ours = np.mean([losses(track, run, name, name) for name in machines], axis=0)
        own = {name: [{"m1.noise": row[f"{name}.noise"]} for row in rows] for name in machines}
        alone = np.mean(
            [losses(single.filter(own[name], exact=True), run, "m1", name) for name in machines], axis=0
        )
        cells = {
            f"`{name}`": f"{a:.3f} / {b:.3f}"
            for name, a, b in zip(("wear", *PLACES), ours, alone, strict=True)
        }
        lower = (ours < alone).sum()
        yield figure(f"A {run[0]['shop.climate']} shop", f"Lower on {lower}", "all 4", lower == 4, **cells)


PARTS = (error, crowd)
