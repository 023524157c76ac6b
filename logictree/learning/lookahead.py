"""Scoring a split by the best two levels under it.

Each attribute puts up its best split. That split's score is its own gain plus the greatest gain
that one more split of each branch would add, so it sees pairs such as `a xor b` that greed cannot.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from logictree.learning.kernels.arrays import Level, Mask, Splits, join_splits, run_starts
from logictree.learning.splitter import Splitter

# The levels under several attributes are searched as one, up to this many entries.
_MOST_ENTRIES = 1 << 20


def best_splits_looking_ahead(
    splitter: Splitter, level: Level, divide: Callable[[Level, Splits], tuple[Level, Mask]]
) -> Splits:
    """Each node's best split. Ties go to the greater gain at once, then the earlier column."""
    if splitter.criterion.is_ratio:  # Ratios do not add up over levels; gains do.
        by_gain = replace(splitter, options=splitter.options | {"criterion": "entropy"})
        splits = best_splits_looking_ahead(by_gain, level, divide)
        return splits._replace(margin=splits.margin + np.inf)  # A gain does not bound a ratio.
    upper = splitter.best_splits(level, on_each_attribute=True)
    if not len(upper.node):
        return upper
    upper = upper.take(upper.attribute.argsort(kind="stable"))
    entries, attributes = level.entries[:, : level.starts[0, -1]], np.unique(upper.attribute)
    lowers: list[Splits] = []
    for some in np.array_split(
        attributes, min(len(attributes), len(attributes) * entries.size // _MOST_ENTRIES + 1)
    ):
        levels, above = [], []
        for attribute in some:
            own = np.flatnonzero(upper.attribute == attribute)
            splits = upper.take(own)
            # Dividing overwrites the entries.
            next_level, opened = divide(level._replace(entries=entries.copy()), splits)
            levels.append(next_level)
            above.append(own[splits.split_of_branch()[opened]])
        below = splitter.best_splits(_joined_levels(levels))
        # Each lower split's `node` becomes the place of the split above it.
        lowers.append(below._replace(node=np.concatenate(above)[below.node]))
    return _best_of_two_levels(splitter, upper, join_splits(lowers))


def _joined_levels(levels: list[Level]) -> Level:
    """One level with the nodes of all of these, so that one search serves them."""
    entries = np.concatenate([each.entries[:, : each.starts[0, -1]] for each in levels], axis=1)
    tallies = np.concatenate([each.tallies for each in levels])
    starts = run_starts(tallies[:, 0])[None, :].repeat(len(entries), axis=0)
    return levels[0]._replace(entries=entries, starts=starts, tallies=tallies)


def _best_of_two_levels(splitter: Splitter, upper: Splits, lower: Splits) -> Splits:
    """For each node, the upper split that gains most together with the lower splits under it."""

    def exact_gains(split: int) -> tuple[Any, Any]:
        at_once = splitter.criterion.gain(upper.branches(split))
        under = range(*np.searchsorted(lower.node, [split, split + 1]))
        later = (splitter.criterion.gain(lower.branches(each)) for each in under)
        return sum(later, at_once), at_once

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
