"""How well a model's probabilities rank rows, and how far they can be believed."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.schema import Attribute
from logictree.model.values import Category, plain_text
from logictree.runtime.errors import DataError
from logictree.study.intervals import Numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CALIBRATION_BINS = 10
MAX_PLOTTED_CLASSES = 8
# As in scikit-learn, a sure mistake costs much, but not infinitely much.
_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Ranking:
    """One class against the rest: its distinct probabilities from the highest down, with the
    weight of the rows given each that are of the class, and of those that are not."""

    probabilities: Numbers
    positives: Numbers
    negatives: Numbers

    @property
    def auc(self) -> float:
        """The chance that a row of the class outranks another row, with a tie as a half."""
        above = np.cumsum(self.positives) - self.positives / 2
        return float((self.negatives / self.negatives.sum()) @ above / self.positives.sum())

    def roc(self) -> tuple[Numbers, Numbers]:
        """The false and the true positive rate at each cut-off."""
        return _running_share(self.negatives), _running_share(self.positives)

    def lift(self) -> tuple[Numbers, Numbers]:
        """Shares of all rows, likeliest first, and how many times as common the class is in them.

        Rows of equal probability are taken in random order, so the curve bends between cut-offs.
        """
        taken = _running_share(self.positives + self.negatives)
        shares = np.union1d(taken, np.linspace(0, 1, 201))
        shares[0] = shares[1] / 1000
        return shares, np.interp(shares, taken, _running_share(self.positives)) / shares

    def calibration(self) -> tuple[Numbers, Numbers]:
        """The mean probability and the class's actual share, in bins of about equal weight."""
        sizes = self.positives + self.negatives
        middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum() * CALIBRATION_BINS
        is_few = len(sizes) <= CALIBRATION_BINS
        bins = np.arange(len(sizes)) if is_few else np.unique(middles // 1, return_inverse=True)[1]
        totals = np.bincount(bins, sizes)
        expected = np.bincount(bins, sizes * self.probabilities)
        return expected / totals, np.bincount(bins, self.positives) / totals


def _running_share(parts: Numbers) -> Numbers:
    running = np.concatenate([[0.0], np.cumsum(parts)])
    shares: Numbers = running / running[-1]
    return shares


@dataclass(frozen=True)
class ScoredRows:
    """Rows in groups that get the same probabilities, such as a tree's leaves.

    Both arrays have a line for each group and a column for each class of `target`.
    """

    target: Attribute
    probabilities: Numbers
    counts: NDArray[Any]
    is_class_weighted: bool = False

    @property
    def log_loss(self) -> float:
        clipped = np.clip(self.probabilities, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return float(-(self.counts * np.log(clipped)).sum() / self.counts.sum())

    @property
    def brier(self) -> float:
        others = self.counts.sum(axis=1, keepdims=True) - self.counts
        squares = self.counts * (1 - self.probabilities) ** 2 + others * self.probabilities**2
        return float(squares.sum() / self.counts.sum()) / (2 if len(self.target.values) == 2 else 1)

    @property
    def auc(self) -> float:
        ranked = self._ranked_classes()
        if len(self.target.values) == 2:  # Each class has the same area against the other.
            ranked = ranked[-1:]
        areas = [self.ranking(index).auc for index in ranked]
        return math.fsum(areas) / len(areas) if areas else math.nan

    def _ranked_classes(self) -> list[int]:
        """Each class that has rows; none if only one has any."""
        present: list[int] = np.flatnonzero(self.counts.sum(axis=0)).tolist()
        return present if len(present) > 1 else []

    def ranking(self, index: int) -> Ranking:
        negated, groups = np.unique(-self.probabilities[:, index], return_inverse=True)
        own = self.counts[:, index]
        others = self.counts.sum(axis=1) - own
        sums = (np.bincount(groups, each).astype(np.float64) for each in (own, others))
        return Ranking(-negated, *sums)

    def figure(self, rows: str, positive: Category | None) -> "Figure":
        """ROC, lift and calibration plots of the positive class, or else of the commonest ones."""
        from logictree.drawing.score_plots import ScoreCurves, score_plots

        ranked, totals = self._ranked_classes(), self.counts.sum(axis=0)
        if positive is not None:
            ranked = [index for index in ranked if index == self.target.index_of(positive)]
            if not ranked:
                raise DataError(
                    f"No row is of the class {plain_text(positive)}, so there is nothing to plot."
                )
        shown = sorted(sorted(ranked, key=lambda index: -totals[index])[:MAX_PLOTTED_CLASSES])
        curves = []
        for index in shown:
            each = self.ranking(index)
            label = f"{plain_text(self.target.values[index])} (AUC {each.auc:.3f})"
            curves.append(ScoreCurves(label, each.roc(), each.lift(), each.calibration()))
        subject = "Weighted probabilities" if self.is_class_weighted else "Probabilities"
        title = f"{subject} of {self.target.name} on {rows}"
        if len(shown) < len(ranked):
            title += f", for the {len(shown)} commonest classes"
        return score_plots(curves, title)
