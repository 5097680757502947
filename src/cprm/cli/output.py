"""What every subcommand prints, and how."""

from collections.abc import Mapping
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]


def print_json(content: Mapping[str, object], indent: int | None = 2) -> None:
    from cprm.formats.json_text import encode

    print(encode(content, indent).decode(), flush=True)


def print_json_line(content: Mapping[str, object]) -> None:
    """One result of a stream."""
    print_json(content, None)
