import json
import os
import socket
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

import cprm
from cprm import parallel
from cprm.parallel import Executor

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=2, **options) as started:
        yield started


@pytest.mark.parametrize("processes", [False, True])
def test_results_come_in_order_and_jobs_are_taken_lazily(processes):
    jobs = iter(range(-1000, 0))
    results = Executor(2, processes=processes).map(abs, jobs)
    assert [next(results) for _ in range(3)] == [1000, 999, 998]
    assert next(jobs) < -990
    results.close()


def test_a_local_worker_that_dies_is_told_of():
    with pytest.raises(cprm.Error, match="a worker was killed"):
        list(Executor(2, processes=True).map(os._exit, [9, 9]))


def test_no_scheduler_is_told_of(monkeypatch):
    monkeypatch.setattr(parallel, "_PATIENCE", 0.3)
    with socket.socket() as ours, pytest.raises(cprm.Error, match="no Dask scheduler answers"):
        ours.bind(("127.0.0.1", 0))
        list(Executor(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}").map(abs, [1]))


def test_an_error_comes_back_from_the_cluster(cluster):
    with pytest.raises(cprm.Error, match=r"absent\.cprm"):
        list(Executor(scheduler=cluster.scheduler_address).map(cprm.load, ["absent.cprm"]))


@pytest.mark.parametrize("options", [{"runs": 5, "log": True, "waiting": ["broken"]}, {"runs": 30_000}])
def test_a_simulation_is_the_same_anywhere(cluster, options):
    shop = cprm.load(EXAMPLES / "repair_shop.cprm")
    until = 1e5 / options["runs"]
    one, *others = (
        shop.simulate(until, **options, **where)
        for where in ({"workers": 1}, {"workers": 3}, {"scheduler": cluster.scheduler_address})
    )
    for other in others:
        assert other.to_dict() == one.to_dict()
        assert list(other.log or ()) == list(one.log or ())


def test_sampling_chains_are_the_same_anywhere(cluster, tmp_path):
    lines = ["person = {A, B, C}", "Smokes(person)", "Friends(person, person)"]
    (tmp_path / "a.mln").write_text("\n".join([*lines, "1.1 Friends(x, y) => (Smokes(x) <=> Smokes(y))\n"]))
    theory, before = cprm.load(tmp_path / "a.mln"), len(cluster.scheduler.transition_log)
    one, *others = (
        theory.query({"Smokes(A)": True}, ["Smokes", "Friends"], method="sampling", samples=200, **where)
        for where in ({"workers": 1}, {"workers": 3}, {"scheduler": cluster.scheduler_address})
    )
    assert not one.exact
    assert [each.to_dict() for each in others] == [one.to_dict()] * 2
    assert len(cluster.scheduler.transition_log) > before


def test_the_command_simulates_on_the_cluster(cluster, cli):
    command = ("net", EXAMPLES / "repair_shop.cprm", "--simulate", 50, "--json")
    before = len(cluster.scheduler.transition_log)
    printed = json.loads(cli(*command, "--scheduler", cluster.scheduler_address).stdout)
    assert printed == cprm.load(EXAMPLES / "repair_shop.cprm").simulate(50).to_dict()
    assert len(cluster.scheduler.transition_log) > before


def test_a_corpus_is_the_same_though_a_worker_is_killed_midway(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("cprm.api.corpus._DOCUMENTS", 8)
    verbs = ("is stumbling", "has recovered", "is racing ahead")
    texts = [f"Peru {verbs[number % 3]} after {number} days." for number in range(200)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    rows, killed = [], None
    for row in cprm.read_corpus(tmp_path / "in.jsonl", scheduler=cluster.scheduler_address):
        rows.append(row)
        if not killed:
            busy = [
                each for each in list(cluster.scheduler.workers.values()) if each.processing or each.has_what
            ]
            killed = psutil.Process(busy[0].pid)
            killed.kill()
    assert not killed.is_running()
    assert rows == list(cprm.read_corpus(tmp_path / "in.jsonl", workers=2))
    assert len(rows) == 200


def test_one_job_starts_no_process():
    assert list(Executor(2, processes=True).map(lambda _: os.getpid(), [0])) == [os.getpid()]
