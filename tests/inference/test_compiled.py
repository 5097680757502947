import os
import subprocess
import sys

import pytest

OUTER = """
from cprm.inference.compiled import kernel
from cprm.inner import step
from cprm.sizes import START

@kernel
def total():
    return START + step()
"""
INNER = "from cprm.inference.compiled import helper\n\n@helper\ndef step():\n    return {}\n"


@pytest.fixture
def run(tmp_path):
    """Call a kernel of three more modules of the package, in a new process."""
    for name, text in {"outer": OUTER, "inner": INNER.format(1), "sizes": "START = 10"}.items():
        (tmp_path / f"{name}.py").write_text(text)

    def call(**more):
        code = "import cprm; cprm.__path__.append('.'); from cprm.outer import total; print(total())"
        command, env = [sys.executable, "-B", "-c", code], os.environ | {"NUMBA_CACHE_DIR": ""} | more
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True)
        return int(done.stdout), done.stderr

    return call


def test_only_a_first_run_and_one_after_an_upgrade_compile(run, tmp_path):
    notice = "cprm: compiling for this machine; later runs start at once.\n"
    assert [run(), run()] == [(11, notice), (11, "")]
    (tmp_path / "inner.py").write_text(INNER.format(2))
    assert run() == (12, notice)
    (tmp_path / "sizes.py").write_text("START = 20")
    assert run() == (22, notice)


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache by XDG_CACHE_HOME")
def test_it_runs_with_nowhere_to_keep_the_code(run, tmp_path):
    (blocked := tmp_path / "__pycache__").write_text("A file in a folder's place stops even root.")
    answer, said = run(XDG_CACHE_HOME=str(blocked))
    assert answer == 11 and "NUMBA_CACHE_DIR" in said


def test_code_that_names_a_class_which_is_gone_is_compiled_again(run, tmp_path):
    outer = "from functools import partial\nfrom cprm.sizes import START\n{}\ntotal = partial(first, START)\n"
    first = "from cprm.inference.compiled import kernel\n@kernel\ndef first(pair):\n    return pair.a"
    (tmp_path / "outer.py").write_text(outer.format(first))
    for number, name in enumerate(("Old", "New")):
        declared = f"import collections\n{name} = collections.namedtuple('{name}', 'a')\n"
        (tmp_path / "sizes.py").write_text(f"{declared}START = {name}({number})")
        assert run()[0] == number
