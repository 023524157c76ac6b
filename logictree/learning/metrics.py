"""The loss that pruning minimises: mistakes or log loss for classes, square loss for numbers."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from logictree.learning.array_tree import ArrayTree
from logictree.learning.kernels.arrays import Floats, Ints
from logictree.model.columns import CategoryColumn, Examples

# A class that is ruled out costs this much, and not infinity, if it comes after all.
_LEAST_PROBABILITY = 1e-15


class LabelledRows(Protocol):
    """Rows with known answers to try a tree on, in memory or in a database."""

    def sums_at(self, tree: ArrayTree) -> NDArray[Any]:
        """Sums over the rows that end at each node.

        For classes they are the mass of each, then that of any class unknown to the tree. For
        regression they are `Σ m`, `Σ m·d` and `Σ m·d²`, where `m` is a row's mass and `d` its
        target less the node's outcome.
        """


@dataclass(frozen=True)
class ExampleRows:
    """`LabelledRows` in memory: the examples, or the `chosen` ones among them."""

    examples: Examples
    chosen: Ints | None = None

    def sums_at(self, tree: ArrayTree) -> NDArray[Any]:
        examples = self.examples if self.chosen is None else self.examples.take(self.chosen)
        ends, nodes, target = tree.nodes_reached(examples.inputs), len(tree), examples.target
        masses = None if examples.weights is None else examples.weights.astype(np.float64)
        # Sums of doubles depend on their order, so it must not be the table's.
        if isinstance(target, CategoryColumn):
            width = len(tree.schema.classes) + 1
            known = [tree.schema.target.index_of(value) for value in target.values]
            places = np.array([width - 1 if index is None else index for index in known])
            slots = ends * width + places[target.cells]
            if masses is not None:
                order = np.argsort(masses)
                return np.bincount(slots[order], masses[order], nodes * width).reshape(nodes, width)
            counts = np.zeros((nodes, width), dtype=np.min_scalar_type(-examples.rows - 1))
            taken, rows = np.unique(slots, return_counts=True)
            counts.put(taken, rows)
            return counts
        order = np.argsort(target.cells) if masses is None else np.lexsort((masses, target.cells))
        ends, factors = ends[order], 1.0 if masses is None else masses[order]
        errors = target.cells[order] - tree.outcomes[ends]
        sums = [np.bincount(ends, factors * errors**power, nodes) for power in range(3)]
        return np.stack(sums, axis=1)


def log_losses(probabilities: Floats) -> Floats:
    """The loss, in nats, of giving each probability to the class that turns out right."""
    return -np.log(np.maximum(probabilities, _LEAST_PROBABILITY))


def training_benefits(tree: ArrayTree) -> Floats:
    """How much training loss each split removes by itself."""
    if not tree.scale:
        return np.maximum(_class_loss_removed(tree, tree.masses), 0)
    exact, sums, parents = tree.mass.astype(object), tree.scale.sums(tree.tallies), tree.parents
    surplus = sums[1:] * exact[parents] - sums[parents] * exact[1:]
    return tree.over_branches(tree.scale.squares(surplus, exact[1:] * exact[parents] ** 2))


def held_out_loss(tree: ArrayTree, sums: Floats) -> tuple[float, float, Floats]:
    """The held-out rows' total weight, the tree's loss on them, and what each split removes of it.

    `sums` comes from `LabelledRows.sums_at`.
    """
    if not tree.scale:
        benefits = _class_loss_removed(tree, tree.summed_upward(sums[:, :-1]))
        mass = float(sums.sum())
        if not tree.smoothing:
            right = sums[np.arange(len(tree)), tree.outcomes.astype(np.intp)]
            return mass, mass - float(right.sum()), benefits
        costs = log_losses(np.column_stack([tree.estimates, np.zeros(len(tree))]))
        return mass, (sums * costs).sum(), benefits
    means = tree.outcomes - tree.outcomes[0]
    # Each node's mass, and the sum of its targets, each less the root's outcome.
    masses, total = tree.summed_upward(np.stack([sums[:, 0], sums[:, 1] + sums[:, 0] * means], 1)).T
    own, parents = means[1:], means[tree.parents]
    removed = (own - parents) * (2 * total[1:] - masses[1:] * (own + parents))
    return masses[0], sums[:, 2].sum(), tree.over_branches(removed)


def _class_loss_removed(tree: ArrayTree, masses: NDArray[Any]) -> Floats:
    """The loss that each split removes, given the mass of each class at each node."""
    if tree.smoothing:
        costs = log_losses(tree.estimates)
        removed = (masses[1:].astype(np.float64) * (costs[tree.parents] - costs[1:])).sum(axis=1)
    else:
        nodes, votes = np.arange(1, len(tree)), tree.outcomes.astype(np.intp)
        removed = masses[nodes, votes[1:]] - masses[nodes, votes[tree.parents]]
    return tree.over_branches(removed).astype(np.float64)
