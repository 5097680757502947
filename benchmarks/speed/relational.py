"""Relational models.

The systems are written in O3PRM. Rooms of six printers and three computers share one supply.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum as gum
import pyagrum.prm

import cprm
from benchmarks.measuring import best, race, timed
from benchmarks.rows import duration, faster, figure

CLASSES = """
type state extends boolean (ok: true, broken: false);
type tray extends state (ready: ok, jammed: broken, empty: broken);

class Mains { state supply { [0.98, 0.02] }; }
class Room {
  Mains mains;
  state fuse dependson mains.supply { ok: 0.97, 0.03; broken: 0.0, 1.0; };
}
interface Printer { Room room; state status; }
class Laser implements Printer {
  Room room;
  state toner { [0.85, 0.15] };
  tray paper { [0.75, 0.1, 0.15] };
  state status dependson room.fuse, toner, paper { *, *, *: 0.0, 1.0; ok, ok, ready: 0.96, 0.04; };
  boolean lamp dependson status { ok: 0.95, 0.05; broken: 0.3, 0.7; };
}
class Inkjet implements Printer {
  Room room;
  state black { [0.8, 0.2] };
  state cyan { [0.9, 0.1] };
  state magenta { [0.9, 0.1] };
  state yellow { [0.9, 0.1] };
  boolean inked = forall([black, cyan, magenta, yellow], ok);
  tray paper { [0.7, 0.2, 0.1] };
  state status dependson room.fuse, inked, paper { *, *, *: 0.0, 1.0; ok, true, ready: 0.93, 0.07; };
  boolean lamp dependson status { ok: 0.9, 0.1; broken: 0.2, 0.8; };
}
class Computer {
  Room room;
  Printer[] printers;
  state status dependson room.fuse { ok: 0.94, 0.06; broken: 0.0, 1.0; };
  boolean served = exists(printers.status, ok);
  boolean prints dependson status, served { *, *: 1.0, 0.0; ok, true: 0.02, 0.98; };
}
"""
FOLDER = tempfile.TemporaryDirectory()
gum.setNumberOfThreads(1)


def offices(rooms, lasers=4, inkjets=2, computers=3):
    """The file of a system whose rooms share one supply, and whose computers use their room's printers."""
    lines = ["Mains mains;"]
    for room in range(rooms):
        lines += [f"Room r{room};", f"r{room}.mains = mains;"]
        for of, name, size in (
            ("Laser", "l", lasers),
            ("Inkjet", "j", inkjets),
            ("Computer", "c", computers),
        ):
            lines += [f"{of}[{size}] {name}{room};", f"{name}{room}.room = r{room};"] * bool(size)
        lines += [f"c{room}.printers += {name}{room};" for name in "l" + "j" * bool(inkjets)] * bool(
            computers
        )
    path = Path(FOLDER.name) / "offices.o3prm"
    path.write_text(CLASSES + "system site {\n" + "\n".join(lines) + "\n}\n")
    return path


def lamps(model, share, seed=0):
    generator = np.random.default_rng(seed)
    names = [name for name in model.variables if name.endswith(".lamp") and generator.random() < share]
    return {name: "true" if generator.random() < 0.3 else "false" for name in names}


def printers():
    """From the file to all marginals, with 30% of the printers' lamps observed."""
    path = offices(167)
    evidence = lamps(cprm.load(path), 0.3)

    def ours():
        return dict(cprm.load(path).query(evidence))

    def peer():
        network = gum.loadBN(str(path), system="site")
        engine = gum.LazyPropagation(network)
        engine.setEvidence(evidence)
        engine.makeInference()
        return {name: engine.posterior(name).tolist() for name in network.names()}

    found, (theirs, expected) = ours(), timed(peer)
    for name in found.keys() & expected.keys():
        assert np.allclose(list(found[name].values()), expected[name], rtol=0, atol=1e-6)
    yield faster(f"A system of {len(found):,} variables", best(ours), "pyAgrum", theirs, 50)


def large():
    """The same on larger systems; and one computer that needs any of its printers, with no evidence, where
    the answer is exact and within 1e-10 of the closed form."""
    for rooms in (100, 1000, 10_000):
        path = offices(rooms)
        evidence = lamps(cprm.load(path), 0.3)
        seconds = best(lambda path=path, evidence=evidence: cprm.load(path).query(evidence))
        yield figure(f"{10 * rooms + 1:,} instances", duration(seconds))
    for count in (1000, 100_000):
        path = offices(1, count, 0, 1)
        posterior, expected = cprm.load(path).query(), 0.98 * 0.97 * (1 - (1 - 0.85 * 0.75 * 0.96) ** count)
        assert posterior.exact
        assert abs(posterior["c0[0].served"]["true"] - expected) < 1e-10
        yield figure(f"`exists` over {count:,}", duration(best(lambda path=path: cprm.load(path).query())))


