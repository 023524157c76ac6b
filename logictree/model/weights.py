"""Weights as whole multiples of one unit, whose sum fits a 64-bit integer and so is exact."""

import math
import sys
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.runtime.errors import LimitError

Wholes: TypeAlias = NDArray[Any]
"""Integers: int64, or Python's own where that would overflow."""

ALL_ZERO = "Every weight is zero, so no row counts. At least one must be above zero."
WEIGHTS_WANTED = "Each row needs a finite weight from 0 up, and 0 leaves the row out."

_DIGITS = 15  # Every decimal of so many digits survives as a double.
_MOST_PLACES = 22  # Higher powers of ten are not doubles.
MAX_MASS = 2**60 * 100 // 101
"""The most that the multiples add up to. It is no power of two, as weights that add up to 1 would
then fall on either side of it by the rounding of their sum."""


class ExactWeights(NamedTuple):
    """Each weight is its multiple times the unit."""

    multiples: NDArray[np.int64]
    unit: Fraction


def exact_weights(weights: NDArray[Any]) -> ExactWeights:
    """Positive weights as multiples of a unit: exact for integers, fractions and short decimals.

    If those would add up to more than `MAX_MASS` units, and for other floats, each is rounded down
    to the finest unit that fits, but not to nothing.

    >>> exact_weights(np.array([0.1, 0.25]))
    ExactWeights(multiples=array([2, 5]), unit=Fraction(1, 20))
    """
    if weights.dtype.kind == "i" and weights.sum(dtype=np.float64) <= MAX_MASS:
        return ExactWeights(weights.astype(np.int64), Fraction(1))
    floats = weights.astype(np.float64)
    with np.errstate(over="ignore"):
        total = float(floats.sum())
    rounding = rounding_unit(total)
    if weights.dtype == object:
        exact = [Fraction(str(each)) for each in weights]
        if unit := common_unit(exact, Fraction(total)):
            return ExactWeights(np.array([int(each / unit) for each in exact], np.int64), unit)
    elif unit := decimal_unit(floats, total):
        return ExactWeights(np.rint(floats / float(unit)).astype(np.int64), unit)
    return ExactWeights(np.maximum(floats / float(rounding), 1).astype(np.int64), rounding)


def common_unit(numbers: Iterable[Fraction], total: Fraction) -> Fraction | None:
    """The greatest fraction that divides them all; None if `total` would be too many of it."""
    unit = Fraction(0)
    for each in set(numbers) - {0}:
        unit = Fraction(
            math.gcd(unit.numerator, each.numerator), math.lcm(unit.denominator, each.denominator)
        )
        if total > unit * MAX_MASS:
            return None
    return unit


def decimal_unit(weights: NDArray[np.float64], total: float) -> Fraction | None:
    """`common_unit` of the decimals that floats show; None too if those are long."""
    places = min(_DIGITS - 1 - math.floor(math.log10(weights.max())), _MOST_PLACES)
    multiples = np.rint(weights * 10.0 ** max(places, 0))
    if places < 0 or (multiples / 10.0**places != weights).any():
        return None
    unit = Fraction(int(np.gcd.reduce(multiples.astype(np.int64))), 10**places)
    return unit if total <= unit * MAX_MASS else None


def rounding_unit(total: float | Fraction) -> Fraction:
    """The least power of two of which `total` is at most `MAX_MASS`."""
    require_finite_weight(total)
    return Fraction(2) ** math.frexp(max(float(total / MAX_MASS), math.ulp(0)))[1]


def require_finite_weight(total: float | Fraction) -> None:
    if total > sys.float_info.max:
        raise LimitError("The weights add up to more than a float holds.", "Scale them down.")


def whole_counts(table: Iterable[Iterable[float]]) -> list[list[int]]:
    """Whole numbers in the same proportions as some rows of counts, which may be weighted.

    >>> whole_counts([(0.5, 0), (1.25, 2)])
    [[2, 0], [5, 8]]
    """
    rows = [list(counts) for counts in table]
    present = [count for counts in rows for count in counts if count]
    if not any(count % 1 for count in present):
        return [[int(count) for count in counts] for counts in rows]
    multiples = iter(exact_weights(np.array(present, dtype=np.float64)).multiples.tolist())
    return [[next(multiples) if count else 0 for count in counts] for counts in rows]
