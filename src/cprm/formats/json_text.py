"""Results as JSON, the same from commands, files and the server."""

import json

from pydantic_core import PydanticSerializationError, to_json


def encode(content: object, indent: int | None = None) -> bytes:
    """In ASCII. JSON has no infinity and no NaN, so these become null."""
    try:
        return to_json(content, indent=indent, inf_nan_mode="null", ensure_ascii=True)
    except PydanticSerializationError:  # It is fast, but takes neither a lone surrogate nor a deep tree.
        finite = json.loads(json.dumps(content), parse_constant=lambda _: None)
        return json.dumps(finite, indent=indent).encode()
