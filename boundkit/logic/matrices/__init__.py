"""Vectors and matrices as polynomials in letters that do not commute."""
