import json
from pathlib import Path

import pytest

import cprm
from cprm.api.reading import reader

PAIRS = Path(__file__).resolve().parents[3] / "benchmarks" / "contrasts" / "tuning.jsonl"


def belief(text, who, attribute, tick=None):
    view = cprm.read(text).about(who)
    return view.timeline[view.now if tick is None else tick][attribute]


def likeliest(*question):
    found = belief(*question)
    return max(found, key=found.get)


@pytest.mark.parametrize(
    ("text", "attribute", "value"),
    [
        ("Peru has crossed the finish line.", "goal", "reached"),
        ("Peru has changed course.", "aim", "changed"),
        ("Peru is staying the course.", "aim", "kept"),
        ("Chile has blocked Peru.", "goal", "thwarted"),
        ("Peru is facing headwinds.", "means", "thwarting"),
        ("Peru has laid the foundations.", "means", "serving"),
        ("Peru is running out of fuel.", "resources", "low"),
        ("Peru is bleeding.", "resources", "low"),
        ("Peru has a war chest.", "resources", "high"),
        ("Peru is adrift.", "control", "low"),
        ("Peru boldly set out.", "stance", "approving"),
        ("Peru recklessly borrowed.", "stance", "disapproving"),
        ("Peru borrowed and set out.", "stance", "neutral"),
        ("Peru is dragging its feet.", "stance", "disapproving"),
    ],
)
def test_maps_tell_of_goals_resources_and_stance(text, attribute, value):
    assert likeliest(text, "Peru", attribute) == value


def test_a_stranglehold_blames_the_holder_and_pities_the_held():
    harsh, plain = "Chile has a stranglehold on Peru.", "Chile has a hold on Peru."
    assert likeliest(harsh, "Chile", "stance") == "disapproving" != likeliest(plain, "Chile", "stance")
    assert likeliest(harsh, "Peru", "sympathy") == "yes" != likeliest(plain, "Peru", "sympathy")
    assert likeliest(harsh, "Peru", "stance") == "neutral"


@pytest.mark.parametrize(
    ("text", "attribute", "value"),
    [
        ("Chile has rescued Peru.", "difficulty", "yes"),
        ("Peru has called a truce.", "conflict", "high"),
        ("Chile has overtaken Peru.", "standing", "ahead"),
    ],
)
def test_a_frame_tells_what_held_before(text, attribute, value):
    assert likeliest(text, "Peru", attribute, 0) == value


@pytest.mark.parametrize(
    "text",
    [
        "Chile has overtaken Peru.",
        "Peru was overtaken by Chile.",
        "Peru is losing ground to Chile.",
        "Peru is trailing Chile.",
        "Chile has pulled ahead of Peru.",
        "Chile defeated Peru.",
        "Chile has fended off Peru.",
        "Chile towers over Peru.",
    ],
)
def test_from_either_side_one_partys_gain_is_the_others_loss(text):
    assert (likeliest(text, "Chile", "outlook"), likeliest(text, "Peru", "outlook")) == ("better", "worse")


def test_a_rival_must_be_another_actor():
    for text in ("Peru is outpacing its rivals.", "Peru is outpacing every other economy."):
        assert likeliest(text, "Peru", "outlook") == "better"


def test_a_person_is_no_rival_of_a_firm():
    assert not any(each.metaphor for each in cprm.read("We drove past Walmart.").events)


def test_a_possessor_can_be_the_one_acted_on():
    assert cprm.read("Chile has clipped Peru's wings.").about("Peru").events[0].schema == "Shackle"


def test_the_longer_a_schema_runs_the_more_it_has_used_up():
    once, still = (cprm.read(f"Peru {aspect} starving.").events[-1] for aspect in ("is", "has been"))
    assert still.sequels["Die"] > once.sequels["Die"]


@pytest.mark.parametrize("verb", ["collapse", "capsize", "stall", "die"])
def test_what_is_done_says_more_than_what_looms(verb):
    failure = [
        cprm.read(f"Peru {each} {verb}.").about().failure for each in ("did not", "is about to", "did")
    ]
    assert failure == sorted(failure)


def test_a_modifier_scales_the_schemas_own_degree():
    verbs = ("dipped slightly", "dipped", "plunged", "plunged sharply")
    worse = [belief(f"Peru's exports {each}.", "Peru", "outlook")["worse"] for each in verbs]
    assert worse == sorted(set(worse))


def test_contrast_pairs_are_ordered():
    def measured(pair, side):
        view = cprm.read(pair[side]).about(pair["about"])
        return view.outlook.get(pair["measure"]) or getattr(view, pair["measure"])

    pairs = [json.loads(line) for line in PAIRS.read_text(encoding="utf-8").splitlines()]
    assert sum(measured(each, "higher") > measured(each, "lower") for each in pairs) >= 0.95 * len(pairs)


@pytest.mark.parametrize(
    ("verb", "schema"),
    [("outscored", "Defeat"), ("enslaved", "Shackle"), ("mugged", "Raid"), ("assassinated", "Kill")],
)
def test_an_unlisted_verb_finds_its_schema(verb, schema):
    assert not {verb[:-1], verb[:-2], verb[:-3]} & reader().knowledge.triggers.keys()
    assert cprm.read(f"Chile has {verb} Peru.").events[-1].schema == schema
