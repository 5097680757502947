import itertools
import math
import random
import tracemalloc

import numpy as np
import pytest
from coordinated.conftest import EXAMPLES
from coordinated.random_models import RandomModel
from scipy import stats

import cprm
from cprm.inference.refusals import ImpossibleError
from cprm.xschema.simulation import gates

MANY = {"particles": 20_000}


def gaps(one, other, names=None):
    """[variable, tick] The largest difference in the probability of a value."""
    pairs = [(one.series(name), other.series(name)) for name in names or one.names]
    return np.array([np.max([abs(a.get(v, 0) - b.get(v, 0)) for v in {*a, *b}], axis=0) for a, b in pairs])


def assert_like_exact(model, rows, tolerance=0.025, **options):
    for ask in (model.filter, model.smooth):
        exact, ours = ask(rows, exact=True, **options), ask(rows, **MANY, **options)
        assert set(ours.names) == set(exact.names)
        assert gaps(exact, ours).max() < tolerance
        assert ours.log_evidence == pytest.approx(exact.log_evidence, abs=0.08)
        assert not ours.exact


def observed(run, *endings):
    return [{name: value for name, value in state.items() if name.endswith(endings)} for state in run]


@pytest.fixture
def shop(model_of):
    def load(machines, crews, *changes):
        text = (EXAMPLES / "workshop.cprm").read_text().replace("crew = 1", f"crew = {crews}")
        for old, new in [("m1, m2, m3", ", ".join(f"m{at + 1}" for at in range(machines))), *changes]:
            assert old in text
            text = text.replace(old, new)
        return model_of(text)

    return load


@pytest.mark.parametrize("seed", range(10))
def test_random_models_with_every_kind_of_evidence(model_of, seed):
    model, draw = model_of(RandomModel(seed).text()), random.Random(seed)
    do = {draw.randrange(4): {"a.mode": "v0"}, 2: {"b.sign": "v1", "hub.kind": "v1"}} if seed % 3 else {}
    rows = observed(model.sample(4, do=do, seed=seed)[0], "sign", "free", "b.p0")
    rows = [{name: value for name, value in row.items() if draw.random() < 0.6} for row in rows]
    rows[1] |= {"b.mode": {"v0": 2, "v1": 1}, "a.p0": {0: 1, 1: 0.5}}
    rows[2]["a.t0"] = {0: 1, 1: 3}
    assert_like_exact(model, rows, 0.035, do=do)


def test_the_workshop_and_its_error_estimate(workshop, noises):
    assert_like_exact(workshop, noises)
    rows = observed(workshop.sample(60)[0], "noise")
    for ask in (workshop.filter, workshop.smooth):
        ours = ask(rows, method="particles")
        assert 0.4 < gaps(ask(rows), ours).mean() / ours.diagnostics["standard_error"] < 1.5
        assert 1 < ours.diagnostics["fewest_effective_samples"] < ours.diagnostics["particles"]
    assert "particle filter" in ours.method
    assert f"{ours.diagnostics['lag']} ticks" in ours.method


def test_questions_about_the_future(workshop, noises):
    predicted = workshop.predict(noises, 3, **MANY)
    assert predicted["m2.working"][1] == pytest.approx(0.538955424, abs=0.02)
    exact, ours = (workshop.reach("m1.broken + m2.broken >= 2", noises, 4, **each) for each in ({}, MANY))
    assert ours.probability == pytest.approx(exact.probability, abs=0.02)
    assert workshop.reach("shop.crew <= 1", noises, 2, particles=50).probability == 1
    runs = workshop.sample(0, noises, runs=3000, **MANY)
    assert np.mean([run[2]["m1.wear"] == "high" for run in runs]) == pytest.approx(0.869885737, abs=0.03)
    assert {run[4]["m3.noise"] for run in runs} == {"loud"}


