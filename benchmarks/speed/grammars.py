"""Probabilistic grammars.

Two grammars of about 10,000 rules were read off the GUM treebank (Zeldes and others): one binarised, and one
with rules of any length. Development used the dev sentences, and these are the 22 test sentences of 20 words.
"""

import json
import math
import random
import statistics
from collections import Counter
from functools import partial

import nltk

import cprm
from benchmarks.measuring import DATA, best, records, timed
from benchmarks.rows import count, duration, faster, figure, within

FOLDER = DATA / "grammar" / "gum-pcfg"
PATHS = {"binarised": FOLDER / "gum-binary.pcfg", "any length": FOLDER / "gum-nary.pcfg"}
CASES = records(FOLDER / "test.jsonl")
TWENTY = [case["tokens"] for case in CASES if len(case["tokens"]) == 20]
RULES = 100
MEANING = """
Depends(?s, ?v, NP, S) => Subject(?s, ?v)
Depends(?o, ?v, NP, VP) => Object(?o, ?v)
Depends(?p, ?h, PP, ?parent) & Depends(?o, ?p, NP, PP) => Link(?h, ?p, ?o)
IsA(?x, Animate) => IsA(?x, Physical) & NOT IsA(?x, Artefact)
IsA(?x, Artefact) => IsA(?x, Physical)
IsA(?x, Abstract) => NOT IsA(?x, Physical)
"""
KINDS = ("Animate", "Artefact", "Abstract")


def knowledge(grammar, sentences, seed):
    """Rules about the commonest words of these sentences: senses, what verbs take, and attachments."""
    chance, tagged = random.Random(seed), Counter()
    for tokens in sentences:
        parse = grammar.parse(tokens)
        for part in parse.tree.walk() if parse else ():
            if (
                not isinstance(part, str)
                and isinstance(part.children[0], str)
                and part.children[0] != "<unk>"
            ):
                tagged[part.label[:2], json.dumps(part.children[0])] += 1
    nouns, verbs, links = (
        [word for (tag, word), _ in tagged.most_common() if tag == kind] for kind in ("NN", "VB", "IN")
    )
    lines = MEANING.strip().splitlines()
    for noun in nouns[:34]:
        first, second = chance.sample(KINDS, 2)
        lines.append(f"Word(?w, {noun}) -> (0.7) IsA(?w, {first}), (0.3) IsA(?w, {second})")
    while len(lines) < RULES:
        verb, link, kind = (
            chance.choice(verbs[:30] or ["be"]),
            chance.choice(links or ["of"]),
            chance.choice(KINDS),
        )
        lines.append(
            chance.choice(
                [
                    f"Subject(?s, ?v) & Word(?v, {verb}) => IsA(?s, {kind})",
                    f"Object(?o, ?v) & Word(?v, {verb}) => NOT IsA(?o, {kind})",
                    f"Link(?h, ?p, ?o) & Word(?p, {link}) & IsA(?o, {kind}) -> (0.9) FALSE",
                    f"Link(?h, ?p, ?o) & Word(?h, {verb}) & Word(?p, {link}) => FALSE",
                ]
            ).replace(
                f"=> IsA(?s, {kind})",
                f"& NOT IsA(?s, {kind}) & Word(?s, {chance.choice(nouns[:34] or ['it'])}) => FALSE",
            )
        )
    return cprm.Theory.parse("\n".join(lines))


def mean_time(job):
    return statistics.mean(best(partial(job, tokens), rounds=3) for tokens in TWENTY)


def plain():
    """NLTK's `ViterbiParser` parses the first sentence. Times with no peer are means over all 22."""
    for name, path in PATHS.items():
        grammar, peer = (
            cprm.load(path),
            nltk.ViterbiParser(nltk.PCFG.fromstring(path.read_text()), max_time=None),
        )
        theirs, tree = timed(lambda peer=peer: next(peer.parse(TWENTY[0])))
        assert math.isclose(grammar.parse(TWENTY[0]).log_probability, math.log(tree.prob()))
        yield faster(f"The best parse, {name}", best(partial(grammar.parse, TWENTY[0])), "NLTK", theirs, 1000)
    for name, path in PATHS.items():
        grammar = cprm.load(path)
        for job, function in (
            ("The best parse", grammar.parse),
            ("The 100 best", lambda tokens, grammar=grammar: grammar.parses(tokens, 100)),
            ("The inside probability", grammar.log_inside),
        ):
            yield figure(f"{job}, {name}", duration(mean_time(function)))
    grammar = cprm.load(PATHS["binarised"])
    scores = json.loads((FOLDER / "reference.cky-binary.test.json").read_text())
    pairs = [(grammar.parse(case["tokens"]), scores[case["id"]]) for case in CASES]
    same = [abs(parse.log_probability - score) < 1e-6 if parse else score is None for parse, score in pairs]
    yield count("Test sentences whose best score is the reference's", same, 1)


def joint():
    """Joint parsing with 100 generated rules: senses of nouns, kinds that exclude one another, what verbs
    take, and hard and soft constraints on attachment. Rules about the words of one sentence alone contradict
    most of its good parses, so the search has to go far down the chart."""
    for about, groups in ("all the sentences", [TWENTY]), ("one sentence", [[each] for each in TWENTY]):
        for name, path in PATHS.items():
            grammar, times, overruled = cprm.load(path), [], 0
            for seed, sentences in enumerate(groups):
                job = partial(grammar.parses, theory=knowledge(grammar, sentences, seed))
                for tokens in sentences:
                    alone, together = grammar.parse(tokens), job(tokens)
                    assert together.exact
                    overruled += not together or (
                        together[0].log_probability < alone.log_probability and together[0].tree != alone.tree
                    )
                    times.append(best(partial(job, tokens), rounds=3, seconds=0.3))
            title = f"Rules about {about}, {name}: {overruled} best trees overruled"
            yield within(title, statistics.mean(times), "plain parsing", mean_time(grammar.parse), 20)


PARTS = (plain, joint)
