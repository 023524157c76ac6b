"""The best tree for a table: start from the greedy one, and improve it by iterative deepening.

Each round solves every node exactly with one more level, or leaf, than the round before, so the
tree is as good as the time allowed. The round that allows all that the root may use is the proof.
"""

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from functools import cached_property, partial
from typing import Any

from logictree.learning.attributes import schema_of, without_defaults
from logictree.learning.learner import learn_tree
from logictree.learning.optimal.bitsets import BitTable, Rows
from logictree.learning.optimal.bounds import UNLIMITED, Size, canonical_size
from logictree.learning.optimal.incumbent import Incumbent, Subproblem
from logictree.learning.optimal.kernels import ERROR
from logictree.learning.optimal.search import Search
from logictree.learning.options import learn_options
from logictree.logic.trees.best import GRACE_SECONDS, BestTree, in_background, too_late
from logictree.model.columns import Examples
from logictree.model.tree import Tree
from logictree.runtime.budget import Budget
from logictree.runtime.kernels import waited_for_compiler

_SECONDS_A_NODE = 1e-5
MAX_GROUPED_VALUES = 64
"""The most values at one node of which every grouping is tried, above the last level."""

# A first pass groups only this many, so that one wide column cannot take all the time.
_QUICKLY_GROUPED_VALUES = 6
_HEAD_START_SECONDS = 2


def fewest_errors(
    examples: Examples, max_depth: int, max_leaves: int | None, unknown: str, budget: Budget
) -> BestTree:
    """The tree of two-way splits with the fewest errors, and then leaves, within a size."""
    work = _AnytimeSearch(examples, "binary", unknown, budget)
    leaves = min(max_leaves or UNLIMITED, UNLIMITED)
    max_size = canonical_size(min(max_depth, examples.rows - 1), leaves)
    # Many searches end sooner than the greedy learner would.
    work.run(partial(_by_depth, *max_size), at_most=min(_HEAD_START_SECONDS, budget.seconds / 4))
    if not work.proven:
        # The learner may have to be compiled, so the search waits for it only briefly.
        greedy = in_background(partial(work.greedy_tree, max_depth, max_leaves))

        def from_greedy(work: _AnytimeSearch) -> None:
            if wait([greedy], timeout=min(_HEAD_START_SECONDS, budget.seconds_left)).done:
                work.consider(greedy.result())
            _by_depth(*max_size, work)

        if budget.stopped_by == "time":
            work.run(from_greedy)
        if not work.proven and wait([greedy], GRACE_SECONDS).done:
            work.consider(greedy.result())
    return work.result({"search": "optimal", "max_depth": max_depth, "max_leaves": max_leaves})


def fewest_leaves(examples: Examples, splits: str, unknown: str, budget: Budget) -> BestTree:
    """The tree with the fewest leaves among those that make no avoidable error."""
    work = _AnytimeSearch(examples, splits, unknown, budget)
    greedy = in_background(work.greedy_tree)
    while not wait([greedy], min(budget.seconds_left + GRACE_SECONDS, threading.TIMEOUT_MAX)).done:
        # No other tree is known to fit, so being late is better than failing over a compiler.
        if not waited_for_compiler() and not greedy.done():
            raise too_late()
    work.consider(greedy.result())
    work.run(_by_leaves)
    return work.result({"search": "smallest"})


