from itertools import pairwise

import pytest

import cprm
from cprm.api.happenings import learn_happened
from cprm.api.outlook import learn_outlook


def event(marked, knowledge=()):
    return cprm.read(marked.replace("*", ""), knowledge).event_at(marked.index("*"))


@pytest.mark.parametrize(
    ("marked", "phase", "happened"),
    [
        ("The crew managed to *repair the pump.", "done", True),
        ("The crew failed to *repair the pump.", "unstarted", False),
        ("The crew did not fail to *repair the pump.", "done", True),
        ("The crew has yet to *repair the pump.", "unstarted", False),
        ("The crew went back to *repairing the pump.", "ongoing", True),
        ("The crew is in the middle of *repairing the pump.", "ongoing", True),
        ("The crew was *repairing the pump, but the tools broke.", "stopped", True),
        ("The crew was *repairing the pump, but it was hard work.", "ongoing", True),
        ("The crew was too tired to *repair the pump.", "unstarted", False),
        ("The crew *repaired nothing.", "unstarted", False),
        ("The crew is looking to *repair the pump.", "unstarted", False),
        ("The crew should rest before *repairing the pump.", "unstarted", False),
        ("The crew barely *finished.", "done", True),
        ("Had the crew *repaired the pump, we would have sailed.", "unstarted", False),
        ("We will sail when the crew *repairs the pump.", "ready", False),
        ("The captain denied that the crew *repaired the pump.", "unstarted", False),
        ("The captain did not know that the crew *repaired the pump.", "done", True),
    ],
)
def test_words_around_any_verb_mark_its_controller(marked, phase, happened):
    found = event(marked)
    assert max(found.phase, key=found.phase.get) == phase
    assert (found.happened > 0.5) == happened
    assert sum(found.phase.values()) == pytest.approx(1)


def test_reports_are_ordered_by_how_far_they_vouch():
    shares = [event(f"She {verb} that he *left.").happened for verb in ("knew", "said", "claimed", "denied")]
    assert all(higher > lower for higher, lower in pairwise(shares))


def test_cues_show_in_the_reasons_and_cannot_overturn_a_negation():
    found = event(
        "Despite all of the earlier promises about the matter, they really did not *want to pay us."
    )
    assert 0 < found.happened < 0.5
    assert "Learned cues" in found.why()
    assert "Learned cues" not in event("They did not *pay.").why()


def test_a_participle_is_an_event():
    assert event("They sent a *revised offer.").happened > 0.5


def test_users_refit_the_cues(cli, tmp_path):
    rows = [
        f"{who} pledged to {verb} it.;{verb};YES"
        for who in ("Ann", "We", "He", "Acme")
        for verb in ("fix", "sell", "buy", "move", "test")
    ]
    (tmp_path / "labels.csv").write_text("\r\n".join(["Text;Word;Happened", *rows, ";;"]))
    finished = cli("learn", "happened", tmp_path / "labels.csv", "-o", tmp_path / "own cues.cprm")
    assert "20 labels" in finished.stdout
    marked = "After a long day of talks with the union, Tom pledged to *paint it."
    assert event(marked, [tmp_path / "own cues.cprm"]).happened > event(marked).happened + 0.05


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("He left.,went,yes", "does not have"),
        ("Go and go.,go,no", "twice"),
        ("He left.,left,7", "unknown answer"),
    ],
)
def test_a_bad_label_names_its_line(tmp_path, row, said):
    (tmp_path / "labels.csv").write_text(f"text,word,happened\n{row}\n")
    with pytest.raises(cprm.Error, match=said) as raised:
        learn_happened([tmp_path / "labels.csv"], tmp_path / "own.cprm")
    assert raised.value.line == 2
    assert not (tmp_path / "own.arrays").exists()


@pytest.mark.parametrize(("learn", "output"), [(learn_happened, "own.cprm"), (learn_outlook, "own.arrays")])
def test_too_many_labels_are_refused_before_any_is_read(tmp_path, monkeypatch, learn, output):
    monkeypatch.setattr(f"{learn.__module__}.LABELS", 2)
    (tmp_path / "labels.csv").write_text(
        "text,word,happened,about,outlook\n" + "It fell.,fell,yes,,worse\n" * 3
    )
    with pytest.raises(cprm.Error, match="too many labels"):
        learn(tmp_path / "labels.csv", tmp_path / output)
