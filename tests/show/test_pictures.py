import sys
from importlib import import_module
from itertools import combinations
from pathlib import Path

import pytest
from lxml import etree

import cprm
from cprm.grammar.trees import Tree
from cprm.language.unl.graph import Arc, Graph, Node
from cprm.show.pictures import cards, layout, spans
from cprm.show.pictures.catalogue import DRAWERS
from cprm.show.pictures.diagram import Diagram

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
HTML = '"><script>a</script>&x;'
GRAMMAR = "S -> N V [1.0]\nN -> 'ducks' [1.0]\nV -> 'swim' [1.0]\n"
THEORY = "Smokes(person)\nCoughs(person)\n1.5 Smokes(x) => Coughs(x)\n"
STORY = "Ann went to the supermarket. She paid for the milk."


def load(name):
    return cprm.load(EXAMPLES / name)


@pytest.fixture
def written(tmp_path):
    def loaded(name, content):
        (tmp_path / name).write_text(content)
        return cprm.load(tmp_path / name)

    return loaded


def parsed(thing, *state, **options):
    return etree.fromstring(cprm.draw(thing, *state, **options).svg)


def words(element):
    return [each.text for each in element.iter("{*}text")]


def tokens(svg):
    return {
        each.get("data-place"): each[0].text.rpartition(" ")[2] for each in svg.iterfind(".//*[@data-place]")
    }


@pytest.mark.parametrize(("name", "drawer"), DRAWERS.items())
def test_the_catalogue_names_what_exists(name, drawer):
    for path in (name, f"cprm.show.pictures.{drawer}"):
        module, _, attribute = path.rpartition(".")
        assert callable(getattr(import_module(module), attribute))


