"""Means, and confidence intervals for them."""

import math
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.float64]

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def mean(numbers: Numbers, weights: Numbers | None = None) -> float:
    """The mean, the same in any order."""
    if weights is not None:
        return math.fsum((numbers * (weights / math.fsum(weights.tolist()))).tolist())
    try:
        return math.fsum(numbers.tolist()) / len(numbers)
    except OverflowError:
        return math.fsum((numbers / len(numbers)).tolist())


def wilson_interval(wrong: float, rows: float) -> tuple[float, float]:
    """Wilson's score interval for a share. It stays honest at no errors and on few rows.

    >>> [round(end, 3) for end in wilson_interval(0, 12)]
    [0.0, 0.242]
    """
    centre = wrong + _Z**2 / 2
    margin = _Z * math.sqrt(wrong * max(rows - wrong, 0) / rows + _Z**2 / 4)
    low, high = (centre - margin) / (rows + _Z**2), (centre + margin) / (rows + _Z**2)
    return 0.0 if wrong == 0 else low, 1.0 if wrong == rows else high


def square_loss_interval(squares: Numbers, weights: Numbers | None) -> tuple[float, float]:
    """The normal interval for the logarithm of the mean, since squares are skewed and positive."""
    if (size := effective_rows(len(squares), weights)) < 2:
        return 0.0, math.inf
    error = mean(squares, weights)
    if error == 0:
        return 0.0, 0.0
    factor = math.exp(_Z * math.sqrt(mean(np.square(squares / error - 1), weights) / (size - 1)))
    return error / factor, error * factor


def effective_rows(rows: int, weights: Numbers | None) -> float:
    """Kish's effective sample size: the number of equal rows that would make a mean as certain."""
    return rows if weights is None else 1 / float(np.square(weights / weights.sum()).sum())
