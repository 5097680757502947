import json
import pickle
import re

import pytest

import cprm
from benchmarks.accuracy.stories import has_category
from benchmarks.measuring import records
from cprm.reading.plans import settling
from cprm.show.reading import account

ERRAND = "Omar caught a bus to the supermarket. He spotted some cheese on a shelf and paid for it."


def believed(text):
    return {each.type: each for each in cprm.read(text).plans if each.probability > 0.5}


def choice(text, kind, word):
    return [each for each in cprm.read(text).choices if (each.kind, each.word) == (kind, word)][-1]


def test_the_papers_stories_get_its_categories(shared):
    stories = records(shared / "data/narrative/ng_mooney/stories.jsonl")
    assert len(stories) == 25
    assert [each["text"] for each in stories if not has_category(each)] == []


def test_a_plan_settles_a_pronoun_against_grammar():
    text = "Omar went to the supermarket and found some cheese. He leaned against a wall. He paid for it."
    it = choice(text, "reference", "it")
    assert it.priors["wall"] > it.priors["cheese"]
    assert it.answer == "cheese"
    assert "supermarket_shopping" in it.why()
    cheese = next(each for each in cprm.read(text).entities if each.name == "cheese")
    assert (len(text) - 3, len(text) - 1) in cheese.mentions


@pytest.mark.parametrize(
    ("sequel", "patients"),
    [
        ("The next day he went to the supermarket. He bought rice.", ["milk", "rice"]),
        ("He went back to the supermarket and bought rice.", ["milk", "rice"]),
        ("He had gone to the supermarket at noon.", ["milk"]),
        ("He likes going shopping.", ["milk"]),
    ],
)
def test_an_errand_that_starts_over_is_a_second_plan(sequel, patients):
    reading = cprm.read(f"Omar went to the supermarket. He bought milk and went home. {sequel}")
    assert sorted(each.patient for each in reading.category) == patients


def test_going_back_for_a_last_step_starts_nothing_over():
    text = "Ada went to the library. She borrowed a book and left. A week later she went back to the library."
    assert len(cprm.read(text).category) == 1


