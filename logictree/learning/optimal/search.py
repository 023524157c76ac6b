"""Branch and bound for the tree of least cost on a set of rows.

A tree's two subtrees are best for their own rows, so answers and lower bounds are cached by the
set of rows (DL8.5: Aglin, Nijssen and Schaus, 2020). A set costs no less than a similar one, less
an error for each row that it lacks (MurTree: Demirović and others, 2022). That bound also rules
out whole runs of thresholds (ConTree: Briţa, van der Linden and Demirović, 2025).

Compiled kernels solve the last two levels from the class counts of pairs of tests or, where the
tests are too many, the last level by a sweep of each column. The search runs in rounds that each
reach one level or one leaf further, so more time gives a better tree even with no proof.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import numpy as np

from logictree.learning.optimal.bitsets import EACH_VALUE, LEAF, BitTable, Feature, Plan, Rows
from logictree.learning.optimal.bounds import UNLIMITED, Answer, Bounds, Size, child_sizes
from logictree.learning.optimal.kernels import ERROR
from logictree.learning.optimal.shallow import OneLevel, TwoLevels
from logictree.runtime.budget import Budget
from logictree.runtime.trampoline import Recursion, run

_SIMILAR_SETS = 4


@dataclass(slots=True)
class _Node:
    """The search for one set's best tree, part of the way through."""

    rows: Rows
    floor: int
    """The cost of the errors that every tree makes on these rows."""
    bound: int
    """A lower bound on the cost."""
    cost: int
    """That of `plan`, the best so far; with none, one more than the limit."""
    on_better: Callable[[Plan], None] | None
    plan: Plan | None = None
    rank: tuple[int, int] = (-1, 0)
    max_sizes: Sequence[Size] = ()
    """The greatest size of the left and the right subtree, in the splits being tried."""
    recent: deque[tuple[Rows, int]] = field(default_factory=lambda: deque(maxlen=_SIMILAR_SETS))
    """Sides just solved, each with its lower bound less an error for each of its rows."""

    def accept(self, cost: int, plan: Plan) -> None:
        """Make a plan the best so far."""
        self.cost, self.plan, self.rank = cost, plan, (plan.feature, plan.choice)
        if self.on_better:
            self.on_better(plan)

    def limit(self, rank: tuple[int, int]) -> int:
        """The most that a winning split may cost. Ties go to the earlier column and cut."""
        return self.cost if rank < self.rank else self.cost - 1


