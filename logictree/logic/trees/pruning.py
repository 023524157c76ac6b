"""Taking out of a tree the branches that no row can take, where attributes are computed."""

from collections.abc import Callable
from typing import TypeAlias

from logictree.logic.core.space import Space, runs
from logictree.logic.trees.node import Node
from logictree.runtime.budget import Budget
from logictree.runtime.trampoline import Recursion, run

Ways: TypeAlias = list[tuple[int, Node]]

_PAIRS_COMPARED = 200


def pruned(root: Node, space: Space, split: Callable[[int, Ways], Node], budget: Budget) -> Node:
    """The same decision on every real row, with no impossible branch. `split` makes a node.

    The cells of such a branch go to a neighbour, so each test still covers its whole attribute.
    """
    if space.links is None:
        return root
    linked, done = space.links.fields, dict[tuple[Node, int], Node]()

    def prune(node: Node, region: int) -> Recursion[Node]:
        if not node.branches:
            return node
        if (key := (node, region & (node.tested | linked))) not in done:
            budget.spend(10 * len(node.branches))
            ways = []
            for literal, child in _possible_ways(space, node, region):
                ways.append(
                    (literal, (yield prune(child, space.narrowed(region, node.place, literal))))
                )
            if space.fields[node.place] & linked:
                ways = _without_needless(space, node.place, ways, region)
            done[key] = ways[0][1] if len(ways) == 1 else split(node.place, ways)
        return done[key]

    return run(prune(root, space.everything))


def _possible_ways(space: Space, node: Node, region: int) -> Ways:
    """The branches that some row of a region takes, with the region's other cells shared out."""
    ways = [(literal & region, child) for literal, child in node.branches if literal & region]
    # Where z3 left a region open, it may yet rule out each part. Any answer will then do.
    ways = [
        way for way in ways if not space.is_ruled_out(space.narrowed(region, node.place, way[0]))
    ] or [(region & space.fields[node.place], node.branches[0][1])]
    spare = region & space.fields[node.place] ^ sum(literal for literal, _ in ways)
    for first, stop in runs(spare):
        beside = (1 << first) >> 1 | 1 << stop
        at = next((at for at, (literal, _) in enumerate(ways) if literal & beside), 0)
        ways[at] = ways[at][0] | (1 << stop) - (1 << first), ways[at][1]
    return ways


def _without_needless(space: Space, place: int, ways: Ways, region: int) -> Ways:
    """Just one branch, if its subtree also decides the real rows of the others as they do."""
    for _, child in sorted(ways, key=lambda way: way[1].leaves) if len(ways) > 1 else ():
        if not child.tested & space.fields[place] and all(
            _agree(space, child, other, space.narrowed(region, place, literal))
            for literal, other in ways
        ):
            return [(region & space.fields[place], child)]
    return ways


def _agree(space: Space, first: Node, second: Node, region: int) -> bool:
    """Whether a short search shows that two trees give one answer on each real row of a region."""
    pending = [(first, second, region)]
    for _ in range(_PAIRS_COMPARED):
        if not pending:
            return True
        first, second, region = pending.pop()
        if not first.branches:
            first, second = second, first
        if first is second:
            continue
        if not first.branches and first.answer != second.answer and not space.is_ruled_out(region):
            return False
        pending += [
            (second, child, space.narrowed(region, first.place, literal))
            for literal, child in first.branches
            if literal & region
        ]
    return False
