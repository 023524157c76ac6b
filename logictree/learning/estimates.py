"""Smoothed probabilities, so that no leaf claims to be surer than its rows allow."""

from typing import Any

import numpy as np

from logictree.learning.kernels.arrays import Floats


def smoothed(shares: Floats, rows: Any, parent: Floats, strength: float) -> Floats:
    """Class probabilities: the shares with `strength` more rows that follow `parent` (m-estimate).

    >>> smoothed(np.array([0.0, 1.0]), 2, np.array([0.5, 0.5]), 2).tolist()
    [0.25, 0.75]

    Of a rare class those rows hold next to nothing, so each class also has a floor: half a row of
    it among these, or the parent's probability if that is less. More than three classes share one
    row, or their floors would drown a small leaf.

    >>> smoothed(np.array([1.0, 0.0]), 499, np.array([0.99, 0.01]), 2).round(4).tolist()
    [0.999, 0.001]
    """
    estimate = (shares * rows + parent * strength) / (rows + strength)
    least_rows = 1 / max(2, shares.shape[-1] - 1)
    floored = np.maximum(estimate, np.minimum(parent, least_rows / (rows + 1)))
    probabilities: Floats = floored / floored.sum(axis=-1, keepdims=True)
    return probabilities


def smoothed_root(shares: Floats, rows: int) -> Floats:
    """Laplace's rule: the shares as they would be with one more row of each class."""
    return (shares * rows + 1) / (rows + len(shares))
