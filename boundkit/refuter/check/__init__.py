"""The trusted half of the refuter: whether one instance meets the hypotheses and fails the claim."""
