"""Exact comparison of tallies by their share of one class, or by their mean."""

from fractions import Fraction

import numpy as np

from logictree.learning.kernels.arrays import Floats, Ints, run_lengths
from logictree.learning.scans.merits import Scoring
from logictree.model.weights import Wholes

# Far more than the rounding of a mean, whatever its limbs and classes.
_CLOSE = 2.0**-36
# Unequal shares of so few rows differ as doubles too.
_FEW_ROWS = 2**25


def mean_order(scoring: Scoring, one: Ints, other: Ints, label: int) -> Ints:
    """1 where the first tally's mean is the greater, -1 where it is the lesser, and else 0."""
    labels = np.full(one.shape[1], label)
    mine, theirs = _means(scoring, one, labels), _means(scoring, other, labels)
    order = np.sign(mine - theirs).astype(np.int64)
    if not _are_exact(scoring, one + other):
        close = _are_close(mine, theirs)
        order[close] = _exact_order(scoring, one[:, close], other[:, close], labels[close])
    return order


def by_mean(scoring: Scoring, tallies: Ints, labels: Ints, first: Ints) -> Ints:
    """The order that sorts each run of tallies by its mean. Equal means keep their order."""
    run = np.arange(len(first) - 1).repeat(run_lengths(first))
    return np.lexsort((_sort_keys(scoring, tallies, labels, first, run), run))


def _sort_keys(scoring: Scoring, tallies: Ints, labels: Ints, first: Ints, run: Ints) -> Floats:
    """Numbers that compare, within each run, as the exact means do."""
    means = _means(scoring, tallies, labels)
    if _are_exact(scoring, tallies):
        return means
    order = np.lexsort((means, run))
    close = _are_close(means[order[:-1]], means[order[1:]])
    close = close[run[close] == run[close + 1]]
    one, other = order[close], order[close + 1]
    exact = _exact_order(scoring, tallies[:, one], tallies[:, other], labels[one])
    for wrong in set(run[close[exact != np.sign(means[one] - means[other])]].tolist()):
        own = slice(first[wrong], first[wrong + 1])
        fractions = map(Fraction, *_sums_and_masses(scoring, tallies[:, own], labels[own]))
        means[own] = np.unique(np.array(list(fractions)), return_inverse=True)[1]
    return means


def _means(scoring: Scoring, tallies: Ints, labels: Ints) -> Floats:
    """Each tally's mean target, or its share of the class in `labels`, in doubles."""
    if scoring.is_regression:
        return scoring.target_sum(tallies) / scoring.mass(tallies)
    return scoring.class_masses(tallies)[labels, np.arange(len(labels))] / scoring.mass(tallies)


def _are_exact(scoring: Scoring, tallies: Ints) -> bool:
    """Whether the means in doubles are surely in the order of the exact ones."""
    return not (scoring.is_regression or scoring.is_weighted or (tallies[0] > _FEW_ROWS).any())


def _are_close(mine: Floats, theirs: Floats) -> Ints:
    close: Ints = (np.abs(mine - theirs) <= _CLOSE * (mine + theirs) + 1e-280).nonzero()[0]
    return close


def _exact_order(scoring: Scoring, one: Ints, other: Ints, labels: Ints) -> Ints:
    """`mean_order` in exact arithmetic, with a class for each pair of tallies."""
    order, at = np.zeros(len(labels), dtype=np.int64), np.arange(len(labels))
    if not scoring.is_regression:
        # Most close shares are of the same single class, which needs no long arithmetic.
        at = at[np.count_nonzero(scoring.class_masses(one + other), axis=0) > 1]
    mine, my_mass = _sums_and_masses(scoring, one[:, at], labels[at])
    theirs, their_mass = _sums_and_masses(scoring, other[:, at], labels[at])
    order[at] = np.sign(mine * their_mass - theirs * my_mass)
    return order


def _sums_and_masses(scoring: Scoring, tallies: Ints, labels: Ints) -> tuple[Wholes, Wholes]:
    """Each tally's mean as a numerator and a denominator, in Python's unbounded integers."""
    sums = scoring.criterion.sums(tallies.T)[np.arange(len(labels)), labels]
    return sums.astype(object), scoring.mass(tallies).astype(object)
