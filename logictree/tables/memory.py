"""Raw tables from Python's lists and dicts, numpy arrays and pandas frames."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.errors import DataError, counted
from logictree.model.limits import MAX_INTEGER
from logictree.model.values import name_text
from logictree.tables.raw import Encoded, RawColumn, RawTable, without_unused

# Whole numbers within this span are told apart by counting, which is quicker than sorting.
_COUNTABLE_SPAN = 2**12
_CACHED_ROWS = 2**13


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
    starts = range(0, len(arrays[0]) if arrays else 0, _CACHED_ROWS)
    return not any(np.isinf(each[at : at + _CACHED_ROWS]).any() for at in starts for each in arrays)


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
        from logictree.tables.frames import series_column

        return series_column(cells)
    return list_column(list(cells))


def list_column(cells: Sequence[Any]) -> RawColumn:
    kinds = set(map(type, cells)) - {NoneType}
    plain = None
    if kinds and kinds <= {int, float}:
        try:
            numbers = np.array(cells, dtype=np.float64)
            plain = None if (np.abs(numbers) >= MAX_INTEGER).any() else numbers
        except OverflowError:
            pass
    return RawColumn(lambda: encode_list(cells, kinds in ({str}, {int}, {bool})), plain)


def encode_list(cells: Sequence[Any], alike: bool) -> Encoded:
    """Unless the cells are `alike`, their types are compared too, which keeps 1 and True apart."""
    try:
        keys = cells if alike else list(zip(map(type, cells), cells, strict=True))
        indices = {key: index for index, key in enumerate(dict.fromkeys(keys))}
    except TypeError:  # Such as a list in a cell, which is refused once its row can be named.
        return np.arange(len(cells), dtype=np.int32), list(cells)
    codes = np.fromiter(map(indices.__getitem__, keys), dtype=np.int32, count=len(keys))
    return codes, list(indices) if alike else [cell for _, cell in indices]


def array_column(array: NDArray[Any], finite: bool = False) -> RawColumn:
    kind = array.dtype.kind
    if np.ma.isMaskedArray(array) or kind not in "biufMU":
        return list_column(list(array) if kind == "m" else array.tolist())
    if kind == "U":
        return RawColumn(lambda: _encode_texts(array))
    if kind == "b":
        return RawColumn(lambda: without_unused(array.astype(np.int32), [False, True]))
    if kind == "M":
        return _date_column(array)
    if kind == "f":
        exact = finite or not np.isinf(array).any()
    else:
        exact = not len(array) or max(-int(array.min()), int(array.max())) < MAX_INTEGER
    plain = array.astype(np.float64, copy=False) if exact else None
    return RawColumn(lambda: encode_numbers(array), plain)


def _encode_texts(texts: NDArray[np.str_]) -> Encoded:
    # The first rows mostly show every category, and finding each row among those is quick.
    distinct = np.unique(texts[:_CACHED_ROWS])
    codes = np.searchsorted(distinct[:-1], texts)
    if (distinct.take(codes) != texts).any():
        return encode_list(texts.tolist(), alike=True)
    return codes.astype(np.int32), distinct.tolist()


def _date_column(moments: NDArray[Any]) -> RawColumn:
    dates = moments.astype("datetime64[D]")
    days = np.where(np.isnat(dates), np.nan, dates.view(np.int64))

    def encode() -> Encoded:
        codes, distinct = encode_numbers(days)
        return codes, [np.datetime64(int(day), "D") for day in distinct]

    years = dates[~np.isnat(dates)].astype("datetime64[Y]").view(np.int64) + 1970
    in_range = not len(years) or 1 <= years.min() <= years.max() <= 9999
    return RawColumn(
        encode, days if in_range else None, "date", timed=bool((dates < moments).any())
    )


def encode_numbers(numbers: NDArray[Any]) -> Encoded:
    """The distinct numbers in rising order, and each row's index among them; NaN is missing."""
    if len(numbers) > _COUNTABLE_SPAN:
        low, high = numbers.min().item(), numbers.max().item()
        if high - low < _COUNTABLE_SPAN and abs(low) < MAX_INTEGER / 2:
            whole = numbers.astype(np.int64, copy=False)
            if whole is numbers or (whole == numbers).all():
                span = np.arange(int(low), int(high) + 1).astype(numbers.dtype)
                return without_unused((whole - int(low)).astype(np.int32), span.tolist())
    distinct, codes = np.unique(numbers, return_inverse=True)
    if len(distinct) and np.isnan(distinct[-1]):
        distinct = distinct[:-1]
        codes[codes == len(distinct)] = -1
    return codes.astype(np.int32), distinct.tolist()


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
        return RawColumn(encode, kind="category")
    if dtype.kind in "iuf":
        numbers = series.to_numpy(dtype=np.float64, na_value=np.nan)
        if not (np.abs(numbers) >= MAX_INTEGER).any():
            return replace(array_column(numbers, finite=True), encode=encode)
    return RawColumn(encode)
