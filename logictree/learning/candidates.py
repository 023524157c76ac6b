"""Every split that one attribute offers at one node, in the order that breaks ties.

Each scan returns the best fast score, and records the splits that score at least `bar`.
"""

import math
from typing import NamedTuple

import numpy as np

from logictree.learning.fixed_point import LIMB_BITS, LIMB_MASK
from logictree.learning.level import (
    CLASS_MASK,
    CODE_SHIFT,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
    Ints,
    Level,
    Splits,
)
from logictree.learning.scores import (
    EACH_VALUE,
    SQUARE_LOSS,
    Scoring,
    merit,
    proven_tie,
    rows_in,
)
from logictree.model.kernels import inlined_kernel, kernel

# Up to this many values, every grouping is tried where sorting them would not find the best.
MOST_VALUES_FOR_ALL_GROUPINGS = 10
_BELOW, _ABSENT = 0, 1
# What `Scratch.state` holds.
RECORDED, FIRST_OF_NODE, OUT_OF_ROOM = range(3)


class Scratch(NamedTuple):
    """One thread's working memory."""

    pair: Ints
    """The tallies of a two-way split."""
    running: Ints
    """The tallies of the rows below a threshold, and of those whose value is missing."""
    groups: Ints
    """The tally of each value of a category."""
    route_entry: Ints
    route_branch: Ints
    order: Ints
    sizes: Ints
    factors: Ints
    state: Ints
    window: Ints
    """The range of entries after which a threshold is worth scoring."""


class Query(NamedTuple):
    """A node and an attribute to scan."""

    node: int
    attribute: int
    base: float
    bar: float
    margin: float


def new_scratch(scoring: Scoring, width: int) -> Scratch:
    values = scoring.widest + 1
    pair, running = np.empty((2, 2, width), dtype=np.int64)
    entry, branch, order, sizes = np.empty((4, values), dtype=np.int64)
    groups = np.empty((values, width), dtype=np.int64)
    factors = np.empty((2, 2 * values * (width + 1)), dtype=np.int64)
    state, window = np.zeros((2, 3), dtype=np.int64)
    return Scratch(pair, running, groups, entry, branch, order, sizes, factors, state, window)


@inlined_kernel
def _add(amounts: Ints, tallies: Ints, at: int, entry: int) -> None:
    if len(amounts) == 0:
        tallies[at, entry & CLASS_MASK] += 1
    for slot in range(amounts.shape[1]):
        tallies[at, (entry & CLASS_MASK) + slot] += amounts[entry >> ROW_SHIFT & ROW_MASK, slot]


@kernel
def scan_thresholds(
    scoring: Scoring, level: Level, run: Ints, query: Query, work: Scratch, found: Splits
) -> float:
    """Each threshold with missing values below it and then above; last, missing against present."""
    running, pair, present, best = work.running, work.pair, len(run), -math.inf
    running[:] = 0
    while run[present - 1] >> CODE_SHIFT == MISSING_CODE:
        present -= 1
        _add(level.amounts, running, _ABSENT, run[present])
    amounts, first = level.amounts, work.window[0]
    for index in range(min(present, work.window[1])):
        _add(amounts, running, _BELOW, run[index])
        if index < first or run[index] >> CODE_SHIFT == run[index + 1] >> CODE_SHIFT:
            continue
        has_choice = index + 1 < present < len(run)
        for missing_side in range(0 if has_choice else 1, 2):
            for slot in range(pair.shape[1]):
                pair[0, slot] = running[_BELOW, slot] + running[_ABSENT, slot] * (1 - missing_side)
                pair[1, slot] = level.tallies[query.node, slot] - pair[0, slot]
            score = merit(scoring, pair, 2, query.base)
            best = max(best, score)
            if score >= query.bar:
                work.route_entry[0], work.route_branch[0] = run[index], 0
                work.route_entry[1], work.route_branch[1] = run[index + 1], 1
                work.route_entry[2], work.route_branch[2] = run[-1], missing_side
                _record(scoring, query, score, pair, 2, 3 if has_choice else 2, work, found)
    return best


@kernel
def scan_categories(
    scoring: Scoring, level: Level, run: Ints, query: Query, work: Scratch, found: Splits
) -> float:
    """A branch for each value or, in two groups, the groupings among which the best one lies."""
    values = _tally_values(level.amounts, run, work)
    if values == 2 or scoring.shapes[query.attribute] == EACH_VALUE:
        score = merit(scoring, work.groups, values, query.base)
        if score >= query.bar:
            for value in range(values):
                work.route_branch[value] = value
            _record(scoring, query, score, work.groups, values, values, work, found)
        return score
    classes = 0
    for slot in range(1 if scoring.criterion == SQUARE_LOSS else level.tallies.shape[1]):
        classes += 1 if level.tallies[query.node, slot] else 0
    # With two classes, or numbers, the best grouping is a cut in the order of the values' shares
    # or means (Breiman et al., 1984), unless a least size rules that cut out.
    if (classes > 2 or scoring.min_leaf > 1) and values <= MOST_VALUES_FOR_ALL_GROUPINGS:
        return _scan_all_groupings(scoring, level, values, query, work, found)
    best = -math.inf
    for slot in range(level.tallies.shape[1]):
        if level.tallies[query.node, slot]:
            _sort_values(scoring, values, slot, work)
            best = max(best, _scan_cuts(scoring, level, values, query, work, found))
            if classes <= 2:
                break
    return best


