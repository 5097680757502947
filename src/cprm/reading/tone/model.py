"""The learned numbers, and what they make of a scene.

Each token sums the embeddings of its features; each hidden unit takes the token that excites it most; and the
labels' scores are linear in the units. So every part of a score belongs to one token, which `why()` names.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from cprm.errors import Error
from cprm.language.classifier.examples import Floats, Hashes, hashed, rows_of
from cprm.language.classifier.model import softmax
from cprm.language.shelf import Arrays
from cprm.reading.tone.cues import Scene

KIND, VERSION = "outlook", 1
LABELS = ("better", "same", "worse", "unrelated")
"""The last is for a text that is no news of any actor."""


class Register(IntEnum):
    """The circumstances for which it is fitted how far schemas and words count."""

    WORDS_ALONE = 0
    PLAIN = 1
    """A few words in one piece, which the parser seldom gets wrong."""
    HEADLINE = 2
    SENTENCE = 3
    STORY = 4
    FIGURATIVE = 5
    """Prose with metaphors and no figures, or a decisive event: the words have seen little of either."""


class Weighing(NamedTuple):
    probabilities: Floats
    """By label."""
    shares: Floats
    """[token, label] What each token adds to each score."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    keys: Hashes
    """The sorted hashes of the features that have an embedding."""
    codes: np.ndarray[Any, np.dtype[np.int8]]
    """[1 + key, unit] Times `scale`, the embeddings. Row 0, for all that is unknown, is 0."""
    scale: Floats
    outer: Floats
    """[unit, label]"""
    bias: Floats
    trust: Floats
    """[register] P(the outlook that the schemas give is the one that the text means)."""
    power: Floats
    """[register] To which the words' probabilities are raised."""
    quiet: Floats
    """[outlook] Its distribution where neither schemas nor words tell anything."""

    def __repr__(self) -> str:
        return f"<Word evidence of {len(self.keys):,} features>"

    def weigh(self, scene: Scene) -> Weighing:
        hashes, sizes = hashed(scene.bags())
        rows = self.codes.take(rows_of(self.keys, hashes), axis=0)
        excited = np.add.reduceat(rows, sizes.cumsum() - sizes, dtype=np.int32)
        winners = excited.argmax(axis=0) == np.arange(len(sizes))[:, None]
        shares = (np.maximum(excited, 0) * winners).astype(np.float32) @ self.outer * self.scale
        return Weighing(softmax(shares.sum(axis=0, keepdims=True) + self.bias)[0], shares)

    def to_arrays(self) -> Arrays:
        return vars(self)

    @staticmethod
    def from_arrays(arrays: Mapping[str, Any]) -> "Model":
        try:
            model = Model(**arrays)
        except TypeError:
            model = None
        if (
            model is None
            or model.codes.shape != (len(model.keys) + 1, len(model.outer))
            or not len(model.trust) == len(model.power) == len(Register)
        ):
            raise Error("the word evidence is damaged", "Copy or learn it again.")
        return model
