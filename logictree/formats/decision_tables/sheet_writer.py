"""A decision table as CSV or Markdown, in the layout that `sheet_reader` reads."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from logictree.formats.decision_tables.figures import Figures
from logictree.formats.decision_tables.from_model import rounded, table_of
from logictree.formats.decision_tables.markdown import markdown_table
from logictree.formats.decision_tables.sheet import ELSE, NOTE, OUTPUT
from logictree.formats.decision_tables.spelling import feel_text, output_text, reading_text
from logictree.formats.decision_tables.table import DecisionTable, Row
from logictree.model.schema import unused_name
from logictree.model.tree import Model
from logictree.model.values import Value, plain_text

_PLAIN_NAME = re.compile(r"[^\s\"'=+\-@](?:.*\S)?")


def csv_file(*models: Model, figures: Figures | None = None) -> bytes:
    """The models' table as CSV, in which a spreadsheet finds no formula."""
    import polars as pl

    from logictree.tables.output import csv_rows

    columns = zip(*_texts(models, figures), strict=True)
    content = csv_rows([pl.Series(column, dtype=pl.String) for column in columns])
    # Excel takes a file for UTF-8 only if it opens with a byte-order mark.
    return content if content.isascii() else "\ufeff".encode() + content


def markdown_file(*models: Model, figures: Figures | None = None) -> str:
    return markdown_table(_texts(models, figures))


def sheet_rows(table: DecisionTable) -> list[list[Value | None]]:
    """The header, the declarations, the rules and any `else`, each after its label."""
    columns, notes = [*table.inputs, *table.outputs], table.annotations
    kinds = [each.kind for each in table.inputs] + [f"{OUTPUT} {e.kind}" for e in table.outputs]
    blanks: list[Value | None] = [None] * len(notes)
    names = [each.name for each in columns]
    names += [unused_name(name, names) for name in notes]
    rows: list[list[Value | None]] = [
        [f"hit: {table.hit}", *map(_name_text, names)],
        ["type", *kinds, *[NOTE] * len(notes)],
        ["values", *(each.values and each.values.text for each in columns), *blanks],
    ]
    optional: dict[str, list[Value | None]] = {
        "default": [_optional_cell(each.default) for each in table.inputs]
        + [None] * len(table.outputs),
        "read with": [reading_text(each.reading) or None for each in columns],
        "computed": [each.computation.text if each.computation else None for each in columns],
        "positive": [_optional_cell(each.positive) for each in columns],
    }
    for label, cells in optional.items():
        if any(cell is not None for cell in cells):
            rows.append([label, *cells, *blanks])
    rules: list[list[Value | None]] = [
        [row.number, *(cell.text for cell in row.cells), *output_cells(row)] for row in table.rows
    ]
    if table.has_default:
        rules.append(
            [ELSE, *["-"] * len(table.inputs), *(_value_cell(c.default) for c in table.outputs)]
        )
    return rows + [rule + [each[at] for each in notes.values()] for at, rule in enumerate(rules)]


def _texts(models: Sequence[Model], figures: Figures | None) -> Sequence[Sequence[str]]:
    """The table's cells, and then a note for any counted rows that no rule took."""
    table = table_of(models, figures)
    notes = {name: list(map(rounded, values)) for name, values in table.annotations.items()}
    rows = sheet_rows(replace(table, annotations=notes))
    blanks = [None] * (len(table.inputs) + len(table.outputs))
    for line in figures.lines if figures else ():
        if line["id"] is None:
            rows.append(
                [f"{NOTE}: {line['rule']}", *blanks, *(rounded(line.get(n)) for n in notes)]
            )
    return [list(map(plain_text, row)) for row in rows]


def output_cells(row: Row) -> list[Value]:
    """A row's outputs as a sheet has them, with a dash where any will do."""
    return [
        "-" if at in row.dont_cares else _value_cell(each) for at, each in enumerate(row.outputs)
    ]


def _optional_cell(value: Value | None) -> Value | None:
    return None if value is None else _value_cell(value)


def _value_cell(value: Value | None) -> Value:
    return value if isinstance(value, int | float) else output_text(value)


def _name_text(name: str) -> str:
    is_plain = _PLAIN_NAME.fullmatch(name) and name.isprintable()
    return name if is_plain and unicodedata.is_normalized("NFC", name) else feel_text(name)
