"""Frames, roles and senses."""

import json
import lzma
from collections import Counter, defaultdict

import numpy as np

import cprm
from benchmarks.accuracy.scoring import calibration_error, f1, f1_cells
from benchmarks.measuring import DATA
from benchmarks.rows import at_least, at_most
from cprm.api import lexical
from cprm.formats import arrays
from cprm.language import senses
from cprm.language.classifier import Classifier
from cprm.language.senses import SenseQuestions
from scripts import build_senses


def corpus(name):
    with lzma.open(DATA / f"lexical/framenet17/{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [sentence for sentence in map(json.loads, lines) if sentence["anns"]]


def span(annotation):
    return min(annotation["target"])[0], max(annotation["target"])[1]


def given_targets():
    """The finder is trained on FrameNet 1.7's exemplars and the 76 training documents of the open-sesame
    split, on which its settings were chosen. It is measured on the 8 development documents, a sentence at a
    time, from raw text. It is given each target's span, but not its lexical unit. The baseline is told the
    unit, and takes its most frequent frame. A role is right only if its frame, its name and its exact span
    are. Core and other roles count alike, and so do those of a higher rank, which cprm never predicts;
    unexpressed roles do not count. Documents differ by more than the margin over the targets: on 12 training
    documents of other genres, a model trained without them scored 0.890 for frames and 0.628 for roles."""
    sentences, training = corpus("fulltext_dev"), corpus("fulltext_train")
    pairs = [
        pair
        for each in sentences
        for pair in zip(each["anns"], cprm.frames(each["text"], map(span, each["anns"])), strict=True)
    ]
    counts, frames_of = defaultdict(Counter), defaultdict(list)
    for annotation in (annotation for each in training for annotation in each["anns"]):
        counts[annotation["lu"]][annotation["frame"]] += 1
    for frame in lexical.framenet():
        for unit in lexical.framenet()[frame].units:
            frames_of[unit].append(frame)
    right = np.array([gold["frame"] == found.frame for gold, found in pairs])
    usual = np.array(
        [
            gold["frame"] == max(frames_of[gold["lu"]] or [""], key=counts[gold["lu"]].__getitem__)
            for gold, _ in pairs
        ]
    )
    ambiguous = np.array([len(frames_of[gold["lu"]]) > 1 for gold, _ in pairs])
    for name, chosen, target in ("targets", ..., 0.89), ("whose unit has several", ambiguous, None):
        title = f"Frames of {len(right[chosen]):,} {name}, where the baseline has {usual[chosen].mean():.3f}"
        yield at_least(title, right[chosen].mean(), target)
    yield at_most("Calibration error of frames", calibration_error([f.probability for _, f in pairs], right))
    tally, shares, outcomes = Counter(), [], []
    for gold, found in (pair for pair in pairs if pair[0]["status"] != "UNANN"):
        wanted = {(name, (start, end)) for name, start, end, *_ in gold["fes"]}
        hits = [(role.name, role.span) in wanted for role in found.roles]
        tally.update(found=len(hits), wanted=len(wanted), named=sum(hits))
        if gold["frame"] == found.frame:
            tally.update(right=sum(hits))
            shares, outcomes = shares + [role.probability for role in found.roles], outcomes + hits
    score, detail = f1_cells(tally["right"], tally["found"], tally["wanted"])
    yield at_least(f"Role F1 with predicted frames; {detail}", score, 0.63)
    yield at_least(
        "If the role of a wrong frame may count by its name",
        f1(tally["named"], tally["found"], tally["wanted"]),
    )
    yield at_most("Calibration error of roles", calibration_error(shares, outcomes))


def found_targets():
    """With no targets given. The threshold favours recall, since annotators passed over many words that do
    evoke a frame."""
    tally = Counter()
    for each in corpus("fulltext_dev"):
        wanted, found = set(map(span, each["anns"])), {one.span for one in cprm.frames(each["text"])}
        tally.update(right=len(wanted & found), found=len(found), wanted=len(wanted))
    score, detail = f1_cells(**tally)
    yield at_least(f"Target F1; {detail}", score)


def word_senses():
    """Tagged words that have several senses, in a twentieth of SemCor's documents that was not trained on.
    Words whose lemma or part of speech the parser gets wrong are left out. The baseline is the most frequent
    sense. WordNet's frequencies were counted in SemCor, so each document's own tags are subtracted from
    them."""
    wordnet, right = lexical.wordnet(), []
    table = arrays.load(lexical.TABLES / "senses.arrays", senses.KIND, senses.VERSION)
    classifier, questions = Classifier.from_arrays(table, "senses"), SenseQuestions(wordnet)
    for document in build_senses.documents(DATA)[build_senses.MEASURING :: 20]:
        tagged = [each for each in build_senses.tagged(document, wordnet) if len(each[2]) > 1]
        shares = classifier.probabilities([questions.example(w, questions.options(n)) for w, _, n in tagged])
        for (word, sense, counts), best in zip(tagged, shares.argmax(axis=1), strict=True):
            right.append((list(counts)[best] == sense, max(counts, key=counts.get) == sense, word.is_verb))
    ours, usual, verbs = np.array(right).T
    for name, chosen in ("words", ...), ("verbs", verbs):
        title = f"Senses of {len(ours[chosen]):,} {name}, where the baseline has {usual[chosen].mean():.3f}"
        yield at_least(title, ours[chosen].mean())


PARTS = (given_targets, found_targets, word_senses)
