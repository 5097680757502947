import pytest

import cprm
from cprm.language import pipeline


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CPRM_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.delenv("CPRM_PARSER", raising=False)
    monkeypatch.setattr(pipeline, "find_spec", lambda _: None)
    with pytest.raises(cprm.Error, match=r"cannot keep the English parser.*CPRM_CACHE"):
        pipeline.locate()
    assert "fetching" not in caplog.text
