"""Limits on the example step lists from which plans are learned."""

FILE_STEPS = 100_000
"""The steps of all lists together."""
SCENARIOS = 500
SCENARIO_STEPS = 4000
"""The steps of one activity's lists, each of which is compared with every other."""
LIST_STEPS = 200
CHARACTERS = 1000
"""One step, label or title."""
FEWEST_LISTS = 3
"""With fewer, what is usual cannot be told from what one list happens to say."""
