import numpy as np
import pytest

from logictree.learning.kernels.arrays import (
    CLASS_MASK,
    CODE_SHIFT,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
)
from logictree.learning.sorting import sort_column
from logictree.learning.workers import Workers
from logictree.model.columns import OrderedColumn

NUMBERS = {
    "spread": lambda rng, rows: rng.normal(size=rows),
    "few": lambda rng, rows: rng.choice([-0.0, 0.0, np.nan, 0.5, -1e300, 5e-324], rows),
    "close": lambda rng, rows: (
        rng.choice([-1, 1], rows) * (1 + rng.integers(9**6, size=rows) / 2**52)
    ),
    "whole": lambda rng, rows: rng.integers(-300, 300, rows).astype(float),
}


@pytest.mark.parametrize("rows", [1, 300, 60_000, pytest.param(1_100_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", NUMBERS)
def test_entries_are_in_order_and_share_a_code_only_when_equal(kind, rows):
    rng = np.random.default_rng(0)
    cells, classes = NUMBERS[kind](rng, rows), rng.integers(1000, size=rows).astype(np.uint16)
    column = OrderedColumn("x", "number", cells)
    entries, compiled = np.empty((2, rows), dtype=np.int64)
    sort_column(column, classes, entries, Workers(1))
    sort_column(column, classes, compiled, Workers(1, is_compiled=True))
    assert np.array_equal(compiled, entries)
    order, codes = entries >> ROW_SHIFT & ROW_MASK, entries >> CODE_SHIFT
    assert sorted(order) == list(range(rows))
    assert np.array_equal(cells[order], np.sort(cells), equal_nan=True)
    assert np.array_equal(entries & CLASS_MASK, classes[order])
    assert np.array_equal(codes == MISSING_CODE, np.isnan(cells[order]))
    ranks = np.unique(cells[order], return_inverse=True)[1]
    assert np.array_equal(np.sign(np.diff(codes)), np.diff(ranks))
