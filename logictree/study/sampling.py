"""Random rows from a model's domains, labelled by the model."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from logictree.learning.attributes import column_of
from logictree.logic.core.compiled import conditions_of
from logictree.model.columns import Table
from logictree.model.condition import RangeCondition
from logictree.model.ensemble import Ensemble
from logictree.model.prediction import checked_answers
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Model
from logictree.model.values import Row, Value
from logictree.runtime.errors import LimitError

MAX_SAMPLE_CELLS = 25_000_000
MISSING_SHARE = 0.1
"""How often a number, a date or a time is missing, where it may be."""


def sample_rows(model: Model, rows: int, seed: int) -> list[Row]:
    """Rows with every attribute drawn on its own, and the model's outcome last."""
    columns = len(model.schema.columns) + 1
    if rows * columns > MAX_SAMPLE_CELLS:
        raise LimitError(
            f"{rows:,} rows of {columns:,} columns are past the limit of "
            f"{MAX_SAMPLE_CELLS:,} cells in a sample. Draw several, each with its own seed."
        )
    random, bounds = np.random.default_rng(seed), _tested_bounds(model)
    attributes = [_with_tested_texts(each, model.schema) for each in model.schema.columns]
    points = {each.name: _draw(each, bounds[each.name], rows, random) for each in attributes}
    typed = [column_of(each, points[each.name]) for each in attributes]
    outcomes = checked_answers(model, Table(typed, rows, lambda _: "a sampled row")).outcomes
    cells = [_values(each, points[each.name]) for each in attributes]
    cells.append(_values(model.schema.target, outcomes))
    names = [each.name for each in (*attributes, model.schema.target)]
    return [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]


def _with_tested_texts(column: Attribute, schema: Schema) -> Attribute:
    """An open category that also lists the texts which `ends with` and its kin look for in it."""
    tests = (each.expression.operands for each in schema.computed if each.expression)
    texts = [
        text for own in tests if column in own for text in own if isinstance(text, str) and text
    ]
    return replace(column, values=(*column.values, *texts)) if column.open and texts else column


def _tested_bounds(model: Model) -> dict[str, set[float]]:
    """The points that each ordered attribute is compared with, as the rules would show them."""
    bounds: dict[str, set[float]] = defaultdict(set)
    for test in model.tests if isinstance(model, Ensemble) else conditions_of(model):
        if isinstance(test, RangeCondition):
            values = [value for span in test.spans for _, value in test.bounds(span)]
            points = map(test.attribute.point_of, values)
            bounds[test.attribute.name].update(point for point in points if point is not None)
    return bounds


def _draw(
    attribute: Attribute, bounds: set[float], rows: int, random: np.random.Generator
) -> NDArray[np.float64]:
    """Random points from an attribute's domain, given the `bounds` that the model tests."""
    if not attribute.is_ordered:
        drawn = random.integers(attribute.width + attribute.nullable, size=rows)
        return np.where(drawn == attribute.width, np.nan, drawn)
    low, high = _range(attribute, bounds)
    if not attribute.scale.is_whole:
        along = random.random(rows)
        points = _rounded(low * (1 - along) + high * along, sorted({low, high, *bounds}))
        points = points.clip(low, high)
    else:
        whole = random.integers(math.ceil(low), math.floor(high), size=rows, endpoint=True)
        points = whole.astype(np.float64)
        for step in attribute.scale.round_steps:
            if all(landmark % step == 0 for landmark in (low, *bounds)):
                points -= points % step
    if attribute.nullable:
        points[random.random(rows) < MISSING_SHARE] = np.nan
    return points


def _range(attribute: Attribute, bounds: set[float]) -> tuple[float, float]:
    """The range to draw from: as declared, with an open end a little past all that is tested."""
    least, greatest = attribute.extent
    declared = (
        attribute.point_of(each) for each in (attribute.low, attribute.high, attribute.default)
    )
    known = sorted({*bounds, *(point for point in declared if point is not None)})
    known = known or [attribute.scale.usual]
    half = known[-1] / 2 - known[0] / 2
    # A number that stands alone shows its own magnitude, which a date's point does not.
    margin = half or ((abs(known[0]) or 1.0) if attribute.is_numeric else 0.0)
    margin = max(margin, attribute.scale.margin)
    return max(least, known[0] - margin), min(greatest, known[-1] + margin)


def _rounded(points: NDArray[np.float64], landmarks: list[float]) -> NDArray[np.float64]:
    """The points rounded to few digits, but with a hundred or more steps between landmarks."""
    gap = min((high / 2 - low / 2 for low, high in pairwise(landmarks)), default=0.0)
    if gap == 0:
        return points
    digits = 2 - math.floor(math.log10(gap) + math.log10(2))
    return np.array([round(point, max(digits, 0)) for point in points.tolist()], dtype=np.float64)


def _values(attribute: Attribute, points: NDArray[np.float64]) -> list[Value | None]:
    distinct, places = np.unique(points, return_inverse=True)
    values = [
        None if math.isnan(point) else attribute.value_at(point) for point in distinct.tolist()
    ]
    return [values[place] for place in places.tolist()]
