"""Whether a word is a target, and which frame it evokes: the questions put to the classifier."""

from collections.abc import Sequence

from cprm.language import context as contexts
from cprm.language.classifier import Example
from cprm.language.context import Context
from cprm.language.framenet import FrameNet
from cprm.language.frames.targets import Choice, Target
from cprm.language.wordnet import part_of_speech
from cprm.language.words import Word

NO_FRAME = "?"
"""The answer for a guessed word whose frame is none of the guesses."""
IS_TARGET = ("yes", "no")


def target_example(word: Word, choices: Sequence[Choice]) -> Example:
    tag, lemma = word.tag, word.lemma
    features = [f"l {lemma}", f"lt {lemma} {tag}", f"ld {lemma} {word.dep}", f"t {tag} {word.dep}"]
    features += [f"e {word.label} {tag}", f"c {word.text.istitle()} {word.index == 0}"]
    features += {f"u {tag[:2]} {each.unit.pos} {each.how}": None for each in choices}
    features += [f"p {each.unit.name}" for each in choices if each.how == "phrase"]
    features += [f"f {each.unit.frame}" for each in choices[:2]]
    features += [f"lc {lemma} {child.dep}" for child in word.children[:4]]
    if ground := word.child("pobj"):
        features += [f"g {lemma} {ground.label}", f"g {lemma} {ground.lemma}"]
    return Example(features, options=IS_TARGET)


def by_frame(target: Target, choices: Sequence[Choice]) -> list[Choice]:
    """One choice for each frame: the longest, and of the head's part of speech if there is one."""
    pos = part_of_speech(target.head)
    best: dict[str, Choice] = {}
    for each in sorted(choices, key=lambda choice: (-len(choice.words), not choice.unit.is_of(pos))):
        best.setdefault(each.unit.frame, each)
    return list(best.values())


def frame_example(
    target: Target,
    choices: Sequence[Choice],
    guessed: bool,
    framenet: FrameNet,
    context: Context,
    source: str,
) -> Example:
    """Its options are the frames of the choices in turn, and after them `NO_FRAME` if those are guessed."""
    head = target.head
    options = []
    for unit, how, _ in choices:
        own = "guess" if guessed else f"{unit.name} {unit.frame}"
        options.append(f"{_frame_parts(unit.frame, framenet)}|{own}|{how} {unit.pos} {head.tag[:2]}")
    features = [*context.features(head), source, f"{source} {head.lemma}"]
    features += [f"is {each}" for each in context.classes(head)] if guessed else []
    return Example(features, contexts.vectors(head), (*options, NO_FRAME) if guessed else tuple(options))


def blind_example(word: Word, frames: Sequence[str], framenet: FrameNet, context: Context) -> Example:
    """Which of these frames fits where the word stands? So words of one frame teach about each other."""
    options = tuple(_frame_parts(frame, framenet) for frame in frames)
    return Example([*context.surroundings(word), "blind"], contexts.vectors(word), options)


def _frame_parts(frame: str, framenet: FrameNet) -> str:
    return "|is ".join(framenet.lineage(frame)[:2])
