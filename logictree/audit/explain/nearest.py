"""The value that a counterfactual should take, among those that work."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

from logictree.model.condition import RangeCondition
from logictree.model.schema import Attribute
from logictree.model.values import Category, Value

_MOST_DIGITS = 18


def preferred_points(
    attribute: Attribute, own: Value | None, commonest: Sequence[Category] = ()
) -> list[int]:
    """A category's points, the best to suggest first: the nearest in rank, or else the commonest.

    `commonest` serves where the attribute has no such record. "Any other" comes last.

    >>> preferred_points(Attribute("c", "category", ("a", "b", "c", "d"), ranked=True), "d")
    [3, 2, 1, 0]
    """
    listed = list(range(len(attribute.values)))
    if attribute.ranked and (rank := attribute.index_of(own)) is not None:
        listed.sort(key=lambda point: abs(point - rank))
    else:
        usual = map(attribute.index_of, [*(attribute.commonest or commonest), attribute.default])
        listed = list(dict.fromkeys([*(point for point in usual if point is not None), *listed]))
    return [*listed, *range(len(listed), attribute.width)]


def nearest_plain_value(span: RangeCondition, point: float) -> Value:
    """The value of a span nearest to a point outside it, on no more decimals than need be.

    >>> from logictree.model.condition import compare
    >>> from logictree.model.schema import Attribute
    >>> above = compare(Attribute("x", "number"), ">", 20.5)
    >>> nearest_plain_value(above, 17), nearest_plain_value(above, 17.25)
    (21.0, 20.51)
    """
    first, last = span.ends(span.spans[0])
    edge, toward = (first, math.ceil) if point < first else (last, math.floor)
    for digits in _decimals_from(point):
        rounded = toward(Fraction(repr(edge)) * 10**digits) / 10**digits
        if first <= rounded <= last:
            return span.attribute.value_at(rounded)
    return span.attribute.value_at(edge)


def nearest_working_value(
    attribute: Attribute, own: Value, known: Value, works: Callable[[Value], bool]
) -> Value:
    """A plain value that `works` and is near `own`, given one that is `known` to.

    This is for a column that something is computed from, whose cells say nothing of where the
    answer changes. It gallops away from `own` both ways, and then bisects.

    >>> nearest_working_value(Attribute("x", "number"), 10.0, 77.7, lambda x: abs(x) > 20.5)
    21.0
    """
    start, end = (Fraction(repr(attribute.point_of(each))) for each in (own, known))

    def works_at(point: Fraction) -> bool:
        if not attribute.extent[0] <= point <= attribute.extent[1]:
            return False
        value = attribute.value_at(float(point))
        return value not in attribute.blanks and works(value)

    beyond = 0 if works(known) else 1  # It may be refused for how floats round there.
    for digits in _decimals_from(float(start))[: 1 if attribute.scale.is_whole else None]:
        size = Fraction(1, 10**digits)
        reach = math.ceil(abs(end - start) / size) + beyond
        tries = sorted({*(2**power for power in range(reach.bit_length())), reach - 1, reach} - {0})
        found = []
        for step in (size, -size):
            if far := next((count for count in tries if works_at(start + count * step)), 0):
                close = far // 2
                while far - close > 1:
                    middle = (close + far) // 2
                    close, far = (
                        (close, middle) if works_at(start + middle * step) else (middle, far)
                    )
                found.append(far * step)
        if found:
            return attribute.value_at(float(start + min(found, key=abs)))
    return known


def _decimals_from(point: float) -> range:
    """The numbers of decimal places to try, from as many as a value has."""
    own = max(-int(Decimal(repr(point)).normalize().as_tuple().exponent), 0)
    return range(own, own + _MOST_DIGITS)
