"""What a table's rows say about a model's nodes or rules: the labels of a learned node."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Examples, Table
from logictree.model.points import Points, read_points
from logictree.model.prediction import tested_attributes
from logictree.model.routing import leaves_reached
from logictree.model.schema import Attribute
from logictree.model.tree import Model, Tree, build_tree, edges_in
from logictree.model.values import Outcome, name_text, some_of, value_text
from logictree.runtime.errors import DataError, LimitError, note

MAX_COUNTS = 100_000_000
_OF_PROBABILITIES = ("class_weight", "increasing", "decreasing")

Statistics: TypeAlias = dict[str, Any]
"""`rows` and, if their answers are known, `counts` by class or a `mean` and a `variance`.

Where rows have weights, all of these go by weight, and `samples` is the number of rows.
"""


class Population(NamedTuple):
    """A table's rows as points, with their answers as points of `target` if it has any."""

    table: Table
    points: Points
    target: Attribute
    """The model's target, with any further classes that the table has."""
    answers: NDArray[np.float64] | None = None
    weights: NDArray[np.float64] | None = None


def population_of(model: Model, rows: Examples | Table, unknown: str = "default") -> Population:
    table, target = rows.inputs if isinstance(rows, Examples) else rows, model.schema.target
    if not table.rows:
        raise DataError("The table has no rows to count.")
    found = Population(table, read_points(tested_attributes(model), table, unknown), target)
    if not isinstance(rows, Examples):
        return found
    answers = rows.target
    if rows.weights is not None:
        found = found._replace(weights=rows.weights.astype(np.float64))
    if isinstance(answers, CategoryColumn) == model.schema.is_regression:
        gives = "numbers" if model.schema.is_regression else "classes"
        raise DataError(
            f"The model gives {gives}, but {name_text(answers.name)} does not hold {gives}."
        )
    if not isinstance(answers, CategoryColumn):
        return found._replace(answers=answers.cells)
    present = [answers.values[at] for at in np.unique(answers.cells)]
    if strangers := [each for each in present if target.index_of(each) is None]:
        named = some_of(list(map(value_text, strangers)))
        note(f"{name_text(target.name)}: the model never gives {named}; those rows count as wrong.")
        target = replace(target, kind="category", values=(*target.values, *strangers))
    places = np.array([target.index_of(each) for each in answers.values], dtype=float)
    return found._replace(target=target, answers=places[answers.cells])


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
    is_whole = sums.max() < 2**53 and not (sums % 1).any()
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
        (p["rows"] / rows, p["mean"], p["variance"]) for p in parts if p["rows"] and "mean" in p
    ]:
        whole["mean"] = mean = math.fsum(share * own for share, own, _ in spreads)
        total = sum(
            share * (variance + (own - mean) * (own - mean)) for share, own, variance in spreads
        )
        whole["variance"] = min(total, sys.float_info.max)
    return whole


def refitted(tree: Tree, population: Population) -> Tree:
    """The tree with the same tests and outcomes, and the statistics of other rows."""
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


def precision(rows: Statistics, target: Attribute, outcome: Outcome) -> float | None:
    """The share of some rows whose class is the outcome; None if there are none."""
    total = sum(rows.get("counts", ()))
    return rows["counts"][target.index_of(outcome)] / total if total else None


def rmse(rows: Statistics, outcome: Outcome) -> float | None:
    """The root mean square error of giving some rows the outcome; None if there are none."""
    if not (rows["rows"] and "variance" in rows):
        return None
    return math.hypot(math.sqrt(rows["variance"]), rows["mean"] - float(outcome))
