"""Reading with the bundled knowledge."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from cprm.api import BUNDLED, lexical, plans
from cprm.errors import Error, Location, located
from cprm.formats import arrays
from cprm.formats.cprm import knowledge as knowledge_files
from cprm.formats.cprm import outline
from cprm.formats.files import PathLike, read_bytes
from cprm.language.vocabulary import Sort
from cprm.language.wordnet import WordNet
from cprm.language.words import Word
from cprm.parallel import Executor
from cprm.reading.courses.simulation import Simulation
from cprm.reading.knowledge import FRAME, SENSE
from cprm.reading.listener import Listener
from cprm.reading.questions.answer import Answer
from cprm.reading.reader import Reader
from cprm.reading.results import Reading
from cprm.reading.tone import model

if TYPE_CHECKING:
    from cprm.grammar.pcfg import Grammar

Files = PathLike | Iterable[PathLike]
MODEL = BUNDLED / "outlook.arrays"
_BATCH_TEXTS, _BATCH_CHARACTERS = 128, 20_000
_CONTENTS: dict[Path, dict[Path, bytes]] = {}


def read(text: str, knowledge: Files = (), *, grammar: "Grammar | None" = None) -> Reading:
    """What follows from an English text. `knowledge` names further `.cprm` files to read it with, and the
    parses of a PCFG, `grammar`, say where else its phrases may attach."""
    return reader(knowledge).read(text) if grammar is None else reader(knowledge).read_with(grammar, text)


def listen(knowledge: Files = ()) -> Listener:
    """Something to give a text to word by word, for the beliefs after each."""
    return Listener(reader(knowledge).read)


def read_many(
    texts: Iterable[str], workers: int | None = 1, knowledge: Files = (), *, scheduler: str | None = None
) -> Iterator[Reading]:
    """A reading of each text, lazily and in order. `workers=None` uses every core, and the address of a Dask
    `scheduler` its cluster."""
    if isinstance(texts, str):
        raise Error("read_many takes several texts", "Give it a list, or call `read`.")
    paths = paths_of(knowledge)
    reader(paths)  # A mistake in a file shows at once, not when the first result is asked for.
    executor = Executor(workers, processes=True, scheduler=scheduler)
    return (each for batch in executor.map(partial(_read_all, paths), _batches(texts)) for each in batch)


def reader(knowledge: Files = ()) -> Reader:
    """The reader for the bundled knowledge and these files, which is kept until one of them changes."""
    paths = paths_of(knowledge)
    return _reader(paths, fingerprint(paths))


def fingerprint(paths: tuple[str, ...]) -> tuple[bytes, ...]:
    """What changes whenever one of the files, or one that it imports, does."""
    return tuple(content for each in paths for content in _contents(each).values())


def _contents(path: str) -> dict[Path, bytes]:
    """Of a file and its imports. Every reading asks, so they are parsed again only after a change."""
    known = _CONTENTS.get(whole := Path(path).absolute())
    if known and all(file.is_file() and read_bytes(file) == content for file, content in known.items()):
        return known
    files = [Path(path)]
    if not _is_model(path):
        outline.read(path, imports=files)
    # By the names that they were given, since a link may come to point elsewhere.
    _CONTENTS[whole] = {file.absolute(): read_bytes(file) for file in files}
    return _CONTENTS[whole]


class _Dictionary:
    """The bundled WordNet and FrameNet. Their classifiers load only when a text needs them."""

    @property
    def sorts(self) -> Mapping[str, Sort]:
        return lexical.wordnet().sorts

    @property
    def wordnet(self) -> WordNet:
        return lexical.wordnet()

    def has(self, meaning: str) -> bool:
        source = lexical.framenet() if meaning.startswith(FRAME) else lexical.wordnet()
        return meaning.partition(":")[2] in source

    def senses(self, word: Word) -> Mapping[str, float]:
        return lexical.sense_chooser().senses([word])[0]

    def is_done_to_people(self, sense: str) -> bool:
        return f"personal {sense}" in lexical.links()

    def meanings(self, verb: Word) -> list[str]:
        from cprm.language.frames.targets import Target

        (senses,), (evoked,) = (
            lexical.sense_chooser().senses([verb]),
            lexical.frame_finder().evoked([Target.of([verb])], roles=False),
        )
        shares: dict[str, float] = {}
        for sense, share in senses.items():
            for each in (sense, *lexical.wordnet().parents(sense)):
                shares[SENSE + each] = shares.get(SENSE + each, 0.0) + share
        shares[f"{FRAME}{evoked.frame}"] = evoked.probability
        return [meaning for meaning, share in shares.items() if share > 0.5]


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """The first are small, so that results start at once. What may be refused comes alone, and costs no
    other text its reading."""
    batch: list[str] = []
    most, characters = 1, 0
    for text in texts:
        size = len(text) if isinstance(text, str) else _BATCH_CHARACTERS
        if batch and characters + size >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
        batch.append(text)
        characters += size
        if len(batch) == most:
            yield batch
            batch, most, characters = [], min(2 * most, _BATCH_TEXTS), 0
    if batch:
        yield batch


def _read_all(paths: tuple[str, ...], texts: list[str]) -> list[Reading]:
    return reader(paths).read_all(texts)


def _ask(paths: tuple[str, ...], reading: Reading, statement: str) -> Answer:
    from cprm.api.questions import answer

    return answer(reader(paths).knowledge, reading, statement)


def paths_of(files: Files) -> tuple[str, ...]:
    return tuple(os.fspath(each) for each in ([files] if isinstance(files, str | os.PathLike) else files))


@lru_cache(maxsize=8)
def _reader(paths: tuple[str, ...], _content: tuple[bytes, ...]) -> Reader:
    files = [each for each in paths if not _is_model(each)]
    knowledge = knowledge_files.read([BUNDLED / "all.cprm", *files], _Dictionary())
    for schema in knowledge.schemas.values():
        if not Path(schema.where.file).is_relative_to(BUNDLED):
            knowledge.own.add(schema.name)
            # A user's mistake shows now, and not only once a text evokes the schema.
            Simulation(knowledge, schema, (), tuple((mark, 1.0) for mark in knowledge.marks)).step(None)
    whole = tuple(map(os.path.abspath, paths))
    markers = cache(partial(plans.markers, tuple(map(os.path.abspath, files)), knowledge.dictionary.has))
    if knowledge.has_plans:
        markers()
    models = [load_model(each) for each in paths if _is_model(each)]
    if len(models) > 1:
        raise Error("only one file of word evidence can be used", "Learn one from all the labels together.")
    return Reader(knowledge, partial(_ask, whole), markers, partial(_model, models))


def load_model(path: PathLike) -> model.Model:
    with located(Location(str(path))):
        return model.Model.from_arrays(arrays.load(path, model.KIND, model.VERSION))


@cache
def bundled_model() -> model.Model:
    return load_model(MODEL)


def _model(given: list[model.Model]) -> model.Model:
    return given[0] if given else bundled_model()


def _is_model(path: str) -> bool:
    return Path(path).suffix.lower() == MODEL.suffix
