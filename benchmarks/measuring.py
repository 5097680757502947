"""Clocks, and the places of the data."""

import json
import math
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
EXAMPLES, DATA = ROOT / "examples", ROOT.parent / "shared" / "data"
CPRM = (sys.executable, "-m", "cprm")


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def cpu():
    """CPU seconds, with those of the child processes that have ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(job, clock=cpu):
    """The seconds that a job takes, and its result."""
    start = clock()
    result = job()
    return clock() - start, result


def race(*jobs, rounds=5, seconds=4, clock=cpu):
    """The least time of each job. They take turns, so that a busy moment slows them all."""
    least, start = [math.inf] * len(jobs), clock()
    for _ in range(rounds):
        least = [min(before, timed(job, clock)[0]) for before, job in zip(least, jobs, strict=True)]
        if clock() - start > seconds:
            break
    return least


def best(job, **options):
    return race(job, **options)[0]


def run(*command):
    """A command's output."""
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout


def run_measured(*command):
    """A command's output, CPU seconds and peak megabytes."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as child:
        output, (_, status, usage) = child.stdout.read(), os.wait4(child.pid, 0)
    assert status == 0, command
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def peak_megabytes():
    """Of this process alone: `ru_maxrss` would start from its parent's."""
    line = next(each for each in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in each)
    return int(line.split()[1]) * 1024 / 1e6


def apart(function, *arguments):
    """Call a function in a new process, so that its memory and its caches are its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
