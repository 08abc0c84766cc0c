"""A small TeX: macros, groups, conditionals and counters. What it cannot tell, it calls unknown."""
