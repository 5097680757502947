"""Likelihoods and expected counts against dense matrix exponentials."""

import math
import random

import numpy as np
import pytest
from scipy.linalg import expm

from cprm.sheets.sheet import Sheet
from cprm.xschema.learning import logs
from cprm.xschema.learning.following import follow
from cprm.xschema.learning.passage import Passage
from cprm.xschema.learning.space import Space
from cprm.xschema.net import Net
from cprm.xschema.parts import Arc, Delay, Place, Transition

PLACES, CHOICES = 4, 2


def random_moves(draw, fast):
    """One token goes round. Places from `PLACES` on are left at once, and may lead to each other."""
    moves = [(at, (at + 1) % PLACES) for at in range(PLACES)]
    moves += [(draw.randrange(PLACES), draw.randrange(PLACES + CHOICES)) for _ in range(4)]
    moves += [(at, draw.randrange(size)) for at in range(PLACES, PLACES + CHOICES) for size in (PLACES, 6, 6)]
    silent = [at > 0 and (source >= PLACES or draw.random() < 0.5) for at, (source, _) in enumerate(moves)]
    return (
        moves,
        [draw.uniform(0.3, 2) * (fast if each and draw.random() < 0.5 else 1) for each in silent],
        silent,
    )


def brute_force(moves, strengths, silent, events, until, marks):
    """Each passing of a move is multiplied by its mark, so that the slope by that is its expected count."""
    size = PLACES + CHOICES
    each = np.zeros((len(moves), size, size))
    for at, (source, target) in enumerate(moves):
        each[at, source, target] = strengths[at]
    totals, each = each.sum(axis=(0, 2)), each * np.array(marks)[:, None, None]
    choices = each.sum(axis=0) / totals[:, None] * (np.arange(size) >= PLACES)[:, None]
    settled = np.linalg.inv(np.eye(size) - choices)[:, :PLACES]
    unseen = each[silent].sum(axis=0)[:PLACES] @ settled - np.diag(totals[:PLACES])
    belief, now = np.eye(PLACES)[0], 0.0
    for time, move in events:
        belief, now = belief @ expm(unseen * (time - now)) @ each[move, :PLACES] @ settled, time
    return math.log((belief @ expm(unseen * (until - now))).sum())


@pytest.mark.parametrize("fast", [1, 60, 3000])
@pytest.mark.parametrize("seed", range(8))
def test_likelihood_and_counts(seed, fast):
    moves, strengths, silent = random_moves(random.Random(seed), fast)
    transitions = [
        Transition(f"t{at}", (Arc(f"p{source}"),), (Arc(f"p{target}"),), weight=strength)
        for at, ((source, target), strength) in enumerate(zip(moves, strengths, strict=True))
    ]
    transitions = [
        each._replace(weight=1.0, delay=Delay("exponential", (each.weight,))) if source < PLACES else each
        for each, (source, _) in zip(transitions, moves, strict=True)
    ]
    net = Net(
        "ring", tuple(Place(f"p{at}", float(at == 0)) for at in range(PLACES + CHOICES)), tuple(transitions)
    )
    simulated = net.simulate(12, runs=1, seed=seed, log=True, workers=1).log
    rows = [each for each in simulated if not silent[int(each.activity[1:])]]
    events = [(each.timestamp, int(each.activity[1:])) for each in rows]
    rows.append({"case": 1, "activity": "", "timestamp": 12})
    options = {"until": 12, "start": 0, "silent": [f"t{at}" for at in np.flatnonzero(silent)]}
    space = Space(net)
    run = Passage(follow(space, logs.read(Sheet.of(rows), {}, options), options).outcome).run(
        {}, [], count=True
    )

    def log(marks, scales):
        return brute_force(moves, strengths * scales, silent, events, 12, marks)

    ones = np.ones(len(moves))
    assert run.logs.sum() == pytest.approx(log(ones, ones), abs=1e-8)
    for at, strength in enumerate(strengths):
        if (number := space.formulas.get(strength)) is None:
            continue
        nudge = 1e-5 / fast**0.5
        up, down = (np.exp(np.eye(len(moves))[at] * each) for each in (nudge, -nudge))
        slope = (log(ones, up) - log(ones, down)) / (2 * nudge)
        assert run.passes[number] - run.chances[number] == pytest.approx(slope, abs=1e-6 * fast)
        if moves[at][0] < PLACES:
            count = (log(up, ones) - log(down, ones)) / (2 * nudge)
            assert run.passes[number] == pytest.approx(count, rel=1e-4, abs=1e-6 * fast)


def test_a_long_wait_among_many_states_is_cut_up(net_of):
    net = net_of("""
        net Queue
          place waiting capacity 300
          transition come: -> waiting
            rate 30
          transition go: waiting ->
            rate 31
          transition ring: ->
            rate 0.001 * (1 + waiting)
    """)
    options = {"until": 9, "start": 0, "silent": ["come", "go"]}
    log = logs.read(Sheet.of([{"case": 1, "activity": "ring", "timestamp": 5}]), {}, options)
    moves = np.diag(np.full(300, 30.0), 1) + np.diag(np.full(300, 31.0), -1)
    rings = 0.001 * (1 + np.arange(301))
    unseen = moves - np.diag(moves.sum(axis=1) + rings)
    expected = math.log((expm(unseen * 5)[0] * rings @ expm(unseen * 4)).sum())
    assert Passage(follow(Space(net), log, options).outcome).run({}, []).logs.sum() == pytest.approx(expected)
