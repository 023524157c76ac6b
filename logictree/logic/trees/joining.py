"""Trees under construction: equal subtrees are shared, and no test is needless."""

import random
from collections.abc import Iterable

from logictree.logic.core.space import Space
from logictree.logic.trees.node import Branches, Node, branching, by_first_cell
from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget

_PRIME = 2**61 - 1


class Joiner:
    """Makes nodes, and joins the branches of each that decide alike.

    A signature is the mean outcome under random weights on the cells, modulo a prime (Blum,
    Chandra and Wegman, 1980). Trees that decide alike share one, and others almost never do, so
    it finds the branches worth comparing.
    """

    def __init__(self, space: Space, budget: Budget) -> None:
        self.space = space
        self.budget = budget
        self._random = random.Random(0)
        self._weight_below = [self._draw() for _ in range(space.everything.bit_length() + 1)]
        self._weights: dict[int, int] = {}
        self._inverses: dict[int, int] = {}
        self._signatures: dict[Node, int] = {}
        self._made: dict[object, Node] = {}

    def _draw(self) -> int:
        return self._random.randrange(_PRIME)

    def leaf(self, answer: int) -> Node:
        if answer not in self._made:
            self._made[answer] = leaf = Node(answer)
            self._signatures[leaf] = self._draw()
        return self._made[answer]

    def split(self, place: int, branches: Iterable[tuple[int, Node]]) -> Node:
        """The node with these branches, or their one subtree if the test is needless.

        A branch that tests the same attribute at once gives up its own branches instead.
        """
        field = self.space.fields[place]
        groups: dict[object, tuple[int, Node]] = {}
        for branch in branches:
            for literal, child in branch[1].branches if branch[1].place == place else [branch]:
                key: object = literal if child.tested & field else (self._signatures[child],)
                if key not in groups:
                    groups[key] = literal, child
                elif self._alike(groups[key][1], child):
                    earlier, twin = groups[key]
                    groups[key] = earlier | literal, child if child.leaves < twin.leaves else twin
                else:
                    groups[literal] = literal, child
        self.budget.spend(10 + 5 * len(groups))
        if len(groups) == 1:
            return groups.popitem()[1][1]
        joined = by_first_cell(groups.values())
        if joined not in self._made:
            self._made[joined] = node = branching(self.space, place, joined)
            self._signatures[node] = self._signature(joined)
        return self._made[joined]

    def _signature(self, branches: Branches) -> int:
        possible = total = 0
        for literal, child in branches:
            possible |= literal
            total += self._weight(literal) * self._signatures[child]
        if possible not in self._inverses:
            self._inverses[possible] = pow(self._weight(possible), -1, _PRIME)
        return total * self._inverses[possible] % _PRIME

    def _weight(self, literal: int) -> int:
        if literal not in self._weights:
            ends = [self._weight_below[edge] for edge in set_bits(literal ^ literal << 1)]
            self._weights[literal] = sum(ends[1::2]) - sum(ends[::2])
        return self._weights[literal]

    def _alike(self, first: Node, second: Node) -> bool:
        """Whether two trees agree on every row that both take."""
        pending = [(first, second, self.space.everything)]
        while pending:
            first, second, region = pending.pop()
            if first is second:
                continue
            if not first.branches:
                first, second = second, first
            if not first.branches:
                return False
            self.budget.spend(3 * len(first.branches))
            pending.extend(
                (second, child, self.space.narrowed(region, first.place, literal))
                for literal, child in first.branches
                if literal & region
            )
        return True
