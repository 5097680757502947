"""Construction grammars and ontologies."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import nltk
import rdflib

import cprm
from benchmarks.accuracy.constructions import FOLDER, WORKING
from benchmarks.measuring import DATA, race, timed
from benchmarks.rows import at_most, duration, faster, figure, within
from cprm.api.lexical import framenet

# One grammar in both notations, with agreement, meanings, and prepositional phrases that attach anywhere.
WORDS = {"N": ["dog", "park", "hill"], "V": ["sees"], "P": ["in", "near"], "D": ["the"]}
RULES = [
    ("S", "NP", "VP"),
    ("VP", "V", "NP"),
    ("VP", "VP", "PP"),
    ("NP", "D", "N"),
    ("NP", "NP", "PP"),
    ("PP", "P", "NP"),
]


def both_notations():
    ecg = [
        "schema M roles word number",
        "schema Said roles head: M other: M",
        "general construction RootType",
    ]
    ecg += [
        f"general construction {each} {'subcase of RootType' * (each == 'S')} meaning: M"
        for each in (*WORDS, "S", "NP", "VP", "PP")
    ]
    fcfg = ["% start S"]
    for kind, word in ((kind, word) for kind, words in WORDS.items() for word in words):
        ecg.append(f'construction {word} subcase of {kind} form constraints self.f.orth <-- "{word}"')
        ecg.append(f'meaning constraints self.m.word <-- "{word}" self.m.number <-- "one"')
        fcfg.append(f"{kind}[M=[word={word}, number=one]] -> '{word}'")
    for kind, first, second in RULES:
        head, other = "ba" if first in ("D", "P") or kind == "S" else "ab"
        ecg.append(f"construction {kind}-{first} subcase of {kind}")
        ecg.append(f"constructional constituents a: {first} b: {second}")
        ecg.append("form constraints a.f meets b.f meaning evokes Said as said constraints")
        ecg.append(
            f"self.m <--> {head}.m said.head <--> self.m said.other <--> {other}.m a.m.number <--> b.m.number"
        )
        parts = {head: "M=[word=?w, number=?n]", other: "M=[number=?n]"}
        fcfg.append(f"{kind}[{parts[head]}] -> {first}[{parts['a']}] {second}[{parts['b']}]")
    return "\n".join(ecg), "\n".join(fcfg)


def beside_nltk():
    """ICSI's own analyser was not run. The peer is NLTK's `FeatureChartParser`, on one grammar with agreement
    and ambiguous prepositional phrases, written in both notations. NLTK only fills its chart; cprm also
    builds the best specification."""
    ecg, fcfg = both_notations()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "same.grm").write_text(ecg)
        ours, peer = cprm.load(path), nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(fcfg))
    for phrases in (0, 2, 5, 12):
        text = "the dog sees the hill" + " near the park" * phrases
        words = text.split()
        assert phrases > 5 or len(ours.analyse(text, k=200)) == len(list(peer.parse(words)))
        own, theirs = race(partial(ours.analyse, text, k=1), partial(peer.chart_parse, words))
        yield faster(f"Analysing {len(words)} words", own, "NLTK", theirs)


def icsi():
    """The 50 examples of ICSI's five working grammars. Each is timed once, after spaCy has loaded. The first
    that needs other packages pays for them."""
    cprm.construction_grammar().analyse("It fell.")
    loads, times = [], []
    for name in WORKING:
        seconds, grammar = timed(partial(cprm.load, FOLDER / f"{name}.prefs"))
        loads.append(seconds)
        times += [timed(partial(grammar.analyse, each))[0] for each in grammar.examples]
    yield figure("Loading a grammar, median", duration(statistics.median(loads)))
    yield at_most("A sentence, median", statistics.median(times), 0.1, duration)
    yield figure("The slowest sentence", duration(max(times)))


def ontologies():
    """Loading OWL-S 1.2's examples, and cprm's own export of FrameNet. The peer only parses the same file
    into its graph. BravoAir's time includes its import of `Process.owl`."""
    with tempfile.TemporaryDirectory() as folder:
        cprm.save(framenet(), exported := Path(folder) / "FrameNet.owl")
        names = ("BravoAirProcess", "FindCheaperBook", "Process")
        for path in [*(DATA / "nets" / "owls" / f"{name}.owl" for name in names), exported]:
            own, theirs = race(
                partial(cprm.load, path),
                lambda path=path: rdflib.Graph().parse(data=path.read_bytes(), format="xml"),
            )
            yield within(f"Loading {path.name}", own, "rdflib", theirs)


PARTS = (beside_nltk, icsi, ontologies)
