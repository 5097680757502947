import random

import pytest

import cprm
from cprm.language.unl.graph import Arc, Document, Graph, Node

TEXT = """[D]
; a comment
[S:7]
{org:en}
Owls hunt and sleep.
{/org}
{unl}
agt(:01.@entry, owl(icl>bird(icl>animal,aoj>thing)):2A.@pl)
and:01(sleep(icl>do).@entry,hunt)
{/unl}
{fr}Les hiboux chassent et dorment.{/fr}
[/S]
[/D]
"""


def load(tmp_path, text):
    (tmp_path / "a.unl").write_bytes(text.encode())
    return cprm.load(tmp_path / "a.unl")


@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", " \r\n\r\n"), TEXT.replace("unl}", "UNL}")])
def test_scopes_ids_restrictions_and_attributes(tmp_path, text):
    (graph,) = load(tmp_path, text).graphs
    owl = Node("owl", "icl>bird(icl>animal,aoj>thing)", "2A", ("pl",))
    assert graph.arcs == (
        Arc("agt", Node("", "", "01", ("entry",)), owl),
        Arc("and", Node("sleep", "icl>do", "", ("entry",)), Node("hunt"), "01"),
    )
    assert (graph.id, graph.text, graph.translations[0][0]) == ("7", "Owls hunt and sleep.", "fr")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        (",hunt)", ",hunt", 9, "cannot read the relation"),
        (",hunt)", ")", 9, "cannot read the relation"),
        (",hunt)", ",hunt) obj(a, b)", 9, "cannot read the relation"),
        (",hunt)", ",hunt(a)b)", 9, "cannot read the node"),
        ("{/org}", "", 4, "not closed"),
        ("[/S]", "", 14, "the end of the file"),
        ("; a comment", "A title", 2, r"expected \[S\]"),
        ("{fr}", "{unl}{/unl}{fr}", 11, "a second"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, old, new, line, cause):
    with pytest.raises(cprm.Error, match=cause) as caught:
        load(tmp_path, TEXT.replace(old, new))
    assert caught.value.line == line


def test_any_text_stays_text(tmp_path):
    choose = random.Random(0)
    marks = [*'a,;():"\\', ".@x", "{/org}", "{/unl}", "[/W]", "[/S]", "\\{/"]

    def text():
        return "".join(choose.choices(marks, k=choose.randint(1, 4)))

    nodes = [Node(text(), "icl>do", "01", ("pl",)) for _ in range(300)]
    graphs = [Graph("1", text(), (Arc("agt", node, Node(text())),), (Node(text()),)) for node in nodes]
    cprm.save(Document(tuple(graphs)), tmp_path / "a.unl")
    assert cprm.load(tmp_path / "a.unl").graphs == tuple(graphs)


def test_the_public_graphs_are_read_whole_and_written_back(shared, tmp_path):
    paths = sorted((shared / "data/lexical/unl").glob("*.unl"))
    assert paths
    for path in paths:
        document, lines = cprm.load(path), path.read_text(encoding="utf-8").splitlines()
        arcs = [line for line in lines if line.endswith(")") and " " not in line.partition("(")[0]]
        assert sum(len(graph.arcs) for graph in document.graphs) == len(arcs)
        cprm.save(document, tmp_path / "a.unl")
        assert cprm.load(tmp_path / "a.unl") == document


def test_too_long_a_relation_is_refused(tmp_path):
    (tmp_path / "a.unl").write_text(f"[S]\n{{unl}}\nagt(a, {'b' * 10_000})\n{{/unl}}\n[/S]")
    with pytest.raises(cprm.Error, match="line 3: too many characters"):
        cprm.load(tmp_path / "a.unl")
