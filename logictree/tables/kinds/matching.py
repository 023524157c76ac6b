"""Reading a table for a model: each column found by name, each cell in its attribute's kind."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from logictree.model.columns import CategoryColumn, Column, OrderedColumn, Table
from logictree.model.expression import columns_of
from logictree.model.reading import TRUE_AND_FALSE, TRUTH_WORDS, Reading
from logictree.model.schema import Attribute
from logictree.model.spellings import Spellings, tidy
from logictree.model.values import (
    Category,
    name_text,
    plain_text,
    value_text,
)
from logictree.runtime.errors import DataError
from logictree.runtime.phrases import Option, Phrase, Text
from logictree.tables.kinds.cells import (
    MEND_OR_BLANK,
    TO_THE_DAY,
    CellReader,
    as_category,
    category_column,
    has_time,
    is_marker,
    shared_unit,
)
from logictree.tables.kinds.conventions import DATES, NOTATIONS, NUMBERS
from logictree.tables.kinds.letter_case import bare_spelling
from logictree.tables.kinds.numbers import is_rounded_integer, number_in
from logictree.tables.kinds.percentages import as_declared, in_scale_of
from logictree.tables.raw import (
    Cell,
    Distinct,
    RawColumn,
    RawTable,
    name_key,
    positions_by_key,
)

_ANSWERS = TRUE_AND_FALSE | {"yes": True, "no": False}
_EXACT_DIGITS = 15
_GUARDED = ("'=", "'+", "'-", "'@")
"""How text that a spreadsheet would run, such as +ve, starts in the CSV files that we write."""


def matched_table(reader: CellReader, attributes: Sequence[Attribute], table: RawTable) -> Table:
    """The columns that the attributes need, computed or not, under the model's own names."""
    attributes = columns_of(attributes)
    if not table.rows and not table.names:
        return Table([OrderedColumn(each.name, "number", np.empty(0)) for each in attributes], 0)
    names = {attribute.name for attribute in attributes}
    positions = [table.position(attribute.name, reserved=names) for attribute in attributes]
    columns = [
        matched_column(reader, attribute, raw, table)
        for attribute, raw in zip(attributes, table.columns(positions), strict=True)
    ]
    for attribute, column in zip(attributes, columns, strict=True):
        if attribute.kind == "boolean" and isinstance(column, CategoryColumn):
            _require_booleans(column, table)
        require_values_not_columns(attribute, table)
    return Table(columns, table.rows, table.place)


def require_values_not_columns(attribute: Attribute, table: RawTable) -> None:
    """Refuse `a != b`, a test for the text "b", where the table shows `b` to be a column."""
    for word in attribute.unquoted:
        if table.positions(word) and name_key(word) != name_key(attribute.name):
            raise DataError(
                f"The rules compare {attribute.text} with {word}, which could be text or the "
                "table's column of that name.",
                f'Write "{word}" in quotes for the text, or `{word}` in backticks for the column.',
            )


def _require_booleans(column: CategoryColumn, table: RawTable) -> None:
    if wrong := [at for at, value in enumerate(column.values) if not isinstance(value, bool)]:
        remedy: Text = MEND_OR_BLANK
        if table.typed and {column.values[at] for at in wrong} <= {0, 1}:
            remedy = Phrase(
                'Convert the column of 0 and 1 to booleans, as astype("boolean") does, or pass {}.',
                Option("booleans", True),
            )
        elif table.typed:
            remedy = "Convert the column to True and False."
        cells = Distinct(column.name, table, column.cells, list(column.values))
        raise cells.fault(wrong, "is not a boolean, as the model needs.", remedy)


