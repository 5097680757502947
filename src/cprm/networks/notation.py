"""Evidence as it is typed: `Smoker=yes`, or `Xray=clear:0.2,shadow:0.8` for a likelihood."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cprm.errors import Error

_WEIGHT = re.compile(r":\s*+([-+.\deE]++)\s*+(?:,|\Z)")


def parse_evidence(states: Mapping[str, Sequence[str]], texts: Iterable[str]) -> dict[str, Any]:
    """Names may hold `=`, `:` and commas themselves, so a reading that fits the network comes first."""
    evidence: dict[str, Any] = {}
    for text in texts:
        for name, value in _findings(states, text):
            if evidence.setdefault(name, value) != value:
                raise Error(f"{name} is given as both {evidence[name]} and {value}", "Remove one.")
    return evidence


def _findings(states: Mapping[str, Sequence[str]], text: str) -> list[tuple[str, Any]]:
    if "=" not in text:
        raise Error(f"cannot read {text!r}", "Write it as NAME=STATE.")
    signs = [sign.start() for sign in re.finditer("=", text)]
    at = next((each for each in signs if text[:each].strip() in states), signs[0])
    name, value = text[:at].strip(), text[at + 1 :].strip()
    if value in states.get(name, ()):
        return [(name, value)]
    if len(parts := re.split(r",(?=[^,]*=)", text)) > 1 and all(
        each.partition("=")[0].strip() in states for each in parts
    ):
        return [finding for part in parts for finding in _findings(states, part)]
    *pieces, rest = map(str.strip, _WEIGHT.split(value))
    if pieces and not rest:
        if len(set(pieces[::2])) < len(pieces[::2]):
            raise Error(f"a state has two weights in {text!r}", "Remove one.")
        try:
            return [(name, dict(zip(pieces[::2], map(float, pieces[1::2]), strict=True)))]
        except ValueError:
            raise Error(f"cannot read the weights in {text!r}", "Write them like yes:0.8,no:0.2.") from None
    return [(name, value)]
