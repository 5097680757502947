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
    deep = line.count("{") + line.count("[") > NESTING and nests_too_deeply(found)
    return found if isinstance(found, dict) and not deep else None


def nests_too_deeply(value: object) -> bool:
    level = [value]
    for _ in range(NESTING + 1):
        holders = [
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        ]
        if not holders:
            return False
        level = [each for values in holders for each in values]
    return True
