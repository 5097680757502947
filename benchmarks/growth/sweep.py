"""Time features at three sizes through each interface: `python -m benchmarks.growth.sweep AREA [WORD ...]`.

With words, only the features whose names hold one are timed. `--python` leaves out the other interfaces.
"""

import gc
import json
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import cache, partial
from http.client import HTTPConnection
from importlib import import_module
from pathlib import Path

from benchmarks import measuring
from benchmarks.growth.features import FEATURES
from benchmarks.serving import post, serving


class RefusedError(Exception):
    """The server's limits are tighter than the library's."""


def least(job):
    """A short job is run up to three times."""
    return measuring.best(job, rounds=3, seconds=1)


def by_http(job, port):
    """Timed once, since the server keeps what it has read."""

    def reply(route, /, **body):
        status, content = post(HTTPConnection("127.0.0.1", port), route, **body)
        if status >= 400:
            raise RefusedError(content[:300])
        return json.loads(content)

    return measuring.timed(lambda: job(reply), time.perf_counter)[0]


def timed(feature, port, everywhere):
    """For each size, the seconds through Python, the command and HTTP; None where there is no such way."""
    for size in (feature.sizes[0] + 1, *feature.sizes):  # The first only loads the libraries.
        with tempfile.TemporaryDirectory() as folder:
            ways = feature.make(size, Path(folder))
            if not everywhere:
                ways = ways._replace(command=None, http=None)
            gc.collect()
            gc.freeze()  # A job pays for collecting its own garbage, and not for searching what others left.
            python = least(ways.python)
            try:
                http = ways.http and by_http(ways.http, port())
            except (RefusedError, ConnectionError):
                if size != feature.sizes[-1]:
                    raise
                http = None
            if size in feature.sizes:
                yield (
                    python,
                    ways.command and least(partial(measuring.run, *measuring.CPRM, *ways.command)),
                    http,
                )


def sweep(areas, words=(), everywhere=True):
    """Each feature with its times."""
    for area in areas:
        import_module(f"benchmarks.growth.{area}")
    with ExitStack() as stack:
        port = cache(lambda: stack.enter_context(serving("--workers", "1", "--timeout", "120"))[1])
        for feature in FEATURES:
            if not words or any(word.lower() in feature.name.lower() for word in words):
                yield feature, list(timed(feature, port, everywhere))


def main(area, *words):
    chosen = [word for word in words if word != "--python"]
    for feature, times in sweep([area], chosen, "--python" not in words):
        print(f"{feature.name}: {times[2][0] / times[1][0]:.1f}x, where the job needs {feature.needs}x")
        for size, row in zip(feature.sizes, times, strict=True):
            cells = zip(("Python", "command", "HTTP"), row, strict=True)
            shown = ", ".join(f"{way} {each:.4f} s" for way, each in cells if each is not None)
            print(f"  {size:,} {feature.unit}: {shown}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
