import gc
import gzip

import pytest

import cprm
from cprm import Error, limits
from cprm.formats import files


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.cprm").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(Error, match=r"huge\.cprm: too many bytes in a file: the limit is 1,073,741,824"):
        cprm.load(path)


def test_the_limit_holds_after_unzipping(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(bytes(1001)))
    with pytest.raises(Error, match="too many bytes"):
        files.read_bytes(path)


@pytest.mark.parametrize("name", ["a\0.cprm", "a" * 300 + ".cprm", "loop.cprm", "no/such.cprm"])
def test_impossible_names_are_errors(tmp_path, name):
    (tmp_path / "loop.cprm").symlink_to("loop.cprm")
    with pytest.raises(Error):
        cprm.load(tmp_path / name)
    with pytest.raises(Error):
        files.write_text(tmp_path / name / "x", "")


def test_the_longest_name_can_be_written(tmp_path):
    files.write_text(path := tmp_path / ("a" * 255), "a\r\nb\rc\x0c\n")
    assert files.read_lines(path) == ["a", "b", "c\x0c", ""]
    assert list(tmp_path.iterdir()) == [path]


def test_loading_leaves_the_collector_as_it_was(tmp_path):
    before = gc.get_threshold()
    with pytest.raises(Error):
        cprm.load(tmp_path / "missing.cprm")
    assert gc.get_threshold() == before


@pytest.mark.parametrize("call", [cprm.load, cprm.read_corpus, lambda wrong: cprm.save("a.cprm", wrong)])
def test_what_is_no_path(call):
    with pytest.raises(Error, match="a list is no path"):
        call([])
