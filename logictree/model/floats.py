"""Arithmetic as a loaded Python function does it, in floats, which round.

A model's own arithmetic is exact. If its columns are read with `floats`, a row is decided both
ways, and has no answer where the two differ, as they do for `a + b > 0.3` at 0.1 and 0.2.
"""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import Table
from logictree.model.expression import OPERATIONS, Expression, Operand, columns_of, written_out
from logictree.model.points import Points, ReadRows
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS
from logictree.model.values import number_text
from logictree.runtime.errors import DataError

_ON_COLUMNS: dict[str, Callable[..., Any]] = {
    **OPERATIONS,
    **COMPARISONS,
    "/": lambda top, bottom: top / np.where(bottom == 0, np.nan, bottom),
    "min": np.minimum,
    "max": np.maximum,
}


def is_in_floats(operand: Operand) -> bool:
    """Whether an operand is computed, and only from numbers that are read with `floats`."""
    expression = operand.expression if isinstance(operand, Attribute) else operand
    if not isinstance(expression, Expression):
        return False
    columns = columns_of(expression.attributes)
    return bool(columns) and all(each.is_numeric and each.reading.floats for each in columns)


def refuse_rounded_rows(
    attributes: Iterable[Attribute],
    table: Table,
    read: ReadRows,
    decide: Callable[[Points], NDArray[np.float64]],
) -> None:
    """Add to the refused rows of `read` those for which `decide` has another outcome in floats."""
    if not (rounding := list(filter(is_in_floats, attributes))):
        return
    exact, differs = decide(read.points), np.zeros(table.rows, np.bool_)
    # A model holds x ** 3 as x * x * x, which rounds otherwise, and its source may have either.
    for as_powers in (False, True):
        with np.errstate(all="ignore"):
            points = {e.name: _in_floats(written_out(e), read.points, as_powers) for e in rounding}
        differs |= ~np.isclose(decide(read.points | points), exact, 0, 0, equal_nan=True)
    for refused in read.refused.values():
        differs &= ~refused
    if differs.any():
        row = int(differs.argmax())
        blamed = max(
            rounding, key=lambda each: points[each.name][row] != read.points[each.name][row]
        )
        cells = (
            f"{e.text} = {number_text(read.points[e.name][row])}" for e in columns_of([blamed])
        )
        read.refused[blamed] = differs
        read.faults[blamed] = DataError(
            f"In {table.place(row)} ({', '.join(cells)}), the answer turns on how floats round "
            f"`{blamed.text}`: the model's source computes in floats, but a model is exact.",
            "For the source's answer, run it. For the exact one, save the model as rules and "
            "delete `read with floats true`.",
        )


def _in_floats(operand: Operand, points: Points, as_powers: bool) -> Any:
    """The column of an operand's values. `as_powers` takes x * x * x for x ** 3."""
    if isinstance(operand, Decimal):
        return float(operand)
    if isinstance(operand, Attribute):
        return points[operand.name]
    assert isinstance(operand, Expression)
    operator, operands = operand.operator, operand.operands
    if as_powers and (power := _exponent(operand, operands[-1])) > 1:
        return np.float_power(_in_floats(operands[-1], points, as_powers), power)
    values = [_in_floats(each, points, as_powers) for each in operands]
    operation = _ON_COLUMNS[operator]
    return 1.0 * (reduce(operation, values) if values[1:] else operation(values[0]))


def _exponent(product: Operand, base: Operand) -> int:
    """How many factors a product has if they are all `base`, and otherwise 0."""
    if isinstance(product, Expression) and product.operator == "*" and product.operands[1] == base:
        before = _exponent(product.operands[0], base)
        return before + 1 if before else 0
    return int(product == base)
