"""The scan of an unordered attribute: a branch for each value, or two groups of values."""

import math

from logictree.learning.criteria import Scoring, fast_merit, mass_in
from logictree.learning.fixed_point import LIMB_BITS, LIMB_MASK
from logictree.learning.kernels.arrays import CODE_SHIFT, EACH_VALUE, Ints, Level, add_entry
from logictree.learning.kernels.contenders import Query, Scratch, record
from logictree.model.kernels import kernel

# Up to this many values, every grouping is tried where sorting them would not find the best.
MOST_VALUES_FOR_ALL_GROUPINGS = 10


@kernel
def scan_categories(
    scoring: Scoring, level: Level, run: Ints, query: Query, work: Scratch
) -> float:
    """The best fast merit among the attribute's splits."""
    groups, values, code = work.groups, 0, -1
    for index in range(len(run)):
        if run[index] >> CODE_SHIFT != code:
            code = run[index] >> CODE_SHIFT
            groups[values, :] = 0
            work.route_entry[values], work.route_branch[values] = run[index], values
            values += 1
        add_entry(level.amounts, groups, values - 1, run[index])
    if values == 2 or scoring.shapes[query.attribute] == EACH_VALUE:
        merit = fast_merit(scoring, groups, values, query.base)
        if merit >= query.bar:
            record(scoring, query, merit, groups[:values], values, work)
        return merit
    tally, classes, best = level.tallies[query.node], 0, -math.inf
    for slot in range(1, 0 if len(scoring.places) else len(tally)):
        classes += 1 if tally[slot] else 0
    # With two classes, or numbers, the best grouping is a cut in the order of the values' shares
    # or means (Breiman et al., 1984), unless a least size rules that cut out.
    tries_all = (classes > 2 or scoring.min_leaf > 1) and values <= MOST_VALUES_FOR_ALL_GROUPINGS
    for slot in range(1, len(tally)):
        if tally[slot]:
            if not tries_all:
                _sort_values(scoring, values, slot, work)
            best = max(best, _scan_groupings(scoring, tally, values, tries_all, query, work))
            if tries_all or classes <= 2:
                break
    return best


@kernel
def _scan_groupings(
    scoring: Scoring, tally: Ints, values: int, tries_all: bool, query: Query, work: Scratch
) -> float:
    """Move a value at a time between groups: in `work.order`, or through a whole Gray code."""
    pair, best = work.branches, -math.inf
    work.route_branch[:values] = 0
    for slot in range(len(tally)):
        pair[0, slot], pair[1, slot] = tally[slot], 0
    for step in range(1, 1 << values - 1 if tries_all else values):
        value = 0 if tries_all else work.order[step - 1]
        while tries_all and not step >> value & 1:
            value += 1
        side = work.route_branch[value]
        work.route_branch[value] = 1 - side
        for slot in range(len(tally)):
            pair[side, slot] -= work.groups[value, slot]
            pair[1 - side, slot] += work.groups[value, slot]
        merit = fast_merit(scoring, pair, 2, query.base)
        best = max(best, merit)
        if merit >= query.bar:
            record(scoring, query, merit, pair, values, work)
    return best


@kernel
def _sort_values(scoring: Scoring, values: int, slot: int, work: Scratch) -> None:
    """Order the values by their share of one class, or their mean. A Shell sort needs no room."""
    order, masses, limbs = work.order, work.masses, len(scoring.places)
    for value in range(values):
        order[value], masses[value] = value, mass_in(scoring, work.groups, value)
    sums = work.groups[:, 1 if limbs else slot : 1 + (limbs if limbs else slot)]
    gap = values
    while gap > 1:
        gap = gap // 3 | 1
        for end in range(gap, values):
            moving, place = order[end], end
            while place >= gap and _mean_is_less(sums, masses, moving, order[place - gap]):
                order[place] = order[place - gap]
                place -= gap
            order[place] = moving


@kernel
def _mean_is_less(sums: Ints, masses: Ints, one: int, other: int) -> bool:
    """Compare `sum / mass` exactly, by cross-multiplying a limb at a time."""
    mine = theirs = carry = 0
    for limb in range(sums.shape[1] + 2):
        if limb < sums.shape[1]:
            mine, theirs = mine + sums[one, limb], theirs + sums[other, limb]
        carry += (mine & LIMB_MASK) * masses[other] - (theirs & LIMB_MASK) * masses[one]
        mine, theirs, carry = mine >> LIMB_BITS, theirs >> LIMB_BITS, carry >> LIMB_BITS
    return carry < 0
