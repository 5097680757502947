"""The documents of a folder, a JSON Lines file or a CSV column, one at a time."""

# ruff: noqa: PTH112, PTH113  Unlike those of a `Path`, these tests never raise.
import csv
import gzip
import io
import os
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from cprm import limits
from cprm.errors import Error, Location, unknown
from cprm.formats.files import PathLike, extension, is_zipped, read_text, reading
from cprm.formats.json_text import object_in
from cprm.formats.table import SEPARATORS, find_separator
from cprm.limits.corpora import RECORD_CHARACTERS, REREAD_LINES
from cprm.prose import counted
from cprm.sheets.cells import natural

_OBJECTS, _TABLES, _TEXTS = (".jsonl", ".ndjson"), (".csv", ".tsv"), (".txt", ".text", ".md")
_SAMPLE = 50
"""The lines in which the header, or the names of the fields, are looked for."""
_HEADER = 100_000
"""The characters of each that are looked at."""
_OTHER_NAMES = {"headline", "title", "body", "content"}
"""With no column named `text`, the only one of these is taken."""
_NOT_TEXT = re.compile("[\udc80-\udcff]")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d([-_/]?)[01]\d\1[0-3]\d(?!\d)")


class Record(NamedTuple):
    """A document with the cells that are kept beside it, or else what is wrong with it."""

    where: Location
    text: str = ""
    kept: tuple[Any, ...] = ()
    error: str = ""


def is_corpus(path: PathLike) -> bool:
    return os.path.isdir(path) or extension(path) in (*_OBJECTS, *_TABLES, ".json")


class Corpus:
    """Names of columns match in any letter case. A text file has the columns `id` (its path) and `date`.

    `share` tells how much has been read, and `skipped` lists a folder's files that hold no documents.
    """

    def __init__(
        self, path: PathLike, column: str | None, keep: Sequence[str] = (), without: Iterable[PathLike] = ()
    ) -> None:
        self._path, self._wanted = Path(path), (column or "text", *keep)
        self._named = column is not None
        self._files, self.skipped = [self._path], list[Path]()
        self._at = 0
        self._open: IO[bytes] | None = None
        with reading(Location(str(path))):
            self._folder = self._path.is_dir()
            if self._folder:
                self._list(without)
            known = self._folder or self._path.is_file()
            self._sizes = [0, *accumulate(each.stat().st_size for each in self._files)] if known else []

    @property
    def share(self) -> float | None:
        if not self._sizes:
            return None
        within = self._open.tell() if self._open and not self._open.closed else 0
        return (self._sizes[self._at] + within) / (self._sizes[-1] or 1)

    def is_file(self, path: Path) -> bool:
        """Whether the corpus is that very file."""
        return os.path.isfile(path) and self._path.exists() and path.samefile(self._path)

    def __iter__(self) -> Iterator[Record]:
        for self._at, file in enumerate(self._files):  # noqa: B020
            try:
                if self._folder and extension(file) in _TEXTS:
                    yield self._document(file)
                else:
                    yield from self._records(file)
            except Error as error:
                if not self._folder:
                    raise
                yield Record(error.where or Location(str(file)), error=f"{error.cause}. {error.remedy}")
        self._at = len(self._files)

    def _list(self, without: Iterable[PathLike]) -> None:
        own = {Path(os.path.realpath(each)) for each in without}
        names = {each.name for each in own}
        self._files = []
        for file in _files_in(self._path):
            if file.name not in names or Path(os.path.realpath(file)) not in own:
                known = extension(file) in _OBJECTS + _TABLES + _TEXTS and os.path.isfile(file)
                (self._files if known else self.skipped).append(file)
        where = Location(str(self._path))
        if not self._files:
            raise Error("the folder holds no documents", "Give it .txt, .md, .jsonl or .csv files.", where)
        if all(extension(each) in _TEXTS for each in self._files):
            _positions(self._wanted[1:], ("id", "date"), where)

    def _document(self, file: Path) -> Record:
        name = file.relative_to(self._path).as_posix()
        day = _DATE.search(name)
        cells = {"id": name, "date": day and re.sub("[_/]", "-", day.group())}
        kept = tuple(cells.get(_plain(each)) for each in self._wanted[1:])
        try:
            return _checked(Record(Location(str(file)), read_text(file), kept))
        except Error as error:
            return Record(Location(str(file)), "", kept, error.cause)

    def _records(self, file: Path) -> Iterator[Record]:
        name = str(file)
        with reading(Location(name)), ExitStack() as stack:
            raw: Any = sys.stdin.buffer if name == "-" else stack.enter_context(file.open("rb"))
            self._open = raw if self._sizes else None
            raw = gzip.open(raw) if is_zipped(name) else raw  # noqa: SIM115
            text = io.TextIOWrapper(raw, "utf-8-sig", "surrogateescape", newline="")
            stack.callback(text.detach)
            lines = _lines(text)
            head = list(islice(lines, _SAMPLE))
            if any("\0" in line for line in head[:1]):
                raise Error("the file is not UTF-8 text", "Save it as UTF-8.")
            first = next((line.lstrip() for line in head if line.strip()), "{")
            objects = extension(file) in (*_OBJECTS, ".json") or first.startswith("{")
            if not self._named:
                self._wanted = (_text_column(head, objects), *self._wanted[1:])
            yield from map(_checked, (self._objects if objects else self._rows)(head, lines, name))

    def _objects(self, head: list[str], rest: Iterator[str], file: str) -> Iterator[Record]:
        if names := {name: None for line in head for name in object_in(line) or ()}:
            _positions(self._wanted, list(names), Location(file))
        elif any(map(str.strip, head)):
            remedy = 'Write each document on one line, like {"text": "..."}.'
            raise Error("the file is not JSON Lines", remedy, Location(file, 1))
        for number, line in enumerate(chain(head, rest), 1):
            where = Location(file, number)
            if (found := object_in(line)) is not None:
                text, *kept = (_field(found, name) for name in self._wanted)
                if isinstance(text, str):
                    yield Record(where, text, tuple(kept))
                else:
                    yield Record(where, "", tuple(kept), f"the field {self._wanted[0]!r} holds no text")
            elif line.strip():
                yield Record(where, error=_too_long(line) or "the line is not a JSON object")

    def _rows(self, head: list[str], rest: Iterator[str], file: str) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), RECORD_CHARACTERS + 1))
        start, separator, header = _header(head, self._wanted[0], file)
        positions = _positions(self._wanted, header, Location(file, start))
        needed = max(at for at, name in enumerate(header) if name.strip()) + 1
        for number, cells in _split(chain(head[start:], rest), separator, start + 1):
            where = Location(file, number)
            if isinstance(cells, str):
                yield Record(where, error=cells)
            elif any(map(str.strip, cells)):
                cells = [separator.join(cells)] if len(header) == 1 else cells
                if len(cells) < needed or any(map(str.strip, cells[needed:])):
                    yield Record(
                        where,
                        error=f"the row has {counted(len(cells), 'cell')}, but the header names {needed}",
                    )
                else:
                    text, *kept = (cells[at].strip() for at in positions)
                    yield Record(where, text, tuple(kept))


