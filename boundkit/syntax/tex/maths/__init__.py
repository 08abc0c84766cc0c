"""Rows of atoms as mathematics."""
