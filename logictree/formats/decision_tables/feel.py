"""Inputs that are computed from others, to and from FEEL, the expression language of DMN.

FEEL's logic has three values: `a > b` is null where `a` is. A computed boolean of ours is false
there, so reading gives one formula for where an expression is true and one for where it is null.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from lark import Token, Tree, UnexpectedInput

from logictree.formats.decision_tables.cells import (
    cell_condition,
    feel_value,
    grammar,
    matches,
    not_simple,
    plain_sign,
    shown,
)
from logictree.formats.decision_tables.spelling import cell_of, feel_text, listing
from logictree.formats.decision_tables.table import ANY, Cell
from logictree.model.arithmetic import keeps_case
from logictree.model.computed import compared, computed
from logictree.model.condition import is_missing
from logictree.model.expression import (
    FUNCTIONS,
    MAX_PARTS,
    MIRRORED,
    NEGATIVE,
    TEXT_TESTS,
    Expression,
    Operand,
    kind_of,
    operand_text,
    written_out,
)
from logictree.model.formula import FALSE, TRUE, Formula, all_of, any_of, negation
from logictree.model.schema import Attribute
from logictree.model.values import name_text
from logictree.runtime.errors import LimitError, ModelError

_LOWER_CASE = "lower case"


class Variable(NamedTuple):
    """One use of a column in an expression."""

    name: str
    kind: str = ""
    """The kind that its use implies, if it implies one."""
    cell: Cell = ANY
    """Its comparison with a constant, if it has one."""
    keeps_case: bool = False
    is_lowered: bool = False


class Truth(NamedTuple):
    """Where a boolean expression is true, and where it is null."""

    true: Formula
    null: Formula

    @property
    def false(self) -> Formula:
        return negation(any_of([self.true, self.null]))


@dataclass(frozen=True)
class Computation:
    """An input's expression, which gives a number or a boolean."""

    text: str
    syntax: Tree[Token]

    @property
    def variables(self) -> list[Variable]:
        return list(_variables(self.syntax, "number" if _gives_number(self.syntax) else "boolean"))

    def value(self, columns: Mapping[str, Attribute], name: str | None) -> Attribute | Truth:
        """The computed number, under `name` if one is given, or the truth of the boolean."""
        if not _gives_number(self.syntax):
            return _truth(self.syntax, columns)
        operand = _operand(self.syntax, columns)
        if not isinstance(operand, Expression) or not operand.attributes:
            raise not_simple(self.text)
        return computed(operand, name)


def computation(text: str, columns: Mapping[str, str] | None = None) -> Computation:
    """The expression in some FEEL text, or a ModelError if it holds anything that is not read.

    `columns` gives the column behind each variable that has another name than its own.
    """
    columns = columns or {}
    # A name may hold a sign, as Debt/Income does, if the file declares it.
    signed = sorted((name for name in columns if re.search(r"[^\w .]", name)), key=len)
    known = "|".join(rf"(?<![\w`]){re.escape(name)}(?![\w`])" for name in reversed(signed))
    try:
        quoted = re.sub(known, r"`\g<0>`", text) if known else text
        syntax = grammar().parse(quoted, start="expression")
    except UnexpectedInput:
        raise ModelError(f"{shown(text)} is not arithmetic or a comparison of columns.") from None
    # The margin is for the calls and the test for null that writing adds.
    if len(list(syntax.iter_subtrees())) > MAX_PARTS + 10:
        raise LimitError(f"{shown(text)} has more than {MAX_PARTS} parts, which is the limit.")
    for node in syntax.find_data("variable"):
        name = str(node.children[0]).strip("`")
        node.children = [Token("NAME", columns.get(name, name))]
    return Computation(text, syntax)


def matching(value: Attribute | Truth, cell: Cell) -> Formula:
    """Where a computed input's value matches a cell."""
    if isinstance(value, Attribute):
        return cell_condition(cell, value)
    if cell == ANY:
        return TRUE
    passing = cell_condition(cell, Attribute("the expression", "boolean"))
    cases = [(value.true, True in passing)]
    if (False in passing) == matches(cell, None):
        cases.append((negation(value.true), False in passing))
    else:
        cases += [(value.false, False in passing), (value.null, matches(cell, None))]
    return any_of(formula for formula, passes in cases if passes)


