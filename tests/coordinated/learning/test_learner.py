import random
import textwrap
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cprm
from cprm.coordinated.learning import sequences
from cprm.coordinated.learning.sensors import Sensors
from cprm.coordinated.learning.sequences import Sequences
from cprm.coordinated.logs import track
from cprm.coordinated.logs.numbers import Numbers
from cprm.coordinated.model import CoordinatedModel
from cprm.inference.temporal import dense, interface

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
WEATHER = """
    clock step
    dynamic sky: clear, grey
      initially: 0.6 0.4
      when previous.sky == clear: 0.8 0.2
      otherwise: 0.3 0.7
    dynamic coat: off, on
      when sky == clear: 0.9 0.1
      otherwise: 0.25 0.75
"""
PUMP = """
    clock {}
    parameter mend = 0.8
    class Pump
      parameter base = 0.2
      place up = 1, down, choosing
      attribute make: old, new
        0.4 0.6
      transition stop: up -> choosing
        rate base * (2 if seal == worn else 1) + 0.1
      transition restart: choosing -> up
        weight 2 if make == new else 0.5
      transition stay: choosing -> down
      transition fix: down -> up
        {}
        sets seal = sound
      dynamic seal: sound, worn
        initially: 0.9 0.1
        when previous.seal == worn: 0.05 0.95
        when make == old: 0.7 0.3
        otherwise: 0.9 0.1
      dynamic leak: no, yes
        initially: 0.5 0.5
        when previous.seal == worn and up: 0.2 0.8
        otherwise: 0.9 0.1
    class Spare extends Pump
    instance a: Pump
    instance b: Spare
"""


def loaded(tmp_path, text):
    (path := tmp_path / "model.cprm").write_text("cprm 1\n" + textwrap.dedent(text))
    return cprm.load(path)


def with_gaps(model, ticks, runs, ends, seed=1):
    draw = random.Random(seed)
    return [
        [
            {name: value for name, value in tick.items() if name.endswith(ends) and draw.random() > 0.2}
            for tick in run
        ]
        for run in model.sample(ticks, runs=runs, seed=seed)
    ]


def missed(fit, truth):
    return [name for name, each in fit.items() if not each.low <= truth[name].value <= each.high]


def test_expected_counts_against_enumeration(tmp_path):
    seen = ["on", None, "off", "on"]
    first, moves, coats = (
        np.array([0.6, 0.4]),
        np.array([[0.8, 0.2], [0.3, 0.7]]),
        np.array([[0.9, 0.1], [0.25, 0.75]]),
    )
    total, counts = 0.0, np.zeros(10)
    for path in product((0, 1), repeat=4):
        used = [path[0], *(2 + 2 * one + other for one, other in pairwise(path))]
        used += [6 + 2 * sky + (coat == "on") for sky, coat in zip(path, seen, strict=True) if coat]
        chance = np.concatenate([first, moves, coats], axis=None)[used].prod()
        total, counts = total + chance, counts + chance * np.bincount(used, minlength=10)
    fit = loaded(tmp_path, WEATHER).learn([{"coat": each} for each in seen], iterations=0).fit
    assert fit.log_likelihood == pytest.approx(np.log(total))
    assert [each.counted for each in fit.values()] == pytest.approx(counts / total)


@pytest.mark.parametrize(
    ("clock", "delay"), [("timed, tick 0.7", "delay erlang(2, mend)"), ("step", "rate mend")]
)
def test_slopes_against_filtering_a_changed_model(tmp_path, clock, delay):
    model = loaded(tmp_path, PUMP.format(clock, delay))
    data = with_gaps(model, 12, 2, ("leak", "a.up"))
    data[0] += [{}, {}, {"a.stop": 1, "b.fix": False}, {"b.seal": {"sound": 0.3, "worn": 0.9}}]
    numbers = Numbers(model.specification)
    sensors = Sensors(model.specification, numbers.coded, numbers.opening, ())
    unknowns, entries = numbers.opening.unknowns, numbers.entries(()).values
    counts = Sequences(model, numbers, sensors, list(map(model.encode, data))).counts(
        {each.symbol.text: each.value for each in unknowns.values()}, entries
    )

    def log(values, table):
        changed = CoordinatedModel(numbers.learned(values, table))
        return sum(changed.filter(each).log_evidence for each in data)

    base = log({}, entries)
    assert counts.log_likelihood == pytest.approx(base, abs=1e-9)
    assert {"mend", "Pump.base", "Pump.stop", "Pump.restart otherwise"} <= unknowns.keys()
    for at, (name, each) in enumerate(unknowns.items()):
        slope = (log({name: each.value * np.exp(1e-6)}, entries) - base) / 1e-6
        assert counts.gains[at] - counts.losses[at] == pytest.approx(slope, abs=1e-4)
    for at in range(0, len(entries), 2):
        shift = 1e-7 * (np.eye(len(entries))[at] - np.eye(len(entries))[at + 1])
        slope = counts.entries[at] / entries[at] - counts.entries[at + 1] / entries[at + 1]
        assert slope == pytest.approx((log({}, entries + shift) - base) / 1e-7, abs=1e-3)


