"""Nets, their event logs, ontologies and services."""

from random import Random

import cprm
from benchmarks.growth.features import Ways, feature, uploaded


def plant(stations, pallets):
    """Pallets go round the stations. Some are inspected, and then sent back a few stations."""
    draw, builder = Random(stations), cprm.NetBuilder("Plant").parameter("pace", 1)
    for at in range(stations):
        here, ahead = f"queue{at}", f"queue{(at + 1) % stations}"
        builder.place(here, pallets // stations + (at < pallets % stations))
        rate = f"{draw.uniform(0.8, 2):.2f} * pace"
        if at % 4 < 3:
            builder.transition(f"work{at}", here, ahead, rate=rate)
            continue
        builder.place(f"inspected{at}").transition(f"work{at}", here, f"inspected{at}", rate=rate)
        builder.transition(f"pass{at}", f"inspected{at}", ahead, weight=draw.randint(3, 9))
        builder.transition(f"redo{at}", f"inspected{at}", f"queue{at - draw.randint(1, 3)}")
    return builder.build()


def saved(thing, path):
    cprm.save(thing, path)
    return path


def plant_of(markings, folder):
    """The plant of six stations with about so many tangible markings."""
    return saved(plant(6, round((120 * markings) ** 0.2 - 3)), folder / "plant.cprm")


@feature("Open a PNML net and fire it", "stations", 10, 400)
def fire(size, folder):
    path, firings = saved(plant(size, size), folder / "plant.pnml"), ["work0", "work1", "work2"]
    return Ways(
        lambda: cprm.load(path).execute().fire(*firings).enabled,
        ["check", path],
        uploaded(path, transitions=firings),
    )


@feature("Verify a net", "markings", 100, 500_000)
def verify(size, folder):
    path = plant_of(size, folder)
    return Ways(lambda: cprm.load(path).state_space().to_dict(), ["net", path])


@feature("Solve a net's steady state", "markings", 100, 30_000, needs=20)
def solve(size, folder):
    """The sweeps grow with the distance between markings."""
    path = plant_of(size, folder)
    return Ways(lambda: cprm.load(path).steady_state().to_dict(), ["net", path, "--steady"])


@feature("Simulate a net", "stations", 10, 300)
def simulate(size, folder):
    path = saved(plant(size, 2 * size), folder / "plant.cprm")
    return Ways(
        lambda: cprm.load(path).simulate(100, workers=1).to_dict(),
        ["net", path, "--simulate", 100, "--workers", 1],
    )


@feature("Sweep a net's parameter", "scenarios", 2, 30)
def sweep(size, folder):
    path, paces = plant_of(100, folder), [1 + at / size for at in range(size)]
    return Ways(
        lambda: cprm.load(path).sweep({"pace": paces}, ["work0", "queue0"]).to_dict(),
        ["net", path, "--sweep", f"pace={','.join(map(str, paces))}", "--measure", "work0"],
    )


@feature("Learn a net's rates from a log", "events", 200, 10_000)
def learn(size, folder):
    path = saved(net := plant(8, 3), folder / "plant.cprm")
    log = saved(net.simulate(30, runs=size // 100, log=True, workers=1).log, folder / "log.csv")
    return Ways(lambda: cprm.load(path).learn(cprm.load(log)).fit.to_dict(), ["learn", "rates", path, log])


@feature("Open an ontology", "classes and individuals", 20, 600)
def ontology(size, folder):
    draw, path = Random(size), folder / "parts.ttl"
    lines = [
        "@prefix : <urn:parts#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .",
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . :C0 a owl:Class .",
    ]
    for at in range(1, size // 2):
        lines.append(f':C{at} a owl:Class; rdfs:subClassOf :C{draw.randrange(at)}; rdfs:label "kind {at}" .')
        lines.append(f":i{at} a :C{draw.randrange(at)}; :p{at // 10} :i{draw.randint(1, at)} .")
    for at in range(size // 20 + 1):
        lines.append(f":p{at} a owl:ObjectProperty; rdfs:domain :C0; rdfs:range :C0 .")
    path.write_text("\n".join(lines), encoding="utf-8")
    return Ways(lambda: cprm.load(path).summary().to_dict(), ["check", path])
