"""Deciding a column's kind from its cells, where no model says what it is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from logictree.model.columns import CategoryColumn, Column, OrderedColumn
from logictree.model.limits import MAX_CATEGORIES, NAMING_ROWS
from logictree.model.reading import TRUE_AND_FALSE, TRUTH_WORDS, Reading
from logictree.model.spellings import tidy
from logictree.model.values import Category, name_text, plain_text
from logictree.runtime.errors import counted, note
from logictree.runtime.phrases import Option, Phrase, Text
from logictree.tables.kinds.cells import (
    MEND_OR_BLANK,
    TO_THE_DAY,
    CellReader,
    Parsed,
    as_category,
    category_column,
    has_time,
    is_marker,
    shared_unit,
)
from logictree.tables.kinds.conventions import DATES, NOTATIONS, NUMBERS, TIMES
from logictree.tables.kinds.letter_case import merged_spellings
from logictree.tables.kinds.numbers import amount_in, is_zero_led, without_unit
from logictree.tables.kinds.percentages import as_declared, in_scale
from logictree.tables.raw import Cell, Distinct, RawColumn, RawTable

FEW_NUMBERS = 20
"""Up to this many distinct whole numbers may well be labels rather than amounts."""
_INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,17})(?:\.0+)?")
_SPREADSHEET_ERROR = re.compile(r"#(?:DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|#+)")
_BRACKETED_LABEL = re.compile(r"\(\d{1,2}\)")
_FRACTION = re.compile(r"[.,]0*[1-9]")
_GLANCE_CELLS = 200


def inferred_column(reader: CellReader, name: str, raw: RawColumn, table: RawTable) -> Column:
    """Numbers, dates, times or booleans if all the cells are such; otherwise categories."""
    if raw.declared.kind == "number":
        return numeric_column(reader, name, raw, table)
    if raw.declared.kind in ("category", "text"):
        return category_column_of(reader, name, raw, table)
    if raw.plain is not None:
        if raw.timed:
            reader.remark(name, TO_THE_DAY)
        return as_declared(reader.plain(name, raw), raw)
    column = reader.distinct(name, raw, table)
    if raw.kind == "category" or _is_plainly_text(column):
        return _categories(reader, column)
    if flags := _booleans(reader, column):
        return flags
    for notation in NOTATIONS.values():
        parsed = reader.parse(column, notation)
        if table.typed:
            parsed = _with_text_as_words(column, parsed)
        if not parsed.found or (notation is NUMBERS and _has_codes(column, parsed)):
            continue
        if not parsed.words:
            if notation is DATES and any(map(has_time, column.cells)):
                reader.remark(name, TO_THE_DAY)
            if notation is TIMES and any(map(_FRACTION.search, map(str, column.cells))):
                reader.remark(name, "times are read to the second, without their fractions.")
            quantities = as_declared(reader.quantities(column, parsed), raw)
            return in_scale(quantities, reader.options.percent or "fraction")
        _refuse_strays(column, parsed)
    if not table.typed:
        _refuse_units(reader, column)
    return _categories(reader, column, numerals=False)


def boolean_column(
    reader: CellReader, name: str, raw: RawColumn, table: RawTable
) -> CategoryColumn | None:
    """Booleans, if the option asks for them and every cell is one such as 0, 1, T or F."""
    if not reader.options.booleans:
        return None
    # Spares listing the distinct cells of a long column of amounts.
    if raw.plain is not None and 2 * np.count_nonzero(np.abs(raw.plain) > 1) > table.rows:
        return None
    column = reader.distinct(name, raw, table)
    if flags := _booleans(reader, column, TRUTH_WORDS):
        return replace(flags, reading=Reading(booleans=True))
    cells = zip(map(plain_text, column.cells), column.counts, strict=True)
    strays = {text: rows for text, rows in cells if text.lower() not in TRUTH_WORDS}
    if strays and 2 * sum(strays.values()) < sum(column.counts):
        stray = next((text for text in strays if not is_marker(text)), next(iter(strays)))
        note(f'{name_text(name)} is not read as booleans, since it also holds "{stray}".')
    return None


def numeric_column(reader: CellReader, name: str, raw: RawColumn, table: RawTable) -> OrderedColumn:
    """Numbers, despite leading zeros, a shared unit or being typed as text. 15% is 15."""
    if raw.plain is not None and raw.kind == "number":
        return as_declared(reader.plain(name, raw), raw)
    column = reader.distinct(name, raw, table)
    parsed = reader.parse(column, NUMBERS, any_unit=True)
    if parsed.words:
        cause = "is not a number, and this column is to be numbers."
        raise column.fault(parsed.words, cause, MEND_OR_BLANK)
    return in_scale(as_declared(reader.quantities(column, parsed), raw), reader.options.percent)


def category_column_of(
    reader: CellReader, name: str, raw: RawColumn, table: RawTable
) -> CategoryColumn:
    """Categories, whatever the cells look like, with any more that the file declares."""
    column, declared = reader.distinct(name, raw, table), raw.declared
    if not declared.values:
        return _categories(reader, column, numerals=declared.kind != "text")
    held = set(column.cells)
    unused = [text for text in dict.fromkeys(map(tidy, declared.values)) if text not in held]
    column = replace(column, cells=[*column.cells, *filter(None, unused)])
    return category_column(column, _values(column, numerals=True, keep_case=True))


def _categories(reader: CellReader, column: Distinct, numerals: bool = True) -> CategoryColumn:
    values = _values(column, numerals, reader.options.keep_case)
    return category_column(column, merged_spellings(reader, column, values))


def _values(column: Distinct, numerals: bool, keep_case: bool) -> list[Category]:
    """With `numerals`, a file's column of only integers, or only true and false, gives those."""
    values = [as_category(cell) for cell in column.cells]
    if column.table.typed:
        return values
    texts = [plain_text(value) for value in values]
    truths = _truths(texts)
    if truths and keep_case and len(set(truths)) < len(texts):
        truths = None
    return (numerals and (_integers(texts) or truths)) or list(texts)