@kernel
def _tally_values(amounts: Ints, run: Ints, work: Scratch) -> int:
    groups, values, code = work.groups, 0, -1
    for index in range(len(run)):
        entry = run[index]
        if entry >> CODE_SHIFT != code:
            code = entry >> CODE_SHIFT
            groups[values, :] = 0
            work.route_entry[values] = entry
            values += 1
        _add(amounts, groups, values - 1, entry)
    return values


@kernel
def _start_grouping(level: Level, values: int, node: int, work: Scratch) -> None:
    for value in range(values):
        work.route_branch[value] = 0
    for slot in range(work.pair.shape[1]):
        work.pair[0, slot], work.pair[1, slot] = level.tallies[node, slot], 0


@kernel
def _move_value(
    scoring: Scoring, value: int, values: int, query: Query, work: Scratch, found: Splits
) -> float:
    """Move one value to the other group, and score the result."""
    side = work.route_branch[value]
    work.route_branch[value] = 1 - side
    for slot in range(work.pair.shape[1]):
        work.pair[side, slot] -= work.groups[value, slot]
        work.pair[1 - side, slot] += work.groups[value, slot]
    score = merit(scoring, work.pair, 2, query.base)
    if score >= query.bar:
        _record(scoring, query, score, work.pair, 2, values, work, found)
    return score


@kernel
def _scan_all_groupings(
    scoring: Scoring, level: Level, values: int, query: Query, work: Scratch, found: Splits
) -> float:
    """In Gray-code order, each grouping is one move from the last."""
    _start_grouping(level, values, query.node, work)
    best = -math.inf
    for step in range(1, 1 << values - 1):
        value = 0
        while not step >> value & 1:
            value += 1
        best = max(best, _move_value(scoring, value, values, query, work, found))
    return best


@kernel
def _scan_cuts(
    scoring: Scoring, level: Level, values: int, query: Query, work: Scratch, found: Splits
) -> float:
    _start_grouping(level, values, query.node, work)
    best = -math.inf
    for place in range(values - 1):
        best = max(best, _move_value(scoring, work.order[place], values, query, work, found))
    return best


@kernel
def _sort_values(scoring: Scoring, values: int, slot: int, work: Scratch) -> None:
    """Order the values by their share of one class, or their mean. A Shell sort needs no room."""
    order = work.order
    for value in range(values):
        order[value], work.sizes[value] = value, rows_in(scoring, work.groups, value)
    is_mean = scoring.criterion == SQUARE_LOSS
    sums = work.groups[:, 1 if is_mean else slot : work.groups.shape[1] if is_mean else slot + 1]
    gap = values
    while gap > 1:
        gap = gap // 3 | 1
        for end in range(gap, values):
            moving, place = order[end], end
            while place >= gap and _mean_is_less(sums, work.sizes, moving, order[place - gap]):
                order[place] = order[place - gap]
                place -= gap
            order[place] = moving


@kernel
def _mean_is_less(sums: Ints, sizes: Ints, one: int, other: int) -> bool:
    """Compare `sum / size` exactly, by cross-multiplying a limb at a time."""
    mine = theirs = carry = 0
    for limb in range(sums.shape[1] + 2):
        if limb < sums.shape[1]:
            mine, theirs = mine + sums[one, limb], theirs + sums[other, limb]
        carry += (mine & LIMB_MASK) * sizes[other] - (theirs & LIMB_MASK) * sizes[one]
        mine, theirs, carry = mine >> LIMB_BITS, theirs >> LIMB_BITS, carry >> LIMB_BITS
    return carry < 0


@kernel
def _record(
    scoring: Scoring,
    query: Query,
    score: float,
    tallies: Ints,
    branches: int,
    routes: int,
    work: Scratch,
    found: Splits,
) -> None:
    """Add a contender, unless it is proven to tie with one that comes before it."""
    split = work.state[RECORDED]
    first_branch, first_route = found.first_branch[split], found.first_route[split]
    if split == len(found.node) or first_route + routes > len(found.route_entry):
        work.state[OUT_OF_ROOM] = 1
        return
    found.node[split], found.attribute[split] = query.node, query.attribute
    found.merit[split] = score
    found.first_branch[split + 1] = first_branch + branches
    found.first_route[split + 1] = first_route + routes
    for branch in range(branches):
        for slot in range(tallies.shape[1]):
            found.tallies[first_branch + branch, slot] = tallies[branch, slot]
    for route in range(routes):
        found.route_entry[first_route + route] = work.route_entry[route]
        found.route_branch[first_route + route] = work.route_branch[route]
    first = work.state[FIRST_OF_NODE]
    for earlier in range(first, min(split, first + 4)):  # Trying them all could take n² steps.
        if proven_tie(scoring, found, earlier, split, query.margin, work.factors):
            return
    work.state[RECORDED] += 1
