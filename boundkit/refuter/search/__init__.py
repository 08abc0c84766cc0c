"""The search for an instance. Nothing here is trusted: the check has the last word."""
