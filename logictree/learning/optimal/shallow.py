"""Trees of one or two levels, solved outright by the kernels."""

import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from logictree.learning.optimal.bitsets import LEAF, BitTable, Feature, Plan, Rows, packed
from logictree.learning.optimal.kernels import ERROR, WORK_ROWS, best_one_level, best_two_levels
from logictree.logic.trees.best import in_background
from logictree.runtime.budget import Budget
from logictree.runtime.kernels import runner

# Past this, a bitset for every possible test takes too much memory.
_MOST_WORDS_OF_TESTS = 2**22
# Past this, sweeping each column is quicker than counting each of its tests.
_MOST_TESTS_A_COLUMN = 1500
# A kernel comes back to the budget after about this many steps.
_STEPS_A_CALL = 20_000_000
# Python takes this many times longer over a step of these kernels than over a plain one.
_STEP_WEIGHT = 10
# A longer call in Python would keep the budget waiting.
_MOST_STEPS_INTERPRETED = 20_000


class _Kernel:
    """A kernel that runs in Python until it repays compiling, and then compiles within a budget."""

    def __init__(self, function: Callable[..., Any], budget: Budget) -> None:
        self._function, self._budget = function, budget
        self._compiled: Callable[..., Any] | None = None
        self._scratch_lock = threading.Lock()

    def __call__(self, steps: int, *arguments: Any) -> Any:
        self._budget.check()
        if self._compiled:
            return self._compiled(*arguments)
        is_brief = steps <= _MOST_STEPS_INTERPRETED
        chosen = runner(self._function, steps * _STEP_WEIGHT if is_brief else math.inf)
        if chosen is self._function:
            with np.errstate(over="ignore"):  # Counting bits overflows on purpose.
                return tuple(map(int, chosen(*arguments)))

        def first_call() -> Any:
            with self._scratch_lock:  # A call that the budget gave up on may still be running.
                return chosen(*arguments)

        result = self._budget.wait_for(in_background(first_call))
        self._compiled = chosen
        return result


class OneLevel:
    """Finds the best two-way split by sweeping each column, however many values it has."""

    def __init__(self, table: BitTable, features: list[Feature], budget: Budget) -> None:
        self._table, self._kernel = table, _Kernel(best_one_level, budget)
        self._features = [feature for feature in features if feature.two_way_count()]
        shape = len(self._features), table.size
        self._places, self._codes, self._labels = (np.empty(shape, np.int32) for _ in range(3))
        for slot, feature in enumerate(self._features):
            budget.check()
            codes = feature.codes_of(slice(None))
            order = np.argsort(codes)
            self._places[slot], self._codes[slot] = table.places[order], codes[order]
            self._labels[slot] = table.labels[order]
        self._is_ordered = np.array([each.is_ordered for each in self._features], dtype=np.bool_)
        classes = len(table.classes)
        self._picked = np.empty((2, table.size + 1), dtype=np.int32)
        self._work = np.empty((classes + 2, classes + 1), dtype=np.int64)
        self._batch = max(1, _STEPS_A_CALL // (table.size * classes))

    def best(self, rows: Rows, limit: int) -> tuple[int, Plan | None]:
        """The cost of the best split, and its plan if that is within the limit."""
        table = self._table
        member = table.as_flags(rows).view(np.uint8)
        totals = np.array([(rows & same).bit_count() for same in table.classes], dtype=np.int64)
        most = slot = choice = 0
        for start in range(0, len(self._features), self._batch):
            some = slice(start, start + self._batch)
            columns = self._places[some], self._codes[some], self._labels[some]
            right, column, chosen = self._kernel(
                columns[0].size // 4,
                *(*columns, self._is_ordered[some], member, totals, self._picked, self._work),
            )
            if right > most:
                most, slot, choice = right, start + column, chosen
        cost = (rows.bit_count() - most) * ERROR + 2
        if cost > limit:
            return cost, None
        feature = self._features[slot]
        if not feature.is_ordered:
            first, second = (
                feature.class_tally(rows, each) for each in divmod(choice, len(totals))
            )
            choice = packed(first > second)
        return cost, Plan(feature.index, choice, (LEAF, LEAF))


class TwoLevels:
    """Finds the best tree of two levels from a bitset of every possible two-way test."""

    @staticmethod
    def suits(table: BitTable, features: list[Feature]) -> bool:
        """Whether the table has few enough possible tests for this method."""
        tests = sum(feature.two_way_count() for feature in features)
        room = _MOST_WORDS_OF_TESTS // (table.words + len(table.classes))
        return 0 < tests <= min(room, _MOST_TESTS_A_COLUMN * len(features))

    def __init__(self, table: BitTable, features: list[Feature], budget: Budget) -> None:
        self._table, self._kernel = table, _Kernel(best_two_levels, budget)
        self._stumps: list[Plan] = []
        lefts = []
        for feature in features:
            for choice in feature.two_way_choices():
                budget.check()
                self._stumps.append(Plan(feature.index, choice, (LEAF, LEAF)))
                lefts.append(table.as_words(feature.left_of(choice)))
        self._tests = np.ascontiguousarray(np.array(lefts).T)
        classes = len(table.classes)
        self._scratch = (
            np.empty_like(self._tests),
            np.empty((classes, len(lefts) + 2), dtype=np.int64),
            np.empty((WORK_ROWS, len(lefts)), dtype=np.int64),
        )
        steps_a_root = len(lefts) * (table.words + classes)
        self._quota = max(16, 4 * _STEPS_A_CALL // steps_a_root)
        self._steps = steps_a_root * min(self._quota, len(lefts) // 2 + 2)

    def best(self, rows: Rows, leaves: int, limit: int) -> tuple[int, Plan | None]:
        """The best tree with 2 to `leaves` leaves and its cost, or None if that is past `limit`."""
        given = self._tests, self._table.class_ends, self._table.as_words(rows), leaves
        first, plan = 0, None
        while first >= 0:
            cost, root, left, right, first = self._kernel(
                self._steps, *given, limit, first, self._quota, *self._scratch
            )
            if root >= 0:
                stumps = self._stumps
                below = stumps[left] if left >= 0 else LEAF, stumps[right] if right >= 0 else LEAF
                limit, plan = cost - 1, Plan(stumps[root].feature, stumps[root].choice, below)
        return limit + 1, plan
