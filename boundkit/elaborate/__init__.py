"""From formulas as written to terms: what each symbol is, and what each claim means."""
