"""From the sides of a comparison to columns, constants and computed attributes."""

from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction

from logictree.language.mistakes import MistakeError, placed, shortened
from logictree.language.syntax import Arithmetic, Side
from logictree.language.terms import Term, decimal_of
from logictree.model.arithmetic import exact_value
from logictree.model.computed import compared, computed
from logictree.model.condition import Condition
from logictree.model.expression import MAX_DIGITS, Expression, Operand
from logictree.model.schema import Attribute
from logictree.model.values import name_text
from logictree.runtime.errors import suggestion


class Operands:
    """Looks up names and works out arithmetic. `formulas` are names that it must refuse."""

    def __init__(self, attributes: Mapping[str, Attribute], formulas: Collection[str]) -> None:
        self._named: dict[str, Operand] = {
            name: each for name, each in attributes.items() if not each.is_unnamed
        }
        self._formulas = formulas
        self._computed = {each.expression: each for each in attributes.values() if each.expression}
        """The attribute for each expression so far, so that `a / b` and its `let` are one."""
        self.made: list[Attribute] = []
        """The computed attributes that the text has added, in order."""

    @property
    def constants(self) -> dict[str, Decimal]:
        """The numbers that `let` has worked out from others."""
        return {name: each for name, each in self._named.items() if isinstance(each, Decimal)}

    def define(self, name: str, body: Arithmetic) -> None:
        """Let later sides use a name for some arithmetic."""
        value = self.operand(body)
        if isinstance(value, Expression) and value.attributes:
            self._computed[value] = named = computed(value, name)
            self.made.append(value := named)
        self._named[name] = value

    def operand(self, side: Side) -> Operand:
        """The attribute, constant or expression that a side stands for. Its words are names."""
        if isinstance(side, Term):
            return self._name(side) if side.can_be_name else _constant(side)
        operands = tuple(map(self.operand, side.operands))
        with placed(side.start):
            expression = Expression(side.operator, operands)
        if side.operator == "/" and operands[1] == 0:
            raise MistakeError(side.operands[1].start, "This divides by zero.")
        if expression.attributes:
            return expression
        value = Fraction(exact_value(expression, {}) or 0)
        decimal = Decimal(f"{Decimal(value.numerator) / value.denominator:.{MAX_DIGITS}g}")
        return decimal if decimal == value else expression

    def subject(self, side: Side) -> Operand:
        """What a side stands for, with arithmetic on columns made a computed attribute."""
        value = self.operand(side)
        if isinstance(value, Expression) and value.attributes:
            return self._computed.get(value) or self._add_attribute(computed(value))
        return value

    def compared(self, left: Operand, operator: str, right: Operand, start: int) -> Condition:
        """The condition that compares two operands. Any attribute that it computes is recorded."""
        with placed(start):
            condition = compared(left, operator, right)
        self._add_attribute(condition.attribute)
        return condition

    def _add_attribute(self, attribute: Attribute) -> Attribute:
        if attribute.expression and attribute.expression not in self._computed:
            self._computed[attribute.expression] = attribute
            self.made.append(attribute)
        return attribute

    def _name(self, name: Term) -> Operand:
        if name.value in self._named:
            return self._named[str(name.value)]
        written = name_text(str(name.value))
        if name.value in self._formulas:
            raise MistakeError(
                name.start,
                f"{written} is a formula or a score, so it cannot be computed with or compared "
                "with a column.",
            )
        known = map(name_text, [*self._named, *self._formulas])
        raise MistakeError(
            name.start, f"The model has no attribute {written}.{suggestion(written, known)}"
        )


def _constant(term: Term) -> Operand:
    if term.form == "NUMBER":
        return decimal_of(term)
    if term.form != "MISSING" and isinstance(term.value, str | date):
        return term.value
    raise MistakeError(term.start, f"Arithmetic needs numbers, not {shortened(term.text)}.")
