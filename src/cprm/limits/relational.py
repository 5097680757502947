"""How big a relational model may be."""

INSTANCES = 20_000_000
"""In one model, or one set of data."""
VARIABLES = 50_000_000
"""Their attributes."""
ANCESTORS = 1000
"""The classes that one inherits from."""
LINKS = 50_000_000
"""Pairs of instances that one slot, or one slot chain, joins."""
LARGEST_COUNT = 10_000
"""The number up to which a count or a sum tells totals apart."""
MODE_VALUES = 6
"""Of an attribute whose mode is taken over more instances than one table can list."""
CANDIDATES = 5_000
"""Slot chains and aggregates among which one attribute's parents are searched for."""
QUERY_STEPS = 10_000_000
"""Of SQLite in reading one table or view, beyond a thousand for each byte of the database."""
