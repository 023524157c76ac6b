"""Raw columns from Python's lists and numpy's arrays."""

from collections.abc import Sequence
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.limits import MAX_INTEGER
from logictree.tables.raw import Encoded, RawColumn, without_unused

_GLANCE_ROWS = 2**13
# Whole numbers within this span are told apart by counting, which is quicker than sorting.
_COUNTABLE_SPAN = 2**12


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
    """Each row's index, and the distinct cells. `alike` says that all are of one type.

    Otherwise their types are compared too, which keeps 1 and True apart.
    """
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
    return RawColumn(lambda: encode_numbers(array), plain, is_float32=array.dtype == np.float32)


def _encode_texts(texts: NDArray[np.str_]) -> Encoded:
    # The first rows mostly show every category, and finding each row among those is quick.
    distinct = np.unique(texts[:_GLANCE_ROWS])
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
