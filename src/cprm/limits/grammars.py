"""How large a context-free grammar, and a sentence to parse with it, may be."""

CHAINED = 6000
"""Symbols that unary or empty rules chain to one another."""
WORDS = 1000
"""In one sentence."""
CELLS = 1 << 27
"""Scores in the chart: spans times symbols."""
WORK = 2e10
"""Steps to fill the chart: splits of spans times rules, or spans times unary chains."""
PARSES = 100_000
"""Asked for at once."""
PHRASES = 5_000_000
"""In all the parses that are given at once, with the parts of long rules."""
DEPTH = 3000
"""Levels of brackets in a tree."""
SOLVER_STEPS = 5_000_000
"""That the general solver takes on a grammar's translation unless told otherwise."""
JOINT_STEPS = 1_000_000
"""Partial parses, and steps of the theory's solver, that a joint parse takes unless told otherwise."""
