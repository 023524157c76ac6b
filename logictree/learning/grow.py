"""Greedy growth, a level at a time.

At each node there are four cases. If one class is left, the node is a leaf. If the rows are mixed,
it splits on the best attribute. If nothing is left to split on, it is a leaf with the majority.
And a branch with no rows takes its parent's vote, which `to_tree` sees to.
"""

import heapq
import math
from fractions import Fraction
from typing import Any

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.kernels.arrays import Ints, Level, Mask, Splits, join_splits, no_splits
from logictree.learning.lookahead import best_splits_looking_ahead
from logictree.learning.rows import TrainingRows
from logictree.learning.splitter import Splitter
from logictree.runtime.progress import progress


def grow(rows: TrainingRows, splitter: Splitter) -> ArrayTree:
    """The largest tree that the stopping options allow."""
    options, level = splitter.options, rows.root()
    root = level.tallies
    # With many classes, the tallies are most of the memory in use.
    kind = np.int64 if splitter.scale else np.min_scalar_type(-int(root.max()) - 1)
    made, points = [no_splits(root.shape[1])._replace(tallies=root.astype(kind))], [np.empty(0)]

    def so_far() -> ArrayTree:
        table = splitter.schema, splitter.scale, splitter.weighting
        joined = join_splits(made)  # The root's tally comes first.
        splits = joined._replace(tallies=joined.tallies[1:])
        return ArrayTree(*table, splitter.shapes, joined.tallies, splits, np.concatenate(points))

    def divide(level: Level, splits: Splits) -> tuple[Level, Mask]:
        return rows.divide(level, splits, _may_split(splitter, splits.tallies, depth + 1), so_far)

    depth, size, frontier = 0, 1, np.flatnonzero(_may_split(splitter, root, depth=0))
    with progress("Growing", total=1) as report:
        while len(frontier) and len(splitter.schema):
            if options["lookahead"] is True:
                splits = best_splits_looking_ahead(splitter, level, divide)
            else:
                splits = splitter.best_splits(level)
            if options["min_gain"]:
                splits = _reaching_min_gain(splitter, level, splits)
            tallies = splits.tallies.astype(kind)
            made.append(splits._replace(node=frontier[splits.node], tallies=tallies))
            points.append(rows.points(splits))
            level, opened = divide(level, splits)
            depth, size, frontier = depth + 1, size + len(opened), size + np.flatnonzero(opened)
            in_leaves = 1 - level.tallies[:, 0].sum() / root[0, 0]
            report(max(in_leaves, depth / (options["max_depth"] or math.inf)))
    tree = so_far()
    made.clear()
    return _best_first(tree, splitter, options["max_leaves"]) if options["max_leaves"] else tree


def _may_split(splitter: Splitter, tallies: Ints, depth: int) -> Mask:
    """Which nodes may be split: those that no option stops, and that are not known to be pure."""
    options = splitter.options
    deepest = math.inf if options["max_depth"] is None else options["max_depth"]
    if depth >= deepest or depth + 1 >= (options["max_leaves"] or math.inf):
        return np.zeros(len(tallies), dtype=np.bool_)
    if splitter.scale:  # Numbers are measured from the least, so a sum of 0 means that all are it.
        mixed: Mask = (tallies[:, -splitter.scale.limbs :] != 0).any(axis=1)
    else:
        mixed = (tallies[:, 1:] != 0).sum(axis=1) > 1
    return mixed & (tallies[:, 0] >= max(options["min_split"], 2 * options["min_leaf"]))


def _reaching_min_gain(splitter: Splitter, level: Level, splits: Splits) -> Splits:
    """The splits that reach `min_gain`, which is read as the decimal that it shows."""
    criterion, least = splitter.criterion, splitter.options["min_gain"]
    bars = criterion.merit_of_gain(level.tallies[splits.node], least)
    enough = splits.merit >= bars
    # The second term covers the rounding of the bars themselves.
    close = np.abs(splits.merit - bars) <= splits.margin + np.spacing(bars) * 4
    for split in np.flatnonzero(close).tolist():
        enough[split] = criterion.reaches(splits.branches(split), Fraction(repr(least)))
    return splits.take(np.flatnonzero(enough))


def _best_first(tree: ArrayTree, splitter: Splitter, max_leaves: int) -> ArrayTree:
    """The tree that results if the split that gains most, and still fits, is always made next."""
    kept, leaves = np.zeros(len(tree.splits.node), dtype=np.bool_), 1
    waiting: list[tuple[Any, int]] = []  # The greatest gain goes first, then the oldest split.
    arrived = range(1)
    while leaves < max_leaves:
        for split in tree.split_of[arrived].tolist():
            if split >= 0:
                gain = splitter.criterion.gain(tree.splits.branches(split))
                heapq.heappush(waiting, (gain * -1, split))
        if not waiting:
            break
        split, arrived = heapq.heappop(waiting)[1], range(0)
        if leaves + tree.widths[split] - 1 <= max_leaves:
            kept[split], arrived = True, tree.children(split)
            leaves += tree.widths[split] - 1
    return tree.pruned_to(kept)
