"""Typed text, such as `2*exp(-2*n*eps^2) <= delta`: its grammar, its functions, and its reader."""
