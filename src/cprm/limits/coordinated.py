"""How large a dynamic model may be for each way of answering it."""

PRODUCTS = 12_000_000
"""Multiplications in one tick of exact inference. Each takes about 100 bytes while it is compiled."""
PART_STATES = 200_000
"""Markings of one independent part of the net, times the settings of the attributes that it reads."""
TICKS = 100_000_000
"""The length of one sequence, its horizon included."""
CELLS = 250_000_000
"""Those ticks times the columns of their evidence, or times the probabilities that an exact track keeps."""
NET_NODES = 1_000_000
"""Places and transitions of all instances together."""
FIRINGS = 1000
"""The firings of one transition that evidence may give for one tick."""
TICK_FIRINGS = 10_000_000
"""The firings of one particle in one tick."""
TICK_WORK = 20_000_000_000
"""Multiplications to tabulate a stiff part of the net: one whose fastest rate fits 1,000 times in a tick."""
MAGNITUDE = 1e100
"""Of each number in a normal distribution."""
PARTICLE_VALUES = 1 << 24
"""Attributes and places of all particles together, in one tick."""
DRAWN_VALUES = 1 << 27
"""Variables times the ticks of all the runs that are drawn."""
PARTICLE_DELAYS = 1 << 27
"""Numbers for the running clocks of all particles together."""
