import io

from cprm.api.reading import fingerprint


def test_an_import_through_a_link_that_is_moved_is_a_change(tmp_path):
    for name, text in {"a": "kind a", "b": "kind b", "own": 'import "link.cprm"'}.items():
        (tmp_path / f"{name}.cprm").write_text(text)
    found = set()
    for name in ("a.cprm", "b.cprm"):
        (link := tmp_path / "link.cprm").unlink(missing_ok=True)
        link.symlink_to(name)
        found.add(fingerprint((str(tmp_path / "own.cprm"),)))
    assert len(found) == 2


def test_knowledge_may_come_from_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"kind a")))
    assert fingerprint(("-",)) == (b"kind a",)
