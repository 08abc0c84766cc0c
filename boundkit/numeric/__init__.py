"""Numbers for people and for searches: digits, arrays, and points that meet hypotheses."""
