import dataclasses
import json
import random

import pytest

import cprm
from cprm.api.reading import reader
from cprm.reading.courses.simulation import Simulation


@pytest.fixture(scope="module")
def india(shared):
    paper = next((shared / "papers").glob("000_*.txt")).read_text(encoding="utf-8")
    return next(line for line in paper.splitlines() if line.startswith("In 1991"))


def test_the_passage_of_the_paper(india):
    view = cprm.read(india).about("India")
    ticks = {each.events[0].lemma: each.tick for each in view.inferences}
    began, eased, early, now = (
        view.timeline[ticks[word]] for word in ("set", "stranglehold", "stride", "stumble")
    )
    assert view.timeline[0]["status"]["planned"] > 0.5 < began["status"]["ongoing"]
    assert began["policy"]["liberalization"] > 0.8 < began["pressure"]["yes"]
    assert began["constraint"]["tight"] > 0.5 < eased["constraint"]["loose"]
    assert early["progress"]["high"] > 0.8
    assert now["status"]["ongoing"] > 0.8 < view.difficulty
    assert [view.trajectory[tick]["difficulty"] for tick in (ticks["stride"], view.now)] == ["no", "yes"]
    before = cprm.read(india[: india.index(", the Government is")].replace("While great", "Great")).about(
        "India"
    )
    recovered = cprm.read(f"{india} It has since regained its footing.").about("India")
    assert before.failure + 0.2 < view.failure > recovered.failure + 0.2
    assert all(word in view.why() for word in ("stumbling", "Stumble", "Fall", "DifficultyIsUnsteadiness"))


@pytest.mark.parametrize(
    "text",
    [
        "The toddler stumbled.",
        "The toddler stumbled in his efforts to walk, but he recovered.",
        "The minister tripped on the stairs.",
        "The old bridge collapsed and the river rose.",
        "The weather was pleasant and we ate sandwiches.",
        "qwfp zxcv 12 %%",
        " \n",
        "a" * 200,
        "",
    ],
)
def test_what_is_literal_or_unknown_says_nothing_of_any_actor(text):
    reading = cprm.read(text)
    assert reading.views == ()
    assert not any(event.metaphor for event in reading.events)
    assert reading.about() is None or not reading.about().informed


@pytest.mark.parametrize(
    ("text", "outlooks"),
    [
        ("Peru is racing ahead while Chile is stuck.", {"Peru": "better", "chile": "worse"}),
        ("Peru is on the brink of recovery.", {"Peru": "better"}),
        ("Peru is out of the woods.", {"Peru": "better"}),
        ("Tariffs are strangling Norvex.", {"Norvex": "worse"}),
        ("Profits at Norvex are soaring.", {"Norvex": "better"}),
        ("Costs at Norvex are soaring.", {"Norvex": "worse"}),
        ("The central bank has crushed inflation.", {"central bank": "better"}),
        ("Peru is recovering after it stumbled last year.", {"Peru": "better"}),
        ("Peru is stumbling. Last year it raced ahead.", {"Peru": "worse"}),
        (
            "Peru's economy is marching toward collapse.",
            {"Peru": "worse", "the economy": None, "economy": "worse"},
        ),
    ],
)
def test_each_actor_has_its_own_course(text, outlooks):
    reading = cprm.read(text)
    views = {name: reading.about(name) for name in outlooks}
    assert {
        name: view and max(view.outlook, key=view.outlook.get) for name, view in views.items()
    } == outlooks


def test_a_plain_statement_is_direct_evidence_that_spreads_in_time():
    reading = cprm.read("Growth is high.")
    prior = cprm.read("Peru exists.").about("Peru").timeline[0]
    before, now, later = reading.about().timeline
    assert reading.event_at(10).metaphor is None
    assert now["growth"]["high"] > before["growth"]["high"] > prior["growth"]["high"]
    assert later["inflation"]["high"] > prior["inflation"]["high"]
    assert reading.about().entity.mentions == ()


@pytest.mark.parametrize(
    ("text", "policy"),
    [
        ("America is stumbling.", "liberalization"),
        ("Peru is stumbling. It is a closed economy.", "protection"),
    ],
)
def test_background_holds_at_tick_zero(text, policy):
    assert cprm.read(text).about().timeline[0]["policy"][policy] > 0.7


def test_the_net_reads_the_actor_and_gives_the_sequels():
    sequels = cprm.read("Peru is stumbling.").events[0].sequels
    assert sequels["Fall"] > sequels["Steady"] > 0
    assert sequels["Fall"] + sequels["Steady"] < 1
    assert cprm.read("Peru almost stumbled.").events[0].sequels == {}


def test_an_unlisted_verb_is_reached_through_its_sense_or_frame():
    assert not {"deface", "cudgel"} & reader().knowledge.triggers.keys()
    for text, schema in (
        ("Tariffs have defaced Peru.", "Injure"),
        ("Tariffs have cudgelled Peru.", "Strike"),
    ):
        assert cprm.read(text).about("Peru").events[-1].schema == schema
    assert not cprm.read("The company published its accounts and appointed a director.").views


