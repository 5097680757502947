"""JSON files: one value, or many entries, which may stand on a line each or in a list."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from cprm.errors import Error, Location, located
from cprm.formats.files import PathLike, read_text

_START = re.compile(r"[^\s,]")


def read(path: PathLike) -> Any:
    return parsed(read_text(path), str(path))


def parsed(text: str, file: str = "the text") -> Any:
    """The one value in a text."""
    found = [value for _, value in _values(text, file, "")] if isinstance(text, str) else []
    if len(found) != 1:
        raise Error(f"expected one JSON value, not {len(found)}", "Put several in [ ].", Location(file))
    return found[0]


def entries(path: PathLike) -> Iterator[tuple[Location, Any]]:
    """Each with the line on which it starts."""
    return _values(read_text(path), str(path), "[]")


def _values(text: str, file: str, brackets: str) -> Iterator[tuple[Location, Any]]:
    """Between `brackets`, if there are any, the members of a list come one by one."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_object)
    line, start, end, listing = 1, 0, 0, False
    while found := _START.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        if brackets and found[0] == brackets[listing]:
            listing, end = not listing, found.end()
            continue
        with located(where := Location(file, line)):
            try:
                value, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                raise _mistake(error, file) from None
            except (ValueError, RecursionError):
                raise Error(
                    "this is not JSON that can be read", "Nest it less, or shorten its numbers."
                ) from None
        yield where, value
    if listing:
        raise Error("the list is not closed", "End it with ].", Location(file, line))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise Error(f"the field {name!r} is given twice", "Remove one.")
    return members


def _mistake(error: json.JSONDecodeError, file: str) -> Error:
    """A comma or a bracket that is missing is missed only at the next mark, which may be lines later."""
    before = error.doc[: error.pos]
    if "delimiter" in error.msg or error.pos == len(error.doc):
        before = before.rstrip()
    column = len(before) - before.rfind("\n")
    remedy = "Put names and texts in double quotes, close each bracket, and leave comments out."
    where = Location(file, before.count("\n") + 1)
    return Error(f"this is not JSON ({error.msg.removesuffix(' at')}, column {column})", remedy, where)
