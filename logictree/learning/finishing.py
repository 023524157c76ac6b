"""From a tree of arrays to the Tree that users get."""

import gc
import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any, TypeAlias

import numpy as np

from logictree.learning.grown import Grown
from logictree.learning.held_out import Scored
from logictree.learning.pruning import training_benefits
from logictree.learning.scores import EACH_VALUE, THRESHOLD
from logictree.model.condition import Condition, RangeCondition, SetCondition
from logictree.model.errors import LimitError
from logictree.model.limits import MAX_NODES
from logictree.model.schema import Attribute
from logictree.model.tree import Tree, build_tree

_NO_ROWS = -1
_LARGE_GRAPH = 2_000
_Reach: TypeAlias = dict[int, int]
"""What can still come to a node, by attribute: bit 0 for *missing*, `i + 1` for category `i`."""


def finished_tree(grown: Grown, training: Scored, record: Mapping[str, Any]) -> Tree:
    """`training` gives the spread of a regression tree's leaves."""
    size = 1 + int(grown.widths.sum())
    if size > MAX_NODES:
        raise LimitError(
            f"The tree has {size:,} nodes; the limit is {MAX_NODES:,}. Learn a smaller one with "
            "--max-depth, --max-leaves or --min-leaf, or with --splits binary."
        )
    with _no_garbage_collection() if size > _LARGE_GRAPH else nullcontext():
        labels = _node_labels(grown, training)
        nodes, edges = _in_preorder(grown, labels)
        return build_tree(grown.search.schema, nodes, edges, record)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A large graph is many small objects and no garbage. Looking for some doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # This files them all as long-lived at once, where a collection would visit each.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def _node_labels(grown: Grown, training: Scored) -> list[dict[str, Any]]:
    """Each node's labels as a leaf."""
    rows, classes = grown.rows.tolist(), grown.search.schema.classes
    if classes:
        votes = grown.outcomes.astype(np.int64).tolist()
        return [
            {"outcome": classes[vote], "rows": size, "counts": counts}
            for vote, size, counts in zip(
                votes, rows, map(tuple, grown.tallies.tolist()), strict=True
            )
        ]
    # A node's square loss is that of its leaves, plus what the splits below it removed.
    loss = training.sums_at(grown)[:, 2]
    loss[grown.splits.node] = training_benefits(grown)
    variances = np.fmin(grown.summed_upward(loss) / grown.rows, sys.float_info.max).tolist()
    return [
        {"outcome": mean, "rows": size, "mean": mean, "variance": variance}
        for mean, size, variance in zip(grown.outcomes.tolist(), rows, variances, strict=True)
    ]


def _in_preorder(
    grown: Grown, labels: list[dict[str, Any]]
) -> tuple[list[dict[str, Any]], list[tuple[int, Condition]]]:
    attributes, splits = grown.search.schema.attributes, grown.splits
    split_of, tested, shapes = (
        grown.split_of.tolist(),
        splits.attribute.tolist(),
        grown.shapes.tolist(),
    )
    first_child = (1 + splits.first_branch).tolist()
    thresholds, fallbacks = grown.thresholds.tolist(), grown.fallbacks.tolist()
    nodes: list[dict[str, Any]] = []
    edges: list[Any] = []
    pending: list[tuple[int, dict[str, Any], _Reach, Any]] = [(0, labels[0], {}, None)]
    while pending:
        node, own, reach, edge = pending.pop()
        number, split = len(nodes), split_of[node] if node != _NO_ROWS else -1
        nodes.append(own)
        edges.append(edge)
        if split < 0:
            continue
        index, first = tested[split], first_child[split]
        attribute, outcome = attributes[index], own.pop("outcome")
        own["attribute"] = attribute.name
        possible = reach.get(index, (2 << attribute.width) - 2 + attribute.nullable)
        if shapes[split] == THRESHOLD:
            ways = _threshold_ways(attribute, thresholds[split], fallbacks[split], possible)
        else:
            ways = _category_ways(grown, split, attribute, possible)
        for branch, test, passing in reversed(ways):
            narrowed = reach if passing == possible else {**reach, index: passing}
            if branch == _NO_ROWS:
                pending.append((_NO_ROWS, _empty_leaf(own, outcome), narrowed, (number, test)))
            else:
                pending.append((first + branch, labels[first + branch], narrowed, (number, test)))
    return nodes, edges[1:]


def _empty_leaf(parent: dict[str, Any], outcome: Any) -> dict[str, Any]:
    if "counts" in parent:
        return {"outcome": outcome, "rows": 0, "counts": (0,) * len(parent["counts"])}
    return {"outcome": outcome, "rows": 0, "mean": outcome, "variance": 0.0}


def _threshold_ways(
    attribute: Attribute, threshold: float, missing_side: int, possible: int
) -> list[tuple[int, Condition, int]]:
    """Each branch with its condition, and what can come down it."""
    left, right = (0, possible) if missing_side else (possible, 0)
    above = ((threshold, math.inf),) if threshold < math.inf else ()
    return [
        (0, RangeCondition(attribute, left > 0, ((-math.inf, threshold),)), left),
        (1, RangeCondition(attribute, right > 0, above), right),
    ]


def _category_ways(
    grown: Grown, split: int, attribute: Attribute, possible: int
) -> list[tuple[int, Condition, int]]:
    routes = slice(*grown.splits.first_route[split : split + 2])
    bits = [1 if point == math.inf else 2 << int(point) for point in grown.points[routes].tolist()]
    branch_of = dict(zip(bits, grown.splits.route_branch[routes].tolist(), strict=True))
    if grown.shapes[split] == EACH_VALUE:
        each = [2 << index for index in range(attribute.width)] + [1] * attribute.nullable
        parts = [(branch_of.get(bit, _NO_ROWS), bit) for bit in each]
    else:
        larger = int(grown.fallbacks[split])
        smaller = sum(bit for bit, branch in branch_of.items() if branch != larger)
        parts = [(larger, possible - smaller), (1 - larger, smaller)]
        # The group with the first value comes first, and missing alone comes last.
        parts.sort(key=lambda part: (part[1] >> 1) & -(part[1] >> 1) or math.inf)
    return [
        (branch, SetCondition(attribute, bool(passing & 1), passing >> 1), passing)
        for branch, passing in parts
    ]
