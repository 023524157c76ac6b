"""One row that a user typed, such as the row to explain or to highlight."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from logictree.model.columns import CategoryColumn, Table
from logictree.model.points import read_points
from logictree.model.schema import Schema
from logictree.model.values import Row, name_text
from logictree.runtime.errors import DataError, suggestion
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import matched_column, require_values_not_columns
from logictree.tables.options import Options
from logictree.tables.sources.memory import table_of_rows


def read_row(schema: Schema, row: Mapping[str, Any]) -> Row:
    """The values that a row gives for the schema's attributes, with defaults applied.

    Text is read as a file's cell is. Other names are passed over, as `predict` passes over other
    columns, unless they look like a slip for an attribute that the row lacks.
    """
    if not isinstance(row, Mapping):
        if not hasattr(row, "to_dict"):
            raise DataError(f"A row must be a dict, not of type {type(row).__name__}.")
        row = row.to_dict()
    raw = replace(
        table_of_rows([row]), place=lambda _: "the row", conventions={"usual_decimal": "."}
    )
    found = {each.name: raw.positions(each.name, reserved=schema) for each in schema.columns}
    absent = [name for name in found if not found[name]]
    claimed = {at for each in (*found.values(), raw.positions(schema.target.name)) for at in each}
    for at, name in enumerate(raw.names):
        if at not in claimed and (nearest := suggestion(name, absent)):
            raise DataError(f"The model has no attribute {name_text(name)}.{nearest}")
    reader, cells = CellReader(Options()), list(row.values())
    as_file = replace(raw, typed=False)
    values: Row = {}
    for attribute in (schema[name] for name in found if found[name]):
        at = raw.position(attribute.name, reserved=schema)
        as_given = not isinstance(cells[at], str) or attribute.index_of(cells[at]) is not None
        column = matched_column(
            reader, attribute, raw.columns([at])[0], raw if as_given else as_file
        )
        require_values_not_columns(attribute, raw)
        (point,) = read_points([attribute], Table([column], 1, raw.place))[attribute.name]
        if isinstance(column, CategoryColumn) and point == len(attribute.values):
            values[attribute.name] = column.values[column.cells[0]]
        else:
            values[attribute.name] = None if np.isnan(point) else attribute.value_at(point)
    reader.give_notes(can_keep_case=False)
    return values
