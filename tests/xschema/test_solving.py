import json
import math

import numpy as np
import pytest
from scipy.linalg import expm
from xschema.oracle import Oracle, limit, queue, random_net

from cprm import Error
from cprm.xschema import NetBuilder


@pytest.mark.parametrize("seed", range(80))
def test_numbers_match_dense_linear_algebra(seed):
    net = random_net(seed, instantaneous=0.2)
    oracle = Oracle(net)
    if (chain := oracle.generator()) is None:
        with pytest.raises(Error, match="time never passes in a loop of instantaneous transitions: t"):
            net.steady_state()
        return
    states, generator, start = chain
    tokens, timed = np.array(states), [t for t in net.transitions if t.delay]
    rates = np.array([[oracle.rate(t, m) if oracle.ready(t, m) else 0 for t in timed] for m in states])
    for result, expected in [
        (net.steady_state(), start @ limit(expm(generator))),
        (net.transient(1.3), start @ expm(1.3 * generator)),
    ]:
        assert result.exact
        assert list(result.mean_tokens.values()) == pytest.approx(expected @ tokens, abs=1e-8)
        assert [result.throughput[t.name] for t in timed] == pytest.approx(expected @ rates, abs=1e-8)
        shares = rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-99)
        assert [result.next_firing[t.name] for t in timed] == pytest.approx(expected @ shares, abs=1e-8)
        assert result.probability("p0 > p1") == pytest.approx(
            expected @ (tokens[:, 0] > tokens[:, 1]), abs=1e-8
        )


@pytest.mark.parametrize("seed", range(40))
def test_reaching_matches_dense_linear_algebra(seed):
    net = random_net(seed, instantaneous=0)
    states, generator, start = Oracle(net).generator()
    goal = np.array([m[0] + m[1] == 1 for m in states])
    barred = np.array([m[2] == 2 for m in states])
    absorbing = generator * ~goal[:, None]
    assert net.reach("p0 + p1 == 1", within=2).probability == pytest.approx(
        start @ expm(2 * absorbing) @ goal
    )
    careful = start @ limit(expm(absorbing * ~barred[:, None])) @ goal
    assert net.reach("p0 + p1 == 1", avoiding="p2 == 2").probability == pytest.approx(careful, abs=1e-9)
    result, ends = net.reach("p0 + p1 == 1"), limit(expm(absorbing))
    assert result.probability == pytest.approx(start @ ends @ goal, abs=1e-9)
    if result.probability > 1 - 1e-9:
        on = ~goal & (ends @ goal > 1e-9)
        assert result.mean_time == pytest.approx(
            start[on] @ np.linalg.solve(-generator[on][:, on], np.ones(on.sum()))
        )
    else:
        assert result.mean_time == math.inf


def test_instantaneous_throughput_counts_every_turn_of_a_loop():
    builder = NetBuilder().place("idle", 1).place("trying").transition("ask", "idle", "trying", rate=2)
    net = (
        builder.transition("retry", "trying", "trying", weight=1e9)
        .transition("win", "trying", "idle")
        .build()
    )
    assert net.steady_state().throughput == pytest.approx({"ask": 2, "retry": 2e9, "win": 2})


@pytest.mark.parametrize("arrival", [0.5, 1, 2])
def test_a_long_queue_neither_overflows_nor_crawls(arrival):
    mean = queue(200_000, arrival, rate=1).steady_state().mean_tokens["queue"]
    assert mean == pytest.approx({0.5: 1, 1: 100_000, 2: 199_999}[arrival], rel=1e-10)


def test_a_slow_failure_beside_a_fast_cycle():
    builder = NetBuilder().place("up", 1).place("a", 1).place("b").transition("fail", "up", rate=1e-9)
    net = builder.transition("tick", "a", "b", rate=1e4).transition("tock", "b", "a", rate=3e4).build()
    assert net.transient(1e9).mean_tokens == pytest.approx(
        {"up": math.exp(-1), "a": 0.75, "b": 0.25}, rel=1e-10
    )


@pytest.mark.parametrize("size", [20, 1500])
def test_a_distant_time_is_the_steady_state(size):
    net = queue(size, rate=1)
    assert net.transient(1e300).mean("queue") == pytest.approx(net.steady_state().mean("queue"))
    assert net.transient(0).tokens("queue") == {0: 1}