def _function_name(node: Any) -> str:
    return node.children[0].rstrip("( ") if node.data == "call" else ""


def _gives_number(node: Any) -> bool:
    return node.data in ("arithmetic", "negative", "days") or _function_name(node) in FUNCTIONS


def _variable_name(node: Any) -> str:
    return str(node.children[0])


def _constant_value(node: Any) -> Any:
    return feel_value("".join(node.children) + (")" if node.children[1:] else ""))


def _against_constant(node: Any) -> tuple[str, Cell] | None:
    """The column that a relation compares with a constant, and the comparison as a cell."""
    left, sign, right = node.children
    sign = plain_sign(sign)
    if left.data == "constant":
        left, sign, right = right, MIRRORED[sign], left
    if _function_name(left) == _LOWER_CASE and len(left.children) == 2:
        left = left.children[1]
    if (left.data, right.data) != ("variable", "constant"):
        return None
    return _variable_name(left), cell_of([((sign, _constant_value(right)),)])


def _variables(node: Any, kind: str) -> Iterator[Variable]:
    """The columns under a node whose own value is of this `kind`."""
    function, parts = (
        _function_name(node),
        [each for each in node.children if isinstance(each, Tree)],
    )
    if node.data == "variable":
        yield Variable(_variable_name(node), kind, keeps_case=kind in ("category", ""))
    elif function == _LOWER_CASE:
        for each in _variables(parts[0], "category"):
            yield each._replace(keeps_case=False, is_lowered=True)
    elif node.data == "relation" and (test := _against_constant(node)):
        yield Variable(test[0], cell=test[1], is_lowered=_LOWER_CASE in map(_function_name, parts))
    else:
        if node.data == "days":
            parts, kind = [each for each in parts[0].children if isinstance(each, Tree)], "date"
        elif node.data == "relation":
            is_equality = plain_sign(node.children[1]) in ("=", "!=")
            kind = "" if is_equality and not any(map(_gives_number, parts)) else "number"
        elif function in TEXT_TESTS:
            kind = "category"
        for part in parts:
            yield from _variables(part, kind)


def _operand(node: Any, columns: Mapping[str, Attribute]) -> Operand:
    """The column, constant or arithmetic that a node of the syntax tree stands for."""
    parts, function = node.children, _function_name(node)
    if node.data == "variable":
        return columns[_variable_name(node)]
    if node.data == "constant":
        value = _constant_value(node)
        if isinstance(value, str | date):
            return value
        if type(value) in (int, float):
            return Decimal(str(parts[0]))
    elif node.data == "negative":
        inner = _operand(parts[1], columns)
        return -inner if isinstance(inner, Decimal) else Expression(NEGATIVE, (inner,))
    elif node.data == "arithmetic" or (node.data == "days" and parts[0].data == "arithmetic"):
        left, sign, right = parts[0].children if node.data == "days" else parts
        found = Expression(str(sign), (_operand(left, columns), _operand(right, columns)))
        # In FEEL a date less a date is a duration, which only `.days` makes a number.
        if (kind_of(found.operands[0]) == "date") == (node.data == "days"):
            return found
    elif function in FUNCTIONS:
        return Expression(function, tuple(_operand(each, columns) for each in parts[1:]))
    elif function == _LOWER_CASE and len(parts) == 2:
        return _operand(parts[1], columns)
    raise ModelError("its expression is not arithmetic or a comparison of columns.")


def _where_null(operand: Operand) -> Formula:
    if isinstance(operand, Attribute | Expression) and operand.nullable:
        return is_missing(computed(operand) if isinstance(operand, Expression) else operand)
    return FALSE


