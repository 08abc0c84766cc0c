"""Tactics for independence, conditioning, named laws and concentration."""
