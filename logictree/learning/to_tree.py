"""From the learner's arrays to the Tree that users get."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.attributes import round_threshold, without_defaults, without_untested_values
from logictree.learning.kernels.arrays import EACH_VALUE, THRESHOLD
from logictree.learning.metrics import LabelledRows, training_benefits
from logictree.learning.select import Choice
from logictree.model.condition import Condition, RangeCondition, SetCondition
from logictree.model.limits import MAX_NODES
from logictree.model.schema import Attribute
from logictree.model.tree import Expansion, Labels, Tree, unfold_tree
from logictree.runtime.errors import LimitError
from logictree.runtime.phrases import Option, Phrase

_NO_ROWS = -1
_Node: TypeAlias = tuple[int, dict[int, int]]
"""A node, or `~parent` for a branch with no rows, and the values that can still come to it.

Those are bits by attribute: 0 for *missing*, and `i + 1` for category `i`.
"""


def to_tree(choice: Choice, training: LabelledRows) -> Tree:
    """The Tree with the same decisions. `training` gives a regression tree's variances."""
    tree, options = choice.tree, choice.options
    size = 1 + int(tree.widths.sum())
    if size > MAX_NODES:
        raise LimitError(
            f"The tree has {size:,} nodes; the limit is {MAX_NODES:,}.",
            Phrase(
                "Learn a smaller one with {}, {} or {}, or with {}.",
                Option("max_depth"),
                Option("max_leaves"),
                Option("min_leaf"),
                Option("splits", "binary"),
            ),
        )
    if options["thresholds"] == "round":  # Only now, so that it does not bear on pruning.
        tree = replace(tree, threshold_between=round_threshold)
    split_of, tested = tree.split_of.tolist(), tree.splits.attribute.tolist()
    names = list(tree.schema)
    schema = without_untested_values(
        tree.schema, {names[index] for index in set(tested)}, options["ordered"]
    )
    if options["unknown"] == "error":
        schema = without_defaults(schema)
    attributes, labels_of = schema.attributes, _labeller(tree, training)
    first_child, shapes = (1 + tree.splits.first_branch).tolist(), tree.shapes.tolist()
    thresholds, fallbacks = tree.thresholds.tolist(), tree.fallbacks.tolist()

    # Equal conditions are made once. A large tree's time goes on the number of its objects.
    range_conditions: Callable[..., Any] = partial(_range_conditions, attributes)
    if len(set(thresholds)) < len(thresholds) / 2:
        range_conditions = cache(range_conditions)
    set_condition = cache(partial(_set_condition, attributes))
    every_value = [(2 << each.width) - 2 + each.nullable for each in attributes]
    is_ordered = [each.is_ordered for each in attributes]

    def expand(source: _Node) -> Expansion[_Node]:
        node, region = source
        if node < 0 or (split := split_of[node]) < 0:
            return labels_of(node, None), ()
        index, first = tested[split], first_child[split]
        possible = region.get(index, every_value[index])
        if is_ordered[index]:
            missing_side = fallbacks[split] if possible else -1
            below, above = range_conditions(index, thresholds[split], missing_side)
            present = {**region, index: 0} if possible else region
            lower, upper = (present, region) if missing_side == 1 else (region, present)
            return labels_of(node, names[index]), (
                (below, (first, lower)),
                (above, (first + 1, upper)),
            )
        if shapes[split] == THRESHOLD:
            groups = _ranks(attributes[index], thresholds[split], fallbacks[split], possible)
        else:
            groups = _groups(tree, split, attributes[index], possible)
        ways = []
        for branch, passing in groups:
            child = ~node if branch == _NO_ROWS else first + branch
            ways.append((set_condition(index, passing), (child, {**region, index: passing})))
        return labels_of(node, names[index]), ways

    root: _Node = 0, {}
    return unfold_tree(schema, root, expand, choice.record())


