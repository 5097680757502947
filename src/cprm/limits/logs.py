"""How much work an event log, or a run of learning, may take. The manual lists these."""

STEPS = 20_000_000
"""Events and ticks of all cases together."""
MARKINGS = 2_000_000
"""Markings, with their attributes, that the cases of one log may be in."""
CELLS = 100_000_000
"""Those markings, times their places and attributes."""
HIDDEN_STATES = 100_000
"""States that one case may be in between two events, or pass through at one instant."""
EDGES = 4_000_000
"""Moves among those states in all the different steps of a log, beyond a few for each event.

The first quarter of the cases, or any larger share, may take that share of it.
"""
REPORTED = 2000
"""Joint values of all attributes, beyond which tracking leaves out those that no event depends on."""
JUMPS = 20_000_000_000
"""Multiplications in one pass over the data: each wait, times the fastest rate and the moves in it."""
INFORMATION = 500
"""Numbers whose intervals allow for what is hidden. Each takes one more pass over the data."""
