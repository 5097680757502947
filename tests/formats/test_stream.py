import pytest

from cprm import Error
from cprm.formats.stream import rows


def read(text):
    found = rows(text.encode().splitlines(keepends=True), "-")
    return [row.cause if isinstance(row, Error) else row for _, row in found]


@pytest.mark.parametrize(
    "top", ["", "sep=;\n", "Line 4\n\n", "Line 4;\n;\n", "# a, b\n# c\n", "sep=;\nLog\n"]
)
def test_what_stands_above_the_header_is_passed_over(top):
    assert read(f"{top}a;b\n1,5;x\n") == [{"a": "1,5", "b": "x"}]


def test_one_column_is_no_title():
    assert read('a\n\nx\n"y\nz,z\n')[:2] == [{"a": ""}, {"a": "x"}]
    assert read("a\nx\ny,z\n") == [{"a": "x"}, "the row has 2 cells, but the header names 1"]


def test_a_row_is_given_before_the_next_arrives():
    def lines(*given):
        yield from given
        raise AssertionError

    assert next(rows(lines(b"a\n", b"x\n"), "-"))[1] == {"a": "x"}
    assert next(rows(lines(b"a,b\n", b"x,y\n"), "-"))[1] == {"a": "x", "b": "y"}


def test_objects_nest_only_so_deep():
    lines = ['{"a": NaN}', *(f'{{"a": {"[" * depth}{"]" * depth}}}' for depth in (99, 100, 50_000))]
    unknown, deep, *refused = read("\n".join(lines))
    assert (unknown, list(deep), refused) == ({"a": None}, ["a"], ["the line is not a JSON object"] * 2)
