"""Python's tests as formulas, each with the rows on which Python raises instead of answering."""

import ast
from collections.abc import Mapping
from decimal import Decimal
from functools import reduce
from typing import Any, NamedTuple

from logictree.formats.branches import may_hold
from logictree.formats.python.function_flow import is_test
from logictree.formats.python.function_source import refusal
from logictree.model.computed import compared
from logictree.model.condition import compare, is_missing, one_of
from logictree.model.expression import MIRRORED, NEGATIVE, Expression, Operand
from logictree.model.formula import FALSE, TRUE, Formula, all_of, any_of, negation
from logictree.model.limits import MAX_INTEGER
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS

_ORDERS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_SIGNS = {**_ORDERS, ast.Eq: "=", ast.In: "in", ast.Is: "is"}
_OPPOSITES = {ast.NotEq: "=", ast.NotIn: "in", ast.IsNot: "is"}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_TEXT_TESTS = {"startswith": "starts with", "endswith": "ends with"}
_POWERS = (1, 2, 3, 4)


class Test(NamedTuple):
    holds: Formula
    """Its value on the rows where Python does not raise."""
    raises: Formula = FALSE


class Translator:
    """Turns the expressions of a function into formulas, given its parameters' attributes."""

    def __init__(self, attributes: Mapping[str, Attribute]) -> None:
        self.attributes = attributes

    def test(self, code: ast.expr) -> Test:
        """What `if code` asks."""
        match code:
            case ast.Constant(value):
                return Test(TRUE if value else FALSE)
            case ast.UnaryOp(ast.Not(), operand):
                return _negated(self.test(operand))
            case ast.BoolOp(ast.And(), operands):
                return _all([self.test(operand) for operand in operands])
            case ast.BoolOp(_, operands):
                return _any([self.test(operand) for operand in operands])
            case ast.Compare(left, [sign], [right]) if type(sign) in _OPPOSITES:
                return _negated(self._comparison(left, _OPPOSITES[type(sign)], right, code))
            case ast.Compare(left, [sign], [right]):
                return self._comparison(left, _SIGNS[type(sign)], right, code)
            case ast.Call(ast.Attribute(text, method), [affix]):
                affixes = affix.elts if isinstance(affix, ast.Tuple) else [affix]
                return _any([self._text_test(text, _TEXT_TESTS[method], a, code) for a in affixes])
            case ast.Name(name):
                attribute = self.attributes[name]
                empty: Any = {"boolean": False, "category": ""}.get(attribute.kind, 0)
                return Test((~one_of(attribute, [empty])).with_missing(False))
        return _negated(self._comparison(code, "=", ast.Constant(0), code))

    def raises(self, code: ast.expr) -> Formula:
        """The rows on which computing a value raises."""
        match code:
            case ast.Name() | ast.Constant():
                return FALSE
            case ast.Tuple(items):
                return any_of(map(self.raises, items))
        return self.test(code).raises

    def _comparison(self, left: ast.expr, sign: str, right: ast.expr, code: ast.expr) -> Test:
        """The test `left sign right`, where the sign may be `in` or `is`. Errors quote `code`."""
        if sign == "in":
            return self._membership(left, right, code)
        if isinstance(left, ast.Constant) and not isinstance(right, ast.Constant):
            left, sign, right = right, MIRRORED.get(sign, sign), left
        if sign == "is":
            if not (isinstance(right, ast.Constant) and isinstance(right.value, bool | None)):
                raise refusal(code, "asks whether two objects are one.", "Compare them with ==.")
            if isinstance(left, ast.Constant):
                return Test(TRUE if left.value is right.value else FALSE)
            sign = "="
        match left, right:
            case ast.Constant(one), ast.Constant(other):
                try:
                    return Test(TRUE if COMPARISONS[sign](one, other) else FALSE)
                except TypeError:
                    return Test(FALSE, TRUE)
            case _, ast.Constant(None) if sign != "=":
                return Test(FALSE, TRUE)
            case ast.Name(name), ast.Constant(None):
                return Test(is_missing(self.attributes[name]))
            case _, ast.Constant(None):
                return Test(FALSE, self.raises(left))
            case ast.Name(name), ast.Constant(value):
                return self._against_constant(self.attributes[name], sign, value, code)
            case ast.Name(a), ast.Name(b) if sign == "=":
                return Test(_equal(self.attributes[a], self.attributes[b]))
            case _, ast.Constant(bool() as truth) if sign == "=" and is_test(left):
                return self.test(left) if truth else _negated(self.test(left))
        # Python can tell None from a number, but can neither order nor add them.
        raising: list[Formula] = []
        first, second = (
            self.attributes[side.id]
            if isinstance(side, ast.Name) and sign == "="
            else self._number(side, raising)
            for side in (left, right)
        )
        return Test(compared(first, sign, second), any_of(raising))

    def _against_constant(
        self, attribute: Attribute, sign: str, value: Any, code: ast.expr
    ) -> Test:
        if sign != "=" and not attribute.is_numeric:
            raise refusal(code, "puts in order what is not a number.", "List the values with in.")
        if type(value) is int and abs(value) >= MAX_INTEGER:
            raise refusal(code, "has a number past 2**53, where neighbours cannot be told apart.")
        if sign != "=":
            return Test(compare(attribute, sign, value), _where_none(attribute))
        return Test(one_of(attribute, [value]))

    def _membership(self, item: ast.expr, within: ast.expr, code: ast.expr) -> Test:
        if not isinstance(within, ast.Tuple):
            return self._text_test(within, "contains", item, code)
        # Python builds the whole collection before it searches it.
        tests = [self._comparison(item, "=", each, code) for each in within.elts]
        raises = any_of([self.raises(item), *(test.raises for test in tests)])
        return Test(any_of(test.holds for test in tests), raises)

    def _text_test(self, text: ast.expr, operator: str, part: ast.expr, code: ast.expr) -> Test:
        match text, part:
            case ast.Name(name), ast.Constant(str() as words):
                if (attribute := self.attributes[name]).kind == "category":
                    return Test(compared(attribute, operator, words), _where_none(attribute))
        remedy = "Search a tuple of constants, or a parameter of text for a constant."
        raise refusal(code, "is a search that cannot be read.", remedy)

    def _number(self, code: ast.expr, raising: list[Formula]) -> Operand:
        """The value of arithmetic. The rows on which it raises are added to `raising`."""
        match code:
            case ast.Name(name) if self.attributes[name].is_numeric:
                raising.append(_where_none(self.attributes[name]))
                return self.attributes[name]
            case ast.Constant(int() | float() as number):
                return Decimal(repr(number + 0))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._number(operand, raising)
            case ast.UnaryOp(ast.USub(), operand):
                return Expression(NEGATIVE, (self._number(operand, raising),))
            case ast.Call(ast.Name("abs" | "min" | "max" as name), given):
                return Expression(name, tuple(self._number(each, raising) for each in given))
            case ast.BinOp(left, ast.Pow(), ast.Constant(int() as power)) if power in _POWERS:
                factors = (self._number(left, raising),) * power
                return reduce(lambda a, b: Expression("*", (a, b)), factors)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                one, other = self._number(left, raising), self._number(right, raising)
                if isinstance(sign, ast.Div) and other == 0:
                    raise refusal(code, "divides by zero.")
                if isinstance(sign, ast.Div) and not isinstance(other, Decimal):
                    raising.append(compared(other, "=", Decimal(0)))
                return Expression(_OPERATORS[type(sign)], (one, other))
        remedy = "Arithmetic may use + - * /, small powers, abs, min and max, on numbers."
        raise refusal(code, "cannot be read as a number.", remedy)


def _negated(test: Test) -> Test:
    return Test(negation(test.holds), test.raises)


def _all(tests: list[Test]) -> Test:
    """The Test for Python's `and`: an operand can raise only where those before it hold."""
    raises = [
        all_of([*(earlier.holds for earlier in tests[:at]), test.raises])
        for at, test in enumerate(tests)
        if may_hold(test.raises)
    ]
    return Test(all_of(test.holds for test in tests), any_of(raises))


def _any(tests: list[Test]) -> Test:
    return Test(any_of(test.holds for test in tests), _all(list(map(_negated, tests))).raises)


def _where_none(attribute: Attribute) -> Formula:
    return is_missing(attribute) if attribute.nullable else FALSE


def _equal(one: Attribute, other: Attribute) -> Formula:
    """`==` of two parameters, which holds where both are None."""
    if one is other:
        return TRUE
    ways: list[Formula]
    if one.kind == "boolean":
        ways = [all_of([one_of(one, [truth]), one_of(other, [truth])]) for truth in (True, False)]
    else:
        ways = [compared(one, "=", other)]
    if one.nullable and other.nullable:
        ways.append(all_of([is_missing(one), is_missing(other)]))
    return any_of(ways)
