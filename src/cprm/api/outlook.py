"""Refit the word evidence, and how far it and the schemas count, to labelled texts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from cprm import limits
from cprm.api import reading as api
from cprm.errors import Error, Location
from cprm.formats import arrays, outlooks
from cprm.formats.files import PathLike
from cprm.formats.outlooks import Label
from cprm.limits.reading import LABELS
from cprm.reading.tone import learning, model
from cprm.reading.tone.learning import Learned, Lesson
from cprm.reading.views.directory import Directory


def learn_outlook(
    files: api.Files,
    output: PathLike,
    *,
    knowledge: api.Files = (),
    columns: tuple[str, str, str] = outlooks.COLUMNS,
    seed: int = 0,
) -> Learned:
    """Go on from the bundled numbers with these files' labels, and write the result for `knowledge=`."""
    if Path(output).suffix.lower() != api.MODEL.suffix:
        raise Error("the output's name must end in .arrays", "Rename it.", Location(str(output)))
    arrays.writable(output)
    every = (label for path in api.paths_of(files) for label in outlooks.read(path, columns))
    labels = list(islice(every, LABELS + 1))
    limits.check("labels", len(labels), LABELS, "Learn from a sample.")
    if not labels:
        raise Error("there is nothing to learn from", "Give at least one labelled text.")
    learned = learning.learn(list(lessons(labels, knowledge)), api.reader(knowledge).tone.model(), seed)
    save_model(learned.model, output)
    return learned


def save_model(numbers: model.Model, path: PathLike) -> None:
    arrays.save(path, model.KIND, model.VERSION, numbers.to_arrays())


def lessons(labels: Sequence[Label], knowledge: api.Files = (), *, strict: bool = True) -> Iterator[Lesson]:
    """Unless `strict`, a label whose phrase is not in its text is left out."""
    by_text: dict[str, list[Label]] = {}
    for label in labels:
        by_text.setdefault(label.text, []).append(label)
    for reading in api.read_many(by_text, knowledge=knowledge):
        yield from _lessons(reading.directory, by_text[reading.text], strict=strict)


def _lessons(directory: Directory, labels: Iterable[Label], *, strict: bool) -> Iterator[Lesson]:
    for label in labels:
        dossier = directory.find([label.about] if label.about else None)
        if dossier is None and label.about and strict:
            remedy = "Give a phrase as the text has it."
            raise Error(f"the text does not mention {label.about!r}", remedy, label.where)
        places = (dossier and dossier.places) or ((0, ()),)
        told = dossier is not None and bool(dossier.entries)
        if dossier or not label.about:
            scenes = [scene for _, scene in directory.prose.scenes(places, dossier.spent if dossier else ())]
            lift = dossier.lift() if dossier and told else np.ones(3)
            register = dossier.register(directory.prose) if dossier else model.Register.WORDS_ALONE
            yield Lesson(label.text, scenes, register, lift, label.outlook)
