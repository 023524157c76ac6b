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
from logictree.learning.kernels.candidates import Query, Scratch
from logictree.learning.kernels.merits import (
    SCREENED_MASS,
    Scoring,
    can_screen_weights,
    class_mass,
    merit_from_terms,
)
from logictree.model.kernels import inlined_kernel, kernel

_ONE_CODE = 1 << CODE_SHIFT
_LOG2_E = math.log2(math.e)
# As a share of the node's mass, far more than rounding can take from a ceiling.
_CEILING_SLACK = 2.0**-20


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
    """Keep the mass of each class below, in integers, and score only thresholds that might win.

    No table holds the logarithms of such masses. But gain is convex in them, which gives a ceiling
    that takes none, and shows that a threshold inside a run of one class is no better than an end.
    """
    masses, window, left, whole = level.masses, work.window, work.groups[0], work.groups[1]
    shrink, left_mass, mass = min(1.0, SCREENED_MASS / query.mass), 0, 0
    for label in range(scoring.classes):
        left[label], work.branches[0, label] = 0, -1
        whole[label] = int(class_mass(scoring, level.tallies, query.node, label) * shrink)
        mass += whole[label]
    for index in range(len(below)):
        moved = int(masses[below[index] >> ROW_SHIFT & ROW_MASK] * shrink)
        left[below[index] & CLASS_MASK] += moved
        left_mass += moved
    is_ratio, first = scoring.criterion == GAIN_RATIO, scoring.min_leaf - len(below) - 1
    best, ceiling, was_allowed = -math.inf, math.inf, False
    floor = query.bar if query.bar < math.inf else best
    for index in range(len(moving) - 1):
        entry, following = moving[index], moving[index + 1]
        label, moved = entry & CLASS_MASK, int(masses[entry >> ROW_SHIFT & ROW_MASK] * shrink)
        left[label], left_mass = left[label] + moved, left_mass + moved
        ceiling += _most_gained(moved, left[label], whole[label], left_mass, mass)
        is_inside, was_allowed = was_allowed, (entry ^ following >= _ONE_CODE) & (index >= first)
        # The entropy of the branches' sizes is at least four times the product of their shares.
        scale = 4.0 * left_mass * (mass - left_mass) / mass if is_ratio else shrink
        if not was_allowed or ceiling < floor * scale:
            continue
        is_inside = is_inside and following & CLASS_MASK == label and index + 2 < len(moving)
        if is_inside and following ^ moving[index + 2] >= _ONE_CODE:
            continue
        if scoring.criterion == GINI:
            merit = query.base - _gini_of_sides(scoring, left, whole) / shrink
        else:
            sides = _side_terms(left_mass, mass)
            gain = query.base * shrink - sides + _class_terms(scoring, mass, work)
            ceiling, merit = gain + _CEILING_SLACK * mass, gain / shrink
            if is_ratio:
                merit = gain / max(_side_terms(0, mass) - sides, scoring.least_mass * shrink)
        if merit > best:
            best, floor = merit, query.bar if query.bar < math.inf else merit
        if merit >= query.bar:
            window[0], window[1] = min(window[0], index), max(window[1], index + 1)
    return best


@inlined_kernel
def _most_gained(moved: int, left: int, whole: int, left_mass: int, mass: int) -> float:
    """A bound on what a row that has just moved left added to the gain, by `ln x ≤ x - 1`."""
    if left >= whole or left_mass == 0:
        return math.inf
    odds = float(left) * float(mass - left_mass) / (float(whole - left) * float(left_mass))
    return moved * _LOG2_E * (odds - 1)


@inlined_kernel
def _side_terms(left: int, whole: int) -> float:
    """`n·log2(n)` of the mass on the left, plus that of the rest."""
    one, other = float(left), float(whole - left)
    return (one * math.log2(one) if one > 0 else 0) + (other * math.log2(other) if other > 0 else 0)


@inlined_kernel
def _class_terms(scoring: Scoring, mass: int, work: Scratch) -> float:
    """The sum of each class's `_side_terms`, which are kept as integers until its rows move."""
    left, whole, terms, seen = work.groups[0], work.groups[1], work.groups[2], work.branches[0]
    total, per_unit = 0, SCREENED_MASS / 64 / mass
    for label in range(scoring.classes):
        if seen[label] != left[label]:
            seen[label] = left[label]
            terms[label] = int(_side_terms(left[label], whole[label]) * per_unit)
        total += terms[label]
    return total / per_unit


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
