import json
import math

import numpy as np
import pytest

import cprm
from cprm.markov_logic import MarkovLogicBuilder


def theory(predicates, *formulas, **domains):
    builder = MarkovLogicBuilder().predicate(*predicates.split())
    for kind, constants in domains.items():
        builder.domain(kind, constants)
    for each in formulas:
        builder.formula(each) if isinstance(each, str) else builder.formula(each[1], each[0])
    return builder.build()


def logistic(x):
    return 1 / (1 + math.exp(-x))


def test_the_hotel_by_the_sea():
    hotel = theory("S(hotel) B(hotel)", (2, "S(h) => B(h)"))
    assert hotel.probability("S(H) ^ !B(H)").probability == pytest.approx(1 / (3 * math.e**2 + 1))
    assert hotel.probability("S(H) ^ B(H)").probability == pytest.approx(math.e**2 / (3 * math.e**2 + 1))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("A(x) <=> B(x)", [(1.5, "!A(x) v B(x)"), (1.5, "A(x) v !B(x)")]),
        ("A(x) => B(x) ^ C(y)", [(1.5, "!A(x) v B(x)"), (1.5, "!A(x) v C(y)")]),
        ("A(x) ^ B(x) ^ (B(y) v C(y))", [(-1.5, "!A(x) v !B(x)"), (1.5, "B(y) v C(y)")]),
        ("EXIST x A(x) ^ B(x)", [(0.75, f"{a}(P) v {b}(Q)") for a in "AB" for b in "AB"]),
        ("(EXIST x A(x)) => B(P)", [(3, "!A(P) v B(P)"), (3, "!A(Q) v B(P)")]),
    ],
)
def test_a_weight_is_divided_among_clauses(written, meant):
    found, expected = (
        theory("A(t) B(t) C(t)", (1, "A(P)"), *f, t=["P", "Q"]).query() for f in ([(3, written)], meant)
    )
    assert dict(found) == pytest.approx(dict(expected))


def test_open_and_closed_worlds():
    model = theory("A(t) B(t) C(t) *D(t)", (1, "A(x) => B(x)"), (2, "C(x) v D(x)"), t=["P", "Q"])
    assert model.query(["A(P)"], "B")["B(Q)"] == pytest.approx(0.5)
    opened = 2 * math.e / (3 * math.e + 1)
    assert model.query(["A(P)"], "B", open_world="A")["B(Q)"] == pytest.approx(opened)
    assert (
        model.query(["A(P)", "?A(Q)"], "B")["B(Q)"] == model.query({}, "B")["B(Q)"] == pytest.approx(opened)
    )
    assert model.query({}, "B", closed_world="A")["B(Q)"] == pytest.approx(0.5)
    assert dict(model.query({}, ["C( Q )"])) == pytest.approx({"C(Q)": logistic(2)})
    assert "D(P)" not in model.query()


def test_functions_and_arithmetic():
    builder = MarkovLogicBuilder().predicate("On(t)", "Tall(p)").domain("t", range(4)).function("p mother(p)")
    builder.value("mother(Bob)", "Ann").hard("On(t) => !On(t+1)").hard("!On(t) => On(succ(t))").hard(
        "t < 1 => On(t)"
    )
    found = builder.formula("Tall(mother(x))", 1).formula('substr("ob", x) ^ Tall(x)', 2).build().query()
    assert [found[f"On({t})"] for t in range(4)] == [1, 0, 1, 0]
    assert (found["Tall(Ann)"], found["Tall(Bob)"]) == pytest.approx((logistic(1), logistic(2)))


def test_definite_clauses_are_completed():
    found = theory("Wet(d) *Rain(d)", (2, "Wet(x) :- Rain(x)"), d=["A", "B"]).query(["Rain(A)"])
    assert dict(found) == pytest.approx({"Wet(A)": logistic(2), "Wet(B)": 0})


def test_a_long_clause_is_solved_exactly():
    found = theory("A(t)", "EXIST x A(x).", (-6, "A(x)"), t=range(300)).query()
    assert found.exact
    assert found["A(7)"] == pytest.approx(logistic(-6) / (1 - logistic(6) ** 300))


