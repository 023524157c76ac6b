"""Set covers by local search that weights the rows which stay uncovered (Gao and others, 2015)."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget, OutOfBudgetError

_FRUITLESS_MOVES_PER_ROW = 8


def searched_cover(
    rows: list[int], costs: Sequence[int], start: int, least: int, budget: Budget
) -> int:
    """The cheapest cover found by swapping columns. The search stops if one costs `least`."""
    search = _Search(rows, costs, start)
    while search.uncovered:
        search.add(search.best_to_add())
    best, ceiling, fruitless = 0, math.inf, 0
    with suppress(OutOfBudgetError):
        while fruitless < _FRUITLESS_MOVES_PER_ROW * len(rows):
            while not search.uncovered:
                best, ceiling, fruitless = sum(1 << each for each in search.loss), search.price, 0
                search.drop(search.best_to_drop())
            if ceiling <= least:
                break
            budget.spend(search.move(ceiling))
            fruitless += 1
    return best


class _Search:
    def __init__(self, rows: list[int], costs: Sequence[int], start: int) -> None:
        self.price = 0
        self.uncovered = set(range(len(rows)))
        self.loss: dict[int, int] = {}
        """For each chosen column, oldest first, the weight of the rows that it alone meets."""
        self._costs = costs
        self._columns = [set(set_bits(row)) for row in rows]
        self._meets: dict[int, list[int]] = defaultdict(list)
        for row, columns in enumerate(self._columns):
            for column in columns:
                self._meets[column].append(row)
        self._weight = [1] * len(rows)
        self._met_by: list[set[int]] = [set() for _ in rows]
        self._dropped_at: dict[int, int] = defaultdict(int)
        self._clock = 1
        self._random = random.Random(0)
        for column in set_bits(start):
            if column in self._meets:
                self.add(column)

    def move(self, ceiling: float) -> int:
        """The steps spent in adding a column, then dropping others to get under the ceiling."""
        column = self.best_to_add()
        self._clock += 1
        self.add(column)
        while self.price >= ceiling:
            self.drop(self.best_to_drop(spared=column))
        for row in self.uncovered:
            self._weight[row] += 1
        return 50 + len(self.loss) // 2 + 4 * len(self.uncovered) + 3 * len(self._meets[column])

    def best_to_add(self) -> int:
        options = self._columns[self._random.choice(sorted(self.uncovered))]
        gain = dict.fromkeys(sorted(options), 0)
        for row in self.uncovered:
            for column in self._columns[row] & options:
                gain[column] += self._weight[row]
        costs, dropped_at, now = self._costs, self._dropped_at, self._clock
        return max(
            gain,
            key=lambda each: (dropped_at[each] < now, gain[each] / costs[each], -dropped_at[each]),
        )

    def best_to_drop(self, spared: int = -1) -> int:
        costs = self._costs
        worth = {each: (loss + 0.01) / costs[each] for each, loss in self.loss.items()}
        if spared in worth:
            worth[spared] = math.inf
        return min(worth, key=worth.__getitem__)

    def add(self, column: int) -> None:
        self.price += self._costs[column]
        self.loss[column] = 0
        for row in self._meets[column]:
            met_by = self._met_by[row]
            if not met_by:
                self.uncovered.remove(row)
                self.loss[column] += self._weight[row]
            elif len(met_by) == 1:
                self.loss[min(met_by)] -= self._weight[row]
            met_by.add(column)

    def drop(self, column: int) -> None:
        self.price -= self._costs[column]
        del self.loss[column]
        self._dropped_at[column] = self._clock
        for row in self._meets[column]:
            met_by = self._met_by[row]
            met_by.remove(column)
            if not met_by:
                self.uncovered.add(row)
            elif len(met_by) == 1:
                self.loss[min(met_by)] += self._weight[row]
