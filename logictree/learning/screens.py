"""The best fast score among an attribute's thresholds, in a few operations per row.

These loops are where the learner spends its time. They only decide which attributes
`candidates.scan_thresholds` looks at, so they cannot change which split wins.
"""

import math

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
from logictree.learning.scores import ENTROPY, GINI, MISTAKES, SQUARE_LOSS, Scoring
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
    scoring: Scoring, level: Level, run: Ints, node: int, base: float, sides: Ints
) -> float:
    present = len(run)
    while run[present - 1] >> CODE_SHIFT == MISSING_CODE:
        present -= 1
    best = -math.inf
    # The missing rows are last. They stay above every threshold, and then they start below.
    for missing in range(2 if present < len(run) else 1):
        below = run[present if missing else len(run) :]
        moving = run[: present if missing else min(present + 1, len(run))]
        if scoring.criterion == SQUARE_LOSS:
            score = _screen_numbers(level.targets, below, moving, len(run), scoring.min_leaf, base)
        else:
            score = _screen_classes(scoring, level.tallies[node], below, moving, base, sides)
        best = max(best, score)
    return best


@kernel
def _screen_classes(
    scoring: Scoring, tally: Ints, below: Ints, moving: Ints, base: float, sides: Ints
) -> float:
    """Keep the table's sum over each side's classes, in integers so that no error builds up."""
    table, left, right = scoring.table, sides[0], sides[1]
    left[:] = 0
    for index in range(len(below)):
        left[below[index] & CLASS_MASK] += 1
    rows = left_sum = right_sum = 0
    for slot in range(len(tally)):
        right[slot] = tally[slot] - left[slot]
        rows += tally[slot]
        left_sum += table[left[slot]]
        right_sum += table[right[slot]]
    least, size, best = scoring.min_leaf, len(below), -math.inf
    lowest = nothing_yet = 1 << 62
    for index in range(min(len(moving) - 1, rows - least - size)):
        slot = moving[index] & CLASS_MASK
        # Masking shows the compiler that an index is not negative, which saves it a test.
        had, has = left[slot] & ROW_MASK, right[slot] - 1 & ROW_MASK
        left[slot], right[slot] = had + 1, has
        left_sum += table[had + 1] - table[had]
        right_sum += table[has] - table[has + 1]
        size += 1
        allowed = (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= least)
        spread = table[size & ROW_MASK] + table[rows - size & ROW_MASK]
        if scoring.criterion == ENTROPY:
            lowest = min(lowest, spread - left_sum - right_sum if allowed else nothing_yet)
        elif allowed and scoring.criterion == GINI:
            best = max(best, base - rows + left_sum / size + right_sum / (rows - size))
        elif allowed:
            gain = base - (spread - left_sum - right_sum) * scoring.unit
            best = max(best, gain / ((table[rows] - spread) * scoring.unit))
    return best if lowest == nothing_yet else base - lowest * scoring.unit


@kernel
def _screen_numbers(
    targets: Floats, below: Ints, moving: Ints, rows: int, least: int, mean: float
) -> float:
    total = lost = 0.0
    for index in range(len(below)):
        total, lost = _add_exactly(total, lost, targets[below[index] >> ROW_SHIFT & ROW_MASK])
    size, best = len(below), -1.0
    for index in range(min(len(moving) - 1, rows - least - size)):
        total, lost = _add_exactly(total, lost, targets[moving[index] >> ROW_SHIFT & ROW_MASK])
        size += 1
        surplus = total + lost - size * mean
        allowed = (moving[index] ^ moving[index + 1] >= _ONE_CODE) & (size >= least)
        score = surplus * surplus / (size * (rows - size))
        best = max(best, score if allowed else -1.0)
    return best * rows if best >= 0 else -math.inf


@kernel
def _add_exactly(total: float, lost: float, value: float) -> tuple[float, float]:
    """Knuth's two-sum: `lost` gathers what rounding takes from `total`."""
    new_total = total + value
    arrived = new_total - total
    return new_total, lost + ((total - (new_total - arrived)) + (value - arrived))
