"""Files to objects and back. Each format is a module with `read(path, **options)` and `write(thing)`."""

import re
from importlib import import_module
from inspect import signature
from types import ModuleType
from typing import Any

from cprm.collector import collecting_rarely
from cprm.errors import Error, located, unknown
from cprm.formats.files import PathLike, extension, place_of, read_bytes, write_text

_MODULES = {
    ".cprm": "cprm",
    ".bif": "bif",
    ".bifxml": "xmlbif",
    ".xmlbif": "xmlbif",
    ".xml": "any_xml",
    ".net": "hugin",
    ".hugin": "hugin",
    ".xdsl": "xdsl",
    ".uai": "uai",
    ".evid": "uai_evidence",
    ".csv": "table",
    ".tsv": "table",
    ".pnml": "pnml",
    ".pnpro": "pnpro",
    ".o3prm": "o3prm",
    ".sqlite": "sqlite",
    ".sqlite3": "sqlite",
    ".unl": "unl",
    ".labels": "labels",
    ".svg": "svg",
    ".mln": "mln",
    ".db": "db",
    ".genprob": "genprob",
    **dict.fromkeys((".pcfg", ".cfg"), "pcfg"),
    **dict.fromkeys((".mrg", ".trees"), "treebank"),
    **dict.fromkeys((".prefs", ".grm", ".ont"), "ecg"),
    **dict.fromkeys((".owl", ".rdf", ".rdfs", ".ttl"), "rdf"),
}
_WRITE_OPTIONS: dict[str, dict[str, object]] = {".tsv": {"separator": "\t"}, ".ttl": {"turtle": True}}
_READ_ELSEWHERE = {
    ".txt": "Give a text to `cprm read`, or name a model by its format, such as .cprm or .bif.",
    ".jsonl": "Give it to the command that it is for, such as `cprm read`, `dialogue` or `learn`.",
    ".json": "Give it to the command that it is for, such as `cprm dialogue`.",
    ".arrays": "Give it to the command that it was learned for.",
}
_SIGNS = {
    ".xml": rb"\A(?:\xef\xbb\xbf)?\s*+<",
    ".uai": rb"\A\s*+(?:BAYES|MARKOV)\s",
    ".bif": rb"(?m)^[ \t]*+probability\s*+\(",
    ".net": rb"(?m)^[ \t]*+potential\s*+\(",
}


def load(path: PathLike, **options: Any) -> Any:
    """Open any supported file, gzipped or not. Its extension names the format."""
    with located(place_of(path)), collecting_rarely():
        read = _format(_signed_extension() if str(path) == "-" else extension(path)).read
        accepted = list(signature(read).parameters)[1:]
        for option in options.keys() - accepted:
            raise unknown("option", option, accepted)
        return read(path, **options)


def save(thing: object, path: PathLike) -> None:
    """Write a model or data in the format that the extension names, whole or not at all."""
    with located(place_of(path)), collecting_rarely():
        module = _format(extension(path))
        if not hasattr(module, "write"):
            raise Error("this format is read but not written", "Save it as .cprm.")
        options = _WRITE_OPTIONS.get(extension(path), {})
        write_text(path, module.write(thing, **options))


def _signed_extension() -> str:
    """Standard input has no name, so its format is told by its content."""
    content = read_bytes("-")
    return next((each for each, sign in _SIGNS.items() if re.search(sign, content)), ".cprm")


def _format(ending: str) -> ModuleType:
    if ending not in _MODULES:
        if ending in _READ_ELSEWHERE:
            raise Error(f"a {ending} file is no model or table", _READ_ELSEWHERE[ending])
        raise unknown("file extension", ending, _MODULES)
    return import_module(f"{__name__}.{_MODULES[ending]}")
