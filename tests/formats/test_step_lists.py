import json

import pytest

import cprm
from cprm.formats import step_lists

GOOD = '{"scenario": "making tea", "steps": ["boil water", "pour it"]}\n'


def line(**fields):
    return json.dumps(json.loads(GOOD) | fields) + "\n"


def test_case_line_ends_and_empty_lines_make_no_difference(tmp_path):
    other = '{"Scenario": " Making  Tea", "STEPS": ["boil  water ", "pour it\\u0000"], "events": null}'
    (tmp_path / "a").write_bytes(f"\ufeff{GOOD}\r\n{other}\r".encode())
    first, second = step_lists.read(tmp_path / "a")["making tea"]
    assert first.steps == second.steps and second.where.line == 3


@pytest.mark.parametrize(
    ("text", "cause", "number"),
    [
        (GOOD + "boil water", "not JSON", 2),
        (GOOD + "[" * 100_000, "not JSON", 2),
        ('{"steps": ["a"]}', "'scenario' is missing", 1),
        ('{"steps": ["a"], "Steps": []}', "given twice", 1),
        (GOOD + line(steps="boil"), "not a list of texts", 2),
        (line(steps=[" "]), "no steps", 1),
        (line(events=["a"]), "2 steps but 1 events", 1),
        (line(events=[{}, {}]), "not a list of labels", 1),
        (line(steps=["a"] * 201), "too many steps in a list", 1),
        (line(steps=["a" * 1001]), "too many characters", 1),
        (GOOD * 2001, "too many steps for one scenario", 2001),
        ("".join(line(scenario=f"s{at}") for at in range(501)), "too many scenarios", 501),
        (
            "".join(line(scenario=f"s{at % 30}", steps=["a"] * 200) for at in range(501)),
            "steps in a file",
            501,
        ),
        (line(event=["a", "b"]), "'events' is missing from a step list, which has 'event'", 1),
        (GOOD * 2, "too few lists", 1),
        ("\n", "no step lists", None),
    ],
    ids=lambda each: str(each)[:30],
)
def test_bad_input_is_refused_with_its_line(tmp_path, text, cause, number):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(cprm.Error, match=cause) as caught:
        cprm.learn_plan(tmp_path / "a.jsonl", tmp_path / "out.cprm")
    assert caught.value.line == number and not (tmp_path / "out.cprm").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scenario": "making tee"}, "Did you mean 'making tea'"),
        ({"name": "tea"}, "one name is given for 2 scenarios"),
        ({"name": "a b"}, "no name for a plan"),
        ({"output": "a.jsonl"}, "must end in .cprm"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, cause):
    (tmp_path / "a.jsonl").write_text((GOOD + line(scenario="making cocoa")) * 3)
    with pytest.raises(cprm.Error, match=cause):
        cprm.learn_plan(tmp_path / "a.jsonl", **options)
