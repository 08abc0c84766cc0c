"""The measured quantities, by sampling and by exact enumeration, beside the bounds on them."""
