"""From events to each actor's course: simulation, metaphor and inference."""
