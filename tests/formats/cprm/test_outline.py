import pytest

from cprm import Error
from cprm.formats.cprm import outline


def shape(statements):
    return [(each.text, each.where.line, shape(each.block)) for each in statements]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("indent", ["  ", "\t"])
def test_blocks_comments_and_continued_lines(end, indent):
    lines = ["cprm 1", "a # note", "", f'{indent}b "#", ', "c", f"{indent * 2}d", "e"]
    expected = [("a", 2, [('b "#", c', 4, [("d", 6, [])])]), ("e", 7, [])]
    assert shape(outline.parse(end.join(lines), "file")) == expected


def test_fields_follow_the_usage():
    (statement,) = outline.parse('Place "a b" = 2 * n', "file")
    assert statement.fields("place NAME [= TOKENS]") == ("a b", "2 * n")
    with pytest.raises(Error, match="Write it as `place NAME`"):
        statement.fields("place NAME")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [("a\n    b\n  c", 3, "aligned with no block"), ('a\nb "c', 2, "quote"), ("cprm 2", 1, "version 2")],
)
def test_mistakes_name_their_line(text, line, cause):
    with pytest.raises(Error, match=cause) as caught:
        outline.parse(text, "file")
    assert caught.value.where == ("file", line)


def test_files_that_import_each_other_are_read_once(tmp_path):
    (tmp_path / "a.cprm").write_text('import "b.cprm"\nfirst')
    (tmp_path / "b.cprm").write_text('import "a.cprm"\nsecond')
    assert [each.text for each in outline.read(tmp_path / "a.cprm")] == ["second", "first"]


@pytest.mark.parametrize(
    "parts", [["f(g(h(a), b), c)", "d"], ['"x, ("', 'g(")", 1)', "e"], ["f(a", "b"], ["a)", "(b, c)"], []]
)
def test_items_part_only_outside_quotes_and_brackets(parts):
    assert outline.items(" , ".join(parts)) == parts


def test_blocks_and_imports_nest_only_so_deep(tmp_path):
    with pytest.raises(Error, match="levels of blocks: the limit is 100"):
        outline.parse("\n".join(" " * at + "a" for at in range(101)), "file")
    for at in range(102):
        (tmp_path / f"{at}.cprm").write_text(f'import "{at + 1}.cprm"')
    with pytest.raises(Error, match="levels of imports: the limit is 100"):
        outline.read(tmp_path / "0.cprm")


@pytest.mark.parametrize("name", [r"a\u0000b", r"\ud800", "a" * 300, "a/" * 3000])
def test_an_import_of_an_impossible_name(tmp_path, name):
    (tmp_path / "a.cprm").write_text(f'import "{name}"')
    with pytest.raises(Error, match=r"line 1: .* name of a file"):
        outline.read(tmp_path / "a.cprm")
