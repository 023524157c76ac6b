"""Weights as exact rationals: whole multiples of one unit."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Wholes: TypeAlias = NDArray[Any]
"""Integers: int64, or Python's own where that would overflow."""

ALL_ZERO = "Every weight is zero, so no row counts. At least one must be above zero."
WEIGHTS_WANTED = "Each row needs a finite weight from 0 up, and 0 leaves the row out."

_DIGITS = 15  # Every decimal of so many digits survives as a double.
_MOST_PLACES = 22  # Higher powers of ten are not doubles.
_LARGEST_DENOMINATOR = 10**6
_ROUNDING = 2.0**-50


class ExactWeights(NamedTuple):
    """Each weight is its multiple times the unit. The multiples have no common factor."""

    multiples: Wholes
    unit: Fraction


def exact_weights(weights: NDArray[Any]) -> ExactWeights:
    """The rationals that positive weights stand for. Fractions and integers stand for themselves.

    Floats stand for the decimals that they show or, if arithmetic has left them too many digits,
    for the simple ratios that they were rounded from. Any others stand for their binary values.

    >>> exact_weights(np.array([0.1, 0.25]))
    ExactWeights(multiples=array([2, 5]), unit=Fraction(1, 20))
    >>> exact_weights(np.array([2, 3, 7]) / 3)
    ExactWeights(multiples=array([2, 3, 7]), unit=Fraction(1, 3))
    """
    if weights.dtype == object:
        exact = [simplest(each) if isinstance(each, float) else Fraction(each) for each in weights]
        denominator = math.lcm(*(each.denominator for each in exact))
        multiples = np.array([int(each * denominator) for each in exact], dtype=object)
        unit = Fraction(1, denominator)
    else:
        multiples, unit = _decimals(weights) or _simple_ratios(weights) or _binary(weights)
    common = int(np.gcd.reduce(multiples[:100]))
    if common > 1:
        common = int(np.gcd.reduce(multiples))
        multiples = multiples // common
    return ExactWeights(narrowest(multiples), unit * common)


def narrowest(wholes: Wholes) -> Wholes:
    """The same integers, none of them negative, as int64 if that can hold them."""
    return wholes.astype(np.int64, copy=False) if int(wholes.max()) < 2**63 else wholes


def simplest(weight: float) -> Fraction:
    """The decimal that a float shows or, if that is long, any simple fraction that rounds to it."""
    simple = Fraction(weight).limit_denominator(_LARGEST_DENOMINATOR)
    is_long = float(f"{weight:.{_DIGITS}g}") != weight
    return simple if is_long and float(simple) == weight else Fraction(str(weight))


def _decimals(weights: NDArray[np.float64]) -> ExactWeights | None:
    places = min(_DIGITS - 1 - math.floor(math.log10(weights.max())), _MOST_PLACES)
    multiples = np.rint(weights * 10.0 ** max(places, 0))
    if places < 0 or (multiples / 10.0**places != weights).any():
        return None
    return ExactWeights(multiples.astype(np.int64), Fraction(1, 10**places))


def _simple_ratios(weights: NDArray[np.float64]) -> ExactWeights | None:
    least, denominator = float(weights.min()), 1
    while (
        denominator <= _LARGEST_DENOMINATOR and float(weights.max()) / least < 2**40 / denominator
    ):
        scaled = weights / least * denominator
        multiples = np.rint(scaled)
        strays = np.abs(scaled - multiples) > _ROUNDING * scaled
        if not strays.any():
            if len(np.unique(multiples)) < len(np.unique(weights)):
                break  # Weights that differ, however little, must not come out equal.
            return ExactWeights(multiples.astype(np.int64), simplest(least) / denominator)
        nearest = Fraction(scaled[strays.argmax()]).limit_denominator(_LARGEST_DENOMINATOR)
        denominator *= max(nearest.denominator, 2)
    return None


def _binary(weights: NDArray[np.float64]) -> ExactWeights:
    fraction, exponent = np.frexp(weights)
    digits, finest = np.ldexp(fraction, 53).astype(np.int64), int(exponent.min())
    kind = np.int64 if exponent.max() - finest < 63 - 53 else object
    multiples = digits.astype(kind) << (exponent - finest).astype(kind)
    return ExactWeights(multiples, Fraction(2) ** (finest - 53))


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
