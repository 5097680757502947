"""Seeded damage to a file: slips of the hand, faults of the disk, and sizes that nobody meant."""

import re
from random import Random

TOKEN = re.compile(rb"\d+(?:\.\d+)?|\w+|\s+|.", re.DOTALL)
NUMBERS = [
    *b"0 1 -1 -0.5 0.0 2 7 300 70000 4294967296 1e308 1e999 1e-320 nan inf -inf 0x10 1_0 1/0 1,5".split(),
    *(b"9" * 30, b"9" * 5000, "\N{SUPERSCRIPT TWO}".encode(), "\N{ARABIC-INDIC DIGIT THREE}".encode()),
]
ODDITIES = [
    *(bytes([each]) for each in b"\0\t\n\r\x0c\x1b\xff \"'\\#%&*+,-./:;<=>?@^|~!()[]{}"),
    *(each.encode() for each in ("\ufeff", "\u2028", "\u0130", "\U0001f600", "null", "true", "[]", "{}")),
    *(b'""', b"\\ud800", b"/*", b"//", b"<!--", b"..", b"->", b"not "),
]
NESTS = [
    (b"(", b")"),
    (b"[", b"]"),
    (b"{", b"}"),
    (b"<a>", b"</a>"),
    (b"-", b""),
    (b"!", b""),
    (b"not ", b""),
]


def damaged(content: bytes, random: Random) -> bytes:
    """Mostly one change, so that the input gets far enough to reach the engines."""
    for _ in range(random.choice((1, 1, 1, 2, 2, 4))):
        change = random.choices(list(_CHANGES), list(_CHANGES.values()))[0]
        content = change(content or b" ", random)
    return content


def _token(content, random):
    tokens = TOKEN.findall(content)
    at = random.randrange(len(tokens))
    other = random.choice(random.choice((tokens, ODDITIES)))
    tokens[at] = random.choice((b"", other, other + tokens[at], tokens[at] * 2, tokens[at].swapcase()))
    return b"".join(tokens)


def _replaced(pattern, content, random, by):
    if not (found := list(re.finditer(pattern, content))):
        return content
    chosen = random.choice(found)
    return content[: chosen.start()] + by(chosen[0], found) + content[chosen.end() :]


def _word(content, random):
    return _replaced(rb"[A-Za-z_]\w*", content, random, lambda _, words: random.choice(words)[0])


def _number(content, random):
    return _replaced(rb"\b\d+(?:\.\d+)?\b", content, random, lambda *_: random.choice(NUMBERS))


def _nest(content, random):
    (opening, closing), depth = random.choice(NESTS), random.choice((1, 90, 400, 20_000))
    return _replaced(rb"\w+", content, random, lambda word, _: opening * depth + word + closing * depth)


def _line(content, random):
    lines = content.splitlines(keepends=True)
    at, to, count = random.randrange(len(lines)), random.randrange(len(lines)), random.choice((1, 1, 2, 5))
    block = lines[at : at + count]
    match random.randrange(5):
        case 0:
            del lines[at : at + count]
        case 1:
            lines[to:to] = block
        case 2:
            del lines[at : at + count]
            lines[to:to] = block
        case 3:
            lines[at] = b"  " + lines[at]
        case _:
            lines[at] = lines[at].lstrip()
    return b"".join(lines)


def _repeat(content, random):
    """A few tokens, many times over: long chains, long names and long lists."""
    tokens = TOKEN.findall(content)
    at, count = random.randrange(len(tokens)), random.randint(1, 6)
    run = b"".join(tokens[at : at + count])
    tokens[at : at + count] = [run * min(random.choice((3, 70, 3000)), 1 + 100_000 // len(run))]
    return b"".join(tokens)


def _bytes(content, random):
    at = random.randrange(len(content))
    return random.choice((content[:at], content[at:], content[:at] + random.randbytes(1) + content[at + 1 :]))


_CHANGES = {_token: 6, _word: 5, _number: 4, _line: 5, _nest: 1, _repeat: 1, _bytes: 2}
