"""The exactly best split at each node of a level.

1. Score every attribute at every node with doubles.
2. Look again at the attributes that come within the error bound of a node's best, and list their
   splits that do. Proven ties drop out at once, in favour of the earlier split.
3. Where more than one is left, compare them in exact arithmetic.
"""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from logictree.learning import scores
from logictree.learning.candidates import (
    FIRST_OF_NODE,
    OUT_OF_ROOM,
    RECORDED,
    Query,
    Scratch,
    new_scratch,
    scan_categories,
    scan_thresholds,
)
from logictree.learning.exact import ExactScores
from logictree.learning.fixed_point import FixedPoint
from logictree.learning.level import (
    CODE_SHIFT,
    Floats,
    Ints,
    Level,
    Mask,
    Splits,
    branch_tallies,
    empty_splits,
    join_splits,
    take_splits,
)
from logictree.learning.scores import NEVER, THRESHOLD, Scoring, baseline, rows_in, slack
from logictree.learning.screens import can_screen, screen_thresholds
from logictree.learning.settings import CRITERIA, Settings
from logictree.learning.workers import Workers
from logictree.model.kernels import kernel, runner
from logictree.model.schema import Attribute, Schema

# What an entry, and starting on an attribute at a node, cost in the steps that `runner` counts.
STEPS_PER_ENTRY, STEPS_PER_RUN = 2, 20


class SplitSearch:
    """The search under one criterion and one way of splitting categories."""

    def __init__(
        self,
        schema: Schema,
        scale: FixedPoint | None,
        settings: Settings,
        workers: Workers,
        most_counted: int,
    ) -> None:
        """`most_counted` is how far a table of logarithms should reach."""
        self.schema, self.scale, self.settings, self.workers = schema, scale, settings, workers
        self._most_counted = most_counted
        self.exact = ExactScores(settings.criterion, scale)
        criterion = scores.SQUARE_LOSS if scale else CRITERIA.index(settings.criterion)
        table, unit = _table(0 if scale else most_counted, squares=criterion == scores.GINI)
        self.scoring = Scoring(
            criterion,
            min(settings.min_leaf, 1 << 60),
            np.array([_shape(each, settings) for each in schema.attributes], dtype=np.int64),
            max([2, *(each.width + each.nullable for each in schema.attributes)]),
            table,
            unit,
            scale.places if scale else np.empty(0),
        )

    def under(self, settings: Settings) -> "SplitSearch":
        """The search of the same table under other settings."""
        return SplitSearch(self.schema, self.scale, settings, self.workers, self._most_counted)

    def rows_in(self, tallies: Ints) -> Ints:
        return tallies[:, 0].copy() if self.scale else tallies.sum(axis=1)

    def may_split(self, tallies: Ints, depth: int) -> Mask:
        """Which nodes the stopping options leave open. A node with one class left is closed."""
        settings, rows = self.settings, self.rows_in(tallies)
        too_deep = settings.max_depth is not None and depth >= settings.max_depth
        if too_deep or depth + 1 >= (settings.max_leaves or math.inf):
            return np.zeros(len(rows), dtype=np.bool_)
        large = rows >= max(settings.min_split, 2 * settings.min_leaf)
        return large if self.scale else large & (tallies.max(axis=1) < rows)

    def merit_of_gain(self, tallies: Ints, gain: float) -> Floats:
        """The fast score that stands for a gain per row at each of these nodes."""
        if self.scale:
            gain = float(min(Fraction(gain) / self.scale.place_unit**2, Fraction(10**280)))
        elif self.scoring.criterion == scores.GAIN_RATIO:
            return np.full(len(tallies), gain)
        return self.rows_in(tallies).astype(np.float64) * min(gain, 1e280)

    def best_splits(self, level: Level) -> Splits:
        """The best split of each node that has any."""
        return self.best_among(level, self.attribute_merits(level))

    def attribute_merits(self, level: Level) -> Floats:
        """The best fast score of each attribute at each node; -inf where it has no split."""
        merits = np.empty((len(level.entries), len(level.tallies)))
        steps = int(level.starts[:, -1].sum())
        search = runner(_search, STEPS_PER_ENTRY * steps + STEPS_PER_RUN * merits.size)
        width = level.tallies.shape[1]

        def score(first: int, last: int) -> None:
            work, nowhere = new_scratch(self.scoring, width), empty_splits(0, 0, width)
            search(self.scoring, level, merits, first, last, work, nowhere)

        self.workers.share(score, len(merits), steps)
        return merits

    def best_among(self, level: Level, merits: Floats) -> Splits:
        """The best split of each node, on the attributes whose merit there is not -inf."""
        found = self.workers.share(
            lambda first, last: self._winners(level, merits, first, last),
            len(level.tallies),
            STEPS_PER_ENTRY * int(level.starts[:1, -1].sum()),
        )
        return join_splits(found)

    def margins(self, level: Level, splits: Splits) -> Floats:
        """A bound on the error in each split's fast score."""
        margins = np.empty(len(splits.node))
        runner(_margins, len(margins))(self.scoring, level.tallies, splits, margins)
        return margins

    def _winners(self, level: Level, merits: Floats, first: int, last: int) -> Splits:
        width, room = level.tallies.shape[1], 2 * (last - first) + 16
        while True:
            work = new_scratch(self.scoring, width)
            found = empty_splits(room, 4 * room + 2 * self.scoring.widest, width)
            runner(_search, 0)(self.scoring, level, merits, first, last, work, found)
            if not work.state[OUT_OF_ROOM]:
                break
            room *= 4
        nodes = found.node[: work.state[RECORDED]]
        starts = np.flatnonzero(np.diff(nodes, prepend=-1, append=-1))
        winners = starts[:-1].copy()
        for doubt in np.flatnonzero(np.diff(starts) > 1):
            # max keeps the first of equals: the earlier column, then the lower threshold.
            winners[doubt] = max(
                range(starts[doubt], starts[doubt + 1]),
                key=lambda split: self.exact.merit(branch_tallies(found, split)),
            )
        return take_splits(found, winners)