def _truth(node: Any, columns: Mapping[str, Attribute]) -> Truth:
    """The formulas for where a FEEL expression is true and where it is null."""
    parts, function = node.children, _function_name(node)
    if node.data in ("both", "either"):
        one, other = (_truth(each, columns) for each in parts)
        true = (all_of if node.data == "both" else any_of)([one.true, other.true])
        false = (any_of if node.data == "both" else all_of)([one.false, other.false])
        return Truth(true, negation(any_of([true, false])))
    if function == "not" and len(parts) == 2:
        inner = _truth(parts[1], columns)
        return Truth(inner.false, inner.null)
    if node.data == "variable":
        column = columns[_variable_name(node)]
        return Truth(cell_condition(listing([True]), column), _where_null(column))
    _require_lowered_alike([each for each in parts if isinstance(each, Tree)])
    if function in TEXT_TESTS and len(parts) == 3:
        text, part = (_operand(each, columns) for each in parts[1:])
        return Truth(compared(text, function, part), _where_null(text))
    if node.data != "relation":
        raise ModelError("its expression is not arithmetic or a comparison of columns.")
    if test := _against_constant(node):
        column, cell = columns[test[0]], test[1]
        return Truth(cell_condition(cell, column), _where_null(column) if cell.compares else FALSE)
    left, sign = _operand(parts[0], columns), plain_sign(parts[1])
    if parts[2].data == "constant" and _constant_value(parts[2]) is None and sign in ("=", "!="):
        return Truth(_where_null(left) if sign == "=" else negation(_where_null(left)), FALSE)
    right = _operand(parts[2], columns)
    nulls = [_where_null(left), _where_null(right)]
    if sign not in ("=", "!="):
        return Truth(compared(left, sign, right), any_of(nulls))
    # In FEEL, null equals null.
    equal = compared(left, "=", right)
    same = equal if FALSE in nulls else any_of([equal, all_of(nulls)])
    return Truth(same if sign == "=" else negation(same), FALSE)


def _require_lowered_alike(sides: list[Any]) -> None:
    """Refuse text in `lower case` that is compared with text that may hold capitals."""
    if _LOWER_CASE in map(_function_name, sides):
        for side in sides:
            text = _constant_value(side) if side.data == "constant" else None
            if side.data == "variable" or (isinstance(text, str) and text != text.lower()):
                cause = "only one side of its comparison is in lower case."
                raise ModelError(cause, "Put both in lower case, or neither.")


def feel_expression(attribute: Attribute, variables: Mapping[str, str] | None = None) -> str:
    """A computed attribute in FEEL, with the `variables` that stand for columns.

    >>> a, b = Attribute("a", "number"), Attribute("b (kg)", "number")
    >>> feel_expression(computed(Expression("/", (Expression("+", (a, Decimal(5))), b))))
    '(a + 5) / `b (kg)`'
    """
    expression = written_out(attribute)
    assert isinstance(expression, Expression)
    folds_case = not keeps_case(expression)

    def nested(operand: Operand) -> str:
        is_bare = isinstance(operand, Expression) and operand.operator not in FUNCTIONS
        is_negative = isinstance(operand, Decimal) and operand < 0
        return f"({spelt(operand)})" if is_bare or is_negative else spelt(operand)

    def spelt(operand: Operand) -> str:
        if isinstance(operand, Decimal):
            return operand_text(operand)
        if isinstance(operand, str | date):
            return feel_text(
                operand.lower() if isinstance(operand, str) and folds_case else operand
            )
        if isinstance(operand, Attribute):
            name = variables[operand.name] if variables else _quoted_variable(operand.name)
            return f"{_LOWER_CASE}({name})" if operand.kind == "category" and folds_case else name
        sign, operands = operand.operator, operand.operands
        if sign in (*FUNCTIONS, *TEXT_TESTS):
            return f"{sign}({', '.join(map(spelt, operands))})"
        if sign == NEGATIVE:
            return f"-{nested(operands[0])}"
        text = f" {sign} ".join(map(nested, operands))
        if sign == "-" and kind_of(operands[0]) == "date":
            return f"({text}).days"
        if sign == "=" and FALSE not in map(_where_null, operands):
            return f"{nested(operands[0])} != null and {text}"
        return text

    return spelt(expression)


def _quoted_variable(name: str) -> str:
    if "`" in name or not name.isprintable():
        raise ModelError(
            f"A decision table cannot compute with a column called {name_text(name)}.",
            "Rename the column.",
        )
    is_plain = re.fullmatch(r"(?!(?:and|or|true|false|null)$)[^\W\d]\w*", name)
    return name if is_plain else f"`{name}`"
