"""Columns, expressions and conditions as z3's terms.

A column of numbers is a real variable, although a cell can only be a double. So what z3 rules out
is impossible, but what it allows may be no row; `rows` settles that.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeGuard

import z3

from logictree.logic.core.theory.texts import TextTerms, among
from logictree.model.condition import Condition, RangeCondition, SetCondition, set_bits
from logictree.model.expression import NEGATIVE, Expression, Operand, kind_of
from logictree.model.scales import EPOCH
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS


class _Ratio(NamedTuple):
    """A number as a fraction whose bottom is positive unless it is *missing*.

    Nothing is divided, so `debt / income > 0.45` stays linear.
    """

    top: Any
    bottom: Any
    missing: Any
    may_be_negative: bool = True


def shown_decimal(point: float) -> Fraction:
    """The number that a cell with this double shows, which is what arithmetic works on."""
    return Fraction(repr(float(point)))


class Terms:
    """The variables of some columns, and the formulas over them."""

    def __init__(self, columns: Mapping[str, Condition], computed: Sequence[Attribute]) -> None:
        """`columns` holds each column's domain."""
        # A context of its own makes the answers independent of earlier proofs and of threads.
        self.context = context = z3.Context()
        self._false = z3.BoolVal(False, context)
        self.points: dict[str, Any] = {}
        """Each column's variable: a number, or the index of a category."""
        self.missing: dict[str, Any] = {}
        self.facts: list[Any] = []
        """What holds on every row."""
        self._never_negative = {
            name
            for name, each in columns.items()
            if each.attribute.is_ordered and each.attribute.extent[0] >= 0
        }
        self._ratios: dict[Expression, _Ratio] = {}
        for name, domain in columns.items():
            self._declare(name, domain.attribute)
        attributes = {name: domain.attribute for name, domain in columns.items()}
        tests = [each.expression for each in computed if _is_about_text(each.expression)]
        self.texts = TextTerms(attributes, self.points, tests, context)
        self.facts += self.texts.facts
        self.facts += map(self.passes, columns.values())

    def _declare(self, name: str, attribute: Attribute) -> None:
        is_real, number = attribute.kind == "number", len(self.points)
        self.points[name] = point = (z3.Real if is_real else z3.Int)(f"x{number}", self.context)
        self.missing[name] = self._false
        if attribute.nullable:
            self.missing[name] = z3.Bool(f"missing{number}", self.context)
        if not attribute.is_ordered:
            self.facts += [point >= 0, point < attribute.width]
            return
        least, greatest = map(shown_decimal, attribute.extent)
        if not is_real or attribute.low is not None:
            self.facts.append(point >= self.constant(least))
        if not is_real or attribute.high is not None:
            self.facts.append(point <= self.constant(greatest))

    def constant(self, number: Fraction) -> Any:
        if number.denominator == 1:
            return z3.IntVal(number.numerator, self.context)
        return z3.RealVal(str(number), self.context)

    def passes(self, test: Condition) -> Any:
        """The formula for "the row passes this condition"."""
        attribute = test.attribute
        if attribute.expression and isinstance(test, SetCondition):
            holds = self._holds(attribute.expression)
            return z3.Or(
                holds if True in test else self._false,
                z3.Not(holds) if False in test else self._false,
            )
        value = self._ratio(attribute)
        if isinstance(test, SetCondition):
            inside = among(value.top, set_bits(test.members))
        else:
            assert isinstance(test, RangeCondition)
            spans = [self._within(value, test, span) for span in test.spans]
            inside = spans[0] if len(spans) == 1 else z3.Or(self._false, *spans)
        if value.missing is self._false:
            return inside
        return (
            z3.Or(value.missing, inside) if test.missing else z3.And(z3.Not(value.missing), inside)
        )

    def _within(self, value: _Ratio, test: RangeCondition, span: tuple[float, float]) -> Any:
        bounds = []
        for sign, bound in test.bounds(span):
            limit = self.constant(shown_decimal(test.attribute.scale.position(bound) or 0.0))
            bounds.append(COMPARISONS[sign](value.top, _times(limit, value.bottom)))
        return bounds[0] if len(bounds) == 1 else z3.And(*bounds, self.context)

    def _holds(self, test: Expression) -> Any:
        if _is_about_text(test):
            present = [z3.Not(self.missing[each.name]) for each in test.attributes]
            return z3.And(self.texts.holds(test), *present)
        left, right = map(self._ratio, test.operands)
        return z3.And(
            COMPARISONS[test.operator](
                _times(left.top, right.bottom), _times(right.top, left.bottom)
            ),
            z3.Not(left.missing),
            z3.Not(right.missing),
        )

    def _ratio(self, operand: Operand) -> _Ratio:
        """An operand's value as a fraction of z3 terms."""
        if isinstance(operand, Decimal | date):
            number = operand if isinstance(operand, Decimal) else (operand - EPOCH).days
            return _Ratio(self.constant(Fraction(number)), None, self._false)
        if isinstance(operand, Attribute):
            if operand.expression:
                return self._ratio(operand.expression)
            return _Ratio(
                self.points[operand.name],
                None,
                self.missing[operand.name],
                operand.name not in self._never_negative,
            )
        assert isinstance(operand, Expression)
        if operand not in self._ratios:
            self._ratios[operand] = self._worked_out(operand)
        return self._ratios[operand]

    def _worked_out(self, expression: Expression) -> _Ratio:
        operator, (first, *others) = expression.operator, map(self._ratio, expression.operands)
        if operator == NEGATIVE:
            return _Ratio(-first.top, first.bottom, first.missing)
        if operator == "abs":
            return _Ratio(z3.Abs(first.top), first.bottom, first.missing, may_be_negative=False)
        divisor = expression.operands[-1]
        if operator == "/" and isinstance(divisor, Decimal) and divisor:
            return _Ratio(
                first.top * self.constant(1 / Fraction(divisor)), first.bottom, first.missing
            )
        return reduce(lambda left, right: _applied(operator, left, right), others, first)


def _applied(operator: str, left: _Ratio, right: _Ratio) -> _Ratio:
    """The fraction that an arithmetic operator makes of two others."""
    missing = z3.Or(left.missing, right.missing)
    if operator == "*":
        return _Ratio(left.top * right.top, _times(left.bottom, right.bottom), missing)
    if operator == "/":
        top, bottom = left.top, right.top
        if right.may_be_negative:
            top, bottom = z3.If(bottom < 0, -top, top), z3.Abs(bottom)
        missing = z3.Or(missing, right.top == 0)
        return _Ratio(_times(top, right.bottom), _times(bottom, left.bottom), missing)
    a, b, bottom = left.top, right.top, left.bottom
    if bottom is None or right.bottom is None or not bottom.eq(right.bottom):
        a, b, bottom = _times(a, right.bottom), _times(b, bottom), _times(bottom, right.bottom)
    if operator in ("min", "max"):
        return _Ratio(z3.If(a < b if operator == "min" else a > b, a, b), bottom, missing)
    return _Ratio(a + b if operator == "+" else a - b, bottom, missing)


def _times(left: Any, right: Any) -> Any:
    """The product of two terms, where None stands for 1."""
    if left is None or right is None:
        return right if left is None else left
    return left * right


def _is_about_text(expression: Expression | None) -> TypeGuard[Expression]:
    return expression is not None and kind_of(expression.operands[0]) == "text"
