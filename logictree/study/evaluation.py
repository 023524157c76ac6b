"""How well a model's outcomes match the right answers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from logictree.learning.attributes import vote
from logictree.learning.weighting import class_factors, with_masses
from logictree.model.columns import CategoryColumn, Column, Examples, Table
from logictree.model.ensemble import Ensemble
from logictree.model.points import Mask
from logictree.model.prediction import class_shares
from logictree.model.probabilities import has_probabilities, is_class_weighted, with_positive
from logictree.model.routing import leaves_reached
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute, Schema
from logictree.model.statistics import Population, class_counts, population_of
from logictree.model.tree import Model, Tree
from logictree.model.values import Value, name_text, plain_text
from logictree.runtime.errors import DataError, LimitError
from logictree.runtime.phrases import Option, Phrase
from logictree.study.evaluation_report import Evaluation, wrong_rows
from logictree.study.intervals import (
    Numbers,
    effective_rows,
    mean,
    square_loss_interval,
    wilson_interval,
)
from logictree.study.ranking import ScoredRows
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.inference import inferred_column
from logictree.tables.options import Options
from logictree.tables.raw import RawColumn, RawTable

# The matrix has a cell for each pair of classes, the table's own included.
MAX_EVALUATED_CLASSES = 3_000
MAX_GROUPS = 1_000
NAME_THE_ANSWERS = Phrase("Name the column of answers with {}.", Option("target"))


def evaluation_of(
    model: Model,
    examples: Examples,
    unknown: str = "default",
    positive: object = None,
    by: str | None = None,
) -> Evaluation:
    """The full report of a model on labelled rows, and on those with each value of `by`."""
    if examples.rows == 0:
        raise DataError("The table has no rows with an answer to compare with.")
    schema = with_positive(model.schema, positive)
    population = population_of(model, examples, unknown)
    report = _evaluation(model, schema, population)
    if population.fault:
        report = replace(report, _why_unanswered=population.fault.cause)
    if by is None:
        return report
    groups = {
        value: _evaluation(model, schema, population.only(rows))
        for value, rows in _groups(examples.inputs.column(by))
    }
    return replace(report, by=by, groups=groups)


def grouping_attribute(schema: Schema, name: str) -> Attribute:
    """The attribute to read the column `by` with: the model's own, or else an open category."""
    if name == schema.target.name:
        return schema.target
    return schema[name] if name in schema else Attribute(name, "category", open=True, nullable=True)


def with_groups_read(examples: Examples, name: str, options: Options, is_text: bool) -> Examples:
    """The rows with a column of groups, which the model does not test, read as `learn` reads one.

    Careless spellings are merged. Unless it `is_text`, it may be numbers, dates or booleans.
    """
    column = examples.inputs.column(name)
    if not isinstance(column, CategoryColumn):
        return examples
    cells = list(column.values if is_text else map(plain_text, column.values))
    raw = RawColumn(lambda: (column.cells, cells), kind="category" if is_text else "number")
    table, reader = (
        RawTable([name], examples.rows, lambda _: [raw], typed=is_text),
        CellReader(options),
    )
    try:
        columns = {**examples.inputs, name: inferred_column(reader, name, raw, table)}
    except DataError:  # Bands such as 1, 2 and "3+" are good names for groups.
        return examples
    reader.give_notes()
    return replace(examples, inputs=Table(columns.values(), examples.rows, examples.inputs.place))


def with_class_weights(
    examples: Examples,
    class_weight: str | Mapping[Any, float] | None,
    training: Examples | None = None,
) -> Examples:
    """The rows with their classes' weights. `balanced` goes by `training`, if it is given."""
    if class_weight is None:
        return examples
    examples, weighting = with_masses(examples, class_factors(training or examples, class_weight))
    if examples.weights is None:
        return examples
    return replace(examples, weights=weighting.weights(examples.weights))


