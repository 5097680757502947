"""Names and cells as people and spreadsheets spell them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

BLANKS = frozenset({"", "?", "*", "-", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null"})
"""What stands for a value that is not known, in lower case."""
_TRUE = ("true", "yes", "on", "present", "1")
_DIGITS = 15
"""That a float holds for certain."""


def is_blank(cell: object) -> bool:
    return cell is None or str(cell).strip().lower() in BLANKS


def names_of(names: object) -> tuple[str, ...]:
    """One name stands for itself, and not for its letters."""
    return (
        tuple(map(str, names))
        if isinstance(names, Iterable) and not isinstance(names, str)
        else (str(names),)
    )


def true_position(values: Sequence[str]) -> int | None:
    """Which of two values means yes, if one does."""
    found = [position for position, value in enumerate(values) if value.lower() in _TRUE]
    return found[0] if len(values) == 2 and len(found) == 1 else None


def text(cell: object) -> str:
    """A whole number is the same whether a spreadsheet has made it `7` or `7.0`."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def squeezed(name: object) -> str:
    """What is left of a name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", _caseless(name))


def natural(name: str) -> list[tuple[int, str]]:
    """The key that sorts `case 9` before `case 10`."""
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if at % 2 else (0, part)
        for at, part in enumerate(re.split(r"([0-9]+)", name))
    ]


def fold(cell: object) -> str:
    """What is left of a value after a spreadsheet has been at it: `TRUE` for `true`, `1.0` for `1`."""
    written = " ".join(_caseless(cell).split())
    try:
        number = float(written) if "_" not in written else math.nan
    except ValueError:
        return written
    return repr(number) if abs(number) < 10**_DIGITS else written


def by_fold(names: Iterable[str]) -> dict[str, str]:
    """The names by their folded forms. A form that several share stands for itself, and so for none."""
    found: dict[str, str] = {}
    for name in names:
        folded = fold(name)
        found[folded] = f"{folded} " if folded in found else name
    return found


class Spelling:
    """Finds a name that may be written in another letter case or spacing, where that is not ambiguous."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = dict.fromkeys(names)
        self._loose: dict[str, str | None] = {}

    def find(self, written: str) -> str | None:
        if written in self.names:
            return written
        if not self._loose:
            for name in self.names:
                self._loose[_loose(name)] = None if _loose(name) in self._loose else name
        return self._loose.get(_loose(written))


def _loose(name: str) -> str:
    return "_".join(_caseless(name).split())


def _caseless(name: object) -> str:
    """Accents may be stored apart from their letters, and letters may be full-width."""
    return unicodedata.normalize("NFKC", str(name)).casefold()
