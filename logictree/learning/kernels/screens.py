"""The screens: compiled loops that rule out most thresholds before the scan scores the rest.

A screen takes a few operations per row, and is where a large table's time goes. It only narrows
where the scan looks, so it cannot change which split wins, and small tables go without.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from logictree.learning.kernels.arrays import (
    CLASS_MASK,
    CODE_SHIFT,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
    Floats,
    Ints,
    Runs,
)
from logictree.runtime.kernels import inlined_kernel, kernel

_ONE_CODE = 1 << CODE_SHIFT
_SEEN = 2
"""The last row of a screen's working memory, which has a column for each class."""
_LOG2_E = math.log2(math.e)
# As a share of the node's mass, far more than rounding can take from a ceiling.
_CEILING_SLACK = 2.0**-20


class Rules(NamedTuple):
    """The settings of a screen that are the same at every node."""

    is_gini: bool
    is_ratio: bool
    unit: float
    """Of `Criterion.terms`."""
    least_mass: float
    min_leaf: int


class Nodes(NamedTuple):
    """The nodes of a level."""

    entries: Ints
    starts: Ints
    tallies: Ints
    mass: Floats
    base: Floats
    bar: Floats
    """By attribute and node: the least merit that may win."""


class _Query(NamedTuple):
    rules: Rules
    rows: int
    mass: float
    base: float
    bar: float


def _over_runs(one_pass: Callable[..., float]) -> Callable[..., None]:
    """A kernel that calls `one_pass` on each run: with its missing rows above, then below.

    A pass moves the rows of `moving` below the threshold one by one, and widens `window` to each
    threshold whose score reaches `query.bar`. Each kernel is compiled apart, as a table needs one.
    """

    def screen(
        rules: Rules, nodes: Nodes, runs: Runs, given: Any, merits: Floats, work: Ints
    ) -> None:
        """Fill in each run's best fast merit, and its window: the thresholds that reach the bar."""
        for at in range(len(merits)):
            node, attribute, window = runs.node[at], runs.attribute[at], runs.window[at]
            start, end = nodes.starts[attribute, node], nodes.starts[attribute, node + 1]
            run, tally, rows = nodes.entries[attribute][start:end], nodes.tallies[node], end - start
            window[0], window[1], merits[at] = rows, 0, -math.inf
            if run[0] ^ run[rows - 1] < _ONE_CODE:
                continue
            bar, present = nodes.bar[attribute, node], rows
            query = _Query(rules, rows, nodes.mass[node], nodes.base[node], bar)
            while run[present - 1] >> CODE_SHIFT == MISSING_CODE:
                present -= 1
            # The missing rows are last. They stay above every threshold, and then they start below.
            for missing in range(2 if present < rows else 1):
                below = run[present if missing else rows :]
                # The last entry that may move is followed by another, and leaves enough rows above.
                most = rows - len(below) - rules.min_leaf + 1
                moving = run[: max(0, min(present + 1 - missing, most))]
                merit = one_pass(given, tally, below, moving, query, window, work)
                merits[at] = merit if merit > merits[at] else merits[at]

    screen.__name__ = one_pass.__name__
    inlined_kernel(one_pass)
    return kernel(screen)


@inlined_kernel
def _widen(window: Ints, index: int) -> None:
    window[0], window[1] = min(window[0], index), max(window[1], index + 1)


@_over_runs
def screen_classes(
    terms: Ints, tally: Ints, below: Ints, moving: Ints, query: _Query, window: Ints, work: Ints
) -> float:
    """The best approximate score of any threshold, for classes without weights.

    Each side's sum of terms is kept in integers, so that no error builds up.
    """
    rules, rows, left, right = query.rules, query.rows, work[0], work[1]
    for slot in range(len(tally) - 1):
        left[slot] = 0
    for index in range(len(below)):
        left[below[index] & CLASS_MASK] += 1
    left_sum = right_sum = 0
    for slot in range(len(tally) - 1):
        right[slot] = tally[1 + slot] - left[slot]
        left_sum += terms[left[slot]]
        right_sum += terms[right[slot]]
    size, best, are_two = len(below), -math.inf, len(tally) == 3
    seconds, all_seconds = left[len(tally) - 2], tally[len(tally) - 1]
    for index in range(len(moving) - 1):
        slot = moving[index] & CLASS_MASK
        size += 1
        # Masking shows the compiler that an index is not negative, which saves it a test.
        if are_two:  # One count says it all, and stays in a register.
            seconds += slot
            above = all_seconds - seconds
            left_sum = terms[seconds & ROW_MASK] + terms[size - seconds & ROW_MASK]
            right_sum = terms[above & ROW_MASK] + terms[rows - size - above & ROW_MASK]
        else:
            had, has = left[slot] & ROW_MASK, right[slot] - 1 & ROW_MASK
            left[slot], right[slot] = had + 1, has
            left_sum += terms[had + 1] - terms[had]
            right_sum += terms[has] - terms[has + 1]
        if rules.is_gini:
            merit = query.base - rows + left_sum / size + right_sum / (rows - size)
        else:
            sides = terms[size & ROW_MASK] + terms[rows - size & ROW_MASK]
            merit = query.base - (sides - left_sum - right_sum) * rules.unit
            if rules.is_ratio:
                merit /= (terms[rows] - sides) * rules.unit
        allowed = (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= rules.min_leaf)
        merit = merit if allowed else -math.inf
        best = max(best, merit)
        if merit >= query.bar:
            _widen(window, index)
    return best


