"""The one place where computed attributes get their values.

Arithmetic is exact on the decimals that cells show, so `a + b > 0.3` is false at 0.1 and 0.2:

>>> a, b = Attribute("a", "number"), Attribute("b", "number")
>>> exact_value(Expression("+", (a, b)), {"a": 0.1, "b": 0.2})
Fraction(3, 10)

Text is compared in lower case unless read with `keep_case`, and unpadded unless `verbatim`.
"""

import math
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.expression import (
    MAX_DIGITS,
    NEGATIVE,
    Expression,
    Operand,
    columns_of,
    kind_of,
)
from logictree.model.scales import EPOCH
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS
from logictree.model.spellings import tidy
from logictree.model.values import Category, Value, plain_text

_MILLION = 10**6
TEXT_FUNCTIONS: dict[str, Callable[[str, str], bool]] = {
    "starts with": str.startswith,
    "ends with": str.endswith,
    "contains": str.__contains__,
}


class Texts(NamedTuple):
    """A column of categories, in which each unlisted value is still itself; -1 is *missing*."""

    codes: NDArray[np.integer[Any]]
    values: Sequence[Category]


Operands: TypeAlias = Mapping[str, NDArray[np.float64] | Texts]
"""By name, the points of each ordered column and the texts of each category."""


class _Ratios(NamedTuple):
    """Fractions of Python's integers. A denominator is positive, or zero for *missing*."""

    numerators: Any
    denominators: Any


def computed_points(
    expression: Expression, columns: Operands, rows: int, keep_case: Collection[str] = ()
) -> NDArray[np.float64]:
    """The point of a computed attribute on each row. `keep_case` names columns read that way."""
    if expression.kind == "boolean":
        return _truths(expression, columns, rows, keep_case).astype(np.float64)
    points = map(_comparable_double, *_exact_values(expression, columns, rows))
    return np.fromiter(points, np.float64, rows)


def exact_value(expression: Expression, row: Mapping[str, Value | None]) -> Fraction | bool | None:
    """The value on one row of columns; None is *missing*."""
    columns = _row_as_columns(expression, row)
    if expression.kind == "boolean":
        return bool(_truths(expression, columns, 1, ())[0])
    (numerator,), (denominator,) = _exact_values(expression, columns, 1)
    return Fraction(numerator, denominator) if denominator else None


def computed_point(expression: Expression, row: Mapping[str, Value | None]) -> float:
    """The point of a computed attribute on one row of columns; NaN is *missing*."""
    return float(computed_points(expression, _row_as_columns(expression, row), 1)[0])


def keeps_case(expression: Expression) -> bool:
    """Whether a comparison of text tells letter cases apart."""
    return any(each.reading.keep_case for each in expression.attributes)


def _row_as_columns(expression: Expression, row: Mapping[str, Value | None]) -> Operands:
    columns: dict[str, NDArray[np.float64] | Texts] = {}
    for attribute in columns_of(expression.attributes):
        value = row[attribute.name]
        if attribute.is_ordered:
            columns[attribute.name] = np.array([attribute.scale.position(value)], np.float64)
        else:
            code = -1 if value is None else 0
            columns[attribute.name] = Texts(np.array([code]), [plain_text(value)])
    return columns


def _truths(
    test: Expression, columns: Operands, rows: int, keep_case: Collection[str]
) -> NDArray[Any]:
    """Whether a comparison or a test of text holds, on each row."""
    if kind_of(test.operands[0]) != "text":
        (a, b), (c, d) = (_exact_values(each, columns, rows) for each in test.operands)
        return np.asarray(COMPARISONS[test.operator](a * d, c * b) & (b != 0) & (d != 0))
    is_exact = keeps_case(test) or any(each.name in keep_case for each in test.attributes)
    fold: Callable[[str], str] = str if is_exact else str.lower

    def cells_of(operand: Operand) -> tuple[NDArray[Any], list[str]]:
        if isinstance(operand, str):
            return np.zeros(rows, np.intp), [fold(operand)]
        assert isinstance(operand, Attribute)
        codes, values = columns[operand.name]
        trim: Callable[[str], str] = str if operand.reading.verbatim else tidy
        return codes, [fold(trim(plain_text(value))) for value in values]

    (codes, texts), (other_codes, others) = map(cells_of, test.operands)
    if test.operator == "=":
        left = np.array([*texts, None], dtype=object)[codes]
        return np.asarray((left == np.array([*others, None], object)[other_codes]) & (codes >= 0))
    passes = TEXT_FUNCTIONS[test.operator]
    return np.asarray(np.array([*(passes(text, others[0]) for text in texts), False])[codes])


def _exact_values(operand: Operand, columns: Operands, rows: int) -> _Ratios:
    if isinstance(operand, Decimal | date):
        number = operand if isinstance(operand, Decimal) else (operand - EPOCH).days
        return _Ratios(*(np.full(rows, each, object) for each in number.as_integer_ratio()))
    if isinstance(operand, Attribute):
        if operand.expression:
            return _exact_values(operand.expression, columns, rows)
        return _shown_decimals(np.asarray(columns[operand.name]))
    assert isinstance(operand, Expression)
    first, *others = (_exact_values(each, columns, rows) for each in operand.operands)
    if operand.operator in (NEGATIVE, "abs"):
        top = -first.numerators if operand.operator == NEGATIVE else abs(first.numerators)
        return _Ratios(top, first.denominators)
    return reduce(partial(_combined_ratios, operand.operator), others, first)


def _combined_ratios(operator: str, left: _Ratios, right: _Ratios) -> _Ratios:
    (a, b), (c, d) = left, right
    if operator == "*":
        return _Ratios(a * c, b * d)
    if operator == "/":
        return _Ratios(np.where(c < 0, -a, a) * d, np.where(d != 0, b * abs(c), 0))
    a, c = a * d, c * b
    combine = {"+": np.add, "-": np.subtract, "min": np.minimum, "max": np.maximum}[operator]
    return _Ratios(combine(a, c), b * d)


def _shown_decimals(points: NDArray[np.float64]) -> _Ratios:
    """Each double as the shortest decimal that reads back to it."""
    with np.errstate(over="ignore", invalid="ignore"):
        millionths = np.rint(points * _MILLION)
        is_short = (abs(millionths) < 10**MAX_DIGITS) & (millionths / _MILLION == points)
    numerators = np.where(is_short, millionths, 0).astype(np.int64).astype(object)
    denominators = np.where(is_short, _MILLION, 0).astype(object)
    for row in np.flatnonzero(~is_short & np.isfinite(points)):
        numerators[row], denominators[row] = Decimal(repr(float(points[row]))).as_integer_ratio()
    return _Ratios(numerators, denominators)


def _comparable_double(numerator: int, denominator: int) -> float:
    """A double that compares with every bound of up to `MAX_DIGITS` digits as the fraction does.

    That is the nearest one, unless it is itself such a bound and the fraction only lies beside it.
    """
    if not denominator:
        return math.nan
    try:
        point = numerator / denominator
    except OverflowError:
        return sys.float_info.max if numerator > 0 else -sys.float_info.max
    if float(short := f"{point:.{MAX_DIGITS}g}") == point:
        top, bottom = Decimal(short).as_integer_ratio()
        if excess := numerator * bottom - top * denominator:
            return math.nextafter(point, math.inf if excess > 0 else -math.inf)
    return point
