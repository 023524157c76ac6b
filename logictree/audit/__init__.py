"""Proofs about models. Each has a folder, with its search, its result and its report."""
