"""How one time limit is shared among the steps of minimising."""

from logictree.logic.minimise.outcomes import is_too_large
from logictree.model.tree import Model, Tree
from logictree.runtime.budget import Budget
from logictree.runtime.phrases import Option, Phrase, Text

DEFAULT_TIME_LIMIT = 10.0
# About half of what an ordinary machine does, so that the count ends the search, not the clock.
STEPS_PER_SECOND = 1_200_000
# Even with no time, a small tree gets prime rules. Rules, unlike a tree, have no DNF to start from.
_LEAST_SECONDS, _LEAST_SECONDS_FOR_A_TREE = 1.0, 0.25
# The steps of a first cover are about three times as quick as those of the search.
_FIRST_COVER_STEPS = 3
_OVERTIME = 1.1
_SECONDS_A_LEAF = 1e-4
"""About what it takes to index a leaf, and again to write it as a rule."""


class Budgets:
    """The budgets for finding `on_sets`, for work that is always `needed`, and for the `search`."""

    def __init__(self, model: Model, time_limit: float) -> None:
        self._time_limit, self.seconds = time_limit, max(time_limit, _LEAST_SECONDS)
        if isinstance(model, Tree):
            self._work, size = max(time_limit, _LEAST_SECONDS_FOR_A_TREE), len(model.leaves)
        else:
            self._work, size = self.seconds, len(model.rules)
        self._writing, steps = size * _SECONDS_A_LEAF, self._work * STEPS_PER_SECOND
        self.on_sets = Budget(self.seconds, steps=steps, task="Shortening the rules")
        self.needed = self.on_sets.until(
            _OVERTIME * self.seconds - self._writing, steps=_FIRST_COVER_STEPS * steps
        )
        self.cut_short: set[int] = set()
        """The answers whose cubes did not all become primes."""

    def obstacle(self, tree: Tree) -> Text | None:
        """The reason why a tree cannot be minimised in this time or memory, or None if it can."""
        if 2 * self._writing > self._work:
            return Phrase("{} is too short to minimise so large a tree", Option("time_limit"))
        return "the tree is too large to minimise" if is_too_large(tree) else None

    def search(self) -> Budget:
        """The budget for seeking shorter covers: what the work so far has left."""
        steps = self._time_limit * STEPS_PER_SECOND - self.needed.spent
        return self.on_sets.until(self._time_limit - self._writing, steps=steps)
