"""Raw tables from Python's lists and dicts, numpy arrays and pandas frames."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.limits import MAX_INTEGER
from logictree.model.values import name_text
from logictree.runtime.errors import DataError, counted
from logictree.tables.raw import Encoded, RawColumn, RawTable
from logictree.tables.sources.arrays import CACHED_ROWS, array_column, encode_list, list_column


def table_of_rows(rows: Sequence[Any]) -> RawTable:
    """A list of dicts. A key that a row lacks is missing there."""
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict | Mapping):
            raise DataError(
                f"Each row must be a dict of names and cells, but row {number} is of type "
                f"{type(row).__name__}."
            )
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
    return _table(keys, len(rows), lambda at: [row.get(keys[at]) for row in rows])


def table_of_columns(columns: Mapping[Any, Any]) -> RawTable:
    """A dict of columns or, if none of its values is a column, one row."""
    keys, values = list(columns), list(columns.values())
    if not any(map(_is_column, values)):
        return table_of_rows([columns])
    for key, value in columns.items():
        if not _is_column(value):
            raise DataError(
                f"Column {name_text(str(key))} must be a list or an array of cells, not of type "
                f"{type(value).__name__}."
            )
        if len(value) != len(values[0]):
            raise DataError(
                f"The columns differ in length: {name_text(str(keys[0]))} has "
                f"{counted(len(values[0]), 'cell')}, but {name_text(str(key))} has {len(value):,}."
            )
    return _table(keys, len(values[0]), values.__getitem__)


def table_of_array(array: NDArray[Any]) -> RawTable:
    """A structured array, or a 2-D one whose columns are called x0, x1 and so on."""
    if array.dtype.names and array.ndim == 1:
        return table_of_columns({name: array[name] for name in array.dtype.names})
    if array.ndim != 2:
        raise DataError(f"An array must have rows and columns, not the shape {array.shape}.")
    if not np.ma.isMaskedArray(array):
        array = np.asarray(array)
    return _table([f"x{at}" for at in range(array.shape[1])], len(array), lambda at: array[:, at])


def table_of_pandas(frame: Any) -> RawTable:
    def cells(at: int) -> Any:
        series = frame.iloc[:, at]
        is_array = isinstance(series.dtype, np.dtype) and series.dtype.kind != "O"
        return series.to_numpy() if is_array else series

    return _table(list(frame.columns), len(frame), cells)


def _table(keys: Sequence[Any], rows: int, cells: Callable[[int], Any]) -> RawTable:
    def columns(wanted: Sequence[int]) -> list[RawColumn]:
        sources = [cells(at) for at in wanted]
        finite = _are_finite([s for s in sources if type(s) is np.ndarray and s.dtype.kind == "f"])
        return [_any_column(source, finite) for source in sources]

    return RawTable([str(key) for key in keys], rows, columns)


def _are_finite(arrays: Sequence[NDArray[Any]]) -> bool:
    """Columns may be views of one array laid out by rows, so all are checked in stretches."""
    starts = range(0, len(arrays[0]) if arrays else 0, CACHED_ROWS)
    return not any(np.isinf(each[at : at + CACHED_ROWS]).any() for at in starts for each in arrays)


def _is_column(value: Any) -> bool:
    if hasattr(value, "shape"):
        return len(value.shape) == 1
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping | set)


def library_of(value: object) -> set[str]:
    """The packages that a value's class comes from, found without importing any."""
    return {kind.__module__.partition(".")[0] for kind in type(value).__mro__}


def _any_column(cells: Any, finite: bool) -> RawColumn:
    if isinstance(cells, np.ndarray):
        return array_column(cells, finite)
    if isinstance(cells, list):
        return list_column(cells)
    libraries = library_of(cells)
    if "pandas" in libraries:
        import pandas as pd

        return _pandas_column(pd.Series(cells))
    if libraries & {"polars", "pyarrow"}:
        from logictree.tables.sources.frames import series_column

        return series_column(cells)
    return list_column(list(cells))


def _pandas_column(series: Any) -> RawColumn:
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, pd.DatetimeTZDtype):
        return array_column(series.dt.tz_localize(None).to_numpy())
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return array_column(series.to_numpy())
    # Pandas would take 1 and True for the same.
    if isinstance(dtype, np.dtype) and pd.api.types.infer_dtype(series) != "string":
        return list_column(series.tolist())

    def encode() -> Encoded:
        try:
            codes, cells = series.factorize()
        except (TypeError, NotImplementedError):
            return encode_list(series.tolist(), alike=False)
        return codes.astype(np.int32), cells.tolist()

    if isinstance(dtype, pd.CategoricalDtype):
        order = dtype.categories.tolist() if dtype.ordered else ()
        return RawColumn(encode, kind="category", order=order)
    if dtype.kind in "iuf":
        numbers = series.to_numpy(dtype=np.float64, na_value=np.nan)
        if not (np.abs(numbers) >= MAX_INTEGER).any():
            return replace(array_column(numbers, finite=True), encode=encode)
    return RawColumn(encode)
