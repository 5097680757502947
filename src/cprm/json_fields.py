"""The fields of a JSON object that a person may have typed."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from cprm.errors import Error

_KINDS = {str: "text", list: "a list", dict: "an object", bool: "true or false"}
_ALIKE = 0.8


class Fields:
    """`names` are those that are read, with spaces between them. They match in any letter case.

    Other fields are passed over, unless one looks like a misspelling of a name that is missing.
    """

    def __init__(self, entry: object, owner: str, names: str) -> None:
        if not isinstance(entry, Mapping):
            remedy = f"Write it in {{ }}, with the fields {names.replace(' ', ', ')}."
            raise Error(f"{owner} has the wrong shape: {entry!r:.40} is not a JSON object", remedy)
        self._owner = owner
        spellings = _spellings(tuple(entry), names, owner)
        self._values = {name: entry[key] for name, key in spellings.items() if entry[key] is not None}

    def __contains__(self, name: str) -> bool:
        """A field that is null counts as left out."""
        return name in self._values

    def get(self, name: str, kind: type = object, default: Any = None) -> Any:
        """With no default, the field must be there."""
        if (value := self._values.get(name, default)) is None:
            remedy = f"Give it as {_KINDS[kind]}." if kind in _KINDS else "Add it."
            raise Error(f"the field {name!r} is missing from {self._owner}", remedy)
        if not isinstance(value, (list, tuple) if kind is list else kind):
            raise Error(
                f"the field {name!r} of {self._owner} is {value!r:.40}", f"Give it as {_KINDS[kind]}."
            )
        return value


@lru_cache(maxsize=1024)
def _spellings(keys: tuple[object, ...], names: str, owner: str) -> dict[str, object]:
    """The key under which each name is written."""
    wanted = {_squeezed(name): name for name in names.split()}
    found: dict[str, object] = {}
    keys = tuple(each for each in keys if not str(each).startswith("_"))  # Such as a database's `_id`.
    for key in keys:
        if (name := wanted.get(_squeezed(key))) and found.setdefault(name, key) != key:
            raise Error(f"the field {name!r} is given twice", "Remove one.")
    for key in (each for each in keys if _squeezed(each) not in wanted):
        if not wanted.keys().isdisjoint(str(key).lower().split("_")):
            continue  # A name with a further word, such as `num_events`, is something else.
        for name in (each for each in wanted.values() if each not in found):
            if _resembles(_squeezed(key), name):
                cause = f"the field {name!r} is missing from {owner}, which has {key!r}"
                raise Error(cause, f"Rename it, or add {name!r} as null if it is something else.")
    return found


def _squeezed(key: object) -> str:
    return "".join(filter(str.isalnum, str(key))).lower()


def _resembles(key: str, name: str) -> bool:
    """A slip of the hand, or one word of the name: "required" for "required_slots"."""
    slip = len(name) > 2 and SequenceMatcher(None, key[:50], _squeezed(name)).ratio() >= _ALIKE
    return slip or key in name.split("_")