def _lines(text: IO[str]) -> Iterator[str]:
    """Of a line that is past the limit, only the start is kept."""
    while line := text.readline(RECORD_CHARACTERS + 1):
        yield line
        while _too_long(line) and not line.endswith(("\n", "\r")):
            line = text.readline(RECORD_CHARACTERS + 1)


def _too_long(line: str) -> str:
    return f"the line is longer than {RECORD_CHARACTERS:,} characters" * (len(line) > RECORD_CHARACTERS)


def _field(found: Mapping[str, Any], name: str) -> Any:
    if name in found:
        return found[name]
    return next((value for key, value in found.items() if _plain(key) == _plain(name)), None)


def _text_column(head: list[str], objects: bool) -> str:
    rows = (
        object_in(line) or () if objects else re.split(f"[{SEPARATORS}]", line.replace('"', ""))
        for line in head
    )
    names = {_plain(name) for row in rows for name in row}
    others = names & _OTHER_NAMES
    return others.pop() if len(others) == 1 and "text" not in names else "text"


def _header(head: list[str], column: str, file: str) -> tuple[int, str, list[str]]:
    """The number, separator and cells of the first line that names the column. A title may stand above."""
    head = [line[:_HEADER] for line in head]
    for number, line in enumerate(head, 1):
        splits = [
            (each, next(csv.reader([line], delimiter=each, skipinitialspace=True))) for each in SEPARATORS
        ]
        if fitting := [each for each in splits if _plain(column) in map(_plain, each[1])]:
            return number, *max(fitting, key=lambda each: len(each[1]))
    rows = list(csv.reader(head, delimiter=find_separator("".join(head), file)))
    names = next((cells for cells in rows if any(cells[1:])), rows[0])
    remedy = f"Name the column of texts with `column` (--column). The file has {', '.join(names)[:200]}."
    raise Error(f"no column is named {column!r}", remedy, Location(file))


def _split(lines: Iterator[str], separator: str, number: int) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's line and cells, or what is wrong with it. A stray quote spoils only its own line."""
    again, taken, read_twice = deque[str](), list[str](), 0

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield number, _too_long(taken[0]) or cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Typed by hand, a text may begin with a quotation.
            typed = taken[0].count('"') % 2 == 0
            cells = taken[0].rstrip("\r\n").split(separator)
            yield number, _too_long(taken[0]) or (cells if typed else "a quote is not closed")
            number += 1
            if (read_twice := read_twice + len(taken)) > 100 * number + REREAD_LINES:
                raise Error("many quotes are not closed", 'Double each " that is inside a cell.') from None
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _positions(wanted: Iterable[str], names: Sequence[str], where: Location) -> list[int]:
    positions = []
    for name in wanted:
        found = [at for at, each in enumerate(names) if each == name]
        found = found or [at for at, each in enumerate(names) if _plain(each) == _plain(name)]
        if not found:
            raise unknown("column", name, filter(None, names), where)
        if len(found) > 1 and names[found[0]] == names[found[1]]:
            raise Error(f"two columns are named {name!r}", "Rename or remove one.", where)
        positions.append(found[0])
    return positions


def _checked(record: Record) -> Record:
    if record.error:
        return record
    if _NOT_TEXT.search(record.text):
        return record._replace(text="", error="the text is not UTF-8")
    if len(record.text) > limits.TEXT_CHARACTERS:
        return record._replace(text="", error=f"the text has more than {limits.TEXT_CHARACTERS:,} characters")
    return record if record.text.strip() else record._replace(error="the text is empty")


def _plain(name: str) -> str:
    return name.strip().casefold()


def _files_in(folder: Path) -> Iterator[Path]:
    """At any depth, in order, but for what is hidden. A link to a folder is not followed."""
    waiting = [(folder, True)]
    while waiting:
        path, is_folder = waiting.pop()
        if not is_folder:
            yield path
            continue
        with reading(Location(str(path))), os.scandir(path) as entries:
            found = [(e.name, e.is_dir(follow_symlinks=False)) for e in entries if not e.name.startswith(".")]
        found.sort(key=lambda each: (natural(each[0]), each[0]), reverse=True)
        waiting += [(path / name, is_folder) for name, is_folder in found]
