"""The rules in a sheet's file or in a DMN file, as one rule set for each output."""

from collections.abc import Sequence
from pathlib import Path

from logictree.formats.decision_tables.dmn_reader import dmn_table
from logictree.formats.decision_tables.layouts import sheet_of, table_records, without_empty_columns
from logictree.formats.decision_tables.markdown import markdown_records
from logictree.formats.decision_tables.sheet import Sheet, are_distinct, cell_text, look_of
from logictree.formats.decision_tables.sheet_reader import sheet_table
from logictree.formats.decision_tables.table import (
    RULES_SHEET,
    SINGLE_HITS,
    SUMMARY_SHEET,
    DecisionTable,
    QuotingError,
)
from logictree.formats.decision_tables.to_rules import table_rules
from logictree.formats.outputs import loading, picked_outputs
from logictree.model.rules import RuleSet
from logictree.model.spellings import split_names
from logictree.runtime.errors import (
    DataError,
    LimitError,
    ModelError,
    OptionError,
    note,
    require_choice,
)
from logictree.runtime.files import decoded
from logictree.runtime.phrases import Option, Phrase, Text
from logictree.tables.kinds.conventions import shown_conventions
from logictree.tables.layout.header import SAMPLE_ROWS
from logictree.tables.sources.grid import Grid, read_grid
from logictree.tables.sources.readers import WORKBOOK_SUFFIXES

MAX_SHEET_BYTES = 20_000_000

_MANY_ROWS = 10
_USE_LEARN = "If its rows are examples, use learn to get a model from them."


def read_dmn(
    content: bytes, source: str, target: str | None = None, decision: str | None = None
) -> list[RuleSet]:
    """The rules of the table `decision`, or of the one that no other needs."""
    with loading(source):
        return _rules(dmn_table(content, decision), target)


def read_sheet(
    content: bytes,
    source: str,
    target: str | None = None,
    outputs: str | Sequence[str] = (),
    decision: str | None = None,
    hit: str | None = None,
    input: str | None = None,
) -> list[RuleSet]:
    """The rules of a CSV file, of the workbook's sheet `decision`, or of that Markdown table."""
    if hit is not None:
        require_choice("hit", hit, SINGLE_HITS)
    if len(content) > MAX_SHEET_BYTES:
        raise LimitError(
            f"{source} is past the limit for a decision table, {MAX_SHEET_BYTES // 10**6} MB.",
            "To get a model from a table of examples, use learn.",
        )
    grid = _grid(content, source, decision)
    words = [outputs] if isinstance(outputs, str) else outputs
    wanted = [*words, *(name.strip() for word in words for name in word.split(","))]
    if target is not None:
        wanted.append(target)
    with loading(source):
        if not grid.records:
            raise ModelError("it is empty.")
        records = table_records(grid.records, is_ragged=bool(grid.separator))
        records, merged = without_empty_columns(records, grid.merged)
        sheet = sheet_of(records, merged, wanted)
        _refuse_unclear_cells(grid._replace(records=records, merged=merged), sheet)
        known = {each.name for each in sheet.columns}
        names = [name.strip() for name in split_names(words, known.__contains__)]
        try:
            table = sheet_table(sheet, _conventions(sheet, grid), names, target, hit, input)
            rules = _rules(table, target, Phrase("Name others with {}.", Option("outputs")))
        except ModelError as error:
            remedy = error.remedy
            if isinstance(error, QuotingError) and grid.separator:
                # One pair of quotes is the file's own, and never reaches the cell.
                remedy += ' In a text editor, a CSV file needs them tripled: """text""".'
            if _may_be_examples(sheet):
                remedy += f" {_USE_LEARN}" if remedy else _USE_LEARN
            raise ModelError(error.cause, remedy) from None
    if _may_be_examples(sheet) and _repeats_inputs(sheet):
        note("The table is read as rules, though it looks like data.", _USE_LEARN)
    return rules


def _rules(table: DecisionTable, target: str | None, remedy: Text = "") -> list[RuleSet]:
    names = [each.name for each in table.outputs]
    return [*table_rules(table, picked_outputs(names, target, remedy))]


def _grid(content: bytes, source: str, wanted: str | None) -> Grid:
    """The cells of a CSV file, or of the `wanted` sheet or Markdown table."""
    suffix = Path(source).suffix.lower()
    if suffix not in WORKBOOK_SUFFIXES:
        text = decoded(content, source)
        if suffix == ".md":
            with loading(source):
                return Grid(markdown_records(text, wanted), "", [], [])
        if wanted is not None:
            option = Option("decision")
            raise OptionError(
                Phrase("{} holds one table, so {} has nothing to choose.", source, option)
            )
    try:
        if suffix in WORKBOOK_SUFFIXES and wanted is None:
            wanted = _only_sheet(source)
        return read_grid(source, wanted)
    except DataError as error:
        # Its remedy names options that say how to read data, and a model's file takes none.
        raise ModelError(error.cause, "" if error.option else error.remedy) from None


def _only_sheet(source: str) -> str:
    """The name of a workbook's one sheet of rules. Raises if there are several."""
    from logictree.tables.sources.workbook import table_sheets

    names = table_sheets(source)
    if sorted(names) == [RULES_SHEET, SUMMARY_SHEET]:
        return RULES_SHEET
    if names[1:]:
        remedy = Phrase("Choose one with {}: {}.", Option("decision"), ", ".join(names))
        raise ModelError(f"{source} has several sheets that may hold a table.", remedy)
    return names[0]


def _conventions(sheet: Sheet, grid: Grid) -> dict[str, str]:
    """The decimal mark and the date order that the sheet's own cells show."""
    columns = (each.cells[:SAMPLE_ROWS] for each in sheet.columns)
    shown = shown_conventions(list(zip(*columns, strict=True)))
    # Where semicolons set cells apart, 1.234 may well be a thousand and more.
    return shown if grid.separator == ";" else {"usual_decimal": ".", **shown}


def _refuse_unclear_cells(grid: Grid, sheet: Sheet) -> None:
    """Refuse what a workbook's formatting says about a rule, which its cells do not."""
    for line, at in grid.struck:
        if line >= grid.records[0].line:
            raise ModelError(
                f"row {line}, column {at + 1} has text that is struck out.",
                "Delete it, or clear the mark.",
            )
    cells = {row.line: row.cells for row in grid.records}
    for line, left, _ in grid.merged if sheet.unit == "row" else ():
        # The other columns of such a cell would be empty, and so match any value.
        if line in sheet.numbers and look_of(text := cell_text(cells[line][left])) != "any":
            raise ModelError(
                f"row {line} has `{text}` merged across columns.",
                "Unmerge it, and give each column its own cell.",
            )


def _may_be_examples(sheet: Sheet) -> bool:
    """Whether there are many rows, with no hit policy and no dash for any value."""
    has_dashes = any("-" in each.texts for each in sheet.columns)
    return len(sheet.numbers) >= _MANY_ROWS and not (sheet.hit or has_dashes)


def _repeats_inputs(sheet: Sheet) -> bool:
    """Whether the inputs hold no tests, and some rows have the same ones."""
    inputs = sheet.columns[:-1]
    if any("test" in each.looks or each.is_declared for each in inputs):
        return False
    return bool(inputs) and not are_distinct([each.texts for each in inputs])
