"""One worker: it takes jobs on standard input and answers on standard output, until its server is gone."""

import faulthandler
import gc
import os
import pickle
import sys
import time
import traceback
from contextlib import suppress
from typing import Any

from numba.core import event

from cprm.collector import collecting_rarely
from cprm.errors import Error
from cprm.limits.server import WORKER_BYTES
from cprm.server.jobs import Jobs
from cprm.server.refusals import RefusalError
from cprm.server.workers import LENGTH, framed

_GROWTH = 1 << 30
"""A worker that has grown by so many bytes, as the parser's vocabulary does with new words, is replaced."""


class _Watchdog(event.Listener):
    """Ends the process when a job's time is up. Compiling is not counted: it would never be finished."""

    def __init__(self) -> None:
        self._deadline: float | None = None
        self._depth, self._paused = 0, 0.0
        self._nowhere = os.open(os.devnull, os.O_WRONLY)

    def allow(self, seconds: float | None) -> None:
        self._deadline = None if seconds is None else time.monotonic() + seconds
        faulthandler.cancel_dump_traceback_later()
        if seconds is not None:
            faulthandler.dump_traceback_later(max(seconds, 1e-3), exit=True, file=self._nowhere)

    def on_start(self, event: Any) -> None:
        if not self._depth:
            self._paused = time.monotonic()
            faulthandler.cancel_dump_traceback_later()
        self._depth += 1

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if not self._depth and self._deadline is not None:
            self.allow(self._deadline - self._paused)


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that a library prints may pass for a reply.

    def receive() -> Any:
        length = int.from_bytes(sys.stdin.buffer.read(LENGTH))
        return pickle.loads(sys.stdin.buffer.read(length)) if length else sys.exit()

    def reply(result: object, sound: bool) -> None:
        replies.write(framed((result, sound)))
        replies.flush()

    settings, watchdog = receive(), _Watchdog()
    try:
        jobs = Jobs(settings.knowledge)
    except Error as error:
        return reply(_plain(error), False)
    gc.freeze()
    _bound_memory()
    event.register("numba:compile", watchdog)
    most = _peak_bytes() + _GROWTH
    reply(None, True)
    while True:
        name, arguments = receive()
        watchdog.allow(settings.seconds)
        result = _outcome(jobs.run, (name, *arguments))
        watchdog.allow(None)
        reply(result, _peak_bytes() < most)


def _outcome(job: Any, arguments: tuple[Any, ...]) -> object:
    try:
        return job(*arguments)
    except Error as error:
        return _plain(error)
    except MemoryError:
        return RefusalError("the request needs too much memory", "Ask for less.", 413)
    except Exception:
        traceback.print_exc()
        return RefusalError("cprm failed on this request", "The server's log has the details.", 500)


def _plain(error: Error) -> Error:
    """So that the server need not load the engine that a subclass belongs to."""
    return Error(error.cause, error.remedy, error.where)


def _bound_memory() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # It is bound more tightly already.
            resource.setrlimit(
                resource.RLIMIT_DATA, (WORKER_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1])
            )


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


if __name__ == "__main__":
    with suppress(BrokenPipeError), collecting_rarely():
        main()
