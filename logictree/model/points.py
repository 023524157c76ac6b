"""Cells read as points of their attribute's domain, with defaults applied.

This is the one place where an unseen value or a blank becomes the default, or is refused, before
any test runs.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.arithmetic import Texts, computed_points
from logictree.model.columns import CategoryColumn, Column, OrderedColumn, Table
from logictree.model.expression import Expression, columns_of, with_operands
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute
from logictree.model.values import name_text, plain_text, some_of, value_text
from logictree.runtime.errors import DataError, counted, note, require_choice
from logictree.runtime.phrases import Option, Phrase, Text

Points: TypeAlias = dict[str, NDArray[np.float64]]
"""A column of points for each attribute's name; NaN is *missing*."""
Mask: TypeAlias = NDArray[np.bool_]

_UNSEEN = -1.0


@dataclass
class ReadRows:
    """A table's rows as points. A cell that was refused holds an arbitrary point."""

    points: Points = field(default_factory=dict)
    defaulted: dict[Attribute, Mask] = field(default_factory=dict)
    """The rows that each attribute's default stands for, if there are any."""
    refused: dict[Attribute, Mask] = field(default_factory=dict)
    """The rows whose cell each attribute does not accept, if there are any."""
    faults: dict[Attribute, DataError] = field(default_factory=dict)
    """Why the first of those rows is refused."""


def read_rows(attributes: Iterable[Attribute], table: Table, use_defaults: bool = True) -> ReadRows:
    """The points of the attributes and of all that they are computed from. No cell raises."""
    found = ReadRows()
    for attribute in with_operands(attributes):
        if attribute.expression:
            found.points[attribute.name] = _expression_points(attribute.expression, table, found)
            continue
        column = table.column(attribute.name)
        cells, lacking, refused = _located(attribute, column)
        if lacking.any() and use_defaults and attribute.default is not None:
            cells = np.where(lacking, attribute.point_of(attribute.default) or 0.0, cells)
            found.defaulted[attribute] = lacking
        else:
            refused = refused | lacking
        if refused.any():
            row = int(refused.argmax())
            found.refused[attribute] = refused
            found.faults[attribute] = _fault(attribute, column, table, row, bool(lacking[row]))
            cells = np.where(refused, 0.0, cells)
        found.points[attribute.name] = cells
    return found


def read_points(
    attributes: Iterable[Attribute],
    table: Table,
    unknown: str = "default",
    defaulted: dict[Attribute, int] | None = None,
) -> Points:
    """The table's cells as points. Raises at the first that its attribute does not accept.

    Rows read as a default get one note per column. A caller that reads in batches passes
    `defaulted` to gather their counts, and gives it to `note_defaults` at the end.
    """
    require_choice("unknown", unknown, ["default", "error"])
    found = read_rows(attributes, table, unknown == "default")
    if found.faults:
        raise next(iter(found.faults.values()))
    tally = {} if defaulted is None else defaulted
    count_rows(found.defaulted, tally)
    if defaulted is None:
        note_defaults(tally)
    return found.points


def count_rows(masks: Mapping[Attribute, Mask], tally: dict[Attribute, int]) -> None:
    """Add the rows of each attribute's mask to its count."""
    for attribute, mask in masks.items():
        tally[attribute] = tally.get(attribute, 0) + int(mask.sum())


def note_defaults(defaulted: dict[Attribute, int]) -> None:
    for attribute, rows in defaulted.items():
        causes = [] if attribute.is_ordered or attribute.open else ["an unseen value"]
        if not attribute.nullable:
            causes.append("a blank")
        note(
            f"{name_text(attribute.name)}: {counted(rows, 'row')} with {' or '.join(causes)}, "
            f"read as the default, {value_text(attribute.default)}."
        )


