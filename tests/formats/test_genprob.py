import pytest

import cprm

CLEAN = """closed Far
True() -> (0.01) Plane(?p)
Plane(?p) & NOT Far(?p) -> (0.3) Blip(?b), (0.5) FALSE, ?p
Blip(?b) => Seen & Named(?b, "a \\"b\\"", f(-1.5))
Far(?p) & Blip(?p) => FALSE
Blip(b1)
"""


def load(tmp_path, text):
    (tmp_path / "t.genprob").write_bytes(text.encode())
    return cprm.load(tmp_path / "t.genprob")


def content(theory):
    return theory.closed, [each[:4] for each in theory.conditionals]


@pytest.mark.parametrize(
    "changes",
    [
        {"\n": ".  // why\r\n"},
        {"->": "\u27f6", "=>": "\u27f9", "&": "\u2227", "NOT ": "\u00ac", "True()": "TRUE"},
        {"->": "\n  -->\n", ", (": ",\n  (", "(0.": "(.", "&": "and", "NOT ": "!"},
    ],
)
def test_spellings(tmp_path, changes):
    text = CLEAN
    for old, new in changes.items():
        text = text.replace(old, new)
    assert content(load(tmp_path, text)) == content(load(tmp_path, CLEAN))


def test_saving_changes_nothing(tmp_path):
    cprm.save(theory := load(tmp_path, CLEAN), tmp_path / "again.genprob")
    assert content(cprm.load(tmp_path / "again.genprob")) == content(theory)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("A -> (1.5) B", r"1.5 is not a probability, in A\(\) -> \(1.5\) B"),
        ("A -> (0.7) B, (0.6) C", "add up to 1.3"),
        ("A -> B", "no probability"),
        ("A => (0.5) B", "logical conditional has no probability"),
        ("A -> (0.5) B, ?x", "posited variable"),
        ("Plane(?p) => Near(?p, ?q)", "only in the consequent"),
        ("Plane(a, b)", "2 arguments here and 1 elsewhere"),
        ("Plane(a) Far(a)", "expected &"),
        ("Plane(a", "expected ','"),
        ("closed Fra", "unknown predicate"),
        ("genprob 2", "version 2"),
        ("P(" + "f(" * 500, "levels of brackets"),
    ],
)
def test_mistakes_name_their_line(tmp_path, line, message):
    with pytest.raises(cprm.Error, match=message) as caught:
        load(tmp_path, CLEAN + line)
    assert caught.value.line == 7


def test_names_that_look_like_numbers_are_saved(tmp_path):
    theory = cprm.Theory.parse('P("1e5"), P(".5"), P(and)')
    cprm.save(theory, tmp_path / "t.genprob")
    assert cprm.load(tmp_path / "t.genprob").solve()[0].true_atoms == theory.solve()[0].true_atoms
