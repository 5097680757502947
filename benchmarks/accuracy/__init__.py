"""Accuracy.

`make accuracy` measures everything here and writes this page, in about 15 minutes. `make accuracy
ONLY="news stories"` renews some sections; their names are those of the files in `benchmarks/accuracy/`. It
needs the public data in `../shared`. [Speed](benchmarks.md) has its own page.

The project's own sets are **model-labelled**: a language model wrote them and their labels. Those named
`tuning` were tuned on, so only the others tell what to expect of new text. With `MISSES=1` in the
environment, the misses of the sets and parts that were tuned on are listed, and never those of the rest.
Calibration error is the mean gap between probability and accuracy, over ten equal bins.
"""

PAGE = "accuracy.md"
SECTIONS = (
    *("passages", "news", "questions", "metaphor", "stories", "plan_learning", "frames", "relations"),
    *("constructions", "dialogue", "markov_logic", "actions", "particles", "learning"),
)
VERSIONS = ("numba", "spacy", "clingo")
