"""Approximate scores of splits, and a bound on their error. docs/exactness.md derives it.

Here an array of tallies has their slots along its first axis, where numpy sums them quickest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.learning.criteria import Criterion, Mistakes, SquareLoss
from logictree.learning.kernels.arrays import Floats, Ints, Mask, Splits, run_lengths
from logictree.learning.weighting import Weighting

_EPSILON, _LEAST = 2.0**-52, np.finfo(np.float64).min
# Past this many times the least mass, rounding would leave a screen of regression little to say.
_MOST_SCREENED_RATIO = 2.0**40


class Parents(NamedTuple):
    """For each node of a level, the figures that its splits are scored against."""

    rows: Ints
    mass: Floats
    base: Floats
    """The node's impurity or, for regression, its mean."""
    error: Floats
    """The margin or, for regression, how far rounding can move a branch's sum."""


@dataclass(frozen=True)
class Scoring:
    """A criterion, as it applies to the tallies of one table."""

    criterion: Criterion
    weighting: Weighting
    min_leaf: int
    widest: int
    """The most branches that a split can have."""
    tabulated: int
    """The criterion's terms are looked up for counts up to this."""

    @cached_property
    def terms(self) -> tuple[Ints, float]:
        return self.criterion.terms(np.arange(self.tabulated + 2))

    @cached_property
    def places(self) -> Floats:
        """For regression, the worth of each limb of a sum; else empty."""
        criterion = self.criterion
        return criterion.scale.places if isinstance(criterion, SquareLoss) else np.empty(0)

    @cached_property
    def is_regression(self) -> bool:
        return len(self.places) > 0

    @cached_property
    def is_weighted(self) -> bool:
        return self.weighting.unit is not None

    def class_masses(self, tallies: Ints) -> Ints:
        """The total weight of each class in each tally. For regression, just the rows."""
        return tallies[:1] if self.is_regression else tallies[1:]

    def mass(self, tallies: Ints) -> Ints:
        """The total weight of each tally's rows."""
        mass: Ints = tallies[0]
        if self.is_weighted:
            mass = tallies[1] if self.is_regression else tallies[1:].sum(axis=0)
        return mass

    def target_sum(self, tallies: Ints) -> Floats:
        """The sum of each tally's targets, in doubles."""
        limbs = tallies[-len(self.places) :]
        total: Floats = limbs[0] * self.places[0]
        for limb in range(1, len(limbs)):
            total += limbs[limb] * self.places[limb]
        return total

    def n_log_n(self, n: NDArray[Any]) -> Floats:
        """`n·log2(n)` of each number, which is 0 for 0."""
        terms: Floats
        if self.tabulated and not self.is_weighted:
            terms = self._n_log_n_table.take(n)
        else:
            terms = n * np.log2(np.maximum(n, 1))
        return terms

    @cached_property
    def _n_log_n_table(self) -> Floats:
        terms, unit = self.terms
        return terms.astype(np.float64) * unit

    def parents(self, tallies: Ints) -> Parents:
        """The size, the impurity or mean, and the rounding bound of each of these nodes."""
        rows, slots, least = tallies[0], len(tallies), float(self.weighting.least)
        exact_mass = self.mass(tallies)
        mass = exact_mass.astype(np.float64)
        if self.is_regression:
            total = self.target_sum(tallies)
            return Parents(rows, mass, total / mass, self._rounding(slots) * total / least**0.5)
        base = self.criterion.fast_impurity(self.class_masses(tallies), exact_mass, self.n_log_n)
        branches = np.minimum(rows, self.widest)
        if isinstance(self.criterion, Mistakes):
            margin = (mass >= 2**52) * 4 * branches * slots * _EPSILON * mass
        else:
            error = 8 * _EPSILON * np.log2(mass)
            if self.is_weighted:
                error += self.can_screen(mass) * 2.0**-43
            margin = 2 * slots * (branches + 1) * (error * mass + self.terms[1])
        return Parents(rows, mass, base, margin / least if self.criterion.is_ratio else margin)

    def can_screen(self, mass: Floats) -> Mask:
        """Whether a screen is precise enough at each node."""
        most = np.inf
        if self.is_weighted and self.is_regression:
            most = _MOST_SCREENED_RATIO * self.weighting.least
        elif self.is_weighted and self.criterion.is_ratio:
            most = _MOST_SCREENED_RATIO * self.weighting.least / 2**16
        return mass < most

    def bars(self, parents: Parents, node: Ints, best: Floats) -> tuple[Floats, Floats]:
        """Each node's lowest approximate score that could beat `best`, and its rounding margin."""
        margins = self._margins(parents, node, best)
        return np.maximum(best - margins, _LEAST), margins

    def _margins(self, parents: Parents, node: Ints, best: Floats) -> Floats:
        """At least twice the rounding error of any approximate score, at each node."""
        if not self.is_regression:
            return parents.error[node]
        drift, best = parents.error[node], np.maximum(best, 0.0)
        parts = np.minimum(parents.rows[node], self.widest)
        if self.is_weighted:
            mass = parents.mass[node]
            parts = parts + self.can_screen(mass) * mass / (8.0 * self.weighting.least)
        slots = 1 + len(self.places) + self.is_weighted
        return drift * (np.sqrt(best) + drift) + self._rounding(slots) * parts * best + 1e-280

    @staticmethod
    def _rounding(slots: int) -> float:
        return 8 * _EPSILON * (slots + 7)

    def of_pairs(self, pairs: Ints, base: Floats) -> Floats:
        """The approximate scores of two-way splits, whose tallies are by slot, branch and split."""
        with np.errstate(invalid="ignore"):  # A branch may have no rows.
            return self._merits(pairs, base, base, lambda parts: parts[0] + parts[1])

    def of_branches(self, tallies: Ints, first_branch: Ints, base: Floats) -> Floats:
        """The approximate scores of splits into any number of branches."""
        own_base = base.repeat(run_lengths(first_branch))
        return self._merits(
            tallies, base, own_base, lambda parts: np.add.reduceat(parts, first_branch[:-1])
        )

    def _merits(
        self, tallies: Ints, base: Floats, own_base: Floats, total: Callable[[Any], Floats]
    ) -> Floats:
        """`Criterion.merit` in doubles, or -inf if a branch is too small. `total` sums branches."""
        mass = self.mass(tallies)
        if self.is_regression:
            merits = total((self.target_sum(tallies) - mass * own_base) ** 2 / mass)
        else:
            masses = self.class_masses(tallies)
            merits = base - total(self.criterion.fast_impurity(masses, mass, self.n_log_n))
        if self.criterion.is_ratio:
            information = self.n_log_n(total(mass)) - total(self.n_log_n(mass))
            merits /= np.maximum(information, float(self.weighting.least))
        merits[total(tallies[0] < self.min_leaf) > 0] = -np.inf
        return merits

    def are_beaten(self, splits: Splits, one: Ints, first: Ints) -> Mask:
        """Which of some gain ratios surely lose their contest, given the `first` of each contest.

        A node's margin allows for the least divisor. If weights vary, most are far greater.
        """
        mass, least = self.mass(splits.tallies.T), float(self.weighting.least)
        whole, parts = (
            np.add.reduceat(n, splits.first_branch[:-1]) for n in (mass, self.n_log_n(mass))
        )
        error = splits.margin[one] * least
        error /= np.maximum((self.n_log_n(whole) - parts)[one] - error, least)
        surely = np.maximum.reduceat(splits.merit[one] - error, first[:-1])
        beaten: Mask = splits.merit[one] + error < surely.repeat(run_lengths(first))
        return beaten
