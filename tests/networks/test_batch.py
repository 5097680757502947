import numpy as np
import pandas as pd
import pytest

import cprm

CASES = [{"Season": "summer", "Wet": "yes"}, {}, {"Blight": "rot"}]


@pytest.fixture
def garden(request):
    return cprm.load(request.config.rootpath / "examples" / "garden.cprm")


@pytest.mark.filterwarnings("error")
def test_numbers_of_single_precision(garden):
    soft = {"yes": np.float32(0.75), "no": np.float32(0.25)}
    assert garden.query({"Wet": soft})["Rain"] == garden.query({"Wet": {"yes": 0.75, "no": 0.25}})["Rain"]
    with pytest.raises(cprm.Error, match="is no weight"):
        garden.query({"Wet": soft | {"yes": np.float32("inf")}})
    with pytest.raises(cprm.Error, match="prior cannot be"):
        garden.learn(CASES, prior=np.float32("inf"))


def test_every_kind_of_table_gives_the_single_answers(garden, tmp_path):
    frame = pd.DataFrame(CASES)
    frame.to_csv(tmp_path / "cases.csv")
    for cases in CASES, frame, frame.astype("category"), cprm.load(tmp_path / "cases.csv"):
        batch = garden.query_many(cases)
        assert list(batch) == [garden.query(case) for case in CASES]
        assert batch.log_evidence.tolist() == [garden.query(case).log_evidence for case in CASES]


def test_a_row_of_a_frame_is_evidence(garden):
    row = pd.Series({"Rain": "no", "Wet": {"no": 1, "yes": 2}, "Season": None}, dtype=object)
    assert garden.query(row) == garden.query({"Rain": "no", "Wet": {"no": 1, "yes": 2}})


def test_workers_change_nothing(garden):
    one, two = (garden.query_many(CASES * 10_000, workers=workers) for workers in (1, 2))
    assert np.array_equal(one.probabilities, two.probabilities)
    assert two[-1] == garden.query(CASES[-1])


def test_common_evidence_interventions_and_kept_columns(garden):
    cases = [{"id": 7, "wet ": "YES"}, {"id": 8, "wet ": "?"}]
    common = {"evidence": {"Blight": {"none": 1, "spots": 3, "rot": 2}}, "do": {"Sprinkler": "on"}}
    frame = garden.query_many(cases, **common, variables=["Rain"], keep=["id"]).to_pandas()
    assert list(frame) == ["id", "Rain=no", "Rain=yes", "log_evidence", "exact"]
    assert frame["Rain=yes"][1] == pytest.approx(garden.query(**common)["Rain"]["yes"])
    assert frame["log_evidence"][0] < frame["log_evidence"][1]


def test_approximate_cases_are_marked(garden, caplog):
    batch = garden.query_many(CASES, memory=8)
    assert not batch.exact
    assert not batch[0].exact
    assert len(caplog.records) == 1
    with pytest.raises(cprm.Error, match="memory limit"):
        garden.query_many(CASES, memory=8, exact=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Rain,Wett\nno,no\n", "line 1: unknown variable 'Wett'. Did you mean 'Wet'"),
        ("Rain,Wet\nno,no\n\nno,yess\n", "line 4: unknown state 'yess' of Wet"),
        (
            "Rain,Wet,Sprinkler\nno,no,on\nno,yes,off\n",
            "line 3: the evidence is impossible: Rain=no, Wet=yes and",
        ),
    ],
)
def test_mistakes_name_their_line(garden, tmp_path, text, message):
    (tmp_path / "cases.csv").write_text(text)
    with pytest.raises(cprm.Error, match=message):
        garden.query_many(cprm.load(tmp_path / "cases.csv"))


def test_impossible_cases_can_be_allowed(garden):
    batch = garden.query_many([{"Sprinkler": "on", "Chore": "no"}, {}], allow_impossible=True)
    assert batch.log_evidence.tolist() == [-np.inf, pytest.approx(0)]
    assert np.isnan(batch[0]["Rain"]["yes"])
    assert batch.to_dict()["cases"][0]["marginals"] is None


def test_answers_align_with_a_sorted_frame(garden):
    cases = pd.DataFrame({"Rain": ["yes", "no", "yes"]}).sort_values("Rain")
    cases["chance"] = garden.query_many(cases, keep=["Rain"]).to_pandas()["Rain=yes"]
    assert cases["chance"].tolist() == [0, 1, 1]


def test_cases_as_a_spreadsheet_leaves_them(tmp_path):
    network = cprm.NetworkBuilder().variable("Air_Pollution").table("Air_Pollution", [0.25, 0.75]).build()
    (tmp_path / "t.csv").write_text("id,air pollution\n1,TRUE\n2,\n,\n,\n")
    batch = network.query_many(cprm.load(tmp_path / "t.csv"), keep="ID")
    assert (batch.kept, batch.probabilities[:, 1].tolist()) == ({"id": ["1", "2"]}, [1, 0.75])
    assert network.query_many({"Air_Pollution": ["no"]})[0]["Air_Pollution"]["no"] == 1


@pytest.mark.parametrize("table", [list, pd.DataFrame])
def test_kept_cells_that_look_alike_stay_apart(garden, table):
    vectors = [np.arange(2000) == 600, np.arange(2000) == 601]
    times = [pd.Timestamp("2020-01-01 12:00Z"), pd.Timestamp("2020-01-01 13:00+01:00")]
    rows = [{"Wet": "yes", "vector": vectors[at], "time": times[at]} for at in range(2)]
    frame = garden.query_many(table(rows), keep=["vector", "time"]).to_pandas()
    assert [each.argmax() for each in frame["vector"]] == [600, 601]
    assert [each.hour for each in frame["time"]] == [12, 13]
