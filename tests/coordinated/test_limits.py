"""Each limit is lowered where reaching its true value would itself take long."""

from importlib import import_module

import pytest

import cprm

LOUD = {"m1.noise": "loud"}
SLOW = "place p = 9\ntransition t: p ->\n  delay 2.5\n  servers 9"


def lowered(monkeypatch, module, limit, value):
    monkeypatch.setattr(import_module(f"cprm.{module}"), limit, value)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda model: model.predict([LOUD], 10**8), "ticks: the limit is 100,000,000"),
        (lambda model: model.filter([{"tick": 10**8, **LOUD}]), "row 0 .*ticks: the limit is 100,000,000"),
        (
            lambda model: model.filter([{"tick": 9 * 10**7, "m2.wear": "low", "m3.wear": "low", **LOUD}]),
            "ticks: the limit is 83,333,333",
        ),
        (lambda model: model.smooth([{"tick": 10**7}]), "ticks for this model"),
        (lambda model: model.tracker().observe({"tick": 10**8 + 1}), "ticks between two rows"),
        (lambda model: model.filter([{"m1.fail": 1001}]), "firings in a tick: the limit is 1,000"),
        (lambda model: model.filter([LOUD], particles=10**7), "too many particles"),
        (lambda model: model.sample(1000, runs=10**5), "values to draw: the limit is 134,217,728"),
    ],
)
def test_questions_that_are_too_large(workshop, ask, cause):
    with pytest.raises(cprm.Error, match=cause):
        ask(workshop)


def test_too_many_places(model_of):
    places, instances = (", ".join(f"{letter}{at}" for at in range(1001)) for letter in "pi")
    with pytest.raises(cprm.Error, match="places and transitions: the limit is 1,000,000"):
        model_of(f"class A\n  place {places}\ninstance {instances}: A")


def test_too_many_markings_or_products_for_exact_inference(model_of):
    with pytest.raises(cprm.Error, match="too many markings"):
        model_of("place p = 300000\ntransition t: p ->\n  rate 1").filter([{}], exact=True)
    ring = "".join(
        f"dynamic x{at}: a, b\n  initially: a\n  when previous.x{(at + 1) % 30} == a: b\n  otherwise: .5 .5\n"
        for at in range(30)
    )
    with pytest.raises(cprm.Error, match="more than 12,000,000 multiplications"):
        model_of(ring).filter([{}], exact=True)


def test_too_many_running_delays(model_of, monkeypatch):
    lowered(monkeypatch, "coordinated.particles.motion", "PARTICLE_DELAYS", 100)
    with pytest.raises(cprm.Error, match="delays running in all particles"):
        model_of(SLOW).filter([{}, {}], particles=20)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        ("formulas", "VALUES", "values of fluents"),
        ("search", "SEARCH", "steps in the search"),
        ("histories", "CELLS", "actions in a question"),
        ("views", "ENTRIES", "entries in the tables"),
        ("net", "TRANSITIONS", "transitions in the compiled net"),
    ],
)
def test_the_limits_of_action_theories(model_of, monkeypatch, module, limit, cause):
    lowered(monkeypatch, f"coordinated.actions.{module}", limit, 3)
    with pytest.raises(cprm.Error, match=f"too many {cause}"):
        theory = model_of("fluent f, g, h\naction a\na causes f with probability 0.5\nalways f -> g")
        theory.project("a, a"), theory.model


@pytest.mark.parametrize(
    ("module", "limit"),
    [("logs", "STEPS"), ("space", "MARKINGS"), ("space", "CELLS")],
)
def test_the_limits_of_logs(model_of, monkeypatch, module, limit):
    model = model_of("place p = 3\ntransition t: p ->\n  rate 1\ntransition tau: p ->\n  rate 1")
    log = [{"case": 1, "activity": "t", "timestamp": at} for at in (1, 2)]
    lowered(monkeypatch, f"xschema.learning.{module}", limit, 1)
    with pytest.raises(cprm.Error, match="too many"):
        model.track(log)


def test_too_many_ticks_in_a_log(model_of):
    model = model_of("clock step\nplace p = 1\ntransition t: p ->\n  rate 1")
    with pytest.raises(cprm.Error, match="ticks in all the cases: the limit is 20,000,000"):
        model.track([{"case": 1, "activity": "t", "timestamp": 10**8}])


def test_too_many_multiplications_for_a_log(model_of):
    model = model_of("place p = 1, q\ntransition t: p -> q\n  rate 1\ntransition tau: q -> p\n  rate 1e9")
    with pytest.raises(cprm.Error, match="too fast for waits this long"):
        model.track([{"case": 1, "activity": "t", "timestamp": at} for at in (1, 1e6)])


def test_rates_that_are_too_fast_for_the_tick(model_of):
    once = model_of("place p = 1, q\ntransition t: p -> q\n  rate 1e12")
    with pytest.raises(cprm.Error, match="too fast for a tick this long"):
        once.filter([{}, {}], exact=True)
    assert once.filter([{}, {}])[1]["q"][1] == pytest.approx(1)
    with pytest.raises(cprm.Error, match="firings in one tick: the limit is 10,000,000"):
        model_of("place p = 1\ntransition t: p -> p\n  rate 1e12").filter([{}, {}], particles=4)


@pytest.mark.parametrize("numbers", ["0, 1e101", "-1e101, 1"])
def test_a_normal_that_is_too_large(model_of, numbers):
    with pytest.raises(cprm.Error, match=r"line 2: .*is no distribution"):
        model_of(f"continuous x\n  normal({numbers})")
