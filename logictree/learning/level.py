"""The arrays that the split search reads and writes.

A tree grows a level at a time. For each attribute, the rows of a level are *entries*, sorted by
node and then by value. An entry packs three numbers into one int64, so that a scan reads memory
in order: the rank of its value (its *code*), its row, and its class.

A *tally* sums up some rows in integers: the count of each class or, for regression, the count of
rows and then the limbs of their exact sum (see `fixed_point`).
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

ROW_SHIFT, CODE_SHIFT = 10, 37
CLASS_MASK = (1 << ROW_SHIFT) - 1
ROW_MASK = (1 << CODE_SHIFT - ROW_SHIFT) - 1
MISSING_CODE = (1 << 63 - CODE_SHIFT) - 1
MAX_ROWS = MISSING_CODE - 1


class Level(NamedTuple):
    """The nodes at one depth that may still be split."""

    entries: Ints
    """By attribute. Those of a node run from `starts[attribute, node]` to the next node's."""
    starts: Ints
    tallies: Ints
    amounts: Ints
    """What each row adds to a tally, from the place of its class on. Empty if each adds 1."""
    targets: Floats
    """For regression on single rows, each one's target in the units of `Scoring.places`."""


class Splits(NamedTuple):
    """Splits in the order of their nodes.

    A split has a tally for each branch that holds rows. Its *routes*, in rising order, each send
    the values from one entry's up to the next route's to a branch.
    """

    node: Ints
    attribute: Ints
    merit: Floats
    """The criterion's score, within `scores.slack` of the truth."""
    first_branch: Ints
    tallies: Ints
    first_route: Ints
    route_entry: Ints
    route_branch: Ints


def empty_splits(splits: int, branches: int, width: int) -> Splits:
    """Room for splits, and for their branches or routes."""
    node, attribute = np.empty((2, splits), dtype=np.int64)
    first_branch, first_route = np.zeros((2, splits + 1), dtype=np.int64)
    entry, branch = np.empty((2, branches), dtype=np.int64)
    tallies = np.empty((branches, width), dtype=np.int64)
    return Splits(
        node, attribute, np.empty(splits), first_branch, tallies, first_route, entry, branch
    )


def take_splits(splits: Splits, chosen: Ints) -> Splits:
    first_branch, branches = _take_runs(splits.first_branch, chosen)
    first_route, routes = _take_runs(splits.first_route, chosen)
    return Splits(
        splits.node[chosen],
        splits.attribute[chosen],
        splits.merit[chosen],
        first_branch,
        splits.tallies[branches],
        first_route,
        splits.route_entry[routes],
        splits.route_branch[routes],
    )


def join_splits(parts: list[Splits]) -> Splits:
    if len(parts) == 1:
        return parts[0]
    return Splits(*(_joined(field, parts) for field in Splits._fields))


def _joined(field: str, parts: list[Splits]) -> NDArray[Any]:
    arrays = [getattr(part, field) for part in parts]
    if field.startswith("first_"):
        return run_starts(np.concatenate([np.diff(array) for array in arrays]))
    return np.concatenate(arrays)


def branch_tallies(splits: Splits, index: int) -> list[list[int]]:
    """One split's tallies, in Python's unbounded integers."""
    tallies: list[list[int]] = splits.tallies[
        splits.first_branch[index] : splits.first_branch[index + 1]
    ].tolist()
    return tallies


def run_starts(lengths: Ints) -> Ints:
    """Where runs of these lengths start when laid end to end, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, dtype=np.int64)
    lengths.cumsum(out=starts[1:])
    return starts


def _take_runs(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The new starts of the chosen runs, and the old places of their items."""
    old = starts[chosen]
    lengths = starts[chosen + 1] - old
    new = run_starts(lengths)
    return new, (old - new[:-1]).repeat(lengths) + np.arange(new[-1])
