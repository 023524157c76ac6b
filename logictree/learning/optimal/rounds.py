"""The best tree for a table: start from the greedy one, and improve it in rounds.

Each round solves every node exactly within a reach that is one greater than before, so the tree
is as good as the time allowed. The round that reaches all that the root may use is the proof.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from logictree.learning.learner import learn_tree
from logictree.learning.optimal.draft import Draft, Site
from logictree.learning.optimal.kernels import ERROR
from logictree.learning.optimal.layout import Layout, Rows
from logictree.learning.optimal.search import UNLIMITED, Search, room_for
from logictree.learning.settings import Settings
from logictree.logic.searching import BestTree, Clock
from logictree.model.columns import Examples

MAX_GROUPED_VALUES = 64
"""The most values at one node of which every grouping is tried, above the last level."""

# A first pass groups only this many, so that one wide column cannot take all the time.
_QUICKLY_GROUPED_VALUES = 6


def fewest_errors(
    examples: Examples, max_depth: int, max_leaves: int | None, clock: Clock
) -> BestTree:
    """The tree of two-way splits with the fewest errors, and then leaves, within the limits."""
    settings = Settings(
        splits="binary", prune="none", max_depth=max_depth, max_leaves=max_leaves, lookahead=False
    )
    most_leaves = min(max_leaves or UNLIMITED, UNLIMITED)
    depth, leaves = room_for(min(max_depth, examples.rows - 1), most_leaves)
    learning = {"search": "optimal", "max_depth": max_depth, "max_leaves": max_leaves}
    return _improved(examples, settings, clock, learning, partial(_by_depth, depth, leaves))


def fewest_leaves(examples: Examples, splits: str, clock: Clock) -> BestTree:
    """The tree with the fewest leaves among those that make no avoidable error."""
    settings = Settings(splits=splits, prune="none", lookahead=False)
    return _improved(examples, settings, clock, {"search": "smallest"}, _by_leaves)


class _Work:
    """The draft, and the search that improves it."""

    def __init__(self, draft: Draft, layout: Layout, clock: Clock) -> None:
        self.draft, self._layout, self._clock = draft, layout, clock
        self.search = Search(layout, clock, _QUICKLY_GROUPED_VALUES)
        self.root = draft.root
        self.all_rows = layout.rows_of(self.root.rows)

    def improve(self, site: Site, rows: Rows, room: tuple[int, int], limit: int) -> bool:
        """Give a site the best subtree within the room, if any costs `limit` or less."""
        replace = partial(self.draft.replace, site, layout=self._layout)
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


def _improved(
    examples: Examples,
    settings: Settings,
    clock: Clock,
    learning: dict[str, Any],
    rounds: Callable[[_Work], None],
) -> BestTree:
    greedy = learn_tree(examples, settings)
    draft, proven = Draft(greedy, examples), False
    clock.reserve_for_nodes(len(greedy))
    with clock.running():
        layout = Layout(examples, draft.schema, clock, multiway=settings.splits == "multiway")
        work = _Work(draft, layout, clock)
        rounds(work)
        if not work.search.complete:
            work.search.start_again(MAX_GROUPED_VALUES)
            rounds(work)
        proven = work.search.complete
    tree = draft.tree({**learning, "splits": settings.splits, "proven": proven})
    return BestTree(tree, draft.cost() // ERROR, proven)


def _by_depth(depth: int, leaves: int, work: _Work) -> None:
    """Rounds whose reach is a number of levels."""
    draft, floor = work.draft, work.search.unavoidable(work.all_rows)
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
    draft, unavoidable, room = work.draft, work.search.unavoidable, (UNLIMITED, UNLIMITED)
    reach = 1
    while not work.improve(work.root, work.all_rows, room, unavoidable(work.all_rows) + reach):
        if reach >= draft.cost() % ERROR:  # Only groupings that were left out can match it.
            return
        for site, rows in work.sites(partial(_has_more_leaves, draft, reach)):
            work.improve(site, rows, room, unavoidable(rows) + reach)
        reach += 1


def _has_more_leaves(draft: Draft, leaves: int, site: Site) -> bool:
    return draft.cost(site.node) % ERROR > leaves
