"""Smaller trees for the same decision, by pulling tests up from below (as in Utgoff, 1989)."""

from collections import Counter
from contextlib import suppress

from logictree.logic.trees.joining import Joiner
from logictree.logic.trees.node import SECONDS_A_LEAF, Node
from logictree.runtime.budget import OutOfBudgetError
from logictree.runtime.trampoline import Recursion, run

_TESTS_TRIED = 12
_STEPS_PER_LEAF = 10_000
_MOST_STEPS = 6_000_000
# Looking past the best new root costs several times as much, so only small trees get it.
_LEAVES_WORTH_A_WIDER_SEARCH = 64


def shrink_tree(root: Node, joiner: Joiner) -> Node:
    """The tree with fewest leaves that a local search finds; on a tie, the one given."""
    # Under a time limit, the tree may be unfolded twice: as it is, and once it has been searched.
    seconds = joiner.budget.seconds - 3 * SECONDS_A_LEAF * root.leaves
    shrinker = _Shrinker(joiner, min(_STEPS_PER_LEAF * root.leaves, _MOST_STEPS), seconds)
    with suppress(OutOfBudgetError):
        for width in (1, 2):
            while width == 1 or root.leaves <= _LEAVES_WORTH_A_WIDER_SEARCH:
                before, root = root, run(shrinker.shrink(root, joiner.space.everything, width))
                if root is before:
                    break
    return root


class _Shrinker:
    def __init__(self, joiner: Joiner, steps: int, seconds: float) -> None:
        self._joiner = joiner
        self._space = joiner.space
        # The second half is for finishing what the first half began.
        self._budget = joiner.budget = joiner.budget.until(seconds, steps=2 * steps)
        self._reserve = steps
        self._parts: dict[tuple[Node, int], Node] = {}
        self._shrunk: dict[tuple[Node, int, int], Node] = {}

    def shrink(self, node: Node, region: int, width: int) -> Recursion[Node]:
        """The smallest equivalent subtree found by trying the `width` most promising new roots."""
        attributes = self._space.cost(self._space.everything ^ node.tested)
        if node.leaves == attributes + 1 or self._budget.steps < self._reserve:
            return node
        key = node, region & node.tested, width
        if key not in self._shrunk:
            found = [node]
            for rival in self._rivals(node, region)[:width]:
                branches = []
                for literal, child in rival.branches:
                    within = self._space.narrowed(region, rival.place, literal)
                    branches.append((literal, (yield self.shrink(child, within, width))))
                found.append(self._joiner.split(rival.place, branches))
            self._shrunk[key] = min(found, key=lambda each: each.leaves)
        return self._shrunk[key]

    def _rivals(self, node: Node, region: int) -> list[Node]:
        """Equivalent trees, each with a lower test pulled up to the root, smallest first."""
        rivals = {node: None}
        for place, side in self._tests_below(node, region):
            sides = side, region & self._space.fields[place] ^ side
            branches = [(each, run(self._part(node, each))) for each in sides]
            rivals[self._joiner.split(place, branches)] = None
        return sorted(rivals, key=lambda rival: rival.leaves)

    def _tests_below(self, node: Node, region: int) -> list[tuple[int, int]]:
        """The two-way tests that most leaves lie under."""
        leaves_under: Counter[tuple[int, int]] = Counter()
        inner = [child for _, child in node.branches if child.branches]
        for below in inner:
            self._budget.spend(6 * len(below.branches))
            possible = region & self._space.fields[below.place]
            for side in self._sides(below, possible):
                leaves_under[below.place, min(side, possible ^ side)] += below.leaves
            inner += [child for _, child in below.branches if child.branches]
        return [test for test, _ in leaves_under.most_common(_TESTS_TRIED)]

    def _sides(self, node: Node, possible: int) -> set[int]:
        """A node's literals, with each interval stretched down to make a plain threshold."""
        sides = {literal for literal, _ in node.branches}
        if self._space.attributes[node.place].is_ordered:
            missing = self._space.missing[node.place]
            sides = {
                possible & ((1 << (side & ~missing).bit_length()) - 1) | side & missing
                for side in sides
            }
        return sides - {possible}

    def _part(self, node: Node, side: int) -> Recursion[Node]:
        """The subtree that remains for the rows that pass a literal."""
        if not node.tested & side:
            return node
        if (node, side) not in self._parts:
            is_tested_here = self._space.fields[node.place] & side
            branches = []
            for literal, child in node.branches:
                if is_tested_here and not (literal := literal & side):
                    continue
                if child.tested & side:
                    child = yield self._part(child, literal if is_tested_here else side)
                branches.append((literal, child))
            self._parts[node, side] = self._joiner.split(node.place, branches)
        return self._parts[node, side]
