"""The scan of ordered attributes: a threshold between each two neighbouring values."""

import numpy as np

from logictree.learning.kernels.arrays import CODE_SHIFT, MISSING_CODE, Ints, Splits, run_lengths
from logictree.learning.scans.batch import Batch, running_tallies
from logictree.learning.scans.means import mean_order


def scan_thresholds(batch: Batch, directions: Ints, scored_class: int) -> Splits:
    """The threshold splits that may win.

    Each threshold is tried with missing values below and then above; last is missing against
    present. A constrained attribute is cut only where the mean, or a class's share, goes its way.
    """
    groups, counts = batch.groups, run_lengths(batch.groups.first)
    last, cut = groups.first[1:] - 1, np.arange(groups.first[-1])
    pairs = np.empty((len(groups.tallies), 2, len(cut)), dtype=np.int64)
    running_tallies(groups.tallies, groups.first[:-1], counts, pairs[:, 0])
    # A cut after a run's last group leaves no rows above, which rules it out.
    np.subtract(pairs[:, 0, last].repeat(counts, axis=1), pairs[:, 0], out=pairs[:, 1])
    run, missing_side = np.arange(len(counts)).repeat(counts), np.ones(len(cut), dtype=np.int8)
    has_missing = groups.lowest[last] >> CODE_SHIFT == MISSING_CODE
    if has_missing.any():
        cut = cut.repeat(1 + (has_missing[run] & (cut + 1 < last[run])))
        pairs, run, missing_side = pairs.take(cut, axis=2), run[cut], missing_side[cut]
        below = (cut[:-1] == cut[1:]).nonzero()[0]
        missing = groups.tallies.take(last[run[below]], axis=1)
        pairs[:, 0, below] += missing
        pairs[:, 1, below] -= missing
        missing_side[below] = 0
    merits = batch.scoring.of_pairs(pairs, batch.base(run))

    if directions.any():
        direction = directions[batch.runs.attribute[run]] * (cut + has_missing[run] < last[run])
        bound = direction.nonzero()[0]
        order = mean_order(batch.scoring, pairs[:, 0, bound], pairs[:, 1, bound], scored_class)
        merits[bound[order == direction[bound]]] = -np.inf

    near, found = batch.two_way_candidates(run, merits, pairs)
    cut, run = cut[near], run[near]
    # The routes start at the highest value below, the lowest above, and *missing* if it has a side.
    entries, branches = np.ones((2, len(near), 3), dtype=np.int64)
    entries[:, 0], entries[:, 1] = groups.highest[cut], groups.lowest[cut + 1]
    entries[:, 2], branches[:, 0], branches[:, 2] = groups.highest[last[run]], 0, missing_side[near]
    routes = 2 + (has_missing[run] & (cut + 1 < last[run]))
    used = np.arange(3) < routes[:, None]
    return found.with_routes(routes, entries[used], branches[used])
