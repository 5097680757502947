import os
import signal
import subprocess
import sys
import time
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


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_a_command_that_is_in_compiled_code():
    work = "print(flush=True); hashlib.pbkdf2_hmac('sha256', b'', b'', 2 * 10**9)"
    heed = "signal.signal(signal.SIGINT, signal.default_int_handler)"
    code = f"import hashlib, signal, cprm.cli as c\n{heed}\ndef run(): {work}\nc._run = run\nc.main()"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()
