import math
import sqlite3

import pytest

import cprm

HEAD = "person = {Anna, Bob}\ntown = {Lyon}\nSmokes(person)\nLives(person, town)\n"


@pytest.fixture
def load(tmp_path):
    def write(text, name="model.mln"):
        (tmp_path / name).write_bytes(text.encode())
        return cprm.load(tmp_path / name)

    return write


def test_every_construct_is_read_and_written(load, tmp_path):
    (tmp_path / "part.mln").write_text("-1.5e0 Smokes(x) // light\n")
    theory = load(
        HEAD.replace("\n", "\r\n")
        + """time = {0,...,9}
        /* Two
           lines */
        *Said(word, time)
        Face(time, face!)
        Rain
        person motherOf(person)
        Anna = motherOf(Bob)
        #include "part.mln"
        #include "part.mln"
        log(3/2) Said("a // b", t) ^ t > 2 =>
            Said(+w, t+1)
          v Rain
        @2 Smokes(x), Smokes(motherOf(x)) => x != Anna
        [Exist x, y Smokes(x) <=> !Smokes(y)]
        1 *Rain ^ FORALL v Smokes(v)
        Smokes(x') v (EXIST x' Said(x', 0))."""
    )
    assert [str(each) for each in theory.formulas] == [
        "-1.5  Smokes(x)",
        f'{math.log(1.5)}  Said("a // b",t) ^ greaterThan(t,2) => Said(+w,plus(t,1)) v Rain',
        "2.0  Smokes(x) ^ Smokes(motherOf(x)) => !(x = Anna).",
        "[EXIST x EXIST y Smokes(x) <=> !Smokes(y)]",
        "1.0  Rain ^ (FORALL v Smokes(v))",
        "1.0  !Rain ^ (FORALL v Smokes(v))",
        "Smokes(x') v (EXIST x'' Said(x'',0)).",
    ]
    cprm.save(theory, tmp_path / "copy.mln.gz")
    twin = cprm.load(tmp_path / "copy.mln.gz")
    assert (twin.signature, twin.weights) == (theory.signature, theory.weights)
    assert list(map(str, twin.values)) == ["Anna = motherOf(Bob)"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 Smokes(x, y)", "Smokes takes 1 argument, not 2"),
        ("1 Lives(x, y) => Smokes(y)", "both as a town and as a person"),
        ("1 Smokes(Lyon)", "Lyon is declared as a town"),
        ("1 Smoke(x)", "Did you mean 'Smokes'"),
        ("1 Smokes(father(x))", "unknown function"),
        ("1 Smokes(x) & Smokes(y)", "expected a connective but found '&'"),
        ("1 Smokes(x", "never closed"),
        ("1 x = y", "has no type"),
        ("1e999 Smokes(x)", "no weight"),
        ("log(0) Smokes(x)", "no weight"),
        ("Smokes(x) * (Age(x) = 20)", "hybrid"),
        ("1:20 Smokes(x)", "utility"),
        ('#include "gone.mln"', "cannot find"),
        ("day = {9,...,1}", "range"),
        ("day = {1,...,99999999999}", "too many constants"),
        ("/* open", "never closed"),
        (f"1 {'(' * 500}Smokes(x){')' * 500}", "too many levels"),
    ],
)
def test_a_mistake_names_its_line(load, line, message):
    with pytest.raises(cprm.Error, match=message) as caught:
        load(f"{HEAD}\n{line}\n")
    assert caught.value.line == 6


def test_evidence(load, tmp_path):
    database = load(
        '// a\n Smokes( Anna )\n\n!Smokes(Bob).\n?Rain\n0.25 !Said("a, b",-1)\nA = f(B)\n', "e.db"
    )
    assert dict(database) == {
        "Smokes(Anna)": True,
        "Smokes(Bob)": False,
        "Rain": None,
        'Said("a, b",-1)': 0.75,
    }
    assert [each.line for each in database.facts] == [2, 4, 5, 6, 7]
    cprm.save(database, tmp_path / "copy.db")
    assert list(map(str, cprm.load(tmp_path / "copy.db").facts)) == list(map(str, database.facts))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Smokes(Anna, Bob)", "takes 1 argument"),
        ("Lives(Lyon, Anna)", "Lyon is declared as a town"),
        ("Smokes(x)", "is a variable"),
        ("Drinks(Anna)", "unknown predicate"),
        ("!Smokes(Bob)", r"contradicts Smokes\(Bob\) \(.*line 1\)"),
        ("1.5 Smokes(Anna)", "from 0 to 1"),
        ("Length(A) 3.5", "hybrid"),
        ("Smokes(Anna", "cannot read"),
    ],
)
def test_a_mistake_in_evidence_names_its_line(load, line, message):
    with pytest.raises(cprm.Error, match=message) as caught:
        load(HEAD).query(load(f"Smokes(Bob)\n{line}\n", "e.db"))
    assert caught.value.line == 2
    assert caught.value.file.endswith("e.db")


def test_sqlite_under_the_same_extension(tmp_path):
    connection = sqlite3.connect(tmp_path / "data.db")
    connection.execute("CREATE TABLE Student (id TEXT)")
    connection.close()
    assert list(cprm.load(tmp_path / "data.db")) == ["Student"]


def test_latin_1_is_allowed_in_comments_alone(tmp_path):
    (tmp_path / "e.db").write_bytes(b'// Caf\xe9\nSea("Caf\xe9")')
    with pytest.raises(cprm.Error, match="line 2: the file is not UTF-8"):
        cprm.load(tmp_path / "e.db")
