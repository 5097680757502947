import json
import math
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import cprm
from cprm.limits.server import BODY_BYTES, CONNECTIONS, TEXT_CHARACTERS

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TEXT = "Peru is stumbling, but Chile has recovered."


def plain(result):
    return json.loads(json.dumps(result.to_dict()))


def test_reading_and_asking_give_what_the_library_does(server):
    reading = cprm.read(TEXT)
    assert server.post("/api/read", text=TEXT) == (200, plain(reading))
    assert server.post("/api/read", text=TEXT, about=["chile"]) == (200, plain(reading.about("Chile")))
    question = "Has Chile recovered?"
    assert server.post("/api/ask", text=TEXT, question=question) == (200, plain(reading.ask(question)))


@pytest.mark.parametrize(
    ("example", "method", "query"),
    [
        ("garden.cprm", "query", {"evidence": {"Wet": "yes", "Season": {"summer": 2, "spring": 1}}}),
        ("garden.cprm", "query", {"do": {"Rain": "yes"}, "variables": ["Wet"]}),
        ("workshop.cprm", "smooth", {"observations": [{"m1.noise": "loud"}, {"m1.broken": 1}]}),
        ("yale.cprm", "project", {"actions": ["load", "shoot"]}),
    ],
)
def test_queries_of_uploads_give_what_the_library_does(server, example, method, query):
    model = server.open(name=example, content=(EXAMPLES / example).read_text())
    expected = getattr(cprm.load(EXAMPLES / example), method)(**query)
    assert server.post(f"{model}/query", **query) == (200, plain(expected))
    assert server.post(f"{model}/picture", **query)[1].startswith("<svg")


def test_a_net_is_played_and_then_closed(server):
    net = server.open(example="repair_shop.cprm")
    _, played = server.post(f"{net}/query", transitions=["fail"])
    assert (played["marking"]["broken"], played["enabled"]) == (1, ["begin"])
    assert server.post(f"{net}/query", marking=played["marking"], transitions=["begin"])[0] == 200
    assert "fix is not enabled" in server.post(f"{net}/query", transitions=["fix"])[1]["error"]["cause"]
    assert "no meaning" in server.post(f"{net}/query", evidence={"a": "b"})[1]["error"]["cause"]
    assert [server.send("DELETE", net)[0] for _ in range(2)] == [204, 404]


def test_dialogues_are_kept_apart(server):
    schema = server.send("GET", "/openapi.json")[1]["components"]["schemas"]["Dialogue"]["examples"][0][
        "schema"
    ]
    opened = {city: server.post("/api/dialogues", schema=schema)[1]["id"] for city in ("Oslo", "Lima")}
    trackers = {city: cprm.GoalTracker(schema) for city in opened}
    for act in ("INFORM_INTENT", "INFORM", "THANK_YOU"):
        for city, name in opened.items():
            said = {"INFORM_INTENT": ["intent", "Book"], "INFORM": ["city", city]}.get(act, [None, None])
            turn = {"speaker": "user", "acts": [["Rooms", act, *said]]}
            assert server.post(f"/api/dialogues/{name}/turns", speaker="user", acts=[7])[0] == 422
            status, goal = server.post(f"/api/dialogues/{name}/turns", **turn)
            assert (status, goal) == (200, plain(trackers[city].observe(turn)))
    assert goal["slots"] == {"city": "Lima"}


def test_a_dialogue_in_plain_text(server):
    turns = f"/api/dialogues/{server.post('/api/dialogues')[1]['id']}/turns"
    server.post(turns, text="Find me a hotel in Lyon")
    assert server.post(turns, text="With 4 stars")[1]["slots"] == {"city": "Lyon", "stars": "4"}


def test_theories_and_grammars_take_queries(server):
    theory = server.open(name="a.mln", content="Smokes(person)\nCoughs(person)\n1.5 Smokes(x) => Coughs(x)\n")
    _, posterior = server.post(f"{theory}/query", evidence={"Smokes(Al)": True}, predicates=["Coughs"])
    assert posterior["marginals"]["Coughs(Al)"] == pytest.approx(1 / (1 + math.exp(-1.5)))
    grammar = server.open(name="a.pcfg", content="S -> 'ducks' 'swim' [1.0]")
    assert server.post(f"{grammar}/query", sentence="ducks swim")[1]["parses"][0]["tree"] == "(S ducks swim)"
    radar = server.open(example="genprob/radar.genprob")
    assert "WeakBlip(blip1)" in server.post(f"{radar}/query")[1]["models"][0]["true_atoms"]


