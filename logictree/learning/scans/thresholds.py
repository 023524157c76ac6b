"""The scan of ordered attributes: a threshold between each two neighbouring values."""

import numpy as np

from logictree.learning.kernels.arrays import CODE_SHIFT, MISSING_CODE, Ints, Splits, run_lengths
from logictree.learning.scans.batch import Batch, running_tallies
from logictree.learning.scans.means import mean_order


def scan_thresholds(batch: Batch, directions: Ints) -> Splits:
    """Each threshold has missing values below and then above; last is missing against present."""
    groups, counts = batch.groups, run_lengths(batch.groups.first)
    last, run = groups.first[1:] - 1, np.arange(len(counts)).repeat(counts)
    below = np.empty_like(groups.tallies)
    running_tallies(groups.tallies, groups.first[:-1], counts, below)
    # How many splits there are after each group.
    ways, has_missing = (
        np.ones(len(run), dtype=np.int64),
        groups.lowest[last] >> CODE_SHIFT == MISSING_CODE,
    )
    if any_missing := has_missing.any():
        ways += has_missing.repeat(counts)
        ways[last - 1] = 1
    ways[last] = 0
    cut = np.arange(len(run)).repeat(ways)
    run, missing_side = run[cut], np.ones(len(cut), dtype=np.int64)
    pairs, end = np.empty((len(below), 2, len(cut)), dtype=np.int64), last[run]
    pairs[:, 0] = below.take(cut, axis=1)
    if any_missing:
        missing_below = (cut[:-1] == cut[1:]).nonzero()[0]
        missing_side[missing_below] = 0
        pairs[:, 0, missing_below] += groups.tallies.take(end[missing_below], axis=1)
    np.subtract(below.take(end, axis=1), pairs[:, 0], out=pairs[:, 1])
    merits = batch.scoring.of_pairs(pairs, batch.base(run))

    if directions.any():
        direction = directions[batch.runs.attribute[run]] * ~(has_missing[run] & (cut + 1 == end))
        bound = direction.nonzero()[0]
        order = mean_order(batch.scoring, pairs[:, 0, bound], pairs[:, 1, bound], label=-1)
        merits[bound[order == direction[bound]]] = -np.inf

    near, margins = batch.near_best(run, merits)
    cut, routes = cut[near], 1 + ways[cut[near]]
    entries, branches = np.ones((2, len(near), 3), dtype=np.int64)
    entries[:, 0], entries[:, 1] = groups.highest[cut], groups.lowest[cut + 1]
    entries[:, 2], branches[:, 0], branches[:, 2] = groups.highest[end[near]], 0, missing_side[near]
    used = np.arange(3) < routes[:, None]
    found = run[near], merits[near], margins, pairs.take(near, axis=2)
    return batch.two_way(*found, routes, entries[used], branches[used])