@pytest.mark.parametrize("text", ["Ada bought a stake.", "Ada bought some shares on the open market."])
def test_trading_is_no_shopping(text):
    assert not believed(text)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (", ".join(["agent(?a, ?b)"] * 51), "too many parts"),
        (", ".join(f"inst(?a{at}, ?b{at})" for at in range(5)), "too many answers"),
        (
            ", ".join([*(f"agent(?a{at}, ?b{at})" for at in range(40)), "inst(?x, ?y), inst(?y, ?x)"]),
            "combinations",
        ),
        ("inst(?x, ?x)", "relates a thing to itself"),
        (None, "NoneType"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_query_past_a_limit_is_refused(query, message):
    with pytest.raises(cprm.Error, match=message):
        cprm.read(ERRAND).query(query)


def test_a_robbery_tells_who_takes_from_whom():
    text = "A man aimed a pistol at the clerk. The clerk trembled. He took some cash from him."
    assert choice(text, "reference", "He").priors["clerk"] > 0.3
    assert choice(text, "reference", "He").answer == "man"
    assert choice(text, "reference", "him").answer == "clerk"


def test_gender_and_person_decide_pronouns():
    reading = cprm.read("Ada met Omar. He smiled. She waved at my dog, and I waved too.")
    assert [each.answer for each in reading.choices] == ["Omar", "Ada"]
    assert len(next(each for each in reading.entities if each.name == "I").mentions) == 2


def test_a_plan_picks_a_rare_sense():
    straw = choice("Ada sipped her lemonade with a straw.", "sense", "straw")
    assert straw.answer == "straw.n.04"
    assert straw.priors["straw.n.04"] < 0.2 < 0.9 < straw.probability
    assert choice("Ada sipped her lemonade with a straw.", "case", "with").answer == "instrument"


def test_knowledge_decides_an_attachment_either_way():
    assert choice("Ada killed the man with some arsenic.", "attachment", "with").answer == "killed"
    held = "The man carried some arsenic. Ada killed the man with the arsenic."
    assert choice(held, "attachment", "with").answer == "man"


def test_a_grammars_parses_are_the_alternatives(tmp_path):
    rules = """S -> NP VP [1.0]
    VP -> V NP [0.99] | VP PP [0.01]
    NP -> 'Ada' [0.3] | D N [0.4] | NP PP [0.3]
    PP -> P NP [1.0]
    V -> 'sipped' [1.0]
    P -> 'with' [1.0]
    D -> 'a' [1.0]
    N -> 'lemonade' [0.5] | 'straw' [0.5]"""
    (tmp_path / "g.pcfg").write_text(re.sub(r"\n +", "\n", rules))
    reading = cprm.read("Ada sipped a lemonade with a straw.", grammar=cprm.load(tmp_path / "g.pcfg"))
    (attachment,) = [each for each in reading.choices if each.kind == "attachment"]
    assert attachment.priors["lemonade"] == pytest.approx(0.3 / 0.31)
    assert attachment.answer == "sipped"


def test_plans_nest_share_slots_and_infer_steps():
    plans = believed("Omar boarded a bus. Later he walked into the supermarket.")
    bus, shopping = plans["bus_trip"], plans["supermarket_shopping"]
    assert (bus.parent, bus.serves, shopping.parent) == (shopping, "go", None)
    assert bus.roles["destination"] is shopping.roles["store"]
    assert shopping.types == ("supermarket_shopping", "shopping")
    assert (shopping.patient.name, shopping.patient.mentions) == ("food", ())
    assert [(each.name, each.status) for each in bus.steps[:3]] == [
        ("go", "inferred"),
        ("wait", "inferred"),
        ("board", "told"),
    ]
    assert shopping.next_step.name == "find"


def test_going_home_implies_paying():
    steps = believed("Omar went to the supermarket. He picked up some milk. He went home.")
    pay = next(each for each in steps["supermarket_shopping"].steps if each.name == "pay")
    assert pay.status == "inferred" and pay.happened > 0.8 and pay.span is None


def test_leaving_after_ordering_implies_eating():
    plan = believed("Omar went to a restaurant. He ordered a steak. He left.")["eating_out"]
    assert {each.name for each in plan.steps if each.status == "inferred"} >= {"eat", "pay"}


def test_an_intended_step_has_not_happened():
    (plan,) = believed("Omar wants to go to the supermarket.").values()
    assert plan.steps[0].happened < 0.5


def test_later_evidence_explains_a_plan_away():
    assert list(believed("Nora drove to the liquor store.")) == ["liquor_shopping"]
    assert list(believed("Nora drove to the liquor store. She aimed a pistol at the clerk.")) == ["robbery"]


def test_each_person_and_each_place_has_its_own_plan():
    text = "Ada went to the supermarket. Omar went to the supermarket. Then he went to the liquor store."
    assert sorted(each[:2] for each in cprm.read(text).category) == [
        ("liquor_shopping", "Omar"),
        ("supermarket_shopping", "Ada"),
        ("supermarket_shopping", "Omar"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Omar photographed the supermarket.",
        "Omar did not go to the airport.",
        "Omar forgot to go to the library.",
        "The bus was red. The restaurant was closed.",
        "Omar thought about his sister.",
        "Blorf zib quux.",
        "",
    ],
)
def test_a_story_that_fits_no_plan_gets_none(text):
    assert cprm.read(text).plans == ()


def test_synonyms_match_and_unknown_words_only_weaken():
    plain, synonym, unknown = (
        believed(f"Omar {verb} to the supermarket.")["supermarket_shopping"].probability
        for verb in ("went", "trudged", "zorbled")
    )
    assert plain >= synonym > unknown


@pytest.mark.parametrize("variant", [str.upper, lambda text: text.replace(" ", "\r\n", 3), "  {}\n".format])
def test_typing_does_not_change_the_plans(variant):
    assert list(believed(variant(ERRAND))) == list(believed(ERRAND))


def test_a_long_story_is_settled_says_so_and_agrees_with_the_exact_posterior(monkeypatch):
    errands = [
        "{} went to the supermarket. {} found some milk. {} paid for it.",
        "{} boarded a bus. {} got off at the park. {} fed the ducks.",
        "{} ran a bath. {} climbed into the tub. {} washed.",
    ]
    names = ["Ada", "Omar", "Nora", "Hugo", "Iris", "Theo"]
    text = " ".join(errands[at % 3].format(*[name] * 3) for at, name in enumerate(names))
    settled = cprm.read(text)
    assert not settled.exact and all("accepted" in each.method for each in settled.plans)
    for limit in ("_OPEN_ACTS", "_OPEN_PLANS", "_WORK"):
        monkeypatch.setattr(settling, limit, 1e9)
    exact = cprm.read(text)
    assert exact.exact and len(exact.category) == 6
    assert sorted(settled.category, key=str) == sorted(exact.category, key=str)


def test_a_network_too_large_to_solve_still_gets_an_answer(monkeypatch):
    monkeypatch.setattr(settling, "_WORK", 300)
    reading = cprm.read(f"{ERRAND} He took a taxi to a diner, ordered a soda and drank it with a straw.")
    assert reading.plans and not reading.exact


def test_queries():
    reading = cprm.read(ERRAND)
    query = (
        "inst(?who, Omar), inst(?s, shopping) and agent(?s, ?who), goods(?s, ?x), pay(?s, ?e), parent(?b, ?s)"
    )
    (match,) = reading.query(query)
    assert (match["x"].name, match["?e"].lemma, match["b"].type) == ("cheese", "pay", "bus_trip")
    assert match.at_least == pytest.approx(match["s"].probability + match["b"].probability - 1)
    assert reading.query("inst(?s, shopping), goods(?s, ?x), inst(?x, shelf)") == []
    for bad in ("", "goods(?s)", "goods(?s, cheese)", "inst(?a, x), " * 51):
        with pytest.raises(cprm.Error):
            reading.query(bad)


def test_results_are_plain_and_are_shown():
    reading = pickle.loads(pickle.dumps(cprm.read(ERRAND)))
    data = json.loads(json.dumps(reading.to_dict()))
    assert {each["type"]: each["parent"] for each in data["plans"]} == {
        "bus_trip": "supermarket_shopping",
        "supermarket_shopping": None,
    }
    assert re.search(r"Plan of Omar: shop at a supermarket.*take a bus.*next", account(reading), re.DOTALL)
    assert '"it" refers to cheese' in account(reading, why=True)


@pytest.mark.parametrize(
    "text",
    [
        "Omar shot a photo of Ada.",
        "Omar read a book about robbing banks.",
        "Omar denied robbing the bank.",
        "In his dream, Omar robbed a bank.",
        "Omar wished he had baked a cake.",
        "If Omar had robbed the bank, he would be rich.",
        "Omar was killed in an accident.",
    ],
)
def test_what_is_only_spoken_of_is_no_plan(text):
    assert believed(text) == {}


def test_who_does_it_decides_the_plan_and_its_agent():
    assert believed("Omar was robbed.")["robbery"].agent is None
    assert believed("Omar was driven to the airport.")["air_trip"].agent.name == "Omar"
    assert list(believed("The policeman aimed a pistol at the thief.")) == ["arrest"]


@pytest.mark.parametrize(
    "text",
    [
        "Omar went to the restaurant. It was closed. He went home.",
        "Omar went to the supermarket. He could not find the milk. He left.",
    ],
)
def test_leaving_after_a_failure_does_not_imply_paying(text):
    (plan,) = believed(text).values()
    assert next(each for each in plan.steps if each.name == "pay").happened < 0.5
    assert plan.next_step is None


def test_a_plan_under_way_has_begun():
    steps = believed("Omar is baking a cake.")["baking_cake"].steps
    assert [each.status for each in steps[:1]] == ["inferred"] and steps[-1].happened < 0.1


def test_every_filler_is_kept_and_a_denied_step_answers_no_query():
    reading = cprm.read(
        "Omar and Ada went to the supermarket. Omar picked up milk and bread. He did not pay."
    )
    assert {each["x"].name for each in reading.query("goods(?p, ?x)")} == {"milk", "bread"}
    assert {each["x"].name for each in reading.query("agent(?p, ?x)")} == {"Omar", "Ada"}
    assert reading.query("pay(?p, ?e)") == []
