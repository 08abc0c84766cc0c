"""What users bring: examples, distributions and learners."""
