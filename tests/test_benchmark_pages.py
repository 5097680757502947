"""The pages of figures are put together rightly. Nothing here is timed."""

import pytest

from benchmarks import __main__ as pages
from benchmarks import accuracy, rows, speed
from benchmarks.measuring import HERE, ROOT
from benchmarks.section import line


def section(title, *table):
    return "\n".join([f"## {title}\n", *(line(row.values()) for row in table)])


def test_every_loss_and_miss_is_listed_at_the_top(monkeypatch):
    monkeypatch.setattr(speed, "VERSIONS", ("numba",))
    texts = {
        "nets": section("Petri nets", rows.faster("Won", 1, "Peer", 30), rows.faster("Short", 2, "Peer", 3)),
        "reader": section("Reading, fast", rows.faster("Slower", 0.004, "Peer", 0.002, None)),
    }
    page = pages.page(speed, texts)
    top = page.partition("<!--")[0]
    assert "| [Petri nets](#petri-nets) | Short | 1.50x as fast | 2x |" in top
    assert "| [Reading, fast](#reading-fast) | Slower | 0.500x as fast | none |" in top
    assert "Won" not in top
    assert pages.sections(page) == texts


@pytest.mark.parametrize("package", [speed, accuracy])
def test_a_page_has_every_section(package):
    modules = {path.stem for path in (HERE / package.__name__.rpartition(".")[2]).glob("*.py")}
    assert set(package.SECTIONS) == modules - {"__init__", "scoring"}
    page = (ROOT / "docs" / package.PAGE).read_text(encoding="utf-8")
    assert tuple(pages.sections(page)) == package.SECTIONS
