import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from relational.worlds import sample_tables

import cprm
from cprm.relational import RelationalBuilder

FILES = {
    "Team": "id,funded\nred,yes\nblue,\n",
    "Player": "id,team,fit,rivals\np1,red,yes,p2; p3\np2,red,no,\np3,blue,?,p1\n",
}
STATED = {"red.funded": "yes", "p1.fit": "yes", "p2.fit": "no"}


def league():
    builder = RelationalBuilder().attribute("Team.funded", table=[0.3, 0.7]).reference("Player.team", "Team")
    builder.reference("Player.rivals", "Player", many=True)
    builder.attribute("Player.fit", table=[[0.6, 0.4], [0.1, 0.9]], parents="team.funded")
    return builder.attribute("Player.pressed", table="exists(rivals.fit)")


def loaded(folder, files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
    return {name: cprm.load(folder / f"{name}.csv") for name in files}


def check(model):
    assert model.evidence == STATED
    assert model.query()["p1.pressed"]["yes"] == pytest.approx(0.3 * 0.4 + 0.7 * 0.9)


def test_csv_files_and_dataframes_give_the_same_instances(tmp_path):
    check(league().build().with_data(loaded(tmp_path, FILES)))
    frames = {name: pd.read_csv(tmp_path / f"{name}.csv", index_col="id") for name in FILES}
    check(league().build().with_data(frames))


def test_tables_may_be_spelled_as_people_do(tmp_path):
    files = {
        "teams": "Name;Funded\n\nred;YES\n;\nblue;NA\n",
        "players": "Player ID,team_id,Fit,age\np1,red,Yes,31\np2, RED ,no,20\np3,blue,,25\n",
        "Player_rivals": "player,rival\np1,p2\np1,p3\n",
    }
    check(league().build().with_data(loaded(tmp_path, files), ignore="age"))


def test_a_column_that_can_be_no_misspelling_is_left_out_with_a_notice(tmp_path, caplog):
    check(
        league().build().with_data(loaded(tmp_path, FILES | {"Team": "id,funded,town\nred,yes,A\nblue,,B\n"}))
    )
    assert "leaving out 'town'" in caplog.text
    with pytest.raises(cprm.Error, match="unknown column 'code'"):
        league().build().with_data(loaded(tmp_path, {"Team": "code,funded\nred,yes\n"}))


def test_a_database_numbers_each_table_on_its_own(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a league.sqlite")) as connection:
        connection.executescript("""
            CREATE TABLE team (id INTEGER PRIMARY KEY AUTOINCREMENT, funded TEXT);
            CREATE TABLE player (id INTEGER, team_id REAL, fit TEXT);
            CREATE TABLE player_rivals (player_id, rivals_id);
            INSERT INTO team VALUES (1, 'yes'), (2, NULL);
            INSERT INTO player VALUES (1, 1, 'yes'), (2, 2, NULL);
            INSERT INTO player_rivals VALUES (1, 2);
        """)
    database = cprm.load(tmp_path / "a league.sqlite")
    assert "player: 2 rows" in str(database.summary())
    model = league().build().with_data(database)
    assert model.query()["Player[1].pressed"]["yes"] == pytest.approx(0.75)
    assert league().build().learn(database, prior=0).table("Team.funded").tolist() == [0, 1]


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "x.sqlite").write_text("id,name\n" * 100)
    for name in ("x.sqlite", "absent.sqlite"):
        with pytest.raises(cprm.Error, match="cannot read the database"):
            cprm.load(tmp_path / name)
    assert not (tmp_path / "absent.sqlite").exists()


def test_rows_add_to_the_instances_of_the_model():
    model = league().instance("red", "Team").instance("p1", "Player", team="red").build()
    rows = [{"id": "p1", "fit": "yes"}, {"id": "p2", "team": "red", "fit": "no", "rivals": ["p1"]}]
    assert model.with_data(rows).query()["p2.pressed"]["yes"] == 1
    assert model.learn(rows).fit.values == 2


def test_a_model_is_its_own_samples_with_their_values():
    model = cprm.load(Path(__file__).parents[2] / "examples/relational/school.cprm")
    tables = sample_tables(model, seed=3)
    assert len(model.with_data(tables).evidence) == len(model.variables)
    assert model.learn(tables).fit.values == len(model.variables)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("p2,red", "p2,redd", 3, "p2.team refers to the unknown instance 'redd'. Did you mean 'red'"),
        ("p2,red", "p2,p1", 3, "p2.team refers to p1, which is a Player"),
        ("p2,red", "p2,", 3, "p2.team refers to nothing"),
        ("red,no", "red,maybe", 3, "unknown state 'maybe' of p2.fit"),
        ("p3,blue", "p1,blue", 4, "'p1' is listed twice"),
        ("p3,blue", ",blue", 4, "this Player has no id"),
        ("fit,", "fitt,", 1, "unknown column 'fitt'. Did you mean 'fit'"),
        ("p2; p3", "p2; p4", 2, "p1.rivals refers to the unknown instance 'p4'"),
    ],
)
def test_a_mistake_names_the_object_and_the_line(tmp_path, old, new, line, message):
    data = loaded(tmp_path, FILES | {"Player": FILES["Player"].replace(old, new)})
    for use in (league().build().with_data, league().build().learn):
        with pytest.raises(cprm.Error, match=message) as caught:
            use(data)
        assert (Path(caught.value.file).name, caught.value.line) == ("Player.csv", line)


