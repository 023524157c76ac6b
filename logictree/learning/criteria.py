"""The criteria that score a split. No other file knows one from another.

A criterion's class gives its exact value. The kernels at the end give the same value in doubles,
with a bound on the error, to narrow the field. docs/exactness.md derives the bounds.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from logictree.learning.fixed_point import FixedPoint
from logictree.learning.kernels.arrays import ROW_MASK, Floats, Ints, Splits
from logictree.learning.kernels.ties import same_branches, same_logarithms
from logictree.model.information import Bits, total_entropy
from logictree.model.kernels import inlined_kernel, kernel

Tally: TypeAlias = Sequence[int]
Labels: TypeAlias = Mapping[str, Any]

_ENTROPY, _GAIN_RATIO, _GINI, _MISTAKES, _SQUARE_LOSS = range(5)
_EPSILON = 2.0**-52


@dataclass(frozen=True)
class Criterion(ABC):
    """A measure of impurity. Impurities and gains are totals: per unit of mass, times the mass."""

    code: ClassVar[int]
    """The criterion's name in the kernels."""

    @abstractmethod
    def impurity(self, tally: Tally) -> Any:
        """The exact impurity, as Bits or a Fraction."""

    @staticmethod
    @abstractmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        """One branch's part of a gain, from a Tree's labels; exactly 0 for a useless split."""

    def gain(self, branches: Sequence[Tally]) -> Any:
        """The impurity of a node less that of its branches."""
        return _gain(self, tuple(map(tuple, branches)))

    def merit(self, branches: Sequence[Tally]) -> Any:
        """What the splits of one node are ranked by."""
        return self.gain(branches)

    def reaches(self, branches: Sequence[Tally], least: Fraction) -> bool:
        """Whether the gain per unit of mass is at least `least`."""
        gain, total = self.gain(branches), least * int(self.mass(np.array(branches)).sum())
        return not gain < (Bits({(): total}) if isinstance(gain, Bits) else total)

    def merit_of_gain(self, tallies: Ints, gain: float) -> Floats:
        """The `fast_merit` that stands for a gain per unit of mass, at each of these nodes."""
        return self.mass(tallies).astype(np.float64) * min(gain, 1e280)

    def mass(self, tallies: Ints) -> Ints:
        mass: Ints = tallies[:, 1:].sum(axis=1)
        return mass

    def terms(self, counts: Ints) -> tuple[Ints, float]:
        """Where impurity rests on a sum over classes, each count's term in multiples of a unit."""
        return counts[:0], 0.0


@lru_cache(maxsize=1 << 12)  # Small nodes repeat the same few tallies.
def _gain(criterion: Criterion, branches: tuple[Tally, ...]) -> Any:
    gain = criterion.impurity([sum(column) for column in zip(*branches, strict=True)])
    for tally in branches:
        gain -= criterion.impurity(tally)
    return gain


def _shares(node: Labels) -> list[float]:
    mass = sum(node["counts"])
    return [count / mass for count in node["counts"]]


class Entropy(Criterion):
    """Information gain, as in ID3."""

    code = _ENTROPY

    def impurity(self, tally: Tally) -> Bits:
        return total_entropy(tally[1:])

    @staticmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        classes = zip(child["counts"], _shares(parent), _shares(child), strict=True)
        return math.fsum(count * math.log2(new / old) for count, old, new in classes if new * old)

    def terms(self, counts: Ints) -> tuple[Ints, float]:
        """`n·log2(n)`, in the finest unit that keeps sums within int64."""
        terms = counts * np.log2(np.maximum(counts, 1))
        unit = 2.0 ** (math.ceil(math.log2(terms[-1] + 2)) - 61)
        return np.rint(terms / unit).astype(np.int64), unit


@dataclass(frozen=True)
class _Ratio:
    """A quotient of amounts of information, which compares by cross-multiplying."""

    gain: Bits
    split_information: Bits

    def __lt__(self, other: "_Ratio") -> bool:
        return self.gain * other.split_information < other.gain * self.split_information


