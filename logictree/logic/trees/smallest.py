"""Branch and bound for the tree with the fewest leaves that makes a given decision.

The model becomes a reduced decision diagram, so equal sub-decisions are solved once. The lower
bounds are a leaf for each outcome, and a test for each attribute that matters.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import TypeAlias

from logictree.logic.core.compiled import Answers, space_of
from logictree.logic.core.space import Space
from logictree.logic.trees.best import BestTree
from logictree.logic.trees.diagram import Diagram
from logictree.logic.trees.node import (
    SECONDS_A_LEAF,
    Node,
    branching,
    node_of,
    single_cells,
    unfolded,
)
from logictree.logic.trees.pruning import pruned
from logictree.model.schema import Schema
from logictree.model.tree import Tree
from logictree.runtime.budget import Budget
from logictree.runtime.trampoline import Recursion, run

Solution: TypeAlias = tuple[int, Node | None]
"""The fewest leaves with their subtree, or else a lower bound with None."""


def smallest_equivalent(tree: Tree, splits: str, budget: Budget) -> BestTree:
    """The equivalent tree with fewest leaves that the budget allows, and whether that is proven."""
    space, answers, multiway = space_of(tree), Answers(tree), splits == "multiway"
    root, proven = node_of(tree, space, answers, multiway=multiway), False
    budget.reserve(root.leaves * SECONDS_A_LEAF)
    with budget.running():
        budget.check()
        search = Search(space, tree.schema, budget, multiway=multiway)
        decision = search.diagram.of_tree(root)
        _shrink_in_rounds(search, root, decision)
        if not search.complete:
            search.start_again_thoroughly()
            _shrink_in_rounds(search, root, decision)
        # The search takes attributes to be independent, so it misses what their links allow.
        proven = space.links is None or space.links.all_obstacles(budget) == ([], True)
    with budget.shown():  # Pruning runs to its end, and only z3 is hurried by the limit.
        root = pruned(root, tree, space, partial(branching, space), Budget())
    return BestTree(unfolded(root, space, answers, tree.schema), 0, proven)


def _shrink_in_rounds(search: "Search", root: Node, decision: Node) -> None:
    """Replace subtrees by their smallest equivalents, in place, allowing larger ones each round."""

    def shrink(node: Node, decision: Node) -> Recursion[bool]:
        """Whether the subtree is now as small as this search can make it."""
        size, best = yield search.solve(decision, min(leaf_limit, node.leaves))
        if best and size <= node.leaves:
            node.answer, node.place, node.branches = best.answer, best.place, best.branches
            node.leaves = size
        if best or size > node.leaves:
            return True
        for literal, child in node.branches:
            yield shrink(child, (yield search.diagram.given(decision, literal)))
        node.leaves = sum(child.leaves for _, child in node.branches)
        return False

    leaf_limit = 1
    while not run(shrink(root, decision)):
        leaf_limit += 1 + leaf_limit // 4


@dataclass(slots=True)
class _Problem:
    """The search for one decision's tree, part of the way through."""

    decision: Node
    bound: int
    limit: int
    """The most leaves that a tree may have to be better than the best so far."""
    subtree: Node | None = None


