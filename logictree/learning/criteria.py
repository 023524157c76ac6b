"""The criteria that score a split.

Each gives its exact value, and the same in doubles to rule out most splits quickly.
`scans/merits.py` bounds the error of the doubles.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, ClassVar, TypeAlias

import numpy as np

from logictree.learning.fixed_point import LIMB_BITS, FixedPoint
from logictree.learning.kernels.arrays import Floats, Ints
from logictree.model.information import Bits, total_entropy
from logictree.model.weights import Wholes

Tally: TypeAlias = Sequence[int]
Labels: TypeAlias = Mapping[str, Any]
NLogN: TypeAlias = Callable[[Ints], Floats]

# Larger masses are quicker to compare unfactored.
_total_entropy = partial(total_entropy, factored_up_to=10**6)


@dataclass(frozen=True)
class Criterion(ABC):
    """A measure of impurity. Impurities and gains are totals: per unit of mass, times the mass."""

    is_ratio: ClassVar[bool] = False
    """Whether a split's merit is its gain over the entropy of its branches' sizes."""

    @abstractmethod
    def impurity(self, tally: Tally) -> Any:
        """The exact impurity, as Bits or a Fraction."""

    def fast_impurity(self, classes: Ints, mass: Ints, n_log_n: NLogN) -> Floats:
        """The impurity of many nodes in doubles. `classes` holds masses, a row for each class."""
        raise NotImplementedError

    @staticmethod
    @abstractmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        """One branch's share of its split's gain, from node labels; 0 if the split is useless."""

    def gain(self, branches: Sequence[Tally]) -> Any:
        """The impurity of a node less that of its branches."""
        return _gain(self, tuple(map(tuple, branches)))

    def merit(self, branches: Sequence[Tally]) -> Any:
        """The exact score that ranks the splits of one node: the gain, or the gain ratio."""
        return self.gain(branches)

    def reaches(self, branches: Sequence[Tally], least: Fraction) -> bool:
        """Whether the gain per unit of mass is at least `least`."""
        gain, total = self.gain(branches), least * int(self.masses(np.array(branches)).sum())
        return not gain < (Bits({(): total}) if isinstance(gain, Bits) else total)

    def merit_of_gain(self, tallies: Ints, gain: float) -> Floats:
        """The approximate score at each node of a split that gains `gain` per unit of mass."""
        return self.masses(tallies).astype(np.float64) * min(gain, 1e280)

    def masses(self, tallies: Ints) -> Ints:
        """The total weight of each tally's rows."""
        masses: Ints = tallies[:, 1:].sum(axis=1)
        return masses

    def sums(self, tallies: Ints) -> Wholes:
        """A row for each tally: the mass of each class or, for regression, the targets' sum."""
        return tallies[:, 1:]

    def terms(self, counts: Ints) -> tuple[Ints, float]:
        """A lookup table of each count's term in the impurity, as integers, and their unit.

        It is empty unless the impurity is a sum over classes.
        """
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

    def impurity(self, tally: Tally) -> Bits:
        return _total_entropy(tally[1:])

    def fast_impurity(self, classes: Ints, mass: Ints, n_log_n: NLogN) -> Floats:
        impurity: Floats = n_log_n(mass) - n_log_n(classes).sum(axis=0)
        return impurity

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

    is_ratio = True

    def merit(self, branches: Sequence[Tally]) -> _Ratio:
        return _Ratio(self.gain(branches), _total_entropy(sum(tally[1:]) for tally in branches))

    def reaches(self, branches: Sequence[Tally], least: Fraction) -> bool:
        ratio = self.merit(branches)
        return not ratio.gain < ratio.split_information * least

    def merit_of_gain(self, tallies: Ints, gain: float) -> Floats:
        return np.full(len(tallies), gain)


class Gini(Criterion):
    """The Gini index, as in CART."""

    def impurity(self, tally: Tally) -> Fraction:
        mass = sum(tally[1:])
        return mass - Fraction(sum(count * count for count in tally[1:]), mass)

    def fast_impurity(self, classes: Ints, mass: Ints, n_log_n: NLogN) -> Floats:
        impurity: Floats = mass - np.square(classes, dtype=np.float64).sum(axis=0) / mass
        return impurity

    @staticmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        return float(sum(child["counts"]) * math.dist(_shares(parent), _shares(child)) ** 2)

    def terms(self, counts: Ints) -> tuple[Ints, float]:
        return counts * counts, 0.0


class Mistakes(Criterion):
    """The mass outside the majority class."""

    def impurity(self, tally: Tally) -> Fraction:
        return Fraction(sum(tally[1:]) - max(tally[1:]))

    def fast_impurity(self, classes: Ints, mass: Ints, n_log_n: NLogN) -> Floats:
        impurity: Floats = np.subtract(mass, classes.max(axis=0), dtype=np.float64)
        return impurity

    @staticmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        majority = parent["counts"].index(max(parent["counts"]))
        return float(max(child["counts"]) - child["counts"][majority])


@dataclass(frozen=True)
class SquareLoss(Criterion):
    """The sum of squares about the mean: the criterion of every regression."""

    scale: FixedPoint

    def impurity(self, tally: Tally) -> Fraction:
        """The square loss less the sum of the targets' squares, which no split changes."""
        mass, *limbs = tally[-self.scale.limbs - 1 :]
        total = sum(limb << LIMB_BITS * place for place, limb in enumerate(limbs))
        return -((total * Fraction(2) ** self.scale.exponent) ** 2) / mass

    @staticmethod
    def branch_gain(parent: Labels, child: Labels) -> float:
        return float(child["rows"] * (child["mean"] - parent["mean"]) ** 2)

    def merit_of_gain(self, tallies: Ints, gain: float) -> Floats:
        in_places = min(Fraction(gain) / self.scale.place_unit**2, Fraction(10**280))
        return super().merit_of_gain(tallies, float(in_places))

    def masses(self, tallies: Ints) -> Ints:
        return self.scale.masses(tallies)

    def sums(self, tallies: Ints) -> Wholes:
        return self.scale.sums(tallies)[:, None]


CRITERIA: dict[str, Criterion] = {
    "entropy": Entropy(),
    "gain_ratio": GainRatio(),
    "gini": Gini(),
    "mistakes": Mistakes(),
}
