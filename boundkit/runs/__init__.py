"""Runs and sweeps: their options, their workers and their files."""