class Search:
    """Finds smallest trees for the decisions of one diagram, and remembers what it learns."""

    def __init__(self, space: Space, schema: Schema, budget: Budget, *, multiway: bool) -> None:
        self.diagram, self._space, self._budget = Diagram(space, budget), space, budget
        columns = {name: index for index, name in enumerate(schema)}
        self._column = [columns[attribute.name] for attribute in space.attributes]
        self._by_value = [multiway and not each.is_ordered for each in space.attributes]
        self._added_leaves = [
            field.bit_count() - 1 if by_value else 1
            for field, by_value in zip(space.fields, self._by_value, strict=True)
        ]
        self._known: dict[Node, Solution] = {}
        self._is_thorough = False
        self.complete = True
        """Whether every grouping has been covered so far."""

    def start_again_thoroughly(self) -> None:
        """Forget all answers. From now on, try every grouping, not just the plain ones."""
        self._known.clear()
        self._is_thorough = self.complete = True

    def solve(self, decision: Node, limit: int) -> Recursion[Solution]:
        """The smallest tree if it has at most `limit` leaves; else at least a bound above that."""
        bound, subtree = self._recall(decision)
        if subtree or bound > limit:
            return bound, subtree
        problem = _Problem(decision, bound, limit)
        for place in sorted(self._space.places(decision.tested), key=self._column.__getitem__):
            if problem.bound <= problem.limit:
                yield from self._try_attribute(problem, place)
        self._known[decision] = max(problem.bound, problem.limit + 1), problem.subtree
        return self._known[decision]

    def _recall(self, decision: Node) -> Solution:
        """A decision's solution if it is known, or else a lower bound on its leaves."""
        if decision not in self._known:
            tests = sum(map(self._added_leaves.__getitem__, self._space.places(decision.tested)))
            bound = max(1 + tests, self.diagram.answers[decision].bit_count())
            self._known[decision] = bound, None if tests else Node(decision.answer)
        return self._known[decision]

    def _try_attribute(self, problem: _Problem, place: int) -> Recursion[None]:
        field = self._space.fields[place]
        if self._by_value[place] or field.bit_count() == 2:
            yield from self._try(problem, place, single_cells(field), settles=True)
            return
        groups = yield self.diagram.cells(problem.decision, place)
        possible = sum(groups)
        for side in dict.fromkeys(self._plain_sides(place, groups)):
            if problem.bound <= problem.limit:
                yield from self._try(
                    problem, place, (side, possible - side), settles=len(groups) == 2
                )
        if len(groups) > 3 and problem.bound <= problem.limit:
            if self._is_thorough:
                yield from self._try_groupings(problem, place, groups)
            else:
                self.complete = False

    def _plain_sides(self, place: int, groups: tuple[int, ...]) -> Iterator[int]:
        """One side of each test that is easy to read: thresholds, then one group alone."""
        if self._space.attributes[place].is_ordered:
            yield from accumulate(groups[:-1])
        yield groups[0]
        yield from (sum(groups) - group for group in groups[1:])

    def _try_groupings(
        self, problem: _Problem, place: int, groups: tuple[int, ...]
    ) -> Recursion[None]:
        """Try every two-way partition of the groups, pruning partial ones past the limit."""
        pending = [(1, groups[0], 0)]
        while pending and problem.bound <= problem.limit:
            dealt, left, right = pending.pop()
            is_whole = dealt == len(groups)
            if right and not (
                yield from self._try(problem, place, (left, right), is_whole=is_whole)
            ):
                continue
            if not is_whole:
                group = groups[dealt]
                pending += [(dealt + 1, left, right | group), (dealt + 1, left | group, right)]

    def _try(
        self,
        problem: _Problem,
        place: int,
        literals: tuple[int, ...],
        *,
        settles: bool = False,
        is_whole: bool = True,
    ) -> Recursion[bool]:
        """Whether a test's subtrees fit the limit. If so and `is_whole`, it is the new best.

        A branch needs no more leaves than the whole; if it `settles` the attribute, it needs fewer.
        """
        self._budget.check()
        parts = []
        for literal in literals:
            parts.append((yield self.diagram.given(problem.decision, literal)))
        sizes = [self._recall(part)[0] for part in parts]
        saved = self._added_leaves[place] if settles else 0
        problem.bound = max(problem.bound, max(sizes) + saved)
        total, subtrees = sum(sizes), []
        for part, size in zip(parts, sizes, strict=True):
            if total > problem.limit:
                return False
            found, subtree = yield self.solve(part, problem.limit - total + size)
            total += found - size
            subtrees.append(subtree)
        if is_whole and total <= problem.limit:
            problem.subtree = branching(self._space, place, zip(literals, subtrees, strict=True))
            problem.limit = total - 1
            return True
        return total <= problem.limit
