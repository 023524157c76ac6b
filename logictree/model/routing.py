"""Sending rows down a tree, which is laid out as arrays for the purpose."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from logictree.model.condition import Condition, RangeCondition, SetCondition, set_bits
from logictree.model.points import Points
from logictree.model.tree import Tree, branches, node_labels
from logictree.runtime.kernels import kernel, runner

# Rows are copied to a buffer in blocks that stay in the processor's cache. Were the size a power
# of two, all columns would compete for the same cache lines.
_BLOCK = 4040


class _Routes(NamedTuple):
    """Step `s` compares a point with `limit[s]`. `onward[s]` holds the steps for a point up to it,
    above it, and missing. The tree's nodes are the first steps; one with more ways has extra ones.
    """

    column: NDArray[np.uint32]
    limit: NDArray[np.float64]
    onward: NDArray[np.uint32]
    is_inner: NDArray[np.uint32]


_laid_out: "WeakKeyDictionary[Tree, tuple[list[str], _Routes]]" = WeakKeyDictionary()


def leaves_reached(tree: Tree, points: Points, rows: int) -> NDArray[np.int32]:
    """The leaf at which each row ends."""
    if tree not in _laid_out:
        _laid_out[tree] = tree.tested, _lay_out(tree)
    names, routes = _laid_out[tree]
    descend = runner(_descend, steps=rows * math.log2(len(tree)))
    reached = np.zeros(rows, dtype=np.uint32)
    block = np.empty((len(names), min(rows, _BLOCK)))
    moving = np.empty(block.shape[1], dtype=np.uint32)
    for start in range(0, rows if names else 0, _BLOCK):
        size = min(_BLOCK, rows - start)
        for place, name in enumerate(names):
            block[place, :size] = points[name][start : start + size]
        descend(routes, block, reached[start : start + size], moving)
    return reached.view(np.int32)


def _lay_out(tree: Tree) -> _Routes:
    places = {name: place for place, name in enumerate(tree.tested)}
    steps = [(0, 0.0, (0, 0, 0), False)] * len(tree)
    for node, name in enumerate(node_labels(tree, "attribute")):
        if not (ways := branches(tree, node)):
            continue
        if_missing = next((child for child, test in ways if test.missing), ways[0][0])
        exits = _exits(ways)
        while len(exits) > 2:  # Join neighbours in pairs, which makes a binary search.
            joined = []
            for (limit, below), (upper, above) in zip(exits[::2], exits[1::2], strict=False):
                joined.append((upper, len(steps)))
                steps.append((places[name], limit, (below, above, if_missing), True))
            exits = joined + exits[2 * len(joined) :]
        steps[node] = places[name], exits[0][0], (exits[0][1], exits[-1][1], if_missing), True
    column, limits, onward, is_inner = zip(*steps, strict=True)
    return _Routes(
        np.array(column, dtype=np.uint32),
        np.array(limits, dtype=np.float64),
        np.array(onward, dtype=np.uint32),
        np.array(is_inner, dtype=np.uint32),
    )


def _exits(ways: list[tuple[int, Condition]]) -> list[tuple[float, int]]:
    """Rising limits, each with the child that takes the points up to it.

    Edges may overlap or leave holes among values that cannot reach the node, so any child will
    do for those.
    """
    spans = sorted((*span, child) for child, test in ways for span in _spans(test))
    exits: list[tuple[float, int]] = []
    for _, high, child in spans:
        if not exits or high > exits[-1][0]:
            exits.append((high, child))
    return exits or [(math.inf, ways[0][0])]


def _spans(test: Condition) -> list[tuple[float, float]]:
    if isinstance(test, SetCondition):
        return [(index - 1.0, float(index)) for index in set_bits(test.members)]
    assert isinstance(test, RangeCondition)
    return list(test.spans)


@kernel
def _descend(
    routes: _Routes,
    block: NDArray[np.float64],
    step_of: NDArray[np.uint32],
    moving: NDArray[np.uint32],
) -> None:
    """Move all rows a step at a time, so that no row's step waits for another's."""
    count = len(step_of)
    for row in range(count):
        moving[row] = row
    while count:
        still_moving = np.uint64(0)
        for slot in range(count):
            row = moving[slot]
            step = step_of[row]
            point = block[routes.column[step], row]
            step = routes.onward[step, (point > routes.limit[step]) + 2 * (point != point)]
            step_of[row], moving[still_moving] = step, row
            still_moving += routes.is_inner[step]
        count = int(np.int64(still_moving))
