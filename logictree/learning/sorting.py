"""One column as entries in the order of its values."""

import numpy as np
from numpy.typing import NDArray

from logictree.learning.level import CODE_SHIFT, MISSING_CODE, Floats, Ints
from logictree.model.columns import CategoryColumn, Column

_FEW_VALUES = np.iinfo(np.uint16).max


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
    """The order of the numbers, and the numbers in it, with infinity for *missing*.

    Sorting plain integers is several times faster than `argsort`. So each number's bits are made
    to rise with it, and its last few give way to its row. That leaves little to put right.
    """
    numbers = np.fmin(cells, np.inf)
    keys = numbers.view(np.int64) >> 63
    keys &= np.iinfo(np.int64).max
    keys ^= numbers.view(np.int64)
    row_mask = (1 << len(cells).bit_length()) - 1
    keys &= ~row_mask
    keys |= np.arange(len(cells))
    keys.sort()
    keys &= row_mask
    values = numbers[keys]
    if (values[1:] < values[:-1]).any():
        repair = np.argsort(values, kind="stable")
        return keys[repair], values[repair]
    return keys, values
