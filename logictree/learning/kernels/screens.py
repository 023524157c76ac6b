"""The screens, which go before the scan of an ordered attribute where entries are single rows.

A screen takes a few operations per row, and is where the learner spends its time. It only narrows
where the full scan looks, so it cannot change which split wins.
"""

import math

from logictree.learning.criteria import GAIN_RATIO, GINI
from logictree.learning.kernels.arrays import (
    CLASS_MASK,
    CODE_SHIFT,
    ROW_MASK,
    ROW_SHIFT,
    Floats,
    Ints,
    Level,
)
from logictree.learning.kernels.contenders import Query, Scratch
from logictree.learning.kernels.logarithm import quick_log2
from logictree.learning.kernels.merits import (
    SCREENED_MASS,
    Scoring,
    can_screen_weights,
    class_mass,
    merit_from_terms,
)
from logictree.model.kernels import inlined_kernel, kernel

_ONE_CODE = 1 << CODE_SHIFT


@inlined_kernel
def can_screen(scoring: Scoring, level: Level, query: Query) -> bool:
    if len(level.masses):
        return can_screen_weights(scoring, query.mass)
    return len(level.targets) > 0 or (len(scoring.terms) > 0 and not len(level.amounts))


@kernel
def screen(
    scoring: Scoring, level: Level, run: Ints, present: int, query: Query, work: Scratch
) -> float:
    """The best fast merit. `work.window` is set to span the thresholds that reach the bar."""
    best, least = -math.inf, scoring.min_leaf
    work.window[0], work.window[1] = len(run), 0
    # The missing rows are last. They stay above every threshold, and then they start below.
    for missing in range(2 if present < len(run) else 1):
        below = run[present if missing else len(run) :]
        moving = run[: present if missing else min(present + 1, len(run))]
        # The last entry that may move is followed by another, and leaves enough rows above.
        moving = moving[: max(0, len(run) - len(below) - least + 1)]
        if len(level.masses) and len(level.targets):
            merit = _screen_weighted_sums(scoring, level, below, moving, query, work.window)
        elif len(level.masses):
            merit = _screen_weighted_classes(scoring, level, below, moving, query, work)
        elif len(level.targets):
            merit = _screen_sums(level.targets, below, moving, len(run), least, query, work.window)
        else:
            merit = _screen_classes(scoring, level.tallies[query.node], below, moving, query, work)
        best = max(best, merit)
    return best


@kernel
def _screen_classes(
    scoring: Scoring, tally: Ints, below: Ints, moving: Ints, query: Query, work: Scratch
) -> float:
    """Keep each side's sum of terms over its classes, in integers so that no error builds up."""
    terms, left, right, window = scoring.terms, work.groups[0], work.groups[1], work.window
    left[:] = 0
    for index in range(len(below)):
        left[below[index] & CLASS_MASK] += 1
    rows, left_sum, right_sum = tally[0], 0, 0
    for slot in range(len(tally) - 1):
        right[slot] = tally[1 + slot] - left[slot]
        left_sum += terms[left[slot]]
        right_sum += terms[right[slot]]
    size, best = len(below), -math.inf
    for index in range(len(moving) - 1):
        slot = moving[index] & CLASS_MASK
        # Masking shows the compiler that an index is not negative, which saves it a test.
        had, has = left[slot] & ROW_MASK, right[slot] - 1 & ROW_MASK
        left[slot], right[slot] = had + 1, has
        left_sum += terms[had + 1] - terms[had]
        right_sum += terms[has] - terms[has + 1]
        size += 1
        merit = merit_from_terms(scoring, query.base, rows, size, left_sum, right_sum)
        allowed = (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= scoring.min_leaf)
        merit = merit if allowed else -math.inf
        best = merit if merit > best else best
        if merit >= query.bar:
            window[0], window[1] = min(window[0], index), max(window[1], index + 1)
    return best


@kernel
def _screen_sums(
    targets: Floats, below: Ints, moving: Ints, rows: int, least: int, query: Query, window: Ints
) -> float:
    """Keep the sum of the targets below, with compensation so that no error builds up."""
    total = lost = 0.0
    for index in range(len(below)):
        total, lost = _two_sum(total, lost, targets[below[index] >> ROW_SHIFT & ROW_MASK])
    size, best = len(below), -math.inf
    for index in range(len(moving) - 1):
        total, lost = _two_sum(total, lost, targets[moving[index] >> ROW_SHIFT & ROW_MASK])
        size += 1
        surplus = total + lost - size * query.base
        allowed = (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= least)
        merit = surplus * surplus * rows / (size * (rows - size)) if allowed else -math.inf
        best = merit if merit > best else best
        if merit >= query.bar:
            window[0], window[1] = min(window[0], index), max(window[1], index + 1)
    return best


