"""Construction grammars."""

import re

import cprm
from benchmarks.measuring import DATA
from benchmarks.rows import count

FOLDER = DATA / "grammar" / "ecg"
WORKING = [
    "master/compRobots",
    "master/hesperian",
    "old-core/research",
    "old-core/starcraft",
    "old-core/winograd",
]


def quoted_in_comments(folder):
    texts = (each.read_text(errors="replace") for each in sorted(folder.rglob("*.grm")))
    comments = (comment for text in texts for comment in re.findall(r"//.*|/\*[\s\S]*?\*/", text))
    return sorted({each for text in comments for each in re.findall(r'"((?:\w+,? ){2,}\w+[.!?]?)"', text)})


def coverage():
    """The five of ICSI's grammars (icsi-berkeley/ecg_grammars, as `master` and its tag `old-core`) that their
    authors say work, on the `EXAMPLE_SENTENCES` of their `.prefs` files. The grammars lack words such as
    "big", and packages that their examples use, so some sentences take a
    [liberty](constructions.md#liberties) and are not marked `exact`. The liberties were designed on these
    sentences. There are no gold analyses, so spanning is not being right: with three or more guessed words, a
    guessed verb may be taken for a copula.

    The quotations were not tuned on. They are all those of three or more words in the comments of
    `old-core/core`, with the research grammar. Some are fragments, prose, or what the grammar should
    reject."""
    grammars = {name: cprm.load(FOLDER / f"{name}.prefs") for name in WORKING}
    examples = [grammar.analyse(each) for grammar in grammars.values() for each in grammar.examples]
    quoted = list(map(grammars["old-core/research"].analyse, quoted_in_comments(FOLDER / "old-core/core")))
    for name, analyses, target in ("Examples", examples, 0.9), ("Quotations", quoted, None):
        yield count(f"{name} that get a spanning analysis", list(map(bool, analyses)), target)
        yield count("With no liberty", [bool(each) and not each[0].liberties for each in analyses])


PARTS = (coverage,)