class GainRatio(Entropy):
    """Information gain over the entropy of the branches' sizes, as in C4.5."""

    code = _GAIN_RATIO

    def merit(self, branches: Sequence[Tally]) -> _Ratio:
        return _Ratio(self.gain(branches), total_entropy(sum(tally[1:]) for tally in branches))

    def reaches(self, branches: Sequence[Tally], least: Fraction) -> bool:
        ratio = self.merit(branches)
        return not ratio.gain < ratio.split_information * least

    def merit_of_gain(self, tallies: Ints, gain: float) -> Floats:
        return np.full(len(tallies), gain)


class Gini(Criterion):
    """The Gini index, as in CART."""

    code = _GINI

    def impurity(self, tally: Tally) -> Fraction:
        mass = sum(tally[1:])
        return mass - Fraction(sum(count * count for count in tally[1:]), mass)

    @staticmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        return float(sum(child["counts"]) * math.dist(_shares(parent), _shares(child)) ** 2)

    def terms(self, counts: Ints) -> tuple[Ints, float]:
        return counts * counts, 0.0


class Mistakes(Criterion):
    """The mass outside the majority class."""

    code = _MISTAKES

    def impurity(self, tally: Tally) -> Fraction:
        return Fraction(sum(tally[1:]) - max(tally[1:]))

    @staticmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        majority = parent["counts"].index(max(parent["counts"]))
        return float(max(child["counts"]) - child["counts"][majority])


@dataclass(frozen=True)
class SquareLoss(Criterion):
    """The sum of squares about the mean: the criterion of every regression."""

    code = _SQUARE_LOSS
    scale: FixedPoint

    def impurity(self, tally: Tally) -> Fraction:
        """It leaves out the sum of the targets' squares, which no split changes."""
        return -(self.scale.total(tally) ** 2) / tally[0]

    @staticmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        return float(child["rows"] * (child["mean"] - parent["mean"]) ** 2)

    def merit_of_gain(self, tallies: Ints, gain: float) -> Floats:
        in_places = min(Fraction(gain) / self.scale.place_unit**2, Fraction(10**280))
        return super().merit_of_gain(tallies, float(in_places))

    def mass(self, tallies: Ints) -> Ints:
        return tallies[:, 0]


CRITERIA: dict[str, Criterion] = {
    "entropy": Entropy(),
    "gain_ratio": GainRatio(),
    "gini": Gini(),
    "mistakes": Mistakes(),
}


class Scoring(NamedTuple):
    """What the kernels need to know that is the same at every node."""

    criterion: int
    terms: Ints
    """`Criterion.terms`, perhaps only of small counts."""
    unit: float
    places: Floats
    """For regression, the worth of each limb of a sum; else empty."""
    min_leaf: int
    shapes: Ints
    """How each attribute is split."""
    widest: int
    """The most values that any category has, *missing* among them."""


@kernel
def mass_in(scoring: Scoring, tallies: Ints, at: int) -> int:
    if scoring.criterion == _SQUARE_LOSS:
        return int(tallies[at, 0])
    mass = 0
    for slot in range(1, tallies.shape[1]):
        mass += tallies[at, slot]
    return mass


@kernel
def _sum_in(scoring: Scoring, tallies: Ints, at: int) -> float:
    total = 0.0
    for limb in range(len(scoring.places)):
        total += tallies[at, 1 + limb] * scoring.places[limb]
    return total


@kernel
def _n_log_n(scoring: Scoring, n: int) -> float:
    return scoring.terms[n] * scoring.unit if n < len(scoring.terms) else n * math.log2(n)