def test_it_listens_on_loopback_alone(server):
    listening = [each for each in server.process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "reader.test"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "localhost:1@other.test"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(server, headers, status):
    assert server.send("POST", "/api/read", {"text": ""}, headers)[0] == status
    assert server.send("GET", "/", None, headers)[0] == status


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.cprm", 'import "{}.cprm"'),
        ("a.cprm", 'class A\n  attribute x: a, b\n    0.5 0.5\ndata A from "{}.csv"'),
        ("a.o3prm", "import {dotted};\nclass A {{ }}"),
        ("a.mln", '#include "{}.mln"\nP(t)\n1 P(x)'),
        ("a.pnml", '<!DOCTYPE pnml [<!ENTITY e SYSTEM "{}.csv">]><pnml><net id="n">&e;</net></pnml>'),
    ],
)
def test_an_upload_cannot_even_tell_whether_a_file_exists(server, tmp_path, name, content):
    stem = tmp_path / "private"
    upload = content.format(stem, dotted=".".join(stem.parts[1:]).replace("-", "_"))
    absent = server.post("/api/models", name=name, content=upload)
    for extension in (".cprm", ".csv", ".o3prm", ".mln"):
        stem.with_suffix(extension).write_text("id,x\nhidden,a\n")
    present = server.post("/api/models", name=name, content=upload)
    assert absent[0] == present[0]
    assert absent[1].get("error") == present[1].get("error")
    assert present[0] == 422 or name == "a.pnml"
    assert "hidden" not in str(present)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/models", {"example": "delivery.cprm"}, 422),
        ("/api/models", {"example": str(EXAMPLES / "garden.cprm")}, 422),
        ("/api/models", {"name": str(EXAMPLES / "garden.cprm")}, 422),
        ("/api/models", {"name": str(EXAMPLES / "garden.cprm"), "content": ""}, 422),
        ("/api/models", {"name": "a.sqlite", "content": ""}, 422),
        ("/api/read", {"text": "", "knowledge": [str(EXAMPLES / "software.cprm")]}, 422),
        ("/api/dialogues", b'{"schema": {"slots": %s}}' % (b"[" * 600 + b"]" * 600), 422),
        ("/api/ask", {"text": "", "question": "a" * 1001}, 422),
        ("/api/read", {"text": "a" * (TEXT_CHARACTERS + 1)}, 422),
        ("/api/read", {"text": "\ud800"}, 422),
        ("/api/read", b"{", 422),
        ("/api/read", b"[" * 100_000, 400),
        ("/api/dialogues", {"schema": "schema.json"}, 422),
        ("/api/dialogues", {"schema": [{"slots": 3}]}, 422),
        ("/api/models/nothing/query", {}, 404),
        ("/nothing", {}, 404),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_bad_request_gets_a_message(server, path, body, status):
    found, reply = server.send("POST", path, body)
    assert (found, bool(reply["error"]["cause"])) == (status, True)


def test_a_mistake_in_an_upload_has_its_line(server):
    assert server.post("/api/models", name="a.cprm", content="net A\n  plaice p")[1]["error"]["line"] == 2


def test_only_the_pages_own_files_are_served(server):
    names = ("page.css", "frame.html", "..%2Fapp.py")
    assert [server.send("GET", f"/static/{name}")[0] for name in names] == [200, 404, 404]


def test_a_large_body_is_refused_however_it_is_sent(server):
    assert server.send("POST", "/api/read", None, {"Content-Length": str(BODY_BYTES + 1)})[0] == 413
    with server.connect() as connection:
        connection.request("POST", "/api/read", iter([b" " * BODY_BYTES, b" "]))
        assert connection.getresponse().status == 413


def test_many_clients_each_get_their_own_answer(server):
    texts = [f"Peru stumbled {number} times." for number in range(96)]
    with ThreadPoolExecutor(32) as clients:
        replies = list(clients.map(lambda text: server.post("/api/read", text=text), texts))
    assert [(status, reply["text"]) for status, reply in replies] == [(200, text) for text in texts]


def test_an_idle_session_expires(hasty_server):
    net = hasty_server.open(example="repair_shop.cprm")
    assert hasty_server.post(f"{net}/query")[0] == 200
    time.sleep(1.2)
    assert hasty_server.post(f"{net}/query")[0] == 404


def test_a_slow_upload_is_cut_off(hasty_server):
    with socket.create_connection(("127.0.0.1", hasty_server.port), 10) as connection:
        connection.sendall(b"POST /api/read HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert b" 408 " in connection.recv(100)


def test_long_work_is_ended_and_the_server_goes_on(hasty_server):
    (worker,) = hasty_server.process.children()
    model = hasty_server.open(example="workshop.cprm")
    status, reply = hasty_server.post(f"{model}/query", observations=[{}] * 1_000_000)
    assert (status, reply["error"]["cause"]) == (504, "the request took more than 1.5 seconds")
    assert not worker.is_running()
    while (status := hasty_server.post("/api/read", text="")[0]) == 503:
        pass
    assert status == 200


def test_a_port_in_use_gets_a_message(server, cli):
    finished = cli("serve", "--port", server.port)
    assert (finished.returncode, "Choose another --port" in finished.stderr) == (2, True)


def test_warnings_reach_every_client(server):
    content = 'node a { states = ("x" "y"); }\npotential (a) { data = (30 70); }'
    for _ in range(2):
        status, opened = server.post("/api/models", name="a.net", content=content)
        assert status == 201 and "read as weights" in opened["warnings"][0]
    assert "warnings" not in server.post(f"/api/models/{opened['id']}/query")[1]
    assert "read as weights" in server.post(f"/page/models/{opened['id']}")[1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux bounds it")
def test_a_workers_memory_is_bounded(server):
    assert server.post("/api/read", text="")[0] == 200
    assert 4 << 30 in [each.rlimit(psutil.RLIMIT_DATA)[0] for each in server.process.children()]


def test_connections_past_the_limit_are_turned_away(hasty_server):
    with ExitStack() as stack:
        for _ in range(CONNECTIONS):
            stack.enter_context(socket.create_connection(("127.0.0.1", hasty_server.port), 10))
        assert hasty_server.send("GET", "/api/examples")[0] == 503
