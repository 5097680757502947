"""CSV and TSV: a header that names the columns, and a row for each case."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import count, islice
from operator import iadd, itemgetter
from struct import Struct
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cprm.errors import Error, Location
from cprm.formats.files import PathLike, read_text
from cprm.prose import counted
from cprm.sheets.columns import Codes, Column
from cprm.sheets.sheet import Coder, Sheet
from cprm.tabular import Tabular

SEPARATORS = ",;\t|"
HINT = re.compile(r'"?sep=(.)"?[ \t]*(?=[\r\n])', re.IGNORECASE)
"""A first line that tells a spreadsheet the separator."""
_FORMULA = re.compile(r"'*(?![-+]\d+(?:\.\d*)?(?:[eE][-+]?\d+)?\Z)[-+=@\t\r]")
"""Text that a spreadsheet would run. It is written after an apostrophe, which reading takes off again."""
_SAMPLE = 50
_BLOCK = 256
"""Records that are coded at once. They are gone again before the garbage collector would visit them."""


class TableSummary(NamedTuple):
    kind: str
    rows: int
    columns: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "rows": self.rows, "columns": list(self.columns)}

    def __str__(self) -> str:
        return f"{self.kind}: {counted(self.rows, 'row')} of {', '.join(self.columns) or 'nothing'}"


class Table(Sheet, Tabular):
    """`table[row][column]` is the text of a cell, which is "" if it is empty."""

    def __init__(
        self,
        columns: Sequence[str],
        rows: "Sequence[Sequence[str]] | _Grid",
        file: str,
        lines: Sequence[int] = (),
    ) -> None:
        coders: Iterable[Coder]
        if isinstance(rows, _Grid):
            coders, size = map(partial(partial, rows.column), columns, rows.named), len(rows.codes)
        else:
            coders, size = (partial(_column, name, rows, at) for at, name in enumerate(columns)), len(rows)
        where = partial(_where, file, lines)
        super().__init__(list(zip(columns, coders, strict=True)), size, where, where(-1))
        self.file, self.lines = file, lines

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.to_rows() == other.to_rows()

    def __hash__(self) -> int:
        return hash((self.columns, len(self)))

    def __repr__(self) -> str:
        return f"<{self.summary()}>"

    def summary(self) -> TableSummary:
        return TableSummary("Table", len(self), self.columns)

    def to_rows(self) -> list[tuple[str, ...]]:
        return [self.columns, *self.rows]

    def to_dict(self) -> dict[str, Any]:
        return {"columns": list(self.columns), "rows": [list(row) for row in self.rows]}


def _column(name: str, rows: Sequence[Sequence[str]], position: int) -> Column:
    return Column.of(name, list(map(itemgetter(position), rows)))


def _where(file: str, lines: Sequence[int], row: int) -> Location:
    return Location(file, lines[row + 1] if lines else None)


class _Grid(NamedTuple):
    cells: NDArray[np.object_]
    codes: Codes
    """[row, position]"""
    named: list[int]
    """The positions of the columns that have names."""

    def column(self, name: str, position: int) -> Column:
        return Column.among(name, self.cells, self.codes[:, position])


class _Records(NamedTuple):
    """Every record of a text, a blank line included."""

    cells: NDArray[np.object_]
    """The distinct ones."""
    codes: Codes
    """Of one record after another."""
    widths: NDArray[np.int64]
    lines: NDArray[np.int64]


def read(path: PathLike, separator: str | None = None) -> Table:
    """Blank lines, titles above the header and columns with no name and no content are left out.

    A row of empty cells stays: it is a case, or a tick, in which nothing was observed.
    """
    text, file = read_text(path), str(path)
    if hint := HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    if separator is not None and (
        not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n'
    ):
        raise Error(f"{separator!r} cannot part cells", "Give one character.")
    separator = separator or find_separator(text, file)
    records = _coded(text, separator, file)
    first = np.flatnonzero(records.widths)[:_SAMPLE]
    ends = records.widths[: first.max(initial=0) + 1].cumsum()
    top = [records.cells[records.codes[ends[at] - records.widths[at] : ends[at]]].tolist() for at in first]
    position = header_position(top)
    line, header = records.lines.item(first[position]), top[position]
    named = [position for position, name in enumerate(header) if name]
    cells, codes, lines = _rows(records, line, named[-1] + 1, file)
    grid, filled = _Grid(cells, codes, named), cells != ""
    for position in range(1, named[-1]):
        if not header[position] and filled[codes[:, position]].any():
            raise Error(f"column {position + 1} has no name", "Name it or remove it.", Location(file, line))
    table = Table([header[position] for position in named], grid, file, lines)
    if not header[0] and filled[codes[:, 0]].any():  # Here pandas and R save the names of rows.
        table.labels = grid.column("id", 0)
    return table


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)


def _coded(text: str, separator: str, file: str) -> _Records:
    """No line of Python runs for a row or a cell, which would take twice as long."""
    reader, widths, packed = _reader(text, separator), list[int](), list[bytes]()
    numbers = defaultdict[str, bytes](map(Struct("i").pack, count()).__next__)
    try:
        while block := list(islice(reader, _BLOCK)):
            widths += map(len, block)
            # With a second key, `itemgetter` always gives a tuple.
            packed.append(b"".join(itemgetter(*reduce(iadd, block, [""]), "")(numbers))[4:-4])
    except csv.Error:
        for _ in split_records(text, separator, file):  # It raises the error with its line.
            pass
        raise
    codes: Codes = np.frombuffer(b"".join(packed), np.int32)
    sizes = np.fromiter(widths, np.int64, len(widths))
    lines = np.arange(1, len(sizes) + 1)
    if reader.line_num > len(sizes):
        breaks = np.array([each.count("\n") + each.count("\r") - each.count("\r\n") for each in numbers])
        lines += np.append(0, breaks.take(codes).cumsum())[sizes.cumsum() - sizes]
    _, cells, cleaned = Column.of("", list(map(_cleaned, numbers)))
    if len(cells) < len(numbers):
        codes = cleaned.take(codes)
    return _Records(np.array(cells, object), codes.astype(np.min_scalar_type(-len(cells))), sizes, lines)


def _rows(
    records: _Records, header: int, width: int, file: str
) -> tuple[NDArray[np.object_], Codes, Sequence[int]]:
    """The cells, [row, position] the codes below the header's line, and the lines of it and of them."""
    cells, codes, widths, lines = records
    first = int(lines.searchsorted(header)) + 1
    codes, widths, lines = codes[widths[:first].sum() :], widths[first:], lines[first:]
    if (widths != width).any():
        starts, before = widths.cumsum() - widths, np.append(0, (cells != "").take(codes).cumsum())
        spare = before[starts + widths] - before[np.where(widths < width, starts, starts + width)]
        for row in np.flatnonzero(spare)[:1].tolist():
            cause = f"the row has {counted(widths.item(row), 'cell')}, but the header names {width}"
            remedy = "Give a cell for each column, empty if it is not known."
            raise Error(cause, remedy, Location(file, lines.item(row)))
        whole = widths >= width
        codes, lines = codes[starts[whole, None] + np.arange(width)], lines[whole]
    regular = not len(lines) or lines[-1] == header + len(lines)
    numbers = range(header, header + len(lines) + 1) if regular else (header, *lines.tolist())
    return cells, codes.reshape(-1, width), numbers


