"""One column as entries in the order of its values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.learning.kernels import sorting
from logictree.learning.kernels.arrays import (
    CODE_SHIFT,
    MISSING_CODE,
    ROW_SHIFT,
    Floats,
    Ints,
    Mask,
)
from logictree.learning.workers import Workers
from logictree.model.columns import CategoryColumn, Column


def sort_column(column: Column, classes: NDArray[Any] | None, into: Ints, workers: Workers) -> None:
    """Write a column's entries to `into` in the order of its values, with *missing* last."""
    if isinstance(column, CategoryColumn):
        codes = column.cells.astype(np.uint16)  # Missing, -1, becomes the greatest.
        order = np.argsort(codes, kind="stable")  # For 16 bits, numpy counts rather than compares.
        into[:] = codes[order]
    else:
        order, rises = _sorted_numbers(column.cells, workers)
        into[:1], into[1:] = 0, rises
        np.cumsum(into, out=into)
    into[len(into) - np.count_nonzero(column.blank) :] = MISSING_CODE
    into <<= CODE_SHIFT - ROW_SHIFT
    into |= order
    into <<= ROW_SHIFT
    if classes is not None:
        into |= classes[order]


def _sorted_numbers(cells: Floats, workers: Workers) -> tuple[Ints, Mask]:
    """The order of the numbers, NaN last, and whether each after the first exceeds the one before.

    `sort` is several times faster than `argsort`, so each double's last bits give way to its row.
    """
    numbers = np.fmin(cells, np.inf, dtype=np.float64)
    numbers += 0.0  # So that -0.0 has the bits of 0.0.
    bits = numbers.view(np.int64)
    row_mask = (1 << max(len(cells).bit_length(), sorting.UNSORTED_BITS)) - 1
    keys = (bits >> 63 & (1 << 63) - 1 ^ bits) & ~row_mask  # They rise with the numbers.
    keys |= np.arange(len(cells))
    sort_keys(keys, workers)
    order = keys & row_mask
    keys ^= order
    rises = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
    # Looking a number up by its row misses the cache, so only those with a like neighbour are.
    alike = np.flatnonzero(~(rises[:-1] & rises[1:]))
    values = numbers[order[alike]]
    if (values[1:] < values[:-1]).any():
        repair = np.argsort(values, kind="stable")  # Quick on what is nearly sorted.
        order[alike], values = order[alike[repair]], values[repair]
    rises[alike[1:]] = values[1:] > values[:-1]
    return order, rises[1:-1]


def sort_keys(keys: Ints, workers: Workers) -> None:
    """Sort in place keys that are as `radix_sort` asks."""
    counts = np.zeros((sorting.PASSES, 1 << sorting.DIGIT_BITS), dtype=np.int64)
    workers.either(sorting.radix_sort, sorting.sort_in_numpy)(keys, np.empty_like(keys), counts)
