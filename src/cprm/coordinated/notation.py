"""Interventions and parameters as they are typed on a command line."""

import re
from collections.abc import Iterable, Mapping

from cprm.errors import Error


def interventions(texts: Iterable[str]) -> dict[int, dict[str, str]]:
    found: dict[int, dict[str, str]] = {}
    for text in texts:
        if not (parts := re.fullmatch(r"\s*(\d{1,18})\s*:([^=]+)=(.+)", text)):
            raise Error(f"cannot read the intervention {text!r}", "Write it like 3:m1.wear=low.")
        tick, name, value = int(parts[1]), parts[2].strip(), parts[3].strip()
        if found.setdefault(tick, {}).setdefault(name, value) != value:
            raise Error(f"{name} is given two values at tick {tick}", "Keep one.")
    return found


def parameters(texts: Mapping[str, str]) -> dict[str, float]:
    found = {}
    for name, text in texts.items():
        try:
            found[name] = float(text)
        except ValueError:
            raise Error(f"cannot set {name} to {text!r}", "Give a number, like crews=2.") from None
    return found
