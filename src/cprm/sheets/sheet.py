"""A table of data, however the user holds it, as named columns that remember where each row was written."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from cprm.errors import Error, Location, unknown, warn
from cprm.sheets.cells import Spelling
from cprm.sheets.columns import Column

Coder = Callable[[], Column]


class Sheet(Sequence[dict[str, Any]]):
    """`sheet[row][column]` is a cell. A column is coded when it is first asked for."""

    file = ""
    lines: Sequence[int] = ()
    """Of a whole file: that of the header, and then that of each row."""
    _frame: Any = None
    _given: Mapping[str, Any] = {}
    """Each column as the list or the Series that it was given as, if it was."""

    def __init__(
        self,
        columns: Sequence[tuple[str, Coder]],
        size: int,
        where: Callable[[int], Location],
        header: Location | None = None,
    ) -> None:
        self._coders, self._coded, self._size = dict(columns), dict[str, Column](), size
        self.columns = tuple(self._coders)
        self.where = where
        """Where a row was written."""
        self.header = header
        if len(self.columns) < len(columns):
            ((twice, _),) = Counter(name for name, _ in columns).most_common(1)
            raise Error(f"two columns are named {twice!r}", "Rename or remove one.", header)

    @staticmethod
    def of(data: Any, title: str = "", row: str = "row") -> "Sheet":
        """From a loaded table, a DataFrame, samples, a dict of lists, or dicts or named tuples, one a row.

        `title` and `row` are what messages call data that are no file, and each row of them.
        """
        if isinstance(data, Sheet):
            return data
        header = Location(title) if title else None
        if (found := _columns_of(data)) is None:
            remedy = "Give cprm.load('rows.csv'), a DataFrame, a list of dicts or a dict of lists."
            raise Error("what was given is not a table", remedy, header)
        columns, size, given = found
        sheet = Sheet(columns, size, partial(_counted, f"{title}, {row}" if title else row), header)
        sheet._frame, sheet._given = data if is_frame(data) else None, given
        return sheet

    @cached_property
    def labels(self) -> Column | None:
        """The names of the rows, if any: a DataFrame's index, or a file's first column if it has no name."""
        if self._frame is None or (index := self._frame.index).inferred_type not in ("string", "integer"):
            return None
        counting = np.array_equal(index, np.arange(len(index)))
        return None if counting else Column.of_series(str(index.name or "id"), index.to_series())

    def coded(self, name: str) -> Column:
        if name not in self._coded:
            if name not in self._coders:
                raise unknown("column", name, self.columns, self.header)
            self._coded[name] = self._coders[name]()
        return self._coded[name]

    def column(self, name: str) -> list[Any]:
        """The cells as they were given. Coding would merge those that only compare or print alike."""
        if (cells := self._given.get(name)) is None:
            return self.coded(name).tolist()
        return list(cells if self._frame is None else cells.astype(object).where(cells.notna(), None))

    def named(
        self, known: Iterable[str], ignore: Iterable[str], whole: Callable[[Collection[str]], bool]
    ) -> dict[str, Column]:
        """The columns by the known names, from which they may differ in letter case and spaces.

        Any other column may be a misspelt one. It is left out only if those found are the `whole` set.
        """
        spelling, ignored = Spelling(known), Spelling(ignore)
        found, others = dict[str, str](), list[str]()
        for heading in (each for each in self.columns if ignored.find(each) is None):
            if (name := spelling.find(heading)) is None:
                others.append(heading)
            elif found.setdefault(name, heading) != heading:
                raise Error(f"two columns are named {name!r}", "Remove one.", self.header)
        if others and not whole(found):
            error = unknown("column", others[0], spelling.names)
            raise Error(error.cause, f"{error.remedy} To leave it out, name it to ignore.", self.header)
        if others:
            warn(f"leaving out {', '.join(map(repr, others))}.", self.header)
        return {name: self.coded(heading) for name, heading in found.items()}

    def empty_rows(self, columns: Iterable[str] | None = None) -> NDArray[np.intp]:
        """Those in which every cell, or that of each of some columns, is "" or None."""
        rows = np.arange(len(self))
        for name in self.columns if columns is None else columns:
            _, cells, codes = self.coded(name)
            empty = np.array([cell is None or (isinstance(cell, str) and not cell) for cell in cells], bool)
            if not len(rows := rows[empty[codes[rows]]] if empty.any() else rows[:0]):
                break
        return rows

    def picked(self, rows: Sequence[int] | NDArray[np.integer], without: str | None = None) -> "Sheet":
        """Some of its rows, which still know where they were written."""
        kept = np.asarray(rows, np.intp)

        def part(name: str) -> Column:
            _, cells, codes = self.coded(name)
            used, own = np.unique(codes[kept], return_inverse=True)
            return Column(name, [cells[at] for at in used.tolist()], own)

        columns = [(name, partial(part, name)) for name in self.columns if name != without]
        return Sheet(columns, len(kept), lambda row: self.where(kept.item(row)), self.header)

    @overload
    def __getitem__(self, row: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, row: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, row: int | slice) -> dict[str, Any] | list[dict[str, Any]]:
        if isinstance(row, slice):
            return list(self.picked(range(len(self))[row]))
        row = range(len(self))[row]
        return {name: cells[codes[row]] for name, cells, codes in map(self.coded, self.columns)}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def __len__(self) -> int:
        return self._size

    @property
    def rows(self) -> tuple[tuple[Any, ...], ...]:
        """The cells of each row, made anew on each call."""
        return tuple(zip(*map(self.column, self.columns), strict=True)) or ((),) * len(self)


def is_frame(data: object) -> bool:
    """Whether it is a DataFrame, which is told without importing pandas."""
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _counted(what: str, row: int) -> Location:
    return Location(f"{what} {row} (counting from 0)")


def _columns_of(data: Any) -> tuple[list[tuple[str, Coder]], int, dict[str, Any]] | None:
    if is_frame(data):
        named = [(str(name), each) for name, each in data.items()]
        return [(each[0], partial(Column.of_series, *each)) for each in named], len(data), dict(named)
    if hasattr(data, "indices") and hasattr(data, "states"):
        samples = zip(data.variables, data.states, data.indices.T, strict=True)
        return [(each[0], partial(Column.among, *each)) for each in samples], len(data), {}
    if isinstance(data, Mapping) and data and all(map(_is_listing, data.values())):
        lists = {name: list(cells) for name, cells in data.items()}
        size, *others = set(map(len, lists.values()))
        if others:
            raise Error("the columns differ in length", "Give None where a value is missing.")
    elif _is_listing(data):
        rows = list(data)
        if not all(issubclass(each, Mapping) for each in set(map(type, rows))):
            rows = list(map(_as_mapping, rows))
            if None in rows:
                return None
        keys = dict.fromkeys(key for row in rows for key in row)
        lists, size = {key: [row.get(key) for row in rows] for key in keys}, len(rows)
    else:
        return None
    named = [(str(name), cells) for name, cells in lists.items()]
    return [(each[0], partial(Column.of, *each)) for each in named], size, dict(named)


def _as_mapping(row: Any) -> Any:
    """Named tuples and the rows of a DataFrame will do."""
    if hasattr(row, "_asdict"):
        return row._asdict()
    if hasattr(row, "iloc") and not is_frame(row):
        return row.to_dict()
    return row if isinstance(row, Mapping) else None


def _is_listing(thing: object) -> bool:
    return isinstance(thing, Iterable) and not isinstance(thing, str | bytes | Mapping)
