"""Conditions on computed attributes as SQL.

Doubles would make 0.1 + 0.2 more than 0.3, and engines differ on how they divide. So each cell
becomes an exact number, and a comparison is multiplied out: `debt / income > 0.45` is written as
`20 * debt > 9 * income`, for a positive income. Only where the model's source computes in floats
does the SQL do so too.
"""

import math
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from logictree.formats.clauses import Clause, joined
from logictree.formats.comments import sql_comment
from logictree.formats.sql import terms
from logictree.formats.sql.columns import SqlColumn
from logictree.formats.sql.dialects import Dialect
from logictree.formats.sql.terms import Cell, Operation, Term, times
from logictree.model.arithmetic import keeps_case
from logictree.model.condition import Condition, RangeCondition, compare, is_missing
from logictree.model.expression import (
    FUNCTIONS,
    NEGATIVE,
    OPERATIONS,
    TEXT_TESTS,
    Expression,
    Operand,
    columns_of,
    divisors_in,
    kind_of,
    written_out,
)
from logictree.model.floats import is_in_floats
from logictree.model.schema import Attribute
from logictree.model.values import plain_text

_USUAL_CELL, _MOST_DAYS = 10**10, 4_000_000


class _Ratio(NamedTuple):
    """The number `factor * top / bottom`. The bottom is positive unless a divisor is zero."""

    factor: Fraction
    top: Term = 1
    bottom: Term = 1


class ComputedColumn:
    """Spells the tests of one computed attribute, given the columns that it is made from."""

    def __init__(
        self, attribute: Attribute, columns: Mapping[str, SqlColumn], dialect: Dialect
    ) -> None:
        expression = written_out(attribute)
        assert isinstance(expression, Expression)
        self._expression, self._columns, self._dialect = expression, columns, dialect

    def test(self, condition: Condition) -> Clause:
        """SQL that is TRUE on just the rows that pass, behind the condition's own words."""
        if condition.is_empty or condition.is_full:
            return Clause(self._dialect.boolean(condition.is_full))
        if isinstance(condition, RangeCondition):
            clause = self._number_test(condition)
        else:
            clause = joined("AND", [*self._presence_tests(True), self._boolean_test()])
            if False in condition:
                clause = Clause(f"NOT COALESCE({clause.text}, {self._dialect.boolean(False)})")
        return clause._replace(text=f"{sql_comment(str(condition))} {clause.text}")

    def _number_test(self, condition: RangeCondition) -> Clause:
        value, spans = self._expression, []
        for span in condition.spans:
            bounds = condition.bounds(span)
            if len(bounds) == 2 and bounds[0][1] == bounds[1][1]:
                bounds = [("=", bounds[0][1])]
            if bounds:
                tests = [self._comparison(value, sign, Decimal(repr(at))) for sign, at in bounds]
                spans.append(joined("AND", tests))
        if condition.missing:
            return joined("OR", [*self._presence_tests(False), *spans])
        inside = [joined("OR", spans)] if spans else []
        return joined("AND", [*self._presence_tests(True), *inside])

    def _presence_tests(self, wanted: bool) -> Iterator[Clause | str]:
        """Tests that all hold where it has a value or, unless `wanted`, their opposites."""
        for attribute in columns_of(self._expression.attributes):
            if attribute.nullable:
                blank = is_missing(attribute)
                yield self._columns[attribute.name].test(~blank if wanted else blank)
        for divisor in dict.fromkeys(divisors_in(self._expression)):
            yield self._comparison(divisor, "<>" if wanted else "=", Decimal(0))

    def _boolean_test(self) -> str:
        operator, (left, right) = self._expression.operator, self._expression.operands
        if kind_of(left) == "number":
            return self._comparison(left, operator, right)
        if kind_of(left) != "text":
            return f"{self._value(left)} {operator} {self._value(right)}"
        dialect = self._dialect
        is_exact = dialect.keep_case or keeps_case(self._expression)
        if operator in TEXT_TESTS:
            part = str(right) if is_exact else str(right).lower()
            return dialect.text_test(self._text(left, is_exact, part), operator, part)
        return f"{self._text(left, is_exact)} = {self._text(right, is_exact)}"

    def _text(self, operand: Operand, is_exact: bool, sought: str = "") -> str:
        """Text as `predict` compares it, which is in lower case unless `is_exact`."""
        text = self._value(operand)
        if not (isinstance(operand, Attribute) and operand.reading.verbatim):
            text = f"TRIM({text})"
        if not is_exact:
            text = f"LOWER({text})"
            # In SQLite, and in some of PostgreSQL's locales, LOWER knows only ASCII.
            for letter in dict.fromkeys(sought):
                if not letter.isascii() and letter != letter.upper() and len(letter.upper()) == 1:
                    capital, small = map(self._dialect.text, (letter.upper(), letter))
                    text = f"REPLACE({text}, {capital}, {small})"
        return self._dialect.verbatim(text)

    def _value(self, operand: Operand) -> str:
        """A date, a time or a text, with its column's default allowed for."""
        dialect = self._dialect
        if isinstance(operand, date | str):
            return dialect.literal(operand)
        assert isinstance(operand, Attribute)
        name, default = self._columns[operand.name].name, operand.default
        if operand.kind == "date":
            return self._or_default(operand, dialect.day_of(name), dialect.literal(default or ""))
        if operand.kind == "time":
            return self._or_default(operand, dialect.second_of(name), dialect.text(str(default)))
        text = dialect.cast(name, "text")
        return self._or_default(operand, text, dialect.literal(plain_text(default)))

    def _or_default(self, attribute: Attribute, cell: str, default: str) -> str:
        """SQL for a `cell`, or for the `default` on the rows that are read as it."""
        if attribute.default is None:
            return cell
        is_default = self._columns[attribute.name].test(compare(attribute, "=", attribute.default))
        return f"CASE WHEN {is_default.text} THEN {default} ELSE {cell} END"

    def _ratio(self, operand: Operand) -> _Ratio:
        """A number's exact value, as a quotient of terms that have no division in them."""
        if isinstance(operand, Decimal):
            return _Ratio(Fraction(operand))
        if isinstance(operand, Attribute):
            return self._column_ratio(operand)
        assert isinstance(operand, Expression)
        if kind_of(operand.operands[0]) == "date":
            days = self._dialect.days_between(*map(self._value, operand.operands))
            return _Ratio(Fraction(1), Cell(days, _MOST_DAYS))
        first, *others = map(self._ratio, operand.operands)
        if operand.operator == NEGATIVE:
            return first._replace(factor=-first.factor)
        if operand.operator == "abs":
            return _Ratio(abs(first.factor), _absolute(first.top), first.bottom)
        return reduce(partial(_combined_ratios, operand.operator), others, first)

    def _column_ratio(self, attribute: Attribute) -> _Ratio:
        name = self._columns[attribute.name].name
        text, scale = self._dialect.exact_number(name, is_whole=attribute.kind == "integer")
        if attribute.default is not None:
            default = Decimal(repr(attribute.default)) * scale
            spelling = f"{default:f}" if scale == 1 else str(round(default))
            text = self._or_default(attribute, text, spelling)
        low, high = attribute.extent
        limit = min(max(-low, high, 1), _USUAL_CELL) * scale
        return _Ratio(Fraction(1, scale), Cell(text, limit, is_signed=low < 0))

    def _in_floats(self, operand: Operand) -> str:
        """An operand in doubles, which needs no brackets."""
        double = self._dialect.double
        if isinstance(operand, Decimal):
            return f"({double(float(operand))})"
        if isinstance(operand, Attribute):
            cell = self._columns[operand.name].name
            return f"({double(1.0)} * {self._or_default(operand, cell, repr(operand.default))})"
        assert isinstance(operand, Expression)
        operator, texts = operand.operator, list(map(self._in_floats, operand.operands))
        if operator in FUNCTIONS:
            return f"{self._dialect.extremes.get(operator, 'ABS')}({', '.join(texts)})"
        if operator == "/":
            texts[1] = f"NULLIF({texts[1]}, 0)"
        return f"(-{texts[0]})" if operator == NEGATIVE else f"({f' {operator} '.join(texts)})"

    def _comparison(self, left: Operand, sign: str, right: Operand) -> str:
        if is_in_floats(self._expression):
            return f"{self._in_floats(left)} {sign} {self._in_floats(right)}"
        _, *sides, _ = _on_one_bottom(self._ratio(left), self._ratio(right))
        difference = Operation("-", tuple(sides))
        if not self._dialect.typed and terms.usual_limit(difference) >= 2**63:
            return f"{terms.with_exact_sign(difference)} {sign} 0"
        return f" {sign} ".join(terms.spelt(side, self._dialect.extremes) for side in sides)


