"""Fuzz parsers under caps on time and memory: `make fuzz`, or in `tests`, `python -m fuzz [TARGET ...]`.

Inputs that fail are kept, one for each place in the code, and the exit status is then 1.
"""

import argparse
import multiprocessing
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

from fuzz.trials import Trials, targets

BYTES, SECONDS = 4 << 30, 20
"""For one input: address space and CPU time."""


def keep(trials, number, out, what):
    path, _, content = trials.input(number)
    kept = out / f"{number}-{path.name}"
    kept.write_bytes(content)
    print(f"  {kept} (for {path}): {what}")


def work(trials, out, number, accepted, spent, seconds):
    """The kernel ends this process when the timer runs out, so that compiled loops are stopped too."""
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    places = set()
    while spent.value < seconds:
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        start = time.process_time()
        try:
            accepted.value += trials.run(number.value)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = next((each for each in reversed(frames) if "/src/cprm/" in each.filename), frames[-1])
            place = f"{type(error).__name__} at {last.filename.rpartition('/src/')[2]}:{last.lineno}"
            if place not in places:
                places.add(place)
                keep(trials, number.value, out, f"{place}: {str(error)[:100]!r}")
        spent.value += time.process_time() - start
        number.value += 1


def fuzz(name, first, seconds, out):
    forking = multiprocessing.get_context("fork")
    number, accepted, spent = forking.RawValue("q", first), forking.RawValue("q"), forking.RawValue("d")
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(name, Path(folder))
        while spent.value < seconds:
            worker = forking.Process(target=work, args=(trials, out, number, accepted, spent, seconds))
            worker.start()
            worker.join()
            if worker.exitcode:
                late = worker.exitcode == -signal.SIGPROF
                keep(trials, number.value, out, "out of time" if late else f"died ({worker.exitcode})")
                path, sound, _ = trials.input(number.value)
                (folder / path).write_bytes(sound)
                spent.value += SECONDS * late
                number.value += 1
    faults = len(list(out.iterdir()))
    print(
        f"{name}: {number.value - first:,} inputs, {accepted.value:,} accepted, {faults} faults", flush=True
    )
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TARGET", help=", ".join(targets()))
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time for each target")
    parser.add_argument("--first", type=int, default=0, help="the number of the first input")
    sys.stdout.reconfigure(line_buffering=True)
    options, out = parser.parse_args(), Path(tempfile.mkdtemp(prefix="cprm-fuzz-"))
    faults = [fuzz(name, options.first, options.seconds, out / name) for name in options.names or targets()]
    sys.exit(any(faults))


if __name__ == "__main__":
    main()