AGGREGATES = """
class Hall
  reference lamps: many Lamp
  dynamic alarm: off, on
    when count(lamps.state == lit) >= 5: 0.1 0.9
    otherwise: 0.8 0.2
class Lamp
  dynamic state: dark, lit
    initially: 0.5 0.5
    when previous.state == lit: 0.2 0.8
    otherwise: 0.7 0.3
instance l1, l2, l3, l4, l5, l6, l7, l8, l9: Lamp
instance hall: Hall
  lamps = l1, l2, l3, l4, l5, l6, l7, l8, l9
"""
PREVIOUS_MARKING = """
place up = 1, down
transition fall: up -> down
  rate 0.7
transition rise: down -> up
  rate 0.9
dynamic jolt: no, yes
  initially: 0.5 0.5
  when previous.up >= 1 and down >= 1: 0.1 0.9
  otherwise: 0.8 0.2
"""
SUBNET = """
clock CLOCK
net Stride
  place lifted = 1, landed
  transition land: lifted -> landed
    rate 0.8
class Walker
  place ready = 1, resting
  transition walk: ready -> resting
    runs Stride until landed
  transition rest: resting -> ready
    delay DELAY
instance a, b: Walker
"""


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (AGGREGATES, [{"hall.alarm": "on"}, {"l1.state": "dark"}, {"hall.alarm": "off"}]),
        (PREVIOUS_MARKING, [{}, {"jolt": "yes"}, {"jolt": "no"}, {"jolt": "yes", "rise": 0}]),
        (
            SUBNET.replace("CLOCK", "step").replace("DELAY", "2"),
            [{}, {}, {"a.resting": 1}, {}, {"b.ready": 0}],
        ),
        (SUBNET.replace("CLOCK", "timed").replace("DELAY", "erlang(3, 2)"), [{}, {"a.resting": 1}, {}, {}]),
    ],
    ids=["aggregate", "previous marking", "subnet on the step clock", "subnet with stages"],
)
def test_what_the_language_allows(model_of, text, rows):
    assert_like_exact(model_of(text), rows)


@pytest.mark.parametrize(
    ("delay", "law"),
    [
        ("erlang(3, 2)", stats.gamma(3, scale=0.5)),
        ("uniform(0.7, 2.2)", stats.uniform(0.7, 1.5)),
        ("weibull(2, 1.5)", stats.weibull_min(2, scale=1.5)),
        ("lognormal(0.2, 0.5)", stats.lognorm(0.5, scale=math.exp(0.2))),
    ],
)
def test_a_delay_runs_on_across_ticks(model_of, delay, law):
    model = model_of(f"clock timed, tick 0.5\nplace a = 1, b\ntransition t: a -> b\n  delay {delay}")
    track = model.filter([{}, {}, {"a": 1}, {}, {}, {}], **MANY)
    assert track.series("a")[1][2:] == pytest.approx(law.sf([1, 1.5, 2, 2.5]) / law.sf(1), abs=0.015)
    assert track.log_evidence == pytest.approx(law.logsf(1), abs=0.02)


@pytest.mark.parametrize(("resumes", "done"), [("", 7), ("\n  resumes", 5)])
def test_a_disabled_delay_is_forgotten_unless_it_resumes(model_of, resumes, done):
    model = model_of(
        "clock timed, tick 0.1\ndynamic power: off, on\n  0 1\nplace a = 1, b\n"
        f"transition t: a -> b\n  guard power == on\n  delay 0.3{resumes}"
    )
    track = model.filter([{}] * 9, do={2: {"power": "off"}, 3: {"power": "off"}}, particles=10)
    assert track.series("b")[1].tolist() == pytest.approx([0] * done + [1] * (9 - done))