def _absolute(term: Term) -> Term:
    if isinstance(term, int):
        return abs(term)
    return Operation("abs", (term,)) if terms.is_signed(term) else term


def _combined_ratios(operator: str, left: _Ratio, right: _Ratio) -> _Ratio:
    if operator == "/":
        top = right.bottom
        if terms.is_signed(right.top):
            top = times(top, Operation("sign", (right.top,)))
        operator, right = "*", _Ratio(Fraction(1) / (right.factor or 1), top, _absolute(right.top))
    if operator == "*":
        top, bottom = times(left.top, right.top), times(left.bottom, right.bottom)
        return _Ratio(left.factor * right.factor, top, bottom)
    if operator in ("+", "-") and right.factor < 0:
        operator, right = "-" if operator == "+" else "+", right._replace(factor=-right.factor)
    factor, first, second, bottom = _on_one_bottom(left, right)
    if isinstance(first, int) and isinstance(second, int):
        return _Ratio(factor * OPERATIONS[operator](first, second), 1, bottom)
    return _Ratio(factor, Operation(operator, (first, second)), bottom)


def _on_one_bottom(left: _Ratio, right: _Ratio) -> tuple[Fraction, Term, Term, Term]:
    """Two ratios over a common denominator: a shared factor, each numerator, and the bottom."""
    factors = left.factor, right.factor
    shared = Fraction(
        math.gcd(*(each.numerator for each in factors)) or 1,
        math.lcm(*(each.denominator for each in factors)),
    )
    first, second, bottom = left.top, right.top, left.bottom
    if left.bottom != right.bottom:
        first, second = times(first, right.bottom), times(second, left.bottom)
        bottom = times(bottom, right.bottom)
    first = times(int(left.factor / shared), first) if left.factor else 0
    second = times(int(right.factor / shared), second) if right.factor else 0
    return shared, first, second, bottom
