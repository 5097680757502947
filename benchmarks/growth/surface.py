"""Corpora, pictures, pages, and the commands that take any file."""

import csv
import json
from datetime import date, timedelta
from random import Random

import numpy as np

import cprm
from benchmarks.growth.features import Ways, feature

_SYLLABLES = [
    "bel",
    "cor",
    "dan",
    "fen",
    "gar",
    "hol",
    "kes",
    "lum",
    "mar",
    "nor",
    "ost",
    "pel",
    "ran",
    "tor",
]
_TRADES = ["Freight", "Mills", "Foods", "Energy", "Motors", "Bank"]
_NEWS = [
    "{} stumbles as orders fall by {} percent",
    "{} is climbing out of its slump after {} months",
    "Profit at {} rose {} percent in the quarter",
    "{} has abandoned its plan to open {} stores",
    "Analysts say that {} will cut {} jobs",
]


def _names(count, random):
    return [
        f"{''.join(random.choices(_SYLLABLES, k=4)).title()} {random.choice(_TRADES)}" for _ in range(count)
    ]


def _headlines(count, names, random):
    for at in range(count):
        day = date(2024, 1, 1) + timedelta(random.randrange(366))
        text = random.choice(_NEWS).format(random.choice(names), random.randrange(2, 90))
        yield {"id": at, "date": day.strftime("%d %B %Y"), "text": text}


def _table(path, rows):
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def _network(size, path):
    random, builder = np.random.default_rng(size), cprm.NetworkBuilder()
    for at in range(size):
        parents = [f"v{each}" for each in range(max(0, at - 6), at) if random.random() < 0.25]
        table = random.dirichlet(np.ones(3), (3,) * len(parents))
        builder.variable(f"v{at}", ["a", "b", "c"]).table(f"v{at}", table, parents)
    cprm.save(builder.build(), path)
    return path


@feature("Read a corpus into rows", "headlines", 5, 50)
def corpus(size, folder):
    random, path, rows = Random(size), folder / "news.jsonl", folder / "rows.csv"
    lines = map(json.dumps, _headlines(size, _names(40, random), random))
    path.write_text("\n".join(lines), encoding="utf-8")
    command = ["read", path, "--keep", "id,date", "--workers", 1, "-o", rows]
    return Ways(lambda: cprm.read_corpus(path, keep=["id", "date"]).save(rows), command)


@feature("Find and sum up companies, of which 1 in 200 is followed", "headlines", 400, 4000)
def companies(size, folder):
    random = Random(size)
    names = _names(2000, random)
    news = _table(folder / "news.csv", _headlines(size, names, random))
    followed = _table(folder / "companies.csv", ({"company": f"{each} Ltd"} for each in names[:10]))
    command = ["read", news, "--companies", followed, "--sum", "week", "--workers", 1]
    return Ways(lambda: cprm.read_corpus(news, companies=followed, by="week").sums().to_dict(), command)


@feature("Make the page of a reading", "sentences", 2, 20)
def page(size, folder):
    from cprm.show.page import reading_page

    random, path = Random(size), folder / "text.txt"
    text = " ".join(f"{each['text']}." for each in _headlines(size, _names(1 + size // 4, random), random))
    path.write_text(text, encoding="utf-8")
    return Ways(lambda: reading_page(cprm.read(text)), ["read", path, "--html"])


@feature("Draw a network with its posteriors", "variables", 10, 100)
def picture(size, folder):
    from cprm.show.pictures.layout import lay_out

    path = _network(size, folder / "network.bif")

    def drawn():
        lay_out.cache_clear()
        return cprm.draw(cprm.load(path))

    return Ways(drawn, ["draw", path])


@feature("Check a .cprm file", "variables", 10, 500)
def check(size, folder):
    path = _network(size, folder / "network.cprm")
    return Ways(lambda: cprm.load(path).summary().to_dict(), ["check", path])


@feature("Convert a model", "variables", 10, 500)
def convert(size, folder):
    source, target = _network(size, folder / "network.bif"), folder / "network.cprm"
    return Ways(lambda: cprm.save(cprm.load(source), target), ["convert", source, target])
