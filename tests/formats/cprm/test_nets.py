from itertools import pairwise
from pathlib import Path

import pytest
from xschema.oracle import random_net

import cprm
from cprm.xschema import NetBuilder

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


def load(tmp_path, text):
    (tmp_path / "net.cprm").write_text(text)
    return cprm.load(tmp_path / "net.cprm")


def awkward():
    names = ["a b", "capacity", 'say "hi" # -> +', "and", "3rd", "naïve", "x, y = (z)"]
    builder = NetBuilder("odd net").parameter("p.q", 2)
    for name in names:
        builder.place(name, 1, capacity="p.q")
    for name, other in pairwise(names):
        builder.transition(
            name, [name], {other: "max(1, p.q - 1)"}, unless={other: 2}, delay="erlang(2, 1)", resumes=True
        )
    return builder.build()


@pytest.mark.parametrize("extension", ["cprm", "pnml"])
def test_what_is_saved_is_read_back(tmp_path, extension):
    for net in [awkward(), *map(random_net, range(20))]:
        cprm.save(net, tmp_path / f"net.{extension}")
        assert cprm.load(tmp_path / f"net.{extension}") == net


@pytest.mark.parametrize("name", ["repair_shop", "philosophers", "delivery"])
def test_examples_survive_both_formats(tmp_path, name):
    net = cprm.load(EXAMPLES / f"{name}.cprm")
    for extension in ("cprm", "pnml"):
        cprm.save(net, tmp_path / f"net.{extension}")
    assert cprm.load(tmp_path / "net.cprm") == net
    flat, whole = cprm.load(tmp_path / "net.pnml").steady_state().throughput, net.steady_state().throughput
    assert flat == pytest.approx({name: whole[name] for name in flat})


def test_nets_extend_and_include_earlier_ones(tmp_path):
    net = load(
        tmp_path,
        """
NET Cell
  Place on = 1, off
  Transition flip: on -> off
    Rate 1
net Slow extends Cell
  include Cell as other
  transition flip: on + other.off -> off
    delay 2
""",
    )
    assert net.reach("off").mean_time == pytest.approx(3)


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        ("transition t: a -> bb", 3, "unknown place 'bb'. Did you mean 'b'"),
        ("transition t: a -> b\n    rate 1\n    guard c > 0", 5, "unknown place or parameter 'c'"),
        ("transition t: a -> b\n    rate 1\n    delay 2", 5, "already has a rate or delay"),
        ("transition t: a -> b\n    rate -1", 4, "rate of t cannot be -1"),
        ("transition t: a -> b\n    delay gamma(1, 2)", 4, "unknown kind of delay 'gamma'"),
        ("transition t: a -> b\n    timeout 2 -> a", 4, "needs a subnet"),
        ("transition t: a -> b\n    runs N until b", 4, "unknown net 'N'"),
        ("transition t: a -> b\n    wieght 2", 4, "Did you mean 'weight'"),
        ("transition t: a + -> b", 3, "cannot read the arcs"),
        ("transition t: a b", 3, "INPUTS -> OUTPUTS"),
        ("transition t: 1.5 a -> b", 3, "cannot be 1.5"),
        ("place a", 3, "declared twice"),
        ("place c(Red)", 3, "unknown colour 'Red'"),
        ("parameter p = q", 3, "unknown parameter 'q'"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, lines, line, message):
    with pytest.raises(cprm.Error, match=message) as caught:
        load(tmp_path, f"net N\n  place a = 1, b\n  {lines}\n")
    assert caught.value.line == line


def test_thousands_of_terms_or_guards_do_not_nest_without_end(tmp_path):
    head, path = "net N\n  parameter k = 1\n  place a, b = 1\n  transition t: ", tmp_path / "n.cprm"
    path.write_text(head + " + ".join(["b a"] * 2000) + " ->")
    assert cprm.load(path).execute({"a": 2000, "b": 1}).fire("t").marking["a"] == 0
    path.write_text(head + "a ->\n" + "    guard b\n" * 2000)
    with pytest.raises(cprm.Error, match="levels in an expression"):
        cprm.load(path)
