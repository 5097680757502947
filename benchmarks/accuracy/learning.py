"""Learned intervals."""

import math
import random
from collections import defaultdict

import numpy as np

import cprm
from benchmarks.measuring import EXAMPLES
from benchmarks.rows import figure
from cprm.coordinated.learning import learn


def hospital(patients, days, seed):
    """The rows of a log of examples/pathway.cprm. Patients come at any time until the log ends."""
    draw, rows = random.Random(seed), []
    for case, arrival in enumerate(sorted(draw.uniform(0, days) for _ in range(patients)), 1):
        frail, infected, place, now, treated = draw.random() < 0.3, draw.random() < 0.1, "waiting", 0, False
        fever = draw.random() < (0.8 if infected else 0.05)
        events = [("register", 0, fever)]
        while place != "home" and arrival + now < days:
            moves = {
                "waiting": [("assess", "assessed", 8)],
                "ward": [
                    ("antibiotics", "ward", 0.7 if infected else 0.02),
                    ("escalate", "intensive", 0.25 if infected else 0.01),
                    ("recover", "ready", 0 if infected else 0.12 if frail else 0.5),
                ],
                "intensive": [("step_down", "ward", 0.4)],
                "ready": [("discharge", "home", 2)],
            }[place]
            wait, activity, target = min((draw.expovariate(rate), *move) for *move, rate in moves if rate)
            if now + wait >= math.floor(now) + 1:
                now, inside = math.floor(now) + 1, place in ("ward", "intensive")
                infected = inside and not treated and draw.random() < (0.9 if infected else 0.08)
                fever, treated = draw.random() < (0.8 if infected else 0.05), False
                continue
            now, place, treated = now + wait, target, treated or activity == "antibiotics"
            events += [(activity, now, fever if draw.random() < 0.7 else None)] * (activity != "recover")
            if place == "assessed":
                admitted = draw.random() < (1 / 1.25 if frail else 1 / 3)
                place = "ward" if admitted else "home"
                events.append(("admit" if admitted else "send_home", now, None))
        rows += [
            {
                "case": f"P{case:03}",
                "activity": activity,
                "timestamp": arrival + at,
                "fever": {True: "yes", False: "no"}.get(seen, ""),
            }
            for activity, at, seen in events
            if arrival + at < days
        ]
    return sorted(rows, key=lambda row: row["timestamp"])


def with_gaps(model, ticks, runs, seed, ends):
    draw = random.Random(seed)
    return [
        [
            {name: value for name, value in tick.items() if name.endswith(ends) and draw.random() > 0.2}
            for tick in run
        ]
        for run in model.sample(ticks, runs=runs, seed=seed)
    ]


def simulated(net, until, runs, seed, silent=()):
    log = net.simulate(until, runs=runs, seed=seed, log=True, workers=1).log
    return [each for each in log if each.activity not in silent]


def studies():
    """Each has a model, its true numbers' data for a seed, options, and the number of trials."""
    shop, workshop, pathway = (
        cprm.load(EXAMPLES / f"{name}.cprm") for name in ("repair_shop", "workshop", "pathway")
    )
    unseen = ["begin", "simple", "needs_part", "fetch"]
    weights = {"fixed": ["simple"]}
    yield (
        "Repair shop, whole log",
        shop,
        lambda seed: simulated(shop, 200, 10, seed),
        {"until": 200, **weights},
        400,
    )
    yield (
        "Repair shop, some 30 events",
        shop,
        lambda seed: simulated(shop, 25, 1, seed),
        {"until": 25, "silent": [], **weights},
        400,
    )
    yield (
        "Repair shop, failures and repairs alone",
        shop,
        lambda seed: simulated(shop, 500, 10, seed, unseen),
        {"until": 500, **weights},
        200,
    )
    yield (
        "Hospital, 1,000 patients",
        pathway,
        lambda seed: hospital(1000, 30, seed),
        {"start": "first", "until": 30, "fixed": ["admit"]},
        40,
    )
    yield (
        "Workshop, 30 sequences of 100 ticks",
        workshop,
        lambda seed: with_gaps(workshop, 100, 30, seed, ("noise", "working")),
        {},
        40,
    )


def coverage():
    """Data are drawn from a model and learned from with the default options, starting at the true numbers.
    The figure is how often a 95% interval holds the true number. The hospital's logs come from a simulator
    that shares no code with the library; frailty, infection and recovery are hidden, and some stays are
    unfinished. In the workshop only `noise` and `working` are seen, less a fifth of them. With 40 trials, one
    number's coverage has a standard error of 3.4 points, so the lowest of some 25 is expected to be near
    87%."""
    for title, model, data, options, trials in studies():
        written = [learn(model, data(seed), iterations=0, **options).fit for seed in range(trials // 40)]
        truth = {name: each.value for fit in written for name, each in fit.items()}
        held, errors = defaultdict(list), []
        for seed in range(1, trials + 1):
            fit = learn(model, data(seed), **options).fit
            for name, each in fit.items():
                held[name].append(each.low <= truth[name] <= each.high)
                errors += [abs(each.value / truth[name] - 1)] * (each.kind != "probability")
        shares = [np.mean(each) for each in held.values()]
        beside = {
            "Trials": str(trials),
            "Numbers": str(len(shares)),
            "Median error of rates": f"{np.median(errors):.1%}",
            "Lowest for one number": f"{min(shares):.1%}",
        }
        yield figure(title, f"{np.mean(shares):.1%}", "92% to 98%", 0.92 <= np.mean(shares) <= 0.98, **beside)


PARTS = (coverage,)
