"""Fit the weights of cues to labelled events."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from cprm.errors import Error
from cprm.inference.graph import Floats
from cprm.language import legibility, parsing
from cprm.language.clauses import Clauses
from cprm.reading.events.aspect import Construer
from cprm.reading.happened.cues import cues
from cprm.reading.happened.settling import controller, own_marks, prior_odds
from cprm.reading.knowledge import Knowledge
from cprm.reading.lexicon import Lexicon

_PRECISION = 6.0
"""Of each weight's Gaussian prior."""
_FAINTEST = 0.004
_FEW = 2000
"""With more labels than this, a cue that only one of them has is left out."""
_BATCH = 500


class Label(NamedTuple):
    text: str
    offset: int
    """Within the word that tells of the event."""
    happened: float


@dataclass(frozen=True, repr=False)
class Cues:
    """Learned evidence on whether events happened."""

    weights: Mapping[str, float]
    """The log likelihood ratio of each cue."""
    labels: int
    """How many it was fitted to."""

    def __repr__(self) -> str:
        return f"<Cues: {len(self.weights):,}, fitted to {self.labels:,} labels>"

    def to_dict(self) -> dict[str, Any]:
        return {"cues": len(self.weights), "labels": self.labels}


def learn(knowledge: Knowledge, labels: Sequence[Label], start: Mapping[str, float]) -> Cues:
    """The most probable weights, under a prior that is centred on `start`."""
    if not (examples := list(_examples(knowledge, labels))):
        raise Error("no label has a text that can be read", "Give English sentences.")
    bags, priors, targets = zip(*examples, strict=True)
    counts = Counter(cue for bag in bags for cue in bag)
    names = sorted(cue for cue, count in counts.items() if count > 1 or len(bags) < _FEW)
    columns = {cue: column for column, cue in enumerate(names)}
    rows = [[columns[cue] for cue in bag if cue in columns] for bag in bags]
    starts = np.cumsum([0, *map(len, rows)])
    present = sparse.csr_array(
        (np.ones(starts[-1]), [each for row in rows for each in row], starts), (len(rows), len(names))
    )
    offsets = np.array(priors) + [sum(start.get(cue, 0.0) for cue in bag) for bag in bags]
    wanted = np.array(targets)

    def cost(change: Floats) -> tuple[float, Floats]:
        odds = present @ change + offsets
        misfit = np.sum(np.logaddexp(0, odds) - wanted * odds) + _PRECISION / 2 * change @ change
        return float(misfit), (expit(odds) - wanted) @ present + _PRECISION * change

    changes = minimize(cost, np.zeros(len(names)), jac=True, method="L-BFGS-B").x.tolist()
    weights = {**start, **{cue: start.get(cue, 0.0) + changes[at] for cue, at in columns.items()}}
    return Cues({cue: weight for cue, weight in weights.items() if abs(weight) > _FAINTEST}, len(bags))


def _examples(knowledge: Knowledge, labels: Sequence[Label]) -> Iterator[tuple[list[str], float, float]]:
    """For each label: its cues, its log odds by grammar, and the answer."""
    lexicon = Lexicon(knowledge)
    by_text: dict[str, list[Label]] = {}
    for label in labels:
        by_text.setdefault(label.text, []).append(label)
    texts = list(by_text)
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        legible = [legibility.screened(each, lexicon).text for each in batch]
        for text, sentences in zip(batch, parsing.parse_all(legible, lexicon), strict=True):
            clauses, words = Clauses(), [word for sentence in sentences for word in sentence]
            construer = Construer(knowledge, lexicon, clauses)
            for label in by_text[text] if words else ():
                word = next((each for each in words if each.end > label.offset), words[-1])
                marks, _ = own_marks(knowledge, clauses[word], construer[word])
                found = cues(
                    clauses[word], construer[word]._replace(marks=marks), knowledge.dictionary.wordnet
                )
                yield found, prior_odds(controller(knowledge, marks)[0]), label.happened
