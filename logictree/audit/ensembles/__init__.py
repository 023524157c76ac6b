"""Proofs about sums of trees. Each asks `search` for a row whose totals meet some `goals`."""

from logictree.audit.ensembles.claims import dependence, fall, row_where

__all__ = ["dependence", "fall", "row_where"]


def diff_ensembles(alignment, _table, budget):
    from logictree.audit.diff import of_ensembles

    return of_ensembles.diff_ensembles(alignment, budget)


def explain_ensemble(model, row, to, keep, budget):
    from logictree.audit.explain import of_ensembles

    return of_ensembles.explain_ensemble(model, row, to, keep, {}, budget)
