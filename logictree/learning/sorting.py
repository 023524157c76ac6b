"""One column as entries in the order of its values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.learning.level import (
    CODE_SHIFT,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
    Floats,
    Ints,
    Mask,
)
from logictree.model.columns import CategoryColumn, Column
from logictree.model.kernels import kernel, runner

_FEW_VALUES = np.iinfo(np.uint16).max
_ROWS_FOR_RADIX_SORT = 50_000
# An even number of passes ends in the array that it began in.
_PASSES, _DIGIT_BITS = 4, 11
_SIGN_BIT = -(1 << 63)


def sort_column(column: Column, classes: NDArray[Any] | None, into: Ints) -> None:
    """Give each row's entry the rank of its value, and put the entries in that order."""
    ranks = _small_ranks(column)
    if ranks is None:
        numbers = np.fmin(column.cells, np.inf, dtype=np.float64)  # Missing, NaN, sorts last.
        order, rises = _sorted_numbers(numbers)
        into[:1], into[1:] = 0, rises
        np.cumsum(into, out=into)
        into[len(into) - np.count_nonzero(numbers == np.inf) :] = MISSING_CODE
    else:
        order = np.argsort(ranks, kind="stable")  # For 16 bits, numpy counts rather than compares.
        into[:] = ranks[order]
        into[np.searchsorted(into, _FEW_VALUES) :] = MISSING_CODE
    into <<= CODE_SHIFT - ROW_SHIFT
    into |= order
    into <<= ROW_SHIFT
    if classes is not None:
        into |= classes[order]


def _small_ranks(column: Column) -> NDArray[np.uint16] | None:
    """Categories, and whole numbers in a narrow range, are their own ranks."""
    if isinstance(column, CategoryColumn):
        return column.cells.astype(np.uint16)  # Missing, -1, becomes the greatest.
    cells = column.cells
    if not all((np.floor(part) == part).all() for part in (cells[:100], cells)):
        return None
    least, greatest = float(cells.min()), float(cells.max())
    return (cells - least).astype(np.uint16) if greatest - least < _FEW_VALUES else None


def _sorted_numbers(numbers: Floats) -> tuple[Ints, Mask]:
    """The order of the numbers, and for each but the first whether it exceeds the one before."""
    if len(numbers) < _ROWS_FOR_RADIX_SORT:
        order = np.argsort(numbers)
        return order, numbers[order[1:]] > numbers[order[:-1]]
    order, spare = np.empty((2, len(numbers)), dtype=np.int64)
    starts = np.zeros((_PASSES, 1 << _DIGIT_BITS), dtype=np.int64)
    rises = np.ones(len(numbers) + 1, dtype=np.bool_)
    numbers += 0.0  # So that -0.0 has the bits of 0.0.
    sort = runner(_order_by_leading_bits, 50 * len(numbers))
    sort(numbers.view(np.int64), order, spare, starts, rises)
    # Looking a number up by its row misses the cache, so only those with a like neighbour are.
    alike = np.flatnonzero(~(rises[:-1] & rises[1:]))
    values = numbers[order[alike]]
    if (values[1:] < values[:-1]).any():
        repair = np.argsort(values, kind="stable")  # Quick on what is nearly sorted.
        order[alike], values = order[alike[repair]], values[repair]
    rises[alike[1:]] = values[1:] > values[:-1]
    return order, rises[1:-1]


@kernel
def _order_by_leading_bits(
    doubles: Ints, keys: Ints, spare: Ints, starts: Ints, rises: Mask
) -> None:
    """Leave the rows in `keys`, radix-sorted: several times faster than `argsort`.

    A double's bits are made to rise with it, and its last few give way to its row. `rises` marks
    each place whose leading bits differ from those before it.
    """
    row_mask, digit_mask = 1, (1 << _DIGIT_BITS) - 1
    while row_mask < len(keys):
        row_mask = 2 * row_mask + 1
    lowest = 64 - _PASSES * _DIGIT_BITS
    for row in range(len(keys)):
        keys[row] = (doubles[row] ^ (doubles[row] >> 63 | _SIGN_BIT)) & ~row_mask | row
        for digit in range(_PASSES):
            starts[digit, keys[row] >> lowest + digit * _DIGIT_BITS & digit_mask] += 1
    for digit in range(_PASSES):
        cursors, shift, placed = starts[digit], lowest + digit * _DIGIT_BITS, 0
        for value in range(len(cursors)):
            cursors[value], placed = placed, placed + cursors[value]
        for index in range(len(keys)):
            value = keys[index] >> shift & digit_mask
            spare[cursors[value] & ROW_MASK] = keys[index]
            cursors[value] += 1
        keys, spare = spare, keys
    leading = -1 << lowest & ~row_mask
    for index in range(1, len(keys)):
        rises[index] = (keys[index] ^ keys[index - 1]) & leading != 0
    for index in range(len(keys)):
        keys[index] &= row_mask
