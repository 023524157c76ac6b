"""Any source of rows as typed columns: for learning, or in the kinds that a model gives."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, Protocol, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Examples, Table
from logictree.model.expression import columns_of
from logictree.model.points import read_points
from logictree.model.schema import Attribute, Schema
from logictree.model.values import Row, name_text
from logictree.runtime.errors import DataError, OptionError, require_choice, suggestion
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress
from logictree.tables.examples import TASKS, answered_rows, column_summary, examples_of
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import (
    matched_column,
    matched_table,
    require_values_not_columns,
    with_all_classes,
)
from logictree.tables.options import Options, ReadOptions, checked_options
from logictree.tables.raw import RawTable
from logictree.tables.sources.memory import table_of_rows
from logictree.tables.sources.readers import raw_table
from logictree.tables.weights import Weights, declared_weights, weighted_rows

__all__ = [
    "Data",
    "ReadOptions",
    "Weights",
    "column_summary",
    "read_examples",
    "read_labelled",
    "read_row",
    "read_table",
]


class _Frame(Protocol):
    """A pandas, polars or Arrow table."""

    @property
    def columns(self) -> Any: ...


Data: TypeAlias = (
    str
    | os.PathLike[str]
    | _Frame
    | Sequence[Mapping[str, Any]]
    | Mapping[str, Any]
    | NDArray[Any]
    | Examples
)


def read_examples(
    data: Data,
    target: str | None = None,
    *,
    task: str = "auto",
    weights: Weights = None,
    **reading: Unpack[ReadOptions],
) -> Examples:
    """Rows to learn from, with each column's kind and the task decided.

    >>> column_summary(read_examples({"hue": ["red", "blue"], "mass": [1.5, 2], "ripe": [1, 0]}))
    '2 rows; 1 category (hue), 1 number (mass); classification of ripe into 2 classes.'
    """
    require_choice("task", task, TASKS)
    reader = CellReader(checked_options(reading))
    if isinstance(data, Examples):
        return data
    with _progress(data):
        table = raw_table(data, reader.options)
        examples = examples_of(reader, table, _column_name(target), task, weights)
    reader.give_notes()
    return examples


def read_table(
    attributes: Iterable[Attribute], data: Data | Table, **reading: Unpack[ReadOptions]
) -> Table:
    """Those attributes' columns, with each cell read in its attribute's kind."""
    reader = CellReader(checked_options(reading, columns_of(attributes)))
    if isinstance(data, Examples | Table):
        return data.inputs if isinstance(data, Examples) else data
    with _progress(data):
        table = matched_table(reader, reader.options.attributes, raw_table(data, reader.options))
    reader.give_notes()
    return table


def read_labelled(
    attributes: Iterable[Attribute],
    target: Attribute,
    data: Data,
    column: str | None = None,
    *,
    weights: Weights = None,
    **reading: Unpack[ReadOptions],
) -> Examples:
    """`read_table`, with the answers in `column`. Classes that the target lacks are kept."""
    attributes = columns_of(attributes)
    reader = CellReader(checked_options(reading, [*attributes, target]))
    if isinstance(data, Examples):
        return data
    with _progress(data):
        raw = raw_table(data, reader.options)
    weights = declared_weights(raw) if weights is None else weights
    raw, row_weights = weighted_rows(reader, raw, weights)
    at = _answers_position(raw, attributes, target, _column_name(column))
    named = replace(target, name=raw.names[at])
    # A bare formula names no classes, so its true stands for Yes or 1 in a dataframe too.
    source = replace(raw, typed=False) if target.kind == "boolean" and not target.declared else raw
    answers = matched_column(reader, named, raw.columns([at])[0], source)
    raw, answers, row_weights = answered_rows(reader, raw, answers, row_weights)
    if isinstance(answers, CategoryColumn):
        answers = with_all_classes(answers, target)
    examples = Examples(
        matched_table(reader, attributes, raw), replace(answers, name=target.name), row_weights
    )
    reader.give_notes()
    return examples


def _progress(data: Data) -> AbstractContextManager[object]:
    """Only for a file: standard input may be waiting for a command that shows its own bar."""
    is_file = isinstance(data, str | os.PathLike) and data != "-"
    return progress("Reading the table") if is_file else nullcontext()


def _answers_position(
    table: RawTable, attributes: list[Attribute], target: Attribute, column: str | None
) -> int:
    """The index of the target column: the one named or, for rules that name no target, the last
    column if they do not test it.
    """
    if column is not None or table.positions(target.name):
        return table.position(target.name if column is None else column)
    last = len(table.names) - 1
    is_free = last >= 0 and not any(last in table.positions(each.name) for each in attributes)
    if is_free and (not target.declared or target.name.rstrip("_") == "outcome"):
        return last
    raise DataError(
        f"The table has no column {name_text(target.name)}, which would hold the answers.",
        Phrase("Name their column with {}.", Option("target"))
        + suggestion(target.name, table.names),
    )


def _column_name(name: object) -> str | None:
    """Pandas numbers the columns that have no names, so a whole number is a name too."""
    if name is not None and (isinstance(name, bool) or not isinstance(name, str | int)):
        raise OptionError(f"target must be a column's name, not of type {type(name).__name__}.")
    return None if name is None else str(name)


def read_row(schema: Schema, row: Mapping[str, Any], unknown: str = "default") -> Row:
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
    values: Row = {}
    for attribute in (schema[name] for name in found if found[name]):
        at = raw.position(attribute.name, reserved=schema)
        as_given = not isinstance(cells[at], str) or attribute.index_of(cells[at]) is not None
        column = matched_column(
            reader, attribute, raw.columns([at])[0], replace(raw, typed=as_given)
        )
        require_values_not_columns(attribute, raw)
        (point,) = read_points([attribute], Table([column], 1, raw.place), unknown)[attribute.name]
        if isinstance(column, CategoryColumn) and point == len(attribute.values):
            values[attribute.name] = column.values[column.cells[0]]
        else:
            values[attribute.name] = None if np.isnan(point) else attribute.value_at(point)
    reader.give_notes(can_keep_case=False)
    return values
