"""Rows that a grown tree is tried on."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from logictree.learning.grown import Grown
from logictree.learning.level import Floats, Ints
from logictree.learning.scores import THRESHOLD
from logictree.model.columns import CategoryColumn, Examples, Table
from logictree.model.kernels import kernel, runner
from logictree.model.points import read_points
from logictree.model.schema import Schema


class Scored(Protocol):
    """Rows with known answers, wherever they are kept."""

    def sums_at(self, grown: Grown) -> Floats:
        """Sums over the rows that end at each node.

        For classes they are the count of each, then that of any class unknown to the tree. For
        regression they are the count, `Σ d` and `Σ d²`, where `d` is the target less the node's
        outcome.
        """


@dataclass(frozen=True)
class ScoredRows:
    """Examples in memory, or the `chosen` ones among them."""

    schema: Schema
    examples: Examples
    chosen: Ints | None = None

    def sums_at(self, grown: Grown) -> Floats:
        examples = self.examples if self.chosen is None else self.examples.take(self.chosen)
        ends, nodes, target = (
            self._ends(grown, examples.inputs),
            len(grown.tallies),
            examples.target,
        )
        if isinstance(target, CategoryColumn):
            width = len(self.schema.classes) + 1
            known = [self.schema.target.index_of(value) for value in target.values]
            places = np.array([width - 1 if index is None else index for index in known])
            counts = np.bincount(ends * width + places[target.cells], minlength=nodes * width)
            return counts.reshape(nodes, width).astype(np.float64)
        # Sums of doubles depend on their order, so it must not be the table's.
        order = np.argsort(target.cells)
        ends = ends[order]
        errors = target.cells[order] - grown.outcomes[ends]
        return np.stack([np.bincount(ends, errors**power, nodes) for power in range(3)], axis=1)

    def _ends(self, grown: Grown, inputs: Table) -> Ints:
        splits, rows = grown.splits, inputs.rows
        tested, columns = np.unique(splits.attribute, return_inverse=True)
        points = np.empty((len(tested), rows))
        for place, index in enumerate(tested):
            attribute = self.schema.attributes[index]
            cells = read_points([attribute], inputs, defaulted={})[attribute.name]
            np.fmin(cells, np.inf, out=points[place])
        ends = np.zeros(rows, dtype=np.int64)
        runner(_descend, 10 * rows)(
            points,
            grown.split_of,
            columns,
            grown.shapes,
            grown.thresholds,
            grown.fallbacks,
            splits.first_branch,
            splits.first_route,
            grown.points,
            splits.route_branch,
            ends,
        )
        return ends


@kernel
def _descend(
    points: Floats,
    split_of: Ints,
    columns: Ints,
    shapes: Ints,
    thresholds: Floats,
    fallbacks: Ints,
    first_branch: Ints,
    first_route: Ints,
    route_points: Floats,
    route_branch: Ints,
    ends: Ints,
) -> None:
    """Find where each row ends: at a leaf, or at a node where its category had no rows."""
    for row in range(len(ends)):
        node = 0
        while split_of[node] >= 0:
            split = split_of[node]
            point, branch = points[columns[split], row], fallbacks[split]
            if shapes[split] != THRESHOLD:
                for route in range(first_route[split], first_route[split + 1]):
                    if route_points[route] == point:
                        branch = route_branch[route]
                        break
            elif point < np.inf:
                branch = 1 if point > thresholds[split] else 0
            if branch < 0:
                break
            node = 1 + first_branch[split] + branch
        ends[row] = node
