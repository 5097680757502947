"""Sentences with their relations, as people type them to train on.

    # cprm labels 1
    The cook cut the bread with the bread knife.
        agt(cut, cook) obj(cut, bread#1) ins(cut, the bread knife)

A sentence has one line, and its relations follow on one or more. A phrase is copied from the sentence; `#2`
picks its second occurrence, and quotes protect commas and brackets. A sentence with no relation is followed
by `none`. A line `labels: cause, part` before the first sentence replaces UNL's relations with one's own.
"""

import re
from collections.abc import Iterator

from cprm import limits
from cprm.errors import Error, Location, located, unknown
from cprm.formats.files import PathLike, read_lines
from cprm.language.unl.corpus import Corpus, Label, Labelled
from cprm.language.unl.inventory import RELATIONS
from cprm.language.words import Span
from cprm.limits import unl as unl_limits

_VERSION = "1"
_HEADER = re.compile(r"#?\s*cprm\s+labels\s+(\S+)", re.IGNORECASE)
_NAME = r"\w[\w-]*+"
_PHRASE = r"""\s*+(?:"([^"]+)"|([^,;()"#]+))\s*+(?:\#(\d{1,6}))?\s*+"""
_RELATION = re.compile(rf"({_NAME})\s*\({_PHRASE}[,;]{_PHRASE}\)[\s,;]*")
_OPENING = re.compile(rf"{_NAME}\(")
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_FORM = "Write each as label(source, target), with quotes around a phrase that holds a comma or a bracket."


def read(path: PathLike) -> Corpus:
    names, sentences = tuple(RELATIONS), list[tuple[str, Location, list[tuple[str, Location]]]]()
    for number, written in enumerate(read_lines(path), 1):
        line, where = written.strip(), Location(str(path), number)
        limits.check("characters in a line", len(line), unl_limits.LINE_CHARACTERS, "Split it.", where)
        if (header := _HEADER.fullmatch(line)) and header[1] != _VERSION:
            raise Error(f"the labels are of version {header[1]}, not {_VERSION}", "Upgrade cprm.", where)
        if header or not line or line.startswith("#"):
            continue
        awaited = sentences and not sentences[-1][2]
        if line.lower().startswith("labels:") and not sentences:
            names = tuple(dict.fromkeys(re.findall(_NAME, line.partition(":")[2])))
        elif not _holds_relations(line) and not (awaited and written[0].isspace()):
            sentences.append((line, where, []))
        elif sentences:
            sentences[-1][2].append((line, where))
        else:
            raise Error("these relations have no sentence", "Put it on the line before them.", where)
    return Corpus(tuple(_labelled(*each, names) for each in sentences), names)


def write(corpus: object) -> str:
    if not isinstance(corpus, Corpus):
        raise Error("only labelled sentences can be saved as labels", "Choose another extension.")
    lines = [f"# cprm labels {_VERSION}"]
    if corpus.names != tuple(RELATIONS):
        lines.append(f"labels: {', '.join(corpus.names)}")
    for text, labels, _ in corpus.sentences:
        spelled = [f"{name}({_phrase(one, text)}, {_phrase(other, text)})" for name, one, other in labels]
        lines += [text, f"    {' '.join(spelled) or 'none'}"]
    return "\n".join(lines) + "\n"


def _holds_relations(line: str) -> bool:
    """A sentence may open like "Metals (iron, tin) rust", but it does not go on to end in a bracket."""
    spaced = _RELATION.match(line.translate(_STRAIGHT)) and line.rstrip(",;").endswith(")")
    return bool(spaced or _OPENING.match(line)) or line.lower() == "none"


def _labelled(
    text: str, where: Location, lines: list[tuple[str, Location]], names: tuple[str, ...]
) -> Labelled:
    if not lines:
        cause = f"no relations follow {text[:50]!r}"
        raise Error(
            cause, "Put them on the next line, as label(source, target). A comment starts with #.", where
        )
    labels: dict[tuple[Span, Span], Label] = {}
    for line, place in lines:
        with located(place):
            for label in _labels(line.translate(_STRAIGHT), text.translate(_STRAIGHT), names):
                if (first := labels.setdefault((label.source, label.target), label)) != label:
                    raise Error(f"one pair is labelled both {first.name} and {label.name}", "Keep one.")
    return Labelled(text, tuple(labels.values()), where)


def _labels(line: str, text: str, names: tuple[str, ...]) -> Iterator[Label]:
    at, known = 0, {name.lower(): name for name in names}
    while at < len(line) and line.lower() != "none":
        if not (found := _RELATION.match(line, at)):
            raise Error(f"cannot read the relation {line[at : at + 50]!r}", _FORM)
        if found[1].lower() not in known:
            error = unknown("label", found[1], names)
            raise Error(error.cause, f"{error.remedy} A first line `labels: a, b` declares your own.")
        source, target = (_span(found[n] or found[n + 1], found[n + 2], text) for n in (2, 5))
        if source == target:
            raise Error(f"{found[0].strip()} joins a phrase to itself", "Pick occurrences with #1 and #2.")
        yield Label(known[found[1].lower()], source, target)
        at = found.end()


def _occurrences(phrase: str, text: str) -> list[Span]:
    words = r"\s+".join(map(re.escape, phrase.split()))
    return [found.span() for found in re.finditer(rf"(?<!\w){words}(?!\w)", text, re.IGNORECASE) if words]


def _span(phrase: str, number: str | None, text: str) -> Span:
    phrase, found = phrase.strip(), _occurrences(phrase, text)
    if not found:
        raise Error(f"the sentence does not hold {phrase!r}", "Copy whole words from it.")
    if (number is None and len(found) > 1) or not 1 <= int(number or 1) <= len(found):
        times = "once" if len(found) == 1 else f"{len(found)} times"
        raise Error(f"the sentence holds {phrase!r} {times}", f"Say which, as in {phrase}#{len(found)}.")
    return found[int(number or 1) - 1]


def _phrase(span: Span, text: str) -> str:
    text = text.translate(_STRAIGHT)
    phrase = text[span[0] : span[1]]
    found = _occurrences(phrase, text)
    if span not in found or '"' in phrase:
        raise Error(f"cannot write the phrase {phrase!r}", "Label whole words, without double quotes.")
    quoted = f'"{phrase}"' if re.search(r"[,;()#]", phrase) else phrase
    return quoted if len(found) == 1 else f"{quoted}#{found.index(span) + 1}"
