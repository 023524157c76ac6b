"""Reading a sheet of a workbook."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from logictree.model.spellings import loose
from logictree.runtime.errors import DataError, note, suggestion
from logictree.tables.layout.header import Header, Record, is_blank
from logictree.tables.options import Options
from logictree.tables.raw import Declaration, RawTable
from logictree.tables.sources.records import tables_of_blocks
from logictree.tables.sources.sheet_xml import (
    note_valueless_cells,
    percent_columns,
    refuse_struck_cells,
)

RULES_SHEET, SUMMARY_SHEET = "Rules", "Summary"
"""The sheets of an exported model. The second only reports on the first."""

_Ranges = Iterable[tuple[tuple[int, int], tuple[int, int]]]


def sheet_tables(path: Path, options: Options) -> Iterator[RawTable]:
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            name = _sheet_name(workbook, path, options)
            sheet = workbook.get_sheet_by_name(name)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
            merged = sheet.merged_cell_ranges or []
            _fill_merged(rows, merged)
    except CalamineError as error:
        raise DataError(f"Cannot read {path} as a workbook: {error}.") from error
    records = [
        Record(line, cells)
        for line, cells in enumerate(rows, 1)
        if line not in options.skip_lines and not all(map(is_blank, cells))
    ]
    source = f"{path} (sheet {name})"
    note_valueless_cells(path, name, source, refuse=options.holds_rules)
    header = Header(records, source, options)
    if options.holds_rules:
        first = min((row.line for row in header.first_rows), default=len(rows) + 1)
        _refuse_merged_across(rows, merged, first, source)
        refuse_struck_cells(path, name, first, source)
    for at in percent_columns(path, name, {row.line for row in header.first_rows}):
        header.declarations.setdefault(at, Declaration("percent"))
    return tables_of_blocks(header, [], whole=True)


def _fill_merged(rows: list[list[Any]], ranges: _Ranges) -> None:
    """A cell that is merged down several rows is the value of each, though only the top has it."""
    for (top, left), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and not all(map(is_blank, row)):
                row[left] = rows[top][left]


def _refuse_merged_across(rows: list[list[Any]], ranges: _Ranges, first: int, source: str) -> None:
    """In a rule, the other columns of such a cell would be empty, and so match any value."""
    for (top, left), (_, right) in ranges:
        cells = rows[top][left : right + 1] if first <= top + 1 <= len(rows) else []
        if len(cells) > 1 and not is_blank(cells[0]) and cells[0] not in ("-", "*"):
            raise DataError(
                f"In {source}, row {top + 1} has `{cells[0]}` merged across columns. Unmerge it, "
                "and give each column its own cell."
            )


def _may_hold_table(workbook: CalamineWorkbook, name: str) -> bool:
    """An empty sheet does not, nor does one with just a column of remarks."""
    sheet = workbook.get_sheet_by_name(name)
    return min(sheet.height, sheet.width) > 1


def _sheet_name(workbook: CalamineWorkbook, path: Path, options: Options) -> str:
    names, wanted = workbook.sheet_names, options.sheet
    if wanted is None and options.holds_rules and sorted(names) == [RULES_SHEET, SUMMARY_SHEET]:
        return RULES_SHEET
    if wanted is None:
        shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(shown) > 1:
            shown = [name for name in shown if _may_hold_table(workbook, name)] or shown[:1]
        if len(shown) > 1:
            note(
                f"{path} has several sheets ({', '.join(shown)}); the first is read. Choose "
                f"another with {'--decision' if options.holds_rules else '--sheet'}."
            )
        return (shown or names)[0]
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
