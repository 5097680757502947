"""How big a net, and the work done on it, may be. The manual lists these."""

TOKENS = (1 << 48) - 1
"""In one place."""
NODES = 1_000_000
"""Places and transitions, once typed tokens are unfolded and subnets are copied in."""
BINDINGS = 2_000_000
"""Values tried for variables, and arcs made, while typed tokens are unfolded."""
STATES = 100_000_000
"""Markings in a state space, unless `max_states` says otherwise."""
UNBOUNDED_STATES = 5_000_000
"""The same, for a search that goes on in a net known to be unbounded."""
STATE_BYTES = 6 << 30
"""The markings and edges of a state space."""
SUCCESSOR_WORDS = 1 << 26
"""Transitions, multiplied by the 62-bit words of one marking, in a search."""
STRENGTH = 1e100
"""A rate or weight that is solved for is within this factor of 1."""
PRIORITY = 1_000_000
"""Either way from 0."""
STEP_BYTES = 1 << 28
"""The markings passed through in one exact tick of the step clock."""
INSTANT_FIRINGS = 10_000_000
"""Firings in a row, in a simulation, with no time passing."""
SWEEPS = 100_000
"""Passes of an iterative solver over a Markov chain."""
JUMPS = 100_000_000
"""The time of a transient analysis, multiplied by the fastest rate at which a marking is left."""
EMBEDDED_WORK = 50_000_000_000
"""Steps to build the embedded chain of fixed delays. Past this or the next limit, the net is simulated."""
EMBEDDED_EDGES = 50_000_000
CLOCKS = 1 << 21
"""Delays, other than exponential ones, that run at once in a simulation."""
RUNS = 10_000_000
"""Runs of one simulation."""
LOG_EVENTS = 20_000_000
"""Rows of an event log."""
SCENARIOS = 100_000
"""Rows of a sweep."""
