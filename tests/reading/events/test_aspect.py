from itertools import pairwise

import pytest

import cprm


def event(text, word):
    return cprm.read(text).event_at(text.index(word))


@pytest.mark.parametrize(
    ("words", "phase", "happened"),
    [
        ("is stumbling", "ongoing", 1),
        ("has stumbled", "done", 1),
        ("is about to stumble", "ready", 0),
        ("is on the verge of stumbling", "ready", 0),
        ("will stumble", "ready", 0),
        ("is starting to stumble", "ongoing", 1),
        ("stopped stumbling", "stopped", 1),
        ("is no longer stumbling", "stopped", 1),
        ("has not stopped stumbling", "ongoing", 1),
        ("kept stumbling", "ongoing", 1),
        ("almost stumbled", "unstarted", 0),
        ("did not stumble", "unstarted", 0),
        ("avoided a stumble", "unstarted", 0),
    ],
)
@pytest.mark.parametrize("subject", ["The government", "The toddler"])
def test_grammar_marks_the_controller(subject, words, phase, happened):
    found = event(f"{subject} {words}.", "stumbl")
    assert found.phase[phase] == pytest.approx(1)
    assert found.happened == pytest.approx(happened)


def test_a_verb_without_a_schema_runs_the_bare_controller():
    found = event("The cook had almost finished peeling the onions.", "finished")
    assert (found.schema, found.metaphor, found.happened) == ("Event", None, 0)


def test_a_condition_is_not_taken_for_a_fact():
    assert 0 < event("If the bank collapsed, savers would suffer.", "collapsed").happened < 0.5


@pytest.mark.parametrize("measure", ["difficulty", "failure"])
@pytest.mark.parametrize(
    "worst_first",
    [
        [
            "kept stumbling",
            "is stumbling",
            "has stumbled",
            "is starting to stumble",
            "almost stumbled",
            "stopped stumbling",
        ],
        ["is stumbling badly", "is stumbling", "is about to stumble", "is not stumbling"],
        ["has not recovered", "almost recovered", "is starting to recover", "is recovering", "has recovered"],
        ["has collapsed", "is about to collapse", "nearly collapsed", "has not collapsed"],
        ["is in recession", "is climbing out of recession"],
    ],
)
def test_aspect_orders_the_inferences(worst_first, measure):
    values = [getattr(cprm.read(f"The government {words}.").about(), measure) for words in worst_first]
    assert all(higher > lower for higher, lower in pairwise(values))
