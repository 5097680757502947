"""Why a query gets no exact answer. A module can name these without loading Numba."""

from cprm.errors import Error


class ImpossibleError(Error):
    """The evidence has probability zero."""

    def __init__(self, cause: str = "the evidence is impossible", remedy: str = "Check it.") -> None:
        super().__init__(cause, remedy)


class TooLargeError(Error):
    """Exact inference would not fit the memory limit. Nothing large has been allocated."""


def in_bytes(size: float) -> str:
    """A size as a person reads it, such as `1.5 GB`."""
    power = min(len(f"{size:.0f}") - 1, 12) // 3
    return f"{round(size / 1000**power, 1):,g} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"
