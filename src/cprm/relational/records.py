"""Instances, references and evidence from tables of data, one for each class.

A row's `id` names its instance; a numeral n, like no id at all in row n (from 0), stands for `Class[n]`. A
reference's column holds ids. Those of a multiple one may instead be pairs, in a table named `Class.slot`.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from cprm.errors import Error, Location, unknown, warn
from cprm.inference.graph import Integers
from cprm.networks.cases import states_of
from cprm.relational.classes import Class, Classes, Slot
from cprm.relational.population import Batch, Locate, Population, Stated
from cprm.relational.rows import spans
from cprm.sheets.cells import BLANKS, Spelling, names_of
from cprm.sheets.columns import Column
from cprm.sheets.sheet import Sheet, is_frame

_ID = "id"
_NOTHING = BLANKS - {"-", "*", "nat"}
"""Those three may be ids."""


def _key(cell: object) -> str:
    """An id as text, the same whether it was stored as 7, 7.0 or "7". "" if there is none."""
    text = "" if cell is None else str(cell).strip()
    if text.endswith(".0") and text[:-2].isdecimal():
        return text[:-2]
    return "" if len(text) < 5 and text.lower() in _NOTHING else text


def _name(of: str, key: str) -> str:
    return f"{of}[{key}]" if key.isdecimal() else key


def _are_ids(labels: Column) -> bool:
    """Row numbers that repeat, as after joining two frames, name nothing."""
    distinct = len(np.unique(labels.codes)) == len(labels.codes)
    return distinct or not all(_key(each).isdecimal() for each in labels.cells if each is not None)


class _Rows(Sequence[str]):
    """The table of one class. As a sequence it gives its instances' names, which are made on demand."""

    def __init__(self, classes: Classes, of: Class, sheet: Sheet, ignore: Iterable[str]) -> None:
        self.of = of
        members = [*of.attributes, *(name for name, slot in of.slots.items() if not slot.inverse)]
        aliases = {f"{name}{end}": name for name in of.slots if name in members for end in ("_id", "Id")}
        aliases |= dict.fromkeys((_ID, "name", "instance", of.name, f"{of.name}_id", f"{of.name}Id"), "")
        taken = Spelling(members)
        aliases = {alias: name for alias, name in aliases.items() if taken.find(alias) is None}

        def whole(found: Collection[str]) -> bool:
            needed = {
                name for name, each in of.attributes.items() if not (each.initial and each.initial.defined)
            }
            needed |= {name for name, slot in of.slots.items() if not slot.inverse}
            slots = (slot for each in classes.values() for slot in each.slots.values())
            referred = any(slot.of in of.lineage and not slot.inverse for slot in slots)
            return needed.union([""] * (referred and not sheet.labels)) <= {
                aliases.get(name, name) for name in found
            }

        self.columns: dict[str, Column] = {}
        named = sheet.named([*members, *aliases], ignore, whole)
        ids = [name for name in named if aliases.get(name) == ""]
        if "name" in ids and len(ids) > 1:
            warn(f"leaving out {named.pop('name').name!r}, as the rows have ids.", sheet.header)
        if not ids and sheet.labels and _are_ids(sheet.labels):
            named[""] = sheet.labels
        for name, column in named.items():
            if (other := self.columns.setdefault(aliases.get(name, name), column)) is not column:
                what = aliases.get(name, name) or _ID
                cause = f"the columns {other.name!r} and {column.name!r} both give the {what}"
                raise Error(cause, "Name one of them to ignore.", sheet.header)
        self.sheet = self._without_blanks(sheet) if "" in self.columns or of.slots else sheet
        self._ids = self.columns.pop("", None)
        if self._ids:
            self._check_ids(self._ids)
        self.instances = np.empty(0, np.int64)
        """[row] Its number, once it is declared."""

    def _without_blanks(self, sheet: Sheet) -> Sheet:
        """A row in which nothing is filled in, not even a label, is no instance."""
        own = [each for each in self.columns.values() if each is not sheet.labels]
        blank = sheet.empty_rows(each.name for each in sorted(own, key=lambda each: len(each.cells)))
        if (labels := sheet.labels) and len(own) < len(self.columns):
            blank = blank[[not _key(labels.cells[code]) for code in labels.codes[blank].tolist()]]
        if not (self.columns and len(blank)):
            return sheet
        rows = np.delete(np.arange(len(sheet)), blank)
        self.columns = {
            key: Column.among(name, cells, codes[rows]) for key, (name, cells, codes) in self.columns.items()
        }
        return sheet.picked(rows)

    def _check_ids(self, ids: Column) -> None:
        if not {*map(type, ids.cells)} <= {int, type(None)}:  # Whole numbers are spelled in one way only.
            keys = Column.of(ids.name, list(map(_key, ids.cells)))
            ids = keys._replace(codes=keys.codes.take(ids.codes))
        for cell in (each for each in (None, "") if each in ids.cells):
            where = self.sheet.where(ids.first_row(ids.cells.index(cell)))
            remedy = "Give every row one that is not empty, `?` or a spelling of NA."
            raise Error(f"this {self.of.name} has no {ids.name}", remedy, where)
        repeated = np.bincount(ids.codes)[ids.codes] > 1
        if repeated.any():
            row = np.flatnonzero(ids.codes == ids.codes[repeated.argmax()]).item(1)
            raise Error(
                f"the instance {self[row]!r} is listed twice", "Rename or remove one.", self.sheet.where(row)
            )

    @cached_property
    def keys(self) -> list[str]:
        if self._ids is None:
            return list(map(str, range(len(self))))
        return [_key(self._ids.cells[code]) for code in self._ids.codes.tolist()]

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self)), strict=True))

    def __len__(self) -> int:
        return len(self.sheet)

    def __iter__(self) -> Iterator[str]:
        return (_name(self.of.name, key) for key in self.keys)

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        if isinstance(row, slice):
            return list(self)[row]
        return _name(self.of.name, _key(self._ids.cells[self._ids.codes[row]]) if self._ids else str(row))


