"""The arrays that the split search reads and writes.

A tree grows a level at a time. For each attribute, the rows of a level are *entries*, sorted by
node and then by value. An entry packs three numbers into one int64, so that a scan reads memory
in order: the rank of its value (its *code*), its row, and its class.

A *tally* is the sufficient statistics of some rows, in integers. Slot 0 is the number of rows,
which the stopping options limit. For classes, the mass of each follows. For regression, the mass
follows if rows have weights, and then the limbs of the targets' exact sum (see `fixed_point`).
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

# The shapes of split: how an attribute's values are parted.
THRESHOLD, EACH_VALUE, TWO_GROUPS, NEVER = range(4)


class Level(NamedTuple):
    """The nodes at one depth that may still be split."""

    entries: Ints
    """By attribute. Those of a node run from `starts[attribute, node]` to the next node's."""
    starts: Ints
    tallies: Ints
    amounts: Ints
    """For each row: how many rows it stands for, then any mass and limbs. Empty if it has none."""
    targets: Floats
    """For regression on single rows, each one's target times its mass, in `Scoring.places`."""
    masses: Floats
    """For single rows that have weights, each one's mass."""


class Runs(NamedTuple):
    """Some of a level's runs. A *run* is the entries of one node on one attribute."""

    node: Ints
    attribute: Ints
    window: Ints
    """For each, the range of its entries after which a threshold is worth scoring."""

    @classmethod
    def whole(cls, node: Ints, attribute: Ints) -> "Runs":
        """Runs of these nodes and attributes, in which every threshold is to be scored."""
        window = np.zeros((len(node), 2), dtype=np.int64)
        window[:, 1] = MAX_ROWS
        return cls(np.ascontiguousarray(node), np.ascontiguousarray(attribute), window)

    def bounds(self, level: Level) -> tuple[Ints, Ints]:
        """Where each run starts and ends among its attribute's entries."""
        return level.starts[self.attribute, self.node], level.starts[self.attribute, self.node + 1]

    def most_groups(self, level: Level) -> Ints:
        """An upper bound on the number of groups that `tally_groups` makes of each run."""
        starts, ends = self.bounds(level)
        groups: Ints = np.minimum(ends - starts, self.window[:, 1] - self.window[:, 0] + 2)
        return groups

    def take(self, chosen: Any) -> "Runs":
        return Runs(self.node[chosen], self.attribute[chosen], self.window[chosen])


class Splits(NamedTuple):
    """Splits in the order of their nodes.

    A split has a tally for each branch that holds rows. Its *routes*, in rising order, each send
    the values from one entry's up to the next route's to a branch.
    """

    node: Ints
    attribute: Ints
    merit: Floats
    """The criterion's score in doubles, within `margin` of the exact one."""
    margin: Floats
    first_branch: Ints
    tallies: Ints
    first_route: Ints
    route_entry: Ints
    route_branch: Ints

    def split_of_branch(self) -> Ints:
        return np.arange(len(self.node)).repeat(run_lengths(self.first_branch))

    def branches(self, split: int) -> list[list[int]]:
        """The tallies of one split's branches, in Python's unbounded integers."""
        own = self.tallies[self.first_branch[split] : self.first_branch[split + 1]]
        return list(own.tolist())

    def with_routes(self, counts: Ints, entries: Ints, branches: Ints) -> "Splits":
        first = run_starts(counts)
        return self._replace(first_route=first, route_entry=entries, route_branch=branches)

    def take(self, chosen: Ints) -> "Splits":
        first_branch, branches = take_runs(self.first_branch, chosen)
        first_route, routes = take_runs(self.first_route, chosen)
        return Splits(
            self.node[chosen],
            self.attribute[chosen],
            self.merit[chosen],
            self.margin[chosen],
            first_branch,
            self.tallies[branches],
            first_route,
            self.route_entry[routes],
            self.route_branch[routes],
        )


def no_splits(width: int) -> Splits:
    none, start = np.empty(0, dtype=np.int64), np.zeros(1, dtype=np.int64)
    tallies = np.empty((0, width), dtype=np.int64)
    return Splits(none, none, np.empty(0), np.empty(0), start, tallies, start, none, none)


def join_splits(parts: list[Splits]) -> Splits:
    """All the parts' splits as one `Splits`, in order."""

    def joined(field: str, *arrays: NDArray[Any]) -> NDArray[Any]:
        if field.startswith("first_"):
            return run_starts(np.concatenate([run_lengths(array) for array in arrays]))
        return np.concatenate(arrays)

    return parts[0] if len(parts) == 1 else Splits(*map(joined, Splits._fields, *parts))


def run_starts(lengths: Ints) -> Ints:
    """Where runs of these lengths start when laid end to end, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, dtype=np.int64)
    lengths.cumsum(out=starts[1:])
    return starts


def run_lengths(starts: Ints) -> Ints:
    """The length of each run, given the starts. On short arrays it beats `np.diff`."""
    return starts[1:] - starts[:-1]


def first_of_each(keys: Ints) -> Ints:
    """Where each run of equal keys starts, and where the last one ends."""
    changes = np.ones(len(keys) + 1, dtype=np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    return changes.nonzero()[0]


def ranges(firsts: Ints, lengths: Ints) -> Ints:
    """`range(first, first + length)` for each pair, joined into one array."""
    starts = run_starts(lengths)
    numbers: Ints = (firsts - starts[:-1]).repeat(lengths) + np.arange(starts[-1])
    return numbers


def take_runs(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The chosen runs' starts when laid end to end, and the old indices of their items."""
    old = starts[chosen]
    lengths = starts[chosen + 1] - old
    new = run_starts(lengths)
    return new, (old - new[:-1]).repeat(lengths) + np.arange(new[-1])
