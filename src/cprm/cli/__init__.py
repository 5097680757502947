"""The `cprm` command. A subcommand is a module whose `app` parses arguments, calls the library and prints."""

import gc
import io
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

from cprm.collector import collecting_rarely
from cprm.errors import Error

_COMMANDS = (
    *("read", "ask", "frames", "relations", "query", "track", "project", "net", "solve", "parse"),
    *("dialogue", "learn", "convert", "draw", "check", "serve"),
)
_GRACE = 1.0
"""Seconds that a command has to tidy up after Ctrl-C."""


def main() -> None:
    """Every way that a command can end: status 0, 2 for an `Error`, 130 for Ctrl-C, 1 for a closed pipe."""
    _tune_process()
    try:
        try:
            with collecting_rarely():
                _run()
        finally:
            gc.freeze()  # The process is ending, so its garbage need not be searched for.
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        _drop_output()
        sys.exit(1)
    except OSError as error:
        _drop_output()
        _fail(Error(error.strerror or str(error)))
    except MemoryError:
        _fail(Error("there is not enough memory", "Give a smaller input, or close other programs."))
    except Error as error:
        _fail(error)


def _tune_process() -> None:
    """Settings that a library must leave to its user, but a command may choose."""
    # OpenBLAS's idle threads spin for 2**26 cycles, which is as much CPU time as a small query takes.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    if os.name == "posix" and sys.argv[1:2] != ["serve"]:  # The server has its own way to stop.
        _obey_interrupts()
    if sys.stdout is None:
        sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _obey_interrupts() -> None:
    """Python sees Ctrl-C only between kernels, and one may run for minutes. So a thread sees it too."""

    def watch() -> None:
        while os.read(signals, 1)[0] != signal.SIGINT:
            pass
        time.sleep(_GRACE)
        os._exit(130)

    signals, sender = os.pipe()
    os.set_blocking(sender, False)
    signal.set_wakeup_fd(sender)
    threading.Thread(target=watch, daemon=True).start()


def _run() -> None:
    import typer

    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )

    @app.callback()
    def cprm() -> None:
        """Read English and say what follows from it, with probabilities and reasons."""

    asked = [command for command in _COMMANDS if command in sys.argv[1:2]]
    for command in asked or _COMMANDS:
        app.add_typer(import_module(f"{__name__}.{command}").app)
    app(prog_name="cprm")


def _drop_output() -> None:
    """Python would otherwise try to write it again as it exits, and complain."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(error: Error) -> None:
    print(f"cprm: {error}", file=sys.stderr)
    sys.exit(2)
