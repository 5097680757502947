"""Figures that a sentence sets against each other: "a loss of $2m, compared with a profit of $5m"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cprm.reading.tone.tokens import BURDEN, GAIN, NUMBER, Token

_COMPARING = frozenset({"compared", "versus", "vs", "against", "from", "than", "(", "after"})
_SCALES = {
    **dict.fromkeys(("thousand", "k"), 1e3),
    **dict.fromkeys(("lakh",), 1e5),
    **dict.fromkeys(("million", "mn", "mln", "m", "mil", "meur"), 1e6),
    **dict.fromkeys(("crore", "cr"), 1e7),
    **dict.fromkeys(("billion", "bn", "bln", "b"), 1e9),
    **dict.fromkeys(("trillion", "tn"), 1e12),
    **dict.fromkeys(("cent", "cents"), 0.01),
}
FIGURE_WORDS = frozenset({NUMBER, "%", "$", "\u20ac", "\u00a3", "rs", *_SCALES})
_CALENDAR = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?|q|h|fy"
)
_PERIOD = re.compile(r"(day|week|month|year|yr|quarter)s?|st|nd|rd|th")
_YEAR = re.compile(r"(19|20)\d\d")
_THOUSANDS = re.compile(r",(?=\d{2,3},|\d{3}(?!\d))| ")
_REACH = 8
"""How many tokens may stand between a comparing word and the figure after it."""


class Comparison(NamedTuple):
    """Positions among the tokens, and which way things went."""

    measure: int
    comparing: int
    last: int
    gain: int
    """1 if the present figure is the better one for its owner, -1 if the worse, and 0 if they are equal."""
    turned: bool
    """Whether one is above nothing and the other below, as a profit and a loss are."""


class _Figure(NamedTuple):
    at: int
    value: float
    scale: float | None
    percent: bool


def comparisons(text: str, tokens: Sequence[Token]) -> Iterator[Comparison]:
    figures = [
        each
        for at, token in enumerate(tokens)
        if token.word == NUMBER and (each := _figure(text, tokens, at))
    ]
    for one, two in pairwise(figures):
        between = [at for at in range(one.at + 1, two.at) if tokens[at].word in _COMPARING]
        opening = [at for at in range(max(0, one.at - _REACH), one.at) if tokens[at].word == "from"]
        if one.percent != two.percent:
            continue
        if between and two.at - between[-1] <= _REACH:
            new, old, comparing = one, two, between[-1]
        elif opening and "to" in (each.word for each in tokens[one.at : two.at][:_REACH]):
            new, old, comparing = two, one, opening[-1]
        else:
            continue
        if (first := _measure(tokens, 0, one.at)) is None:
            continue
        second = _measure(tokens, comparing if new is one else one.at, two.at)
        measures = {one: first, two: first if second is None else second}
        now, then = (_worth(each, other, tokens[measures[each]]) for each, other in ((new, old), (old, new)))
        last = two.at + (two.percent or two.scale is not None)
        yield Comparison(measures[new], comparing, last, (now > then) - (now < then), now * then < 0)


def _figure(text: str, tokens: Sequence[Token], at: int) -> _Figure | None:
    """None for a date, or for the length of a period."""
    written = text[slice(*tokens[at].span)].replace("\u2212", "-")
    before = [each.word for each in tokens[max(0, at - 2) : at]]
    after = tokens[at + 1].word if at + 1 < len(tokens) else ""
    if after not in _SCALES and after != "%" and written.isdigit():
        dated = any(map(_CALENDAR.fullmatch, [*before[-1:], after]))
        if dated or _YEAR.fullmatch(written) or _PERIOD.fullmatch(after):
            return None
    try:
        value = float(_THOUSANDS.sub("", written).replace(",", "."))
    except ValueError:
        return None
    negative = "negative" in before or "minus" in before
    return _Figure(at, -abs(value) if negative else value, _SCALES.get(after), after == "%")


def _measure(tokens: Sequence[Token], start: int, end: int) -> int | None:
    """The last noun of a gain or a burden, but not one that only qualifies: "loss per share"."""
    for at in range(end - 1, max(start, end - 5 * _REACH) - 1, -1):
        qualifies = any(each.word in ("per", "before", "excluding") for each in tokens[max(0, at - 1) : at])
        if tokens[at].kind in (GAIN, BURDEN) and not qualifies:
            return at
    return None


def _worth(figure: _Figure, other: _Figure, measure: Token) -> float:
    """A figure with no scale has the other's: "from 5 to 7 million"."""
    shared = other.scale if other.scale and other.scale > 1 and abs(figure.value) < 1000 else 1.0
    value = figure.value * (figure.scale or shared)
    return -abs(value) if measure.kind == BURDEN else value
