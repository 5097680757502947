"""How far the search of a GenProb theory goes."""

STEPS = 300_000
"""Of one search, unless it is told otherwise: atoms made true and branches taken."""
STEPS_PER_STATEMENT = 50
"""Allowed on top of those."""
MODELS = 10_000
"""Asked for at once."""
JOINED = 200
"""Atoms of one antecedent, logical conditional, fact about some object, or question."""
ATOM = 150
"""Symbols in one atom, whose terms conditionals may nest without end."""
GROUNDED = 100_000
"""Instances that are listed ahead of the search, to find the independent parts of a finite theory."""
SKETCH = 5000
"""Atoms in the proof that the rest of an endless chain changes nothing."""
TABLED = 20_000
"""Variables in the factor graph of a finite part."""
TABLE_BYTES = 1 << 28
"""Of that graph's junction tree."""
