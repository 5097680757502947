"""Corpora, streams, the shape of `.cprm` files, and the bodies of requests."""

import asyncio
import gzip
import json
import logging
import pickle
from functools import cache
from pathlib import Path

from fuzz.trials import target

import cprm
from cprm.formats import stream
from cprm.formats.cprm import outline
from cprm.formats.journal import Journal

logging.getLogger("cprm").addHandler(logging.NullHandler())

TEXT = "Harbor Mills is stumbling."
REQUESTS = {
    "read": {"text": TEXT, "about": ["Harbor Mills", "HM"]},
    "ask": {"text": TEXT, "question": "Is Harbor Mills in difficulty?"},
    "models": {"name": "a.pcfg", "content": "S -> 'ducks' 'swim' [1.0]"},
    "garden.cprm": {
        "evidence": {"Wet": {"yes": 0.8, "no": 0.1}},
        "do": {"Rain": "no"},
        "variables": ["Chore"],
    },
    "school.cprm": {"evidence": {"e1.grade": "fail"}, "variables": ["s1.ability"]},
    "repair_shop.cprm": {"transitions": ["begin"], "marking": {"broken": 2, "idle": 1}},
    "workshop.cprm": {"observations": [{"tick": 0, "m1.noise": "loud", "m1.working": 1}, {"tick": 3}]},
    "yale.cprm": {"actions": ["load", "shoot"]},
    "seaside.mln": {"evidence": {"Sea(Miramar)": True}, "predicates": ["Beach"]},
    "english.pcfg": {"sentence": "she saw the man"},
    "dialogues": {
        "schema": {
            "service_name": "Rooms",
            "slots": [{"name": "stars", "is_categorical": True, "possible_values": ["3", "4"]}],
            "intents": [{"name": "Book", "required_slots": ["stars"], "optional_slots": {}}],
        },
        "today": "2025-03-01",
    },
    "acts": {"speaker": "user", "acts": [["Hotels", "INFORM", "city", "Oslo"]], "confidences": [0.8]},
    "words": {"text": "A 4 star hotel in Lyon for 2 nights"},
}


def written(name, content):
    Path(name).write_bytes(content)
    return name


def corpora():
    rows = [{"id": at, "date": f"1{at}/03/2024", "text": TEXT} for at in range(3, 6)]
    lines = "\n".join(map(json.dumps, rows)).encode()
    table = "\r\n".join(
        ["sep=;", "id;date;text", *(f'{at};4 March 2024;"{TEXT}"' for at in range(3))]
    ).encode()
    made = {"a.jsonl": lines, "a.csv": table, "a.jsonl.gz": gzip.compress(lines, mtime=0)}
    return ["examples/news.csv", *map(written, made, made.values())]


def summed(source, companies):
    corpus = cprm.read_corpus(source, keep="id", companies=companies, by="week")
    corpus.save("rows.csv")
    cprm.draw(corpus.sums())


@target(corpora)
def corpus(path):
    summed(path, {"Harbor Mills": []})


@target(["examples/companies.csv"])
def companies(path):
    summed(written("one.csv", f"id,date,text\n1,2024-03-04,{TEXT}".encode()), path)


@target(["stored/rows.csv.journal"])
def journal(path):
    opened = Journal(path)
    try:
        opened.recall("digest")
        opened.add("digest", [])
    finally:
        opened.close(finished=False)


@target(lambda: ["examples/workshop.csv", written("rows.jsonl", b'{"a": "x", "b": {"y": 0.5}}\n{"a": 2}\n')])
def row_stream(path):
    with path.open("rb") as lines:
        list(stream.rows(lines, "-"))


@target(lambda: ["examples/workshop.cprm", written("top.cprm", b'cprm 1\nimport "examples/garden.cprm"\n')])
def cprm_outline(path):
    for statement in outline.read(path):
        for line in statement.block:
            outline.items(line.fields("STATEMENT", block=True)[0])


class _InProcess:
    """In place of the workers. What passes between them and the server is still pickled."""

    def __init__(self):
        from cprm.server.jobs import Jobs

        self._jobs = Jobs(())

    async def run(self, *message):
        return self._jobs.run(*pickle.loads(pickle.dumps(message)))


@cache
def _app():
    from cprm.server import Settings
    from cprm.server.app import create_app

    return create_app(Settings(), _InProcess())


async def post(path, body):
    headers = [(b"host", b"localhost"), (b"content-type", b"application/json")]
    scope = {"type": "http", "method": "POST", "path": path, "query_string": b"", "headers": headers}
    sent = []

    async def receive():
        return {"type": "http.request", "body": body}

    async def send(message):
        sent.append(message)

    await _app()(scope, receive, send)
    status, content = sent[0]["status"], b"".join(each.get("body", b"") for each in sent)
    assert status < 500
    if status >= 400:
        raise cprm.Error(json.loads(content)["error"]["cause"])
    return content


async def requested(name, body):
    from cprm.server.sources import examples

    if example := next((each for each in examples() if each.endswith(name)), None):
        model = json.loads(await post("/api/models", json.dumps({"example": example}).encode()))["id"]
        json.loads(await post(f"/api/models/{model}/query", body))
        await post(f"/page/models/{model}", body)
    elif name in ("acts", "words"):
        dialogue = json.loads(await post("/api/dialogues", b"{}"))["id"]
        json.loads(await post(f"/api/dialogues/{dialogue}/turns", body))
    else:
        json.loads(await post(f"/api/{name}", body))
    if name == "ask":
        await post("/page/answer", body)


@target(lambda: [written(f"{name}.json", json.dumps(body).encode()) for name, body in REQUESTS.items()])
def request_body(path):
    asyncio.run(requested(path.stem, path.read_bytes()))
