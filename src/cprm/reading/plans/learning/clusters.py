"""Which steps of different lists say the same: by their labels, or by their words and their positions."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from cprm.language.wordnet import WordNet
from cprm.reading.plans.learning.deeds import Parsed

_VERB, _PHRASAL, _NOUN, _OBJECT, _RELATED = 0.8, 0.6, 0.8, 0.4, 0.4
"""The weights of a step's features."""
_SPREAD = 0.35
"""The difference in position, as a share of a list, at which two steps are `e` times less alike."""
_ALIKE, _JOINS, _LIKE_LABELLED = 0.08, 0.08, 0.15
"""The least mean likeness of two clusters that merge; of a stray step to the cluster that takes it; and of
an unlabelled step to the labelled ones that it joins before any cluster is formed."""
_SAME_LIST = -0.7
"""The likeness of two steps of one list, which seldom says a thing twice."""
_RARE, _MOST = 0.1, 30
"""The least share of the lists that has a step of the plan, and the most such steps."""


class Example(NamedTuple):
    """One step of one list."""

    list: int
    step: int
    position: float
    """From 0 at the start of its list to 1 at the end."""
    text: str
    label: str
    parsed: Parsed


def cluster(examples: Sequence[Example], wordnet: WordNet) -> list[list[Example]]:
    """Labelled steps stay together, and draw in the unlabelled ones that are like them."""
    likeness = _likeness(examples, wordnet)
    labelled: dict[str, list[int]] = {}
    for at, each in enumerate(examples):
        labelled.setdefault(each.label, []).append(at)
    rest, groups = labelled.pop("", []), list(labelled.values())
    rest = _join(groups, rest, likeness, _LIKE_LABELLED)
    least = max(2, _RARE * len({each.list for each in examples}))
    found = [each for each in _merged(rest, likeness) if len({examples[at].list for at in each}) >= least]
    groups += found
    _join(groups, sorted(set(rest).difference(*found)), likeness, _JOINS)
    groups.sort(key=lambda each: (not examples[each[0]].label, -len(each)))
    return [[examples[at] for at in sorted(each)] for each in groups[: max(_MOST, len(labelled))]]


def _join(
    groups: list[list[int]], strays: list[int], likeness: NDArray[np.float64], least: float
) -> list[int]:
    """Add each stray to the group that it is most like. Those that are like none are given back."""
    if not (groups and strays):
        return strays
    means = np.stack([likeness[np.ix_(strays, each)].mean(axis=1) for each in groups], axis=1)
    left: list[int] = []
    for stray, row in zip(strays, means, strict=True):
        (groups[row.argmax()] if row.max() >= least else left).append(stray)
    return left


def _merged(members: list[int], likeness: NDArray[np.float64]) -> list[list[int]]:
    if len(members) < 2:
        return []
    distances = (1 - squareform(likeness[np.ix_(members, members)], checks=False)).clip(0)
    groups: dict[int, list[int]] = {}
    numbers = fcluster(linkage(distances, "average"), 1 - _ALIKE, "distance").tolist()
    for member, number in zip(members, numbers, strict=True):
        groups.setdefault(number, []).append(member)
    return list(groups.values())


def _likeness(examples: Sequence[Example], wordnet: WordNet) -> NDArray[np.float64]:
    """The cosine of two steps' features, less as their positions differ."""
    features = [_features(each.parsed, wordnet) for each in examples]
    counts = Counter(name for each in features for name in each)
    columns = {name: at for at, name in enumerate(counts)}
    matrix = sparse.lil_array((len(examples), len(columns) + 1))
    for row, each in enumerate(features):
        weights = {name: weight * np.log(1 + len(examples) / counts[name]) for name, weight in each.items()}
        length = np.linalg.norm(list(weights.values()))
        for name, weight in weights.items():
            matrix[row, columns[name]] = weight / length
    rows = matrix.tocsr()
    positions, lists = (np.array([getattr(each, name) for each in examples]) for name in ("position", "list"))
    likeness: NDArray[np.float64] = (rows @ rows.T).toarray()
    for own, position, number in zip(likeness, positions, lists, strict=True):
        own *= np.exp(-(((position - positions) / _SPREAD) ** 2))
        own[lists == number] = _SAME_LIST
    return likeness


def _features(parsed: Parsed, wordnet: WordNet) -> dict[tuple[str, ...], float]:
    found: dict[tuple[str, ...], float] = {}
    for noun in parsed.nouns:
        found |= {("noun", each): _NOUN for each in noun.split("_")}
        found |= dict.fromkeys(_related(noun, "n", wordnet), _RELATED)
    for deed in parsed.deeds:
        marker = deed.particle or ("" if deed.object else deed.preposition)
        found |= {("verb", deed.verb): _VERB, ("phrasal", deed.verb, marker): _PHRASAL}
        found |= {("object", deed.object): _OBJECT} if deed.object else {}
        phrase = f"{deed.verb} {deed.particle}".strip().lower()
        found |= dict.fromkeys(_related(phrase, "v", wordnet), _RELATED)
    return found


def _related(word: str, pos: str, wordnet: WordNet) -> list[tuple[str, str]]:
    """Its commonest sense, which it shares with its synonyms, and the one above."""
    senses = list(wordnet.counts(word, pos))[:1]
    return [("sense", each) for sense in senses for each in (sense, *wordnet.parents(sense)[:1])]