@kernel
def _screen_weighted_classes(
    scoring: Scoring, level: Level, below: Ints, moving: Ints, query: Query, work: Scratch
) -> float:
    """Keep the mass of each class below, and its entropy terms, in integers."""
    masses, window = level.masses, work.window
    left, whole, terms = work.groups[0], work.groups[1], work.groups[2]
    shrink = min(1.0, SCREENED_MASS / query.mass)
    unit = query.mass * shrink * 64 / SCREENED_MASS
    left[:] = 0
    for index in range(len(below)):
        row = below[index] >> ROW_SHIFT & ROW_MASK
        left[below[index] & CLASS_MASK] += int(masses[row] * shrink)
    left_mass = mass = sum_of_terms = 0
    for label in range(scoring.classes):
        whole[label] = int(class_mass(scoring, level.tallies, query.node, label) * shrink)
        terms[label] = int(_side_terms(left[label], whole[label]) / unit)
        left_mass, mass = left_mass + left[label], mass + whole[label]
        sum_of_terms += terms[label]
    best, grow, per_unit, node_term = -math.inf, 1 / shrink, 1 / unit, _side_terms(0, mass)
    first = scoring.min_leaf - len(below) - 1
    for index in range(len(moving) - 1):
        label = moving[index] & CLASS_MASK
        moved = int(masses[moving[index] >> ROW_SHIFT & ROW_MASK] * shrink)
        left[label], left_mass = left[label] + moved, left_mass + moved
        if scoring.criterion != GINI:
            term = int(_side_terms(left[label], whole[label]) * per_unit)
            terms[label], sum_of_terms = term, sum_of_terms + term - terms[label]
        if moving[index] ^ moving[index + 1] < _ONE_CODE or index < first:
            continue
        if scoring.criterion == GINI:
            merit = query.base - _gini_of_sides(scoring, left, whole) * grow
        else:
            sides = _side_terms(left_mass, mass)
            merit = query.base - (sides - sum_of_terms * unit) * grow
            if scoring.criterion == GAIN_RATIO:
                merit /= max((node_term - sides) * grow, scoring.least_mass)
        best = merit if merit > best else best
        if merit >= query.bar:
            window[0], window[1] = min(window[0], index), max(window[1], index + 1)
    return best


@inlined_kernel
def _side_terms(left: int, whole: int) -> float:
    """`n·log2(n)` of the mass on the left, plus that of the rest."""
    one, other = float(left), float(max(whole - left, 0))
    return one * quick_log2(one) + other * quick_log2(other)


@inlined_kernel
def _gini_of_sides(scoring: Scoring, left: Ints, whole: Ints) -> float:
    left_mass = right_mass = left_squares = right_squares = 0.0
    for label in range(scoring.classes):
        one, other = float(left[label]), float(max(whole[label] - left[label], 0))
        left_mass, left_squares = left_mass + one, left_squares + one * one
        right_mass, right_squares = right_mass + other, right_squares + other * other
    purity = left_squares / max(left_mass, 1.0) + right_squares / max(right_mass, 1.0)
    return left_mass + right_mass - purity


@kernel
def _screen_weighted_sums(
    scoring: Scoring, level: Level, below: Ints, moving: Ints, query: Query, window: Ints
) -> float:
    """Keep the mass below, as well as the sum."""
    targets, masses, best, per_mass = level.targets, level.masses, -math.inf, 1 / query.mass
    total = lost = mass = lost_mass = 0.0
    for index in range(len(below)):
        row = below[index] >> ROW_SHIFT & ROW_MASK
        total, lost = _two_sum(total, lost, targets[row])
        mass, lost_mass = _two_sum(mass, lost_mass, masses[row])
    for index in range(len(moving) - 1):
        row = moving[index] >> ROW_SHIFT & ROW_MASK
        total, lost = _two_sum(total, lost, targets[row])
        mass, lost_mass = _two_sum(mass, lost_mass, masses[row])
        left, size = mass + lost_mass, len(below) + index + 1
        surplus = total + lost - left * query.base
        allowed = (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= scoring.min_leaf)
        merit = surplus * surplus / (left * (1 - left * per_mass)) if allowed else -math.inf
        best = merit if merit > best else best
        if merit >= query.bar:
            window[0], window[1] = min(window[0], index), max(window[1], index + 1)
    return best


@kernel
def _two_sum(total: float, lost: float, value: float) -> tuple[float, float]:
    """Knuth's two-sum: `lost` gathers what rounding takes from `total`."""
    new_total = total + value
    arrived = new_total - total
    return new_total, lost + ((total - (new_total - arrived)) + (value - arrived))
