import pytest

import cprm
from cprm.api import lexical
from cprm.formats import framenet_annotations

LINE = (
    '{"text": "Ann paid.", "anns": [{"frame": "Commerce_pay", "target": [[4, 8]], "fes": [["Buyer", 0, 3]]}]}'
)


def read(tmp_path, text):
    (tmp_path / "a.jsonl").write_bytes(text.encode())
    return framenet_annotations.read(tmp_path / "a.jsonl", lexical.framenet())


def test_marks_line_ends_and_empty_lines(tmp_path):
    sentences = read(tmp_path, f"\ufeff{LINE}\r\n\r\n{LINE}")
    assert [each.annotations[0].roles for each in sentences] == [(("Buyer", (0, 3)),)] * 2


def test_roles_of_a_higher_rank_are_left_out(tmp_path):
    (sentence,) = read(
        tmp_path, LINE.replace("0, 3]", '0, 3, "Ext", "NP", 1], ["Seller", 0, 3, null, null, 2]')
    )
    assert sentence.annotations[0].roles == (("Buyer", (0, 3)),)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("]}]}", "]}", "not JSON"),
        ('"anns"', '"ann"', "'anns' is missing"),
        ('"fes"', '"fe"', "'fes' is missing"),
        ("0, 3]", '0, 3, "Ext", "NP", "first"]', "rank"),
        ("Commerce_pay", "Commerce_pai", "Did you mean 'Commerce_pay'"),
        ("Buyer", "Byer", "Did you mean 'Buyer'"),
        ("[4, 8]", "[4, 80]", r"\[4, 80\] is not a part of the text"),
        ("[[4, 8]]", "[4, 8]", "shape"),
        ("[4, 8]", '["4", 8]', "not whole numbers"),
        ("[[4, 8]]", "[]", "shape"),
        (LINE, "[1]", "shape"),
    ],
)
def test_malformed_lines_are_named(tmp_path, old, new, cause):
    with pytest.raises(cprm.Error, match=cause) as caught:
        read(tmp_path, f"{LINE}\n{LINE.replace(old, new)}\n")
    assert caught.value.line == 2
