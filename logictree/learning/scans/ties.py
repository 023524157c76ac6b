"""Proofs that two splits score the same. They spare most ties a comparison in exact arithmetic."""

import numpy as np

from logictree.learning.criteria import Entropy, Mistakes
from logictree.learning.fixed_point import products
from logictree.learning.kernels.arrays import Ints, Mask, Splits, run_lengths, take_runs
from logictree.learning.scans.merits import Scoring


def proven_ties(scoring: Scoring, splits: Splits, one: Ints, other: Ints) -> Mask:
    """A mask, true where the splits `one[i]` and `other[i]` are proven to score the same.

    Pass only pairs whose approximate scores are within the margin.
    """
    tied: Mask = (splits.margin[one] == 0) | _same_branches(splits, one, other)
    proofs = [_too_close_to_differ, _gain_nothing]
    if isinstance(scoring.criterion, Entropy):
        proofs = [_same_logarithms, _gain_nothing]
    elif isinstance(scoring.criterion, Mistakes):
        proofs = [_same_mistakes]
    for prove in proofs:
        if len(rest := (~tied).nonzero()[0]):
            tied[rest] = prove(scoring, splits, one[rest], other[rest])
    return tied


def _same_branches(splits: Splits, one: Ints, other: Ints) -> Mask:
    """Whether both have two branches with the same tallies, in either order."""
    mine, theirs, tallies = splits.first_branch[one], splits.first_branch[other], splits.tallies
    widths = run_lengths(splits.first_branch)
    first = tallies[mine]  # The second is the rest of the node.
    same = (first == tallies[theirs]).all(axis=1) | (first == tallies[theirs + 1]).all(axis=1)
    tied: Mask = same & (widths[one] == 2) & (widths[other] == 2)
    return tied


def _same_logarithms(scoring: Scoring, splits: Splits, one: Ints, other: Ints) -> Mask:
    """Whether the terms `n·log(n)` of one's branches and classes cancel those of the other's."""
    first, branches = take_runs(splits.first_branch, np.concatenate([one, other]))
    side, pair = np.divmod(np.arange(2 * len(one)).repeat(run_lengths(first)), len(one))
    classes = splits.tallies[branches, 1:]
    numbers = np.column_stack([classes.sum(axis=1), classes])
    branch, column = (numbers > 1).nonzero()
    distinct, number = np.unique(numbers[branch, column], return_inverse=True)
    # In a ratio the branches' terms must cancel by themselves.
    is_apart = (column == 0) & scoring.criterion.is_ratio
    terms = (pair[branch] * len(distinct) + number) * 2 + is_apart
    terms, term = np.unique(terms, return_inverse=True)
    left = np.bincount(term, (2 * side[branch] - 1) * np.where(column, 1, -1), len(terms)) != 0
    tied = np.ones(len(one), dtype=np.bool_)
    tied[terms[left] // (2 * len(distinct))] = False
    return tied


def _too_close_to_differ(scoring: Scoring, splits: Splits, one: Ints, other: Ints) -> Mask:
    """A mask of the pairs of splits that must tie.

    Their scores are fractions over the branches' weights, so unequal ones differ by a least gap.
    A pair must tie if the rounding margin is below that gap.
    """
    shares = np.multiply.reduceat(1 / scoring.mass(splits.tallies.T), splits.first_branch[:-1])
    unit = scoring.places[0] ** 2 if scoring.is_regression else 1.0
    return np.less(4 * splits.margin[one], unit * shares[one] * shares[other])


def _gain_nothing(scoring: Scoring, splits: Splits, one: Ints, other: Ints) -> Mask:
    """Which pairs of splits both gain nothing: all branches have the same shares, or mean."""
    first, branches = take_runs(splits.first_branch, np.concatenate([one, other]))
    tallies = splits.tallies[branches]
    sums, mass = scoring.criterion.sums(tallies), scoring.criterion.masses(tallies)[:, None]
    eldest = first[:-1].repeat(run_lengths(first))
    is_alike = (products(sums, mass[eldest]) == products(sums[eldest], mass)).all(axis=1)
    is_flat: Mask = np.logical_and.reduceat(is_alike, first[:-1])
    return is_flat[: len(one)] & is_flat[len(one) :]


def _same_mistakes(scoring: Scoring, splits: Splits, one: Ints, other: Ints) -> Mask:
    """Which pairs of splits make exactly as many mistakes."""
    right = np.add.reduceat(splits.tallies[:, 1:].max(axis=1), splits.first_branch[:-1])
    return np.equal(right[one], right[other])
