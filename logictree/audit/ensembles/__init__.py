"""Proofs about sums of trees. Each asks `search` for a row whose totals meet some `goals`."""

from logictree.audit.ensembles.claims import dependence, fall, row_where
from logictree.audit.ensembles.differences import diff_ensembles
from logictree.audit.ensembles.reasons import explain_ensemble

__all__ = ["dependence", "diff_ensembles", "explain_ensemble", "fall", "row_where"]
