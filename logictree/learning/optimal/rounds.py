"""The best tree for a table: start from the greedy one, and improve it in rounds.

Each round solves every node exactly within a reach that is one greater than before, so the tree
is as good as the time allowed. The round that reaches all that the root may use is the proof.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from functools import cached_property, partial
from typing import Any

from logictree.learning.attributes import schema_of
from logictree.learning.learner import learn_tree
from logictree.learning.optimal.bounds import UNLIMITED, Room, room_for
from logictree.learning.optimal.draft import Draft, Site
from logictree.learning.optimal.kernels import ERROR
from logictree.learning.optimal.layout import Layout, Rows
from logictree.learning.optimal.search import Search
from logictree.learning.settings import Settings
from logictree.logic.searching import GRACE_SECONDS, BestTree, Clock, in_background, too_late
from logictree.model.columns import Examples
from logictree.model.tree import Tree

MAX_GROUPED_VALUES = 64
"""The most values at one node of which every grouping is tried, above the last level."""

# A first pass groups only this many, so that one wide column cannot take all the time.
_QUICKLY_GROUPED_VALUES = 6
_HEAD_START_SECONDS = 2
_NOTICEABLE_SECONDS = 0.01


def fewest_errors(
    examples: Examples, max_depth: int, max_leaves: int | None, clock: Clock
) -> BestTree:
    """The tree of two-way splits with the fewest errors, and then leaves, within the limits."""
    work = _Work(examples, "binary", clock)
    room = room_for(min(max_depth, examples.rows - 1), min(max_leaves or UNLIMITED, UNLIMITED))
    # Many searches end sooner than the greedy learner would.
    work.run(partial(_by_depth, *room), at_most=min(_HEAD_START_SECONDS, clock.seconds / 4))
    if not work.proven:
        # The learner may have to be compiled, so the search waits for it only briefly.
        greedy = in_background(partial(_greedy_tree, examples, "binary", max_depth, max_leaves))

        def from_greedy(work: _Work) -> None:
            if wait([greedy], timeout=min(_HEAD_START_SECONDS, clock.seconds_left)).done:
                work.consider(greedy.result())
            _by_depth(*room, work)

        if clock.stopped_by == "time":
            work.run(from_greedy)
        if not work.proven and wait([greedy], GRACE_SECONDS).done:
            work.consider(greedy.result())
    return work.result({"search": "optimal", "max_depth": max_depth, "max_leaves": max_leaves})


def fewest_leaves(examples: Examples, splits: str, clock: Clock) -> BestTree:
    """The tree with the fewest leaves among those that make no avoidable error."""
    work = _Work(examples, splits, clock)
    greedy = in_background(partial(_greedy_tree, examples, splits))
    while not wait([greedy], min(clock.seconds_left + GRACE_SECONDS, threading.TIMEOUT_MAX)).done:
        # No other tree is known to fit, so being late is better than failing over a compiler.
        if not _waited_for_compiler() and not greedy.done():
            raise too_late()
    work.consider(greedy.result())
    work.run(_by_leaves)
    return work.result({"search": "smallest"})


def _waited_for_compiler() -> bool:
    """Wait until no thread is starting numba or compiling a kernel, and say whether one was."""
    started = time.monotonic()
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:
        return time.monotonic() - started > _NOTICEABLE_SECONDS


def _greedy_tree(
    examples: Examples, splits: str, max_depth: int | None = None, max_leaves: int | None = None
) -> Tree:
    settings = Settings(
        splits=splits, prune="none", max_depth=max_depth, max_leaves=max_leaves, lookahead=False
    )
    return learn_tree(examples, settings)


class _Work:
    """The draft, and the search that improves it."""

    def __init__(self, examples: Examples, splits: str, clock: Clock) -> None:
        self._examples, self._splits, self._clock = examples, splits, clock
        self.draft = Draft(examples, schema_of(examples))
        self.root = self.draft.root
        self.proven = False

    @cached_property
    def _layout(self) -> Layout:
        multiway = self._splits == "multiway"
        return Layout(self._examples, self.draft.schema, self._clock, multiway=multiway)

    @cached_property
    def search(self) -> Search:
        return Search(self._layout, self._clock, _QUICKLY_GROUPED_VALUES)

    @cached_property
    def all_rows(self) -> Rows:
        return self._layout.rows_of(self.root.rows)

    def consider(self, tree: Tree) -> None:
        self.draft.adopt_if_better(tree)
        self._clock.reserve_for_nodes(len(tree))

    def run(self, rounds: Callable[["_Work"], None], at_most: float = math.inf) -> None:
        """Go through the rounds, for as long as the clock allows."""
        with self._clock.running(at_most):
            rounds(self)
            if not self.search.complete and self.search.most_values < MAX_GROUPED_VALUES:
                self.search.start_again(MAX_GROUPED_VALUES)
                rounds(self)
            self.proven = self.search.complete

    def improve(self, site: Site, rows: Rows, room: Room, limit: int) -> bool:
        """Give a site the best subtree within the room, if any costs `limit` or less."""
        replace = partial(self.draft.replace, site, features=self._layout.features)
        return self.search.best(rows, room, limit, replace)

    def sites(self, is_worthwhile: Callable[[Site], bool]) -> Iterator[tuple[Site, Rows]]:
        """The nodes under the root, top down, but none under one that is not worthwhile."""
        path = [self.draft.children(self.root)]
        while path:
            self._clock.check()
            if (site := next(path[-1], None)) is None:
                path.pop()
            elif is_worthwhile(site):
                yield site, self._layout.rows_of(site.rows)
                path.append(self.draft.children(site))

    def result(self, learning: dict[str, Any]) -> BestTree:
        tree = self.draft.tree({**learning, "splits": self._splits, "proven": self.proven})
        return BestTree(tree, self.draft.cost() // ERROR, self.proven)


def _by_depth(depth: int, leaves: int, work: _Work) -> None:
    """Rounds whose reach is a number of levels."""
    draft, floor = work.draft, work.search.bounds.unavoidable(work.all_rows)
    for reach in range(1, depth):
        # With no avoidable error left, the draft's leaves bound the depth of any rival.
        if reach >= draft.cost() - floor - 1:
            break
        work.improve(work.root, work.all_rows, room_for(reach, leaves), draft.cost() - 1)
        for site, rows in work.sites(partial(_has_levels, draft, depth - reach)):
            cost = draft.cost(site.node)
            spare = leaves if leaves == UNLIMITED else leaves - (draft.cost() - cost) % ERROR
            work.improve(site, rows, room_for(reach, spare), cost - 1)
    work.improve(work.root, work.all_rows, (depth, leaves), draft.cost())


def _has_levels(draft: Draft, deepest: int, site: Site) -> bool:
    return site.depth <= deepest and draft.cost(site.node) > 1


def _by_leaves(work: _Work) -> None:
    """Rounds whose reach is a number of leaves."""
    draft, unavoidable, room = work.draft, work.search.bounds.unavoidable, (UNLIMITED, UNLIMITED)
    floor, reach = unavoidable(work.all_rows), 1
    while not work.improve(work.root, work.all_rows, room, floor + reach):
        if floor + reach >= draft.cost():  # Only groupings that were left out can match it.
            return
        for site, rows in work.sites(partial(_has_more_leaves, draft, reach)):
            work.improve(site, rows, room, unavoidable(rows) + reach)
        reach += 1


def _has_more_leaves(draft: Draft, leaves: int, site: Site) -> bool:
    return draft.cost(site.node) % ERROR > leaves
