"""The steps by which a number may be edited, and the points that tell such edits apart."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from decimal import Decimal

from logictree.model.condition import Condition, RangeCondition
from logictree.model.expression import MAX_DIGITS
from logictree.model.schema import Attribute

_LEAST_STEP = Decimal("0.001")
"""As a share of one in a number's last digit."""
_STEPS = (_LEAST_STEP, *map(Decimal, ["0.01", "0.1", "0.5", "1", "5", "10", "25", "50"]))


def last_digit(*numbers: Decimal) -> Decimal:
    """One in the finest decimal place that any of the numbers needs, and at most 1.

    >>> last_digit(Decimal("16000.0")), last_digit(Decimal("3"), Decimal("2.25"))
    (Decimal('1'), Decimal('0.01'))
    """
    return Decimal(1).scaleb(min(0, *(int(n.normalize().as_tuple().exponent) for n in numbers)))


def moved(
    number: Decimal, unit: Decimal | None = None, least: Decimal = _LEAST_STEP
) -> list[Decimal]:
    """A number moved up and down by 1, and by the smaller steps from `least` times `unit` up."""
    unit = unit or last_digit(number)
    steps = {Decimal(1), *(step * unit for step in _STEPS if least <= step < 1 / unit)}
    return [number + sign * step for step in sorted(steps) for sign in (1, -1)]


def moved_values(test: Condition) -> list[float]:
    """For `x = 2.5`, the values that an edit may put in its place."""
    if not isinstance(test, RangeCondition) or test.attribute.scale.is_whole:
        return []
    values = test.single_values() or (~test).single_values() or []
    return [float(each) for value in values[:1] for each in moved(Decimal(str(value)))]


def landmarks(
    tests: Collection[Condition], edited: Collection[Condition]
) -> dict[str, dict[float, bool]]:
    """For each ordered attribute, the points worth trying in order, and whether each reads well.

    They lie on and next to each bound of the tests, and on those of the `edited` tests.
    """
    found: defaultdict[Attribute, dict[float, bool]] = defaultdict(dict)

    def add(attribute: Attribute, point: float, is_plain: bool) -> None:
        least, greatest = attribute.extent
        point = min(max(point, least), greatest)
        if attribute.expression:  # Only a short bound compares exactly with a computed number.
            point = float(f"{point:.{MAX_DIGITS}g}")
        found[attribute][point] = is_plain or found[attribute].get(point, False)

    for test in tests:
        attribute = test.attribute
        for bound in _bounds(test):
            add(attribute, bound, True)
            for sign in (1, -1):
                add(attribute, _beside(attribute, bound, sign), True)
                add(attribute, _beside(attribute, bound, sign * _LEAST_STEP), False)
        for value in moved_values(test):
            add(attribute, value, False)
    for test in edited:
        attribute = test.attribute
        for bound in _bounds(test):
            add(attribute, bound, False)
            if attribute.scale.is_whole:
                add(attribute, bound - 1, False)
                add(attribute, bound + 1, False)
    for attribute, points in found.items():
        # The last point stands for all above it, so no test may end there.
        add(attribute, _beside(attribute, max(points), 1), False)
    return {attribute.name: dict(sorted(points.items())) for attribute, points in found.items()}


def _bounds(test: Condition) -> Iterator[float]:
    """The points that a test compares with. One that has none may be at the end of the range."""
    if isinstance(test, RangeCondition):
        attribute = test.attribute
        values: list[object] = [value for span in test.spans for _, value in test.bounds(span)]
        points = map(attribute.scale.position, values or [attribute.low, attribute.high])
        yield from (point for point in points if point is not None)
        yield from attribute.extent if attribute.scale.is_finite and not values else ()


def _beside(attribute: Attribute, point: float, steps: Decimal | int) -> float:
    """The point `steps` units of its last digit away, and at least the next point that way."""
    number = Decimal(repr(point))
    near = point if attribute.scale.is_whole else float(number + steps * last_digit(number))
    return max(near, attribute.after(point)) if steps > 0 else min(near, attribute.before(point))
