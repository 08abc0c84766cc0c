"""The lines and clauses of a display: what is claimed, and what stands beside it."""