def structured():
    """One query with half the lamps observed, by structured inference and on cprm's own flat network. Both
    start from a loaded model; loading includes sorting instances by how they are built. Flat inference keeps
    its plan for the next query."""
    for title, shape, asked in (
        ("10,000 printers and their fuse", (1, 0, 10_000, 0), "r0.fuse"),
        ("10,000 printers under one `exists`", (1, 5000, 5000, 1), "c0[0].prints"),
        ("10,000 instances in 1,000 rooms", (1000,), "c0[0].prints"),
    ):
        path = offices(*shape)
        evidence = lamps(cprm.load(path), 0.5)
        fast, flat = (_one_query(path, evidence, asked, each) for each in (True, False))
        assert abs(fast[2] - flat[2]) < 1e-6
        yield faster(title, fast[0], "flat", flat[0], 10)
        yield faster("The same again", fast[1], "flat", flat[1], None)


def _one_query(path, evidence, asked, structured):
    """On a model that is just loaded, and on one that has kept its plan; and the log evidence."""
    times = []
    for _ in range(7):
        model = cprm.load(path)
        assert asked in model.variables
        ask = partial(model.query, evidence, variables=asked, structured=structured)
        times.append(timed(ask)[0])
    return min(times), best(ask, rounds=7), ask().log_evidence


def learning(rows=1_000_000):
    """Tables from a million rows. pyAgrum takes one flat table, so for three classes its time includes their
    join in pandas."""
    generator = np.random.default_rng(0)
    builder = cprm.RelationalBuilder()
    for name in ("Student.ability", "Course.difficulty"):
        builder.attribute(name, [*"abc"], [1 / 3] * 3)
    builder.reference("Enrolment.student", "Student").reference("Enrolment.course", "Course")
    builder.attribute(
        "Enrolment.grade", [*"abc"], np.full((3, 3, 3), 1 / 3), ["student.ability", "course.difficulty"]
    )
    builder.attribute("Enrolment.liked", [*"abc"], np.full((3, 3), 1 / 3), "grade")
    letters = np.array([*"abc"], object)
    tables = {
        "Student": pd.DataFrame({"ability": letters[generator.integers(3, size=rows // 20)]}),
        "Course": pd.DataFrame({"difficulty": letters[generator.integers(3, size=rows // 1000)]}),
    }
    links = {name.lower(): generator.integers(len(table), size=rows) for name, table in tables.items()}
    tables["Enrolment"] = pd.DataFrame(
        links | {name: letters[generator.integers(3, size=rows)] for name in ("grade", "liked")}
    )
    template = gum.fastBN("ability{a|b|c}->grade{a|b|c}<-difficulty{a|b|c};grade->liked{a|b|c}")

    def joined(read):
        flat = read("Enrolment").join(read("Student"), on="student").join(read("Course"), on="course")
        return flat.drop(columns=list(links))

    def from_files():
        return joined(lambda name: pd.read_csv(_file(name)))

    yield from _compare(
        "three classes", builder.build(), tables, template, lambda: joined(tables.get), from_files
    )
    gum.initRandom(1)
    gum.saveBN(gum.randomBN(n=12, ratio_arc=1.4, domain_size=3), path := f"{FOLDER.name}/random.bif")
    network = cprm.load(path)
    frame = network.sample(rows).to_pandas().astype(str)
    yield from _compare(
        "12 variables", network, {"": frame}, gum.loadBN(path), lambda: frame, partial(_file, "")
    )


def _file(name):
    return f"{FOLDER.name}/table{name}.csv"


def _compare(title, model, tables, template, from_frames, from_files):
    def peer(source):
        learner = gum.BNLearner(source(), template)
        learner.useSmoothingPrior(1)
        return learner.learnParameters(template.dag())

    def ours(read):
        return model.learn(read("") if "" in tables else {name: read(name) for name in tables})

    for name, table in tables.items():
        table.to_csv(_file(name), index=False)
    for form, read, source in (
        ("DataFrames", tables.get, from_frames),
        ("CSV files", lambda name: cprm.load(_file(name)), from_files),
    ):
        own, other = race(partial(ours, read), partial(peer, source), seconds=6)
        yield faster(f"Learning {title} from {form}", own, "pyAgrum", other)


PARTS = (printers, large, structured, learning)
