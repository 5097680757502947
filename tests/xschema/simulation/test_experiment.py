import dataclasses
import math
import random

import numpy as np
import pytest
from xschema.oracle import queue, random_net

import cprm
from cprm import Error
from cprm.logic.expressions import parse
from cprm.xschema import NetBuilder
from cprm.xschema.net import Delay
from cprm.xschema.program import Lowered
from cprm.xschema.simulation.gates import gated


def agree(estimates, exact, floor=2e-3):
    return all(
        abs(estimates[name] - value) <= 2.5 * estimates[name].error + floor for name, value in exact.items()
    )


@pytest.mark.parametrize("seed", range(40))
def test_runs_end_where_uniformisation_says(seed):
    net = random_net(seed, instantaneous=0.2)
    try:
        exact = net.transient(2)
    except Error:
        net = random_net(seed, instantaneous=0)
        exact = net.transient(2)
    assert agree(net.simulate(2, runs=4000, seed=seed).final_tokens, exact.mean_tokens)


def test_simulation_agrees_with_the_embedded_chain_and_with_stages():
    compared = 0
    for seed in range(300):
        net, draw = random_net(seed, instantaneous=0.2), random.Random(seed)
        delay = draw.choice(
            [Delay("fixed", (0.7,)), Delay("fixed", (parse("0.4 + p0"),)), Delay("erlang", (3.0, 2.0))]
        )
        first = net.transitions[0]._replace(
            delay=delay, servers=1.0, resumes=delay.law == "erlang" and seed % 2
        )
        net = dataclasses.replace(net, transitions=(first, *net.transitions[1:]))
        try:
            exact = net.steady_state()
        except Error:
            continue
        if exact.throughput["t0"] > 0.02:
            simulated = net.simulate(2500, runs=100, warm_up=1000)
            assert exact.exact
            assert agree(simulated.mean_tokens, exact.mean_tokens), seed
            assert agree(simulated.throughput, exact.throughput), seed
            compared += 1
    assert compared > 25


@pytest.mark.parametrize(
    ("delay", "median"),
    [
        ("2.5", 2.5),
        ("uniform(1, 4)", 2.5),
        ("weibull(2, 3)", 3 * math.log(2) ** 0.5),
        ("lognormal(1, 0.5)", math.e),
        ("erlang(2, 4)", 0.419587),
    ],
)
def test_each_delay_has_its_law(delay, median):
    alone = NetBuilder().place("a", 1).transition("t", "a", "a", delay=delay).build()
    assert alone.simulate(20_000, waiting=["a"]).waiting["a"].quantile(0.5) == pytest.approx(
        median, rel=0.012
    )


def test_waits_in_a_queue_are_exponential_and_obey_little():
    result = queue(None, 0.5, rate=1).simulate(200_000, warm_up=100, waiting=["queue"], observe=["queue > 0"])
    waits = result.waiting["queue"]
    assert waits.mean == pytest.approx(result.mean_tokens["queue"] / result.throughput["serve"], rel=1e-3)
    for share in (0.1, 0.5, 0.99):
        assert waits.quantile(share) == pytest.approx(-2 * math.log1p(-share), rel=0.025)
    assert result.observed["queue > 0"] == result.probability("queue") == pytest.approx(0.5, abs=0.005)


def test_intervals_cover_as_often_as_they_say():
    net = queue(4, rate=1)
    truth = net.steady_state().mean_tokens["queue"]
    found = [net.simulate(300, runs=4, warm_up=50, seed=seed).mean_tokens["queue"] for seed in range(600)]
    assert np.mean([abs(each - truth) < each.error for each in found]) == pytest.approx(0.95, abs=0.03)


def test_the_result_depends_on_the_seed_and_not_on_the_cores():
    net = queue(None, 40, delay="lognormal(0, 1)", servers="infinite")
    one, two, other = (net.simulate(500, runs=70, seed=s, workers=w) for s, w in [(1, 1), (1, 3), (2, 1)])
    assert one.to_dict() == two.to_dict()
    assert one.mean_tokens != other.mean_tokens


