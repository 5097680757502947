"""Frames, their roles and what they imply, with the bundled FrameNet or a user's own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING

from cprm.api import lexical
from cprm.errors import Error, whole
from cprm.formats import arrays
from cprm.formats.files import PathLike
from cprm.language.clauses import Clauses
from cprm.language.framenet import FrameNet
from cprm.language.frames import finder as finders
from cprm.language.frames.factuality import ASSERTED, factuality
from cprm.language.frames.finder import FrameFinder
from cprm.language.frames.results import Evocation, Frames
from cprm.language.frames.spans import checked, located, quoted
from cprm.language.frames.targets import Target
from cprm.language.words import Word

if TYPE_CHECKING:
    from cprm.language.scenarios.scenario import Scenario, Scenarios


def frames(
    text: str,
    targets: Iterable[Sequence[int]] | None = None,
    *,
    infer: bool = False,
    framenet: PathLike | FrameNet | None = None,
    model: PathLike | None = None,
) -> Frames:
    """The frames that an English text evokes, with their roles.

    With `targets`, which are (start, end) offsets, there is one result for each, in order. `infer` adds the
    `factuality` of each frame, and the `implications` of those that the text asserts. `framenet` is the
    folder of another release; `model`, a file from `learn`.
    """
    from cprm.language.parsing import parse

    if not isinstance(text, str):
        raise Error(f"the text is a {type(text).__name__}", "Give a string.")
    spans = None if targets is None else checked(targets, text)
    finder, sentences = _finder(framenet, model), parse(text)
    found = finder.find(sentences) if spans is None else finder.evoked(located(spans, text, sentences))
    found = [quoted(each, spans[at] if spans else each.span, text) for at, each in enumerate(found)]
    return Frames(tuple(_inferred(found, sentences, _scenarios(finder)) if infer else found))


def scenario(
    frame: str, *, framenet: PathLike | FrameNet | None = None, model: PathLike | None = None
) -> "Scenario":
    """A frame with its relatives: `.implications()`, the relational `.model` and the x-schema `.net`."""
    if not isinstance(frame, str):
        raise Error(f"the frame is a {type(frame).__name__}", "Give its name, such as 'Arrest'.")
    return _scenarios(_finder(framenet, model))[frame]


def release(folder: PathLike) -> FrameNet:
    """A FrameNet release, read from its XML. Pass it as `framenet=` to read it only once."""
    from cprm.formats import framenet

    return framenet.read(folder)


def learn(
    texts: str | Path | Sequence[PathLike],
    output: PathLike,
    *,
    exemplars: str | Path | Sequence[PathLike] = (),
    framenet: PathLike | FrameNet | None = None,
    seed: int = 0,
) -> int:
    """Train on annotated sentences, write the model with its FrameNet, and give the number of annotations."""
    from cprm.formats import framenet_annotations
    from cprm.language.frames import learning

    seed = whole("seed", seed, 0)
    files = [[each] if isinstance(each, str | Path) else each for each in (texts, exemplars)]
    if arrays.writable(output) in [Path(each).resolve() for paths in files for each in paths]:
        raise Error("the model would replace its own annotations", "Give it another name.")
    lexicon = lexical.framenet() if framenet is None else _release(framenet)
    corpora = [
        [each for path in paths for each in framenet_annotations.read(path, lexicon)] for paths in files
    ]
    running, picked = map(learning.parsed, corpora)
    table = learning.learn(lexicon, lexical.wordnet(), running, picked, seed)
    if "roles.about" not in table:
        bundled = lexical.frame_finder().arrays
        table = {
            **table,
            **{name: bundled[name] for name in bundled if name.startswith(("roles.", "hopeless"))},
        }
    own = {f"framenet.{name}": array for name, array in lexicon.arrays.items()}
    arrays.save(output, finders.KIND, finders.VERSION, {**table, **own})
    return sum(len(each.annotations) for corpus in corpora for each in corpus)


def _inferred(
    found: Iterable[Evocation], sentences: Iterable[list[Word]], scenarios: "Scenarios"
) -> Iterator[Evocation]:
    words, clauses = [word for sentence in sentences for word in sentence], Clauses()
    for each in found:
        target = Target.within(words, each.span)
        said = factuality(target.head, clauses) if target else ASSERTED
        implied = scenarios[each.frame].implications(each.roles) if each.frame and said == ASSERTED else ()
        yield replace(each, implications=implied, factuality=said)


def _release(framenet: PathLike | FrameNet) -> FrameNet:
    return framenet if isinstance(framenet, FrameNet) else release(framenet)


def _finder(framenet: PathLike | FrameNet | None, model: PathLike | None) -> FrameFinder:
    if framenet is None and model is None:
        return lexical.frame_finder()
    written = Path(model).stat().st_mtime_ns if model and Path(model).exists() else 0
    return _other_finder(
        None if framenet is None else _release(framenet), None if model is None else fspath(model), written
    )


@lru_cache(maxsize=4)
def _other_finder(framenet: FrameNet | None, model: str | None, _written: int) -> FrameFinder:
    table = (
        lexical.frame_finder().arrays if model is None else arrays.load(model, finders.KIND, finders.VERSION)
    )
    own = {name.removeprefix("framenet."): table[name] for name in table if name.startswith("framenet.")}
    return FrameFinder(table, framenet or (FrameNet(own) if own else lexical.framenet()), lexical.wordnet())


@lru_cache(maxsize=4)
def _scenarios(finder: FrameFinder) -> "Scenarios":
    from cprm.formats import framenet_amendments
    from cprm.language.scenarios.scenario import Scenarios

    return Scenarios(
        finder.arrays, finder.framenet, framenet_amendments.read(lexical.TABLES / "amendments.json")
    )
