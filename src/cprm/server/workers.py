"""The processes that do the jobs. Compiled code cannot be interrupted, but a process can be replaced."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any, Self

from cprm.errors import Error, warn
from cprm.server import Settings
from cprm.server.refusals import RefusalError

LENGTH = 8
"""The bytes before a message that give its length."""
OUT_OF_TIME = 1
"""The exit status of a worker whose watchdog ended it."""


def framed(message: object) -> bytes:
    content = pickle.dumps(message)
    return len(content).to_bytes(LENGTH) + content


class Workers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._free = asyncio.LifoQueue[Process]()
        self._all: set[Process] = set()
        self._starting: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        try:
            await self._start()  # Alone, as a first run fetches the parser and compiles.
        except BaseException:
            await self.__aexit__()
            raise
        for _ in range(self._settings.workers - 1):
            self._replace(None)
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._starting:
            task.cancel()
        await asyncio.gather(*map(self._stop, list(self._all)))

    async def run(self, job: str, *arguments: Any) -> Any:
        """What the function of this name in `jobs` returns."""
        worker = await self._take()
        sound = False
        try:
            result, sound = await _exchange(worker, (job, arguments))
        except (asyncio.IncompleteReadError, ConnectionError):
            if await worker.wait() == OUT_OF_TIME:
                cause = f"the request took more than {self._settings.seconds:g} seconds"
                raise RefusalError(cause, "Ask for less, or raise --timeout.", 504) from None
            raise RefusalError(
                "the worker was killed, perhaps for lack of memory", "Ask for less.", 503
            ) from None
        finally:
            self._free.put_nowait(worker) if sound else self._replace(worker)
        if isinstance(result, Error):
            raise result
        return result

    async def _take(self) -> Process:
        try:
            async with asyncio.timeout(max(self._settings.seconds, 10)):
                while (worker := await self._free.get()).returncode is not None:
                    self._replace(worker)
                return worker
        except TimeoutError:
            raise RefusalError("every worker is busy", "Try again, or raise --workers.", 503) from None

    async def _start(self) -> None:
        command = (sys.executable, "-P", "-m", "cprm.server.worker")
        # BLAS would reserve memory for every core, which counts against a worker's bound.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        worker = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, env=environment, limit=1 << 22, start_new_session=True
        )
        self._all.add(worker)
        try:
            failure, _ = await _exchange(worker, self._settings)
        except (asyncio.IncompleteReadError, ConnectionError):
            failure = Error("a worker ended as it started", "See whether `cprm read` works.")
        if failure:
            await self._stop(worker)
            raise failure
        self._free.put_nowait(worker)

    def _replace(self, worker: Process | None) -> None:
        async def replacing() -> None:
            if worker:
                await self._stop(worker)
            while True:
                try:
                    return await self._start()
                except (Error, OSError) as error:
                    warn(f"cannot start a worker: {error}")
                    await asyncio.sleep(10)

        self._starting.add(task := asyncio.create_task(replacing()))
        task.add_done_callback(self._starting.discard)

    async def _stop(self, worker: Process) -> None:
        with suppress(ProcessLookupError):
            worker.kill()
        await worker.communicate()
        self._all.discard(worker)


async def _exchange(worker: Process, message: object) -> Any:
    assert worker.stdin and worker.stdout
    worker.stdin.write(framed(message))
    await worker.stdin.drain()
    length = int.from_bytes(await worker.stdout.readexactly(LENGTH))
    return pickle.loads(await worker.stdout.readexactly(length))
