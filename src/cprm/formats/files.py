"""Bytes and text from files, and files written whole or not at all."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from cprm import limits
from cprm.errors import Error, Location, located

PathLike = str | os.PathLike[str]
_IN_NO_NAME = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
"""The surrogates between these stand for bytes that are not UTF-8."""
_PIECE = 1 << 24
_SEALED = ContextVar[dict[str, bytes] | None]("sealed", default=None)


def read_bytes(path: PathLike) -> bytes:
    """The content of a file, unzipped if its name ends in `.gz`. The name `-` is standard input."""
    where = Location(str(path))
    if (uploaded := _SEALED.get()) is not None:
        if str(path) not in uploaded:
            raise _outside(str(path))
        return uploaded[str(path)]
    with reading(where):
        if str(path) == "-":
            return _standard_input(sys.stdin.buffer)
        _check_size(Path(path).stat().st_size)
        with (gzip.open if is_zipped(path) else open)(path, "rb") as file:
            return _content(file)


@lru_cache(maxsize=1)
def _standard_input(stream: BinaryIO) -> bytes:
    """It can be read only once, but is asked for again after its format has been told."""
    return _content(stream)


def _content(file: Any) -> bytes:
    """In pieces, as one read up to the limit would first reserve that much memory."""
    pieces, size = [], 0
    while piece := file.read(_PIECE):
        pieces.append(piece)
        _check_size(size := size + len(piece))
    return b"".join(pieces)


def _check_size(size: int) -> None:
    limits.check("bytes in a file", size, limits.FILE_BYTES, "Split it.")


@contextmanager
def reading(where: Location) -> Iterator[None]:
    """Around the opening and reading of a file: what the system refuses becomes an `Error`."""
    _check_name(where.file)
    try:
        with located(where):
            yield
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise Error(f"cannot read the file ({reason})", "Check its name and content.", where) from None


@contextmanager
def writing(where: Location) -> Iterator[None]:
    """As `reading`."""
    _check_name(where.file)
    try:
        yield
    except BrokenPipeError:
        raise  # Whoever reads it has had enough.
    except OSError as error:
        raise Error(f"cannot write the file ({error.strerror})", "Check its folder.", where) from None


def _check_name(name: str) -> None:
    if found := _IN_NO_NAME.search(name):
        raise Error(f"{name[:80]!r} cannot be the name of a file", f"Take out its {found[0]!r}.")


def read_text(path: PathLike) -> str:
    """The content of a UTF-8 file, with its line ends as they are."""
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        where = Location(str(path), error.object.count(b"\n", 0, error.start) + 1)
        raise Error("the file is not UTF-8 text", "Save it as UTF-8.", where) from None


def read_lines(path: PathLike) -> list[str]:
    """The lines of a UTF-8 file, without their ends."""
    return split_lines(read_text(path))


def split_lines(text: str) -> list[str]:
    """Unlike with `splitlines`, only CR and LF end one."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def write_text(path: PathLike, text: str) -> None:
    """A `.gz` name is zipped."""
    content = text.encode(errors="backslashreplace")
    write_bytes(path, gzip.compress(content, mtime=0) if is_zipped(path) else content)


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: PathLike, draft: Path | None = None) -> Iterator[BinaryIO]:
    """Write a draft, and put it in the file's place in one step, so that a failure leaves what was there."""
    with writing(Location(str(path))):
        if is_device(path):
            with Path(path).open("wb") as file:  # A pipe or a device is written to, never replaced.
                yield file
            return
        target = Path(os.path.realpath(path))
        draft = draft or target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("wb") as file:
                yield file
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def place_of(path: object) -> Location:
    """For a public function to begin with, as its caller may have given anything."""
    if not isinstance(path, str | os.PathLike):
        raise Error(f"a {type(path).__name__} is no path", "Give the name of a file.")
    return Location(str(path))


def extension(path: PathLike) -> str:
    """In lower case, and before any `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def is_zipped(path: PathLike) -> bool:
    return str(path).lower().endswith(".gz")


def is_device(path: PathLike) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113


@contextmanager
def sealed(name: str, content: bytes) -> Iterator[None]:
    """Inside, the only file that can be read is this one, which is not on any disk. For uploads."""
    token = _SEALED.set({name: content})
    try:
        yield
    finally:
        _SEALED.reset(token)


def beside(path: PathLike, name: str) -> Path:
    """The file that another one names. Ask for it before looking at the disk."""
    if _SEALED.get() is not None:
        raise _outside(name)
    _check_name(name)
    if max(map(len, os.fsencode(name).split(b"/"))) > 255 or len(name) > 1000:
        raise Error(f"{name[:80]!r}... is too long for the name of a file", "Check it.")
    return Path(path).parent / name


def _outside(name: str) -> Error:
    return Error(f"an uploaded model cannot read {name!r}", "Put the whole model in one file.")
