import math
import pickle

import numpy as np
import pytest
from relational.worlds import World

import cprm
from cprm.relational import RelationalBuilder, aggregates, structured


def weighed(world, joint, evidence):
    for axis, (name, values) in enumerate(world.model.states.items()):
        if name in evidence:
            given = evidence[name] if isinstance(evidence[name], dict) else {evidence[name]: 1}
            weights = np.array([given.get(value, 0) for value in values])
            joint = joint * weights.reshape(-1, *[1] * (joint.ndim - axis - 1))
    return joint


def check_same(one, other):
    assert one.exact and other.exact
    assert one.log_evidence == pytest.approx(other.log_evidence, rel=1e-9, abs=1e-9)
    for name in one:
        assert one[name] == pytest.approx(other[name], abs=1e-9), name


@pytest.mark.parametrize("seed", range(16))
def test_queries_agree_with_enumeration(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(aggregates, "_LISTED", 0)
        monkeypatch.setattr("cprm.networks.definitions._SMALL", 0)
    world = World(seed, parts=2 if seed > 3 else 3, unsure=seed % 3)
    model, evidence = world.model, world.evidence(0.3)
    evidence["p1.level"] = {"low": 0.2, "mid": 1, "high": 3}
    do = {"p0.wear": evidence.pop("p0.wear", "b")} if seed % 4 == 0 else {}
    joint = weighed(world, world.joint(*do), evidence | do)
    for posterior in (
        model.query(evidence, do),
        model.query(evidence, do, structured=True),
        model.ground().query(evidence, do),
    ):
        assert posterior.log_evidence == pytest.approx(math.log(joint.sum()))
        for axis, name in enumerate(model.variables):
            expected = np.moveaxis(joint, axis, 0).reshape(joint.shape[axis], -1).sum(1) / joint.sum()
            assert list(posterior[name].values()) == pytest.approx(expected)
    assert model.most_probable(evidence, do).log_probability == pytest.approx(math.log(joint.max()))


@pytest.mark.parametrize("seed", range(24))
def test_structured_and_flat_inference_agree(seed, monkeypatch):
    monkeypatch.setattr(structured, "_CROWD", 2)
    world = World(seed, hubs=1 + seed % 2, parts=9, unsure=seed % 4 == 3)
    model = world.model
    for share in (0, 0.1, 0.6):
        evidence = world.evidence(share)
        free = [name for name in model.variables if name not in evidence]
        do = {name: model.states[name][0] for name in world.random.sample(free, seed % 3)}
        if seed % 5 == 0:
            evidence |= {
                name: dict(zip(model.states[name], (1, 2, 3), strict=False))
                for name in free[-3:]
                if name not in do
            }
        flat = model.query(evidence, do, structured=False)
        for asked in (None, ["boss.mood"], world.random.sample(model.variables, 2)):
            check_same(model.query(evidence, do, variables=asked, structured=True), flat)


def office(printers, computers=1):
    builder = RelationalBuilder().attribute("Power.on", table=[0.1, 0.9])
    builder.reference("Printer.power", "Power").attribute("Printer.ink", table=[0.5, 0.5])
    builder.attribute("Printer.works", table={"power.on and ink": [0.998, 0.002], "otherwise": [1, 0]})
    builder.attribute("Printer.light", table={"power.on": [0.2, 0.8], "otherwise": [0.8, 0.2]})
    builder.reference("Computer.printers", "Printer", many=True)
    builder.attribute("Computer.prints", table="exists(printers.works)")
    builder.instance("power", "Power").array("p", "Printer", printers, power="power")
    for each in range(computers):
        builder.instance(f"own{each}", "Printer", power="power")
        builder.instance(f"c{each}", "Computer", printers=["p", f"own{each}"])
    return builder.build()


@pytest.mark.parametrize("structured", [True, False])
@pytest.mark.parametrize("asked", [None, "c0.prints"])
def test_exists_over_a_thousand_is_exact(structured, asked):
    posterior = office(999).query(variables=asked, structured=structured)
    assert posterior.exact
    assert posterior["c0.prints"]["yes"] == pytest.approx(0.9 * (1 - 0.999**1000), abs=1e-12)


def test_many_aggregates_over_nearly_the_same_instances_stay_exact():
    posterior = office(60, computers=60).query({"c1.prints": "no"}, exact=True)
    assert posterior.log_evidence == pytest.approx(math.log(0.1 + 0.9 * 0.999**61))


def test_opposed_crowds_of_evidence_do_not_underflow():
    model = office(4001)
    evidence = {f"p[{each}].light": "yes" if each % 2 else "no" for each in range(4001)}
    evidence |= {f"p[{each}].works": "no" for each in range(1, 4001, 2)}
    asked = ["power.on", "c0.prints", "p[7].ink"]
    check_same(
        model.query(evidence, variables=asked, structured=True), model.query(evidence, structured=False)
    )
    dark = {f"p[{each}].light": "no" for each in range(4001)} | {"c0.prints": "yes"}
    assert model.query(dark, variables="power.on")["power.on"]["yes"] == 1


def test_impossible_evidence_is_named():
    with pytest.raises(cprm.Error, match=r"power.on=no and c0.prints=yes cannot happen"):
        office(400).query({"power.on": "no", "c0.prints": "yes", "p[3].ink": "no"})


def test_a_count_over_many_is_binomial():
    builder = (
        RelationalBuilder()
        .attribute("Coin.heads", table=[0.7, 0.3])
        .reference("Jar.coins", "Coin", many=True)
    )
    builder.attribute("Jar.heads", range(201), "count(coins.heads)").array("c", "Coin", 200)
    posterior = builder.instance("jar", "Jar", coins="c").build().query(variables="jar.heads")
    assert posterior["jar.heads"]["55"] == pytest.approx(math.comb(200, 55) * 0.3**55 * 0.7**145)


def test_stated_values_are_evidence():
    builder = (
        RelationalBuilder()
        .attribute("A.x", table=[0.2, 0.8])
        .attribute("A.y", table=[[1, 0], [0.5, 0.5]], parents="x")
    )
    model = builder.instance("a", "A", y="no").build()
    assert model.evidence == {"a.y": "no"}
    for how in (False, True):
        assert model.query(structured=how)["a.x"]["no"] == pytest.approx(1 / 3)
        with pytest.raises(cprm.Error, match=r"states that a.y=no"):
            model.query({"a.y": "yes"}, structured=how)
    assert pickle.loads(pickle.dumps(model)).query()["a.x"]["no"] == pytest.approx(1 / 3)


def chain(length, closed=False):
    builder = RelationalBuilder().attribute("First.x", table=[0, 1]).add_class("Next", "First")
    builder.reference("Next.before", "First").attribute(
        "Next.x", table=[[1, 0], [0.001, 0.999]], parents="before.x"
    )
    builder.instance("n0", "Next", before=f"n{length}") if closed else builder.instance("n0", "First")
    for each in range(length):
        builder.instance(f"n{each + 1}", "Next", before=f"n{each}")
    return builder.build()


def test_a_class_may_depend_on_itself_but_an_instance_may_not():
    assert chain(3000).query()["n3000.x"]["yes"] == pytest.approx(0.999**3000)
    with pytest.raises(cprm.Error, match=r"cycle: n1.x -> n2.x -> n0.x -> n1.x"):
        chain(2, closed=True)


def test_the_summary_gives_the_terms_of_theorem_3():
    summary = office(3).summary()
    printer = next(each for each in summary.classes if each.name == "Printer")
    assert (printer.instances, printer.inputs, printer.outputs, printer.width, printer.values) == (
        4,
        1,
        1,
        2,
        2,
    )
    assert printer.cost == 3 * 2 * 2 ** (2 * (2 + 2))
    assert summary.to_dict()["bound"] == 14 * 2 * 2**8
    assert "interface k" in str(summary)


def test_a_model_too_wide_for_memory_says_it_is_approximate():
    model = World(1, parts=6).model
    posterior = model.query({"boss.mood": "a"}, memory=100, structured=True, samples=20_000)
    assert not posterior.exact
    assert posterior["h0.power"] == pytest.approx(model.query({"boss.mood": "a"})["h0.power"], abs=0.05)


def test_a_few_odd_instances_of_a_large_class_count_as_in_flat_inference():
    builder = RelationalBuilder().attribute("Mains.on", table=[0.3, 0.7]).reference("Lamp.mains", "Mains")
    builder.attribute("Lamp.lit", table=[[0.6, 0.4], [0.5, 0.5]], parents="mains.on")
    builder.attribute("Lamp.warm", table=[[0.9, 0.1], [0.2, 0.8]], parents="lit")
    builder.reference("Desk.lamps", "Lamp", many=True).attribute("Desk.bright", table="all(lamps.lit)")
    builder.instance("mains", "Mains").array("far", "Lamp", 500, mains="mains", warm="yes")
    model = builder.array("near", "Lamp", 3, mains="mains").instance("desk", "Desk", lamps="near").build()
    fast, flat = (model.query({"near[0].warm": "no"}, structured=each) for each in (True, False))
    assert fast.log_evidence == pytest.approx(flat.log_evidence)
    for name in ("desk.bright", "near[1].warm", "far[7].lit"):
        assert fast[name]["yes"] == pytest.approx(flat[name]["yes"])


@pytest.mark.parametrize("count", [12, 13])
def test_the_mode_of_more_instances_than_a_table_lists(count):
    chances = np.array([0.1, 0.35, 0.25, 0.3])
    builder = RelationalBuilder().attribute("A.x", [*"abcd"], chances).reference("B.all", "A", many=True)
    builder.attribute("B.mode", [*"abcd"], "mode(all.x)").array("a", "A", count)
    expected = np.zeros(4)
    for counts in np.ndindex(*[count + 1] * 4):
        if sum(counts) == count:
            ways = math.factorial(count) / math.prod(map(math.factorial, counts))
            expected[np.argmax(counts)] += ways * (chances**counts).prod()
    posterior = builder.instance("b", "B", all="a").build().query(exact=True)
    assert list(posterior["b.mode"].values()) == pytest.approx(expected)


def test_classes_alone_cannot_be_sampled():
    with pytest.raises(cprm.Error, match="no variables"):
        RelationalBuilder().attribute("A.x", table=[0.5, 0.5]).build().sample(1)
