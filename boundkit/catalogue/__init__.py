"""The bounds, one file to a source. Each formula is written once, as text."""
