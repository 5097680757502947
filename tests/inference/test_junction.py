import math

import numpy as np
import pytest

from cprm.inference.graph import FactorGraph
from cprm.inference.junction import JunctionTree
from cprm.inference.refusals import ImpossibleError, TooLargeError


def random_graph(rng, variables=9, zeros=0.2):
    sizes = rng.integers(1, 5, variables).tolist()
    scopes = [rng.permutation(variables)[: rng.integers(0, 5)].tolist() for _ in range(rng.integers(1, 14))]
    shapes = [[sizes[each] for each in scope] for scope in scopes]
    tables = [np.array(rng.random(shape) * (rng.random(shape) > zeros * rng.random())) for shape in shapes]
    return FactorGraph.of(sizes, scopes, tables)


def random_evidence(rng, graph):
    return {v: int(rng.integers(size)) for v, size in enumerate(graph.sizes) if rng.random() < 0.15}


def log_joint(graph, evidence):
    grid = np.indices(graph.sizes, sparse=True)
    total = np.zeros(graph.sizes)
    with np.errstate(divide="ignore"):
        for factor in range(len(graph.table_starts)):
            total += np.log(graph.table(factor))[tuple(grid[v] for v in graph.scope(factor))]
        for variable, state in evidence.items():
            total += np.log(grid[variable] == state)
    return total


def summed_to(joint, variables):
    return np.einsum(joint, range(joint.ndim), list(variables))


def cases(count, power=1, **options):
    """Possible cases. A high `power` spreads the tables over hundreds of orders of magnitude."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        graph = random_graph(rng, **options)
        graph = graph._replace(values=graph.values**power)
        evidence = random_evidence(rng, graph)
        logs = log_joint(graph, evidence)
        if logs.max() > -np.inf:
            yield rng, graph, evidence, logs


@pytest.mark.parametrize("power", [1, 400])
@pytest.mark.parametrize("zeros", [0.1, 0.9])
def test_marginals_counts_and_evidence_match_enumeration(power, zeros):
    for rng, graph, evidence, logs in cases(150, power, zeros=zeros):
        joint = np.exp(logs - logs.max())
        for order in None, rng.permutation(len(graph.sizes)):
            tree, counts = JunctionTree(graph, order), np.zeros_like(graph.values)
            found = tree.marginals(evidence, counts)
            assert found.log_evidence == pytest.approx(logs.max() + math.log(joint.sum()), abs=1e-9)
            assert tree.log_evidence(evidence) == pytest.approx(found.log_evidence, abs=1e-9)
            for variable in range(len(graph.sizes)):
                assert np.allclose(found[variable], summed_to(joint, [variable]) / joint.sum(), 0, 1e-11)
            for factor in range(len(graph.table_starts)):
                expected = summed_to(joint, graph.scope(factor).tolist()) / joint.sum()
                assert np.allclose(graph.table(factor, counts), expected, 0, 1e-11)


def test_impossible_evidence_is_always_noticed():
    noticed = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        graph = random_graph(rng, zeros=1)
        evidence = random_evidence(rng, graph)
        if log_joint(graph, evidence).max() == -np.inf:
            tree = JunctionTree(graph)
            for query in tree.marginals, tree.most_probable:
                with pytest.raises(ImpossibleError):
                    query(evidence)
            noticed += 1
    assert noticed > 20


@pytest.mark.parametrize("power", [1, 400])
def test_k_best_match_enumeration(power):
    for _, graph, evidence, logs in cases(100, power, variables=7):
        best = JunctionTree(graph).k_best(12, evidence)
        expected = np.sort(logs[logs > -np.inf])[::-1][:12]
        assert [each.log_probability for each in best] == pytest.approx(expected)
        assert [logs[tuple(each.states)] for each in best] == pytest.approx(expected)
        assert len({tuple(each.states) for each in best}) == len(best)


def test_marginal_map_matches_enumeration():
    for rng, graph, evidence, logs in cases(100):
        chosen = rng.permutation(9)[:3].tolist()
        joint = summed_to(np.exp(logs), chosen)
        for order in None, rng.permutation(9):
            best = JunctionTree(graph, order, maximised=chosen).k_best(3, evidence)
            expected = np.sort(joint[joint > 0])[::-1][:3]
            assert [math.exp(each.log_probability) for each in best] == pytest.approx(expected)
            assert [joint[tuple(each.states[chosen])] for each in best] == pytest.approx(expected)


@pytest.mark.parametrize("power", [1, 400])
def test_samples_follow_the_posterior(power):
    for _, graph, evidence, logs in cases(15, power, variables=4):
        joint = np.exp(logs - logs.max())
        seen = np.zeros(graph.sizes)
        np.add.at(seen, tuple(JunctionTree(graph).sample(20_000, evidence).T), 1)
        assert np.abs(seen / 20_000 - joint / joint.sum()).max() < 0.015
        assert not seen[logs == -np.inf].any()


def test_evidence_that_swings_past_underflow_and_back():
    for_first, for_second = np.array([0.5, 0.0005]), np.array([0.0005, 0.5])
    tables = [np.array([0.3, 0.7])] + [for_first] * 2000 + [for_second] * 2000
    found = JunctionTree(FactorGraph.of([2], [[0]] * len(tables), tables)).marginals()
    assert found[0] == pytest.approx([0.3, 0.7])
    assert found.log_evidence == pytest.approx(2000 * math.log(0.5 * 0.0005))


def grid(side):
    scopes = [[v, v + 1] for v in range(side * side) if (v + 1) % side]
    scopes += [[v, v + side] for v in range(side * side - side)]
    return FactorGraph.of([2] * side**2, scopes, [np.array([[2.0, 1], [1, 2]])] * len(scopes))


def test_tied_tables_are_stored_once():
    assert len(grid(5).values) == 4


def test_what_does_not_fit_is_refused_until_evidence_cuts_it_up():
    tree = JunctionTree(grid(60))
    with pytest.raises(TooLargeError):
        tree.marginals()
    cuts = {v: 0 for v in range(3600) if v % 6 == 0 or v // 60 % 6 == 0}
    assert tree.cost(cuts).bytes < 1e7
    assert tree.marginals(cuts)[61][0] > 0.5


def test_a_graph_with_nothing_in_it():
    assert JunctionTree(FactorGraph.of([], [], [])).marginals().log_evidence == 0


def test_a_table_that_does_not_fit_its_scope_is_refused():
    with pytest.raises(ValueError, match="axis"):
        FactorGraph.of([2, 3], [[0, 1]], [np.ones((2, 2))])
