import math

import pandas as pd
import pytest

import cprm


def coin(values):
    return cprm.CoordinatedBuilder().dynamic("heads", values, [0.2, 0.8])


def test_an_index_may_number_the_ticks(workshop):
    frame = pd.DataFrame({"tick": [0, 4], "m1.noise": ["loud", "quiet"]})
    assert workshop.filter(frame.set_index("tick")).to_dict() == workshop.filter(frame).to_dict()


def test_cells_of_mixed_kinds_in_a_data_frame(workshop):
    rows = [{"m1.noise": {"loud": 1, "quiet": 0.5}}, {"m1.fail": True}, {"m1.fail": 1}]
    assert workshop.filter(pd.DataFrame(rows)).log_evidence == workshop.filter(rows).log_evidence


@pytest.mark.parametrize("values", [("no", "yes"), (0, 1), (False, True), ("off", "on")])
@pytest.mark.parametrize("cells", [(True, True, False), (1.0, 1.0, 0.0), ("Yes", "yes", "NO")])
def test_yes_and_no_in_any_spelling(values, cells):
    track = coin(values).build().filter(pd.DataFrame({"heads": cells}))
    assert track.log_evidence == pytest.approx(math.log(0.8 * 0.8 * 0.2))


def test_a_number_is_no_truth_value_among_other_numbers():
    with pytest.raises(cprm.Error, match="unknown state"):
        coin((1, 2)).build().filter([{"heads": 0}])


def test_a_likelihood_of_a_stated_value_counts(model_of):
    model = model_of("class A\n  dynamic x: a, b\n    0.2 0.8\ninstance one: A\n  x = a")
    assert model.filter([{"one.x": {"a": 0.5, "b": 1}}]).log_evidence == pytest.approx(math.log(0.1))


def test_an_attribute_named_like_a_transition():
    model = coin("ab").place("p", 1).transition("heads", "p", rate=1).build()
    assert model.filter([{"heads": "a"}, {"heads": "b"}]).log_evidence == pytest.approx(math.log(0.16))


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda model: model.filter([{}], do=[1]), "needs its tick"),
        (lambda model: model.filter([{}], do={0: {"m1.working": 1}}), "cannot be set"),
        (lambda model: model.filter([{"m1.fail": {}}]), "no likelihood"),
        (lambda model: model.filter([{"m1.fail": {0: 1, 10**6: 1}}]), "firings in a tick"),
        (lambda model: model.filter([{}])["m1.wear"], "not a tick"),
        (lambda model: model.sample(1, seed=-1), "seed"),
        (lambda model: model.tracker().observe("loud"), "not a row"),
        (lambda model: model.tracker().observe({}, "low"), "no intervention"),
        (lambda _: cprm.CoordinatedBuilder().continuous("x", 3), "no normal"),
        (lambda _: cprm.CoordinatedBuilder().continuous("x", (0, 1)).place("x").build(), "both"),
    ],
)
def test_mistakes_in_a_call(workshop, ask, cause):
    with pytest.raises(cprm.Error, match=cause):
        ask(workshop)


@pytest.mark.parametrize(("rate", "count"), [(1, 40), (1, 100), (100, 0), (400, 3)])
def test_a_lull_or_a_burst_of_firings_has_its_own_probability(model_of, rate, count):
    model = model_of(f"place p = 1\ntransition t: p -> p\n  rate {rate}")
    poisson = count * math.log(rate) - rate - math.lgamma(count + 1)
    assert model.filter([{}, {"t": count}]).log_evidence == pytest.approx(poisson, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "ticks"), [("m1.noise,m2.noise\nloud,\n,\n", 2), ("tick,m1.noise\n0,loud\n,\n", 1)]
)
def test_an_empty_row_is_a_tick_only_if_rows_are_not_numbered(workshop, tmp_path, caplog, text, ticks):
    (tmp_path / "rows.csv").write_text(text)
    assert len(workshop.filter(cprm.load(tmp_path / "rows.csv"))) == ticks
    assert ("an empty row" in caplog.text) == (ticks == 2)