def _groups(column: Column) -> Iterator[tuple[Value | None, Mask]]:
    """Each value of a column in order, and last None for a blank, with the rows that have it."""
    blank = column.blank
    cells = np.unique(column.cells[~blank]).tolist()
    if len(cells) > MAX_GROUPS:
        raise LimitError(
            f"{name_text(column.name)} has {len(cells):,} groups; the limit is {MAX_GROUPS:,}.",
            Phrase("Give {} a column of bands.", Option("by")),
        )
    for cell in cells:
        if isinstance(column, CategoryColumn):
            yield column.values[cell], column.cells == cell
        else:
            yield SCALES[column.kind].value_at(cell), column.cells == cell
    if blank.any():
        yield None, blank


def _evaluation(model: Model, schema: Schema, population: Population) -> Evaluation:
    """The report on one group of rows. `schema` is the model's, with the positive class set."""
    answered = population.only(~population.unanswered)
    report = Evaluation(
        schema,
        rows=answered.table.rows,
        unanswered=population.table.rows - answered.table.rows,
        defaulted=int(answered.answered_by_default.sum()),
    )
    if schema.is_regression:
        return _with_square_errors(report, answered) if report.rows else report
    return _with_class_errors(report, model, answered)


def _with_class_errors(report: Evaluation, model: Model, population: Population) -> Evaluation:
    own, classes, weights = model.schema.classes, population.target.values, population.weights
    if len(classes) > MAX_EVALUATED_CLASSES:
        raise DataError(
            f"{name_text(population.target.name)} holds {len(classes) - len(own):,} classes that "
            "the model never gives.",
            NAME_THE_ANSWERS,
        )
    places = np.array([population.target.index_of(each) for each in own])
    given = places[population.outcomes.astype(np.intp)]
    confusion = class_counts(population, given, len(classes)).T
    report = replace(report, classes=classes, confusion=confusion)
    if not report.rows:
        return report
    totals, wrong = confusion.sum(axis=1).tolist(), wrong_rows(confusion)
    error, majority = wrong / sum(totals), int(vote(totals))
    size = effective_rows(report.rows, weights)
    return replace(
        report,
        error=error,
        interval=wilson_interval(wrong if weights is None else error * size, size),
        baseline=(sum(totals) - totals[majority]) / sum(totals),
        baseline_outcome=classes[majority],
        weight=None if weights is None else sum(totals),
        _scored=_scored_rows(model, places.tolist(), population),
        _has_probabilities=has_probabilities(model),
    )


def _scored_rows(model: Model, places: list[int], population: Population) -> ScoredRows:
    """The rows in groups of equal probabilities: by leaf, by ensemble score, or by outcome."""
    if isinstance(model, Tree):
        groups = leaves_reached(model, population.points, population.table.rows)
        shares = class_shares(model)
    elif isinstance(model, Ensemble):
        each_row = model.probabilities_of(model.totals(population.points, population.table.rows))
        shares, inverse = np.unique(each_row, axis=0, return_inverse=True)
        groups = inverse.astype(np.int32)
    else:
        groups, shares = population.outcomes.astype(np.int32), np.eye(len(places))
    reached = np.bincount(groups, minlength=len(shares)) > 0
    counts = class_counts(population, (reached.cumsum() - 1)[groups], int(reached.sum()))
    probabilities = np.zeros(counts.shape)
    probabilities[:, places] = shares[reached]
    return ScoredRows(population.target, probabilities, counts, is_class_weighted(model))


def _with_square_errors(report: Evaluation, population: Population) -> Evaluation:
    answers, weights = population.answers, population.weights
    assert answers is not None
    squares, centre = square_losses(population.outcomes, answers), mean(answers, weights)
    return replace(
        report,
        error=mean(squares, weights),
        interval=square_loss_interval(squares, weights),
        baseline=mean(square_losses(np.full(1, centre), answers), weights),
        baseline_outcome=centre,
        weight=None if weights is None else float(weights.sum()),
    )


def square_losses(given: Numbers, answers: Numbers) -> Numbers:
    """The square of each row's error, or a DataError if one overflows."""
    with np.errstate(over="ignore"):
        squares = np.square(given - answers)
    if not np.isfinite(squares).all():
        raise DataError(
            "The target is too large for its square error to be held.", "Scale it down."
        )
    return squares
