"""Tallying the entries of runs by value."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.learning.kernels.arrays import (
    CLASS_MASK,
    CODE_SHIFT,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
    Ints,
    Level,
    Runs,
    ranges,
    run_starts,
)
from logictree.runtime.kernels import kernel


class Groups(NamedTuple):
    """The entries of runs, split at each change of value in the window, and before *missing*."""

    first: Ints
    """Each run's first group, and last the number of groups."""
    tallies: Ints
    """By slot, then by group."""
    lowest: Ints
    """Each group's first entry."""
    highest: Ints


@kernel
def tally_groups(level: Level, runs: Runs, class_place: NDArray[np.int16], into: Groups) -> None:
    """Fill `into`, which starts at 0, with a tally for each group of equal values in each run.

    `class_place[node, class]` says which slot counts a class.
    """
    amounts, tallies, group = level.amounts, into.tallies, -1
    for at in range(len(runs.node)):
        node, attribute = runs.node[at], runs.attribute[at]
        start, end = level.starts[attribute, node], level.starts[attribute, node + 1]
        run, places, code = level.entries[attribute][start:end], class_place[node], -1
        opens, closes = runs.window[at, 0], runs.window[at, 1]
        for index in range(len(run)):
            entry = run[index]
            if entry >> CODE_SHIFT != code:
                code = entry >> CODE_SHIFT
                if index == 0 or opens < index <= closes or code == MISSING_CODE:
                    group += 1
                    into.lowest[group] = entry
            into.highest[group] = entry
            place = np.int64(places[entry & CLASS_MASK])
            if len(amounts) == 0:
                tallies[0, group] += 1
                tallies[1 + place, group] += 1
            else:
                row = entry >> ROW_SHIFT & ROW_MASK
                tallies[0, group] += amounts[row, 0]
                for slot in range(1, amounts.shape[1]):
                    tallies[place * (amounts.shape[1] - 1) + slot, group] += amounts[row, slot]
        into.first[at + 1] = group + 1


def tally_groups_in_numpy(
    level: Level, runs: Runs, class_place: NDArray[np.int16], into: Groups
) -> None:
    """`tally_groups` in whole-array steps, for a table too small to repay compiling."""
    starts, ends = runs.bounds(level)
    lengths = ends - starts
    entries = level.entries.take(ranges(runs.attribute * level.entries.shape[1] + starts, lengths))
    bounds, codes = run_starts(lengths), entries >> CODE_SHIFT
    is_first = np.ones(len(entries) + 1, dtype=np.bool_)
    np.not_equal(codes[1:], codes[:-1], out=is_first[1:-1])
    opens, closes = runs.window.T
    if opens.any() or (closes < lengths).any():
        inside = np.zeros(len(entries), dtype=np.bool_)
        widths = (np.minimum(closes, lengths - 1) - opens).clip(0)
        inside[ranges(bounds[:-1] + opens + 1, widths)] = True
        is_first[:-1] &= inside | (codes == MISSING_CODE)
    is_first[bounds] = True
    firsts = is_first.nonzero()[0]
    count, group = len(firsts) - 1, is_first[:-1].cumsum() - 1
    into.first[:] = firsts.searchsorted(bounds)
    into.lowest[:count], into.highest[:count] = entries[firsts[:-1]], entries[firsts[1:] - 1]
    classes = (runs.node * class_place.shape[1]).repeat(lengths) + (entries & CLASS_MASK)
    places, room = class_place.take(classes).astype(np.int64), into.tallies.shape[1]
    cells = into.tallies[1:].reshape(-1)
    if len(level.amounts) == 0:
        into.tallies[0, :count] = firsts[1:] - firsts[:-1]
        np.add.at(cells, places * room + group, 1)
        return
    rows, *parts = level.amounts.take(entries >> ROW_SHIFT & ROW_MASK, axis=0).T
    np.add.at(into.tallies[0], group, rows)
    for slot, part in enumerate(parts):
        np.add.at(cells, (places * len(parts) + slot) * room + group, part)
