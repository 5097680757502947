import numpy as np
import pytest

import cprm
from cprm.formats import arrays

TABLE = {"a": np.arange(6, dtype=np.int8).reshape(2, 3).T, "none": np.zeros(0), "b": np.ones(5, np.float32)}


def test_round_trip(tmp_path):
    arrays.save(tmp_path / "t", "test", 1, TABLE)
    loaded = arrays.load(tmp_path / "t", "test", 1)
    for name, array in TABLE.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)
    assert not loaded["a"].flags.writeable


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: b"", "not a trained table"),
        (lambda content: content[:-3], "cut short"),
        (lambda content: content[:30], "cut short"),
        (lambda content: content[:-1] + b"x", "damaged"),
        (lambda content: content.replace(b"[3, 2]", b"[2, 3]"), "damaged"),
        (lambda content: content.replace(b"<f4", b"|O8"), "damaged"),
        (lambda content: content.replace(b'"version": 1', b'"version": 2'), "version 2 of 'test'"),
    ],
)
def test_bad_files_are_named(tmp_path, spoil, cause):
    path = tmp_path / "t"
    arrays.save(path, "test", 1, TABLE)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(cprm.Error, match=cause) as caught:
        arrays.load(path, "test", 1)
    assert caught.value.file == str(path)


@pytest.mark.parametrize("name", ["no/t", "."])
def test_only_plain_files_are_written(tmp_path, name):
    with pytest.raises(cprm.Error, match="cannot write"):
        arrays.save(tmp_path / name, "test", 1, TABLE)
