import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CHECK = [sys.executable, "-m", "cprm", "check", EXAMPLES / "news.csv"]
BUFFERED = os.environ | {"PYTHONUNBUFFERED": ""}


def ending(command, output=None):
    done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, env=BUFFERED)
    return done.returncode, done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full disk")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:
        assert ending(CHECK, full) == (2, "cprm: No space left on device.\n")


def test_a_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    assert ending(CHECK, writer) == (1, "")
    os.close(writer)


@pytest.mark.parametrize(
    ("raised", "status", "said"), [("MemoryError", 2, "not enough memory"), ("KeyboardInterrupt", 130, "")]
)
def test_no_traceback(raised, status, said):
    code = f"import cprm.cli as c\ndef run(): raise {raised}\nc._run = run\nc.main()"
    found, text = ending([sys.executable, "-c", code])
    assert found == status and said in text and "Traceback" not in text
