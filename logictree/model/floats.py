"""Arithmetic as loaded code does it, in floats, which round.

A model's own arithmetic is exact. If its columns are read with `floats` or `maybe_floats`, a row is
decided both ways, and has no answer where the two differ, as for `a + b > 0.3` at 0.1 and 0.2.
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
from logictree.model.reading import Reading
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS
from logictree.model.values import number_text
from logictree.runtime.errors import DataError

_ON_COLUMNS: dict[str, Callable[..., Any]] = {
    **OPERATIONS,
    **COMPARISONS,
    # As in DuckDB, where a zero divisor gives infinity, or else a NaN that is above every number.
    "/": lambda top, bottom: np.where((top == 0) & (bottom == 0), np.inf, np.divide(top, bottom)),
    "min": np.minimum,
    "max": np.maximum,
}


def is_in_floats(operand: Operand) -> bool:
    """Whether an operand is computed, and only from numbers that are read with `floats`."""
    return _is_computed_from(operand, lambda reading: reading.floats)


def may_be_in_floats(operand: Operand) -> bool:
    """Whether an operand `is_in_floats`, or would be if `maybe_floats` counted too."""
    return _is_computed_from(operand, lambda reading: reading.floats or reading.maybe_floats)


def _is_computed_from(operand: Operand, is_read_so: Callable[[Reading], bool]) -> bool:
    expression = operand.expression if isinstance(operand, Attribute) else operand
    columns = columns_of(expression.attributes) if isinstance(expression, Expression) else []
    return bool(columns) and all(each.is_numeric and is_read_so(each.reading) for each in columns)


def refuse_rounded_rows(
    attributes: Iterable[Attribute],
    table: Table,
    read: ReadRows,
    decide: Callable[[Points], NDArray[np.float64]],
) -> None:
    """Add to the refused rows of `read` those for which `decide` has another outcome in floats."""
    if not (rounding := list(filter(may_be_in_floats, attributes))):
        return
    exact, differs = decide(read.points), np.zeros(table.rows, np.bool_)
    # A model holds x ** 3 as x * x * x, which rounds otherwise, and its source may have either.
    for as_powers in (False, True):
        with np.errstate(all="ignore"):
            points = {e.name: _in_floats(written_out(e), read.points, as_powers) for e in rounding}
        differs |= _differ(decide(read.points | points), exact)
    for refused in read.refused.values():
        differs &= ~refused
    if differs.any():
        row = int(differs.argmax())
        blamed = max(rounding, key=lambda e: _differ(points[e.name][row], read.points[e.name][row]))
        read.refused[blamed] = differs
        read.faults[blamed] = _fault(blamed, read.points, row, table.place(row))


def _differ(one: Any, other: Any) -> Any:
    return ~np.isclose(one, other, rtol=0, atol=0, equal_nan=True)


def _fault(blamed: Attribute, points: Points, row: int, place: str) -> DataError:
    cells = (
        f"{each.text} = {number_text(points[each.name][row])}" for each in columns_of([blamed])
    )
    source, setting = "rounds to floats", "floats"
    if not is_in_floats(blamed):
        source, setting = "may round to floats, or divide by zero to infinity", "maybe_floats"
    return DataError(
        f"In {place}, at {', '.join(cells)}, the answer turns on how `{blamed.text}` is computed: "
        f"the model is exact, but its source {source}.",
        "For the source's answer, run it. For the exact one, save the model as rules and delete "
        f"`read with {setting} true`.",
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
    if operator == "/" and is_in_floats(operand):  # Python raises, and SQLite gives NULL.
        values[1] = np.where(values[1] == 0, np.nan, values[1])
    operation = _ON_COLUMNS[operator]
    found = reduce(operation, values) if values[1:] else operation(values[0])
    return np.nan_to_num(1.0 * found, nan=np.nan)  # No condition takes an infinite point.


def _exponent(product: Operand, base: Operand) -> int:
    """How many factors a product has if they are all `base`, and otherwise 0."""
    if isinstance(product, Expression) and product.operator == "*" and product.operands[1] == base:
        before = _exponent(product.operands[0], base)
        return before + 1 if before else 0
    return int(product == base)
