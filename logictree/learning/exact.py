"""The criteria in exact arithmetic, for the comparisons that fast scores cannot settle."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from logictree.learning.fixed_point import FixedPoint
from logictree.model.information import Bits, total_entropy

Branches: TypeAlias = Sequence[Sequence[int]]


@dataclass(frozen=True)
class _Ratio:
    """A quotient of amounts of information, which compares by cross-multiplying."""

    gain: Bits
    spread: Bits

    def __lt__(self, other: "_Ratio") -> bool:
        return self.gain * other.spread < other.gain * self.spread


@dataclass(frozen=True)
class ExactScores:
    """A criterion for classes or, where there is a `scale`, square loss."""

    criterion: str
    scale: FixedPoint | None

    def gain(self, branches: Branches) -> Any:
        """`rows × gain`, as Bits or a Fraction. For gain ratio it is the information gain."""
        return _gain(self, tuple(map(tuple, branches)))

    def merit(self, branches: Branches) -> Any:
        """What the splits of one node are ranked by."""
        if self.criterion == "gain_ratio" and not self.scale:
            return _Ratio(self.gain(branches), total_entropy(map(sum, branches)))
        return self.gain(branches)

    def reaches(self, branches: Branches, min_gain: float) -> bool:
        """Whether the gain per row is at least `min_gain`, read as the decimal that it shows."""
        least, merit = Fraction(repr(min_gain)), self.merit(branches)
        if isinstance(merit, _Ratio):
            return not merit.gain < merit.spread * least
        least *= sum(tally[0] if self.scale else sum(tally) for tally in branches)
        return not merit < (Bits({(): least}) if isinstance(merit, Bits) else least)

    def impurity(self, tally: Sequence[int]) -> Any:
        """`rows × impurity`. Square loss leaves out the sum of squares, which no split changes."""
        if self.scale:
            return -(self.scale.total(tally) ** 2) / tally[0]
        if self.criterion == "gini":
            return sum(tally) - Fraction(sum(count * count for count in tally), sum(tally))
        if self.criterion == "mistakes":
            return Fraction(sum(tally) - max(tally))
        return total_entropy(tally)


@lru_cache(maxsize=1 << 12)  # Small nodes repeat the same few tallies.
def _gain(scores: ExactScores, branches: tuple[tuple[int, ...], ...]) -> Any:
    gain = scores.impurity([sum(column) for column in zip(*branches, strict=True)])
    for tally in branches:
        gain -= scores.impurity(tally)
    return gain
