"""How big a Markov logic theory and its grounding may be."""

CONSTANTS = 5_000_000
"""Of one type."""
OPEN_ATOMS = 20_000_000
"""Ground atoms of all the open predicates."""
FORMULAS = 500_000
"""After `+` and `*` are spelled out."""
CLAUSAL_LITERALS = 500_000
"""In the clausal form of one formula, with each EXIST spelled out."""
GROUND_LITERALS = 80_000_000
"""In all the ground clauses that the evidence leaves undecided."""
GROUNDINGS = 2_000_000_000
"""Combinations of constants that the joins look at."""
SAMPLES = 100_000_000
"""Sweeps of one query."""
