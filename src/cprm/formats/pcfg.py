"""Context-free grammars in NLTK's format, with or without probabilities."""

import math
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from cprm.errors import Error, Location
from cprm.formats.files import PathLike, read_lines
from cprm.grammar.pcfg import Grammar
from cprm.grammar.productions import Production, Word

_NAME = r"(?:(?!->|\u2192)(?:\\[^\s]|[^\s'\"\[\]|\#\\]))+"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<comment>\#.*)|(?P<arrow>-+>|\u2192)|(?P<word>'[^']*'|"[^"]*")|\[(?P<number>[^\]]*)\]
    |(?P<bar>\|)|(?P<name>{_NAME})|(?P<joined>\\\s*$)|(?P<other>\S))""",
    re.VERBOSE,
)
_REMEDY = "Write rules like NP -> Det N [0.7] | 'she' [0.3]."
_Token = tuple[str, str]


def read(path: PathLike) -> Grammar:
    """Without probabilities, the rules of a symbol are equally likely."""
    start = None
    rules: list[Production] = []
    for where, tokens in _statements(path):
        match tokens:
            case [("name", "%start"), ("name", symbol)] | [
                ("name", "%"),
                ("name", "start"),
                ("name", symbol),
            ]:
                if start not in (None, _unescaped(symbol)):
                    raise Error(f"the start symbol is {start} already", "Keep one %start line.", where)
                start = _unescaped(symbol)
            case [("name", left), ("arrow", _), *rest]:
                rules += _alternatives(_unescaped(left), rest, where)
            case [("bar", _), *rest] if rules:
                rules += _alternatives(rules[-1].left, rest, where)
            case _:
                raise Error("this line does not start with a symbol and ->", _REMEDY, where)
    bare = [rule for rule in rules if math.isnan(rule.probability)]
    if len(bare) == len(rules):
        counts = Counter(rule.left for rule in rules)
        rules = [rule._replace(probability=1 / counts[rule.left]) for rule in rules]
    elif bare:
        raise Error(
            f"the rule {bare[0]} has no probability", "Give one to every rule or none.", bare[0].where
        )
    return Grammar(rules, start)


def write(grammar: object) -> str:
    if not isinstance(grammar, Grammar):
        raise Error(
            f"this format holds a grammar, not a {type(grammar).__name__}", "Choose another extension."
        )
    lines = [] if grammar.start == grammar.productions[0].left else [f"%start {_escaped(grammar.start)}"]
    for left, right, probability, _ in grammar.productions:
        number = np.format_float_positional(probability, trim="0")  # NLTK reads no exponent.
        lines.append(" ".join([_escaped(left), "->", *map(_escaped, right), f"[{number}]"]))
    return "\n".join(lines) + "\n"


def _statements(path: PathLike) -> Iterator[tuple[Location, list[_Token]]]:
    tokens: list[_Token] = []
    for number, line in enumerate([*read_lines(path), ""], 1):
        if not tokens:
            where = Location(str(path), number)
        found = ((each.lastgroup or "", each) for each in _TOKEN.finditer(line.rstrip()))
        tokens += [(kind, each[kind]) for kind, each in found if kind != "comment"]
        if tokens and tokens[-1][0] == "joined":
            tokens.pop()
        elif tokens:
            yield where, tokens
            tokens = []


def _alternatives(left: str, tokens: list[_Token], where: Location) -> Iterator[Production]:
    right: list[str | Word] = []
    probability = None
    for kind, text in [*tokens, ("bar", "|")]:
        if kind == "bar":
            yield Production(left, tuple(right), math.nan if probability is None else probability, where)
            right, probability = [], None
        elif kind == "word":
            right += [Word(text[1:-1])] if text[1:-1] else []
        elif kind == "name" and text[0] in "\u2018\u2019\u201c\u201d":
            raise Error(f"{text} is in curly quotes", "Use straight ones, like 'dog'.", where)
        elif kind == "name":
            right.append(_unescaped(text))
        elif kind == "number" and probability is None:
            if not re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", text):
                raise Error(
                    f"[{text}] is not a probability, in a rule of {left}", "Write it like [0.25].", where
                )
            probability = float(text)
        else:
            raise Error(f"cannot read {text!r} in a rule of {left}", _REMEDY, where)


def _escaped(part: str | Word) -> str:
    """Labels such as `''` and `#` are written with backslashes, which NLTK does not read."""
    if isinstance(part, str):
        return re.sub(r"""['"\[\]|#\\\u2192\u2018\u2019\u201c\u201d]|(?<=-)>""", r"\\\g<0>", part)
    if "'" in part.text and '"' in part.text:
        raise Error(f"the word {part.text} has both kinds of quote", "Respell it: the format cannot hold it.")
    return str(part)


def _unescaped(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name) if "\\" in name else name
