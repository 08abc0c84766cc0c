"""The search for proofs about sums, expectations, vectors, functions and suprema."""
