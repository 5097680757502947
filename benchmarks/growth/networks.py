"""Networks and relational models."""

import numpy as np

import cprm
from benchmarks.growth.features import Ways, feature, uploaded

SCHOOL = """class Course
  attribute difficulty: easy, hard
    0.6 0.4
class Student
  attribute ability: low, high
    0.5 0.5
class Enrolment
  reference student: Student
  reference course: Course
  attribute grade: fail, pass, merit
    when student.ability == low and course.difficulty == hard: 0.6 0.3 0.1
    otherwise: 0.1 0.5 0.4
"""

PLANT = """class Line { boolean powered { [0.05, 0.95] }; }
class Pump {
  Line line;
  boolean worn { [0.8, 0.2] };
  boolean runs dependson line.powered, worn { *, *: 1, 0; true, false: 0.02, 0.98; true, true: 0.4, 0.6; };
  boolean hums dependson runs { false: 0.9, 0.1; true: 0.2, 0.8; };
}
class Tank { Pump[] pumps; boolean fills = exists(pumps.runs, true); }
"""


def network(size):
    """Each variable has three states, and some of the four before it as parents."""
    random, builder = np.random.default_rng(size), cprm.NetworkBuilder()
    for at in range(size):
        parents = [f"v{each}" for each in range(max(0, at - 4), at) if random.random() < 0.5]
        table = random.dirichlet(np.ones(3), (3,) * len(parents))
        builder.variable(f"v{at}", ["a", "b", "c"]).table(f"v{at}", table, parents)
    return builder.build()


def saved(thing, path):
    cprm.save(thing, path)
    return path


def cases(model, rows, folder, missing=0.0):
    """A CSV file of samples, of which a share of the cells is missing."""
    cells = np.array([*"abc"], object)[model.sample(rows).indices]
    cells[np.random.default_rng(rows).random(cells.shape) < missing] = "NA"
    (path := folder / "cases.csv").write_text("\n".join(map(",".join, [model.variables, *cells.tolist()])))
    return path


@feature("Query a Bayesian network", "variables", 10, 1000)
def query(size, folder):
    path = saved(network(size), folder / "network.bif")
    return Ways(lambda: cprm.load(path).query().to_dict(), ["query", path], uploaded(path))


@feature("Find a network's ten best explanations", "variables", 10, 500)
def explain(size, folder):
    path = saved(network(size), folder / "network.cprm")
    return Ways(
        lambda: cprm.load(path).k_best(10, {"v5": "a"}).to_dict(), ["query", path, "-e", "v5=a", "-k", 10]
    )


@feature("Convert a network", "variables", 10, 700)
def convert(size, folder):
    path, out = saved(network(size), folder / "network.net"), folder / "network.xdsl"
    return Ways(lambda: cprm.save(cprm.load(path), out), ["convert", path, out])


@feature("Answer a table of cases", "rows", 10, 4000)
def answer(size, folder):
    path, out = saved(model := network(20), folder / "network.bif"), folder / "answers.csv"
    rows = cases(model, size, folder, missing=0.5)
    return Ways(
        lambda: cprm.save(cprm.load(path).query_many(cprm.load(rows)), out),
        ["query", path, "--cases", rows, "-o", out],
    )


@feature("Learn tables from a CSV file", "rows", 100, 50_000)
def learn(size, folder):
    path, rows = saved(model := network(20), folder / "network.bif"), cases(model, size, folder)
    return Ways(lambda: cprm.load(path).learn(cprm.load(rows)), ["learn", "tables", path, rows])


@feature("Learn a network's structure", "rows", 100, 3000)
def search(size, folder):
    path, rows = saved(model := network(15), folder / "network.bif"), cases(model, size, folder)
    return Ways(
        lambda: cprm.load(path).learn(cprm.load(rows), structure=True), ["learn", "structure", path, rows]
    )


@feature("Query a relational model", "instances", 10, 2500)
def relational(size, folder):
    random, lines = np.random.default_rng(size), []
    for at in range(size // 10):
        lines.append(f"Line l{at}; Pump[{random.integers(4, 13)}] p{at}; Tank t{at};")
        lines.append(f"p{at}.line = l{at}; t{at}.pumps = p{at};")
    (path := folder / "plant.o3prm").write_text("\n".join([PLANT, "system plant {", *lines, "}"]))
    evidence = {"p0[0].hums": "false"}
    return Ways(
        lambda: cprm.load(path).query(evidence).to_dict(),
        ["query", path, "-e", "p0[0].hums=false"],
        uploaded(path, evidence=evidence),
    )


@feature("Learn a relational model's tables", "rows", 100, 30_000)
def learn_classes(size, folder):
    random, students, courses = np.random.default_rng(size), size // 5, size // 100
    columns = {
        "students": {
            "id": [f"s{at}" for at in range(students)],
            "ability": random.choice(["low", "high"], students),
        },
        "courses": {"id": range(courses), "difficulty": random.choice(["easy", "hard"], courses)},
        "enrolments": {
            "student": [f"s{at}" for at in random.integers(students, size=size)],
            "course": random.integers(courses, size=size),
            "grade": random.choice(["fail", "pass", "merit"], size),
        },
    }
    files = {name: folder / f"{name}.csv" for name in columns}
    for name, table in columns.items():
        rows = [table, *zip(*table.values(), strict=True)]
        files[name].write_text("\n".join(",".join(map(str, row)) for row in rows))
    (path := folder / "school.cprm").write_text(SCHOOL)
    return Ways(
        lambda: cprm.load(path).learn({name: cprm.load(file) for name, file in files.items()}),
        ["learn", "tables", path, *files.values()],
    )
