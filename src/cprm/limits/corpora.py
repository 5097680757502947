"""The limits of corpora. A corpus may have any number of documents."""

RECORD_CHARACTERS = 8_000_000
"""One line of JSON Lines or CSV."""
REREAD_LINES = 1_000_000
"""A quote that is never closed is found by reading on, and those lines are then read again."""
