"""A trained model: one classifier finds the related pairs, and either of two estimators labels them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cprm.errors import Error
from cprm.language.classifier import Classifier
from cprm.language.shelf import Arrays
from cprm.language.unl.cues import Cues
from cprm.language.unl.interpolation import Interpolation
from cprm.language.unl.spans import Pair

KIND, VERSION = "relations", 1
METHODS = ("learned", "interpolated")
FORWARD, BACKWARD, UNRELATED = LINKS = ("forward", "backward", "unrelated")
"""What two concepts may be to each other. A forward relation has the earlier one as its source."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    finder: Classifier
    labeller: Classifier
    interpolation: Interpolation

    def __repr__(self) -> str:
        return f"<Model of {len(self.labels)} relations>"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.labeller.labels

    def links(self, pairs: Sequence[Pair], cues: Cues) -> NDArray[np.float32]:
        """P(link | pair), with a column for each of `LINKS`."""
        return self.finder.probabilities([cues.for_finding(pair)._replace(options=LINKS) for pair in pairs])

    def probabilities(self, pairs: Sequence[Pair], cues: Cues, method: str) -> NDArray[np.floating[Any]]:
        """P(label | pair, that it is related), with a column for each of `labels`."""
        if method == "learned":
            return self.labeller.probabilities([cues.for_labelling(pair) for pair in pairs])
        return self.interpolation.probabilities([sentence.features(*words) for sentence, *words in pairs])

    def to_dict(self) -> dict[str, Any]:
        weights = zip((*self.interpolation.used, "all"), self.interpolation.weights, strict=True)
        return {"labels": list(self.labels), "interpolation_weights": dict(weights)}

    def to_arrays(self) -> Arrays:
        return {
            **self.finder.to_arrays("finder"),
            **self.labeller.to_arrays("labeller"),
            **self.interpolation.to_arrays("interpolation"),
        }

    @staticmethod
    def from_arrays(arrays: Arrays) -> "Model":
        finder, labeller = (Classifier.from_arrays(arrays, name) for name in ("finder", "labeller"))
        try:
            return Model(finder, labeller, Interpolation.from_arrays(arrays, "interpolation"))
        except (KeyError, ValueError):
            raise Error("the model is damaged", "Copy or train it again.") from None
