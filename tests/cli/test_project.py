import json
from pathlib import Path

import cprm

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
YALE = EXAMPLES / "yale.cprm"


def test_json_is_the_result_and_the_model_is_saved(cli, tmp_path):
    finished = cli(
        "project", "-", "spin,shoot", "--json", "--save-model", tmp_path / "net.cprm", stdin=YALE.read_text()
    )
    assert json.loads(finished.stdout) == cprm.load(YALE).project(["spin", "shoot"]).to_dict()
    assert "alive.true" in cprm.load(tmp_path / "net.cprm").places


def test_a_counterexample_is_shown(cli):
    lines = cli("project", YALE, "spin", "load", "--entails", "loaded").stdout.splitlines()
    assert lines[0] == "Not entailed: loaded after spin, load. Its probability is 0.5."
    assert "load is impossible at step 2" in lines[1]
    assert lines[-1].split() == ["loaded", "false", "true"]


def test_a_projection_says_what_it_assumes(cli):
    lines = cli("project", YALE, "spin", "load", "--history").stdout.splitlines()
    assert lines[0].split() == ["initially", "spin", "load"]
    assert lines[-1].endswith("can be done, which has probability 0.5.")


def test_mistakes_exit_with_status_2(cli):
    for arguments, message in [
        ((YALE, "load", "load"), "line 12: load is impossible at step 2"),
        ((YALE, "--history", "--most-probable"), "different questions"),
        ((EXAMPLES / "garden.cprm",), "not an action theory"),
    ]:
        finished = cli("project", *arguments)
        assert (finished.returncode, finished.stdout) == (2, "")
        assert message in finished.stderr
