import json
import lzma
import subprocess
import sys
from itertools import pairwise

import pytest

import cprm


def at(text, words, **options):
    start = text.index(words)
    (found,) = cprm.frames(text, [(start, start + len(words))], **options)
    return found


def roles(found):
    return {each.name: each.text for each in found.roles}


@pytest.mark.parametrize(
    "text",
    ["The police arrested Smith.", "Smith was arrested by the police.", "  The police\r\narrested Smith"],
)
def test_targets_frames_and_roles_with_offsets(text):
    (found,) = [each for each in cprm.frames(text) if each.frame == "Arrest"]
    assert text[slice(*found.span)] == "arrested" and found.probability > 0.9
    assert text[slice(*found.role("Suspect").span)] == "Smith"
    assert text[slice(*found.role("Authorities").head)] == "police"


def test_context_chooses_the_frame():
    sacked, shot = at("The firm fired its manager.", "fired"), at("He fired his rifle at the deer.", "fired")
    assert sacked.frame == "Firing" and shot.frame in ("Use_firearm", "Shoot_projectiles")
    assert sacked.probability + sum(dict(sacked.alternatives).values()) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("words", ["set", "set the company up"])
def test_a_verb_and_its_particle_are_one_unit(words):
    found = at("They set the company up in May.", words)
    assert (found.unit, found.text, roles(found)["Created_entity"]) == ("set up.v", words, "the company")


def test_unlisted_words_are_reached_through_wordnet():
    found = at("The old man doddered to the door.", "doddered")
    assert found.frame == "Self_motion" and found.probability < 1
    assert (at("He qwzxed it.", "qwzxed").frame, at("He qwzxed it.", "qwzxed").probability) == (None, 0)


def test_one_result_for_each_target_in_order():
    targets = [(19, 23), (4, 10), (19, 23)]
    found = cprm.frames("Ann bought it. Bob sold it.", targets)
    assert [each.span for each in found] == targets
    assert [each.frame for each in found] == ["Commerce_sell", "Commerce_buy", "Commerce_sell"]
    assert json.loads(json.dumps(found.to_dict()))["frames"][1]["roles"][0]["span"] == [0, 3]
    assert not cprm.frames("Ann bought it.", []) and not cprm.frames("") and not found.exact


@pytest.mark.parametrize(
    ("targets", "cause"),
    [
        ([(0, 3), (20, 99)], r"target 2, \(20, 99\), lies outside"),
        ([(-1, 3)], "outside"),
        ([(4, 4)], "does not end after"),
        ([(3, 4)], "holds no word"),
        ([(11, 18)], "across sentences"),
        ((0, 3), "not pairs"),
        ([(0.5, 3)], "not pairs"),
    ],
)
def test_bad_targets_are_named(targets, cause):
    with pytest.raises(cprm.Error, match=cause):
        cprm.frames("Ann bought it. Bob sold it.", targets)


@pytest.mark.parametrize("text", ["buy, " * 600, '( " <b>\0 \ud800 ) ' * 50, "Der Hund läuft. 犬が走る"])
def test_odd_text_gives_well_formed_results(text):
    for found in cprm.frames(text):
        spans = [each.span for each in found.roles]
        assert all(0 <= start < end <= len(text) for start, end in [found.span, *spans])
        assert all(first[1] <= second[0] for first, second in pairwise(spans))


def test_the_readers_path_loads_neither_numba_nor_scipy():
    code = "import sys, cprm.api.lexical as l; l.frame_finder(); l.sense_chooser(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "numpy" in loaded.split() and not {"numba", "scipy", "spacy", "lxml"} & set(loaded.split())


def test_the_tables_fit_the_code(shared):
    """A change to the features without rebuilding the tables shows here."""
    with lzma.open(shared / "data/lexical/framenet17/fulltext_dev.jsonl.xz", "rt") as lines:
        sentences = [each for each in map(json.loads, lines) if each["anns"]][::3]
    frames, hits, count = [], 0, 0
    for each in sentences:
        spans = [(min(one["target"])[0], max(one["target"])[1]) for one in each["anns"]]
        for gold, found in zip(each["anns"], cprm.frames(each["text"], spans), strict=True):
            frames.append(gold["frame"] == found.frame)
            hits += sum([role.name, *role.span] in [one[:3] for one in gold["fes"]] for role in found.roles)
            count += len(found.roles) + len(gold["fes"])
    assert sum(frames) / len(frames) > 0.87 and 2 * hits / count > 0.6


def test_phrases_are_quoted_as_the_text_has_them():
    text = "Ann bought a\r\nbicycle from\tBob."
    (found,) = cprm.frames(text, [(4, 10)], infer=True)
    assert (found.role("Goods").text, found.role("Seller").text) == ("a\r\nbicycle", "from\tBob")
    sale = next(each for each in found.implications if each.frame == "Commerce_sell")
    assert sale.role("Seller").text == text[slice(*sale.role("Seller").span)] == "Bob"


def test_spaces_around_a_target_change_nothing():
    text = "Ann saw the leaves fall."
    bare, spaced = cprm.frames(text, [(4, 7), (3, 8)])
    assert (spaced.span, spaced.text) == ((3, 8), " saw ")
    assert spaced.frame == bare.frame and spaced.probability == pytest.approx(bare.probability, abs=1e-5)
    assert [each.span for each in spaced.roles] == [each.span for each in bare.roles]


def test_a_scenario_needs_a_name():
    with pytest.raises(cprm.Error, match="the frame is a list"):
        cprm.scenario(["Arrest"])


def test_frames_are_learned_without_roles(tmp_path):
    from cprm.api.frames import learn

    line = '{"text": "Ann bagged a coat.", "anns": [{"frame": "Commerce_buy", "target": [[3, %d]]}]}'
    own, model = tmp_path / "own.jsonl", tmp_path / "own.arrays"
    own.write_text(line % 11)
    assert learn(own, model) == 1
    (found,) = cprm.frames("Tom bagged a hat.", [(4, 10)], model=model, infer=True)
    assert (found.frame, found.role("Goods").text) == ("Commerce_buy", "a hat") and found.implications
    own.write_text(line % 4)
    with pytest.raises(cprm.Error, match="holds no word"):
        learn(own, model)


def test_too_long_a_target_is_refused():
    with pytest.raises(cprm.Error, match=r"too many words in target 1.*20"):
        cprm.frames(text := "big " * 20 + "dogs", [(0, len(text))])
