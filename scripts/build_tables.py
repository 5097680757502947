"""Rebuild every trained table from the shared data.

Usage: python scripts/build_tables.py ../shared/data [TABLE ...]
"""

import json
import lzma
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from cprm.api import lexical
from cprm.errors import Error
from cprm.formats import arrays, framenet_annotations
from cprm.formats import framenet as framenet_files
from cprm.formats import wordnet as wordnet_files
from cprm.language import framenet, wordnet
from cprm.language.frames import finder, learning

# The first of these that is among a noun's hypernyms gives its sort.
SORTS = {
    "person.n.01": "person",
    "people.n.01": "person",
    "enterprise.n.02": "firm",
    "organization.n.01": "institution",
    "time_period.n.01": "time",
    "time_unit.n.01": "time",
    "natural_phenomenon.n.01": "thing",
    "process.n.06": "abstraction",
    "physical_entity.n.01": "thing",
    "group.n.01": "thing",
    "entity.n.01": "abstraction",
}


@contextmanager
def unpacked(archive):
    with tempfile.TemporaryDirectory() as folder, tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
        yield Path(folder)


def annotated(data, name):
    """The sentences of one of FrameNet's corpora, but for the few whose offsets lie outside their text."""
    sentences = []
    with lzma.open(data / f"lexical/framenet17/{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            try:
                sentences.append(framenet_annotations.sentence_of(json.loads(line), lexical.framenet()))
            except Error as error:
                print(f"  left out {name}, line {number}: {error.cause}")
    return sentences


def build_wordnet(data):
    with unpacked(data / "lexical/wordnet30/wordnet.tar.xz") as folder:
        table = wordnet_files.table(folder / "wordnet", SORTS)
    arrays.save(lexical.TABLES / "wordnet.arrays", "wordnet", wordnet.VERSION, table)


def build_framenet(data):
    with unpacked(data / "lexical/framenet17/lexicon_xml.tar.xz") as folder:
        table = framenet_files.read(folder / "framenet_v17").arrays
    arrays.save(lexical.TABLES / "framenet.arrays", "framenet", framenet.VERSION, table)


def build_frames(data):
    texts, exemplars = (learning.parsed(annotated(data, name)) for name in ("fulltext_train", "exemplars"))
    table = learning.learn(lexical.framenet(), lexical.wordnet(), texts, exemplars)
    arrays.save(lexical.TABLES / "frames.arrays", finder.KIND, finder.VERSION, table)


BUILDERS = {
    "wordnet": build_wordnet,
    "framenet": build_framenet,
    "frames": build_frames,
    "senses": lambda data: import_module("build_senses").main(data),
    "relations": lambda data: import_module("build_relations").main(data),
    "outlook": lambda data: import_module("build_outlook").main(data),
    "verbs": lambda data: import_module("build_verbs").main(data),
    "happened": lambda data: import_module("build_happened").main(data),
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not BUILDERS.keys() >= set(sys.argv[2:]):
        sys.exit(f"{__doc__}\nTables: {', '.join(BUILDERS)}")
    for name, build in BUILDERS.items():
        if name in (sys.argv[2:] or BUILDERS):
            started = time.process_time()
            build(Path(sys.argv[1]))
            print(f"{name}: {time.process_time() - started:.0f} s", flush=True)