def test_a_wide_component_is_sampled_alike_on_any_workers():
    size, pull = 45, 0.03
    model = theory("A(t)", (pull, "A(x) ^ A(y) ^ x < y"), (-0.9, "A(x)"), t=range(size))
    counts = np.arange(size + 1)
    weights = np.exp(pull * counts * (counts - 1) / 2 - 0.9 * counts) * [math.comb(size, k) for k in counts]
    found = model.query(workers=1)
    assert not found.exact
    assert found.diagnostics["converged"]
    assert list(found.values()) == pytest.approx([weights @ counts / weights.sum() / size] * size, abs=0.02)
    assert dict(model.query(workers=2)) == dict(found) != dict(model.query(seed=1))
    assert json.loads(json.dumps(found.to_dict()))["method"].startswith("Gibbs")
    with pytest.raises(cprm.Error, match="45 atoms cannot be solved exactly"):
        model.query(exact=True)


def test_separate_modes_are_crossed():
    model = theory("A(t)", (2, "A(x) => A(y)"), (0.09, "A(x)"), t=range(8))
    assert model.query(method="sampling")["A(0)"] == pytest.approx(logistic(0.72), abs=0.02)
    assert not model.query(method="sampling", samples=200).diagnostics["converged"]


def test_conflicts_are_named():
    model = theory("A(t) B(t) C(t)", "A(x) => B(x).", "C(x) v A(x).", "B(x) => C(x).")
    with pytest.raises(cprm.Error, match=r"A\(x\) => B\(x\): it has A\(P\), !B\(P\)"):
        model.query(["A(P)", "!B(P)"], "C")
    with pytest.raises(cprm.Error, match=r"B\(x\)\. and B\(x\) => C\(x\)\. .* evidence A\(P\) and !C\(P\)\."):
        model.query(["A(P)", "A(Q)", "!C(P)"])
    with pytest.raises(cprm.Error, match=r"exactly one .* K\(R\) and K\(G\)"):
        theory("K(c!)").query(["K(R)", "K(G)"])
    pigeons = theory("In(p,h!)", "In(a,x) ^ In(b,x) => a = b.", p=range(5), h=range(4))
    for options in {}, {"method": "sampling"}:
        with pytest.raises(cprm.Error, match="the ! in the declaration of In"):
            pigeons.query(**options)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("F(x,y) ^ F(y,z) => F(x,z)", r"=> F\(x,z\) has about 8,00"),
        ("EXIST y F(x,y) ^ F(y,x)", "clausal form of EXIST y"),
    ],
)
def test_a_large_grounding_is_refused(formula, message):
    with pytest.raises(cprm.Error, match=message):
        theory("F(t,t)", (1, formula), t=range(2000)).query()


@pytest.mark.parametrize(
    "options",
    [{"predicates": "Z"}, {"samples": 0}, {"sample": 5}, {"method": "x"}, {"evidence": {"A(P)": "yes"}}],
)
def test_bad_questions(options):
    with pytest.raises(cprm.Error):
        theory("A(t)", t=["P"]).query(**options)


def test_templates_learn_frequencies():
    die = theory("Face(throw,face!)", "Face(t,+f)")
    with pytest.raises(cprm.Error, match="has no weight"):
        die.query()
    learned = die.learn([[f"Face({at},{face})" for at, face in enumerate("AAAAABBBCC")]], prior=100)
    assert list(learned.weights) == ["Face(t,A)", "Face(t,B)", "Face(t,C)"]
    assert list(learned.query(None, "Face(0,f)").values()) == pytest.approx([0.5, 0.3, 0.2], abs=1e-3)


def test_learning_from_soft_evidence_and_split_files():
    model = theory("A(t) B(t)", "B(x) ^ A(x)")
    soft = model.learn({"A(P)": 0.25, "A(Q)": 0.45}, "A", prior=100)
    assert soft.query(None, "A(P)", closed_world="B")["A(P)"] == pytest.approx(0.35, abs=1e-3)
    evidence, answers = ["B(P)", "B(Q)", "!B(R)"], ["A(P)"]
    assert model.learn([evidence, answers], "A").weights == model.learn([evidence + answers], "A").weights
    with pytest.raises(cprm.Error, match="contradicts the hard formula"):
        theory("A(t) B(t)", "B(x) => A(x).").learn([evidence + answers], "A")


