"""Compiled kernels kept on disk, and the notice that a first run is compiling them.

Every use of Numba's private names is here.
"""

import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = "cprm.inference.compiled"


def keep(compiled: Function) -> Function:
    if isinstance(compiled, Dispatcher):  # NUMBA_DISABLE_JIT leaves a plain function.
        try:
            cast(Any, compiled)._cache = cast(Any, _Cache)(compiled.py_func)
        except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
            _NOTICE.text = "cprm: compiling. To do so only once, set NUMBA_CACHE_DIR to a writable folder."
    return compiled


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import its whole compiler, and SciPy. Stored code needs only the runtime."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            try:
                return FunctionCache._load_overload(self, sig, target_context)
            except (ImportError, AttributeError):  # It names a class that an upgrade has moved.
                FunctionCache.flush(self)
        return None

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba watches only a kernel's own file, so an upgrade would leave it the old helpers of others."""
        return *FunctionCache._index_key(self, sig, codegen), _digest(self._py_func.__module__)


@cache
def _digest(module: str) -> str:
    """Of the source and the constants of a module, and of each whose compiled functions it can reach."""
    digest, reached = sha256(), [module, _OPTIONS]
    for each in reached:
        names = vars(sys.modules[each])
        digest.update(Path(names["__file__"]).read_bytes())
        for name, value in names.items():
            if isinstance(value, int | float | np.number | np.dtype):
                digest.update(f"{name}={value}".encode())
            elif (home := _home(value)) and home not in reached:
                reached.append(home)
    return digest.hexdigest()


def _home(value: object) -> str | None:
    """The module of a compiled function, or the name of one of ours that is no package."""
    if isinstance(value, Dispatcher):
        return str(value.py_func.__module__)
    ours = isinstance(value, ModuleType) and value.__name__.startswith("cprm.")
    return cast(ModuleType, value).__name__ if ours and not hasattr(value, "__path__") else None


class _Notice(event.Listener):
    """Numba sends this event only for code that it did not find on disk."""

    text = "cprm: compiling for this machine; later runs start at once."
    given = False

    def on_start(self, event: Any) -> None:
        ours = event.data["dispatcher"].py_func.__module__.startswith("cprm.")
        if ours and not self.given and sys.stderr is not None:
            self.given = True
            print(self.text, file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


_NOTICE = _Notice()
event.register("numba:compile", _NOTICE)
