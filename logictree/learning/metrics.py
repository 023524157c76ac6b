"""The loss that pruning makes least: mistakes for classes, and square loss for numbers."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.kernels.arrays import Floats, Ints
from logictree.model.columns import CategoryColumn, Examples


class LabelledRows(Protocol):
    """Rows with known answers to try a tree on, in memory or in a database."""

    def sums_at(self, tree: ArrayTree) -> Floats:
        """Sums over the rows that end at each node.

        For classes they are the mass of each, then that of any class unknown to the tree. For
        regression they are the count, `Σ d` and `Σ d²`, where `d` is the target less the node's
        outcome.
        """


@dataclass(frozen=True)
class ExampleRows:
    """`LabelledRows` in memory: the examples, or the `chosen` ones among them."""

    examples: Examples
    chosen: Ints | None = None

    def sums_at(self, tree: ArrayTree) -> Floats:
        examples = self.examples if self.chosen is None else self.examples.take(self.chosen)
        ends, nodes, target = tree.nodes_reached(examples.inputs), len(tree), examples.target
        if isinstance(target, CategoryColumn):
            width = len(tree.schema.classes) + 1
            known = [tree.schema.target.index_of(value) for value in target.values]
            places = np.array([width - 1 if index is None else index for index in known])
            counts = np.bincount(ends * width + places[target.cells], minlength=nodes * width)
            return counts.reshape(nodes, width).astype(np.float64)
        # Sums of doubles depend on their order, so it must not be the table's.
        order = np.argsort(target.cells)
        ends = ends[order]
        errors = target.cells[order] - tree.outcomes[ends]
        return np.stack([np.bincount(ends, errors**power, nodes) for power in range(3)], axis=1)


def training_benefits(tree: ArrayTree) -> Floats:
    """How much training loss each split removes by itself."""
    if not tree.scale:
        return _mistakes_removed(tree, tree.masses)
    rows, sums, parents = tree.rows.astype(object), tree.scale.units(tree.tallies), tree.parents
    surplus = sums[1:] * rows[parents] - sums[parents] * rows[1:]
    return tree.over_branches(tree.scale.squares(surplus, rows[1:] * rows[parents] ** 2))


class HeldOutLoss(NamedTuple):
    """How a tree does on some rows."""

    rows: float
    loss: float
    benefits: Floats
    """How much loss each split removes by itself."""


def held_out_loss(tree: ArrayTree, held_out: LabelledRows) -> HeldOutLoss:
    sums = held_out.sums_at(tree)
    if not tree.scale:
        right = sums[np.arange(len(tree)), tree.outcomes.astype(np.intp)].sum()
        benefits = _mistakes_removed(tree, tree.summed_upward(sums))
        return HeldOutLoss(sums.sum(), sums.sum() - right, benefits)
    means = tree.outcomes - tree.outcomes[0]
    rows, total = tree.summed_upward(np.stack([sums[:, 0], sums[:, 1] + sums[:, 0] * means], 1)).T
    own, parents = means[1:], means[tree.parents]
    removed = (own - parents) * (2 * total[1:] - rows[1:] * (own + parents))
    return HeldOutLoss(rows[0], sums[:, 2].sum(), tree.over_branches(removed))


def _mistakes_removed(tree: ArrayTree, masses: Floats | Ints) -> Floats:
    """For each split, given the mass of each class that passes through each node."""
    nodes, votes = np.arange(1, len(tree)), tree.outcomes.astype(np.intp)
    removed = masses[nodes, votes[1:]] - masses[nodes, votes[tree.parents]]
    return tree.over_branches(removed.astype(np.float64))
