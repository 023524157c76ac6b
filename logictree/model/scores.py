"""Comparing a sum of points with a bound, exactly, in `and`, `or` and `not` alone."""

import operator
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from logictree.model.errors import LimitError

_Result = TypeVar("_Result")

MAX_DIGITS = 15
"""Of a score in whole units, so that every form can add in 64-bit integers."""
MAX_PARTIAL_SUMS = 200_000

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


def comparison_diagram(
    terms: Sequence[_Result],
    points: Sequence[int],
    sign: str,
    bound: int,
    join: Callable[[Any, list[_Result]], _Result],
) -> _Result:
    """Whether the points of the true terms add up to `sign bound`, built by calls of `join`."""
    if sign in ("=", "!="):
        low, high = (comparison_diagram(terms, points, each, bound, join) for each in (">=", "<="))
        result = join("and", [low, high])
    else:
        result = _at_least(terms, points, bound + (sign in (">", "<=")), join)
    return join("not", [result]) if sign in ("<", "<=", "!=") else result


def _at_least(
    terms: Sequence[_Result],
    points: Sequence[int],
    bound: int,
    join: Callable[[Any, list[_Result]], _Result],
) -> _Result:
    """A decision diagram over partial sums (Eén and Sörensson, 2006), whose nodes are shared.

    A node stands for "the terms from here on give at least so many points". `count` of n terms
    has at most n²/4 of them.
    """
    # Losing points for a term is gaining them for its negation, against a higher bound.
    bound -= sum(each for each in points if each < 0)
    gains = [
        (abs(each), term if each > 0 else join("not", [term]))
        for each, term in zip(points, terms, strict=True)
        if each
    ]
    gains.sort(key=lambda gain: -gain[0])
    rest, size = sum(gain for gain, _ in gains), 0
    levels = [{bound} if 0 < bound <= rest else set()]
    for gain, _ in gains:
        rest -= gain
        needs = (need - taken for need in levels[-1] for taken in (0, gain))
        levels.append({need for need in needs if 0 < need <= rest})
        if (size := size + len(levels[-1])) > MAX_PARTIAL_SUMS:
            raise LimitError(
                f"A sum has more than {MAX_PARTIAL_SUMS:,} partial sums, which is the limit for "
                "reasoning about it. Round its points."
            )
    if not levels[0]:
        return join("and" if bound <= 0 else "or", [])
    below: dict[int, _Result] = {}
    for (gain, term), level in zip(gains[::-1], levels[-2::-1], strict=True):
        nodes = {}
        for need in sorted(level):
            taken = term if need <= gain else join("and", [term, below[need - gain]])
            nodes[need] = join("or", [taken, below[need]]) if need in below else taken
        below = nodes
    return below[bound]
