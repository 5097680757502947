"""Corpora and the server.

These are times by the clock on the wall.
"""

import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from itertools import count, cycle, islice
from pathlib import Path

from distributed import LocalCluster

import cprm
from benchmarks.measuring import CPRM, EXAMPLES, HERE, race, records, run, timed
from benchmarks.rows import at_most, duration, faster, figure, megabytes
from benchmarks.serving import post, serving

CLIENTS = 32


def passages(name):
    return [each["text"] for each in records(HERE / "passages" / f"{name}.jsonl") if "text" in each]


def workers():
    """The whole `cprm read` command on 4,000 passages, timed once; the outputs are identical. Two separate
    commands on half of the corpus each show what the machine can give. Each worker loads its own
    dictionaries, so a corpus of a thousand passages gains less."""
    lines = [json.dumps({"text": each}) + "\n" for each in islice(cycle(passages("tuning")), 4000)]
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        for part, some in ("all", lines), ("even", lines[::2]), ("odd", lines[1::2]), ("few", lines[:20]):
            (folder / f"{part}.jsonl").write_text("".join(some), encoding="utf-8")

        def seconds(output, parts, *more):
            def read(part):
                run(*CPRM, "read", folder / f"{part}.jsonl", "-o", folder / f"{output}-{part}.csv", *more)

            return timed(lambda: list(pool.map(read, parts)), time.perf_counter)[0]

        seconds("warm", ["few"])
        one = seconds("one", ["all"], "--workers", 1)
        yield faster("Two workers", seconds("two", ["all"], "--workers", 2), "one worker", one, 1.7)
        yield faster(
            "Two commands", seconds("half", ["even", "odd"], "--workers", 1), "one worker", one, None
        )
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
            taken = seconds("dask", ["all"], "--scheduler", cluster.scheduler_address)
        yield faster("Two Dask workers", taken, "one worker", one, None)
        assert len({path.read_bytes() for path in folder.glob("*-all.csv")}) == 1


def overhead():
    """What a post to `/api/read` over a kept connection adds to the same read in process, with the reply's
    `to_dict()` and without. The three take turns on each text, and each keeps its best of five."""
    story = (EXAMPLES / "story.txt").read_text(encoding="utf-8")
    with serving() as (_, port):
        connection = HTTPConnection("127.0.0.1", port)
        ways = (
            lambda text: cprm.read(text).views,
            lambda text: cprm.read(text).to_dict(),
            lambda text: post(connection, "/api/read", text=text),
        )
        for name, texts in ("a passage", passages("unseen")[:60]), ("the README's story", [story] * 20):
            times = [
                race(*(partial(way, text) for way in ways), seconds=60, clock=time.perf_counter)
                for text in texts
            ]
            bare, whole, served = map(statistics.mean, zip(*times, strict=True))
            yield figure(f"Serving {name}", duration(served))
            yield at_most(f"Added to `read().to_dict()` of {name}", served - whole, 0.005, duration)
            yield at_most(f"Added to the bare read of {name}", served - bare, 0.005, duration)


def client(port, texts, number, end):
    """Reads, and at every tenth turn also asks, opens a model and queries it."""
    connection, replies = HTTPConnection("127.0.0.1", port), []

    def timed(path, **body):
        start = time.perf_counter()
        status, reply = post(connection, path, **body)
        replies.append((status, time.perf_counter() - start))
        return reply

    for turn in count():
        if time.monotonic() > end:
            break
        timed("/api/read", text=(text := texts[(number + CLIENTS * turn) % len(texts)]))
        if turn % 10 == 0:
            timed("/api/ask", text=text, question="Is the economy growing?")
            model = json.loads(timed("/api/models", example="garden.cprm"))["id"]
            timed(f"/api/models/{model}/query", evidence={"Wet": "yes"})
    return replies


def load(seconds=60):
    """32 clients for a minute, on two workers. Each reads without a pause, and at every tenth turn also asks
    a question, opens a model and queries it. Memory is that of the server and its workers together."""
    memory, texts = [], passages("unseen")
    with serving() as (server, port), ThreadPoolExecutor(CLIENTS) as pool:
        end = time.monotonic() + seconds
        running = [pool.submit(client, port, texts, number, end) for number in range(CLIENTS)]
        for _ in range(3):
            time.sleep(seconds / 3)
            memory.append(sum(each.memory_info().rss for each in (server, *server.children())) / 1e6)
        statuses, times = zip(*(reply for each in running for reply in each.result()), strict=True)
    errors, cuts = sum(each >= 300 for each in statuses), statistics.quantiles(times, n=100)
    yield figure(f"Errors in {len(times):,} requests", str(errors), "none", not errors)
    yield figure("A request: median; 99th percentile", f"{duration(cuts[49])}; {duration(cuts[98])}")
    yield figure("Memory after each 20 seconds", ", ".join(map(megabytes, memory)))


PARTS = (workers, overhead, load)
