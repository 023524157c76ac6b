"""The rows that a model refuses because its source, which computes in floats, would round."""

import math
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from logictree.audit.restating import needed_columns
from logictree.model.arithmetic import computed_point
from logictree.model.columns import Table
from logictree.model.floats import may_be_in_floats, refuse_rounded_rows
from logictree.model.points import Points, ReadRows
from logictree.model.prediction import outcome_points, tested_attributes
from logictree.model.schema import Attribute
from logictree.model.tree import Model
from logictree.model.values import Row, Value


def rounded_rows(model: Model, points: Points, rows: int, place: Callable[[int], str]) -> ReadRows:
    """The points, with each row refused that `predict` would refuse for how floats round."""
    read = ReadRows(points)
    refuse_rounded_rows(
        tested_attributes(model),
        Table([], rows, place),
        read,
        lambda each: outcome_points(model, each, rows, place, gaps=True),
    )
    return read


def rounding_test(model: Model) -> Callable[[Row], bool] | None:
    """A test of whether a whole row is refused for how floats round; None if no row can be."""
    if not any(map(may_be_in_floats, model.schema.computed)):
        return None
    return lambda row: bool(rounded_rows(model, points_of_rows(model, [row]), 1, str).refused)


def require_unrounded(model: Model, row: Row) -> None:
    """Raise as `predict` does, if a row has all the columns and is refused for how floats round."""
    if rounding_test(model) and all(name in row for name in needed_columns(model)):
        read = rounded_rows(model, points_of_rows(model, [row]), 1, lambda _: "the row")
        for fault in read.faults.values():
            raise fault


def points_of_rows(model: Model, rows: list[Row]) -> Points:
    """The points of all that a model tests, on rows of its own values."""
    return {each.name: _points(each, rows) for each in tested_attributes(model)}


def _points(attribute: Attribute, rows: list[Row]) -> NDArray[np.float64]:
    if attribute.expression:
        return np.array([computed_point(attribute.expression, row) for row in rows])

    @lru_cache(maxsize=None, typed=True)
    def point_of(value: Value | None) -> float | None:
        return math.nan if value is None else attribute.point_of(value)

    return np.fromiter(map(point_of, map(itemgetter(attribute.name), rows)), np.float64)
