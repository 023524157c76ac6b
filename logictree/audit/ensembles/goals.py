"""What is sought of a row's totals, both exactly and as inequalities that a solver can use."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.condition import Condition, RangeCondition
from logictree.model.ensemble import Doubles, Ensemble
from logictree.model.thresholds import last_double_where
from logictree.model.values import Category, value_key

Check: TypeAlias = Callable[[Doubles], NDArray[np.bool_]]
"""A test of each row of a matrix that has a column for each total."""

_ABOVE_ZERO = math.ulp(0.0)


class Margin(NamedTuple):
    """The totals, times their weights, add up to `least` or more."""

    weights: Doubles
    least: float


class Goal(NamedTuple):
    """A test of a row's totals. `holds` decides it; the rest follows from it, but for rounding."""

    holds: Check
    margins: list[Margin]
    needed: Check | None = None
    """A test of each term's points. A row that meets the goal reaches a term that passes."""


def giving(model: Ensemble, outcomes: Condition) -> list[Goal]:
    """Goals that a row's outcome passes a condition on the target. Meeting any one is enough."""
    if not isinstance(outcomes, RangeCondition):
        classes = model.link.classes
        return [_class_wins(model, at) for at, each in enumerate(classes) if each in outcomes]

    def holds(totals: Doubles) -> NDArray[np.bool_]:
        return outcomes.matches(model.outcomes_of(totals))

    def last_total_within(limit: float) -> float:
        return last_double_where(lambda total: model.outcomes_of(np.array([[total]]))[0] <= limit)

    goals = []
    for low, high in (map(last_total_within, span) for span in outcomes.spans):
        if low < high:
            bounds = Margin(np.ones(1), math.nextafter(low, math.inf)), Margin(-np.ones(1), -high)
            goals.append(Goal(holds, [each for each in bounds if each.least > -1e305]))
    return goals


def _class_wins(model: Ensemble, index: int) -> Goal:
    link, unit = model.link, np.eye(len(model.base))
    if link.function != "logistic":
        margins = [
            Margin(unit[index] - unit[rival], _ABOVE_ZERO if rival < index else 0.0)
            for rival in range(len(unit))
            if rival != index
        ]
    elif index == 1:
        margins = [Margin(unit[0], link.threshold)]
    else:
        margins = [Margin(-unit[0], -math.nextafter(link.threshold, -math.inf))]
    return Goal(lambda totals: link.winners(totals) == index, margins)


def falling(model: Ensemble, of: Category | None) -> list[Goal]:
    """Goals that a model's number, or a class's probability, is lower on the second of two rows."""
    link, width = model.link, len(model.base)
    index = 0 if of is None else [*map(value_key, link.classes)].index(value_key(of))
    unit = np.eye(width)
    if link.function == "softmax":  # A class can only lose share if some rival gains on it.
        directions = [unit[index] - unit[rival] for rival in range(width) if rival != index]
    elif link.function == "logistic" and of is not None:
        directions = [unit[0] if index == 1 else -unit[0]]
    else:
        directions = [unit[index]]

    def holds(totals: Doubles) -> NDArray[np.bool_]:
        before, after = link.values(totals[:, :width]), link.values(totals[:, width:])
        falls: NDArray[np.bool_] = before[:, index] > after[:, index]
        return falls

    def goal(direction: Doubles) -> Goal:
        # Rounding never reverses an order, so a total falls only if one of its terms does.
        def needed(points: Doubles) -> NDArray[np.bool_]:
            losses = (points[:, :width] - points[:, width:]) * direction
            return np.asarray(np.any(losses > 0, axis=1))

        return Goal(holds, [Margin(np.concatenate([direction, -direction]), _ABOVE_ZERO)], needed)

    return list(map(goal, directions))


def differing(first: Ensemble, second: Ensemble) -> list[Goal]:
    """Goals that two models' outcomes differ. Both must give numbers, or both classes."""
    widths, links = (len(first.base), len(second.base)), (first.link, second.link)
    needed: Check | None = None
    if (first.base, links[0]) == (second.base, links[1]):
        needed = lambda points: np.any(np.not_equal(*np.hsplit(points, 2)), axis=1)  # noqa: E731
    if not first.schema.is_regression:
        return [
            _both(_class_wins(first, before), _class_wins(second, after), *widths, needed)
            for before, one in enumerate(links[0].classes)
            for after, other in enumerate(links[1].classes)
            if value_key(one) != value_key(other)
        ]

    def holds(totals: Doubles) -> NDArray[np.bool_]:
        return np.not_equal(first.outcomes_of(totals[:, :1]), second.outcomes_of(totals[:, 1:]))

    if links[0].function != links[1].function:
        return [Goal(holds, [])]
    weights = np.array([links[1].divisor, -links[0].divisor])
    return [Goal(holds, [Margin(sign * weights, _ABOVE_ZERO)], needed) for sign in (1, -1)]


def _both(one: Goal, other: Goal, left: int, right: int, needed: Check | None) -> Goal:
    """One goal for the first `left` totals, and another for the `right` that follow."""

    def padded(margins: Iterable[Margin], zeros: tuple[int, int]) -> list[Margin]:
        return [Margin(np.pad(weights, zeros), least) for weights, least in margins]

    margins = padded(one.margins, (0, right)) + padded(other.margins, (left, 0))
    if left == right == 1 and len(margins) == 2:
        # Their sum is implied, but it shows at once that two like trees leave little to differ by.
        margins.append(Margin(*map(np.add, *margins)))
    return Goal(
        lambda totals: one.holds(totals[:, :left]) & other.holds(totals[:, left:]), margins, needed
    )
