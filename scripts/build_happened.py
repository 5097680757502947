"""Fit the cues of happening to UDS-IH2, but for its official test part.

Usage: python scripts/build_happened.py ../shared/data
"""

import json
import sys
from pathlib import Path

from cprm.api import lexical
from cprm.api.reading import reader
from cprm.formats import cue_weights
from cprm.reading.happened.learning import Label, learn

# The scale runs from -3 to 3, but its annotators seldom claim full confidence.
SURELY_NOT, SURELY = -1.7, 2.5


def main(data):
    labels = []
    for line in (data / "narrative/uds_ih2/sentences.jsonl").read_text(encoding="utf-8").splitlines():
        sentence = json.loads(line)
        tokens = sentence["text"].split(" ")
        for at, factuality in sentence["events"] if sentence["official"] != "test" else ():
            share = (factuality - SURELY_NOT) / (SURELY - SURELY_NOT)
            labels.append(Label(sentence["text"], sum(map(len, tokens[:at])) + at, min(max(share, 0), 1)))
    cue_weights.save(lexical.TABLES / "happened.arrays", learn(reader().knowledge, labels, {}).weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
