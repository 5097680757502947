"""The one way work is spread over cores, or over the workers of a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from cprm.errors import Error, whole
from cprm.extras import extra

Job = TypeVar("Job")
Result = TypeVar("Result")

_PATIENCE = 10
"""Seconds to wait for a scheduler, and then for its first worker."""
_TURN = threading.Lock()


class _Pool(NamedTuple):
    submit: Callable[..., Any]
    width: Callable[[], int]
    """How many jobs it can run at once, which changes as a cluster's workers come and go."""


class Executor:
    """Maps a function over jobs, lazily and in order.

    Threads suit kernels that release the GIL. Python work needs `processes`, and a function and jobs that
    can be sent to one. `workers=None` uses every core that this process may run on. With the address of a
    Dask `scheduler`, the jobs go to its workers instead; one that is lost with its worker is run again, so
    a job must give its result back and change nothing else.
    """

    def __init__(
        self, workers: int | None = None, *, processes: bool = False, scheduler: str | None = None
    ) -> None:
        self.workers = _cores() if workers is None else whole("workers", workers)
        self.scheduler = scheduler
        self._processes = processes

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        if self.scheduler is None:
            rest = iter(jobs)
            first = list(islice(rest, 2)) if self.workers > 1 else []
            jobs = chain(first, rest)
            if len(first) < 2:  # One worker, or one job, is not worth a pool.
                yield from map(function, jobs)
                return
        elif self._processes:
            function = partial(_in_turn, function)
        pending: deque[Any] = deque()
        with self._local() if self.scheduler is None else _cluster(self.scheduler) as pool:
            for job in jobs:
                pending.append(pool.submit(function, job))
                # A short queue keeps every worker busy and memory flat.
                if len(pending) > 2 * pool.width():
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    @contextmanager
    def _local(self) -> Iterator[_Pool]:
        pool = (
            futures.ProcessPoolExecutor(self.workers, initializer=follow_parent)
            if self._processes
            else futures.ThreadPoolExecutor(self.workers)
        )
        try:
            yield _Pool(pool.submit, lambda: self.workers)
        except futures.BrokenExecutor:
            cause = "a worker was killed, perhaps for lack of memory"
            if multiprocessing.get_start_method() == "fork":
                raise Error(cause, "Use fewer workers.") from None
            remedy = 'Put a script\'s work under `if __name__ == "__main__":`, or use fewer workers.'
            raise Error(f"{cause}, or ran your script again as it started", remedy) from None
        finally:
            pool.shutdown(cancel_futures=True)


def follow_parent() -> None:
    """Make a worker process end when its parent does, however that ends, and leave Ctrl-C to the parent."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    dask = extra("distributed", "cluster")
    try:
        client = dask.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        remedy = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        raise Error(f"no Dask scheduler answers at {address!r}", remedy) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise Error("the cluster has no workers", f"Start one with `dask worker {address}`.") from None
        try:
            yield _Pool(partial(client.submit, pure=False), lambda: sum(client.nthreads().values()))
        except dask.KilledWorker:
            raise Error("one job killed several of the cluster's workers", "Give them more memory.") from None
        except (dask.client.FutureCancelledError, dask.comm.CommClosedError):
            raise Error(f"the scheduler at {address} was lost", "Start it, and run this again.") from None


def _in_turn(function: Callable[[Job], Result], job: Job) -> Result:
    """Work that is meant for a process of its own must not meet itself on a worker's other threads."""
    with _TURN:
        return function(job)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
