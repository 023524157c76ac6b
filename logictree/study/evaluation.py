"""How well a model's outcomes match the right answers."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Examples
from logictree.model.errors import DataError, counted, note
from logictree.model.notebook import html_table, html_text
from logictree.model.points import Points, read_points
from logictree.model.prediction import outcome_points, tested_attributes
from logictree.model.schema import Attribute
from logictree.model.tree import Model
from logictree.model.values import Category, Outcome, name_text, sorted_categories, value_text
from logictree.study.text_tables import aligned, amount_text, share_text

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
    confusion: NDArray[np.int64] | None = None
    """`confusion[i, j]` rows are of `classes[i]` and were given `classes[j]`."""

    @property
    def accuracy(self) -> float | None:
        """The share of rows that are right; None for regression."""
        return None if self.confusion is None else int(self.confusion.trace()) / self.rows

    @property
    def precision(self) -> NDArray[np.float64] | None:
        """Of the rows given each class, the share that are of it; NaN if there are none."""
        return self._share_right(axis=0)

    @property
    def recall(self) -> NDArray[np.float64] | None:
        """Of the rows of each class, the share that were given it; NaN if there are none."""
        return self._share_right(axis=1)

    def _share_right(self, axis: int) -> NDArray[np.float64] | None:
        if self.confusion is None:
            return None
        with np.errstate(invalid="ignore"):
            shares: NDArray[np.float64] = self.confusion.diagonal() / self.confusion.sum(axis=axis)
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
        if self.confusion is None:
            return report
        return report | {
            "accuracy": self.accuracy,
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "precision": _defined(self.precision),
            "recall": _defined(self.recall),
        }

    def _summary(self) -> str:
        text = amount_text if self.confusion is None else share_text
        interval = f"{CONFIDENCE:.0%} interval {' to '.join(map(text, self.interval))}"
        if self.confusion is None:
            return (
                f"mean square error {text(self.error)} on {counted(self.rows, 'row')} "
                f"({interval})\n"
                f"root mean square error {text(math.sqrt(self.error))}\n"
                f"baseline {text(self.baseline)} (always the mean, {self.baseline_outcome:.12g})"
            )
        right = int(self.confusion.trace())
        return (
            f"error {text(self.error)}: {self.rows - right:,} of {counted(self.rows, 'row')} "
            f"({interval})\n"
            f"accuracy {text(right / self.rows)}\n"
            f"baseline error {text(self.baseline)} (always {value_text(self.baseline_outcome)})"
        )

    def __str__(self) -> str:
        if self.confusion is None:
            return self._summary()
        return f"{self._summary()}\n\n{aligned(*self._class_table(self.confusion), left=[0])}"

    __repr__ = __str__

    def _repr_html_(self) -> str:
        if self.confusion is None:
            return html_text(self._summary())
        return html_text(self._summary()) + html_table(*self._class_table(self.confusion), "right")

    def _class_table(self, confusion: NDArray[np.int64]) -> tuple[list[str], list[list[str]]]:
        names = [value_text(each) for each in self.classes]
        fits = len(names) <= MAX_PRINTED_CLASSES
        header = ["actual \\ predicted", *names] if fits else ["class"]
        figures: Any = (names, confusion.tolist(), self.precision, self.recall)
        lines = [
            [name, *(f"{count:,}" for count in counts * fits), f"{sum(counts):,}"]
            + [share_text(share) for share in shares]
            for name, counts, *shares in zip(*figures, strict=True)
        ]
        return [*header, "rows", "precision", "recall"], lines


def _defined(figures: Any) -> list[float | None]:
    return [float(figure) if math.isfinite(figure) else None for figure in figures]


def evaluation_of(model: Model, examples: Examples, unknown: str = "default") -> Evaluation:
    """The full report of a model on labelled rows."""
    if examples.rows == 0:
        raise DataError("The table has no rows with an answer to compare with.")
    if model.schema.is_regression == isinstance(examples.target, CategoryColumn):
        gives = "numbers" if model.schema.is_regression else "classes"
        raise DataError(
            f"The model gives {gives}, but {name_text(examples.target.name)} does not hold {gives}."
        )
    given = _outcomes(
        model, examples, read_points(tested_attributes(model), examples.inputs, unknown)
    )
    if isinstance(examples.target, CategoryColumn):
        return _of_classes(model.schema.target, given.astype(np.intp), examples.target)
    return _of_numbers(given, examples.target.cells)


def losses(model: Model, examples: Examples) -> NDArray[np.float64]:
    """Each row's 0-1 or square loss. Rows that are read through a default get no note."""
    points = read_points(tested_attributes(model), examples.inputs, defaulted={})
    given, answers = _outcomes(model, examples, points), examples.target
    if not isinstance(answers, CategoryColumn):
        return _square_losses(given, answers.cells)
    places = np.array([model.schema.target.index_of(each) for each in answers.values], dtype=float)
    wrong: NDArray[np.bool_] = given != places[answers.cells]
    return wrong.astype(np.float64)


