"""Comparisons made in single precision, as thresholds on doubles."""

import math

import numpy as np

GREATEST_SINGLE = float(np.finfo(np.float32).max)


def last_double_within(limit: float) -> float:
    """The greatest double that is at most `limit` once it is rounded to single precision.

    >>> last_double_within(2.5)
    2.5000001192092896
    """
    if abs(limit) >= GREATEST_SINGLE:
        return limit
    below = np.float32(limit)
    if float(below) > limit:
        below = np.nextafter(below, np.float32(-np.inf))
    halfway = (float(below) + float(np.nextafter(below, np.float32(np.inf)))) / 2
    # The double halfway between two singles rounds to the even one.
    return halfway if np.float32(halfway) == below else math.nextafter(halfway, -math.inf)
