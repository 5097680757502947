"""Build the reader's word evidence from SEntFiN, model-labelled texts and everyday sentences.

Usage: python scripts/build_outlook.py ../shared/data [--hold-back FILE]

With --hold-back, a fifth of SEntFiN is left out, for measuring, and the table goes to FILE.
"""

import json
import lzma
import random
import re
import sys
from pathlib import Path

from cprm.api import outlook
from cprm.api.reading import MODEL, reader
from cprm.formats import outlooks
from cprm.formats.outlooks import SPELLINGS, Label
from cprm.reading.tone import learning

BENCHMARKS = Path(__file__).resolve().parents[1] / "benchmarks"
EVERYDAY = 3000
PROSE_WEIGHT = 2.0
"""Full sentences are few beside the headlines."""


def objects(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def headlines(data, *, held_back):
    """Either the fifth of SEntFiN that no choice of design has seen, or the rest."""
    rows = objects(data / "narrative/sentfin/headlines.jsonl")
    return [
        Label(row["text"], name, SPELLINGS[label])
        for row in rows
        if (row["id"] % 5 == 0) == held_back
        for name, label in row["entities"].items()
    ]


def passages():
    for case in objects(BENCHMARKS / "passages/tuning.jsonl"):
        for check in case.get("expect", ()):
            if "outlook" in check or check.get("informed") is False:
                yield Label(case["text"], check["about"] or "", check.get("outlook", "unrelated"))


def everyday(data):
    """FrameNet's examples with no word of economics, each about one of its roles or about its subject."""
    nouns = {noun for noun, kind in reader().knowledge.nouns.items() if kind.is_a("Measure", "Institution")}
    with lzma.open(data / "lexical/framenet17/exemplars.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = random.Random(0).sample(list(lines), 4 * EVERYDAY)
    labels = []
    for number, row in enumerate(map(json.loads, rows)):
        text = row["text"]
        words = [word.removesuffix("s") for word in re.findall(r"\w+", text.lower())]
        roles = [text[start:end] for each in row["anns"] for _, start, end, *_ in each["fes"]]
        if 3 < len(words) < 25 and nouns.isdisjoint(words):
            about = next((each for each in roles if len(each.split()) < 4 and number % 2), "")
            labels.append(Label(text, about, "unrelated"))
    return labels[:EVERYDAY]


def main(data, output=None):
    news = headlines(data, held_back=False) + ([] if output else headlines(data, held_back=True))
    prose = [*outlooks.read(BENCHMARKS / "company_news/tuning.csv"), *passages()]
    lessons = [
        *outlook.lessons([*news, *everyday(data)], strict=False),
        *(each._replace(weight=PROSE_WEIGHT) for each in outlook.lessons(prose, strict=False)),
    ]
    learned = learning.learn(lessons, None)
    outlook.save_model(learned.model, output or MODEL)
    print(f"  {learned.labels:,} labels, {learned.after:.3f} right by cross-validation")
    print(f"  trust {learned.model.trust}, power {learned.model.power}, quiet {learned.model.quiet}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[3:])
