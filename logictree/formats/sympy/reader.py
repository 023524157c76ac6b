"""A sympy expression as a formula in rule text."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from logictree.formats.sympy.writer import RULE_TEXT_SYMBOL
from logictree.model.scales import Scale
from logictree.model.schema import Attribute
from logictree.model.values import name_text, number_text, plain_text, value_text
from logictree.runtime.errors import LimitError, ModelError

_INFIX = {sympy.And: "and", sympy.Or: "or", sympy.Xor: "xor", sympy.Implies: "implies"}
_CONNECTIVES = (*_INFIX, sympy.Not, sympy.Equivalent, sympy.ITE)


def formula_text(expression: Any, attributes: Mapping[str, Attribute], max_length: int) -> str:
    """Rule text with the expression's truth table. `attributes` tell which are dates or times."""
    if not isinstance(expression, bool | sympy.Basic):
        raise ModelError(
            f"Expected a sympy expression, not {type(expression).__name__}. For text, use parse."
        )
    scales = {
        name_text(name): attribute.scale
        for name, attribute in attributes.items()
        if attribute.is_ordered and not attribute.is_numeric
    }
    pieces, length = [], 0
    pending = [expression]
    while pending:
        part = pending.pop()
        if isinstance(part, _CONNECTIVES):
            pending += [")", *reversed(_spelled_out(part)), "("]
            continue
        pieces.append(part if isinstance(part, str) else _atom(part, scales))
        if (length := length + len(pieces[-1])) > max_length:
            raise LimitError(
                f"Written out, the expression is past the limit of {max_length:,} characters."
            )
    return "".join(pieces)


def _spelled_out(part: Any) -> list[Any]:
    """A connective's operands, with the words that go between them."""
    operands = part.args
    if isinstance(part, sympy.Not):
        return ["not ", operands[0]]
    if isinstance(part, sympy.ITE):
        test, if_true, if_false = operands
        return [test, " and ", if_true, " or not ", test, " and ", if_false]
    if isinstance(part, sympy.Equivalent):
        # All are equal, which for three or more is not what a chain of iff says.
        links = [[" and ", "(", left, " iff ", right, ")"] for left, right in pairwise(operands)]
    else:
        word = next(word for kind, word in _INFIX.items() if isinstance(part, kind))
        links = [[f" {word} ", operand] for operand in operands]
    return [piece for link in links for piece in link][1:]


def _atom(part: Any, scales: Mapping[str, Scale]) -> str:
    if isinstance(part, bool | BooleanAtom):
        return plain_text(bool(part))
    if isinstance(part, sympy.Symbol):
        return _symbol_text(part)
    if isinstance(part, Relational):
        relation = part if part.lhs.is_Symbol else part.reversed
        if relation.lhs.is_Symbol and isinstance(relation.rhs, BooleanAtom):
            return f"{_symbol_text(relation.lhs)} {relation.rel_op} {_atom(relation.rhs, scales)}"
        if relation.lhs.is_Symbol and getattr(relation.rhs, "is_comparable", False):
            return _comparison(_symbol_text(relation.lhs), relation, scales)
    raise ModelError(
        f"{str(part)[:80]} is not a condition. A condition is a Boolean symbol, or one symbol "
        'compared with a number. For a category, name a symbol by its test: Symbol("hue = red").'
    )


def _symbol_text(symbol: Any) -> str:
    name: str = symbol.name if not symbol.is_Dummy else f"{symbol.name}_{symbol.dummy_index}"
    return name if RULE_TEXT_SYMBOL.fullmatch(name) else name_text(name)


def _comparison(name: str, relation: Any, scales: Mapping[str, Scale]) -> str:
    bound = float(relation.rhs)
    if math.isinf(bound):  # Every number stands on one side of it.
        return plain_text(bool(relation.func(0, relation.rhs)))
    if name not in scales:
        digits = str(relation.rhs) if relation.rhs.is_Integer else number_text(bound)
        return f"{name} {relation.rel_op} {digits}"
    scale = scales[name]
    if not (bound.is_integer() and scale.extent[0] <= bound <= scale.extent[1]):
        raise ModelError(f"{name} is a {scale.column_kind}, so it is compared with {scale.unit}.")
    return f"{name} {relation.rel_op} {value_text(scale.value_at(bound))}"
