"""Any source of rows as typed columns: for learning, or in the kinds that a model gives."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol, TypeAlias, Unpack

from numpy.typing import NDArray

from logictree.model.columns import Examples, Table
from logictree.model.expression import columns_of
from logictree.model.schema import Attribute
from logictree.runtime.errors import OptionError, require_choice
from logictree.runtime.progress import progress
from logictree.tables.examples import TASKS, column_summary, examples_of
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import matched_table
from logictree.tables.labelled import labelled_rows
from logictree.tables.one_row import read_row
from logictree.tables.options import ReadOptions, checked_options
from logictree.tables.sources.readers import raw_table
from logictree.tables.weights import Weights, weighted_rows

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


def read_weighted(
    attributes: Iterable[Attribute], data: Data, weights: Weights, **reading: Unpack[ReadOptions]
) -> tuple[Table, NDArray[Any] | None]:
    """Those attributes' columns and each row's weight, without the rows of weight 0."""
    reader = CellReader(checked_options(reading, columns_of(attributes)))
    with _progress(data):
        raw, row_weights = weighted_rows(reader, raw_table(data, reader.options), weights)
        table = matched_table(reader, reader.options.attributes, raw)
    reader.give_notes()
    return table, row_weights


def read_labelled(
    attributes: Iterable[Attribute],
    target: Attribute,
    data: Data,
    column: str | None = None,
    *,
    weights: Weights = None,
    **reading: Unpack[ReadOptions],
) -> Examples:
    """The rows as Examples, labelled by `column`. Classes that the target lacks are kept."""
    attributes = columns_of(attributes)
    reader = CellReader(checked_options(reading, [*attributes, target]))
    if isinstance(data, Examples):
        return data
    with _progress(data):
        raw = raw_table(data, reader.options)
    examples = labelled_rows(reader, raw, attributes, target, _column_name(column), weights)
    reader.give_notes()
    return examples


def _progress(data: Data) -> AbstractContextManager[object]:
    """Only for a file: standard input may be waiting for a command that shows its own bar."""
    is_file = isinstance(data, str | os.PathLike) and data != "-"
    return progress("Reading the table") if is_file else nullcontext()


def _column_name(name: object) -> str | None:
    """Pandas numbers the columns that have no names, so a whole number is a name too."""
    if name is not None and (isinstance(name, bool) or not isinstance(name, str | int)):
        raise OptionError(f"target must be a column's name, not of type {type(name).__name__}.")
    return None if name is None else str(name)
