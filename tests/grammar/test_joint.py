import math
from pathlib import Path
from random import Random

import pytest
from grammar.random_grammars import random_grammar

import cprm
from cprm.genprob.theory import Theory
from cprm.grammar.heads import head_child
from cprm.grammar.meanings import Labels
from cprm.grammar.trees import Tree
from cprm.logic.terms import Term

EXAMPLES = Path(__file__).parents[2] / "examples/genprob"
ENGLISH, BUG, SENSES = (
    cprm.load(EXAMPLES / name) for name in ("english.pcfg", "bug.genprob", "senses.genprob")
)


def facts(tree):
    """What a theory is told of a tree, worked out from the tree alone."""
    words = tree.leaves()
    atoms = [f"Word(w{at}, {word})" for at, word in enumerate(words, 1)]

    def phrase(node, spans):
        parts = [(child, span) for child, span in zip(node.children, spans, strict=True) if span]
        if not parts:
            return None
        at = head_child(
            node.label, tuple(child.label if isinstance(child, Tree) else None for child, _ in parts)
        )
        first, last, head = parts[0][1][0], parts[-1][1][1], parts[at][1][2]
        atoms.append(f"Phrase({node.label}, {first}, {last}, {head})")
        for child, (_, _, word) in parts:
            atoms.extend([f"Tag({word}, {node.label})"] * isinstance(child, str))
            atoms.extend(
                [f"Depends({word}, {head}, {getattr(child, 'label', child)}, {node.label})"] * (word != head)
            )
        return first, last, head

    tree.fold(lambda at, _: (f"w{at + 1}",) * 3, phrase)
    return atoms


def random_knowledge(random):
    def seen():
        label, word = random.choice("SAB"), random.choice("ab")
        return random.choice(
            [
                f"Tag(?w, {label})",
                f"Depends(?w, ?h, ?l, {label}) & Word(?h, {word})",
                f"Depends(?d, ?w, {label}, ?p)",
                f"Phrase({label}, ?w, w3, ?h)",
            ]
        )

    lines = [
        "closed Seen",
        "Word(?w, a) -> (0.7) Sense(?w, one), (0.3) Sense(?w, two)",
        f"{seen()} => Seen(?w)",
    ]
    after = [" -> (0.9) FALSE", " -> (0.6) Sense(?w, two)", " => NOT Sense(?w, one)", " => FALSE"]
    after += [
        " & NOT Sense(?w, two) => FALSE",
        " & NOT Seen(?w) -> (0.95) FALSE",
        " & NOT Tag(?w, S) => FALSE",
    ]
    return "\n".join(lines + [seen() + random.choice(after) for _ in range(random.randint(1, 4))])


@pytest.mark.parametrize("seed", range(80))
def test_joint_parses_are_the_best_of_solving_every_parse(seed):
    random = Random(seed)
    while (
        len(
            parses := (grammar := random_grammar(random, seed % 3 == 0)).parses(
                words := random.choices("ab", k=4), 40
            )
        )
        < 3
    ):
        pass
    text, k = random_knowledge(random), 1 + seed % 2
    theory = Theory.parse(
        text + "\nclosed Tag, Depends, Phrase\nTag(x, x) & Depends(x, x, x, x) & Phrase(x, x, x, x) => FALSE"
    )
    scores = [
        parse.log_probability + model.log_probability
        for parse in parses
        for model in theory.solve(given=facts(parse.tree))
    ]
    floor = parses[-1].log_probability + 1e-9 if len(parses) == 40 else -math.inf
    found = grammar.parses(words, k, theory=Theory.parse(text), limit=30_000)
    expected = [score for score in sorted(scores, reverse=True)[:k] if score > floor]
    assert [each.log_probability for each in found if each.log_probability > floor] == pytest.approx(expected)
    assert found.exact or len(expected) < k


def test_knowledge_decides_a_sense():
    sentence = "The bug needs a battery"
    assert "Sense(w2, insect)" in ENGLISH.parse(sentence, theory=SENSES).model.true_atoms
    parse = ENGLISH.parse(sentence, theory=BUG)
    assert "Sense(w2, device)" in parse.model.true_atoms
    assert parse.log_probability == pytest.approx(ENGLISH.parse(sentence).log_probability + math.log(0.15))
    assert "Sense(w2, insect)" in ENGLISH.parse("the bug needs a leaf", theory=BUG).model.true_atoms


def test_knowledge_flips_an_attachment():
    for thing, flips in ("beard", True), ("telescope", False):
        sentence = f"she saw the man with a {thing}"
        assert (ENGLISH.parse(sentence, theory=BUG).tree == ENGLISH.parses(sentence, 2)[1].tree) == flips


def test_a_theory_that_allows_no_parse_says_why():
    parses = ENGLISH.parses("a beard needs a battery", theory=BUG)
    assert (len(parses), parses.exact) == (0, True)
    assert "bug.genprob, line" in parses.failure


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Word(?w, a) => Tag(?w, N)", "cannot conclude"),
        ("Tag(?w) => A", "1 arguments"),
        ("A => B", "says nothing"),
    ],
)
def test_misuse_of_the_sentences_predicates(text, message):
    with pytest.raises(cprm.Error, match=message):
        ENGLISH.parse("she sleeps", theory=Theory.parse(text))


def test_labels_are_one_only_where_the_theory_cannot_tell_them_apart():
    theory = Theory.parse("Depends(?p, ?h, PP, ?any) => A(?p)\nDepends(?p, ?h, NP, ?label) => B(?label)")
    plain = Labels(theory.conditionals)
    for child, kinds in ("PP", 1), ("NP", 2):
        assert len({plain(Term("Depends", ("w1", "w2", child, parent))) for parent in ("S", "VP")}) == kinds
