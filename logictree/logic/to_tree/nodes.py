"""Trees under construction: equal subtrees are shared, and no test is needless."""

import random
from collections.abc import Iterable
from dataclasses import dataclass

from logictree.logic.budget import Budget
from logictree.logic.cubes import Space
from logictree.model.condition import set_bits

_PRIME = 2**61 - 1


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """A test of the attribute at `place`, with a literal for each branch; or else a leaf."""

    place: int
    branches: "tuple[tuple[int, Node], ...]"
    outcome: float
    leaves: int
    size: int
    tested: int
    """The fields of the attributes that are tested here or below."""
    signature: int
    """The same for any two trees that decide alike, and almost never otherwise."""


class Nodes:
    """Makes nodes, and joins the branches of each that decide alike.

    A signature is the mean outcome under random weights on the cells, modulo a prime (Blum,
    Chandra and Wegman, 1980). It only finds the branches worth comparing.
    """

    def __init__(self, space: Space, budget: Budget) -> None:
        self.space = space
        self.budget = budget
        self._random = random.Random(0)
        self._weight_below = [self._draw() for _ in range(space.everything.bit_length() + 1)]
        self._weights: dict[int, int] = {}
        self._inverses: dict[int, int] = {}
        self._made: dict[object, Node] = {}

    def _draw(self) -> int:
        return self._random.randrange(_PRIME)

    def leaf(self, outcome: float) -> Node:
        if outcome not in self._made:
            self._made[outcome] = Node(-1, (), outcome, 1, 1, 0, self._draw())
        return self._made[outcome]

    def split(self, place: int, branches: Iterable[tuple[int, Node]]) -> Node:
        """The node with these branches, or their one subtree if the test is needless.

        A branch that tests the same attribute at once gives up its own branches instead.
        """
        field = self.space.fields[place]
        groups: dict[object, tuple[int, Node]] = {}
        for branch in branches:
            for literal, child in branch[1].branches if branch[1].place == place else [branch]:
                key: object = literal if child.tested & field else (child.signature,)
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
        joined = tuple(sorted(groups.values(), key=lambda branch: branch[0] & -branch[0]))
        if joined not in self._made:
            self._made[joined] = self._node(place, joined)
        return self._made[joined]

    def _node(self, place: int, branches: tuple[tuple[int, Node], ...]) -> Node:
        leaves = possible = total = 0
        size, tested = 1, self.space.fields[place]
        for literal, child in branches:
            leaves += child.leaves
            size += child.size
            tested |= child.tested
            possible |= literal
            total += self._weight(literal) * child.signature
        if possible not in self._inverses:
            self._inverses[possible] = pow(self._weight(possible), -1, _PRIME)
        signature = total * self._inverses[possible] % _PRIME
        return Node(place, branches, 0, leaves, size, tested, signature)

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
