"""Doubles that every build of SQLite reads exactly.

SQLite converts decimal text with its own arithmetic, which depends on the version and on the
processor: 3.40 on x86 reads 25.678979 as the double next to it.
"""

import math
from decimal import Decimal
from fractions import Fraction

from logictree.model.limits import MAX_INTEGER

_EXACT_POWERS_OF_TEN = 22
# Rounding twice, first to 64 bits, errs only within 1/2048 of a step from a tie.
_CLEAR_OF_A_TIE = Fraction(1, 2) - Fraction(1, 256)
_WIDEST_SHIFT = 62


def sqlite_double(number: float) -> str:
    """Its digits where they are safe, or else whole numbers that give it with no rounding.

    >>> print(sqlite_double(2.45))
    2.45
    >>> print(sqlite_double(0.1 + 0.2))
    1351079888211149.0 / 4503599627370496 /* 0.30000000000000004 */
    """
    if _reads_exactly(number):
        return repr(number)
    whole, shift = _odd_times_power_of_two(number)
    full, rest = divmod(abs(shift), _WIDEST_SHIFT)
    powers = [2**bits for bits in [_WIDEST_SHIFT] * full + [rest] if bits]
    scaling = "".join(f" {'*' if shift > 0 else '/'} {power}" for power in powers)
    return f"{whole}.0{scaling} /* {number!r} */"


def _reads_exactly(number: float) -> bool:
    """Whether one exact integer over one exact power of ten gives the number, and not narrowly."""
    written = Fraction(repr(number))
    places = -int(Decimal(repr(number).removesuffix(".0")).as_tuple().exponent)
    if places > _EXACT_POWERS_OF_TEN or abs(written) * 10 ** max(places, 0) > MAX_INTEGER:
        return False
    step = math.ulp(math.nextafter(number, 0))
    return abs(written - Fraction(number)) < _CLEAR_OF_A_TIE * Fraction(step)


def _odd_times_power_of_two(number: float) -> tuple[int, int]:
    numerator, denominator = number.as_integer_ratio()
    zeros = (numerator & -numerator).bit_length() - 1
    return numerator >> zeros, zeros - (denominator.bit_length() - 1)
