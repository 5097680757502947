import pytest

import cprm
from cprm.formats import json_values


def entries(tmp_path, text):
    (tmp_path / "a.json").write_bytes(text.encode())
    return [(where.line, each) for where, each in json_values.entries(tmp_path / "a.json")]


@pytest.mark.parametrize(
    "text", ['{"a": 1}\n\n{"a": [2]}', '{"a": 1},\r\r{"a": [2]}\r', '[{"a":\r\n1},\r\n{"a": [2]}\r\n]']
)
def test_entries_may_be_lines_or_a_list(tmp_path, text):
    assert entries(tmp_path, text) == [(1, {"a": 1}), (3, {"a": [2]})]


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ('{}\n{"a": 1\n\n{}', "not JSON", 2),
        ('{}\n{"a": 1, "a": 2}', "'a' is given twice", 2),
        ("[{},\n{}", "not closed", 2),
        ("{}\n" + "9" * 5000, "shorten its numbers", 2),
    ],
    ids=["bracket", "twice", "list", "number"],
)
def test_a_mistake_names_its_line(tmp_path, text, cause, line):
    with pytest.raises(cprm.Error, match=cause) as caught:
        entries(tmp_path, text)
    assert caught.value.line == line
