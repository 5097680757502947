"""Each limit of relational models refuses before the memory is taken."""

import sqlite3
from contextlib import closing

import pytest

import cprm
from cprm.relational import drafts, parents

COIN = "class A\n  attribute x: no, yes\n    0.5 0.5\n"
GROUP = "class B\n  reference all: many A\n"
WORDS = ", ".join(f"v{each}" for each in range(400))


def uniform(name, size):
    return f"  attribute {name}: {', '.join(map(str, range(size)))}\n    {f'{1 / size} ' * size}\n"


def load(tmp_path, text, extension="cprm"):
    (tmp_path / f"m.{extension}").write_text(text)
    return cprm.load(tmp_path / f"m.{extension}")


MODELS = {
    "instances: the limit is 20,000,000": COIN + "instance a[20000001]: A",
    "variables: the limit is 50,000,000": COIN
    + uniform("y", 2)
    + uniform("z", 2)
    + "instance a[17000000]: A",
    "links: the limit is 50,000,000": COIN + GROUP + "instance a[8000]: A\ninstance b[8000]: B\n  all = a",
    "rows in a table: the limit is 100,000": COIN
    + uniform("y", 400)
    + uniform("z", 400)
    + "  attribute w: no, yes\n    when y == z: 1 0",
    "entries in a table": COIN
    + uniform("y", 300)
    + uniform("z", 300)
    + f"  attribute w: {WORDS}, {WORDS.upper()}\n    when y == z: v1 1",
    "totals to tell apart: the limit is 10,000": COIN
    + GROUP
    + "  attribute y: no, yes\n    when count(all.x) > 10001: 1 0",
    "mode over so many instances: the limit is 6": "class A\n"
    + uniform("x", 7)
    + GROUP
    + "  attribute y: 0, 1, 2, 3, 4, 5, 6\n    is mode(all.x)\ninstance a[20]: A\ninstance b: B\n  all = a",
    "ancestors of a class: the limit is 1,000": "".join(f"class A{each}\n" for each in range(1001))
    + f"class B extends {', '.join(f'A{each}' for each in range(1001))}",
    "levels of inheritance: the limit is 100": "type t0: a\n"
    + "".join(f"type t{each + 1} extends t{each}: a -> a\n" for each in range(101)),
}
O3PRM = {
    "levels of inheritance": "type t0 labels(a);"
    + "".join(f"type t{each + 1} extends t{each} (a: a);" for each in range(101)),
    "levels in a formula: the limit is 100": 'class A { boolean x { ["' + "(" * 101 + '", 0] }; }',
    "values of a type: the limit is 1,000,000": "type t int(0, 1000001);",
    "members of an array": "class A { } system s { A[11000000] a; a += a; }",
}


@pytest.mark.parametrize("message", MODELS)
def test_models(message, tmp_path):
    with pytest.raises(cprm.Error, match=message):
        load(tmp_path, MODELS[message]).query()


@pytest.mark.parametrize("message", O3PRM)
def test_o3prm(message, tmp_path):
    with pytest.raises(cprm.Error, match=message):
        load(tmp_path, O3PRM[message], "o3prm")


def test_all_tables_together(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "ALL_ENTRIES", 5)
    with pytest.raises(cprm.Error, match="line 4: too many entries in a model's tables"):
        load(tmp_path, COIN + uniform("y", 4))


def test_the_search(tmp_path, monkeypatch):
    model = load(tmp_path, COIN + uniform("y", 2) + uniform("z", 2) + "instance a: A\n  x = no")
    with pytest.raises(cprm.Error, match="slots in a chain: the limit is 100"):
        model.learn(structure=True, max_slots=101)
    monkeypatch.setattr(parents, "CANDIDATES", 1)
    with pytest.raises(cprm.Error, match="too many candidates"):
        model.learn(structure=True)


def test_databases(tmp_path):
    path = tmp_path / "d.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT max(x) AS x FROM n"
        connection.execute(f"CREATE VIEW A AS {endless}")
    with pytest.raises(cprm.Error, match="a view takes too many steps"):
        cprm.load(path)["A"]
    path.write_bytes(path.read_bytes().replace(b"VIEW", b"V\xedEW"))
    with pytest.raises(cprm.Error, match="cannot read the database"):
        cprm.load(path)
