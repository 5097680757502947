"""Fit the word evidence, and how far it and the schemas count, to labelled mentions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from scipy import optimize, sparse

from cprm.errors import whole
from cprm.inference.graph import Floats
from cprm.language.classifier.examples import Hashes, Integers, hashed, rows_of
from cprm.language.classifier.model import softmax
from cprm.reading.tone.cues import Scene
from cprm.reading.tone.evidence import OUTLOOKS, outlook_of, pooled, speaks
from cprm.reading.tone.model import LABELS, Model, Register

_UNITS, _FEATURES = 32, 40_000
_EPOCHS, _BATCH, _RATE = 14, 64, 0.03
_DROPPED_FEATURES, _DROPPED_UNITS = 0.55, 0.3
_FOLDS = 4
_STEADY = 0.05
"""Where Adagrad's sums start for what is already learned, so that a few labels do not undo it."""
_WIDE = (0.05, 0.98), (0.2, 1.5)
"""The bounds of trust and of power: neither schemas nor words are ever left out."""
_BOUNDS = {Register.PLAIN: ((0.9, 0.98), (0.2, 0.45)), Register.FIGURATIVE: ((0.9, 0.98), (0.1, 0.3))}
"""Labelled news has few such texts, and a fit to it alone would let words overrule plain metaphors."""


class Lesson(NamedTuple):
    """A labelled mention, with what the schemas made of it."""

    text: str
    scenes: Sequence[Scene]
    register: Register
    lift: Floats
    """[outlook] Its posterior by the schemas alone, over its prior."""
    label: str
    weight: float = 1.0


@dataclass(frozen=True)
class Learned:
    """The accuracies are on the labels given: `after` by cross-validation."""

    model: Model
    labels: int
    before: float | None
    after: float
    exact = True

    def to_dict(self) -> dict[str, Any]:
        return {"labels": self.labels, "accuracy_before": self.before, "accuracy_after": self.after}


def learn(lessons: Sequence[Lesson], start: Model | None, seed: int = 0) -> Learned:
    """From `start` onward, or else from nothing."""
    seed = whole("seed", seed, 0)
    bags = [hashed(each.scenes[-1].bags()) for each in lessons]
    answers = np.array([LABELS.index(each.label) for each in lessons])
    weights = np.array([each.weight for each in lessons], np.float32)
    # A story's label is of all its sentences together, so it teaches only how far the words count.
    taught = np.array([len(each.scenes) == 1 for each in lessons])
    folds = np.array([crc32(each.text.encode(errors="replace")) % _FOLDS for each in lessons])

    def trained(chosen: Any) -> Model:
        rows = np.flatnonzero(chosen & taught)
        return _Trainer([bags[row] for row in rows], start, seed).run(answers[rows], weights[rows])

    unseen = np.zeros((len(lessons), len(LABELS)))
    for fold in np.unique(folds):
        unseen[folds == fold] = _words(
            trained(folds != fold), [lessons[at] for at in np.flatnonzero(folds == fold).tolist()]
        )
    scales = _Scales(lessons, answers)
    model = scales.fit(trained(True), unseen)
    before = scales.accuracy(start, _words(start, lessons)) if start else None
    return Learned(model, len(lessons), before, scales.accuracy(model, unseen))


def _words(model: Model, lessons: Sequence[Lesson]) -> Floats:
    return np.array([pooled([model.weigh(scene).probabilities for scene in each.scenes]) for each in lessons])


class _Scales:
    """The posterior of the outlook as a course gives it, for all lessons at once and any trust and power."""

    def __init__(self, lessons: Sequence[Lesson], answers: Integers) -> None:
        self._registers = np.array([each.register for each in lessons])
        self._lifts = np.array([each.lift for each in lessons])
        self._news = answers < len(OUTLOOKS)
        self._answers = np.where(self._news, answers, OUTLOOKS.index("same"))

    def fit(self, model: Model, words: Floats) -> Model:
        """The numbers that `model` has act as a prior, which is all that a register with no labels gets."""
        silent = self._silent(words)
        rows = np.flatnonzero(self._news & ~silent)
        first = np.concatenate([model.trust, model.power]).astype(float)

        def loss(numbers: Floats) -> float:
            trust, power = np.split(numbers, 2)
            found = self._posteriors(trust, power, words)[rows, self._answers[rows]]
            return float(10 * ((numbers - first) ** 2).sum() - np.log(found).sum())

        bounds = [_BOUNDS.get(each, _WIDE)[part] for part in range(2) for each in Register]
        trust, power = np.split(optimize.minimize(loss, first, bounds=bounds).x.astype(np.float32), 2)
        counts = np.bincount(self._answers[silent & self._news], minlength=len(OUTLOOKS)) + 50 * model.quiet
        return replace(model, trust=trust, power=power, quiet=(counts / counts.sum()).astype(np.float32))

    def accuracy(self, model: Model, words: Floats) -> float:
        found = self._posteriors(model.trust, model.power, words)
        found[self._silent(words)] = model.quiet
        return float(np.mean(found.argmax(axis=1) == self._answers))

    def _silent(self, words: Floats) -> Any:
        return (self._registers == Register.WORDS_ALONE) & ~speaks(words)

    def _posteriors(self, trust: Any, power: Any, words: Floats) -> Floats:
        trusted, raised = trust[self._registers, None], power[self._registers, None]
        joint: Floats = (trusted * self._lifts + 1 - trusted) * outlook_of(words) ** raised
        joint /= joint.sum(axis=1, keepdims=True)
        return joint


