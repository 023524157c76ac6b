"""Choosing how to split and how far to prune, by the loss on rows that a tree has not seen."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from logictree.learning.grown import Grown
from logictree.learning.growth import Rows, grow
from logictree.learning.held_out import Scored
from logictree.learning.level import Floats, Ints
from logictree.learning.pruning import PruningSequence, pruning_sequence
from logictree.learning.search import SplitSearch
from logictree.model.errors import DataError
from logictree.model.progress import progress

# The held-out mistakes that a leaf must save to be worth reading.
LEAF_PRICE = 0.25
_NEIGHBOURS = (0.25, 0.5, 1, 2, 4)


class Trial(NamedTuple):
    """Rows to grow on, fresh for each tree, and other rows to try it on."""

    training: Callable[[], Rows]
    held_out: Scored


@dataclass(frozen=True)
class _Tried:
    """A pruning sequence with the held-out loss of each of its trees."""

    grown: Grown
    sequence: PruningSequence
    losses: Floats
    leaves: Floats
    rows: float

    def at(self, strengths: Floats) -> Ints:
        return np.searchsorted(self.sequence.strength, strengths, side="right")


def best_on_development(searches: Sequence[SplitSearch], trial: Trial) -> tuple[Grown, float]:
    """The tree of any search's sequence with the least held-out loss, and that loss per row."""
    best: list[tuple[float, float, int, _Tried]] = []
    for search in searches:
        tried = _try(search, trial)
        step = _last_least(tried.losses)
        best.append((tried.losses[step], tried.leaves[step], step, tried))
    loss, _, step, tried = min(best, key=lambda each: each[:2])
    return tried.grown.only(tried.sequence.step >= step), float(loss / tried.rows)


def best_by_cross_validation(
    searches: Sequence[SplitSearch], trials: Sequence[Trial], rows: Rows, *, wary: bool
) -> tuple[Grown, float]:
    """The tree on all rows at the settings that did best over the folds, and their loss per row.

    With `wary`, small differences in loss are not taken at their word: see `_Folds`.
    """
    results: list[_Folds] = []
    with progress("Cross-validating", len(searches) * len(trials) + 1) as report:
        for index, search in enumerate(searches):
            results.append(_Folds(search, [], wary))
            for done, trial in enumerate(trials, start=1):
                results[-1].tried.append(_try(search, trial))
                report(index * len(trials) + done)
        folds = min(results, key=_Folds.standing)
        grown = grow(rows, folds.search)
    sequence = pruning_sequence(grown, grown.search.settings.prune)
    # Each tree of the sequence is the pruned one over a range of strengths; try the middle of it.
    roots = np.sqrt(sequence.strength)
    strengths = np.concatenate([[-1.0], roots[:-1] * roots[1:], [np.inf]])[: len(roots) + 1]
    step = _last_least(folds.costs(strengths))
    return grown.only(sequence.step >= step), float(folds.losses(strengths)[step] / folds.rows)


@dataclass(frozen=True)
class _Folds:
    """One way of growing, tried on each fold."""

    search: SplitSearch
    tried: list[_Tried]
    wary: bool

    @property
    def rows(self) -> float:
        return sum(fold.rows for fold in self.tried)

    def losses(self, strengths: Floats) -> Floats:
        return _total([fold.losses[fold.at(strengths)] for fold in self.tried])

    def leaves(self, strengths: Floats) -> Floats:
        return _total([fold.leaves[fold.at(strengths)] for fold in self.tried])

    def costs(self, strengths: Floats) -> Floats:
        """What the strength of pruning is chosen by."""
        if not self.wary:
            return self.losses(strengths)
        if self.search.scale:
            # A few large errors make square loss jagged, so a strength answers for its neighbours.
            return _total([self.losses(strengths * near) for near in _NEIGHBOURS])
        return self.losses(strengths) + LEAF_PRICE * self.leaves(strengths) / len(self.tried)

    def standing(self) -> tuple[float, float]:
        """The least cost at any strength, and the leaves that go with it."""
        strengths = np.unique(np.concatenate([[-1.0], *(f.sequence.strength for f in self.tried)]))
        costs = self.costs(strengths)
        step = _last_least(costs)
        cost = float(costs[step])
        if self.wary and self.search.settings.splits == "multiway":
            # Two groups can say all that a branch per value can, so win by half a standard error.
            cost += math.sqrt(max(cost * (1 - cost / self.rows), 0)) / 2
        return cost, self.leaves(strengths)[step]


def _total(parts: list[Floats]) -> Floats:
    return reduce(np.add, parts)


def _last_least(losses: Floats) -> int:
    """Ties go to the smaller tree."""
    return len(losses) - 1 - int(losses[::-1].argmin())


def _try(search: SplitSearch, trial: Trial) -> _Tried:
    grown = grow(trial.training(), search)
    sequence = pruning_sequence(grown, search.settings.prune)
    sums = trial.held_out.sums_at(grown)
    measure = _square_losses if search.scale else _mistakes
    rows, full_loss, benefits = measure(grown, sums)

    def lost_by_each_tree(amounts: Floats) -> Floats:
        by_step = np.bincount(sequence.step, amounts, len(sequence.strength))
        return np.concatenate([[0], by_step.cumsum()])

    leaves = lost_by_each_tree((grown.widths - 1).astype(np.float64))
    if not rows:
        raise DataError("No development rows were held out. Give a larger fraction.")
    return _Tried(
        grown, sequence, full_loss + lost_by_each_tree(benefits), 1 + leaves[-1] - leaves, rows
    )


def _mistakes(grown: Grown, sums: Floats) -> tuple[float, float, Floats]:
    """The held-out rows, the grown tree's loss on them, and how much of it each split removes."""
    nodes, votes = np.arange(len(sums)), grown.outcomes.astype(np.intp)
    passing = grown.summed_upward(sums)
    parents = grown.splits.node[grown.parent_split]
    gained = passing[nodes[1:], votes[1:]] - passing[nodes[1:], votes[parents]]
    return sums.sum(), sums.sum() - sums[nodes, votes].sum(), grown.over_branches(gained)


def _square_losses(grown: Grown, sums: Floats) -> tuple[float, float, Floats]:
    """As `_mistakes`, for regression."""
    means = grown.outcomes - grown.outcomes[0]
    rows, total = grown.summed_upward(np.stack([sums[:, 0], sums[:, 1] + sums[:, 0] * means], 1)).T
    own, parents = means[1:], means[grown.splits.node[grown.parent_split]]
    gained = (own - parents) * (2 * total[1:] - rows[1:] * (own + parents))
    return rows[0], sums[:, 2].sum(), grown.over_branches(gained)
