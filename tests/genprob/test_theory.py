import json
import math
from itertools import permutations
from pathlib import Path

import pytest

import cprm
from cprm.genprob.theory import Theory

EXAMPLES = Path(__file__).parents[2] / "examples/genprob"
RADAR, MAMMALS = (cprm.load(EXAMPLES / f"{name}.genprob") for name in ("radar", "mammals"))
MOTHERS = "Mammal(a)\nMammal(?x) => Mother(?x, ?m) & Mammal(?m), ?m\n"
GEOMETRIC = "True() -> (1) Thing(a)\nThing(?x) -> ({}) Next(?x, ?y) & Thing(?y)"


def chances(models):
    return [math.exp(each.log_probability) for each in models]


def test_a_blip_posits_a_plane():
    plane, noise = models = RADAR.solve(5)
    assert models.exact
    assert chances(models) == pytest.approx([0.01 * 0.5 * 0.999, 0.001])
    assert (plane.objects, noise.true_atoms) == (("_p1",), {"WeakBlip(blip1)"})
    assert plane.true_atoms == {"InRange(_p1)", "Plane(_p1)", "WeakBlip(blip1)"}
    assert json.loads(json.dumps(models.to_dict())) == models.to_dict()


def test_probabilities_sum_over_the_objects_that_are_needed():
    two = "Plane(?p) & Plane(?q) & NOT Same(?p, ?q)"
    answers, one = RADAR.query(["Plane(?p)", two], given="WeakBlip(blip2)"), 0.004995 / 0.005995
    assert answers.exact
    assert dict(answers) == pytest.approx({"Plane(?p)": 1 - (1 - one) ** 2, two: one**2})


def test_a_known_object_is_preferred_and_each_plane_gives_one_blip():
    (model,) = RADAR.solve(given="Plane(p9)")
    assert (model.objects, chances([model])) == ((), pytest.approx([0.004995]))
    (model,) = RADAR.solve(given=[f"StrongBlip(s{each})" for each in range(25)])
    assert (len(model.objects), model.optimal) == (26, True)


def test_goals_share_a_posited_cause():
    theory = Theory.parse("""
        True() -> (0.1) Storm(?s), ?s
        True() -> (0.2) Wet, (0.3) Dark
        Storm(?s) -> (0.9) Wet
        Storm(?s) -> (0.8) Dark
        Wet, Dark
    """)
    (model,) = theory.solve()
    assert (model.objects, chances([model])) == (("_s1",), pytest.approx([0.1 * 0.9 * 0.8 * 0.5]))


def test_only_posited_variables_bring_in_objects():
    text = "True() -> (0.1) Plane(?p)\nPlane(?p) -> (0.5) Blip{}\nBlip"
    assert chances(Theory.parse(text.format(", ?p")).solve()) == pytest.approx([0.05])
    assert (
        "Blip (the theory, line 3) cannot be brought about" in Theory.parse(text.format("")).solve().failure
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rain => Wet\nWet", {"Wet"}),
        ("Rain -> (0.9) Wet\nWet", {"Rain", "Wet"}),
        ("closed Rain\nRain -> (0.9) Wet\nWet", None),
        ("A -> (1) B\nB -> (1) A\nA", None),
        ("A => B\nB => A\nA", {"A", "B"}),
        ("Man(a)\nMan(?x) -> (0.9) Tall(?x)\nTall(b)", None),
        ("closed Odd\nBird\nBird & NOT Odd => Flies", {"Bird", "Flies"}),
        ("NOT Made(?x) => NOT Needs(?x)\nNeeds(a)", {"Made(a)", "Needs(a)"}),
    ],
)
def test_what_may_be_assumed(text, expected):
    models = Theory.parse(text).solve()
    assert models.exact
    assert (models[0].true_atoms if models else None) == expected


def test_an_endless_chain_is_followed_as_far_as_is_needed():
    (model,) = MAMMALS.solve()
    assert (model.optimal, model.endless, model.log_probability) == (True, True, 0)
    far = "mother(" * 9 + "dolly" + ")" * 9
    answers = MAMMALS.query([f"Ancestor({far}, dolly)", f"Ancestor(dolly, {far})"])
    assert (list(answers.values()), answers.exact) == ([1, 0], True)
    unique = "Mother(?x, ?m) & Mother(?x, ?n) & NOT Same(?m, ?n) => FALSE"
    assert Theory.parse(MOTHERS + unique).solve()[0].optimal


