"""UNL relations.

The paper's corpus is not available, so its 79% is a target and not a like-for-like comparison: it had 25
labels and long institutional sentences. The training corpus here has 1,619 sentences and 6,413 relations,
with all 45 labels. The development set has 80 sentences and 339 relations, written separately and never tuned
on. One language model wrote and labelled both, mostly in short sentences, so expect less on other prose and
against other people's labels.
"""

import re

import numpy as np

import cprm
from benchmarks.accuracy.scoring import f1_cells
from benchmarks.measuring import DATA, HERE
from benchmarks.rows import at_least
from cprm.api import relations as api
from cprm.formats import labels
from cprm.language.parsing import parse, parse_all
from cprm.language.unl import training
from cprm.language.unl.interpolation import BASIC, PAPER, interpolate
from cprm.language.unl.inventory import RELATIONS
from cprm.language.unl.model import METHODS
from cprm.language.unl.sentence import Sentence, sentences
from cprm.language.unl.spans import heads
from cprm.language.words import normal

TABLE_4 = [
    (("dependency_path", "cross_path"), 73.20),
    (("dependency_path", "normal_path"), 70.26),
    (("cross_path",), 68.52),
    (("dependency_path",), 67.65),
    (("normal_path",), 65.56),
    ((), 63.13),
]
FOLDS = 10


def accuracy(gold, predicted):
    return 100 * np.mean([one == other for one, other in zip(gold, predicted, strict=True)])


def macro_f1(gold, predicted):
    """The task's official score: the mean over nine relations, whose direction must be right."""
    scores = []
    for relation in {label.partition("|")[0] for label in gold} - {"Other"}:
        right = sum(a == b and a.startswith(relation) for a, b in zip(gold, predicted, strict=True))
        scores.append(2 * right / sum(label.startswith(relation) for label in (*gold, *predicted)))
    return 100 * np.mean(scores)


def whole_phrase(word, other):
    """The span of a word with its dependents, as far as they reach unbroken and without the other word."""
    inside, first, last = [word], word, word
    for each in inside:
        inside += [child for child in each.children if child is not other and child.dep != "punct"]
    while first.neighbour(-1) in inside:
        first = first.neighbour(-1)
    while last.neighbour(1) in inside:
        last = last.neighbour(1)
    return first.start, last.end


def development():
    """The development set. Phrases are the words' subtrees in the parse. A swapped adjective and noun is
    meant to get `aoj`, and counts as wrong here."""
    corpus = labels.read(HERE / "relations_development.labels").sentences
    gold = [label.name for each in corpus for label in each.labels]
    words = [[label[1:] for label in each.labels] for each in corpus]
    phrases = [
        [(whole_phrase(a, b), whole_phrase(b, a)) for _, a, b in lesson.relations]
        for lesson in training.lessons(corpus)
    ]
    turned = [[pair[::-1] for pair in each] for each in words]
    for name, method, spans, target in (
        ("Pairs given", "learned", words, 79),
        ("Spans widened to whole phrases", "learned", phrases, None),
        ("Source and target swapped", "learned", turned, None),
        ("Pairs given, by the paper's interpolation", "interpolated", words, None),
    ):
        asked = zip(corpus, spans, strict=True)
        found = [one for each, pairs in asked for one in cprm.relations(each.text, pairs, method=method)]
        names, claimed = [each.label for each in found], 100 * np.mean([each.probability for each in found])
        yield at_least(f"{name}; mean probability {claimed:.1f}%", accuracy(gold, names), target, "{:.1f}%")
    wanted = {(each.text, *label) for each in corpus for label in each.labels}
    got = {(each.text, r.label, r.source, r.target) for each in corpus for r in cprm.relations(each.text)}
    for name, kept in (("pairs and labels", (0, 1, 2, 3)), ("pairs", (0, 2, 3))):
        a, b = ({tuple(row[at] for at in kept) for row in rows} for rows in (wanted, got))
        score, detail = f1_cells(len(a & b), len(b), len(a))
        yield at_least(f"F1 of {name}, from the text alone; {detail}", score)


def split(items, fold):
    """The items to train on, and those to test."""
    return [each for at, each in enumerate(items) if at % FOLDS != fold], items[fold::FOLDS]


def cross_validate(lessons, learned, score):
    """The scores of Table 4 with equal weights, then weights fitted by EM, then the learned combination."""
    rows = [
        [(pair[0].features(*pair[1:]), label) for pair, label in each.relations.items()] for each in lessons
    ]
    gold = [label for fold in range(FOLDS) for each in split(rows, fold)[1] for _, label in each]

    def interpolated(used, fitted):
        for fold in range(FOLDS):
            seen, unseen = ([row for each in part for row in each] for part in split(rows, fold))
            model = interpolate(*zip(*seen, strict=True), used, fitted=fitted)
            yield from np.take(model.labels, model.probabilities([row for row, _ in unseen]).argmax(axis=1))

    def combined():
        for fold in range(FOLDS):
            seen, unseen = split(lessons, fold)
            model = learned(seen)
            examples = [api.cues().for_labelling(pair) for each in unseen for pair in each.relations]
            yield from np.take(model.labels, model.probabilities(examples).argmax(axis=1))

    for paths, _ in TABLE_4:
        yield score(gold, list(interpolated(BASIC + paths, False)))
    yield score(gold, list(interpolated(PAPER, True)))
    yield score(gold, list(combined()))


