"""A model's outcome for every combination of the values and intervals that matter."""

import math
from itertools import product

import numpy as np

from logictree.audit.check.search import require_sound
from logictree.logic.core.compiled import space_of
from logictree.model.condition import Condition, set_bits
from logictree.model.prediction import outcome_array, outcome_points
from logictree.model.tree import Model, Tree
from logictree.model.values import Row, Value
from logictree.runtime.errors import LimitError

MAX_ROWS = 2**16


def truth_rows(model: Model) -> list[Row]:
    """A row for each combination, the last attribute changing fastest, with the outcome last."""
    names = _columns(model)
    space = space_of(model, names)
    cells = [
        [space.condition(place, 1 << bit) for bit in set_bits(field)]
        for place, field in enumerate(space.fields)
    ]
    shape = list(map(len, cells))
    if (rows := math.prod(shape)) > MAX_ROWS:
        size = f"{rows:,}" if rows < 10**15 else f"about 10^{math.log10(rows):.0f}"
        raise LimitError(
            f"The truth table would have {size} rows; the limit is {MAX_ROWS:,}. The formula, the "
            "rules and a shared diagram say the same in less."
        )
    if not isinstance(model, Tree):
        require_sound(model)
    points, repeats = {}, rows
    for name, column in zip(names, cells, strict=True):
        repeats //= len(column)
        points[name] = np.resize(np.repeat(list(map(_point, column)), repeats), rows)
    outcomes = outcome_points(model, points, rows)
    for place, column in enumerate(cells):
        if space.attributes[place].is_ordered:
            grid = outcomes.reshape(math.prod(map(len, cells[:place])), len(column), -1)
            differs = (grid[:, 1:] != grid[:, :-1]).any(axis=(0, 2))
            starts = (
                [True, *(differs | [each.missing for each in column[1:]])]
                if differs.size
                else [True]
            )
            cells[place], outcomes = _merged(column, starts), grid[:, starts].ravel()
    combinations = product(*([_shown(cell) for cell in column] for column in cells))
    header, answers = [*names, model.schema.target.name], outcome_array(model.schema, outcomes)
    return [
        dict(zip(header, (*values, outcome), strict=True))
        for values, outcome in zip(combinations, answers.tolist(), strict=True)
    ]


def _columns(model: Model) -> list[str]:
    """The tested attributes and, unless they are a learned tree's spare columns, all booleans."""
    is_learned, tested = isinstance(model, Tree) and "rows" in model.nodes[0], set(model.tested)
    return [
        name
        for name, attribute in model.schema.items()
        if name in tested or (attribute.kind == "boolean" and not is_learned)
    ]


def _point(cell: Condition) -> float:
    point = cell.attribute.point_of(cell.example()) if cell.has_values else None
    return math.nan if point is None else float(point)


def _merged(intervals: list[Condition], starts: list[bool]) -> list[Condition]:
    """Each interval that does not start a new one, joined to the one before."""
    merged: list[Condition] = []
    for interval, is_start in zip(intervals, starts, strict=True):
        merged.append(interval if is_start else merged.pop() | interval)
    return merged


def _shown(cell: Condition) -> Value | None:
    if not (cell.attribute.is_ordered and cell.has_values):
        return cell.example()
    return "any" if cell.is_full else str(cell)