def _labeller(tree: ArrayTree, training: LabelledRows) -> Callable[[int, str | None], Labels]:
    """A function from a node, and any attribute that it tests, to its labels."""
    classes, weights = tree.schema.classes, tree.weighting.weights
    rows, outcomes = weights(tree.mass).tolist(), tree.outcomes.tolist()
    columns: dict[str, list[Any]] = {"samples": tree.rows.tolist()} if tree.weighting.unit else {}
    if classes:
        counts = weights(tree.masses)
        if tree.smoothing:
            columns["probabilities"] = list(map(tuple, tree.estimates.tolist()))
    else:
        columns |= {"mean": outcomes, "variance": _variances(tree, training)}

    nothing = {"rows": 0, "samples": 0, "counts": (0,) * len(classes), "variance": 0.0}

    # Read-only labels can be shared, and the nodes of a large tree repeat a few small counts.
    @cache
    def class_labels(tested: str | None, vote: float, rows: int, counts: tuple[int, ...]) -> Labels:
        role = {"outcome": classes[int(vote)]} if tested is None else {"attribute": tested}
        return Labels(role, rows=rows, counts=counts)

    def labels_of(node: int, tested: str | None) -> Labels:
        if node < 0:  # A branch with no rows keeps its parent's vote, mean and probabilities.
            found = dict(labels_of(~node, None))
            return Labels(found | {name: none for name, none in nothing.items() if name in found})
        if classes:
            shared = class_labels(tested, outcomes[node], rows[node], tuple(counts[node].tolist()))
            if not columns:
                return shared
            found = dict(shared)
        elif tested is None:
            found = {"outcome": outcomes[node], "rows": rows[node]}
        else:
            found = {"attribute": tested, "rows": rows[node]}
        for name, values in columns.items():
            found[name] = values[node]
        return Labels(found)

    return labels_of


def _variances(tree: ArrayTree, training: LabelledRows) -> list[float]:
    """Each node's variance: the square loss of its leaves, plus what the splits below removed."""
    loss = training.sums_at(tree)[:, 2]
    loss[tree.splits.node] = training_benefits(tree)
    return list(np.fmin(tree.summed_upward(loss) / tree.mass, sys.float_info.max).tolist())


def _range_conditions(
    attributes: Sequence[Attribute], index: int, threshold: float, missing_side: int
) -> tuple[Condition, Condition]:
    """The tests below and above a threshold. *Missing* passes that of its side, if any."""
    above = ((threshold, math.inf),) if threshold < math.inf else ()
    return (
        RangeCondition(attributes[index], missing_side == 0, ((-math.inf, threshold),)),
        RangeCondition(attributes[index], missing_side == 1, above),
    )


def _ranks(
    attribute: Attribute, threshold: float, missing_side: int, possible: int
) -> list[tuple[int, int]]:
    """Each branch of a split along a category's order, with the values that it takes as bits."""
    ranks = attribute.width if threshold == math.inf else int(threshold) + 1
    lower = possible & (2 << ranks) - 1 - missing_side
    return [(0, lower), (1, possible - lower)]


def _set_condition(attributes: Sequence[Attribute], index: int, bits: int) -> Condition:
    return SetCondition(attributes[index], bool(bits & 1), bits >> 1)


def _groups(
    tree: ArrayTree, split: int, attribute: Attribute, possible: int
) -> list[tuple[int, int]]:
    """Each branch of a split on a category, or `_NO_ROWS`, with its values as bits."""
    routes = slice(*tree.splits.first_route[split : split + 2])
    bits = [1 if point == math.inf else 2 << int(point) for point in tree.points[routes].tolist()]
    branch_of = dict(zip(bits, tree.splits.route_branch[routes].tolist(), strict=True))
    if tree.shapes[split] == EACH_VALUE:
        each = [2 << index for index in range(attribute.width)]
        if attribute.nullable:
            each.append(1)
        parts = [(branch_of.get(bit, _NO_ROWS), bit) for bit in each]
    else:
        larger = int(tree.fallbacks[split])
        smaller = sum(bit for bit, branch in branch_of.items() if branch != larger)
        parts = [(larger, possible - smaller), (1 - larger, smaller)]
        # The group with the first value comes first, and missing alone comes last.
        parts.sort(key=lambda part: (part[1] >> 1) & -(part[1] >> 1) or math.inf)
    return parts
