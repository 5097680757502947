"""Lists of values with numbers, such as `low 0.2, high 0.8`."""

import re
from collections.abc import Collection, Sequence

from cprm.errors import Error, unknown
from cprm.formats.cprm.outline import items, number
from cprm.limits.networks import rounding
from cprm.logic.expressions import unquote

_WEIGHT = re.compile(r'("(?:[^"\\]|\\.)*+"|\S+)\s*(.*)')


def weights(text: str, values: Collection[str], what: str = "value") -> dict[str, float]:
    """The number after each value that is listed; 1 if there is none."""
    found = {}
    for item in items(text):
        written, rest = _WEIGHT.findall(item)[0]
        value = unquote(written)
        if value not in values:
            raise unknown(what, value, values)
        if value in found:
            raise Error(f"{value!r} is listed twice", "Keep one.")
        found[value] = number(rest) if rest else 1.0
    return found


def likelihoods(text: str, values: Collection[str]) -> dict[str, float]:
    found = weights(text, values)
    if not all(1e-6 <= each <= 1e6 for each in found.values()):
        raise Error("a likelihood must be above zero", "Give a number from 0.000001 to 1000000.")
    return found


def distribution(text: str, values: Sequence[str], what: str = "value") -> dict[str, float]:
    """Probabilities, by name or else one for each value in order."""
    if text[0] in "0123456789.-":
        numbers = [number(each) for each in text.replace(",", " ").split()]
        if len(numbers) != len(values):
            raise Error(f"{len(numbers)} numbers are given for {len(values)} values", "Give one for each.")
        found = dict(zip(values, numbers, strict=True))
    else:
        found = weights(text, values, what)
    total = sum(found.values())
    if abs(total - 1) > rounding(len(found)) or min(found.values()) < 0:
        raise Error(f"{text!r} is not a distribution", "Give numbers from 0 to 1 that sum to 1.")
    return {value: share / total for value, share in found.items() if share}
