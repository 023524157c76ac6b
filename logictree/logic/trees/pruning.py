"""Taking out of a tree the branches that no row takes, or none whose outcome anyone cares about.

Rows are lacking where attributes are computed from others, and rules may name their don't-cares.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.links import UndecidedError
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space, runs
from logictree.logic.trees.node import Node
from logictree.model.tree import Model, Tree
from logictree.runtime.budget import Budget
from logictree.runtime.trampoline import Recursion, run

Ways: TypeAlias = list[tuple[int, Node]]

_PAIRS_COMPARED = 200


def pruned(
    root: Node, model: Model, space: Space, split: Callable[[int, Ways], Node], budget: Budget
) -> Node:
    """The tree without the branches that only impossible rows or don't-cares take.

    The cells of such a branch go to a neighbour, so each test still covers its whole attribute.
    `split` makes a node.
    """
    pruner = _Pruner(model, space, split, budget)
    return run(pruner.prune(root, space.everything)) if pruner.entangled else root


class _Pruner:
    def __init__(
        self, model: Model, space: Space, split: Callable[[int, Ways], Node], budget: Budget
    ) -> None:
        self._space, self._split, self._budget = space, split, budget
        self.entangled = space.links.fields if space.links else 0
        """The fields of the attributes that bear on whether a row counts."""
        self._done: dict[tuple[Node, int], Node] = {}
        self._solver: Solver | None = None
        if not isinstance(model, Tree) and model.dont_care is not None:
            self._solver = Solver(circuit := Circuit(space), budget)
            self._cared_for = -circuit.formula(model.dont_care)
            self.entangled |= circuit.supports()[abs(self._cared_for)]

    def _is_void(self, region: int) -> bool:
        """Whether a region is proven to hold only impossible rows and don't-cares."""
        if self._solver is None:
            return self._space.is_ruled_out(region)
        with suppress(UndecidedError):
            return not self._solver.possible([self._cared_for, *self._solver.circuit.tests(region)])
        return False

    def prune(self, node: Node, region: int) -> Recursion[Node]:
        if not node.branches:
            return node
        if (key := (node, region & (node.tested | self.entangled))) not in self._done:
            self._budget.spend(10 * len(node.branches))
            ways = []
            for literal, child in self._ways_taken(node, region):
                within = self._space.narrowed(region, node.place, literal)
                ways.append((literal, (yield self.prune(child, within))))
            subtree = self._one_for_all(node.place, ways, region)
            self._done[key] = subtree or self._split(node.place, ways)
        return self._done[key]

    def _ways_taken(self, node: Node, region: int) -> Ways:
        """The branches that some row of a region takes, widened to cover the cells of the rest."""
        space, cells = self._space, region & self._space.fields[node.place]
        ways = [
            (literal & region, child)
            for literal, child in node.branches
            if literal & region and not self._is_void(space.narrowed(region, node.place, literal))
        ]
        if not ways:  # No row counts here after all, so any answer will do.
            return [(cells, node.branches[0][1])]
        for first, stop in runs(cells ^ sum(literal for literal, _ in ways)):
            beside = (1 << first) >> 1 | 1 << stop
            at = next((at for at, (literal, _) in enumerate(ways) if literal & beside), 0)
            ways[at] = ways[at][0] | (1 << stop) - (1 << first), ways[at][1]
        return ways

    def _one_for_all(self, place: int, ways: Ways, region: int) -> Node | None:
        """A branch's subtree that can replace the test, as it agrees with the others; or None."""
        if len(ways) == 1:
            return ways[0][1]
        field = self._space.fields[place]
        if not field & self.entangled:
            return None
        parts = [(self._space.narrowed(region, place, literal), child) for literal, child in ways]
        for _, child in sorted(ways, key=lambda way: way[1].leaves):
            if not child.tested & field and all(
                self._agree(child, other, part) for part, other in parts
            ):
                return child
        return None

    def _agree(self, first: Node, second: Node, region: int) -> bool:
        """Whether a short search shows that two trees agree on each row of a region that counts."""
        if self._differ_on_a_known_row(first, second, region):
            return False
        pending = [(first, second, region)]
        for _ in range(_PAIRS_COMPARED):
            if not pending:
                return True
            first, second, region = pending.pop()
            if not first.branches:
                first, second = second, first
            if first is second:
                continue
            if not first.branches and first.answer != second.answer and not self._is_void(region):
                return False
            pending += [
                (second, child, self._space.narrowed(region, first.place, literal))
                for literal, child in first.branches
                if literal & region
            ]
        return False

    def _differ_on_a_known_row(self, first: Node, second: Node, region: int) -> bool:
        """Whether two trees differ on one sample row of a region, which saves asking z3 more."""
        with suppress(UndecidedError):
            if self._solver is None and self._space.is_possible(region):
                corner = self._space.corner(region)
                return _answer_at(first, corner) != _answer_at(second, corner)
        return False


def _answer_at(node: Node, corner: int) -> int:
    while node.branches:
        node = next(child for literal, child in node.branches if literal & corner)
    return node.answer
