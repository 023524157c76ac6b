"""What lies below a node, found without visiting it: in preorder a subtree is a range."""

from bisect import bisect_left
from collections.abc import Sequence

from logictree.model.tree import Tree


class Subtrees:
    def __init__(self, tree: Tree) -> None:
        last_children = [max(children, default=0) for _, children in tree.adjacency()]
        self._leaves = [node for node, child in enumerate(last_children) if not child]
        self._ends = list(range(1, len(tree) + 1))
        for node in reversed(range(len(tree))):
            if last_children[node]:
                self._ends[node] = self._ends[last_children[node]]

    def count(self, node: int, among: Sequence[int]) -> int:
        """How many of some sorted nodes are the node or lie below it."""
        return bisect_left(among, self._ends[node]) - bisect_left(among, node)

    def leaves(self, node: int) -> int:
        return self.count(node, self._leaves)
