"""How well a model's outcomes match the right answers."""

import math
from dataclasses import dataclass
from itertools import count
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.numbers import count_text, rows_text
from logictree.model.columns import CategoryColumn, Examples
from logictree.model.notebook import html_table, html_text
from logictree.model.points import Points, read_points
from logictree.model.prediction import class_shares, outcome_points, tested_attributes
from logictree.model.probabilities import has_probabilities
from logictree.model.routing import leaves_reached
from logictree.model.statistics import Population, class_counts, population_of
from logictree.model.tree import Model, Tree
from logictree.model.values import Category, Outcome, name_text, value_text
from logictree.runtime.errors import DataError, ModelError
from logictree.study.ranking import ScoredRows
from logictree.study.text_tables import aligned, amount_text, share_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Numbers: TypeAlias = NDArray[np.float64]

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
# A wider confusion matrix would wrap on any screen.
MAX_PRINTED_CLASSES = 30
# The matrix has a cell for each pair of classes, the table's own included.
MAX_EVALUATED_CLASSES = 3_000


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """A model's loss on some rows. `str()` is the report."""

    rows: int
    error: float
    """The share of rows that are wrong or, for regression, the mean square error."""
    interval: tuple[float, float]
    """A 95% confidence interval for the error on new rows from the same source."""
    baseline: float
    """The error of always giving `baseline_outcome`."""
    baseline_outcome: Outcome
    """The most frequent class of these rows, or their mean."""
    classes: tuple[Category, ...] = ()
    confusion: NDArray[Any] | None = None
    """`confusion[i, j]` rows are of `classes[i]` and were given `classes[j]`."""
    weight: float | None = None
    """The rows' total weight, if they have weights. All figures but `rows` then go by weight."""
    _scored: ScoredRows | None = None
    _has_probabilities: bool = False

    @property
    def accuracy(self) -> float | None:
        """The share of rows that are right; None for regression."""
        matrix = self.confusion
        return None if matrix is None else float(matrix.trace() / matrix.sum())

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve; NaN if the rows are all of one class.

        With more than two classes, it is the mean over each class present against the rest.
        """
        return self._scored.auc if self._scored else None

    @property
    def log_loss(self) -> float | None:
        """The mean of minus the natural logarithm of the probability given to the right class."""
        return self._scored.log_loss if self._scored else None

    @property
    def brier(self) -> float | None:
        """The mean square error of the probability of one of two classes, or summed over more."""
        return self._scored.brier if self._scored else None

    def figure(self) -> "Figure":
        """ROC, lift and calibration plots, as a matplotlib figure. `logictree.draw` saves it."""
        if self._scored is None:
            raise ModelError("ROC, lift and calibration plots need a model that gives classes.")
        if math.isnan(self._scored.auc):
            raise DataError("The rows are all of one class, so there is no ranking to plot.")
        return self._scored.figure(self._rows_text())

    def _rows_text(self) -> str:
        return rows_text(self.rows) if self.weight is None else rows_text(self.weight, self.rows)

    @property
    def precision(self) -> _Numbers | None:
        """Of the rows given each class, the share that are of it; NaN if there are none."""
        return self._share_right(axis=0)

    @property
    def recall(self) -> _Numbers | None:
        """Of the rows of each class, the share that were given it; NaN if there are none."""
        return self._share_right(axis=1)

    def _share_right(self, axis: int) -> _Numbers | None:
        if self.confusion is None:
            return None
        with np.errstate(invalid="ignore"):
            shares: _Numbers = self.confusion.diagonal() / self.confusion.sum(axis=axis)
        return shares

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data for JSON, with None for a figure that is not defined."""
        report: dict[str, Any] = {
            "rows": self.rows,
            "loss": "square" if self.confusion is None else "0-1",
            "error": self.error,
            "interval": _defined(self.interval),
            "baseline": self.baseline,
            "baseline_outcome": self.baseline_outcome,
        }
        report |= {} if self.weight is None else {"weight": self.weight}
        if self.confusion is None:
            return report
        scores = _defined([self.auc, self.log_loss, self.brier])
        return report | {
            "accuracy": self.accuracy,
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "precision": _defined(self.precision),
            "recall": _defined(self.recall),
            **dict(zip(("auc", "log_loss", "brier"), scores, strict=True)),
        }

    def _summary(self) -> str:
        text = amount_text if self.confusion is None else share_text
        interval = f"{CONFIDENCE:.0%} interval {' to '.join(map(text, self.interval))}"
        if self.confusion is None:
            return (
                f"mean square error {text(self.error)} on {self._rows_text()} "
                f"({interval})\n"
                f"root mean square error {text(math.sqrt(self.error))}\n"
                f"baseline {text(self.baseline)} (always the mean, {self.baseline_outcome:.12g})"
            )
        wrong = count_text(_wrong(self.confusion))
        where = f": {wrong} of" if self.weight is None else " on"
        summary = (
            f"error {text(self.error)}{where} {self._rows_text()} ({interval})\n"
            f"accuracy {text(self.accuracy or 0)}\n"
            f"baseline error {text(self.baseline)} (always {value_text(self.baseline_outcome)})"
        )
        if (scored := self._scored) and self._has_probabilities:
            summary += (
                f"\nAUC {share_text(scored.auc)}, log loss {amount_text(scored.log_loss)}, "
                f"Brier score {amount_text(scored.brier)}"
            )
        return summary

    def __str__(self) -> str:
        if self.confusion is None:
            return self._summary()
        return f"{self._summary()}\n\n{aligned(*self._class_table(self.confusion), left=[0])}"

    __repr__ = __str__

    def _repr_html_(self) -> str:
        if self.confusion is None:
            return html_text(self._summary())
        return html_text(self._summary()) + html_table(*self._class_table(self.confusion), "right")

    def _class_table(self, confusion: NDArray[Any]) -> tuple[list[str], list[list[str]]]:
        names = [value_text(each) for each in self.classes]
        fits = len(names) <= MAX_PRINTED_CLASSES
        header = ["actual \\ predicted", *names] if fits else ["class"]
        figures: Any = (names, confusion.tolist(), self.precision, self.recall)
        lines = [
            [name, *map(count_text, [*counts * fits, sum(counts)])]
            + [share_text(share) for share in shares]
            for name, counts, *shares in zip(*figures, strict=True)
        ]
        return [*header, "rows" if self.weight is None else "weight", "precision", "recall"], lines