def _cleaned(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell.strip()


def split_records(text: str, separator: str, file: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The cells of each line that is not blank, with its number."""
    reader, line = _reader(text, separator), 1
    try:
        for cells in reader:
            if len(cells) > 1 or (cells and not cells[0].isspace()):
                yield line, tuple(map(_cleaned, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise Error(f"cannot read the row ({error})", "Check its quotes.", Location(file, line)) from None


def find_separator(text: str, file: str) -> str:
    """The one that parts the most of the first lines into the same number of cells."""

    def agreement(separator: str) -> tuple[int, int]:
        try:
            widths = [
                len(cells) for _, cells in islice(split_records(text[:1_000_000], separator, file), _SAMPLE)
            ]
        except Error:
            return 0, 0
        return max(((widths.count(width), width) for width in set(widths) - {1}), default=(0, 0))

    return max(SEPARATORS, key=agreement)


def header_position(records: Sequence[Sequence[str]]) -> int:
    """A title or a note fills the first cell alone, or starts with `#`, above a row that fills more."""
    filled = [position for position, cells in enumerate(records) if any(cells)]
    if not filled:
        raise Error("the file has no header", "Name the columns in its first row.")
    for position in filled:
        cells = records[position]
        if any(cells[1:]) and not cells[0].startswith("# "):
            return position
    return filled[0]


def write(thing: Any, separator: str = ",") -> str:
    """Anything with `to_rows()`: a table, samples, marginals or a batch of them."""
    if not hasattr(thing, "to_rows"):
        raise Error(f"a {type(thing).__name__} is no table", "Only samples and marginals are saved as CSV.")
    return write_rows(thing.to_rows(), separator)


def write_rows(rows: Iterable[Sequence[object]], separator: str = ",") -> str:
    out = io.StringIO()
    # Only the line ends that the writer itself uses get a cell quoted, so it is given both.
    lines = SimpleNamespace(write=lambda line: out.write(f"{line[:-2]}\n"))
    csv.writer(lines, delimiter=separator, lineterminator="\r\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return out.getvalue()