def test_unbounded_places_and_many_servers(model_of):
    model = model_of(
        "place busy, done\ntransition come: -> busy\n  rate 12\n"
        "transition serve: busy -> done\n  delay 2.5\n  servers infinite"
    )
    last = model.filter([{}] * 5, particles=4000)[4]
    means = [sum(count * p for count, p in last[name].items()) for name in ("busy", "done")]
    assert means == pytest.approx([30, 18], abs=0.4)
    assert last["done"][18] == pytest.approx(stats.poisson.pmf(18, 18), abs=0.02)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "clock step\ndynamic x: u, v\n  1 0\nplace a = 1, b = 1\n"
            "transition s: a ->\n  delay 1\n  sets x = u\ntransition t: b ->\n  delay 1\n  sets x = v",
            "two different values",
        ),
        ("dynamic x: u, v\n  1 0\nplace a = 1\ntransition t: a ->\n  sets x = v", "before the first tick"),
        (
            "place a = 1\ntransition t: a ->\ndynamic x: u, v\n  when a: 1 0\n  otherwise: 0 1",
            "first tick reads",
        ),
        ("place a = 1\ntransition t: a -> a", "time never passes"),
        ("place a = 1\ntransition t: a -> a + a\n  rate 2 - a * a", "negative"),
    ],
)
def test_mistakes_in_a_model(model_of, text, cause):
    with pytest.raises(cprm.Error, match=cause):
        model_of(text).filter([{}] * 3, particles=50)


def test_bad_options(workshop):
    with pytest.raises(cprm.Error, match="particles"):
        workshop.filter([{}], particles=10**12)
    with pytest.raises(cprm.Error, match="seed"):
        workshop.filter([{}], particles=10, seed=-1)
    assert sum(
        workshop.filter([{"m1.noise": "loud"}] * 3, particles=1)[2]["m1.wear"].values()
    ) == pytest.approx(1)


@pytest.mark.parametrize("machines", [3, 30])
def test_a_tracker_gives_what_a_batch_does_and_survives_a_refusal(shop, machines):
    model, options = shop(machines, 2), {"particles": 100, "seed": 5}
    rows = observed(model.sample(6, particles=1)[0], "noise")
    batch, tracker = model.filter(rows, **options), model.tracker(**options)
    for tick, row in enumerate(rows):
        with pytest.raises(cprm.Error, match=f"tick {tick}.*more particles") as refusal:
            tracker.observe({"m1.working": 1, "m1.broken": 1})
        assert not isinstance(refusal.value, ImpossibleError)
        beliefs = tracker.observe(row)
        assert beliefs["m2.wear"] == batch[tick]["m2.wear"]
    assert tracker.log_evidence == pytest.approx(batch.log_evidence)
    assert model.filter(rows, particles=100, seed=6).log_evidence != batch.log_evidence
    wider = tracker.observe({"m1.fail": 1}, do={"m2.wear": "low"})
    assert [wider["m1.fail"][1], wider["m2.wear"]["low"]] == pytest.approx([1, 1])


def test_only_what_no_table_gives_is_called_impossible(model_of):
    model = model_of("dynamic x: u, v, w\n  0.5 0.5 0")
    with pytest.raises(ImpossibleError, match="tick 1"):
        model.filter([{}, {"x": "w"}], particles=10)


def test_a_rare_firing_does_not_kill_the_filter(model_of):
    model = model_of("place a = 1, b\ntransition t: a -> b\n  rate 0.0005")
    assert model.filter([{}, {"t": 1}], particles=100)[1]["b"][1] == pytest.approx(1)


def test_a_hidden_chain_is_summed_and_not_drawn(model_of):
    model = model_of(
        "dynamic x: u, v\n  initially: 0.4 0.6\n  when previous.x == u: 0.9 0.1\n  otherwise: 0.3 0.7\n"
        "dynamic y: u, v\n  when x == u: 0.8 0.2\n  otherwise: 0.25 0.75"
    )
    rows = [{"y": "u"}, {}, {"y": {"u": 1, "v": 4}}, {"y": "v"}]
    exact, ours = model.filter(rows), model.filter(rows, particles=2)
    assert gaps(exact, ours).max() < 1e-12
    assert ours.log_evidence == pytest.approx(exact.log_evidence)


def test_many_machines_are_resampled_apart_and_stay_close_to_whole_particles(shop):
    model = shop(11, 2)
    rows = observed(model.sample(12, particles=1)[0], "noise")
    whole, apart = model.filter(rows, **MANY), model.filter(rows, particles=128)
    assert "apart" in apart.method
    assert "apart" not in whole.method
    assert gaps(whole, apart).mean() < min(0.05, 1.5 * apart.diagnostics["standard_error"])


