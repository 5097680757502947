"""The fallback, measured against exact answers on networks that a low memory limit makes too large."""

import math

import numpy as np
import pytest

import cprm
from cprm.networks import NetworkBuilder

TIGHT = {"memory": 1000}


def grid(side, markov=False, coupling=0.3):
    rng, builder = np.random.default_rng(0), NetworkBuilder()
    for at in range(side * side):
        name = f"x{at}"
        parents = [f"x{at - 1}"] * bool(at % side) + [f"x{at - side}"] * (at >= side)
        builder.variable(name)
        if markov:
            builder.factor([name], rng.random(2) + 0.5)
            for parent in parents:
                builder.factor(
                    [parent, name], np.exp(coupling * rng.choice([-1, 1]) * np.array([[1, -1], [-1, 1]]))
                )
        else:
            builder.table(name, rng.dirichlet([2, 2], [2] * len(parents)), parents)
    return builder.build()


EVIDENCE = {"x35": "yes", "x14": "no", "x20": {"no": 1, "yes": 4}}


def distance(one, other):
    return max(abs(one[name]["yes"] - other[name]["yes"]) for name in one)


@pytest.mark.parametrize("markov", [False, True])
def test_marginals_fall_back_and_say_so(markov, caplog):
    network = grid(6, markov)
    exact, rough = network.query(EVIDENCE), network.query(EVIDENCE, **TIGHT)
    assert (rough.exact, rough.method) == (False, "importance sampling")
    assert "approximating by importance sampling" in caplog.text
    assert "approximate" in repr(rough)
    assert distance(exact, rough) < 0.03
    assert rough.log_evidence == pytest.approx(exact.log_evidence, abs=0.05)
    assert not network.cost(EVIDENCE, **TIGHT).fits
    with pytest.raises(cprm.Error, match="memory limit of 1 kB"):
        network.query(EVIDENCE, exact=True, **TIGHT)


@pytest.mark.parametrize("markov", [False, True])
def test_sampling_is_within_its_stated_error(markov):
    network = grid(6, markov)
    exact, rough = network.query(EVIDENCE), network.query(EVIDENCE, method="sampling")
    assert distance(exact, rough) < 4 * rough.diagnostics["standard_error"] < 0.05
    assert rough.log_evidence == pytest.approx(exact.log_evidence, abs=0.03)
    assert (
        rough
        == network.query(EVIDENCE, method="sampling")
        != network.query(EVIDENCE, method="sampling", seed=1)
    )


@pytest.mark.parametrize("markov", [False, True])
def test_the_other_queries_fall_back(markov):
    network, pair = grid(6, markov), ["x21", "x34"]
    joint, samples = network.joint(pair, EVIDENCE, **TIGHT), network.sample(5000, EVIDENCE, **TIGHT)
    assert np.allclose(joint.table, network.joint(pair, EVIDENCE).table, atol=0.02)
    assert samples.indices[:, 21].mean() == pytest.approx(network.query(EVIDENCE)["x21"]["yes"], abs=0.03)
    best = network.most_probable(EVIDENCE, **TIGHT)
    assert dict(best.assignment) == dict(network.most_probable(EVIDENCE).assignment)
    partial = network.most_probable(EVIDENCE, variables=pair, **TIGHT)
    assert partial.assignment == network.most_probable(EVIDENCE, variables=pair).assignment
    assert not any(
        each.exact for each in (joint, samples, best, partial, network.probability(EVIDENCE, **TIGHT))
    )


def test_propagation_is_right_on_a_tree():
    rng, builder = np.random.default_rng(1), NetworkBuilder().variable("x0", range(3))
    for at in range(1, 40):
        builder.variable(f"x{at}", range(3)).factor([f"x{at}", f"x{rng.integers(at)}"], rng.random((3, 3)))
    network = builder.build()
    exact, rough = network.query({"x7": 1}), network.query({"x7": 1}, method="propagation")
    assert all(rough[name] == pytest.approx(exact[name]) for name in exact)
    assert rough.log_evidence == pytest.approx(exact.log_evidence)


def test_what_is_far_out_of_reach():
    network = grid(60)
    assert network.cost().bytes == math.inf
    rough = network.query({"x3599": "yes"})
    assert (rough.method, rough.diagnostics["converged"]) == ("loopy belief propagation", True)
    assert network.query({"x122": "yes"}, variables=["x0"]).exact
    assert network.sample(10).exact


def test_an_exact_answer_never_holds_an_estimate():
    network = grid(6, markov=True)
    posterior = network.query({f"x{at}": "no" for at in range(35)}, memory=4000)
    assert posterior.exact
    assert math.isnan(posterior.log_evidence)


def alarm_of(count):
    builder, names = cprm.NetworkBuilder(), [f"p{each}" for each in range(count)]
    for name in names:
        builder.variable(name).table(name, [0.99, 0.01])
    return builder.variable("any").aggregate("any", "any", names).build(), names


def test_samples_do_not_depend_on_the_threads():
    network, _ = alarm_of(100)
    options = {"evidence": {"any": "yes"}, "method": "sampling", "samples": 8000}
    one, three = (network.query(**options, workers=each) for each in (1, 3))
    assert one.to_dict() == three.to_dict()
    assert one["p7"]["yes"] == pytest.approx(0.01 / (1 - 0.99**100), abs=0.01)
    assert list(network.sample(20, **options, workers=1)) == list(network.sample(20, **options, workers=3))


def test_a_long_conflict_is_not_searched_to_its_end():
    network, names = alarm_of(300)
    with pytest.raises(cprm.Error, match="p299=no, any=yes and up to 281 more cannot happen together"):
        network.query(dict.fromkeys(names, "no") | {"any": "yes"})


def test_a_missing_cell_is_no_evidence():
    network, _ = alarm_of(2)
    assert network.query({"p0": float("nan"), "p1": "no"}).to_dict() == network.query({"p1": "no"}).to_dict()
