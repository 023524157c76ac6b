"""Lower bounds on the cost of a set of rows, and the cache of solved sets."""

from typing import TypeAlias

from logictree.learning.optimal.bitsets import LEAF, BitTable, Plan, Rows
from logictree.learning.optimal.kernels import ERROR
from logictree.runtime.budget import CACHE_BYTES

UNLIMITED = 1 << 30
"""A depth, or a number of leaves, that binds no tree."""

Answer: TypeAlias = tuple[int, Plan | None]
"""The least cost with its plan, or else a lower bound on the cost with None."""
Size: TypeAlias = tuple[int, int]
"""The most levels and the most leaves that a tree may have."""

_BYTES_AN_ENTRY = 500


def canonical_size(depth: int, leaves: int) -> Size:
    """The limits in a form that is equal wherever they allow the same trees, for the cache."""
    if leaves >= UNLIMITED:
        return min(depth, UNLIMITED), UNLIMITED
    depth = min(depth, leaves - 1)
    return depth, UNLIMITED if leaves.bit_length() > depth else leaves


def child_sizes(depth: int, leaves: int) -> list[tuple[Size, Size]]:
    """Each pair of size limits for two subtrees of some depth that share the leaves."""
    if leaves == UNLIMITED:
        return [((depth, leaves), (depth, leaves))]
    most = min(leaves - 1, 1 << min(depth, 30))
    shares = range(leaves - most, most + 1)
    return [(canonical_size(depth, left), canonical_size(depth, leaves - left)) for left in shares]


class Bounds:
    """A cache of answers that starts afresh when it is full."""

    def __init__(self, table: BitTable) -> None:
        self._classes, self._outvoted = table.classes, table.outvoted()
        self._known: dict[tuple[Rows, Size], Answer] = {}
        self._capacity = CACHE_BYTES // (_BYTES_AN_ENTRY + 9 * table.words)

    def forget(self) -> None:
        self._known.clear()

    def unavoidable(self, rows: Rows) -> int:
        """The cost of the errors that every tree makes on the rows."""
        return (rows & self._outvoted).bit_count() * ERROR

    def recall(self, rows: Rows, max_size: Size) -> Answer:
        """The cached answer for a set, or else a lower bound from its class counts."""
        known = self._known.get((rows, max_size))
        return known or self.keep(rows, max_size, self._estimate(rows, max_size))

    def keep(self, rows: Rows, max_size: Size, answer: Answer) -> Answer:
        if len(self._known) >= self._capacity:
            self._known.clear()
        self._known[rows, max_size] = answer
        return answer

    def _estimate(self, rows: Rows, max_size: Size) -> Answer:
        """The answer if a leaf is best, or else a lower bound: each leaf gets one class right."""
        counts = sorted([(rows & same).bit_count() for same in self._classes])
        floor = (rows & self._outvoted).bit_count()
        errors, leaves = sum(counts) - counts.pop(), 1
        if errors == floor or max_size[0] == 0:
            return errors * ERROR + 1, LEAF
        most = min(max_size[1], 1 << min(max_size[0], 30))
        while errors > floor and leaves < most:
            errors, leaves = errors - counts.pop(), leaves + 1
        return max(errors, floor) * ERROR + leaves, None

    def leaf_cost(self, rows: Rows) -> int:
        most = max([(rows & same).bit_count() for same in self._classes])
        return (rows.bit_count() - most) * ERROR + 1
