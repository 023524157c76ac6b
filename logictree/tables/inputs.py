"""An input's column, and whether it is worth learning from: IDs and empty columns are not."""

from dataclasses import replace

import numpy as np

from logictree.model.columns import CategoryColumn, Column, OrderedColumn
from logictree.model.limits import MAX_CATEGORIES, MAX_CLASSES, NAMING_ROWS
from logictree.model.spellings import FEWEST_IDS, ID_NAME
from logictree.model.values import name_text
from logictree.runtime.errors import LimitError, counted, note
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.inference import (
    FEW_NUMBERS,
    boolean_column,
    category_column_of,
    conversion_hint,
    inferred_column,
    is_nearly_unique,
    looks_like_text,
    numeric_column,
)
from logictree.tables.kinds.letter_case import bare_spelling
from logictree.tables.raw import Codes, RawColumn, RawTable, rows_by_code
from logictree.tables.targets import note_stray_spellings


def input_column(
    reader: CellReader, table: RawTable, name: str, raw: RawColumn, role: str | None
) -> Column | None:
    """The typed column, or None if it is left out. `role` is the option that names it."""
    if role is None and (flags := boolean_column(reader, name, raw, table)):
        return flags
    if role is None and raw.plain is None:
        codes, cells = raw.encode()
        raw = replace(raw, encode=lambda: (codes, cells))
        if table.typed and raw.kind != "category" and (hint := conversion_hint(name, cells)):
            names_rows = _names_rows(codes, len(cells), table)
            fate = "left out" if names_rows else "categories"
            note(f"{name_text(name)} is text, so it is {fate}.", hint)
            if names_rows:
                return None
        # A long column of names is dropped before its cells are read one by one.
        is_long_text = len(cells) > MAX_CATEGORIES and looks_like_text(cells, table)
        if is_long_text and (why := _names_rows(codes, len(cells), table)):
            _note_left_out(name, why, len(cells))
            return None
    column: Column
    if role == "categorical":
        column = category_column_of(reader, name, raw, table)
    else:
        column = (numeric_column if role else inferred_column)(reader, name, raw, table)
    if _is_empty(column):
        note(f"{name_text(name)} has no values, so it is left out.")
        return None
    if isinstance(column, OrderedColumn):
        if role is None and _is_id(column):
            note(
                f"{name_text(name)} is different in every row and is named like an ID, so it is "
                "left out.",
                Phrase("Keep it with {}.", Option("numeric", name)),
            )
            return None
        if role is None and _counts_rows(column):
            remedy = Phrase("If it is an ID, leave it out with {}.", Option("ignore", name))
            note(f"{name_text(name)} counts the rows, and is used as a number.", remedy)
        return column
    if role is None and isinstance(column.values[-1], str):
        distinct = len(column.values)
        if raw.declared.values:
            distinct = len(np.unique(column.cells[~column.blank]))
        if why := _names_rows(column.cells, distinct, table):
            _note_left_out(name, why, distinct)
            return None
    if len(column.values) > MAX_CATEGORIES:
        raise LimitError(
            f"{name_text(name)} has {len(column.values):,} categories; the limit is "
            f"{MAX_CATEGORIES:,}.",
            Phrase("Group its values, or leave it out with {}.", Option("ignore", name)),
        )
    texts = [value for value in column.values if isinstance(value, str) and not table.typed]
    # Counting takes a pass over the rows, so it waits for a sign that it is needed.
    if len(set(map(bare_spelling, texts))) < len(texts) <= MAX_CLASSES:
        note_stray_spellings(column, rows_by_code(column.cells, len(column.values)), "category")
    return _ranked(column, raw) if raw.order and column.kind == "category" else column


def _ranked(column: CategoryColumn, raw: RawColumn) -> CategoryColumn:
    """The column in the order of its dtype, with the values that no row has in their places."""
    codes, cells = raw.encode()
    read_as = np.full(len(cells) + 1, -1)
    read_as[codes] = column.cells
    held = dict(zip(cells, read_as.tolist(), strict=False))
    keeps_unused = len(raw.order) <= MAX_CATEGORIES
    values = [
        column.values[held[cell]] if cell in held else cell
        for cell in raw.order
        if held.get(cell, -1) >= 0
        or (cell not in held and keeps_unused and isinstance(cell, str | int))
    ]
    return column.in_order(tuple(dict.fromkeys(values)))


def _is_empty(column: Column) -> bool:
    if isinstance(column, CategoryColumn):
        return not column.values or bool(column.cells[0] < 0 and column.blank.all())
    return bool(np.isnan(column.cells[0]) and column.blank.all())


def _names_rows(codes: Codes, distinct: int, table: RawTable) -> str:
    """Why a column of text looks like names or IDs, or "" if it does not."""
    if distinct < NAMING_ROWS:
        return ""
    filled = int(np.count_nonzero(codes >= 0))
    if distinct == filled >= 0.9 * table.rows:
        return "is different in every row"
    if is_nearly_unique(distinct, filled):
        return f"has {distinct:,} different values in {counted(filled, 'filled row')}"
    return ""


def _note_left_out(name: str, why: str, distinct: int) -> None:
    keep = Phrase("Keep it with {}.", Option("categorical", name))
    note(
        f"{name_text(name)} {why}, like a name or an ID, so it is left out.",
        keep if distinct <= MAX_CATEGORIES else "",
    )


def _counts_rows(column: OrderedColumn) -> bool:
    cells = column.cells
    if column.kind != "number" or len(cells) <= FEW_NUMBERS or cells[0] not in (0, 1):
        return False
    return bool(cells[1] == cells[0] + 1 and (np.diff(cells) == 1).all())


def _is_id(column: OrderedColumn) -> bool:
    """Whether whole numbers all differ under an ID's name. Ages and years may all differ too."""
    if column.kind != "number" or not ID_NAME.search(column.name):
        return False
    numbers = column.cells[~column.blank]
    return not (numbers % 1).any() and len(np.unique(numbers)) == len(numbers) >= FEWEST_IDS
