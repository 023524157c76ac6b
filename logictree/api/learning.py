"""Learning a tree from a table."""

import numbers
from collections.abc import Mapping
from typing import Any, Unpack

from logictree.api.reading import Data, ReadOptions, Weights, read_examples, read_labelled
from logictree.learning.attributes import schema_of
from logictree.learning.hints import choices_text, note_hints, size_text
from logictree.learning.imitation import answered_by
from logictree.learning.learner import learn_tree
from logictree.learning.options import (
    OPTION_TYPES,
    OPTIONS,
    LearnOptions,
    learn_options,
    takes_options,
)
from logictree.model.columns import Examples
from logictree.model.expression import columns_of
from logictree.model.prediction import tested_attributes
from logictree.model.tree import Model, Tree, require_model
from logictree.runtime.errors import DataError, OptionError, require_choice, suggestion
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import matched_table
from logictree.tables.options import checked_options
from logictree.tables.sources.readers import raw_table
from logictree.tables.weights import weighted_rows

__all__ = ["OPTIONS", "OPTION_TYPES", "choices_text", "imitated_rows", "learn", "size_text"]


class AllOptions(LearnOptions, ReadOptions, total=False):
    """How to learn, and how to read the table."""


@takes_options(reading=ReadOptions)
def learn(
    data: Data,
    target: str | None = None,
    *,
    task: str = "auto",
    dev: Data | float | None = None,
    weights: Weights = None,
    imitate: Model | None = None,
    **options: Unpack[AllOptions],
) -> Tree:
    """A decision tree for the `target` column, which is the last one unless named.

    >>> learn({"sky": ["clear", "grey", "grey"], "walk": ["yes", "no", "no"]})
    <Tree for walk: 2 leaves, depth 1>

    Left at `auto`, a table under 50 rows gives the textbook's tree: multiway and unpruned. From 50
    rows on, cross-validation picks the splits and the size. `tree.graph["learning"]` records the
    choices.

    Args:
        data: A path, a pandas, polars or Arrow table, a list of dicts or a dict of columns.
        task: `classification`, or `regression`, which uses square loss.
        dev: A table, or a fraction of `data`, to prune on in place of cross-validation.
        weights: A column's name, or a number for each row. Whole weights act as repeated rows.
        imitate: A model or a fitted estimator. The tree learns its answers on these rows, from the
            columns that it reads; the table's own answers, if it has any, are not used.
        reading: How to read the table: `categorical`, `numeric`, `ignore`, `keep_case` and more.
    """
    settings, reading = split_options(options)
    if imitate is None:
        examples = read_examples(data, target, task=task, weights=weights, **reading)
        tree = learn_tree(examples, settings, development_rows(examples, dev, reading, weights))
        note_hints(tree, task)
        return tree
    imitate = require_model(imitate)
    examples = imitated_rows(imitate, data, target, task=task, weights=weights, **reading)
    if settings["positive"] is None:
        settings["positive"] = imitate.schema.positive
    if not (dev is None or isinstance(dev, int | float)):
        dev = imitated_rows(imitate, dev, weights=_column_only(weights), **reading)
    return learn_tree(examples, settings, dev)


def split_options(given: Mapping[str, Any], **defaults: Any) -> tuple[LearnOptions, Any]:
    """The learner's checked options, and the reading options, among a function's keywords."""
    known = AllOptions.__annotations__
    for name in given:
        if name not in known:
            raise OptionError(f"There is no option {name}." + suggestion(name, known))
    reading = {name: value for name, value in given.items() if name not in OPTIONS}
    return learn_options({**defaults, **given}), reading


def development_rows(
    examples: Examples, dev: Any, reading: ReadOptions, weights: Weights
) -> Examples | float | None:
    """The table `dev`, read as the training examples were. A fraction or None stays as it is."""
    if dev is None or isinstance(dev, numbers.Real):
        return None if dev is None else float(dev)
    schema = schema_of(examples)
    held_out = read_labelled(
        schema.attributes, schema.target, dev, weights=_column_only(weights), **reading
    )
    if held_out.rows == 0:
        raise DataError("The development table has no rows.")
    return held_out


def _column_only(weights: Weights) -> str | None:
    """The name of a column of weights, which other tables have too; None for a sequence."""
    return weights if isinstance(weights, str) else None


def imitated_rows(
    model: Model,
    data: Data,
    target: str | None = None,
    *,
    task: str = "auto",
    weights: Weights = None,
    **reading: Unpack[ReadOptions],
) -> Examples:
    """The table's rows, in the columns that the model reads, with the model's answers."""
    require_choice(
        "task", task, ["auto", "regression" if model.schema.is_regression else "classification"]
    )
    columns = columns_of(tested_attributes(model))
    if target in [each.name for each in columns]:
        raise OptionError(
            Phrase("The model reads {}, so that cannot be the {}.", target, Option("target"))
        )
    reader = CellReader(checked_options(reading, columns))
    if isinstance(data, Examples):
        return data
    raw, row_weights = weighted_rows(reader, raw_table(data, reader.options), weights)
    table = matched_table(reader, columns, raw)
    reader.give_notes()
    headers = {name: raw.names[raw.position(name, reserved=table)] for name in table if table.rows}
    return answered_by(model, table, row_weights, headers, reader.options.ignore, raw.names)
