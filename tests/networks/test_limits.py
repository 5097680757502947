"""Each limit of networks refuses before the memory is taken."""

import numpy as np
import pytest

import cprm
from cprm.networks import builder as building
from cprm.networks import lowering


def coins(count, states=2):
    builder = cprm.NetworkBuilder()
    for name in map(str, range(count)):
        builder.variable(name, range(states)).table(name, np.ones(states) / states)
    return builder


def uai(tmp_path, text):
    (tmp_path / "m.uai").write_text(text)
    return cprm.load(tmp_path / "m.uai")


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda folder: uai(folder, "MARKOV 1 1000001"), "states of a variable: the limit is 1,000,000"),
        (lambda folder: uai(folder, "MARKOV 11" + " 1000000" * 11), "network: the limit is 10,000,000"),
        (lambda _: coins(61, 1).factor(range(61), [1]), "variables in a table: the limit is 60"),
        (lambda _: coins(27).factor(range(27), []), "entries in a table: the limit is 67,108,864"),
        (lambda _: coins(27).build().joint(range(27)), "entries in a table"),
        (lambda _: coins(1).build().k_best(100_001), "explanations: the limit is 100,000"),
        (lambda _: coins(2).build().sample(1 << 28), "result: the limit is 268,435,456"),
        (lambda _: coins(1, 3000).build().query_many({"0": [None] * 90_000}), "probabilities in a result"),
        (lambda _: coins(3000).build().learn({"0": ["0"] * 90_000}), "cells in a table of cases"),
        (lambda _: coins(1).factor("0", [1e308] * 2).build().query(method="sampling"), "weights above"),
        (lambda _: coins(1).build().learn({"0": ["0"]}, prior=1e308), "prior cannot be"),
    ],
)
def test_limits(job, message, tmp_path):
    with pytest.raises(cprm.Error, match=message):
        job(tmp_path)


def test_short_forms_count_towards_all_entries(monkeypatch):
    for module in (building, lowering):
        monkeypatch.setattr(module, "ALL_ENTRIES", 150_000)
    gates, copies = coins(1, 300), coins(1, 300)
    for name in "ab":
        copies.variable(name, range(300)).deterministic(name, lambda state: state, ["0"])
        gates.variable(name, range(300))
    for job in (copies.build().query, lambda: gates.noisy_max("a", {"0": {}}).noisy_max("b", {"0": {}})):
        with pytest.raises(cprm.Error, match="entries in a network's tables"):
            job()
