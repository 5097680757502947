"""Whether an event has taken place, by its grammar and by learned cues."""
