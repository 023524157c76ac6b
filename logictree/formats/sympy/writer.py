"""Conditions and domains as sympy expressions.

A boolean is a symbol of its name, and an ordered kind is a symbol to compare with its points. Each
category value, *missing*, and each test of text, is a Boolean symbol whose name is its rule text.
Arithmetic is sympy's own, on exact rationals.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

import sympy

from logictree.model.condition import Condition, RangeCondition, SetCondition, Span
from logictree.model.expression import (
    OPERATIONS,
    TEXT_TESTS,
    Expression,
    Operand,
    columns_of,
    divisors_in,
    kind_of,
    written_out,
)
from logictree.model.scales import EPOCH
from logictree.model.schema import Attribute
from logictree.model.values import Category, Value, name_text, value_text
from logictree.runtime.errors import LimitError

MAX_SYMPY_TERMS = 20_000
_MOST_PAIRWISE = 32

_WORD = r"""[^\s!-/:-@\[-^`{-~]+"""
_QUOTED_NAME = r"`(?:[^`\\\n]|\\.)*`"
_VALUE = rf'(?:-?{_WORD}|"(?:[^"\\\n]|\\.)*")'
RULE_TEXT_SYMBOL = re.compile(
    rf"{_QUOTED_NAME}|(?:{_WORD}|{_QUOTED_NAME})"
    rf"(?: is missing| ?= ?(?:{_VALUE}|{_QUOTED_NAME})| (?:{'|'.join(TEXT_TESTS)}) {_VALUE})"
)
"""The names of symbols that are read as rule text. Any other is an attribute's own name."""
_OPERATIONS: dict[str, Callable[..., Any]] = {**OPERATIONS, "min": sympy.Min, "max": sympy.Max}


def dnf_expression(terms: Sequence[Sequence[Condition]]) -> Any:
    """The terms as an Or of Ands of literals. A test like `x < 1 or x > 5` splits its term."""
    choices = {test: _alternatives(test) for test in {test for term in terms for test in term}}
    size = sum(math.prod(len(choices[test]) for test in term) for term in terms)
    if size > MAX_SYMPY_TERMS:
        raise LimitError(
            f"The sympy expression would have {size:,} terms; the limit is {MAX_SYMPY_TERMS:,}.",
            "Use to_rules for a model of this size.",
        )
    return sympy.Or(
        *(
            sympy.And(*itertools.chain(*chosen))
            for term in terms
            for chosen in itertools.product(*(choices[test] for test in term))
        )
    )


def domain_axioms(attributes: Iterable[Attribute]) -> Any:
    """What holds between the symbols of each attribute, whatever the row."""
    return sympy.And(
        *(axiom for column in columns_of(attributes) for axiom in _column_axioms(column))
    )


def _symbol(attribute: Attribute) -> Any:
    name = attribute.name
    return sympy.Symbol(name_text(name) if RULE_TEXT_SYMBOL.fullmatch(name) else name)


def _value_symbol(attribute: Attribute, value: Category) -> Any:
    return sympy.Symbol(f"{name_text(attribute.name)} = {value_text(value)}")


def _missing_symbols(attribute: Attribute) -> list[Any]:
    return [sympy.Symbol(f"{name_text(attribute.name)} is missing")] if attribute.nullable else []


def _point_as_number(attribute: Attribute, value: Value) -> Any:
    point = attribute.scale.point_of(value) or 0.0
    return sympy.Integer(int(point)) if point.is_integer() else sympy.Float(point)


def _alternatives(test: Condition) -> list[list[Any]]:
    """Conjunctions of literals, of which a value passes one exactly when it passes the test."""
    attribute = test.attribute
    if attribute.expression:
        return _computed_alternatives(test)
    missing = _missing_symbols(attribute)
    if_missing = [missing] if test.missing else []
    if not test.has_values:
        return if_missing
    guard = [] if test.missing else [~symbol for symbol in missing]
    if isinstance(test, RangeCondition):
        comparisons = [_span_relations(test, span) for span in test.spans]
    else:
        assert isinstance(test, SetCondition)
        if attribute.kind == "category":
            return _category_alternatives(test, guard)
        symbol = _symbol(attribute)
        comparisons = [[] if test.values[1:] else [symbol if test.values[0] else ~symbol]]
    return [guard + literals for literals in comparisons] + if_missing


def _computed_alternatives(test: Condition) -> list[list[Any]]:
    """The `_alternatives` of a computed attribute, which has no symbol but those of its columns."""
    expression = written_out(test.attribute)
    assert isinstance(expression, Expression)
    if test.is_full or test.is_empty:
        return [[]] if test.is_full else []
    if kind_of(expression.operands[0]) == "text":
        symbol = sympy.Symbol(str(expression))
        return [[symbol if True in test else ~symbol]]
    divisors = [_term(each) for each in divisors_in(expression)]
    causes = [symbol for each in expression.attributes for symbol in _missing_symbols(each)]
    causes += [sympy.Eq(each, 0) for each in divisors]
    guard, if_missing = [~cause for cause in causes], [[cause] for cause in causes]
    if sympy.true in causes:  # As in a / (b - b), which sympy cannot compare.
        return [[]] if test.missing or False in test else []
    if isinstance(test, SetCondition):
        sign = "==" if expression.operator == "=" else expression.operator
        holds = sympy.Rel(*map(_term, expression.operands), sign)
        return [[*guard, holds]] if True in test else [[*guard, ~holds], *if_missing]
    assert isinstance(test, RangeCondition)
    ways = [[*guard, *_span_relations(test, span)] for span in test.spans]
    return ways + if_missing if test.missing else ways


def _term(operand: Operand) -> Any:
    """An operand of arithmetic, written out in columns, as a sympy expression."""
    if isinstance(operand, Decimal):
        return sympy.Rational(*operand.as_integer_ratio())
    if isinstance(operand, date):
        return sympy.Integer((operand - EPOCH).days)
    if isinstance(operand, Expression):
        return _OPERATIONS[operand.operator](*map(_term, operand.operands))
    assert isinstance(operand, Attribute)
    return _symbol(operand)


def _category_alternatives(test: SetCondition, guard: list[Any]) -> list[list[Any]]:
    attribute = test.attribute
    if test.others or (not attribute.open and test.size() != 1):
        # Ruling out the other values keeps the term in one piece.
        return [guard + [~_value_symbol(attribute, value) for value in (~test).values]]
    symbols = [_value_symbol(attribute, value) for value in test.values]
    symbols += _missing_symbols(attribute) if test.missing else []
    return [[symbol] for symbol in symbols]


def _span_relations(test: RangeCondition, span: Span) -> list[Any]:
    attribute, (first, last) = test.attribute, test.ends(span)
    bounds = [("==", attribute.value_at(first))] if first == last else test.bounds(span)
    if attribute.expression:
        value = _term(written_out(attribute))
        return [sympy.Rel(value, _term(Decimal(repr(at))), sign) for sign, at in bounds]
    return [
        sympy.Rel(_symbol(attribute), _point_as_number(attribute, at), sign) for sign, at in bounds
    ]


def _column_axioms(attribute: Attribute) -> list[Any]:
    missing = _missing_symbols(attribute)
    if attribute.is_ordered:
        ends: list[tuple[str, Value | None]] = [(">=", attribute.low), ("<=", attribute.high)]
        if attribute.scale.is_finite:
            ends = [*zip((">=", "<="), map(attribute.value_at, attribute.extent), strict=True)]
        return [
            sympy.Or(
                sympy.Rel(_symbol(attribute), _point_as_number(attribute, end), sign), *missing
            )
            for sign, end in ends
            if end is not None
        ]
    if attribute.kind == "boolean":
        return _at_most_one([_symbol(attribute), *missing])
    symbols = [_value_symbol(attribute, value) for value in attribute.values] + missing
    return _at_most_one(symbols) + ([] if attribute.open else [sympy.Or(*symbols)])


def _at_most_one(symbols: list[Any]) -> list[Any]:
    if len(symbols) <= _MOST_PAIRWISE:
        return [~first | ~second for first, second in itertools.combinations(symbols, 2)]
    # Pairs grow as the square. Two symbols that both held would differ in some bit of their index.
    return [
        sympy.Or(
            *(
                ~sympy.Or(*(each for index, each in enumerate(symbols) if index >> bit & 1 == side))
                for side in (0, 1)
            )
        )
        for bit in range((len(symbols) - 1).bit_length())
    ]
