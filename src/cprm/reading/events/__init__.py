"""From clauses to events: who takes part, the schema that each evokes, and its aspect."""
