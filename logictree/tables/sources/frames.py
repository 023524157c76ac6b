"""Raw tables from any dataframe that narwhals knows, and from Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np

from logictree.model.columns import numbered
from logictree.model.limits import MAX_INTEGER
from logictree.runtime.errors import DataError
from logictree.tables.raw import Encoded, RawColumn, RawTable
from logictree.tables.sources.arrays import array_column, encode_list, list_column

BATCH_CELLS = 4_000_000


def table_of_frame(data: Any) -> RawTable:
    """A pandas, polars or Arrow table, lazy or not, or any that offers Arrow's stream interface."""
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError:
        if not hasattr(data, "set_axis"):
            raise DataError("The table has a duplicate name.", "Rename one column.") from None
        numbered_columns = table_of_frame(data.set_axis(range(data.shape[1]), axis=1))
        return replace(numbered_columns, names=list(map(str, data.columns)))
    if isinstance(frame, nw.LazyFrame):
        with _refusing("the table"):
            frame = frame.collect(backend="polars")
    elif not isinstance(frame, nw.DataFrame) and hasattr(data, "__arrow_c_stream__"):
        with _refusing("the table"):
            frame = nw.from_arrow(data, backend="polars")
    if not isinstance(frame, nw.DataFrame):
        raise DataError(
            "The data must be a path, a pandas, polars or Arrow table, a list of dicts or a dict "
            f"of columns, not of type {type(data).__name__}."
        )
    keys = frame.columns
    return RawTable(
        [str(key) for key in keys],
        len(frame),
        lambda wanted: [_series_column(frame.get_column(keys[at])) for at in wanted],
    )


def parquet_batches(path: Path, whole: bool) -> Iterator[RawTable]:
    import polars as pl

    with _refusing(f"{path} as Parquet"):
        scan = pl.scan_parquet(path.absolute(), glob=False)
        rows = scan.select(pl.len()).collect().item()
        step = max(1, rows if whole else BATCH_CELLS // max(1, len(scan.collect_schema())))
    for start in range(0, max(1, rows), step):
        with _refusing(f"{path} as Parquet"):
            frame = scan.slice(start, step).collect()
        yield replace(table_of_frame(frame), place=numbered(start), frame=frame.clone)


@contextmanager
def _refusing(source: str) -> Iterator[None]:
    from polars.exceptions import PanicException, PolarsError

    try:
        yield
    except (PolarsError, PanicException, nw.exceptions.NarwhalsError, OSError, TypeError) as error:
        raise DataError(f"Cannot read {source}: {str(error).splitlines()[0]}") from error


def series_column(cells: Any) -> RawColumn:
    """A column of any dataframe, or else any other sequence of cells."""
    if hasattr(cells, "factorize"):  # Also pandas' indexes and arrays, which narwhals lacks.
        import pandas as pd

        cells = pd.Series(cells)
    series = nw.from_native(cells, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series) and hasattr(cells, "__arrow_c_array__"):
        series = nw.new_series("", cells, backend="pyarrow")
    return _series_column(series) if isinstance(series, nw.Series) else list_column(list(cells))


def _series_column(series: nw.Series[Any]) -> RawColumn:
    dtype = series.dtype
    if isinstance(dtype, nw.Datetime | nw.Date):
        has_zone = isinstance(dtype, nw.Datetime) and dtype.time_zone
        local = series.dt.replace_time_zone(None) if has_zone else series
        moments = local.to_numpy()
        return array_column(moments) if moments.dtype.kind == "M" else list_column(local.to_list())
    if dtype.is_float() or (dtype == nw.Boolean and not series.null_count()):
        return array_column(series.to_numpy())
    if dtype.is_integer():
        numbers = series.cast(nw.Float64).to_numpy() if dtype == nw.Int128 else series.to_numpy()
        if numbers.dtype.kind == "f" and (np.abs(numbers) >= MAX_INTEGER).any():
            return list_column(series.to_list())  # A blank made them floats, which round.
        return array_column(numbers)
    if isinstance(dtype, nw.Categorical | nw.Enum):
        order = dtype.categories if isinstance(dtype, nw.Enum) else ()
        native = series.to_native()
        if series.implementation.is_pyarrow() and native.type.ordered:  # Narwhals drops this.
            order = native.combine_chunks().dictionary.to_pylist()
        return RawColumn(lambda: _encode(series), kind="category", order=order)
    if isinstance(dtype, nw.String | nw.Boolean):
        return RawColumn(lambda: _encode(series))
    return list_column(series.to_list())


def _encode(series: nw.Series[Any]) -> Encoded:
    """Each row's index, and the distinct cells. Narwhals would take up to 12 times as long."""
    if not series.implementation.is_pandas_like():
        from logictree.tables.sources.bulk import encode_texts

        return encode_texts(series.to_polars())
    try:
        codes, cells = series.to_native().factorize()
        # Objects that start as text may go on with 1 and True, which pandas takes for the same.
        if cells.dtype != object or cells.inferred_type == "string":
            return codes.astype(np.int32), cells.tolist()
    except TypeError:  # Such as a list in a cell.
        pass
    return encode_list(series.to_list(), alike=False)
