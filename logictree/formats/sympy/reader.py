"""A sympy expression as a formula in rule text."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from logictree.formats.sympy.writer import RULE_TEXT_SYMBOL
from logictree.model.expression import MAX_PARTS
from logictree.model.scales import EPOCH, Scale
from logictree.model.schema import Attribute
from logictree.model.values import RESERVED_WORDS, name_text, number_text, plain_text, value_text
from logictree.runtime.errors import LimitError, ModelError

_INFIX = {sympy.And: "and", sympy.Or: "or", sympy.Xor: "xor", sympy.Implies: "implies"}
_CONNECTIVES = (*_INFIX, sympy.Not, sympy.Equivalent, sympy.ITE)


def formula_text(expression: Any, attributes: Mapping[str, Attribute], max_length: int) -> str:
    """Rule text with the expression's truth table. `attributes` tell which are dates or times."""
    if not isinstance(expression, bool | sympy.Basic):
        raise ModelError(
            f"Expected a sympy expression, not {type(expression).__name__}.", "For text, use parse."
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
            pending += [")", *reversed(_operands_and_words(part)), "("]
            continue
        pieces.append(part if isinstance(part, str) else _condition_text(part, scales))
        if (length := length + len(pieces[-1])) > max_length:
            raise LimitError(
                f"Written out, the expression is past the limit of {max_length:,} characters."
            )
    return "".join(pieces)


def _operands_and_words(part: Any) -> list[Any]:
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


def _condition_text(part: Any, scales: Mapping[str, Scale]) -> str:
    if isinstance(part, bool | BooleanAtom):
        return plain_text(bool(part))
    if isinstance(part, sympy.Symbol):
        return _symbol_text(part)
    if isinstance(part, Relational):
        relation = part if part.lhs.is_Symbol else part.reversed
        if relation.lhs.is_Symbol and isinstance(relation.rhs, BooleanAtom):
            return (
                f"{_symbol_text(relation.lhs)} {relation.rel_op} {plain_text(bool(relation.rhs))}"
            )
        if relation.lhs.is_Symbol and getattr(relation.rhs, "is_comparable", False):
            return _bound_text(_symbol_text(relation.lhs), relation, scales)
        if part.lhs.is_Symbol and part.rhs.is_Symbol:
            return _two_columns_text(part)
        left, right = (_arithmetic(side, scales) for side in part.args)
        return f"({left} {part.rel_op} {right})"
    raise ModelError(
        f"{str(part)[:80]} is not a condition. A condition is a Boolean symbol or a comparison.",
        'For a category, name a symbol by its test: Symbol("hue = red").',
    )


def _two_columns_text(relation: Any) -> str:
    left, right = map(_symbol_text, relation.args)
    if relation.rel_op not in ("==", "!="):
        return f"({left} {relation.rel_op} {right})"
    # With = alone, rule text would take the two for text.
    is_equal = f"({left} <= {right} and {left} >= {right})"
    return is_equal if relation.rel_op == "==" else f"(not {is_equal})"


def _arithmetic(term: Any, scales: Mapping[str, Scale]) -> str:
    """A sympy term as rule text, in which a date counts its days."""

    def text(inner: Any) -> str:
        spelt = _arithmetic(inner, scales)
        return f"({spelt})" if inner.is_Add else spelt

    if term.is_Symbol:
        name = _symbol_text(term)
        return f"({name} - {EPOCH})" if name in scales else name
    if term.is_Float or term.is_Rational:
        return _number(term)
    if isinstance(term, sympy.Abs | sympy.Min | sympy.Max):
        operands = (_arithmetic(each, scales) for each in term.args)
        return f"{type(term).__name__.lower()}({', '.join(operands)})"
    if term.is_Add:
        first, *others = sorted(term.as_ordered_terms(), key=_is_negative)
        if len(others) == 1 and all(_is_date(each, scales) for each in (first, -others[0])):
            return f"{_symbol_text(first)} - {_symbol_text(-others[0])}"
        signed = (f"- {text(-e)}" if _is_negative(e) else f"+ {text(e)}" for e in others)
        return " ".join([text(first), *signed])
    factors = [each.as_base_exp() for each in sympy.Mul.make_args(term)]
    is_product = term.is_Mul or term.is_Pow
    if not is_product or not all(n.is_Integer and abs(n) < MAX_PARTS for _, n in factors):
        raise ModelError(
            f"{str(term)[:80]} is not arithmetic that a model can hold.",
            "Use + - * /, whole powers, Abs, Min and Max.",
        )
    number, rest = term.as_coeff_Mul()
    factors = [each.as_base_exp() for each in rest.as_ordered_factors()]
    top = [] if abs(number) == 1 else [text(abs(number))]
    top += [text(base) for base, power in factors for _ in range(power)]
    bottom = [text(base) for base, power in factors for _ in range(-power)]
    quotient = " / ".join([" * ".join(top) or "1", *bottom])
    return f"-{quotient}" if number < 0 else quotient


def _is_negative(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _is_date(term: Any, scales: Mapping[str, Scale]) -> bool:
    return bool(term.is_Symbol) and _symbol_text(term) in scales


def _number(number: Any) -> str:
    """A decimal or, where no short one is exact, a quotient."""
    digits = number_text(float(number))
    if number.is_Float or (math.isfinite(float(number)) and sympy.Rational(digits) == number):
        return digits
    return str(number) if number.is_Integer else f"({number.p} / {number.q})"


def _symbol_text(symbol: Any) -> str:
    name: str = symbol.name if not symbol.is_Dummy else f"{symbol.name}_{symbol.dummy_index}"
    if not RULE_TEXT_SYMBOL.fullmatch(name):
        return name_text(name)
    # In a symbol's name a bare word is always a value, so quotes keep the parser from asking.
    subject, _, word = name.rpartition("=")
    is_word = word.strip().isidentifier() and word.strip().lower() not in RESERVED_WORDS
    return f'{subject}= "{word.strip()}"' if subject and is_word else name


def _bound_text(name: str, relation: Any, scales: Mapping[str, Scale]) -> str:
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
