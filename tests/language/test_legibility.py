import textwrap

import pytest

import cprm
from cprm.show.reading import account


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Firm | Profit | Loss\nNorvex | 5 | 3\nDalby | 7 | 1", "a table"),
        ("name,high,low,gain\nNorvex,5,3,2\nDalby,7,1,4", "a table"),
        ("<table><tr><td>Norvex</td><td>strong gain</td></tr></table>", "a table"),
        ('{"profit": "up", "error": "fail", "name": "Norvex"}', "code or data"),
        ("Le gain de Norvex a chuté et la crise continue, un record pour le groupe.", "not English"),
        ("Norvex liikevoitto laski viiteen miljoonaan euroon.", "not English"),
        ("Norvex profit fell and " * 40_000, "too long for a sentence"),
    ],
    ids=range(7),
)
def test_what_is_no_prose_is_skipped_and_named(text, reason):
    reading = cprm.read(f"Peru is stumbling.\n\n{text}")
    assert [each.reason for each in reading.skipped] == [reason]
    assert [view.entity.name for view in reading.views] == ["Peru"]
    assert not reading.about("Norvex").informed
    assert reason in account(reading)


@pytest.mark.parametrize(
    "text",
    [
        '<style>.gain {top: 0}</style><p class="strong">Norvex is <b>stumbling</b>.</p>',
        "**Norvex** is [stumbling](https://example.org/strong-growth).",
    ],
)
def test_markup_changes_nothing_but_offsets(text):
    reading = cprm.read(text)
    assert reading.about("Norvex").outlook == pytest.approx(cprm.read("Norvex is stumbling.").about().outlook)
    assert reading.event_at(text.index("stumbling")).schema == "Stumble"
    assert reading.skipped == ()


@pytest.mark.parametrize(
    "text",
    [
        "Jack took a bus. " + "Mary slept. " * 8 + "He baked a cake.",
        "Mary slept. Tom wept. Ann swam. Bob knelt.",
        "Fintechs upsize crypto stablecoins for neobanks",
        "Banco de la Plata shares fall",
    ],
)
def test_plain_english_is_never_skipped(text):
    assert cprm.read(text).skipped == ()


def test_a_list_of_headlines_is_read_line_by_line():
    reading = cprm.read("Norvex to meet on May 3\nDalby profit falls in Oslo\nTarvo shares surge\n" * 40)
    assert reading.skipped == ()
    assert reading.about("Dalby").outlook["worse"] > 0.5 < reading.about("Tarvo").outlook["better"]


FIRST, SECOND = "Norvex's profit collapsed last year.", "Dalby has recovered and isn't cutting jobs."
BOTH = f"{FIRST} {SECOND}"


@pytest.mark.parametrize(
    "text",
    [
        textwrap.fill(BOTH, 25, initial_indent=">> ", subsequent_indent=">> "),
        BOTH.replace("and ", "and\n\n"),
        *(BOTH.replace("'", each) for each in ("\u00b4", "`", "\u02bc", "&#39;", "&rsquo;")),
        *(BOTH.replace("collapsed", each) for each in ("_collapsed_", "`collapsed`", "collapsed[2]")),
        *(BOTH.replace("Dalby", each) for each in ("@Dalby", "\u200eDalby\u2122", "[Dalby](/a_(b) 'Title')")),
        BOTH.replace("collapsed", "~~soared~~ collapsed"),
        BOTH.replace("recovered", "re-\ncovered"),
        BOTH.replace("fi", "\ufb01").replace(" ", "\u2009"),
        BOTH.replace(". ", " \U0001f4c9 "),
        f"\u2022 {FIRST[:-1]}\n\u2022 {SECOND[:-1]}",
        f"1. {FIRST[:-1]}\r2. {SECOND[:-1]}",
        f"{FIRST}\n## Dalby\n{SECOND}\n---",
        f"{FIRST}\n| Firm | Profit |\n|---|---|\n| Norvex | 5 |\n{SECOND}",
        f"{FIRST}\n```\nNorvex soars\n```\n{SECOND}",
    ],
    ids=ascii,
)
def test_text_is_read_as_people_paste_it(text):
    def gist(reading):
        return {
            view.entity.name: [(each.schema, each.happened > 0.5) for each in view.events]
            for view in reading.views
        }

    assert gist(cprm.read(text)) == gist(cprm.read(BOTH))


@pytest.mark.parametrize(
    "text",
    [
        '"Our economists do not think\nFrance fell into recession."',
        "Does anyone seriously believe\nBrazil fell into recession?",
    ],
)
def test_a_sentence_on_two_lines_may_end_with_a_quote_or_a_question_mark(text):
    unwrapped = cprm.read(text.replace("\n", " "))
    assert cprm.read(text).about().outlook == pytest.approx(unwrapped.about().outlook)
