"""Sending the training rows of a level down its splits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.learning.kernels.arrays import (
    CODE_SHIFT,
    ROW_MASK,
    ROW_SHIFT,
    Floats,
    Ints,
    Level,
    Mask,
    Splits,
    ranges,
    run_lengths,
)
from logictree.runtime.kernels import inlined_kernel, kernel


@kernel
def assign_branches(
    level: Level,
    splits: Splits,
    branch_of: NDArray[np.int16],
    numbers: Floats,
    last_number: Floats,
    mixed: Mask,
) -> None:
    """Fill in `branch_of` each row and, for regression, mark as `mixed` where targets differ."""
    for split in range(len(splits.node)):
        node, attribute = splits.node[split], splits.attribute[split]
        route, last_route = splits.first_route[split], splits.first_route[split + 1] - 1
        for index in range(level.starts[attribute, node], level.starts[attribute, node + 1]):
            entry = level.entries[attribute, index]
            code, row = entry >> CODE_SHIFT, entry >> ROW_SHIFT & ROW_MASK
            if route < last_route and code >= splits.route_entry[route + 1] >> CODE_SHIFT:
                route += 1
            branch_of[row] = splits.route_branch[route]
            if len(numbers):
                branch = splits.first_branch[split] + splits.route_branch[route]
                seen = last_number[branch]
                mixed[branch] |= (numbers[row] < seen) | (numbers[row] > seen)
                last_number[branch] = numbers[row]


def assign_branches_in_numpy(
    level: Level,
    splits: Splits,
    branch_of: NDArray[np.int16],
    numbers: Floats,
    last_number: Floats,
    mixed: Mask,
) -> None:
    """`assign_branches` in whole-array steps, for a table too small to repay compiling."""
    starts, sizes = level.starts[0, splits.node], level.tallies[splits.node, 0]
    entries = level.entries.take(ranges(splits.attribute * level.entries.shape[1] + starts, sizes))
    each, rows = np.arange(len(sizes)), entries >> ROW_SHIFT & ROW_MASK
    split, codes = each.repeat(sizes), splits.route_entry >> CODE_SHIFT
    codes[splits.first_route[:-1]] = 0
    routes = each.repeat(run_lengths(splits.first_route)) << 32 | codes
    route = routes.searchsorted(split << 32 | entries >> CODE_SHIFT, "right") - 1
    branches = splits.route_branch[route]
    branch_of[rows] = branches
    if len(numbers):
        branches += splits.first_branch[split]
        last_number[branches] = numbers[rows]
        mixed[branches[numbers[rows] != last_number[branches]]] = True


class Moves(NamedTuple):
    """Where the rows of a level go, which is the same for every attribute."""

    node_starts: Ints
    nodes: Ints
    first_branch: Ints
    branch_of: NDArray[np.int16]
    sides: NDArray[np.uint8]
    """For two branches, `branch_of` as bits, which stay in the cache for millions of rows."""
    branch_starts: Ints
    kept: int


@kernel
def partition(sources: Ints, results: Ints, moves: Moves, cursors: Ints, room: Ints) -> None:
    """Write each attribute's entries to `results`, grouped by branch and otherwise in order."""
    for attribute in range(len(sources)):
        for branch in range(len(cursors)):
            cursors[branch] = moves.branch_starts[branch]
        for split in range(len(moves.nodes)):
            node = moves.nodes[split]
            run = sources[attribute, moves.node_starts[node] : moves.node_starts[node + 1]]
            own = cursors[moves.first_branch[split] : moves.first_branch[split + 1]]
            _deal(run, moves, own, room)
        result = results[attribute]
        for index in range(moves.kept):
            result[index] = room[index]


@inlined_kernel
def _deal(run: Ints, moves: Moves, cursors: Ints, into: Ints) -> None:
    """Copy each entry of a run to its branch's cursor in `into`."""
    if len(cursors) == 2:  # Two cursors stay in registers.
        left, right = cursors[0], cursors[1]
        for index in range(len(run)):
            row = run[index] >> ROW_SHIFT & ROW_MASK
            side = np.int64(moves.sides[row >> 3]) >> (row & 7) & 1
            into[left + ((right - left) & -side) & ROW_MASK] = run[index]
            left, right = left + 1 - side, right + side
    else:
        for index in range(len(run)):
            branch = moves.branch_of[run[index] >> ROW_SHIFT & ROW_MASK]
            into[cursors[branch]] = run[index]
            cursors[branch] += 1


def partition_in_numpy(
    sources: Ints, results: Ints, moves: Moves, cursors: Ints, room: Ints
) -> None:
    """`partition` in whole-array steps, for a table too small to repay compiling."""
    if not len(sources):
        return
    sizes = run_lengths(moves.node_starts)[moves.nodes]
    rows = sources[0, ranges(moves.node_starts[moves.nodes], sizes)] >> ROW_SHIFT & ROW_MASK
    starts = moves.branch_starts[moves.first_branch[:-1].repeat(sizes) + moves.branch_of[rows]]
    # Numbers of 16 bits are sorted by counting.
    goal = np.full(len(moves.branch_of), moves.kept, dtype=np.min_scalar_type(moves.kept))
    goal[rows] = starts
    for source, result in zip(sources[:, : moves.node_starts[-1]], results, strict=True):
        order = goal.take(source >> ROW_SHIFT & ROW_MASK).argsort(kind="stable")
        result[: moves.kept] = source.take(order[: moves.kept])
