"""A decision table as CSV, a workbook or Markdown, in the layout that `sheet_reader` reads."""

import io
import re
import unicodedata
from collections.abc import Sequence

from logictree.decision_tables.from_model import table_of
from logictree.decision_tables.markdown import markdown_table
from logictree.decision_tables.sheet_reader import ELSE, NOTE, OUTPUT
from logictree.decision_tables.spelling import feel_text, sheet_text
from logictree.decision_tables.table import DecisionTable
from logictree.model.errors import LimitError
from logictree.model.tree import Model
from logictree.model.values import Value, plain_text

_PLAIN_NAME = re.compile(r"[^\s\"'=+\-@](?:.*\S)?")
_WIDEST_COLUMN = 40


def csv_file(*models: Model) -> bytes:
    """The models' table as CSV, in which a spreadsheet finds no formula."""
    import polars as pl

    from logictree.tables.output import csv_rows

    columns = zip(*_texts(table_of(models)), strict=True)
    content = csv_rows([pl.Series(column, dtype=pl.String) for column in columns])
    # Excel takes a file for UTF-8 only if it opens with a byte-order mark.
    return content if content.isascii() else "\ufeff".encode() + content


def markdown_file(*models: Model) -> str:
    return markdown_table(_texts(table_of(models)))


def workbook_file(*models: Model) -> bytes:
    """The models' table as a workbook of one sheet, with text, numbers and no formula."""
    import xlsxwriter

    table, stream = table_of(models), io.BytesIO()
    rows = sheet_rows(table)
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Rules")
        head = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        declaration = book.add_format({"italic": True, "font_color": "#666666", "num_format": "@"})
        text, number = book.add_format({"num_format": "@"}), book.add_format({"align": "left"})
        first_rule = len(rows) - len(table.rows) - table.has_default
        for at, row in enumerate(rows):
            style = head if at == 0 else declaration if at < first_rule else text
            for column, cell in enumerate(row):
                # A workbook keeps 15 digits, so a longer number goes in as text.
                if type(cell) in (int, float) and float(f"{cell:.15g}") == cell:
                    fault = sheet.write_number(at, column, cell, number)
                else:
                    fault = sheet.write_string(at, column, plain_text(cell), style)
                if fault:
                    raise LimitError(
                        "The table has a longer cell, or more columns, than a workbook holds. "
                        "Save it as .csv."
                    )
        for column, cells in enumerate(zip(*rows, strict=True)):
            width = max(len(plain_text(cell)) for cell in cells)
            sheet.set_column(column, column, min(width, _WIDEST_COLUMN) + 2)
        sheet.freeze_panes(1, 1)
    return stream.getvalue()


def sheet_rows(table: DecisionTable) -> list[list[Value | None]]:
    """The header, the declarations, the rules and any `else`, each after its label."""
    columns, notes = [*table.inputs, *table.outputs], table.annotations
    kinds = [each.kind for each in table.inputs] + [f"{OUTPUT} {e.kind}" for e in table.outputs]
    blanks: list[Value | None] = [None] * len(notes)
    rows: list[list[Value | None]] = [
        [f"hit: {table.hit}", *(_name_text(name) for name in [*(c.name for c in columns), *notes])],
        ["type", *kinds, *[NOTE] * len(notes)],
        ["values", *(each.values and each.values.text for each in columns), *blanks],
    ]
    if any(each.default is not None for each in table.inputs):
        defaults = [None if each.default is None else _value(each.default) for each in table.inputs]
        rows.append(["default", *defaults, *[None] * len(table.outputs), *blanks])
    rules: list[list[Value | None]] = [
        [row.number, *(cell.text for cell in row.cells), *map(_value, row.outputs)]
        for row in table.rows
    ]
    if table.has_default:
        rules.append(
            [ELSE, *["-"] * len(table.inputs), *(_value(c.default) for c in table.outputs)]
        )
    return rows + [rule + [each[at] for each in notes.values()] for at, rule in enumerate(rules)]


def _texts(table: DecisionTable) -> Sequence[Sequence[str]]:
    return [list(map(plain_text, row)) for row in sheet_rows(table)]


def _value(value: Value | None) -> Value:
    return value if isinstance(value, int | float) else sheet_text(value)


def _name_text(name: str) -> str:
    is_plain = _PLAIN_NAME.fullmatch(name) and name.isprintable()
    return name if is_plain and unicodedata.is_normalized("NFC", name) else feel_text(name)
