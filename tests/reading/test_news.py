import itertools
import textwrap

import pytest

import cprm

ARTICLE = """Norvex Profit Jumps As Dalby Stumbles
LONDON (Newswire) - Norvex Steel Corp. (NYSE: NVX) said that its profit rose 38%, while Dalby Motors, Inc.
warned that its losses were widening.

NVX shares surged. Norvex has raised its outlook. Dalby has been struggling since spring, and the carmaker's
costs are soaring.

International Paper Machines will hold its annual meeting in May. IPM is based in Ohio."""


def likeliest(belief):
    return max(belief, key=belief.get)


@pytest.mark.parametrize(
    ("text", "outlooks"),
    [
        ("Norvex profit up 38%", {"Norvex": "better"}),
        ("Norvex loss narrows", {"Norvex": "better"}),
        ("Norvex loss widens as costs soar", {"Norvex": "worse"}),
        ("Norvex to cut jobs", {"Norvex": "worse"}),
        ("Norvex sales fall: Report", {"Norvex": "worse"}),
        ("Norvex appoints a new chairman", {"Norvex": "same"}),
        ("Norvex slides 4% as Dalby Bank sells stake", {"Norvex": "worse", "Dalby Bank": "same"}),
        ("Norvex is losing customers to Dalby.", {"Norvex": "worse", "Dalby": "better"}),
        ("Norvex's profit was $5m, against $8m a year ago.", {"Norvex": "worse"}),
        ("Norvex's loss was $5m, against $8m a year ago.", {"Norvex": "better"}),
    ],
)
@pytest.mark.parametrize(
    "change", [str, str.title, str.upper, lambda text: textwrap.fill(text, 14).replace("'", "\u2019")]
)
def test_news_is_read_alike_however_it_is_set(text, outlooks, change):
    reading = cprm.read(change(text))
    assert {name: likeliest(reading.about(name).outlook) for name in outlooks} == outlooks


@pytest.mark.parametrize(
    ("text", "attribute", "value"),
    [
        ("Norvex's costs are soaring.", "costs", "high"),
        ("Norvex's costs are soaring.", "profit", "low"),
        ("Norvex's sales were $9m, compared with $7m.", "revenue", "high"),
        ("Norvex beats forecasts", "surprise", "beaten"),
        ("Norvex fined over emissions", "litigation", "high"),
        ("Norvex has changed its strategy.", "aim", "changed"),
        ("Norvex met its target.", "goal", "reached"),
        ("Norvex is running out of cash.", "resources", "low"),
        ("Tariffs are strangling Norvex.", "perspective", "undergoing"),
        ("Norvex has crushed its debt.", "perspective", "acting"),
    ],
)
def test_the_target_domain_follows_the_text(text, attribute, value):
    view = cprm.read(text).about("Norvex")
    assert len(view.timeline[0]) >= 40
    assert view.timeline[view.now][attribute][value] > 0.6


def test_a_forecast_is_kept_apart_from_the_report():
    view = cprm.read("Norvex expects its sales to recover. Its profit has collapsed.").about("Norvex")
    assert [(each.forecast, each.tick > view.now) for each in view.inferences] == [
        (False, False),
        (True, True),
    ]
    assert likeliest(view.forecast) == "better"
    assert likeliest(view.timeline[view.now]["outlook"]) == "worse"
    assert likeliest(cprm.read("Norvex's sales have recovered.").about().forecast) == "same"


def test_an_article_has_one_course_for_each_firm_under_any_of_its_names():
    reading = cprm.read(ARTICLE)
    for names, outlook in (
        (["Norvex", "NVX", "Norvex Steel Corp."], "better"),
        (["Dalby", "Dalby Motors, Inc.", "the carmaker"], "worse"),
        (["IPM", "International Paper Machines"], "same"),
    ):
        assert {reading.about(name) for name in names} == {reading.about(names)}
        assert likeliest(reading.about(names).outlook) == outlook
    assert len(reading.views) == 2


