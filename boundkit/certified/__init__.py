"""Values and ranges that are certain: balls, points, intervals and expansions."""
