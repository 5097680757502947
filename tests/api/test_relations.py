import json

import numpy as np
import pytest

import cprm
from cprm.api import relations as api

TEXT = "If the soil is dry, the gardener waters the young trees with a hose."


def span(phrase, text=TEXT):
    return text.index(phrase), text.index(phrase) + len(phrase)


def spelled(text, **options):
    return {(each.label, each.source_text, each.target_text) for each in cprm.relations(text, **options)}


def test_pairs_are_found_with_their_direction():
    assert spelled("Last year the firm moved its office to New York.") == {
        *(("tim", "moved", "year"), ("mod", "year", "Last"), ("agt", "moved", "firm")),
        *(("obj", "moved", "office"), ("pos", "office", "its"), ("plt", "moved", "New York")),
    }


@pytest.mark.parametrize("method", ["learned", "interpolated"])
def test_given_pairs_are_labelled_in_order(method):
    pairs = [(span("trees"), span("young")), (span("waters"), span("gardener"))] * 2
    found = cprm.relations(TEXT, pairs=pairs, method=method)
    assert [each.label for each in found] == ["mod", "agt"] * 2
    assert [(each.source, each.target) for each in found] == pairs
    assert all(0 < each.probability <= 1 for each in found)
    assert json.loads(json.dumps(found.to_dict()))["method"] == method


@pytest.mark.parametrize(
    ("words", "phrases"),
    [
        (("waters", "hose"), ("waters the young trees", "with a hose")),
        (("waters", "dry"), ("the gardener waters the young trees", "If the soil is dry,")),
        (("dry", "soil"), ("is", "the soil")),
        (("trees", "young"), ("the young trees", "young")),
    ],
)
def test_a_phrase_stands_for_its_head(words, phrases):
    one, other = cprm.relations(TEXT, [tuple(map(span, each)) for each in (words, phrases)])
    assert one.label == other.label
    assert one.probability == pytest.approx(other.probability)


def test_spans_may_be_lists_or_arrays():
    assert cprm.relations(TEXT, np.array([[span("trees"), span("young")]]))[0].source == span("trees")


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        (((0, 4), (5, 99)), r"\(5, 99\) is outside the text"),
        (((-1, 4), (5, 9)), "outside the text"),
        (((4, 0), (5, 9)), "holds no word"),
        (((0, 4), (4, 5)), "holds no word"),
        (((0, 4), (0, 4)), "both source and target"),
        (((0, 4), (5, 15)), "runs across sentences"),
        (((0, 4), (11, 15)), "'Dogs' and .*'Cats' are in different sentences"),
        ((0, 4), "not a pair of spans"),
        (((0.5, 4), (5, 9)), "not a pair of spans"),
    ],
)
def test_a_bad_span_is_named(pair, cause):
    with pytest.raises(cprm.Error, match=cause):
        cprm.relations("Dogs bark. Cats sleep.", [pair])


def test_other_mistakes_are_named(tmp_path):
    (tmp_path / "model").write_text("text")
    for cause, call in {
        "not str": lambda: cprm.relations(b"bytes"),
        "Did you mean 'interpolated'": lambda: cprm.relations("", method="interpolation"),
        "too many pairs": lambda: cprm.relations("a b", iter(lambda: ((0, 1), (2, 3)), None)),
        "not a trained table": lambda: cprm.relations("", model=tmp_path / "model"),
    }.items():
        with pytest.raises(cprm.Error, match=cause):
            call()


@pytest.mark.parametrize("text", ["", " \n", "?!", "Hello"])
def test_a_text_without_relations(text):
    assert len(cprm.relations(text)) == len(cprm.relations(text, [])) == 0


def nodes(text):
    (graph,) = cprm.relations(text).unl.graphs
    return [*{node for arc in graph.arcs for node in (arc.source, arc.target)}, *graph.words]


