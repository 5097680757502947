"""Each limit of the manual refuses. Those that take seconds to reach are lowered for the test."""

import pytest
from xschema.oracle import queue

import cprm
from cprm.xschema import NetBuilder


def typed(size, guard=1, variables="x"):
    builder = NetBuilder().colour("C", f"1..{size}").place("p", colours="C")
    return builder.transition("t", "p(x)", guard=guard, variables=dict.fromkeys(variables, "C")).build()


def pouring(weight=1, **timing):
    return NetBuilder().place("a").transition("pour", "", {"a": weight}, **timing).build()


def nested(levels):
    net = NetBuilder().place("z").build()
    for _ in range(levels):
        net = NetBuilder().place("z").transition("t", runs=net, until="z").build()
    return net


def switches(count):
    """Silent transitions that fire in any order, and then a logged one."""
    builder = NetBuilder().place("go", 1).transition("end", "go", rate=1)
    for at in range(count):
        builder.place(f"on{at}", 1).transition(f"off{at}", f"on{at}", rate=1, silent=True)
    return builder.build()


def grid(side):
    builder = NetBuilder()
    for name in "abc":
        builder.place(name, capacity=side).transition(f"{name}_up", "", name, rate=1)
        builder.transition(f"{name}_down", name, rate=1.1)
    return builder.build()


def learn(net, time=1, rows=1, **options):
    return net.learn([{"case": at, "activity": "end", "timestamp": time} for at in range(rows)], **options)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: pouring(2**47, rate=1).execute().fire("pour", "pour"), "more than 2.8e.14 tokens"),
        (lambda: typed(1_000_001).summary(), "values of C: the limit is 1,000,000"),
        (lambda: nested(101), "levels of subnets: the limit is 100"),
        (lambda: pouring(rate="1" + " + a" * 101), "levels in an expression: the limit is 100"),
        (lambda: queue(9, rate=1).state_space(max_states=5), "limit of 5 markings"),
        (lambda: queue(9, rate=1).state_space(max_states=2.5), "max_states cannot be 2.5"),
        (lambda: queue(9, rate=1e101).steady_state(), "serve can be 1e.101"),
        (lambda: queue(9, rate=1e-101).reach("queue == 9"), "serve can be 1e-101"),
        (lambda: queue(9, rate=1).simulate(1, runs=10_000_001), "runs: the limit is 10,000,000"),
        (lambda: queue(9, rate=1).sweep({"arrival": range(100_001)}), "scenarios: the limit is 100,000"),
        (lambda: learn(switches(8), 1e14, iterations=0), "too fast for waits this long"),
    ],
)
def test_true_limits(job, message):
    with pytest.raises(cprm.Error, match=message):
        job()


@pytest.mark.parametrize(
    ("limit", "value", "job", "message"),
    [
        ("xschema.unfolding.BINDINGS", 99, lambda: typed(20, "x == y", "xy").summary(), "bindings"),
        ("xschema.exploration.STATES", 99, lambda: grid(9).state_space(), "limit of 99 markings"),
        ("xschema.exploration.STATE_BYTES", 99, lambda: grid(9).state_space(), "past the limit of 0 GB"),
        ("xschema.exploration.SUCCESSOR_WORDS", 5, lambda: grid(9).state_space(), "words of a marking"),
        (
            "xschema.exploration.UNBOUNDED_STATES",
            9999,
            lambda: pouring(rate=1).reachable("a < 0"),
            "9,999 markings.*unbounded",
        ),
        ("xschema.step.STEP_BYTES", 99, lambda: pouring().step_clock().start(), "one tick passes"),
        ("inference.markov.transient._HOPE", 0, lambda: grid(10).transient(1e9), "jumps in that time"),
        (
            "xschema.simulation.experiment.LOG_EVENTS",
            9,
            lambda: pouring(rate=1).simulate(9, log=True),
            "events in a log",
        ),
        (
            "xschema.simulation.section.CLOCKS",
            64,
            lambda: NetBuilder().place("a", 99).transition("t", "a", delay=1, servers=99).build().simulate(9),
            "delays running at once",
        ),
        ("xschema.learning.logs.STEPS", 3, lambda: learn(switches(1), rows=4), "rows in a log"),
        ("xschema.learning.space.MARKINGS", 99, lambda: learn(switches(8)), "markings that the data allow"),
        ("xschema.learning.space.CELLS", 999, lambda: learn(switches(8)), "markings that the data allow"),
        ("xschema.learning.replay.EDGES", 999, lambda: learn(switches(8)), "moves that a log leaves open"),
    ],
)
def test_lowered_limits(monkeypatch, limit, value, job, message):
    monkeypatch.setattr(f"cprm.{limit}", value)
    with pytest.raises(cprm.Error, match=message):
        job()


def test_a_solver_that_makes_no_headway_stops(monkeypatch):
    monkeypatch.setattr("cprm.inference.markov.stationary.SWEEPS", 0)
    monkeypatch.setattr("cprm.inference.markov.sweeps.Balance.accelerate", lambda _, x, *__: x)
    with pytest.raises(cprm.Error, match="the solver stopped at a residual"):
        grid(14).steady_state()


@pytest.mark.parametrize(("limit", "reason"), [("WORK", "too long to build"), ("EDGES", "too large")])
def test_a_large_embedded_chain_is_simulated(monkeypatch, limit, reason):
    monkeypatch.setattr(f"cprm.xschema.embedding.EMBEDDED_{limit}", 5)
    monkeypatch.setattr("cprm.xschema.simulation.fallback._FIRINGS", 20_000)
    assert reason in queue(9, delay=1).steady_state().method


def test_with_many_numbers_intervals_say_that_they_are_approximate(monkeypatch):
    monkeypatch.setattr("cprm.xschema.learning.intervals.INFORMATION", 0)
    assert not learn(switches(1)).fit.exact
