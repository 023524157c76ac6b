"""The decision diagram of "the points of the true terms add up to at least so many".

Each node stands for a whole interval of bounds, so the diagram is reduced (Abío and others, "A new
look at BDDs for pseudo-Boolean constraints", 2012). A `count` of n terms has about n²/4 at most.
"""

import math
from bisect import bisect_left, insort
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeAlias

from logictree.runtime.errors import LimitError
from logictree.runtime.trampoline import Recursion, run

MAX_PARTIAL_SUMS = 200_000

_Interval: TypeAlias = tuple[float, float, int]
"""The highest and the lowest bound for which the remaining terms give one node, and that node."""


def at_least(
    terms: Sequence[tuple[int, int]], bound: int, always: int, gate: Callable[[int, int, int], int]
) -> int:
    """The root for terms, each a node with its positive points, tested in the order given.

    `gate` makes a node from a term and from what is left if it is true and if it is false.
    """
    totals = [*accumulate((points for _, points in reversed(terms)), initial=0)][::-1]
    levels: list[list[_Interval]] = [
        [(0, -math.inf, always), (math.inf, total + 1, -always)] for total in totals
    ]
    size = 0

    def interval(level: int, need: int) -> Recursion[_Interval]:
        nonlocal size
        if (found := levels[level][bisect_left(levels[level], (need,))])[1] <= need:
            return found
        if (size := size + 1) > MAX_PARTIAL_SUMS:
            raise LimitError(
                f"A sum has more than {MAX_PARTIAL_SUMS:,} partial sums, which is the limit for "
                "reasoning about it. Round its points."
            )
        term, points = terms[level]
        high, low, if_false = yield interval(level + 1, need)
        top, bottom, if_true = yield interval(level + 1, need - points)
        found = min(high, top + points), max(low, bottom + points), gate(term, if_true, if_false)
        insort(levels[level], found)
        return found

    return run(interval(0, bound))[2]