def test_tokens_arrive_from_outside_and_are_logged(tmp_path):
    net = NetBuilder().place("in", capacity=3).transition("=pack", "in", delay=2, servers=2).build()
    result = net.simulate(10, runs=1, arrivals=[(8, "in", 1), (1, "in", 3)], waiting=["in"], log=True)
    assert [event.timestamp for event in result.log] == [3, 3, 5, 10]
    assert (result.mean_tokens["in"], result.waiting["in"].mean, result.waiting["in"].quantile(1)) == (
        1,
        2.5,
        4,
    )
    cprm.save(result.log, tmp_path / "log.csv")
    assert (tmp_path / "log.csv").read_text().splitlines()[:2] == ["case,activity,timestamp", "1,'=pack,3.0"]
    with pytest.raises(Error, match="in cannot hold the tokens that arrive at 1"):
        net.simulate(10, arrivals=[(1, "in", 4)])


def test_delays_that_end_together_go_by_priority_and_then_by_weight():
    builder = NetBuilder().place("a", 1).transition("light", "a", "a", delay=1, priority=1)
    builder.transition("low", "a", delay=1, weight=100).transition(
        "heavy", "a", delay=1, weight=3, priority=1
    )
    builder.place("b").transition("also", "a", "b", delay=1, weight=1, priority=1)
    result = builder.build().simulate(1, runs=20_000)
    assert result.throughput["low"] == 0
    assert result.final_tokens["b"] == pytest.approx(0.25, abs=0.01)


def test_a_loop_that_takes_no_time_is_named():
    builder = NetBuilder().place("a", 1).place("b").transition("ping", "a", "b").transition("pong", "b", "a")
    with pytest.raises(Error, match=r"time never passes .*: ping, pong"):
        builder.build().simulate(1)


@pytest.mark.parametrize(
    "options",
    [
        {"until": -1},
        {"until": math.inf},
        {"runs": 0},
        {"warm_up": 5},
        {"seed": -1},
        {"waiting": ["x"]},
        {"level": 95},
    ],
)
def test_bad_designs_are_refused(options):
    with pytest.raises(Error):
        queue(2, rate=1).simulate(**{"until": 5} | options)


@pytest.mark.parametrize("begin", [{}, {"rate": 3}])
def test_many_transitions_that_wait_for_one_place_race_behind_a_gate(begin):
    builder = NetBuilder().place("crew", 1).place("busy", capacity=2)
    for at in range(8):
        builder.place(f"up{at}", 1).place(f"down{at}").place(f"open{at}")
        builder.transition(f"fail{at}", f"up{at}", f"down{at}", rate=0.05 * (at + 1))
        builder.transition(f"begin{at}", f"down{at} + crew", f"open{at} + busy", weight=8 - at, **begin)
        builder.transition(f"fix{at}", f"open{at} + busy", f"up{at} + crew", rate=1)
    net = builder.build()
    assert gated(Lowered(net)).members == [list(range(first, 24, 3)) for first in (1, 2)]
    for crews, arrivals in ((1, []), (3, [(1, "crew", 2)])):
        exact = NetBuilder(base=net).place("crew", crews).build().steady_state()
        found = net.simulate(2000, warm_up=50, arrivals=arrivals, level=0.9999)
        for table in ("mean_tokens", "throughput"):
            for name, each in getattr(found, table).items():
                assert each == pytest.approx(getattr(exact, table)[name], abs=each.error + 1e-9)
        assert found.final_tokens["crew"] + found.final_tokens["busy"] == pytest.approx(crews)


@pytest.mark.filterwarnings("error")
def test_an_infinite_formula_has_no_mean():
    result = queue(2, rate=1).simulate(9, observe=["1 / queue"])
    assert result.to_dict()["observed"] == {"1 / queue": {"mean": None, "low": None, "high": None}}
