"""LaTeX source as tokens, with macros expanded and spacing taken out."""
