import shutil
from collections import Counter

import pytest

import cprm
from cprm.api import BUNDLED
from cprm.api.reading import reader
from cprm.formats.cprm import knowledge as knowledge_files

DOMAINS = {"motion", "vertical", "force", "containment", "health", "war", "building", "machines", "weather"}
FRAMES = {
    "verbs": ("Peru will {}.", "Profits at Norvex will {}."),
    "causatives": ("Chile will {} Peru.", "Chile will {}.", "Chile will {} inflation."),
    "nouns": ("Peru has a {}.", "Peru is {}."),
    "exertions": ("Chile has a {} on Peru.",),
    "adjectives": ("Peru is {}.",),
}


@pytest.fixture(scope="module")
def knowledge():
    return reader().knowledge


@pytest.fixture(scope="module")
def worded(knowledge):
    """The triggers of each schema of a source domain. Those with none only gather others."""
    found = {}
    for trigger in (each for triggers in knowledge.triggers.values() for each in triggers):
        if trigger.schema.domain:
            found.setdefault(trigger.schema, []).append(trigger)
    return found


def said(maps):
    """Which values some maps favour, of whom and when: everything but the size of the numbers."""
    return frozenset(
        (line.stage, line.role, line.attribute, line.condition, value, likelihood > 1)
        for each in maps
        for line in each.evidence
        for value, likelihood in line.likelihoods.items()
    )


def test_there_are_200_schemas_in_nine_domains(worded):
    sizes = Counter(schema.domain for schema in worded)
    assert sizes.keys() == DOMAINS
    assert sizes.total() >= 200
    assert min(sizes.values()) >= 15


def test_no_two_schemas_differ_only_in_their_words_or_likelihoods(worded):
    alike = {}
    for schema in worded:
        net, links = schema.net, frozenset((each.relation, each.other) for each in schema.links.values())
        key = (net.places, net.transitions, net.parameters, links, said(schema.maps()))
        alike.setdefault(key, []).append(schema.name)
    assert [names for names in alike.values() if len(names) > 1] == []


def test_every_schema_is_linked(worded):
    targets = {other for schema in worded for other in schema.links}
    assert [each.name for each in worded if not each.links and each.name not in targets] == []


def test_there_are_120_maps_that_say_different_things(worded):
    maps = [each for schema in worded for each in schema.own_maps if not each.literal]
    assert all(each.means and each.evidence for each in maps)
    assert len({each.name for each in maps}) == len(maps)
    assert len({said([each]) for each in maps}) >= 120


def test_every_schema_can_be_evoked_and_tells_of_an_actor(worded):
    def evokes(trigger):
        phrase = " ".join(trigger.pattern.words).replace("something", "the crisis")
        for frame in FRAMES[trigger.category]:
            other = "Chile" if frame.startswith("Peru") else "Peru"
            views = cprm.read(frame.format(phrase.replace("someone", other))).views
            if any(e.schema == trigger.schema.name and e.metaphor for view in views for e in view.events):
                return True
        return False

    assert [schema.name for schema, triggers in worded.items() if not any(map(evokes, triggers))] == []


def test_nets_and_evidence_wait_until_they_are_needed(knowledge):
    fresh = knowledge_files.read([BUNDLED / "all.cprm"], knowledge.dictionary)
    assert sum("net" in vars(schema) for schema in fresh.schemas.values()) < 5
    assert not any("evidence" in vars(each) for schema in fresh.schemas.values() for each in schema.own_maps)


def test_all_the_bundled_knowledge_passes_the_checks_of_a_users_file(knowledge, tmp_path):
    shutil.copytree(BUNDLED, tmp_path / "copy")
    whole = knowledge_files.read([tmp_path / "copy" / "all.cprm"], knowledge.dictionary)
    assert whole.schemas.keys() == knowledge.schemas.keys()
    assert all("net" in vars(schema) for schema in whole.schemas.values())


def test_a_change_in_an_imported_file_is_seen(tmp_path):
    (tmp_path / "own.cprm").write_text('import "words.cprm"\n')
    for parent in ("Improve", "Worsen"):
        (tmp_path / "words.cprm").write_text(f"schema Own{parent} extends {parent}\n  verbs yodel\n")
        assert cprm.read("Peru yodels.", tmp_path / "own.cprm").events[0].schema == f"Own{parent}"