@pytest.mark.parametrize("changes", [(), (("rate 0.8", "delay 1.3"),), (("timed, tick 1", "step"),)])
def test_invariants_survive_resampling_by_instance(shop, changes):
    model = shop(24, 4, *changes)
    rows = observed(model.sample(10, particles=1)[0], "noise")
    ahead = model.sample(1, rows, runs=20, particles=64)
    for run in ahead:
        assert sum(run[-1][f"m{at + 1}.repairing"] for at in range(24)) + run[-1]["shop.crew"] == 4
        assert all(state["m1.working"] + state["m1.broken"] + state["m1.repairing"] == 1 for state in run)


def test_a_crowd_beats_each_machine_alone(shop):
    model, single = shop(60, 12), shop(1, 1)
    run = model.sample(40, particles=1, seed=2)[0]
    ours = model.filter(observed(run, "noise"), particles=64)
    assert ours[-1]["shop.climate"][run[0]["shop.climate"]] > 0.99
    gain = 0
    for machine in (f"m{at + 1}" for at in range(60)):
        alone = single.filter([{"m1.noise": state[f"{machine}.noise"]} for state in run])
        for tick, truth in enumerate(state[f"{machine}.wear"] for state in run):
            gain += math.log(ours[tick][f"{machine}.wear"][truth] / alone[tick]["m1.wear"][truth])
    assert gain > 0


@pytest.mark.parametrize("begin", ["repairing", "repairing\n    rate 3"])
def test_gates_change_no_distribution(shop, monkeypatch, begin):
    tracks = []
    for many in (8, 1000):
        monkeypatch.setattr(gates, "_MANY", many)
        model = shop(9, 2, ("shop.crew -> repairing", f"shop.crew -> {begin}"))
        tracks.append(model.filter([{}] * 5, **MANY, seed=many))
    assert gaps(*tracks).max() < 0.025


RING = """
class Stop
  reference next: Stop
  place here = TOKENS
  transition go: here -> next.here
    rate 1
  dynamic seen: no, yes
    when here >= 1: 0.2 0.8
    otherwise: 0.9 0.1
""" + "".join(f"instance s{at}: Stop\n  next = s{(at + 1) % 14}\n" for at in range(14))


def test_tokens_that_go_round_are_conserved(model_of):
    model = model_of(RING.replace("TOKENS", "1"))
    rows = observed(model.sample(8, particles=1)[0], "seen")
    for run in model.sample(1, rows, runs=20, particles=64):
        assert sum(run[-1][f"s{at}.here"] for at in range(14)) == 14


def test_a_tracker_needs_no_more_memory_as_it_goes(workshop):
    tracker, sizes = workshop.tracker(particles=200), []
    tracker.observe({})
    tracemalloc.start()
    for _ in range(3):
        for _ in range(60):
            tracker.observe({"m1.noise": "quiet"})
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[2] - sizes[1] < 50_000


SWITCHED = """
class Tank
  dynamic valve: shut, open
    initially: 0.5 0.5
    when previous.valve == shut: 0.8 0.2
    otherwise: 0.3 0.7
  continuous level
    initially: normal(1, 2)
    when valve == open: normal(0.5 * previous.level + 2, 1)
    otherwise: normal(previous.level, 0.3)
  continuous gauge
    normal(level, 0.5)
  continuous flow
    when valve == open: normal(1, 1)
    otherwise: normal(0, 1)
instance a, b: Tank
"""


