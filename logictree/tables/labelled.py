"""A raw table as rows to test a model on: the columns that it needs, and the right answers."""

from dataclasses import replace

import numpy as np

from logictree.model.columns import CategoryColumn, Examples
from logictree.model.schema import Attribute
from logictree.model.values import distinct_categories, name_text, sorted_categories, value_key
from logictree.runtime.errors import DataError, suggestion
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.examples import answered_rows, target_position
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import matched_column, matched_table
from logictree.tables.raw import RawTable, recoded
from logictree.tables.weights import Weights, declared_weights, weighted_rows


def labelled_rows(
    reader: CellReader,
    table: RawTable,
    attributes: list[Attribute],
    target: Attribute,
    column: str | None,
    weights: Weights,
) -> Examples:
    """The rows that have an answer in `column`, each cell read in its attribute's kind."""
    if weights is None:
        weights = declared_weights(table, reader.options)
    table, row_weights = weighted_rows(reader, table, weights)
    barred = table.named_by(reader.options.ignore)
    if isinstance(weights, str):
        barred.add(table.position(weights))
    at = _answers_position(table, attributes, target, column, barred)
    # A bare formula names no classes, so its true stands for Yes or 1 in a dataframe too.
    is_bare = target.kind == "boolean" and not target.declared
    source = replace(table, typed=False) if is_bare else table
    named = replace(target, name=table.names[at])
    answers = matched_column(reader, named, table.columns([at])[0], source)
    table, answers, row_weights = answered_rows(reader, table, answers, row_weights)
    if isinstance(answers, CategoryColumn):
        answers = _with_all_classes(answers, target)
    inputs = matched_table(reader, attributes, table)
    return Examples(inputs, replace(answers, name=target.name), row_weights)


def _answers_position(
    table: RawTable,
    attributes: list[Attribute],
    target: Attribute,
    column: str | None,
    barred: set[int],
) -> int:
    """The index of the target column: the one named or, for rules that name no target, the one
    that `learn` would take, if they do not test it. That is none of the `barred`.
    """
    if column is not None or table.positions(target.name):
        return table.position(target.name if column is None else column)
    used = [at for at in range(len(table.names)) if at not in barred]
    if used and (not target.declared or target.name.rstrip("_") == "outcome"):
        usual = target_position(table, used)
        if not any(usual in table.positions(each.name) for each in attributes):
            return usual
    raise DataError(
        f"The table has no column {name_text(target.name)}, which would hold the answers.",
        Phrase("Name their column with {}.", Option("target"))
        + suggestion(target.name, table.names),
    )


def _with_all_classes(answers: CategoryColumn, target: Attribute) -> CategoryColumn:
    """The answers, listing the target's classes whether or not any row has them."""
    held = [answers.values[at] for at in np.unique(answers.cells) if at >= 0]
    values = (distinct_categories if target.ranked else sorted_categories)([*target.values, *held])
    indices = {value_key(value): index for index, value in enumerate(values)}
    codes = recoded(answers.cells, (indices.get(value_key(each), -1) for each in answers.values))
    is_boolean = target.kind == "boolean" and len(values) == 2
    return CategoryColumn(
        answers.name, "boolean" if is_boolean else "category", codes, values, ranked=target.ranked
    )
