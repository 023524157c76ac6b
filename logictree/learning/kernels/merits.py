"""Each criterion's merit in doubles, and a bound on its error. docs/exactness.md derives them."""

import math
from typing import NamedTuple

from logictree.learning.criteria import ENTROPY, GAIN_RATIO, GINI, MISTAKES, SQUARE_LOSS
from logictree.learning.fixed_point import LIMB_BITS
from logictree.learning.kernels.arrays import ROW_MASK, Floats, Ints, Splits
from logictree.learning.kernels.ties import same_branches, same_in_any_order, same_logarithms
from logictree.model.kernels import inlined_kernel, kernel

_EPSILON = 2.0**-52
_LIMB = 2.0**LIMB_BITS
SCREENED_MASS = 2.0**60
"""The screen of weighted classes scales larger masses down to this, so that they fit int64."""
# Past this many times the least mass, rounding would leave a screen of regression little to say.
_MOST_SCREENED_RATIO = 2.0**40
_MOST_FACTORED = 2.0**32


class Scoring(NamedTuple):
    """What the kernels need to know that is the same at every node."""

    criterion: int
    terms: Ints
    """`Criterion.terms`, perhaps only of small counts."""
    unit: float
    places: Floats
    """For regression, the worth of each limb of a sum; else empty."""
    classes: int
    first_mass: int
    """The slot at which a tally's masses start."""
    limbs: int
    """How many slots each mass takes."""
    is_weighted: bool
    least_mass: float
    min_leaf: int
    shapes: Ints
    """How each attribute is split."""
    directions: Ints
    """1 where the upper branch must not have the lesser mean, -1 for the lower, or else 0."""
    widest: int
    """The most values that any category has, *missing* among them."""


@inlined_kernel
def class_mass(scoring: Scoring, tallies: Ints, at: int, label: int) -> float:
    """For regression, class 0 has all the mass."""
    if scoring.limbs == 1:
        return float(tallies[at, scoring.first_mass + label])
    mass, end = 0.0, scoring.first_mass + (label + 1) * scoring.limbs
    for limb in range(scoring.limbs):
        mass = mass * _LIMB + tallies[at, end - 1 - limb]
    return mass


@inlined_kernel
def mass_in(scoring: Scoring, tallies: Ints, at: int) -> float:
    if not scoring.is_weighted:
        return float(tallies[at, 0])
    mass = 0.0
    for label in range(max(scoring.classes, 1)):
        mass += class_mass(scoring, tallies, at, label)
    return mass


@kernel
def sum_in(scoring: Scoring, tallies: Ints, at: int) -> float:
    total = 0.0
    for limb in range(len(scoring.places)):
        total += tallies[at, 1 + limb] * scoring.places[limb]
    return total


@inlined_kernel
def _n_log_n(scoring: Scoring, n: float) -> float:
    return scoring.terms[int(n)] * scoring.unit if n < len(scoring.terms) else n * math.log2(n)


@kernel
def baseline(scoring: Scoring, tallies: Ints, at: int, mass: float) -> float:
    """What a node's splits are measured from: its impurity or, for regression, its mean."""
    if scoring.criterion == SQUARE_LOSS:
        return sum_in(scoring, tallies, at) / mass
    total = 0.0
    if scoring.criterion == GINI:
        for label in range(scoring.classes):
            total += class_mass(scoring, tallies, at, label) ** 2
        return mass - total / mass
    if scoring.criterion == MISTAKES:
        for label in range(scoring.classes):
            total = max(total, class_mass(scoring, tallies, at, label))
        return mass - total
    for label in range(scoring.classes):
        total += _n_log_n(scoring, class_mass(scoring, tallies, at, label))
    return _n_log_n(scoring, mass) - total


@kernel
def fast_merit(scoring: Scoring, branches: Ints, count: int, base: float) -> float:
    """`Criterion.merit` of the first `count` tallies; -inf if one has too few rows."""
    gain = 0.0 if scoring.criterion == SQUARE_LOSS else base
    whole = parts = 0.0
    for branch in range(count):
        if branches[branch, 0] < scoring.min_leaf:
            return -math.inf
        mass = mass_in(scoring, branches, branch)
        if scoring.criterion == SQUARE_LOSS:
            surplus = sum_in(scoring, branches, branch) - mass * base
            gain += surplus * surplus / mass
        else:
            gain -= baseline(scoring, branches, branch, mass)
        if scoring.criterion == GAIN_RATIO:
            whole += mass
            parts += _n_log_n(scoring, mass)
    if scoring.criterion == GAIN_RATIO:
        return gain / max(_n_log_n(scoring, whole) - parts, scoring.least_mass)
    return gain