@pytest.mark.parametrize(
    ("text", "well", "ill"),
    [
        ("Peru fell into a recession. Pulled out by Chile. Cuba is sinking.", "Peru", "Cuba"),
        ("Peru and Chile both stumbled. The former recovered. The latter collapsed.", "Peru", "Chile"),
        ("Peru's tax reform has stalled. Its housing plan is racing ahead.", "housing plan", "tax reform"),
        ("The yen is soaring, while the peso is plunging.", "yen", "peso"),
        ("Peru fell ill, but the patient has recovered. Debt is a millstone for Cuba.", "Peru", "Cuba"),
        ("Peru is in robust shape. The storm dealt a heavy blow to Norvex.", "Peru", "Norvex"),
        ('"We are thriving," Norvex said. Opponents have blocked Peru\'s path.', "Norvex", "Peru"),
    ],
)
def test_each_has_its_own_fate(text, well, ill):
    reading = cprm.read(text)
    assert reading.about(well).informed
    assert reading.about(well).difficulty < 0.5 < reading.about(ill).difficulty


def test_a_change_of_state_is_motion():
    assert cprm.read("Peru tipped into recession.").event_at(5).metaphor == "StatesAreLocations"
    assert cprm.read("The cart tipped into the pond.").event_at(9).metaphor is None


def test_any_word_of_an_idiom_finds_its_event():
    reading = cprm.read("Peru has cleared a hurdle.")
    assert reading.event_at(19) is reading.event_at(9) is not None


def test_invisible_characters_change_nothing():
    reading = cprm.read("\ufeffPeru is stum\u00adbling.")
    assert reading.about("Peru").difficulty == cprm.read("Peru is stumbling.").about("Peru").difficulty
    assert reading.event_at(9).span == (9, 19)


def test_what_barely_happens_still_happens():
    reading = cprm.read("Peru is barely crawling.")
    assert reading.events[0].happened > 0.9
    assert reading.about("Peru").difficulty > 0.5


def test_a_patient_in_a_country_is_not_the_country():
    assert not cprm.read("In France the patient recovered after the operation.").views


def test_aliases_and_absent_names():
    reading = cprm.read("Norvex is sinking.")
    assert reading.about(["NVX", "norvex"]).informed
    assert reading.about("Nor") is None
    assert reading.about("") is None


def test_every_bundled_schema_takes_every_mark():
    knowledge = reader().knowledge
    assert sum(each.domain is not None for each in knowledge.schemas.values()) >= 25
    assert sum(not one.literal for each in knowledge.schemas.values() for one in each.own_maps) >= 20
    for schema in knowledge.schemas.values():
        simulation = Simulation(knowledge, schema, (), tuple((mark, 0.1) for mark in knowledge.marks))
        assert simulation.summary[1:].sum(axis=0).tolist() == [1] * len(simulation.markings)
        assert simulation.step(None)[1].values.sum(axis=-1) == pytest.approx(1)


def test_a_long_story_keeps_its_precision():
    view = cprm.read("Peru stumbled. Peru recovered. " * 300 + "Peru is stumbling.").about("Peru")
    assert view.now == 601
    assert view.difficulty == pytest.approx(
        cprm.read("Peru stumbled. Peru recovered. " * 9 + "Peru is stumbling.").about().difficulty, abs=1e-3
    )


@pytest.mark.parametrize("seed", range(4))
def test_word_salad_is_read_without_fault(seed):
    knowledge, draw = reader().knowledge, random.Random(seed)
    words = [*knowledge.triggers, *knowledge.nouns, *(word for _, word in knowledge.operators)]
    glue = [
        *[
            "the",
            "of",
            "to",
            "is",
            "not",
            "it",
            "its",
            "and",
            "that",
            "which",
            "by",
            "has",
            "in",
            "Peru",
            "Norvex",
            ",",
            ".",
            "?",
            "'s",
        ]
    ] * 60
    for _ in range(40):
        reading = cprm.read(" ".join(draw.choices(words + glue, k=draw.randint(1, 60))))
        assert all(sum(event.phase.values()) == pytest.approx(1) for event in reading.events)
        json.dumps(reading.to_dict(), allow_nan=False)


def test_results_are_immutable():
    with pytest.raises(dataclasses.FrozenInstanceError):
        cprm.read("Peru is stumbling.").events[0].happened = 0


def test_many_texts_give_the_same_readings_on_any_number_of_workers():
    texts = ["Peru is stumbling.", "", "Chile has recovered."] * 2
    expected = [cprm.read(text).to_dict() for text in texts]
    for workers in (1, 2):
        assert [each.to_dict() for each in cprm.read_many(iter(texts), workers=workers)] == expected
