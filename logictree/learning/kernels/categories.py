"""The scan of an unordered attribute: a branch for each value, or two groups of values."""

import math

from logictree.learning.kernels.arrays import CODE_SHIFT, EACH_VALUE, Ints, Level, add_entry
from logictree.learning.kernels.candidates import Query, Scratch, record
from logictree.learning.kernels.means import are_apart, mean_in, mean_is_less
from logictree.learning.kernels.merits import Scoring, class_mass, fast_merit
from logictree.model.kernels import inlined_kernel, kernel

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
    for label in range(scoring.classes):
        classes += 1 if class_mass(scoring, level.tallies, query.node, label) else 0
    # With two classes, or numbers, the best grouping is a cut in the order of the values' shares
    # or means (Breiman et al., 1984), unless a least size rules that cut out.
    tries_all = (classes > 2 or scoring.min_leaf > 1) and values <= MOST_VALUES_FOR_ALL_GROUPINGS
    for label in range(max(scoring.classes, 1)):
        if class_mass(scoring, level.tallies, query.node, label):
            if not tries_all:
                _sort_values(scoring, values, label, work)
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
def _sort_values(scoring: Scoring, values: int, label: int, work: Scratch) -> None:
    """Order the values by their share of one class, or their mean. A Shell sort needs no room."""
    order = work.order
    for value in range(values):
        order[value], work.means[value] = value, mean_in(scoring, work.groups, value, label)
    gap = values
    while gap > 1:
        gap = gap // 3 | 1
        for end in range(gap, values):
            moving, place = order[end], end
            while place >= gap and _precedes(scoring, moving, order[place - gap], label, work):
                order[place] = order[place - gap]
                place -= gap
            order[place] = moving


@inlined_kernel
def _precedes(scoring: Scoring, one: int, other: int, label: int, work: Scratch) -> bool:
    mine, theirs = work.means[one], work.means[other]
    # Unequal shares of so few rows differ as doubles too.
    are_few = work.groups[one, 0] + work.groups[other, 0] < 2**26
    if (scoring.classes > 0 and not scoring.is_weighted and are_few) or are_apart(mine, theirs):
        return bool(mine < theirs)
    return mean_is_less(scoring, work.groups, one, other, label, work.digits)
