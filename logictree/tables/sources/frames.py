"""Raw tables from polars frames, and so from Arrow tables, Parquet and large text files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from logictree.model.columns import numbered
from logictree.model.limits import MAX_INTEGER
from logictree.runtime.errors import DataError
from logictree.tables.raw import Encoded, RawColumn, RawTable
from logictree.tables.sources.arrays import array_column, encode_list

BATCH_CELLS = 4_000_000
_GLANCE_ROWS = 10_000


@contextmanager
def _refusing(source: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise DataError(f"Cannot read {source}: {str(error).splitlines()[0]}") from error


def table_of_frame(data: Any, first_row: int = 0) -> RawTable:
    """A polars frame, lazy or not, or any table that offers Arrow's stream interface."""
    with _refusing("the table"):
        frame = data.collect() if isinstance(data, pl.LazyFrame) else pl.DataFrame(data)

    def column(at: int) -> RawColumn:
        raw = series_column(frame.to_series(at))
        # Polars forgets that an Arrow dictionary is ordered.
        if hasattr(data, "field") and getattr(data.field(at).type, "ordered", False):
            cells = data.column(at)
            whole = cells.combine_chunks() if hasattr(cells, "chunks") else cells
            return replace(raw, order=whole.dictionary.to_pylist())
        return raw

    return RawTable(
        frame.columns,
        frame.height,
        lambda wanted: list(map(column, wanted)),
        numbered(first_row),
        frame=lambda: frame,
    )


def parquet_batches(path: Path, whole: bool) -> Iterator[RawTable]:
    with _refusing(f"{path} as Parquet"):
        scan = pl.scan_parquet(path.absolute(), glob=False)
        rows = scan.select(pl.len()).collect().item()
        step = max(1, rows if whole else BATCH_CELLS // max(1, len(scan.collect_schema())))
    for start in range(0, max(1, rows), step):
        with _refusing(f"{path} as Parquet"):
            frame = scan.slice(start, step).collect()
        yield table_of_frame(frame, start)


def series_column(cells: Any) -> RawColumn:
    series = pl.Series(cells)
    dtype = series.dtype
    if isinstance(dtype, pl.Datetime):
        return array_column(series.dt.replace_time_zone(None).to_numpy())
    if dtype.is_float() or dtype == pl.Date or (dtype == pl.Boolean and not series.has_nulls()):
        return array_column(series.to_numpy())
    if dtype.is_integer():
        numbers = series.cast(pl.Float64).to_numpy()
        exact = not (np.abs(numbers) >= MAX_INTEGER).any()
        return RawColumn(lambda: encode_series(series), numbers if exact else None)
    if dtype.is_nested() or dtype in (pl.Object, pl.Null):
        return RawColumn(lambda: encode_list(series.to_list(), alike=False))
    if isinstance(dtype, pl.Categorical | pl.Enum):
        order = dtype.categories.to_list() if isinstance(dtype, pl.Enum) else ()
        return RawColumn(
            lambda: encode_series(series.cast(pl.String)), kind="category", order=order
        )
    return RawColumn(lambda: encode_series(series))


def encode_series(series: pl.Series) -> Encoded:
    if series.dtype != pl.String:
        distinct, codes = series.unique().drop_nulls().sort(), series.rank("dense") - 1
    else:
        # The first rows mostly show every category, which spares a pass over the rest.
        distinct = series.head(_GLANCE_ROWS).unique().drop_nulls()
        codes = series.cast(pl.Enum(distinct), strict=False).to_physical()
        if codes.null_count() > series.null_count():
            distinct = pl.concat([distinct, series.filter(codes.is_null()).unique().drop_nulls()])
            codes = series.cast(pl.Enum(distinct)).to_physical()
    return codes.cast(pl.Int32).fill_null(-1).to_numpy(), distinct.to_list()
