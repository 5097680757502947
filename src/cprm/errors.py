"""What can go wrong: one exception that names the place, the cause and the remedy, and one way to warn."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import NamedTuple


class Location(NamedTuple):
    """Where something was written. Lines count from 1."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, line {self.line}"


class Error(Exception):
    """A mistake in what the user gave: a text, a file, a model or a query."""

    def __init__(self, cause: str, remedy: str = "", where: Location | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.where = where

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can come back from a worker, whatever arguments a subclass takes."""
        return Exception.__new__, (type(self), *self.args), self.__dict__

    @property
    def file(self) -> str | None:
        return self.where.file if self.where else None

    @property
    def line(self) -> int | None:
        return self.where.line if self.where else None

    def __str__(self) -> str:
        place = f"{self.where}: " if self.where else ""
        return f"{place}{self.cause}. {self.remedy}".rstrip()


class UnknownNameError(Error, KeyError):
    """It is a `KeyError` too, so that `in` and `get` work on results that are mappings."""


def unknown(what: str, name: object, known: Iterable[object], where: Location | None = None) -> Error:
    """The error for a name that is not among `known`, with the nearest one as the remedy."""
    names = {str(each).lower(): str(each) for each in known}
    if nearest := get_close_matches(str(name).lower(), names, n=1):
        remedy = f"Did you mean {names[nearest[0]]!r}?"
    elif names:
        remedy = f"Choose from {', '.join(list(names.values())[:12])}{', ...' if len(names) > 12 else '.'}"
    else:
        remedy = "None is declared."
    return Error(f"unknown {what} {name!r}", remedy, where)


def unknown_key(what: str, name: object, known: Iterable[object]) -> UnknownNameError:
    """`unknown`, for a mapping to raise."""
    error = unknown(what, name, known)
    return UnknownNameError(error.cause, error.remedy)


def whole(what: str, value: object, least: int = 1) -> int:
    """An option that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise Error(f"{what} cannot be {value!r}", f"Give a whole number, {least} or more.")
    return int(value)


class located:  # noqa: N801
    """Give this location to any `Error` from the block that has none.

    Readers enter it for every line, so it is a class, which is several times faster than a generator.
    """

    __slots__ = ("_where",)

    def __init__(self, where: Location | None) -> None:
        self._where = where

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Error):
            error.where = error.where or self._where


def warn(message: object, where: Location | None = None) -> None:
    """Tell the user of something that did not stop the job, in a whole sentence.

    It goes to the logger `cprm`, and so to standard error unless the program has set up logging.
    """
    from logging import getLogger  # Few runs warn, and all start.

    getLogger("cprm").warning("cprm: %s%s", f"{where}: " if where else "", message)
