import subprocess
import sys

import pytest
from xschema.oracle import queue

from cprm import Error
from cprm.xschema import NetBuilder


def philosophers():
    builder = NetBuilder().parameter("N", 3).colour("Seat", "cyclic 1..N")
    builder.place("fork", "(all)", colours="Seat").place("eating", colours="Seat")
    builder.transition("take", "fork(x) + fork(x + 1)", "eating(x)", rate=1, variables={"x": "Seat"})
    return builder.transition(
        "drop", "eating(x)", "fork(x) + fork(x + 1)", rate=1, variables={"x": "Seat"}
    ).build()


def test_a_later_part_overrides_the_base():
    base = queue(3, rate=1)
    child = NetBuilder("child", base).parameter("arrival", 2).transition("serve", "2 queue", rate=5).build()
    assert [(t.name, t.delay.arguments) for t in child.transitions][1:] == [("serve", (5,))]
    assert child.values() == {"arrival": 2}
    assert {base, queue(3, rate=1), child} == {base, child}


def test_included_copies_are_independent_and_within_reach():
    builder = NetBuilder().include(philosophers(), "a").include(philosophers(), "b").place("alarm")
    net = builder.transition("ring", "", "alarm", unless="alarm", guard="a.eating + b.eating == 3").build()
    assert net.reachable("alarm") is None
    assert net.with_parameters({"b.N": 4}).reachable("alarm") == ["a.take.1", "b.take.1", "b.take.3", "ring"]


def test_typed_tokens_unfold_and_are_totalled():
    assert [philosophers().with_parameters(N=n).state_space().states for n in (3, 4, 5, 10)] == [
        4,
        7,
        11,
        123,
    ]
    steady = philosophers().steady_state()
    assert (steady.mean_tokens["eating"], steady.mean_tokens["eating.2"]) == pytest.approx((0.75, 0.25))
    assert steady.probability("fork == N") == pytest.approx(0.25)
    with pytest.raises(Error, match="N decides the net's colours"):
        philosophers().step_clock().start({"N": 4})


def test_guards_select_typed_tokens():
    builder = NetBuilder().colour("Kind", ["raw", "done"]).colour("Size", "1..3")
    builder.place("part", "2 (raw, 1) + (raw, 3)", colours=["Kind", "Size"])
    grow = ("grow", "part(raw, n)", "part(done, n + 1)")
    net = NetBuilder(base=builder.build()).transition(*grow, guard="n < 3", variables={"n": "Size"}).build()
    assert net.execute().fire("grow.1", "grow.1").marking["part.done.2"] == 2
    assert net.state_space().dead_transitions == ("grow.2",)
    with pytest.raises(Error, match=r"n \+ 1 can be 4, which is not a value of Size"):
        builder.transition(*grow, variables={"n": "Size"}).build().execute()


def test_the_token_game():
    game = queue(2, rate=1).execute()
    assert game.enabled == ["arrive"]
    assert game.add("queue").fire("arrive").enabled == ["serve"]
    with pytest.raises(Error, match="serve is not enabled"):
        game.fire("serve", "serve", "serve")
    assert game.marking == {"queue": 2}
    with pytest.raises(Error, match="cannot hold 3"):
        game.add("queue")


def test_nested_subnets_are_emptied_when_they_return():
    net = (
        NetBuilder()
        .place("a", 1)
        .place("z")
        .place("litter")
        .transition("t", "a", "z + litter", rate=2)
        .build()
    )
    for _ in range(3):
        net = NetBuilder().place("a", 2).place("z").transition("t", "a", "z", runs=net, until="z").build()
    assert net.reach("z == 2").mean_time == pytest.approx(1)
    assert net.state_space().markings("deadlock") == [{"z": 2}]


def test_oversized_nets_are_refused_before_they_are_built():
    net = NetBuilder().place("z").build()
    for _ in range(40):
        net = (
            NetBuilder()
            .place("z")
            .transition("a", runs=net, until="z")
            .transition("b", runs=net, until="z")
            .build()
        )
    with pytest.raises(Error, match="too many places and transitions"):
        net.state_space()
    wide = NetBuilder().colour("C", "1..1000").transition("t", variables=dict.fromkeys("xyz", "C")).build()
    with pytest.raises(Error, match="too many unfolded transitions"):
        wide.state_space()


@pytest.mark.parametrize(
    ("builder", "message"),
    [
        (NetBuilder().place("a").place("a"), "declared twice"),
        (NetBuilder().place("a", 1.5), "cannot be 1.5"),
        (NetBuilder().place("a").transition("t", "b"), "unknown place 'b'"),
        (NetBuilder().transition("t", priority=1.5), "priority of t cannot be 1.5"),
        (NetBuilder().transition("t", priority=1 << 32), "priority of t cannot be"),
        (NetBuilder().transition("t", rate=-1), "rate of t cannot be -1"),
        (NetBuilder().transition("t", delay="uniform(3, 1)"), "high of t cannot be 1"),
        (NetBuilder().parameter("a", "b").parameter("b", "a"), "depend on each other"),
    ],
)
def test_mistakes_are_named(builder, message):
    with pytest.raises(Error, match=message):
        builder.build()


def test_describing_a_net_loads_no_engine():
    code = (
        "import sys, cprm.xschema as x; x.NetBuilder().build().summary(); assert 'numpy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_function_as_a_rate_is_refused_with_the_way_to_write_it():
    with pytest.raises(Error, match="expression as text"):
        NetBuilder().place("p").transition("t", "p", "", rate=lambda marking: 2)
