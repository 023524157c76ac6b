"""The comparisons of a score, and its numbers in whole units, so that it adds exactly."""

import operator
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from logictree.runtime.errors import LimitError

MAX_DIGITS = 15
"""Of a score in whole units, so that every form can add in 64-bit integers."""

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def in_whole_units(numbers: Iterable[Decimal]) -> tuple[list[int], int]:
    """The numbers times the least power of ten that makes them all whole, and that power.

    >>> in_whole_units([Decimal("3"), Decimal("1.5"), Decimal("-0.25")])
    ([300, 150, -25], 100)
    """
    numbers = list(numbers)
    if all(abs(number.adjusted()) <= MAX_DIGITS for number in numbers if number):
        ratios = [number.as_integer_ratio() for number in numbers]
        for scale in (10**places for places in range(MAX_DIGITS + 1)):
            if all(scale % denominator == 0 for _, denominator in ratios):
                whole = [numerator * scale // denominator for numerator, denominator in ratios]
                if sum(map(abs, whole)) < 10**MAX_DIGITS:
                    return whole, scale
    raise LimitError(
        f"These points and their bound need more than {MAX_DIGITS} digits to add exactly, which "
        "is the limit. Round them."
    )