def test_the_workshop_from_its_own_sequences(tmp_path):
    model = cprm.load(EXAMPLES / "workshop.cprm")
    data = with_gaps(model, 150, 20, ("noise", "working"))
    text = (EXAMPLES / "workshop.cprm").read_text().removeprefix("cprm 1")
    for old, new in [
        ("0.1 if", "0.3 if"),
        ("0.6", "0.4"),
        ("rate 0.8", "rate 3"),
        ("0.9 0.1", "0.7 0.3"),
        ("0.98 0.02", "0.5 0.5"),
    ]:
        text = text.replace(old, new)
    learned = loaded(tmp_path, text.replace("otherwise: 0.7 0.3", "otherwise: 0.5 0.5")).learn(
        data, level=0.999
    )
    assert len(learned.fit) == 27 and not missed(learned.fit, model.learn(data, iterations=0).fit)
    assert learned.fit["Machine.fail if wear == low"].high < 0.15 and learned.fit["Machine.fix"].high < 1
    cprm.save(learned, tmp_path / "learned.cprm")
    again = cprm.load(tmp_path / "learned.cprm")
    assert sum(again.filter(each).log_evidence for each in data) == pytest.approx(learned.fit.log_likelihood)


def test_what_is_kept(tmp_path):
    model = loaded(tmp_path, PUMP.format("timed", "rate mend"))
    learned = model.learn(with_gaps(model, 40, 3, "up"), fixed=["base", "Pump.seal", "weights"])
    assert list(learned.fit) == ["Pump.stop", "mend", "Pump.make=old", "Pump.make=new"]
    assert learned.parameters["Pump.base"] == 0.2 and learned.parameters["mend"] == learned.fit["mend"].value
    assert "do not bear" in learned.fit.kept["Pump.leak"] and learned.fit.kept["Pump.seal"] == "as asked"
    for name in ("leak", "seal"):
        old, new = (
            each.specification.skeleton.classes["Spare"].attributes[name] for each in (model, learned)
        )
        assert (old.later.values == new.later.values).all()


def test_one_table_of_several_sequences(tmp_path):
    model = loaded(tmp_path, WEATHER)
    runs = model.sample(20, runs=3)
    cprm.save(runs, tmp_path / "runs.csv")
    fits = [
        model.learn(each).fit
        for each in (runs, cprm.load(tmp_path / "runs.csv"), pd.read_csv(tmp_path / "runs.csv"))
    ]
    assert fits[0].to_dict() == fits[1].to_dict() == fits[2].to_dict()
    grey = sum(run[0]["sky"] == "grey" for run in runs)
    assert fits[0]["sky=grey | initially"].value == pytest.approx((grey + 0.5) / 4)


def test_gaussian_sensors(tmp_path):
    text = (
        WEATHER
        + "    continuous light\n      when sky == clear: normal({}, {})\n      otherwise: normal({}, {})\n"
    )
    text += "    continuous tide\n      initially: normal(0, 1)\n"
    text += "      otherwise: normal(0.5 * previous.tide, 1)\n"
    model = loaded(tmp_path, text.format(900, 100, 500, 150))
    data = with_gaps(model, 2000, 1, ("light", "tide"))
    learned = loaded(tmp_path, text.format(1200, 300, 0, 300)).learn(data, level=0.999)
    assert not missed(learned.fit, model.learn(data, iterations=0).fit)
    assert 880 < learned.fit["light mean if sky == clear"].low < 900 and set(learned.fit.kept) == {
        "tide",
        "coat",
    }
    cprm.save(learned, tmp_path / "learned.cprm")
    assert cprm.load(tmp_path / "learned.cprm").filter(data[0]).log_evidence == pytest.approx(
        learned.fit.log_likelihood
    )


