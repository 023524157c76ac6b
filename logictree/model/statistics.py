"""Counts, means and variances of the rows that reach each of a model's nodes or rules."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Column, Examples, Table
from logictree.model.points import Mask, Points, note_defaults
from logictree.model.prediction import UNKNOWN, answer_rows
from logictree.model.routing import leaves_reached
from logictree.model.schema import Attribute
from logictree.model.tree import Model, Tree, build_tree, edges_in
from logictree.model.values import Outcome, name_text, some_of, value_text
from logictree.runtime.errors import (
    DataError,
    LimitError,
    LogicTreeError,
    counted,
    note,
    require_choice,
)

MAX_COUNTS = 100_000_000
_OF_PROBABILITIES = ("class_weight", "increasing", "decreasing")

Statistics: TypeAlias = dict[str, Any]
"""`rows` and, if their answers are known, `counts` by class or a `mean` and a `variance`.

Where rows have weights, all of these go by weight, and `samples` is the number of rows.
"""


class Population(NamedTuple):
    """A table's rows as a model reads them, with the right answers if the table has them."""

    table: Table
    points: Points
    target: Attribute
    """The model's target, with any further classes of the table sorted in among its own."""
    outcomes: NDArray[np.float64]
    """What the model gives, as points of its own target; NaN is no answer."""
    refused: Mask
    """The rows with a cell that the model does not accept. Their points mean nothing."""
    defaulted: dict[Attribute, Mask]
    """The rows that each attribute's default stands for."""
    fault: LogicTreeError | None
    """Why some row of the whole table has no answer, if any has none."""
    answers: NDArray[np.float64] | None = None
    """The right answers, as points of `target`."""
    weights: NDArray[np.float64] | None = None

    @property
    def unanswered(self) -> Mask:
        """The rows that are refused, or that fall in a gap."""
        return np.isnan(self.outcomes)

    @property
    def answered_by_default(self) -> Mask:
        """The rows that have an answer only because some default stands for a cell."""
        rows = np.zeros(self.table.rows, dtype=np.bool_)
        for mask in self.defaulted.values():
            rows |= mask
        return rows & ~self.unanswered

    def weighted(self, weights: NDArray[Any] | None) -> "Population":
        """The population with these weights of its rows, if there are any."""
        return self if weights is None else self._replace(weights=weights.astype(np.float64))

    def only(self, kept: Mask) -> "Population":
        """The population of just these rows."""
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        return self._replace(
            table=self.table.take(rows),
            points={name: column[rows] for name, column in self.points.items()},
            outcomes=self.outcomes[rows],
            refused=self.refused[rows],
            defaulted={attribute: mask[rows] for attribute, mask in self.defaulted.items()},
            answers=None if self.answers is None else self.answers[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def accepted(self) -> "Population":
        """The population without the rows that have a cell which the model refuses.

        Notes say how many are left out, and how many are read through a default.
        """
        if self.fault and self.refused.all():
            raise self.fault
        if self.fault and (refused := int(self.refused.sum())):
            note(f"Left out: {counted(refused, 'row')} with no answer. " + self.fault.cause)
        note_defaults({each: int(rows.sum()) for each, rows in self.defaulted.items()})
        return self.only(~self.refused)._replace(defaulted={})


def population_of(model: Model, rows: Examples | Table, unknown: str = "default") -> Population:
    """The rows as the model reads and answers them. With `unknown="error"`, all must get one."""
    require_choice("unknown", unknown, UNKNOWN)
    table, target = rows.inputs if isinstance(rows, Examples) else rows, model.schema.target
    if not table.rows:
        raise DataError("The table has no rows to count.")
    given = answer_rows(model, table, use_defaults=unknown != "error")
    fault = next(iter(given.faults().values()), None)
    if fault and unknown == "error":
        raise fault
    refused = given.unanswered & ~given.gaps
    found = Population(
        table, given.read.points, target, given.outcomes, refused, given.read.defaulted, fault
    )
    if not isinstance(rows, Examples):
        return found
    answers, found = rows.target, found.weighted(rows.weights)
    if isinstance(answers, CategoryColumn) == model.schema.is_regression:
        gives = "numbers" if model.schema.is_regression else "classes"
        raise DataError(
            f"The model gives {gives}, but {name_text(answers.name)} does not hold {gives}."
        )
    if isinstance(answers, CategoryColumn):
        present = [answers.values[at] for at in np.unique(answers.cells)]
        if strangers := [each for each in present if target.index_of(each) is None]:
            name, named = name_text(target.name), some_of(list(map(value_text, strangers)))
            note(f"{name}: the model never gives {named}; those rows count as wrong.")
            target = replace(target, kind="category", values=(*target.values, *strangers))
    return found._replace(target=target, answers=answer_points(target, answers))


def answer_points(target: Attribute, answers: Column) -> NDArray[np.float64]:
    """Each row's answer as a point of the target; NaN for a class that the target lacks."""
    if not isinstance(answers, CategoryColumn):
        return answers.cells
    places = np.array([target.index_of(each) for each in answers.values], dtype=np.float64)
    return places[answers.cells]


def class_counts(
    population: Population, groups: NDArray[np.integer[Any]], size: int
) -> NDArray[Any]:
    """The rows, or their weight, of each class in each of `size` groups."""
    assert population.answers is not None
    classes = len(population.target.values)
    if size * classes > MAX_COUNTS:
        raise LimitError(
            f"{size:,} nodes or rules and {classes:,} classes are too many to count; the "
            f"limit on their product is {MAX_COUNTS:,}."
        )
    cells = groups.astype(np.intp) * classes + population.answers.astype(np.intp)
    return _sums(cells, population.weights, size * classes).reshape(size, classes)


def _sums(groups: NDArray[np.integer[Any]], weights: Any, size: int) -> NDArray[Any]:
    """Each group's rows or weight, as integers if all are whole."""
    sums = np.bincount(groups, weights, size)
    is_whole = sums.max(initial=0) < 2**53 and not (sums % 1).any()
    return sums.astype(np.int64) if is_whole else sums


def statistics_by_group(
    population: Population, groups: NDArray[np.integer[Any]], size: int
) -> list[Statistics]:
    """The statistics of each of `size` groups, given the group of each row."""
    answers, weights = population.answers, population.weights
    rows = _sums(groups, weights, size)
    found: list[Statistics] = [{"rows": each} for each in rows.tolist()]
    if weights is not None:
        for each, samples in zip(found, _sums(groups, None, size).tolist(), strict=True):
            each["samples"] = samples
    if answers is None:
        return found
    if population.target.values:
        counts = class_counts(population, groups, size).tolist()
        return [each | {"counts": tuple(own)} for each, own in zip(found, counts, strict=True)]
    scale = 1.0 if weights is None else weights
    with np.errstate(over="ignore", invalid="ignore"):
        shares, means = scale / rows[groups], np.bincount(groups, scale * answers, size) / rows
        means = np.where(np.isfinite(means), means, np.bincount(groups, shares * answers, size))
        variances = np.bincount(groups, shares * (answers - means[groups]) ** 2, size)
    variances = np.fmin(variances, sys.float_info.max)
    for group in np.flatnonzero(rows).tolist():
        found[group].update(mean=float(means[group]), variance=float(variances[group]))
    return found


def pooled(parts: Sequence[Statistics]) -> Statistics:
    """The statistics of several groups taken together."""
    whole: Statistics = {"rows": (rows := sum(part["rows"] for part in parts))}
    if any("samples" in part for part in parts):
        whole["samples"] = sum(part.get("samples", 0) for part in parts)
    if all("counts" in part for part in parts):
        whole["counts"] = tuple(map(sum, zip(*(part["counts"] for part in parts), strict=True)))
    if spreads := [
        (p["rows"] / rows, p["mean"], p.get("variance", 0.0))
        for p in parts
        if p["rows"] and "mean" in p
    ]:
        whole["mean"] = mean = math.fsum(share * own for share, own, _ in spreads)
        total = sum(
            share * (variance + (own - mean) * (own - mean)) for share, own, variance in spreads
        )
        whole["variance"] = min(total, sys.float_info.max)
    return whole


def refitted(tree: Tree, population: Population) -> Tree:
    """The tree with the same tests and outcomes, and the statistics of other rows."""
    population = population.accepted()
    reached = leaves_reached(tree, population.points, population.table.rows)
    nodes = statistics_by_group(population, reached, len(tree))
    for node in reversed(range(len(tree))):
        if children := [nodes[child] for child in tree.successors(node)]:
            nodes[node] = {"attribute": tree.nodes[node]["attribute"], **pooled(children)}
        else:
            nodes[node] = {"outcome": tree.nodes[node]["outcome"], **nodes[node]}
    is_labelled = population.answers is not None
    schema = replace(tree.schema, target=population.target) if is_labelled else tree.schema
    # Settings that shaped the old probabilities would claim what these rows need not bear out.
    settings = tree.graph.get("learning", {})
    kept = {name: value for name, value in settings.items() if name not in _OF_PROBABILITIES}
    return build_tree(schema, nodes, edges_in(tree), kept)


def precision(rows: Statistics, target: Attribute, outcome: Outcome | None) -> float | None:
    """The share of some rows whose class is the outcome; None if there are none."""
    total = sum(rows.get("counts", ()))
    return (
        rows["counts"][target.index_of(outcome)] / total if total and outcome is not None else None
    )


def rmse(rows: Statistics, outcome: Outcome | None) -> float | None:
    """The root mean square error of giving some rows the outcome; None if there are none."""
    if outcome is None or not (rows["rows"] and "variance" in rows):
        return None
    return math.hypot(math.sqrt(rows["variance"]), rows["mean"] - float(outcome))
