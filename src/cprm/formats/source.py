"""What the text formats of networks share: comments, quoted names, bulk numbers, and lines on demand."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cprm.errors import Error, Location
from cprm.formats.files import PathLike, read_bytes
from cprm.inference.graph import Floats

if TYPE_CHECKING:
    from cprm.networks import BayesianNetwork
    from cprm.networks.builder import Locator

QUOTED = r'"(?:[^"\\]++|\\[\s\S])*+"'
_ESCAPES = {"n": "\n", "r": "\r", '"': '"', "\\": "\\"}
_ESCAPED = str.maketrans({character: f"\\{letter}" for letter, character in _ESCAPES.items()})
_NUMBER = re.compile(r"[^\s(),]+")


class Source:
    """A file's text. Readers keep offsets into it, and lines are counted only for a mistake."""

    def __init__(self, path: PathLike) -> None:
        self.file = str(path)
        # Old files have Latin-1 in comments and labels, which do not matter. The builder refuses it in names.
        text = read_bytes(path).decode("utf-8-sig", "surrogateescape")
        if "\0" in text:
            raise Error("the file is not UTF-8 text", "Save it as UTF-8.", Location(self.file))
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")

    def where(self, offset: int) -> Location:
        return Location(self.file, self.text.count("\n", 0, offset) + 1)

    def locator(self, offset: int, numbers: int | None = None) -> "Locator":
        """For a definition at `offset`, whose table begins at the offset `numbers`."""

        def locate(entry: int | None) -> Location:
            if entry is None or numbers is None:
                return self.where(offset)
            found = next(islice(_NUMBER.finditer(self.text, numbers), entry, None), None)
            return self.where(found.start() if found else offset)

        return locate

    def scan(
        self, pattern: re.Pattern[str], remedy: str, start: int = 0, end: int | None = None
    ) -> Iterator[re.Match[str]]:
        """Matches that follow one another up to `end`. Any other text is a mistake, never skipped."""
        end = len(self.text) if end is None else end
        while found := pattern.match(self.text, start, end):
            yield found
            start = found.end()
        if rest := self.text[start:end].lstrip():
            line = rest[:60].partition("\n")[0].strip()
            raise Error(f"cannot read {line!r}", remedy, self.where(end - len(rest)))


def stem(path: PathLike) -> str:
    """A name for a network whose file gives it none."""
    return Path(path).name.partition(".")[0].encode(errors="replace").decode() or "unnamed"


def numbers(words: list[str]) -> Floats:
    try:
        return np.array(words, np.float64)
    except ValueError:
        from cprm.networks.rows import RowError

        for entry, word in enumerate(words):
            try:
                float(word)
            except ValueError:
                raise RowError(f"{word[:40]!r} is not a number", "Write it like 0.25.", entry) from None
        raise


def rows_of(table: Floats, separator: str = " ") -> list[str]:
    """Each row as text that reads back as the same floats."""
    return [
        separator.join(map(repr, row))
        for row in table.reshape(-1, table.shape[-1] if table.ndim else 1).tolist()
    ]


def quoted(name: str) -> str:
    return f'"{name.translate(_ESCAPED)}"'


def unquoted(word: str) -> str:
    if not word.startswith('"'):
        return word
    inner = word[1:-1]
    return re.sub(r'\\([nr"\\])', lambda found: _ESCAPES[found[1]], inner) if "\\" in inner else inner


def identifiers(names: Iterable[str], first: str = "[A-Za-z]") -> dict[str, str]:
    """Distinct names for formats that allow only letters, digits and `_`. Those that fit stay as they are."""
    chosen = {name: name if re.fullmatch(rf"{first}\w*", name, re.ASCII) else "" for name in names}
    taken = set(chosen.values())
    for position, name in enumerate(chosen):
        if not chosen[name]:
            safe = re.sub(r"\W", "_", name, flags=re.ASCII)
            safe = safe if re.match(first, safe) else f"x{safe}"
            while safe in taken:
                safe += f"_{position}"
            chosen[name] = safe
            taken.add(safe)
    return chosen


def bayesian(thing: object, format_name: str) -> "BayesianNetwork":
    """The thing, if a format of Bayesian networks can hold it."""
    from cprm.networks import BayesianNetwork

    if not isinstance(thing, BayesianNetwork):
        raise Error(
            f"{format_name} holds a Bayesian network, not a {type(thing).__name__}",
            "Save a Markov network as .uai or .cprm.",
        )
    return thing
