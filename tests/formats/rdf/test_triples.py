import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import cprm

BODY = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">
<owl:Class rdf:about="urn:x#Dog"><rdfs:label>{}</rdfs:label></owl:Class>
{}
</rdf:RDF>"""


@pytest.fixture
def load(tmp_path):
    def written(text, name="o.owl", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return cprm.load(tmp_path / name)

    return written


@pytest.mark.parametrize(
    ("name", "encoding"), [("o.owl", "utf-8"), ("o.xml", "utf-8-sig"), ("o.rdf", "utf-16")]
)
def test_entities_abbreviate(load, name, encoding):
    text = '<!DOCTYPE r [<!ENTITY h "hou"><!ENTITY w "&h;nd">]>' + BODY.format("&w;", "")
    assert load(text, name, encoding).types_of("hound") == {"Dog": 1}


def test_entities_reach_no_file(load, tmp_path):
    (tmp_path / "private.txt").write_text("hidden")
    (tmp_path / "private.dtd").write_text('<!ENTITY e "hidden">')
    for declaration in (
        f'[<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]',
        f'SYSTEM "{(tmp_path / "private.dtd").as_uri()}"',
        f'[<!ENTITY % p SYSTEM "{(tmp_path / "private.dtd").as_uri()}"> %p;]',
    ):
        with pytest.raises(cprm.Error, match="cannot be read") as caught:
            load(f"<!DOCTYPE r {declaration}>" + BODY.format("&e;", ""))
        assert "hidden" not in str(caught.value)


def test_entities_do_not_grow_without_bound(load):
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(cprm.Error, match="cannot be read"):
        load(f'<!DOCTYPE r [<!ENTITY e0 "ha">{nested}]>' + BODY.format("&e9;", ""))


def test_nothing_is_fetched(load):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        imports = f'<owl:Ontology rdf:about=""><owl:imports rdf:resource="{url}/more.owl"/></owl:Ontology>'
        ontology = load(f'<!DOCTYPE r SYSTEM "{url}/r.dtd">' + BODY.format("dog", imports))
        server.shutdown()
    assert not asked and "more.owl is not beside the file" in ontology.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BODY.format("", "<owl:Class>"), "line 5: the XML cannot be read"),
        (BODY.format("", '<owl:Class rdf:ID="a" rdf:about="b"/>'), "line 4: the RDF cannot be read"),
        ("@prefix : <urn:x#> .\n:a :b :c .\nz:a :b :c .", "line 3: the Turtle cannot be read"),
        ("@prefix : <urn:x#> .\n:a :b", "cannot be read"),
        ("@prefix : <urn:x#> . :a :b " + "[ :b " * 5000, "cannot be read"),
        ('<Ontology xmlns="http://www.w3.org/2002/07/owl#"><Declaration/></Ontology>', "OWL/XML"),
        ("", "no class, property or process"),
    ],
    ids=range(7),
)
def test_mistakes(load, text, message):
    with pytest.raises(cprm.Error, match=message):
        load(text)


@pytest.mark.parametrize(("link", "what"), [("subClassOf", "classes"), ("subPropertyOf", "properties")])
def test_hierarchies_are_at_most_300_deep(load, link, what):
    chain = "".join(
        f"<urn:x#a{at}> <http://www.w3.org/2000/01/rdf-schema#{link}> <urn:x#a{at + 1}> .\n"
        for at in range(300)
    )
    with pytest.raises(cprm.Error, match=f"{what} above one: the limit is 300"):
        load(chain, "o.ttl").to_model()


def test_a_file_past_the_limit_is_not_parsed(load, monkeypatch):
    monkeypatch.setattr("cprm.limits.rdf.BYTES", 99)
    with pytest.raises(cprm.Error, match="too many bytes of RDF"):
        load("?" * 100)


def test_a_misspelt_boolean_is_not_false(load):
    text = """@prefix : <urn:x#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        :old <http://www.w3.org/2000/01/rdf-schema#range> xsd:boolean .
        :rex a :Dog; :old "{}"^^xsd:boolean ."""
    assert load(text.format("1"), "o.ttl").individuals["rex"].facts == {"old": ["true"]}
    with pytest.raises(cprm.Error, match="maybe"):
        load(text.format("maybe"), "o.ttl").to_model()
