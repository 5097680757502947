import itertools
import math

import numpy as np
import pandas as pd
import pytest
from relational.worlds import World, sample_tables

import cprm
from cprm.inference.learning import counting
from cprm.relational import RelationalBuilder

GRADES = [[[0.6, 0.3, 0.1], [0.85, 0.1, 0.05]], [[0.05, 0.25, 0.7], [0.2, 0.6, 0.2]]]


def school(students=0, blank=False, each=3):
    """The true model or, if `blank`, one with the same attributes and no dependencies."""
    builder = RelationalBuilder().reference("Seat.student", "Student").reference("Seat.course", "Course")
    builder.inverse("Student.seats", "Seat.student")
    for name, table, parents in (
        ("Course.hard", [0.6, 0.4], []),
        ("Student.able", [0.45, 0.55], []),
        ("Student.tall", [0.5, 0.5], []),
        ("Seat.grade", GRADES, ["student.able", "course.hard"]),
        ("Seat.liked", [[0.8, 0.2], [0.5, 0.5], [0.1, 0.9]], ["grade"]),
        ("Student.warned", [[0.95, 0.05], [0.25, 0.75]], ["exists(seats.grade == c)"]),
    ):
        values = ("c", "b", "a") if name == "Seat.grade" else ("no", "yes")
        builder.attribute(name, values, *([[1 / len(values)] * len(values)] if blank else [table, parents]))
    courses, generator = students // 8, np.random.default_rng(0)
    builder.array("s", "Student", students).array("c", "Course", courses)
    for seat in range(each * students):
        builder.instance(
            f"e{seat}", "Seat", student=f"s[{seat // each}]", course=f"c[{generator.integers(courses)}]"
        )
    return builder.build()


@pytest.fixture(scope="module")
def tables():
    return {name: pd.DataFrame(rows) for name, rows in sample_tables(school(2400), seed=1).items()}


def with_gaps(tables, share, columns):
    generator, tables = np.random.default_rng(2), {name: table.copy() for name, table in tables.items()}
    for table in tables.values():
        for column in (each for each in table if each in columns):
            table.loc[generator.random(len(table)) < share, column] = None
    return tables


def check_recovered(learned, tolerance):
    for name in ("Seat.grade", "Seat.liked", "Student.warned", "Student.able"):
        assert learned.table(name) == pytest.approx(school().table(name), abs=tolerance), name


def test_tied_tables_are_counted_over_all_instances(tables):
    learned = school().learn(tables, prior=2)
    counts = pd.crosstab(tables["Seat"].grade, tables["Seat"].liked).loc[["c", "b", "a"]].to_numpy() + 2
    assert learned.table("Seat.liked") == pytest.approx(counts / counts.sum(1, keepdims=True))
    assert (learned.fit.iterations, learned.fit.exact, len(learned.instances)) == (0, True, 0)
    check_recovered(learned, 0.04)


def test_the_models_own_tables_may_be_kept_or_weighed(tables):
    model = school(blank=True)
    learned = model.learn(tables, prior=0, confidence=300, fixed="Student.able")
    hard = (tables["Course"].hard == "yes").sum()
    assert learned.table("Course.hard")[1] == pytest.approx((hard + 150) / 600)
    assert learned.table("Student.able").tolist() == [0.5, 0.5]
    assert learned.fit.kept == ("Student.able",)


def test_em_recovers_tables_from_data_with_gaps(tables):
    learned = school().learn(with_gaps(tables, 0.25, ("able", "grade", "liked", "warned")))
    assert learned.fit.converged and learned.fit.exact and learned.fit.iterations > 1
    check_recovered(learned, 0.05)


def test_em_is_approximate_and_says_so_where_the_gaps_hang_together(tables, caplog):
    learned = school().learn(with_gaps(tables, 1, ("able", "hard")), tolerance=1e-5, ignore="warned")
    assert not learned.fit.exact and "Approximate" in caplog.text
    assert learned.table("Seat.grade") == pytest.approx(np.array(GRADES), abs=0.06)


def test_loopy_counts_are_exact_on_a_tree(tables, monkeypatch):
    data = with_gaps(tables, 0.5, ("able", "grade"))
    exact = school().learn(data, iterations=2, ignore="warned")
    monkeypatch.setattr(counting, "_AFFORDABLE", -math.inf)
    loopy = school().learn(data, iterations=2, ignore="warned")
    assert not loopy.fit.exact
    assert loopy.table("Seat.grade") == pytest.approx(exact.table("Seat.grade"), abs=1e-6)
    assert loopy.fit.log_likelihood == pytest.approx(exact.fit.log_likelihood)


@pytest.mark.parametrize("seed", range(6))
def test_em_climbs_the_likelihood_that_inference_gives(seed):
    world = World(seed, parts=4, unsure=seed % 3)
    cases = [
        {name: value for name, value in case.items() if world.random.random() < 0.7}
        for case in world.model.sample(30)
    ]
    fits = [world.model.learn(cases, prior=0, iterations=count) for count in (1, 2, 6)]
    assert all(one.fit.log_likelihood < other.fit.log_likelihood for one, other in itertools.pairwise(fits))
    assert fits[-1].fit.log_likelihood == pytest.approx(
        sum(fits[-1].query(case).log_evidence for case in cases)
    )


def test_uncertain_references_are_learned_from_cases():
    model = World(3, parts=4, unsure=2).model
    learned = model.learn(model.sample(20_000))
    for name in ("Unsure.hub", "Part.level"):
        assert learned.table(name) == pytest.approx(model.table(name), abs=0.05)


@pytest.mark.parametrize("share", [0, 0.1])
def test_the_search_recovers_parents_along_slot_chains(tables, share):
    data = with_gaps(tables, share, ("able", "grade", "liked", "warned"))
    learned, true = school(blank=True).learn(data, structure=True), school()
    for name in ("Course.hard", "Student.able", "Student.tall", "Seat.grade", "Seat.liked", "Student.warned"):
        assert set(learned.parents(name)) == set(true.parents(name)), name
    assert learned.table("Student.warned") == pytest.approx(true.table("Student.warned"), abs=0.05)


def test_the_search_keeps_to_its_limits(tables):
    learned = school(blank=True).learn(tables, structure=True, max_slots=0, max_parents=1)
    assert {*learned.parents("Seat.grade"), *learned.parents("Seat.liked")} in ({"grade"}, {"liked"})


def test_a_value_that_contradicts_its_aggregate_is_named():
    builder = RelationalBuilder().attribute("A.x", table=[0.5, 0.5]).attribute("A.y", table="exists(x)")
    with pytest.raises(cprm.Error, match=r"row 1 .* A\[1\].y contradicts"):
        builder.build().learn([{"x": "no", "y": "no"}, {"x": "no", "y": "yes"}])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": 1}, "Did you mean 'prior'"),
        ({"prior": -1}, "0 or more"),
        ({"fixed": "Seat.grde"}, "Seat.grade"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(cprm.Error, match=message):
        school().learn({}, **options)
