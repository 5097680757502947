"""Python's search for cyclic garbage, which can take half the time of a job that makes lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 100_000
"""Between two searches."""


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Garbage is still collected, and the program's own setting comes back afterwards."""
    usual = gc.get_threshold()[0]
    if not 0 < usual < _NEW_OBJECTS:  # It is off, or an outer block or another thread will put it back.
        yield
        return
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(usual)
