"""The model language. `outline` reads its shape; each other module reads and writes one kind of block."""

from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

from cprm.errors import Error, Location, unknown
from cprm.formats.cprm import outline
from cprm.formats.files import PathLike

_MODULE_OF_KEYWORD = {
    "network": "networks",
    **dict.fromkeys(("net", "colour"), "nets"),
    **dict.fromkeys(("class", "instance", "type", "data"), "relational"),
    **dict.fromkeys(("clock", "parameter", "attribute", "dynamic", "continuous", "place"), "coordinated"),
    "transition": "coordinated",
    **dict.fromkeys(("fluent", "fluents", "action", "actions", "ramification"), "actions"),
}
_MODULE_OF_PACKAGE = {
    "networks": "networks",
    "xschema": "nets",
    "relational": "relational",
    "coordinated.actions": "actions",
    "coordinated": "coordinated",
}
_KNOWLEDGE = frozenset(
    (
        *("schema", "map", "kind", "aspect", "modifier", "background", "source", "realm", "deed", "words"),
        *("pronoun", "link", "mark", "phase", "happened", "tone", "stage", "stages", "cues", "change"),
        *("each", "opposites", "alike", "standing", "asks", "claim", "idiom", "plan", "thing", "act", "case"),
    )
)
"""Statements that make a file knowledge for the reader, and no model."""
_IN_TIME = frozenset({"dynamic", "place", "transition", "continuous"})


class KnowledgeError(Error):
    def __init__(self, statements: dict[str, int], where: Location) -> None:
        remedy = "Give it to `cprm read` with -k, or to `cprm.read` as `knowledge`."
        super().__init__("this file is knowledge for the reader, and no model", remedy, where)
        self.statements = statements
        """How many of each kind it has."""


def read(path: PathLike) -> Any:
    """The model that a file describes. Its first statement tells which kind, unless it runs in time."""
    statements = outline.read(path)
    if not statements:
        raise Error(
            "the file declares nothing", "Start a model with `network NAME`, `net NAME` or `class NAME`."
        )
    # A law of an action theory starts with a name of the user's, which may be any of these words.
    is_theory = _MODULE_OF_KEYWORD.get(statements[0].keyword) == "actions"
    if not is_theory and (knowledge := next((e for e in statements if e.keyword in _KNOWLEDGE), None)):
        raise KnowledgeError(dict(Counter(each.keyword for each in statements)), knowledge.where)
    first = statements[0]
    if first.keyword not in _MODULE_OF_KEYWORD:
        raise unknown("statement", first.keyword or first.text[:40], _MODULE_OF_KEYWORD, first.where)
    kind = _MODULE_OF_KEYWORD[first.keyword]
    return _module("coordinated" if kind != "actions" and _runs_in_time(statements) else kind).read(
        statements
    )


def _runs_in_time(statements: Sequence[outline.Statement]) -> bool:
    members = (line for each in statements if each.keyword in ("class", "instance") for line in each.block)
    return any(each.keyword == "clock" for each in statements) or any(
        line.keyword in _IN_TIME and line.text[len(line.keyword) :].lstrip()[:1] not in ":="
        for line in members
    )


def write(thing: object) -> str:
    thing = thing.to_model() if hasattr(thing, "to_model") else thing
    for package, module in _MODULE_OF_PACKAGE.items():
        if type(thing).__module__.startswith(f"cprm.{package}."):
            return "\n".join([outline.HEADER, "", *_module(module).write(thing), ""])
    raise Error(f"a {type(thing).__name__} cannot be saved as .cprm", "Save a model.")


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")
