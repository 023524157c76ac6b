"""Domains as engines see them, which know no defaults and no declarations."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from logictree.model.condition import Condition, RangeCondition, SetCondition, one_of
from logictree.model.expression import Expression, Operand
from logictree.model.schema import Attribute


def widened(attribute: Attribute) -> Attribute:
    """The attribute with all that its default stands for as values of its own."""
    if attribute.default is None:
        return attribute
    return replace(attribute, nullable=True, open=attribute.kind == "category", default=None)


def with_default(test: Condition) -> Condition:
    """A test on the `widened` attribute, which passes whatever is read as a value that passes."""
    own, wide = test.attribute, widened(test.attribute)
    by_default = own.default is not None and own.default in test
    passing = replace(test, attribute=wide)
    if isinstance(test, SetCondition) and by_default and not own.open:
        passing = ~one_of(wide, (~test).values)
    return passing.with_missing(test.missing if own.nullable else by_default)


def bounded_to(inside: RangeCondition) -> Attribute:
    """A condition's attribute, bounded by the least and the greatest of the values that pass."""
    attribute = inside.attribute
    ends = inside.ends(inside.spans[0])[0], inside.ends(inside.spans[-1])[1]
    bounds: dict[str, Any] = {
        name: attribute.value_at(end)
        for name, end, widest in zip(("low", "high"), ends, attribute.extent, strict=True)
        if end != widest
    }
    return replace(attribute, **bounds)


def divisors_in(expression: Expression) -> Iterator[Operand]:
    """The divisors that may be zero, inner ones first."""
    for operand in expression.operands:
        if isinstance(operand, Expression):
            yield from divisors_in(operand)
    last = expression.operands[-1]
    if expression.operator == "/" and not _is_never_zero(last):
        yield last


def _is_never_zero(operand: Operand) -> bool:
    if isinstance(operand, Attribute):
        return operand.point_of(0) is None
    return isinstance(operand, Decimal) and operand != 0
