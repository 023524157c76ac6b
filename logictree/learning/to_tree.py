"""From the learner's arrays to the Tree that users get."""

import math
import sys
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.kernels.arrays import EACH_VALUE, THRESHOLD
from logictree.learning.metrics import LabelledRows, training_benefits
from logictree.model.condition import Condition, RangeCondition, SetCondition
from logictree.model.errors import LimitError
from logictree.model.limits import MAX_NODES
from logictree.model.schema import Attribute
from logictree.model.tree import Expansion, Labels, Tree, unfold_tree

_NO_ROWS = -1
_Node: TypeAlias = tuple[int, dict[int, int]]
"""A node, or `~parent` for a branch with no rows, and the values that can still come to it.

Those are bits by attribute: 0 for *missing*, and `i + 1` for category `i`.
"""


def to_tree(tree: ArrayTree, training: LabelledRows, record: Mapping[str, Any]) -> Tree:
    """The Tree with the same decisions. `training` gives a regression tree's variances."""
    size = 1 + int(tree.widths.sum())
    if size > MAX_NODES:
        raise LimitError(
            f"The tree has {size:,} nodes; the limit is {MAX_NODES:,}. Learn a smaller one with "
            "--max-depth, --max-leaves or --min-leaf, or with --splits binary."
        )
    attributes, classes, rows = tree.schema.attributes, tree.schema.classes, tree.rows.tolist()
    outcomes: list[Any] = tree.outcomes.tolist()
    if classes:
        outcomes, counts = list(map(int, outcomes)), tree.masses
    else:
        variances = _variances(tree, training)
    split_of, tested = tree.split_of.tolist(), tree.splits.attribute.tolist()
    first_child, shapes = (1 + tree.splits.first_branch).tolist(), tree.shapes.tolist()
    thresholds, fallbacks = tree.thresholds.tolist(), tree.fallbacks.tolist()

    # Equal conditions are made once. A large tree's time goes on the number of its objects.
    threshold_ways, set_condition = (
        cache(partial(_threshold_ways, attributes)),
        cache(partial(_set_condition, attributes)),
    )

    # Read-only labels can be shared, and the nodes of a large tree repeat a few small counts.
    @cache
    def class_labels(kind: str, value: int, rows: int, counts: tuple[int, ...]) -> Labels:
        name = classes[value] if kind == "outcome" else attributes[value].name
        return Labels({kind: name, "rows": rows, "counts": counts})

    def labels_of(node: int, kind: str, value: Any) -> Labels:
        if classes:
            if node < 0:
                return class_labels(kind, value, 0, (0,) * len(classes))
            return class_labels(kind, value, rows[node], tuple(counts[node].tolist()))
        name = value if kind == "outcome" else attributes[value].name
        if node < 0:
            return Labels({kind: name}, rows=0, mean=value, variance=0.0)
        return Labels({kind: name}, rows=rows[node], mean=outcomes[node], variance=variances[node])

    def expand(source: _Node) -> Expansion[_Node]:
        node, reach = source
        if node < 0 or (split := split_of[node]) < 0:
            return labels_of(node, "outcome", outcomes[max(node, ~node)]), ()
        index, below = tested[split], []
        attribute = attributes[index]
        possible = reach.get(index, (2 << attribute.width) - 2 + attribute.nullable)
        if shapes[split] == THRESHOLD:
            ways = threshold_ways(index, thresholds[split], fallbacks[split], possible)
        else:
            groups = _groups(tree, split, attribute, possible)
            ways = [(branch, set_condition(index, bits), bits) for branch, bits in groups]
        for branch, test, passing in ways:
            child = ~node if branch == _NO_ROWS else first_child[split] + branch
            narrowed = reach if passing == possible else {**reach, index: passing}
            below.append((test, (child, narrowed)))
        return labels_of(node, "attribute", index), below

    root: _Node = 0, {}
    return unfold_tree(tree.schema, root, expand, record)


def _variances(tree: ArrayTree, training: LabelledRows) -> list[float]:
    """Each node's variance: the square loss of its leaves, plus what the splits below removed."""
    loss = training.sums_at(tree)[:, 2]
    loss[tree.splits.node] = training_benefits(tree)
    variances: list[float] = np.fmin(
        tree.summed_upward(loss) / tree.rows, sys.float_info.max
    ).tolist()
    return variances


def _threshold_ways(
    attributes: Sequence[Attribute], index: int, threshold: float, missing_side: int, possible: int
) -> list[tuple[int, Condition, int]]:
    """Each branch with its condition, and what can come down it."""
    attribute = attributes[index]
    left, right = (0, possible) if missing_side else (possible, 0)
    above = ((threshold, math.inf),) if threshold < math.inf else ()
    return [
        (0, RangeCondition(attribute, left > 0, ((-math.inf, threshold),)), left),
        (1, RangeCondition(attribute, right > 0, above), right),
    ]


def _set_condition(attributes: Sequence[Attribute], index: int, bits: int) -> Condition:
    return SetCondition(attributes[index], bool(bits & 1), bits >> 1)


def _groups(
    tree: ArrayTree, split: int, attribute: Attribute, possible: int
) -> list[tuple[int, int]]:
    """Each branch of a split on a category, or `_NO_ROWS`, with the values that it takes."""
    routes = slice(*tree.splits.first_route[split : split + 2])
    bits = [1 if point == math.inf else 2 << int(point) for point in tree.points[routes].tolist()]
    branch_of = dict(zip(bits, tree.splits.route_branch[routes].tolist(), strict=True))
    if tree.shapes[split] == EACH_VALUE:
        each = [2 << index for index in range(attribute.width)] + [1] * attribute.nullable
        parts = [(branch_of.get(bit, _NO_ROWS), bit) for bit in each]
    else:
        larger = int(tree.fallbacks[split])
        smaller = sum(bit for bit, branch in branch_of.items() if branch != larger)
        parts = [(larger, possible - smaller), (1 - larger, smaller)]
        # The group with the first value comes first, and missing alone comes last.
        parts.sort(key=lambda part: (part[1] >> 1) & -(part[1] >> 1) or math.inf)
    return parts
