"""Fast scores of a split, the bound on their error, and proofs of ties.

Doubles only narrow the field. Every split within `slack` of the best one stays a contender, until
`proven_tie` shows that it equals an earlier one or `exact` compares them in exact arithmetic.
"""

import math
from typing import NamedTuple

from logictree.learning.level import Floats, Ints, Splits
from logictree.model.kernels import kernel

ENTROPY, GAIN_RATIO, GINI, MISTAKES, SQUARE_LOSS = range(5)
# How an attribute is split.
THRESHOLD, EACH_VALUE, TWO_GROUPS, NEVER = range(4)

_EPSILON = 2.0**-52


class Scoring(NamedTuple):
    """What the kernels need to know that is the same at every node."""

    criterion: int
    min_leaf: int
    shapes: Ints
    """How each attribute is split."""
    widest: int
    """The most values that any category has, *missing* among them."""
    table: Ints
    """`n·log2(n)` in multiples of `unit` or, for Gini, `n²`; perhaps only for small `n`."""
    unit: float
    places: Floats
    """For regression, the worth of each limb of a sum."""


@kernel
def n_log_n(scoring: Scoring, n: int) -> float:
    return scoring.table[n] * scoring.unit if n < len(scoring.table) else n * math.log2(n)


@kernel
def rows_in(scoring: Scoring, tallies: Ints, at: int) -> int:
    rows = 0
    for slot in range(1 if scoring.criterion == SQUARE_LOSS else tallies.shape[1]):
        rows += tallies[at, slot]
    return rows


@kernel
def sum_in(scoring: Scoring, tallies: Ints, at: int) -> float:
    total = 0.0
    for limb in range(len(scoring.places)):
        total += tallies[at, 1 + limb] * scoring.places[limb]
    return total


@kernel
def _impurity(scoring: Scoring, tallies: Ints, at: int, rows: int) -> float:
    """`rows ×` the entropy, Gini index or error rate of a tally of classes."""
    total = 0.0
    if scoring.criterion == GINI:
        for slot in range(tallies.shape[1]):
            total += float(tallies[at, slot]) * tallies[at, slot]
        return rows - total / rows
    if scoring.criterion == MISTAKES:
        for slot in range(tallies.shape[1]):
            total = max(total, float(tallies[at, slot]))
        return rows - total
    for slot in range(tallies.shape[1]):
        total += n_log_n(scoring, tallies[at, slot])
    return n_log_n(scoring, rows) - total


@kernel
def baseline(scoring: Scoring, tallies: Ints, node: int) -> float:
    """What a node's splits are measured from: its impurity or, for regression, its mean."""
    rows = rows_in(scoring, tallies, node)
    if scoring.criterion == SQUARE_LOSS:
        return sum_in(scoring, tallies, node) / rows
    return _impurity(scoring, tallies, node, rows)


@kernel
def merit(scoring: Scoring, branches: Ints, count: int, base: float) -> float:
    """`rows × gain`, or the gain ratio, of the first `count` tallies; -inf if one is too small."""
    gain = 0.0 if scoring.criterion == SQUARE_LOSS else base
    all_rows, spread = 0, 0.0
    for branch in range(count):
        rows = rows_in(scoring, branches, branch)
        if rows < scoring.min_leaf:
            return -math.inf
        if scoring.criterion == SQUARE_LOSS:
            surplus = sum_in(scoring, branches, branch) - rows * base
            gain += surplus * surplus / rows
        else:
            gain -= _impurity(scoring, branches, branch, rows)
        if scoring.criterion == GAIN_RATIO:
            all_rows += rows
            spread += n_log_n(scoring, rows)
    if scoring.criterion == GAIN_RATIO:
        return gain / (n_log_n(scoring, all_rows) - spread)
    return gain


@kernel
def slack(scoring: Scoring, tallies: Ints, node: int, best: float) -> float:
    """At least twice the error in any fast score at a node. docs/exactness.md derives it."""
    rows = rows_in(scoring, tallies, node)
    branches = min(rows, scoring.widest)
    if scoring.criterion == MISTAKES:
        return 0.0
    if scoring.criterion == SQUARE_LOSS:
        rounding = 8 * _EPSILON * (len(scoring.places) + 8)
        drift = rounding * sum_in(scoring, tallies, node)
        best = max(best, 0.0)
        return drift * (math.sqrt(best) + drift) + rounding * branches * best + 1e-280
    terms = (branches + 1) * (tallies.shape[1] + 1)
    return float(2 * terms * (8 * _EPSILON * rows * math.log2(rows) + scoring.unit))


@kernel
def proven_tie(
    scoring: Scoring, found: Splits, one: int, other: int, margin: float, scratch: Ints
) -> bool:
    """Whether two splits, whose fast scores are within `margin`, surely score the same."""
    if scoring.criterion == MISTAKES or _same_branches(found, one, other):
        return True
    if scoring.criterion in (ENTROPY, GAIN_RATIO):
        return _same_logarithms(scoring, found, one, other, True, scratch) and (
            scoring.criterion == ENTROPY
            or _same_logarithms(scoring, found, one, other, False, scratch)
        )
    # These scores are fractions over the branches' sizes, so unequal ones are a known way apart.
    apart = scoring.places[0] ** 2 if scoring.criterion == SQUARE_LOSS else 1.0
    for split in (one, other):
        for branch in range(found.first_branch[split], found.first_branch[split + 1]):
            apart /= rows_in(scoring, found.tallies, branch)
    return bool(4 * margin < apart)


@kernel
def _same_branches(found: Splits, one: int, other: int) -> bool:
    """Whether two splits have the same tallies, in the same or the opposite order."""
    mine, theirs = found.first_branch[one], found.first_branch[other]
    count = found.first_branch[one + 1] - mine
    forward = backward = count == found.first_branch[other + 1] - theirs
    for branch in range(count if forward else 0):
        for slot in range(found.tallies.shape[1]):
            tally = found.tallies[mine + branch, slot]
            forward &= tally == found.tallies[theirs + branch, slot]
            backward &= tally == found.tallies[theirs + count - 1 - branch, slot]
    return bool(forward or backward)


@kernel
def _same_logarithms(
    scoring: Scoring, found: Splits, one: int, other: int, with_classes: bool, scratch: Ints
) -> bool:
    """Whether `Σ n·log(n)` over branches, less that over their classes, is the same for both."""
    numbers, weights, count = scratch[0], scratch[1], 0
    for split, sign in ((one, 1), (other, -1)):
        for branch in range(found.first_branch[split], found.first_branch[split + 1]):
            numbers[count] = rows_in(scoring, found.tallies, branch)
            weights[count] = sign * numbers[count]
            count += 1
            for slot in range(found.tallies.shape[1] if with_classes else 0):
                numbers[count] = found.tallies[branch, slot]
                weights[count] = -sign * numbers[count]
                count += 1 if numbers[count] > 1 else 0
    return _logarithms_cancel(numbers, weights, count)


@kernel
def _logarithms_cancel(numbers: Ints, weights: Ints, count: int) -> bool:
    """Whether `Σ weight·log(number)` is zero, which needs each prime's powers to cancel."""
    for first in range(count):
        prime = 2
        while numbers[first] > 1:
            while numbers[first] % prime:
                prime = prime + 1 if prime * prime < numbers[first] else numbers[first]
            power = 0
            for index in range(first, count):
                while numbers[index] > 1 and numbers[index] % prime == 0:
                    numbers[index] //= prime
                    power += weights[index]
            if power:
                return False
    return True