class _Trainer:
    """Adagrad with dropout. A row of `_tokens` marks one token's features; a scene's rows are together."""

    def __init__(self, bags: Sequence[tuple[Hashes, Integers]], start: Model | None, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        hashes = np.concatenate([np.zeros(0, np.uint32), *(each for each, _ in bags)])
        found, counts = np.unique(hashes, return_counts=True)
        keys = found[np.argsort(-counts, kind="stable")[: min(_FEATURES, (counts > 1).sum())]]
        self._start = start = start or self._blank()
        self._keys = np.union1d(keys, start.keys)
        known = rows_of(self._keys, start.keys)
        embeddings = self._random.normal(0, 0.01, (len(self._keys) + 1, len(start.outer))).astype(np.float32)
        embeddings[0], embeddings[known] = 0, start.codes[1:] * start.scale
        self._numbers = [embeddings, start.outer.copy(), start.bias.copy()]
        self._sums = [np.full_like(each, _STEADY if len(known) else 1e-3) for each in self._numbers]
        self._lengths = np.array([len(sizes) for _, sizes in bags], np.int64)
        self._firsts = self._lengths.cumsum() - self._lengths
        bounds = np.concatenate([[0], *(sizes for _, sizes in bags)]).cumsum()
        columns = rows_of(self._keys, hashes) if len(self._keys) else np.zeros(len(hashes), np.int64)
        marks = (columns > 0).astype(np.float32)
        self._tokens = sparse.csr_array((marks, columns, bounds), (len(bounds) - 1, len(embeddings)))

    def _blank(self) -> Model:
        outer = self._random.normal(0, 0.1, (_UNITS, len(LABELS))).astype(np.float32)
        ones, bias = np.ones(len(Register), np.float32), np.zeros(len(LABELS), np.float32)
        keys, codes = np.zeros(0, np.uint32), np.zeros((1, _UNITS), np.int8)
        return Model(
            keys, codes, ones[:1], outer, bias, 0.7 * ones, ones, np.array([0.1, 0.8, 0.1], np.float32)
        )

    def run(self, answers: Integers, weights: Any) -> Model:
        for _ in range(_EPOCHS):
            order = self._random.permutation(len(answers))
            for at in range(0, len(order), _BATCH):
                batch = order[at : at + _BATCH]
                self._step(batch, answers[batch], weights[batch])
        embeddings, outer, bias = self._numbers
        scale = np.array([max(np.abs(embeddings).max(), 1e-6) / 127], np.float32)
        codes = np.rint(embeddings / scale).astype(np.int8)
        return replace(self._start, keys=self._keys, codes=codes, scale=scale, outer=outer, bias=bias)

    def _step(self, batch: Integers, answers: Integers, weights: Any) -> None:
        embeddings, outer, bias = self._numbers
        lengths = self._lengths[batch]
        starts = lengths.cumsum() - lengths
        chosen = self._tokens[np.repeat(self._firsts[batch] - starts, lengths) + np.arange(lengths.sum())]
        used, columns = np.unique(chosen.indices, return_inverse=True)
        marks = chosen.data * self._kept(chosen.data.shape, _DROPPED_FEATURES)
        tokens = sparse.csr_array((marks, columns, chosen.indptr))
        excited = tokens @ embeddings[used]
        highest = np.maximum(np.maximum.reduceat(excited, starts), 0)
        kept = self._kept(highest.shape, _DROPPED_UNITS)
        errors = softmax(highest * kept @ outer + bias)
        errors[np.arange(len(batch)), answers] -= 1
        errors *= weights[:, None] / 8
        blame = np.repeat(errors @ outer.T * kept, lengths, axis=0) * (
            excited == np.repeat(highest, lengths, axis=0)
        )
        touched: tuple[Any, ...] = (used, ..., ...)
        gradients = (tokens.T @ blame, (highest * kept).T @ errors, errors.sum(axis=0))
        for numbers, sums, gradient, rows in zip(self._numbers, self._sums, gradients, touched, strict=True):
            sums[rows] += gradient * gradient
            numbers[rows] -= _RATE * gradient / np.sqrt(sums[rows])

    def _kept(self, shape: tuple[int, ...], dropped: float) -> Any:
        return (self._random.random(shape, np.float32) > dropped) / np.float32(1 - dropped)
