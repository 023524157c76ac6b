"""Examples whose answers are another model's, from which a tree learns to imitate it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.learning.attributes import column_of
from logictree.learning.constraints import require_input
from logictree.learning.folds import with_seen_values
from logictree.model.columns import CategoryColumn, Column, Examples, Table
from logictree.model.prediction import answer_rows
from logictree.model.schema import Attribute
from logictree.model.spellings import split_names
from logictree.model.tree import Model
from logictree.runtime.errors import DataError, counted, note


def answered_by(
    model: Model,
    table: Table,
    weights: NDArray[Any] | None,
    headers: Mapping[str, str],
    ignore: Iterable[str],
    names: Sequence[str],
) -> Examples:
    """The rows that the model answers, with those answers, less the columns to `ignore`.

    Columns take the table's own `headers`, which a booster may have spelled another way. `names`
    are those of all its columns.
    """
    if not table.rows:
        raise DataError("There are no rows to learn from.")
    answers = answer_rows(model, table)
    if fault := next(iter(answers.faults().values()), None):
        if answers.unanswered.all():
            raise fault
        rows = counted(int(answers.unanswered.sum()), "row")
        note(f"Left out: {rows} that the model has no answer for. " + fault.cause)
    inputs = {
        headers[name]: replace(_as_declared(column, model.schema[name]), name=headers[name])
        for name, column in table.items()
    }
    ignored = list(split_names(ignore, names.__contains__))
    for name in ignored:
        require_input("ignore", name, names)
    columns = [column for name, column in inputs.items() if name not in ignored]
    labels = column_of(model.schema.target, answers.outcomes)
    examples = Examples(Table(columns, table.rows, table.place), labels, weights)
    return with_seen_values(examples.take(np.flatnonzero(~answers.unanswered)))


def _as_declared(column: Column, attribute: Attribute) -> Column:
    """The column with the model's way of reading it, and its order of categories if it has one."""
    # A tree has no scaler, which is what would round a float32 in another way.
    column = replace(column, reading=replace(attribute.reading, doubles_only=False))
    if (
        isinstance(column, CategoryColumn)
        and attribute.ranked
        and set(column.values) <= set(attribute.values)
    ):
        return column.in_order(attribute.values)
    return column
