import pytest
from relational.worlds import World

import cprm
from cprm.formats.cprm import outline, relational
from cprm.logic.expressions import parse
from cprm.relational.grounding import Grounding

GOOD = """class Maker
  attribute size: 1, 5, 10
    0.2 0.3 0.5
  reference orders: inverse of Order.maker
  attribute busy: yes, no
    is exists(orders.urgent)
class Order
  reference maker: Maker among acme, bolt
    when urgent: acme
    otherwise: 0.5 0.5
  attribute urgent: yes, no
    yes 0.25, no 0.75
  attribute late: no, yes
    when maker.size >= 5 and not urgent: 0.9 0.1
    otherwise: 0.5 0.5
class Review
  reference order: Order
instance acme, bolt: Maker
  size = 10
instance first: Order
instance small: Maker
  size = 1
instance second: Order
  reference maker: Maker among bolt, small
    0.4 0.6
instance r[2]: Review
  order = first
"""


def load(folder, text):
    (folder / "model.cprm").write_text(text)
    return cprm.load(folder / "model.cprm")


def test_rules_read_through_uncertain_references(tmp_path):
    model = load(tmp_path, GOOD)
    cprm.save(model, tmp_path / "saved.cprm")
    for each in (model, cprm.load(tmp_path / "saved.cprm")):
        posterior = each.query()
        assert posterior["first.maker"]["acme"] == pytest.approx(0.625)
        assert posterior["acme.busy"]["yes"] == pytest.approx(0.25)
        assert posterior["small.busy"]["yes"] == pytest.approx(0.25 * 0.6)
        assert posterior["second.late"]["yes"] == pytest.approx(0.3 * 0.1 + 0.7 * 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_saving_changes_no_answer(tmp_path, seed):
    world = World(seed)
    cprm.save(world.model, tmp_path / "saved.cprm")
    evidence = world.evidence(0.5)
    saved = cprm.load(tmp_path / "saved.cprm").query(evidence)
    assert saved.log_evidence == pytest.approx(world.model.query(evidence).log_evidence)


def test_data_statements_add_instances(tmp_path):
    (tmp_path / "orders.csv").write_text("id,maker,urgent\nthird,bolt,\n")
    model = load(tmp_path, GOOD + 'data Order from "orders.csv"\ninstance extra: Review\n  order = third\n')
    assert model.query()["third.urgent"]["no"] == 1


def test_extensions_get_their_statements_and_external_parents():
    text = """class Shop
      place crew
class Machine
      reference shop: Shop
      dynamic wear: low, high
        initially: low
        when not shop.crew >= 1 and previous.wear == high: high
        otherwise: 0.9 0.1
instance main: Shop
instance m: Machine
      shop = main"""
    readers = {"place": lambda draft, line: draft.externals.add(line.fields("place NAME")[0])}
    skeleton = relational.read_skeleton(outline.parse(text, "text"), relational.Extensions(in_class=readers))
    nodes = Grounding(skeleton, later=True).nodes()
    external, previous = nodes["m.wear"].parents
    assert (nodes[external].condition, previous) == (parse("main.crew >= 1"), "previous.m.wear")
    assert nodes["m.wear"].definition.table()[:, 1].tolist() == [[0, 1], [0.9, 0.1]]
    assert skeleton.reach("m", ["shop"]) == ["main"]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("order = first", "order = frist", 27, r"r\[0\].order refers to the unknown instance 'frist'"),
        ("order = first", "order = acme", 27, "refers to acme, which is a Maker"),
        ("  order = first\n", "", 26, r"r\[0\].order refers to nothing"),
        ("size = 10", "size = 11", 19, "unknown state '11' of acme.size"),
        ("instance first:", "instance bolt:", 20, "'bolt' is declared twice"),
        ("first: Order", "first: Ordre", 20, "Did you mean 'Order'"),
        ("among acme, bolt", "among acme, first", 8, "no instance of Maker"),
        ("Order.maker", "Order.make", 4, "Did you mean 'maker'"),
        ("maker.size >=", "maker.sise >=", 14, "Did you mean 'size'"),
        ("maker.size >= 5", "maker.orders.urgent", 14, "may reach several"),
        ("maker.size >= 5", "maker.size", 14, "not a condition"),
        ("maker.size >= 5", "count(maker.orders.urgent) > maker.size", 14, "no largest value"),
        ("maker.size >= 5", "previous.late", 14, "no value at the first tick"),
        ("    yes 0.25, no 0.75\n", "", 19, "first is a Order, which gives no table for urgent"),
        ("yes 0.25, no 0.75", "when late: 1 0\n    otherwise: 0 1", 11, "cycle: urgent -> late"),
        ("when urgent: acme", "when exists(maker.busy): acme", 20, "the instances form a cycle"),
        ("class Review", "class Review extends Review", 16, "extend each other"),
    ],
)
def test_a_mistake_names_the_object_and_the_line(tmp_path, old, new, line, message):
    with pytest.raises(cprm.Error, match=message) as caught:
        load(tmp_path, GOOD.replace(old, new))
    assert caught.value.line == line


def test_a_noisy_gate_and_a_rounded_row_in_a_class(tmp_path):
    text = """class A
  attribute x: a, b, c
    0.33 0.33 0.33
  attribute y: no, yes
    0.5 0.5
  attribute z: no, yes
    given x, y
    noisy or
    y: 0.4
    x = b | c: 0.9
instance one: A
"""
    (path := tmp_path / "m.cprm").write_text(text)
    assert cprm.load(path).query()["one.z"]["no"] == pytest.approx((1 - 0.5 * 0.4) * (1 - 2 / 3 * 0.9))
    path.write_text(text.replace("    y: 0.4\n", ""))
    with pytest.raises(cprm.Error, match="line 7: y is no cause of z"):
        cprm.load(path)


def test_types_alone_are_not_saved_as_an_empty_file(tmp_path):
    (path := tmp_path / "m.cprm").write_text("type state: ok, broken")
    with pytest.raises(cprm.Error, match="no classes to save"):
        cprm.save(cprm.load(path), path)