@pytest.mark.parametrize(
    ("make", "shown"),
    [
        (lambda _: load("garden.cprm").query(), "Sprinkler"),
        (lambda _: load("garden.cprm").most_probable(), "assignment / Rain"),
        (lambda _: load("garden.cprm").sample(100), "The first 40 rows."),
        (lambda _: load("relational/school.cprm"), "enrolments *"),
        (lambda _: load("workshop.cprm"), "The net of Machine"),
        (lambda _: load("workshop.cprm").viterbi([{}, {}]), "m1.wear"),
        (lambda _: load("yale.cprm"), "not alive"),
        (lambda _: load("yale.cprm").project("load"), "loaded"),
        (lambda _: load("delivery.cprm"), "timeout"),
        (lambda _: load("delivery.cprm").execute().fire("order"), "trip.driving"),
        (lambda _: load("repair_shop.cprm").state_space(), "deadlocks"),
        (lambda _: load("repair_shop.cprm").simulate(10), "Approximate: simulation."),
        (lambda _: load("philosophers.cprm").sweep({"seats": [2, 3]}, ["holding"]), "holding by seats"),
        (lambda _: load("genprob/radar.genprob"), "causal"),
        (lambda _: load("genprob/radar.genprob").solve(), "WeakBlip(blip1)"),
        (lambda written: written("a.mln", THEORY), "1.5"),
        (lambda written: written("a.mln", THEORY).query({"Smokes(Al)": True}, ["Coughs"]), "Coughs(Al)"),
        (lambda written: written("a.pcfg", GRAMMAR), "N V"),
        (lambda written: written("a.pcfg", GRAMMAR).parse(["ducks", "swim"]), "swim"),
        (lambda _: cprm.read("Peru is stumbling."), "Peru is in difficulty"),
        (lambda _: cprm.read("Peru is stumbling.").about(), "difficulty"),
        (lambda _: cprm.read("Peru is stumbling.").events[0], "ongoing"),
        (lambda _: cprm.read(STORY).plans, "agent: Ann"),
        (lambda _: cprm.GoalTracker().observe("A hotel in Lyon"), "Lyon"),
        (lambda _: load("constructions/pets.grm").analyse("cats eat fish"), "eater"),
        (lambda _: load("ontologies/plant.ttl"), "Machine"),
        (lambda _: cprm.frames("She bought a bike."), "Goods: a bike"),
        (lambda _: cprm.relations("She bought a bike."), "agt"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_each_kind_of_thing_is_drawn(written, make, shown):
    assert shown in words(parsed(make(written)))


def test_a_net_has_its_marking():
    shop = load("repair_shop.cprm")
    played = shop.execute().fire("fail")
    assert tokens(svg := parsed(shop, played)) == {name: str(count) for name, count in played.marking.items()}
    assert svg.xpath("//@data-enabled") == played.enabled
    assert tokens(parsed(shop, {"broken": 7}))["broken"] == "7"
    steady = shop.steady_state()
    assert float(tokens(parsed(shop, steady))["idle"]) == pytest.approx(steady.mean_tokens["idle"], 1e-3)
    assert tokens(parsed(load("philosophers.cprm")))["fork"] == "5"


def test_bars_are_as_long_as_the_posteriors():
    garden = load("garden.cprm")
    svg = parsed(garden, evidence={"Wet": "yes"})
    for name, marginal in garden.query({"Wet": "yes"}).items():
        for state, probability in marginal.items():
            _, trough, bar = svg.findall(f".//*[@data-variable='{name}']/*[@data-state='{state}']/{{*}}rect")
            assert float(bar.get("width")) / float(trough.get("width")) == pytest.approx(
                probability, abs=1e-3
            )
    assert parsed(garden, only=["wet", "Rain"]).xpath("//@data-variable") == ["Wet", "Rain"]


def test_a_line_follows_the_belief_and_keeps_a_brief_change():
    rows = [{"m1.wear": "high"} if tick == 1234 else {} for tick in range(3000)]
    track = load("workshop.cprm").smooth(rows)
    _, high = parsed(track, only="m1.wear").iter("{*}polyline")
    heights = [1 - (float(point.split(",")[1]) - 6) / 104 for point in high.get("points").split()]
    assert len(heights) <= 400
    assert (min(heights), max(heights)) == pytest.approx((track.series("m1.wear")["high"].min(), 1), abs=1e-3)


def test_boxes_do_not_overlap_and_edges_end_at_their_targets():
    rooms = tuple(layout.Room(40 + 10 * each, 30) for each in range(6))
    links = tuple(
        layout.Link(a, b, 20 * (a % 2)) for a, b in [(0, 1), (0, 2), (2, 1), (3, 3), (4, 0), (0, 1)]
    )
    found = layout.lay_out(rooms, links, "TB", False)
    for (a, one), (b, other) in combinations(zip(found.centres, rooms, strict=True), 2):
        assert abs(a[0] - b[0]) >= (one.width + other.width) / 2 or abs(a[1] - b[1]) >= 30
    for link, route in zip(links, found.routes, strict=True):
        x, y = found.centres[link.target]
        assert abs(route.tip[0] - x) <= rooms[link.target].width / 2 + 2
        assert abs(route.tip[1] - y) <= 17


@pytest.mark.parametrize("name", [HTML, "a\0\x1b\ud800\\N{|}"], ids=["html", "controls"])
def test_any_name_stays_text(name):
    net = cprm.Net(name, (cprm.xschema.net.Place(name, 1.0),), (cprm.xschema.net.Transition(name + "t"),))
    node = Node(name, name, "", (name,))
    things = [net, Tree(name, (name,)), Graph("", name, (Arc(name, node, node),))]
    things.append(cprm.MarkovNetwork(name, {name: (name, "b")}, []))
    for thing in things:
        svg = parsed(thing)
        assert not svg.findall(".//{*}script")
        assert name != HTML or any(HTML in each for each in words(svg) if each)


@pytest.mark.parametrize(
    ("arguments", "options", "said"),
    [
        (lambda: ["garden.cprm"], {}, "cprm.load"),
        (lambda: [load("repair_shop.cprm"), {"brokn": 1}], {}, "Did you mean 'broken'"),
        (lambda: [load("repair_shop.cprm"), [1]], {}, "no marking"),
        (lambda: [load("repair_shop.cprm")], {"evidence": {}}, "It takes marking"),
        (lambda: [load("garden.cprm"), {"Wet": "yes"}], {}, "evidence="),
        (lambda: [cprm.MarkovNetwork("a", {str(n): ("x",) for n in range(1201)}, [])], {}, "--only"),
    ],
)
def test_a_mistake_is_named(arguments, options, said):
    with pytest.raises(cprm.Error, match=said):
        cprm.draw(*arguments(), **options)


def test_without_graphviz_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    layout.lay_out.cache_clear()
    with pytest.raises(cprm.Error, match="`draw` extra"):
        cprm.draw(load("delivery.cprm"))


@pytest.mark.parametrize("direction", ["TB", "LR"])
def test_edges_that_cross_too_many_layers_go_round_the_side(direction):
    count, side = 120, int(direction == "LR")
    edges = [(at, at + 1) for at in range(count - 1)] + [(0, at) for at in range(2, count)]
    assert spans.longest(count, edges[: count + 20]) == set()
    assert len(edges) - 1 in spans.longest(count, edges)
    links = tuple(layout.Link(*each) for each in edges)
    laid = layout.lay_out((layout.Room(40, 40),) * count, links, direction, False)
    last = laid.routes[-1]
    assert last.curve[0][side] - laid.centres[0][side] == pytest.approx(20)
    assert last.tip[side] - laid.centres[-1][side] == pytest.approx(20)
    assert all(0 <= x <= laid.width and 0 <= y <= laid.height for x, y in last.curve)


def test_what_is_too_large_is_refused():
    builder = cprm.NetworkBuilder()
    for at in range(1201):
        builder.variable(f"v{at}", ["a", "b"]).table(f"v{at}", [0.5, 0.5])
    with pytest.raises(cprm.Error, match=r"nodes in a picture: the limit is 1,200.*only"):
        cprm.draw(builder.build())
    diagram = Diagram()
    for at in range(64):
        diagram.node(at, cards.box("a"))
    for pair in combinations(range(64), 2):
        diagram.edge(*pair)
    with pytest.raises(cprm.Error, match="edges in a picture: the limit is 2,000"):
        diagram.figure()
    with pytest.raises(cprm.Error, match="nodes in a tree: the limit is 5,000"):
        cprm.draw(Tree("S", tuple(Tree("N", ("a",)) for _ in range(5000))))


@pytest.mark.parametrize(
    ("name", "state", "said"),
    [("garden.cprm", 3, "no posterior"), ("repair_shop.cprm", {"broken": -1}, "cannot hold -1")],
)
def test_what_is_no_state_of_the_model(name, state, said):
    with pytest.raises(cprm.Error, match=said):
        cprm.draw(load(name), state)
