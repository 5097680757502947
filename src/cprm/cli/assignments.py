"""Options that are written NAME=VALUE."""

from collections.abc import Iterable

from cprm.errors import Error


def assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise Error(f"cannot read {text!r}", "Write it as NAME=VALUE.")
    return name.strip(), value.strip()


def assignments(texts: Iterable[str], remedy: str = "Keep one value.") -> dict[str, str]:
    """`remedy` is for a name that is given two values."""
    found: dict[str, str] = {}
    for name, value in map(assignment, texts):
        if found.setdefault(name, value) != value:
            raise Error(f"{name} is given twice", remedy)
    return found
