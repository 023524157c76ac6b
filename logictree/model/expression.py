"""What a computed attribute is made of: arithmetic, two values compared, or a test of text.

>>> from logictree.model.schema import Attribute
>>> debt, income = Attribute("debt", "number"), Attribute("income", "number")
>>> print(Expression("/", (Expression("+", (debt, Decimal(500))), income)))
(debt + 500) / income

An expression has at most `MAX_PARTS` parts, so code may recurse on one.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from logictree.model.values import name_text, value_text
from logictree.runtime.errors import LimitError, ModelError

if TYPE_CHECKING:
    from logictree.model.schema import Attribute

Operand: TypeAlias = "Attribute | Expression | Decimal | date | str"
OperandKind: TypeAlias = Literal["number", "date", "time", "text", "boolean"]

MAX_PARTS = 200
"""The most operators, columns and constants in an expression, with its names written out."""
MAX_DIGITS = 15
"""The most significant digits in a constant. A double tells all such decimals apart."""

FUNCTIONS = ("abs", "min", "max")
COMPARISONS = ("<", "<=", "=", ">=", ">")
TEXT_TESTS = ("starts with", "ends with", "contains")
NEGATIVE = "negative"
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
"""What each comparison becomes when its two sides change places."""
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    NEGATIVE: operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
}

_TIGHTNESS = {"+": 1, "-": 1, "*": 2, "/": 2, NEGATIVE: 3, **dict.fromkeys(FUNCTIONS, 4)}
_KIND_WORDS = {"text": "text", "boolean": "true or false"}
_KINDS: dict[str, OperandKind] = {
    "number": "number",
    "integer": "number",
    "date": "date",
    "time": "time",
    "category": "text",
    "boolean": "boolean",
}


@dataclass(frozen=True)
class Expression:
    """An operator and its operands; `str()` is its rule text.

    Arithmetic gives a number, which is *missing* if an operand is or if a divisor is zero. A date
    less a date is a number of days. A comparison or a test of text gives a boolean, which is
    false if an operand is *missing*. `a != b` is the negation of `a = b`, so it is no operator.
    """

    operator: str
    operands: "tuple[Operand, ...]"
    size: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        """Count the parts, and refuse too many of them or operands of the wrong kind."""
        object.__setattr__(self, "size", 1 + sum(map(_count_of_parts, self.operands)))
        if self.size > MAX_PARTS:
            raise LimitError(
                f"This expression has more than {MAX_PARTS} parts, with its names written out, "
                "which is the limit.",
                "Compute some of it as a column.",
            )
        for operand in self.operands:
            if isinstance(operand, Decimal):
                require_short(operand)
        self._require_fitting_operands()

    def _require_fitting_operands(self) -> None:
        operator, kinds = self.operator, [kind_of(each) for each in self.operands]
        if operator not in (*_TIGHTNESS, *COMPARISONS, *TEXT_TESTS):
            raise ModelError(f"{value_text(operator[:40])} is not an operator.")
        wanted = 1 if operator in ("abs", NEGATIVE) else 2
        if len(kinds) < wanted or (len(kinds) > wanted and operator not in ("min", "max")):
            raise ModelError(f"{operator} has the wrong number of operands.")
        if operator in TEXT_TESTS:
            if kinds[0] != "text" or not isinstance(self.operands[1], str):
                raise ModelError(f"{operator} needs a column of text, and then text in quotes.")
        elif operator in COMPARISONS:
            left, right = map(_kind_in_words, self.operands)
            if kinds[0] != kinds[1]:
                raise ModelError(f"{left} and {right}, so they cannot be compared.")
            if kinds[0] == "boolean" or (kinds[0] == "text" and operator != "="):
                raise ModelError(f"{left}, so {operator} does not apply.")
        elif not (operator == "-" and kinds == ["date", "date"]):
            for operand, kind in zip(self.operands, kinds, strict=True):
                if kind != "number":
                    remedy = "A date less a date gives days." if kind == "date" else ""
                    raise ModelError(
                        f"{_kind_in_words(operand)}, but arithmetic needs numbers.", remedy
                    )

    @property
    def kind(self) -> Literal["number", "boolean"]:
        return "number" if self.operator in _TIGHTNESS else "boolean"

    @property
    def attributes(self) -> "list[Attribute]":
        """Every attribute that it depends on, a computed one after those that it is made from."""
        found: list[Attribute] = []
        for operand in self.operands:
            if isinstance(operand, Expression):
                found += operand.attributes
            elif not isinstance(operand, Decimal | date | str):
                found.append(operand)
        return with_operands(found)

    @property
    def nullable(self) -> bool:
        """Whether its value can be *missing*."""
        if self.kind == "boolean":
            return False
        may_be_blank = any(getattr(operand, "nullable", False) for operand in self.operands)
        return may_be_blank or _may_divide_by_zero(self)

    def __str__(self) -> str:
        operator, texts = self.operator, [operand_text(each) for each in self.operands]
        if operator in FUNCTIONS:
            return f"{operator}({', '.join(texts)})"
        if operator == "=":
            # In backticks, a name cannot be taken for a value of the other side.
            texts[1] = f"`{texts[1]}`" if texts[1].isidentifier() else texts[1]
        if self.kind == "number":
            for at, operand in enumerate(self.operands):
                # The last operand must bind tighter, as in a - (b - c).
                least = _TIGHTNESS[operator] + (at == len(texts) - 1)
                if _tightness(operand) < least:
                    texts[at] = f"({texts[at]})"
        return f"-{texts[0]}" if operator == NEGATIVE else f" {operator} ".join(texts)


def with_operands(attributes: "Iterable[Attribute]") -> "list[Attribute]":
    """The attributes and all that they are computed from, each once and after its operands."""
    found: dict[Attribute, None] = {}
    for attribute in attributes:
        if attribute.expression and attribute not in found:
            found |= dict.fromkeys(attribute.expression.attributes)
        found[attribute] = None
    return list(found)


def columns_of(attributes: "Iterable[Attribute]") -> "list[Attribute]":
    """The columns that a table needs for these attributes, computed or not."""
    return [each for each in with_operands(attributes) if each.expression is None]


def written_out(operand: Operand) -> Operand:
    """The operand with each computed attribute replaced by its expression: columns alone."""
    if isinstance(operand, Decimal | date | str):
        return operand
    if isinstance(operand, Expression):
        return Expression(operand.operator, tuple(map(written_out, operand.operands)))
    return written_out(operand.expression) if operand.expression else operand


def divisors_in(expression: Expression) -> Iterator[Operand]:
    """The divisors that may be zero, inner ones first."""
    for operand in expression.operands:
        if isinstance(operand, Expression):
            yield from divisors_in(operand)
    if _may_divide_by_zero(expression):
        yield expression.operands[1]


def kind_of(operand: Operand) -> OperandKind:
    if isinstance(operand, Decimal):
        return "number"
    if isinstance(operand, str | date):
        return "text" if isinstance(operand, str) else "date"
    return _KINDS[operand.kind]


def operand_text(operand: Operand) -> str:
    """An operand as rule text spells it."""
    if isinstance(operand, Decimal):
        return f"{operand.normalize() + 0:f}"
    if isinstance(operand, str):
        text = value_text(operand)
        return text if text.startswith('"') else f'"{text}"'
    if isinstance(operand, Expression | date):
        return str(operand)
    return operand.name if operand.is_unnamed else name_text(operand.name)


def require_short(number: Decimal) -> None:
    """Refuse a constant with more digits than every form can compute with exactly."""
    digits = "".join(map(str, number.as_tuple().digits)).strip("0")
    is_in_range = number.is_finite() and (not number or abs(number.adjusted()) <= MAX_DIGITS)
    if not is_in_range or len(digits) > MAX_DIGITS:
        raise LimitError(
            f"{number!s:.40} has more than {MAX_DIGITS} digits, which is the limit in arithmetic.",
            "Round it.",
        )


def _may_divide_by_zero(expression: Expression) -> bool:
    last = expression.operands[-1]
    is_nonzero = bool(last) if isinstance(last, Decimal) else _least_sign(last) > 0
    return expression.operator == "/" and not is_nonzero


def _least_sign(operand: Operand) -> int:
    """1 if the declarations show a number to be above zero, 0 if not below it, and else -1."""
    if isinstance(operand, Expression):
        signs = list(map(_least_sign, operand.operands))
        if operand.operator in ("abs", "max"):
            return max(*signs, 0 if operand.operator == "abs" else -1)
        if operand.operator in ("-", NEGATIVE) or min(signs) < 0:
            return -1
        return max(signs) if operand.operator == "+" else min(signs)
    if isinstance(operand, date | str):
        return -1
    if isinstance(operand, Decimal):
        return (operand > 0) - (operand < 0)
    if operand.expression:
        return _least_sign(operand.expression)
    return (operand.extent[0] > 0) - (operand.extent[0] < 0) if operand.is_numeric else -1


def _kind_in_words(operand: Operand) -> str:
    kind = kind_of(operand)
    return f"{operand_text(operand)} is {_KIND_WORDS.get(kind, f'a {kind}')}"


def _count_of_parts(operand: Operand) -> int:
    if isinstance(operand, Decimal | date | str):
        return 1
    expression = operand if isinstance(operand, Expression) else operand.expression
    return expression.size if expression else 1


def _tightness(operand: Operand) -> int:
    if isinstance(operand, Expression):
        return _TIGHTNESS[operand.operator]
    if isinstance(operand, Decimal | date | str):
        return _TIGHTNESS[NEGATIVE] if isinstance(operand, Decimal) and operand < 0 else 4
    return _tightness(operand.expression) if operand.expression and operand.is_unnamed else 4
