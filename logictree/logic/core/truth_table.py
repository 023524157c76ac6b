"""A model's outcome for every combination of the values and intervals that matter."""

import math
from collections.abc import Mapping, Sequence
from itertools import compress, product

import numpy as np
from numpy.typing import NDArray

from logictree.logic.core.compiled import conditions_of
from logictree.logic.core.soundness import require_no_conflict
from logictree.logic.core.space import Space
from logictree.model.condition import Condition, anything, set_bits
from logictree.model.formula import Formula, conditions_in, truth
from logictree.model.prediction import outcome_array, outcome_points
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree, rules_behind
from logictree.model.values import Row, Value
from logictree.runtime.errors import LimitError

MAX_ROWS = 2**16
MAX_LINKED_ROWS = 2**12
"""Where attributes are computed from others, a solver has to say which rows can occur."""

_IMPOSSIBLE, _DONT_CARE, _ANSWERED = 0, 1, 2


def truth_rows(model: Model, steps: Mapping[str, Formula]) -> list[Row]:
    """A row for each combination that can occur, the last attribute changing fastest."""
    dont_care = getattr(rules_behind(model), "dont_care", None)
    shown = [*steps.values()] if dont_care is None else [*steps.values(), dont_care]
    space = _space(model, list(conditions_in(*shown)))
    bits = [[1 << bit for bit in set_bits(field)] for field in space.fields]
    cells = [[space.condition(place, bit) for bit in each] for place, each in enumerate(bits)]
    rows = _row_count(space)
    if isinstance(model, RuleSet):
        require_no_conflict(model)
    possible = np.ones(rows, np.bool_)
    if space.links:
        possible[:] = [space.is_possible(sum(corner)) for corner in product(*bits)]
    points, repeats = {}, rows
    for attribute, column in zip(space.attributes, cells, strict=True):
        repeats //= len(column)
        every = np.resize(np.repeat(list(map(_point, column)), repeats), rows)
        points[attribute.name] = every[possible]
    count = int(possible.sum())
    # For each row: its state, whether it has an outcome, the outcome's point, and each step.
    results = np.zeros((rows, 3 + len(steps)))
    outcomes = outcome_points(model, points, count, gaps=True)
    is_free = np.zeros(count) if dont_care is None else truth(dont_care, points, count)
    results[possible] = np.column_stack(
        [
            np.where(is_free, _DONT_CARE, _ANSWERED),
            ~np.isnan(outcomes),
            np.nan_to_num(outcomes),
            *(truth(step, points, count) for step in steps.values()),
        ]
    )
    results = _with_intervals_joined(cells, results)
    states, has_outcome, chosen = results[:, :3].T
    answers = outcome_array(model.schema, np.where(has_outcome, chosen, np.nan)).tolist()
    answers = [
        "-" if state == _DONT_CARE else each for state, each in zip(states, answers, strict=True)
    ]
    combinations = product(*([_shown(cell) for cell in column] for column in cells))
    header = [*space.place, *steps, model.schema.target.name]
    table = [
        dict(zip(header, (*values, *truths, answer), strict=True))
        for values, truths, answer in zip(
            combinations, (results[:, 3:] > 0).tolist(), answers, strict=True
        )
    ]
    return list(compress(table, states != _IMPOSSIBLE))


def _space(model: Model, also: Sequence[Condition]) -> Space:
    """The tested attributes and, unless they are a learned tree's spare columns, all booleans."""
    tests = [*conditions_of(model), *also]
    is_learned = isinstance(model, Tree) and "rows" in model.nodes[0]
    tested = {test.attribute.name: test.attribute for test in tests}
    listed = {
        name: attribute
        for name, attribute in model.schema.items()
        if name in tested or (attribute.kind == "boolean" and not is_learned)
    }
    return Space(map(anything, (listed | tested).values()), tests)


def _row_count(space: Space) -> int:
    rows, most = math.prod(space.sizes), MAX_LINKED_ROWS if space.links else MAX_ROWS
    if rows > most:
        size = f"{rows:,}" if rows < 10**15 else f"about 10^{math.log10(rows):.0f}"
        raise LimitError(
            f"The truth table would have {size} rows; the limit is {most:,}.",
            "The formula, the rules and a shared diagram say the same in less.",
        )
    return rows


def _with_intervals_joined(
    cells: list[list[Condition]], results: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The results once each interval that changes none is joined, in `cells`, to the one before."""
    for place, column in enumerate(cells):
        if not column[0].attribute.is_ordered:
            continue
        grid = results.reshape(math.prod(map(len, cells[:place])), len(column), -1)
        differs = (grid[:, 1:] != grid[:, :-1]).any(axis=(0, 2)).tolist()
        starts = [
            True,
            *(each or cell.missing for each, cell in zip(differs, column[1:], strict=True)),
        ]
        cells[place] = []
        for interval, is_start in zip(column, starts, strict=True):
            cells[place].append(interval if is_start else cells[place].pop() | interval)
        results = grid[:, starts].reshape(-1, results.shape[1])
    return results


def _point(cell: Condition) -> float:
    point = cell.attribute.point_of(cell.example()) if cell.has_values else None
    return math.nan if point is None else float(point)


def _shown(cell: Condition) -> Value | None:
    if not (cell.attribute.is_ordered and cell.has_values):
        return cell.example()
    return "any" if cell.is_full else str(cell)
