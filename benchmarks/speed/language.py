"""Frames, relations and dialogue."""

import re

import numpy as np

import cprm
from benchmarks.accuracy import dialogue
from benchmarks.accuracy.frames import corpus, span
from benchmarks.measuring import DATA, timed
from benchmarks.rows import at_most, duration
from benchmarks.speed.reader import beside_spacy, peer


def frames():
    """`cprm.frames` on FrameNet's development documents, parsing included, beside spaCy's whole pipeline.
    `infer=True` is not included: it loads the inference engines, and builds a model for each new frame."""
    given = [(each["text"], list(map(span, each["anns"]))) for each in corpus("fulltext_dev")]
    texts = [text for text, _ in given]
    cprm.frames(texts[0])
    yield beside_spacy(
        "Frames of a sentence, targets given",
        lambda each: cprm.frames(*each),
        given,
        target=2,
        theirs=lambda each: peer()(each[0]),
    )
    yield beside_spacy("Frames of a sentence", cprm.frames, texts, 2)
    for size in (10_000, 100_000):
        yield beside_spacy(f"Frames of {size:,} characters", cprm.frames, [" ".join(texts * 10)[:size]], 2, 2)


def relations():
    """`cprm.relations`, from text to graphs, on the sentences of SemEval-2010 Task 8."""
    lines = (DATA / "lexical/semeval2010_task8/TRAIN_FILE.TXT").read_text(encoding="utf-8").splitlines()
    prose = " ".join(re.sub(r"</?e[12]>", "", line.split("\t", 1)[1].strip()[1:-1]) for line in lines[::4])
    for size in (150, 10_000, 100_000):
        yield beside_spacy(f"Relations of {size:,} characters", cprm.relations, [prose[:size]], None, 2)


def goals():
    """The goal tracker on 475 hotel dialogues, with a schema of 9 services. Each turn is timed once."""
    schema, sessions, turns = dialogue.SCHEMA, [], []
    cprm.GoalTracker(schema)
    for each in dialogue.DIALOGUES:
        seconds, tracker = timed(lambda each=each: cprm.GoalTracker(schema, service=each["service"]))
        sessions.append(seconds)
        turns += [timed(lambda turn=turn, at=tracker: at.observe(turn))[0] for turn in each["turns"]]
    for name, times in ("A new dialogue", sessions), ("A turn", turns):
        yield at_most(f"{name}, median", np.median(times), 0.005, duration)
        yield at_most(f"{name}, 99th percentile", np.quantile(times, 0.99), None, duration)


PARTS = (frames, relations, goals)
