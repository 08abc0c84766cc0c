"""What users call: check, solve, compare and evaluate."""