def test_a_rare_event_keeps_its_digits_when_solved_by_iteration():
    builder = NetBuilder().place("q").transition("in", "", "q", rate=0.2).transition("out", "q", rate=1)
    for name in "abcd":
        builder.place(name, capacity=4).transition(f"{name}+", "", name, rate=1).transition(
            f"{name}-", name, rate=2
        )
    result = builder.build().reach("q == 25")
    assert result.method == "iteration"
    assert result.mean_time == pytest.approx(queue(25, 0.2, rate=1).reach("queue == 25").mean_time, rel=1e-7)
    assert result.mean_time > 1e17


@pytest.mark.parametrize(("delay", "square"), [(1, 1), ("erlang(3, 3)", 4 / 3)])
def test_queues_with_other_delays_match_pollaczek_and_khinchine(delay, square):
    steady = queue(120, 0.7, delay=delay).steady_state()
    assert steady.exact
    assert steady.mean_tokens == pytest.approx({"queue": 0.7 + 0.49 * square / 0.6})
    assert steady.throughput == pytest.approx({"arrive": 0.7, "serve": 0.7})


def test_a_timeout_is_solved_exactly():
    task = NetBuilder().place("busy", 1).place("done").transition("work", "busy", "done", rate=0.5).build()
    builder = NetBuilder().place("todo", 1).place("ok")
    net = builder.transition(
        "try", "todo", "ok", runs=task, until="done", timeout=2, otherwise="todo"
    ).build()
    assert net.reach("ok").mean_time == pytest.approx(2)
    cycling = NetBuilder(base=net).transition("again", "ok", "todo").build().steady_state()
    assert cycling.exact
    assert cycling.throughput["try"] == pytest.approx(0.5)
    assert cycling.throughput["try.timeout"] == pytest.approx(0.5 / math.expm1(1))


def test_what_cannot_be_solved_is_simulated_and_says_so():
    steady = queue(None, 2, delay=3, servers="infinite").steady_state()
    assert not steady.exact
    assert steady.mean_tokens["queue"] == pytest.approx(6, abs=3 * steady.mean_tokens["queue"].error)
    assert steady.probability("queue == 0") == pytest.approx(math.exp(-6), rel=0.05)
    one = NetBuilder().place("a", 1).transition("go", "a", delay="uniform(1, 3)").build()
    assert one.transient(1.5).mean_tokens["a"] == pytest.approx(0.75, abs=0.01)
    assert one.steady_state().mean_tokens["a"] == 0
    reach = one.reach("a == 0")
    assert (reach.exact, reach.probability, reach.mean_time) == (False, 1, pytest.approx(2, abs=0.01))
    assert "go has a uniform delay" in reach.method
    low, high = one.reach("a == 0", within=2.5).intervals["probability"]
    assert low - 0.003 < 0.75 < high + 0.003
    with pytest.raises(Error, match="does not settle: queue"):
        queue(None, 2, delay=1).steady_state()


def test_results_are_plain_data_and_cannot_be_changed():
    net = queue(3, rate=1)
    results = [net.steady_state(), net.transient(1), net.reach("queue > 3"), net.state_space(), net.summary()]
    for result in [*results, net.simulate(5, runs=1, waiting=["queue"]), net.sweep({"arrival": [1]})]:
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))
    with pytest.raises(TypeError):
        results[0].mean_tokens["queue"] = 0
    with pytest.raises(Error, match="Did you mean 'serve'"):
        results[0].throughput["served"]


def test_a_sweep_compares_scenarios():
    net = queue(1, rate=1)
    table = net.sweep({"arrival": [1, 3]}, ["queue == 0", "serve"])
    assert table.to_rows() == [["arrival", "queue == 0", "serve"], [1, 0.5, 0.5], [3, 0.25, 0.75]]
    simulated = net.sweep([{"arrival": 3}], question=lambda each: each.simulate(5000))
    assert not simulated.exact
    assert simulated.to_rows()[0][:3] == ["arrival", "queue", "queue ±"]
    assert simulated.rows[0].measures["queue"] == pytest.approx(0.75, abs=0.01)
    with pytest.raises(Error, match="with arrival = -1, the rate of arrive"):
        net.sweep({"arrival": [1, -1]})


@pytest.mark.parametrize("quantity", ["queue / 2", "1 / queue", "log(queue - 1)"])
def test_only_counts_have_a_distribution_of_tokens(quantity):
    with pytest.raises(Error, match="Give a whole number"):
        queue(3, rate=1).steady_state().tokens(quantity)