def test_a_cycle_in_the_data_names_its_instances_and_a_line(tmp_path):
    builder = RelationalBuilder().reference("Person.bosses", "Person", many=True)
    model = builder.attribute(
        "Person.calm", table={"all(bosses.calm)": [0.1, 0.9], "otherwise": [0.7, 0.3]}
    ).build()
    data = loaded(tmp_path, {"Person": "id,bosses,calm\nx,,no\ny,z,no\nz,y,no\n"})
    for use in (model.with_data, model.learn):
        with pytest.raises(
            cprm.Error, match=r"line 4: the instances form a cycle: z.calm -> y.calm -> z.calm"
        ):
            use(data)


def test_the_labels_of_rows_are_their_ids(tmp_path):
    teams = pd.DataFrame({"funded": ["yes", "no"]}, index=[1, 0])
    players = pd.DataFrame({"team": [0, 0], "fit": "no"}, index=[4, 4])
    teams.to_csv(tmp_path / "teams.csv")
    for table in (teams, cprm.load(tmp_path / "teams.csv")):
        model = league().build().with_data({"Team": table, "Player": players})
        assert model.skeleton.reach("Player[1]", ["team"]) == ["Team[0]"]
        assert model.evidence["Team[0].funded"] == "no"
    alone = teams.set_axis(pd.Index(["red", "blue"], name="id"))
    assert league().build().with_data(alone).evidence == {"red.funded": "yes", "blue.funded": "no"}


def test_a_name_beside_an_id_is_left_out_with_a_notice(caplog):
    model = league().build().with_data({"Team": [{"id": 3, "name": "Reds", "funded": "no"}]})
    assert model.evidence == {"Team[3].funded": "no"}
    assert "leaving out 'name'" in caplog.text


@pytest.mark.parametrize(
    ("ids", "message"),
    [(["NA", "x"], "no id"), ([float("nan"), 1], "no id"), (["7", "7.0"], "twice"), (["a ", "a"], "twice")],
)
def test_ids_are_checked_as_they_are_understood(ids, message):
    for use in (league().build().with_data, league().build().learn):
        with pytest.raises(cprm.Error, match=message):
            use({"Team": {"id": ids, "funded": ["yes", "no"]}})


def test_a_case_cannot_move_a_reference_that_the_model_states():
    builder = league().uncertain_reference("Fan.team", "Team", ["red", "blue"])
    model = builder.instance(["red", "blue"], "Team").instance("f", "Fan", team="red").build()
    with pytest.raises(cprm.Error, match=r"row 1.*states that f\.team=red"):
        model.learn({"f.team": ["red", "blue"], "red.funded": ["no", "no"]})


def test_a_view_stands_in_for_a_table_and_no_class_is_read_twice(tmp_path):
    with closing(sqlite3.connect(tmp_path / "x.sqlite")) as connection:
        connection.executescript("""
            CREATE TABLE player (id, team, fit);
            INSERT INTO player VALUES ('p1', 'red', 'no');
            CREATE VIEW teams AS SELECT DISTINCT team AS id, 'yes' AS funded FROM player;
            CREATE VIEW players AS SELECT * FROM player;
            CREATE VIEW report AS SELECT count(*) FROM player;
        """)
    database = cprm.load(tmp_path / "x.sqlite")
    assert league().build().with_data(database).evidence == {"red.funded": "yes", "p1.fit": "no"}
    with pytest.raises(cprm.Error, match="both for Team"):
        league().build().learn({"Team": database["teams"], "teams": database["teams"]})
