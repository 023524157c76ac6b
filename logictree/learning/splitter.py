"""The splitter: it finds the exactly best split at each node of a level.

1. Score every attribute at every node with doubles.
2. Look again at the attributes that come within the error margin of a node's best, and list their
   splits that do. Proven ties drop out at once, in favour of the earlier split.
3. Where more than one candidate is left, compare them in exact arithmetic.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from logictree.learning.constraints import directions_of
from logictree.learning.criteria import CRITERIA, Criterion, SquareLoss
from logictree.learning.fixed_point import FixedPoint
from logictree.learning.kernels import arrays
from logictree.learning.kernels.arrays import (
    Floats,
    Level,
    Splits,
    join_splits,
    run_lengths,
    run_starts,
)
from logictree.learning.kernels.candidates import OUT_OF_ROOM, RECORDED, new_scratch
from logictree.learning.kernels.merits import Scoring
from logictree.learning.kernels.search import search
from logictree.learning.options import LearnOptions
from logictree.learning.weighting import UNWEIGHTED, Weighting
from logictree.learning.workers import Workers
from logictree.model.kernels import runner
from logictree.model.schema import Attribute, Schema

# What an entry, and starting on an attribute at a node, cost in the steps that `runner` counts.
STEPS_PER_ENTRY, STEPS_PER_RUN = 2, 20


@dataclass(frozen=True)
class Splitter:
    """The search of one table, under one set of options with `auto` settled."""

    schema: Schema
    scale: FixedPoint | None
    """For regression, how the targets are held as integers."""
    options: LearnOptions
    workers: Workers
    tabulated: int
    """The criterion's terms are looked up for counts up to this."""
    weighting: Weighting = UNWEIGHTED

    @cached_property
    def criterion(self) -> Criterion:
        return SquareLoss(self.scale) if self.scale else CRITERIA[self.options["criterion"]]

    @cached_property
    def scoring(self) -> Scoring:
        attributes, weighting = self.schema.attributes, self.weighting
        directions, first_mass = directions_of(self.schema, self.options), 1
        if self.scale:
            first_mass = 1 + self.scale.limbs if weighting.unit else 0
        return Scoring(
            self.criterion.code,
            *self.criterion.terms(np.arange(self.tabulated + 2)),
            places=self.scale.places if self.scale else np.empty(0),
            classes=len(self.schema.classes),
            first_mass=first_mass,
            limbs=weighting.limbs,
            is_weighted=weighting.unit is not None,
            least_mass=float(weighting.least),
            min_leaf=min(self.options["min_leaf"], 1 << 60),
            shapes=np.array([*map(self._shape, attributes, directions)], dtype=np.int64),
            directions=directions,
            widest=max([2, *(each.width + each.nullable for each in attributes)]),
        )

    def _shape(self, attribute: Attribute, direction: int) -> int:
        if attribute.is_ordered or attribute.ranked or direction:
            return arrays.THRESHOLD
        if self.options["splits"] == "binary":
            return arrays.TWO_GROUPS
        fits = attribute.width + attribute.nullable <= (self.options["max_leaves"] or math.inf)
        return arrays.EACH_VALUE if fits else arrays.NEVER

    def best_splits(self, level: Level) -> Splits:
        """The best split of each node that has any."""
        return self.best_among(level, self.attribute_merits(level))

    def attribute_merits(self, level: Level) -> Floats:
        """Step 1: the best fast merit of each attribute at each node; -inf if it has no split."""
        merits, scoring = np.empty((len(level.entries), len(level.tallies))), self.scoring
        steps = int(level.starts[:, -1].sum())
        run = runner(search, STEPS_PER_ENTRY * steps + STEPS_PER_RUN * merits.size)

        def score(first: int, last: int) -> None:
            work = new_scratch(scoring, level.tallies.shape[1], candidates=0)
            run(scoring, level, merits, first, last, work)

        self.workers.share(score, len(merits), steps)
        return merits

    def best_among(self, level: Level, merits: Floats) -> Splits:
        """Steps 2 and 3: each node's best split, on the attributes whose merit is not -inf."""
        steps = STEPS_PER_ENTRY * int(level.starts[:1, -1].sum())
        winners = partial(self._winners, level, merits)
        return join_splits(self.workers.share(winners, len(level.tallies), steps))

    def _winners(self, level: Level, merits: Floats, first: int, last: int) -> Splits:
        room = 2 * (last - first) + 16
        while True:
            work = new_scratch(self.scoring, level.tallies.shape[1], candidates=room)
            runner(search, 0)(self.scoring, level, merits, first, last, work)
            if not work.state[OUT_OF_ROOM]:
                break
            room *= 4
        nodes = work.found.node[: work.state[RECORDED]]
        counts = np.bincount(nodes - first)
        starts = run_starts(counts[counts > 0])
        winners = starts[:-1].copy()
        for doubt in np.flatnonzero(run_lengths(starts) > 1):
            # max keeps the first of equals: the earlier column, then the lower threshold.
            winners[doubt] = max(
                range(starts[doubt], starts[doubt + 1]),
                key=lambda split: self.criterion.merit(self.weighting.branches(work.found, split)),
            )
        return work.found.take(winners)
