"""Proofs about sums of trees. Each asks `search` for a row whose totals meet some `goals`."""

from logictree.audit.ensembles.claims import dependence, fall, row_where

__all__ = ["dependence", "fall", "row_where"]
