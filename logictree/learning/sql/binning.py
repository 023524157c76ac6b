"""Points as the small integers that the engine keeps: each is a place in `Field.coded`."""

import sys
from collections.abc import Sequence

import numpy as np

from logictree.learning.kernels.arrays import Floats, Ints, run_starts
from logictree.learning.sql.columns import Field
from logictree.learning.sql.engines import CHANGED, Engine, double
from logictree.runtime.errors import DataError

_GRID_SLOTS = 1024


def coded_rows(engine: Engine, relation: str, inputs: Sequence[Field], kept: Sequence[str]) -> str:
    """A query with the `kept` columns, and the points `c0`, `c1`, ... as codes where they can be.

    The code of *missing* is one past the last.
    """
    names = [f"c{index}" for index in range(len(inputs))]
    searches = {
        name: _search(engine, name, np.array(each.cuts))
        for name, each in zip(names, inputs, strict=True)
        if each.cuts
    }
    for step in range(max(map(len, searches.values()), default=0)):
        bins = [
            f"{steps[step]} AS bin_{name}" if step < len(steps) else f"bin_{name}"
            for name, steps in searches.items()
        ]
        relation = f"(SELECT {', '.join([*kept, *names, *bins])} FROM {relation})"
    cells = [f"{_code(name, each)} AS {name}" for name, each in zip(names, inputs, strict=True)]
    return f"SELECT {', '.join([*cells, *kept])} FROM {relation}"


def points_of(inputs: Sequence[Field], attributes: Ints, cells: Floats) -> Floats:
    """The points that cells of `coded_rows` stand for, given each one's attribute."""
    tables = [
        np.empty(0) if each.coded is None else np.append(each.coded, np.inf) for each in inputs
    ]
    sizes = np.array([len(each) for each in tables])
    is_code, points = sizes[attributes] > 0, cells.copy()
    codes = cells[is_code].astype(np.int64)
    if (codes < 0).any():
        raise DataError(CHANGED)
    points[is_code] = np.concatenate(tables)[run_starts(sizes)[attributes[is_code]] + codes]
    return points


def small_integer(number: str, greatest: int) -> str:
    """SQL for the number in the narrowest type that holds it."""
    kind = "TINYINT" if greatest < 2**7 else "SMALLINT" if greatest < 2**15 else "BIGINT"
    return f"CAST({number} AS {kind})"


def _code(column: str, each: Field) -> str:
    """SQL for a column's point as the small integer that stands for it, if it has one."""
    if each.coded is None:
        return column
    missing = len(each.coded)
    code = f"bin_{column}" if each.cuts else f"least({column} - {double(each.coded[0])}, {missing})"
    return small_integer(code, missing)


def _search(engine: Engine, column: str, cuts: Floats) -> list[str]:
    """SQL steps that leave the number of cuts below a point in `bin_<column>`.

    An even grid over the cuts gives the first that may be the point's, and bisection does the
    rest, mostly in one step. Slots rise with points however they round, so the answer is exact.
    """
    tops = np.append(cuts[:-1], sys.float_info.max)
    low, span = float(cuts[0]), float(cuts[-2:][0]) - float(cuts[0])
    # One slot more keeps the last two cuts apart.
    high, scale = low + span * (1 + 2 / _GRID_SLOTS), _GRID_SLOTS / span if span else np.inf
    if not np.isfinite((high - low) * scale):
        high, scale = low, 0.0
    sizes = np.bincount(np.floor((tops.clip(low, high) - low) * scale).astype(np.int64))
    clipped = f"least(greatest({column}, {double(low)}), {double(high)})"
    slot = f"CAST(floor(({clipped} - {double(low)}) * {double(scale)}) AS INT)"
    steps = [engine.lookup(sizes.cumsum() - sizes, slot)]
    strides = 2 ** np.arange(int(sizes.max()).bit_length())[::-1]
    tops = np.append(tops, np.full(2 * strides[0], np.inf))
    for stride in strides:
        top = engine.lookup(tops, f"bin_{column} + {stride - 1}")
        steps.append(f"bin_{column} + {stride} * CAST({column} > {top} AS INT)")
    return steps