def _defined(figures: Any) -> list[float | None]:
    return [float(figure) if math.isfinite(figure) else None for figure in figures]


def evaluation_of(model: Model, examples: Examples, unknown: str = "default") -> Evaluation:
    """The full report of a model on labelled rows."""
    if examples.rows == 0:
        raise DataError("The table has no rows with an answer to compare with.")
    population = population_of(model, examples, unknown)
    given = _outcomes(model, examples, population.points)
    if not isinstance(examples.target, CategoryColumn):
        return _of_numbers(given, examples.target.cells, population.weights)
    return _of_classes(model, given.astype(np.intp), population)


def losses(model: Model, examples: Examples) -> _Numbers:
    """Each row's 0-1 or square loss. Rows that are read through a default get no note."""
    points = read_points(tested_attributes(model), examples.inputs, defaulted={})
    given, answers = _outcomes(model, examples, points), examples.target
    if not isinstance(answers, CategoryColumn):
        return _square_losses(given, answers.cells)
    places = np.array([model.schema.target.index_of(each) for each in answers.values], dtype=float)
    wrong: NDArray[np.bool_] = given != places[answers.cells]
    return wrong.astype(np.float64)


def _outcomes(model: Model, examples: Examples, points: Points) -> _Numbers:
    return outcome_points(model, points, examples.rows, examples.inputs.place)


