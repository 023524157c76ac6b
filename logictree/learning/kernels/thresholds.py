"""The scan of an ordered attribute: a threshold between each two neighbouring values.

Where entries are single rows, a *screen* goes first. It takes a few operations per row, and is
where the learner spends its time. It only narrows where the full scan looks, so it cannot change
which split wins.
"""

import math

from logictree.learning.criteria import Scoring, fast_merit, merit_from_terms
from logictree.learning.kernels.arrays import (
    CLASS_MASK,
    CODE_SHIFT,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
    Floats,
    Ints,
    Level,
    add_entry,
)
from logictree.learning.kernels.contenders import Query, Scratch, record
from logictree.model.kernels import kernel

_ONE_CODE = 1 << CODE_SHIFT
_BELOW, _MISSING = 0, 1


@kernel
def scan_thresholds(
    scoring: Scoring, level: Level, run: Ints, query: Query, work: Scratch
) -> float:
    """The best fast merit among the attribute's splits.

    Each threshold has missing values below it and then above; last comes missing against present.
    """
    present, first, last = len(run), 0, len(run) - 1
    while run[present - 1] >> CODE_SHIFT == MISSING_CODE:
        present -= 1
    if len(level.targets) or (len(scoring.terms) and not len(level.amounts)):
        best = _screen(scoring, level, run, present, query, work)
        if best < query.bar:
            return best
        first, last = work.window[0], work.window[1]
    sums, pair, amounts, best = work.groups, work.branches, level.amounts, -math.inf
    sums[:2] = 0
    for index in range(present, len(run)):
        add_entry(amounts, sums, _MISSING, run[index])
    for index in range(min(present, last)):
        add_entry(amounts, sums, _BELOW, run[index])
        if index < first or run[index] >> CODE_SHIFT == run[index + 1] >> CODE_SHIFT:
            continue
        has_choice = index + 1 < present < len(run)
        for missing_side in range(0 if has_choice else 1, 2):
            for slot in range(pair.shape[1]):
                pair[0, slot] = sums[_BELOW, slot] + sums[_MISSING, slot] * (1 - missing_side)
                pair[1, slot] = level.tallies[query.node, slot] - pair[0, slot]
            merit = fast_merit(scoring, pair, 2, query.base)
            best = max(best, merit)
            if merit >= query.bar:
                work.route_entry[0], work.route_branch[0] = run[index], 0
                work.route_entry[1], work.route_branch[1] = run[index + 1], 1
                work.route_entry[2], work.route_branch[2] = run[-1], missing_side
                record(scoring, query, merit, pair, 3 if has_choice else 2, work)
    return best


@kernel
def _screen(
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
        if len(level.targets):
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
def _two_sum(total: float, lost: float, value: float) -> tuple[float, float]:
    """Knuth's two-sum: `lost` gathers what rounding takes from `total`."""
    new_total = total + value
    arrived = new_total - total
    return new_total, lost + ((total - (new_total - arrived)) + (value - arrived))
