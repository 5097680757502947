import gzip

import pytest

import cprm
from cprm.formats import companies, corpus
from cprm.formats.corpus import Corpus
from cprm.formats.journal import Journal
from cprm.reading.corpus.companies import Companies

CLEAN = [("Peru fell, hard.", ("1",)), ("Two\nlines", ("2",))]


def records(tmp_path, name, content, keep=("id",)):
    (tmp_path / name).write_bytes(content)
    return list(Corpus(tmp_path / name, "text", keep))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b'id,text\n1,"Peru fell, hard."\n2,"Two\nlines"\n'),
        (
            "a.csv",
            b'\xef\xbb\xbfsep=;\r\nNews;\r\n\r\nID; Text \r\n1;Peru fell, hard.\r\n;\r\n2;"Two\nlines"',
        ),
        ("a.TSV", b'text\tid\t\rPeru fell, hard.\t1\t\r"Two\nlines"\t2\r'),
        ("a.jsonl", b'{"id": "1", "text": "Peru fell, hard."}\n\n{"Text": "Two\\nlines", "ID": "2"}'),
        ("a.csv.gz", gzip.compress(b'id|text\n1|Peru fell, hard.\n2|"Two\nlines"\n', mtime=0)),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert [(each.text, each.kept) for each in records(tmp_path, name, content)] == CLEAN


def test_bad_rows_spoil_only_themselves(tmp_path):
    content = b'id,text\n1,"Open\n2,Fine\n3,a,b\n4,caf\xe9\n5,\n6,"Stuck" says Peru\n7,"Good, too"\n8,"End'
    found = records(tmp_path, "a.csv", content)
    assert [(each.where.line, each.error or each.text) for each in found] == [
        (2, "a quote is not closed"),
        (3, "Fine"),
        (4, "the row has 3 cells, but the header names 2"),
        (5, "the text is not UTF-8"),
        (6, "the text is empty"),
        (7, '"Stuck" says Peru'),
        (8, "Good, too"),
        (9, "a quote is not closed"),
    ]


def test_bad_lines_spoil_only_themselves(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "RECORD_CHARACTERS", 50)
    lines = [b"{oops", b"[1]", b'{"id": 3, "text": 4}', b'{"text": "%s"}' % (b"x" * 200), b'{"text": "Fine"}']
    *bad, good = records(tmp_path, "a.jsonl", b"\n".join(lines))
    assert [each.where.line for each in bad if each.error] == [1, 2, 3, 4]
    assert (bad[2].kept, good.text, good.where.line) == ((3,), "Fine", 5)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", b"id;headline\n1;x\n", "--column.*id, headline"),
        ("a.csv", b"ident,text\n1,x\n", "unknown column 'id'"),
        ("a.csv", b"id,text,text\n1,x,y\n", "two columns"),
        ("a.jsonl", b'{"id": 1, "texts": "x"}', "Did you mean 'texts'"),
        ("a.jsonl", b'[\n{\n"text": "x"\n}\n]', "not JSON Lines"),
        ("a.csv", "id,text\n".encode("utf-16"), "not UTF-8"),
        ("a.csv.gz", b"id,text\n", "cannot read the file"),
    ],
)
def test_a_fault_of_the_whole_file_stops_it(tmp_path, name, content, said):
    with pytest.raises(cprm.Error, match=said):
        records(tmp_path, name, content)


def test_a_folder_is_read_in_natural_order(tmp_path):
    files = {
        "10.txt": b"ten",
        "2.txt": b"two",
        "3.txt": b"\xff",
        "x/2024-03-04 a.md": b"deep",
        ".a.txt": b"no",
    }
    for name, content in (files | {"z.jsonl": b'{"text": "row", "id": 7, "date": 1}', "p.png": b""}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    folder = Corpus(tmp_path, "text", ["id", "date"])
    assert [(each.text, each.kept, bool(each.error)) for each in folder] == [
        ("two", ("2.txt", None), False),
        ("", ("3.txt", None), True),
        ("ten", ("10.txt", None), False),
        ("deep", ("x/2024-03-04 a.md", "2024-03-04"), False),
        ("row", (7, 1), False),
    ]
    assert ([each.name for each in folder.skipped], folder.share) == (["p.png"], 1)


def test_a_table_of_companies(tmp_path):
    (tmp_path / "c.csv").write_text(
        'Ticker,Company Name,Aliases\nAC,Acme,"Acme, Inc., Acme Tools"\n,Acme,A|B\n'
    )
    assert companies.read(tmp_path / "c.csv") == {"Acme": ["AC", "Acme, Inc.", "Acme Tools", "A", "B"]}


def test_a_journal_cut_at_any_byte_gives_back_only_whole_batches(tmp_path):
    journal = Journal(path := tmp_path / "journal")
    for digest in "ab":
        journal.add(digest, [digest])
    journal.close(finished=False)
    whole = path.read_bytes()
    for cut in range(len(whole) + 1):
        path.write_bytes(whole[:cut])
        journal, recalled = Journal(path), 0
        while recalled < 2 and journal.recall("ab"[recalled]):
            recalled += 1
        assert recalled == max(whole[:cut].count(b"\n") - 1, 0)
        for digest in "ab"[recalled:]:
            journal.add(digest, [digest])
        journal.close(finished=False)
        assert path.read_bytes() == whole


def test_a_legal_form_is_no_alias(tmp_path):
    (tmp_path / "c.csv").write_text('company,aliases\nN,"Nokia, Oyj, Bosch, GmbH; Fiat, S.p.A., AB Volvo"\n')
    assert companies.read(tmp_path / "c.csv") == {
        "N": ["Nokia, Oyj", "Bosch, GmbH", "Fiat, S.p.A.", "AB Volvo"]
    }


def test_quotes_that_never_close_are_refused_before_they_take_long(tmp_path):
    with pytest.raises(cprm.Error, match="many quotes are not closed"):
        records(tmp_path, "a.csv", b"id,text\n" + b'a","b\n' * 50_000)


def test_a_line_and_a_text_past_their_limits(tmp_path):
    content = b"id,text\n1,%s\n2,%s\n3,Fine\n" % (b"a" * 8_000_001, b"a" * 1_000_001)
    assert [each.error for each in records(tmp_path, "a.csv", content)] == [
        "the line is longer than 8,000,000 characters",
        "the text has more than 1,000,000 characters",
        "",
    ]


def test_links_in_a_folder_lead_nowhere_twice(tmp_path):
    (tmp_path / "a.txt").write_text("one")
    (tmp_path / "loop.txt").symlink_to("loop.txt")
    (tmp_path / "up").symlink_to(".")
    folder = Corpus(tmp_path, "text")
    assert ([each.text for each in folder], len(folder.skipped)) == (["one"], 2)


def test_a_damaged_batch_is_not_recalled(tmp_path):
    journal = Journal(path := tmp_path / "journal")
    journal.add("a", [0.25])
    journal.close(finished=False)
    path.write_bytes(path.read_bytes().replace(b"0.25", b"0.75"))
    journal = Journal(path)
    assert journal.recall("a") is None
    journal.close(finished=True)


def test_a_name_matches_however_it_is_typed(tmp_path):
    (tmp_path / "c.csv").write_text(
        "company\nNestl\xe9 S.A.\nBell\xa0& Sons\nBell & Sons\n", encoding="utf-8"
    )
    found = Companies(companies.read(tmp_path / "c.csv")).named_in("Nestle\u0301, NESTLE, Bell and Sons")
    assert found == {"Nestl\xe9 S.A.": ["Nestle\u0301", "NESTLE"], "Bell & Sons": ["Bell and Sons"]}