@kernel
def baseline(scoring: Scoring, tallies: Ints, at: int, mass: int) -> float:
    """What a node's splits are measured from: its impurity or, for regression, its mean."""
    if scoring.criterion == _SQUARE_LOSS:
        return _sum_in(scoring, tallies, at) / mass
    total = 0.0
    if scoring.criterion == _GINI:
        for slot in range(1, tallies.shape[1]):
            total += float(tallies[at, slot]) * tallies[at, slot]
        return mass - total / mass
    if scoring.criterion == _MISTAKES:
        for slot in range(1, tallies.shape[1]):
            total = max(total, float(tallies[at, slot]))
        return mass - total
    for slot in range(1, tallies.shape[1]):
        total += _n_log_n(scoring, tallies[at, slot])
    return _n_log_n(scoring, mass) - total


@kernel
def fast_merit(scoring: Scoring, branches: Ints, count: int, base: float) -> float:
    """`Criterion.merit` of the first `count` tallies; -inf if one has too few rows."""
    gain = 0.0 if scoring.criterion == _SQUARE_LOSS else base
    whole, parts = 0, 0.0
    for branch in range(count):
        if branches[branch, 0] < scoring.min_leaf:
            return -math.inf
        mass = mass_in(scoring, branches, branch)
        if scoring.criterion == _SQUARE_LOSS:
            surplus = _sum_in(scoring, branches, branch) - mass * base
            gain += surplus * surplus / mass
        else:
            gain -= baseline(scoring, branches, branch, mass)
        if scoring.criterion == _GAIN_RATIO:
            whole += mass
            parts += _n_log_n(scoring, mass)
    return gain / (_n_log_n(scoring, whole) - parts) if scoring.criterion == _GAIN_RATIO else gain


@inlined_kernel
def merit_from_terms(
    scoring: Scoring, base: float, mass: int, left_mass: int, left_terms: int, right_terms: int
) -> float:
    """`fast_merit` of a two-way split, from each side's sum of `terms` over its classes."""
    if scoring.criterion == _GINI:
        return base - mass + left_terms / left_mass + right_terms / (mass - left_mass)
    # Masking shows the compiler that an index is not negative, which saves it a test.
    sides = scoring.terms[left_mass & ROW_MASK] + scoring.terms[mass - left_mass & ROW_MASK]
    gain: float = base - (sides - left_terms - right_terms) * scoring.unit
    if scoring.criterion == _GAIN_RATIO:
        gain /= (scoring.terms[mass] - sides) * scoring.unit
    return gain


@kernel
def error_margin(scoring: Scoring, tallies: Ints, node: int, best: float) -> float:
    """At least twice the error in any fast merit at a node."""
    mass, branches = mass_in(scoring, tallies, node), min(tallies[node, 0], scoring.widest)
    if scoring.criterion == _MISTAKES:
        return 0.0
    if scoring.criterion == _SQUARE_LOSS:
        rounding = 8 * _EPSILON * (len(scoring.places) + 8)
        drift, best = rounding * _sum_in(scoring, tallies, node), max(best, 0.0)
        return float(drift * (math.sqrt(best) + drift) + rounding * branches * best + 1e-280)
    terms = (branches + 1) * tallies.shape[1]
    return float(2 * terms * (8 * _EPSILON * mass * math.log2(mass) + scoring.unit))


@kernel
def proven_tie(scoring: Scoring, found: Splits, one: int, other: int, scratch: Ints) -> bool:
    """Whether two splits, whose fast merits are within their margin, surely score the same."""
    if scoring.criterion == _MISTAKES or same_branches(found, one, other):
        return True
    if scoring.criterion in (_ENTROPY, _GAIN_RATIO):
        return same_logarithms(found, one, other, True, scratch) and (
            scoring.criterion == _ENTROPY or same_logarithms(found, one, other, False, scratch)
        )
    # These merits are fractions over the branches' masses, so unequal ones are a known way apart.
    apart = scoring.places[0] ** 2 if scoring.criterion == _SQUARE_LOSS else 1.0
    for split in (one, other):
        for branch in range(found.first_branch[split], found.first_branch[split + 1]):
            apart /= mass_in(scoring, found.tallies, branch)
    return bool(4 * found.margin[one] < apart)
