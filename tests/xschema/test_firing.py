"""Every form of the firing rule, held to the definitions in `Oracle` on the same random nets."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from xschema.oracle import Oracle, random_net

from cprm import Error
from cprm.logic.expressions import Name, fold
from cprm.xschema import NetBuilder, flat
from cprm.xschema.learning.space import Space


def with_idle_servers(net):
    """Some transitions have as many servers as a place has tokens, which may be none."""
    changed = [each._replace(servers=Name("p0")) if each.servers == 2 else each for each in net.transitions]
    return replace(net, transitions=tuple(changed))


def test_expressions_packed_words_and_replays_enable_and_fire_alike():
    for seed in range(60):
        net = with_idle_servers(random_net(seed, ticks=0.2))
        oracle, bound, space = Oracle(net), flat.bind(net), Space(flat.bind(net))
        graph, names = oracle.graph(), [each.name for each in net.transitions]
        found = net.state_space()
        assert (found.states, found.edges) == (len(graph), sum(map(len, graph.values())))
        assert len(found.markings("deadlock", len(graph))) == found.deadlocks
        conditions = [flat.enabling(each, flat.capacities(bound)) for each in bound.transitions]
        for marking, firings in list(graph.items())[:15]:
            tokens = dict(zip(oracle.places, map(float, marking), strict=True))
            ready = [oracle.ready(each, marking) for each in net.transitions]
            assert [bool(fold(each, tokens)) for each in conditions] == ready
            state = space.number(marking)
            moves = [(names[at], space.rows[space.after(state, at)]) for at in space.moves(state).transitions]
            assert moves == [(each.name, after) for each, after in firings]
            assert not (space.is_spent(state) and firings)


def test_a_transition_with_no_server_is_part_of_a_deadlock():
    net = NetBuilder().place("a", 1).place("crew").transition("t", "a", delay=1, servers="crew").build()
    assert net.reachable("deadlock and a == 1") == []


def test_random_ticks_follow_the_listed_ones():
    random, compared, draws = np.random.default_rng(0), 0, 300
    for seed in range(80):
        clock = random_net(seed, instantaneous=0.3 + seed % 2 / 2, ticks=0.1, places=5).step_clock()
        try:
            exact = clock.step(clock.declared())
        except Error:
            continue
        counts = Counter(clock.draw(clock.declared(), random) for _ in range(draws if len(exact) > 1 else 1))
        assert counts.keys() <= exact.keys()
        for marking, chance in exact.items() if len(exact) > 1 else ():
            assert abs(counts[marking] - draws * chance) < 2 + 4.5 * math.sqrt(draws * chance * (1 - chance))
        compared += len(exact) > 2
    assert compared > 15


def test_a_random_tick_of_many_rivals_shares_out_what_there_is():
    builder = NetBuilder().colour("Machine", "1..3000").place("crews", 700).place("parts", 300)
    builder.place("broken", "(all)", colours="Machine").place("open", colours="Machine").place("done")
    builder.transition("begin", "broken(m) + crews", "open(m)", variables={"m": "Machine"})
    builder.transition("fix", "open(m) + parts", "done + crews", delay=1, variables={"m": "Machine"})
    clock = builder.build().step_clock()
    after = dict(zip(clock.places, clock.draw(clock.declared(), np.random.default_rng(0)), strict=True))
    assert (after["done"], after["crews"], sum(after.values())) == (300, 0, 3000)


def test_a_random_tick_names_a_loop_that_never_ends():
    clock = NetBuilder().place("a", 1).transition("spin", "a", "a").build().step_clock()
    with pytest.raises(Error, match="loop of instantaneous transitions: spin"):
        clock.draw((1,), np.random.default_rng(0))
