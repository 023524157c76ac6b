"""Scoring a split by the best two levels under it.

Each attribute puts up its best split. That split's score is its own gain plus the greatest gain
that one more split of each branch would add, so it sees pairs such as `a xor b` that greed cannot.
"""

import dataclasses
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from logictree.learning.level import (
    Floats,
    Ints,
    Level,
    Splits,
    branch_tallies,
    join_splits,
    take_splits,
)
from logictree.learning.rows import SortedRows
from logictree.learning.search import SplitSearch


class _TwoLevels(NamedTuple):
    """One attribute's best split at each node that has one, and what can be made below it."""

    splits: Splits
    gain: Floats
    margin: Floats
    below: Splits
    owner: Ints
    """The split that each of `below` stands under."""


def best_splits_looking_ahead(
    rows: SortedRows, search: SplitSearch, level: Level, depth: int
) -> Splits:
    """Ties go to the split that gains more at once, and then to the earlier column."""
    search = _with_additive_criterion(search)
    merits = search.attribute_merits(level)
    options = []
    for attribute in np.flatnonzero(np.isfinite(merits).any(axis=1)):
        only = np.full_like(merits, -np.inf)
        only[attribute] = merits[attribute]
        options.append(_two_levels(rows, search, level, search.best_among(level, only), depth))
    if not options:
        return search.best_among(level, merits)
    splits = join_splits([option.splits for option in options])
    gain = np.concatenate([option.gain for option in options])
    margin = np.concatenate([option.margin for option in options])
    surely = np.full(len(level.tallies), -np.inf)
    np.maximum.at(surely, splits.node, gain - margin)
    places = [(option, index) for option in options for index in range(len(option.gain))]
    contenders: dict[int, list[int]] = {}
    for split in np.flatnonzero(gain + margin >= surely[splits.node]).tolist():
        contenders.setdefault(int(splits.node[split]), []).append(split)
    winners = [
        max(near, key=lambda split: _exact_gains(search, *places[split])) if near[1:] else near[0]
        for _, near in sorted(contenders.items())
    ]
    return take_splits(splits, np.array(winners, dtype=np.int64))


def _with_additive_criterion(search: SplitSearch) -> SplitSearch:
    """Ratios do not add up over levels, so gain ratio looks ahead by information gain."""
    if search.settings.criterion != "gain_ratio":
        return search
    return search.under(dataclasses.replace(search.settings, criterion="entropy"))


def _two_levels(
    rows: SortedRows, search: SplitSearch, level: Level, splits: Splits, depth: int
) -> _TwoLevels:
    wanted = search.may_split(splits.tallies, depth + 1)
    next_level, opened = rows.divide(level, splits, wanted, keep_level=True)
    below = search.best_splits(next_level)
    owner = np.arange(len(splits.node)).repeat(np.diff(splits.first_branch))[opened][below.node]
    gain = splits.merit + np.bincount(owner, below.merit, len(splits.node))
    margin = np.bincount(owner, search.margins(next_level, below), len(splits.node))
    return _TwoLevels(splits, gain, margin + search.margins(level, splits), below, owner)


def _exact_gains(search: SplitSearch, option: _TwoLevels, index: int) -> tuple[Any, Any]:
    """A split's gain over two levels, and at once."""
    at_once = search.exact.gain(branch_tallies(option.splits, index))
    under = range(*np.searchsorted(option.owner, [index, index + 1]))
    later = (search.exact.gain(branch_tallies(option.below, split)) for split in under)
    return reduce(add, later, at_once), at_once
