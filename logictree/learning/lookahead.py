"""Scoring a split by the best two levels under it.

Each attribute puts up its best split. That split's score is its own gain plus the greatest gain
that one more split of each branch would add, so it sees pairs such as `a xor b` that greed cannot.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from logictree.learning.criteria import GainRatio
from logictree.learning.kernels.arrays import Level, Mask, Splits, join_splits
from logictree.learning.splitter import Splitter


def best_splits_looking_ahead(
    splitter: Splitter, level: Level, divide: Callable[[Level, Splits], tuple[Level, Mask]]
) -> Splits:
    """Each node's best split. Ties go to the greater gain at once, then the earlier column."""
    if isinstance(splitter.criterion, GainRatio):  # Ratios do not add up over levels; gains do.
        by_gain = replace(splitter, options=splitter.options | {"criterion": "entropy"})
        splits = best_splits_looking_ahead(by_gain, level, divide)
        return splits._replace(margin=splits.margin + np.inf)  # A gain does not bound a ratio.
    merits = splitter.attribute_merits(level)
    uppers: list[Splits] = []
    lowers: list[Splits] = []
    for attribute in np.flatnonzero(np.isfinite(merits).any(axis=1)):
        only = np.full_like(merits, -np.inf)
        only[attribute] = merits[attribute]
        own = splitter.best_among(level, only)
        entries = level.entries[:, : level.starts[0, -1]].copy()  # Dividing overwrites them.
        next_level, opened = divide(level._replace(entries=entries), own)
        below = splitter.best_splits(next_level)
        # Each lower split's `node` becomes the place of the split above it among all `uppers`.
        above = own.split_of_branch()[opened][below.node] + sum(len(each.node) for each in uppers)
        uppers.append(own)
        lowers.append(below._replace(node=above))
    if not uppers:
        return splitter.best_among(level, merits)
    return _best_of_two_levels(splitter, join_splits(uppers), join_splits(lowers))


def _best_of_two_levels(splitter: Splitter, upper: Splits, lower: Splits) -> Splits:
    def gain_of(splits: Splits, split: int) -> Any:
        return splitter.criterion.gain(splitter.weighting.branches(splits, split))

    def exact_gains(split: int) -> tuple[Any, Any]:
        at_once = gain_of(upper, split)
        under = range(*np.searchsorted(lower.node, [split, split + 1]))
        later = (gain_of(lower, each) for each in under)
        return reduce(add, later, at_once), at_once

    gain = upper.merit + np.bincount(lower.node, lower.merit, len(upper.node))
    margin = upper.margin + np.bincount(lower.node, lower.margin, len(upper.node))
    surely = np.full(upper.node.max() + 1, -np.inf)
    np.maximum.at(surely, upper.node, gain - margin)
    candidates: dict[int, list[int]] = {}
    for split in np.flatnonzero(gain + margin >= surely[upper.node]).tolist():
        candidates.setdefault(int(upper.node[split]), []).append(split)
    winners = [
        max(near, key=exact_gains) if near[1:] else near[0]
        for _, near in sorted(candidates.items())
    ]
    return upper.take(np.array(winners, dtype=np.int64))