def _of_classes(model: Model, given: NDArray[np.intp], population: Population) -> Evaluation:
    own, classes, weights = model.schema.classes, population.target.values, population.weights
    if len(classes) > MAX_EVALUATED_CLASSES:
        raise DataError(
            f"{name_text(population.target.name)} holds {len(classes) - len(own):,} classes that "
            "the model never gives. Name the column of answers with --target."
        )
    places = np.array([population.target.index_of(each) for each in own])
    confusion = class_counts(population, places[given], len(classes)).T
    totals = confusion.sum(axis=1).tolist()
    error, (most, majority) = (
        _wrong(confusion) / sum(totals),
        max(zip(totals, count(), strict=False)),
    )
    size = _effective_rows(len(given), weights)
    return Evaluation(
        rows=len(given),
        error=error,
        interval=wilson_interval(_wrong(confusion) if weights is None else error * size, size),
        baseline=(sum(totals) - most) / sum(totals),
        baseline_outcome=classes[majority],
        classes=classes,
        confusion=confusion,
        weight=None if weights is None else sum(totals),
        _scored=_scored_rows(model, given, places, population),
        _has_probabilities=has_probabilities(model),
    )


def _wrong(confusion: NDArray[Any]) -> Any:
    return (confusion - np.diag(confusion.diagonal())).sum().item()


def _scored_rows(
    model: Model, given: NDArray[np.intp], places: NDArray[np.intp], population: Population
) -> ScoredRows:
    """The rows by leaf or, since rules are sure of their outcomes, by outcome."""
    if isinstance(model, Tree):
        groups, shares = leaves_reached(model, population.points, len(given)), class_shares(model)
    else:
        groups, shares = given.astype(np.int32), np.eye(len(places))
    reached = np.bincount(groups, minlength=len(shares)) > 0
    counts = class_counts(population, (reached.cumsum() - 1)[groups], int(reached.sum()))
    probabilities = np.zeros(counts.shape)
    probabilities[:, places] = shares[reached]
    return ScoredRows(population.target, probabilities, counts)


def _of_numbers(given: _Numbers, answers: _Numbers, weights: _Numbers | None) -> Evaluation:
    squares, centre = _square_losses(given, answers), mean(answers, weights)
    return Evaluation(
        rows=len(answers),
        error=mean(squares, weights),
        interval=_square_loss_interval(squares, weights),
        baseline=mean(_square_losses(np.full(1, centre), answers), weights),
        baseline_outcome=centre,
        weight=None if weights is None else float(weights.sum()),
    )


def _effective_rows(rows: int, weights: _Numbers | None) -> float:
    """Kish's effective sample size: so many equal rows would make a mean as certain."""
    return rows if weights is None else 1 / float(np.square(weights / weights.sum()).sum())


def _square_losses(given: _Numbers, answers: _Numbers) -> _Numbers:
    with np.errstate(over="ignore"):
        squares = np.square(given - answers)
    if not np.isfinite(squares).all():
        raise DataError("The target is too large for its square error to be held. Scale it down.")
    return squares


def mean(numbers: _Numbers, weights: _Numbers | None = None) -> float:
    """The mean, the same in any order."""
    if weights is not None:
        return math.fsum((numbers * (weights / math.fsum(weights.tolist()))).tolist())
    try:
        return math.fsum(numbers.tolist()) / len(numbers)
    except OverflowError:
        return math.fsum((numbers / len(numbers)).tolist())


def wilson_interval(wrong: float, rows: float) -> tuple[float, float]:
    """Wilson's score interval for a share. It stays honest at no errors and on few rows.

    >>> [round(end, 3) for end in wilson_interval(0, 12)]
    [0.0, 0.242]
    """
    centre = wrong + _Z**2 / 2
    margin = _Z * math.sqrt(wrong * max(rows - wrong, 0) / rows + _Z**2 / 4)
    low, high = (centre - margin) / (rows + _Z**2), (centre + margin) / (rows + _Z**2)
    return 0.0 if wrong == 0 else low, 1.0 if wrong == rows else high


def _square_loss_interval(squares: _Numbers, weights: _Numbers | None) -> tuple[float, float]:
    """The normal interval for the logarithm of the mean, since squares are skewed and positive."""
    if (size := _effective_rows(len(squares), weights)) < 2:
        return 0.0, math.inf
    error = mean(squares, weights)
    if error == 0:
        return 0.0, 0.0
    factor = math.exp(_Z * math.sqrt(mean(np.square(squares / error - 1), weights) / (size - 1)))
    return error / factor, error * factor