def test_aliases_that_only_the_user_knows_share_a_course():
    reading = cprm.read("Norvex stumbled. Big Anvil has since recovered.")
    both = reading.about(["Norvex", "Big Anvil"])
    assert [event.lemma for event in both.events] == ["stumble", "recover"]
    assert both.difficulty < 0.5 < reading.about("Norvex").difficulty


def test_word_evidence_goes_through_the_network_and_is_shown():
    view = cprm.read("Norvex a top pick, attractive at these levels: Analyst").about("Norvex")
    assert view.informed and view.outlook["better"] > 0.6
    assert "Learned word evidence favours better" in view.why()
    assert view.difficulty < cprm.read("Norvex looks bearish, avoid it: Analyst").about("Norvex").difficulty
    last = view._course.ticks - 1
    solved = view._course._strand(view._course._class_of["outlook"]).posterior("outlook", last)
    assert list(view.outlook.values()) == pytest.approx(solved.tolist())


def test_many_texts_are_taken_lazily_and_a_bad_one_loses_no_other():
    endless = cprm.read_many(itertools.repeat("Norvex profit up 38%"))
    assert len(list(itertools.islice(endless, 5))) == 5
    read = []
    with pytest.raises(cprm.Error, match="cannot read"):
        read.extend(cprm.read_many(["Norvex falls"] * 5 + [None]))
    assert len(read) == 5


@pytest.mark.parametrize(
    ("text", "name", "outlook"),
    [
        ("Norvex files for Chapter 11", "Norvex", "worse"),
        ("Norvex emerges from Chapter 11", "Norvex", "better"),
        ("Norvex avoids bankruptcy", "Norvex", "better"),
        ("Norvex fails to avoid bankruptcy", "Norvex", "worse"),
        ("Norvex cuts 500 jobs to avoid bankruptcy", "Norvex", "worse"),
        ("Judge dismisses lawsuit against Norvex", "Norvex", "better"),
        ("Judge refuses to dismiss lawsuit against Norvex", "Norvex", "worse"),
        ("Dalby's lawsuit against Norvex is dismissed", "Norvex", "better"),
        ("Court overturns $5 million fine against Norvex", "Norvex", "better"),
        ("Norvex ceases trading after 90 years", "Norvex", "worse"),
        ("Inflation in Turkey hits record high", "Turkey", "worse"),
        ("Brazil inflation slows to three-year low", "Brazil", "better"),
        ("Complaints about Norvex surged last year.", "Norvex", "worse"),
        ("Debts at Marrow Bank rise", "Marrow Bank", "worse"),
        ("Norvex's profit nearly doubled.", "Norvex", "better"),
        ("Norvex lost $310m last year.", "Norvex", "worse"),
        ("Norvex narrowed its $5 million loss.", "Norvex", "better"),
    ],
)
def test_what_befalls_a_burden_turns_round_for_its_actor(text, name, outlook):
    assert cprm.read(text).about(name).outlook[outlook] > 0.5


@pytest.mark.parametrize("rival", ["Norvex's rival Dalby", "Norvex's main competitor Dalby"])
def test_a_firm_does_not_share_the_fate_of_its_rival(rival):
    reading = cprm.read(f"{rival} collapsed.")
    assert reading.about("Dalby").outlook["worse"] > 0.8
    assert not reading.about("Norvex").informed


def test_never_more_is_no_denial():
    assert cprm.read("Norvex has never been more profitable.").about().difficulty < 0.15
    assert cprm.read("Norvex has never been profitable.").about().difficulty > 0.3


def test_a_near_miss_in_a_long_sentence_did_not_happen():
    text = "Meanwhile Ireland, which almost collapsed, is back on its feet after many years of hard work."
    assert cprm.read(text).event_at(text.index("collapsed")).happened <= 0.1 + 1e-9


def test_a_name_is_found_however_its_accents_are_stored():
    assert cprm.read("Ne\u0301mex is stumbling.").about("N\u00e9mex").difficulty > 0.5


@pytest.mark.parametrize("phrase", [5, [None], b"Norvex"])
def test_a_phrase_must_be_text(phrase):
    with pytest.raises(cprm.Error, match="cannot look for"):
        cprm.read("Norvex is stumbling.").about(phrase)
