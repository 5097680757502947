"""Action theories."""

import random
import statistics
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import theories
from benchmarks.measuring import best, timed
from benchmarks.rows import faster
from benchmarks.theories import Family, Theory

FAMILIES = [
    Family(6, 0, 0, 10),
    Family(6, 2, 0, 10),
    Family(6, 2, 3, 10),
    Family(20, 0, 8, 30),
    Family(20, 6, 0, 30),
    Family(20, 6, 8, 30),
    Family(100, 0, 0, 1000),
    Family(100, 0, 20, 300),
    Family(100, 30, 0, 300),
    Family(100, 30, 10, 100),
]


def measured(job):
    seconds, answer = timed(job)
    return min(seconds, best(job, rounds=4, seconds=0.2)) if seconds < 0.5 else seconds, answer


def beside_clingo(count=3):
    """From text to answer, on random theories with deterministic, conditional effects: the geometric mean
    over three whose plan can be done. clingo's program states minimal change by saturation, and uses the
    plain rule of inertia where there are no constraints. For `project` it finds only which values are
    possible. It is stopped after 10 seconds, and its time until then counts. "Unknown" fluents have no
    initial value."""
    rng = random.Random(1)
    sides = {
        "entails": (theories.our_entails, theories.clingo_entails),
        "project": (theories.our_possible, theories.clingo_possible),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "theory.cprm"
        for family in FAMILIES:
            times = {question: [] for question in sides}
            while len(times["entails"]) < count:
                theory = Theory(rng, family, hazards=False)
                path.write_text(theory.text())
                if theories.our_possible(theory, path) is None:
                    continue
                for question, (ours, theirs) in sides.items():
                    own, answer = measured(partial(ours, theory, path))
                    peer, other = measured(partial(theirs, theory))
                    assert other in (answer, theories.UNFINISHED)
                    times[question].append((own, peer))
            shape = "{} fluents, {} constraints, {} unknown, {:,} steps".format(*family)
            for question, pairs in times.items():
                own, peer = map(statistics.geometric_mean, zip(*pairs, strict=True))
                yield faster(f"`{question}`: {shape}", own, "clingo", peer)


PARTS = (beside_clingo,)
