"""The limits of Markov logic, GenProb and grammars. One that takes seconds to reach is lowered."""

import pytest

import cprm
from cprm.limits import ecg, genprob, grammars

WIDE = "t = {1,...,2000}\nP(t)\n"
WORD = 'construction A form constraints self.f.orth <-- "a"\n'


@pytest.fixture
def load(tmp_path):
    def written(extension, *lines):
        (path := tmp_path / f"large.{extension}").write_text("\n".join(lines))
        return cprm.load(path)

    return written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t = {1,...,5000002}", "constants of one type: the limit is 5,000,000"),
        (WIDE + "Q(t, t, t)", "ground atoms .*: the limit is 20,000,000"),
        (WIDE + "*Q(t, t, t, t, t, t)", "tuples"),
        (WIDE + "1 " + " ^ ".join(["*P(x)"] * 20), "formulas: the limit is 500,000"),
        (WIDE + "Q(t)\n1 EXIST x P(x) ^ Q(x)", "clausal form .*: the limit is 500,000"),
        (WIDE + "1 P(x) v P(y) v P(z)", "ground clauses .*: the limit is 80,000,000"),
        (WIDE + "*Q(t)\nQ(x) v Q(y) v Q(z) v x = x.", "groundings .*: the limit is 2,000,000,000"),
    ],
)
def test_markov_logic(load, text, message):
    with pytest.raises(cprm.Error, match=message):
        load("mln", text).query()


def test_samples_and_includes(load, tmp_path):
    with pytest.raises(cprm.Error, match="samples: the limit is 100,000,000"):
        load("mln", "Rain").query(samples=100_000_001)
    for at in range(102):
        (tmp_path / f"{at}.mln").write_text(f'#include "{at + 1}.mln"')
    with pytest.raises(cprm.Error, match="#include: the limit is 100"):
        cprm.load(tmp_path / "0.mln")


@pytest.mark.parametrize(
    "rule",
    [
        "T(?x) => T(f(?x, ?x))\nT(f(f(?x, a), b)) => FALSE",
        " & ".join(f"U(?x{at})" for at in range(30)) + " => Many\nTrue() -> (1) U(a) & U(b)",
    ],
)
def test_genprob_stops_at_huge_atoms_and_joins(rule):
    theory = cprm.Theory.parse(f"T(a)\n{rule}")
    assert not theory.solve(limit=3000).exact
    with pytest.raises(cprm.Error, match="reached its limit"):
        theory.query(limit=3000)


def test_a_huge_question_stops():
    theory = cprm.Theory.parse("T(a), T(b)\nT(?x) => U(?x)")
    with pytest.raises(cprm.Error, match="reached its limit"):
        theory.query(" & ".join(f"T(?x{at})" for at in range(40)) + " & NOT U(?x0)", limit=3000)


@pytest.mark.parametrize("limit", ["GROUNDED", "TABLED", "TABLE_BYTES"])
def test_genprob_searches_what_it_cannot_split_or_table(limit, monkeypatch):
    monkeypatch.setattr(genprob, limit, 2)
    monkeypatch.setattr("cprm.genprob.sums.UNTABLED", 0)
    answers = cprm.Theory.parse("True() -> (0.5) A\nA -> (0.5) B\nB -> (0.5) C").query("C")
    assert (answers["C"], answers.exact) == (pytest.approx(0.125), True)


def test_a_chain_whose_sketch_is_too_large_is_unproved(monkeypatch):
    monkeypatch.setattr(genprob, "SKETCH", 0)
    assert not cprm.Theory.parse("M(a)\nM(?x) => M(mother(?x))").solve(limit=500).exact


def test_context_free_grammars(load, monkeypatch):
    grammar = load("cfg", "S -> S | 'a' S | 'a'")
    for job, message in (
        (lambda: grammar.parse(["a"] * 1001), "words .*: the limit is 1,000"),
        (lambda: grammar.parses("a", 100_001), "parses: the limit is 100,000"),
        (lambda: load("cfg", *(f"A{at} -> A{at + 1} | 'a'" for at in range(6001))).parse("a"), "is 6,000"),
        (lambda: load("cfg", *(f"A{at} -> 'a' |" for at in range(6001))).log_inside("a"), "empty.* 6,000"),
        (lambda: load("trees", "(S " * 3001), "brackets: the limit is 3,000"),
    ):
        with pytest.raises(cprm.Error, match=message):
            job()
    for options in {"theory": cprm.Theory.parse("Tag(?w, S) -> (0.5) FALSE")}, {"chart": False}:
        assert not grammar.parses("a a a a a", 3, limit=20, **options).exact
    monkeypatch.setattr(grammars, "PHRASES", 1000)
    with pytest.raises(cprm.Error, match="phrases"):
        grammar.parses("a", 100_000)


def test_the_deepest_trees_can_be_compared(load):
    one, other = load("trees", *["(S " * 3000 + "a" + ")" * 3000] * 2)
    assert len({one, other}) == 1


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["construction B constructional constituents", *(f"a{at}: A" for at in range(13))], "is 12"),
        (["schema S0", *(f"schema S{at + 1} subcase of S{at}" for at in range(100))], "inheritance.* 100"),
        ([*(f"schema S{at} evokes S{at + 1} as a" for at in range(3000)), "schema S3000"], "within.* 100"),
        (["schema S0", *(f"schema S{n + 1} evokes S{n} as a evokes S{n} as b" for n in range(15))], "20,000"),
    ],
)
def test_construction_grammars(load, lines, message):
    with pytest.raises(cprm.Error, match=message):
        load("grm", WORD, *lines)


def test_sentences_of_construction_grammars(load, monkeypatch):
    grammar = load("grm", WORD, "construction B subcase of A constructional constituents a: A b: A")
    for text, k, message in ("a " * 101, 1, "words.* 100"), ("a" * 10_001, 1, "10,000"), ("a", 1001, "1,000"):
        with pytest.raises(cprm.Error, match=message):
            grammar.analyse(text, k)
    monkeypatch.setattr(ecg, "WORK", 100)
    monkeypatch.setattr("cprm.grammar.ecg.chart._INSTALMENT", 10)
    with pytest.raises(cprm.Error, match="nodes to unify"):
        grammar.analyse("a " * 10)
    monkeypatch.setattr(ecg, "STEPS", 100)
    with pytest.raises(cprm.Error, match="ways to divide"):
        grammar.analyse("a " * 10)
