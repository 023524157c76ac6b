"""The edits within a computed attribute: a constant moved, or `<` for `<=`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache

from logictree.audit.landmarks import moved
from logictree.model.computed import computed
from logictree.model.condition import Condition
from logictree.model.expression import Expression, Operand, written_out
from logictree.model.schema import Attribute
from logictree.runtime.errors import LimitError

_OTHER_STRICTNESS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


def with_arithmetic_edited(tests: Iterable[Condition]) -> dict[Condition, list[Condition]]:
    """For each test of a computed attribute, the same test of each single edit of it."""
    edits = cache(_edited_attributes)
    return {
        test: [replace(test, attribute=each) for each in edits(test.attribute)]
        for test in tests
        if test.attribute.expression
    }


def _edited_attributes(attribute: Attribute) -> list[Attribute]:
    edited = (each for each in _edits(written_out(attribute)) if isinstance(each, Expression))
    return [computed(each) for each in edited if each.nullable == attribute.nullable]


def _edits(operand: Operand) -> Iterator[Operand]:
    if isinstance(operand, Decimal):
        yield from moved(operand)
    elif isinstance(operand, Expression):
        if other := _OTHER_STRICTNESS.get(operand.operator):
            yield Expression(other, operand.operands)
        for at, inner in enumerate(operands := operand.operands):
            for edited in _edits(inner):
                with suppress(LimitError):
                    yield Expression(
                        operand.operator, (*operands[:at], edited, *operands[at + 1 :])
                    )