def tank(gauges, flow):
    """By enumeration: the log evidence, and for each tick P(open) and the level's mean and deviation."""
    ticks, seen = len(gauges), [at for at, each in enumerate(gauges) if each is not None]
    total, sums = 0.0, np.zeros((3, ticks))
    for valves in itertools.product((0, 1), repeat=ticks):
        p = 0.5 * math.prod([[0.8, 0.2], [0.3, 0.7]][old][new] for old, new in itertools.pairwise(valves))
        means, noise = np.ones(ticks), 2 * np.eye(ticks)
        for at in range(1, ticks):
            weight, offset, deviation = (0.5, 2, 1) if valves[at] else (1, 0, 0.3)
            means[at], noise[at] = weight * means[at - 1] + offset, weight * noise[at - 1]
            noise[at, at] = deviation
        spread, values = noise @ noise.T, np.array([gauges[at] for at in seen])
        of_gauges = spread[np.ix_(seen, seen)] + 0.25 * np.eye(len(seen))
        p *= stats.multivariate_normal(means[seen], of_gauges).pdf(values) * stats.norm(valves[1]).pdf(flow)
        gain = spread[:, seen] @ np.linalg.inv(of_gauges)
        means = means + gain @ (values - means[seen])
        total += p
        sums += p * np.array([valves, means, means**2 + np.diag(spread - gain @ spread[seen])])
    valve, mean, square = sums / total
    return math.log(total), valve, mean, np.sqrt(square - mean**2)


def test_switched_gaussian_state_matches_enumeration(model_of):
    model, gauges = model_of(SWITCHED), [0.4, 0.7, None, 3.1, 3.6]
    rows = [{"b.gauge": each} for each in gauges]
    rows[1]["b.flow"] = 1.4
    log, *expected = tank(gauges, 1.4)
    filtered, smoothed = model.filter(rows), model.smooth(rows)
    for track, ticks in ((filtered, slice(4, 5)), (smoothed, slice(None))):
        ours = np.array([track.series("b.valve")["open"], *track.series("b.level").values()])
        assert ours[:, ticks] == pytest.approx(np.array(expected)[:, ticks], abs=0.04)
        assert track.log_evidence == pytest.approx(log, abs=0.06)
    assert filtered[3]["b.gauge"] == pytest.approx({"mean": 3.1, "sd": 0}, abs=1e-6)
    levels = np.array([[state["b.level"] for state in run] for run in model.sample(0, rows, runs=3000)])
    assert np.array([levels.mean(axis=0), levels.std(axis=0)]) == pytest.approx(
        np.array(expected[1:]), abs=0.07
    )


def test_a_shared_place_that_is_seen_does_not_collapse_the_machines(shop):
    model = shop(40, 14)
    run = model.sample(12, particles=1)[0]
    alone, both = (
        model.filter(observed(run, *ends), particles=64) for ends in (["noise"], ["noise", "crew"])
    )
    assert [beliefs["shop.crew"][state["shop.crew"]] for beliefs, state in zip(both, run, strict=True)] == (
        pytest.approx([1] * 12)
    )
    assert gaps(alone, both, [f"m{at + 1}.wear" for at in range(40)]).mean() < 0.06


def test_smoothing_knows_a_constant_from_beyond_its_lag(model_of):
    model = model_of(
        "attribute kind: u, v\n  0.5 0.5\nplace up = 1, down\n"
        "transition fall: up -> down\n  rate 2 if kind == u else 0.1\n"
        "dynamic hint: u, v\n  when kind == u: 0.99 0.01\n  otherwise: 0.01 0.99"
    )
    rows = [*[{}] * 24, {"hint": "v"}]
    assert gaps(model.smooth(rows), model.smooth(rows, particles=4000)).max() < 0.04


def test_reaching_in_a_crowd_agrees_with_runs_drawn_from_it(shop):
    model = shop(60, 12)
    rows = observed(model.sample(6, particles=1)[0], "noise")
    runs = model.sample(3, rows, runs=256, particles=256)
    share = np.mean([any(state["m1.repairing"] for state in run[5:]) for run in runs])
    for seed in range(3):
        chance = model.reach("m1.repairing", rows, 3, particles=256, seed=seed)
        assert chance.probability == pytest.approx(share, abs=0.15)


def test_an_unlikely_climate_is_not_dropped_for_want_of_one_particle(shop):
    """Under the dry climate a queue this early is a surprise, and only later ticks bear it out."""
    model = shop(200, 40)
    run, random = model.sample(10, seed=13)[0], np.random.default_rng(13)
    rows = [
        {name: each for name, each in row.items() if random.random() < 0.3} for row in observed(run, "broken")
    ]
    assert model.filter(rows)[-1]["shop.climate"][run[0]["shop.climate"]] > 0.9
