"""How big a dialogue and its schema may be."""

TURNS = 10_000
TURN_ACTS = 1000
"""Concepts in one turn, over all its hypotheses."""
TURN_CHARACTERS = 10_000
"""The plain text of one turn."""
INTENTS, SLOTS = 200, 500
"""Of one service."""
INTENT_SLOTS = 5000
"""Those that all the intents of one service take, each of which is weighed at every turn."""