def test_a_conflict_far_down_a_chain_is_found():
    doubling = [f"Up{each}(?x, ?y) & Up{each}(?y, ?z) => Up{each + 1}(?x, ?z)" for each in range(5)]
    text = "\n".join([MOTHERS, "Mother(?x, ?m) => Up0(?x, ?m)", *doubling, "Up5(?x, ?y) => FALSE"])
    models = Theory.parse(text).solve()
    assert (len(models), models.exact) == (0, True)


def test_increasing_cost_gives_the_best_of_infinitely_many_models():
    assert chances(Theory.parse(GEOMETRIC.format(0.9)).solve(3)) == pytest.approx([0.1, 0.09, 0.081])
    question = "Next(a, ?x) & Next(?x, ?y)"
    for limit, width in (None, 1e-11), (150, 0.3):
        answers = Theory.parse(GEOMETRIC.format(0.5)).query(question, limit=limit)
        low, high = answers.bounds[question]
        assert not answers.exact
        assert low - 1e-15 <= 0.25 <= high + 1e-15 < low + width


@pytest.mark.parametrize("text", [MOTHERS + "Mammal(?x) -> (0.5) Brown(?x)", GEOMETRIC.format(0.999999)])
def test_a_search_that_cannot_finish_marks_its_best_unproved(text):
    models = Theory.parse(text).solve(limit=5000)
    assert (len(models), models[0].optimal, models.exact) == (1, False, False)


def test_independent_parts_and_long_finite_chains_are_exact():
    smokers = "True() -> (0.3) Smokes(?x)\nTrue() -> (0.01) Ill(?x)\nSmokes(?x) -> (0.2) Ill(?x)\n"
    theory = Theory.parse(smokers + "\n".join(f"Ill(p{each})" for each in range(100)))
    assert theory.solve()[0].log_probability == pytest.approx(100 * math.log(0.3 * 0.2 * 0.99))
    smoker = 0.3 * (1 - 0.8 * 0.99)
    assert theory.query("Smokes(p7)")["Smokes(p7)"] == pytest.approx(smoker / (smoker + 0.007))
    flips = """
        True() -> (1) On(t0)
        On(?t) & Next(?t, ?u) -> (0.9) On(?u)
        NOT On(?t) & Next(?t, ?u) -> (0.1) On(?u)
    """
    answers = Theory.parse(flips + "\n".join(f"Next(t{at}, t{at + 1})" for at in range(30))).query("On(t30)")
    assert (answers["On(t30)"], answers.exact) == (pytest.approx(0.5 + 0.8**30 / 2), True)


@pytest.mark.parametrize("cause", ["A -> (0.9) P(?z)", "A -> (0.9) Q(?z) & C\nQ(?z) -> (1) P(?z)\nC"])
def test_a_late_demand_claims_an_object_that_was_made_before_it(cause):
    lines = ["True() -> (0.9) A", "True() -> (0.9) B", cause, "B => P(b)"]
    for order in permutations(lines):
        (model,) = Theory.parse("\n".join(order)).solve()
        assert (chances([model]), model.optimal, model.objects) == (pytest.approx([0.729]), True, ())


def test_an_assumption_that_comes_to_be_implied_is_no_needless_guess():
    lines = ["True() -> (0.9) B", "True() -> (0.9) C", "Q -> (0.9) S\nC => S", "B => Q"]
    for order in permutations(lines):
        models = Theory.parse("\n".join(order)).solve(9)
        assert chances(models) == pytest.approx([0.729, 0.081, 0.081, 0.01, 0.009])
        assert [step.kind for step in models[0].steps if "Q" in step.effects] == ["implied"]


def test_an_answer_does_not_depend_on_the_other_questions():
    theory = Theory.parse(
        "True() -> (0.3) Smokes(?x)\nPerson(a), Person(b)\nPerson(?x) & Smokes(?x) => Ill(?x)"
    )
    expected = {
        "Smokes(?x)": 0.51,
        "Smokes(stranger)": 0.3,
        "Same(?x, a) & NOT Smokes(?x)": 0.7,
        "Same(?x, a) & Same(?x, b)": 0,
        "Smokes(?x) & Same(?x, ?y) & NOT Same(?y, a)": 0.3,
    }
    assert dict(theory.query(list(expected))) == pytest.approx(expected)


def test_a_query_names_what_it_assumed():
    text = "Bird\nBird & NOT Odd => Flies\nTrue() -> (0.2) Hurt\nHurt => Odd"
    assert Theory.parse(text).query("Hurt").assumed == ("Flies", "Odd")
    answers = Theory.parse(text).query("Hurt", given="closed Odd")
    assert (answers["Hurt"], answers.assumed) == (pytest.approx(0.2), ())


