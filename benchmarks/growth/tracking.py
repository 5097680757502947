"""Coordinated models, event logs and action theories."""

import csv
from pathlib import Path

import numpy as np

import cprm
from benchmarks.growth.features import Ways, feature, uploaded

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
_RADAR = """cprm 1
continuous speed
  initially: normal(0, 5)
  otherwise: normal(0.98 * previous.speed, 0.3)
continuous position
  initially: normal(0, 100)
  otherwise: normal(previous.position + previous.speed, 0.1)
continuous echo
  normal(position, 4)
"""


def written(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def workshop(folder, machines=3):
    """With a crew for every five machines."""
    text, path = (EXAMPLES / "workshop.cprm").read_text(encoding="utf-8"), folder / "workshop.cprm"
    text = text.replace("m1, m2, m3", ", ".join(f"m{at + 1}" for at in range(machines)))
    path.write_text(text.replace("crew = 1", f"crew = {-(-machines // 5)}"), encoding="utf-8")
    return path


def simulated(model, ticks, seen):
    """One run's variables whose names end in one of `seen`, as dicts and as a file."""
    run = cprm.load(model).sample(ticks, seed=ticks)[0]
    rows = [{name: value for name, value in tick.items() if name.endswith(seen)} for tick in run]
    return rows, written(model.with_name("rows.csv"), rows)


def smoothing(model, ticks, seen):
    rows, path = simulated(model, ticks, seen)
    return Ways(
        lambda: cprm.load(model).smooth(cprm.load(path)).to_dict(),
        ["track", model, path, "--smooth"],
        uploaded(model, observations=rows),
    )


def hospital(folder, cases):
    """The example's log, with copies of its cases whose waits are stretched or shrunk."""
    log, random = cprm.load(EXAMPLES / "pathway_log.csv"), np.random.default_rng(cases)
    patients = {}
    for case, activity, timestamp, _ in log.rows:
        days = np.datetime64(timestamp).astype(float) / 1440
        patients.setdefault(case, []).append((activity, days))
    rows, patients = [], list(patients.values())
    for case in range(cases):
        events, pace = patients[random.integers(len(patients))], random.uniform(0.97, 1.03)
        rows += [
            {"case": case, "activity": activity, "timestamp": (days - events[0][1]) * pace}
            for activity, days in events
        ]
    return written(folder / "log.csv", rows)


@feature("Smooth a coordinated model", "ticks", 5, 2000)
def smooth(size, folder):
    return smoothing(workshop(folder), size, "noise")


@feature("Smooth a linear Gaussian system", "ticks", 10, 10_000)
def kalman(size, folder):
    (model := folder / "radar.cprm").write_text(_RADAR, encoding="utf-8")
    return smoothing(model, size, "echo")


@feature("Track online, row by row", "ticks", 5, 200)
def online(size, folder):
    rows, _ = simulated(model := workshop(folder), size, "noise")

    def follow():
        tracker = cprm.load(model).tracker()
        return [tracker.observe(row).to_dict() for row in rows]

    return Ways(follow)


@feature("Track 10 ticks by particles", "instances", 3, 50)
def particles(size, folder):
    _, path = simulated(model := workshop(folder, size), 10, "noise")
    return Ways(
        lambda: cprm.load(model).filter(cprm.load(path), particles=64).to_dict(),
        ["track", model, path, "--particles", 64],
    )


@feature("Learn a coordinated model from sequences", "ticks", 50, 200)
def learn(size, folder):
    _, path = simulated(model := workshop(folder, 1), size, ("noise", "working"))
    return Ways(lambda: cprm.load(model).learn(cprm.load(path)), ["learn", "tables", model, path])


@feature("Track the cases of an event log", "cases", 5, 100)
def cases(size, folder):
    model, path = EXAMPLES / "pathway.cprm", hospital(folder, size)
    return Ways(
        lambda: cprm.load(model).track(cprm.load(path), start="first", until="last").to_dict(),
        ["track", model, path, "--start", "first", "--until", "last"],
    )


@feature("Project an action theory", "actions", 5, 1000)
def project(size, folder):
    random, builder, path = np.random.default_rng(size), cprm.ActionTheoryBuilder(), folder / "lamps.cprm"
    for at in range(30):
        builder.fluent(f"on{at}").fluent(f"lit{at}").action(f"press{at}").always(f"lit{at} <-> on{at}")
        builder.causes(f"press{at}", {f"on{at}": 0.9}, when=f"not on{at}")
        builder.causes(f"press{at}", f"not on{at}", when=f"on{at}")
    cprm.save(builder.build(), path)
    actions = [f"press{at}" for at in random.integers(30, size=size)]
    return Ways(
        lambda: cprm.load(path).project(actions).to_dict(),
        ["project", path, *actions],
        uploaded(path, actions=actions),
    )
