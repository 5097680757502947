from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

import cprm
from cprm.sheets.cells import Spelling, fold, natural
from cprm.sheets.sheet import Sheet

ROWS = [{"a": "x", "b": 1}, {"a": None, "b": 5}, {"a": "x", "b": 5}]
Row = namedtuple("Row", "a b")


@pytest.mark.parametrize(
    "data",
    [
        ROWS,
        [Row(**each) for each in ROWS],
        {"a": ["x", None, "x"], "b": (1, 5, 5)},
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).astype({"a": object, "b": "Int64"}),
        pd.DataFrame(ROWS).astype({"a": pd.CategoricalDtype(["unused", "x"])}),
    ],
)
def test_however_it_is_held(data):
    sheet = Sheet.of(data)
    assert (list(sheet), sheet[-1], sheet[1:]) == (ROWS, ROWS[-1], ROWS[1:])
    for _, cells, codes in map(sheet.coded, sheet.columns):
        assert sorted(set(codes.tolist())) == list(range(len(cells)))
    part = sheet.picked([2], without="a")
    assert (list(part), str(part.where(0))) == ([{"b": 5}], "row 2 (counting from 0)")


def test_cells_that_python_takes_for_one_stay_apart():
    cells = [1, True, 1.0, {"x": 1}, {"x": 1}, [2]]
    for data in ({"a": cells}, pd.DataFrame({"a": np.array(cells, object)})):
        assert list(map(repr, Sheet.of(data).column("a"))) == list(map(repr, cells))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("rows.csv", "not a table"),
        ([1, 2], "not a table"),
        ({"a": [1], "b": []}, "differ in length"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns are named 'a'"),
    ],
)
def test_mistakes(data, message):
    with pytest.raises(cprm.Error, match=message):
        Sheet.of(data)


def test_spellings():
    assert Spelling(["Café_Size"]).find("CAFE\N{COMBINING ACUTE ACCENT} size") == "Café_Size"
    assert fold(" 1.0") == fold(1)
    assert fold("12345678901234567890") != fold("12345678901234567891")
    assert sorted(["case 10", "case 9"], key=natural) == ["case 9", "case 10"]
