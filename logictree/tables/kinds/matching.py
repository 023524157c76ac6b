"""Reading a table for a model: each column found by name, each cell in its attribute's kind."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from logictree.model.columns import CategoryColumn, Column, OrderedColumn, Table
from logictree.model.reading import TRUE_AND_FALSE, TRUTH_WORDS
from logictree.model.schema import Attribute
from logictree.model.spellings import Spellings, tidy
from logictree.model.values import (
    Category,
    distinct_categories,
    name_text,
    plain_text,
    sorted_categories,
    value_key,
    value_text,
)
from logictree.runtime.errors import DataError
from logictree.tables.kinds.cells import (
    CellReader,
    as_category,
    category_column,
    is_marker,
    shared_unit,
)
from logictree.tables.kinds.conventions import NOTATIONS, NUMBERS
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
    recoded,
)

_ANSWERS = TRUE_AND_FALSE | {"yes": True, "no": False}
_EXACT_DIGITS = 15
_GUARDED = ("'=", "'+", "'-", "'@")
"""How text that a spreadsheet would run, such as +ve, starts in the CSV files that we write."""


def matched_table(reader: CellReader, attributes: Sequence[Attribute], table: RawTable) -> Table:
    """The attributes' columns, under the attributes' own names."""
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
        require_values_not_columns(attribute, column, table)
    return Table(columns, table.rows, table.place)


def require_values_not_columns(attribute: Attribute, column: Column, table: RawTable) -> None:
    """Refuse `a != b`, a test for the text "b", where the table shows `b` to be a column."""
    if not (attribute.unquoted and isinstance(column, CategoryColumn)):
        return
    name, others = name_text(attribute.name), set(map(name_key, table.names))
    for word in attribute.unquoted:
        if name_key(word) in others - {name_key(attribute.name)} and word not in column.values:
            raise DataError(
                f'The rules compare {name} with the text "{word}". But the table has a column '
                f"{word}, and no {name} is that text. Rules cannot compare two columns: compute "
                f'the comparison as a column. If the text is meant, write "{word}" in quotes, or '
                f"declare {name}."
            )


def _require_booleans(column: CategoryColumn, table: RawTable) -> None:
    if wrong := [at for at, value in enumerate(column.values) if not isinstance(value, bool)]:
        remedy = "Mend it, or read it as a blank with --missing."
        if table.typed and {column.values[at] for at in wrong} <= {0, 1}:
            remedy = (
                'Convert the column of 0 and 1 to booleans, as astype("boolean") does, '
                "or pass booleans=True."
            )
        elif table.typed:
            remedy = "Convert the column to True and False."
        cells = Distinct(column.name, table, column.cells, list(column.values))
        raise cells.fault(wrong, f"is not a boolean, as the model needs. {remedy}")


def matched_column(
    reader: CellReader, attribute: Attribute, raw: RawColumn, table: RawTable
) -> Column:
    """A value that a category lacks is kept as it is, for its default to be applied later."""
    name = attribute.name
    reader.recall(attribute)
    if not attribute.is_ordered:
        column = reader.distinct(name, raw, table)
        return category_column(column, _Categories(reader, attribute, column).values())
    numeric = [part for each in reader.options.numeric for part in (each, *each.split(","))]
    is_asked = name_key(name) in map(name_key, numeric)
    quantities = as_declared(_quantities(reader, attribute, raw, table, is_asked), raw)
    if (unit := quantities.reading.unit) and attribute.reading.unit not in ("", unit):
        reader.remark(
            name, f"the cells are in {unit}, but the model's in {attribute.reading.unit}."
        )
    return in_scale_of(attribute, quantities, reader, is_asked)


def _quantities(
    reader: CellReader, attribute: Attribute, raw: RawColumn, table: RawTable, any_unit: bool
) -> OrderedColumn:
    notation = NOTATIONS[attribute.scale.column_kind]
    # A file that is read in bulk has taken the point for the decimal mark.
    is_sure = table.typed or attribute.reading.decimal != ","
    if raw.plain is not None and raw.kind == notation.kind and is_sure:
        return reader.plain(attribute.name, raw)
    column = reader.distinct(attribute.name, raw, table)
    parsed = reader.parse(column, notation, any_unit=any_unit)
    flags = [at for at in parsed.words if plain_text(column.cells[at]).lower() in TRUE_AND_FALSE]
    if flags and notation is NUMBERS:
        raise column.fault(
            flags,
            "is not a number, as the model needs. Convert the column of booleans to 0 and 1"
            + (", as astype(int) does." if table.typed else "."),
        )
    if parsed.words:
        has_unit = notation is NUMBERS and not any_unit and bool(shared_unit(column.cells))
        drop_unit = ", drop the unit that all cells share with --numeric" * has_unit
        raise column.fault(
            parsed.words,
            f"is not a {notation.kind}, as the model needs. Mend it{drop_unit}, or read it as a "
            "blank with --missing.",
        )
    return reader.quantities(column, parsed)


def with_all_classes(answers: CategoryColumn, target: Attribute) -> CategoryColumn:
    """The answers, listing the target's classes whether or not any row has them."""
    held = [answers.values[at] for at in np.unique(answers.cells) if at >= 0]
    values = (distinct_categories if target.ranked else sorted_categories)([*target.values, *held])
    indices = {value_key(value): index for index, value in enumerate(values)}
    codes = recoded(answers.cells, (indices.get(value_key(each), -1) for each in answers.values))
    is_boolean = target.kind == "boolean" and len(values) == 2
    return CategoryColumn(
        answers.name, "boolean" if is_boolean else "category", codes, values, ranked=target.ranked
    )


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
        self._spellings = Spellings(attribute.values, keep_case)

    def values(self) -> list[Category | None]:
        values: list[Category | None] = []
        for at, cell in enumerate(self.column.cells):
            value = self._known(cell)
            if value is None and is_marker(cell) and self._has_no_text:
                self.reader.count_markers(self.column.name, {str(cell): self.column.counts[at]})
                values.append(None)
            else:
                values.append(as_category(cell) if value is None else value)
                if value is None and self.attribute.kind == "category":
                    self._note_lookalike(as_category(cell))
        return values

    def _note_lookalike(self, value: Category) -> None:
        """A value such as 7 where "007" was meant is not just another unseen one."""
        alike = self._by_meaning.get(_meaning(value))
        if alike is not None:
            self.reader.remark(
                self.column.name,
                f"{value_text(value)} is not the model's {value_text(alike)}, so it counts as "
                "another value. If they mean the same, write them alike.",
                topic="lookalike",
            )

    def _known(self, cell: Cell) -> Category | None:
        value = as_category(cell)
        if self._is_listed(value):
            return value
        if isinstance(cell, str):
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
        return not any(isinstance(value, str) for value in self.attribute.values)
