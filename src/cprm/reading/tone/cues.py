"""The cues that a sentence gives about one mention: its words by place, and how their classes combine."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from cprm.language.words import Span
from cprm.reading.tone.figures import FIGURE_WORDS, comparisons
from cprm.reading.tone.tokens import BAD, BURDEN, DOWN, GAIN, GOOD, HALT, NOT, UP, Token

TARGET = "T"
Cue = tuple[str, int]
"""A feature, and the position of the token that answers for it."""

_STOPS = frozenset({";", ":", "-"})
_JOINS = _STOPS | frozenset(
    {
        *(",", "as", "after", "while", "whereas", "but", "though", "although", "despite", "amid", "because"),
        *("when", "since", "even", "ahead", "post", "following", "due", "thanks", "versus", "vs", "against"),
        *("compared", "on", "which", "who", "where"),
    }
)
_UNSAID = frozenset({"the", "a", "an", "s", "has", "have", "had", "been"})
"""Words that headlines leave out."""
_SIGNS = {UP: 1, DOWN: -1, GOOD: 1, BAD: -1, "legal": -1, "buy": 1, "sell": -1}
_WORTH = {**_SIGNS, GAIN: 1, BURDEN: -1}
_ZONES = ("L0", "R0", "L1", "R1", "L2", "R2")
_REACH = 60
"""How many tokens on either side of a mention count."""


class Scene:
    """A sentence seen from a mention, whose words become one token. With no span it stands before them all.

    A token's zone is its side, L or R, and 0 in the mention's own phrase, 1 up to a colon or the like, or 2.
    """

    def __init__(self, text: str, sentence: Sequence[Token], mentions: Sequence[Span]) -> None:
        tokens: list[Token] = []
        self.name: list[str] = []
        for token in sentence:
            if any(start < token.span[1] and token.span[0] < end for start, end in mentions):
                self.name.append(token.word)
                if not tokens or tokens[-1].word != TARGET:
                    tokens.append(Token(token.span, TARGET, TARGET, TARGET))
            elif token.word not in _UNSAID:
                tokens.append(token)
        if not self.name:
            tokens.insert(0, Token((0, 0), TARGET, TARGET, TARGET))
        at = [each.word for each in tokens].index(TARGET)
        self.tokens, self.at = tokens[max(0, at - _REACH) : at + _REACH], min(at, _REACH)
        self._place()
        self.signs = self._signs()
        for each in comparisons(text, self.tokens):
            self.signs[each.comparing] = 2 * each.gain
            token = self.tokens[each.comparing]
            self.tokens[each.comparing] = token._replace(kind=f"figures{each.gain}")

    def _place(self) -> None:
        self.phrases, self.openers = [], []
        parts, phrase, part, opener = [], 0, 0, "^"
        for token in self.tokens:
            if token.word in _JOINS:
                phrase, part, opener = phrase + 1, part + (token.word in _STOPS), token.word
            self.phrases.append(phrase)
            self.openers.append(opener)
            parts.append(part)
        at = self.at
        self.zones = [
            "LR"[here >= at] + ("0" if phrase == self.phrases[at] else "1" if part == parts[at] else "2")
            for here, (phrase, part) in enumerate(zip(self.phrases, parts, strict=True))
        ]
        self.role = "lead" if at == 0 else "first" if self.tokens[at - 1].word in _JOINS else "inner"

    def _signs(self) -> list[int]:
        """2 or -2 for a word that tells of good or ill, and half of the opposite if it is negated."""
        kinds, phrases = [each.kind for each in self.tokens], self.phrases
        signs, taken = [0] * len(kinds), set()
        # A figure parts no words: "narrows its $5 million loss".
        words = [at for at, each in enumerate(self.tokens) if each.word not in FIGURE_WORDS]
        for place, at in enumerate(words):
            if at in taken or ((kind := kinds[at]) not in _SIGNS and kind != HALT):
                continue
            sign = _SIGNS.get(kind, 0)
            if kind in (UP, DOWN, HALT):  # "Losses narrow", "pares gains": more or less of what?
                near = [
                    other
                    for step in ((1, 2, 3, 4) if kind == HALT else (1, -1, 2, -2, 3, -3, -4, -5, -6, -7))
                    if 0 <= place + step < len(words)
                    and phrases[other := words[place + step]] == phrases[at]
                    and (
                        kinds[other] in (GAIN, BURDEN)
                        or (kinds[other] in _SIGNS and self._is_about(at, other))
                    )
                ]
                if near:
                    sign = (sign or -1) * _WORTH[kinds[near[0]]]
                    taken.add(near[0])
                    signs[near[0]] = 0
            negated = any(
                kinds[each] == NOT and phrases[each] == phrases[at] for each in range(max(0, at - 3), at)
            )
            signs[at] = -sign if negated else 2 * sign
        return signs

    def _is_about(self, at: int, other: int) -> bool:
        """Whether a word of change is said of one with a sign: "fears ease", but not "falls lower"."""
        token, changed = self.tokens[at], self.tokens[other]
        if token.kind == HALT:
            return True
        if changed.kind in (UP, DOWN):
            return other > at and changed.word in ("gain", "gains", "growth", "rally")
        return abs(other - at) < 3 and changed.kind in (BAD, "legal") and changed.word.endswith("s")

    def bags(self) -> list[list[str]]:
        """For each token, the features that it answers for."""
        bags = list(self._settings())
        for feature, at in (*self._words(), *self._runs(), *self._summary()):
            bags[at].append(feature)
        return bags

    def _settings(self) -> Iterator[list[str]]:
        """What surrounds each token, and what surrounds the mention."""
        stems = ["^", *(each.stem for each in self.tokens), "^"]
        kinds = ["^", "^", *(each.kind for each in self.tokens), "^", "^"]
        following = kinds[self.at + 3] or stems[self.at + 2]
        shared = [f"role {self.role}", f"last {stems[self.at]}", f"next {following}"]
        nearest = self._nearest()
        for at, token in enumerate(self.tokens):
            yield [
                *(f"-1 {stems[at]}", f"=0 {token.stem}", f"+1 {stems[at + 2]}", f"ends {token.word[-2:]}"),
                *(f"k-2 {kinds[at]}", f"k-1 {kinds[at + 1]}", f"k0 {token.kind}", f"k1 {kinds[at + 3]}"),
                *(f"k2 {kinds[at + 4]}", self.zones[at], f"step {max(-6, min(6, at - self.at))}"),
                *(f"opener {self.openers[at]}", f"sign {self.signs[at]}", f"nearest {at in nearest}"),
                *shared,
            ]

    def _nearest(self) -> tuple[int, int]:
        """The tokens with a sign just before and after the mention, or else the mention itself."""
        at, signs = self.at, self.signs
        before = next((each for each in range(at - 1, -1, -1) if signs[each]), at)
        return before, next((each for each in range(at + 1, len(signs)) if signs[each]), at)

    def _words(self) -> Iterator[Cue]:
        for at, (token, zone, sign) in enumerate(zip(self.tokens, self.zones, self.signs, strict=True)):
            if token.word == TARGET:
                continue
            step = at - self.at
            found = [f"w {token.stem}", f"z {zone} {token.stem}"]
            if zone[1] != "2":
                found.append(f"b {token.word}")
            if abs(step) <= 3:
                found.append(f"n {zone[0]} {token.stem}")
            if abs(step) <= 2:
                found += (f"p {step} {token.word}", f"pc {step} {token.kind}")
            if token.kind:
                found += (f"c {zone} {token.kind}", f"cr {self.role} {zone} {token.kind}")
            if sign:
                found += (f"v {zone} {sign}", f"vr {self.role} {zone} {sign}", f"va {sign}")
                found += (
                    f"vd {zone[0]} {min(abs(step), 12) // 2} {sign}",
                    f"vo {zone} {self.openers[at]} {sign}",
                )
            for each in found:
                yield each, at

    def _runs(self) -> Iterator[Cue]:
        """Neighbours, and then neighbours among the words that have a class."""
        edge = Token((0, 0), "^", "^", "")
        for at, (one, two) in enumerate(pairwise([edge, *self.tokens, edge])):
            at = min(
                at - (bool(one.kind and one.kind != TARGET) or two.kind == TARGET) * (at > 0),
                len(self.tokens) - 1,
            )
            yield f"2 {one.stem} {two.stem}", at
            if self.zones[at][1] != "2":
                if one.kind:
                    yield f"2c {one.kind}: {two.stem}", at
                if two.kind:
                    yield f"2c {one.stem} :{two.kind}", at
        classed = [
            (at, each) for at, each in enumerate(self.tokens) if each.kind and self.zones[at][1] != "2"
        ]
        for (first, one), (second, two) in pairwise(classed):
            at = first if two.kind == TARGET else second
            for left in (f"{one.kind}:", one.stem):
                for right in (f":{two.kind}", two.stem):
                    yield f"k {left} {right}", at

    def _summary(self) -> Iterator[Cue]:
        """The nearest words with a sign on either side, and the balance of each zone."""
        tokens, at, role, signs = self.tokens, self.at, self.role, self.signs
        before, after = self._nearest()
        left, right = (f"{self.zones[each]}{signs[each]}" for each in (before, after))
        last = tokens[at - 1].stem if at else "^"
        following = (tokens[at + 1].kind or tokens[at + 1].stem) if at + 1 < len(tokens) else "^"
        totals = dict.fromkeys(_ZONES, 0)
        for zone, sign in zip(self.zones, signs, strict=True):
            totals[zone] += sign
        balance = "".join("-0+"[(total > 0) + (total >= 0)] for total in (*totals.values(), sum(signs)))
        opener = self.openers[at]
        for each in (f"r {right}", f"r {role} {right}", f"pr {last} {right}", f"nr {following} {right}"):
            yield each, after
        for each in (f"l {left}", f"pl {last} {left}", f"nl {following} {left}", f"ol {opener} {left}"):
            yield each, before
        yield f"rw {tokens[after].stem}", after
        yield f"lw {tokens[before].stem} {left}", before
        nearest = before if after == at else after
        for each in (
            f"lr {left} {right}",
            f"s {role} {balance[:2]}",
            f"s {role} {balance}",
            f"all {role} {balance[-1]}",
        ):
            yield each, nearest
        for each in (
            "",
            f"o {opener} {role}",
            f"E {' '.join(self.name)}",
            *(f"e {word}" for word in self.name),
        ):
            yield each, at
        yield f"el {self.name[-1:]} {balance[-1]}", nearest