def _outcomes(model: Model, examples: Examples, points: Points) -> NDArray[np.float64]:
    return outcome_points(model, points, examples.rows, examples.inputs.place)


def _of_classes(target: Attribute, given: NDArray[np.intp], answers: CategoryColumn) -> Evaluation:
    present = [answers.values[index] for index in np.unique(answers.cells)]
    strangers = [each for each in present if target.index_of(each) is None]
    if len(target.values) + len(strangers) > MAX_EVALUATED_CLASSES:
        raise DataError(
            f"{name_text(answers.name)} holds {len(strangers):,} classes that the model never "
            "gives. Name the column of answers with --target."
        )
    if strangers:
        shown = ", ".join(map(value_text, strangers[:5])) + ", ..." * (len(strangers) > 5)
        note(
            f"{name_text(answers.name)}: the model never gives {shown}; those rows count as wrong."
        )
    both = Attribute(target.name, "category", sorted_categories([*target.values, *strangers]))
    size, rows = len(both.values), len(given)
    actual = np.array([both.index_of(each) or 0 for each in answers.values])[answers.cells]
    predicted = np.array([both.index_of(each) for each in target.values])[given]
    confusion = np.bincount(actual * size + predicted, minlength=size**2).reshape(size, size)
    wrong = rows - int(confusion.trace())
    most, majority = max(zip(confusion.sum(axis=1).tolist(), range(size), strict=True))
    return Evaluation(
        rows=rows,
        error=wrong / rows,
        interval=wilson_interval(wrong, rows),
        baseline=(rows - most) / rows,
        baseline_outcome=both.values[majority],
        classes=both.values,
        confusion=confusion,
    )


def _of_numbers(given: NDArray[np.float64], answers: NDArray[np.float64]) -> Evaluation:
    squares = _square_losses(given, answers)
    centre = mean(answers)
    return Evaluation(
        rows=len(answers),
        error=mean(squares),
        interval=_square_loss_interval(squares),
        baseline=mean(_square_losses(np.full(1, centre), answers)),
        baseline_outcome=centre,
    )


def _square_losses(given: NDArray[np.float64], answers: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):
        squares = np.square(given - answers)
    if not np.isfinite(squares).all():
        raise DataError("The target is too large for its square error to be held. Scale it down.")
    return squares


def mean(numbers: NDArray[np.float64]) -> float:
    """The mean, the same in any order."""
    try:
        return math.fsum(numbers.tolist()) / len(numbers)
    except OverflowError:
        return math.fsum((numbers / len(numbers)).tolist())


def wilson_interval(wrong: int, rows: int) -> tuple[float, float]:
    """Wilson's score interval for a share. It stays honest at no errors and on few rows.

    >>> [round(end, 3) for end in wilson_interval(0, 12)]
    [0.0, 0.242]
    """
    centre = wrong + _Z**2 / 2
    margin = _Z * math.sqrt(wrong * (rows - wrong) / rows + _Z**2 / 4)
    low, high = (centre - margin) / (rows + _Z**2), (centre + margin) / (rows + _Z**2)
    return 0.0 if wrong == 0 else low, 1.0 if wrong == rows else high


def _square_loss_interval(squares: NDArray[np.float64]) -> tuple[float, float]:
    """The normal interval for the logarithm of the mean, since squares are skewed and positive."""
    if len(squares) < 2:
        return 0.0, math.inf
    error = mean(squares)
    if error == 0:
        return 0.0, 0.0
    factor = math.exp(_Z * math.sqrt(mean(np.square(squares / error - 1)) / (len(squares) - 1)))
    return error / factor, error * factor