@_over_runs
def screen_weighted_classes(
    masses: Floats, tally: Ints, below: Ints, moving: Ints, query: _Query, window: Ints, work: Ints
) -> float:
    """The best approximate score of any threshold, for classes with weights.

    No table holds the logarithms of such masses. But gain is convex in them, which gives a ceiling
    that takes none, and shows that a threshold inside a run of one class is no better than an end.
    """
    rules, left, whole = query.rules, work[0], tally[1:]
    left_mass = mass = 0
    for label in range(len(whole)):
        left[label], work[_SEEN, label] = 0, -1
        mass += whole[label]
    for index in range(len(below)):
        moved = int(masses[below[index] >> ROW_SHIFT & ROW_MASK])
        left[below[index] & CLASS_MASK] += moved
        left_mass += moved
    is_ratio, first = rules.is_ratio, rules.min_leaf - len(below) - 1
    best, ceiling, was_allowed = -math.inf, math.inf, False
    floor = query.bar if query.bar < math.inf else best
    for index in range(len(moving) - 1):
        entry, following = moving[index], moving[index + 1]
        label, moved = entry & CLASS_MASK, int(masses[entry >> ROW_SHIFT & ROW_MASK])
        left[label], left_mass = left[label] + moved, left_mass + moved
        ceiling += _most_gain_added(moved, left[label], whole[label], left_mass, mass)
        is_inside, was_allowed = was_allowed, (entry ^ following >= _ONE_CODE) & (index >= first)
        # The entropy of the branches' sizes is at least four times the product of their shares.
        scale = 4.0 * left_mass * (mass - left_mass) / mass if is_ratio else 1.0
        if not was_allowed or ceiling < floor * scale:
            continue
        is_inside = is_inside and following & CLASS_MASK == label and index + 2 < len(moving)
        if is_inside and following ^ moving[index + 2] >= _ONE_CODE:
            continue
        if rules.is_gini:
            merit = query.base - _gini_of_sides(left, whole)
        else:
            sides = _side_terms(left_mass, mass)
            gain = query.base - sides + _class_terms(whole, mass, work)
            ceiling, merit = gain + _CEILING_SLACK * mass, gain
            if is_ratio:
                merit = gain / max(_side_terms(mass, mass) - sides, rules.least_mass)
        if merit > best:
            best, floor = merit, query.bar if query.bar < math.inf else merit
        if merit >= query.bar:
            _widen(window, index)
    return best


@inlined_kernel
def _most_gain_added(moved: int, left: int, whole: int, left_mass: int, mass: int) -> float:
    """An upper bound on what the row that just moved left added to the gain, by `ln x ≤ x - 1`."""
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
def _class_terms(whole: Ints, mass: int, work: Ints) -> float:
    """The sum of `_side_terms` over classes. `work` caches each until its left mass changes."""
    left, terms, seen = work[0], work[1], work[_SEEN]
    total, per_unit = 0, 2.0**54 / mass
    for label in range(len(whole)):
        if seen[label] != left[label]:
            seen[label] = left[label]
            terms[label] = int(_side_terms(left[label], whole[label]) * per_unit)
        total += terms[label]
    return total / per_unit


@inlined_kernel
def _gini_of_sides(left: Ints, whole: Ints) -> float:
    left_mass = right_mass = left_squares = right_squares = 0.0
    for label in range(len(whole)):
        one, other = float(left[label]), float(max(whole[label] - left[label], 0))
        left_mass, left_squares = left_mass + one, left_squares + one * one
        right_mass, right_squares = right_mass + other, right_squares + other * other
    purity = left_squares / max(left_mass, 1.0) + right_squares / max(right_mass, 1.0)
    return left_mass + right_mass - purity


@_over_runs
def screen_sums(
    of_rows: tuple[Floats, Floats],
    tally: Ints,
    below: Ints,
    moving: Ints,
    query: _Query,
    window: Ints,
    work: Ints,
) -> float:
    """The best approximate score of any threshold, for regression.

    It keeps the sums of the targets and of any masses below, with compensation so that no error
    builds up.
    """
    (targets, masses), least, best = of_rows, query.rules.min_leaf, -math.inf
    total = lost = mass = lost_mass = 0.0
    for index in range(len(below)):
        row = below[index] >> ROW_SHIFT & ROW_MASK
        total, lost = _two_sum(total, lost, targets[row])
        if len(masses):
            mass, lost_mass = _two_sum(mass, lost_mass, masses[row])
    for index in range(len(moving) - 1):
        row, size = moving[index] >> ROW_SHIFT & ROW_MASK, len(below) + index + 1
        total, lost = _two_sum(total, lost, targets[row])
        if len(masses):
            mass, lost_mass = _two_sum(mass, lost_mass, masses[row])
        if (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= least):
            left = mass + lost_mass if len(masses) else float(size)
            surplus = total + lost - left * query.base
            merit = surplus * surplus * query.mass / (left * (query.mass - left))
            # `max` compiles to no branch. One on a new best is mispredicted often in small nodes.
            best = max(best, merit)
            if merit >= query.bar:
                _widen(window, index)
    return best


@kernel
def _two_sum(total: float, lost: float, value: float) -> tuple[float, float]:
    """`total + value`, and `lost` plus the rounding error of that sum (Knuth's two-sum)."""
    new_total = total + value
    arrived = new_total - total
    return new_total, lost + ((total - (new_total - arrived)) + (value - arrived))
