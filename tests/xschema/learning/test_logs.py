from datetime import datetime

import pandas as pd
import pytest

import cprm
from cprm.errors import Location
from cprm.sheets import timestamps
from cprm.sheets.sheet import Sheet
from cprm.xschema.learning import logs


def hours(*cells, unit="hours", day_first=None):
    return timestamps.read(cells, lambda row: Location("log.csv", row + 2), unit, day_first)[0].tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-01 23:00", "2024-03-13T00:30:00.000"),
        ("2024-03-01T23:00:00+01:00", "2024-03-12T23:30:00Z"),
        ("2024-03-01 23:00:00 UTC", "2024-03-13 02:30:00 +0200"),
        ("01/03/2024 23:00", "13/03/2024 00:30"),
        ("3/1/24 11:00 PM", "3/13/24 12:30 AM"),
        ("01.03.2024 23:00:00,0", "13.03.2024 00:30:00"),
        ("2024/03/01 23:00:00.000", "2024/3/13 0:30"),
        ("Fri, 1 Mar 2024 23:00", "13-MAR-24 00:30"),
        ("March 1st, 2024 at 11:00 p.m.", "Mar 13, 2024, 12:30 am"),
        ("20240301230000", "20240313003000"),
        (datetime(2024, 3, 1, 23), pd.Timestamp("2024-03-13 00:30")),
        (pd.Timedelta(0), pd.Timedelta(hours=265.5)),
        ("0", "265.5"),
        ("0", "265,5"),
    ],
)
def test_spellings(cells):
    assert hours(*cells) == [0, 265.5]


def test_days_and_units():
    assert hours("\N{MINUS SIGN}2,25", "7", unit=None) == [-2.25, 7]
    assert hours("01/02/2024", "01/03/2024", unit="Day", day_first=False) == [0, 1]
    assert hours("01/02/2024", "01/03/2024", unit="d", day_first=True) == [0, 29]
    assert hours("01.02.2024", "01.03.2024", unit="days") == [0, 29]
    assert hours("1,234.5", "7", unit=None) == hours("1.234,5", "7", unit=None) == [1234.5, 7]


@pytest.mark.parametrize(
    ("cells", "unit", "message"),
    [
        (
            ("01/01/2024", "01/02/2024"),
            "days",
            "line 3: the date '01/02/2024' may be 2024-02-01 or 2024-01-02",
        ),
        (("13/01/2024", "01/13/2024"), "days", "line 3: cannot read the timestamp"),
        (("2024-01-01", "2024-02-30"), "days", "line 3: cannot read"),
        (("2024-01-01 10:00Z", "2024-01-01 11:00"), "days", "line 3: .* has no time zone"),
        (("2024-01-01",), None, "unit of time is not stated"),
        (("2024-01-01",), "months", "unknown unit"),
        (("7", "1,234"), None, "line 3: the comma"),
        (("7", "soon"), None, "line 3: the timestamp 'soon' is not a number"),
        (("7", "inf"), None, "line 3"),
    ],
)
def test_timestamps_that_are_refused(cells, unit, message):
    with pytest.raises(cprm.Error, match=message):
        hours(*cells, unit=unit)


def test_an_export_of_a_process_mining_tool():
    frame = pd.DataFrame(
        {
            "case:concept:name": ["10", "9", "9", "9"],
            "concept:name": ["a", "b", "b", "a"],
            "lifecycle:transition": ["complete", "COMPLETE", "start", "complete"],
            "time:timestamp": pd.to_datetime(
                ["2024-01-02", "2024-01-04", "2024-01-03", "2024-01-01"], utc=True
            ),
            "org:resource": "desk",
            "case:size": ["big", None, None, "SMALL"],
        }
    )
    log = logs.read(Sheet.of(frame), {"order.size": logs.Variable((5,), ("small", "big"))}, {"unit": "days"})
    assert [
        (each.name, each.start, each.until, [one[:3] for one in each.instants]) for each in log.cases
    ] == [
        ("9", None, 3, [(0, ("a",), (((5,), 0),)), (3, ("b",), ())]),
        ("10", None, 3, [(1, ("a",), (((5,), 1),))]),
    ]
    assert "org:resource" in " ".join(log.notes) and "left out: 1." in " ".join(log.notes)


def test_what_is_a_log():
    assert logs.is_log([{"Case ID": 1, "Activity": "a", "Complete Timestamp": 1}])
    assert not logs.is_log([{"run": 1, "tick": 0, "wear": "low"}])
    assert not logs.is_log([{"run": 1, "activity": "walking"}], variables=["activity"])
    assert not logs.is_log([]) and not logs.is_log(3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ticket,Event,Time\n1,a,2\n", "--column case=Ticket"),
        ("case,activity\n1,a\n", "line 1: the log has no column for the timestamp"),
        ("case,activity,time\n1,a,1\n,a,2\n", "line 3: this row has no case"),
        ("case,activity,time\n,,\n1,a,\n", "line 3: this row has no timestamp"),
        ("case,activity,time\n", "no events"),
        ("case,activity,time\n1,,1\n", "the column activity is empty"),
        ("case,activity,time\n1,a,-1\n", "line 2: .* before its start"),
        ("case,activity,date,time\n1,a,2024-01-01,10:00\n", "Join them"),
    ],
)
def test_rows_that_are_refused(tmp_path, text, message):
    (tmp_path / "log.csv").write_text(text)
    with pytest.raises(cprm.Error, match=message):
        logs.read(Sheet.of(cprm.load(tmp_path / "log.csv")), {}, {})
