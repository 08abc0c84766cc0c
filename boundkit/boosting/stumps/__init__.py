"""AdaBoost with stumps, compiled by Numba to fit many samples at once."""