def semeval_lessons():
    lines = (DATA / "lexical/semeval2010_task8/TRAIN_FILE.TXT").read_text(encoding="utf-8").splitlines()
    pieces = [re.split(r"</?e[12]>", line.split("\t", 1)[1].strip()[1:-1]) for line in lines[::4]]
    lessons = []
    for parts, label, parsed in zip(pieces, lines[1::4], parse_all(list(map("".join, pieces))), strict=True):
        ends = np.cumsum(list(map(len, parts))).tolist()
        pair = heads(ends[:2], ends[2:4], Sentence([word for words in parsed for word in words]))
        lessons.append(training.Lesson({pair: f"{label.partition('(')[0]}|{label}"}, ()))
    return lessons


def folds():
    """The paper's Table 4, in ten folds by sentence. The basic features are phrase types, head words and
    voices. Of the three paths, the cross path alone holds the preposition. The classifier's settings were
    chosen by cross-validation on the training corpus, so that column is a little optimistic. The last figure
    is the official macro-F1 on the 8,000 training sentences of SemEval-2010 Task 8 (Hendrickx and others),
    over nine directed relations, with the same features and settings."""
    lessons = training.lessons(labels.read(api.CORPUS).sentences)
    ours = cross_validate(lessons, lambda seen: training.learn_labeller(seen, api.cues()), accuracy)
    # SemEval's labels name the direction, so no pair is turned round.
    public = cross_validate(
        semeval_lessons(), lambda seen: training.learn_labeller(seen, api.cues(), turn=False), macro_f1
    )
    rows = [
        (", ".join(("Equal weights: basic", *paths)).replace("_", " "), paper) for paths, paper in TABLE_4
    ]
    rows += [("The first, with weights by EM (the paper's by trial)", 79), ("Learned", None)]
    for (name, paper), own, score in zip(rows, ours, public, strict=True):
        beside = {
            "The paper's accuracy": f"{paper:.1f}" if paper else "",
            "On the training corpus": f"{own:.1f}",
        }
        yield at_least(name, score, None if paper else 80, "{:.1f}", **beside)


def aligned(graph):
    """Each arc whose headwords are in the text, as (label, source, target). A scope is its entry node."""
    words = [word for each in sentences(graph.text, parse(graph.text)) for word in each.words]
    scoped = [(arc.scope, node) for arc in graph.arcs for node in (arc.source, arc.target)]
    entries = {
        scope: node for scope, node in scoped if scope and node.headword and "entry" in node.attributes
    }

    def spans(node):
        node = node if node.headword else entries.get(node.id, node)
        parts = [normal(part) for part in node.headword.removeprefix("to ").replace("_", " ").split()]
        runs = [words[at : at + len(parts)] for at in range(len(words) - len(parts) + 1) if parts]
        runs = [run for run in runs if all(part in word.forms for part, word in zip(parts, run, strict=True))]
        return [(run[0].start, run[-1].end) for run in runs]

    for arc in graph.arcs:
        pairs = [(source, target) for source in spans(arc.source) for target in spans(arc.target)]
        if pairs := [pair for pair in pairs if pair[0] != pair[1]]:
            yield arc.label, *min(pairs, key=lambda pair: abs(pair[0][0] - pair[1][0]))


def public():
    """Public graphs, none trained on. Their nodes have no offsets, so a relation is aligned if both headwords
    are in the sentence; the nearest occurrences are taken, and a scope stands for its entry node. Accuracy is
    over the aligned relations whose label is one of the 45. `forum2004` is nearest to the paper's dialect,
    but makes nodes of some prepositions and labels "many" and "all" `mod`. The others are UNL 2010, which
    labels many objects `cnt`."""
    for path in sorted((DATA / "lexical/unl").glob("*.unl")):
        graphs = cprm.load(path).graphs
        known = [(graph.text, *arc) for graph in graphs for arc in aligned(graph) if arc[0] in RELATIONS]
        found = {
            method: [cprm.relations(text, [pair], method=method)[0].label for text, _, *pair in known]
            for method in METHODS
        }
        scores = {method: accuracy([arc[1] for arc in known], each) for method, each in found.items()}
        title = f"`{path.stem}`, {len(known)} of {sum(len(each.arcs) for each in graphs)} relations"
        yield at_least(
            title, scores["learned"], None, "{:.1f}%", Interpolated=f"{scores['interpolated']:.1f}%"
        )


PARTS = (development, folds, public)
