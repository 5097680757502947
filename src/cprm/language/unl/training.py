"""Labelled sentences to a model."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from cprm.errors import located
from cprm.language.classifier import Classifier
from cprm.language.classifier.training import Settings, train
from cprm.language.parsing import parse_all
from cprm.language.unl.corpus import Labelled
from cprm.language.unl.cues import Cues
from cprm.language.unl.interpolation import interpolate
from cprm.language.unl.inventory import RELATIONS
from cprm.language.unl.model import BACKWARD, FORWARD, LINKS, UNRELATED, Model
from cprm.language.unl.sentence import Sentence, sentences
from cprm.language.unl.spans import Pair, locate

LABELLER = Settings(epochs=10, hidden=192, features=24_000, min_count=2, layer_rate=0.002)
FINDER = Settings(epochs=10, width=16, hidden=64, features=20_000, min_count=2, layer_rate=0.002)
_REPEATS = 7
_TURNED = 3
"""One sentence in so many is also learned with its pairs turned round."""


class Lesson(NamedTuple):
    """One labelled text, parsed."""

    relations: dict[Pair, str]
    complete: Sequence[Sentence]
    """The sentences in which no other pair is related."""


def lessons(labelled: Sequence[Labelled], *, complete: bool = True) -> list[Lesson]:
    found = []
    for (text, labels, where), parsed in zip(
        labelled, parse_all([each.text for each in labelled]), strict=True
    ):
        whole = sentences(text, parsed)
        with located(where):
            relations = {locate(source, target, text, whole): name for name, source, target in labels}
        found.append(Lesson(relations, whole if complete else ()))
    return found


def learn(own: Sequence[Lesson], cues: Cues, seed: int = 0, background: Sequence[Lesson] = ()) -> Model:
    """A few sentences of one's own are repeated, so that a large `background` does not drown them."""
    taught = [*background, *own]
    related = [each for lesson in taught for each in lesson.relations.items()]
    features = [sentence.features(*words) for (sentence, *words), _ in related]
    interpolation = interpolate(features, [label for _, label in related])
    taught += list(own) * min(_REPEATS, len(background) // (2 * len(own)))
    labeller = learn_labeller(taught, cues, seed, turn=RELATIONS.keys() >= set(interpolation.labels))
    return Model(learn_finder(taught, cues, seed), labeller, interpolation)


def learn_labeller(taught: Sequence[Lesson], cues: Cues, seed: int = 0, *, turn: bool = True) -> Classifier:
    """`turn` is for labels that hold of a pair whichever end comes first."""
    shown = (
        _both_ways(each) if turn and at % _TURNED == 0 else each.relations.items()
        for at, each in enumerate(taught)
    )
    pairs, labels = zip(*chain.from_iterable(shown), strict=True)
    return train(map(cues.for_labelling, pairs), labels, LABELLER._replace(seed=seed))


def learn_finder(taught: Sequence[Lesson], cues: Cues, seed: int = 0) -> Classifier:
    pairs, links = zip(*(each for lesson in taught for each in _links(lesson).items()), strict=True)
    examples = (cues.for_finding(pair)._replace(options=LINKS) for pair in pairs)
    return train(examples, links, FINDER._replace(seed=seed))


def _both_ways(lesson: Lesson) -> Iterator[tuple[Pair, str]]:
    """People, and dialects of UNL, differ on which end is the source: a pair is known from either end."""
    for pair, label in lesson.relations.items():
        yield pair, label
        turned = Pair(pair.sentence, pair.target, pair.source)
        if turned not in lesson.relations:
            # An adjective restricts its noun, and the noun is the thing that has the adjective's attribute.
            yield turned, "aoj" if label == "mod" and pair.target.tag.startswith("JJ") else label


def _links(lesson: Lesson) -> dict[Pair, str]:
    links = {Pair(each, *words): UNRELATED for each in lesson.complete for words in each.candidates()}
    for sentence, source, target in lesson.relations:
        if source.start < target.start:
            links[Pair(sentence, source, target)] = FORWARD
        else:
            links[Pair(sentence, target, source)] = BACKWARD
    return links
