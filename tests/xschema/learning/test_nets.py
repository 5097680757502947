import json
import math
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import gamma

import cprm
from cprm.xschema.learning.nets import learn
from cprm.xschema.parts import Delay

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
LINE = """
    net Line
      place new = 1, open, closed, lost
      transition begin: new -> open
        rate 1
      transition close: open -> closed
        rate 1
      transition lose: open -> lost
        rate 1
"""


def rows(*events):
    return [dict(zip(("case", "activity", "timestamp"), each, strict=True)) for each in events]


def simulated(net, until, runs, without=(), seed=0):
    log = net.simulate(until, runs=runs, seed=seed, log=True, workers=1).log
    return [each for each in log if each.activity not in without]


def holds(fit, truth):
    return {name: fit[name].low < value < fit[name].high for name, value in truth.items()} == dict.fromkeys(
        truth, True
    )


@pytest.fixture(scope="module")
def shop():
    return cprm.load(EXAMPLES / "repair_shop.cprm")


def test_unfinished_cases_are_censored(net_of):
    log = rows((1, "begin", 1), (1, "close", 3), (2, "begin", 2), (3, "begin", 4), (3, "close", 10))
    net = net_of(LINE)
    fit = learn(net, log, prior=0).fit
    assert (fit["begin"].value, fit["close"].value) == pytest.approx((3 / 7, 2 / 16))
    assert fit["close"].interval == pytest.approx(gamma.ppf([0.025, 0.975], 2, scale=1 / 16), rel=1e-3)
    assert fit.log_likelihood == pytest.approx(3 * math.log(3 / 7) + 2 * math.log(2 / 16) - 5)
    assert learn(net, log, prior=0, until="last").fit["close"].value == pytest.approx(2 / 8)
    assert learn(net, log, prior=0, until={1: 3, 2: 4, 3: 12}).fit["close"].value == pytest.approx(2 / 10)
    assert learn(net, log, prior=0, until=12, cases=4).fit["begin"].value == pytest.approx(3 / 19)
    late = learn(net, log, prior=0, start="first").fit
    assert late["close"].value == pytest.approx(2 / 16) and "begin" in late.kept


def test_misfits_can_be_left_out(net_of):
    log = rows((1, "begin", 1), (1, "close", 3), (2, "close", 2), (2, "begin", 4))
    fit = learn(net_of(LINE), log, skip_misfits=True, until="last", unit="days").fit
    assert fit.data == "2 events of 1 case"
    assert all(any(part in note for note in fit.notes) for part in ("left out: 2", "too high", "count days"))


def test_what_never_fired_stays_possible(net_of):
    fit = learn(net_of(LINE), rows((1, "begin", 1), (1, "close", 101))).fit
    assert fit["lose"].low == 0 < fit["lose"].value < 0.01 < fit["lose"].high < 0.04
    assert any("never to have fired" in note for note in fit.notes)


@pytest.mark.parametrize("without", [(), ("begin", "simple", "needs_part", "fetch"), ("fail", "fetch")])
def test_a_net_from_its_own_log(shop, without, tmp_path):
    log = simulated(shop, 1000, 20, without)
    learned = learn(shop.with_parameters(failure_rate=0.5), log, level=0.999, fixed="simple")
    assert holds(learned.fit, {"failure_rate": 0.1, "fetch": 0.5, "fix": 1, "needs_part": 1})
    assert learned.fit["failure_rate"].high < 0.11 and learned.fit["fetch"].high < 0.8
    assert learned.fit.converged and learned.fit.exact and learned.values()["machines"] == 4
    cprm.save(learned, tmp_path / "learned.cprm")
    assert cprm.load(tmp_path / "learned.cprm") == learned
    assert json.loads(json.dumps(learned.fit.to_dict(), allow_nan=False))["kept"] == {"simple": "as asked"}


def test_the_order_of_rows_makes_no_difference(shop):
    log = simulated(shop, 100, 3)
    assert learn(shop, random.Random(0).sample(log, len(log))).fit.to_dict() == learn(shop, log).fit.to_dict()


def test_intervals_are_honest_about_silent_transitions(shop):
    unseen, truth = ("begin", "simple", "needs_part", "fetch"), {"failure_rate": 0.1, "fetch": 0.5, "fix": 1}
    fits = [learn(shop, simulated(shop, 400, 10, unseen, seed), level=0.8).fit for seed in range(30)]
    assert 0.68 < np.mean([holds(fit, {name: value}) for fit in fits for name, value in truth.items()]) < 0.92


def test_which_numbers_are_learned(net_of):
    text = """
        net Mixed
          parameter size = 3, mu = {}, mean = {}, effect = {}, share = {}, twice = 2 * mu
          place a = size, b, c
          transition up: a -> b
            rate {} if a == size else {} * a
          transition down: b -> c
            rate twice + {} * exp(effect * b)
          transition slow: b -> a
            rate b / mean
          transition left: c -> a
            weight share
          transition right: c -> a
            weight 1 - share
          transition idle: a -> a
            rate mu
    """
    names = ["mu", "mean", "effect", "share", "up if a == size", "up otherwise", "down"]
    truth = dict(zip(names, [0.2, 4, -0.4, 0.8, 2, 0.7, 1.5], strict=True))
    log = simulated(net_of(text.format(*truth.values())), 3000, 5)
    fit = learn(net_of(text.format(1, 1, 0, 0.5, 1, 1, 1)), log, level=0.999).fit
    assert list(fit) == names and holds(fit, truth) and fit["share"].high < 0.83


