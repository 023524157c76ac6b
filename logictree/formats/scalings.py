"""scikit-learn's scalers, undone exactly.

Rounding makes a scaler's inverse inexact. But a scaler never reverses the order of two doubles, so
bisection finds the last one that still falls within a threshold.
"""

import math
import struct
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class Scaling(NamedTuple):
    """What a scaler does to one column, in its own order of operations."""

    centre: float = 0.0
    divisor: float = 1.0
    factor: float = 1.0
    shift: float = 0.0
    bounds: tuple[float, float] = (-math.inf, math.inf)


def scaled(cells: Any, scalings: Sequence[Scaling]) -> Any:
    """A number or an array, after each scaling in turn."""
    with np.errstate(over="ignore"):
        for centre, divisor, factor, shift, (low, high) in scalings:
            cells = np.minimum(np.maximum((cells - centre) / divisor * factor + shift, low), high)
    return cells


def unscaled_limit(limit: float, scalings: Sequence[Scaling]) -> float:
    """The greatest double that is at most `limit` once scaled; infinite if all are, or none.

    >>> unscaled_limit(0.5, [Scaling(centre=10, divisor=4)])
    12.0
    """
    if not scalings or math.isinf(limit):
        return limit
    if scaled(sys.float_info.max, scalings) <= limit:
        return math.inf
    (fails,) = struct.unpack("q", struct.pack("d", math.inf))
    passes = -fails
    while fails - passes > 1:
        middle = (passes + fails) // 2
        is_within = scaled(_double(middle), scalings) <= limit
        passes, fails = (middle, fails) if is_within else (passes, middle)
    return _double(passes)


def _double(rank: int) -> float:
    """The double that is so many steps from zero."""
    return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)
