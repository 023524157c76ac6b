"""The best fast score among an attribute's thresholds, in a few operations per row.

These loops are where the learner spends its time. They only decide where
`candidates.scan_thresholds` looks, so they cannot change which split wins.
"""

import math

from logictree.learning.candidates import Query, Scratch
from logictree.learning.level import (
    CLASS_MASK,
    CODE_SHIFT,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
    Floats,
    Ints,
    Level,
)
from logictree.learning.scores import GAIN_RATIO, GINI, MISTAKES, SQUARE_LOSS, Scoring
from logictree.model.kernels import kernel

_ONE_CODE = 1 << CODE_SHIFT


@kernel
def can_screen(scoring: Scoring, level: Level) -> bool:
    """Whether entries are single rows, and the criterion can be updated a row at a time."""
    if scoring.criterion == SQUARE_LOSS:
        return len(level.targets) > 0
    return len(level.amounts) == 0 and scoring.criterion != MISTAKES


@kernel
def screen_thresholds(
    scoring: Scoring, level: Level, run: Ints, query: Query, work: Scratch
) -> float:
    """The best score. `work.window` is set to span the thresholds that reach the query's bar."""
    present, best = len(run), -math.inf
    while run[present - 1] >> CODE_SHIFT == MISSING_CODE:
        present -= 1
    work.window[0], work.window[1] = len(run), 0
    # The missing rows are last. They stay above every threshold, and then they start below.
    for missing in range(2 if present < len(run) else 1):
        below = run[present if missing else len(run) :]
        moving = run[: present if missing else min(present + 1, len(run))]
        # The last entry that may move is followed by another, and leaves enough rows above.
        moving = moving[: max(0, len(run) - len(below) - scoring.min_leaf + 1)]
        if scoring.criterion == SQUARE_LOSS:
            score = _screen_numbers(
                level.targets, below, moving, len(run), scoring.min_leaf, query, work.window
            )
        else:
            score = _screen_classes(scoring, level.tallies[query.node], below, moving, query, work)
        best = max(best, score)
    return best


@kernel
def _screen_classes(
    scoring: Scoring, tally: Ints, below: Ints, moving: Ints, query: Query, work: Scratch
) -> float:
    """Keep the table's sum over each side's classes, in integers so that no error builds up."""
    table, left, right = scoring.table, work.running[0], work.running[1]
    left[:] = 0
    for index in range(len(below)):
        left[below[index] & CLASS_MASK] += 1
    rows = left_sum = right_sum = 0
    for slot in range(len(tally)):
        right[slot] = tally[slot] - left[slot]
        rows += tally[slot]
        left_sum += table[left[slot]]
        right_sum += table[right[slot]]
    size, best = len(below), -math.inf
    for index in range(len(moving) - 1):
        slot = moving[index] & CLASS_MASK
        # Masking shows the compiler that an index is not negative, which saves it a test.
        had, has = left[slot] & ROW_MASK, right[slot] - 1 & ROW_MASK
        left[slot], right[slot] = had + 1, has
        left_sum += table[had + 1] - table[had]
        right_sum += table[has] - table[has + 1]
        size += 1
        if scoring.criterion == GINI:
            score = query.base - rows + left_sum / size + right_sum / (rows - size)
        else:
            spread = table[size & ROW_MASK] + table[rows - size & ROW_MASK]
            score = query.base - (spread - left_sum - right_sum) * scoring.unit
            if scoring.criterion == GAIN_RATIO:
                score /= (table[rows] - spread) * scoring.unit
        allowed = (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= scoring.min_leaf)
        score = score if allowed else -math.inf
        best = score if score > best else best
        if score >= query.bar:
            work.window[0], work.window[1] = (
                min(work.window[0], index),
                max(work.window[1], index + 1),
            )
    return best


@kernel
def _screen_numbers(
    targets: Floats, below: Ints, moving: Ints, rows: int, least: int, query: Query, window: Ints
) -> float:
    total = lost = 0.0
    for index in range(len(below)):
        total, lost = _add_exactly(total, lost, targets[below[index] >> ROW_SHIFT & ROW_MASK])
    size, best = len(below), -math.inf
    for index in range(len(moving) - 1):
        total, lost = _add_exactly(total, lost, targets[moving[index] >> ROW_SHIFT & ROW_MASK])
        size += 1
        surplus = total + lost - size * query.base
        allowed = (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= least)
        score = surplus * surplus * rows / (size * (rows - size)) if allowed else -math.inf
        best = score if score > best else best
        if score >= query.bar:
            window[0], window[1] = min(window[0], index), max(window[1], index + 1)
    return best


@kernel
def _add_exactly(total: float, lost: float, value: float) -> tuple[float, float]:
    """Knuth's two-sum: `lost` gathers what rounding takes from `total`."""
    new_total = total + value
    arrived = new_total - total
    return new_total, lost + ((total - (new_total - arrived)) + (value - arrived))
