import csv

import pytest

import cprm
from cprm.formats.table import Table

ROWS = [{"a": "yes", "b c": ""}, {"a": "", "b c": "x, y"}]


@pytest.mark.parametrize(
    "text",
    [
        'a,b c\nyes,\n,"x, y"\n',
        "\ufeffa;b c\r\nyes;\r\n;x, y\r\n",
        "a\tb c\ryes\t\r\tx, y",
        "sep=|\na|b c\nyes|\n|x, y\n",
        'Patients in May\n\n a , b c \n\nyes ,\n, "x, y"\n\n\n',
        'Patients,,\n,,\na,b c,\nyes,,\n,"x, y",\n',
        ',a,b c\n0,yes,\n1,,"x, y"\n',
    ],
)
def test_as_people_save_it(text, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert list(cprm.load(tmp_path / "t.csv")) == ROWS


def test_a_row_of_empty_cells_is_a_row(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n\n,\n3,4\n")
    table = cprm.load(tmp_path / "t.csv")
    assert table.column("a") == ["1", "", "3"]
    assert table.where(2).line == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("a,b\n1,2\n1,2,3\n", "line 3: the row has 3 cells"),
        ("a,b\n1,2\n1\n", "line 3: the row has 1 cell"),
        ("a,a\n1,2\n", "two columns"),
        ("a,,b\n1,2,3\n", "column 2 has no name"),
        ('a,b\n1,"2\n3,4\n', "line 2: cannot read the row"),
    ],
)
def test_mistakes(text, message, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(cprm.Error, match=message):
        cprm.load(tmp_path / "t.csv")


@pytest.mark.parametrize("extension", ["csv", "tsv"])
def test_text_stays_text_in_a_spreadsheet(extension, tmp_path):
    table = Table(("=name", "b"), (("=1+1", "-2.5"), ("'@x", "+so")), "")
    cprm.save(table, tmp_path / f"t.{extension}")
    written = (tmp_path / f"t.{extension}").read_text().replace("\t", ",")
    assert written == "'=name,b\n'=1+1,-2.5\n''@x,'+so\n"
    assert list(cprm.load(tmp_path / f"t.{extension}")) == list(table)


def test_cells_are_coded_once_they_are_cleaned(tmp_path):
    (tmp_path / "t.csv").write_text(',a,b,\nr1,x ,"two\nlines",\n,\nr2,x,y\n')
    table = cprm.load(tmp_path / "t.csv")
    _, cells, codes = table.coded("a")
    assert (cells, codes.tolist()) == (["x"], [0, 0])
    assert (table.rows, table.lines) == ((("x", "two\nlines"), ("x", "y")), (1, 2, 5))
    assert table.labels.tolist() == ["r1", "r2"]


def test_a_cell_past_the_limit(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1," + "x" * (csv.field_size_limit() + 1))
    with pytest.raises(cprm.Error, match=r"line 2: .*limit"):
        cprm.load(tmp_path / "t.csv")