def matched_column(
    reader: CellReader, attribute: Attribute, raw: RawColumn, table: RawTable
) -> Column:
    """The cells in the attribute's kind. An unseen category is kept, for prediction to judge."""
    name = attribute.name
    reader.recall(attribute)
    if raw.is_float32 and attribute.reading.doubles_only:
        raise DataError(
            f"Column {attribute.text} is float32, which a StandardScaler rounds in its own way, "
            "but the model was imported without its training data's types.",
            "Import it with that dataframe or array: from_sklearn(pipeline, X).",
        )
    if not attribute.is_ordered:
        column = reader.distinct(name, raw, table)
        categories = category_column(column, _Categories(reader, attribute, column).values())
        if reader.options.keep_case:
            return replace(categories, reading=Reading(keep_case=True))
        return categories
    numeric = [part for each in reader.options.numeric for part in (each, *each.split(","))]
    is_asked = name_key(name) in map(name_key, numeric)
    quantities = _quantities(reader, attribute, raw, table, is_asked)
    if (unit := quantities.reading.unit) and attribute.reading.unit not in ("", unit):
        raise DataError(
            f"Column {name_text(name)} is in {unit}, but the model's is in "
            f"{attribute.reading.unit}.",
            "Convert it.",
        )
    # Asked for as numbers, cells are as they stand: 15% is 15, and a sheet's 0.15 is that.
    quantities = as_declared(quantities, raw)
    as_it_stands = (quantities.reading.percent or attribute.reading.percent) if is_asked else None
    return in_scale_of(attribute, quantities, reader.options.percent or as_it_stands)


def _quantities(
    reader: CellReader, attribute: Attribute, raw: RawColumn, table: RawTable, any_unit: bool
) -> OrderedColumn:
    name, notation = attribute.name, NOTATIONS[attribute.scale.column_kind]
    # A file that is read in bulk has taken the point for the decimal mark.
    is_sure = table.typed or attribute.reading.decimal != ","
    if raw.plain is not None and raw.kind == notation.kind and is_sure:
        if raw.timed:
            _drop_times(reader, attribute)
        return reader.plain(name, raw)
    column = reader.distinct(name, raw, table)
    truths = [TRUE_AND_FALSE.get(str(cell).lower()) for cell in column.cells]
    if notation is NUMBERS and (flags := [at for at, t in enumerate(truths) if t is not None]):
        if not attribute.reading.booleans:
            how = ", as astype(int) does" if table.typed else ""
            remedy = f"Convert the column of booleans to 0 and 1{how}."
            raise column.fault(flags, "is not a number, as the model needs.", remedy)
        pairs = zip(column.cells, truths, strict=True)
        column = replace(column, cells=[cell if t is None else int(t) for cell, t in pairs])
    parsed = reader.parse(column, notation, any_unit=any_unit)
    if parsed.words:
        advice = MEND_OR_BLANK
        if notation is NUMBERS and not any_unit and shared_unit(column.cells):
            advice = Phrase("Drop the unit that all cells share with {}.", Option("numeric", name))
        raise column.fault(parsed.words, f"is not a {notation.kind}, as the model needs.", advice)
    if notation is DATES and any(map(has_time, column.cells)):
        _drop_times(reader, attribute)
    return reader.quantities(column, parsed)


def _drop_times(reader: CellReader, attribute: Attribute) -> None:
    """Note that timestamps count as their days, or refuse them if the model's source differs."""
    if attribute.reading.dates_only:
        raise DataError(
            f"Column {attribute.text} has times of day. The model reads whole days, but its source "
            "would compare the times too.",
            f"Give dates alone, or have the query compare CAST({attribute.name} AS DATE).",
        )
    reader.remark(attribute.name, TO_THE_DAY)


def _meaning(value: Category) -> float | str:
    """What 1, "01", "1.0", true and yes share, or "ok" and "ok.". Floats would blur long codes."""
    text = plain_text(value).lower()
    number = number_in(text, ".") if len(text) <= _EXACT_DIGITS else None
    return _ANSWERS.get(text, bare_spelling(plain_text(value)) if number is None else number)


