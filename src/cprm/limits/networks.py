"""How big a network, and a question about it, may be."""

MEMORY_BYTES = 4e9
"""The tables of one exact query, unless the query gives its own limit."""
STATES = 1_000_000
"""Of one variable."""
ALL_STATES = 10_000_000
"""Of all the variables of a UAI file, which declares them by a count."""
TABLE_ENTRIES = 1 << 26
"""One table written out in full, a joint marginal included."""
ALL_ENTRIES = 1 << 27
"""All the tables of a network."""
TABLE_AXES = 60
"""Variables in one table written out in full."""
RESULT_CELLS = 1 << 28
"""Samples or rows of data times variables, or cases times states."""
EXPLANATIONS = 100_000
"""The k of the k best."""


def rounding(entries: int) -> float:
    """How far from 1 a row of probabilities may sum and still be taken for rounded."""
    return min(0.02, 0.005 * entries) + 1e-9
