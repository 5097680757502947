import tarfile

import pytest

import cprm
from cprm.api import frames as api
from cprm.api import lexical

RELATIONS = """<frameRelations>
<frameRelationType name="Subframe">
<frameRelation superFrameName="Brewing" subFrameName="Mashing"/>
<frameRelation superFrameName="Brewing" subFrameName="Bottling"/>
</frameRelationType>
<frameRelationType name="Precedes">
<frameRelation superFrameName="Mashing" subFrameName="Bottling">
<FERelation superFEName="Agent" subFEName="Bottler"/>
</frameRelation>
</frameRelationType>
</frameRelations>"""


@pytest.fixture
def release(tmp_path):
    (tmp_path / "frame").mkdir()
    for name, role, unit in (
        ("Brewing", "Agent", "brew"),
        ("Mashing", "Agent", "mash"),
        ("Bottling", "Bottler", "cork"),
    ):
        content = f'<FE name="{role}" coreType="Core"/><lexUnit name="{unit}.v"/>'
        (tmp_path / "frame" / f"{name}.xml").write_text(f'<frame name="{name}">{content}</frame>')
    (tmp_path / "frRelation.xml").write_text(RELATIONS)
    return tmp_path


def test_new_frames_are_found_and_reasoned_with(release):
    (mashed,) = cprm.frames("Ann mashed the barley.", [(4, 10)], framenet=release, infer=True)
    assert (mashed.frame, mashed.role("Agent").text) == ("Mashing", "Ann")
    whole, step = mashed.implications
    assert (whole.frame, step.frame, step.when) == ("Brewing", "Bottling", "after")
    assert step.role("Bottler").text == "Ann"


def test_frames_within_themselves_do_no_harm(release):
    loops = '<frameRelation superFrameName="Mashing" subFrameName="Brewing"/></frameRelationType>'
    (release / "frRelation.xml").write_text(RELATIONS.replace("</frameRelationType>", loops))
    scenario = api.scenario("Brewing", framenet=release)
    assert scenario.net.reachable("done >= 1") and scenario.implications()


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        ('subFrameName="Mashing"', 'subFrameName="Mushing"', "unknown frame 'Mushing'", 3),
        ('"Bottler"', '"Corker"', "unknown role of Bottling 'Corker'", 7),
        (' name="Precedes"', "", "has no name", 6),
        ("</frameRelations>", "", "not well formed", 11),
    ],
)
def test_mistakes_name_file_and_line(release, old, new, cause, line):
    (release / "frRelation.xml").write_text(RELATIONS.replace(old, new))
    with pytest.raises(cprm.Error, match=cause) as caught:
        api.release(release)
    assert (caught.value.file, caught.value.line) == (str(release / "frRelation.xml"), line)


def test_an_inheritance_cycle_is_named(release):
    circle = RELATIONS.replace("Subframe", "Inheritance").replace(
        '"Brewing" subFrameName="Mashing"', '"Bottling" subFrameName="Brewing"'
    )
    (release / "frRelation.xml").write_text(circle)
    with pytest.raises(cprm.Error, match=r"frRelation\.xml.*cycle"):
        api.release(release)


@pytest.mark.parametrize("kind", ["Subframe", "Precedes", "Causative_of"])
def test_too_long_a_chain_of_frames_is_refused(release, kind):
    for at in range(202):
        (release / "frame" / f"F{at}.xml").write_text(f'<frame name="F{at}"/>')
    links = "".join(f'<frameRelation superFrameName="F{at}" subFrameName="F{at + 1}"/>' for at in range(201))
    (release / "frRelation.xml").write_text(
        f'<r><frameRelationType name="{kind}">{links}</frameRelationType></r>'
    )
    with pytest.raises(cprm.Error, match=r"too many frames.*200"):
        _ = api.scenario("F0", framenet=release).net


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(cprm.Error, match="not a FrameNet release"):
        api.release(tmp_path)


def test_the_bundled_table_is_release_17(shared, tmp_path):
    with tarfile.open(shared / "data/lexical/framenet17/lexicon_xml.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    read, bundled = api.release(tmp_path / "framenet_v17"), lexical.framenet()
    assert [read[name] for name in read] == [bundled[name] for name in bundled]