def test_learning_by_samples_finds_the_exact_optimum():
    model = theory("S(t) *F(t,t)", "F(x,y) => (S(x) <=> S(y))")
    data = [f"F({at},{at + 1})" for at in range(60)] + [f"S({at})" for at in range(60) if at % 11 < 4]
    exact, sampled = (model.learn([data], "S", method="discriminative", memory=each) for each in (1e8, 0))
    assert (exact.fit.exact, sampled.fit.exact, sampled.fit.converged) == (True, False, True)
    assert sampled.weights == pytest.approx(exact.weights, abs=0.1)


def test_references(shared):
    def load(name):
        return cprm.load(shared / "data" / "markov-logic" / name)

    smoking = "alchemy-tutorial/smoking/"
    found = load(f"{smoking}reference/alchemy-generative.learned.mln").query(
        load(f"{smoking}smoking-test.db"), "Smokes,Cancer"
    )
    lines = (
        shared / f"data/markov-logic/{smoking}reference/marginals.pracmln-enumeration.exact.txt"
    ).read_text()
    assert dict(found) == pytest.approx({atom: float(p) for atom, p in map(str.split, lines.splitlines())})
    network = load("uw-cse/uw-weighted.mln").ground(load("uw-cse/ai.evidence.db"), "advisedBy")
    assert network.cost(load("uw-cse/reference/map.alchemy-maxwalksat.sampled.db")) == pytest.approx(
        11717.234
    )
    assert network.most_probable().cost <= 11430
    best = load("cora-class/prog.mln").most_probable(load("cora-class/evidence.db.gz"), ["category"])
    assert (best.cost, best.optimal) == (pytest.approx(4713.02), True)


def test_hard_transitivity_is_sampled():
    rules = "S(x,x).", "S(x,y) => S(y,x).", "S(x,y) ^ S(y,z) => S(x,z)."
    found = theory("S(t,t)", *rules, t=range(8)).query(None, "S(0,x)", method="sampling", samples=6000)
    # Of the 4,140 partitions of eight things, 877 have a given two together.
    assert [found[f"S(0,{x})"] for x in range(1, 8)] == pytest.approx([877 / 4140] * 7, abs=0.02)


@pytest.mark.parametrize(
    ("formula", "evidence", "message"),
    [
        ("Sea(Low)", [], "Low is declared as a grade"),
        ("Sea(h)", ["Class(Low,Azur)"], "Low is declared as a grade"),
        ("Sea(h)", ["Class(Azur,Brise)", "Sea(Brise)"], "Brise is a hotel elsewhere"),
    ],
)
def test_a_constant_in_the_place_of_another_type(formula, evidence, message):
    with pytest.raises(cprm.Error, match=message):
        theory("Sea(hotel) Class(hotel,grade!)", (1, formula), grade=["Low", "High"]).query(evidence)


def test_chains_that_miss_a_narrow_mode_do_not_claim_convergence():
    """One world with H weighs as much as all those without it."""
    model = theory("S(t) H", "H => S(x).", (150 * math.log(2), "H"), t=range(150))
    assert model.query()["H"] == pytest.approx(0.5)
    found = model.query(predicates="H", method="sampling", samples=64, workers=1)
    assert abs(found["H"] - 0.5) < 0.02 or not found.diagnostics["converged"]


def test_a_question_about_many_independent_constants_is_exact():
    builder = MarkovLogicBuilder().domain("t", range(100)).predicate("P(t)", "Q(t)")
    theory = builder.formula("P(x)", -4).formula("Q(x)", 1).build()
    both = 1 / (1 + math.exp(4)) / (1 + math.exp(-1))
    found = theory.probability("EXIST x P(x) ^ Q(x)", exact=True)
    assert found.probability == pytest.approx(1 - (1 - both) ** 100)


def test_a_name_is_not_both_a_predicate_and_a_function():
    with pytest.raises(cprm.Error, match="declared twice"):
        MarkovLogicBuilder().function("person mother(person)").predicate("mother")
    with pytest.raises(cprm.Error, match="declared twice"):
        MarkovLogicBuilder().predicate("mother").function("person mother(person)")
