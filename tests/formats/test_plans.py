import random
from pathlib import Path

import pytest

import cprm
from cprm.api.checking import check
from cprm.api.plans import markers
from cprm.reading.plans import order

BREAD = (Path(__file__).parents[2] / "examples" / "bread.cprm").read_text()
STORY = "Ada bought some flour. She kneaded the dough and covered it."


def read(tmp_path, content):
    (tmp_path / "own.cprm").write_bytes(content.encode())
    return cprm.read(STORY, [tmp_path / "own.cprm"])


def test_a_users_plan_takes_a_bundled_one_as_a_step(tmp_path):
    plans = {each.type: each for each in read(tmp_path, BREAD).plans}
    assert plans["shopping"].parent is plans["baking_bread"]


@pytest.mark.parametrize(
    "variant",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("sign knead dough", "sign knead the dough").replace("flour, ", "flour or "),
        lambda text: "\ufeff" + text.replace("  ", "\t"),
        lambda text: text.replace("  step", "  Step").replace("optional", "Optional").replace("sure", "SURE"),
        lambda text: text.replace("Get/Buy", "Get / Buy").replace("dough/loaf", "dough / loaf"),
    ],
)
def test_typing_does_not_change_a_plan(tmp_path, variant):
    assert read(tmp_path, variant(BREAD)).to_dict() == read(tmp_path, BREAD).to_dict()


def test_steps_are_an_x_schema_with_a_partial_order(tmp_path):
    read(tmp_path, BREAD)
    plan = markers([str(tmp_path / "own.cprm")], bool).library.plans["baking_bread"]
    assert order.earlier(plan)["bake"] == {"gather", "preheat", "knead", "prove"}
    assert order.earlier(plan)["preheat"] == set()
    assert list(order.schema(plan).reachable("slice.done >= 1"))[-2:] == ["bake", "slice"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("slot loaf: Loaf", "slot loaf: Lofe", "unknown thing 'Lofe'"),
        ("Get/Buy", "Git/Buy", "unknown act 'Git'"),
        ("by shopping:", "by shoping:", "unknown plan 'shoping'"),
        ("goods = ingredients", "goods = stuff", "unknown slot 'stuff'"),
        ("after gather", "after slice", "unknown earlier step 'slice'"),
        ("patient loaf", "patient cake", "unknown slot 'cake'"),
        ("patient loaf", "prior 2", "no prior"),
        ("[loaf]", "[loaf", "not closed"),
        ("sign knead dough", "cue 0.5: knead dough", "no strength"),
        ("sign knead dough", "sign knead dough flour salt", "too many nouns"),
        ("plan baking_bread", "plan robbery", "declared twice"),
        ("thing Loaf", "thing loaf", "no capital"),
        ("sourdough", "sense:sourdough.n.09", "there is no sense:sourdough.n.09"),
        ("sign knead dough", "sign kneaded dough", "Write 'knead'"),
        ("sign knead dough", "sign of: knead dough", "no subject"),
        ("step slice", "step knead", "declared twice"),
        ("slots dough", "slots loaf", "declared twice"),
        ("sign knead dough", f"sign knead{' [in bowl]' * 7}", "too many parts of one pattern"),
        ("sign knead dough", f"sign knead{' in dough/loaf' * 2000}", "too many parts of one pattern"),
        ("sign knead dough", f"sign knead{' in dough/loaf/ingredients' * 5}", "too many forms"),
        (", any time", ", sometimes", "cannot read 'sometimes'"),
    ],
    ids=lambda each: each[:30],
)
def test_a_mistake_names_its_line(tmp_path, old, new, message):
    with pytest.raises(cprm.Error, match=message) as raised:
        read(tmp_path, BREAD.replace(old, new))
    assert raised.value.line == BREAD[: BREAD.index(old)].count("\n") + 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("plan p\n  sign fold towel\n" + "".join(f"  step s{at}\n" for at in range(201)), "steps in a plan"),
        (
            "plan p0\n  sign fold towel\n" + "".join(f"plan p{at + 1} extends p{at}\n" for at in range(101)),
            "levels of plans",
        ),
    ],
    ids=["steps", "levels"],
)
def test_too_large_a_plan_is_refused(tmp_path, content, message):
    with pytest.raises(cprm.Error, match=f"too many {message}"):
        read(tmp_path, f"cprm 1\n{content}")


def test_a_new_step_goes_after_the_inherited_one_that_it_waits_for(tmp_path):
    (tmp_path / "own.cprm").write_text("cprm 1\nplan haggling extends shopping\n  step haggle: after find\n")
    names = list(order.earlier(markers([str(tmp_path / "own.cprm")], bool).library.plans["haggling"]))
    assert names.index("haggle") == names.index("find") + 1


def test_damaged_files_give_a_reading_or_an_error(tmp_path):
    rng, outcomes = random.Random(0), set()
    for _ in range(25):
        text = list(BREAD)
        text[rng.randrange(len(BREAD) // 4, len(text))] = rng.choice([*"[](){}/:,=_ \n", "", ": "])
        try:
            outcomes.add(type(read(tmp_path, "".join(text))).__name__)
        except cprm.Error:
            outcomes.add("Error")
    assert outcomes == {"Reading", "Error"}


def test_a_knowledge_file_is_checked_but_is_no_model(tmp_path):
    (tmp_path / "own.cprm").write_text(BREAD)
    assert check(str(tmp_path / "own.cprm")).statements == {"thing": 1, "plan": 1}
    with pytest.raises(cprm.Error, match="knowledge for the reader"):
        cprm.load(tmp_path / "own.cprm")
    (tmp_path / "own.cprm").write_text(BREAD.replace("Get/", "Git/"))
    with pytest.raises(cprm.Error, match="unknown act"):
        check(str(tmp_path / "own.cprm"))
