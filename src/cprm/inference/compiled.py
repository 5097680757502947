"""How Python functions become machine code. A change to this file makes every kernel compile again."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from cprm.inference.code_cache import keep

Function = TypeVar("Function", bound=Callable[..., Any])
index: Any = np.uint64
"""An unsigned index spares an inner loop the test for those that count from the end."""


def kernel(function: Function) -> Function:
    """Compile a function on its first call and keep the code on disk. It runs without the GIL."""
    return _kept(function)


def helper(function: Function) -> Function:
    """A function that only compiled code calls. It compiles faster, and is kept inside its callers."""
    return _internal(function)


def borrowing_kernel(function: Function) -> Function:
    """A `kernel` that is `borrowing`."""
    return _kept(function, _nrt=False)


def borrowing(function: Function) -> Function:
    """A `helper` that neither allocates nor returns an array.

    So it need not count references, which costs more than a firing does when a tuple of arrays is handed on.
    """
    return _internal(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A `borrowing` helper that is always copied into its caller."""
    return _internal(function, _nrt=False, forceinline=True)


def lean(function: Function) -> Function:
    """A `borrowing` helper whose sums may be taken in any order, so that they can use vector instructions."""
    return _internal(function, fastmath={"reassoc", "contract", "nsz"}, _nrt=False)


def hot(function: Function) -> Function:
    """A `lean` helper that is always copied into its caller."""
    return _internal(function, fastmath={"reassoc", "contract", "nsz"}, _nrt=False, forceinline=True)


def _kept(function: Function, **options: Any) -> Function:
    return keep(_compiled(function, nogil=True, **options))


def _internal(function: Function, **options: Any) -> Function:
    return _compiled(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)


def _compiled(function: Function, **options: Any) -> Function:
    return cast(Function, njit(error_model="numpy", **options)(function))
