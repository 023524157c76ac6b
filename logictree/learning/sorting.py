"""One column as entries in the order of its values."""

import numpy as np
from numpy.typing import NDArray

from logictree.learning.level import CODE_SHIFT, MISSING_CODE, ROW_MASK, Floats, Ints
from logictree.model.columns import CategoryColumn, Column
from logictree.model.kernels import kernel, runner

_FEW_VALUES = np.iinfo(np.uint16).max
_ROWS_FOR_RADIX_SORT = 50_000
# An even number of passes ends in the array that it began in.
_PASSES, _DIGIT_BITS = 4, 11
_SIGN_BIT = -(1 << 63)


def sort_column(column: Column, unsorted: Ints, into: Ints) -> None:
    """Give each row's entry the rank of its value, and put the entries in that order."""
    ranks = _small_ranks(column)
    if ranks is None:
        order, values = _sorted_numbers(np.asarray(column.cells, dtype=np.float64))
        codes = np.zeros(len(order), dtype=np.int64)
        np.cumsum(values[1:] != values[:-1], out=codes[1:])
        codes[np.searchsorted(values, np.inf) :] = MISSING_CODE
    else:
        order = np.argsort(ranks, kind="stable")  # For 16 bits, numpy counts rather than compares.
        codes = ranks[order].astype(np.int64)
        codes[np.searchsorted(codes, _FEW_VALUES) :] = MISSING_CODE
    codes <<= CODE_SHIFT
    np.bitwise_or(codes, unsorted[order], out=into)


def _small_ranks(column: Column) -> NDArray[np.uint16] | None:
    """Categories, and whole numbers in a narrow range, are their own ranks."""
    if isinstance(column, CategoryColumn):
        return column.cells.astype(np.uint16)  # Missing, -1, becomes the greatest.
    cells = column.cells
    if not all((np.floor(part) == part).all() for part in (cells[:100], cells)):
        return None
    least, greatest = float(cells.min()), float(cells.max())
    return (cells - least).astype(np.uint16) if greatest - least < _FEW_VALUES else None


def _sorted_numbers(cells: Floats) -> tuple[Ints, Floats]:
    """The order of the numbers, and the numbers in it, with infinity for *missing*."""
    numbers = np.fmin(cells, np.inf)
    if len(numbers) < _ROWS_FOR_RADIX_SORT:
        order = np.argsort(numbers)
        return order, numbers[order]
    order, spare = np.empty((2, len(numbers)), dtype=np.int64)
    starts = np.zeros((_PASSES, 1 << _DIGIT_BITS), dtype=np.int64)
    runner(_order_by_leading_bits, 50 * len(numbers))(numbers.view(np.int64), order, spare, starts)
    values = numbers[order]
    if (values[1:] < values[:-1]).any():
        repair = np.argsort(values, kind="stable")  # Quick on what is nearly sorted.
        return order[repair], values[repair]
    return order, values


@kernel
def _order_by_leading_bits(doubles: Ints, keys: Ints, spare: Ints, starts: Ints) -> None:
    """Leave the rows in `keys`, radix-sorted: several times faster than `argsort`.

    A double's bits are made to rise with it, and its last few give way to its row.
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
    for index in range(len(keys)):
        keys[index] &= row_mask
