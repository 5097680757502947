"""The text of GenProb: statements, and the conjunctions that are asked about."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from cprm import limits
from cprm.errors import Error, Location
from cprm.genprob.conditionals import IMPOSSIBLE, NAME, Conditional, Conjunction, Effect, Literal
from cprm.limits import genprob
from cprm.logic.terms import Term, Var

VERSION = "1"
_TOKEN = re.compile(
    rf"""(?P<space>[^\S\r\n]+|(?:\#|//|%)[^\r\n]*)|(?P<line>\r\n?|\n)
    |(?P<causal>-+>|[\u2192\u27f6])|(?P<logical>=+>|[\u21d2\u27f9])|(?P<and>&&?|[\^\u2227]|(?:AND|and)(?![\w'-]))
    |(?P<not>[!~\u00ac]|(?:NOT|Not|not)(?![\w'-]))|(?P<variable>\?\w+)
    |(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)[eE][-+]?\d+(?!\w)|[-+]?\.\d+|\d+\.(?=\s*\)))|(?P<name>{NAME})
    |(?P<quoted>"(?:[^"\\\r\n]|\\.)*"|'[^'\r\n]*')|(?P<mark>.)""",
    re.VERBOSE,
)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_EXAMPLE = "Write it like Plane(?p) & NOT Far(?p) -> (0.3) Blip(?b), ?p"


class Statements(NamedTuple):
    conditionals: list[Conditional]
    closed: dict[str, Location | None]
    """The predicates that are declared closed."""
    bare: set[str]
    """Those that are written with no brackets."""


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


def statements(text: str, file: str | None = None) -> Statements:
    return _Parser(text, file).statements()


def conjunction(text: str) -> Conjunction:
    parser = _Parser(text, None)
    literals = parser.conjunction()
    parser.take(".")
    parser.expect("end", "& or nothing more")
    limits.check("atoms in a question", len(literals), genprob.JOINED, "Ask about fewer.")
    return literals


class _Parser:
    """A statement ends where nothing joins it to what follows, so it may span lines."""

    def __init__(self, text: str, file: str | None) -> None:
        self._file, self._text, self._at = file, text, 0
        self._found = Statements([], {}, set())
        self._tokens: list[_Token] = []
        line = 1
        for found in _TOKEN.finditer(text):
            line += found.lastgroup == "line"
            if found.lastgroup not in ("space", "line"):
                kind = found[0] if found.lastgroup == "mark" else str(found.lastgroup)
                self._tokens.append(_Token(kind, found[0], line))
        self._tokens += [_Token("end", "", self._tokens[-1].line if self._tokens else 1)] * 2

    def statements(self) -> Statements:
        while self._next().kind != "end":
            first, second = self._next(), self._next(1)
            declares = first.kind == second.kind == "name" and first.line == second.line
            if declares and first.text.lower() == "closed":
                self._at += 1
                self._found.closed.update(
                    self._listed(lambda: (self.expect("name", "a predicate"), self._where()))
                )
            elif declares and first.text.lower() == "genprob":
                if second.text != VERSION:
                    raise Error(f"this is GenProb version {second.text}", "Upgrade cprm.", self._where(0))
                self._at += 2
            else:
                self._found.conditionals.append(self._conditional())
            ended = self.take(".") or self.take(";") or self._next().kind == "end"
            if not ended and self._next().line == self._next(-1).line:
                raise self._unexpected("&, an arrow or the end of the line")
        return self._found

    def conjunction(self) -> Conjunction:
        literals = self._literal()
        while self.take("and"):
            literals += self._literal()
        return literals

    def take(self, kind: str) -> bool:
        taken = self._next().kind == kind
        self._at += taken
        return taken

    def expect(self, kind: str, what: str) -> str:
        if not self.take(kind):
            raise self._unexpected(what)
        return self._next(-1).text

    def _conditional(self) -> Conditional:
        where, antecedent = self._where(0), self.conjunction()
        while self._next(1).kind not in ("variable", "end") and self.take(","):
            antecedent += self.conjunction()
        effects = []
        if causal := self.take("causal"):
            effects.append(self._effect())
            while self._next(1).kind != "variable" and self.take(","):
                effects.append(self._effect())
        elif not self.take("logical"):
            antecedent, effects = (), [Effect(1.0, antecedent)]
        elif self._next().kind == "(":
            raise Error("a logical conditional has no probability", "Write -> for a causal one.", where)
        elif not self._truth("false"):
            effects = [Effect(1.0, self.conjunction())]
        posited = (
            self._listed(lambda: Var(self.expect("variable", "a posited variable")[1:]))
            if self.take(",")
            else []
        )
        return Conditional(antecedent, tuple(effects), causal, tuple(posited), where)

    def _effect(self) -> Effect:
        if not self.take("("):
            remedy = "Put one before it, like (0.3), or write => for a logical conditional."
            raise Error("an effect has no probability", remedy, self._where())
        if not re.fullmatch(_NUMBER, self._next().text):
            raise self._unexpected("a probability like 0.3")
        probability = float(self._next().text)
        self._at += 1
        self.expect(")", "')' after a probability like 0.3")
        return Effect(probability, IMPOSSIBLE if self._truth("false") else self.conjunction())

    def _literal(self) -> Conjunction:
        """One literal, or none for `True()`."""
        if self._truth("true"):
            return ()
        negated = self.take("not")
        bracketed = negated and self.take("(")
        if self._next().text.lower() in ("true", "false"):
            raise Error(f"{self._next().text} cannot stand here", "Write A & B => FALSE.", self._where(0))
        name = self.expect("name", "a predicate")
        if not self._opens():
            self._found.bare.add(name)
        atom = Term(name, self._arguments(0))
        if bracketed:
            self.expect(")", "')' after one negated atom")
        return (Literal(atom, not negated),)

    def _truth(self, word: str) -> bool:
        if not (self._next().text.lower() == word and self.take("name")):
            return False
        if self.take("("):
            self.expect(")", "')'")
        return True

    def _opens(self) -> bool:
        return self._next().kind == "(" and self._next().line == self._next(-1).line

    def _arguments(self, depth: int) -> tuple[Any, ...]:
        if not (self._opens() and self.take("(")) or self.take(")"):
            return ()
        limits.check("levels of brackets", depth, limits.NESTING, "Nest fewer terms.", self._where())
        arguments = self._listed(lambda: self._value(depth))
        self.expect(")", "',' or ')'")
        return tuple(arguments)

    def _value(self, depth: int) -> Any:
        token = self._next()
        if self.take("variable"):
            return Var(token.text[1:])
        if self.take("quoted"):
            try:
                return json.loads(token.text, strict=False) if token.text[0] == '"' else token.text[1:-1]
            except ValueError:
                raise Error(f"{token.text} has a stray backslash", "Double it.", self._where()) from None
        if not (re.fullmatch(NAME, token.text) and any(map(self.take, ("and", "not", "number")))):
            self.expect("name", 'a name, a ?variable or a "quoted text"')
        return Term(token.text, self._arguments(depth + 1)) if self._opens() else token.text

    def _listed(self, read: Callable[[], Any]) -> list[Any]:
        found = [read()]
        while self.take(","):
            found.append(read())
        return found

    def _next(self, ahead: int = 0) -> _Token:
        return self._tokens[min(self._at + ahead, len(self._tokens) - 1)]

    def _where(self, ahead: int = -1) -> Location | None:
        return Location(self._file, self._next(ahead).line) if self._file else None

    def _unexpected(self, what: str) -> Error:
        found = repr(self._next().text[:40]) if self._next().text else "the end"
        inside = "" if self._file else f" in {self._text[:80]!r}"
        return Error(f"expected {what} but found {found}{inside}", _EXAMPLE, self._where(0))