def _integers(texts: list[str]) -> list[Category] | None:
    matches = [_INTEGER.fullmatch(text) for text in texts]
    numbers: list[Category] = [int(match[1]) for match in matches if match]
    return numbers if len(set(numbers)) == len(texts) else None


def _truths(texts: list[str]) -> list[Category] | None:
    return (
        [TRUE_AND_FALSE[t.lower()] for t in texts]
        if all(t.lower() in TRUE_AND_FALSE for t in texts)
        else None
    )


def is_nearly_unique(distinct: int, filled: int) -> bool:
    """Whether so few of a column's filled cells repeat that they name rows and not groups."""
    if distinct > FEW_NUMBERS:
        return distinct > 0.55 * filled
    return distinct >= NAMING_ROWS and filled >= FEW_NUMBERS and distinct >= 0.9 * filled


def looks_like_text(cells: Sequence[Any], table: RawTable) -> bool:
    """Whether a glance at many distinct cells finds only words or codes, and no quantities."""
    glance = cells[:: 1 + len(cells) // _GLANCE_CELLS]
    if not all(isinstance(cell, str) for cell in glance):
        return False
    if table.typed:
        return True
    texts = [tidy(cell) for cell in glance]
    amounts = NUMBERS.readings([without_unit(text)[0] for text in texts if not is_zero_led(text)])
    readings = [*amounts.values(), *DATES.readings(texts).values(), *TIMES.readings(texts).values()]
    is_code = any(is_zero_led(text) and text.isdigit() for text in texts)
    return is_code or all(point is None for reading in readings for point in reading)


def conversion_hint(name: str, cells: Sequence[Any]) -> Text:
    """What to do about a dataframe's distinct cells, if they are text that spells quantities."""
    glance = cells[:: 1 + len(cells) // _GLANCE_CELLS]
    if len(glance) < NAMING_ROWS or not all(isinstance(cell, str) for cell in glance):
        return ""
    texts = [tidy(cell) for cell in glance if tidy(cell) and not is_marker(cell)]
    if texts and any(None not in days for days in DATES.readings(texts).values()):
        return "To use it as dates, convert it, as pandas.to_datetime does."
    if texts and any(None not in seconds for seconds in TIMES.readings(texts).values()):
        return "To use it as times, convert it, as pandas.to_datetime(...).dt.time does."
    amounts = NUMBERS.readings([without_unit(text)[0] for text in texts]).values()
    # Whole numbers kept as text are more likely codes.
    if any(None not in each and any(point and point % 1 for point in each) for each in amounts):
        return Phrase("To use it as numbers, pass {}.", Option("numeric", name))
    return ""


def _is_plainly_text(column: Distinct) -> bool:
    """Spares parsing every cell of a typed column of text, or of a long one of names."""
    if column.table.typed:
        return all(isinstance(cell, str) for cell in column.cells)
    return len(column.cells) > MAX_CATEGORIES and looks_like_text(column.cells, column.table)


def _booleans(
    reader: CellReader, column: Distinct, words: Mapping[str, bool] | None = None
) -> CategoryColumn | None:
    def truth(cell: Cell) -> bool | None:
        if words:
            return words.get(plain_text(cell).lower())
        if isinstance(cell, str) and not column.table.typed:
            return TRUE_AND_FALSE.get(cell.lower())
        return cell if isinstance(cell, bool) else None

    if not all(truth(cell) is not None or is_marker(cell) for cell in column.cells):
        return None
    truths = [truth(cell) for cell in column.cells]
    if set(truths) <= {None}:
        return None
    markers = [at for at, value in enumerate(truths) if value is None]
    reader.count_markers(column.name, {str(column.cells[at]): column.counts[at] for at in markers})
    return category_column(column, truths)


def _with_text_as_words(column: Distinct, parsed: Parsed) -> Parsed:
    texts = [at for at, c in enumerate(column.cells) if isinstance(c, str) and not is_marker(c)]
    return replace(parsed, words=sorted({*parsed.words, *texts}))


def _has_codes(column: Distinct, parsed: Parsed) -> bool:
    """Whether some number has a leading zero, or all are labels such as (1) and (2)."""
    if all(isinstance(cell, str) and _BRACKETED_LABEL.fullmatch(cell) for cell in column.cells):
        return True
    return any(
        point is not None and isinstance(cell, str) and is_zero_led(cell)
        for cell, point in zip(parsed.cells, parsed.points, strict=True)
    )


def _refuse_strays(column: Distinct, parsed: Parsed) -> None:
    """Refuse a few words among many numbers or dates, but allow labels such as 2, 3, 4, 5more."""
    word_rows = sum(column.counts[at] for at in parsed.words)
    rows = sum(column.counts) - word_rows - sum(column.counts[at] for at in parsed.markers)
    measured = parsed.notation is DATES or any(point and point % 1 for point in parsed.points)
    # Serial numbers, of which many have letters too.
    has_many_words = len(parsed.words) >= max(NAMING_ROWS, len(column.cells) / 10)
    if not measured and has_many_words and is_nearly_unique(len(column.cells), rows + word_rows):
        return
    is_slip = (
        100 * word_rows <= rows
        or (word_rows == 1 and (rows >= FEW_NUMBERS or parsed.found >= (3 if measured else 8)))
        or parsed.found > max(FEW_NUMBERS, len(parsed.words) * (1 if measured else 4))
        or all(_SPREADSHEET_ERROR.fullmatch(str(column.cells[at])) for at in parsed.words)
        or (column.table.typed and any(isinstance(c, float) and c % 1 for c in column.cells))
    )
    if is_slip:
        kind = parsed.notation.kind
        raise column.fault(
            parsed.words,
            f"is not a {kind}, unlike {counted(rows, 'other cell')}.",
            Phrase(
                "Mend it, read it as a blank with {}, or read the column as text with {}.",
                Option("missing"),
                Option("categorical", column.name),
            ),
        )


def _refuse_units(reader: CellReader, column: Distinct) -> None:
    """Refuse amounts such as 12 kg, which would otherwise become unrelated categories."""
    if not shared_unit(column.cells):
        _refuse_currencies(column)
        return
    parsed = reader.parse(column, NUMBERS, any_unit=True)
    measured = any(point and point % 1 for point in parsed.points)
    if not (parsed.words or _has_codes(column, parsed)) and parsed.found > (
        3 if measured else FEW_NUMBERS
    ):
        raise column.fault(
            set(range(len(column.cells))) - set(parsed.markers),
            f"is a number with a unit, {parsed.unit}, as are the other cells.",
            Phrase(
                "Read the numbers with {}, or the text with {}.",
                Option("numeric", column.name),
                Option("categorical", column.name),
            ),
        )


def _refuse_currencies(column: Distinct) -> None:
    texts = [str(cell) for cell in column.cells]
    if len(texts) > FEW_NUMBERS and all(
        is_marker(text) or amount_in(text, ".") is not None or amount_in(text, ",") is not None
        for text in texts
    ):
        signs = [without_unit(text)[1] for text in texts]
        first = next(filter(None, signs), "")
        if others := [at for at, sign in enumerate(signs) if sign not in ("", first)]:
            raise column.fault(
                others,
                f"is not in {first}, unlike other cells.",
                Phrase(
                    "Convert the amounts to one unit, or leave the column out with {}.",
                    Option("ignore", column.name),
                ),
            )