def test_a_goal_that_becomes_its_own_cause_is_given_up():
    models = Theory.parse("P(?x) -> (0.7) P(b) & Q(?x)\nTrue() -> (0) P(?x)\nQ(b)").solve(limit=500)
    assert (len(models), models.exact) == (0, True)


def test_a_question_links_sorts():
    theory = Theory.parse("Person(a), Person(b)\nTrue() -> (0.3) Smokes(?x)")
    expected = {"Person(?x) & Smokes(?x)": 0.51, "Person(?x) & NOT Smokes(?x)": 0.91}
    assert dict(theory.query(list(expected))) == pytest.approx(expected)


def test_a_small_chance_of_no_effect_is_kept():
    assert chances(Theory.parse("True() -> (0.9999999999) A\nNOT A").solve()) == pytest.approx(
        [1e-10], 1e-5, 0
    )


def test_many_parts_do_not_use_up_the_steps_and_a_limit_is_no_conflict():
    rules = ["True() -> (0.05) Ill(?x)", "Ill(?x) & Meets(?x, ?y) -> (0.3) Ill(?y)"]
    facts = [f"Meets(p{at}, p{at - at % 6 + (at + 1) % 6})" for at in range(120)]
    theory = Theory.parse(
        "\n".join([*rules, *facts, *(f"Ill(p{at}), NOT Ill(p{at + 2})" for at in range(0, 120, 6))])
    )
    answers = theory.query(limit=50_000)
    assert answers.exact
    assert answers["Ill(p1)"] == pytest.approx(answers["Ill(p115)"])
    with pytest.raises(cprm.Error, match="reached its limit"):
        theory.query(limit=900)


def test_a_ring_of_causes_is_exact():
    size, prior, spread = 40, 0.05, 0.3
    rules = f"True() -> ({prior}) Ill(?x)\nIll(?x) & Near(?x, ?y) -> ({spread}) Ill(?y)\n"
    links = (f"Near(p{at}, p{(at + 1) % size}), Near(p{(at + 1) % size}, p{at})" for at in range(size))
    theory = Theory.parse(rules + "\n".join(links))
    answers, from_one_side = theory.query("Ill(p0)"), spread * prior / (1 - spread * (1 - prior))
    assert answers.exact
    assert answers["Ill(p0)"] == pytest.approx(1 - (1 - prior) * (1 - from_one_side) ** 2)
    (model,) = theory.solve(given=[f"Ill(p{at})" for at in range(0, size, 4)])
    assert model.optimal
    assert model.log_probability == pytest.approx(math.log((prior * 0.7**2) ** 10 * (1 - prior) ** 30))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: RADAR.solve(given="StrongBlp(b)"), "Did you mean 'StrongBlip'"),
        (lambda: RADAR.query("Plane"), "0 arguments"),
        (lambda: RADAR.query("Plane(a) &"), "expected a predicate"),
        (lambda: RADAR.query("Plane(a)", given="Detect(a, a)"), "line 11"),
        (lambda: RADAR.solve(0), "1 or more"),
        (lambda: RADAR.solve(10_001), "limit is 10,000"),
        (lambda: RADAR.solve(given=["Plain(a)", "Plane(?p) => Seen(?p)"]), "Did you mean 'Plane'"),
        (lambda: RADAR.solve(given="closed Plain"), "Did you mean 'Plane'"),
        (lambda: RADAR.solve(given=["Plane(a) &", "Plane(b)"]), "expected a predicate"),
        (lambda: RADAR.query("NOT Plane(?p) & NOT Same(?p, a)"), "only negated or compared"),
        (lambda: RADAR.query("Plane(a)", tolerance=None), "tolerance"),
        (lambda: RADAR.query(" & ".join(["Plane(?p)"] * 201)), "limit is 200"),
        (lambda: RADAR.given(" & ".join(["Plane(?p)"] * 201) + " -> (1) A"), "limit is 200"),
        (lambda: RADAR.given("Plane(" + "f(" * 101 + "a" + ")" * 102), "limit is 100"),
        (lambda: RADAR.given("True() -> (0_1) A"), "a probability like"),
        (lambda: RADAR.solve(given={"Plane(a)": False}), "as text"),
    ],
)
def test_bad_questions(ask, message):
    with pytest.raises(cprm.Error, match=message):
        ask()
