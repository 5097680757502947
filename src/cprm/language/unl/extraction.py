"""A text to its relations and their graphs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from cprm import limits
from cprm.errors import Error, unknown
from cprm.language.parsing import parse
from cprm.language.senses import SenseChooser
from cprm.language.unl import spans
from cprm.language.unl.attributes import attributes
from cprm.language.unl.cues import Cues
from cprm.language.unl.graph import Arc, Document, Graph, Node
from cprm.language.unl.model import METHODS, Model
from cprm.language.unl.results import Relation, Relations
from cprm.language.unl.sentence import Sentence, sentences
from cprm.language.unl.spans import Pair
from cprm.language.unl.universal_words import universal_words
from cprm.language.words import Span, Word
from cprm.limits import unl as unl_limits
from cprm.logic.graphs import Links

_BATCH = 1024
"""Pairs whose features are held at once."""
_FAINT = 0.25
"""A pair that is less likely than this is left out even if the graph then falls apart."""


class Link(NamedTuple):
    pair: Pair
    source: Span
    target: Span
    probability: float = 1.0


def extract(
    text: str, pairs: Iterable[Any] | None, model: Model, cues: Cues, chooser: SenseChooser, method: str
) -> Relations:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if not isinstance(text, str):
        raise Error(f"the text is {type(text).__name__}, not str", "Give one string of English.")
    given = None if pairs is None else _checked(pairs, text)
    parsed = sentences(text, parse(text))
    if given is None:
        links = [link for sentence in parsed for link in find(sentence, model, cues)]
    else:
        links = [Link(spans.locate(*pair, text, parsed), *pair) for pair in given]
    relations = tuple(_labelled(links, text, model, cues, method))
    arcs: dict[Sentence, dict[tuple[Word, Word], str]] = {sentence: {} for sentence in parsed}
    for ((sentence, source, target), *_), relation in zip(links, relations, strict=True):
        arcs[sentence][source, target] = relation.label
    graphs = (_graph(number, each, arcs[each], text, cues, chooser) for number, each in enumerate(parsed, 1))
    return Relations(relations, Document(tuple(graphs)), method)


def find(sentence: Sentence, model: Model, cues: Cues) -> list[Link]:
    """The pairs that are more likely related than not, and the likeliest others that connect the graph."""
    links = []
    for batch in _batches([Pair(sentence, *words) for words in sentence.candidates()]):
        for (_, *words), (forward, backward, _) in zip(batch, model.links(batch, cues).tolist(), strict=True):
            source, target = words if forward >= backward else words[::-1]
            ends = sentence.concepts[source], sentence.concepts[target]
            links.append(Link(Pair(sentence, source, target), *ends, max(forward, backward)))
    joined, kept = Links(), []
    for link in sorted(links, key=lambda link: -link.probability):
        _, source, target = link.pair
        if link.probability > (0.5 if joined.group(source) is joined.group(target) else _FAINT):
            joined.join(source, target)
            kept.append(link)
    return sorted(kept, key=lambda link: (link.source, link.target))


def _checked(pairs: Iterable[Any], text: str) -> list[tuple[Span, Span]]:
    if not isinstance(pairs, Iterable):
        raise Error(f"{pairs!r:.80} is not a list of pairs", "Give [(source_span, target_span), ...].")
    listed = list(islice(pairs, unl_limits.PAIRS + 1))
    limits.check("pairs", len(listed), unl_limits.PAIRS, "Label them in parts.")
    return [spans.checked(pair, text) for pair in listed]


def _batches(pairs: Sequence[Pair]) -> Iterator[Sequence[Pair]]:
    return (pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH))


def _labelled(links: Sequence[Link], text: str, model: Model, cues: Cues, method: str) -> Iterator[Relation]:
    batches = _batches([link.pair for link in links])
    rows = (row for batch in batches for row in model.probabilities(batch, cues, method))
    for (_, source, target, related), row in zip(links, rows, strict=True):
        best = row.argmax()
        words = text[slice(*source)], text[slice(*target)]
        yield Relation(model.labels[best], source, target, related * float(row[best]), *words)


def _graph(
    number: int,
    sentence: Sentence,
    arcs: dict[tuple[Word, Word], str],
    text: str,
    cues: Cues,
    chooser: SenseChooser,
) -> Graph:
    labels: dict[Word, set[str]] = {word: set() for word in sentence.concepts}
    for (source, target), label in arcs.items():
        labels.setdefault(source, set()).add(label)
        labels.setdefault(target, set())
    entry = min(labels, key=lambda word: len(sentence.chain(word)), default=None)
    nodes = {
        word: node._replace(attributes=attributes(word, sentence, entry=word is entry))
        for word, node in universal_words(labels, sentence, text, cues.wordnet, chooser).items()
    }
    _tell_apart(nodes)
    related = {word for pair in arcs for word in pair}
    return Graph(
        str(number),
        " ".join(text[slice(*sentence.span)].split()),
        tuple(Arc(label, nodes[source], nodes[target]) for (source, target), label in arcs.items()),
        tuple(node for word, node in nodes.items() if word not in related),
    )


def _tell_apart(nodes: dict[Word, Node]) -> None:
    """Number the nodes of a Universal Word that the sentence uses more than once."""
    uses, numbered = Counter(node[:2] for node in nodes.values()), 0
    for word, node in nodes.items():
        if uses[node[:2]] > 1:
            numbered += 1
            nodes[word] = node._replace(id=f"{numbered:02}")
