"""The scans of unordered attributes: a branch for each value, or two groups of values."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logictree.learning.kernels.arrays import (
    Ints,
    Mask,
    Splits,
    ranges,
    run_lengths,
    run_starts,
    take_runs,
)
from logictree.learning.scans.batch import Batch, batch_slices, running_tallies
from logictree.learning.scans.means import by_mean

# Up to this many values, every grouping is tried where sorting them would not find the best.
MOST_VALUES_FOR_ALL_GROUPINGS = 10
# Each candidate has a route for every value. Past this many in all, ties are dropped first.
MANY_ROUTES = 1 << 16
_STEPS = np.arange(1, 1 << MOST_VALUES_FOR_ALL_GROUPINGS - 1)
# The bits of the values that are in the second group, after each step of a Gray code.
_GRAY_CODE = _STEPS ^ _STEPS >> 1
_GRAY_MOVES = np.bitwise_count((_STEPS & -_STEPS) - 1).astype(np.int64)
_GRAY_SIGNS = (_GRAY_CODE >> _GRAY_MOVES & 1) * 2 - 1


def scan_values(batch: Batch) -> Splits:
    """The splits that may win, among those that give each value of a category its own branch."""
    groups, run = batch.groups, np.arange(len(batch.runs.node))
    merits = batch.scoring.of_branches(groups.tallies, groups.first, batch.base(run))
    near, margins = batch.candidates(run, merits)
    first, own = take_runs(groups.first, near)
    branches = own - groups.first[near].repeat(run_lengths(first))
    where = batch.runs.node[near], batch.runs.attribute[near]
    tallies = np.ascontiguousarray(groups.tallies.T[own])
    return Splits(
        *where, merits[near], margins, first, tallies, first, groups.lowest[own], branches
    )


class _Passes(NamedTuple):
    """A *pass* goes through the groupings of one run: all of them, or the cuts of one order."""

    run: Ints
    tries_all: Mask
    label: Ints
    """The class whose share gives the order."""
    steps: Ints


def scan_groupings(batch: Batch) -> Iterator[Splits]:
    """The splits that may win, among those that put a category's values into two groups.

    Values move to the second group one at a time: in some order, or through a whole Gray code.
    With two classes, or numbers, the best grouping is a cut in the order of the values' shares or
    means (Breiman et al., 1984), unless a least size rules that cut out. With more classes and too
    many values to try all groupings, the order of each class's share is tried.
    """
    scoring, totals = batch.scoring, batch.totals()
    counts, present = run_lengths(batch.groups.first), scoring.class_masses(totals).T > 0
    is_many = present.sum(axis=1) > 2
    tries_all = (is_many | (scoring.min_leaf > 1)) & (counts <= MOST_VALUES_FOR_ALL_GROUPINGS)
    steps = np.where(tries_all, (1 << counts * tries_all >> 1) - 1, counts - 1)
    is_first = np.arange(present.shape[1]) == present.argmax(axis=1)[:, None]
    run, label = (present & ((is_many & ~tries_all)[:, None] | is_first)).nonzero()
    for some in batch_slices(steps[run] * len(totals)):
        own = run[some]
        yield _scan_passes(batch, totals, _Passes(own, tries_all[own], label[some], steps[own]))


def _scan_passes(batch: Batch, totals: Ints, passes: _Passes) -> Splits:
    """The groupings that may win. Each step of a pass moves one value to the other group."""
    groups, tries_all, steps = batch.groups, passes.tries_all, passes.steps
    first_value, values = take_runs(groups.first, passes.run)
    counts, ordered = run_lengths(first_value), _in_order(batch, passes, first_value, values)

    first_step, of_step = run_starts(steps), np.arange(len(steps)).repeat(steps)
    step = np.arange(len(of_step)) - first_step[of_step]
    place, is_gray = step.copy(), tries_all[of_step].nonzero()[0]
    place[is_gray] = _GRAY_MOVES[step[is_gray]]
    moved = groups.tallies.take(ordered[first_value[of_step] + place], axis=1)
    moved[:, is_gray] *= _GRAY_SIGNS[step[is_gray]]
    pairs, run = np.empty((len(moved), 2, len(step)), dtype=np.int64), passes.run[of_step]
    running_tallies(moved, first_step[:-1], steps, pairs[:, 1])
    np.subtract(totals.take(run, axis=1), pairs[:, 1], out=pairs[:, 0])
    near, found = batch.two_way_candidates(
        run, batch.scoring.of_pairs(pairs, batch.base(run)), pairs
    )
    if counts[of_step[near]].sum() > MANY_ROUTES:
        untied = batch.contests.without_ties(found, np.arange(len(near)))
        near, found = near[untied], found.take(untied)

    chosen = of_step[near]
    routes = counts[chosen]
    own, step = ranges(first_value[chosen], routes), step[near].repeat(routes)
    place = own - first_value[chosen].repeat(routes)
    in_gray = _GRAY_CODE.take(step, mode="clip") >> place & 1
    has_moved = np.where(tries_all[chosen].repeat(routes), in_gray, place <= step)
    branches = np.empty(len(own), dtype=np.int64)
    branches[np.arange(len(own)) + ordered[own] - values[own]] = has_moved
    return found.with_routes(routes, groups.lowest[values[own]], branches)


def _in_order(batch: Batch, passes: _Passes, first_value: Ints, values: Ints) -> Ints:
    """The values of each pass, in the order that they first move."""
    counts, ordered = run_lengths(first_value), values.copy()
    if len(sorting := (~passes.tries_all & (counts > 2)).nonzero()[0]):
        first, own = take_runs(first_value, sorting)
        tallies = batch.groups.tallies.take(values[own], axis=1)
        labels = passes.label[sorting].repeat(counts[sorting])
        ordered[own] = values[own[by_mean(batch.scoring, tallies, labels, first)]]
    # Of two values the second moves, so that they are in the order of `scan_values`.
    twos = first_value[:-1][counts == 2]
    ordered[twos], ordered[twos + 1] = values[twos + 1], values[twos]
    return ordered