class _AnytimeSearch:
    """The best tree so far, and the search that improves it."""

    def __init__(self, examples: Examples, splits: str, unknown: str, budget: Budget) -> None:
        self._examples, self._splits, self._budget = examples, splits, budget
        self._greedy_options = learn_options(
            splits=splits, unknown=unknown, prune="none", lookahead=False
        )
        schema = schema_of(examples)
        if unknown == "error":
            schema = without_defaults(schema)
        self.incumbent = Incumbent(examples, schema)
        self.root = self.incumbent.root
        self.proven = False

    @cached_property
    def _table(self) -> BitTable:
        multiway = self._splits == "multiway"
        return BitTable(self._examples, self.incumbent.schema, self._budget, multiway=multiway)

    @cached_property
    def search(self) -> Search:
        return Search(self._table, self._budget, _QUICKLY_GROUPED_VALUES)

    @cached_property
    def all_rows(self) -> Rows:
        return self._table.rows_of(self.root.rows)

    def greedy_tree(self, max_depth: int | None = None, max_leaves: int | None = None) -> Tree:
        options = learn_options(self._greedy_options, max_depth=max_depth, max_leaves=max_leaves)
        return learn_tree(self._examples, options)

    def consider(self, tree: Tree) -> None:
        """Take a tree if it beats the best so far, and set aside time to build it at the end."""
        self.incumbent.adopt_if_better(tree)
        self._budget.reserve(len(tree) * _SECONDS_A_NODE)

    def run(self, rounds: Callable[["_AnytimeSearch"], None], at_most: float = math.inf) -> None:
        """Call `rounds` within the budget, and again with more groupings if some were left out."""
        with self._budget.running(at_most):
            rounds(self)
            if not self.search.complete and self.search.most_values < MAX_GROUPED_VALUES:
                self.search.start_again(MAX_GROUPED_VALUES)
                rounds(self)
            self.proven = self.search.complete

    def improve(self, subproblem: Subproblem, rows: Rows, max_size: Size, limit: int) -> bool:
        """Whether a subtree within the size costs `limit` or less. If so, the best goes in."""
        replace = partial(self.incumbent.replace, subproblem, features=self._table.features)
        return self.search.best(rows, max_size, limit, replace)

    def subproblems(
        self, is_worthwhile: Callable[[Subproblem], bool]
    ) -> Iterator[tuple[Subproblem, Rows]]:
        """The nodes under the root, top down, but none under one that is not worthwhile."""
        path = [self.incumbent.children(self.root)]
        while path:
            self._budget.check()
            if (subproblem := next(path[-1], None)) is None:
                path.pop()
            elif is_worthwhile(subproblem):
                yield subproblem, self._table.rows_of(subproblem.rows)
                path.append(self.incumbent.children(subproblem))

    def result(self, learning: dict[str, Any]) -> BestTree:
        tree = self.incumbent.tree({**learning, "splits": self._splits, "proven": self.proven})
        return BestTree(tree, self.incumbent.cost() // ERROR, self.proven)


def _by_depth(depth: int, leaves: int, work: _AnytimeSearch) -> None:
    """Improve the incumbent in rounds that each allow one more level."""
    incumbent, floor = work.incumbent, work.search.bounds.unavoidable(work.all_rows)
    for depth_limit in range(1, depth):
        # With no avoidable error left, the incumbent's leaves bound the depth of any rival.
        if depth_limit >= incumbent.cost() - floor - 1:
            break
        shallow = canonical_size(depth_limit, leaves)
        work.improve(work.root, work.all_rows, shallow, incumbent.cost() - 1)
        has_room = partial(_is_split_within, incumbent, depth - depth_limit)
        for subproblem, rows in work.subproblems(has_room):
            cost = incumbent.cost(subproblem.node)
            spare = leaves if leaves == UNLIMITED else leaves - (incumbent.cost() - cost) % ERROR
            work.improve(subproblem, rows, canonical_size(depth_limit, spare), cost - 1)
    work.improve(work.root, work.all_rows, (depth, leaves), incumbent.cost())


def _is_split_within(incumbent: Incumbent, deepest: int, subproblem: Subproblem) -> bool:
    return subproblem.depth <= deepest and incumbent.cost(subproblem.node) > 1


def _by_leaves(work: _AnytimeSearch) -> None:
    """Improve the incumbent in rounds that each allow one more leaf."""
    incumbent, unavoidable = work.incumbent, work.search.bounds.unavoidable
    max_size = UNLIMITED, UNLIMITED
    floor, leaf_limit = unavoidable(work.all_rows), 1
    while not work.improve(work.root, work.all_rows, max_size, floor + leaf_limit):
        if floor + leaf_limit >= incumbent.cost():
            return  # Only groupings that were left out can match it.
        for subproblem, rows in work.subproblems(partial(_has_more_leaves, incumbent, leaf_limit)):
            work.improve(subproblem, rows, max_size, unavoidable(rows) + leaf_limit)
        leaf_limit += 1


def _has_more_leaves(incumbent: Incumbent, leaves: int, subproblem: Subproblem) -> bool:
    return incumbent.cost(subproblem.node) % ERROR > leaves