def _shape(attribute: Attribute, settings: Settings) -> int:
    if attribute.is_ordered:
        return THRESHOLD
    if settings.splits == "binary":
        return scores.TWO_GROUPS
    fits = attribute.width + attribute.nullable <= (settings.max_leaves or math.inf)
    return scores.EACH_VALUE if fits else NEVER


@lru_cache(maxsize=1)
def _table(most: int, *, squares: bool) -> tuple[Ints, float]:
    """`n²`, or `n·log2(n)` in the finest unit that keeps sums within int64; and that unit."""
    counts = np.arange(most + 2)
    if squares:
        return counts * counts, 0.0
    exact = counts * np.log2(np.maximum(counts, 1))
    unit = 2.0 ** (math.ceil(math.log2(exact[-1] + 2)) - 61)
    return np.rint(exact / unit).astype(np.int64), unit


@kernel
def _search(
    scoring: Scoring,
    level: Level,
    merits: Floats,
    first: int,
    last: int,
    work: Scratch,
    found: Splits,
) -> None:
    """Step 1 for a range of attributes or, given room in `found`, step 2 for a range of nodes.

    They share an entry point so that the scans are compiled once.
    """
    if len(found.node) == 0:
        _score_attributes(scoring, level, merits, first, last, work, found)
    else:
        _list_contenders(scoring, level, merits, first, last, work, found)


@kernel
def _score_attributes(
    scoring: Scoring,
    level: Level,
    merits: Floats,
    first: int,
    last: int,
    work: Scratch,
    found: Splits,
) -> None:
    for node in range(len(level.tallies)):
        base = baseline(scoring, level.tallies, node)
        for attribute in range(first, last):
            query = Query(node, attribute, base, math.inf, 0.0)
            merits[attribute, node] = _scan(scoring, level, query, work, found)


@kernel
def _list_contenders(
    scoring: Scoring,
    level: Level,
    merits: Floats,
    first: int,
    last: int,
    work: Scratch,
    found: Splits,
) -> None:
    for node in range(first, last):
        best = -math.inf
        for attribute in range(len(merits)):
            best = max(best, merits[attribute, node])
        base, margin = (
            baseline(scoring, level.tallies, node),
            slack(scoring, level.tallies, node, best),
        )
        work.state[FIRST_OF_NODE] = work.state[RECORDED]
        for attribute in range(len(merits) if best > -math.inf else 0):
            if merits[attribute, node] >= best - margin:
                query = Query(node, attribute, base, best - margin, margin)
                _scan(scoring, level, query, work, found)
                if rows_in(scoring, level.tallies, node) == 2:  # Two rows part in only one way.
                    break


@kernel
def _scan(scoring: Scoring, level: Level, query: Query, work: Scratch, found: Splits) -> float:
    starts, shape = level.starts[query.attribute], scoring.shapes[query.attribute]
    run = level.entries[query.attribute, starts[query.node] : starts[query.node + 1]]
    if shape == NEVER or run[0] >> CODE_SHIFT == run[-1] >> CODE_SHIFT:
        return -math.inf
    if shape != THRESHOLD:
        return scan_categories(scoring, level, run, query, work, found)
    work.window[0], work.window[1] = 0, len(run) - 1
    if can_screen(scoring, level):
        best = screen_thresholds(scoring, level, run, query, work)
        if best < query.bar:
            return best
    return scan_thresholds(scoring, level, run, query, work, found)


@kernel
def _margins(scoring: Scoring, tallies: Ints, splits: Splits, margins: Floats) -> None:
    for split in range(len(margins)):
        margins[split] = slack(scoring, tallies, splits.node[split], splits.merit[split])
