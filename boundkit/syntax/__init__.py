"""Formulas as their authors wrote them: the tree, its readers and its printers."""
