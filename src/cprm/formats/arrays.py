"""Named arrays in one file, mapped into memory rather than read: the form of every trained table.

The first line is `cprm arrays 1`. The second is JSON: what the table is (`kind`), the `version` of its
layout, each array's type, shape and offset from the end of that line, and perhaps a `checksum` of those and
of the rest of the file. Nothing in the file is executed.
"""

import json
import mmap
import os
from math import prod
from pathlib import Path
from zlib import crc32

import numpy as np

from cprm.errors import Error, Location
from cprm.formats.files import PathLike, write_bytes
from cprm.language.shelf import Arrays

_MAGIC = b"cprm arrays 1\n"
_ALIGNMENT = 64
_UNCHECKED = {"kind", "version", "arrays"}
"""All that a header without a checksum holds."""


def load(path: PathLike, kind: str, version: int) -> Arrays:
    """The read-only arrays of a file, which must hold this version of this kind of table."""
    where = Location(str(path))
    try:
        with Path(path).open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise Error("this is not a trained table", "Give a file that `cprm learn` wrote.", where)
            header, start = json.loads(file.readline()), file.tell()
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        if (header["kind"], header["version"]) != (kind, version):
            found = f"version {header['version']} of {header['kind']!r}"
            raise Error(f"the file holds {found}, not version {version} of {kind!r}", "Train it anew.", where)
        if header.keys() - _UNCHECKED and header["checksum"] != _checksum(header["arrays"], content[start:]):
            raise ValueError
        return {
            name: np.frombuffer(content, np.dtype(dtype), prod(shape), start + offset).reshape(shape)
            for name, (dtype, shape, offset) in header["arrays"].items()
        }
    except OSError as error:
        raise Error(f"cannot read the file ({error.strerror})", "Check its name.", where) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Error("the table is cut short or damaged", "Copy or train it again.", where) from None


def writable(path: PathLike) -> Path:
    """The file that `save` would replace. Ask before long training, so that none of it is lost."""
    target = Path(path).resolve()
    if (target.exists() and not target.is_file()) or not os.access(target.parent, os.W_OK):
        raise Error("cannot write the file", "Name a plain file in a folder of yours.", Location(str(path)))
    return target


def save(path: PathLike, kind: str, version: int, arrays: Arrays) -> None:
    """Write arrays of numbers, whole or not at all."""
    layout, body = {}, bytearray()
    for name, array in arrays.items():
        body += bytes(-len(body) % _ALIGNMENT)
        layout[name] = (array.dtype.str, array.shape, len(body))
        body += array.tobytes()
    about = {"kind": kind, "version": version, "checksum": _checksum(layout, body), "arrays": layout}
    header = _MAGIC + json.dumps(about).encode()
    header += b" " * (-(len(header) + 1) % _ALIGNMENT) + b"\n"
    write_bytes(writable(path), header + body)


def _checksum(layout: object, body: bytearray | memoryview) -> int:
    return crc32(body, crc32(json.dumps(layout).encode()))