def test_subnets_colours_and_stages(net_of):
    text = """
        colour side = left, right
        net Trip
          place away = 1, back
          transition drive: away -> back
            delay erlang(3, {})
        net Depot
          place ready(side) = (all)
          place loaded
          transition load: ready(s) -> ready(s) + loaded
            for s in side
            rate {}
          transition trip: loaded ->
            runs Trip until back
    """
    log = simulated(net_of(text.format(6, 0.3)), 2000, 2)
    learned = learn(net_of(text.format(1, 1)), log, level=0.999)
    assert holds(learned.fit, {"load": 0.3, "trip.drive": 6}) and learned.fit.exact
    assert learned.transitions[1].call.net.transitions[0].delay.arguments == (
        3,
        learned.fit["trip.drive"].value,
    )


def test_other_delays_are_kept_and_said_to_be(net_of):
    net = net_of(LINE.replace("closed\n        rate 1", "closed\n        delay uniform(1, 2)"))
    learned = learn(net, simulated(net, 50, 500), level=0.999)
    assert holds(learned.fit, {"lose": 1}) and learned.transitions[1] == net.transitions[1]
    assert not learned.fit.exact and "close" in learned.fit.to_dict()["method"]


def test_tokens_seen_at_ticks(net_of):
    text = "net Switch\n  place off = 1, on\n  transition up: off -> on\n    rate {}\n"
    text += "  transition down: on -> off\n    rate {}"
    draw, on, seen = random.Random(1), 0, []
    for _ in range(4000):
        seen.append({"on": on} if draw.random() < 0.7 else {})
        on = int(draw.random() < 0.4 + (on - 0.4) * math.exp(-0.5))
    assert holds(learn(net_of(text.format(1, 1)), seen, level=0.999).fit, {"up": 0.2, "down": 0.3})
    dated = [{"run": run, "tick": tick, **row} for run in "ab" for tick, row in enumerate(seen[:50]) if row]
    twice = learn(net_of(text.format(1, 1)), [seen[:50]] * 2).fit
    assert learn(net_of(text.format(1, 1)), dated).fit.log_likelihood == pytest.approx(twice.log_likelihood)


@pytest.mark.parametrize("name", ["running-example", "ex1"])
def test_a_mined_net_in_seconds(shared, name):
    net, draw = cprm.load(shared / f"data/nets/prom-pm4py/{name}.pnml"), random.Random(1)
    truth = {each.name: draw.uniform(1, 4) / 3600 for each in net.transitions}
    timed = tuple(each._replace(delay=Delay("exponential", (truth[each.name],))) for each in net.transitions)
    log = simulated(
        replace(net, transitions=timed), 1e5, 300, [each for each in truth if re.match("tau", each)]
    )
    fit = learn(net, log, level=0.999).fit
    assert sum(holds(fit, {each: rate}) for each, rate in truth.items()) >= len(truth) - 1


def test_a_net_too_large_to_list(shared):
    net = cprm.load(shared / "data/nets/gspn-classic/kanban-6.pnpro")
    log = simulated(net, 1500, 1)
    truth = {name: each.value for name, each in learn(net, log, iterations=0).fit.items()}
    assert len(truth) == 16 and holds(learn(net, log, level=0.9999).fit, truth)


@pytest.mark.parametrize(
    ("events", "options", "message"),
    [
        ([(1, "begin", 1), (1, "clsoe", 2)], {}, "row 1 .*unknown activity 'clsoe'. Did you mean 'close'"),
        (
            [(1, "begin", 1), (1, "begin", 2)],
            {},
            "row 1 .*case 1, begin at 2.0 is impossible.*expects close, lose",
        ),
        ([(1, "begin", 1)], {"fixed": ["begni"]}, "Did you mean 'begin'"),
        ([(1, "begin", 1)], {"silent": ["begin"]}, "said to be silent"),
        ([(1, "begin", 1)], {"untill": 3}, "Did you mean 'until'"),
        ([(1, "begin", 5)], {"until": 3}, "after `until`"),
        ([(1, "begin", 1e308)], {}, "too large"),
        ([(1, "begin", 1)], {"level": 95}, "level cannot be"),
        ([(1, "begin", 1)], {"prior": -1}, "prior cannot be"),
        ([(1, "begin", 1.7e9), (1, "close", 1.7e9 + 60)], {}, "share a clock"),
        ([(1, "begin", 1)], {"columns": "case"}, "Give a dict"),
        ([(1, "begin", 1)], {"silent": 3}, "no list of names"),
        ([], {}, "no data"),
    ],
)
def test_mistakes(net_of, events, options, message):
    with pytest.raises(cprm.Error, match=message):
        learn(net_of(LINE), rows(*events), **options)