class _Categories:
    """Finds the value of an attribute that each cell of a column stands for."""

    def __init__(self, reader: CellReader, attribute: Attribute, column: Distinct) -> None:
        self.reader, self.attribute, self.column = reader, attribute, column
        is_asked = reader.options.booleans or attribute.reading.booleans
        self.typed = column.table.typed and not (is_asked and attribute.kind == "boolean")
        keep_case = reader.options.keep_case or attribute.reading.keep_case
        self._is_verbatim = self.typed and attribute.reading.verbatim
        self._spellings = Spellings(attribute.values, keep_case, self._is_verbatim)

    def values(self) -> list[Category | None]:
        values: list[Category | None] = []
        for at, cell in enumerate(self.column.cells):
            if self.attribute.reading.unpadded_only and str(cell) != str(cell).strip(" "):
                cause = "has spaces around it, which only some of the model's tests would trim."
                raise self.column.fault([at], cause, "Trim the column.")
            value = self._known(cell)
            if value is None and is_marker(cell) and self._has_no_text:
                self.reader.count_markers(self.column.name, {str(cell): self.column.counts[at]})
                values.append(None)
            else:
                values.append(as_category(cell) if value is None else value)
                if value is None and self.attribute.kind == "category" and self.attribute.values:
                    self._check_lookalike(at, as_category(cell))
        return values

    def _check_lookalike(self, at: int, value: Category) -> None:
        """Refuse the number 7 for the model's "007", where it would get another value's answer.

        Text such as "7" or "ok." is as likely to be another value, and gets only a note.
        """
        alike = self._by_meaning.get(_meaning(value))
        if alike is None:
            return
        cause = f"is not the model's {value_text(alike)}"
        remedy = "If they mean the same, write them alike."
        is_answered = self.attribute.open or self.attribute.default is not None
        if is_answered and type(alike) is not type(value):
            raise self.column.fault([at], f"{cause}, which is of another type.", remedy)
        said = f"{value_text(value)} {cause}, so it counts as another value. {remedy}"
        self.reader.remark(self.column.name, said, topic="lookalike")

    def _known(self, cell: Cell) -> Category | None:
        value = as_category(cell)
        if self._is_listed(value):
            return value
        if isinstance(cell, str):
            if self._is_verbatim:
                return self._respelt(cell)
            if cell.startswith(_GUARDED) and self._is_listed(cell[1:]):
                return cell[1:]
            return self._respelt(cell) or self._spelt_by(cell)
        if not self.typed:  # A sheet's number or boolean.
            return self._known(plain_text(value))
        # No category is a float, so it can only stand for the text that spells it.
        found = self._by_number.get(cell, []) if isinstance(cell, float) else []
        return self.attribute.values[found[0]] if len(found) == 1 else None

    def _respelt(self, text: str) -> Category | None:
        value = self._spellings.own(text)
        if value and tidy(value) != tidy(text):
            self.reader.record_respelling(self.column.name, text, value)
        return value

    def _spelt_by(self, text: str) -> Category | None:
        """The listed integer or boolean that text spells. In a dataframe, "1" is not 1."""
        if self.attribute.kind == "boolean":
            if self.attribute.reading.counts and (number_in(text, ".") or 0) > 1:
                return True
            return (TRUE_AND_FALSE if self.typed else TRUTH_WORDS).get(text.lower())
        if self.typed:
            return None
        value: Category | None = TRUE_AND_FALSE.get(text.lower())
        decimal = self.reader.options.decimal or self.column.table.conventions.get("decimal", ".")
        number = number_in(text, decimal)
        if number is not None and number.is_integer():
            if not is_rounded_integer(text, decimal):
                value = int(number)
            elif text.removeprefix("-").isdecimal():
                value = int(text)
        return value if self._is_listed(value) else None

    def _is_listed(self, value: Category | None) -> bool:
        return self.attribute.index_of(value) is not None

    @cached_property
    def _by_number(self) -> dict[float | None, list[int]]:
        return positions_by_key(
            number_in(each, ".") if isinstance(each, str) else None
            for each in self.attribute.values
        )

    @cached_property
    def _by_meaning(self) -> dict[float | str, Category]:
        return {_meaning(value): value for value in self.attribute.values}

    @cached_property
    def _has_no_text(self) -> bool:
        values = self.attribute.values  # With none listed, it is there for tests of text.
        return bool(values) and not any(isinstance(value, str) for value in values)
