"""Limits on plans."""

STEPS = 200
"""The steps of one plan."""
QUERY_ATOMS = 50
"""The conjuncts of one query of a story."""
QUERY_MATCHES = 100_000
"""The answers to one query of a story."""
QUERY_TRIALS = 1_000_000
"""The times that one query of a story tries one of its parts."""
PATTERN_PARTS = 6
"""The nouns and particles of one pattern, whose fillers are tried in every combination."""
PATTERN_FORMS = 200
"""The ways to choose among the slots that one pattern lists."""
