"""How big the reader's inputs may be, beside the length of a text."""

SENTENCE_CHARACTERS = 2000
"""A longer stretch with no full stop is skipped."""
LABELS = 200_000
"""For `cprm learn outlook` or `cprm learn happened`, all files together."""
