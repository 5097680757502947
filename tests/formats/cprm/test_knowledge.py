from pathlib import Path

import pytest

import cprm

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "software.cprm"

MISTAKES = [
    ("schema Wobble extends Stumbel", 1, "Did you mean 'Stumble'"),
    ("schema Stumble extends Event", 1, "declared twice"),
    ("schema Wobble\n  verb wobble", 2, "Did you mean 'verbs'"),
    ("schema Wobble\n  activates Fal", 2, "Did you mean 'Fall'"),
    ("schema Wobble\n  activates Fall: 2 * dgree", 2, "Did you mean 'degree'"),
    ("schema Wobble\n  transition slip: ongoing -> flor", 2, "flor"),
    ("schema Wobble\n  place heap\n  transition pile: -> heap\n    rate 1", 1, "too many markings"),
    ("schema Wobble\n  transition start: ready -> ready\n    rate 1", 1, "can never be"),
    ("map M of Stumble\n  during theme.dificulty: yes 3", 2, "Did you mean 'difficulty'"),
    ("map M of Stumble\n  during theme.difficulty: maybe 3", 2, "unknown value 'maybe'"),
    ("map M of Stumble\n  during theme.difficulty: yes -3", 2, "above zero"),
    ("map M of Stumble\n  during mover.difficulty: yes 3", 2, "unknown role"),
    ('map M of Stumble\n  tells "{whom} fell"', 2, "Did you mean 'who'"),
    ("map M of kind Firms", 1, "Did you mean 'Firm'"),
    ("class C\n  dynamic mood: a, b\n    otherwise: 0.5 0.6", 3, "sum"),
    ("class C\n  dynamic growth: a, b\n    otherwise: 0.5 0.5", 1, "taken"),
    ("aspect A\n  when finished: done", 2, "unknown mark"),
    ("background Peru\n  policy: socialism 3", 2, "unknown value"),
    ("schema Wobble\n  verbs sense:wobble.v.99", 2, "no verb has"),
    ("schema Stumble\n  activates Fall", 2, "unknown statement"),
    ("schema Stumble\n  transition slip: ongoing -> flor", 2, "flor"),
    ("realm gadget\n  nouns sense:gadget.n.99", 2, "no word has"),
    ("realm gadget\n  nouns class:noun.artefact", 2, "Did you mean 'class:noun.artifact'"),
    ("source S\n  objects persn", 2, "Did you mean 'person'"),
    ("source S\n  grounds into", 2, "grounds PREPOSITIONS: REALMS"),
    ("source S\n  verbs realm:thng", 2, "Did you mean 'thing'"),
    ("source S extends ChangeIsMoton", 1, "Did you mean 'ChangeIsMotion'"),
    ("\n\nshcema Wobble", 3, "Did you mean 'schema'"),
    ('import "nowhere.cprm"', 1, "no file"),
]


@pytest.mark.parametrize(("text", "line", "cause"), MISTAKES)
def test_a_mistake_names_its_file_and_line(tmp_path, text, line, cause):
    path = tmp_path / "mine.cprm"
    path.write_text(text)
    with pytest.raises(cprm.Error, match=cause) as caught:
        cprm.read("Nothing here evokes it.", knowledge=[path])
    assert (caught.value.file, caught.value.line) == (str(path), line)


def test_a_file_adds_a_kind_an_attribute_a_schema_and_a_map():
    text = "The rewrite is smouldering."
    assert not cprm.read(text).views
    reading = cprm.read(text, knowledge=[EXAMPLE])
    assert reading.events[0].metaphor == "CrisesAreFires"
    assert reading.about("rewrite").timeline[1]["morale"]["low"] > 0.8


@pytest.mark.parametrize(
    ("text", "attribute", "value"),
    [
        ("The release has slipped.", "delivery", "late"),
        ("Norvex's bug count is soaring.", "defects", "high"),
        ("The team has put out the fire.", "defects", "low"),
        ("Norvex shipped the release.", "status", "achieved"),
        ("The migration has stalled.", "status", "halted"),
    ],
)
def test_one_file_adds_a_domain_that_the_bundled_metaphors_serve(text, attribute, value):
    assert cprm.read(text, knowledge=[EXAMPLE]).about().timeline[1][attribute][value] > 0.6


def test_a_file_adds_a_realm_and_a_general_map():
    assert cprm.read("The daemon is sleeping.", EXAMPLE).events[0].metaphor == "ProgramsAreCreatures"


def test_a_changed_file_is_read_again(tmp_path):
    path = tmp_path / "mine.cprm"
    for schema, outlook in (("Thrive", "better"), ("Sicken", "worse")):
        path.write_text(f"schema {schema}\n  verbs ferment")
        assert cprm.read("Peru is fermenting.", knowledge=path).about("Peru").outlook[outlook] > 0.5


def test_a_file_of_idioms_is_knowledge(tmp_path):
    (path := tmp_path / "own.cprm").write_text("idiom X keep promise\n")
    with pytest.raises(cprm.Error, match="knowledge for the reader"):
        cprm.load(path)