def test_the_pathway_from_its_log():
    model, log = cprm.load(EXAMPLES / "pathway.cprm"), cprm.load(EXAMPLES / "pathway_log.csv")
    learned = model.learn(log, unit="days", level=0.999, fixed="admit")
    assert not missed(learned.fit, model.learn(log, unit="days", iterations=0, fixed="admit").fit)
    assert track(learned, log, unit="days").log_likelihood == pytest.approx(learned.fit.log_likelihood)
    assert learned.fit.log_likelihood > track(model, log, unit="days").log_likelihood


def test_counts_from_a_log_are_those_from_the_same_ticks():
    model = cprm.load(EXAMPLES / "workshop.cprm")
    (seen,) = with_gaps(model, 4, 1, "m1.noise")
    log = [{"case": 1, "activity": "", "timestamp": tick, **row} for tick, row in enumerate(seen)]
    ours = model.learn(log, silent=model.transitions, iterations=0).fit
    theirs = model.learn(seen, iterations=0).fit
    assert ours.log_likelihood == pytest.approx(theirs.log_likelihood)
    for name in (each for each in theirs if "noise" not in each):
        assert ours[name].counted == pytest.approx(theirs[name].counted)


def test_a_log_on_the_step_clock(tmp_path):
    model = loaded(tmp_path, "clock step\nplace new = 1, done\ntransition end: new -> done\n  rate 1")
    log = [{"case": case, "activity": "end", "timestamp": tick} for case, tick in enumerate([1, 4, 2, 5])]
    assert model.learn(log, prior=0).fit["end"].value == pytest.approx(-np.log(1 - 4 / 12), rel=1e-4)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[{}], [{}, {"m1.noise": "lound"}]], {}, "sequence 1, row 1 .*Did you mean 'loud'"),
        ([[{"m1.working": 1}], [{"m1.working": 0}]], {}, "sequence 1, row 0 .*impossible"),
        ([{}], {}, "no values"),
        ([{"m1.noise": "loud"}], {"unit": "days"}, "the log has no column for the case"),
        ([{"m1.noise": "loud"}], {"fixed": ["m1.fail"]}, "unknown name to keep fixed"),
        ("rows.csv", {}, "not a table"),
    ],
)
def test_mistakes(data, options, message):
    with pytest.raises(cprm.Error, match=message):
        cprm.load(EXAMPLES / "workshop.cprm").learn(data, **options)


def test_a_gaussian_rests_on_its_readings():
    builder = cprm.CoordinatedBuilder().dynamic("hot", ["no", "yes"], [0.5, 0.5])
    model = builder.continuous("heat", {"hot": (30, 9), "otherwise": (10, 9)}).build()
    rows = [{"hot": "yes", "heat": each} for each in (29, 30, 32)]
    rows += [{"hot": "no", "heat": each} for each in (8, 9, 10, 11, 12)]
    counted = [each.counted for name, each in model.learn(rows).fit.items() if name.startswith("heat")]
    assert counted == pytest.approx([3, 3, 5, 5])


@pytest.mark.parametrize("runs", [1, 30])
def test_one_matrix_counts_what_the_circuit_does(tmp_path, monkeypatch, runs):
    (tmp_path / "model.cprm").write_text(textwrap.dedent(WEATHER).replace("0.3 0.7", "0 1"))
    model = cprm.load(tmp_path / "model.cprm")
    data = [[{"coat": tick["coat"]} for tick in run] for run in model.sample(12, runs=runs)]
    fits = []
    for call, absent in ((1e-9, (interface.Interface, "read")), (1e99, (dense.Dense, "count"))):
        with monkeypatch.context() as patch:
            patch.setattr(sequences, "_CALL", call)
            patch.setattr(dense, "_STATES", 256 * (call < 1))
            patch.delattr(*absent)
            fits.append(model.learn(data, iterations=3).fit)
    assert fits[0].log_likelihood == pytest.approx(fits[1].log_likelihood)
    for name in fits[0]:
        assert fits[0][name].counted == pytest.approx(fits[1][name].counted)
