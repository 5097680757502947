"""JSON as commands, files and the server all write it, and the lines of JSON Lines."""

import json
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from cprm.limits import NESTING

_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def encode(content: object, indent: int | None = None) -> bytes:
    """In ASCII. JSON has no infinity and no NaN, so these become null."""
    try:
        return to_json(content, indent=indent, inf_nan_mode="null", ensure_ascii=True)
    except PydanticSerializationError:  # It is fast, but takes neither a lone surrogate nor a deep tree.
        finite = json.loads(json.dumps(content), parse_constant=lambda _: None)
        return json.dumps(finite, indent=indent).encode()


def object_in(line: str) -> dict[str, Any] | None:
    """None unless the line is one object, within the limit on nesting. NaN is null, as pandas means it."""
    try:
        found = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    level = [found] * (line.count("{") + line.count("[") > NESTING)
    for _ in range(NESTING if level else 0):
        inside = (each.values() if isinstance(each, dict) else each for each in level if _holds(each))
        level = [each for values in inside for each in values]
    return found if isinstance(found, dict) and not any(map(_holds, level)) else None


def _holds(value: object) -> bool:
    return isinstance(value, dict | list)
