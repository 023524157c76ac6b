"""What nodes predict where that is not just their rows' shares or mean: smoothed, or monotone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from logictree.learning.kernels.arrays import Floats, Ints


def smoothed(shares: Any, rows: Any, prior: Any, strength: float) -> Any:
    """The m-estimate: the shares as they would be with `strength` more rows that follow `prior`.

    >>> smoothed(np.array([0.0, 1.0]), 2, np.array([0.5, 0.5]), 2).tolist()
    [0.25, 0.75]
    """
    return (shares * rows + prior * strength) / (rows + strength)


def smoothed_root(shares: Floats, rows: int) -> Floats:
    """Laplace's rule: the shares as they would be with one more row of each class."""
    return (shares * rows + 1) / (rows + len(shares))


class Lineage(NamedTuple):
    """How the nodes of a tree, numbered level by level, are related."""

    parents: Ints
    """Of each node after the root."""
    depth_starts: Sequence[int]
    lower: Ints
    """The branch of each constrained split that must not predict more than the other, in order."""
    upper: Ints


def estimates(own: Floats, rows: Ints, lineage: Lineage, smoothing: float) -> Floats:
    """Each node's probabilities, or its number, given the shares or the mean of its `own` rows.

    From the root down, shares are smoothed towards the parent's probabilities. Then the last one
    is held within bounds. A constrained split puts a bound halfway between its two branches, which
    nothing below either may cross, so the tree is monotone however it is pruned.
    """
    found, classes = own.copy(), own.shape[1]
    low, high, last = np.full(len(own), -np.inf), np.full(len(own), np.inf), np.empty(len(own))
    if smoothing:
        found[0] = smoothed(own[0], rows[0], 1 / classes, classes)  # Laplace's rule
    for start, end in pairwise(lineage.depth_starts):
        level, parents = slice(start, end), lineage.parents[start - 1 : end - 1]
        if smoothing:
            found[level] = smoothed(own[level], rows[level, None], found[parents], smoothing)
        if len(lineage.lower):
            low[level], high[level] = low[parents], high[parents]
            last[level] = found[level, -1].clip(low[level], high[level])
            pairs = slice(*np.searchsorted(lineage.lower, [start, end]))
            lower, upper = lineage.lower[pairs], lineage.upper[pairs]
            high[lower] = low[upper] = (last[lower] + last[upper]) / 2
            held = last[level].clip(low[level], high[level])
            found[level] = _with_last(found[level], held, found[parents])
    return found


def _with_last(found: Floats, last: Floats, parents: Floats) -> Floats:
    """The other classes share what `last` leaves, as their rows do or else as the parent's do."""
    others = np.where(found[:, :-1].any(axis=1, keepdims=True), found[:, :-1], parents[:, :-1])
    totals = others.sum(axis=1, keepdims=True)
    return np.column_stack([others / np.where(totals > 0, totals, 1) * (1 - last[:, None]), last])
