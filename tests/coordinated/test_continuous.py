import itertools
import math
import statistics

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

import cprm


@pytest.mark.parametrize("seed", range(6))
def test_a_linear_system_matches_its_joint_gaussian(model_of, tmp_path, seed):
    random, ticks = np.random.default_rng(seed), 5
    now, before = np.tril(random.normal(size=(3, 3)), -1), random.normal(size=(3, 3)) / 2
    offsets, deviations = random.normal(size=3), np.array([1, 0.5 * (seed % 2), 0.7])
    lines = []
    for row in range(3):
        mean = " + ".join([f"{offsets[row]}", *(f"{now[row, at]} * x{at}" for at in range(row))])
        carried = " + ".join(f"previous.x{at} * {before[row, at]}" for at in range(3))
        lines += [
            f"continuous x{row}",
            f"  initially: normal({mean}, 2)",
            f"  normal({mean} + {carried}, {deviations[row]})",
        ]
    cprm.save(model_of("\n".join(lines)), tmp_path / "copy.cprm")
    model = cprm.load(tmp_path / "copy.cprm")
    spread = np.linalg.inv(
        np.eye(3 * ticks) - np.kron(np.eye(ticks), now) - np.kron(np.eye(ticks, k=-1), before)
    )
    mean = spread @ np.tile(offsets, ticks)
    covariance = spread @ np.diag(np.append([2, 2, 2], np.tile(deviations, ticks - 1)) ** 2) @ spread.T
    seen = np.flatnonzero((random.random(3 * ticks) < 0.6) & (np.arange(3 * ticks) % 3 != 1))
    data = random.normal(size=3 * ticks)
    rows = [{f"x{at % 3}": data[at] for at in seen if at // 3 == tick} for tick in range(ticks)]

    def conditioned(given):
        gain = covariance[:, given] @ np.linalg.inv(covariance[np.ix_(given, given)])
        variances = np.diag(covariance - gain @ covariance[given]).clip(0)
        return np.stack([mean + gain @ (data - mean)[given], np.sqrt(variances)], axis=1).reshape(ticks, 3, 2)

    def moments(beliefs):
        return np.array([list(beliefs[f"x{at}"].values()) for at in range(3)])

    smoothed, tracker = model.smooth(rows), model.tracker()
    assert smoothed.exact
    assert smoothed.log_evidence == pytest.approx(
        multivariate_normal(mean[seen], covariance[np.ix_(seen, seen)]).logpdf(data[seen])
    )
    for tick, row in enumerate(rows):
        assert moments(smoothed[tick]) == pytest.approx(conditioned(seen)[tick], abs=1e-6)
        assert moments(tracker.observe(row)) == pytest.approx(
            conditioned(seen[seen // 3 <= tick])[tick], abs=1e-6
        )
    drawn = model.sample(0, rows, runs=2000).to_pandas().query("tick == 2")["x1"]
    expected = conditioned(seen)[2, 1]
    assert [drawn.mean(), drawn.std()] == pytest.approx(expected, abs=0.1 * expected[1])


def test_gaussian_observations_match_enumeration(model_of):
    model = model_of(
        "dynamic mode: a, b\n  initially: 0.5 0.5\n  when previous.mode == a: 0.9 0.1\n  otherwise: 0.2 0.8\n"
        "continuous heat\n  when mode == a: normal(0, 1)\n  otherwise: normal(3, 2)"
    )
    heats, moves = [1.5, None, -0.5, 2.0], [[0.9, 0.1], [0.2, 0.8]]
    paths = {
        path: 0.5
        * math.prod(moves[one][other] for one, other in itertools.pairwise(path))
        * math.prod(
            norm(3 * mode, 1 + mode).pdf(heat) for mode, heat in zip(path, heats, strict=True) if heat
        )
        for path in itertools.product((0, 1), repeat=4)
    }
    rows = [{"heat": heat} for heat in heats]
    track, hot = model.smooth(rows), sum(p for path, p in paths.items() if path[1]) / sum(paths.values())
    assert track.log_evidence == pytest.approx(math.log(sum(paths.values())))
    assert set(track[1]) == {"mode", "heat"}
    assert (track[1]["mode"]["b"], track[1]["heat"]["mean"]) == pytest.approx((hot, 3 * hot))
    assert model.viterbi(rows).log_probability == pytest.approx(math.log(max(paths.values())))
    assert model.filter([{"heat": 900}]).log_evidence == pytest.approx(math.log(0.5) + norm(3, 2).logpdf(900))
    assert model.filter([{"heat": "1,5"}]).log_evidence == model.filter(rows[:1]).log_evidence
    with pytest.raises(cprm.Error, match="may part thousands or mark decimals"):
        model.filter([{"heat": "1,500"}])


def test_a_subclass_may_give_an_attribute_other_rules(model_of, tmp_path):
    text = (
        "class A\n  place p = 1\n  continuous y\n    initially: normal(1, 1)\n    otherwise: normal(2, 1)\n"
        "class B extends A\n  continuous y\n    when p: normal(3, 1)\n    otherwise: normal(4, 1)\n"
        "class C extends A\n  continuous y\n    normal(5, 1)\n  continuous z\n    normal(2 * y, 1)\n"
        "instance a: A\ninstance b: B\ninstance c: C"
    )
    cprm.save(model_of(text), tmp_path / "copy.cprm")
    for model in (model_of(text), cprm.load(tmp_path / "copy.cprm")):
        track = model.filter([{}, {}])
        means = [track.series(name)["mean"].tolist() for name in ("a.y", "b.y", "c.y", "c.z")]
        assert (means, model.summary().attributes) == ([[1, 2], [3, 3], [5, 5], [10, 10]], 4)


def test_what_a_linear_system_cannot_answer(model_of):
    model = model_of("continuous x\n  initially: normal(1, 1)\n  normal(2 * previous.x, 1)")
    best = model.viterbi([{"x": 1}, {}])
    assert (best.states, list(best.to_pandas())) == ([{}, {}], ["tick"])
    with pytest.raises(cprm.Error, match="beyond any number"):
        model.predict([{}], 2000)
    with pytest.raises(cprm.Error, match="continuous"):
        model.reach("x > 3", [{}], 2)


def test_particles_keep_the_digits_of_a_sharp_sensor_under_a_vague_prior(model_of):
    text = (
        "dynamic mode: a, b\n  0.5 0.5\n"
        "continuous v\n  initially: normal(0, 1e8)\n{}  otherwise: normal(previous.v, 0.001)\n"
        "continuous x\n  initially: normal(0, 1e8)\n  otherwise: normal(previous.x + previous.v, 0.001)\n"
        "continuous z\n  normal(x, 0.01)"
    )
    rows = [{"z": 5 + 2 * tick + 0.01 * math.sin(tick)} for tick in range(6)]
    exact = model_of(text.format("")).smooth(rows)
    switched = model_of(text.format("  when mode == a: normal(previous.v, 0.001)\n"))
    track = switched.smooth(rows, particles=64)
    assert (track.exact, track.log_evidence) == (False, pytest.approx(exact.log_evidence))
    assert track[0]["v"] == pytest.approx(exact[0]["v"])
    speeds = [run[0]["v"] for run in switched.sample(0, rows, runs=400, particles=400)]
    assert statistics.stdev(speeds) == pytest.approx(exact[0]["v"]["sd"], rel=0.15)


def test_readings_as_they_are_written(model_of):
    model = model_of(
        "dynamic m: a, b\n  0.5 0.5\ncontinuous x\n  when m == a: normal(0, 900)\n  normal(3, 900)"
    )
    plain = model.filter({"x": [0.5, 1.25, None]}).log_evidence
    assert model.filter({"x": ["0,5", "1,250", "n/a"]}).log_evidence == plain
    for number in (1.234, 0.5):
        assert model.encode({"x": [number, "2,5"]}).readings["x"].tolist() == [number, 2.5]
    for cell, cause in ((1e308, "too far out"), (math.inf, "row 1 .*not a number"), ("hot", "not a number")):
        with pytest.raises(cprm.Error, match=cause):
            model.filter({"x": [1.0, cell]})