def _expression_points(expression: Expression, table: Table, read: ReadRows) -> NDArray[np.float64]:
    columns: dict[str, NDArray[np.float64] | Texts] = {}
    for attribute in columns_of(expression.attributes):
        column = table[attribute.name]
        if attribute.is_ordered:
            columns[attribute.name] = read.points[attribute.name]
            continue
        # A point does not say which unlisted text a cell holds, so text comes from the table.
        codes, values = np.full(table.rows, -1, np.int32), []
        if isinstance(column, CategoryColumn):
            codes, values = column.cells, list(column.values)
        if attribute in read.defaulted:
            codes = np.where(read.defaulted[attribute], len(values), codes)
            values.append(attribute.values[attribute.index_of(attribute.default) or 0])
        columns[attribute.name] = Texts(codes, values)
    if expression.operator == "=" and not any(each.declared for each in expression.attributes):
        _require_one_spelling(expression, columns, table)
    keep_case = [name for name in columns if table[name].reading.keep_case]
    return computed_points(expression, columns, table.rows, keep_case)


def _require_one_spelling(test: Expression, columns: Mapping[str, object], table: Table) -> None:
    """Refuse 5.00 beside 5 in undeclared columns: as numbers they are equal, and as codes not."""
    sides = [each for each in columns.values() if isinstance(each, Texts)]
    if len(sides) != 2:
        return
    texts = [np.array([*map(plain_text, side.values), ""], dtype=object) for side in sides]
    numbers = [np.array(list(map(_decimal_in, each)), dtype=object) for each in texts]
    (left, _), (right, _) = sides
    unsure = (numbers[0][left] == numbers[1][right]) & (texts[0][left] != texts[1][right])
    if unsure.any():
        row, name = int(unsure.argmax()), test.attributes[0].text
        raise DataError(
            f"In {table.place(row)}, {test} compares {texts[0][left[row]]} with "
            f"{texts[1][right[row]]}, which are equal as numbers but not as codes.",
            f"Declare both, as in `attribute {name}: number` or `attribute {name}: {{...}}`.",
        )


def _decimal_in(text: str) -> Decimal | str:
    return Decimal(text) if re.fullmatch(r"[+-]?[0-9]+(\.[0-9]*)?", text) else text


def _located(attribute: Attribute, column: Column) -> tuple[NDArray[np.float64], Mask, Mask]:
    """Each cell's point, the cells that a default could stand for, and those that are misfits."""
    no_rows = np.zeros(len(column.cells), np.bool_)
    if isinstance(column, CategoryColumn) and not attribute.is_ordered:
        found = [attribute.point_of(value) for value in column.values]
        blank = np.nan if attribute.nullable else _UNSEEN
        cells = np.array([_UNSEEN if at is None else at for at in found] + [blank])[column.cells]
        lacking = cells == _UNSEEN
        if attribute.kind == "boolean":
            return cells, lacking & column.blank, lacking & ~column.blank
        return cells, lacking, no_rows
    lacking = no_rows if attribute.nullable else column.blank
    same_line = attribute.is_ordered and attribute.scale.column_kind == column.kind
    if not (isinstance(column, OrderedColumn) and same_line):
        return np.full(len(no_rows), np.nan), lacking, ~column.blank
    misfits = no_rows
    if attribute.kind == "integer" or attribute.low is not None or attribute.high is not None:
        misfits = (column.cells < attribute.extent[0]) | (column.cells > attribute.extent[1])
        if attribute.kind == "integer":
            misfits |= column.cells % 1 > 0
    return column.cells, lacking, misfits


def _fault(attribute: Attribute, column: Column, table: Table, row: int, lacks: bool) -> DataError:
    where = f"In {table.place(row)}, column {name_text(column.name)}"
    if not lacks:
        return DataError(f"{where}: {_cell_text(column, row)} does not fit {attribute}.")
    if column.blank[row]:
        cause = "the cell is blank, and the attribute cannot be missing"
        declaration = 'with "or missing"'
    else:
        known = some_of(list(map(value_text, attribute.values)))
        cause = f"{_cell_text(column, row)} is not one of the attribute's values ({known})"
        declaration = "among its values"
    remedy: Text = ""
    if attribute.default is None:
        remedy = Phrase(
            "It has no default. Correct the cell, declare it {} in the rules, or learn with {}.",
            declaration,
            Option("unknown", "default"),
        )
    return DataError(f"{where}: {cause}.", remedy)


def _cell_text(column: Column, row: int) -> str:
    if isinstance(column, CategoryColumn):
        return value_text(column.values[column.cells[row]])
    if column.kind == "date":  # numpy's calendar runs past the year 9999.
        return str(np.datetime64(int(column.cells[row]), "D"))
    return value_text(SCALES[column.kind].value_at(column.cells[row]))
