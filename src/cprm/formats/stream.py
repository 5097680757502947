"""Rows as they arrive: CSV under a header, or a JSON object on each line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from typing import Any

from cprm.errors import Error, Location, warn
from cprm.formats.json_text import object_in
from cprm.formats.table import HINT, find_separator, header_position, split_records
from cprm.prose import counted

Line = tuple[Location, str]
Rows = Iterator[tuple[Location, dict[str, Any] | Error]]


def rows(lines: Iterable[bytes], file: str) -> Rows:
    """Each row or, so that the stream can go on, the error that a line is. A bad header ends it."""
    texts = (each.decode("utf-8-sig", errors="replace") for line in lines for each in line.splitlines())
    numbered = ((Location(file, number), text) for number, text in enumerate(texts, start=1))
    rest = dropwhile(lambda line: not line[1].strip(), numbered)
    if first := next(rest, None):
        yield from (
            _objects(chain([first], rest)) if first[1].lstrip().startswith("{") else _table(first, rest)
        )


def _objects(lines: Iterator[Line]) -> Rows:
    for where, text in lines:
        if (found := object_in(text)) is not None:
            yield where, found
        elif text.strip():
            yield where, Error("the line is not a JSON object", 'Write it like {"m1.noise": "loud"}.')


def _table(first: Line, rest: Iterator[Line]) -> Rows:
    separator, header, lines = _header(first, rest)
    told = False
    for where, text in lines:
        if not text.strip() and len(header) > 1:
            continue
        try:
            cells = _cells((where, text), separator)
            if len(cells) != len(header):
                raise Error(f"the row has {counted(len(cells), 'cell')}, but the header names {len(header)}")
        except Error as error:
            yield where, error
            continue
        if not any(cells) and not told:
            told = True
            warn("an empty row counts as a tick with nothing observed.", where)
        pairs = enumerate(zip(header, cells, strict=True))
        # As in a file, a first column with no name is an index, and an empty one is nothing.
        yield where, {name: cell for at, (name, cell) in pairs if name or (at and cell)}


def _header(first: Line, rest: Iterator[Line]) -> tuple[str, tuple[str, ...], Iterator[Line]]:
    """The separator, the header and the lines after it.

    A stream cannot wait, so a line of one cell is a title only if the next that is filled has more.
    """
    hint = HINT.match(f"{first[1]}\n")
    held: list[Line] = []
    found: tuple[Location, str, tuple[str, ...]] | None = None
    for line in chain([] if hint else [first], rest):
        held.append(line)
        if line[1].startswith(("# ", '"# ')) and not found:
            continue
        separator = hint[1] if hint else find_separator(line[1], line[0].file)
        try:
            cells = _cells(line, separator)
        except Error:
            if found:
                break
            raise
        wide = header_position([("title",), cells]) == 1
        if wide or (any(cells) and not found):
            found, held = (line[0], separator, cells), []
        if wide or (any(cells) and held):
            break
    where, separator, header = found or (first[0], ",", ())
    for name in (name for name, count in Counter(header).items() if name and count > 1):
        raise Error(f"two columns are named {name!r}", "Rename or remove one.", where)
    return separator, header, chain(held if found else (), rest)


def _cells(line: Line, separator: str) -> tuple[str, ...]:
    where, text = line
    try:
        return next((cells for _, cells in split_records(text, separator, where.file)), ("",))
    except Error as error:
        error.where = where
        raise
