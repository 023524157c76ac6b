"""Converting large, regular chunks of delimited text with polars."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl

from logictree.model.limits import MAX_INTEGER
from logictree.model.spellings import PADDING
from logictree.tables.kinds.numbers import MISSING_MARKERS
from logictree.tables.raw import Encoded, RawColumn
from logictree.tables.sources.arrays import encode_list
from logictree.tables.sources.chunks import CACHED_BYTES, Chunk, count_of

_GLANCE_ROWS = 10_000


@dataclass(frozen=True)
class Bulk:
    """Rows whose columns are named by position. Those already parsed are Float64, the rest text."""

    parsed: pl.DataFrame
    chunk: Chunk | None = None
    """Where the text of the parsed columns can be read again."""

    @cached_property
    def text(self) -> pl.DataFrame:
        if self.chunk is None:
            return self.parsed
        return _read_columns(self.chunk, [pl.String] * self.parsed.width)

    def texts(self, at: int) -> pl.Series:
        column = self.parsed.to_series(at)
        return column if column.dtype == pl.String else self.text.to_series(at)


def bulk_of_texts(columns: Sequence[Sequence[str]]) -> Bulk:
    return Bulk(pl.DataFrame([pl.Series(str(at), c, pl.String) for at, c in enumerate(columns)]))


def bulk_of(chunk: Chunk, width: int, numeric: Collection[int], decimal: str | None) -> Bulk | None:
    """The chunk's rows, if each line is one full row.

    The `numeric` columns are parsed at once if they can be, which is quicker than by way of text.
    """
    bulk = None
    if numeric and (decimal == "." or b"." not in chunk.content) and not _has_zero_led(chunk):
        kinds = [pl.Float64 if at in numeric else pl.String for at in range(width)]
        with suppress(pl.exceptions.PolarsError):
            bulk = Bulk(_read_columns(chunk, kinds, decimal == ","), chunk)
    try:
        bulk = bulk or Bulk(_read_columns(chunk, [pl.String] * width))
    except pl.exceptions.PolarsError:
        return None
    return bulk if _has_full_rows(bulk.parsed, chunk) else None


def _read_columns(chunk: Chunk, kinds: list[Any], decimal_comma: bool = False) -> pl.DataFrame:
    """The chunk's columns, named by position. Polars fills a short row with nulls."""
    schema = {str(at): kind for at, kind in enumerate(kinds)}
    # The header also keeps polars from taking the first bytes for those of a compressed file.
    content = f"{chunk.separator.join(schema)}\n".encode() + chunk.content
    return pl.read_csv(
        content, separator=chunk.separator, schema=schema, decimal_comma=decimal_comma
    )


def _has_zero_led(chunk: Chunk) -> bool:
    """Whether a zero and another digit start a cell, or follow a space or a quote."""
    _, content, separator = chunk
    everything = np.frombuffer(content, dtype=np.uint8)
    for start in range(0, len(content), CACHED_BYTES):
        some = everything[start : start + CACHED_BYTES + 2]
        opens = (some[:-2] == ord(separator)) | (some[:-2] <= ord('"'))
        if (opens & (some[1:-1] == ord("0")) & (some[2:] - ord("0") < 10)).any():
            return True
    return b"00" <= content[:2] <= b"09"


def _has_full_rows(frame: pl.DataFrame, chunk: Chunk) -> bool:
    """Whether no row is short or blank, or takes several lines."""
    lines, content, separator = chunk
    if frame.height != len(lines):
        return False
    if frame.to_series(frame.width - 1).has_nulls():
        marks = count_of(separator, content)
        texts = [each for each in frame if each.dtype == pl.String and b'"' in content]
        quoted = sum(int(each.str.count_matches(separator, literal=True).sum()) for each in texts)
        if marks - quoted != frame.height * (frame.width - 1):
            return False
    for at in reversed(range(frame.width)):
        cells = frame.to_series(at)
        if cells.dtype == pl.String:
            blank = cells.str.strip_chars(PADDING).fill_null("") == ""
        else:
            blank = cells.is_null()
        if not blank.any():
            return True
        frame = frame.filter(blank)
    return False


def bulk_columns(
    parts: Sequence[Bulk], wanted: Sequence[int], decimal: str | None, missing: Sequence[str]
) -> list[RawColumn]:
    """Columns that run through the parts. `decimal` is the file's decimal mark, if known."""
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(lambda at: _column(parts, at, decimal, missing), wanted))


def _column(
    parts: Sequence[Bulk], at: int, decimal: str | None, missing: Sequence[str]
) -> RawColumn:
    @cache
    def encode() -> Encoded:
        return encode_texts(pl.concat([part.texts(at) for part in parts]))

    pieces: list[pl.Series] = []
    markers: dict[str, int] = {}
    for part in parts:
        cells = part.parsed.to_series(at)
        if cells.dtype != pl.String and not _is_exact(cells):
            cells = part.texts(at)
        numbers = cells if cells.dtype != pl.String else _numbers(cells, decimal, missing, markers)
        if numbers is None:
            encode()  # Here it runs beside the other columns.
            return RawColumn(encode)
        pieces.append(numbers)
    if all(piece.null_count() == len(piece) for piece in pieces):
        return RawColumn(encode)
    return RawColumn(encode, np.concatenate([each.to_numpy() for each in pieces]), markers=markers)


def encode_texts(series: pl.Series) -> Encoded:
    """The distinct cells of a column of text or categories, and each row's index among them."""
    texts = series.cast(pl.String) if isinstance(series.dtype, pl.Categorical | pl.Enum) else series
    if texts.dtype != pl.String:
        return encode_list(texts.to_list(), alike=True)
    # The first rows mostly show every category, which spares a pass over the rest.
    distinct = texts.head(_GLANCE_ROWS).unique().drop_nulls()
    codes = texts.cast(pl.Enum(distinct), strict=False).to_physical()
    if codes.null_count() > texts.null_count():
        distinct = pl.concat([distinct, texts.filter(codes.is_null()).unique().drop_nulls()])
        codes = texts.cast(pl.Enum(distinct)).to_physical()
    return codes.cast(pl.Int32).fill_null(-1).to_numpy(), distinct.to_list()


def _is_exact(numbers: pl.Series) -> bool:
    """Whether all are finite, and small enough that no integer was rounded."""
    greatest: Any = numbers.abs().nan_max()
    return greatest is None or bool(greatest < MAX_INTEGER)


def _numbers(
    texts: pl.Series, decimal: str | None, missing: Sequence[str], markers: dict[str, int]
) -> pl.Series | None:
    """Plain numbers, or None if any cell needs a closer look. Adds to the counts of `markers`."""
    glance = texts.head(100)
    if (glance != glance.str.strip_chars(PADDING)).any():
        texts = texts.str.strip_chars(PADDING)
    if missing:
        texts = texts.set(texts.is_in(list(missing)).fill_null(False), "")
    if decimal != "." and texts.str.contains(".", literal=True).any():
        return None
    digits = texts.str.replace(",", ".", literal=True) if decimal == "," else texts
    numbers = digits.cast(pl.Float64, strict=False).fill_nan(None)
    # In the order of text, whatever starts with a zero and another digit lies between these.
    if ((texts >= "00") & (texts < "0:")).any() or not _is_exact(numbers):
        return None
    if numbers.null_count() > texts.null_count():
        words = texts.filter(numbers.is_null() & (texts != ""))
        if not words.str.to_lowercase().is_in(list(MISSING_MARKERS)).all():
            return None
        for word, rows in words.value_counts().rows():
            markers[word] = markers.get(word, 0) + rows
    return numbers
