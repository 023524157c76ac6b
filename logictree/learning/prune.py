"""Pruning sequences: ever smaller trees, from the grown one down to its root alone."""

import heapq
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.kernels.arrays import Floats, Ints
from logictree.learning.metrics import training_benefits


@dataclass(frozen=True)
class PruningSequence:
    """Tree `t` has the splits whose `step` is `t` or more: tree 0 has all, the last none."""

    step: Ints
    strength: Floats
    """How hard pruning must press to take each step. It never falls, and compares across trees."""

    def lost_by_each_tree(self, amounts: Floats) -> Floats:
        """For each tree, the sum of an amount over the splits that it lacks."""
        return np.concatenate([[0], np.bincount(self.step, amounts, len(self.strength)).cumsum()])


def pruning_sequence(tree: ArrayTree, method: str) -> PruningSequence:
    """The order in which a method (`error`, `chi2` or `cost`) prunes the tree's splits."""
    benefits = training_benefits(tree)
    if method == "cost":
        strength, step = np.unique(_weakest_links(tree, benefits), return_inverse=True)
        return PruningSequence(step, strength)
    if method == "error":
        return _bottom_up(tree, benefits)
    if not tree.scale:
        return _bottom_up(
            tree, np.array([_split_surprise(tree, at) for at in range(len(benefits))])
        )
    # Numbers have no contingency table. Loss removed over variance is χ² by chance as well, and
    # the variance is taken as all that the grown subtree explains.
    explained = np.zeros(len(tree))
    explained[tree.splits.node] = benefits
    variance = (tree.summed_upward(explained) / tree.rows)[tree.splits.node]
    statistics = benefits / np.where(variance > 0, variance, 1)
    freedom = np.diff(tree.splits.first_branch) - 1
    return _bottom_up(tree, np.array(list(map(chi2_surprise, statistics, freedom.tolist()))))


def _weakest_links(tree: ArrayTree, benefits: Floats) -> Floats:
    """The price of a leaf at which cost-complexity pruning drops each split (Breiman et al., 1984).

    A split goes together with those below it that would outlast it. So, from the bottom up, each
    one absorbs the strongest blocks below it until none is stronger.
    """
    parents = tree.parent_splits.tolist()
    gains, costs = benefits.tolist(), (tree.widths - 1).tolist()
    prices = [0.0] * len(parents)
    blocks: dict[int, list[tuple[float, int]]] = {}
    for split in reversed(range(len(parents))):
        below = blocks.pop(split, [])
        while below and below[-1][0] >= gains[split] / costs[split]:
            absorbed = -below.pop()[1]
            gains[split] += gains[absorbed]
            costs[split] += costs[absorbed]
        prices[split] = gains[split] / costs[split]
        below.append((prices[split], -split))  # It is now the strongest.
        if beside := blocks.get(parents[split]):
            below += beside
            below.sort()  # This merges two sorted runs.
        blocks[parents[split]] = below
    for split in range(1, len(parents)):
        prices[split] = min(prices[split], prices[parents[split]])
    return np.array(prices)


def _bottom_up(tree: ArrayTree, worth: Floats) -> PruningSequence:
    """The sequence that always collapses the least worthy split whose branches are all leaves.

    Of equals, the one with more branches goes first, then the deepest and rightmost.
    """
    parents = tree.parent_splits
    splits_below = np.bincount(parents[1:], minlength=len(parents)).tolist()
    ranks = list(
        zip(worth.tolist(), (-tree.widths).tolist(), range(0, -len(parents), -1), strict=True)
    )
    twigs = sorted(rank for rank, below in zip(ranks, splits_below, strict=True) if not below)
    order = []
    while twigs:
        order.append(split := -heapq.heappop(twigs)[2])
        if split:
            splits_below[parents[split]] -= 1
            if not splits_below[parents[split]]:
                heapq.heappush(twigs, ranks[parents[split]])
    return PruningSequence(np.argsort(order), np.maximum.accumulate(worth[order]))


def _split_surprise(tree: ArrayTree, split: int) -> float:
    """-ln of the chance that a split at random would look as good, by Pearson's χ² test."""
    branches = [tally[1:] for tally in tree.splits.branches(split)]
    totals = [sum(column) for column in zip(*branches, strict=True)]
    # Σ observed² / expected − n, kept exact so that equal tables tie.
    relative = sum(
        Fraction(count * count, sum(tally) * total)
        for tally in branches
        for count, total in zip(tally, totals, strict=True)
        if count
    )
    freedom = (len(branches) - 1) * (sum(map(bool, totals)) - 1)
    # Weights say how rows compare, but the evidence is still only so many rows.
    rows = int(tree.rows[tree.splits.node[split]])
    return chi2_surprise(float(rows * (relative - 1)), freedom)


def chi2_surprise(statistic: float, freedom: int) -> float:
    """-ln P(χ² ≥ statistic), from the finite series for whole degrees of freedom.

    >>> round(math.exp(-chi2_surprise(7.815, 3)), 4)
    0.05
    """
    if statistic <= 0:
        return 0.0
    half = statistic / 2
    powers = np.arange(freedom % 2 / 2, freedom / 2 - 0.5).tolist()
    logs = [power * math.log(half) - math.lgamma(power + 1) - half for power in powers]
    if freedom % 2:
        tail = math.erfc(math.sqrt(half))
        logs.append(math.log(tail) if tail > 1e-300 else -half - math.log(math.pi * half) / 2)
    return max(0.0, -float(np.logaddexp.reduce(logs)))
