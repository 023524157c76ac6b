"""Computed attributes, and the conditions that test them.

>>> loan, price = Attribute("loan", "number"), Attribute("price", "number")
>>> print(compared(Expression("/", (loan, price)), ">", Decimal("0.8")))
loan / price > 0.8
>>> print(compared(loan, "!=", price))
loan != `price`
"""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from networkx.utils import UnionFind

from logictree.model.condition import Condition, compare, one_of
from logictree.model.expression import MIRRORED, TEXT_TESTS, Expression, Operand, require_short
from logictree.model.schema import Attribute


def computed(expression: Expression, name: str | None = None) -> Attribute:
    """The attribute with that value, under the name that `let` gives it or else under its text."""
    name = str(expression) if name is None else name
    return Attribute(name, expression.kind, nullable=expression.nullable, expression=expression)


def compared(left: Operand, operator: str, right: Operand) -> Condition:
    """The condition `left operator right`, for any comparison or test of text.

    Against a constant it is a condition on the other side, so `a / b > 1` and `a / b > 2` test
    one attribute. Otherwise the whole comparison is a computed boolean.
    """
    if operator == "!=":
        return ~compared(left, "=", right)
    if operator not in TEXT_TESTS and isinstance(left, Decimal | date | str):
        left, operator, right = right, MIRRORED[operator], left
    if operator not in TEXT_TESTS and isinstance(right, Decimal | date | str):
        side = computed(left) if isinstance(left, Expression) else left
        if isinstance(side, Attribute):
            if side.expression and isinstance(right, Decimal):
                require_short(right)
            return compare(side, operator, float(right) if isinstance(right, Decimal) else right)
    return one_of(computed(Expression(operator, (left, right))), [True])


def recomputed(attribute: Attribute, columns: Mapping[str, Attribute]) -> Attribute:
    """The attribute as it is once `columns` replace, by name, those that it is made from."""
    if attribute.expression is None:
        return columns.get(attribute.name, attribute)

    def replaced(operand: Any) -> Any:
        if isinstance(operand, Expression):
            return Expression(operand.operator, tuple(map(replaced, operand.operands)))
        return recomputed(operand, columns) if isinstance(operand, Attribute) else operand

    name = None if attribute.is_unnamed else attribute.name
    return computed(replaced(attribute.expression), name)


def shared_kinds(
    known: Mapping[str, Any], pairs: Iterable[tuple[str, str]], ordered: Iterable[str] = ()
) -> dict[str, Any]:
    """The `known` kinds, and those that other names get from being compared with them in `pairs`.

    Failing that, a name that is put in order is a number. Kinds that clash are left to the caller.

    >>> shared_kinds({"a": "date"}, [("a", "b"), ("c", "d"), ("e", "f")], ordered=["b", "c"])
    {'a': 'date', 'b': 'date', 'c': 'number', 'd': 'number'}
    """
    groups: UnionFind[str] = UnionFind()
    for pair in pairs:
        groups.union(*pair)
    kinds = {groups[name]: "number" for name in ordered}
    kinds |= {groups[name]: known[name] for name in reversed(list(known))}
    return {name: known.get(name, kinds[groups[name]]) for name in groups if groups[name] in kinds}
