"""Tactics for integrals over intervals and for series, and for whether they and suprema exist."""
