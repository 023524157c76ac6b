"""Exact scores, split search, growth, pruning and evaluation."""
