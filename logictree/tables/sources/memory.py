"""Raw tables from Python's lists and dicts, and from numpy arrays."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.values import name_text
from logictree.runtime.errors import DataError, counted
from logictree.tables.raw import RawColumn, RawTable
from logictree.tables.sources.arrays import array_column, list_column


def table_of_rows(rows: Sequence[Any]) -> RawTable:
    """A list of dicts. A key that a row lacks is missing there."""
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict | Mapping):
            raise DataError(
                f"Each row must be a dict of names and cells, but row {number} is of type "
                f"{type(row).__name__}."
            )
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
    return _table(keys, len(rows), lambda at: list_column([row.get(keys[at]) for row in rows]))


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
    return _table(keys, len(values[0]), lambda at: _any_column(values[at]))


def table_of_array(array: NDArray[Any]) -> RawTable:
    """A structured array, or a 2-D one whose columns are called x0, x1 and so on."""
    if array.dtype.names and array.ndim == 1:
        return table_of_columns({name: array[name] for name in array.dtype.names})
    if array.ndim != 2:
        raise DataError(f"An array must have rows and columns, not the shape {array.shape}.")
    if not np.ma.isMaskedArray(array):
        array = np.asarray(array)
    # One pass is quicker than one down each column of an array that is laid out by rows.
    finite = array.dtype.kind == "f" and not np.isinf(array).any()
    names = [f"x{at}" for at in range(array.shape[1])]
    return _table(names, len(array), lambda at: array_column(array[:, at], finite))


def _table(keys: Sequence[Any], rows: int, column: Callable[[int], RawColumn]) -> RawTable:
    return RawTable([str(key) for key in keys], rows, lambda wanted: list(map(column, wanted)))


def _is_column(value: Any) -> bool:
    if hasattr(value, "shape"):
        return len(value.shape) == 1
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping | set)


def _any_column(cells: Any) -> RawColumn:
    if isinstance(cells, np.ndarray):
        return array_column(cells)
    if isinstance(cells, Sequence):
        return list_column(cells)
    from logictree.tables.sources.frames import series_column

    return series_column(cells)
