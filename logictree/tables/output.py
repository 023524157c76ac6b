"""Writing rows as CSV that is safe to open in a spreadsheet."""

from collections.abc import Sequence

import polars as pl

# A spreadsheet runs a cell that starts so as a formula, unless it is just a number.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"^[+-]?[$€£¥]?[0-9.,][0-9.,' \u{a0}\u{202f}]*(?:[eE][+-]?[0-9]+)?[%€]?$|^[+-]+$"


def csv_header(names: Sequence[str]) -> bytes:
    return csv_rows([pl.Series([name], dtype=pl.String) for name in names])


def csv_rows(columns: Sequence[pl.Series]) -> bytes:
    """The columns as CSV bytes, with no header. Text that a spreadsheet would run as a formula gets
    a leading apostrophe.
    """
    frame = pl.DataFrame([_printable(each).alias(str(at)) for at, each in enumerate(columns)])
    text = pl.col(pl.String)
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    guarded = pl.when(text == "").then(None).when(runs).then("'" + text).otherwise(text)
    return frame.with_columns(guarded.name.keep()).write_csv(include_header=False).encode()


def _printable(cells: pl.Series) -> pl.Series:
    if isinstance(cells.dtype, pl.Categorical | pl.Enum):
        return cells.cast(pl.String)
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.Series([None if c is None else str(c) for c in cells.to_list()], dtype=pl.String)
    return cells
