"""`.prefs` files: packages, paths, and ICSI's own grammars."""

from functools import cache

import pytest

import cprm
from benchmarks.accuracy.constructions import WORKING

load = cache(cprm.load)


@pytest.fixture
def icsi(shared):
    return lambda name: load(shared / "data" / "grammar" / "ecg" / f"{name}.prefs")


def test_example_sentences_are_spanned(icsi):
    """Two grammars list only their own name, which is no sentence."""
    spanned = [bool(icsi(name).analyse(e)) for name in WORKING for e in icsi(name).examples if e not in name]
    assert len(spanned) == 48 and sum(spanned) >= 0.9 * 48


def test_nonsense_is_not_spanned(icsi):
    assert not any(
        map(icsi("old-core/starcraft").analyse, ["blorf", "table banana window cloud", "Move Xqz Zzz!"])
    )


def test_a_borrowed_construction_beats_a_far_fetched_guess(icsi):
    best = icsi("old-core/starcraft").analyse("build a missile tower!")[0]
    assert best.meaning["eventProcess.createdThing"].words == "a missile tower"


def test_roles_of_commands(icsi):
    robots = icsi("master/compRobots")
    best = robots.analyse("robot2, push the pink desk 3 inches east!")[0]
    push = best.meaning["content.eventProcess"]
    assert (best.meaning["mood"], push["causalAgent.referent"]) == ("Imperative", "@robot2")
    assert push["causalAgent"] is best.meaning["addressee"]
    assert push["affectedProcess.mover"] is push["affectedEntity"]
    assert push["affectedProcess.heading.tag"] == "@east"
    assert push["affectedProcess.distance.extras.quantity.amount.value"] == "3"
    (colour,) = best.find("PropertyModifier")
    assert colour["value"] == "@pink" and colour["modifiedThing"] is push["affectedEntity"]
    assert not best.liberties
    move = robots.analyse("Darwin, scamper to the shelf near box2")[0].meaning["content.eventProcess"]
    assert (move["actionary"], move["spg.goal"].words) == ("@scamper", "the shelf near box2")


def test_roles_in_the_examples(icsi):
    """Each sentence is named by its place in its grammar's list."""
    for name, number, path, value in [
        ("master/compRobots", 0, "content.eventProcess.spg.goal.ontological-category", "@box"),
        ("master/compRobots", 1, "content.eventProcess.affectedProcess.heading.tag", "@north"),
        ("master/compRobots", 2, "content.condition.eventProcess.state.value", "@red"),
        ("master/compRobots", 2, "content.conclusion.eventProcess.causalAgent.referent", "@robot1"),
        ("master/compRobots", 7, "content.profiledParticipant.extras.specificWh", "@which"),
        ("master/compRobots", 9, "content.eventProcess.speed", ".8"),
        ("old-core/research", 7, "eventProcess.content.ontological-category", "@block"),
        ("old-core/research", 12, "eventProcess.landmark.ontological-category", "@room"),
        ("old-core/research", 16, "eventProcess.affectedProcess.mover.ontological-category", "@block"),
        ("old-core/starcraft", 3, "eventProcess.createdThing.extras.quantity.amount.value", "5"),
    ]:
        assert icsi(name).analyse(icsi(name).examples[number])[0].meaning[path] == value


def test_inflection_and_agreement(icsi):
    research = icsi("old-core/research")
    seen = research.analyse("the cat was seen by the women")[0].meaning["eventProcess"]
    assert (seen["thinker"].words, seen["content.number"]) == ("the women", "@singular")
    assert not any(map(research.analyse, ["the cats is brown", "the wall saw the cat", "cat the ran"]))


def test_liberties_are_listed_and_can_be_refused(icsi):
    for name, sentence, liberty in [
        ("master/compRobots", "robot2, grab the shiny mug!", '"shiny" is not in the grammar'),
        ("master/compRobots", "robot2, dart east 2 inches!", "has its dir before its dis"),
        ("old-core/research", "the wall became brown", "a package that the grammar does not import"),
    ]:
        (taken,) = icsi(name).analyse(sentence)[0].liberties
        assert liberty in taken and not icsi(name).analyse(sentence, robust=False)


def test_metaphor_by_a_further_package(shared):
    grammar = cprm.load(shared / "data/grammar/ecg/old-core/research.prefs", packages="metaphor")
    best = grammar.analyse("the economy stumbled into a depression", robust=False)[0]
    assert "@StatesAreLocations" in [each["name"] for each in best.find("MetaphorSchema")]


@pytest.fixture
def project(tmp_path):
    word = 'construction {0} subcase of Word form constraints self.f.orth <-- "{1}"\n'
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.grm").write_text("package top import base import gone\n" + word.format("A", "a"))
    (tmp_path / "src/b.grm").write_text("package base general construction Word\n" + word.format("A", "old"))
    (tmp_path / "src/c.grm").write_text(
        "package spare\n" + word.format("C", "c") + "schema Broken subcase of Missing"
    )

    def write(text):
        (tmp_path / "g.prefs").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return cprm.load(tmp_path / "g.prefs")

    return write


def test_packages(project):
    grammar = project(
        "PACKAGE_NAME ::==\n top\n;\nIMPORT_PATHS = .\\src\nMORPHOLOGY_PATH = celex.ecgmorph\nROBUST = FALSE"
    )
    assert set(grammar.constructions) == {"Word", "A"}
    assert [any(each in note for note in grammar.notes) for each in ("package gone", "A is hidden")] == [
        True
    ] * 2
    assert grammar.analyse("a") and not grammar.analyse("old") and not grammar.analyse("c", robust=False)
    assert grammar.analyse("c")[0].liberties


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("IMPORT_PATHS = src\nPACKAGE_NAME = topp", "line 2: unknown package 'topp'"),
        ("\nIMPORT_PATHS = lost", "line 2: cannot find lost"),
        ("IMPORT_PATHS ::==\n src", "line 1: the list IMPORT_PATHS has no end"),
        ("IMPORT_PATHS src", "line 1: cannot read"),
        ("IMPORT_PATHS = src\nPACKAGE_NAME = top", "a.grm, line 1: unknown package 'gone'"),
        ("", "defines nothing"),
        ("IMPORT_PATHS = src\nTOKENS_PATH = a.tokens", "line 2: unknown setting 'TOKENS_PATH'"),
        ("IMPORT_PATHS = src\nIMPORT_PATHS = more", "line 2: IMPORT_PATHS is set twice"),
        (
            "EXAMPLE_SENTENCES ::==\n a\nIMPORT_PATHS ::==\n src\n;",
            "line 1: the list EXAMPLE_SENTENCES has no",
        ),
    ],
)
def test_mistakes_in_settings(project, text, message):
    with pytest.raises(cprm.Error, match=message):
        project(text)


def test_ontology_files(tmp_path):
    file = tmp_path / "o.ont"
    file.write_text("DEFS:\n(type a) // top\n(type b\n sub a)\nINSTS:\n(inst Rex b)")
    assert cprm.load(file).lineage("Rex") == ("Rex", "b", "a")
    for text, message in [
        ("(type a sub b)\n(type b sub a)", "cycle"),
        ("\n(type a sub z)", "line 2: undefined"),
    ]:
        file.write_text(text)
        with pytest.raises(cprm.Error, match=message):
            cprm.load(file)
    file.write_text("(type c) (type a sub c)\n(type b sub a)\n(type a sub b)")
    assert "line 3: b is also put below a" in str(cprm.load(file))
    with pytest.raises(cprm.Error, match="cycle"):
        cprm.load(file, strict=True)
