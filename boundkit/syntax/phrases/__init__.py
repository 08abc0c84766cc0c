"""Hypotheses in words, and the words that join formulas: one grammar for typed text, LaTeX and prose."""
