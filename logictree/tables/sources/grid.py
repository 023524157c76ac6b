"""A file's cells as they stand, with no guess at a header and no care for ragged rows."""

from pathlib import Path
from typing import NamedTuple

from logictree.tables.layout.header import Record, is_blank
from logictree.tables.options import Options
from logictree.tables.sources.chunks import records_of
from logictree.tables.sources.delimited import text_chunks
from logictree.tables.sources.readers import WORKBOOK_SUFFIXES, opened


class Grid(NamedTuple):
    records: list[Record]
    """The rows that are not blank. An empty cell is None."""
    separator: str
    """Empty for a workbook."""
    merged: list[tuple[int, int, int]]
    """The line, the first column and the last of each cell that is merged across, from 0."""
    struck: list[tuple[int, int]]
    """The line and the column of each cell whose text is struck out."""


def read_grid(path: str, sheet: str | None) -> Grid:
    """The cells of a sheet, or of delimited text in UTF-8. A cell with no value is refused."""
    if Path(path).suffix.lower() not in WORKBOOK_SUFFIXES:
        with opened(Path(path)) as stream, text_chunks(stream, path, Options()) as (mark, chunks):
            return Grid([record for chunk in chunks for record in records_of(chunk)], mark, [], [])
    from logictree.tables.sources.workbook import read_sheet, refuse_valueless

    source, records, marks = read_sheet(Path(path), sheet)
    refuse_valueless(records, source)
    merged = [(top + 1, left, right) for (top, left), (_, right) in marks.merged if left < right]
    struck = [
        (line, at)
        for line, cells in records
        for at, cell in enumerate(cells)
        if (line - 1, at) in marks.struck and not is_blank(cell)
    ]
    return Grid(records, "", merged, struck)
