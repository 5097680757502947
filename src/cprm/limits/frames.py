"""How big the input to the frame finder may be."""

TARGET_WORDS = 20
"""Words in one given target."""
EPISODES = 200
"""Frames that one frame implies, or that its x-schema holds."""
