"""The text of formulas, of lists of names and of value propositions."""

import re
from collections.abc import Callable
from functools import cache

from cprm import limits
from cprm.errors import Error
from cprm.logic.expressions import Apply, Expression, Name, unquote

_JOINING = {"if", "after", "initially", "causes", "possibly_changes", "requires", "depends_on"}
OPENING = {
    "fluent",
    "fluents",
    "action",
    "actions",
    "always",
    "impossible",
    "ramification",
    "import",
    "clock",
}
"""Words that tell the kind of a statement that starts with them."""
KEYWORDS = {*_JOINING, *OPENING, "not", "and", "or", "implies", "iff", "is", "true", "false"}
"""Names that are written in quotes, so that no statement can be read in two ways."""

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_NAME = rf"{_QUOTED}|\w++(?:\.\w++)*+"
_TOKEN = re.compile(rf"{_NAME}|<[-=]>|[-=]>|[=!]=|&&|\|\||\S")
_WHOLE_NAME = re.compile(_NAME).fullmatch
_SPELLINGS = {
    "not": ("not", "!", "~", "-", "¬"),
    "and": ("and", "&", "&&"),
    "or": ("or", "|", "||"),
    "->": ("->", "=>", "implies", "⊃", "→"),
    "<->": ("<->", "<=>", "iff", "≡", "↔"),
    "==": ("is", "=", "=="),
}
_SIGNS = {spelling: sign for sign, spellings in _SPELLINGS.items() for spelling in spellings}


def split(text: str, word: str) -> tuple[str, str | None]:
    """The text before and after the first match of the pattern `word` outside quotes; None with no match."""
    for found in _outside_quotes(word).finditer(text):
        if found[1]:
            return text[: found.start()].strip(), text[found.end() :].strip()
    return text.strip(), None


@cache
def _outside_quotes(word: str) -> re.Pattern[str]:
    return re.compile(rf"{_QUOTED}|(?<![\w.])({word})(?![\w.])", re.IGNORECASE)


def names(text: str) -> tuple[str, ...]:
    """Those of a list, parted by commas, semicolons or spaces."""
    if text.isascii() and text.isidentifier():
        return (text,)
    tokens = [each for each in _TOKEN.findall(text) if each not in ",;"]
    for token in tokens:
        if not _WHOLE_NAME(token):
            raise Error(
                f"cannot read {token!r} in the list {text[:80]!r}",
                "Part names with commas, and put one that is no plain word in double quotes.",
            )
    return tuple(map(unquote, tokens))


def proposition(text: str) -> tuple[str, tuple[str, ...]]:
    """The formula and the actions of `FORMULA after ACTIONS`, `initially FORMULA` or a bare formula."""
    before, formula = split(text, "initially")
    if formula is not None and not before:
        return formula, ()
    formula, actions = split(text, "after")
    if actions is not None and not names(actions):
        raise Error("no action follows `after`", "Name some, or write `initially FORMULA`.")
    return formula, names(actions or "")


def parse(text: str) -> Expression:
    """A tree of `not`, `and`, `or`, `->`, `<->` and `==`. Truth is 1, and falsehood 0."""
    parser = _Parser(text)
    tree = parser.listing()
    parser.expect("")
    return tree


def _joined(sign: str, parts: list[Expression]) -> Expression:
    return Apply(sign, tuple(parts)) if len(parts) > 1 else parts[0]


class _Parser:
    """Each method reads what binds more tightly than the one before."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens, self._depth = text, ["", *_TOKEN.findall(text)[::-1]], 0
        self._signs = [_SIGNS.get(each, each) for each in map(str.lower, self._tokens)]

    def listing(self) -> Expression:
        parts = [self._equivalence()]
        while self._take(","):
            parts.append(self._equivalence())
        if parts[1:] and any(isinstance(each, Apply) and each.operator in ("->", "<->") for each in parts):
            raise Error(f"the comma in {self._text[:80]!r} is ambiguous", "Write `and`, with brackets.")
        return _joined("and", parts)

    def _equivalence(self) -> Expression:
        left = self._implication()
        return Apply("<->", (left, self._implication())) if self._take("<->") else left

    def _implication(self) -> Expression:
        ways = [[self._literal()]]
        while (sign := self._signs[-1]) in ("and", "or"):
            self._pop()
            ways += [[]] * (sign == "or")
            ways[-1].append(self._literal())
        left = _joined("or", [_joined("and", each) for each in ways])
        return Apply("->", (left, self._deeper(self._implication))) if self._take("->") else left

    def _literal(self) -> Expression:
        if (sign := self._signs[-1]) in ("not", "(", "true", "false"):
            self._pop()
            if sign == "not":
                return Apply("not", (self._deeper(self._literal),))
            if sign != "(":
                return float(sign == "true")
            inner = self._deeper(self.listing)
            self.expect(")")
            return inner
        fluent = self._name()
        if (sign := self._signs[-1]) not in ("==", "!="):
            return fluent
        self._pop()
        differs = (sign == "!=") ^ self._take("not")
        atom = Apply("==", (fluent, self._name()))
        return Apply("not", (atom,)) if differs else atom

    def _name(self) -> Name:
        if (sign := self._signs[-1]) in _SPELLINGS or sign in _JOINING or not _WHOLE_NAME(self._tokens[-1]):
            raise self._unexpected()
        return Name(unquote(self._pop()))

    def _deeper(self, read: Callable[[], Expression]) -> Expression:
        self._depth += 1
        limits.check("levels in a formula", self._depth, limits.NESTING // 2, "Split it.")
        tree = read()
        self._depth -= 1
        return tree

    def _take(self, sign: str) -> bool:
        if found := self._signs[-1] == sign:
            self._pop()
        return found

    def _pop(self) -> str:
        self._signs.pop()
        return self._tokens.pop()

    def expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected()

    def _unexpected(self) -> Error:
        place = repr(self._tokens[-1]) if self._tokens[-1] else "its end"
        return Error(
            f"cannot read the formula {self._text[:80]!r} at {place}",
            "Use FLUENT, FLUENT is VALUE, not, and, or, ->, <-> and brackets.",
        )
