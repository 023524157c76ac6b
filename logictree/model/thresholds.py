"""Exact thresholds for comparisons that a library makes after rounding, and their short forms.

scikit-learn and XGBoost round a cell to single precision before they compare it. Imported, their
`x <= 22.5` is exactly `x <= 22.500000953674316`, which lies halfway between two singles.
"""

import math
import struct
import sys
from collections.abc import Callable

import numpy as np

from logictree.model.condition import RangeCondition, Span
from logictree.model.values import Value

GREATEST_SINGLE = float(np.finfo(np.float32).max)
LIGHTGBM_ZERO = float(np.float32(1e-35))
"""LightGBM takes any number up to this size for zero."""
_LEAST_LONG_TEXT = 11
_LARGEST_SHORTENED = 2.0**23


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


def short_bounds(test: RangeCondition, span: Span) -> list[tuple[str, Value]]:
    """A span's (operator, value) bounds as short decimals that split float32 values the same way.

    >>> from logictree.model.condition import within
    >>> from logictree.model.schema import Attribute
    >>> test = within(Attribute("x", "number"), [(2.4499999284744263, 22.500000953674316)])
    >>> short_bounds(test, test.spans[0])
    [('>=', 2.45), ('<=', 22.5)]
    """
    bounds = test.bounds(span)
    if test.attribute.kind != "number" or test.attribute.expression is not None:
        return bounds
    shown: list[tuple[str, Value]] = []
    for sign, value in bounds:
        is_lower = sign.startswith(">")
        if (short := _short_number(cut := span[0] if is_lower else span[1])) is None:
            shown.append((sign, value))
        elif short <= cut:
            shown.append((">" if is_lower else "<=", short))
        else:
            shown.append((">=" if is_lower else "<", short))
    return shown


def _short_number(cut: float) -> float | None:
    """The shorter to print of the two adjacent float32 values whose midpoint is `cut`.

    It is 0 for LightGBM's zero threshold, and None if the cut cannot or need not be shortened.
    """
    if cut in (LIGHTGBM_ZERO, math.nextafter(-LIGHTGBM_ZERO, -math.inf)):
        return 0.0
    if not abs(cut) < _LARGEST_SHORTENED or len(repr(cut)) < _LEAST_LONG_TEXT:
        return None
    below = np.float32(cut)
    above = np.nextafter(below, np.float32(np.inf))
    if (float(below) + float(above)) / 2 not in (cut, math.nextafter(cut, math.inf)):
        return None
    return float(min(str(below), str(above), key=len)) + 0.0


def last_double_where(holds: Callable[[float], bool]) -> float:
    """The greatest double that passes a test which all lower ones pass; infinite for all or none.

    >>> last_double_where(lambda x: x / 4 <= 3)
    12.0
    """
    if holds(sys.float_info.max):
        return math.inf
    (fails,) = struct.unpack("q", struct.pack("d", math.inf))
    passes = -fails
    while fails - passes > 1:
        middle = (passes + fails) // 2
        passes, fails = (middle, fails) if holds(_double(middle)) else (passes, middle)
    return _double(passes)


def _double(rank: int) -> float:
    """The double that is so many steps from zero."""
    return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)