@pytest.mark.parametrize(
    ("text", "headword", "restriction", "attributes"),
    [
        ("The farmers did not sell the cows.", "sell", "icl>do", "entry past not"),
        ("The farmers did not sell the cows.", "cow", "icl>cattle", "def pl"),
        ("The snow has melted.", "melt", "icl>occur", "entry present complete"),
        ("She will own a house in Paris.", "own", "icl>be", "entry future"),
        ("She will own a house in Paris.", "Paris", "iof>place", ""),
        ("The water was not clean.", "clean", "aoj>thing", "entry past not"),
        ("A dog was sleeping under the table.", "sleep", "icl>do", "entry past progress"),
        ("Can they swim?", "swim", "icl>do", "entry ability interrogative"),
        ("Close the door.", "close", "icl>do", "entry imperative"),
    ],
)
def test_universal_words_and_attributes(text, headword, restriction, attributes):
    assert (headword, restriction, "", tuple(attributes.split())) in nodes(text)


def test_a_word_used_twice_is_two_nodes():
    assert {node.id for node in nodes("The big dog chased the small dog.") if node.headword == "dog"} == {
        "01",
        "02",
    }


def test_a_saved_result_is_read_back(tmp_path):
    found = cprm.relations(f"{TEXT}\n\nThe 10:30 train carried 1,200 people (mostly students). Hello!")
    cprm.save(found, tmp_path / "a.unl")
    assert cprm.load(tmp_path / "a.unl") == found.unl
    assert len(found.unl.graphs) == 3


OWN = "labels: eater, food\n" + "".join(
    f"The {eater} ate the {food}.\n eater(ate, {eater}) food(ate, {food})\n"
    for eater, food in [("cat", "fish"), ("boy", "apple"), ("horse", "hay"), ("bird", "worm")]
)


def test_a_model_of_own_labels_is_learned_saved_and_used(tmp_path):
    (tmp_path / "own.labels").write_text(OWN)
    model = api.learn_relations(tmp_path / "own.labels")
    api.save_model(model, tmp_path / "own.arrays")
    for each in (model, tmp_path / "own.arrays"):
        assert spelled("The girl ate the cake.", model=each) == {
            ("eater", "ate", "girl"),
            ("food", "ate", "cake"),
        }
    with pytest.raises(cprm.Error, match="holds labelled sentences"):
        api.save_model(model, tmp_path / "own.labels")
    assert (tmp_path / "own.labels").read_text() == OWN


def test_a_users_labels_override_the_bundled_corpus(tmp_path, monkeypatch):
    lines = api.CORPUS.read_text(encoding="utf-8").splitlines()
    (tmp_path / "bundled.labels").write_text("\n".join(lines[:402]), encoding="utf-8")
    monkeypatch.setattr(api, "CORPUS", tmp_path / "bundled.labels")
    (tmp_path / "own.labels").write_text("The crew ate the rations.\n cob(ate, rations)\n")
    model = api.learn_relations([tmp_path / "own.labels"], partial=True)
    assert spelled("The crew ate the rations.", model=model) == {
        ("agt", "ate", "crew"),
        ("cob", "ate", "rations"),
    }


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("# empty\n", {}, "nothing to learn"),
        (OWN, {"partial": True}, "partial labels alone"),
        ("\nDogs bark. Cats sleep.\nagt(sleep, Dogs)", {}, "line 2: .* different sentences"),
    ],
)
def test_labels_that_cannot_be_learned_from(tmp_path, text, options, cause):
    (tmp_path / "own.labels").write_text(text)
    with pytest.raises(cprm.Error, match=cause):
        api.learn_relations(tmp_path / "own.labels", **options)


def test_punctuation_is_no_end_of_a_relation():
    with pytest.raises(cprm.Error, match="holds no word"):
        cprm.relations("Ann ran.", [((4, 7), (7, 8))])


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Nobody sold the cows.", "nobody(icl>person)"),
        ("He paid $50 for it.", "$50(icl>money)"),
        ('"Did he sell it?"', ".@interrogative"),
    ],
)
def test_the_graph_keeps_what_the_sentence_says(text, written):
    assert written in str(cprm.relations(text).unl)


def test_too_many_labels_are_refused_before_learning(tmp_path):
    names = [f"r{at}" for at in range(1001)]
    lines = "".join(f"Dogs bark.\n  {each}(bark, Dogs)\n" for each in names)
    (tmp_path / "a.labels").write_text(f"labels: {', '.join(names)}\n{lines}")
    with pytest.raises(cprm.Error, match="too many different labels"):
        api.learn_relations(tmp_path / "a.labels")
