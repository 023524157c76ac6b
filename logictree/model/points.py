"""Cells read as points of their attribute's domain, with defaults applied.

This is the one place where an unseen value or a blank becomes the default, before any test runs.
"""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Column, OrderedColumn, Table
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute
from logictree.model.values import name_text, value_text
from logictree.runtime.errors import DataError, counted, note, require_choice

Points: TypeAlias = dict[str, NDArray[np.float64]]
"""A column of points for each attribute's name; NaN is *missing*."""

_UNSEEN = -1.0


def read_points(
    attributes: Iterable[Attribute],
    table: Table,
    unknown: str = "default",
    defaulted: dict[Attribute, int] | None = None,
) -> Points:
    """The table's cells as points.

    Rows read as a default get one note per column. A caller that reads in batches passes
    `defaulted` to gather their counts, and gives it to `note_defaults` at the end.
    """
    require_choice("unknown", unknown, ["default", "error"])
    tally = {} if defaulted is None else defaulted
    points: Points = {}
    for attribute in attributes:
        column = table.column(attribute.name)
        cells, lacking = _located(attribute, column, table)
        if lacking is not None and lacking.any():
            if attribute.default is None or unknown == "error":
                raise _lacking_error(attribute, column, table, int(lacking.argmax()))
            cells = np.where(lacking, attribute.point_of(attribute.default) or 0.0, cells)
            tally[attribute] = tally.get(attribute, 0) + int(lacking.sum())
        points[attribute.name] = cells
    if defaulted is None:
        note_defaults(tally)
    return points


def note_defaults(defaulted: dict[Attribute, int]) -> None:
    for attribute, rows in defaulted.items():
        causes = ["an unseen value"] * (not attribute.is_ordered and not attribute.open)
        causes += ["a blank"] * (not attribute.nullable)
        note(
            f"{name_text(attribute.name)}: {counted(rows, 'row')} with {' or '.join(causes)}, "
            f"read as the default, {value_text(attribute.default)}."
        )


def _located(
    attribute: Attribute, column: Column, table: Table
) -> tuple[NDArray[np.float64], NDArray[np.bool_] | None]:
    """Each cell's point, and which cells the domain lacks but a default can stand for."""
    if isinstance(column, CategoryColumn) and not attribute.is_ordered:
        found = [attribute.point_of(value) for value in column.values]
        blank = np.nan if attribute.nullable else _UNSEEN
        cells = np.array([_UNSEEN if at is None else at for at in found] + [blank])[column.cells]
        if attribute.kind == "boolean":
            _refuse_any(attribute, column, table, (cells == _UNSEEN) & ~column.blank)
        return cells, cells == _UNSEEN
    same_line = attribute.is_ordered and attribute.scale.column_kind == column.kind
    if not (isinstance(column, OrderedColumn) and same_line):
        _refuse_any(attribute, column, table, ~column.blank)
        return np.full(table.rows, np.nan), None if attribute.nullable else column.blank
    if attribute.kind == "integer" or attribute.low is not None or attribute.high is not None:
        wrong = (column.cells < attribute.extent[0]) | (column.cells > attribute.extent[1])
        if attribute.kind == "integer":
            wrong |= column.cells % 1 > 0
        _refuse_any(attribute, column, table, wrong)
    return column.cells, None if attribute.nullable else column.blank


def _refuse_any(
    attribute: Attribute, column: Column, table: Table, wrong: NDArray[np.bool_]
) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise DataError(
            f"{_where(column, table, row)}: {_cell_text(column, row)} does not fit {attribute}."
        )


def _lacking_error(attribute: Attribute, column: Column, table: Table, row: int) -> DataError:
    fault = (
        "the cell is blank, and the attribute cannot be missing"
        if column.blank[row]
        else f"{_cell_text(column, row)} is not one of the attribute's values"
    )
    remedy = " It has no default." if attribute.default is None else ""
    return DataError(f"{_where(column, table, row)}: {fault}.{remedy}")


def _where(column: Column, table: Table, row: int) -> str:
    return f"In {table.place(row)}, column {name_text(column.name)}"


def _cell_text(column: Column, row: int) -> str:
    if isinstance(column, CategoryColumn):
        return value_text(column.values[column.cells[row]])
    if column.kind == "date":  # numpy's calendar runs past the year 9999.
        return str(np.datetime64(int(column.cells[row]), "D"))
    return value_text(SCALES[column.kind].value_at(column.cells[row]))
