"""The reader.

The peer is spaCy's whole `en_core_web_sm` pipeline on the same text, called the same way. It only parses,
which cprm also has to do, so these are overheads and not races.
"""

import re
import sys
from collections import deque
from functools import cache
from itertools import cycle, islice
from time import perf_counter

import spacy

import cprm
from benchmarks.measuring import CPRM, DATA, EXAMPLES, HERE, apart, best, peak_megabytes, race, records, run
from benchmarks.rows import at_most, duration, figure, megabytes, within
from cprm.language import pipeline

STORY = (EXAMPLES / "story.txt").read_text(encoding="utf-8").strip()
PASSAGES = [each["text"] for each in records(HERE / "passages/unseen.jsonl") if "text" in each]
HEADLINES = [each["text"] for each in records(DATA / "narrative/sentfin/headlines.jsonl")]


@cache
def peer():
    nlp = spacy.load(pipeline.locate())
    for warm in (read, nlp):
        warm("The economy is stumbling. Omar took a taxi to the park, and he paid the driver.")
    return nlp


def beside_spacy(name, job, inputs, target, rounds=3, theirs=None):
    """The time for one of the inputs."""
    jobs = [lambda each=each: deque(map(each, inputs), 0) for each in (job, theirs or peer())]
    ours, other = (each / len(inputs) for each in race(*jobs, rounds=rounds, seconds=10))
    return within(name, ours, "spaCy", other, target)


def looked_at(reading):
    """Views are worked out on demand, so the time must include one."""
    return (view := reading.about()) and view.outlook


def read(text):
    return looked_at(cprm.read(text))


def news():
    """News, with the main subject's outlook. The passages are those of `benchmarks/passages/unseen.jsonl`,
    and the headlines SEntFiN's. In the last row the peer is a process that loads spaCy and parses the
    story."""
    yield beside_spacy("A passage, its schemas' tables not yet cached", read, PASSAGES, 3, 1)
    for name, texts in ("2,000 headlines, met once", HEADLINES[:2000]), ("the passages", PASSAGES):
        yield beside_spacy(
            f"`read_many` of {name}",
            lambda texts: deque(map(looked_at, cprm.read_many(texts)), 0),
            [texts],
            target=3,
            rounds=3 if texts is PASSAGES else 1,
            theirs=lambda texts: deque(peer().pipe(texts), 0),
        )
    yield beside_spacy("A passage", read, PASSAGES, 3)
    yield beside_spacy("The README's story", read, [STORY], 3, 20)
    yield beside_spacy("All the passages as one text", read, [" ".join(PASSAGES)], 3)
    yield beside_spacy("The story 200 times over", read, [" ".join([STORY] * 200)], 3, 2)
    parse = "import sys, spacy; spacy.load(sys.argv[1])(open(sys.argv[2]).read())"
    yield beside_spacy(
        "`cprm read` of the story, the whole process",
        lambda path: run(*CPRM, "read", path),
        [EXAMPLES / "story.txt"],
        target=2,
        rounds=7,
        theirs=lambda path: run(sys.executable, "-c", parse, pipeline.locate(), path),
    )


def stories():
    """Everyday stories, from `benchmarks/stories/*_unseen.jsonl`. The longer texts are short stories joined,
    so nearly every sentence starts a plan."""
    texts = [each["text"] for path in sorted(HERE.glob("stories/*_unseen.jsonl")) for each in records(path)]
    sentences = {text: re.split(r"(?<=[.!?]) ", text) for text in texts}
    four = [text for text in texts if len(sentences[text]) == 4]
    yield beside_spacy("A story of four sentences, its words not met before", cprm.read, four, None, 1)
    yield beside_spacy("A story of four sentences", cprm.read, four, 3, 5)
    every = [each for text in texts for each in sentences[text]]
    for count in (10, 100, 1000):
        text = " ".join(islice(cycle(every), count))
        yield beside_spacy(f"A story of {count:,} sentences", cprm.read, [text], None)


def questions():
    """Questions about a reading that is already made. The peer parses the text and the statement."""
    statement = "The government is in difficulty."
    for name, text, rounds in ("the story", STORY, 7), ("the story 200 times", "\n\n".join([STORY] * 200), 2):
        readings = [cprm.read(text + " " * number) for number in range(rounds)]  # New texts keep nothing.
        asked = readings[-1]
        first, further, theirs = race(
            lambda readings=readings: readings.pop().ask(statement),
            lambda asked=asked: asked.ask(statement),
            lambda text=text: (peer()(text), peer()(statement)),
            rounds=rounds,
        )
        yield within(f"The first question about {name}", first, "spaCy", theirs)
        yield within("The next", further, "spaCy", theirs)


def streamed(count):
    named = (f"Zq{number:x}x: {text}" for number, text in zip(range(count), cycle(HEADLINES)))
    peaks = []
    for number, reading in enumerate(cprm.read_many(named), 1):
        looked_at(reading)
        peaks += [(number, peak_megabytes())] if number % (count // 4) == 0 else []
    return peaks


def starting():
    """Starting the command, by the clock on the wall."""
    seconds = best(lambda: run(*CPRM, "--help"), rounds=10, clock=perf_counter)
    yield at_most("`cprm --help`", seconds, 0.15, duration)


def memory():
    """Peak memory while `read_many` streams headlines, each with a name that was not met before."""
    for number, peak in apart(streamed, 40_000):
        yield figure(f"After {number:,} headlines", megabytes(peak))


PARTS = (news, stories, questions, starting, memory)
