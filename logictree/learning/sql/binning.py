"""Routed rows as one row for each cell, with numbers moved to the top of their bin.

Each engine has its own fast way. All give the `kept` columns, `place` and `cell`, leave out the
rows whose node is negative, and leave the infinity that stands for missing as it is.
"""

from collections.abc import Sequence

import numpy as np

from logictree.learning.sql.engines import MISSING, Engine, Spark, double, spark_array

Cuts = Sequence[float] | None


def cell_by_cell(
    engine: Engine, routed: str, cuts: Sequence[Cuts], kept: str, *, only_counts: bool
) -> str:
    """`cuts` has the tops of the bins of each of the columns `c0`, `c1`, ..., or None.

    With `only_counts`, the kept columns are `node`, `t` and `w`, and `t` is a class.
    """
    columns = {f"c{place}": each for place, each in enumerate(cuts)}
    if not any(cuts):
        return _unpivoted(engine, routed, kept, list(columns))
    if isinstance(engine, Spark):
        return _binned_by_lookup(_unpivoted(engine, routed, kept, list(columns)), cuts, kept)
    if not only_counts:
        cells = [_bin_by_cases(name, each) if each else name for name, each in columns.items()]
        return _unpivoted(engine, routed, kept, cells)
    return _binned_by_histograms(engine, routed, columns)


def _unpivoted(engine: Engine, routed: str, kept: str, cells: list[str]) -> str:
    return engine.dialect.unpivoted(kept, cells, routed, "node >= 0")


def _bin_by_cases(column: str, cuts: Sequence[float]) -> str:
    def bisection(low: int, high: int) -> str:
        if low == high:
            return double(cuts[low])
        middle = (low + high) // 2
        return (
            f"CASE WHEN {column} <= {double(cuts[middle])} THEN {bisection(low, middle)} "
            f"ELSE {bisection(middle + 1, high)} END"
        )

    return f"CASE WHEN {column} = {MISSING} THEN {MISSING} ELSE {bisection(0, len(cuts) - 1)} END"


def _binned_by_histograms(engine: Engine, routed: str, columns: dict[str, Cuts]) -> str:
    """DuckDB's own histograms are four times as fast as CASEs, but cannot sum a target."""
    histograms = ", ".join(
        f"histogram({name}, {engine.dialect.array([*map(double, cuts)])}) AS {name}"
        if cuts
        else f"histogram({name}) AS {name}"
        for name, cuts in columns.items()
    )
    query = f"SELECT node, t, w, {histograms} FROM {routed} WHERE node >= 0 GROUP BY node, t, w"
    query = engine.dialect.unpivoted("node, t, w", list(columns), f"({query})")
    query = f"SELECT node, t, w, place, unnest(map_entries(cell)) AS bin FROM ({query})"
    items = "node, t, w * bin.value AS w, place, bin.key AS cell"
    return f"SELECT {items} FROM ({query}) WHERE bin.value > 0"


def _binned_by_lookup(cells: str, cuts: Sequence[Cuts], kept: str) -> str:
    """Bisection in one array of all cuts, as a CASE for each is too much for Spark to compile."""
    steps = (max(len(each or ()) for each in cuts) - 1).bit_length()
    tops = np.full((len(cuts), 2**steps), np.inf)
    for row, each in zip(tops, cuts, strict=True):
        row[: len(each or ())] = each or ()
    table = spark_array(tops.ravel(), "DOUBLE")
    kept += ", place"
    query = f"SELECT {kept}, cell, place * {2**steps} AS bin FROM ({cells})"
    for stride in 2 ** np.arange(steps)[::-1]:
        moved = f"bin + IF(cell > {table}[bin + {stride - 1}], {stride}, 0)"
        query = f"SELECT {kept}, cell, {moved} AS bin FROM ({query})"
    top = f"IF(cell = {MISSING} OR {table}[bin] = {MISSING}, cell, {table}[bin])"
    return f"SELECT {kept}, {top} AS cell FROM ({query})"
