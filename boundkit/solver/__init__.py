"""The values of one variable at which a relation holds."""