class Search:
    """Finds best trees for sets of one table's rows, and remembers what it learns."""

    def __init__(self, table: BitTable, budget: Budget, most_values: int) -> None:
        self._table, self._budget = table, budget
        self._features = list(_distinct(table))
        self._lefts = {
            feature.index: (choice, feature.left_of(choice))
            for feature in self._features
            if feature.values == 2
            for choice in feature.two_way_choices()
        }
        self.bounds = Bounds(table)
        self._least_multiway = min(
            (feature.values for feature in self._features if feature.is_multiway), default=UNLIMITED
        )
        self._pairs_suit = TwoLevels.suits(table, self._features)
        self.most_values = most_values
        self.complete = True
        """Whether every grouping has been covered so far."""

    def start_again(self, most_values: int) -> None:
        """Forget all answers. From now on, try every grouping of up to this many values."""
        self.bounds.forget()
        self.most_values, self.complete = most_values, True

    def best(
        self, rows: Rows, max_size: Size, limit: int, on_better: Callable[[Plan], None]
    ) -> bool:
        """Whether some tree costs `limit` or less. `on_better` gets the best one last."""
        cost, plan = run(self._solve(rows, max_size, limit, on_better))
        if plan is not None and cost <= limit:
            on_better(plan)
        return cost <= limit

    @cached_property
    def _one_level(self) -> OneLevel:
        return OneLevel(self._table, self._features, self._budget)

    @cached_property
    def _two_levels(self) -> TwoLevels:
        return TwoLevels(self._table, self._features, self._budget)

    def _solve(
        self,
        rows: Rows,
        max_size: Size,
        limit: int,
        on_better: Callable[[Plan], None] | None = None,
    ) -> Recursion[Answer]:
        """The best tree if it costs `limit` or less; otherwise at least a bound above `limit`."""
        bound, plan = self.bounds.recall(rows, max_size)
        if plan is not None or bound > limit:
            return bound, plan
        leaf = self.bounds.leaf_cost(rows)
        answer = self._solve_shallow(rows, max_size, limit, leaf)
        if answer is None:
            node = _Node(rows, self.bounds.unavoidable(rows), bound, limit + 1, on_better)
            if leaf <= limit:
                node.cost, node.plan = leaf, LEAF
            yield from self._try_all(node, max_size)
            answer = max(node.cost, node.bound), node.plan
        return self.bounds.keep(rows, max_size, answer)

    def _solve_shallow(self, rows: Rows, max_size: Size, limit: int, leaf: int) -> Answer | None:
        """The answer from a kernel, if the limits allow at most two levels; or else None."""
        depth, leaves = max_size
        # A limit that allows no avoidable error is a limit on leaves.
        spare = min(leaves, limit - self.bounds.unavoidable(rows))
        if depth == 1 or spare <= 2:
            covered = 2
        elif self._pairs_suit and (depth == 2 or spare == 3):
            covered = min(spare, 4)
        else:
            return None
        if self._least_multiway <= covered:
            return None
        is_whole = depth == 1 or (depth == 2 and covered >= min(leaves, 4))
        if self._pairs_suit:
            # An exact cost takes little longer than a verdict, and bounds the similar sets.
            cost, plan = self._two_levels.best(rows, covered, leaf - 1 if is_whole else limit)
        else:
            cost, plan = self._one_level.best(rows, min(leaf - 1, limit))
        if not is_whole:
            return (limit + 1, None) if plan is None else (cost, plan)
        return (leaf, LEAF) if cost >= leaf else (cost, plan)

    def _try_all(self, node: _Node, max_size: Size) -> Recursion[None]:
        """Try every split of every feature at the node, which keeps the best."""
        depth = max_size[0] if max_size[0] == UNLIMITED else max_size[0] - 1
        for node.max_sizes in child_sizes(depth, max_size[1]):
            node.recent.clear()
            for feature in self._features:
                if node.limit((feature.index, 0)) < node.bound:
                    break
                if feature.index in self._lefts:
                    choice, left = self._lefts[feature.index]
                    left &= node.rows
                    if left and left != node.rows:
                        yield from self._try_two(
                            node, feature.index, choice, left, node.rows ^ left
                        )
                elif feature.is_multiway:
                    yield from self._try_each_value(node, feature)
                elif feature.is_ordered:
                    yield from self._try_thresholds(node, feature)
                else:
                    yield from self._try_groupings(node, feature)

    def _try_two(
        self,
        node: _Node,
        feature: int,
        choice: int,
        left: Rows,
        right: Rows,
        known: tuple[int, int] = (1, 1),
        slack: int = 0,
    ) -> Recursion[list[int]]:
        """A lower bound for each side of a split. The node takes the split if it beats its best.

        The sides may be only part of the node's rows, to bound all the splits that extend them.
        With `slack` the sides are searched that far past the limit, for stronger bounds.
        """
        self._budget.check()
        limit = node.limit((feature, choice))
        parts, max_sizes, costs = (left, right), node.max_sizes, list(known)
        plans: list[Plan | None] = [None, None]
        sizes = left.bit_count(), right.bit_count()
        for side in (0, 1):
            part = parts[side]
            cost, plans[side] = self.bounds.recall(part, max_sizes[side])
            for similar, base in () if plans[side] else node.recent:
                if (bound := base + (similar & part).bit_count() * ERROR) > cost:
                    cost = bound
            if cost > costs[side]:
                costs[side] = cost
        if limit - node.floor < ERROR:
            yield from self._solve_by_turns(parts, max_sizes, costs, plans, limit)
        for side in (0, 1) if sizes[0] <= sizes[1] else (1, 0):
            if costs[0] + costs[1] > limit:
                return costs
            if plans[side] is None:
                share = limit - costs[1 - side] + slack
                costs[side], plans[side] = yield self._solve(parts[side], max_sizes[side], share)
            if max_sizes[0] == max_sizes[1]:
                node.recent.append((parts[side], costs[side] - sizes[side] * ERROR))
        if plans[0] and plans[1] and sum(costs) <= limit and left | right == node.rows:
            node.accept(sum(costs), Plan(feature, choice, (plans[0], plans[1])))
        return costs

    def _try_each_value(self, node: _Node, feature: Feature) -> Recursion[None]:
        self._budget.check()
        limit, max_size = node.limit((feature.index, EACH_VALUE)), node.max_sizes[0]
        if limit < node.floor + feature.values:
            return
        parts = feature.each_value(node.rows)
        if node.rows in parts:
            return
        answers = [self.bounds.recall(part, max_size) for part in parts]
        costs, plans = [cost for cost, _ in answers], [plan for _, plan in answers]
        yield from self._solve_by_turns(parts, [max_size] * len(parts), costs, plans, limit)
        if sum(costs) <= limit:
            node.accept(sum(costs), Plan(feature.index, EACH_VALUE, tuple(filter(None, plans))))

    def _solve_by_turns(
        self,
        parts: Sequence[Rows],
        max_sizes: Sequence[Size],
        costs: list[int],
        plans: list[Plan | None],
        limit: int,
    ) -> Recursion[None]:
        """Solve the parts in turn, until their `costs` pass the limit or all have `plans`.

        The work grows exponentially with the leaves allowed, so the smallest bound goes up first.
        """
        while (spare := limit - sum(costs)) >= 0:
            unsolved = [at for at, plan in enumerate(plans) if plan is None]
            if not unsolved:
                return
            at = min(unsolved, key=lambda at: costs[at] % ERROR)
            step = spare if len(unsolved) == 1 else min(spare, costs[at] % ERROR // 6)
            costs[at], plans[at] = yield self._solve(parts[at], max_sizes[at], costs[at] + step)

    def _try_thresholds(self, node: _Node, feature: Feature) -> Recursion[None]:
        tally = feature.tally(node.rows)
        if len(tally) < 2:
            return
        blanks = tally.pop()[1] if tally[-1][0] == feature.width else 0
        sizes = list(accumulate(count for _, count in tally))
        choices = [2 * code for code, _ in tally]
        yield from self._try_run(node, feature, choices[:-1], sizes)
        if blanks:
            yield from self._try_run(node, feature, [choice + 1 for choice in choices], sizes)

    def _try_run(
        self, node: _Node, feature: Feature, choices: list[int], sizes: list[int]
    ) -> Recursion[None]:
        """Try splits whose left sides grow, each holding the one before, by halving the run.

        Between two tried splits, a left side costs no less than the lower one's, a right side no
        less than the upper one's, and a split saves at most an error for each row that moves.
        """
        untried = (0, 1, 1)  # How many rows went left, and the bounds of the two sides.
        pending = [(0, len(choices), untried, untried)]
        while pending:
            start, stop, lower, upper = pending.pop()
            limit = node.limit((feature.index, 0))
            if (excess := lower[1] + lower[2] - limit) > 0:
                start = bisect_left(sizes, lower[0] - (-excess // ERROR), start, stop)
            if (excess := upper[1] + upper[2] - limit) > 0:
                stop = bisect_right(sizes, upper[0] + (-excess // ERROR), start, stop)
            if start >= stop or lower[1] + upper[2] > limit:
                continue
            middle = (start + stop - 1) // 2
            left = node.rows & feature.left_of(choices[middle])
            slack = min((sizes[stop - 1] - sizes[start]) // 2, (limit - node.bound) // ERROR)
            costs = yield from self._try_two(
                node,
                feature.index,
                choices[middle],
                left,
                node.rows ^ left,
                known=(lower[1], upper[2]),
                slack=max(slack, 0) * ERROR,
            )
            tried = (sizes[middle], costs[0], costs[1])
            pending += [(middle + 1, stop, tried, upper), (start, middle, lower, tried)]

    def _try_groupings(self, node: _Node, feature: Feature) -> Recursion[None]:
        """Try each two groups of values, dealing the commonest first and giving up early."""
        tally = sorted(feature.tally(node.rows), key=lambda value: -value[1])
        if len(tally) > self.most_values:
            self.complete = False
            yield from self._try_likely_groupings(node, feature, tally)
            return
        parts = [node.rows & feature.left_of(1 << code) for code, _ in tally]
        pending = [(1, 1 << tally[0][0], parts[0], 0, (1, 1))]
        while pending:
            dealt, choice, left, right, known = pending.pop()
            # A bound costs as much as a split, so it must stand for several.
            if right and not 0 < len(tally) - dealt < 3:
                costs = yield from self._try_two(node, feature.index, choice, left, right, known)
                if sum(known := (costs[0], costs[1])) > node.limit((feature.index, 0)):
                    continue
            if dealt < len(tally):
                joined, part = choice | 1 << tally[dealt][0], parts[dealt]
                pending.append((dealt + 1, joined, left | part, right, known))
                pending.append((dealt + 1, choice, left, right | part, known))

    def _try_likely_groupings(
        self, node: _Node, feature: Feature, tally: list[tuple[int, int]]
    ) -> Recursion[None]:
        """Try each cut of the values, sorted by their share of the commonest class."""
        sizes = [(node.rows & same).bit_count() for same in self._table.classes]
        votes = feature.class_tally(node.rows, int(np.argmax(sizes))).tolist()
        tally = sorted(tally, key=lambda value: votes[value[0]] / value[1])[:-1]
        choices = list(accumulate(1 << code for code, _ in tally))
        yield from self._try_run(node, feature, choices, list(accumulate(n for _, n in tally)))


def _distinct(table: BitTable) -> Iterator[Feature]:
    """The features that can split, less those of two values that repeat an earlier one."""
    everything, seen = sum(table.classes), {0}
    for feature in table.features:
        if feature.values == 2:
            left = everything & feature.left_of(next(feature.two_way_choices()))
            if (side := min(left, everything ^ left)) in seen:
                continue
            seen.add(side)
        if feature.values >= 2:
            yield feature
