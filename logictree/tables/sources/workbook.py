"""Reading a sheet of a workbook."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum
from xlsxwriter.utility import xl_rowcol_to_cell

from logictree.model.spellings import loose
from logictree.runtime.errors import DataError, suggestion
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.layout.header import Header, Record, is_blank
from logictree.tables.options import Options
from logictree.tables.raw import Declaration, RawTable, Valueless
from logictree.tables.sources.records import tables_of_blocks
from logictree.tables.sources.sheet_marks import Marks, Place, sheet_marks

_STYLED_ROWS = 300
"""A column holds percentages if its numbers in this many rows at the top all show as such."""


def sheet_tables(path: Path, options: Options) -> Iterator[RawTable]:
    source, records, marks = read_sheet(path, options.sheet, _STYLED_ROWS)
    records = [record for record in records if record.line not in options.skip_lines]
    header = Header(records, source, options)
    if header.is_named:
        refuse_valueless([record for record in records if record.line == header.line], source)
    top = [row for row in header.first_rows[:_STYLED_ROWS] if row.line <= _STYLED_ROWS]
    for at in range(len(header.names)):
        numbers = {(row.line - 1, at) for row in top if type(row.cells[at]) in (int, float)}
        if numbers and numbers <= marks.percent:
            header.declarations.setdefault(at, Declaration("percent"))
    return tables_of_blocks(header, [], whole=True)


def read_sheet(
    path: Path, wanted: str | int | None, styled_rows: int | None = None
) -> tuple[str, list[Record], Marks]:
    """How messages name a sheet, its rows that are not blank, and its marks.

    A cell that is merged down several rows is the value of each.
    """
    with _opened(path) as workbook:
        name = _sheet_name(workbook, path, wanted)
        can_merge = path.suffix.lower() != ".ods"
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=can_merge)
        rows: list[list[Any]] = sheet.to_python(False, preserve_errors=True, empty_as_none=True)
        marks = sheet_marks(path, name, rows, styled_rows or len(rows))
        if can_merge:
            marks.merged += sheet.merged_cell_ranges
    _mark_valueless(rows, marks)
    for (top, left), (bottom, _) in marks.merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and not all(map(is_blank, row)):
                row[left] = rows[top][left]
    records = [Record(line, row) for line, row in enumerate(rows, 1) if not all(map(is_blank, row))]
    return f"{path} (sheet {name})", records, marks


def refuse_valueless(records: list[Record], source: str) -> None:
    for cell in (cell for record in records for cell in record.cells):
        if isinstance(cell, Valueless):
            raise DataError(f"{source} has {cell.what}.", cell.remedy)


def table_sheets(path: str | Path) -> list[str]:
    """A workbook's visible sheets that may hold a table, or else the first that it has."""
    with _opened(Path(path)) as workbook:
        return _table_sheets(workbook)


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            yield workbook
    except DataError:
        raise
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (CalamineError, SyntaxError, TypeError, ValueError, LookupError) as error:
        raise DataError(f"Cannot read {path} as a workbook: {error}.") from error


def _mark_valueless(rows: list[list[Any]], marks: Marks) -> None:
    """Put a `Valueless` in the place of each error, and of each formula with no result."""
    for at, row in enumerate(rows):
        if CellError in map(type, row):
            marks.errors |= {(at, n): c.value for n, c in enumerate(row) if type(c) is CellError}

    def put(place: Place, text: str, what: str, remedy: str) -> None:
        row, column = place
        rows.extend([None] * len(rows[0]) if rows else [] for _ in range(len(rows), row + 1))
        rows[row] += [None] * (column + 1 - len(rows[row]))
        rows[row][column] = cell = Valueless(text)
        cell.what, cell.remedy = f"{what} in {xl_rowcol_to_cell(row, column)}", remedy

    for place, text in marks.errors.items():
        put(place, text, f"the error {text}", "Mend it, and save the workbook again.")
    for place in marks.uncalculated:
        remedy = "Open the workbook in a spreadsheet program and save it, to calculate them all."
        put(place, "(formula)", "a formula with no saved result", remedy)


def _table_sheets(workbook: CalamineWorkbook) -> list[str]:
    def may_hold_table(name: str) -> bool:
        """Whether a sheet has more than one row and one column."""
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        return min(sheet.height, sheet.width) > 1

    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(shown) > 1:
        return list(filter(may_hold_table, shown)) or shown[:1]
    return shown or workbook.sheet_names[:1]


def _sheet_name(workbook: CalamineWorkbook, path: Path, wanted: str | int | None) -> str:
    names = workbook.sheet_names
    if wanted is None:
        first, *others = tables = _table_sheets(workbook)
        if others:
            raise DataError(
                f"{path} has several sheets that hold a table: {', '.join(tables)}.",
                Phrase("Choose one, as in {}.", Option("sheet", first)),
            )
        return first
    for name in names:
        if loose(name) == loose(str(wanted)):
            return name
    for number, name in enumerate(names, 1):
        if str(number) == str(wanted):
            return name
    raise DataError(
        f"{path} has no sheet {wanted}."
        + (suggestion(str(wanted), names) or f" Its sheets are: {', '.join(names)}.")
    )