@inlined_kernel
def merit_from_terms(
    scoring: Scoring, base: float, mass: int, left_mass: int, left_terms: int, right_terms: int
) -> float:
    """`fast_merit` of a two-way split, from each side's sum of `terms` over its classes."""
    if scoring.criterion == GINI:
        return base - mass + left_terms / left_mass + right_terms / (mass - left_mass)
    # Masking shows the compiler that an index is not negative, which saves it a test.
    sides = scoring.terms[left_mass & ROW_MASK] + scoring.terms[mass - left_mass & ROW_MASK]
    gain: float = base - (sides - left_terms - right_terms) * scoring.unit
    if scoring.criterion == GAIN_RATIO:
        gain /= (scoring.terms[mass] - sides) * scoring.unit
    return gain


@kernel
def can_screen_weights(scoring: Scoring, mass: float) -> bool:
    """Whether a screen of weighted rows is precise enough at a node of this mass."""
    if scoring.criterion == SQUARE_LOSS:
        return mass < _MOST_SCREENED_RATIO * scoring.least_mass
    if scoring.criterion == GAIN_RATIO:
        return mass < _MOST_SCREENED_RATIO * scoring.least_mass / 2**16
    return scoring.criterion != MISTAKES


@kernel
def error_margin(scoring: Scoring, tallies: Ints, node: int, best: float) -> float:
    """At least twice the error in any fast merit at a node."""
    mass, branches = mass_in(scoring, tallies, node), min(tallies[node, 0], scoring.widest)
    if scoring.criterion == MISTAKES:
        return 0.0 if mass < 2**52 else 4 * branches * tallies.shape[1] * _EPSILON * mass
    is_screened = scoring.is_weighted and can_screen_weights(scoring, mass)
    if scoring.criterion == SQUARE_LOSS:
        rounding, best = 8 * _EPSILON * (tallies.shape[1] + 7), max(best, 0.0)
        drift = rounding * sum_in(scoring, tallies, node) / math.sqrt(scoring.least_mass)
        parts = branches + (mass / scoring.least_mass / 8 if is_screened else 0)
        return float(drift * (math.sqrt(best) + drift) + rounding * parts * best + 1e-280)
    terms, error = (branches + 1) * tallies.shape[1], 8 * _EPSILON * math.log2(mass)
    if is_screened:
        error += 2.0**-43 + (tallies[node, 0] * _EPSILON if mass > SCREENED_MASS else 0)
    margin = float(2 * terms * (error * mass + scoring.unit))
    return margin / scoring.least_mass if scoring.criterion == GAIN_RATIO else margin


@kernel
def proven_tie(scoring: Scoring, found: Splits, one: int, other: int, scratch: Ints) -> bool:
    """Whether two splits, whose fast merits are within their margin, surely score the same."""
    if found.margin[one] == 0 or same_branches(found, one, other):
        return True
    if scoring.is_weighted:
        # A pure branch adds nothing to impurity, but it counts in a ratio.
        skips_pure = scoring.criterion != GAIN_RATIO and scoring.criterion != SQUARE_LOSS
        if same_in_any_order(found, one, other, scoring.limbs if skips_pure else 0):
            return True
    if scoring.criterion == MISTAKES:
        return _mends_nothing(scoring, found, one) and _mends_nothing(scoring, found, other)
    if scoring.criterion in (ENTROPY, GAIN_RATIO):
        if scoring.is_weighted and not _is_quick_to_factor(scoring, found, one):
            return False
        return same_logarithms(found, one, other, True, scratch) and (
            scoring.criterion == ENTROPY or same_logarithms(found, one, other, False, scratch)
        )
    # These merits are fractions over the branches' masses, so unequal ones are a known way apart.
    apart = scoring.places[0] ** 2 if scoring.criterion == SQUARE_LOSS else 1.0
    for split in (one, other):
        for branch in range(found.first_branch[split], found.first_branch[split + 1]):
            apart /= mass_in(scoring, found.tallies, branch)
    return bool(4 * found.margin[one] < apart)


@kernel
def _is_quick_to_factor(scoring: Scoring, found: Splits, split: int) -> bool:
    mass = 0.0
    for branch in range(found.first_branch[split], found.first_branch[split + 1]):
        mass += mass_in(scoring, found.tallies, branch)
    return scoring.limbs == 1 and mass < _MOST_FACTORED


@kernel
def _mends_nothing(scoring: Scoring, found: Splits, split: int) -> bool:
    """Whether one class surely leads in every branch, so that a split mends no mistake."""
    tallies, first, leader = found.tallies, found.first_branch[split], 0
    for label in range(scoring.classes):
        if class_mass(scoring, tallies, first, label) > class_mass(scoring, tallies, first, leader):
            leader = label
    for branch in range(first, found.first_branch[split + 1]):
        lead = class_mass(scoring, tallies, branch, leader) * (1 - 2.0**-40)
        for label in range(scoring.classes):
            if label != leader and class_mass(scoring, tallies, branch, label) > lead:
                return False
    return True
