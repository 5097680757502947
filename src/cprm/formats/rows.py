"""Rows written as they come, as CSV or JSON Lines."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from cprm.errors import unknown
from cprm.formats import table
from cprm.formats.json_text import encode

FORMATS = {"csv": ",", "tsv": "\t", "jsonl": "", "ndjson": ""}


def lines(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], kind: str) -> Iterator[bytes]:
    """In CSV, text that looks like a formula gets an apostrophe before it, so that it stays text."""
    if kind not in FORMATS:
        raise unknown("format", kind, FORMATS)
    separator = FORMATS[kind]
    heading = _line(columns, separator) if separator else b""
    for row in rows:
        if separator:
            yield heading + _line([_cell(row[name]) for name in columns], separator)
            heading = b""
        else:
            yield encode(row) + b"\n"
    yield heading


def _line(cells: Sequence[object], separator: str) -> bytes:
    return table.write_rows([cells], separator).encode(errors="backslashreplace")


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | bool) else value
