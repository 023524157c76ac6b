"""scikit-learn's scalers, undone exactly.

Rounding makes a scaler's inverse inexact. But a scaler never reverses the order of two doubles, so
bisection finds the last one that still falls within a threshold.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from logictree.model.thresholds import last_double_where


class Scaling(NamedTuple):
    """What a scaler does to one column, in its own order of operations."""

    centre: float = 0.0
    divisor: float = 1.0
    factor: float = 1.0
    shift: float = 0.0
    bounds: tuple[float, float] = (-math.inf, math.inf)
    precision: Any = np.float64
    """A table of singles is scaled in single precision."""
    rounds_constants: bool = True
    """Whether the numbers above are rounded to that precision too, or only each step's result."""


def scaled(cells: Any, scalings: Sequence[Scaling]) -> Any:
    """A number or an array, after each scaling in turn."""
    with np.errstate(over="ignore"):
        for *numbers, bounds, precision, rounds_constants in scalings:
            constant = precision if rounds_constants else np.float64
            centre, divisor, factor, shift, low, high = map(constant, (*numbers, *bounds))
            cells = precision(precision(precision(cells) - centre) / divisor) * factor + shift
            cells = np.minimum(np.maximum(cells, low), high)
    return np.float64(cells)


def unscaled_limit(limit: float, scalings: Sequence[Scaling]) -> float:
    """The greatest double that is at most `limit` once scaled; infinite if all are, or none.

    >>> unscaled_limit(0.5, [Scaling(centre=10, divisor=4)])
    12.0
    """
    if not scalings or math.isinf(limit):
        return limit
    return last_double_where(lambda cell: scaled(cell, scalings) <= limit)
