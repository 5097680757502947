"""Bayesian networks.

All marginals given evidence, on 16 networks of the bnlearn repository. Each tool runs in a process of its own
that has already answered on another network. pyAgrum gets the better of `LazyPropagation` and
`ShaferShenoyInference` in each row, with one engine reused for all evidence.
"""

import gzip
import hashlib
import json
import resource
import statistics
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import cprm
from benchmarks.measuring import CPRM, DATA, apart, best, peak_megabytes, race, run
from benchmarks.rows import at_least, faster, megabytes, within

FOLDER = DATA / "networks" / "bnlearn"
NETWORKS = sorted(path.name.split(".")[0] for path in FOLDER.glob("*.ref.json"))
FEWER_SETS = {"link": 1, "munin1": 5}
PEER_BYTES = 9 << 30


def ours(path):
    return cprm.load(path).query


def agrum(engine_name, path):
    import pyagrum

    resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))
    pyagrum.setNumberOfThreads(1)
    network = pyagrum.loadBN(path)
    engine, nodes = getattr(pyagrum, engine_name)(network), list(network.nodes())
    engine.setNumberOfThreads(1)

    def ask(evidence):
        engine.setEvidence(evidence)
        engine.makeInference()
        return [engine.posterior(node) for node in nodes]

    return ask


def pgmpy(path):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    network = BIFReader(path).get_model()
    engine = VariableElimination(network)
    return lambda evidence: [
        engine.query([node], evidence, show_progress=False) for node in network if node not in evidence
    ]


def reference(name):
    return json.loads((FOLDER / f"{name}.bif.ref.json").read_text())


def measure(open_network, path, sets):
    """None if the tool runs out of memory."""
    least = partial(best, rounds=10_000, seconds=0.4)
    open_network(str(FOLDER / "asia.bif"))({})
    try:
        first, ask = least(lambda: open_network(path)(sets[0])), open_network(path)
        query = least(lambda: [ask(each) and None for each in sets]) / len(sets)
    except (MemoryError, RuntimeError):
        return None
    figures = {"query": query, "first": first, "peak": peak_megabytes()}
    if open_network is ours:
        figures["dicts"] = least(lambda: [dict(ask(each)) for each in sets]) / len(sets)
    return figures


@cache
def measured(name):
    """Our figures, pyAgrum's, and pgmpy's if it was run."""
    source = next(each for each in FOLDER.glob(f"{name}.bif*") if each.suffix != ".json")
    sets = reference(name)["timing_evidence"][: FEWER_SETS.get(name)]
    with tempfile.TemporaryDirectory() as folder:
        path = readable = f"{folder}/{name}.bif"
        Path(path).write_bytes((gzip.decompress if source.suffix == ".gz" else bytes)(source.read_bytes()))
        if name == "child":  # pyAgrum cannot read a state such as `<5` in BIF.
            run(*CPRM, "convert", path, readable := f"{path}xml")
        engines = [partial(agrum, each) for each in ("LazyPropagation", "ShaferShenoyInference")]
        runs = [found for engine in engines if (found := apart(measure, engine, readable, sets))]
        slow = apart(measure, pgmpy, path, sets[:3]) if name in ("barley", "water") else None
        return apart(measure, ours, path, sets), {key: min(run[key] for run in runs) for key in runs[0]}, slow


def queries():
    """A query's time is the mean over 20 sets of evidence, each on a tenth of the variables. Nothing is kept
    from one to the next but the plan for the whole network. munin1 gets 5 sets; link gets one, as pyAgrum
    runs out of 9 GB on the second, and is left out of the means. pgmpy, with variable elimination on 3 sets,
    is run on barley and water, the two networks where it comes near pyAgrum."""
    for name in NETWORKS:
        own, peer, slow = measured(name)
        yield faster(f"A query of {name}", own["query"], "pyAgrum", peer["query"])
        if slow:
            yield faster(f"A query of {name}", own["query"], "pgmpy", slow["query"])
    rows = [measured(name) for name in NETWORKS if name != "link"]
    theirs = statistics.geometric_mean(peer["query"] for _, peer, _ in rows)
    for job, key in ("Geometric mean", "query"), ("The same, each marginal also read out as a dict", "dicts"):
        yield faster(job, statistics.geometric_mean(own[key] for own, _, _ in rows), "pyAgrum", theirs, 20)


def first_answers():
    """Loading the file, planning, and one query. The target is to be no slower, from 100 variables up."""
    for name in NETWORKS:
        (own, peer, _), large = measured(name), len(reference(name)["states"]) >= 100
        yield faster(f"{name}, from the file", own["first"], "pyAgrum", peer["first"], 1 if large else None)


def memory():
    """The peak of the whole process. Most of cprm's is Python, NumPy and Numba, so pyAgrum takes less on all
    but hard networks."""
    for name, target in ("alarm", None), ("munin4", None), ("link", 1), ("munin1", 1):
        own, peer, _ = measured(name)
        yield within(f"Memory on {name}", own["peak"], "pyAgrum", peer["peak"], target, megabytes)


def batch():
    """Wall time on one worker over that on all cores, for 2,000 cases of andes. Hashing scales as well as
    anything can, so it shows what the machine gives; the target is 0.8 of that."""
    from cprm.parallel import Executor

    network, cases = cprm.load(FOLDER / "andes.bif"), reference("andes")["timing_evidence"] * 100
    jobs = (
        lambda workers: network.query_many(cases, workers=workers),
        lambda workers: list(Executor(workers).map(hashlib.sha256, [bytes(10**7)] * 64)),
    )
    times = race(
        *(partial(job, each) for job in jobs for each in (1, None)), seconds=8, clock=time.perf_counter
    )
    yield at_least("A batch on all cores", times[0] / times[1], 0.8 * times[2] / times[3], "{:.2f}x")


PARTS = (queries, first_answers, memory, batch)
