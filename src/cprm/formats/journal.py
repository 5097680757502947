"""The batches of a long job that are done, so that the job can go on after it was killed.

The file is JSON Lines: a version, and then for each batch a digest of its input, its result and,
if it is given, the checksum of that.
"""

import json
import os
import sys
import zlib
from pathlib import Path
from typing import Any

from cprm.errors import Error, Location
from cprm.formats.files import writing

_HEADER = b'{"cprm journal": 1}\n'


class Journal:
    """`recall` the batches in order until one is not there, and `add` each from then on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with writing(Location(str(path))):
            self._file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), "r+b")
        if sys.platform != "win32":
            try:
                os.lockf(self._file.fileno(), os.F_TLOCK, 0)
            except OSError:
                self._file.close()
                cause = "another run is writing this output"
                raise Error(cause, "Wait for it, or stop it.", Location(str(path))) from None
        self._end = len(_HEADER) if self._file.readline() == _HEADER else 0

    def recall(self, digest: str) -> Any:
        """The next batch's result, or None unless it was written whole and for this input."""
        line = self._file.readline()
        try:
            known, result, *sums = json.loads(line)
        except (ValueError, TypeError, RecursionError):
            return None
        if not self._end or known != digest or not line.endswith(b"\n") or sums not in ([], [_sum(result)]):
            return None
        self._end += len(line)
        return result

    def add(self, digest: str, result: Any) -> None:
        line = f"{json.dumps([digest, result, _sum(result)])}\n".encode()
        with writing(Location(str(self._path))):
            self._file.seek(self._end)
            self._file.truncate()
            self._file.write(_HEADER * (not self._end) + line)
            self._file.flush()
        self._end = self._file.tell()

    def close(self, *, finished: bool) -> None:
        self._file.close()
        if finished or not self._end:
            self._path.unlink(missing_ok=True)


def _sum(result: Any) -> int:
    return zlib.crc32(json.dumps(result).encode())
