"""Limits on ontologies and service descriptions."""

BYTES = 1 << 28
"""One RDF file. Its triples take about twenty times as much memory."""
STEPS = 20_000
"""The control constructs of a service, with each composite process spelled out wherever it is performed."""
ANCESTORS = 300
"""The properties above one, and the classes above one that becomes a class of a relational model."""
