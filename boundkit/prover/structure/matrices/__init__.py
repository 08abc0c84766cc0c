"""Tactics for matrices: their algebra, quadratic forms, and norms."""
