"""Set covers by local search that weights the demands which stay unmet (Gao and others, 2015)."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from logictree.logic.budget import Budget, OutOfBudgetError
from logictree.model.condition import set_bits

_FRUITLESS_MOVES_PER_DEMAND = 8


def searched_cover(
    demands: list[int], costs: Sequence[int], start: int, least: int, budget: Budget
) -> int:
    """The cheapest cover found by swapping columns. The search stops if one costs `least`."""
    search = _Search(demands, costs, start)
    while search.unmet:
        search.add(search.best_to_add())
    best, ceiling, fruitless = 0, math.inf, 0
    with suppress(OutOfBudgetError):
        while fruitless < _FRUITLESS_MOVES_PER_DEMAND * len(demands):
            while not search.unmet:
                best, ceiling, fruitless = sum(1 << each for each in search.loss), search.price, 0
                search.drop(search.best_to_drop())
            if ceiling <= least:
                break
            budget.spend(search.move(ceiling))
            fruitless += 1
    return best


class _Search:
    def __init__(self, demands: list[int], costs: Sequence[int], start: int) -> None:
        self.price = 0
        self.unmet = set(range(len(demands)))
        self.loss: dict[int, int] = {}
        """For each chosen column, oldest first, the weight of the demands that it alone meets."""
        self._costs = costs
        self._columns = [set(set_bits(demand)) for demand in demands]
        self._meets: dict[int, list[int]] = defaultdict(list)
        for demand, columns in enumerate(self._columns):
            for column in columns:
                self._meets[column].append(demand)
        self._weight = [1] * len(demands)
        self._met_by: list[set[int]] = [set() for _ in demands]
        self._dropped_at: dict[int, int] = defaultdict(int)
        self._clock = 1
        self._random = random.Random(0)
        for column in set_bits(start):
            if column in self._meets:
                self.add(column)

    def move(self, ceiling: float) -> int:
        """Add a column, then drop others to get under the ceiling. Gives the steps taken."""
        column = self.best_to_add()
        self._clock += 1
        self.add(column)
        while self.price >= ceiling:
            self.drop(self.best_to_drop(spared=column))
        for demand in self.unmet:
            self._weight[demand] += 1
        return 50 + len(self.loss) // 2 + 4 * len(self.unmet) + 3 * len(self._meets[column])

    def best_to_add(self) -> int:
        options = self._columns[self._random.choice(sorted(self.unmet))]
        gain = dict.fromkeys(sorted(options), 0)
        for demand in self.unmet:
            for column in self._columns[demand] & options:
                gain[column] += self._weight[demand]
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
        for demand in self._meets[column]:
            met_by = self._met_by[demand]
            if not met_by:
                self.unmet.remove(demand)
                self.loss[column] += self._weight[demand]
            elif len(met_by) == 1:
                self.loss[min(met_by)] -= self._weight[demand]
            met_by.add(column)

    def drop(self, column: int) -> None:
        self.price -= self._costs[column]
        del self.loss[column]
        self._dropped_at[column] = self._clock
        for demand in self._meets[column]:
            met_by = self._met_by[demand]
            met_by.remove(column)
            if not met_by:
                self.unmet.add(demand)
            elif len(met_by) == 1:
                self.loss[min(met_by)] += self._weight[demand]
