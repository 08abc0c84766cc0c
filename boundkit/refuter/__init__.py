"""The hunt for a certified witness."""
