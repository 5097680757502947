import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from lxml import etree

import cprm

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_a_killed_run_resumes_with_nothing_lost_or_doubled(cli, tmp_path):
    lines = [json.dumps({"id": at, "text": f"Peru fell {at} times."}) for at in range(520)]
    lines[5] = "{bad"
    (source := tmp_path / "in.jsonl").write_text("\n".join(lines))
    command = ["read", source, "--keep", "id", "-o", tmp_path / "out.csv", "--workers"]
    journal = tmp_path / "out.csv.journal"
    with subprocess.Popen([sys.executable, "-m", "cprm", *command, "2"], stderr=subprocess.DEVNULL) as run:
        while not (journal.exists() and journal.read_bytes().count(b"\n") >= 2):
            assert run.poll() is None
            time.sleep(0.005)
        run.send_signal(signal.SIGSTOP)
        workers, second = psutil.Process(run.pid).children(), cli(*command, 1)
        run.kill()
    assert "another run is writing" in second.stderr
    assert not (tmp_path / "out.csv").exists()
    finished = cli(*command, 1)
    assert all(part in finished.stderr for part in ("line 6", "520 records, 1 bad", "by an earlier run"))
    assert finished.returncode == 2
    assert (tmp_path / "out.csv").read_bytes() == b"".join(cprm.read_corpus(source, keep="id").lines("csv"))
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in.jsonl", "out.csv"]
    assert workers
    assert all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in workers)


def test_json_lines_from_a_pipe_hold_whole_readings(cli):
    printed = cli(
        "read", "--column", "body", "--json", "--workers", 1, stdin='{"body": "Peru fell."}\n'
    ).stdout
    assert json.loads(printed)["reading"] == cprm.read("Peru fell.").to_dict()


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_sums_with_a_chart_and_a_progress_bar(tmp_path):
    command = ["read", EXAMPLES / "news.csv", "--companies", EXAMPLES / "companies.csv", "--sum", "week"]
    screen, terminal = os.openpty()
    finished = subprocess.run(
        [sys.executable, "-m", "cprm", *command, "--chart", tmp_path / "chart.svg"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        text=True,
    )
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen), os.close(terminal)
    assert finished.stdout.splitlines()[1].startswith("Harbor Mills,2024-03-04,2,2,")
    assert "100%" in shown
    assert len(etree.parse(tmp_path / "chart.svg").findall(".//{*}polyline")) == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("story.txt", "--keep", "id"), "--keep is for corpora"),
        (("news.csv", "--html"), "--html is for one text"),
        (("news.csv", "--chart", "a.svg"), "need --sum"),
        (("news.csv", "--sum", "day", "--chart", "a.png"), "End its name with .svg"),
        (("news.csv", "--sum", "day", "--format", "tsv"), "--format is for the rows"),
    ],
)
def test_an_option_is_never_ignored(cli, arguments, said):
    finished = cli("read", EXAMPLES / arguments[0], *arguments[1:])
    assert (finished.returncode, said in finished.stderr) == (2, True)


def test_several_phrases_in_a_column_of_headlines(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Date,Headline\n2024-03-04,Peru stumbles\n2024-03-05,Chile recovers\n")
    printed = cli("read", tmp_path / "a.csv", "--about", "Peru", "--about", "Chile", "--workers", 1).stdout
    assert [line.split(",")[1] for line in printed.splitlines()] == ["company", "Peru", "Chile"]
