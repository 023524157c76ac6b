"""Branch and bound for the tree with the fewest leaves that makes a given decision."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

from logictree.logic.cubes import Space
from logictree.logic.searching import Clock
from logictree.logic.smallest.diagram import Decision, Diagram
from logictree.logic.smallest.plans import Plan, single_cells, split
from logictree.logic.steps import Steps
from logictree.model.condition import set_bits
from logictree.model.schema import Schema

Answer: TypeAlias = tuple[int, Plan | None]
"""The fewest leaves with their plan, or else a lower bound with None."""


@dataclass(slots=True)
class _Node:
    """The search for one decision's tree, part of the way through."""

    decision: Decision
    bound: int
    limit: int
    """The most leaves that a tree may have to be better than the best so far."""
    plan: Plan | None = None


class Search:
    """Finds smallest trees for the decisions of one diagram, and remembers what it learns."""

    def __init__(self, space: Space, schema: Schema, clock: Clock, *, multiway: bool) -> None:
        self.diagram, self._space, self._clock = Diagram(space, clock), space, clock
        columns = {name: index for index, name in enumerate(schema)}
        self._column = [columns[attribute.name] for attribute in space.attributes]
        self._by_value = [multiway and not each.is_ordered for each in space.attributes]
        self._added_leaves = [
            field.bit_count() - 1 if by_value else 1
            for field, by_value in zip(space.fields, self._by_value, strict=True)
        ]
        self._known: dict[Decision, Answer] = {}
        self._is_thorough = False
        self.complete = True
        """Whether every grouping has been covered so far."""

    def start_again_thoroughly(self) -> None:
        """Forget all answers. From now on, try every grouping, not just the plain ones."""
        self._known.clear()
        self._is_thorough = self.complete = True

    def solve(self, decision: Decision, limit: int) -> Steps[Answer]:
        """The smallest tree if it has at most `limit` leaves; else at least a bound above that."""
        bound, plan = self._recall(decision)
        if plan or bound > limit:
            return bound, plan
        node = _Node(decision, bound, limit)
        for place in sorted(set_bits(self.diagram.tested[decision]), key=self._column.__getitem__):
            if node.bound <= node.limit:
                yield from self._try_attribute(node, place)
        self._known[decision] = max(node.bound, node.limit + 1), node.plan
        return self._known[decision]

    def _recall(self, decision: Decision) -> Answer:
        """What is known without search: each outcome needs a leaf, and each attribute a test."""
        if decision not in self._known:
            diagram = self.diagram
            tests = sum(self._added_leaves[place] for place in set_bits(diagram.tested[decision]))
            leaf = None if tests else Plan(1, diagram.constants[decision])
            self._known[decision] = max(1 + tests, diagram.outcomes[decision].bit_count()), leaf
        return self._known[decision]

    def _try_attribute(self, node: _Node, place: int) -> Steps[None]:
        field = self._space.fields[place]
        if self._by_value[place] or field.bit_count() == 2:
            yield from self._try(node, place, single_cells(field), settles=True)
            return
        groups = yield self.diagram.cells(node.decision, place)
        possible = sum(groups)
        for side in dict.fromkeys(self._plain_sides(place, groups)):
            if node.bound <= node.limit:
                yield from self._try(node, place, (side, possible - side), settles=len(groups) == 2)
        if len(groups) > 3 and node.bound <= node.limit:
            if self._is_thorough:
                yield from self._try_groupings(node, place, groups)
            else:
                self.complete = False

    def _plain_sides(self, place: int, groups: tuple[int, ...]) -> Iterator[int]:
        """One side of each test that is easy to read: thresholds, then one group alone."""
        if self._space.attributes[place].is_ordered:
            yield from accumulate(groups[:-1])
        yield groups[0]
        yield from (sum(groups) - group for group in groups[1:])

    def _try_groupings(self, node: _Node, place: int, groups: tuple[int, ...]) -> Steps[None]:
        """Deal the groups to the two sides, while the cells dealt so far need few enough leaves."""
        pending = [(1, groups[0], 0)]
        while pending and node.bound <= node.limit:
            dealt, left, right = pending.pop()
            is_whole = dealt == len(groups)
            if right and not (yield from self._try(node, place, (left, right), is_whole=is_whole)):
                continue
            if not is_whole:
                group = groups[dealt]
                pending += [(dealt + 1, left, right | group), (dealt + 1, left | group, right)]

    def _try(
        self,
        node: _Node,
        place: int,
        literals: tuple[int, ...],
        *,
        settles: bool = False,
        is_whole: bool = True,
    ) -> Steps[bool]:
        """Whether the branches fit the node's limit. If so, and they are whole, they are its best.

        A branch needs no more leaves than the node; if it `settles` the attribute, it needs fewer.
        """
        self._clock.check()
        parts = []
        for literal in literals:
            parts.append((yield self.diagram.given(node.decision, place, literal)))
        sizes = [self._recall(part)[0] for part in parts]
        saved = self._added_leaves[place] * settles
        node.bound = max(node.bound, max(sizes) + saved)
        total, plans = sum(sizes), []
        for part, size in zip(parts, sizes, strict=True):
            if total > node.limit:
                return False
            found, plan = yield self.solve(part, node.limit - total + size)
            total += found - size
            plans.append(plan)
        if is_whole and total <= node.limit:
            node.plan, node.limit = split(place, literals, plans), total - 1
            return True
        return total <= node.limit
