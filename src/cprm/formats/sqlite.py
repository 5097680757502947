"""SQLite databases, read only: each table is for the class of the same name."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from cprm.errors import Error, Location, located, unknown_key
from cprm.formats.files import PathLike, beside, is_zipped, read_bytes
from cprm.formats.table import Table, TableSummary
from cprm.limits.relational import QUERY_STEPS

_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_STRIDE = 100_000


class DatabaseSummary(NamedTuple):
    kind: str
    tables: Mapping[str, TableSummary]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "tables": {name: each.to_dict() for name, each in self.tables.items()}}

    def __str__(self) -> str:
        return "\n".join([self.kind, *(str(each._replace(kind=name)) for name, each in self.tables.items())])


class Database(Mapping[str, Table]):
    """Its tables by name. Each is read when it is asked for, and a row's number stands for its line."""

    def __init__(self, path: PathLike) -> None:
        beside(path, Path(path).name)  # SQLite opens the file itself, which an upload must not.
        self._path = path
        with self._connection() as connection:
            query = "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB ?"
            kinds = dict(connection.execute(query, ["sqlite_*"]))
        self._names = [name for name, kind in kinds.items() if kind == "table"]
        self.views = tuple(name for name, kind in kinds.items() if kind == "view")
        """They are not among its keys, but can be asked for like tables."""

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        zipped = is_zipped(self._path)
        address = ":memory:" if zipped else f"{Path(self._path).resolve().as_uri()}?mode=ro"
        try:
            with closing(sqlite3.connect(address, uri=True)) as connection:
                if zipped:
                    connection.deserialize(read_bytes(self._path) or b"\0")
                (size,) = connection.execute(_SIZE).fetchone()
                steps = count(_STRIDE, _STRIDE)
                connection.set_progress_handler(lambda: next(steps) > QUERY_STEPS + 1000 * size, _STRIDE)
                yield connection
        except (sqlite3.Error, UnicodeDecodeError) as error:
            where = Location(str(self._path))
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                raise Error("a view takes too many steps", "Store its rows in a table.", where) from None
            raise Error(f"cannot read the database ({error})", "Check its name and content.", where) from None

    def __getitem__(self, name: str) -> Table:
        if name not in self._names and name not in self.views:
            with located(Location(str(self._path))):
                raise unknown_key("table", name, self._names)
        with self._connection() as connection:
            columns = tuple(
                each[0] for each in connection.execute(f"SELECT * FROM {_quoted(name)} LIMIT 0").description
            )
            cells = ", ".join(f"trim(ifnull(CAST({_quoted(each)} AS TEXT), ''))" for each in columns)
            rows = tuple(connection.execute(f"SELECT {cells} FROM {_quoted(name)}"))
        return Table(columns, rows, f"{self._path}, table {name}", range(len(rows) + 1))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<Database {self._path}: {', '.join(self)}>"

    def summary(self) -> DatabaseSummary:
        return DatabaseSummary("SQLite database", {name: table.summary() for name, table in self.items()})


def read(path: PathLike) -> Database:
    return Database(path)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
