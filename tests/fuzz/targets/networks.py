"""Networks, relational models, and tables of data."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
from fuzz.trials import target

import cprm
from cprm.networks.notation import parse_evidence
from cprm.show.networks import show

SCHOOL, GARDEN = "examples/relational/school.cprm", "examples/garden.cprm"
BUDGET = {"memory": 1e7, "samples": 50}

MARKOV = """network Pair
  attribute Left: up, down
  attribute "Far right": up, down, 3
  factor Left, "Far right"
    up, up: 3
    down, *: 0.5
    otherwise: 1
"""

SHOP = """type state: ok, broken
type ink extends state: full -> ok, dry -> broken
class Part
  attribute s: state
    ok 0.9, broken 0.1
  attribute load: 0, 1, 2
    0.5 0.3 0.2
class Pen extends Part
  attribute s: ink
    when load >= 1 and not load == 2: 0.5 0.5
    times when load == 0: dry 2
    otherwise: 0.8 0.2
class Shop
  reference parts: many Part
  reference best: Part among p, q
  reference next: optional Shop
  attribute middle: 0, 1, 2
    is median(parts.load)
  attribute busy: no, yes
    when sum(parts.load) > 3 or exists(next.busy): 0.1 0.9
    when best.s as state == ok: 0.7 0.3
    otherwise: 0.5 0.5
  attribute late: no, yes
    given best.load, busy
    noisy or
    busy: 0.3
    best.load = 1 | 2: 0.5
  attribute shut: no, yes
    given count(parts.s == broken) up to 2
    0 -> no
    otherwise: 0.5, 0.5
instance p, spares[3]: Part
instance q: Pen
  load = 1
instance main: Shop
  parts = p, q, spares
data Shop from "shops.csv"
"""

OFFICE = """// Printers in a room.
type state extends boolean (ok: true, broken: false);
type age int(0, 2);
type heat real(0, 20, 50);
interface Device { state status; }
class Room { state fuse { [0.97, 0.03] }; heat warmth { [0.5, 0.5] }; }
class Printer implements Device {
  Room room;
  param real rate default 0.1;
  age years { [0.2, 0.3, 0.5] };
  state status dependson room.fuse, room.warmth {
    *, *: 0.0, 1.0;
    ok, 10: "exp(-rate * 2)", "1 - exp(-rate * 2)";
  };
}
class Desk {
  Printer[] printers; /* any number */
  boolean served = exists(printers.status, ok);
  age oldest = max(printers.years);
  boolean prints dependson (boolean)served { [1.0, 0.02, 0.0, 0.98] };
}
system site {
  Room r; Printer[2] ps; Printer old(rate=0.5); Desk d;
  ps += old; ps[0].room = r; ps.room = r; d.printers = ps;
}
"""


def written(**files):
    """Samples named like `name_extension`. Only the first is damaged."""

    def samples():
        paths = [Path(name.replace("_", ".")) for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            path.write_text(text)
        return paths[:1]

    return samples


def saved(extension):
    def samples():
        cprm.save(cprm.load("stored/network.cprm"), f"network{extension}")
        return [f"network{extension}"]

    return samples


def numbers(posterior):
    return sorted(each for marginal in posterior.values() for each in marginal.values())


def use(path):
    """A model that is much larger than its sample is only loaded, to keep to the caps."""
    model = cprm.load(path)
    if not hasattr(model, "k_best") or len(getattr(model, "skeleton", ())) > 1000:
        return
    model.summary().to_dict()
    show(posterior := model.query(**BUDGET))
    model.most_probable(**BUDGET).to_dict()
    for extension in {".cprm", Path(path).suffix} - {".o3prm"}:
        cprm.save(model, f"again{extension}")
        try:
            again = cprm.load(f"again{extension}").query(**BUDGET)
        except cprm.Error as error:
            raise AssertionError(f"what was saved does not load: {error}") from None
        assert not (posterior.exact and again.exact) or np.allclose(numbers(posterior), numbers(again))


@target(saved(".bif"))
def bif(path):
    use(path)


@target(saved(".xmlbif"))
def xmlbif(path):
    use(path)


@target(saved(".net"))
def hugin(path):
    use(path)


@target(saved(".xdsl"))
def xdsl(path):
    use(path)


@target(
    lambda: [
        *saved(".uai")(),
        *written(markov_uai="MARKOV\n2\n2 3\n2\n1 0\n2 0 1\n2\n1 2\n6\n1 0 3 4 5 6\n")(),
    ]
)
def uai(path):
    use(path)


@target(lambda: [GARDEN, *written(markov_cprm=MARKOV)()])
def network_block(path):
    use(path)


@target(lambda: [SCHOOL, *written(shop_cprm=SHOP, shops_csv="id,parts,next\nside,p;q,main\n")()])
def classes(path):
    use(path)


@target(written(site_o3prm=OFFICE))
def o3prm(path):
    use(path)


@target(
    lambda: [
        *saved(".uai")(),
        *written(one_evid="2 0 1 3 0\n")(),
        *written(two_evid="2\n1 0 1\n2 1 0 2 1")(),
    ][1:]
)
def uai_evidence(path):
    network, evidence = cprm.load("network.uai"), cprm.load(path)
    cprm.save(evidence, "again.evid")
    (network.query_many if hasattr(evidence, "columns") else network.query)(evidence).to_dict()


@target(written(typed_txt="Wet=no:0.2,yes:0.8\nSeason=summer,Blight=rot"))
def typed_evidence(path):
    network = cprm.load(GARDEN)
    texts = path.read_text(errors="surrogateescape").split("\n")
    network.query(parse_evidence(network.states, texts)).to_dict()


@target(["examples/garden_days.csv"])
def cases(path):
    network, table = cprm.load(GARDEN), cprm.load(path)
    cprm.save(table, "again.tsv")
    cprm.save(network.query_many(table, keep="day", allow_impossible=True), "again.csv")
    network.learn(table, ignore="day", iterations=2).fit.to_dict()


TABLES = [f"examples/relational/{name}.csv" for name in ("students", "courses", "enrolments")]


def with_data(data):
    school = cprm.load(SCHOOL)
    school.with_data(data).query(**BUDGET).to_dict()
    school.learn(data, iterations=2).fit.to_dict()


@target(TABLES)
def records(_):
    with_data({Path(each).stem: cprm.load(each) for each in TABLES})


def database():
    with closing(sqlite3.connect("school.sqlite")) as connection, connection:
        connection.execute("PRAGMA page_size = 512")
        for path in TABLES:
            name, table = Path(path).stem, cprm.load(path)
            connection.execute(f"CREATE TABLE {name} ({', '.join(table.columns)})")
            connection.executemany(
                f"INSERT INTO {name} VALUES ({', '.join('?' * len(table.columns))})", table.rows
            )
    return ["school.sqlite"]


@target(database)
def sqlite(path):
    data = cprm.load(path)
    data.summary().to_dict()
    with_data(data)
