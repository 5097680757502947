import json
from pathlib import Path

import pytest

import cprm

MODEL, ROWS = (
    Path(__file__).resolve().parents[2] / "examples" / f"workshop.{each}" for each in ("cprm", "csv")
)


def test_json_is_the_result(cli):
    printed = cli("track", MODEL, "-", "--smooth", "--do", "2:m1.wear=low", "--json", stdin=ROWS.read_text())
    expected = cprm.load(MODEL).smooth(cprm.load(ROWS), do={2: {"m1.wear": "low"}})
    assert json.loads(printed.stdout) == expected.to_dict()


def test_chosen_variables_are_saved_as_csv(cli, tmp_path):
    assert cli("track", MODEL, ROWS, "-s", "m3.wear", "-o", tmp_path / "out.csv").returncode == 0
    table = cprm.load(tmp_path / "out.csv")
    assert table.columns == ("tick", "m3.wear=low", "m3.wear=high")
    assert float(table[4]["m3.wear=high"]) == pytest.approx(0.691327287)


@pytest.mark.parametrize(
    "text", ["m1.noise\nquiet\nlowd\nloud\n", '{"m1.noise": "quiet"}\n{"m1.\n{"m1.noise": "loud"}']
)
def test_a_stream_goes_on_past_a_bad_row(cli, text):
    finished = cli("track", MODEL, "--stream", "--json", stdin=text)
    expected = cprm.load(MODEL).filter([{"m1.noise": "quiet"}, {}, {"m1.noise": "loud"}])
    assert finished.returncode == 2
    assert "-, line" in finished.stderr
    assert json.loads(finished.stdout.splitlines()[2])["log_evidence"] == pytest.approx(expected.log_evidence)


def test_an_event_log_is_told_from_rows_of_ticks(cli):
    model, log = MODEL.with_name("pathway.cprm"), MODEL.with_name("pathway_log.csv")
    printed = cli("track", model, log, "--unit", "days", "--json")
    assert json.loads(printed.stdout) == cprm.load(model).track(cprm.load(log), unit="days").to_dict()
    assert "needs an event log" in cli("track", model, log, "--smooth").stderr


def test_a_plain_net_follows_its_own_log(cli, tmp_path):
    net = MODEL.with_name("repair_shop.cprm")
    assert cli("net", net, "--simulate", "20", "--runs", "3", "--log", tmp_path / "log.csv").returncode == 0
    assert "3 cases" in cli("track", net, tmp_path / "log.csv").stdout


def test_a_numbered_stream_keeps_its_ticks(cli):
    text = ",tick,m1.noise,\n0,0,loud,\n1,0,quiet,\n2,1\n3,2,lowd,\n4,5,loud,\n"
    finished = cli("track", MODEL, "--stream", "--json", "--do", "3:m1.wear=low", stdin=text)
    rows = [{"tick": tick, "m1.noise": "loud"} for tick in (0, 5)]
    last, expected = (
        json.loads(finished.stdout.splitlines()[-1]),
        cprm.load(MODEL).filter(rows, do={3: {"m1.wear": "low"}}),
    )
    assert "3 of the rows" in finished.stderr
    assert (last["tick"], last["log_evidence"]) == (5, pytest.approx(expected.log_evidence))


@pytest.mark.parametrize(
    ("options", "text", "cause"),
    [
        (["--stream"], "m1.noise,m1.noise\nloud,quiet\n", "two columns"),
        (["--stream"], '{"m1.noise": "loud"}\n[1]\n{}\n', "line 2: the line is not a JSON object"),
        (["--stream", "--do", "7:m1.wear=low"], "m1.noise\nloud\n", "ended before"),
        (["-", "--do", "0:m1.wear=low", "--do", "0:m1.wear=high"], "m1.noise\nloud\n", "two values"),
        (["-", "--within", "3"], "m1.noise\nloud\n", "needs --reach"),
        (["-", "--viterbi", "--method", "particles"], "m1.noise\nloud\n", "never approximate"),
    ],
)
def test_nothing_that_is_asked_is_dropped(cli, options, text, cause):
    finished = cli("track", MODEL, *options, stdin=text)
    assert finished.returncode == 2
    assert cause in finished.stderr


def test_a_stream_with_old_line_ends_and_an_empty_row(cli):
    finished = cli("track", MODEL, "--stream", stdin="m1.noise,m2.noise\rloud,quiet\r,\rloud,loud\r")
    assert (finished.returncode, len(finished.stdout.splitlines())) == (0, 3)
    assert "line 3: an empty row counts as a tick" in finished.stderr
