"""What a file holds, once it has been loaded and its mistakes raised."""

from dataclasses import dataclass
from typing import Any

from cprm.formats import load
from cprm.formats.cprm import KnowledgeError


@dataclass(frozen=True)
class KnowledgeSummary:
    statements: dict[str, int]
    """How many of each kind the file has."""

    def __str__(self) -> str:
        counts = ", ".join(f"{count} {keyword}" for keyword, count in self.statements.items())
        return f"Knowledge for the reader. Its statements: {counts}."

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "knowledge", "statements": self.statements}


@dataclass(frozen=True)
class PlainSummary:
    """Of a thing that has none of its own."""

    thing: object

    def __str__(self) -> str:
        return str(self.thing)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": type(self.thing).__name__}


def check(path: str, **options: Any) -> Any:
    try:
        thing = load(path, **options)
    except KnowledgeError as knowledge:
        if path == "-":
            raise
        from cprm.api.reading import reader

        reader([path])  # It means something only beside the bundled knowledge.
        return KnowledgeSummary(knowledge.statements)
    return thing.summary() if hasattr(thing, "summary") else PlainSummary(thing)
