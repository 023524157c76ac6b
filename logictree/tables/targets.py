"""The target's column: classes or numbers, and notes on classes that look unmeant."""

from contextlib import suppress
from copy import copy
from dataclasses import replace
from difflib import get_close_matches

from logictree.model.columns import CategoryColumn, Column, OrderedColumn
from logictree.model.limits import FEW_CLASSES, MAX_CLASSES, MAX_INTEGER, NAMING_ROWS
from logictree.model.spellings import loose
from logictree.model.values import name_text, value_text
from logictree.runtime.errors import DataError, LimitError, OptionError, counted, errors_in, note
from logictree.runtime.phrases import Option, Phrase, Text
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.inference import (
    boolean_column,
    category_column_of,
    inferred_column,
    numeric_column,
)
from logictree.tables.kinds.letter_case import bare_spelling
from logictree.tables.kinds.percentages import in_scale
from logictree.tables.raw import RawColumn, RawTable, rows_by_code
from logictree.tables.sources.arrays import encode_numbers

_GLANCE_ROWS = 1_000
# From this many rows on, numbers that hardly repeat are more likely amounts than classes.
_AMOUNT_ROWS = 5
# A class of one row may be a slip for a class of at least this many.
_USUAL_ROWS = 10
_SHOWN_STRAYS = 5


def target_column(
    reader: CellReader, table: RawTable, name: str, raw: RawColumn, task: str, role: str | None
) -> Column:
    """Numbers for regression, or else classes. `role` is the option that names the column."""
    implied = {"categorical": "classification", "numeric": "regression", None: task}[role]
    if task not in ("auto", implied):
        raise OptionError(
            Phrase("The target cannot be named in {} when the task is {}.", Option(str(role)), task)
        )
    if not role and task != "regression" and (flags := boolean_column(reader, name, raw, table)):
        return flags
    if implied == "regression" or (implied == "auto" and raw.declared.kind == "number"):
        with errors_in("Regression needs a target of numbers. "):
            numbers = numeric_column(reader, name, raw, table)
        if numbers.reading.percent == "points" and not role:
            reader.remark(name, "percentages are read as points, so 15% is 15.")
        return numbers
    # A program made a dataframe's classes, so none is a slip in typing.
    if table.typed:
        reader = copy(reader)  # It still adds to the same notes.
        reader.options = replace(reader.options, keep_case=True)
    column = None if role else _inferred_target(reader, table, name, raw, implied == "auto")
    column = column or category_column_of(reader, name, raw, table)
    if isinstance(column, CategoryColumn):
        if len(column.values) > MAX_CLASSES:
            raise LimitError(
                f"The target {name_text(name)} has {len(column.values):,} classes; the limit is "
                f"{MAX_CLASSES:,}.",
                _advice(reader, table, name, raw),
            )
        counts = rows_by_code(column.cells, len(column.values))
        note_stray_spellings(column, counts, "class")
        if implied == "auto" and _is_class_per_row(column, counts):
            note(
                f"The target {name_text(name)} has {sum(map(bool, counts)):,} classes in "
                f"{sum(counts):,} rows.",
                _advice(reader, table, name, raw),
            )
    return column


def _inferred_target(
    reader: CellReader, table: RawTable, name: str, raw: RawColumn, may_regress: bool
) -> Column | None:
    """The target in the kind that its cells show, or None if its classes are their text."""
    try:
        column = inferred_column(reader, name, raw, table)
    except DataError:
        if may_regress:
            raise
        return None
    if isinstance(column, CategoryColumn):
        return column
    if column.kind == "time":
        return None
    if may_regress and column.kind == "date":
        raise DataError(
            f"The target {name_text(name)} holds dates.",
            Phrase(
                "Name another column with {}, or take each date as a class with {}.",
                Option("target"),
                Option("task", "classification"),
            ),
        )
    most = FEW_CLASSES if may_regress else table.rows
    if column.reading.percent and raw.declared.kind != "percent":
        are_labels = not may_regress or _whole_classes(in_scale(column, "points"), most)
        return None if are_labels else column
    return _whole_classes(column, most) or (column if may_regress else None)


def _whole_classes(column: OrderedColumn, most: int) -> CategoryColumn | None:
    """The column as classes, if it holds at most so many distinct numbers and all are whole."""
    if column.kind == "date":
        return None
    for cells in (column.cells[:_GLANCE_ROWS], column.cells):
        codes, numbers = encode_numbers(cells)
        if len(numbers) > most or any(each % 1 or abs(each) >= MAX_INTEGER for each in numbers):
            return None
    return CategoryColumn(column.name, "category", codes, tuple(map(int, numbers)))


def _is_class_per_row(column: CategoryColumn, counts: list[int]) -> bool:
    fewest = NAMING_ROWS if str in map(type, column.values) else _AMOUNT_ROWS
    return sum(map(bool, counts)) >= max(fewest, 0.8 * sum(counts))


def _advice(reader: CellReader, table: RawTable, name: str, raw: RawColumn) -> Text:
    """What to do about too many classes. Regression is offered only where it would run."""
    with suppress(DataError):
        numeric_column(CellReader(reader.options), name, raw, table)
        return Phrase(
            "If it is a quantity, use {}; or name another column with {}.",
            Option("task", "regression"),
            Option("target"),
        )
    return Phrase("If it is not the column to predict, name that with {}.", Option("target"))


def note_stray_spellings(column: CategoryColumn, counts: list[int], noun: str) -> None:
    """Note values that differ from a more frequent one by a full stop, letter width or a slip."""
    pairs = zip(column.values, counts, strict=True)
    rows = {text: count for text, count in pairs if count and isinstance(text, str)}
    frequent = [text for text in rows if rows[text] >= _USUAL_ROWS and text.isalpha()]
    first: dict[str, str] = {}
    strays = {}
    for text in sorted(rows, key=lambda text: (-rows[text], len(text))):
        usual = first.setdefault(loose(bare_spelling(text)), text)
        if loose(usual) != loose(text):
            strays[text] = usual
        elif rows[text] == 1 and text.isalpha():
            nearest = get_close_matches(text, frequent, n=1, cutoff=0.82)
            if nearest and loose(nearest[0]) != loose(text):
                strays[text] = nearest[0]
    for text, usual in list(strays.items())[:_SHOWN_STRAYS]:
        note(
            f"{name_text(column.name)}: {value_text(text)} ({counted(rows[text], 'row')}) is a "
            f"{noun} of its own, beside {value_text(usual)} ({counted(rows[usual], 'row')}).",
            "If they mean the same, write them alike.",
        )
