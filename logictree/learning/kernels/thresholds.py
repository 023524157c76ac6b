"""The scan of an ordered attribute: a threshold between each two neighbouring values."""

import math

from logictree.learning.kernels.arrays import (
    CODE_SHIFT,
    MISSING_CODE,
    Ints,
    Level,
    add_entry,
)
from logictree.learning.kernels.candidates import Query, Scratch, record
from logictree.learning.kernels.means import are_apart, mean_in, mean_is_less
from logictree.learning.kernels.merits import Scoring, fast_merit
from logictree.learning.kernels.screens import can_screen, screen
from logictree.model.kernels import kernel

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
    direction = scoring.directions[query.attribute]
    if not direction and can_screen(scoring, level, query):
        best = screen(scoring, level, run, present, query, work)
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
            is_bound = direction != 0 and index + 1 < present and merit >= min(best, query.bar)
            if is_bound and _goes_against(scoring, pair, direction, work.digits):
                continue
            best = max(best, merit)
            if merit >= query.bar:
                work.route_entry[0], work.route_branch[0] = run[index], 0
                work.route_entry[1], work.route_branch[1] = run[index + 1], 1
                work.route_entry[2], work.route_branch[2] = run[-1], missing_side
                record(scoring, query, merit, pair, 3 if has_choice else 2, work)
    return best


@kernel
def _goes_against(scoring: Scoring, pair: Ints, direction: int, digits: Ints) -> bool:
    """Whether the mean, or the last class's share, moves against the attribute's direction."""
    lower, last = (0 if direction > 0 else 1), scoring.classes - 1
    low, high = mean_in(scoring, pair, lower, last), mean_in(scoring, pair, 1 - lower, last)
    if are_apart(low, high):
        return high < low
    return mean_is_less(scoring, pair, 1 - lower, lower, last, digits)
