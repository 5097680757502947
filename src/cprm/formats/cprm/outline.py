"""The shape of every `.cprm` file: a statement on each line, and blocks by indentation."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cprm import limits
from cprm.errors import Error, Location, located, unknown
from cprm.formats.files import PathLike, beside, read_text, reading, split_lines
from cprm.logic.expressions import unquote

VERSION = 1
HEADER = f"cprm {VERSION}"

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_CODE = re.compile(rf'(?:[^"#]++|{_QUOTED})*+')
_MARK = re.compile(rf"{_QUOTED}|[,()]")
_SLOT, _LAST_SLOT = rf'(?:[^"\s]|\s++|{_QUOTED})+?', rf'(?:[^"]++|{_QUOTED})++'
_FLATTEN = "Nest them less deeply."
_KEYWORD = re.compile(r"\w*")


class Statement(NamedTuple):
    """One line, without its comment, and the block indented under it."""

    text: str
    block: list["Statement"]
    where: Location

    @property
    def keyword(self) -> str:
        """The first word, in lower case."""
        found = _KEYWORD.match(self.text)
        return found.group().lower() if found else ""

    def fields(self, usage: str, *, block: bool = False) -> tuple[str, ...]:
        """The parts of the line that the capitals of `usage` stand for.

        In `place NAME [= TOKENS]`, NAME matches one name, bare or quoted, and comes back unquoted; any other
        capitals match any text; a part in square brackets may be absent, and then gives "". The usage is
        also the remedy shown for a line that does not fit. Lines indented under this one are a mistake
        unless `block` says that the caller reads them.
        """
        pattern, slots = _pattern(usage)
        found = pattern.fullmatch(self.text)
        if not found:
            raise Error(f"cannot read {self.text[:80]!r}", f"Write it as `{usage}`.", self.where)
        if self.block and not block:
            raise Error("this line is indented too far", "Align it with the line above.", self.block[0].where)
        parts = (part.strip() for part in found.groups(""))
        return tuple(
            unquote(part) if slot == "NAME" else part for slot, part in zip(slots, parts, strict=True)
        )


@cache
def _pattern(usage: str) -> tuple[re.Pattern[str], tuple[str, ...]]:
    pieces, slots = [], []
    parts = re.findall(r"\w+|->|\S", usage)
    for at, piece in enumerate(parts, 1):
        if piece.isupper():
            slots.append(piece)
            any_text = _LAST_SLOT if set(parts[at:]) <= {"]"} else _SLOT
            pieces.append(rf"\s*+({_QUOTED}|[\w.]++)" if piece == "NAME" else rf"\s*+({any_text})")
        elif piece in "[]":
            pieces.append("(?:" if piece == "[" else ")?")
        else:
            pieces.append(rf"\s*+\b{piece}\b" if piece.isalpha() else rf"\s*+{re.escape(piece)}")
    return re.compile("".join(pieces), re.IGNORECASE), tuple(slots)


def items(text: str) -> list[str]:
    """The parts of a list, split at the commas that are outside quotes and brackets."""
    if '"' not in text and "(" not in text:
        return [item for part in text.split(",") if (item := part.strip())]
    commas, opened = [-1], []
    for mark in _MARK.finditer(text):
        if mark[0] == ",":
            commas.append(mark.start())
        elif mark[0] == "(":
            opened.append(len(commas))
        elif mark[0] == ")" and opened:
            del commas[opened.pop() :]
    return [item for start, end in pairwise([*commas, len(text)]) if (item := text[start + 1 : end].strip())]


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = float("nan")
    if not abs(value) < float("inf"):
        raise Error(f"{text!r} is not a number", "Write it like 0.25.")
    return value


def dispatch(statements: Iterable[Statement], readers: Mapping[str, Callable[[Statement], object]]) -> None:
    """Hand each statement to the reader of its keyword. A reader's errors get the statement's line."""
    for statement in statements:
        if statement.keyword not in readers:
            raise unknown("statement", statement.keyword or statement.text[:40], readers, statement.where)
        with located(statement.where):
            readers[statement.keyword](statement)


def parse(text: str, file: str) -> list[Statement]:
    """The top-level statements of a text. Its version line, if it has one, is checked and left out."""
    top: list[Statement] = []
    open_blocks: list[tuple[int, list[Statement]]] = []
    for indent, statement in _lines(text, file):
        if not open_blocks:
            open_blocks.append((indent, top))
        elif indent > open_blocks[-1][0]:
            open_blocks.append((indent, open_blocks[-1][1][-1].block))
            limits.check("levels of blocks", len(open_blocks), limits.NESTING, _FLATTEN, statement.where)
        while len(open_blocks) > 1 and indent < open_blocks[-1][0]:
            open_blocks.pop()
        if indent != open_blocks[-1][0]:
            raise Error(
                "this line is aligned with no block", "Indent it like its neighbours.", statement.where
            )
        open_blocks[-1][1].append(statement)
    if top and top[0].keyword == "cprm":
        header = top.pop(0)
        (version,) = header.fields("cprm VERSION")
        if version != str(VERSION):
            raise Error(f"the file is in version {version} of the language", "Upgrade cprm.", header.where)
    return top


def _lines(text: str, file: str) -> Iterator[tuple[int, Statement]]:
    """Each statement with its indentation. A line that ends in a comma goes on in the next."""
    pieces: list[str] = []
    indent = first = 0
    for count, code in enumerate(split_lines(text), start=1):
        if "#" in code or '"' in code:
            end = found.end() if (found := _CODE.match(code)) else 0
            if code[end : end + 1] == '"':
                raise Error("a quote is not closed", 'End the name with ".', Location(file, count))
            code = code[:end]
        if not (words := code.strip()):
            continue
        if not pieces:
            indent, first = len(code[: code.index(words[0])].expandtabs(4)), count
        pieces.append(words)
        if words[-1] != ",":
            yield indent, Statement(" ".join(pieces), [], Location(file, first))
            pieces = []
    if pieces:
        yield indent, Statement(" ".join(pieces), [], Location(file, first))


def read(
    path: PathLike, seen: set[Path] | None = None, depth: int = 0, imports: list[Path] | None = None
) -> list[Statement]:
    """The statements of a file, with each `import` replaced by those of its file unless that is `seen`.

    The files that are imported are added to `imports`.
    """
    seen = set() if seen is None else seen
    with reading(Location(str(path))):
        resolved = Path(os.path.realpath(path))
    if resolved in seen:
        return []
    seen.add(resolved)
    statements = []
    for statement in parse(read_text(path), str(path)):
        if statement.keyword != "import":
            statements.append(statement)
            continue
        with located(statement.where):
            (name,) = statement.fields("import NAME")
            limits.check("levels of imports", depth, limits.NESTING, _FLATTEN)
            if not (imported := beside(path, name)).is_file():
                raise Error(f"there is no file {name!r} to import", "Name it relative to this file.")
            if imports is not None:
                imports.append(imported)
            statements += read(imported, seen, depth + 1, imports)
    return statements
