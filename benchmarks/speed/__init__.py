"""Benchmarks.

`make bench` measures everything here and writes this page, in about 25 minutes on an idle machine. `make
bench ONLY="nets reader"` renews some sections; their names are those of the files in `benchmarks/speed/`. It
needs Linux and the public data in `../shared`. [Accuracy](accuracy.md) has its own page.

Each job and its peer are timed in the same run, through their public interfaces. Unless a section says
otherwise, a time is the least CPU time of several tries, on one thread, with cprm's kernels compiled. Some
sections also compare the two answers, and stop if they differ; the tests check the engines against brute
force. A ratio can move by a fifth from run to run.
"""

PAGE = "benchmarks.md"
SECTIONS = (
    *("reader", "language", "networks", "relational", "nets", "tracking", "actions", "markov_logic"),
    *("abduction", "grammars", "constructions", "serving", "growth"),
)
VERSIONS = ("numba", "spacy", "pyAgrum", "pgmpy", "stormpy", "rebop", "hmmlearn", "clingo", "nltk", "rdflib")
