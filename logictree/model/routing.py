"""Sending rows down a tree, which is laid out as arrays for the purpose."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from logictree.model.condition import Condition, RangeCondition, SetCondition, set_bits
from logictree.model.kernels import kernel, runner
from logictree.model.points import Points
from logictree.model.tree import Tree, branches, node_labels

# Rows are copied to a buffer in blocks that stay in the processor's cache.
_BLOCK = 4096


class _Routes(NamedTuple):
    """Node `n` tests `column[n]` (-1 at a leaf) against its exits, from `first[n]` on.

    A point takes the first exit whose `limit` it does not exceed. Missing goes to `if_missing[n]`.
    """

    column: NDArray[np.int32]
    first: NDArray[np.int32]
    if_missing: NDArray[np.int32]
    limit: NDArray[np.float64]
    child: NDArray[np.int32]


_laid_out: "WeakKeyDictionary[Tree, tuple[list[str], _Routes]]" = WeakKeyDictionary()


def leaves_reached(tree: Tree, points: Points, rows: int) -> NDArray[np.int32]:
    """The leaf at which each row ends."""
    if tree not in _laid_out:
        _laid_out[tree] = tree.tested, _lay_out(tree)
    names, routes = _laid_out[tree]
    descend = runner(_descend, steps=3 * rows * math.log2(len(tree)))
    reached = np.zeros(rows, dtype=np.int32)
    block = np.empty((len(names), min(rows, _BLOCK)))
    moving = np.empty(block.shape[1], dtype=np.int32)
    for start in range(0, rows if names else 0, _BLOCK):
        size = min(_BLOCK, rows - start)
        for place, name in enumerate(names):
            block[place, :size] = points[name][start : start + size]
        descend(routes, block, reached[start : start + size], moving)
    return reached


def _lay_out(tree: Tree) -> _Routes:
    places = {name: place for place, name in enumerate(tree.tested)}
    column, first, if_missing = [], [0], []
    exits: list[tuple[float, int]] = []
    for node, name in enumerate(node_labels(tree, "attribute")):
        ways = branches(tree, node)
        column.append(places[name] if ways else -1)
        if_missing.append(next((child for child, test in ways if test.missing), 0))
        if ways:
            exits.extend(_exits(ways))
        first.append(len(exits))
    limits, children = zip(*exits, strict=True) if exits else ((), ())
    return _Routes(
        np.array(column, dtype=np.int32),
        np.array(first, dtype=np.int32),
        np.array(if_missing, dtype=np.int32),
        np.array(limits, dtype=np.float64),
        np.array(children, dtype=np.int32),
    )


def _exits(ways: list[tuple[int, Condition]]) -> list[tuple[float, int]]:
    """Rising limits, each with the child that takes the points up to it; at least two.

    Edges may overlap or leave holes among values that cannot reach the node, so any child will
    do for those.
    """
    spans = sorted((*span, child) for child, test in ways for span in _spans(test))
    exits: list[tuple[float, int]] = []
    for _, high, child in spans:
        if not exits or high > exits[-1][0]:
            exits.append((high, child))
    last = exits.pop()[1] if exits else ways[0][0]
    return [*(exits or [(math.inf, last)]), (math.inf, last)]


def _spans(test: Condition) -> list[tuple[float, float]]:
    if isinstance(test, SetCondition):
        return [(index - 1.0, float(index)) for index in set_bits(test.members)]
    assert isinstance(test, RangeCondition)
    return list(test.spans)


@kernel
def _descend(
    routes: _Routes,
    block: NDArray[np.float64],
    node_of: NDArray[np.int32],
    moving: NDArray[np.int32],
) -> None:
    """Move all rows down a level at a time, so that no row's step waits for another's."""
    count = len(node_of)
    for row in range(count):
        moving[row] = row
    while count:
        still_moving = 0
        for slot in range(count):
            row = moving[slot]
            node = node_of[row]
            point = block[routes.column[node], row]
            low, high = routes.first[node], routes.first[node + 1] - 1
            while high - low > 1:
                middle = (low + high) // 2
                if point > routes.limit[middle]:
                    low = middle
                else:
                    high = middle
            child = routes.child[low + (point > routes.limit[low])]
            if point != point:
                child = routes.if_missing[node]
            node_of[row] = child
            moving[still_moving] = row
            still_moving += 1 if routes.column[child] >= 0 else 0
        count = still_moving
