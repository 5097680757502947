"""UNL relations, by the bundled model or by one learned from a user's labels."""

import os
from collections.abc import Iterable
from functools import cache

from cprm import limits
from cprm.api import BUNDLED, lexical
from cprm.errors import Error, Location, located, whole
from cprm.formats import arrays, labels
from cprm.formats.files import PathLike
from cprm.language.unl.cues import Cues
from cprm.language.unl.extraction import extract
from cprm.language.unl.inventory import RELATIONS
from cprm.language.unl.model import KIND, VERSION, Model
from cprm.language.unl.results import Relations
from cprm.language.words import Span
from cprm.limits import unl as unl_limits

CORPUS, MODEL = BUNDLED / "unl" / "corpus.labels", BUNDLED / "unl" / "relations.arrays"


def relations(
    text: str,
    pairs: Iterable[tuple[Span, Span]] | None = None,
    *,
    model: Model | PathLike | None = None,
    method: str = "learned",
) -> Relations:
    """The relations in an English text; or, given (source, target) spans, one for each pair, in order.

    `model` is one that `learn_relations` made, or its file. `method` may also be "interpolated".
    """
    if not isinstance(model, Model):
        model = _bundled() if model is None else load_model(model)
    return extract(text, pairs, model, cues(), lexical.sense_chooser(), method)


def learn_relations(
    files: PathLike | Iterable[PathLike], *, alone: bool = False, partial: bool = False, seed: int = 0
) -> Model:
    """A model of these labels files and, unless `alone` or they declare labels of their own, the bundled one.

    A pair that a file does not list is taken as unrelated, unless the files are `partial`.
    """
    from cprm.language.unl import training

    seed = whole("seed", seed, 0)
    corpora = [labels.read(path) for path in ([files] if isinstance(files, str | os.PathLike) else files)]
    sentences = [sentence for corpus in corpora for sentence in corpus.sentences]
    names = [label.name for sentence in sentences for label in sentence.labels]
    if not names:
        raise Error("there is nothing to learn from", "Give at least one sentence with a relation.")
    limits.check("relations", len(names), unl_limits.PAIRS, "Learn from a sample.")
    limits.check("different labels", len(set(names)), unl_limits.LABELS, "Merge some.")
    alone = alone or any(corpus.names != tuple(RELATIONS) for corpus in corpora)
    if alone and partial:
        remedy = "Label every relation of each sentence, and do not call the labels partial."
        raise Error("partial labels alone do not show which pairs are unrelated", remedy)
    own = training.lessons(sentences, complete=not partial)
    background = [] if alone else training.lessons(labels.read(CORPUS).sentences)
    return training.learn(own, cues(), seed, background)


def check_output(path: PathLike) -> None:
    """Refuse what `save_model` would, before any time goes into learning."""
    if arrays.writable(path).exists() and _holds_labels(path):
        raise Error("the file holds labelled sentences", "Give the model another name.", Location(str(path)))


def save_model(model: Model, path: PathLike) -> None:
    check_output(path)
    arrays.save(path, KIND, VERSION, model.to_arrays())


def load_model(path: PathLike) -> Model:
    with located(Location(str(path))):
        return Model.from_arrays(arrays.load(path, KIND, VERSION))


def _holds_labels(path: PathLike) -> bool:
    try:
        return bool(labels.read(path).sentences)
    except Error:
        return False


@cache
def cues() -> Cues:
    return Cues(lexical.wordnet())


@cache
def _bundled() -> Model:
    return load_model(MODEL)
