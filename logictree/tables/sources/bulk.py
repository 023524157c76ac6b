"""Large blocks of a text file, read by polars wherever it must agree with the careful reader."""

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
from logictree.tables.sources.frames import encode_series

_GLANCE_ROWS = 100
# Passes over this many bytes stay in the processor's cache.
_CACHED_BYTES = 2**18


@dataclass(frozen=True)
class Bulk:
    """Rows whose columns are named by position. Those already parsed are Float64, the rest text."""

    parsed: pl.DataFrame
    content: bytes = b""
    separator: str = ","

    @cached_property
    def text(self) -> pl.DataFrame:
        if not self.content:
            return self.parsed
        return _read(self.content, self.separator, [pl.String] * self.parsed.width)

    def texts(self, at: int) -> pl.Series:
        column = self.parsed.to_series(at)
        return column if column.dtype == pl.String else self.text.to_series(at)


def bulk_of_texts(columns: Sequence[Sequence[str]]) -> Bulk:
    return Bulk(pl.DataFrame([pl.Series(str(at), c, pl.String) for at, c in enumerate(columns)]))


def bulk_of_lines(
    lines: str, separator: str, width: int, numeric: Collection[int], decimal: str | None
) -> Bulk | None:
    """The rows, if each line is one full row with no quotes but those around whole cells.

    The `numeric` columns are parsed at once if they can be, which is quicker than by way of text.
    """
    if not separator.isascii() or separator == " ":
        return None
    # The header also keeps polars from taking the first bytes for those of a compressed file.
    header, last_end = separator.join(map(str, range(width))), "\n" * (lines[-1] != "\n")
    content = f"{header}\n{lines}{last_end}".encode()
    if b'"' in content and not _is_well_quoted(content, separator):
        return None
    bulk = None
    if numeric and (decimal == "." or "." not in lines) and not _has_zero_led(content, separator):
        kinds = [pl.Float64 if at in numeric else pl.String for at in range(width)]
        with suppress(pl.exceptions.PolarsError):
            bulk = Bulk(_read(content, separator, kinds, decimal == ","), content, separator)
    try:
        bulk = bulk or Bulk(_read(content, separator, [pl.String] * width))
    except pl.exceptions.PolarsError:
        return None
    return bulk if _has_full_rows(bulk.parsed, content, separator) else None


def _read(content: bytes, separator: str, kinds: list[Any], comma: bool = False) -> pl.DataFrame:
    schema = {str(at): kind for at, kind in enumerate(kinds)}
    return pl.read_csv(content, separator=separator, schema=schema, decimal_comma=comma)


def _is_well_quoted(content: bytes, separator: str) -> bool:
    """Whether quotes come in pairs within a line, at the edges of a cell or doubled inside it."""
    edges = np.zeros(256, dtype=bool)
    edges[[ord(separator), ord("\n"), ord('"')]] = True
    start = 0
    while start < len(content):
        end = content.find(b"\n", start + _CACHED_BYTES) + 1 or len(content)
        some = np.frombuffer(content, dtype=np.uint8, count=end - start, offset=start)
        quotes = np.flatnonzero(some == ord('"'))
        if (np.searchsorted(quotes, np.flatnonzero(some == ord("\n"))) % 2).any():
            return False
        # The piece ends with a line end, which so also comes before its first byte.
        if not edges.take(some.take(quotes[::2] - 1)).all():
            return False
        if not edges.take(some.take(quotes[1::2] + 1)).all():
            return False
        start = end
    return True


def _has_zero_led(content: bytes, separator: str) -> bool:
    """Whether a zero and another digit follow a separator, a line end, a space or a quote."""
    everything = np.frombuffer(content, dtype=np.uint8)
    for start in range(0, len(content), _CACHED_BYTES):
        some = everything[start : start + _CACHED_BYTES + 2]
        opens = (some[:-2] == ord(separator)) | (some[:-2] <= ord('"'))
        if (opens & (some[1:-1] == ord("0")) & (some[2:] - ord("0") < 10)).any():
            return True
    return False


def _has_full_rows(frame: pl.DataFrame, content: bytes, separator: str) -> bool:
    """Whether no row is short or blank. Polars fills both with nulls."""
    if frame.to_series(frame.width - 1).has_nulls():
        marks = np.count_nonzero(np.frombuffer(content, dtype=np.uint8) == ord(separator))
        texts = [each for each in frame if each.dtype == pl.String and b'"' in content]
        quoted = sum(int(each.str.count_matches(separator, literal=True).sum()) for each in texts)
        if marks - quoted != (frame.height + 1) * (frame.width - 1):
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
        return encode_series(pl.concat([part.texts(at) for part in parts]))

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


def _is_exact(numbers: pl.Series) -> bool:
    """Whether all are finite, and small enough that no integer was rounded."""
    greatest: Any = numbers.abs().nan_max()
    return greatest is None or bool(greatest < MAX_INTEGER)


def _numbers(
    texts: pl.Series, decimal: str | None, missing: Sequence[str], markers: dict[str, int]
) -> pl.Series | None:
    """Plain numbers, or None if any cell needs a closer look. Adds to the counts of `markers`."""
    glance = texts.head(_GLANCE_ROWS)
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