class Records:
    def __init__(self, classes: Classes, ignore: Iterable[str] = ()) -> None:
        self._classes, self._ignore = classes, names_of(ignore)
        self._tables: list[_Rows] = []
        self._pairs: list[tuple[Class, Slot, Sheet, list[Column]]] = []
        self._known: dict[str, int] = {}

    def add(self, data: Any) -> None:
        """A mapping from class names to tables, or one table whose file or columns tell its class."""
        if not is_by_class(data):
            sheet = Sheet.of(_with_index(data), "the data")
            self._tables.append(_Rows(self._classes, self._class_of(sheet), sheet, self._ignore))
            return
        pairs = {
            f"{of.name}{joint}{name}": (of, slot)
            for of in self._classes.values()
            for name, slot in of.slots.items()
            for joint in "._"
            if not (slot.inverse or slot.uncertain)
        }
        spelling, ignored = Spelling([*self._classes, *pairs]), Spelling(self._ignore)
        titles: dict[str, Any] = {}
        views = data.views if hasattr(data, "views") else ()
        for title in (each for each in (*data, *views) if ignored.find(str(each)) is None):
            name = spelling.find(str(title)) or _singular(spelling, str(title))
            if title in views and (name is None or name in titles):
                continue
            table = data[title]
            if name is None:
                error = unknown("class", title, self._classes)
                raise Error(
                    error.cause,
                    f"{error.remedy} To leave this table out, name it to ignore.",
                    getattr(table, "header", None),
                )
            if titles.setdefault(name, title) != title:
                raise Error(
                    f"{titles[name]!r} and {title!r} are both for {name}", "Join them, or ignore one."
                )
            sheet = Sheet.of(_with_index(table), f"the table of {name}")
            if name in self._classes:
                self._tables.append(_Rows(self._classes, self._classes[name], sheet, self._ignore))
                continue
            columns = [sheet.coded(each) for each in sheet.columns if ignored.find(each) is None]
            if len(columns) != 2:
                raise Error(
                    f"{name} has {len(columns)} columns",
                    "Give the id of the owner, then of its target.",
                    sheet.header,
                )
            of, slot = pairs[name]
            ends = Spelling(
                f"{each}{end}" for each in {slot.name, slot.of} - {of.name} for end in ("", "_id")
            )
            self._pairs.append((of, slot, sheet, columns[::-1] if ends.find(columns[0].name) else columns))

    def _class_of(self, sheet: Sheet) -> Class:
        concrete = {
            name: of
            for name, of in self._classes.items()
            if all(each.initial for each in of.attributes.values())
        }
        stem = re.split(r"[/\\]", sheet.file)[-1].partition(".")[0]
        spelling = Spelling(concrete)
        if name := spelling.find(stem) or _singular(spelling, stem):
            return concrete[name]

        def shared(of: Class) -> int:
            members = Spelling([*of.attributes, *of.slots])
            return sum(members.find(each) is not None for each in sheet.columns)

        most = max(map(shared, concrete.values()), default=0)
        fitting = [of for of in concrete.values() if shared(of) == most]
        if len(fitting) != 1:
            remedy = f"Name it after one of {', '.join(of.name for of in fitting) or 'the classes'}."
            raise Error("cannot tell which class this table is for", remedy, sheet.header)
        return fitting[0]

    def need(self, population: Population) -> bool:
        """Whether the tables lean on these instances: they leave out their references, or refer to them."""
        if not population.starts[-1]:
            return False
        known, paired = population.numbers, {slot.name for _, slot, _, _ in self._pairs}
        for table in self._tables:
            for name, slot in table.of.slots.items():
                keys: Iterable[str] = ()
                if slot.uncertain:
                    keys = table.of.attributes[name].values
                elif name in table.columns:
                    keys = (key for cell in table.columns[name].cells for key in self._split(cell, slot))
                elif not slot.inverse and name not in paired and len(table) and table[0] in known:
                    return True
                if any(key in known and not self._listed(key, slot.of) for key in keys):
                    return True
        return False

    def declare(self, population: Population) -> Callable[[], None]:
        """Add the instances that the population lacks. What is returned then adds references and values."""
        known = dict(population.numbers)
        for table in self._tables:
            table.instances = np.array(
                [known.get(name, -1) for name in table] if known else np.full(len(table), -1), np.int64
            )
            for row in np.flatnonzero(table.instances >= 0).tolist():
                if (
                    table.of.name
                    not in self._classes[population.batch_of(table.instances[row])[0].of].lineage
                ):
                    raise Error(
                        f"{table[row]} is no {table.of.name} in the model",
                        "Rename one of them.",
                        table.sheet.where(row),
                    )
            new = np.flatnonzero(table.instances < 0)
            names = table if len(new) == len(table) else [table[row] for row in new.tolist()]
            if len(new):
                table.instances[new] = population.add(
                    Batch(table.of.name, len(new), names, _located(table.sheet, new))
                )
        self._known = known
        return lambda: self._state(population)

    def _state(self, population: Population) -> None:
        for table in self._tables:
            for name, column in table.columns.items():

                def full(row: int, table: _Rows = table, name: str = name) -> str:
                    return f"{table[row]}.{name}"

                slot = table.of.slots.get(name)
                if slot is None or slot.uncertain:
                    if slot:
                        column = column._replace(cells=[_name(slot.of, _key(each)) for each in column.cells])
                    states = states_of(table.sheet, column, table.of.attributes[name].values, full)
                    rows = np.flatnonzero(states >= 0)
                    population.observations.append(
                        Stated(
                            name,
                            table.instances[rows],
                            states[rows].astype(np.int64),
                            _located(table.sheet, rows),
                        )
                    )
                else:
                    rows, targets = self._resolve(table.sheet, column, slot, full)
                    population.references.append(
                        Stated(name, table.instances[rows], targets, _located(table.sheet, rows))
                    )
        population.references += (self._paired(*each) for each in self._pairs)

    def _paired(self, of: Class, slot: Slot, sheet: Sheet, columns: list[Column]) -> Stated:
        title = f"{of.name}.{slot.name}"
        rows, owners = self._resolve(sheet, columns[0], Slot("", of.name), lambda _: title)
        others, targets = self._resolve(sheet, columns[1], slot._replace(multiple=False), lambda _: title)
        for row in np.setxor1d(rows, others)[:1].tolist():
            raise Error(f"this row of {title} has only one id", "Give both, or remove it.", sheet.where(row))
        return Stated(slot.name, owners, targets, _located(sheet, rows))

    def _split(self, cell: object, slot: Slot) -> list[str]:
        if isinstance(cell, tuple | list | set):
            return list(map(_key, cell))
        key = _key(cell)
        if not slot.multiple or key in self._known or self._listed(key, slot.of):
            return [key] * bool(key)
        return [
            each for each in map(_key, re.split(r"[,;|]" if re.search(r"[,;|]", key) else r"\s", key)) if each
        ]

    def _listed(self, key: str, of: str) -> list[tuple[_Rows, int]]:
        return [
            (table, table.rows[key]) for table in self._tables if of in table.of.lineage and key in table.rows
        ]

    def _resolve(
        self, sheet: Sheet, column: Column, slot: Slot, referrer: Callable[[int], str]
    ) -> tuple[Integers, Integers]:
        """Each reference of a column: its row, and the instance that it names."""
        usual: dict[object, int] = {}
        for table in (each for each in self._tables if slot.of in each.of.lineage):
            instances = dict(zip(table.keys, table.instances.tolist(), strict=True))
            usual |= instances | dict.fromkeys(instances.keys() & usual.keys(), -1)
        targets = np.array([usual.get(str(cell), -1) for cell in column.cells], np.int64)
        spelling = Spelling(map(str, usual) if targets.min(initial=0) < 0 else ())
        starts, counts, further = np.arange(len(targets)), np.ones_like(targets), list[int]()
        for position in np.flatnonzero(targets < 0).tolist():
            keys = self._split(column.cells[position], slot)
            starts[position], counts[position] = len(targets) + len(further), len(keys)
            for key in keys:
                found = {table.instances.item(row) for table, row in self._listed(key, slot.of)}
                found = found or self._elsewhere(key, slot.of) or {usual.get(spelling.find(key), -1)} - {-1}
                if len(found) != 1:
                    row = column.first_row(position)
                    raise self._dangling(referrer(row), key, slot.of, sheet.where(row))
                further.append(found.pop())
        rows, positions = spans(starts.take(column.codes), counts.take(column.codes))
        return rows, np.append(targets, np.array(further, np.int64)).take(positions)

    def _dangling(self, referrer: str, key: str, of: str, where: Location) -> Error:
        if self._listed(key, of):
            return Error(
                f"{referrer} refers to {key!r}, the id of several instances", "Make them differ.", where
            )
        near = [name for table in self._tables if of in table.of.lineage for name in table.keys[:10_000]]
        error = unknown("instance", key, near or list(self._known)[:10_000])
        return Error(f"{referrer} refers to the {error.cause}", error.remedy, where)

    def _elsewhere(self, key: str, of: str) -> set[int]:
        """An instance of the model; or one that is written as `Class[7]`; or one of the wrong class."""
        if (name := _name(of, key)) in self._known or key in self._known:
            return {self._known.get(key, self._known.get(name, -1))}
        numbered = re.fullmatch(r"(.+)\[(\d+)\]", key)
        return {
            table.instances.item(table.rows[own])
            for table in self._tables
            if (own := numbered[2] if numbered and numbered[1] == table.of.name else key) in table.rows
            and not key.isdecimal()
        }


def is_by_class(data: Any) -> bool:
    """Whether it is a mapping of tables, and not one table."""

    def is_table(each: Any) -> bool:
        if hasattr(each, "columns") or isinstance(each, Mapping):
            return True
        return (
            isinstance(each, Sequence)
            and not isinstance(each, str)
            and (not len(each) or isinstance(each[0], Mapping))
        )

    return isinstance(data, Mapping) and (not data or any(map(is_table, data.values())))


def _singular(spelling: Spelling, title: str) -> str | None:
    """Tables are often named in the plural."""
    forms = (
        re.sub(pattern, end, title, flags=re.IGNORECASE)
        for pattern, end in (("s$", ""), ("es$", ""), ("ies$", "y"))
    )
    return next(filter(None, map(spelling.find, forms)), None)


def _with_index(table: Any) -> Any:
    """A DataFrame's index is a column if it has a name."""
    if not is_frame(table):
        return table
    names = [name for name in table.index.names if name is not None and name not in table.columns]
    return table.reset_index(names) if names else table


def _located(sheet: Sheet, rows: Integers) -> Locate:
    locate = sheet.where
    return lambda position: locate(rows.item(position))
