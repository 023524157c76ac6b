"""Raw tables from polars frames, and so from Arrow tables, Parquet and large text files."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from logictree.model.errors import DataError
from logictree.model.limits import MAX_INTEGER
from logictree.tables.memory import array_column, encode_list
from logictree.tables.numbers import MISSING_MARKERS
from logictree.tables.raw import PADDING, Encoded, RawColumn, RawTable, numbered

BATCH_CELLS = 4_000_000
_GLANCE_ROWS = 100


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
    return RawTable(
        frame.columns,
        frame.height,
        lambda wanted: [series_column(frame.to_series(at)) for at in wanted],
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
    if dtype.is_float() or dtype == pl.Date:
        return array_column(series.to_numpy())
    if dtype.is_integer():
        numbers = series.cast(pl.Float64).to_numpy()
        exact = not (np.abs(numbers) >= MAX_INTEGER).any()
        return RawColumn(lambda: _encode(series), numbers if exact else None)
    if dtype.is_nested() or dtype in (pl.Object, pl.Null):
        return RawColumn(lambda: encode_list(series.to_list(), alike=False))
    if isinstance(dtype, pl.Categorical | pl.Enum):
        return RawColumn(lambda: _encode(series.cast(pl.String)), kind="category")
    return RawColumn(lambda: _encode(series))


def _encode(series: pl.Series) -> Encoded:
    distinct = series.unique().drop_nulls()
    if series.dtype == pl.String:
        codes = series.cast(pl.Enum(distinct)).to_physical()
    else:
        distinct, codes = distinct.sort(), series.rank("dense") - 1
    return codes.cast(pl.Int32).fill_null(-1).to_numpy(), distinct.to_list()


def text_columns(
    frame: pl.DataFrame, wanted: Sequence[int], decimal: str | None, missing: Sequence[str]
) -> list[RawColumn]:
    """Columns of a file's text. `decimal` is the file's decimal mark, if that is known."""
    columns = [frame.to_series(at) for at in wanted]
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(lambda texts: _text_column(texts, decimal, missing), columns))


def _text_column(texts: pl.Series, decimal: str | None, missing: Sequence[str]) -> RawColumn:
    """Numbers are taken in bulk only where reading cell by cell is sure to give the same."""
    column = RawColumn(lambda: _encode(texts))
    glance = texts.head(_GLANCE_ROWS)
    if _plain_numbers(glance.str.strip_chars(PADDING), decimal, missing) is None:
        return column
    padded = (glance != glance.str.strip_chars(PADDING)).any()
    found = _plain_numbers(texts.str.strip_chars(PADDING) if padded else texts, decimal, missing)
    if found is None or found[0].null_count() == len(texts):
        return column
    return replace(column, plain=found[0].to_numpy(), markers=found[1])


def _plain_numbers(
    texts: pl.Series, decimal: str | None, missing: Sequence[str]
) -> tuple[pl.Series, dict[str, int]] | None:
    if missing:
        texts = texts.set(texts.is_in(list(missing)).fill_null(False), None)  # type: ignore[arg-type]
    if decimal != "." and texts.str.contains(".", literal=True).any():
        return None
    digits = texts.str.replace(",", ".", literal=True) if decimal == "," else texts
    numbers = digits.cast(pl.Float64, strict=False)
    if numbers.is_nan().any():
        numbers = numbers.fill_nan(None)
    markers: dict[str, int] = {}
    if numbers.null_count() > texts.null_count():
        words = texts.filter(numbers.is_null() & (texts != ""))
        if not words.str.to_lowercase().is_in(list(MISSING_MARKERS)).all():
            return None
        markers = dict(words.alias("word").value_counts().rows())
    # In the order of text, whatever starts with a zero and another digit lies between these.
    zero_led = ((texts >= "00") & (texts < "0:")).any()
    ends: list[Any] = [numbers.min() or 0, numbers.max() or 0]
    return None if zero_led or max(map(abs, ends)) >= MAX_INTEGER else (numbers, markers)
