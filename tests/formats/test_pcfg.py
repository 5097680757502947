import pytest

import cprm
from cprm.grammar.pcfg import Grammar

CLEAN = "S -> N V [1.0]\nN -> 'a#b' [0.25] | \"it's\" [0.75]\nV -> 'runs' [1.0]\n"


def load(tmp_path, text, name="g.pcfg"):
    (tmp_path / name).write_bytes(text.encode())
    return cprm.load(tmp_path / name)


def rules(grammar):
    return grammar.start, {rule[:3] for rule in grammar.productions}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  # why\r").replace(" -> ", "->"),
        CLEAN.replace(" |", "\n  |").replace("->", "\u2192"),
        CLEAN.replace("|", "| \\\n").replace("0.25", "2.5e-1"),
        "%start S\n" + "\n".join(reversed(CLEAN.splitlines())),
    ],
)
def test_spellings(tmp_path, text):
    assert rules(load(tmp_path, text)) == rules(load(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("V -> 'x' [1.5]", "V -> 'x' has the probability 1.5"),
        ("N -> 'x' [0.5]", "N -> 'x', the probabilities of N add up to 1.5"),
        ("X -> 'x'", "X -> 'x' has no probability"),
        ("X -> 'x [1.0]", "cannot read"),
        ("X -> 'x' [0,5]", "not a probability"),
        ("X 'x'", "does not start with"),
    ],
)
def test_mistakes_name_their_line(tmp_path, line, message):
    with pytest.raises(cprm.Error, match=message) as caught:
        load(tmp_path, CLEAN + line)
    assert caught.value.line == 4


def test_treebank_labels_survive_saving(tmp_path):
    trees = load(tmp_path, "(S (`` ``) (PRP$ my)\n (# #) (-LRB- -LRB-) ('' '') (, ,))\n(NP (E))", "t.mrg")
    cprm.save(trees, tmp_path / "again.trees")
    assert cprm.load(tmp_path / "again.trees") == trees
    cprm.save(learned := Grammar.estimate(trees), tmp_path / "g.pcfg")
    assert rules(cprm.load(tmp_path / "g.pcfg")) == rules(learned)


@pytest.mark.parametrize(
    ("text", "message"), [("(S (N a)\n(S (N b))", "never closed"), ("(S a))", "outside"), ("", "no tree")]
)
def test_broken_trees(tmp_path, text, message):
    with pytest.raises(cprm.Error, match=message):
        load(tmp_path, text, "t.mrg")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.cfg", "%start S\n%start T\nS -> 'a'\nT -> 'b'", "line 2: the start symbol is S already"),
        ("t.trees", "(\n  S (N dogs) (V bark))", "line 2: the bracket before 'S' has no label"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(cprm.Error, match=message):
        cprm.load(tmp_path / name)


def test_accents_typed_as_separate_characters(tmp_path):
    (tmp_path / "g.cfg").write_text("S -> 'caf\u00e9' '!'", encoding="utf-8")
    assert cprm.load(tmp_path / "g.cfg").parse("Cafe\u0301!")
