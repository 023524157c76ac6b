"""Trees to rules and back, and proofs about either."""
